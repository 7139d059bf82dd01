// The state of Ask. It outlives the view, so that an answer goes on while a table is looked at.

import { createParser } from "eventsource-parser";
import { CallError, failedWith, type Host } from "../../services/host.ts";
import {
  type AskEvent,
  after,
  errorOf,
  type Model,
  type OpenQuestion,
  type Summary,
  type Turn,
} from "./conversation.ts";

export interface ChatState {
  /** Of the conversations that have been opened, by id. */
  turns: ReadonlyMap<string, Turn[]>;
  open?: OpenQuestion;
  /** The last question, if it was refused or its stream broke. */
  lost?: { conversation?: string; question: string; error: unknown };
  /** Grows whenever the list of conversations may have changed. */
  changes: number;
}

const HEADERS = { "Content-Type": "application/json" };

async function readEvents(response: Response, onEvent: (event: AskEvent) => void): Promise<void> {
  const parser = createParser({ onEvent: ({ data }) => onEvent(JSON.parse(data)) });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) {
    parser.feed(part.value);
  }
}

export class Chat {
  static readonly #ofHost = new WeakMap<Host, Chat>();

  static of(host: Host): Chat {
    const chat = Chat.#ofHost.get(host) ?? new Chat(host);
    Chat.#ofHost.set(host, chat);
    return chat;
  }

  readonly #request: NonNullable<Host["request"]>;
  readonly #listeners = new Set<() => void>();
  #state: ChatState = { turns: new Map(), changes: 0 };
  #asking?: AbortController;

  private constructor(host: Host) {
    if (!host.request) throw new Error("Ask works only on labport's own page.");
    this.#request = host.request;
  }

  state = () => this.#state;

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  model(): Promise<Model> {
    return this.#fetch("model");
  }

  async list(): Promise<Summary[]> {
    return (await this.#fetch<{ conversations: Summary[] }>("conversations")).conversations;
  }

  /** Reads a conversation into `turns`. */
  async load(id: string): Promise<void> {
    if (this.#state.open?.conversation === id) return;
    const { turns } = await this.#fetch<{ turns: Turn[] }>(pathOf(id));
    this.#change({ turns: new Map(this.#state.turns).set(id, turns) });
  }

  async remove(id: string): Promise<void> {
    await this.#fetch(pathOf(id), { method: "DELETE" });
    const turns = new Map(this.#state.turns);
    turns.delete(id);
    this.#change({ turns, changes: this.#state.changes + 1 });
  }

  /** `onNamed` hears the conversation's id once the question is taken, and again if it changes. */
  async ask(question: string, conversation: string | undefined, onNamed: (id: string) => void) {
    if (this.#state.open) return;
    const earlier = this.#state.turns.get(conversation ?? "") ?? [];
    this.#change({ open: { conversation, question, rounds: [], text: "" }, lost: undefined });
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    let id = conversation;
    let last: AskEvent = {};
    const onEvent = (event: AskEvent) => {
      last = event.ended || event.failed ? event : last;
      this.#change({ open: this.#state.open && after(this.#state.open, event) });
      if (!event.begun) return;
      id = event.begun.conversation;
      onNamed(id);
    };
    const ending: Partial<ChatState> = { open: undefined };
    try {
      const body = JSON.stringify({ question, conversation });
      const init = { method: "POST", headers: HEADERS, body, signal };
      await this.#request("page/ask", init, (response) => readEvents(response, onEvent));
      if (!last.ended) {
        throw last.failed
          ? errorOf(last.failed)
          : new CallError("unreachable", "The answer broke off.", "Ask again.");
      }
      const { turn, not_kept } = last.ended;
      const turns = [...earlier, { ...turn, not_kept }];
      ending.turns = new Map(this.#state.turns).set(last.ended.conversation, turns);
    } catch (error) {
      if (!signal.aborted) ending.lost = { conversation: id, question, error };
    }
    this.#change({ ...ending, changes: this.#state.changes + 1 });
    if (last.ended && last.ended.conversation !== id) onNamed(last.ended.conversation);
  }

  /** The server then ends the turn, with the calls made so far. Failing that, this hangs up. */
  async stop(): Promise<void> {
    const asking = this.#asking;
    const conversation = this.#state.open?.conversation;
    if (!conversation) return asking?.abort();
    await this.#post("stop", { conversation }).catch((error) => {
      if (!failedWith(error, "question_not_waiting")) asking?.abort();
    });
  }

  async consent(id: string, agrees: boolean): Promise<void> {
    await this.#post("consent", { id, agrees });
    const { open } = this.#state;
    if (open?.consent?.id === id) this.#change({ open: { ...open, consent: undefined } });
  }

  #fetch<T>(path: string, init: { method?: string; headers?: HeadersInit; body?: string } = {}) {
    return this.#request<T>(`page/${path}`, init, (response) => response.json());
  }

  #post(path: string, body: object) {
    return this.#fetch(path, { method: "POST", headers: HEADERS, body: JSON.stringify(body) });
  }

  #change(changes: Partial<ChatState>): void {
    this.#state = { ...this.#state, ...changes };
    for (const listener of this.#listeners) listener();
  }
}

function pathOf(id: string): string {
  return `conversation?id=${encodeURIComponent(id)}`;
}
