// The calls behind a survival figure.

import type { StepSeries } from "../../components/charts/StepChart.tsx";

import { formatCount, formatNumber } from "../../services/format.ts";
import { CallError } from "../../services/host.ts";
import { sqlList, sqlName } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Field } from "./fields.ts";
import { columnOf, GROUP, type Grouping, groupCaveats, loadGroups, OTHERS } from "./rows.ts";
import type { Outcome } from "./survivalFields.ts";

export interface Endpoint {
  grouping: Grouping;
  time: Field;
  event: Field;
}

interface CurvePoint {
  group: string;
  time: number;
  at_risk: number;
  marked: boolean;
  survival: number;
  lower: number | null;
  upper: number | null;
}

const MOST_CODES = 12;
const MOST_POINTS = 6000;

function rowsOf(tools: Tools, catalogue: Catalogue, { grouping, time, event }: Endpoint) {
  return loadGroups(tools, catalogue, grouping, [
    ...(catalogue.id ? [catalogue.id] : []),
    time,
    event,
  ]);
}

/** The values of the event field in the groups, as text. */
export async function eventCodes(
  tools: Tools,
  catalogue: Catalogue,
  endpoint: Endpoint,
): Promise<string[]> {
  const { sql } = await rowsOf(tools, catalogue, endpoint);
  const column = sqlName(columnOf(catalogue, endpoint.event));
  const { rows } = await tools.query<{ code: string }>(
    `SELECT DISTINCT ${column}::VARCHAR AS code FROM (${sql}) WHERE ${column} IS NOT NULL ORDER BY 1 LIMIT ${MOST_CODES + 1}`,
  );
  if (rows.length > MOST_CODES) {
    const message = `${endpoint.event.label} has more than ${MOST_CODES} values, so it does not say whether an event happened.`;
    throw new CallError("not_an_event", message, "Choose a field such as vital status.");
  }
  return rows.map((row) => row.code);
}

/** Round times from zero, five or so of them, up to `last`. */
function roundTimes(last: number): number[] {
  if (!(last > 0)) return [0];
  const power = 10 ** Math.floor(Math.log10(last / 6));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((one) => last / one <= 7) ?? last;
  return Array.from({ length: Math.floor(last / step) + 1 }, (_, index) =>
    Number((index * step).toPrecision(6)),
  );
}

function stepsOf(points: CurvePoint[], unit: string): StepSeries["steps"] {
  const percent = (share: number | null) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);
  const steps = points.map(({ time, survival, lower, upper, marked, at_risk }) => ({
    x: time,
    y: survival,
    lower: lower ?? survival,
    upper: upper ?? survival,
    marked,
    text: `${percent(survival)} (${percent(lower)} to ${percent(upper)})\n${unit}: ${formatNumber(time)}\n${formatCount(at_risk)} at risk`,
  }));
  return [{ x: 0, y: 1, lower: 1, upper: 1, text: "100% at the start" }, ...steps];
}

export async function fetchSurvival(
  tools: Tools,
  catalogue: Catalogue,
  endpoint: Endpoint,
  outcomes: [string, Outcome][],
  reference: string | undefined,
) {
  const groups = await rowsOf(tools, catalogue, endpoint);
  const codes = (outcome: Outcome) =>
    sqlList(outcomes.flatMap(([code, own]) => (own === outcome ? [code] : [])));
  const code = `${sqlName(columnOf(catalogue, endpoint.event))}::VARCHAR`;
  const time = columnOf(catalogue, endpoint.time);
  const sql = `SELECT *, CASE WHEN ${code} IN ${codes("event")} THEN 1 WHEN ${code} IN ${codes("censored")} THEN 0 END AS had_event
FROM (${groups.sql})`;
  const fitAgainst = (reference: string | undefined) =>
    tools.load("analyze_survival", {
      sql,
      time,
      event: "had_event",
      group: endpoint.grouping.by === "nothing" ? undefined : GROUP,
      reference,
    });
  // Only a fit says which groups have rows, and the address may name one of an earlier grouping.
  const usual = await fitAgainst(endpoint.grouping.by === "others" ? OTHERS : undefined);
  const isOther =
    reference !== usual.reference && usual.groups.some(({ group }) => group === reference);
  const fit = isOther ? await fitAgainst(reference) : usual;

  const { tableName: curves, rowCount } = fit.curves;
  // A curve only falls, so of steps too close to tell apart, the last stands for them all.
  const step =
    rowCount > MOST_POINTS
      ? `floor(time / (SELECT max(time) FROM ${curves}) * ${MOST_POINTS / fit.groups.length})`
      : "time";
  const { rows } = await tools.query<CurvePoint>(
    `SELECT "group", time, at_risk, bool_or(censored > 0) OVER near AS marked, survival, lower, upper
     FROM ${curves} WINDOW near AS (PARTITION BY "group", ${step}) QUALIFY time = max(time) OVER near ORDER BY time`,
  );
  const times = roundTimes(rows.at(-1)?.time ?? 0);
  const atRisk = await tools.query<{ group: string; counts: (number | string)[] }>(
    `SELECT "group", [${times.map((at) => `coalesce(max(at_risk) FILTER (time >= ${at}), 0)`).join(", ")}] AS counts
     FROM ${curves} GROUP BY "group"`,
  );
  const countsOf = (group: string) =>
    atRisk.rows.find((row) => row.group === group)?.counts.map(Number) ?? [];
  return {
    ...groupCaveats(groups, fit),
    fit,
    timeLabel: time,
    sql: `SELECT * FROM ${curves}`,
    series: fit.groups.map(({ group }) => ({
      label: group,
      atRisk: countsOf(group),
      steps: stepsOf(
        rows.filter((row) => row.group === group),
        time,
      ),
    })),
    times,
  };
}
