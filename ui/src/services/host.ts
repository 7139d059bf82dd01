// All that a view knows of the world outside it. `http-host.ts` is the adapter for MCP over HTTP,
// and `apps/app-host.ts` the one for MCP Apps.

import type { Caveats } from "./caveats.ts";
import type { ToolArguments, ToolResults } from "./tools.generated.ts";

export type { ToolArguments, ToolResults };
export type ToolName = keyof ToolArguments;

export interface Progress {
  done: number;
  total?: number;
  message?: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** For `load_table`: the id of the dropped file that `file` names. */
  upload?: string;
}

/** What the person has picked, for a host that passes it on to an assistant. */
export interface Selection {
  summary: string;
  details?: Record<string, unknown>;
}

export type ExportFormat = ToolArguments["dataframe_export"]["format"];

export type FileToSave =
  { name: string; content: Blob } | { name: string; dataframe: string; format: ExportFormat };

/** What this server offers to this person. */
export interface ServerInfo {
  version: string;
  tools: string[];
  /** The aliases of the breeding databases that the operator named, one for each server. */
  databases: string[];
  /** Whether the sources are labport's synthetic sample. */
  sample: boolean;
  /** Strangers share the workspace, so nothing can be listed or saved. */
  shared: boolean;
  /** Who signed in, on a shared server. */
  user?: string;
  uploadBytes: number;
}

export interface Host {
  readonly server: ServerInfo;
  /** The view is inside an assistant, which has no other view to open and takes no files. */
  readonly embedded?: boolean;
  /** Rejects with a `CallError`, or with the signal's reason. */
  callTool<Name extends ToolName>(
    name: Name,
    args: ToolArguments[Name],
    options?: CallOptions,
  ): Promise<ToolResults[Name]>;
  /** Replaces the last selection. With none, nothing is selected. */
  reportSelection(selection?: Selection): void;
  /** Hands the person a file. Gives the caveats of an export. */
  saveFile(file: FileToSave, options?: CallOptions): Promise<Caveats>;
  /** Sends a dropped file to the server, and gives its id. */
  upload(file: File, options?: CallOptions): Promise<string>;
  /** For Ask, which only the page has: one signed-in request to a path under `page/`. */
  request?<T>(
    path: string,
    init: RequestInit & { signal?: AbortSignal },
    read: (response: Response) => Promise<T>,
  ): Promise<T>;
}

/** A failure with one of the reasons of docs/errors.md, or `unreachable`. */
export class CallError extends Error {
  readonly reason: string;
  readonly hint: string;
  readonly data: Record<string, unknown>;

  constructor(reason: string, message: string, hint = "", data: Record<string, unknown> = {}) {
    super(message);
    this.reason = reason;
    this.hint = hint;
    this.data = data;
  }
}

export function failedWith(error: unknown, ...reasons: string[]): error is CallError {
  return error instanceof CallError && reasons.includes(error.reason);
}
