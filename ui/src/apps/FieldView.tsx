// The plots that the assistant has loaded, as they lie in the field.

import { useCallback } from "react";
import { Answer, Caveats, Empty } from "../components/Notices.tsx";
import { useParams } from "../hooks/useAddress.ts";
import { useHost } from "../hooks/useHost.ts";
import { useTask } from "../hooks/useTask.ts";
import { parseList } from "../services/address.ts";
import { FieldMap, type PickedPlot } from "../views/trials/FieldMap.tsx";
import { choose, loadScores, type Plots, seriesIn } from "../views/trials/scores.ts";
import { TraitPicker } from "../views/trials/TraitPicker.tsx";
import "../views/trials/trials.css";
import { sameDataframe, type ToolCall } from "./tool-call.ts";

function Field({ plots, dataframe }: { plots: Plots; dataframe: string }) {
  const host = useHost();
  const params = useParams();
  const choice = choose(plots.series, params, parseList(params.days) ?? []);
  const decided = choice?.days?.length !== 0 ? choice : undefined;
  const scoring = useTask(decided, async (tools) => decided && loadScores(tools, plots, decided));
  const { treatment } = choice ?? {};
  const days = choice?.days?.join(", ");
  // A new function would draw the map again.
  const onPick = useCallback(
    ({ plot, trait, study: { study, studyDbId }, text }: PickedPlot) => {
      const { residual: _residual, outlier: _outlier, ...recorded } = plot;
      host.reportSelection({
        summary: `${study}: ${text.replaceAll("\n", "; ")}`,
        details: { dataframe, studyDbId, variable: trait, treatment, days, ...recorded },
      });
    },
    [host, dataframe, treatment, days],
  );
  if (!choice) return <Empty title="These plots have no scores that are numbers" />;
  return (
    <>
      <TraitPicker choice={choice} />
      <Caveats of={[plots, scoring.value]} />
      {decided ? (
        <Answer task={scoring} doing="Reading the scores">
          {(scores) => scores && <FieldMap scores={scores} fit={undefined} onPick={onPick} />}
        </Answer>
      ) : (
        <Empty title="Choose the days of scoring">
          This trait was scored more than once. Tick the day, or days, of one round.
        </Empty>
      )}
    </>
  );
}

export function FieldView({ result }: ToolCall<"brapi_load_plots">) {
  const { dataframe, warnings, incomplete } = result;
  const task = useTask(dataframe.tableName, async (tools) => {
    const table = await sameDataframe(tools, dataframe);
    return { table, series: await seriesIn(tools, table), warnings, incomplete };
  });
  return (
    <>
      {!task.value?.series.length && <Caveats of={result} />}
      <Answer task={task} doing="Reading the plots">
        {(plots) => <Field plots={plots} dataframe={dataframe.tableName} />}
      </Answer>
    </>
  );
}
