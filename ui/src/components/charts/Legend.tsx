import { DISTINCT_SERIES, type Series, seriesColour, seriesDash } from "./palette.ts";

export interface LegendEntry {
  key: string;
  label: string;
  series: Series;
  shape?: "line" | "block" | "mark" | "cross";
}

interface Props {
  entries: readonly LegendEntry[];
  /** Told which entry the pointer is over. */
  onPoint?: (key: string | undefined) => void;
}

function Swatch({ series, shape = "line" }: LegendEntry) {
  const colour = seriesColour(series);
  return (
    <svg width="20" height="10" aria-hidden="true">
      {shape === "line" && (
        <path
          d="M0 5H20"
          stroke={colour}
          strokeWidth="2.5"
          strokeDasharray={seriesDash(series).join(" ")}
        />
      )}
      {shape === "cross" && <path d="M6 1l8 8M14 1l-8 8" stroke={colour} strokeWidth="2" />}
      {shape === "block" && <path d="M5 0h10v10H5z" fill={colour} />}
      {shape === "mark" && <path d="M10 0l5 5-5 5-5-5z" fill={colour} />}
    </svg>
  );
}

export function Legend({ entries, onPoint }: Props) {
  if (entries.length === 0) return null;
  if (entries.length > DISTINCT_SERIES) {
    return (
      <p className="chart-legend">
        {entries.length.toLocaleString("en-US")} lines, so colours repeat. Point at one for its
        name.
      </p>
    );
  }
  return (
    <ul className="chart-legend" aria-label="Legend">
      {entries.map((entry) => (
        <li
          key={entry.key}
          onPointerEnter={() => onPoint?.(entry.key)}
          onPointerLeave={() => onPoint?.(undefined)}
        >
          <Swatch {...entry} />
          {entry.label}
        </li>
      ))}
    </ul>
  );
}
