import { useState } from "react";
import type { Range } from "../components/charts/lines.ts";
import { shortNumber } from "../components/charts/ticks.ts";
import { useHost } from "../hooks/useHost.ts";
import type { Selection } from "../services/host.ts";

/** A picked datum. `x` is where a chart marks it. */
export interface Pick extends Selection {
  x?: number;
}

export function rangeSelection(
  axis: string,
  [low, high]: Range,
  details: Record<string, unknown>,
): Selection {
  return {
    summary: `${axis} ${shortNumber(low, 7)} to ${shortNumber(high, 7)}`,
    details,
  };
}

/** A chart's zoom and picked datum, which go to the assistant together, with what they are `of`. */
export function useZoomAndPick(
  of: Record<string, unknown>,
  describeRange: (range: Range) => Selection,
  firstRange?: Range,
) {
  const host = useHost();
  const [state, setState] = useState<{ range?: Range; pick?: Pick }>({ range: firstRange });
  const change = (next: typeof state) => {
    setState(next);
    const zoom = next.range && describeRange(next.range);
    const summary = [next.pick?.summary, zoom && `zoomed to ${zoom.summary}`]
      .filter(Boolean)
      .join("; ");
    const details = { ...of, picked: next.pick?.details, inView: zoom?.details };
    host.reportSelection(summary ? { summary, details } : undefined);
  };
  return {
    range: state.range,
    rule: state.pick?.x,
    onRange: (range: Range | undefined) => change({ ...state, range }),
    pick: (pick: Pick) => change({ ...state, pick }),
  };
}
