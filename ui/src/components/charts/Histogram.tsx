// Counts in bins that the server has made.

import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import { type Figure, PlotFrame } from "./PlotFrame.tsx";
import { seriesColour } from "./palette.ts";
import { shortNumber } from "./ticks.ts";

export interface Bin {
  /** The bin holds `low`, and not `high`. */
  low: number;
  high: number;
  count: number;
  pick?: () => void;
}

interface Props {
  label: string;
  /** Keep the same array between renders. */
  bins: readonly Bin[];
  xLabel: string;
  countLabel?: string;
  height?: number;
}

export function Histogram({ label, bins, xLabel, countLabel = "Rows", height = 280 }: Props) {
  const figure = useMemo<Figure>(
    () => ({
      options: () => ({
        height,
        marginLeft: 48,
        marginRight: 16,
        marginTop: 24,
        marginBottom: xLabel ? 42 : 24,
        x: { label: xLabel || null, labelAnchor: "center", labelArrow: false },
        y: {
          label: countLabel,
          labelArrow: false,
          grid: true,
          tickFormat: (count: number) => (Number.isInteger(count) ? shortNumber(count) : ""),
        },
        marks: [
          Plot.rectY(bins, {
            x1: "low",
            x2: "high",
            y: "count",
            fill: seriesColour(0),
            insetRight: 1,
          }),
        ],
      }),
      targets: bins.map(({ low, high, count, pick }) => ({
        pick,
        x: (low + high) / 2,
        y: count,
        text: `${shortNumber(low, 7)} to under ${shortNumber(high, 7)}\n${countLabel}: ${count.toLocaleString("en-US")}`,
      })),
      pointAlong: "x",
    }),
    [bins, xLabel, countLabel, height],
  );
  return <PlotFrame label={label} figure={figure} />;
}
