// The figures of dataframe_plot that the page's charts can draw with nothing left out.

import type { ReactNode } from "react";
import { BarChart } from "../components/charts/BarChart.tsx";
import { HeatMap } from "../components/charts/HeatMap.tsx";
import { Histogram } from "../components/charts/Histogram.tsx";
import type { Line, Range } from "../components/charts/lines.ts";
import { RankingChart } from "../components/charts/RankingChart.tsx";
import { histogramSql, readBin, readLines, reduceLinesSql } from "../components/charts/reduce.ts";
import { TraceChart, type TraceChartProps } from "../components/charts/TraceChart.tsx";
import { shortNumber } from "../components/charts/ticks.ts";
import type { ToolArguments, ToolResults } from "../services/host.ts";
import { isNumeric, sqlName, sqlValue, subquery } from "../services/sql.ts";
import type { Column, Tools } from "../services/tools.ts";
import {
  asNumber,
  barSql,
  isTime,
  MOST_GROUPS,
  MOST_POINTS,
  scatterSql,
  seriesOf,
} from "../views/data/figure-spec.ts";
import { axisOf } from "../views/trials/layout.ts";

/** A clicked mark. `where` is the SQL condition of the rows behind it. */
export interface Mark {
  summary: string;
  where: string;
  x?: number;
}

export interface LivePlot {
  chart(zoom: Pick<TraceChartProps, "range" | "onRange" | "rule">): ReactNode;
  note?: string;
}

interface Request {
  tools: Tools;
  args: ToolArguments["dataframe_plot"];
  from: string;
  x: Column;
  y: Column | undefined;
  onPick(mark: Mark): void;
}

const MOST_CELLS = 5000;

const isText = ({ name }: Column, text: string | null) =>
  `${sqlName(name)}::VARCHAR IS NOT DISTINCT FROM ${sqlValue(text)}`;
const isNumber = (column: Column, value: number) =>
  `${asNumber(column)}::DOUBLE = '${value}'::DOUBLE`;
const finite = (column: Column | undefined) =>
  column
    ? `if(isfinite(${sqlName(column.name)}::DOUBLE), ${sqlName(column.name)}::DOUBLE, NULL)`
    : "NULL";

async function drawLines(
  { tools, args, from, x, onPick }: Request,
  y: Column,
  series: Column[],
  range: Range | undefined,
): Promise<LivePlot | undefined> {
  const kind = args.kind === "scatter" ? "points" : (args.kind as "line" | "stick");
  const ySql = args.log_y ? `if(${asNumber(y)} > 0, ${asNumber(y)}, NULL)` : asNumber(y);
  const keys = series.map(({ name }) => sqlName(name));
  const { rows } = await tools.query(
    kind === "points"
      ? scatterSql(from, asNumber(x), ySql, keys[0], range)
      : reduceLinesSql({ from, x: asNumber(x), y: ySql, series: keys, range }),
  );
  const read = readLines(rows);
  if (read.lineCount > read.lines.length) return undefined;
  const varies = (at: number) =>
    read.lines.some((one) => one.series[at] !== read.lines[0]?.series[at]);
  const named = [...series.keys()].filter((at) => varies(at) || (at === 0 && args.series));
  const lines: Line[] = read.lines.map((line) => ({
    x: line.x,
    y: line.y,
    kind,
    key: JSON.stringify(line.series),
    label: named
      .map((at) => `${series[at]?.name} ${line.series[at] ?? "with no value"}`)
      .join(" · "),
  }));
  const pickPoint: TraceChartProps["onPick"] = (point) => {
    const values: (string | null)[] = JSON.parse(point.line.key);
    const at = isTime(x) ? new Date(point.x * 1000).toISOString() : shortNumber(point.x, 7);
    const ofSeries = series.map((column, index) => isText(column, values[index] ?? null));
    onPick({
      x: kind === "points" ? undefined : point.x,
      summary: [point.line.label, `${x.name} ${at}`, `${y.name} ${shortNumber(point.y, 7)}`]
        .filter(Boolean)
        .join(", "),
      where: [isNumber(x, point.x), isNumber(y, point.y), ...ofSeries].join(" AND "),
    });
  };
  const isThinned = kind === "points" ? read.pointCount > MOST_POINTS : read.reduced;
  return {
    note: isThinned
      ? "Points too close to tell apart are thinned; zooming brings them."
      : undefined,
    chart: (zoom) => (
      <TraceChart
        {...{ lines, ...zoom }}
        label={`${y.name} against ${x.name}`}
        xLabel={x.name}
        yLabel={y.name}
        onPick={pickPoint}
        stickLabel={kind === "stick" ? (at) => shortNumber(at, 7) : undefined}
        timeX={isTime(x)}
        logY={args.log_y}
        fromZero={kind === "stick"}
      />
    ),
  };
}

async function drawRanking(
  { tools, from, x, onPick }: Request,
  y: Column,
  lower?: Column,
  upper?: Column,
) {
  type Row = { label: string; value: number; lower: number | null; upper: number | null };
  const { rows } = await tools.query<Row>(
    `SELECT ${sqlName(x.name)}::VARCHAR AS label, ${finite(y)} AS value, ${finite(lower)} AS lower,
       ${finite(upper)} AS upper FROM (${from})`,
  );
  const drawn = rows.filter(({ label, value }) => label !== null && value !== null);
  // The chart has a row for each point, so several points of one name would seem to be several names.
  if (new Set(drawn.map(({ label }) => label)).size < drawn.length) return undefined;
  const estimates = drawn.map((row) => ({
    ...row,
    pick: () => onPick({ summary: `${x.name} ${row.label}`, where: isText(x, row.label) }),
  }));
  return {
    chart: () => (
      <RankingChart label={`${y.name} by ${x.name}`} estimates={estimates} valueLabel={y.name} />
    ),
  };
}

async function drawBars({ tools, from, x, y, onPick }: Request) {
  // Given a value, even a constant, the bars keep the query's order.
  const { rows } = await tools.query<{ label: string; value: number | null; rows: number }>(
    barSql(
      `${from} WHERE ${sqlName(x.name)} IS NOT NULL`,
      sqlName(x.name),
      y ? sqlName(y.name) : "1",
    ),
  );
  // A bar of several rows would be their mean, which dataframe_plot never draws.
  if (rows.length > MOST_GROUPS || (y && rows.some((bar) => bar.rows > 1))) return undefined;
  const valueLabel = y?.name ?? "Rows";
  const bars = rows.map(({ label, value, rows: count }) => ({
    label,
    value: y ? value : count,
    pick: () => onPick({ summary: `${x.name} ${label}`, where: isText(x, label) }),
  }));
  return {
    chart: () => <BarChart label={`${valueLabel} by ${x.name}`} {...{ bars, valueLabel }} />,
  };
}

async function drawHistogram({ tools, from, x, onPick }: Request) {
  const column = sqlName(x.name);
  const bins = (await tools.query(histogramSql(from, column))).rows.map(readBin).map((bin) => {
    // An edge such as 3 * 0.1 is a little above 0.3, which belongs in its bin.
    const [low, high] = [bin.low, bin.high].map((edge) => Number(edge.toPrecision(14)));
    const where = `${column}::DOUBLE >= '${low}'::DOUBLE AND ${column}::DOUBLE < '${high}'::DOUBLE`;
    return { ...bin, pick: () => onPick({ summary: `${x.name} ${low} to under ${high}`, where }) };
  });
  return {
    note: "The bins may differ from those of the assistant's picture.",
    chart: () => <Histogram label={`Histogram of ${x.name}`} bins={bins} xLabel={x.name} />,
  };
}

async function drawHeatMap({ tools, from, x, onPick }: Request, y: Column, value: Column) {
  const { rows } = await tools.query<{ x: string; y: string; value: number | null }>(
    `SELECT ${sqlName(x.name)}::VARCHAR AS x, ${sqlName(y.name)}::VARCHAR AS y, ${finite(value)} AS value
     FROM (${from})`,
  );
  const cells = rows
    .filter((row) => row.x !== null && row.y !== null)
    .map((row) => ({
      ...row,
      pick: () =>
        onPick({
          summary: `${x.name} ${row.x}, ${y.name} ${row.y}`,
          where: `${isText(x, row.x)} AND ${isText(y, row.y)}`,
        }),
    }));
  // As in the picture, numbers rise upwards, and names that are on both axes have one order.
  const [xs, ys] = [new Set(cells.map((cell) => cell.x)), new Set(cells.map((cell) => cell.y))];
  const columns = isNumeric(x.type) ? axisOf([...xs]) : [...xs];
  const isSquare = xs.size === ys.size && xs.isSubsetOf(ys);
  const down = isNumeric(y.type) ? axisOf([...ys]).reverse() : isSquare ? columns : [...ys];
  const has = (sign: number) => cells.some((cell) => Math.sign(cell.value ?? 0) === sign);
  const labels = { xLabel: x.name, yLabel: y.name, valueLabel: value.name };
  const props = { cells, columns, rows: down, diverging: has(1) && has(-1), ...labels };
  return { chart: () => <HeatMap label={`${value.name} by ${x.name} and ${y.name}`} {...props} /> };
}

/** Undefined for a figure that only the server can draw in full. */
export async function drawLive(
  { tools, args, onPick }: Pick<Request, "tools" | "args" | "onPick">,
  { columns, rowCount }: ToolResults["dataframe_query"],
  range: Range | undefined,
): Promise<LivePlot | undefined> {
  const named = (name: string | null | undefined) =>
    columns.find((column) => column.name.toLowerCase() === name?.toLowerCase());
  const [x, y, series, value, lower, upper] = [
    args.x,
    args.y,
    args.series,
    args.value,
    args.lower,
    args.upper,
  ].map(named);
  if (!x || args.panel || (args.y && !y) || (args.series && !series)) return undefined;
  const request = { tools, args, onPick, x, y, from: `FROM ${subquery(args.sql)}` };
  const { kind } = args;

  const isAxis = isNumeric(x.type) || isTime(x);
  if (y && isAxis && !args.lower && (kind === "line" || kind === "stick" || kind === "scatter")) {
    const apart = seriesOf({ kind: kind === "scatter" ? "points" : kind, x, series }, columns);
    return drawLines(
      request,
      y,
      apart.flatMap((name) => named(name) ?? []),
      range,
    );
  }
  if (series || args.log_y) return undefined;
  if (kind === "scatter" && y && !isAxis && rowCount <= MOST_GROUPS)
    return drawRanking(request, y, lower, upper);
  if (kind === "bar" && !args.lower) return drawBars(request);
  if (kind === "histogram" && !y && isNumeric(x.type)) return drawHistogram(request);
  if (kind === "heatmap" && y && value && !isTime(x) && !isTime(y) && rowCount <= MOST_CELLS) {
    return drawHeatMap(request, y, value);
  }
  return undefined;
}
