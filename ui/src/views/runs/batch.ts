// A folder of runs, loaded.

import { type Caveats, reworded } from "../../services/caveats.ts";
import type { Tools } from "../../services/tools.ts";

export interface Folder {
  directory: string;
  recursive: boolean;
}

export interface Run {
  file: string;
  run: string;
  error: string | null;
  status: "ok" | "failed";
  started_at: string | null;
  ms1_count: number | null;
  ms2_count: number | null;
  spectrum_count: number | null;
  chromatogram_count: number | null;
  duration_minutes: number | null;
  ms1_ion_current: number | null;
}

export interface Batch extends Caveats {
  folder: Folder;
  /** The table with a row for each spectrum. */
  spectra: string;
  /** The query that gives a row for each run. */
  sql: string;
  /** In the order in which they were acquired, where they state it. */
  runs: Run[];
  /** The MS levels that any run has. */
  levels: number[];
}

export const WORDING = [
  [/`recursive`/, "“Include subfolders”"],
  // Every chart does keep them apart.
  [/^(\w+: )?Scans of both polarities match.*/s, ""],
] as const;

export async function loadBatch(tools: Tools, folder: Folder): Promise<Batch> {
  const { runs, spectra, warnings, incomplete } = await tools.load("load_runs", folder);
  const sql = `SELECT
  if(count(*) OVER (PARTITION BY run_name) > 1, file, run_name) AS run, status, started_at,
  duration_seconds / 60 AS duration_minutes, ms1_count, ms2_count, ms1_ion_current,
  spectrum_count, chromatogram_count, instrument, warnings, error, file
FROM ${runs.tableName} LEFT JOIN (
  SELECT file, sum(total_ion_current) AS ms1_ion_current
  FROM ${spectra.tableName} WHERE ms_level = 1
  GROUP BY file HAVING count(total_ion_current) = count(*)
) USING (file)
ORDER BY started_at NULLS LAST, file`;
  const [listed, levels] = await Promise.all([
    tools.query<Run>(
      `SELECT * EXCLUDE (instrument, warnings) FROM (${sql}) ORDER BY started_at NULLS LAST, file`,
    ),
    tools.query<{ ms_level: number }>(
      `SELECT DISTINCT ms_level FROM ${spectra.tableName} WHERE ms_level > 0 ORDER BY 1`,
    ),
  ]);
  return {
    folder,
    spectra: spectra.tableName,
    sql,
    runs: listed.rows,
    levels: levels.rows.map((row) => row.ms_level),
    ...reworded({ warnings, incomplete }, WORDING),
  };
}

export function nameOf(batch: Batch, file: string): string {
  return batch.runs.find((run) => run.file === file)?.run ?? file;
}

/** The arguments with which a loader reads this one file. */
export function onlyFile(file: string): { directory: string; pattern: string } {
  const slash = file.lastIndexOf("/");
  return {
    directory: slash < 0 ? "." : file.slice(0, slash),
    pattern: file.slice(slash + 1).replace(/[*?[]/g, "[$&]"),
  };
}

const MOST_READ_ALONE = 12;

/**
 * The arguments of the loads that cover `files`, of which none stands for all. A few runs are each
 * read alone: that is quicker, and their caveats are then their own, in downloads too.
 */
export function loadsOf(batch: Batch, files: readonly string[]) {
  const picked = batch.runs.filter((run) => run.status === "ok" && files.includes(run.file));
  const isFew =
    picked.length > 0 && picked.length === files.length && files.length <= MOST_READ_ALONE;
  return isFew ? picked.map(({ file }) => onlyFile(file)) : [batch.folder];
}
