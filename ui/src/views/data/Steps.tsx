import { Answer } from "../../components/Notices.tsx";
import { useTask } from "../../hooks/useTask.ts";
import { formatTime, someOf } from "../../services/format.ts";
import type { Described } from "../../services/listing.ts";
import { HELPER_LABEL } from "../../services/row-pages.ts";
import { subquery } from "../../services/sql.ts";

type Step = Described["lineage"][number];

const TITLES: Record<string, string> = {
  load_table: "Read a file",
  load_runs: "Read the runs",
  load_peaks: "Read recorded peaks",
  load_chromatograms: "Read stored chromatograms",
  load_ion_chromatograms: "Summed ion chromatograms",
  load_catalogue: "Read a catalogue",
  brapi_load_plots: "Fetched plots",
  brapi_load_genotypes: "Fetched genotypes",
  brapi_walk_pedigree: "Fetched a pedigree",
  dataframe_query: "Ran a query",
  analyze_trial: "Fitted a trial model",
  analyze_survival: "Estimated survival",
  analyze_markers: "Analysed markers",
  analyze_pedigree: "Analysed a pedigree",
  compare_groups: "Compared groups",
};

const UNSHOWN = ["sql", "name", "registerAs", "preview"];

function StepItem({ step }: { step: Step }) {
  const { sql } = step.arguments;
  const sources = step.inputs.flatMap(
    ({ file, url, time }) => file ?? (url ? `${url}${time ? ` (${formatTime(time)})` : ""}` : []),
  );
  const settings = Object.entries(step.arguments).filter(
    ([key, value]) => !UNSHOWN.includes(key) && value !== null,
  );
  return (
    <li>
      <p>
        <strong>{TITLES[step.tool] ?? "Fetched records"}</strong>{" "}
        <span className="muted">
          as <code>{step.dataframe}</code>
        </span>
      </p>
      {sources.length > 0 && <p>From {someOf(sources, 3)}</p>}
      {typeof sql === "string" && <pre>{sql}</pre>}
      <details>
        <summary className="muted small">Settings</summary>
        <pre>
          {step.tool}, in labport {step.version}
          {settings.map(([key, value]) => `\n${key}: ${JSON.stringify(value)}`)}
        </pre>
      </details>
    </li>
  );
}

/** The calls that led to a query's result, from its sources on. */
export function Steps({ sql, run }: { sql: string; run: number }) {
  const task = useTask([sql, run], async (tools) => {
    // A result with no rows has the same origin, and costs nothing to keep.
    const { dataframe } = await tools.keep(`FROM ${subquery(sql)} LIMIT 0`, HELPER_LABEL);
    const { tables } = await tools
      .call("dataframe_describe", { dataframe, full: true })
      .finally(() => tools.drop(dataframe));
    return { sql, steps: tables[0]?.lineage.slice(0, -1) ?? [] };
  });
  return (
    <Answer task={task} doing="Tracing the steps">
      {(traced) => (
        <>
          <ol className="steps">
            {[...traced.steps.entries()].map(([place, step]) => (
              <StepItem key={place} step={step} />
            ))}
            <li>
              <strong>This query</strong>
              <pre>{traced.sql}</pre>
            </li>
          </ol>
          <p className="muted small">
            Download the recipe, and <code>labport replay</code> runs these steps again.
          </p>
        </>
      )}
    </Answer>
  );
}
