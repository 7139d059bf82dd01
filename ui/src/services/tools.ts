// The tools as one task sees them: its calls share its progress and are stopped with it.

import type { Caveats } from "./caveats.ts";
import type { Dataframes } from "./dataframes.ts";
import {
  CallError,
  type CallOptions,
  type ExportFormat,
  type Host,
  type ToolArguments,
  type ToolName,
  type ToolResults,
} from "./host.ts";
import { isNumeric } from "./sql.ts";

export interface Column {
  name: string;
  type: string;
}

export interface Rows<Row> extends Caveats {
  columns: Column[];
  rows: Row[];
}

/** The tools that take the `name` of the dataframe that they make. */
type Loader = {
  [Name in ToolName]: "name" extends keyof ToolArguments[Name] ? Name : never;
}[ToolName];

const MOST_ROWS = 10_000;

export class Tools {
  readonly #host: Host;
  readonly #dataframes: Dataframes;
  readonly #options: CallOptions;

  constructor(host: Host, dataframes: Dataframes, options: CallOptions) {
    this.#host = host;
    this.#dataframes = dataframes;
    this.#options = options;
  }

  async call<Name extends ToolName>(name: Name, args: ToolArguments[Name]) {
    return (await this.#dataframes.call(name, args, this.#options)) as ToolResults[Name];
  }

  /**
   * Calls a loader or an analysis, once for the same arguments. Its dataframes' names begin with
   * `label`, and stay good in any later call: the page makes again those that the server loses.
   */
  async load<Name extends Loader>(
    name: Name,
    args: Omit<ToolArguments[Name], "name">,
    { label = name.replace(/^(brapi_)?(load|analyze)_/, ""), upload }: LoadOptions = {},
  ) {
    const options = { ...this.#options, upload };
    const result = await this.#dataframes.load(name, args, label, options);
    return result as ToolResults[Name];
  }

  /**
   * Every row of a query, with numbers as numbers. It fails rather than give only some: aggregate
   * on the server, or show the query in a `QueryTable`.
   */
  async query<Row = Record<string, unknown>>(sql: string): Promise<Rows<Row>> {
    const result = await this.call("dataframe_query", { sql, rowLimit: MOST_ROWS });
    if (result.truncated) {
      const message = `The answer has ${result.rowCount} rows, which is too many to show here.`;
      throw new CallError("too_many_rows", message, "Choose less, or open it in Data.");
    }
    for (const { name } of result.columns.filter(({ type }) => isNumeric(type))) {
      for (const row of result.rows) {
        if (typeof row[name] === "string")
          row[name] = Number(row[name].replace(/inf$/i, "Infinity"));
      }
    }
    return result as unknown as Rows<Row>;
  }

  /** Keeps a query's result as a new dataframe. Pass its name to `drop` when done with it. */
  async keep(sql: string, label: string, preview = 1) {
    const args = { sql, preview };
    const result = await this.#dataframes.make("dataframe_query", args, label, this.#options);
    return result as ToolResults["dataframe_query"] & { dataframe: string };
  }

  drop(...tables: string[]): void {
    void this.#dataframes.drop(tables);
  }

  /** Gives the person a query's whole result as a file. */
  async download(sql: string, name: string, format: ExportFormat): Promise<Caveats> {
    const { dataframe } = await this.keep(sql, name.replace(/\..*/, ""));
    try {
      return await this.#host.saveFile({ name, dataframe, format }, this.#options);
    } finally {
      this.drop(dataframe);
    }
  }

  upload(file: File): Promise<string> {
    return this.#host.upload(file, this.#options);
  }
}

interface LoadOptions {
  label?: string;
  upload?: string;
}
