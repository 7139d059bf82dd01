import type { ReactNode } from "react";
import { useAction } from "../hooks/useTask.ts";
import type { Tools } from "../services/tools.ts";
import { Dialog } from "./Dialog.tsx";
import { WorkStatus } from "./Notices.tsx";

interface Props {
  name: string;
  /** Says what goes, and what stays. */
  children: ReactNode;
  remove: (tools: Tools) => Promise<unknown>;
  onDeleted?: () => void;
  /** Called in the end, whether or not it was deleted. */
  onClose: () => void;
}

export function DeleteDialog({ name, children, remove, onDeleted, onClose }: Props) {
  const deleting = useAction();
  const onDone = () => {
    onDeleted?.();
    onClose();
  };
  return (
    <Dialog title={`Delete ${name}?`} onClose={onClose}>
      <p>{children}</p>
      <WorkStatus work={deleting} doing="Deleting" />
      <div className="row">
        <button type="button" className="button" onClick={onClose}>
          Keep it
        </button>
        <button
          type="button"
          className="button primary"
          disabled={deleting.status === "running"}
          onClick={() => deleting.run(remove, onDone)}
        >
          Delete
        </button>
      </div>
    </Dialog>
  );
}
