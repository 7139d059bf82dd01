import { type KeyboardEvent, type ReactNode, useId } from "react";
import "./charts.css";

export interface Readout {
  /** Pixels from the surface's corner. */
  left: number;
  top: number;
  text: string;
}

interface Props {
  /** What the chart shows, for someone who cannot see it. */
  label: string;
  /** The keys that work, which show while the chart has the keyboard. */
  keys: string;
  width: number;
  readout: Readout | undefined;
  /** Returns whether the key was the chart's. */
  onKey(event: KeyboardEvent): boolean;
  onLeave(): void;
  children: ReactNode;
}

/** The one tab stop of a chart: it takes the keys, and shows and speaks the point in hand. */
export function ChartSurface({ label, keys, width, readout, onKey, onLeave, children }: Props) {
  const help = useId();
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") onLeave();
    else if (onKey(event)) event.preventDefault();
  };
  const flipped = readout !== undefined && readout.left > width / 2;
  return (
    <div
      className="chart-surface"
      role="application"
      aria-roledescription="chart"
      aria-label={label}
      aria-describedby={help}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: its arrow keys walk through the points.
      tabIndex={0}
      onKeyDown={onKeyDown}
      onBlur={onLeave}
      onPointerLeave={(event) => event.pointerType === "mouse" && onLeave()}
    >
      {children}
      {readout && <span className="chart-dot" style={{ left: readout.left, top: readout.top }} />}
      <output
        className="chart-readout"
        style={
          readout && {
            top: readout.top,
            ...(flipped ? { right: width - readout.left + 12 } : { left: readout.left + 12 }),
          }
        }
      >
        {readout?.text}
      </output>
      <span className="chart-keys" id={help}>
        {keys}
      </span>
    </div>
  );
}
