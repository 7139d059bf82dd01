// A catalogue's fields, with what their names imply: where each is nested, and its column in SQL.

export interface Field {
  name: string;
  label: string;
  unit: string | null;
  kind: "category" | "boolean" | "number" | "date" | "words";
  /** The name in parts: each container's key, then the field's own. */
  path: readonly string[];
  /** The nested fields that hold it, outermost first. */
  levels: readonly string[];
  /** No plain object lies between it and its innermost level. */
  direct: boolean;
  /** One record may have several values. */
  repeats: boolean;
}

export interface Schema {
  catalogue: string;
  /** The fields that hold values, by name. */
  fields: ReadonlyMap<string, Field>;
  /** The label of each nested field. */
  nested: ReadonlyMap<string, string>;
}

export interface DescribedField {
  displayName: string;
  type: string;
  unit?: string | null;
  isArray?: boolean | null;
}

const NUMBERS = /^(byte|short|integer|long|unsigned_long|(half_|scaled_)?float|double)$/;

function kindOf(type: string): Field["kind"] | undefined {
  if (NUMBERS.test(type)) return "number";
  if (type.startsWith("date") && !type.endsWith("range")) return "date";
  if (type === "keyword" || type === "constant_keyword") return "category";
  if (type === "text") return "words";
  return type === "boolean" ? "boolean" : undefined;
}

export function schemaOf(
  catalogue: string,
  described: ReadonlyMap<string, DescribedField>,
): Schema {
  const fields = new Map<string, Field>();
  const nested = new Map<string, string>();
  const typeOf = (name: string) => described.get(name)?.type;
  for (const [name, { displayName, type, unit, isArray }] of described) {
    if (type === "nested") nested.set(name, displayName);
    const kind = kindOf(type);
    if (!kind) continue;
    // A dot may also be part of a header, as in "Wt. (kg)".
    const holders = [...name.matchAll(/\./g)]
      .map((dot) => name.slice(0, dot.index))
      .filter((prefix) => typeOf(prefix) === "nested" || typeOf(prefix) === "object");
    const levels = holders.filter((holder) => typeOf(holder) === "nested");
    const starts = [0, ...holders.map((holder) => holder.length + 1)];
    fields.set(name, {
      name,
      label: displayName,
      unit: unit ?? null,
      kind,
      path: [...holders, name].map((whole, index) => whole.slice(starts[index])),
      levels,
      direct: holders.at(-1) === levels.at(-1),
      repeats:
        levels.length > 0 || isArray === true || holders.some((one) => described.get(one)?.isArray),
    });
  }
  return { catalogue, fields, nested };
}

export function hasValues(field: Field): boolean {
  return field.kind === "category" || field.kind === "boolean";
}

export function labelWithUnit(field: Field): string {
  return field.unit ? `${field.label} (${field.unit})` : field.label;
}

/** A field's own among a result's aggregations, whose keys Arranger rewrites for GraphQL. */
export function aggregationOf<T>(
  aggregations: Readonly<Record<string, T>> | undefined,
  field: Field,
) {
  const written = field.path.join("__");
  const rewritten = written.replace(/[^A-Za-z0-9_]/gu, "_").replace(/^\d/, "_$&");
  const key = [written, rewritten].find((one) => Object.hasOwn(aggregations ?? {}, one));
  return key === undefined ? undefined : aggregations?.[key];
}

/** What the catalogue calls a record, such as "case", for `count` of them. */
export function nounFor(documentType: string, count = 2): string {
  const noun = documentType === "document" ? "record" : documentType.replaceAll("_", " ");
  if (count === 1) return noun;
  if (/sis$/.test(noun)) return noun.replace(/is$/, "es");
  if (/[^aeiou]y$/.test(noun)) return noun.replace(/y$/, "ies");
  return noun.endsWith("s") ? noun : `${noun}s`;
}
