// A figure of any query: which columns it draws, and the SQL that reduces its rows on the server.

import type { Range } from "../../components/charts/lines.ts";
import type { Params } from "../../services/address.ts";
import { isNumeric, sqlName } from "../../services/sql.ts";
import type { Column } from "../../services/tools.ts";

export const KINDS = {
  points: "Scatter",
  line: "Lines",
  bar: "Bars",
  histogram: "Histogram",
  box: "Boxes",
  stick: "Sticks, as a spectrum",
};

export type Kind = keyof typeof KINDS;

export interface FigureSpec {
  kind: Kind;
  x?: Column;
  y?: Column;
  series?: Column;
}

export const isTime = ({ type }: Column) => /^(DATE|TIMESTAMP[A-Z_ ]*)$/.test(type);
const isNumber = ({ type }: Column) => isNumeric(type);

export const isXY = (kind: Kind) => kind === "points" || kind === "line" || kind === "stick";

/** The columns that suit each axis. */
export function choicesFor(kind: Kind, columns: Column[]): { x: Column[]; y: Column[] } {
  const numbers = columns.filter(isNumber);
  if (kind === "histogram") return { x: numbers, y: [] };
  if (isXY(kind)) return { x: columns.filter((one) => isNumber(one) || isTime(one)), y: numbers };
  return { x: columns.toSorted((a, b) => Number(isNumber(a)) - Number(isNumber(b))), y: numbers };
}

/** What the address asks for, and a likely choice wherever it is silent or no longer fits. */
export function specOf(params: Params, columns: Column[]): FigureSpec {
  const named = (among: Column[], name?: string) => among.find((one) => one.name === name);
  const intensity = named(columns, "intensity");
  const time = intensity && named(columns, "retention_time_seconds");
  const mz = intensity && named(columns, "mz");
  const numbers = columns.filter(isNumber).length;
  const isSummary = numbers === 0 || (columns.length === 2 && !isNumber(columns[0] as Column));
  const likely = isSummary ? "bar" : numbers === 1 ? "histogram" : "points";
  const asked = Object.hasOwn(KINDS, params.kind ?? "") ? (params.kind as Kind) : undefined;
  const kind = asked ?? (mz ? "stick" : time ? "line" : likely);

  const choices = choicesFor(kind, columns);
  // Whole numbers are more often ids or places than measurements.
  const measured = choices.y.filter(({ type }) => !type.includes("INT"));
  const usual = isXY(kind)
    ? (mz ?? time ?? (measured.length > 1 ? measured[0] : undefined))
    : undefined;
  const x = named(choices.x, params.x) ?? named(choices.x, usual?.name) ?? choices.x[0];
  const otherY =
    named(choices.y, intensity?.name) ?? [...measured, ...choices.y].find((one) => one !== x);
  const counts = kind === "bar" && (params.y === COUNT || (!params.y && !isSummary));
  const y = counts ? undefined : (named(choices.y, params.y) ?? otherY);
  return { kind, x, y, series: isXY(kind) ? named(columns, params.series) : undefined };
}

/** In the address, the `y` of bars that count rows. */
export const COUNT = "*";

/** The columns whose values part lines. Scans of different runs, targets or modes never join. */
export function seriesOf({ kind, x, series }: FigureSpec, columns: Column[]): string[] {
  const apart = x?.name === "retention_time_seconds" ? ["file", "target", "target_mz"] : [];
  const own = kind === "line" ? [...apart, "trace"] : [];
  const present = own.filter((name) => columns.some((column) => column.name === name));
  return [...new Set([...(series ? [series.name] : []), ...present])];
}

export function asNumber(column: Column): string {
  return isTime(column) ? `epoch(${sqlName(column.name)})` : sqlName(column.name);
}

export const MOST_POINTS = 20_000;
export const MOST_SERIES = 24;

/**
 * Every point, up to MOST_POINTS. Past that it keeps one real point in each cell of a grid, so that
 * no stray point is lost. Its rows are those that `readLines` takes.
 */
export function scatterSql(from: string, x: string, y: string, series?: string, range?: Range) {
  const within = range ? `AND x BETWEEN ${range[0]}::DOUBLE AND ${range[1]}::DOUBLE` : "";
  const cell = (axis: string) =>
    `floor((${axis} - ${axis}_low) / greatest(${axis}_high - ${axis}_low, 1e-300) * cells)`;
  return `WITH chart_points AS NOT MATERIALIZED (
  FROM (SELECT ${series ?? "''"}::VARCHAR AS k, ${x}::DOUBLE AS x, ${y}::DOUBLE AS y FROM (${from}))
  WHERE isfinite(x) AND isfinite(y) ${within}
), chart_frame AS (
  SELECT count(*) AS total, min(x) AS x_low, max(x) AS x_high, min(y) AS y_low, max(y) AS y_high,
    floor(sqrt(${MOST_POINTS * 1.5} / greatest(count(DISTINCT [k]), 1))) AS cells FROM chart_points
), chart_kept AS (
  SELECT k, count(*) AS n, min({x: x, y: y}) AS point FROM chart_points, chart_frame
  GROUP BY k, if(total > ${MOST_POINTS}, ${cell("x")}, x), if(total > ${MOST_POINTS}, ${cell("y")}, y)
)
SELECT ${series ? "[k]" : "[]"} AS series, sum(n) AS points, count(*) OVER () AS line_count,
  string_agg(point.x::VARCHAR, ' ' ORDER BY point) AS x,
  string_agg(point.y::VARCHAR, ' ' ORDER BY point) AS y
FROM chart_kept GROUP BY k ORDER BY k LIMIT ${MOST_SERIES}`;
}

export const MOST_GROUPS = 200;

/** A bar for each value of `x`, in the query's order: its count of rows, or its mean of `y`. */
export function barSql(from: string, x: string, y?: string): string {
  return `SELECT label::VARCHAR AS label, count(*) AS "rows", count(*) FILTER (isfinite(v)) AS valued,
  ${y ? "avg(v) FILTER (isfinite(v))" : "count(*)"} AS value
FROM (SELECT ${x} AS label, ${y ?? "0"}::DOUBLE AS v, row_number() OVER () AS place FROM (${from})) AS bars
GROUP BY bars.label ORDER BY ${y ? "min(place)" : "bars.label"} LIMIT ${MOST_GROUPS + 1}`;
}
