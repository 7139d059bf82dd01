import * as Plot from "@observablehq/plot";
import { labelMargin } from "./PlotFrame.tsx";

/**
 * The frame of a figure with a named row for each datum, and values along x. Rows are placed by
 * their index, so two of one name stay apart.
 */
export function rowFrame(
  labels: readonly string[],
  valueLabel: string,
  width: number,
  rowHeight: number,
) {
  const margin = labelMargin(labels, width);
  const options = {
    height: labels.length * rowHeight + 50,
    marginLeft: margin.pixels,
    marginRight: 24,
    marginTop: 8,
    marginBottom: 42,
    x: { label: valueLabel, labelAnchor: "center", labelArrow: false, grid: true, nice: true },
    y: { type: "band", domain: [...labels.keys()], padding: 0.25 },
  } satisfies Plot.PlotOptions;
  const axis = Plot.axisY({
    label: null,
    tickSize: 0,
    tickFormat: (index: number) => labels[index] ?? "",
    lineWidth: margin.lineWidth,
    textOverflow: "ellipsis-middle",
  });
  return { options, axis };
}

export const byRow = (_: unknown, index: number) => index;
