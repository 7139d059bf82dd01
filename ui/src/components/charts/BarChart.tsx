// A bar for each name.

import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import { Legend, type LegendEntry } from "./Legend.tsx";
import { type Figure, PlotFrame } from "./PlotFrame.tsx";
import { seriesColour } from "./palette.ts";
import { byRow, rowFrame } from "./rowAxis.ts";
import { shortNumber } from "./ticks.ts";

export interface Bar {
  label: string;
  /** A null gets a cross in place of a bar, so that it cannot pass for zero. */
  value: number | null;
  series?: number;
  faded?: boolean;
  text?: string;
  pick?: (() => void) | undefined;
}

interface Props {
  label: string;
  /** Keep the same array between renders. */
  bars: readonly Bar[];
  valueLabel: string;
  /** Names the order of the bars, and stands them upright with their places along x. */
  orderLabel?: string;
  legend?: readonly LegendEntry[] | undefined;
}

const colour = (bar: Bar) => seriesColour(bar.series ?? 0);
const textOf = (bar: Bar) =>
  `${bar.label}\n${bar.text ?? (bar.value === null ? "No value" : shortNumber(bar.value, 7))}`.trim();
const tickFormat = (value: number) => shortNumber(value);
const cross = {
  filter: (bar: Bar) => bar.value === null,
  symbol: "times",
  stroke: colour,
  strokeWidth: 2,
  r: 4,
} as const;

function upright(bars: readonly Bar[], valueLabel: string, orderLabel: string): Figure {
  const x = (_: Bar, index: number) => index + 1;
  const places = bars.map(x);
  return {
    options: (width) => {
      const every =
        [1, 2, 5, 10, 20, 50, 100, 500].find((step) => bars.length / step < width / 45) ?? 1000;
      return {
        height: 200,
        marginLeft: 56,
        marginTop: 28,
        marginBottom: 42,
        x: {
          type: "band",
          domain: places,
          round: false,
          padding: bars.length > 100 ? 0 : 0.2,
          range: [56, Math.min(width - 12, 56 + Math.max(bars.length, 3) * 72)],
          ticks: places.filter((place) => place % every === 0),
          label: orderLabel,
          labelAnchor: "left",
        },
        y: { label: valueLabel, labelArrow: false, grid: true, nice: true, ticks: 4, tickFormat },
        color: { type: "identity" },
        opacity: { type: "identity" },
        marks: [
          Plot.barY(bars, {
            x,
            y: "value",
            fill: colour,
            fillOpacity: (bar: Bar) => (bar.faded ? 0.3 : 1),
          }),
          Plot.ruleY([0], { strokeOpacity: 0.5 }),
          Plot.dot(bars, { ...cross, x, y: () => 0, dy: -8 }),
        ],
      };
    },
    targets: bars.map((bar, index) => ({
      x: index + 1,
      y: bar.value ?? 0,
      text: textOf(bar),
      pick: bar.pick,
    })),
    pointAlong: "x",
  };
}

function level(bars: readonly Bar[], valueLabel: string): Figure {
  return {
    options: (width) => {
      const { options, axis } = rowFrame(
        bars.map((bar) => bar.label),
        valueLabel,
        width,
        22,
      );
      return {
        ...options,
        x: { ...options.x, tickFormat },
        color: { type: "identity" },
        marks: [
          axis,
          Plot.barX(bars, { y: byRow, x: "value", fill: colour }),
          Plot.dot(bars, { ...cross, y: byRow, x: () => 0, dx: 8 }),
        ],
      };
    },
    targets: bars.map((bar, y) => ({ x: bar.value ?? 0, y, text: textOf(bar), pick: bar.pick })),
    pointAlong: "y",
  };
}

export function BarChart({ label, bars, valueLabel, orderLabel, legend }: Props) {
  const figure = useMemo(
    () => (orderLabel ? upright(bars, valueLabel, orderLabel) : level(bars, valueLabel)),
    [bars, valueLabel, orderLabel],
  );
  return (
    <PlotFrame label={label} figure={figure}>
      {legend && <Legend entries={legend} />}
    </PlotFrame>
  );
}
