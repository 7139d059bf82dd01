// Writing SQL. Every name and value that comes from data or from a person goes through these.

export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

const RESERVED = new Set(
  `all analyse analyze and anti any array as asc asof asymmetric at authorization between binary
  both by case cast check collate collation column concurrently constraint create cross default
  deferrable desc describe distinct do else end except false fetch for foreign freeze from full
  glob group having ilike in initially inner intersect into is isnull join lambda lateral leading
  left like limit natural not notnull null offset on only or order outer overlaps pivot
  pivot_longer pivot_wider placing positional primary qualify references returning right select
  semi show similar some summarize symmetric table tablesample then to trailing true union unique
  unpack unpivot using variadic verbose when where window with`.split(/\s+/),
);

/** A name as a person would type it: in quotes only if it needs them. */
export function readableName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !RESERVED.has(name.toLowerCase()) ? name : sqlName(name);
}

export function sqlValue(value: string | number | boolean | null): string {
  if (typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  if (typeof value !== "number") return String(value).toUpperCase();
  // The brackets keep a minus from joining another into a comment.
  if (Number.isFinite(value)) return value < 0 ? `(${value})` : String(value);
  return `'${value}'::DOUBLE`;
}

/** For `IN`. An empty list matches nothing. */
export function sqlList(values: readonly (string | number | boolean)[]): string {
  return values.length ? `(${values.map(sqlValue).join(", ")})` : "(SELECT NULL WHERE FALSE)";
}

/**
 * The query under its view's own warnings, as comments. The server knows nothing of those, and in
 * this way they reach Data, and the steps of all that is saved or downloaded.
 */
export function withWarnings(sql: string, warnings: readonly string[]): string {
  return [...warnings.map((warning) => `-- ${warning.replace(/\s+/g, " ")}`), sql].join("\n");
}

const TOKEN =
  /--[^\n]*|\/\*[\s\S]*?\*\/|\$(\w*)\$[\s\S]*?\$\1\$|\b[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|"(?:[^"]|"")*"|[\p{L}\p{N}_]+|\S/gu;

/** The words, quoted texts and signs of a query, without its comments. */
export function sqlTokens(sql: string): { text: string; at: number }[] {
  return [...sql.matchAll(TOKEN)]
    .map((match) => ({ text: match[0], at: match.index }))
    .filter(({ text }) => !text.startsWith("--") && !text.startsWith("/*"));
}

/** A whole query in brackets, although it may end in a semicolon or a comment. */
export function subquery(sql: string): string {
  const last = sqlTokens(sql).findLast(({ text }) => text !== ";");
  return `(${sql.slice(0, last ? last.at + last.text.length : 0)})`;
}

export function isNumeric(type: string): boolean {
  return /^(U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\(.*\))$/.test(type);
}

/** A query that gives rows which came in a tool's result, and are in no dataframe. */
export function valuesSql(
  rows: readonly Record<string, string | number | null | undefined>[],
): string | undefined {
  if (!rows[0]) return undefined;
  const names = Object.keys(rows[0]);
  const values = rows.map(
    (row) => `(${names.map((name) => sqlValue(row[name] ?? null)).join(", ")})`,
  );
  return `SELECT * FROM (VALUES\n  ${values.join(",\n  ")}\n) AS given(${names.map(sqlName).join(", ")})`;
}
