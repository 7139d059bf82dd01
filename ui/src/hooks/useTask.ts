// Work that calls tools: what a view shows (`useTask`), and what a click does (`useAction`).

import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Progress } from "../services/host.ts";
import { Tools } from "../services/tools.ts";
import { useConnection } from "./useHost.ts";

export interface Work {
  status: "idle" | "running" | "done" | "failed" | "stopped";
  progress?: Progress;
  error?: unknown;
  stop(): void;
}

export interface Task<T> extends Work {
  /** The last good answer. It stays while a newer one is awaited, and if that fails. */
  value?: T;
  /** The value answers an earlier key than the present one. */
  stale: boolean;
  retry(): void;
  /** Runs it again. Its loads, and all later ones of any task, read their sources again. */
  refresh(): void;
}

type State = Omit<Work, "stop">;

/** Runs one piece of work at a time. Nothing is heard of one that was stopped or replaced. */
function useRunner() {
  const { host, dataframes } = useConnection();
  const [state, setState] = useState<State>({ status: "idle" });
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  function start<T>(work: (tools: Tools) => Promise<T>, onDone: (value: T) => void) {
    running.current?.abort();
    running.current = new AbortController();
    const { signal } = running.current;
    let settled = false;
    const update = (next: State) => signal.aborted || settled || setState(next);
    const onProgress = (progress: Progress) => update({ status: "running", progress });
    update({ status: "running" });
    const run = async () => work(new Tools(host, dataframes, { signal, onProgress }));
    run()
      .then(
        (value) => {
          update({ status: "done" });
          if (!signal.aborted) onDone(value);
        },
        (error) => update({ status: "failed", error }),
      )
      .finally(() => {
        settled = true;
      });
  }

  function end(status: "idle" | "stopped") {
    running.current?.abort();
    setState({ status });
  }

  return { state, start, end };
}

/**
 * Runs `work` now, and again whenever `key` changes: any JSON that holds all that the work depends
 * on. With a key of null or undefined it does not run, and has no value.
 */
export function useTask<T>(key: unknown, work: (tools: Tools) => Promise<T>): Task<T> {
  const { dataframes } = useConnection();
  const { state, start, end } = useRunner();
  const wanted = key == null ? undefined : JSON.stringify(key);
  const [answer, setAnswer] = useState<{ key: string; value: T }>();
  const [begun, setBegun] = useState<string>();

  function begin() {
    setBegun(wanted);
    if (wanted !== undefined) return start(work, (value) => setAnswer({ key: wanted, value }));
    end("idle");
    setAnswer(undefined);
  }
  const onKey = useEffectEvent((_key?: string) => begin());
  useEffect(() => onKey(wanted), [wanted]);

  const shown = wanted === undefined ? undefined : answer;
  return {
    // For one render the key is new, and the state is still that of the old one.
    ...(begun === wanted ? state : { status: wanted === undefined ? "idle" : "running" }),
    value: shown?.value,
    stale: shown !== undefined && shown.key !== wanted,
    stop: () => end("stopped"),
    retry: () => begin(),
    refresh() {
      dataframes.forgetLoads();
      begin();
    },
  };
}

export interface Action extends Work {
  /** `onDone` is not called if the work fails, is stopped, or is replaced by a later `run`. */
  run<T>(work: (tools: Tools) => Promise<T>, onDone?: (value: T) => void): void;
  reset(): void;
}

export function useAction(): Action {
  const { state, start, end } = useRunner();
  return {
    ...state,
    run: (work, onDone = () => {}) => start(work, onDone),
    stop: () => end("stopped"),
    reset: () => end("idle"),
  };
}
