// One spectrum or stored chromatogram, read from the same revision of the file as the assistant's.

import type { Line, Range } from "../components/charts/lines.ts";
import { SpectrumChart } from "../components/charts/SpectrumChart.tsx";
import { shortNumber } from "../components/charts/ticks.ts";
import { Facts } from "../components/Facts.tsx";
import { Answer, Caveats, Empty, Notice } from "../components/Notices.tsx";
import { useTask } from "../hooks/useTask.ts";
import { countOf, formatCount } from "../services/format.ts";
import type { Tools } from "../services/tools.ts";
import { isWhole, PAGE_POINTS, type PointPage, pointsOf, readPoints } from "./points.ts";
import { TimeChart, useTimeChoice } from "./TimeChart.tsx";
import type { ToolCall } from "./tool-call.ts";
import { rangeSelection, useZoomAndPick } from "./useZoomAndPick.ts";

const MOST_PEAKS = 30_000;
const MOST_CHROMATOGRAM_POINTS = 200_000;
const SELECTED_ION_MZ = "MS:1000744";

function rangeBetween(low?: number | null, high?: number | null, unit = 1): Range | undefined {
  return low != null && high != null && low < high ? [low / unit, high / unit] : undefined;
}

type Peaks = PointPage & { coordinate_unit: string };

/** Every peak, or if those in `range` are too many, the tallest of them. */
async function readPeaks(tools: Tools, { args, result }: ToolCall<"get_spectrum">, range?: Range) {
  const given = result.data.peaks as Peaks | undefined;
  let unit = given?.coordinate_unit;
  const read = async (more: { start_index: number; limit: number } | { tallest: number }) => {
    const { data, warnings, incomplete } = await tools.call("get_spectrum", {
      file: result.file,
      spectrum_id: args.spectrum_id,
      position: args.position,
      expected_revision: result.revision,
      include_peaks: true,
      mz_min: range && Math.max(range[0], 0),
      mz_max: range?.[1],
      ...more,
    });
    const peaks = data.peaks as Peaks;
    unit = peaks.coordinate_unit;
    return { ...peaks, warnings, incomplete };
  };
  if (isWhole(given)) return { ...pointsOf([given]), unit };
  const all =
    (range || !isLong(result)) &&
    (await readPoints((start_index) => read({ start_index, limit: PAGE_POINTS }), MOST_PEAKS));
  const points = all && !all.isCut ? all : pointsOf([await read({ tallest: PAGE_POINTS })], true);
  return { ...points, unit };
}

function isLong({ data }: ToolCall<"get_spectrum">["result"]): boolean {
  return (data.default_array_length ?? 0) > MOST_PEAKS;
}

export function SpectrumView(call: ToolCall<"get_spectrum">) {
  const { args, result } = call;
  const { file, data } = result;
  const { pick, ...zoom } = useZoomAndPick(
    { file, spectrum_id: data.id, position: args.position },
    (range) => rangeSelection("the range", range, { mz_min: range[0], mz_max: range[1] }),
    rangeBetween(args.mz_min, args.mz_max),
  );
  // A short spectrum is read once, and zoomed here.
  const range = isLong(result) ? zoom.range : undefined;
  const task = useTask([range], (tools) => readPeaks(tools, call, range));
  const [seconds] = data.retention_times_seconds;
  const precursors = data.precursors
    .flatMap((precursor) => precursor.selected_ions.flat())
    .filter(({ accession }) => accession === SELECTED_ION_MZ);
  return (
    <>
      <Facts
        of={{
          Run: file,
          Scan: data.id,
          Time: seconds == null ? null : `${(seconds / 60).toFixed(3)} min`,
          Level:
            [data.ms_level && `MS${data.ms_level}`, data.polarity].filter(Boolean).join(", ") ||
            null,
          "Precursor m/z":
            precursors.map(({ value }) => Number(value).toFixed(4)).join(", ") || null,
        }}
      />
      <Caveats of={[result, task.value]} />
      <Answer task={task} doing="Reading the spectrum">
        {(peaks) => {
          const { x, y, isCut, unit = "m/z" } = peaks;
          if (x.length === 0 && !range) return <Empty title="This scan has no peaks" />;
          const profile = data.spectrum_type === "profile" && !isCut;
          const onPickPeak = (at: number) => {
            // Peaks of several ion mobilities may share an m/z. The tallest is the one that shows.
            const intensity = Math.max(
              ...y.flatMap((one, index) => (x[index] === at ? (one ?? []) : [])),
            );
            const summary = `${unit} ${at.toFixed(4)}, intensity ${shortNumber(intensity)}`;
            pick({ x: at, summary, details: { [unit === "m/z" ? "mz" : unit]: at, intensity } });
          };
          return (
            <>
              {isCut && (
                <Notice tone="warning">
                  Only the {formatCount(x.length)} tallest points in view are drawn. Zoom in for the
                  others.
                </Notice>
              )}
              <SpectrumChart
                {...{ peaks, profile, onPickPeak, ...zoom }}
                label={`Spectrum ${data.id} of ${file}`}
                xLabel={unit}
              />
              <p className="muted small">
                {countOf(x.length, profile ? "profile point" : "peak")}
                {range && " in view"}. Drag to zoom. Click one to show it to the assistant.
              </p>
            </>
          );
        }}
      </Answer>
    </>
  );
}

export function ChromatogramView({ args, result }: ToolCall<"get_chromatogram">) {
  const { file, data } = result;
  const record = { file, chromatogram_id: args.chromatogram_id, position: args.position };
  const choice = useTimeChoice(
    record,
    rangeBetween(args.time_min_seconds, args.time_max_seconds, 60),
  );
  const task = useTask(record, async (tools) => {
    const read = async (start_index: number) => {
      const paging = { start_index, limit: PAGE_POINTS, expected_revision: result.revision };
      const page = await tools.call("get_chromatogram", { ...record, ...paging });
      return { ...page.data, warnings: page.warnings, incomplete: page.incomplete };
    };
    const points = isWhole(data)
      ? pointsOf([data])
      : await readPoints(read, MOST_CHROMATOGRAM_POINTS);
    const lines: Line[] = [{ key: "", label: "", x: points.x.map((x) => x / 60), y: points.y }];
    return { ...points, lines };
  });
  return (
    <>
      <Facts of={{ Run: file, Chromatogram: data.id, Points: formatCount(data.total_points) }} />
      <Caveats of={[result, task.value]} />
      <Answer task={task} doing="Reading the chromatogram">
        {({ x, lines, isCut }) =>
          x.length === 0 ? (
            <Empty title="This chromatogram has no points" />
          ) : (
            <>
              {isCut && (
                <Notice tone="warning">
                  Only the first {formatCount(x.length)} points are drawn. Ask the assistant to load
                  this chromatogram as a dataframe.
                </Notice>
              )}
              <TimeChart {...{ lines, choice }} yLabel={data.intensity_unit?.name ?? "Intensity"} />
            </>
          )
        }
      </Answer>
    </>
  );
}
