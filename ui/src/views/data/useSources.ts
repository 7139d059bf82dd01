// The tables that Data offers. Each source is a task of its own, so one that is down hides no other.

import { useMemo, useRef } from "react";
import { useConnection, useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import type { Dataframes, Recipe } from "../../services/dataframes.ts";
import { droppedFiles } from "../../services/file-tables.ts";
import { listCatalogues, listDataframes } from "../../services/listing.ts";
import { HELPER_TABLE } from "../../services/row-pages.ts";
import { sqlName } from "../../services/sql.ts";
import { type Column, Tools } from "../../services/tools.ts";
import type { Schema } from "./completion.ts";

/**
 * Gives the tables of all runs and their spectra, which are read when a query first names one.
 * `runs` and `spectra` work too, as at a shell, unless other tables have those names.
 */
function defineRuns(dataframes: Dataframes, shared: boolean) {
  const runs = dataframes.newName("runs");
  const tables = { runs, spectra: `${runs}_spectra` };
  const copies = Object.entries(shared ? {} : tables).map(
    ([name, table]): Recipe => ({
      tool: "dataframe_query",
      args: { sql: `SELECT * FROM ${table}`, registerAs: name, preview: 1 },
      tables: [name],
    }),
  );
  const args = { recursive: true, name: runs };
  dataframes.define({ tool: "load_runs", args, tables: Object.values(tables) });
  for (const copy of copies) dataframes.define(copy);
  return tables;
}

const runTables = new WeakMap<Dataframes, ReturnType<typeof defineRuns>>();

/** `version` changes whenever a query may have made a table. */
export function useSources(version: unknown, recipes: Recipe[]) {
  const { host, dataframes } = useConnection();
  const offers = useOffers();
  const { shared } = host.server;
  const runs = useMemo(() => {
    dataframes.learn(droppedFiles());
    if (!host.server.tools.includes("load_runs")) return undefined;
    if (!runTables.has(dataframes)) runTables.set(dataframes, defineRuns(dataframes, shared));
    return runTables.get(dataframes);
  }, [host, dataframes, shared]);

  const listed = useTask(
    offers("dataframe_describe") && !shared ? [version] : null,
    listDataframes,
  );
  const catalogues = useTask(offers("list_catalogues") || null, listCatalogues);
  const tables = (listed.value?.tables ?? []).filter(({ name }) => !HELPER_TABLE.test(name));
  const catalogueIds = Object.keys(catalogues.value?.catalogues ?? {});
  const dropped = droppedFiles();

  const asked = useRef(new Map<string, Promise<Column[]>>());
  const schema: Schema = {
    tables: [
      ...new Set([
        ...recipes.flatMap((recipe) => recipe.tables),
        ...dropped.flatMap((recipe) => recipe.tables),
        ...catalogueIds,
        ...(runs ? (shared ? Object.values(runs) : Object.keys(runs)) : []),
        ...tables.filter(({ name }) => !isMadeByPage(name)).map(({ name }) => name),
      ]),
    ],
    async columnsOf(table) {
      const known = tables.find(({ name }) => name === table);
      if (known && known.columnCount === undefined) return known.columns;
      const columns =
        asked.current.get(table) ??
        new Tools(host, dataframes, {}).query(`FROM ${sqlName(table)} LIMIT 0`).then(
          (result) => result.columns,
          () => [],
        );
      asked.current.set(table, columns);
      return columns;
    },
  };

  /** Views load tables for their own use, which would only crowd a list of completions. */
  function isMadeByPage(name: string): boolean {
    return dataframes.recipesOf(name).length > 0;
  }

  return { runs, listed, catalogues, tables, catalogueIds, dropped, schema };
}

export type Sources = ReturnType<typeof useSources>;
