import { type ReactNode, useEffect, useState } from "react";
import { useConnection } from "../hooks/useHost.ts";
import { type Task, useTask } from "../hooks/useTask.ts";
import { countOf } from "../services/format.ts";
import { RowPages, type Sort } from "../services/row-pages.ts";
import { Grid, type GridOptions } from "./Grid.tsx";
import { Answer, Caveats, Empty, WorkStatus } from "./Notices.tsx";

export interface ShownRows {
  sql: string;
  sort?: Sort;
  run: number;
  pages: RowPages;
}

/** The first page of a query's rows, in some order. A new `run` asks the same query again. */
export function useRows(sql: string | undefined, sort?: Sort, run = 0): Task<ShownRows> {
  const { dataframes } = useConnection();
  const task = useTask(sql ? [sql, sort, run] : null, async (tools) => ({
    sql: sql ?? "",
    sort,
    run,
    pages: await RowPages.open(tools, sql ?? "", sort),
  }));
  const pages = task.value?.pages;
  useEffect(() => {
    const drop = () => void dataframes.drop(pages?.tables ?? []);
    addEventListener("pagehide", drop);
    return () => {
      removeEventListener("pagehide", drop);
      drop();
    };
  }, [dataframes, pages]);
  return task;
}

interface PagedGridProps extends GridOptions {
  rows: ShownRows;
  onSort: (sort: Sort | undefined) => void;
}

/** A grid that reads further pages as they come into view. */
export function PagedGrid({ rows: { pages, sort, sql, run }, ...options }: PagedGridProps) {
  const [[from, to], setRange] = useState([0, 0]);
  const missing = pages.missing(from, to);
  // Keeping the result is the slow step, so scrolling on must not begin it again.
  const key = missing.length === 0 ? null : [sql, sort, run, pages.isKept && missing];
  const reading = useTask(key, (tools) =>
    pages.isKept ? pages.read(tools, missing) : pages.keep(tools),
  );
  return (
    <div className="answer has-value stack tight" aria-busy={reading.status === "running"}>
      <WorkStatus work={reading} doing="Reading rows">
        <button type="button" className="button" onClick={reading.retry}>
          Try again
        </button>
      </WorkStatus>
      <Grid
        {...options}
        source={pages}
        sort={sort}
        onRange={(first, last) => setRange([first, last])}
      />
    </div>
  );
}

interface Props extends GridOptions {
  sql: string;
  /** What to say and do when there are no rows. */
  empty?: ReactNode;
  /** Leaves out the caveats, for a view that shows the same ones just above. */
  hideCaveats?: boolean;
  hideCount?: boolean;
}

/** A sortable table of a query's result, of any size, with its caveats and its count of rows. */
export function QueryTable({ sql, empty, hideCaveats, hideCount, ...options }: Props) {
  const [sorted, setSorted] = useState<{ sql: string; sort?: Sort }>();
  const task = useRows(sql, sorted?.sql === sql ? sorted.sort : undefined);
  return (
    <Answer task={task} doing="Reading rows">
      {(rows) => (
        <div className="stack tight">
          {!hideCaveats && <Caveats of={rows.pages.caveats} />}
          {rows.pages.rowCount === 0 ? (
            (empty ?? <Empty title="No rows" />)
          ) : (
            <>
              <PagedGrid {...options} rows={rows} onSort={(sort) => setSorted({ sql, sort })} />
              {!hideCount && <p className="muted small">{countOf(rows.pages.rowCount, "row")}</p>}
            </>
          )}
        </div>
      )}
    </Answer>
  );
}
