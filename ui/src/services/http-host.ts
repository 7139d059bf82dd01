// The host of the page itself: MCP 2026-07-28 over HTTP, and the paths under `page/` for files.

import { createParser } from "eventsource-parser";
import type { Caveats } from "./caveats.ts";
import { formatBytes } from "./format.ts";
import { CallError, type CallOptions, type Host, type ServerInfo } from "./host.ts";

export interface Credentials {
  /** The bearer token, if the server needs one. */
  token(): Promise<string | undefined>;
  /** Hears that the server has refused it. */
  onRefused(error: CallError): void;
}

interface WireError {
  message: string;
  data?: { reason?: string; recovery?: { hint?: string } };
}

const REVISION = "2026-07-28";
const FILE_TOOLS = "page/tools";

function errorOf({ message, data = {} }: WireError): CallError {
  return new CallError(data.reason ?? "internal_error", message, data.recovery?.hint, data);
}

function unreachable(): CallError {
  const hint = "Check that labport is still running, then try again. Nothing here is lost.";
  return new CallError("unreachable", "labport does not answer.", hint);
}

/** Turns a broken connection into `unreachable`, at any point of a request. */
async function overNetwork<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof CallError ? error : unreachable();
  }
}

/** Sends one request, and reads a successful response with `read`. */
export function request<T>(
  path: string,
  init: RequestInit & { signal?: AbortSignal },
  read: (response: Response) => Promise<T>,
  credentials?: Credentials,
): Promise<T> {
  return overNetwork(init.signal, async () => {
    const headers = new Headers(init.headers);
    const token = await credentials?.token();
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const response = await fetch(path, { ...init, headers });
    if (response.ok) return read(response);
    const error = errorOf((await response.json()).error);
    if (response.status === 401) credentials?.onRefused(error);
    throw error;
  });
}

/** The reply to a call, which comes alone or at the end of a stream of progress. */
async function readReply(response: Response, onProgress: CallOptions["onProgress"]) {
  if (!response.body || response.headers.get("Content-Type") !== "text/event-stream") {
    return response.json();
  }
  let reply: unknown;
  const parser = createParser({
    onEvent: ({ data }) => {
      const message = JSON.parse(data);
      if ("id" in message) reply = message;
      if (message.method !== "notifications/progress") return;
      const { progress: done, total, message: stage } = message.params;
      onProgress?.({ done, total, message: stage });
    },
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    parser.feed(part.value);
  }
  if (!reply) throw unreachable();
  return reply;
}

function offerDownload(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** `endpoint` is the path of MCP, relative to the page. */
export async function connectOverHttp(endpoint: string, credentials: Credentials): Promise<Host> {
  const asJson = (response: Response) => response.json();
  const server: ServerInfo & { pieceBytes: number } = await request(
    "page/session",
    {},
    asJson,
    credentials,
  );

  async function callAt(path: string, name: string, args: object, options: CallOptions) {
    const _meta = {
      progressToken: 1,
      "io.modelcontextprotocol/protocolVersion": REVISION,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const params = { name, arguments: args, _meta };
    const init = {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        Accept: "application/json, text/event-stream",
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": name,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
      signal: options.signal, // Closing the connection cancels the call.
      keepalive: name === "dataframe_drop", // A page that closes still frees its tables.
    };
    const read = (response: Response) => readReply(response, options.onProgress);
    const { result, error } = await request(path, init, read, credentials);
    if (error) throw errorOf(error);
    if (result.isError) {
      throw errorOf(result.structuredContent?.error ?? { message: result.content[0].text });
    }
    return result.structuredContent;
  }

  return {
    server,

    callTool(name, args, options = {}) {
      const { upload } = options;
      if (upload) return callAt(FILE_TOOLS, name, { ...args, upload }, options);
      return callAt(endpoint, name, args, options);
    },

    request: (path, init, read) => request(path, init, read, credentials),

    reportSelection() {}, // No assistant is watching this page.

    async saveFile(file, options = {}): Promise<Caveats> {
      if ("content" in file) {
        offerDownload(file.name, file.content);
        return {};
      }
      const { name, ...args } = file;
      const exported = await callAt(FILE_TOOLS, "dataframe_export", args, options);
      const { id, sizeBytes: total, warnings, incomplete } = exported;
      const pieces: Blob[] = [];
      let done = 0;
      do {
        const path = `page/download?id=${id}&offset=${done}`;
        const init = { signal: options.signal };
        const piece = await request(path, init, (response) => response.blob(), credentials);
        pieces.push(piece);
        done += piece.size;
        options.onProgress?.({ done, total, message: "downloading" });
      } while (done < total);
      offerDownload(name, new Blob(pieces));
      return { warnings, incomplete };
    },

    async upload(file, options = {}) {
      if (file.size > server.uploadBytes) {
        throw new CallError(
          "upload_too_large",
          `${file.name} has ${formatBytes(file.size)}, and a dropped file may have ${formatBytes(server.uploadBytes)}.`,
          "Put it in labport's data folder, or raise LABPORT_MAX_UPLOAD_BYTES.",
        );
      }
      const { signal } = options;
      const path = `page/upload?name=${encodeURIComponent(file.name)}&size=${file.size}`;
      const { id } = await request(path, { method: "POST", signal }, asJson, credentials);
      for (let done = 0; done < file.size; done += server.pieceBytes) {
        options.onProgress?.({ done, total: file.size, message: "sending the file" });
        // Read apart from sending, so that a folder or a vanished file is not blamed on the server.
        const body = await file.slice(done, done + server.pieceBytes).arrayBuffer();
        const init = { method: "POST", body, signal };
        await request(`page/piece?id=${id}&offset=${done}`, init, async () => {}, credentials);
      }
      return id;
    },
  };
}
