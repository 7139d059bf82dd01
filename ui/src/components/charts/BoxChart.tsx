// Boxes from their five numbers, a row for each.

import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import { Legend, type LegendEntry } from "./Legend.tsx";
import { type Figure, PlotFrame } from "./PlotFrame.tsx";
import { seriesColour } from "./palette.ts";
import { byRow, rowFrame } from "./rowAxis.ts";
import { shortNumber } from "./ticks.ts";

export interface Box {
  label: string;
  count: number;
  /** The whiskers reach these two. */
  min: number;
  max: number;
  q1: number;
  median: number;
  q3: number;
  /** Values to draw over the box, such as those of one line. */
  points?: readonly number[];
}

interface Props {
  label: string;
  /** Keep the same array between renders. */
  boxes: readonly Box[];
  valueLabel: string;
  legend?: readonly LegendEntry[];
}

function describe({ label, count, min, q1, median, q3, max, points }: Box): string {
  const n = (value: number) => shortNumber(value);
  const marked = points?.length ? `\nMarked: ${points.map(n).join(", ")}` : "";
  return `${label} (n = ${count})\nMedian ${n(median)}, quartiles ${n(q1)} to ${n(q3)}\nRange ${n(min)} to ${n(max)}${marked}`;
}

export function BoxChart({ label, boxes, valueLabel, legend }: Props) {
  const figure = useMemo<Figure>(() => {
    const colour = seriesColour(0);
    const points = boxes.flatMap((box, y) => (box.points ?? []).map((x) => ({ x, y })));
    return {
      options: (width) => {
        const { options, axis } = rowFrame(
          boxes.map((box) => box.label),
          valueLabel,
          width,
          boxes.length > 12 ? 22 : 36,
        );
        return {
          ...options,
          marks: [
            axis,
            Plot.ruleY(boxes, { y: byRow, x1: "min", x2: "q1", stroke: colour }),
            Plot.ruleY(boxes, { y: byRow, x1: "q3", x2: "max", stroke: colour }),
            Plot.barX(boxes, {
              y: byRow,
              x1: "q1",
              x2: "q3",
              fill: colour,
              fillOpacity: 0.2,
              stroke: colour,
            }),
            Plot.tickX(boxes, { y: byRow, x: "median", stroke: colour, strokeWidth: 2.5 }),
            Plot.dot(points, {
              x: "x",
              y: "y",
              symbol: "diamond",
              r: 4,
              fill: seriesColour(1),
              stroke: "var(--surface)",
              strokeWidth: 1,
            }),
          ],
        };
      },
      targets: boxes.map((box, index) => ({ x: box.median, y: index, text: describe(box) })),
      pointAlong: "y",
    };
  }, [boxes, valueLabel]);
  return (
    <PlotFrame label={label} figure={figure}>
      {legend && <Legend entries={legend} />}
    </PlotFrame>
  );
}
