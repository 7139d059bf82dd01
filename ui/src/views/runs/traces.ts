// The traces of a batch: which rows each kind is drawn from, and the calls that fetch them.

import type { Line, Range } from "../../components/charts/lines.ts";
import { type ReducedLines, readLines, reduceLinesSql } from "../../components/charts/reduce.ts";
import { type Caveats, reworded } from "../../services/caveats.ts";
import { sqlList, sqlValue, valuesSql } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";
import { type Batch, type Folder, loadsOf, nameOf, type onlyFile, WORDING } from "./batch.ts";

export type Tolerance = { ppm: number } | { tolerance_mz: number };

export type Signal =
  | { kind: "tic" | "base-peak" | "summed"; level: number }
  | { kind: "mz"; level: number; mz: number[]; tolerance: Tolerance }
  | { kind: "stored" };

export interface TraceRequest {
  signal: Signal;
  /** None stands for all. */
  files: string[];
  /** One of `Traces.choices`. */
  choice: string | undefined;
  /** One of `Traces.ids`. */
  id: string | undefined;
  /** Whether to mark where an m/z was fragmented. */
  marks: boolean;
  /** In minutes. */
  range: Range | undefined;
}

/** A line of the chart. `target` is its m/z, or a stored chromatogram's id. */
export interface Trace {
  file: string;
  trace: string;
  target: string;
}

export interface Fragmentation {
  file: string;
  position: number;
  minutes: number;
  precursor_mz: number;
  intensity: number;
}

export interface Traces extends Caveats, Omit<ReducedLines, "lines"> {
  request: TraceRequest;
  /** Gives every point: file, target, trace, position, retention_time_seconds, intensity. */
  sql: string;
  yLabel: string;
  /** The kinds of scan, or of stored chromatogram, that can be shown alone. */
  choices: string[];
  choice: string | undefined;
  /** The stored chromatograms of that kind, of which `id` may be shown alone. */
  ids: string[];
  id: string | undefined;
  lines: Line[];
  /** By the key of a line. */
  traces: Map<string, Trace>;
  /** The runs that were asked for and can be read, but have no such trace. */
  absent: string[];
  fragmentations: Fragmentation[];
}

export const FRAGMENTATIONS = "fragmentations";
export const MOST_FRAGMENTATIONS = 300;

const MOST_IDS = 5000;
const MINUTES = "retention_time_seconds / 60";
// As load_ion_chromatograms names its traces.
const TRACE = `coalesce(nullif(concat_ws(', ', polarity,
    'FAIMS ' || printf('%g', faims_voltage) || ' V', 'group ' || scan_group), ''), 'all scans')`;

const KINDS: Record<string, string> = {
  tic: "Total ion current",
  basepeak: "Base peak",
  sic: "Selected ion current",
  sim: "SIM",
  srm: "SRM",
  crm: "CRM",
  pic: "Precursor ion current",
  ion_current: "Ion current",
};

const KIND_NAMES = Object.entries(KINDS).map(([kind, name]) => `WHEN '${kind}' THEN '${name}'`);

/** SQL for a stored chromatogram's kind and unit. Two that differ in it never share an axis. */
export const STORED_KIND = `CASE kind ${KIND_NAMES.join(" ")} ELSE coalesce(kind, 'Other') END || coalesce(' (' || unit || ')', '')`;

async function allPoints(
  tools: Tools,
  batch: Batch,
  { signal, files }: TraceRequest,
): Promise<string> {
  const pointsIn = async (runs: Folder | ReturnType<typeof onlyFile>) => {
    if (signal.kind === "stored") {
      const { dataframe } = await tools.load("load_chromatograms", runs);
      return `SELECT file, id AS target,
  ${STORED_KIND} AS trace,
  position, time_seconds AS retention_time_seconds, intensity
FROM ${dataframe.tableName}`;
    }
    if (signal.kind === "tic" || signal.kind === "base-peak") {
      const spectra =
        runs === batch.folder
          ? batch.spectra
          : (await tools.load("load_runs", runs)).spectra.tableName;
      return `SELECT file, '${signal.kind === "tic" ? "TIC" : "Base peak"}' AS target, ${TRACE} AS trace,
  position, retention_time_seconds,
  ${signal.kind === "tic" ? "total_ion_current" : "base_peak_intensity"} AS intensity
FROM ${spectra} WHERE ms_level = ${sqlValue(signal.level)}`;
    }
    const window = signal.kind === "mz" ? { mz: signal.mz, ...signal.tolerance } : {};
    const args = { ...runs, ...window, ms_level: signal.level };
    const { dataframe } = await tools.load("load_ion_chromatograms", args);
    return `SELECT file, target, target_mz, trace, position, retention_time_seconds, intensity
FROM ${dataframe.tableName}`;
  };
  const parts = await Promise.all(loadsOf(batch, files).map(pointsIn));
  return parts.length === 1 ? parts.join() : `SELECT * FROM (${parts.join("\nUNION ALL\n")})`;
}

function where(sql: string, ...conditions: (string | false | undefined)[]): string {
  const given = conditions.filter(Boolean);
  return given.length > 0 ? `SELECT * FROM (${sql})\nWHERE ${given.join(" AND ")}` : sql;
}

function inRange(range: Range | undefined): string {
  return range ? `${MINUTES} BETWEEN ${range.map(sqlValue).join(" AND ")}` : "true";
}

/** The fragment scans whose precursor lies in a target's window, placed on that target's trace. */
function fragmentationsSql(
  batch: Batch,
  sql: string,
  signal: Signal & { kind: "mz" },
  range?: Range,
) {
  const { tolerance } = signal;
  const width =
    "ppm" in tolerance
      ? `target_mz * ${sqlValue(tolerance.ppm)} / 1e6`
      : sqlValue(tolerance.tolerance_mz);
  return `WITH chosen AS (
  SELECT file, position, ${MINUTES} AS minutes, precursor_mz, target_mz, coalesce(polarity, '') AS polarity
  FROM ${batch.spectra}, (SELECT unnest([${signal.mz.map(sqlValue).join(", ")}])::DOUBLE AS target_mz)
  WHERE ms_level = ${sqlValue(signal.level + 1)} AND abs(precursor_mz - target_mz) <= ${width}
    AND ${inRange(range)}
), survey AS (SELECT *, regexp_extract(trace, '^(positive|negative)') AS polarity FROM (${sql}))
SELECT * FROM (
  SELECT chosen.file, chosen.position, minutes, precursor_mz, intensity
  FROM chosen ASOF JOIN survey USING (file, target_mz, polarity, position)
  ORDER BY intensity DESC, 1, 2 LIMIT ${MOST_FRAGMENTATIONS}
) ORDER BY minutes`;
}

function yLabelOf(signal: Signal, choice: string | undefined): string {
  if (signal.kind === "stored") return choice ?? "Intensity";
  const names = {
    tic: "Total ion current",
    "base-peak": "Base peak intensity",
    summed: "Sum of all peaks",
    mz: "Summed intensity",
  };
  return names[signal.kind];
}

/** Names each line by what tells it from the others. */
export function labelsOf(traces: readonly Trace[], runName: (file: string) => string): string[] {
  const varies = (key: keyof Trace) => traces.some((one) => one[key] !== traces[0]?.[key]);
  const [runs, targets, kinds] = [varies("file"), varies("target"), varies("trace")];
  return traces.map(({ file, target, trace }) =>
    [(runs || !targets) && runName(file), targets && target, kinds && trace]
      .filter(Boolean)
      .join(" · "),
  );
}

export async function fetchTraces(
  tools: Tools,
  batch: Batch,
  request: TraceRequest,
): Promise<Traces> {
  const { signal, files, range } = request;
  const ofRuns = where(
    await allPoints(tools, batch, request),
    files.length > 0 && `file IN ${sqlList(files)}`,
  );
  const kinds = await tools.query<{ trace: string; files: string[]; has_id: boolean | null }>(
    `SELECT trace, list(DISTINCT file) AS files, bool_or(target = ${sqlValue(request.id ?? null)}) AS has_id FROM (${ofRuns})
     WHERE intensity IS NOT NULL AND retention_time_seconds IS NOT NULL GROUP BY trace ORDER BY trace`,
  );
  const choices = kinds.rows.map((row) => row.trace);
  const usual =
    kinds.rows.find((row) => row.has_id)?.trace ??
    choices.find((one) => one.startsWith("SRM")) ??
    choices.find((one) => one.startsWith("Total")) ??
    choices[0];
  const choice =
    choices.find((one) => one === request.choice) ?? (signal.kind === "stored" ? usual : undefined);
  const ofKind = where(ofRuns, choice && `trace = ${sqlValue(choice)}`);
  const stored =
    signal.kind === "stored"
      ? await tools.query<{ id: string; files: string[] }>(
          `SELECT target AS id, list(DISTINCT file) FILTER (target = ${sqlValue(request.id ?? null)}) AS files
           FROM (${ofKind}) WHERE target IS NOT NULL GROUP BY 1 ORDER BY 1 LIMIT ${MOST_IDS}`,
        )
      : undefined;
  const one = stored?.rows.find((row) => row.id === request.id);
  const sql = where(ofKind, one && `target = ${sqlValue(one.id)}`);

  const [drawn, fragmented] = await Promise.all([
    tools.query(
      reduceLinesSql({
        from: sql,
        x: MINUTES,
        y: "intensity",
        // Stored chromatograms may share an id.
        series: ["file", "target", "trace", ...(signal.kind === "stored" ? ["position"] : [])],
        range,
        // A readout spells out whole numbers of up to six digits, and each must be true.
        rounding: { xDecimals: 4, yDigits: 6 },
      }),
    ),
    signal.kind === "mz" && request.marks
      ? tools.query<Fragmentation>(fragmentationsSql(batch, sql, signal, range))
      : undefined,
  ]);
  const { lines: reduced, ...counts } = readLines(drawn.rows);
  const shown = reduced.filter((line) => line.y.some((y) => y !== null));
  const traces = shown.map(({ series: [file, target, trace] }) => ({
    file: file ?? "",
    target: target ?? "",
    trace: trace ?? "",
  }));
  const labels = labelsOf(traces, (file) => nameOf(batch, file));
  const lines: Line[] = shown.map(({ series, x, y }, index) => ({
    key: JSON.stringify(series),
    label: labels[index] ?? "",
    x,
    y,
  }));
  const byKey = new Map(lines.map((line, index) => [line.key, traces[index] as Trace]));
  const fragmentations = fragmented?.rows ?? [];
  if (fragmentations.length > 0) {
    lines.push({
      key: FRAGMENTATIONS,
      label: "Fragmented here",
      kind: "marks",
      series: "ink",
      x: fragmentations.map((one) => one.minutes),
      y: fragmentations.map((one) => one.intensity),
    });
  }
  const present = new Set(
    one?.files ?? kinds.rows.flatMap((row) => (!choice || row.trace === choice ? row.files : [])),
  );
  const asked = batch.runs.filter(
    (run) => run.status === "ok" && (files.length === 0 || files.includes(run.file)),
  );
  return {
    ...counts,
    request,
    sql,
    yLabel: yLabelOf(signal, choice),
    choices,
    choice,
    ids: stored?.rows.map((row) => row.id) ?? [],
    id: one?.id,
    lines,
    traces: byKey,
    absent: asked.filter((run) => !present.has(run.file)).map((run) => run.run),
    fragmentations,
    ...reworded(drawn, WORDING),
  };
}

/** The position of the spectrum behind a point. A stored chromatogram's is the nearest in time. */
export async function scanAt(
  tools: Tools,
  batch: Batch,
  shown: Traces,
  { file, trace, target }: Trace,
  minutes: number,
) {
  const distance = `abs(round(${MINUTES}, 4) - ${sqlValue(minutes)})`;
  const { rows } = await tools.query<{ position: number }>(
    shown.request.signal.kind === "stored"
      ? `SELECT position FROM ${batch.spectra} WHERE file = ${sqlValue(file)} AND ${distance} IS NOT NULL
         ORDER BY ms_level, ${distance}, position LIMIT 1`
      : `SELECT position FROM (${shown.sql})
         WHERE file = ${sqlValue(file)} AND trace = ${sqlValue(trace)} AND target = ${sqlValue(target)}
         ORDER BY ${distance}, intensity DESC, position LIMIT 1`,
  );
  return rows[0]?.position;
}

/** The tallest point of each trace within the stretch of time in view. */
export function tallestSql(batch: Batch, { sql, request }: Traces): string {
  // The batch's own table would bring the caveats of all its runs.
  const picked = valuesSql(request.files.map((file) => ({ file, run: nameOf(batch, file) })));
  return `SELECT run, target AS mz, trace, max(intensity) AS tallest,
  if(max(intensity) > 0, arg_max(${MINUTES}, intensity), NULL) AS at_minutes,
  count(*) FILTER (intensity > 0) AS scans_with_signal,
  if(max(intensity) > 0, arg_max(position, intensity), NULL) AS position, file
FROM (${sql}) JOIN (SELECT file, run FROM (${picked ?? batch.sql})) USING (file)
WHERE ${inRange(request.range)}
GROUP BY ALL ORDER BY tallest DESC, file, mz, trace`;
}
