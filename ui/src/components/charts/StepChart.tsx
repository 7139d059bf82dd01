// Steps with bands, such as survival curves.

import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import { Legend } from "./Legend.tsx";
import { type Figure, PlotFrame } from "./PlotFrame.tsx";
import { seriesColour, seriesDash } from "./palette.ts";
import { shortNumber } from "./ticks.ts";

export interface Step {
  x: number;
  y: number;
  lower?: number | null;
  upper?: number | null;
  /** Gets a tick, as a censored case does. */
  marked?: boolean;
  text?: string;
}

export interface StepSeries {
  label: string;
  /** In the order of x. Each value holds until the next. */
  steps: readonly Step[];
}

interface Props {
  label: string;
  /** Keep the same array between renders. */
  series: readonly StepSeries[];
  xLabel: string;
  yLabel: string;
  /** y runs from 0 to 1, and is shown as a percentage. */
  fraction?: boolean;
}

export function StepChart({ label, series, xLabel, yLabel, fraction = false }: Props) {
  const figure = useMemo<Figure>(() => {
    const curve = "step-after";
    const band = ({ steps }: StepSeries, index: number) =>
      Plot.areaY(steps, {
        x: "x",
        y1: "lower",
        y2: "upper",
        curve,
        fill: seriesColour(index),
        fillOpacity: 0.14,
      });
    const line = ({ steps }: StepSeries, index: number) => {
      const stroke = seriesColour(index);
      const strokeDasharray = seriesDash(index).join(" ") || "none";
      const marked = steps.filter((step) => step.marked);
      return [
        Plot.line(steps, { x: "x", y: "y", curve, stroke, strokeWidth: 2, strokeDasharray }),
        Plot.dot(marked, { x: "x", y: "y", stroke, symbol: "plus", r: 3, strokeWidth: 1 }),
      ];
    };
    return {
      options: () => ({
        height: 340,
        marginLeft: 52,
        marginTop: 28,
        marginBottom: 42,
        x: { label: xLabel, labelAnchor: "center", labelArrow: false },
        y: {
          label: yLabel,
          labelArrow: false,
          grid: true,
          ...(fraction ? { domain: [0, 1], tickFormat: ".0%" } : { nice: true }),
        },
        marks: [series.map(band), series.map(line)],
      }),
      targets: series.flatMap(({ label, steps }) =>
        steps.map(({ x, y, text }) => ({
          x,
          y,
          text: `${label}\n${text ?? `${xLabel}: ${shortNumber(x)}\n${yLabel}: ${shortNumber(y)}`}`.trim(),
        })),
      ),
    };
  }, [series, xLabel, yLabel, fraction]);
  const entries = series.map(({ label }, index) => ({ key: String(index), label, series: index }));
  return (
    <PlotFrame label={label} figure={figure}>
      {series.length > 1 && <Legend entries={entries} />}
    </PlotFrame>
  );
}
