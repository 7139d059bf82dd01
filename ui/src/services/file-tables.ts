// Files as tables. A file is read when a query first names its table, by the table's recipe.

import { parseJson } from "./address.ts";
import type { Dataframes, Recipe } from "./dataframes.ts";
import type { ToolArguments } from "./host.ts";

export type FileOptions = Omit<ToolArguments["load_table"], "name">;

const DROPPED = "labport.draft.dropped";

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A new table of a file in the data root, or of a dropped one. */
export function fileRecipe(dataframes: Dataframes, options: FileOptions, upload?: string): Recipe {
  const name = dataframes.newName(baseName(options.file).replace(/\.\w+(\.gz)?$/, ""));
  const recipe: Recipe = { tool: "load_table", args: { ...options, name }, tables: [name], upload };
  dataframes.define(recipe);
  return recipe;
}

/** The query with one recipe's table in place of another's. Their random names are nothing else's. */
export function withTableReplaced(sql: string, old: Recipe, next: Recipe): string {
  const name = old.tables[0]?.replace(/\W/g, "") ?? "";
  return sql.replace(new RegExp(`\\b${name}\\b`, "gi"), next.tables[0] ?? "");
}

/** The files that were dropped on this tab, the newest first, each as it was last read. */
export function droppedFiles(): Recipe[] {
  return (parseJson(sessionStorage.getItem(DROPPED)) as Recipe[] | undefined) ?? [];
}

export function rememberDropped(recipe: Recipe, inPlaceOf = recipe): void {
  const others = droppedFiles().filter(({ upload }) => upload !== inPlaceOf.upload);
  sessionStorage.setItem(DROPPED, JSON.stringify([recipe, ...others].slice(0, 50)));
}
