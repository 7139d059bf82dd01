import type { ReactNode } from "react";
import { Menu as AriaMenu, Button, MenuItem, MenuTrigger, Popover } from "react-aria-components";

interface Props {
  items: { label: string; onAction: () => void }[];
  /** What the button shows. */
  children: ReactNode;
}

export function Menu({ items, children }: Props) {
  return (
    <MenuTrigger>
      <Button className="button quiet">{children}</Button>
      <Popover className="menu" placement="bottom end" offset={4}>
        <AriaMenu>
          {items.map(({ label, onAction }) => (
            <MenuItem key={label} onAction={onAction}>
              {label}
            </MenuItem>
          ))}
        </AriaMenu>
      </Popover>
    </MenuTrigger>
  );
}
