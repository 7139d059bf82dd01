// SQL that makes the server reduce any number of rows to what a chart can show.
//
// Every argument that is text is SQL, so the caller quotes names and users' text.

import type { Box } from "./BoxChart.tsx";
import type { Bin } from "./Histogram.tsx";
import type { Range } from "./lines.ts";

type Row = Readonly<Record<string, unknown>>;

/** A figure with more lines than this shows the first of them, and `lineCount` says so. */
export const MOST_LINES = 1000;

export interface LinesQuery {
  /** A query. */
  from: string;
  /** Numbers. */
  x: string;
  y: string;
  /** Rows that differ in any of these are never joined. */
  series?: readonly string[];
  range?: Range | undefined;
  /** The steps along x when lines are few. The default is about one for each pixel. */
  steps?: number;
  /** Sends points in less than half the bytes, so that many lines keep more of them. */
  rounding?: { xDecimals: number; yDigits: number };
}

/**
 * Cuts `range` into steps, and keeps each line's lowest and highest point in each step, so no spike
 * is lost. It also keeps each gap, each line's ends, and the nearest point on either side of the
 * range. The steps grow as the lines grow in number, which holds the result under 1 MB.
 */
export function reduceLinesSql(query: LinesQuery): string {
  const { from, x, y, series = [], range, steps = 1000, rounding } = query;
  const points = rounding ? 40_000 : 18_000;
  const keys = series.map((_, index) => `k${index}`);
  const keyed = keys.map((key) => `${key}, `).join("");
  const [low, high] = range?.map((end) => `${end}::DOUBLE`) ?? ["min(first)", "max(last)"];
  const same = keys.map((key) => `p.${key} IS NOT DISTINCT FROM l.${key}`).join(" AND ") || "true";
  const xText = rounding ? `round(point.x, ${rounding.xDecimals})::VARCHAR` : "point.x::VARCHAR";
  const yText = rounding
    ? `replace(replace(printf('%.${rounding.yDigits}g', point.y), 'e+0', 'e'), 'e+', 'e')`
    : "point.y::VARCHAR";
  return `WITH chart_source AS (
${from}
), chart_points AS NOT MATERIALIZED (
  SELECT ${series.map((one, index) => `${one} AS k${index}, `).join("")}(${x})::DOUBLE AS x,
    CASE WHEN isfinite((${y})::DOUBLE) THEN (${y})::DOUBLE END AS y
  FROM chart_source WHERE isfinite((${x})::DOUBLE)
), chart_lines AS (
  SELECT ${keyed}min(x) AS first, max(x) AS last, count(*) OVER () AS line_count,
    row_number() OVER (${keys.length ? `ORDER BY ${keys.join(", ")}` : ""}) AS line
  FROM chart_points GROUP BY ${keys.join(", ") || "()"} QUALIFY line <= ${MOST_LINES}
), chart_frame AS (
  SELECT ${low} AS low, ${high} AS high,
    least(${steps}, ${points / 2} // greatest(count(*), 1) - 2) AS steps FROM chart_lines
), chart_steps AS (
  SELECT line, count(y) FILTER (x BETWEEN low AND high) AS n,
    CASE WHEN x < low THEN -1 WHEN x > high THEN steps
      ELSE least(floor((x - low) / greatest(high - low, 1e-300) * steps), steps - 1) END AS step,
    any_value(steps) AS steps, any_value(first) AS first, any_value(last) AS last,
    {x: min(x), y: arg_min_null(y, x)} AS earliest, {x: max(x), y: arg_max_null(y, x)} AS latest,
    {x: arg_min(x, y), y: min(y)} AS lowest, {x: arg_max(x, y), y: max(y)} AS highest,
    {x: min(x) FILTER (y IS NULL), y: NULL::DOUBLE} AS gap
  FROM chart_points p JOIN chart_lines l ON ${same}, chart_frame
  GROUP BY line, step
), chart_kept AS (
  SELECT line, unnest(list_distinct(CASE step WHEN -1 THEN [latest] WHEN steps THEN [earliest]
    ELSE [lowest, highest, gap, if(earliest.x = first, earliest, NULL),
      if(latest.x = last, latest, NULL)] END)) AS point
  FROM chart_steps
)
SELECT ${keys.length ? `[${keys.map((key) => `${key}::VARCHAR`).join(", ")}]` : "[]"} AS series,
  x, y, n AS points, line_count
FROM chart_lines JOIN (SELECT line, sum(n) AS n FROM chart_steps GROUP BY line) USING (line) JOIN (
  SELECT line, string_agg(${xText}, ' ' ORDER BY point.x, point.y) AS x,
    string_agg(coalesce(${yText}, '-'), ' ' ORDER BY point.x, point.y) AS y
  FROM chart_kept WHERE point.x IS NOT NULL GROUP BY line) USING (line)
ORDER BY line`;
}

export interface ReducedLine {
  /** The values of the query's `series`, as text. */
  series: (string | null)[];
  x: number[];
  y: (number | null)[];
}

export interface ReducedLines {
  lines: ReducedLine[];
  /** With those past MOST_LINES. */
  lineCount: number;
  /** The source's points within the range. */
  pointCount: number;
  /** Some of those points were left out, so zooming in shows more. */
  reduced: boolean;
}

export function readLines(rows: readonly Row[]): ReducedLines {
  const lines = rows.map((row) => ({
    series: row.series as (string | null)[],
    x: String(row.x).split(" ").map(Number),
    y: String(row.y)
      .split(" ")
      .map((text) => (text === "-" ? null : Number(text))),
  }));
  const kept = (line: ReducedLine) => line.y.filter((y) => y !== null).length;
  return {
    lines,
    lineCount: Number(rows[0]?.line_count ?? 0),
    pointCount: rows.reduce((sum, row) => sum + Number(row.points), 0),
    reduced: lines.some((line, index) => kept(line) < Number(rows[index]?.points)),
  };
}

/** The five numbers of `value` in each `group`. */
export function boxSql(from: string, group: string, value: string): string {
  return `SELECT label::VARCHAR AS label, count(*) AS count, min(v) AS min, quantile_cont(v, 0.25) AS q1,
  median(v) AS median, quantile_cont(v, 0.75) AS q3, max(v) AS max
FROM (SELECT ${group} AS label, (${value})::DOUBLE AS v FROM (
${from}
)) AS grouped WHERE isfinite(v) GROUP BY grouped.label ORDER BY grouped.label`;
}

export function readBox(row: Row): Box {
  return {
    label: String(row.label ?? "No value"),
    count: Number(row.count),
    min: Number(row.min),
    q1: Number(row.q1),
    median: Number(row.median),
    q3: Number(row.q3),
    max: Number(row.max),
  };
}

/** Counts of `value` in at most about `bins` bins, of a round width. */
export function histogramSql(from: string, value: string, bins = 40): string {
  return `WITH chart_values AS (
  SELECT v FROM (SELECT (${value})::DOUBLE AS v FROM (
${from}
)) WHERE isfinite(v)
), chart_least AS (
  SELECT greatest((max(v) - min(v)) / ${bins}, if(bool_and(v = floor(v)) OR min(v) = max(v), 1, 0)) AS least
  FROM chart_values
), chart_width AS (
  SELECT min(width) AS width FROM (
    SELECT unnest([1, 2, 5, 10]) * 10 ** floor(log10(least)) AS width, least FROM chart_least)
  WHERE width >= least
)
SELECT bin * width AS low, (bin + 1) * width AS high, count(*) AS count
FROM (SELECT floor(v / width + 1e-9) AS bin, width FROM chart_values, chart_width)
GROUP BY bin, width ORDER BY bin`;
}

export function readBin(row: Row): Bin {
  return { low: Number(row.low), high: Number(row.high), count: Number(row.count) };
}
