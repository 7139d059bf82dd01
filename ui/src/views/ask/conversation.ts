// What the server's routes for Ask give: see src/web/ask_routes.h and src/chat/conversation.h.

import { CallError } from "../../services/host.ts";

export type Json = Record<string, unknown>;

export interface Fault {
  reason: string;
  message: string;
  hint: string;
}

export interface Call {
  id: string;
  tool: string;
  arguments: Json;
  /** False too while it runs. It then has no `error`. */
  ok: boolean;
  result: Json;
  png?: string | null;
  warnings: string[];
  error?: Fault | null;
}

export interface Round {
  text: string;
  calls: Call[];
}

export interface Turn {
  question: string;
  rounds: Round[];
  answer: string;
  warnings: string[];
  unverified_numbers: string[];
  error?: Fault | null;
  not_kept?: Fault;
}

export interface Model {
  destination?: { provider: string; origin: string; model: string; is_this_machine: boolean };
  error?: Fault;
  keeps_conversations: boolean;
}

export interface Summary {
  id: string;
  title: string;
  questions: number;
  savedAt: string;
}

export interface Consent {
  id: string;
  question: string;
}

/** Each has one of these keys. */
export interface AskEvent {
  begun?: { conversation: string };
  text?: string;
  restart?: true;
  call_begun?: Call;
  progress?: { stage: string; done: number; total?: number };
  consent?: Consent;
  call_ended?: Call;
  ended?: { conversation: string; turn: Turn; not_kept?: Fault };
  failed?: Fault;
}

export function errorOf({ reason, message, hint }: Fault): CallError {
  return new CallError(reason, message, hint);
}

/** A question that has no answer yet. */
export interface OpenQuestion {
  /** Absent until the server has named a new one. */
  conversation?: string;
  question: string;
  rounds: Round[];
  /** What the model has said since its last call. */
  text: string;
  progress?: AskEvent["progress"];
  consent?: Consent;
}

export function after(open: OpenQuestion, event: AskEvent): OpenQuestion {
  const { begun, text, restart, call_begun, call_ended, progress, consent } = event;
  if (text) return { ...open, text: open.text + text };
  if (restart) return { ...open, text: "" };
  if (call_begun) {
    return {
      ...open,
      text: "",
      rounds: [...open.rounds, { text: open.text, calls: [call_begun] }],
    };
  }
  if (call_ended) {
    const last = { text: open.rounds.at(-1)?.text ?? "", calls: [call_ended] };
    const rounds = [...open.rounds.slice(0, -1), last];
    return { ...open, rounds, progress: undefined, consent: undefined };
  }
  return { ...open, ...begun, ...(progress && { progress }), ...(consent && { consent }) };
}
