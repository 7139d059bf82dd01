// One open spectrum, with the ways on from it: its neighbours, its parent, its fragments, a peak.

import { ChevronLeft, ChevronRight, CornerLeftUp, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { SpectrumChart } from "../../components/charts/SpectrumChart.tsx";
import { Facts } from "../../components/Facts.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useTask } from "../../hooks/useTask.ts";
import { countOf } from "../../services/format.ts";
import { type Batch, nameOf } from "./batch.ts";
import { rangeOf, rangeText, scanParams, zoomParam } from "./params.ts";
import { fetchSpectrum, positionOf, type Scan, type Spectrum } from "./spectrum.ts";
import { TRACE_OPTIONS } from "./TracesCard.tsx";

interface Props {
  batch: Batch;
  file: string;
  /** The positions of all open spectra, of which this card shows the one at `depth`. */
  scans: readonly number[];
  depth: number;
}

function precursorText({
  precursor_mz: mz,
  precursor_charge: charge,
}: Pick<Scan, "precursor_mz" | "precursor_charge">) {
  return mz === null ? undefined : `${mz.toFixed(4)}${charge ? ` (z ${charge})` : ""}`;
}

function traceAcrossRuns(mz: number, { ms_level }: Scan) {
  document.getElementById(TRACE_OPTIONS)?.scrollIntoView({ block: "center" });
  setParams({ show: "mz", mz: mz.toFixed(4), level: String(ms_level ?? 1), scans: undefined });
}

function ScanFacts({ batch, spectrum: { scan, file } }: { batch: Batch; spectrum: Spectrum }) {
  const seconds = scan.retention_time_seconds;
  const others = (scan.precursor_count ?? 0) - 1;
  return (
    <Facts
      of={{
        Run: nameOf(batch, file),
        Time: seconds === null ? null : `${(seconds / 60).toFixed(3)} min`,
        Level:
          [scan.ms_level && `MS${scan.ms_level}`, scan.polarity].filter(Boolean).join(", ") || null,
        "Precursor m/z":
          scan.precursor_mz === null
            ? null
            : `${precursorText(scan)}${others > 0 ? `, and ${others} more` : ""}`,
        Activation: scan.activation,
        Energy: scan.collision_energy,
        Scan: scan.id,
        Filter: scan.filter_string,
      }}
    />
  );
}

function Shown({ batch, scans, depth, spectrum }: Omit<Props, "file"> & { spectrum: Spectrum }) {
  const { file, scan, fragments } = spectrum;
  const params = useParams();
  const [peak, setPeak] = useState<{ position: number; mz: number }>();
  const mz = peak?.position === scan.position ? peak.mz : undefined;
  const open = (positions: number[], kept: number) => setParams(scanParams(file, positions, kept));
  const openFragments = (position: number | undefined) =>
    position !== undefined && open([...scans.slice(0, depth), scan.position, position], depth + 1);
  const profile = scan.spectrum_type === "profile";
  const unnamed = fragments.some((one) => one.unnamed);
  return (
    <>
      <ScanFacts batch={batch} spectrum={spectrum} />
      <Caveats of={spectrum} />
      {spectrum.peaks.x.length === 0 ? (
        <Empty title="This scan has no peaks to show">Try another scan.</Empty>
      ) : (
        <SpectrumChart
          label={`Spectrum ${scan.id ?? scan.position} of ${nameOf(batch, file)}`}
          peaks={spectrum.peaks}
          profile={profile}
          precursors={spectrum.precursors}
          range={rangeOf(params[zoomParam(depth)])}
          onRange={(range) => setParams({ [zoomParam(depth)]: rangeText(range) })}
          onPickPeak={(at) => setPeak({ position: scan.position, mz: at })}
          onPickPrecursor={(index) => openFragments(fragments[index]?.position)}
          rule={mz}
        />
      )}
      <p className="row muted small">
        {countOf(spectrum.peakCount, profile ? "profile point" : "peak")} in view
        {spectrum.reduced ? "; zooming brings those too close to draw" : ""}.{" "}
        {mz === undefined ? (
          "Click one to follow it across the runs."
        ) : (
          <button
            type="button"
            className="button primary"
            onClick={() => traceAcrossRuns(mz, scan)}
          >
            Trace m/z {mz.toFixed(4)} across runs
          </button>
        )}
      </p>
      {fragments.length > 0 && (
        <div className="stack tight">
          <h3>{unnamed ? "Fragment scans that follow it" : "Fragment scans"}, by precursor m/z</h3>
          {unnamed && (
            <p className="muted small">
              The file does not say from which scan each precursor was chosen.
            </p>
          )}
          <ul className="row fragments">
            {fragments.map((one) => (
              <li key={one.position}>
                <button
                  type="button"
                  className="button number"
                  aria-pressed={one.position === scans[depth + 1]}
                  onClick={() => openFragments(one.position)}
                >
                  {precursorText(one) ?? `Spectrum ${one.position}`}
                </button>
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

/** Opens a spectrum that a link names by its id, where the view knows each by its position. */
export function SpectrumById({ batch, file, id }: { batch: Batch; file: string; id: string }) {
  const task = useTask([batch.spectra, file, id], (tools) => positionOf(tools, batch, file, id));
  const position = task.stale ? undefined : task.value;
  useEffect(() => {
    if (position !== undefined) setParams(scanParams(file, [position]), { replace: true });
  }, [file, position]);
  return (
    <Answer task={task} doing="Finding the spectrum">
      {() => null}
    </Answer>
  );
}

export function SpectrumCard({ batch, file, scans, depth }: Props) {
  const position = scans[depth] ?? 0;
  const range = rangeOf(useParams()[zoomParam(depth)]);
  const task = useTask([batch.spectra, file, position, range], (tools) =>
    fetchSpectrum(tools, batch, file, position, range),
  );
  const spectrum = task.value;
  // A new card lies below the fold, where the click that opened it would seem to have done nothing.
  const card = useRef<HTMLDivElement>(null);
  const drawn = spectrum !== undefined;
  useEffect(() => {
    if (drawn) card.current?.scrollIntoView({ block: "nearest" });
  }, [drawn]);

  const scan = task.stale ? undefined : spectrum?.scan;
  const step = (to: number | null | undefined) => ({
    type: "button" as const,
    className: "button",
    "aria-disabled": spectrum !== undefined && !task.stale && to === null,
    onClick: () => to != null && setParams(scanParams(file, [to], 1)),
  });
  const parent = depth === 0 ? scan?.parent : undefined;
  const title = depth === 0 ? "Spectrum" : depth === 1 ? "Fragments" : `Fragments, stage ${depth}`;
  return (
    <div ref={card} className="spectrum">
      <FigureCard
        title={title}
        name={`${nameOf(batch, spectrum?.file ?? file)} spectrum ${spectrum?.scan.position}`}
        sql={spectrum?.sql}
      >
        <div className="row">
          {depth === 0 && (
            <>
              <button {...step(scan?.previous)}>
                <ChevronLeft aria-hidden /> Earlier
              </button>
              <button {...step(scan?.next)}>
                Later <ChevronRight aria-hidden />
              </button>
            </>
          )}
          {parent != null && (
            <button
              type="button"
              className="button"
              onClick={() => setParams(scanParams(file, [parent, ...scans]))}
            >
              <CornerLeftUp aria-hidden /> Parent scan
            </button>
          )}
          <button
            type="button"
            className="button"
            onClick={() =>
              setParams(scanParams(depth > 0 ? file : undefined, scans.slice(0, depth), depth))
            }
          >
            <X aria-hidden /> Close
          </button>
        </div>
        <Answer task={task} doing="Reading the spectrum">
          {(shown) => <Shown batch={batch} scans={scans} depth={depth} spectrum={shown} />}
        </Answer>
      </FigureCard>
    </div>
  );
}
