import { useMemo } from "react";
import type { Line, LinePoint, Range } from "./lines.ts";
import { TraceChart } from "./TraceChart.tsx";
import { shortNumber } from "./ticks.ts";

export interface Peaks {
  /** Ascending. */
  x: readonly number[];
  y: readonly (number | null)[];
}

interface Props {
  label: string;
  peaks: Peaks;
  /** A profile spectrum is a line, and any other is sticks. */
  profile: boolean;
  /** Where ions were chosen for fragmentation. */
  precursors?: Peaks | undefined;
  xLabel?: string;
  range: Range | undefined;
  onRange(range: Range | undefined): void;
  onPickPeak?: (mz: number) => void;
  /** Given the place in `precursors`. */
  onPickPrecursor?: (index: number) => void;
  /** An m/z to mark. */
  rule?: number | undefined;
}

const mzText = (mz: number) => mz.toFixed(4);

export function SpectrumChart(props: Props) {
  const { peaks, profile, precursors, xLabel = "m/z", onPickPeak, onPickPrecursor } = props;
  const lines = useMemo(() => {
    const all: Line[] = [{ ...peaks, key: "peaks", label: "", kind: profile ? "line" : "stick" }];
    if (precursors?.x.length) {
      all.push({ ...precursors, key: "precursors", label: "Fragmented", kind: "marks", series: 1 });
    }
    return all;
  }, [peaks, profile, precursors]);
  const describe = ({ line, x, y }: LinePoint) =>
    line.kind === "marks"
      ? `Precursor m/z ${mzText(x)}\nOpens its fragments`
      : `${xLabel} ${mzText(x)}\nIntensity ${shortNumber(y)}`;
  return (
    <TraceChart
      label={props.label}
      lines={lines}
      xLabel={xLabel}
      yLabel="Intensity"
      range={props.range}
      onRange={props.onRange}
      onPick={({ line, index, x }) =>
        line.kind === "marks" ? onPickPrecursor?.(index) : onPickPeak?.(x)
      }
      describe={describe}
      stickLabel={mzText}
      rule={props.rule}
      height={280}
      fromZero
    />
  );
}
