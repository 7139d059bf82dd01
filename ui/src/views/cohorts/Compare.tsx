// Which fields differ among groups, and how one of them does.

import { useMemo } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { BarChart } from "../../components/charts/BarChart.tsx";
import { BoxChart } from "../../components/charts/BoxChart.tsx";
import { boxSql, readBox } from "../../components/charts/reduce.ts";
import { Facts, ResultTable } from "../../components/Facts.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { QueryTable } from "../../components/QueryTable.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useTask } from "../../hooks/useTask.ts";
import { formatCount, formatNumber, formatP, someOf } from "../../services/format.ts";
import { sqlName, sqlValue } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Sqon } from "./countPlan.ts";
import { build } from "./counts.ts";
import type { Field } from "./fields.ts";
import { clausesOf } from "./filter.ts";
import { childrenOf } from "./fromSqon.ts";
import { GroupPicker, type GroupProps, groupingOf } from "./GroupPicker.tsx";
import { columnOf, GROUP, type Grouping, groupCaveats, loadGroups } from "./rows.ts";

const TESTS: Record<string, string> = {
  mann_whitney_exact: "Mann-Whitney, exact",
  mann_whitney_normal: "Mann-Whitney",
  kruskal_wallis: "Kruskal-Wallis",
  fisher_exact: "Fisher’s exact",
  chi_square: "Chi-square",
};
const MOST_LEVELS = 12;

function fieldsIn(sqon: Sqon): string[] {
  const { fieldName, fieldNames } = Object(sqon.content);
  return childrenOf(sqon)?.flatMap(fieldsIn) ?? [fieldName ?? fieldNames ?? []].flat();
}

/** The fields that define the groups, those in the filters of saved cohorts included. */
async function definingFields(tools: Tools, catalogue: Catalogue, grouping: Grouping) {
  if (grouping.by === "field") return [grouping.field];
  const clauses =
    grouping.by === "cohorts"
      ? grouping.cohorts.map((cohort) => ({ cohort }))
      : clausesOf(grouping.filter, catalogue);
  return fieldsIn((await build(tools, catalogue.catalogue, clauses)).sqon);
}

async function compare(tools: Tools, catalogue: Catalogue, grouping: Grouping) {
  const splitting = await definingFields(tools, catalogue, grouping);
  // With nearly a value for each record, a field is a name and no test of it means anything.
  const isName = (field: Field) =>
    (catalogue.distinct.get(field.name) ?? 0) > Math.max(MOST_LEVELS, catalogue.total / 2);
  const single = [...catalogue.fields.values()].filter(
    (field) =>
      field !== catalogue.id &&
      !isName(field) &&
      !field.repeats &&
      field.kind !== "date" &&
      field.kind !== "words",
  );
  // A field that defines the groups differs among them by design.
  const [defining, fields] = [true, false].map((wanted) =>
    single.filter((field) => splitting.includes(field.name) === wanted),
  );
  const groups = await loadGroups(tools, catalogue, grouping, fields ?? []);
  const fit = await tools.load(
    "compare_groups",
    { sql: groups.sql, group: GROUP },
    { label: "comparison" },
  );
  const untested = defining?.map((field) => columnOf(catalogue, field)) ?? [];
  return { ...groupCaveats(groups, fit), fit, rows: groups.sql, untested };
}

type Comparison = Awaited<ReturnType<typeof compare>>;

interface Summary {
  group: string;
  n: number;
  missing: number;
  level: string | null;
  count: number | null;
  percent: number | null;
  median: number | null;
  lower_quartile: number | null;
  upper_quartile: number | null;
}

function Levels({ variable, rows }: { variable: string; rows: Summary[] }) {
  const { groups, levels, bars } = useMemo(() => {
    const byLevel = [...Map.groupBy(rows, (row) => row.level ?? "")];
    const total = (own: Summary[]) => own.reduce((sum, row) => sum + (row.count ?? 0), 0);
    const commonest = new Set(
      byLevel
        .toSorted(([, one], [, other]) => total(other) - total(one))
        .slice(0, MOST_LEVELS)
        .map(([level]) => level),
    );
    const groups = [...new Set(rows.map((row) => row.group))];
    const kept = byLevel.filter(([level]) => commonest.has(level));
    return {
      groups,
      levels: kept.map(([level]) => level),
      bars: kept.flatMap(([level, own]) =>
        own.map(({ group, percent, count, n }, index) => ({
          label: index === 0 ? level : "",
          value: percent,
          series: groups.indexOf(group),
          text: `${index === 0 ? "" : `${level}\n`}${group}: ${count} of ${n} (${formatNumber(percent, 3)}%)`,
        })),
      ),
    };
  }, [rows]);
  const cellOf = (level: string, group: string) => {
    const row = rows.find((one) => one.level === level && one.group === group);
    return row ? `${formatCount(row.count ?? 0)} (${formatNumber(row.percent, 3)}%)` : "–";
  };
  const missing = groups.map((group) =>
    formatCount(rows.find((row) => row.group === group)?.missing ?? 0),
  );
  return (
    <div className="columns">
      <BarChart
        label={`${variable} in each group`}
        bars={bars}
        valueLabel="% of those with a value"
        legend={groups.map((label, series) => ({ key: label, label, series, shape: "block" }))}
      />
      <div className="stack tight">
        <ResultTable
          label={`${variable} in each group, as numbers`}
          header={[variable, ...groups]}
          rows={[
            ...levels.map((level) => [level, ...groups.map((group) => cellOf(level, group))]),
            ["No value", ...missing],
          ]}
        />
        {bars.length < rows.length && (
          <p className="muted small">The {MOST_LEVELS} commonest values. Download has them all.</p>
        )}
      </div>
    </div>
  );
}

function Variable({ comparison, variable }: { comparison: Comparison; variable: string }) {
  const sql = `SELECT * FROM ${comparison.fit.summaries.tableName} WHERE variable = ${sqlValue(variable)}`;
  const task = useTask(sql, async (tools) => {
    const { rows } = await tools.query<Summary>(sql);
    const numeric = rows.some((row) => row.median !== null);
    const grouped = `SELECT * FROM (${comparison.rows}) WHERE ${GROUP} IS NOT NULL`;
    const boxes = numeric
      ? (await tools.query(boxSql(grouped, GROUP, sqlName(variable)))).rows.map(readBox)
      : undefined;
    return { variable, sql, rows, boxes };
  });
  return (
    <FigureCard title={`${task.value?.variable ?? variable}, by group`} sql={task.value?.sql}>
      <Answer task={task} doing="Reading the values">
        {({ variable, rows, boxes }) => {
          if (!boxes && !rows.some((row) => row.level !== null))
            return <Empty title="This field has no values here">Pick another in the table.</Empty>;
          if (!boxes) return <Levels variable={variable} rows={rows} />;
          const lines = rows.map((row) => [
            row.group,
            formatCount(row.n),
            formatCount(row.missing),
            formatNumber(row.median),
            `${formatNumber(row.lower_quartile)} to ${formatNumber(row.upper_quartile)}`,
          ]);
          return (
            <div className="columns">
              <div className="stack tight">
                <BoxChart label={`${variable} in each group`} boxes={boxes} valueLabel={variable} />
                <p className="muted small">
                  A box spans the quartiles, and its whiskers the whole range.
                </p>
              </div>
              <ResultTable
                label={`${variable} in each group, as numbers`}
                header={["Group", "With a value", "Without", "Median", "Quartiles"]}
                rows={lines}
              />
            </div>
          );
        }}
      </Answer>
    </FigureCard>
  );
}

const testsSql = ({ fit }: Comparison) =>
  `SELECT variable, p, q, * EXCLUDE (variable, p, q) FROM ${fit.tests.tableName} ORDER BY p NULLS LAST, variable`;

export function Compare(props: GroupProps) {
  const params = useParams();
  const grouping = groupingOf(params, props);
  const enough =
    grouping.by === "cohorts" ? grouping.cohorts.length > 1 : grouping.by !== "nothing";
  const task = useTask(enough ? grouping : null, (tools) =>
    compare(tools, props.catalogue, grouping),
  );
  const shown = task.value;
  const variable = params.variable ?? shown?.fit.strongest[0]?.variable;
  const p = { render: (value: unknown) => formatP(Number(value)) };
  const hidden = { hidden: true };
  return (
    <>
      <Card
        title="Differences among the groups"
        actions={shown && <Actions sql={testsSql(shown)} title="Group comparison" />}
      >
        <div className="row bottom">
          <GroupPicker {...props} grouping={grouping} />
        </div>
        {!enough && (
          <Empty title="Choose two groups or more">
            Split by a field, set a filter to compare with the rest, or compare saved cohorts.
          </Empty>
        )}
        <Answer task={task} doing="Comparing">
          {(comparison) => (
            <>
              <Facts
                large
                of={Object.fromEntries(
                  comparison.fit.groups.map(({ group, n }) => [group, formatCount(n)]),
                )}
              />
              <Caveats of={comparison} />
              <QueryTable
                sql={testsSql(comparison)}
                label="Tests"
                height={8}
                hideCaveats
                columns={{
                  variable: { label: "Field", width: 170 },
                  odds_ratio_of: { label: "The odds of" },
                  test: { label: "Test", render: (test) => TESTS[String(test)] ?? String(test) },
                  statistic: { label: "Statistic", render: (value) => formatNumber(Number(value)) },
                  p,
                  q: { ...p, label: "q (FDR)" },
                  odds_ratio: {
                    label: "Odds ratio",
                    render: (value) => formatNumber(Number(value), 3),
                  },
                  n: { label: "With a value" },
                  type: hidden,
                  df: hidden,
                  min_expected: hidden,
                }}
                onPick={(row) => setParams({ variable: String(row.variable) })}
                isPicked={(row) => row.variable === variable}
              />
              <p className="muted small">
                Pick a field to see its values. {comparison.fit.method}
                {comparison.untested.length > 0 &&
                  ` Not tested, for defining the groups: ${someOf(comparison.untested)}.`}
              </p>
            </>
          )}
        </Answer>
      </Card>
      {shown && variable && <Variable comparison={shown} variable={variable} />}
    </>
  );
}
