// The rows of a query of any size, read a page at a time as they come into view.
//
// SQL promises no order, so two runs of one query can give different pages. Once rows past the
// first page are wanted, the result is therefore kept as a dataframe, and all pages come from that.

import type { Caveats } from "./caveats.ts";
import { CallError, type ToolResults } from "./host.ts";
import { subquery } from "./sql.ts";
import type { Column, Tools } from "./tools.ts";

export type Row = Record<string, unknown>;

export interface Sort {
  /** Of the column, from 1. Its name would not do, as a query may give two columns one name. */
  position: number;
  descending: boolean;
}

/** Names the dataframes that only serve to draw a view, and that no list should show. */
export const HELPER_LABEL = "shown";
export const HELPER_TABLE = /^shown_[0-9a-v]{5}$/;

const PAGE_ROWS = 200;
const MOST_PAGES = 24;

export class RowPages {
  readonly columns: Column[];
  readonly rowCount: number;
  readonly caveats: Caveats;
  /** The query, with its order if it was sorted. */
  readonly sql: string;
  readonly #pageRows: number;
  readonly #pages = new Map<number, Row[]>(); // The oldest first.
  #kept?: string;

  private constructor(sql: string, first: ToolResults["dataframe_query"]) {
    if (first.rowCount > 0 && first.rows.length === 0) {
      throw new CallError(
        "too_many_rows",
        "One row is too large to show.",
        "Select fewer columns.",
      );
    }
    this.columns = first.columns;
    this.rowCount = first.rowCount;
    this.caveats = { warnings: first.warnings, incomplete: first.incomplete };
    this.sql = sql;
    // The server gives fewer rows than were asked for when they are wide.
    this.#pageRows = Math.max(1, first.rows.length);
    this.#pages.set(0, first.rows);
    this.#kept = first.dataframe;
  }

  static async open(tools: Tools, sql: string, sort?: Sort): Promise<RowPages> {
    if (!sort) {
      return new RowPages(sql, await tools.call("dataframe_query", { sql, preview: PAGE_ROWS }));
    }
    const order = `${sort.position} ${sort.descending ? "DESC" : "ASC"}`;
    const sorted = `SELECT * FROM ${subquery(sql)} ORDER BY ${order} NULLS LAST`;
    return new RowPages(sorted, await tools.keep(sorted, HELPER_LABEL, PAGE_ROWS));
  }

  row(index: number): Row | undefined {
    return this.#pages.get(Math.floor(index / this.#pageRows))?.[index % this.#pageRows];
  }

  /** The numbers of the pages that rows `from` to `to` need, and that have not been read. */
  missing(from: number, to: number): number[] {
    const first = Math.floor(from / this.#pageRows);
    const last = Math.floor((Math.min(to, this.rowCount) - 1) / this.#pageRows);
    const wanted = Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
    return wanted.filter((page) => !this.#pages.has(page));
  }

  /** Makes the dataframe that pages are read from, if there is none yet. */
  async keep(tools: Tools): Promise<void> {
    if (this.#kept) return;
    const kept = await tools.keep(this.sql, HELPER_LABEL);
    if (kept.rowCount !== this.rowCount) {
      tools.drop(kept.dataframe);
      const message = `The query now gives ${kept.rowCount} rows, and not ${this.rowCount}.`;
      throw new CallError("result_changed", message, "Run it again.");
    }
    this.#pages.set(0, await this.#fetch(tools, kept.dataframe, 0));
    this.#kept = kept.dataframe;
  }

  get isKept(): boolean {
    return this.#kept !== undefined;
  }

  /** Needs `keep` first. */
  async read(tools: Tools, pages: number[]): Promise<void> {
    for (const page of pages) {
      this.#pages.set(page, await this.#fetch(tools, this.#kept ?? "", page));
      for (const old of this.#pages.keys()) {
        if (this.#pages.size <= Math.max(MOST_PAGES, 200 / this.#pageRows)) break;
        this.#pages.delete(old);
      }
    }
  }

  /** The dataframes to drop when these rows are no longer shown. */
  get tables(): string[] {
    return this.#kept ? [this.#kept] : [];
  }

  async #fetch(tools: Tools, table: string, page: number): Promise<Row[]> {
    const start = page * this.#pageRows;
    const wanted = Math.min(this.#pageRows, this.rowCount - start);
    const rows: Row[] = [];
    while (rows.length < wanted) {
      const sql = `FROM ${table} LIMIT ${wanted - rows.length} OFFSET ${start + rows.length}`;
      const more = await tools.call("dataframe_query", { sql, preview: PAGE_ROWS });
      if (more.rows.length === 0) {
        const message = `Row ${start + rows.length + 1} is too large to show, or is gone.`;
        throw new CallError("result_changed", message, "Run the query again, with fewer columns.");
      }
      rows.push(...more.rows);
    }
    return rows;
  }
}
