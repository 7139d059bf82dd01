// A grid of coloured cells, such as a field's plots.

import * as Plot from "@observablehq/plot";
import { useMemo } from "react";
import { type Figure, labelMargin, PlotFrame } from "./PlotFrame.tsx";
import { shortNumber } from "./ticks.ts";

export interface HeatCell {
  x: string;
  y: string;
  /** A null is an empty cell with a cross, which differs from a place with no cell. */
  value: number | null;
  /** Gets a ring, as an outlier does. */
  marked?: boolean;
  text?: string;
  pick?: () => void;
}

interface Props {
  label: string;
  /** Keep the same arrays between renders. */
  cells: readonly HeatCell[];
  /** From the left, and from the top. */
  columns: readonly string[];
  rows: readonly string[];
  xLabel: string;
  yLabel: string;
  valueLabel: string;
  /** Colours run both ways from zero. */
  diverging?: boolean;
  /** The values at the ends of the colours, where several maps share them. */
  domain?: readonly [number, number] | undefined;
}

function colourScale(cells: readonly HeatCell[], diverging: boolean, given: Props["domain"]) {
  let [low, high] = given ?? [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { value } of given ? [] : cells) {
    [low, high] = [Math.min(low, value ?? low), Math.max(high, value ?? high)];
  }
  if (low > high) [low, high] = [0, 1];
  const reach = Math.max(-low, high) || 1;
  const domain = diverging ? ([-reach, reach] as const) : ([low, high] as const);
  return { type: "linear", scheme: diverging ? "burd" : "viridis", domain } as const;
}

function inkOn(colour: string): string {
  const hex = colour.startsWith("#")
    ? colour.match(/\w\w/g)?.map((pair) => Number.parseInt(pair, 16))
    : undefined;
  const [red = 0, green = 0, blue = 0] = hex ?? colour.match(/\d+/g)?.map(Number) ?? [];
  return 0.299 * red + 0.587 * green + 0.114 * blue > 125 ? "#000" : "#fff";
}

export function HeatMap(props: Props) {
  const { cells, columns, rows, xLabel, yLabel, valueLabel, diverging = false, domain } = props;
  const color = useMemo(() => colourScale(cells, diverging, domain), [cells, diverging, domain]);
  const scale = useMemo(() => Plot.scale({ color }), [color]);
  const figure = useMemo<Figure>(() => {
    const filled = cells.filter((cell) => cell.value !== null);
    const empty = cells.filter((cell) => cell.value === null);
    const marked = cells.filter((cell) => cell.marked);
    const fill = (cell: HeatCell): string => scale.apply(cell.value);
    const at = { x: "x", y: "y" };
    return {
      options: (available) => {
        const left = labelMargin(rows, available);
        const marginLeft = left.pixels + 22;
        const wide = Math.min((available - marginLeft - 8) / columns.length, 84);
        // Cells are square, unless their rows would then be too low for a label or a finger.
        const high = Math.max(Math.min(Math.max(wide, 16), 640 / rows.length, 40), 3);
        const below = labelMargin(columns, 300);
        const slanted = below.pixels - 16 > Math.max(wide, 30);
        const marginBottom = slanted ? below.pixels * 0.75 + 30 : 42;
        const spaced = (all: readonly string[], size: number, room: number) =>
          all.filter((_, index) => index % Math.ceil(room / size) === 0);
        const r = Math.max(Math.min(wide, high) / 4, 2);
        return {
          width: marginLeft + wide * columns.length + 8,
          height: high * rows.length + marginBottom + 4,
          marginLeft,
          marginRight: 8,
          marginTop: 4,
          marginBottom,
          x: { type: "band", domain: columns, round: false, padding: 0 },
          y: { type: "band", domain: rows, round: false, padding: 0 },
          color: { type: "identity" },
          marks: [
            Plot.axisX(spaced(columns, wide, slanted ? 16 : 26), {
              label: xLabel,
              tickSize: 0,
              tickRotate: slanted ? -45 : 0,
              lineWidth: below.lineWidth,
              textOverflow: "ellipsis-middle",
            }),
            Plot.axisY(spaced(rows, high, 14), {
              label: yLabel,
              tickSize: 0,
              lineWidth: left.lineWidth,
              textOverflow: "ellipsis-middle",
            }),
            Plot.cell(filled, { ...at, fill, inset: Math.min(wide, high) > 8 ? 0.75 : 0 }),
            Plot.cell(empty, { ...at, stroke: "currentColor", strokeOpacity: 0.3, inset: 1 }),
            Plot.dot(empty, { ...at, symbol: "times", r, strokeOpacity: 0.6 }),
            Plot.text(wide >= 44 && high >= 18 ? filled : [], {
              ...at,
              text: (cell: HeatCell) => shortNumber(cell.value ?? 0, 3),
              fill: (cell: HeatCell) => inkOn(fill(cell)),
            }),
            Plot.cell(marked, { ...at, stroke: "#fff", strokeWidth: 5, inset: 1 }),
            Plot.cell(marked, { ...at, stroke: "#000", strokeWidth: 2.5, inset: 1 }),
          ],
        };
      },
      targets: cells.map(({ x, y, value, text, pick }) => ({
        x,
        y,
        text:
          text ??
          `${xLabel}: ${x}\n${yLabel}: ${y}\n${valueLabel}: ${value === null ? "none" : shortNumber(value, 7)}`,
        pick,
      })),
    };
  }, [cells, columns, rows, xLabel, yLabel, valueLabel, scale]);
  const [low, high] = color.domain;
  const shades = Array.from({ length: 40 }, (_, step) => step);
  return (
    <PlotFrame label={props.label} figure={figure}>
      <ul className="chart-legend" aria-label="Legend">
        <li>
          {valueLabel}: {shortNumber(low, 3)}
          <svg width="120" height="10" aria-hidden="true">
            {shades.map((step) => (
              <rect
                key={step}
                x={step * 3}
                width="3.5"
                height="10"
                fill={scale.apply(low + ((high - low) * step) / 39)}
              />
            ))}
          </svg>
          {shortNumber(high, 3)}
        </li>
      </ul>
    </PlotFrame>
  );
}
