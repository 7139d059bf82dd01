// Records as rows in SQL: a cohort's table, and the groups that an analysis compares.

import { type Caveats, mergeCaveats, reworded } from "../../services/caveats.ts";
import { countOf, someOf } from "../../services/format.ts";
import { sqlName, sqlValue, withWarnings } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";
import { type Catalogue, search } from "./catalogue.ts";
import { build } from "./counts.ts";
import { type Field, labelWithUnit, nounFor } from "./fields.ts";
import { type Clause, clausesOf, type Filter } from "./filter.ts";

export type Grouping =
  | { by: "nothing" | "others"; filter: Filter }
  | { by: "field"; filter: Filter; field: string }
  | { by: "cohorts"; cohorts: string[] };

export const CHANGED =
  "The catalogue has changed since these rows were read. Press “Read the catalogue again”.";
export const GROUP = "compared_group";
export const OTHERS = "All others";

/** The name of a field's column: its label, unless SQL would take another field's for the same. */
export function columnOf({ fields }: Catalogue, field: Field): string {
  const label = labelWithUnit(field);
  const clashes = (other: Field) =>
    other !== field && labelWithUnit(other).toLowerCase() === label.toLowerCase();
  return fields.values().some(clashes) ? `${label} [${field.name}]` : label;
}

/** A nested field's value is the list of those of all its entries. */
function expressionOf(field: Field): string {
  const depths = field.levels.map((level) =>
    field.path.findIndex((_, end) => field.path.slice(0, end).join(".") === level),
  );
  const from = (holder: string, start: number): string => {
    const end = depths.find((depth) => depth > start);
    const reached = [holder, ...field.path.slice(start, end).map(sqlName)].join(".");
    if (end === undefined) return reached;
    const each = `list_transform(${reached}, lambda entry${end}: ${from(`entry${end}`, end)})`;
    return depths.some((depth) => depth > end) ? `flatten(${each})` : each;
  };
  return from("record", 0);
}

/** The query that gives these fields of the records that meet `clauses`, and how many those are. */
export async function loadRows(
  tools: Tools,
  catalogue: Catalogue,
  clauses: Clause[],
  fields: readonly Field[],
  first?: string,
) {
  const built = await build(tools, catalogue.catalogue, clauses);
  const args = {
    catalogueId: catalogue.catalogue,
    sqon: built.sqon,
    fields: [...new Set(fields.map((field) => field.name))],
  };
  const [{ dataframe }, { total }] = await Promise.all([
    tools.load("load_catalogue", args, { label: catalogue.catalogue }),
    search(tools, { catalogueId: catalogue.catalogue, sqon: built.sqon, first: 0 }),
  ]);
  // A load is kept for as long as the page is open, but counts are always asked anew.
  const changed = total !== dataframe.rowCount && !dataframe.incomplete;
  const warnings = [...(built.warnings ?? []), ...(changed ? [CHANGED] : [])];
  const columns = [...new Set(fields)].map(
    (field) => `${expressionOf(field)} AS ${sqlName(columnOf(catalogue, field))}`,
  );
  const sql = `SELECT\n  ${[...(first ? [first] : []), ...columns].join(",\n  ")}\nFROM ${dataframe.tableName} AS record`;
  return { sql, count: dataframe.rowCount, warnings, changed };
}

export interface Groups extends Caveats {
  /** Gives a row for each record: its group, then the fields that were asked for. */
  sql: string;
}

/** A record is never in two groups. One in several of the cohorts is left out, with a warning. */
export async function loadGroups(
  tools: Tools,
  catalogue: Catalogue,
  grouping: Grouping,
  fields: readonly Field[],
): Promise<Groups> {
  const load = (clauses: Clause[], group: string, more: Field[] = []) =>
    loadRows(tools, catalogue, clauses, [...fields, ...more], `${group} AS ${GROUP}`);
  const union = (parts: { sql: string }[]) => parts.map((part) => part.sql).join("\nUNION ALL\n");
  if (grouping.by !== "cohorts") {
    const clauses = clausesOf(grouping.filter, catalogue);
    const field = grouping.by === "field" ? catalogue.fields.get(grouping.field) : undefined;
    if (field) return load(clauses, `${expressionOf(field)}::VARCHAR`, [field]);
    const own = await load(clauses, sqlValue("This cohort"));
    if (grouping.by !== "others") return own;
    const others = await load([{ combination: "and", clauses, negate: true }], sqlValue(OTHERS));
    return { ...mergeCaveats(own, others), sql: union([own, others]) };
  }

  const { cohorts } = grouping;
  const only = (name: string) =>
    cohorts.map((cohort) => (cohort === name ? { cohort } : { cohort, negate: true }));
  const parts = await Promise.all(cohorts.map((name) => load(only(name), sqlValue(name))));
  const { sqon } = await build(tools, catalogue.catalogue, [
    { combination: "or", clauses: cohorts.map((cohort) => ({ cohort })) },
  ]);
  const { total = 0 } = await search(tools, { catalogueId: catalogue.catalogue, sqon, first: 0 });
  const shared = total - parts.reduce((sum, part) => sum + part.count, 0);
  const emptied = cohorts.filter((_, index) => parts[index]?.count === 0);
  const { documentType: type } = catalogue;
  const warnings = [
    shared > 0 &&
      `Left out, for being in more than one of these cohorts: ${countOf(shared, nounFor(type, 1), nounFor(type))}.`,
    emptied.length > 0 && `No ${nounFor(type, 1)} is only in ${someOf(emptied)}.`,
  ].filter((warning) => warning !== false);
  return { ...mergeCaveats({ warnings }, ...parts), sql: withWarnings(union(parts), warnings) };
}

/** The warnings of an analysis of groups, without the advice that only an assistant can follow. */
export function groupCaveats(...all: Caveats[]): Caveats {
  return reworded(mergeCaveats(...all), [
    [
      /^(\w+: )?The matches include (.*), as a negation takes those in\..*/s,
      "A group that is defined by what it lacks includes $2.",
    ],
    [/ To compare one, name it in `variables`\.| Merge rare levels in the query\./, ""],
    [/; if they are one, use lower.*/s, "."],
    [new RegExp(`"${GROUP}"`), "The grouping"],
  ]);
}
