// What the SQL editor offers as a person types.

import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import { readableName, sqlTokens } from "../../services/sql.ts";
import type { Column } from "../../services/tools.ts";

export interface Schema {
  tables: string[];
  /** None if they cannot be had. */
  columnsOf(table: string): Promise<Column[]>;
}

export const KEYWORDS = `select from where group by all having qualify order asc desc nulls limit
  offset distinct as and or not in is null like ilike between case when then else end join left
  right full inner cross asof anti semi on using with recursive union except intersect exclude
  replace over partition filter cast try_cast describe summarize pivot unpivot into true false`;

const FUNCTIONS = `abs any_value arg_max arg_min avg coalesce concat contains corr count date_diff
  date_trunc dense_rank exp floor greatest lag lead least length list ln log10 log2 lower mad max
  median min mode nullif quantile_cont rank regexp_extract regexp_matches regr_intercept regr_r2
  regr_slope round row_number split_part sqrt starts_with stddev_samp strftime string_agg strptime
  sum trim unnest upper var_samp`;

const WORDS: Completion[] = [
  ...KEYWORDS.split(/\s+/).map((word) => ({ label: word.toUpperCase(), type: "keyword" })),
  ...FUNCTIONS.split(/\s+/).map((label) => ({ label, detail: "function", boost: -1 })),
];

/** The fields of a column whose type is as `STRUCT(age BIGINT, "Dose (mg)" DOUBLE)`. */
function fieldsOf(columns: Column[], typed = ""): Column[] {
  const bare = (text: string) => text.replace(/^"|"$/g, "").replaceAll('""', '"');
  const type = columns.find(({ name }) => name === bare(typed))?.type ?? "";
  const words = /^STRUCT\(.*\)$/s.test(type) ? sqlTokens(type).map(({ text }) => text) : [];
  let depth = 0;
  return words.flatMap((word, at) => {
    depth += Number(word === "(") - Number(word === ")");
    const opensField = depth === 1 && (word === "(" || word === ",");
    return opensField ? [{ name: bare(words[at + 1] ?? ""), type: words[at + 2] ?? "" }] : [];
  });
}

/** Offers the tables, the columns of those that the query names, and SQL's own words. */
export function completions(schema: () => Schema): CompletionSource {
  return async (context) => {
    const sql = context.state.doc.toString();
    const tokens = sqlTokens(sql);
    const word = context.matchBefore(/[\p{L}\p{N}_]*/u);
    const line = context.state.doc.lineAt(context.pos);
    const typed = sql.slice(line.from, context.pos).replace(/'[^']*'|"[^"]*"/g, "");
    if (!word || /'|--/.test(typed) || /^\d/.test(word.text)) return null;
    const inQuotes = typed.includes('"');
    const from = inQuotes ? sql.lastIndexOf('"', context.pos - 1) + 1 : word.from;
    const previous = tokens.findLast(({ at }) => at < word.from)?.text.toLowerCase() ?? "";
    if (!context.explicit && !word.text && !inQuotes && sql[from - 1] !== ".") return null;
    if (previous === "as") return null; // A new name is being made up.

    const closing = sql[context.pos] === '"' ? "" : '"';
    const option = (name: string, detail: string, boost: number): Completion => ({
      label: name,
      apply: inQuotes ? name.replaceAll('"', '""') + closing : readableName(name),
      detail,
      boost,
    });
    const { tables, columnsOf } = schema();
    const tableOptions = tables.map((table) => option(table, "table", 1));
    if (previous === "from" || previous === "join") return { from, options: tableOptions };

    const names = new Set(tokens.map(({ text }) => text.replaceAll('"', "").toLowerCase()));
    const named = tables.filter((table) => names.has(table.toLowerCase()));
    const columns = (await Promise.all(named.map(columnsOf))).flat();
    const fields =
      previous === "."
        ? fieldsOf(columns, tokens.findLast(({ at }) => at < word.from - 1)?.text)
        : [];
    const options = (fields.length > 0 ? fields : columns).map(({ name, type }) =>
      option(name, type.replace(/\(.*\)/s, "").toLowerCase(), 2),
    );
    if (previous !== ".") options.push(...tableOptions, ...(inQuotes ? [] : WORDS));
    return { from, options };
  };
}
