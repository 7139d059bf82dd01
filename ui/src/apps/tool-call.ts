// The assistant's call, as a view is given it.

import {
  CallError,
  type ToolArguments,
  type ToolName,
  type ToolResults,
} from "../services/host.ts";
import { sqlName } from "../services/sql.ts";
import type { Tools } from "../services/tools.ts";

export interface ToolCall<Name extends ToolName> {
  args: ToolArguments[Name];
  result: ToolResults[Name];
}

/**
 * The quoted name of a dataframe that the call made. A conversation outlives its dataframes, so
 * this fails if the name has since been given to other rows.
 */
export async function sameDataframe(
  tools: Tools,
  { tableName, createdAt }: { tableName: string; createdAt: string },
): Promise<string> {
  const { tables } = await tools.call("dataframe_describe", { dataframe: tableName });
  if (tables[0]?.provenance?.createdAt !== createdAt) {
    const message = `The dataframe ${tableName} is no longer the one that this call made.`;
    throw new CallError("result_changed", message, "Ask the assistant to load it again.");
  }
  return sqlName(tableName);
}
