// Places a study's plots on a map.

import { natural } from "../../services/format.ts";

export interface Plot {
  observationUnitDbId: string;
  observationUnitName: string | null;
  germplasmDbId: string | null;
  germplasmName: string | null;
  replicate: string | null;
  block: string | null;
  plot_row: number | string | null;
  plot_column: number | string | null;
  numericValue: number | null;
  residual: number | null;
  outlier: boolean | null;
}

export interface Panel {
  title: string;
  rows: string[];
  columns: string[];
  cells: { x: string; y: string; plot: Plot }[];
}

export interface Layout {
  panels: Panel[];
  /** Why the plots are laid out by replicate and block, and not as they lie in the field. */
  schematic: "no places" | "shared places" | undefined;
  /** The plots without a row or a column, which are on no map. */
  unplaced: number;
}

const MOST_GAPS = 200;
/** A replicate or block with more plots than this goes on in further rows. */
const LONGEST_ROW = 40;

/** In order, with the whole numbers that lie between, so that a gap in the field stays a gap. */
export function axisOf(places: readonly string[]): string[] {
  const present = [...new Set(places)];
  if (!present.every((place) => String(Number.parseInt(place, 10)) === place)) {
    const numeric = present.every((place) => Number.isFinite(Number(place)));
    return present.sort(numeric ? (one, other) => Number(one) - Number(other) : natural);
  }
  const numbers = present.map(Number).sort((one, other) => one - other);
  const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
  const whole = last - first < numbers.length + MOST_GAPS;
  return (
    whole ? Array.from({ length: last - first + 1 }, (_, index) => first + index) : numbers
  ).map(String);
}

function panelOf(title: string, cells: Panel["cells"]): Panel {
  return {
    title,
    cells,
    rows: axisOf(cells.map((cell) => cell.y)),
    columns: axisOf(cells.map((cell) => cell.x)),
  };
}

function inField(title: string, plots: readonly Plot[]): Panel | undefined {
  const cells = plots.map((plot) => ({
    x: String(plot.plot_column),
    y: String(plot.plot_row),
    plot,
  }));
  const apart = new Set(cells.map(({ x, y }) => JSON.stringify([x, y]))).size === cells.length;
  return apart ? panelOf(title, cells) : undefined;
}

function byDesign(plots: readonly Plot[]): Panel {
  const rowOf = ({ replicate, block }: Plot) =>
    [replicate && `Rep ${replicate}`, block && `Block ${block}`].filter(Boolean).join(", ") ||
    "All";
  const nameOf = (plot: Plot) => plot.observationUnitName ?? plot.observationUnitDbId;
  const ordered = plots.toSorted((one, other) => natural(nameOf(one), nameOf(other)));
  const rows = [...Map.groupBy(ordered, rowOf)];
  return panelOf(
    "",
    rows.flatMap(([row, own]) =>
      own.map((plot, index) => {
        const x = index % LONGEST_ROW;
        const y = own.length > LONGEST_ROW ? `${row}, from ${index - x + 1}` : row;
        return { x: String(x + 1), y, plot };
      }),
    ),
  );
}

/** No plot ever hides another. Field books often number rows and columns afresh in each replicate. */
export function layOut(plots: readonly Plot[]): Layout {
  const placed = plots.filter((plot) => plot.plot_row !== null && plot.plot_column !== null);
  if (placed.length === 0)
    return { panels: [byDesign(plots)], schematic: "no places", unplaced: 0 };
  const unplaced = plots.length - placed.length;
  const whole = inField("", placed);
  if (whole) return { panels: [whole], schematic: undefined, unplaced };
  const replicates = [...Map.groupBy(placed, (plot) => plot.replicate ?? "")].sort(
    ([one], [other]) => natural(one, other),
  );
  const panels = replicates.map(([name, own]) =>
    inField(name ? `Replicate ${name}` : "No replicate", own),
  );
  return panels.every((panel) => panel !== undefined)
    ? { panels, schematic: undefined, unplaced }
    : { panels: [byDesign(plots)], schematic: "shared places", unplaced: 0 };
}
