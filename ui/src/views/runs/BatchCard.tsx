// The batch at a glance: its failures, one figure for each run, and the table to pick runs from.

import { useMemo } from "react";
import { type Bar, BarChart } from "../../components/charts/BarChart.tsx";
import { shortNumber } from "../../components/charts/ticks.ts";
import { Facts } from "../../components/Facts.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import type { ColumnOptions } from "../../components/grid-columns.ts";
import { Caveats, Notice } from "../../components/Notices.tsx";
import { QueryTable } from "../../components/QueryTable.tsx";
import { Ticked } from "../../components/Ticked.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { currentAddress, listText } from "../../services/address.ts";
import { countOf, formatCount, formatNumber } from "../../services/format.ts";
import type { Batch, Run } from "./batch.ts";
import { pickedRuns } from "./params.ts";

const MEASURES = [
  { value: "ms1_ion_current", label: "Summed MS1 ion current" },
  { value: "ms2_count", label: "MS2 spectra" },
  { value: "ms1_count", label: "MS1 spectra" },
  { value: "duration_minutes", label: "Duration (min)" },
  { value: "chromatogram_count", label: "Stored chromatograms" },
] as const;

function toggle(file: string) {
  const picked = pickedRuns(currentAddress().params);
  const next = picked.includes(file) ? picked.filter((one) => one !== file) : [...picked, file];
  setParams({ runs: listText(next) });
}

function columnsFor(picked: readonly string[]): Record<string, ColumnOptions> {
  const count = (value: unknown) => formatCount(Number(value));
  return {
    run: {
      label: "Run",
      extraWidth: 24,
      render: (name, row) => <Ticked on={picked.includes(String(row.file))}>{String(name)}</Ticked>,
    },
    status: {
      label: "Status",
      render: (status) => (
        <span className={`badge ${status === "ok" ? "good" : "danger"}`}>
          {status === "ok" ? "read" : "failed"}
        </span>
      ),
    },
    started_at: {
      label: "Started (UTC)",
      render: (time) => String(time).slice(0, 16).replace("T", " "),
    },
    duration_minutes: { label: "Minutes", render: (value) => formatNumber(Number(value), 3) },
    ms1_count: { label: "MS1", render: count },
    ms2_count: { label: "MS2", render: count },
    ms1_ion_current: { label: "MS1 ion current", render: (value) => shortNumber(Number(value), 3) },
    spectrum_count: { hidden: true },
    chromatogram_count: { label: "Chromatograms" },
    instrument: { label: "Instrument" },
    warnings: { label: "Warnings" },
    error: { hidden: true },
    file: { label: "File" },
  };
}

function Failures({ runs }: { runs: readonly Run[] }) {
  if (runs.length === 0) return null;
  const lines = runs.map((run) => (
    <p key={run.file}>
      <strong>{run.run}</strong>: {run.error}
    </p>
  ));
  const more = lines.length > 4 ? lines.splice(3) : [];
  return (
    <Notice tone="danger">
      {lines}
      {more.length > 0 && (
        <details>
          <summary>{countOf(more.length, "more failure")}</summary>
          {more}
        </details>
      )}
      <p className="muted">
        A run that failed is in no trace. Copy or convert it again, then read the folder again.
      </p>
    </Notice>
  );
}

export function BatchCard({ batch }: { batch: Batch }) {
  const params = useParams();
  const { runs } = batch;
  const picked = useMemo(() => pickedRuns({ runs: params.runs }), [params.runs]);
  const failed = runs.filter((run) => run.status === "failed");
  const measure =
    MEASURES.find(({ value }) => value === params.measure) ??
    MEASURES.find(({ value }) => runs.some((run) => run[value])) ??
    MEASURES[0];
  const bars = useMemo(
    () =>
      runs.map((run): Bar => {
        const value = run[measure.value];
        if (run.status === "failed")
          return { label: run.run, value: null, series: 1, text: "Could not be read" };
        return {
          label: run.run,
          value,
          series: value === null ? 7 : 0,
          faded: picked.length > 0 && !picked.includes(run.file),
          text: value === null ? "Not recorded" : `${measure.label}: ${shortNumber(value)}`,
          pick: () => toggle(run.file),
        };
      }),
    [runs, measure, picked],
  );
  const legend = [
    bars.some((bar) => bar.series === 1) && { key: "failed", label: "Failed", series: 1 },
    bars.some((bar) => bar.series === 7) && { key: "none", label: "Not recorded", series: 7 },
  ].flatMap((entry) => (entry ? { ...entry, shape: "cross" as const } : []));
  const dated = runs.filter((run) => run.started_at !== null).length;
  const order =
    dated === 0
      ? "Runs by name"
      : `Runs in the order of acquisition${dated < runs.length ? "; undated last" : ""}`;
  // The failures have a notice of their own.
  const warnings = batch.warnings?.filter(
    (text) => !failed.some(({ error }) => error && text.includes(error)),
  );
  const total = (key: "spectrum_count" | "ms2_count") =>
    formatCount(runs.reduce((sum, run) => sum + (run[key] ?? 0), 0));

  return (
    <FigureCard title="Batch" name="Runs" sql={batch.sql}>
      <div className="row bottom spread">
        <Facts
          large
          of={{
            Runs: formatCount(runs.length),
            Failed: (
              <span className={failed.length > 0 ? "failed-count" : ""}>
                {formatCount(failed.length)}
              </span>
            ),
            Spectra: total("spectrum_count"),
            "MS2 spectra": total("ms2_count"),
          }}
        />
        <SelectField
          label="Compare runs by"
          value={measure.value}
          options={MEASURES}
          onChange={(value) => setParams({ measure: value })}
        />
      </div>
      <Failures runs={failed} />
      <Caveats of={{ warnings, incomplete: batch.incomplete && failed.length === 0 }} />
      <div className="batch-parts">
        <BarChart
          label={`${measure.label} of each run`}
          bars={bars}
          valueLabel={measure.label}
          orderLabel={order}
          legend={legend}
        />
        <QueryTable
          sql={batch.sql}
          label="Runs"
          height={6}
          hideCaveats
          columns={columnsFor(picked)}
          isPicked={(row) => picked.includes(String(row.file))}
          onPick={(row) => row.status === "ok" && toggle(String(row.file))}
        />
      </div>
    </FigureCard>
  );
}
