// One study's plots as they lie in the field.

import { useMemo } from "react";
import { type HeatCell, HeatMap } from "../../components/charts/HeatMap.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import { Answer, Notice } from "../../components/Notices.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useTask } from "../../hooks/useTask.ts";
import { countOf, formatCount, formatNumber } from "../../services/format.ts";
import { sqlValue } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";
import { layOut, type Plot } from "./layout.ts";
import type { Fit, Scores } from "./scores.ts";

const PAGE_ROWS = 4000;
const SCHEMATIC = {
  "no places": "The database gives these plots no row and column.",
  "shared places": "Several plots have the same row and column.",
};

async function fetchField(
  tools: Tools,
  scores: Scores,
  fit: Fit | undefined,
  study: Scores["studies"][number],
) {
  const residuals = fit
    ? "residual, outlier"
    : "NULL::DOUBLE AS residual, NULL::BOOLEAN AS outlier";
  const joined = fit
    ? `\nLEFT JOIN (SELECT observationUnitDbId, residual, outlier FROM ${fit.residuals.tableName}) USING (observationUnitDbId)`
    : "";
  const sql = `SELECT observationUnitName, germplasmName, replicate, block, plot_row, plot_column, numericValue,
  ${residuals}, observationUnitDbId, germplasmDbId
FROM (${scores.sql})${joined}
WHERE studyDbId = ${sqlValue(study.studyDbId)} ORDER BY plot_row, plot_column, observationUnitDbId`;
  const plots: Plot[] = [];
  for (let offset = 0; offset < study.units; offset += PAGE_ROWS) {
    plots.push(...(await tools.query<Plot>(`${sql} LIMIT ${PAGE_ROWS} OFFSET ${offset}`)).rows);
  }
  return { sql, study, trait: scores.trait, plots, fitted: fit !== undefined };
}

function describe(plot: Plot, trait: string): string {
  const place = [
    plot.plot_row !== null && `row ${plot.plot_row}`,
    plot.plot_column !== null && `column ${plot.plot_column}`,
    plot.replicate && `replicate ${plot.replicate}`,
    plot.block && `block ${plot.block}`,
  ];
  return [
    plot.germplasmName ?? plot.germplasmDbId ?? "No line",
    `${trait}: ${plot.numericValue === null ? "no value" : formatNumber(plot.numericValue, 6)}`,
    plot.residual !== null &&
      `Residual: ${formatNumber(plot.residual, 3)}${plot.outlier ? ", an outlier" : ""}`,
    [plot.observationUnitName ?? plot.observationUnitDbId, ...place].filter(Boolean).join(", "),
  ]
    .filter(Boolean)
    .join("\n");
}

export interface PickedPlot {
  plot: Plot;
  trait: string;
  study: Scores["studies"][number];
  text: string;
}

type OnPick = (picked: PickedPlot) => void;

function openLine({ plot }: PickedPlot) {
  if (plot.germplasmDbId) setParams({ tab: "line", line: plot.germplasmDbId });
}

function Maps({
  field,
  residuals,
  onPick,
}: {
  onPick: OnPick;
  field: Awaited<ReturnType<typeof fetchField>>;
  residuals: boolean;
}) {
  const { plots, trait, study } = field;
  const { panels, schematic, unplaced, domain } = useMemo(() => {
    const shadeOf = (plot: Plot) => (residuals ? plot.residual : plot.numericValue);
    const values = plots.flatMap((plot) => shadeOf(plot) ?? []).sort((one, other) => one - other);
    const layout = layOut(plots);
    const cellOf = ({ x, y, plot }: { x: string; y: string; plot: Plot }): HeatCell => ({
      x,
      y,
      value: shadeOf(plot),
      marked: plot.outlier === true,
      text: describe(plot, trait),
      pick: () => onPick({ plot, trait, study, text: describe(plot, trait) }),
    });
    return {
      ...layout,
      panels: layout.panels.map((panel) => ({ ...panel, cells: panel.cells.map(cellOf) })),
      domain: [values[0] ?? 0, values.at(-1) ?? 1] as const,
    };
  }, [plots, trait, study, residuals, onPick]);
  return (
    <>
      {schematic && (
        <Notice tone="warning">
          {SCHEMATIC[schematic]} They are drawn by replicate and block, which is not how they lie in
          the field.
        </Notice>
      )}
      {unplaced > 0 && (
        <Notice tone="warning">
          Not on the map, for lack of a row or a column: {countOf(unplaced, "plot")}.
        </Notice>
      )}
      {panels.map(({ title, ...panel }) => (
        <div key={title} className="stack tight">
          {title && <h3>{title}</h3>}
          <HeatMap
            {...panel}
            label={`The field of ${study.study} ${title}`.trim()}
            xLabel={schematic ? "Plots, by name" : "Column"}
            yLabel={schematic ? "" : "Row"}
            valueLabel={residuals ? `Residual of ${trait}` : trait}
            diverging={residuals}
            domain={domain}
          />
        </div>
      ))}
      <p className="muted small">
        {formatCount(study.scored)} of {countOf(study.units, "plot")} have a value; a cross marks
        one without.
        {field.fitted && " A frame marks an outlier."} Click a plot{" "}
        {onPick === openLine ? "for its line" : "to pick it"}.
      </p>
    </>
  );
}

interface Props {
  scores: Scores;
  fit: Fit | undefined;
  onPick?: OnPick;
}

export function FieldMap({ scores, fit, onPick = openLine }: Props) {
  const params = useParams();
  const study =
    scores.studies.find(({ studyDbId }) => studyDbId === params.field) ?? scores.studies[0];
  const task = useTask(
    study && [scores.sql, study.studyDbId, fit?.residuals.tableName],
    async (tools) => study && fetchField(tools, scores, fit, study),
  );
  const drawn = task.value;
  const residuals = params.colour === "residual";
  return (
    <FigureCard title="Field map" name={`${drawn?.study.study} ${drawn?.trait}`} sql={drawn?.sql}>
      <div className="row bottom">
        <SelectField
          label="Study"
          value={study?.studyDbId ?? ""}
          options={scores.studies.map((one) => ({ value: one.studyDbId, label: one.study }))}
          onChange={(field) => setParams({ field })}
        />
        {fit && (
          <SelectField
            label="Colour by"
            value={residuals ? "residual" : "value"}
            options={[
              { value: "value", label: "The value" },
              { value: "residual", label: "The residual from the model" },
            ]}
            onChange={(colour) => setParams({ colour })}
          />
        )}
      </div>
      <Answer task={task} doing="Drawing the field">
        {(field) =>
          field && <Maps onPick={onPick} field={field} residuals={residuals && field.fitted} />
        }
      </Answer>
    </FigureCard>
  );
}
