// One spectrum: its peaks, and the scans that lead to it and from it.

import type { Range } from "../../components/charts/lines.ts";
import { readLines, reduceLinesSql } from "../../components/charts/reduce.ts";
import type { Peaks } from "../../components/charts/SpectrumChart.tsx";
import { type Caveats, mergeCaveats } from "../../services/caveats.ts";
import { CallError } from "../../services/host.ts";
import { sqlValue } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";
import { type Batch, onlyFile } from "./batch.ts";

export interface Scan {
  position: number;
  id: string | null;
  ms_level: number | null;
  polarity: string | null;
  retention_time_seconds: number | null;
  precursor_mz: number | null;
  precursor_charge: number | null;
  precursor_count: number | null;
  activation: string | null;
  collision_energy: number | null;
  filter_string: string | null;
  spectrum_type: string | null;
  /** Positions. */
  previous: number | null;
  next: number | null;
  parent: number | null;
}

export interface FragmentScan {
  position: number;
  precursor_mz: number | null;
  precursor_charge: number | null;
  /** The file does not name its parent: it only follows this scan. */
  unnamed: boolean;
}

export interface Spectrum extends Caveats {
  file: string;
  scan: Scan;
  /** Gives every peak. */
  sql: string;
  peaks: Peaks;
  /** The peaks within the range, and whether only some of them are drawn. */
  peakCount: number;
  reduced: boolean;
  /** By m/z. */
  fragments: FragmentScan[];
  /** Where each of `fragments` that has a precursor is marked. */
  precursors: Peaks;
}

function withScan(batch: Batch, file: string, position: number): string {
  return `WITH run AS (FROM ${batch.spectra} WHERE file = ${sqlValue(file)}),
here AS (FROM run WHERE position = ${sqlValue(position)})`;
}

const SAME_TRACE = `run.ms_level IS NOT DISTINCT FROM here.ms_level AND (here.ms_level > 1 OR
  [run.polarity, run.faims_voltage::VARCHAR, run.scan_group::VARCHAR] IS NOT DISTINCT FROM
  [here.polarity, here.faims_voltage::VARCHAR, here.scan_group::VARCHAR])`;

const SCAN = `SELECT position, id, ms_level, polarity, retention_time_seconds, precursor_charge,
  coalesce(precursor_mz, isolation_target_mz) AS precursor_mz, precursor_count, activation,
  collision_energy, filter_string, spectrum_type,
  (SELECT max(position) FROM run WHERE run.position < here.position AND ${SAME_TRACE}) AS previous,
  (SELECT min(position) FROM run WHERE run.position > here.position AND ${SAME_TRACE}) AS next,
  (SELECT min(position) FROM run WHERE run.id = here.parent_id) AS parent
FROM here`;

const FRAGMENTS = `SELECT run.position, coalesce(run.precursor_mz, run.isolation_target_mz) AS precursor_mz,
  run.precursor_charge, run.parent_id IS NULL AS unnamed
FROM run, here
WHERE run.ms_level > here.ms_level AND (run.parent_id = here.id OR (
  run.parent_id IS NULL AND run.ms_level = here.ms_level + 1
  AND coalesce(run.polarity = here.polarity, true) AND run.position > here.position
  AND run.position < (SELECT coalesce(min(later.position), 1e18) FROM run AS later, here
    WHERE later.position > here.position AND later.ms_level <= here.ms_level
      AND coalesce(later.polarity = here.polarity, true))))
ORDER BY 2 NULLS LAST, 1`;

/** Puts each precursor's mark on the tallest peak beside it, or on the axis if there is none. */
function marksOf(fragments: readonly FragmentScan[], peaks: Peaks): Peaks {
  const x = fragments.flatMap((one) => one.precursor_mz ?? []);
  const tallestBeside = (mz: number) =>
    peaks.x.reduce(
      (most, at, index) => (Math.abs(at - mz) < 0.05 ? Math.max(most, peaks.y[index] ?? 0) : most),
      0,
    );
  return { x, y: x.map(tallestBeside) };
}

export async function positionOf(tools: Tools, batch: Batch, file: string, id: string) {
  const { rows } = await tools.query<{ position: number }>(
    `SELECT position FROM ${batch.spectra} WHERE file = ${sqlValue(file)} AND id = ${sqlValue(id)} LIMIT 2`,
  );
  if (rows[0] && !rows[1]) return rows[0].position;
  const message = `This batch has no single spectrum “${id}” of ${file}.`;
  throw new CallError("no_such_scan", message, "Pick a point on a trace.");
}

export async function fetchSpectrum(
  tools: Tools,
  batch: Batch,
  file: string,
  position: number,
  range: Range | undefined,
): Promise<Spectrum> {
  const opening = withScan(batch, file, position);
  const [scans, fragments] = await Promise.all([
    tools.query<Scan>(`${opening}\n${SCAN}`),
    tools.query<FragmentScan>(`${opening}\n${FRAGMENTS}`),
  ]);
  const [scan] = scans.rows;
  if (!scan) {
    const message = `This batch has no spectrum ${position} of ${file}.`;
    throw new CallError("no_such_scan", message, "Pick a point on a trace.");
  }
  const args = { ...onlyFile(file), positions: [position] };
  const { dataframe } = await tools.load("load_peaks", args, { label: "spectrum" });
  const sql = `SELECT * EXCLUDE (target_mz) FROM ${dataframe.tableName} ORDER BY mz`;
  const drawn = await tools.query(
    reduceLinesSql({ from: sql, x: "mz", y: "intensity", range, steps: 3000 }),
  );
  const { lines, pointCount, reduced } = readLines(drawn.rows);
  const peaks = { x: lines[0]?.x ?? [], y: lines[0]?.y ?? [] };
  return {
    ...mergeCaveats(drawn),
    file,
    scan,
    sql,
    peaks,
    peakCount: pointCount,
    reduced,
    fragments: fragments.rows,
    precursors: marksOf(fragments.rows, peaks),
  };
}
