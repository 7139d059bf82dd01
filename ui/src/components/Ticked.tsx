import { Square, SquareCheck } from "lucide-react";
import type { ReactNode } from "react";
import "./facts.css";

/** The first cell of a row that a click picks. The row itself says whether it is picked. */
export function Ticked({ on, children }: { on: boolean; children: ReactNode }) {
  return (
    <span className="ticked">
      {on ? <SquareCheck aria-hidden /> : <Square aria-hidden />}
      {children}
    </span>
  );
}
