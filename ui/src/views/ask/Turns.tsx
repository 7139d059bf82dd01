import type { ReactNode } from "react";
import { Failure, Notice } from "../../components/Notices.tsx";
import { useAction } from "../../hooks/useTask.ts";
import { CallView } from "./CallView.tsx";
import type { Chat } from "./chat.ts";
import {
  type Call,
  type Consent,
  errorOf,
  type OpenQuestion,
  type Round,
  type Turn,
} from "./conversation.ts";
import { Markdown } from "./Markdown.tsx";

export function callsOf(rounds: readonly Round[]): Call[] {
  return rounds.flatMap(({ calls }) => calls);
}

export function Exchange({ question, children }: { question: string; children: ReactNode }) {
  return (
    <article className="card turn">
      <h2>{question}</h2>
      {children}
    </article>
  );
}

interface CallsProps {
  calls: readonly Call[];
  all: readonly Call[];
  isOpen: (call: Call) => boolean;
}

function Calls({ calls, all, isOpen }: CallsProps) {
  if (calls.length === 0) return null;
  return (
    <div className="calls">
      <h3 className="muted small">The model's calls</h3>
      {[...calls.entries()].map(([place, call]) => (
        <CallView key={place} call={call} all={all} isOpen={isOpen(call)} />
      ))}
    </div>
  );
}

interface TurnProps {
  turn: Turn;
  all: readonly Call[];
  /** Shown with a failure. */
  wayOn: ReactNode;
}

export function EndedTurn({ turn, all, wayOn }: TurnProps) {
  const { error, warnings, unverified_numbers: unverified, not_kept } = turn;
  const calls = callsOf(turn.rounds);
  const last = calls.findLast(({ ok, png }) => ok && !png);
  return (
    <Exchange question={turn.question}>
      {warnings.length > 0 && (
        <Notice tone="warning">
          <strong>labport warns, whatever the answer says:</strong>
          {warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
      {turn.answer && <Markdown text={turn.answer} unverified={unverified} />}
      {unverified.length > 0 && (
        <Notice tone="warning">
          <p>No result holds the marked numbers, so check them: {unverified.join("; ")}.</p>
        </Notice>
      )}
      {error?.reason === "cancelled" ? (
        <Notice tone="info">
          <p>Stopped.</p>
          {wayOn}
        </Notice>
      ) : (
        error && <Failure error={errorOf(error)}>{wayOn}</Failure>
      )}
      {not_kept && (
        <Notice tone="warning">
          <p>This answer is not kept. {not_kept.message}</p>
          <p className="muted">{not_kept.hint}</p>
        </Notice>
      )}
      {!error && calls.length === 0 && (
        <p className="muted small">The model ran nothing for this answer.</p>
      )}
      <Calls calls={calls} all={all} isOpen={(call) => call === last || Boolean(call.png)} />
    </Exchange>
  );
}

/** It takes no focus, so that a key meant for the next question cannot allow anything. */
function ConsentForm({ chat, consent }: { chat: Chat; consent: Consent }) {
  const reply = useAction();
  const button = (label: string, agrees: boolean) => (
    <button
      type="button"
      className="button"
      disabled={reply.status === "running"}
      onClick={() => reply.run(() => chat.consent(consent.id, agrees))}
    >
      {label}
    </button>
  );
  return (
    <div className="consent stack tight" role="alert">
      <strong>The model needs your consent</strong>
      <p>{consent.question}</p>
      <div className="row">
        {button("Refuse", false)}
        {button("Allow once", true)}
      </div>
      {reply.status === "failed" && <Failure error={reply.error} />}
    </div>
  );
}

interface OpenProps {
  chat: Chat;
  open: OpenQuestion;
  earlier: readonly Call[];
}

export function OpenTurn({ chat, open, earlier }: OpenProps) {
  const { consent, progress, text } = open;
  const calls = callsOf(open.rounds);
  const running = calls.find(({ ok, error }) => !ok && !error);
  const doing = running
    ? `Running ${running.tool}`
    : text
      ? "Writing. Its numbers are checked at the end"
      : "Waiting for the model";
  return (
    <Exchange question={open.question}>
      <Calls
        calls={calls}
        all={[...earlier, ...calls]}
        isOpen={(call) => call === running && consent !== undefined}
      />
      {text && <Markdown text={text} />}
      {consent ? (
        <ConsentForm key={consent.id} chat={chat} consent={consent} />
      ) : (
        <div className="row muted" role="status">
          <progress
            aria-label={doing}
            value={progress?.total ? progress.done / progress.total : undefined}
          />
          {doing}…
        </div>
      )}
    </Exchange>
  );
}
