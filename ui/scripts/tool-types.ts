// Writes src/services/tools.generated.ts from the schemas of the built program, so that `tsc`
// fails wherever the page and a tool disagree.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { compile, type JSONSchema } from "json-schema-to-typescript";
import { LABPORT } from "../tests/support/labport.ts";

interface Tool {
  name: string;
  inputSchema: JSONSchema;
  outputSchema?: JSONSchema;
}

async function listTools(folder: string): Promise<Tool[]> {
  const server = spawn(LABPORT, ["serve", "--demo", "--output-dir", folder], {
    env: { XDG_DATA_HOME: folder, XDG_CACHE_HOME: folder, LABPORT_DROP_ENABLED: "true" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const request = { jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta } };
  server.stdin.write(`${JSON.stringify(request)}\n`);
  const [line] = await once(createInterface(server.stdout), "line");
  server.stdin.end();
  await once(server, "exit");
  return JSON.parse(line).result.tools;
}

/** An output schema admits a result or an error. The page throws errors, so this drops that half. */
function onSuccess(schema: JSONSchema = { type: "object" }): JSONSchema {
  const { anyOf, properties, ...rest } = schema;
  if (!properties) return schema;
  const { error: _, ...kept } = properties;
  return { ...rest, properties: kept, required: anyOf?.[0]?.required ?? rest.required };
}

/** Lets an object with no listed keys hold any, and leaves the others closed. */
function openFreeObjects(schema: JSONSchema): JSONSchema {
  return JSON.parse(JSON.stringify(schema), (_key, value) =>
    value?.type === "object" && !value.properties && value.additionalProperties === undefined
      ? { ...value, additionalProperties: true }
      : value,
  );
}

function byName(title: string, tools: Tool[], schemaOf: (tool: Tool) => JSONSchema) {
  const properties = Object.fromEntries(tools.map((tool) => [tool.name, schemaOf(tool)]));
  return compile(
    openFreeObjects({ type: "object", properties, required: Object.keys(properties) }),
    title,
    { bannerComment: "", additionalProperties: false, ignoreMinAndMaxItems: true },
  );
}

const folder = mkdtempSync(join(tmpdir(), "labport-types-"));
const tools = await listTools(folder).finally(() => rmSync(folder, { recursive: true }));
const parts = [
  "// Written by `npm run types`.\n",
  await byName("ToolArguments", tools, (tool) => tool.inputSchema),
  await byName("ToolResults", tools, (tool) => onSuccess(tool.outputSchema)),
];
writeFileSync(new URL("../src/services/tools.generated.ts", import.meta.url), parts.join("\n"));
