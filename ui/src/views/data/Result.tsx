import { lazy, type ReactNode, Suspense } from "react";
import { Empty } from "../../components/Notices.tsx";
import { PagedGrid, QueryTable, type ShownRows } from "../../components/QueryTable.tsx";
import { Tabs } from "../../components/Tabs.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { countOf, formatNumber } from "../../services/format.ts";
import { isNumeric, subquery } from "../../services/sql.ts";
import { Steps } from "./Steps.tsx";

const Figure = lazy(() => import("./Figure.tsx"));

const rounded = (value: unknown, row: Record<string, unknown>) =>
  isNumeric(String(row.column_type)) ? formatNumber(Number(value), 6) : String(value);

const SUMMARY_COLUMNS = {
  column_name: { label: "Column" },
  column_type: { label: "Type" },
  null_percentage: { label: "Missing, %" },
  approx_unique: { label: "Distinct, roughly" },
  min: { label: "Least" },
  max: { label: "Greatest" },
  avg: { label: "Mean", render: rounded },
  std: { label: "SD", render: rounded },
};

interface Props {
  rows: ShownRows;
  run: number;
  /** Beside the count of rows. */
  children: ReactNode;
}

/** A query's result as a table, a figure, a summary of its columns, or the steps behind it. */
export function Result({ rows, run, children }: Props) {
  const { tab } = useParams();
  const { sql } = rows;
  const { columns, rowCount } = rows.pages;
  const ifAny = (content: ReactNode) =>
    rowCount > 0 ? (
      content
    ) : (
      <Empty title="The query gives no rows">
        Loosen its conditions. Text is compared with its case: ILIKE ignores that.
      </Empty>
    );
  const table = (
    <PagedGrid
      label="Result"
      rows={rows}
      height={15}
      showTypes
      onSort={(sort) =>
        setParams({ sort: sort && String(sort.position), desc: sort?.descending ? "1" : undefined })
      }
    />
  );
  const figure = (
    <Suspense fallback={<div aria-busy />}>
      <Figure {...{ sql, run, columns, rowCount }} />
    </Suspense>
  );
  // SUMMARIZE's quartiles are approximate, so they are left out.
  const summary = (
    <QueryTable
      key={run}
      label="Columns"
      sql={`SELECT ${Object.keys(SUMMARY_COLUMNS).join(", ")} FROM (SUMMARIZE FROM ${subquery(sql)})`}
      columns={SUMMARY_COLUMNS}
      height={15}
      hideCaveats
      hideCount
    />
  );
  return (
    <div className="stack tight">
      <Tabs
        label="Ways to see the result"
        selected={tab}
        onSelect={(id) => setParams({ tab: id })}
        tabs={[
          { id: "table", label: "Table", content: ifAny(table) },
          { id: "figure", label: "Figure", content: ifAny(figure) },
          { id: "columns", label: "Columns", content: ifAny(summary) },
          { id: "steps", label: "Steps", content: <Steps sql={sql} run={run} /> },
        ]}
      />
      <div className="row spread muted small">
        <span role="status">
          {countOf(rowCount, "row")}, {countOf(columns.length, "column")}
        </span>
        {children}
      </div>
    </div>
  );
}
