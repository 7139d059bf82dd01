// Finding what can be shown in any tool's result.

import { COUNT } from "../data/figure-spec.ts";
import type { Call, Json } from "./conversation.ts";

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export interface Parts {
  facts: [string, string][];
  tables: { label: string; header: string[]; rows: string[][] }[];
  dataframes: { name: string; rowCount?: number }[];
}

/** These are shown elsewhere, or say nothing to a person. */
const SKIPPED = new Set(
  "warnings summary sqon columns shortened endpoint executed queryType".split(" "),
);

function cellText(value: unknown): string {
  if (value == null) return "–";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function tableOf(label: string, list: unknown[], first: string[]): Parts["tables"][number] {
  const records = list.filter(isObject);
  const found = new Set(records.flatMap(Object.keys));
  // JavaScript would move a column that is named by a number to the front.
  const header = [...new Set([...first.filter((name) => found.has(name)), ...found])];
  return { label, header, rows: records.map((row) => header.map((key) => cellText(row[key]))) };
}

/** With every value as the result spells it. */
export function partsOf(result: Json): Parts {
  const parts: Parts = { facts: [], tables: [], dataframes: [] };
  const columns = [result.columns].flat().map((column) => String(Object(column).name));
  function visit(value: unknown, path: string[]) {
    const label = path.join(" ");
    if (isObject(value) && typeof value.tableName === "string") {
      parts.dataframes.push({ name: value.tableName, rowCount: Number(value.rowCount) });
    } else if (label === "dataframe" && typeof value === "string") {
      parts.dataframes.push({ name: value, rowCount: Number(result.rowCount) });
    } else if (isObject(value)) {
      for (const [key, item] of Object.entries(value)) {
        if (path.length > 0 || !SKIPPED.has(key)) visit(item, [...path, key]);
      }
    } else if (Array.isArray(value) && value.some(isObject)) {
      parts.tables.push(tableOf(label, value, columns));
    } else if (Array.isArray(value)) {
      if (value.length > 0) parts.facts.push([label, value.map(cellText).join(", ")]);
    } else {
      parts.facts.push([label, cellText(value)]);
    }
  }
  visit(result, []);
  return parts;
}

const OPERATORS = new Map(
  Object.entries({
    in: "is",
    "not-in": "is not",
    "some-not-in": "is in no entry",
    all: "has all of",
    gt: "is more than",
    gte: "is at least",
    lt: "is less than",
    lte: "is at most",
    between: "is between",
    wildcard: "matches",
  }),
);

/** A SQON read out as it is written. */
export function sqonInWords(sqon: unknown, isInner = false): string {
  const { op, content, pivot } = Object(sqon);
  const entry = pivot ? `, in the same entry of ${pivot}` : "";
  if (Array.isArray(content)) {
    const parts = content.map((part) => sqonInWords(part, true));
    if (op === "and" && parts.length === 0) return "every record";
    if (op === "not") return `none of (${parts.join("; ")}${entry})`;
    if (parts.length === 0) return JSON.stringify(sqon);
    const joined = parts.join(` ${op} `) + entry;
    return isInner && (parts.length > 1 || pivot) ? `(${joined})` : joined;
  }
  const { fieldName, fieldNames, value } = Object(content);
  const fields = [fieldName ?? fieldNames ?? []].flat().join(" or ");
  if (!fields) return JSON.stringify(sqon);
  const values = [value]
    .flat()
    .map((one) => (one === "__missing__" ? "missing" : JSON.stringify(one)))
    .join(op === "in" ? " or " : op === "between" ? " and " : ", ");
  return `${fields} ${OPERATORS.get(op) ?? op} ${values}${entry}`;
}

/** The filter that a call built or used. labport's own summary is preferred, from any of `all`. */
export function filterInWords(call: Call, all: readonly Call[]): string | undefined {
  const summaryOf = ({ result }: Call) => result.summary ?? Object(result.cohort).summary;
  if (typeof summaryOf(call) === "string") return summaryOf(call);
  const { sqon, catalogueId } = call.arguments;
  if (!isObject(sqon)) return undefined;
  const built = all.find(
    (other) =>
      other.arguments.catalogueId === catalogueId &&
      JSON.stringify(other.result.sqon) === JSON.stringify(sqon),
  );
  return built ? summaryOf(built) : sqonInWords(sqon);
}

/** The parameters with which Data draws what `dataframe_plot` drew, if it has that kind. */
export function figureParams({ kind, x, y, series, panel }: Json): Record<string, string> {
  const own = kind === "scatter" ? "points" : String(kind);
  const takesSeries = ["points", "line", "stick"].includes(own);
  if (panel || !(takesSeries || (!series && ["bar", "histogram", "box"].includes(own)))) return {};
  const value = y ?? (own === "bar" ? COUNT : undefined);
  const given = Object.entries({ x, y: value, series }).filter(
    ([, name]) => typeof name === "string",
  );
  return { tab: "figure", kind: own, ...Object.fromEntries(given) };
}
