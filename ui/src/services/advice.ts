import { CallError } from "./host.ts";

const LOST =
  "Check its name in Data's list of tables. If it was a working table, it has expired or labport has restarted. Load it again from its source, and save the tables that you want to keep.";

/** Advice for a person at the page, where the server's own is about tools and their arguments. */
const ADVICE: Record<string, string> = {
  missing_table: LOST,
  dataframe_not_found: LOST,
  dataframe_lost: LOST,
  sql_rejected: "",
  unknown_alias: "Choose one of the databases on Home.",
  conversation_not_found:
    "It has been deleted, is someone else's, or was not kept. Begin a new conversation.",
  file_not_found: "It may have been moved or renamed. Choose it again from the list.",
};

/** What the page calls each option of `load_table`. */
export const FILE_OPTION_LABELS = {
  sheet: "Sheet",
  encoding: "Encoding",
  date_format: "Date format",
  century: "First year of two-digit years",
  decimal_mark: "Decimal mark",
  header: "First row is a header",
  skip_rows: "Rows above the header",
  text_columns: "Columns to keep as text",
  missing: "Marks for missing values",
  keep_totals: "Keep rows of totals",
  keep_ragged_rows: "Keep rows of the wrong length",
  strip_apostrophes: "Remove apostrophes before formulas",
};

const FILE_OPTION = new RegExp(
  `(?:([Pp])ass ([^.\`]{0,40}))?\`(${Object.keys(FILE_OPTION_LABELS).join("|")})\`( as (?:true|false))?`,
  "g",
);

/** Turns "Pass `date_format`" into the words of the control that does it. */
export function inPageWords(text: string): string {
  return text.replace(FILE_OPTION, (_all, pass, between, option, answer) => {
    const verb = pass ? `${pass === "P" ? "Set" : "set"} ${between}` : "";
    const label = FILE_OPTION_LABELS[option as keyof typeof FILE_OPTION_LABELS];
    return `${verb}“${label}”${answer ? (answer.endsWith("true") ? " to Yes" : " to No") : ""}`;
  });
}

export function explain(error: unknown): { message: string; advice: string } {
  if (error instanceof CallError) {
    const advice = ADVICE[error.reason] ?? error.hint;
    return { message: inPageWords(error.message), advice: inPageWords(advice) };
  }
  const message = error instanceof Error ? error.message : String(error);
  return { message, advice: "Try again, or reload the page." };
}
