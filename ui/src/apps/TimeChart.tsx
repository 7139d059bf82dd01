// Chromatograms. They are drawn in minutes, and reported in seconds, as the tools take them.

import type { Line, Range } from "../components/charts/lines.ts";
import { TraceChart } from "../components/charts/TraceChart.tsx";
import { shortNumber } from "../components/charts/ticks.ts";
import { rangeSelection, useZoomAndPick } from "./useZoomAndPick.ts";

const seconds = (minutes: number) => Number((minutes * 60).toPrecision(12));

export function useTimeChoice(of: Record<string, unknown>, firstRange?: Range) {
  const describe = (range: Range) =>
    rangeSelection("minutes", range, {
      time_min_seconds: seconds(range[0]),
      time_max_seconds: seconds(range[1]),
    });
  return useZoomAndPick(of, describe, firstRange);
}

interface Props {
  lines: readonly Line[];
  yLabel: string;
  choice: ReturnType<typeof useTimeChoice>;
  /** What tells the assistant which trace a line is. */
  detailsOf?: (line: Line) => object | undefined;
}

export function TimeChart({ lines, yLabel, choice: { pick, ...zoom }, detailsOf }: Props) {
  const at = (x: number, y: number) => `${shortNumber(y)} at ${x.toFixed(3)} min`;
  return (
    <>
      <TraceChart
        {...{ lines, yLabel, ...zoom }}
        label={`${yLabel} over time`}
        xLabel="Retention time (min)"
        describe={({ line, x, y }) => `${line.label}\n${at(x, y)}`.trim()}
        onPick={({ line, x, y }) =>
          pick({
            x,
            summary: [line.label, at(x, y)].filter(Boolean).join(": "),
            details: { ...detailsOf?.(line), time_seconds: seconds(x), intensity: y },
          })
        }
        fromZero
      />
      <p className="muted small">Drag to zoom. Click a point to show it to the assistant.</p>
    </>
  );
}
