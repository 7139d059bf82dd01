// Where in a query an error lies.

import { CallError } from "../../services/host.ts";
import { sqlTokens } from "../../services/sql.ts";

export interface Place {
  from: number;
  to: number;
  /** Both count from 1. */
  line: number;
  column: number;
}

/** DuckDB quotes the line, cut with "..." if it is long, and puts a caret below the place. */
const EXCERPT = /^(LINE (\d+): )(.*)\n( *)\^$/m;

/** The message without DuckDB's excerpt, which the editor's own mark replaces. */
export function withoutExcerpt(message: string): string {
  return message
    .replace(EXCERPT, "")
    .replace(/^(Binder|Catalog|Conversion|Invalid Input) Error: /, "")
    .replace(/^There is no dataframe (".*?"\.).*/s, "There is no table $1")
    .replace(/^Candidate bindings:/m, "Did you mean:")
    .replace(/\n{2,}/g, "\n")
    .trim();
}

function offsetOfExcerpt(sql: string, message: string): number | undefined {
  const [, label = "", number, excerpt = "", spaces = ""] = message.match(EXCERPT) ?? [];
  const lines = sql.split("\n");
  const cut = excerpt.startsWith("...") ? 3 : 0;
  const start = lines[Number(number) - 1]?.indexOf(excerpt.slice(cut).replace(/\.\.\.$/, ""));
  if (start === undefined || start < 0) return undefined;
  const lineStart = lines.slice(0, Number(number) - 1).join("").length + Number(number) - 1;
  return lineStart + start + spaces.length - label.length - cut;
}

export function placeOfError(sql: string, error: unknown): Place | undefined {
  if (!(error instanceof CallError)) return undefined;
  const isAboutSql = error.reason === "sql_rejected" || error.reason === "missing_table";
  if (!isAboutSql && !EXCERPT.test(error.message)) return undefined;
  const tokens = sqlTokens(sql);
  const { position } = error.data;
  const offset =
    typeof position === "number"
      ? [...sql].slice(0, position).join("").length
      : offsetOfExcerpt(sql, error.message);
  // The caret counts wide letters twice, so the name that the message quotes has the last word.
  const bare = (text: string) => text.replaceAll('"', "").toLowerCase();
  const quoted = bare(error.message.split("\n")[0]?.match(/"(.+?)"(?!")/)?.[1] ?? "");
  const named = tokens.filter(({ text }) => quoted !== "" && bare(text) === quoted);
  const distance = ({ at }: { at: number }) => Math.abs(at - (offset ?? 0));
  const token =
    named.toSorted((one, other) => distance(one) - distance(other))[0] ??
    (offset === undefined
      ? undefined
      : (tokens.find(({ at, text }) => at + text.length > offset) ?? tokens.at(-1)));
  if (!token) return undefined;
  const before = sql.slice(0, token.at).split("\n");
  return {
    from: token.at,
    to: token.at + token.text.length,
    line: before.length,
    column: [...(before.at(-1) ?? "")].length + 1,
  };
}
