// The runs' traces overlaid, and the way from a point on one to its spectrum.

import { type ReactNode, useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import type { LinePoint } from "../../components/charts/lines.ts";
import { MOST_LINES } from "../../components/charts/reduce.ts";
import { TraceChart } from "../../components/charts/TraceChart.tsx";
import { shortNumber } from "../../components/charts/ticks.ts";
import { CheckField, SelectField } from "../../components/Fields.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import { Answer, Caveats, Empty, Notice, WorkStatus } from "../../components/Notices.tsx";
import { QueryTable } from "../../components/QueryTable.tsx";
import { Tabs } from "../../components/Tabs.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useAction, useTask } from "../../hooks/useTask.ts";
import type { Params } from "../../services/address.ts";
import { countOf, formatCount, someOf } from "../../services/format.ts";
import { sqlValue } from "../../services/sql.ts";
import { type Batch, nameOf } from "./batch.ts";
import { MzForm, windowOf } from "./MzForm.tsx";
import { openScans, pickedRuns, rangeOf, rangeText, scanParams } from "./params.ts";
import {
  FRAGMENTATIONS,
  fetchTraces,
  MOST_FRAGMENTATIONS,
  type Signal,
  scanAt,
  type Traces,
  tallestSql,
} from "./traces.ts";

/** The id of the controls above the traces. */
export const TRACE_OPTIONS = "trace-options";

const TABS = [
  { id: "tic", label: "Total ion current" },
  { id: "base-peak", label: "Base peak" },
  { id: "mz", label: "An m/z across runs" },
  { id: "stored", label: "Stored chromatograms" },
] as const;

type Tab = (typeof TABS)[number]["id"];

function signalOf(tab: Tab, level: number, params: Params): Signal | undefined {
  if (tab === "stored") return { kind: tab };
  if (tab !== "mz") return { kind: tab === "tic" && params.summed ? "summed" : tab, level };
  const window = windowOf(params);
  return typeof window === "string" || window.mz.length === 0
    ? undefined
    : { kind: tab, level, ...window };
}

function Absent({ traces: { absent, request, lines } }: { traces: Traces }) {
  if (absent.length === 0) return null;
  const { signal } = request;
  const lack =
    signal.kind === "stored"
      ? "lack of such a stored chromatogram"
      : signal.kind === "tic" || signal.kind === "base-peak"
        ? `lack of such MS${signal.level} scans, or of this value in them`
        : `lack of such MS${signal.level} scans${signal.kind === "mz" ? " that cover this m/z" : ""}`;
  return (
    <Notice tone={lines.length > 0 ? "warning" : "info"}>
      <p>
        Not drawn, for {lack}: {someOf(absent)}.
      </p>
      {signal.kind === "tic" && (
        <button type="button" className="button" onClick={() => setParams({ summed: "1" })}>
          Sum each scan’s peaks instead
        </button>
      )}
    </Notice>
  );
}

function Chart({ batch, traces }: { batch: Batch; traces: Traces }) {
  const params = useParams();
  const finding = useAction();
  const [withoutSpectra, setWithoutSpectra] = useState<string>();
  const { file } = params;
  const [position] = openScans(params);
  const opened = useTask(
    file && position !== undefined ? [batch.spectra, file, position] : null,
    async (tools) => {
      const { rows } = await tools.query<{ minutes: number | null }>(
        `SELECT retention_time_seconds / 60 AS minutes FROM ${batch.spectra}
       WHERE file = ${sqlValue(file ?? "")} AND position = ${sqlValue(position ?? 0)}`,
      );
      return rows[0]?.minutes ?? undefined;
    },
  );

  const fragmentationAt = ({ line, index }: LinePoint) =>
    line.key === FRAGMENTATIONS ? traces.fragmentations[index] : undefined;
  const pick = (point: LinePoint) => {
    const mark = fragmentationAt(point);
    const trace = traces.traces.get(point.line.key);
    if (mark) setParams(scanParams(mark.file, [mark.position]));
    if (!trace) return;
    finding.run(
      (tools) => scanAt(tools, batch, traces, trace, point.x),
      (found) => {
        setWithoutSpectra(found === undefined ? trace.file : undefined);
        if (found !== undefined) setParams(scanParams(trace.file, [found], 1));
      },
    );
  };
  const describe = (point: LinePoint) => {
    const mark = fragmentationAt(point);
    const time = `${point.x.toFixed(3)} min`;
    return mark
      ? `${nameOf(batch, mark.file)}\nFragments of m/z ${mark.precursor_mz.toFixed(4)} at ${time}`
      : `${point.line.label}\n${shortNumber(point.y)} at ${time}`;
  };
  const ofFile = [...traces.traces].filter(([, trace]) => trace.file === file);
  const notes = [
    "Drag across the chart to zoom. Click a point for its spectrum.",
    traces.reduced &&
      `Of ${formatCount(traces.pointCount)} points, the lowest and highest of each short stretch are drawn; zooming brings the rest.`,
    traces.fragmentations.length === MOST_FRAGMENTATIONS &&
      `Only the ${MOST_FRAGMENTATIONS} tallest fragmentations in view are marked.`,
  ];
  return (
    <>
      <TraceChart
        label={`${traces.yLabel} over time, in ${countOf(traces.traces.size, "trace")}`}
        lines={traces.lines}
        xLabel="Retention time (min)"
        yLabel={traces.yLabel}
        range={rangeOf(params.time)}
        onRange={(range) => setParams({ time: rangeText(range) })}
        onPick={pick}
        describe={describe}
        emphasis={ofFile.length === 1 && position !== undefined ? ofFile[0]?.[0] : undefined}
        rule={ofFile.length > 0 ? opened.value : undefined}
        logY={params.log === "1"}
        fromZero
      />
      <p className="muted small">{notes.filter(Boolean).join(" ")}</p>
      {finding.status === "failed" && <WorkStatus work={finding} doing="Finding the spectrum" />}
      {withoutSpectra && (
        <Notice tone="info">
          {nameOf(batch, withoutSpectra)} holds chromatograms, but no timed spectrum to open.
        </Notice>
      )}
    </>
  );
}

function Drawn({ batch, traces }: { batch: Batch; traces: Traces }) {
  const { signal } = traces.request;
  const flat =
    signal.kind === "mz" &&
    traces.lines.length > 0 &&
    traces.lines.every((line) => line.y.every((y) => !y));
  return (
    <>
      <Caveats of={traces} />
      <Absent traces={traces} />
      {traces.lineCount > MOST_LINES && (
        <Notice tone="warning">
          Only the first {formatCount(MOST_LINES)} of {countOf(traces.lineCount, "trace")} are
          drawn. Pick fewer runs.
        </Notice>
      )}
      {flat && (
        <Notice tone="info">
          No peak lies in this window. Check the m/z, or widen the tolerance.
        </Notice>
      )}
      {traces.lines.length > 0 ? (
        <Chart batch={batch} traces={traces} />
      ) : (
        <Empty title="Nothing to draw">
          Try another kind of trace, another MS level or other runs.
        </Empty>
      )}
    </>
  );
}

function TallestCard({ batch, traces }: { batch: Batch; traces: Traces }) {
  const sql = tallestSql(batch, traces);
  const { range } = traces.request;
  const title = `Tallest point in each run${range ? `, ${range.map((end) => end.toFixed(2)).join(" to ")} min` : ""}`;
  return (
    <Card title={title} actions={<Actions sql={sql} title="Tallest points" />}>
      <Caveats of={traces} />
      <QueryTable
        sql={sql}
        label="Tallest points"
        height={6}
        hideCaveats
        columns={{
          run: { label: "Run" },
          mz: { label: "m/z" },
          trace: { label: "Scans" },
          tallest: { label: "Summed intensity", render: (value) => shortNumber(Number(value)) },
          at_minutes: { label: "At (min)", render: (value) => Number(value).toFixed(3) },
          scans_with_signal: { label: "Scans with signal" },
          position: { hidden: true },
          file: { hidden: true },
        }}
        onPick={(row) =>
          row.position != null && setParams(scanParams(String(row.file), [Number(row.position)]))
        }
        empty={<Empty title="No scan lies in this stretch of time">Zoom out to see more.</Empty>}
      />
    </Card>
  );
}

/** `children` stand right under the traces. */
export function TracesCard({ batch, children }: { batch: Batch; children: ReactNode }) {
  const params = useParams();
  const tab =
    TABS.find(({ id }) => id === params.show)?.id ?? (batch.levels.length > 0 ? "tic" : "stored");
  const level = batch.levels.find((one) => String(one) === params.level) ?? batch.levels[0] ?? 1;
  const signal = signalOf(tab, level, params);
  const files = pickedRuns(params);
  const fragmented = tab === "mz" && batch.levels.includes(level + 1);
  // The marks of many runs would hide their traces.
  const marks =
    fragmented && (params.marks ? params.marks === "1" : (files.length || batch.runs.length) <= 4);
  const request = signal && {
    signal,
    files,
    marks,
    choice: params.scans,
    id: params.id,
    range: rangeOf(params.time),
  };
  const task = useTask(
    request && [batch.spectra, request],
    async (tools) => request && fetchTraces(tools, batch, request),
  );
  const shown = task.value;
  const stored = tab === "stored";
  const choices = shown && (shown.request.signal.kind === "stored") === stored ? shown.choices : [];

  const content = (
    <>
      <div id={TRACE_OPTIONS} className="row bottom trace-options">
        {tab === "mz" && <MzForm params={params} />}
        {!stored && batch.levels.length > 1 && (
          <SelectField
            label="MS level"
            value={String(level)}
            options={batch.levels.map((one) => ({ value: String(one), label: `MS${one}` }))}
            onChange={(chosen) => setParams({ level: chosen, scans: undefined })}
          />
        )}
        {choices.length > 1 && (
          <SelectField
            label={stored ? "Kind" : "Scans"}
            value={shown?.choice ?? ""}
            options={[
              ...(stored ? [] : [{ value: "", label: "All, each kind apart" }]),
              ...choices,
            ]}
            onChange={(scans) => setParams({ scans })}
          />
        )}
        {stored && shown && shown.ids.length > 1 && (
          <SelectField
            label="Chromatogram"
            value={shown.id ?? ""}
            options={[{ value: "", label: "All of this kind" }, ...shown.ids]}
            onChange={(id) => setParams({ id, scans: shown.choice })}
          />
        )}
        <CheckField
          label="Log scale"
          checked={params.log === "1"}
          onChange={(on) => setParams({ log: on ? "1" : "" })}
        />
        {fragmented && (
          <CheckField
            label="Mark fragment scans"
            checked={marks}
            onChange={(on) => setParams({ marks: on ? "1" : "0" })}
          />
        )}
        {tab === "tic" && params.summed && (
          <CheckField
            label="Sum of peaks, not the recorded value"
            checked
            onChange={() => setParams({ summed: "" })}
          />
        )}
        <p className="row muted small picked-runs">
          {files.length === 0
            ? "All runs. Pick some in the batch to see them alone."
            : `${countOf(files.length, "picked run")}.`}
          {files.length > 0 && (
            <button type="button" className="button" onClick={() => setParams({ runs: undefined })}>
              Show all runs
            </button>
          )}
        </p>
      </div>
      {signal ? (
        <Answer task={task} doing="Reading the traces">
          {(traces) => traces && <Drawn batch={batch} traces={traces} />}
        </Answer>
      ) : (
        <Empty title="Follow an ion through the batch">
          Type its m/z and press Trace, or click a peak in any spectrum.
        </Empty>
      )}
    </>
  );
  return (
    <>
      <FigureCard
        title="Traces"
        name={shown?.yLabel}
        sql={shown && `${shown.sql}\nORDER BY file, target, trace, retention_time_seconds`}
      >
        <Tabs
          label="Kind of trace"
          tabs={TABS.map((one) => ({ ...one, content }))}
          selected={tab}
          onSelect={(show) =>
            setParams({ show, scans: stored || show === "stored" ? undefined : params.scans })
          }
        />
      </FigureCard>
      {children}
      {shown?.request.signal.kind === "mz" && <TallestCard batch={batch} traces={shown} />}
    </>
  );
}
