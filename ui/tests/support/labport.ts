// Runs the built program for a test or a benchmark.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const REPOSITORY = join(import.meta.dirname, "../../..");
export const LABPORT = join(
  process.env.LABPORT_BUILD ?? join(REPOSITORY, "build/release"),
  "labport",
);
/** The public data, which a clone does not have. */
export const SHARED = process.env.LABPORT_SHARED ?? join(REPOSITORY, "../shared");

export interface Labport {
  /** The address to open, with the token if there is one. */
  url: string;
  origin: string;
  token?: string;
  /** All that it has written to standard error. */
  log(): string;
  /** Calls a tool without the page, and gives its structured result. */
  // biome-ignore lint/suspicious/noExplicitAny: a test reads whatever keys it checks.
  call(name: string, args: object): Promise<any>;
  stop(): Promise<void>;
}

/** Keeps all that labport stores in `home`, and keeps it from any public server. */
export function environmentOf(home: string) {
  return {
    XDG_DATA_HOME: join(home, "data"),
    XDG_CACHE_HOME: join(home, "cache"),
    BRAPI_BUILTIN_ALIASES_DISABLED:
      "bti-cassava,bti-sweetpotato,bti-breedbase-demo,t3-wheat,t3-oat,t3-barley",
  };
}

/** Starts `labport ui ARGS` on a free port, or with `serve` first in ARGS, that command. */
export async function startLabport(
  args: string[],
  env: Record<string, string> = {},
): Promise<Labport> {
  const home = mkdtempSync(join(tmpdir(), "labport-page-"));
  const serves = args[0] === "serve";
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(LABPORT, serves ? args : ["ui", "--no-open", ...port, ...args], {
    env: { ...environmentOf(home), ...env },
  });
  const exited = once(child, "exit");
  let log = "";
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).once("line", resolve);
    createInterface(child.stderr).on("line", (line) => {
      log += `${line}\n`;
      if (serves && line.includes('"listening"')) resolve(new URL("/", JSON.parse(line).url).href);
    });
    child.once("close", () => reject(new Error(`labport did not start: ${log}`)));
  });
  const { origin, hash } = new URL(url);
  const token = hash.split("=")[1];

  return {
    url,
    origin,
    token,
    log: () => log,
    async call(name, args) {
      const _meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
      };
      const params = { name, arguments: args, _meta };
      const response = await fetch(`${origin}/mcp`, {
        method: "POST",
        headers: {
          "Content-Type": "application/json",
          "MCP-Protocol-Version": "2026-07-28",
          "Mcp-Method": "tools/call",
          "Mcp-Name": name,
          ...(token && { Authorization: `Bearer ${token}` }),
        },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
      });
      const { result, error } = await response.json();
      if (error || result.isError) throw new Error(error?.message ?? result.content[0].text);
      return result.structuredContent;
    },
    async stop() {
      child.kill();
      await exited;
      rmSync(home, { recursive: true, force: true });
    },
  };
}
