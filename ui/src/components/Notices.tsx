// What stands in for an answer, or beside one: caveats, and empty, working and failed states.

import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Task, Work } from "../hooks/useTask.ts";
import { explain, inPageWords } from "../services/advice.ts";
import { type Caveats as CaveatKeys, hasCaveats, mergeCaveats } from "../services/caveats.ts";
import { countOf } from "../services/format.ts";
import { failedWith } from "../services/host.ts";

const ICONS = { info: Info, good: CircleCheck, warning: TriangleAlert, danger: CircleAlert };
const ROLES = { info: "status", good: "status", warning: "note", danger: "alert" };

export function Notice({ tone, children }: { tone: keyof typeof ICONS; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={ROLES[tone]}>
      <Icon aria-hidden />
      <div>{children}</div>
    </div>
  );
}

/** The warnings of some results or handles. Put it beside the numbers that they concern. */
export function Caveats({ of }: { of: CaveatKeys | undefined | (CaveatKeys | undefined)[] }) {
  const caveats = mergeCaveats(...[of].flat());
  if (!hasCaveats(caveats)) return null;
  const lines = (caveats.warnings ?? []).map((warning) => (
    <p key={warning}>{inPageWords(warning)}</p>
  ));
  const more = lines.length > 4 ? lines.splice(3) : [];
  return (
    <Notice tone="warning">
      {caveats.incomplete && <strong>Incomplete: some rows of the source are missing.</strong>}
      {lines}
      {more.length > 0 && (
        <details>
          <summary>{countOf(more.length, "more warning")}</summary>
          {more}
        </details>
      )}
    </Notice>
  );
}

/** Says that there is nothing, and in `children` what to do about it. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Failure({ error, children }: { error: unknown; children?: ReactNode }) {
  const { message, advice } = explain(error);
  return (
    <Notice tone="danger">
      <p>{message}</p>
      {advice && <p className="muted">{advice}</p>}
      {children}
    </Notice>
  );
}

/** Progress with a way to stop, or why the work ended early. `doing` is as "Reading the runs". */
export function WorkStatus({
  work,
  doing,
  children,
}: {
  work: Work;
  doing: string;
  /** Shown with a failure or a stop. */
  children?: ReactNode;
}) {
  if (work.status === "failed") return <Failure error={work.error}>{children}</Failure>;
  if (work.status === "stopped") {
    return (
      <Notice tone="info">
        <p>Stopped.</p>
        {children}
      </Notice>
    );
  }
  if (work.status !== "running") return null;
  const { done = 0, total } = work.progress ?? {};
  return (
    <div className="working row" role="status">
      <span>{doing}…</span>
      <progress aria-label={doing} value={total ? done / total : undefined} />
      <button type="button" className="button quiet" onClick={work.stop}>
        Stop
      </button>
    </div>
  );
}

/**
 * Shows a task's value, with its progress or failure. The last good value stays, marked as earlier,
 * so `children` should draw from the value alone and not from the address.
 */
export function Answer<T>({
  task,
  doing,
  children,
}: {
  task: Task<T>;
  doing: string;
  children: (value: T) => ReactNode;
}) {
  const { value, status } = task;
  const running = status === "running";
  return (
    <div className={`answer stack ${value === undefined ? "" : "has-value"}`} aria-busy={running}>
      <WorkStatus work={task} doing={doing}>
        {value !== undefined && <p className="muted">The earlier result is still shown.</p>}
        {!failedWith(task.error, "sql_rejected", "invalid_arguments", "cannot_plot") && (
          <button type="button" className="button" onClick={task.retry}>
            Try again
          </button>
        )}
      </WorkStatus>
      {value !== undefined && (
        <div className={`stack ${running ? "stale" : ""}`}>{children(value)}</div>
      )}
    </div>
  );
}
