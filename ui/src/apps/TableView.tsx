// A query's rows: at first the very ones that the assistant was given.

import { useMemo, useState } from "react";
import { Grid } from "../components/Grid.tsx";
import { Caveats, Empty, Notice, WorkStatus } from "../components/Notices.tsx";
import { useHost } from "../hooks/useHost.ts";
import { useTask } from "../hooks/useTask.ts";
import { countOf, formatCount } from "../services/format.ts";
import type { Row, Sort } from "../services/row-pages.ts";
import { sqlName, subquery } from "../services/sql.ts";
import { rowsDiffer } from "./changes.ts";
import type { ToolCall } from "./tool-call.ts";

// Paging needs a kept dataframe, which a host that closes the view unannounced would leave behind.
// So the rows come in one call, up to a limit, and the server sorts the whole result.
const USUAL_ROWS = 1000;
const MOST_ROWS = 10_000;

export function RowsChanged({ now, before }: { now: number; before: number }) {
  return (
    <Notice tone="warning">
      The query now gives {countOf(now, "row")}. It gave the assistant {formatCount(before)}.
    </Notice>
  );
}

export function TableView({ args, result }: ToolCall<"dataframe_query">) {
  const host = useHost();
  const [asked, setAsked] = useState<{ sort?: Sort; rowLimit?: number }>({});
  const [picked, setPicked] = useState<Row[]>([]);
  const sql = result.dataframe ? `FROM ${sqlName(result.dataframe)}` : args.sql;
  const task = useTask(asked.sort || asked.rowLimit ? asked : null, async (tools) => {
    const { sort, rowLimit = USUAL_ROWS } = asked;
    const order = sort && `${sort.position} ${sort.descending ? "DESC" : "ASC"} NULLS LAST`;
    const sorted = order ? `SELECT * FROM ${subquery(sql)} ORDER BY ${order}` : sql;
    const now = await tools.call("dataframe_query", { sql: sorted, rowLimit });
    const hasOtherRows =
      now.rowCount === result.rowCount && (await rowsDiffer(tools, sql, result.rows, now));
    return { ...now, sort, rowLimit, hasOtherRows };
  });
  const shown = task.value ?? result;
  const { columns, rows, rowCount } = shown;
  const source = useMemo(
    () => ({ columns, rowCount: rows.length, row: (index: number) => rows[index] }),
    [columns, rows],
  );

  // The same row is another object once the rows have been read again.
  const pickedKeys = picked.map((row) => JSON.stringify(row));
  const placeOf = (row: Row) => (picked.length > 0 ? pickedKeys.indexOf(JSON.stringify(row)) : -1);
  const toggle = (row: Row) => {
    const next = placeOf(row) < 0 ? [...picked, row] : picked.toSpliced(placeOf(row), 1);
    setPicked(next);
    const { warnings, incomplete } = shown;
    const details = { sql, rows: next, warnings, incomplete };
    host.reportSelection(
      next.length > 0
        ? { summary: `${countOf(next.length, "row")} of the table`, details }
        : undefined,
    );
  };
  const isCut = rows.length < rowCount;
  return (
    <div className="answer has-value stack tight" aria-busy={task.status === "running"}>
      <Caveats of={[result, shown]} />
      {rowCount !== result.rowCount && <RowsChanged now={rowCount} before={result.rowCount} />}
      {task.value?.hasOtherRows && (
        <Notice tone="warning">The query now gives other rows than it gave the assistant.</Notice>
      )}
      <WorkStatus work={task} doing="Reading rows">
        <button type="button" className="button" onClick={task.retry}>
          Try again
        </button>
      </WorkStatus>
      {rowCount === 0 ? (
        <Empty title="The query gives no rows" />
      ) : (
        <>
          <Grid
            label="Result"
            source={source}
            height={10}
            sort={task.value?.sort}
            onSort={(sort) => setAsked({ ...asked, sort })}
            onRange={() => {}}
            onPick={toggle}
            isPicked={(row) => placeOf(row) >= 0}
          />
          <p className="row muted small">
            {isCut && `The first ${formatCount(rows.length)} of `}
            {countOf(rowCount, "row")}. Click rows to point the assistant to them.
            {isCut && task.value?.rowLimit !== MOST_ROWS && rows.length < MOST_ROWS && (
              <button
                type="button"
                className="button quiet"
                onClick={() => setAsked({ ...asked, rowLimit: MOST_ROWS })}
              >
                Show more rows
              </button>
            )}
          </p>
        </>
      )}
    </div>
  );
}
