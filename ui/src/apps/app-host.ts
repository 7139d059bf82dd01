// The adapter for MCP Apps: the assistant's host relays each call, and hears what is selected.

import { App } from "@modelcontextprotocol/ext-apps";
import {
  CallError,
  type CallOptions,
  type Host,
  type Selection,
  type ServerInfo,
  type ToolName,
} from "../services/host.ts";
import {
  dataOf,
  failureOf,
  modelContextOf,
  onlyReads,
  READING_TOOLS,
  type WireResult,
} from "./messages.ts";

/** What the host has said of the assistant's call, and what the view has told it. */
export interface AppState {
  args?: Record<string, unknown>;
  result?: WireResult;
  cancelled?: { reason?: string };
  selection?: Selection & { status: "sending" | "sent" | "refused" };
}

// The SDK would give up after a minute, and the person has Stop.
const CALL_TIMEOUT_MS = 3_600_000;

function notHere(what: string): CallError {
  return new CallError("not_offered", `This view cannot ${what}.`, "Ask the assistant to do it.");
}

export class AppHost implements Host {
  readonly embedded = true;
  readonly server: ServerInfo = {
    version: "",
    tools: READING_TOOLS,
    databases: [],
    sample: false,
    shared: false,
    uploadBytes: 0,
  };
  readonly app = new App(
    { name: "labport", version: "1" },
    { availableDisplayModes: ["inline", "fullscreen"] },
  );
  #state: AppState = {};
  readonly #listeners = new Set<() => void>();

  /** The host sends the call's arguments and result once only, as soon as this is done. */
  connect(): Promise<void> {
    const { app } = this;
    app.addEventListener("toolinput", (input) => this.#change({ args: input.arguments }));
    app.addEventListener("toolresult", (result) => this.#change({ result }));
    app.addEventListener("toolcancelled", (cancelled) => this.#change({ cancelled }));
    app.addEventListener("hostcontextchanged", () => this.#change({}));
    return app.connect();
  }

  readonly state = (): AppState => this.#state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  async callTool(name: ToolName, args: object, options: CallOptions = {}): Promise<never> {
    if (!onlyReads(name, args)) throw notHere("change or keep anything");
    if (!this.app.getHostCapabilities()?.serverTools) throw notHere("read more data in this host");
    const { signal, onProgress } = options;
    const result = await this.app
      .callServerTool(
        { name, arguments: { ...args } },
        {
          signal,
          timeout: CALL_TIMEOUT_MS,
          onprogress: ({ progress, total }) => onProgress?.({ done: progress, total }),
        },
      )
      .catch((error: Error) => {
        signal?.throwIfAborted();
        throw new CallError("unreachable", `The host did not reach labport: ${error.message}`);
      });
    if (result.isError) throw failureOf(result);
    // A figure's result is its picture and text.
    const data = name === "dataframe_plot" ? result : dataOf(result);
    if (!data) throw new CallError("unreachable", "The host passed on no result that can be read.");
    return data as never;
  }

  /** Each selection replaces the last. None withdraws it. */
  reportSelection(selection?: Selection): void {
    const takes = this.app.getHostCapabilities()?.updateModelContext;
    const shown: AppState["selection"] = selection && {
      ...selection,
      status: takes ? "sending" : "refused",
    };
    this.#change({ selection: shown });
    if (!takes) return;
    const context = selection && modelContextOf(selection);
    const settle = (status: "sent" | "refused") =>
      shown && this.#state.selection === shown && this.#change({ selection: { ...shown, status } });
    this.app
      .updateModelContext({
        content: context ? [{ type: "text", text: context.text }] : [],
        structuredContent: takes.structuredContent && context?.data,
      })
      .then(
        () => settle("sent"),
        () => settle("refused"),
      );
  }

  saveFile(): Promise<never> {
    return Promise.reject(notHere("save a file"));
  }

  upload(): Promise<never> {
    return Promise.reject(notHere("take a file"));
  }

  #change(changes: AppState): void {
    this.#state = { ...this.#state, ...changes };
    for (const listener of this.#listeners) listener();
  }
}
