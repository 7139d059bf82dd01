import { type ReactNode, useMemo } from "react";
import { BarChart } from "../../components/charts/BarChart.tsx";
import { BoxChart } from "../../components/charts/BoxChart.tsx";
import { Histogram } from "../../components/charts/Histogram.tsx";
import type { Range } from "../../components/charts/lines.ts";
import {
  boxSql,
  histogramSql,
  MOST_LINES,
  readBin,
  readBox,
  readLines,
  reduceLinesSql,
} from "../../components/charts/reduce.ts";
import { TraceChart } from "../../components/charts/TraceChart.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { Answer, Empty, Notice } from "../../components/Notices.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useTask } from "../../hooks/useTask.ts";
import { countOf, formatCount } from "../../services/format.ts";
import { CallError } from "../../services/host.ts";
import { sqlName, subquery } from "../../services/sql.ts";
import type { Column, Tools } from "../../services/tools.ts";
import {
  asNumber,
  barSql,
  COUNT,
  choicesFor,
  type FigureSpec,
  isTime,
  isXY,
  KINDS,
  MOST_GROUPS,
  MOST_POINTS,
  MOST_SERIES,
  scatterSql,
  seriesOf,
  specOf,
} from "./figure-spec.ts";

interface Drawn {
  /** How many of the query's rows are in the figure, or undefined while it is zoomed. */
  rowCount?: number;
  note?: string;
  chart: (range: Range | undefined) => ReactNode;
}

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

function tooMany(what: string, column: string, most: number): CallError {
  const hint = "Choose a column with fewer values, or filter the query.";
  return new CallError("cannot_plot", `${column} would give more than ${most} ${what}.`, hint);
}

function onRange(range: Range | undefined) {
  setParams({ zoom: range?.join("~") }, { replace: true });
}

async function drawXY(
  tools: Tools,
  from: string,
  { kind, x, y }: Required<Omit<FigureSpec, "series">>,
  series: string[],
  range?: Range,
): Promise<Drawn> {
  const [xSql, ySql, keys] = [asNumber(x), asNumber(y), series.map(sqlName)];
  const isScatter = kind === "points";
  const { rows } = await tools.query(
    isScatter
      ? scatterSql(from, xSql, ySql, keys[0], range)
      : reduceLinesSql({ from, x: xSql, y: ySql, series: keys, range }),
  );
  const read = readLines(rows);
  const most = isScatter ? MOST_SERIES : MOST_LINES;
  if (read.lineCount > most) throw tooMany("series", series.join(", "), most);
  const varies = series.map((_, at) => new Set(read.lines.map((one) => one.series[at])).size > 1);
  const lines = read.lines.map((line) => ({
    x: line.x,
    y: line.y,
    key: JSON.stringify(line.series),
    label:
      line.series.flatMap((value, at) => (varies[at] ? (value ?? "No value") : [])).join(" · ") ||
      y.name,
    kind: kind as "points" | "line" | "stick",
  }));
  const thinned = isScatter ? read.pointCount > MOST_POINTS : read.reduced;
  const how = isScatter ? "Where points crowd, one stands for the rest." : "Every spike is kept.";
  return {
    rowCount: range ? undefined : read.pointCount,
    note: thinned ? `${how} Drag across the figure to zoom in on the detail.` : undefined,
    chart: (shown) => (
      <TraceChart
        label={`${y.name} against ${x.name}`}
        {...{ lines, onRange, range: shown, xLabel: x.name, yLabel: y.name }}
        timeX={isTime(x)}
        fromZero={kind === "stick"}
        height={380}
      />
    ),
  };
}

async function drawHistogram(tools: Tools, from: string, x: Column): Promise<Drawn> {
  const bins = (await tools.query(histogramSql(from, sqlName(x.name)))).rows.map(readBin);
  return {
    rowCount: sum(bins.map((bin) => bin.count)),
    chart: () => <Histogram label={`Histogram of ${x.name}`} bins={bins} xLabel={x.name} />,
  };
}

async function drawBoxes(tools: Tools, from: string, x: Column, y: Column): Promise<Drawn> {
  const sql = `${boxSql(from, sqlName(x.name), sqlName(y.name))} LIMIT ${MOST_GROUPS + 1}`;
  const boxes = (await tools.query(sql)).rows.map(readBox);
  if (boxes.length > MOST_GROUPS) throw tooMany("boxes", x.name, MOST_GROUPS);
  return {
    rowCount: sum(boxes.map((box) => box.count)),
    note: "A box spans the quartiles, and its whiskers the least and greatest values.",
    chart: () => <BoxChart label={`${y.name} by ${x.name}`} boxes={boxes} valueLabel={y.name} />,
  };
}

async function drawBars(tools: Tools, from: string, x: Column, y?: Column): Promise<Drawn> {
  type Row = { label: string | null; rows: number; valued: number; value: number | null };
  const { rows } = await tools.query<Row>(barSql(from, sqlName(x.name), y && sqlName(y.name)));
  if (rows.length > MOST_GROUPS) throw tooMany("bars", x.name, MOST_GROUPS);
  const bars = rows.map(({ label, value }) => ({ label: label ?? "No value", value }));
  const isMean = rows.some((row) => row.rows > 1);
  const valueLabel = y ? `${isMean ? "Mean of " : ""}${y.name}` : "Rows";
  return {
    rowCount: sum(rows.map((row) => row.valued)),
    chart: () => <BarChart label={`${valueLabel} by ${x.name}`} {...{ bars, valueLabel }} />,
  };
}

function Controls({ spec, columns }: { spec: FigureSpec; columns: Column[] }) {
  const { kind } = spec;
  const choices = choicesFor(kind, columns);
  const names = (among: Column[]) => among.map(({ name }) => name);
  const field = (label: string, key: string, value: string | undefined, options: Options) =>
    options.length > 0 && (
      <SelectField
        {...{ label, options }}
        value={value ?? ""}
        onChange={(next) => setParams({ kind, [key]: next, zoom: undefined })}
      />
    );
  const kinds = Object.entries(KINDS).map(([value, label]) => ({ value, label }));
  const count = kind === "bar" ? [{ value: COUNT, label: "Count of rows" }] : [];
  const xLabel = isXY(kind) ? "Across" : kind === "histogram" ? "Of" : "Group by";
  const series = isXY(kind) ? [{ value: "", label: "Nothing" }, ...names(columns)] : [];
  return (
    <div className="row bottom">
      {field("Kind", "kind", kind, kinds)}
      {field(xLabel, "x", spec.x?.name, names(choices.x))}
      {field(isXY(kind) ? "Up" : "Value", "y", spec.y?.name ?? COUNT, [
        ...count,
        ...names(choices.y),
      ])}
      {field("Colour by", "series", spec.series?.name, series)}
    </div>
  );
}

type Options = Parameters<typeof SelectField>[0]["options"];

interface Props {
  sql: string;
  run: number;
  columns: Column[];
  rowCount: number;
}

export default function Figure({ sql, run, columns, rowCount }: Props) {
  const params = useParams();
  const spec = specOf(params, columns);
  const range = useMemo((): Range | undefined => {
    const [low = Number.NaN, high = Number.NaN] = params.zoom?.split("~").map(Number) ?? [];
    return Number.isFinite(high - low) && low < high ? [low, high] : undefined;
  }, [params.zoom]);

  const task = useTask([sql, run, spec, range], async (tools) => {
    const { kind, x, y } = spec;
    const from = `FROM ${subquery(sql)}`;
    const draw = () => {
      if (x && kind === "histogram") return drawHistogram(tools, from, x);
      if (x && kind === "bar") return drawBars(tools, from, x, y);
      if (x && y && kind === "box") return drawBoxes(tools, from, x, y);
      if (x && y) return drawXY(tools, from, { kind, x, y }, seriesOf(spec, columns), range);
    };
    const drawn = await draw();
    return { drawn, leftOut: rowCount - (drawn?.rowCount ?? rowCount) };
  });

  return (
    <>
      <Controls spec={spec} columns={columns} />
      <Answer task={task} doing="Drawing">
        {({ drawn, leftOut }) => {
          if (!drawn || drawn.rowCount === 0) {
            return (
              <Empty title="There are not enough numbers for this figure">
                Choose other columns, or Bars to count rows.
              </Empty>
            );
          }
          return (
            <>
              {leftOut > 0 && (
                <Notice tone="warning">
                  Not drawn for lack of a value: {formatCount(leftOut)} of{" "}
                  {countOf(leftOut + (drawn.rowCount ?? 0), "row")}.
                </Notice>
              )}
              {drawn.chart(range)}
              {drawn.note && <p className="muted small">{drawn.note}</p>}
            </>
          );
        }}
      </Answer>
    </>
  );
}
