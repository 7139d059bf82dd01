import type { ReactNode } from "react";
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from "react-aria-components";

interface Props {
  title: string;
  /** For Escape, or a click outside. Without it the dialog cannot be dismissed. */
  onClose?: () => void;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: Props) {
  return (
    <ModalOverlay className="backdrop" isOpen isDismissable={!!onClose} onOpenChange={onClose}>
      <Modal className="dialog">
        <AriaDialog className="stack">
          <Heading slot="title">{title}</Heading>
          {children}
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  );
}
