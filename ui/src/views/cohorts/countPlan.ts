// How to count a facet so that each number is what a click on its value would select.
//
// An aggregation of a nested field counts only some of each record's entries, by Arranger's rules:
// an entry must pass at least one of the SQON's plain conditions on each of its levels, and, on an
// outermost level, all those directly under the root. That is not what a click selects. With a
// saved cohort of FLT3 cases, for one, "missense" would count missense changes of FLT3 alone.
//
// So the SQON for counting gains conditions that change no record's match, and steer those rules.
// Where they cannot be steered exactly, the aggregation is still an upper bound. It then only
// proposes values, and each is counted by a query of its own.

import type { Field, Schema } from "./fields.ts";
import {
  boundTo,
  type Condition,
  conditionOn,
  type Filter,
  isReserved,
  isValues,
  leafOf,
  MISSING,
  withCondition,
  without,
} from "./filter.ts";

export type Sqon = Record<string, unknown>;

export const EVERYTHING: Sqon = { op: "and", content: [] };

function matchOf(filter: Filter, field: Field) {
  const own = conditionOn(filter, field.name);
  return isValues(own) ? (own.match ?? "any") : "any";
}

/** The filter under which a facet is counted. Its own choices leave, so that others can be added. */
export function filterFor(filter: Filter, field: Field): Filter {
  const match = matchOf(filter, field);
  const own = conditionOn(filter, field.name);
  return own && match !== "all" ? without(filter, field.name) : filter;
}

/** Whether the facet's values are to be met by the same entry as the other conditions. */
export function sharesEntry(filter: Filter, field: Field): boolean {
  return field.levels.length > 0 && !filter.anyEntry && matchOf(filter, field) === "any";
}

/** The filter whose total is the count beside `value`. For an exclusion, it is those left out. */
export function filterWithValue(filter: Filter, field: Field, value: string): Filter {
  const own = conditionOn(filter, field.name);
  const match = matchOf(filter, field);
  const kept = match === "all" && isValues(own) ? own.values.filter((one) => one !== value) : [];
  const apart = match !== "any" && field.repeats;
  return withCondition(filter, {
    field: field.name,
    values: [...kept, value],
    match: apart ? "all" : "any",
  });
}

/** A condition that one leaf states, and that Arranger's rules apply to entries. */
function steers(condition: Condition, schema: Schema): boolean {
  const direct = schema.fields.get(condition.field)?.direct ?? false;
  const isSpecial = (value: string) => value === MISSING || isReserved(value);
  return direct && !(isValues(condition) && condition.values.some(isSpecial));
}

function leaf(op: string, fieldName: string, value: unknown): Sqon {
  return { op, content: { fieldName, value } };
}

/** Every record passes it, and so does every entry of the field's level. */
function everyEntry(field: Field): Sqon {
  const missing = leaf("in", field.name, [MISSING]);
  const content = [
    missing,
    leaf("not-in", field.name, [MISSING]),
    { op: "not", content: [missing] },
  ];
  return { op: "or", content };
}

/** `sqon`, which states `base`, with the conditions that steer the counts of `facets`. */
export function countingSqon(
  sqon: Sqon,
  base: Filter,
  schema: Schema,
  facets: readonly Field[],
  sameEntry: boolean,
): Sqon {
  const levels = new Set(facets.flatMap((facet) => facet.levels));
  const added: Sqon[] = [];
  for (const level of sqon === EVERYTHING ? [] : levels) {
    const own = [...schema.fields.values()].filter(
      (one) => one.direct && one.levels.at(-1) === level,
    );
    const leaves = own.flatMap((field) => {
      const condition = conditionOn(base, field.name);
      if (
        !sameEntry ||
        !condition ||
        !boundTo(base, schema, condition) ||
        !steers(condition, schema)
      )
        return [];
      const { operator, value } = leafOf(condition, field);
      return [leaf(operator, field.name, value)];
    });
    const witness = own.find((field) => field.kind !== "words");
    added.push(...(leaves.length > 0 ? leaves : witness ? [everyEntry(witness)] : []));
  }
  // The `or` keeps the filter's own leaves from standing directly under the root.
  return added.length > 0
    ? { op: "and", content: [{ op: "or", content: [sqon] }, ...added] }
    : sqon;
}

/** Whether an aggregation under `countingSqon` gives the facet's counts exactly. */
export function isExact(base: Filter, schema: Schema, facet: Field, sameEntry: boolean): boolean {
  const [root] = facet.levels;
  if (!sameEntry || root === undefined) return true;
  const inRoot = base.conditions.filter((one) => schema.fields.get(one.field)?.levels[0] === root);
  const bound = inRoot.filter((one) => boundTo(base, schema, one));
  if (bound.length === 0) return true;
  const levels = bound.map((one) => schema.fields.get(one.field)?.levels.at(-1) ?? "");
  if (!bound.every((one) => steers(one, schema))) return false;
  if (!levels.every((level) => facet.levels.includes(level))) return false;
  if (facet.levels.length === 1) return true;
  // Deeper down an entry need pass only one leaf of each level, so there must be no other.
  const noCohort = !base.within?.length && !base.outside?.length && !base.given;
  return noCohort && bound.length === inRoot.length && new Set(levels).size === levels.length;
}
