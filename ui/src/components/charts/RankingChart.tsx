// Estimates with error bars, a row for each.

import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import { Legend, type LegendEntry } from "./Legend.tsx";
import { type Figure, PlotFrame } from "./PlotFrame.tsx";
import { seriesColour } from "./palette.ts";
import { byRow, rowFrame } from "./rowAxis.ts";
import { shortNumber } from "./ticks.ts";

export interface Estimate {
  label: string;
  value: number;
  lower: number | null;
  upper: number | null;
  /** 0 by default. Others are also diamonds, so that colour is not all that marks them. */
  series?: number;
  text?: string;
  pick?: () => void;
}

interface Props {
  label: string;
  /** From the top down. Keep the same array between renders. */
  estimates: readonly Estimate[];
  valueLabel: string;
  /** A value to mark with an upright rule. */
  reference?: number | undefined;
  legend?: readonly LegendEntry[] | undefined;
}

export function RankingChart({ label, estimates, valueLabel, reference, legend }: Props) {
  const figure = useMemo<Figure>(() => {
    const colour = (one: Estimate) => seriesColour(one.series ?? 0);
    const symbol = (one: Estimate) => (one.series ? "diamond" : "circle");
    return {
      options: (width) => {
        const { options, axis } = rowFrame(
          estimates.map((one) => one.label),
          valueLabel,
          width,
          20,
        );
        return {
          ...options,
          color: { type: "identity" },
          marks: [
            axis,
            Plot.ruleX(reference === undefined ? [] : [reference], { strokeDasharray: "3 3" }),
            Plot.ruleY(estimates, {
              y: byRow,
              x1: "lower",
              x2: "upper",
              stroke: colour,
              strokeWidth: 1.5,
            }),
            Plot.dot(estimates, { y: byRow, x: "value", fill: colour, symbol, r: 4 }),
          ],
        };
      },
      targets: estimates.map(({ label, value, text, pick }, index) => ({
        x: value,
        y: index,
        text: `${label}\n${text ?? shortNumber(value)}`,
        pick,
      })),
      pointAlong: "y",
    };
  }, [estimates, valueLabel, reference]);
  return (
    <PlotFrame label={label} figure={figure}>
      {legend && <Legend entries={legend} />}
    </PlotFrame>
  );
}
