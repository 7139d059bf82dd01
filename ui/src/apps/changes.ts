// Whether a query or a figure still gives what it gave the assistant.

import type { ToolArguments } from "../services/host.ts";
import type { Row } from "../services/row-pages.ts";
import type { Tools } from "../services/tools.ts";
import type { WireResult } from "./messages.ts";
import type { ToolCall } from "./tool-call.ts";

// A parallel sum differs in its last digits from run to run.
function keyOf(row: Row): string {
  return JSON.stringify(row, (_, value) =>
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(9)) : value,
  );
}

/** In any order. */
function holdsAll(rows: readonly Row[], wanted: readonly Row[]): boolean {
  const held = Map.groupBy(rows, keyOf);
  return wanted.every((row) => held.get(keyOf(row))?.pop() !== undefined);
}

/** Whether some of the assistant's rows are gone. `now` is the query's result, perhaps in part. */
export async function rowsDiffer(
  tools: Tools,
  sql: string,
  given: readonly Row[],
  now: ToolCall<"dataframe_query">["result"],
): Promise<boolean> {
  if (holdsAll(now.rows, given)) return false;
  if (now.rows.length === now.rowCount) return true;
  // A sort may have moved them past the rows that are shown.
  const rowLimit = Math.max(now.rows.length, given.length);
  return !holdsAll((await tools.call("dataframe_query", { sql, rowLimit })).rows, given);
}

const pictureOf = (result: WireResult) =>
  result.content?.find(({ type }) => type === "image")?.data;

/** Draws the figure again, without saving it. False if the host passed on no picture. */
export async function pictureDiffers(
  tools: Tools,
  { filename, format, ...figure }: ToolArguments["dataframe_plot"],
  given: WireResult,
): Promise<boolean> {
  if (!pictureOf(given)) return false;
  // The reply to a call that saved a file has a PNG.
  const now = await tools.call("dataframe_plot", filename ? figure : { ...figure, format });
  return pictureOf(now as WireResult) !== pictureOf(given);
}
