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
  /** One for each of the chart's `times`. */
  atRisk: readonly number[];
}

interface Props {
  label: string;
  /** Keep the same array between renders. */
  series: readonly StepSeries[];
  xLabel: string;
  yLabel: string;
  /** y runs from 0 to 1, and is shown as a percentage. */
  fraction?: boolean;
  /** The ticks of x. Keep the same array between renders. */
  times: readonly number[];
  /** Stands in the top right corner, and so in a downloaded picture. */
  remark?: string | undefined;
}

/** Numbers at risk are told apart by their colour alone, so only a few rows of them are drawn. */
const MOST_ROWS_AT_RISK = 6;
const ROW_PIXELS = 16;

export function StepChart({
  label,
  series,
  xLabel,
  yLabel,
  fraction = false,
  times,
  remark,
}: Props) {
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
    const rows = series.length <= MOST_ROWS_AT_RISK ? series : [];
    const below = rows.length > 0 ? (rows.length + 1) * ROW_PIXELS : 0;
    const heading = Plot.text(rows.length > 0 ? ["Number at risk"] : [], {
      frameAnchor: "bottom-left",
      dx: -49,
      dy: 54,
    });
    const row = ({ atRisk }: StepSeries, index: number) =>
      Plot.text(times, {
        x: (time) => time,
        text: (_time, at) => shortNumber(atRisk[at] ?? 0, 6),
        frameAnchor: "bottom",
        dy: 54 + (index + 1) * ROW_PIXELS,
        fill: seriesColour(index),
      });
    return {
      options: () => ({
        height: 340 + below,
        marginLeft: 52,
        marginTop: 28,
        marginBottom: 42 + below,
        x: {
          label: xLabel,
          labelAnchor: "center",
          labelArrow: false,
          labelOffset: 38,
          ticks: [...times],
        },
        y: {
          label: yLabel,
          labelArrow: false,
          grid: true,
          ...(fraction ? { domain: [0, 1], tickFormat: ".0%" } : { nice: true }),
        },
        marks: [
          series.map(band),
          series.map(line),
          heading,
          rows.map(row),
          Plot.text(remark ? [remark] : [], { frameAnchor: "top-right", dy: -18 }),
        ],
      }),
      targets: series.flatMap(({ label, steps }) =>
        steps.map(({ x, y, text }) => ({
          x,
          y,
          text: `${label}\n${text ?? `${xLabel}: ${shortNumber(x)}\n${yLabel}: ${shortNumber(y)}`}`.trim(),
        })),
      ),
    };
  }, [series, xLabel, yLabel, fraction, times, remark]);
  const entries = series.map(({ label }, index) => ({ key: String(index), label, series: index }));
  return (
    <PlotFrame label={label} figure={figure}>
      {series.length > 1 && <Legend entries={entries} />}
    </PlotFrame>
  );
}
