// What there is to open: dataframes, catalogues, saved cohorts and files. Each follows its pages.

import type { ToolResults } from "./host.ts";
import type { Tools } from "./tools.ts";

export type Described = ToolResults["dataframe_describe"]["tables"][number];

export async function listDataframes(tools: Tools, args: { saved?: boolean } = {}) {
  const tables: Described[] = [];
  const warnings: string[] = [];
  for (let offset: number | undefined = 0; offset !== undefined; ) {
    const page: ToolResults["dataframe_describe"] = await tools.call("dataframe_describe", {
      ...args,
      offset,
    });
    tables.push(...page.tables);
    warnings.push(...(page.warnings ?? []));
    offset = page.nextOffset;
  }
  return { tables, warnings };
}

export async function listCatalogues(tools: Tools) {
  const first = await tools.call("list_catalogues", {});
  const cohorts = [...first.cohorts];
  for (let offset = first.nextOffset; offset !== undefined; ) {
    const page = await tools.call("list_catalogues", { offset });
    cohorts.push(...page.cohorts);
    offset = page.nextOffset;
  }
  return { catalogues: first.catalogues, cohorts, warnings: first.notes ?? [] };
}

/** The paths in one folder of the data root. */
export async function listFolder(tools: Tools, directory: string) {
  const found = { runs: [] as string[], tables: [] as string[], folders: [] as string[] };
  for (let start_index: number | null = 0; start_index !== null; ) {
    const page: ToolResults["list_files"] = await tools.call("list_files", {
      directory,
      start_index,
    });
    for (const { file, is_directory } of page.entries) {
      (is_directory ? found.folders : found.runs).push(file);
    }
    found.tables.push(...(page.tables ?? []).map(({ file }) => file));
    start_index = page.next_index;
  }
  return found;
}
