// What the user has chosen, and the clauses of build_sqon that say it.

import { isAddressInMemory } from "../../services/address.ts";
import type { Field, Schema } from "./fields.ts";

/** The value that stands for "no value". */
export const MISSING = "__missing__";

export function valueLabel(value: string): string {
  if (value === MISSING) return "No value";
  return value.trim() === "" ? "Blank text" : value;
}

export type Match = "any" | "all" | "none";

export interface ValuesCondition {
  field: string;
  values: readonly string[];
  /** The default is `any`. */
  match?: Match;
  /** The values were pasted, so some may be in no record. */
  pasted?: boolean;
}

/** Both ends are included. Dates are text. */
export interface RangeCondition {
  field: string;
  min?: number | string;
  max?: number | string;
  /** There is only one end, and it is not included. Only an assistant's filter has that. */
  strict?: boolean;
}

export type Condition = ValuesCondition | RangeCondition;

export interface Filter {
  /** At most one for each field. */
  conditions: readonly Condition[];
  /** Saved cohorts that a record must be in, and those that it must not. */
  within?: readonly string[];
  outside?: readonly string[];
  /** One of `within` is enough. */
  withinAny?: boolean;
  /** Conditions on one nested field may be met by different entries. */
  anyEntry?: boolean;
  /** An assistant's filter, which the rest narrows. Only `Counter` reads it; it is in no clause. */
  given?: { sqon: Record<string, unknown>; summary: string };
}

export const NO_FILTER: Filter = { conditions: [] };

export type Clause = Record<string, unknown>;

export function isValues(condition: Condition | undefined): condition is ValuesCondition {
  return condition !== undefined && "values" in condition;
}

export function conditionOn(filter: Filter, field: string): Condition | undefined {
  return filter.conditions.find((one) => one.field === field);
}

export function without(filter: Filter, field: string): Filter {
  return { ...filter, conditions: filter.conditions.filter((one) => one.field !== field) };
}

/** Puts `condition` in the place of its field's. One that asks nothing removes it. */
export function withCondition(filter: Filter, condition: Condition): Filter {
  const empty = isValues(condition)
    ? condition.values.length === 0
    : condition.min === undefined && condition.max === undefined;
  if (empty) return without(filter, condition.field);
  const conditions = conditionOn(filter, condition.field)
    ? filter.conditions.map((one) => (one.field === condition.field ? condition : one))
    : [...filter.conditions, condition];
  return { ...filter, conditions };
}

export function toggled(filter: Filter, field: string, value: string): Filter {
  const own = conditionOn(filter, field);
  const before: ValuesCondition = isValues(own) ? own : { field, values: [] };
  const values = before.values.includes(value)
    ? before.values.filter((one) => one !== value)
    : [...before.values, value];
  return withCondition(filter, { ...before, values });
}

export function isEmpty(filter: Filter): boolean {
  return !(
    filter.conditions.length ||
    filter.within?.length ||
    filter.outside?.length ||
    filter.given
  );
}

/** A SQON would read it as a pattern or a saved set, as it would the protein change `p.R213*`. */
export function isReserved(value: string): boolean {
  return value !== MISSING && /\*|set_id:|__missing__/.test(value);
}

/** No SQON can ask one nested entry for it. build_sqon finds a way for a value with an asterisk. */
export function cannotBeBound(value: string): boolean {
  return isReserved(value) && !value.includes("*");
}

/** The nested field whose one entry must meet this condition along with its others, if any. */
export function boundTo(filter: Filter, schema: Schema, condition: Condition): string | undefined {
  const aboutOneEntry =
    !isValues(condition) ||
    ((condition.match ?? "any") === "any" && !condition.values.some(cannotBeBound));
  return aboutOneEntry && !filter.anyEntry
    ? schema.fields.get(condition.field)?.levels[0]
    : undefined;
}

/** The operator and value of a condition that one leaf can state. */
export function leafOf(condition: Condition, field: Field | undefined) {
  if (isValues(condition)) {
    const typed = (value: string) =>
      field?.kind === "boolean" && value !== MISSING ? value === "true" : value;
    return { operator: "in", value: condition.values.map(typed) };
  }
  const { min, max, strict } = condition;
  if (min === undefined) return { operator: strict ? "lt" : "lte", value: max };
  return max === undefined
    ? { operator: strict ? "gt" : "gte", value: min }
    : { operator: "between", value: [min, max] };
}

function group(combination: "and" | "or", clauses: Clause[]): Clause {
  return clauses.length === 1 ? (clauses[0] as Clause) : { combination, clauses };
}

function clauseOf(condition: Condition, field: Field | undefined): Clause {
  const fieldName = condition.field;
  if (!isValues(condition)) return { fieldName, ...leafOf(condition, field) };
  const { values, match = "any" } = condition;
  // `all` would take "no value" for a value's text.
  const isAlone = (value: string) => isReserved(value) || (match === "all" && value === MISSING);
  const plain = values.filter((value) => !isAlone(value));
  const listed = {
    fieldName,
    ...leafOf({ ...condition, values: plain }, field),
    ...(match === "all" && { operator: "all" }),
  };
  const alone = values.filter(isAlone).map((value) =>
    value === MISSING
      ? { fieldName, operator: "in", value }
      : {
          fieldNames: [fieldName],
          operator: "wildcard",
          value: value.replace(/[*?\\]/g, "\\$&"),
        },
  );
  const clause = group(match === "all" ? "and" : "or", [
    ...(plain.length > 0 ? [listed] : []),
    ...alone,
  ]);
  // On a nested field, not-in would ask only for some entry without the value.
  return match === "none" ? { ...clause, negate: true } : clause;
}

/** To be combined with `and`. A field that the catalogue lacks is kept, so that the server says so. */
export function clausesOf(filter: Filter, schema: Schema): Clause[] {
  const clauses: Clause[] = [];
  const within = (filter.within ?? []).map((cohort) => ({ cohort }));
  if (within.length > 0) clauses.push(group(filter.withinAny ? "or" : "and", within));
  for (const cohort of filter.outside ?? []) clauses.push({ cohort, negate: true });
  const byEntry = Map.groupBy(filter.conditions, (one) => boundTo(filter, schema, one));
  for (const [nested, conditions] of byEntry) {
    const own = conditions.map((one) => clauseOf(one, schema.fields.get(one.field)));
    if (nested === undefined || own.length === 1) clauses.push(...own);
    else clauses.push({ combination: "and", sameElement: true, clauses: own });
  }
  return clauses;
}

/** Reads a filter from the address, where anyone may have edited it. Undefined if it is none. */
export function parseFilter(text: string): Filter | undefined {
  const texts = (list: unknown) =>
    Array.isArray(list) && list.every((one) => typeof one === "string");
  const isEnd = (end: unknown) => ["undefined", "number", "string"].includes(typeof end);
  const isCondition = (one: Partial<ValuesCondition & RangeCondition>) =>
    typeof one.field === "string" &&
    ("values" in one
      ? texts(one.values) && ["any", "all", "none"].includes(one.match ?? "any")
      : isEnd(one.min) && isEnd(one.max));
  try {
    const filter = JSON.parse(text) as Filter;
    const sound =
      (isAddressInMemory() || !filter.given) &&
      filter.conditions.every(isCondition) &&
      texts(filter.within ?? []) &&
      texts(filter.outside ?? []);
    return sound ? filter : undefined;
  } catch {
    return undefined;
  }
}
