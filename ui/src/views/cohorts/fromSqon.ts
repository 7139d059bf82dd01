// An assistant's SQON as the ticks and ranges of the Cohorts view.

import type { Tools } from "../../services/tools.ts";
import { describeCatalogue } from "./catalogue.ts";
import type { Sqon } from "./countPlan.ts";
import { build } from "./counts.ts";
import { hasValues, type Schema } from "./fields.ts";
import { type Condition, clausesOf, type Filter, NO_FILTER } from "./filter.ts";

export function childrenOf({ content }: Sqon): Sqon[] | undefined {
  return Array.isArray(content) ? content : undefined;
}

export function isEverything(sqon: Sqon): boolean {
  return sqon.op === "and" && childrenOf(sqon)?.every(isEverything) === true;
}

/** The same text for SQONs that differ only in the order of keys and parts, or in groups of one. */
export function spelling(sqon: Sqon): string {
  const children = childrenOf(sqon)?.map(spelling).sort();
  if (children?.length === 1 && sqon.op !== "not" && !sqon.pivot) return children[0] as string;
  const leaf = Object.entries(Object(sqon.content)).map(([key, value]) => [key, [value].flat()]);
  return JSON.stringify([sqon.op, sqon.pivot, children ?? leaf.sort()]);
}

/** A guess, which leaves out what no facet can say. */
function conditionsOf(sqon: Sqon, schema: Schema): Condition[] {
  const inner = childrenOf(sqon)?.flatMap((child) => conditionsOf(child, schema));
  if (inner) return sqon.op === "not" ? inner.map((one) => ({ ...one, match: "none" })) : inner;
  const { fieldName: field, value } = Object(sqon.content);
  const described = schema.fields.get(field);
  if (!described) return [];
  const values = [value].flat();
  if (hasValues(described)) {
    return [{ field, values: values.map(String), match: sqon.op === "all" ? "all" : undefined }];
  }
  const [first, second] = values;
  const strict = sqon.op === "gt" || sqon.op === "lt" || undefined;
  const isUpper = sqon.op === "lt" || sqon.op === "lte";
  return [isUpper ? { field, max: first, strict } : { field, min: first, max: second, strict }];
}

/** Undefined unless the filter's own SQON is this very one, so that it matches the same records. */
export async function filterOfSqon(
  tools: Tools,
  catalogueId: string,
  sqon: Sqon,
): Promise<Filter | undefined> {
  if (isEverything(sqon)) return NO_FILTER;
  const { schema } = await describeCatalogue(tools, catalogueId);
  const conditions = conditionsOf(sqon, schema);
  if (new Set(conditions.map(({ field }) => field)).size < conditions.length) return undefined;
  for (const filter of [{ conditions }, { conditions, anyEntry: true }]) {
    const built = await build(tools, catalogueId, clausesOf(filter, schema));
    if (spelling(built.sqon) === spelling(sqon)) return filter;
  }
  return undefined;
}
