// What the view first learns of a catalogue, and the saved cohorts.

import { CallError, type ToolResults } from "../../services/host.ts";
import type { Tools } from "../../services/tools.ts";
import { EVERYTHING } from "./countPlan.ts";
import {
  aggregationOf,
  type DescribedField,
  type Field,
  hasValues,
  type Schema,
  schemaOf,
} from "./fields.ts";

export type Cohort = ToolResults["list_catalogues"]["cohorts"][number];

export interface Catalogue extends Schema {
  description: string | undefined;
  documentType: string;
  total: number;
  /** How many different values a field has, "no value" included, for the first few hundred. Of a number or a date, only whether it has just one. */
  distinct: ReadonlyMap<string, number>;
  /** A field that names each record, if one does. */
  id: Field | undefined;
}

const MOST_SURVEYED = 300;
const USUAL_FACETS = 12;

/** As `execute_query`, but a query that was not run is a failure, never an empty answer. */
export async function search(
  tools: Tools,
  args: Parameters<typeof tools.call<"execute_query">>[1],
) {
  const result = await tools.call("execute_query", args);
  if (!result.executed)
    throw new CallError("user_declined", result.message ?? "The search was not run.");
  return result;
}

function inChunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

export async function describeCatalogue(tools: Tools, catalogueId: string) {
  const described = new Map<string, DescribedField>();
  let page = await tools.call("get_catalogue_fields", { catalogueId });
  const { description, documentType } = page;
  for (;;) {
    for (const [name, field] of Object.entries(page.fields)) described.set(name, field);
    if (page.nextOffset === undefined) break;
    page = await tools.call("get_catalogue_fields", { catalogueId, offset: page.nextOffset });
  }
  return { schema: schemaOf(catalogueId, described), description, documentType };
}

export async function openCatalogue(tools: Tools, catalogueId: string): Promise<Catalogue> {
  const { schema, description, documentType } = await describeCatalogue(tools, catalogueId);
  const surveyed = [...schema.fields.values()]
    .filter((field) => field.kind !== "words")
    .slice(0, MOST_SURVEYED);
  const distinct = new Map<string, number>();
  const survey = async (fields: Field[]) => {
    const aggregationFields = fields.map((field) => field.name);
    const args = { catalogueId, sqon: EVERYTHING, aggregationFields, bucketLimit: 1 };
    const { aggregations } = await search(tools, { ...args, queryType: "aggregations" });
    for (const field of fields) {
      const { bucket_count, stats } = aggregationOf(aggregations, field) ?? {};
      const count = stats && stats.min === stats.max ? 1 : bucket_count;
      if (count !== undefined) distinct.set(field.name, count);
    }
  };
  const [{ total = 0 }] = await Promise.all([
    search(tools, { catalogueId, sqon: EVERYTHING, first: 0 }),
    // The survey only chooses which facets come first. A field that fails it fails again in its own.
    Promise.allSettled(inChunks(surveyed, 40).map(survey)),
  ]);
  const unique = surveyed.filter(
    (field) => field.kind === "category" && !field.repeats && distinct.get(field.name) === total,
  );
  const id = unique.find((field) => /id$|barcode/i.test(field.name)) ?? unique[0];
  return { ...schema, description, documentType, total, distinct, id };
}

/** The fields that are worth a facet before the user has chosen any: not ids, and not constants. */
export function usualFacets({ fields, distinct, total }: Catalogue): string[] {
  const cost = (field: Field) => {
    const count = distinct.get(field.name) ?? 0;
    if (count === 1) return 9;
    if (/(^|[._])(hugo_symbol|genes?)$/i.test(field.name)) return 0;
    if (
      field.kind === "words" ||
      /(^|[._ ])(id|uuid|barcode|(start_|end_)?position)$/i.test(field.name)
    )
      return 9;
    if (!hasValues(field)) return field.levels.length > 0 ? 3 : 1;
    if (count < 2 || (count > 8 && count >= total * 0.9)) return 9;
    return count > 30 ? 4 : field.levels.length > 0 ? 2 : 1;
  };
  const all = [...fields.values()];
  const worthy = all
    .filter((field) => cost(field) < 9)
    .sort((one, other) => cost(one) - cost(other));
  const chosen = worthy.slice(0, USUAL_FACETS);
  // Lists of values come first, as ranges have another height.
  return [...chosen.filter(hasValues), ...chosen.filter((field) => !hasValues(field))].map(
    (field) => field.name,
  );
}
