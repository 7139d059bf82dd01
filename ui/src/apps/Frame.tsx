// What stands around every view: the wait for the result, its failure, and the selection.

import { Maximize, Minimize, RotateCcw } from "lucide-react";
import { Component, type ReactNode, useState, useSyncExternalStore } from "react";
import { Answer, Failure, Notice } from "../components/Notices.tsx";
import { useTask } from "../hooks/useTask.ts";
import { hrefOf, navigate } from "../services/address.ts";
import { CallError } from "../services/host.ts";
import type { AppHost, AppState } from "./app-host.ts";
import { dataOf, failureOf, isTooLarge, onlyReads, type WireResult } from "./messages.ts";
import { VIEWS, type ViewedTool } from "./views.tsx";

/** A host may pass on a result in a form that a view cannot read. The frame must not go blank. */
class Guard extends Component<{ children: ReactNode }, { failed?: true }> {
  override state: { failed?: true } = {};

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return <Notice tone="danger">This result cannot be shown. The assistant still has it.</Notice>;
  }
}

interface ResultProps {
  tool: ViewedTool;
  args: Record<string, unknown>;
  wire: WireResult;
}

function Result({ tool, args, wire }: ResultProps) {
  const task = useTask(tool, async (tools) => {
    // A plot's result is a picture, which has no structured form.
    const given = tool === "dataframe_plot" ? wire : dataOf(wire);
    if (given) return given;
    if (onlyReads(tool, args)) return tools.call(tool, args as never);
    const hint = "The call is not repeated, as that would make another dataframe.";
    throw new CallError("unreachable", "The host did not pass on the result.", hint);
  });
  const View = VIEWS[tool];
  return (
    <Answer task={task} doing="Reading the result">
      {(result) => <View args={args as never} result={result as never} />}
    </Answer>
  );
}

function SelectionNote({ selection }: { selection: NonNullable<AppState["selection"]> }) {
  const lead = {
    sending: "Selected",
    sent: isTooLarge(selection)
      ? "The assistant is told only this, as the rest is too large"
      : "The assistant will see",
    refused: "This host does not tell the assistant of your selection",
  }[selection.status];
  return (
    <>
      <strong>{lead}:</strong> {selection.summary}
    </>
  );
}

export function Frame({ host, tool }: { host: AppHost; tool: ViewedTool }) {
  const {
    args = {},
    result,
    cancelled,
    selection,
  } = useSyncExternalStore(host.subscribe, host.state);
  const [resets, setResets] = useState(0);
  const [answeredMode, setAnsweredMode] = useState<{ mode: string; context: unknown }>();
  const context = host.app.getHostContext();
  const mode = answeredMode?.context === context ? answeredMode?.mode : context?.displayMode;
  const isFull = mode === "fullscreen";

  if (!result || result.isError) {
    return (
      <main aria-busy={!result && !cancelled}>
        {result ? (
          <Failure error={failureOf(result)} />
        ) : cancelled ? (
          <Notice tone="info">
            The call was cancelled{cancelled.reason ? `: ${cancelled.reason}` : "."}
          </Notice>
        ) : (
          <p className="muted" role="status">
            Waiting for labport…
          </p>
        )}
      </main>
    );
  }

  const reset = () => {
    host.reportSelection();
    navigate(hrefOf(""));
    setResets(resets + 1);
  };
  // A host need not announce the mode that it has granted.
  const switchMode = async () => {
    const { mode } = await host.app.requestDisplayMode({ mode: isFull ? "inline" : "fullscreen" });
    setAnsweredMode({ mode, context: host.app.getHostContext() });
  };
  return (
    <main className="stack tight">
      <Guard key={resets}>
        <Result tool={tool} args={args} wire={result} />
      </Guard>
      <footer className="row small">
        <p role="status" aria-label="Selection">
          {selection && <SelectionNote selection={selection} />}
        </p>
        {selection && (
          <button type="button" className="button quiet" onClick={reset}>
            <RotateCcw aria-hidden /> Reset
          </button>
        )}
        {context?.availableDisplayModes?.includes("fullscreen") && (
          <button type="button" className="button quiet" onClick={switchMode}>
            {isFull ? <Minimize aria-hidden /> : <Maximize aria-hidden />}
            {isFull ? "Leave full screen" : "Full screen"}
          </button>
        )}
      </footer>
    </main>
  );
}
