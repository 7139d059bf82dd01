import { RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { QueryTable } from "../../components/QueryTable.tsx";
import { Tabs } from "../../components/Tabs.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useHost, useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf, navigate, parseList } from "../../services/address.ts";
import { FieldMap } from "./FieldMap.tsx";
import { Line } from "./Line.tsx";
import { Outliers } from "./Outliers.tsx";
import { Ranking } from "./Ranking.tsx";
import { StudiesCard } from "./StudiesCard.tsx";
import { choose, fitTrial, loadPlots, loadScores, type Plots, type Scores } from "./scores.ts";
import { listStudies } from "./studies.ts";
import { TraitPicker } from "./TraitPicker.tsx";
import "./trials.css";

function PlotTable({ plots }: { plots: Plots }) {
  const sql = `SELECT study, observationUnitName AS plot, germplasmName AS line, variable AS trait, value,
  * EXCLUDE (study, observationUnitName, germplasmName, variable, value)
FROM ${plots.table}`;
  return (
    <Card title="Every score of these studies" actions={<Actions sql={sql} title="Plots" />}>
      <QueryTable
        sql={sql}
        label="Plots"
        height={15}
        hideCaveats
        empty={<Empty title="These studies have no plots">Pick another study.</Empty>}
      />
    </Card>
  );
}

function Database({ alias }: { alias: string }) {
  const params = useParams();
  const offers = useOffers();
  const { databases } = useHost().server;
  const picked = parseList(params.studies) ?? [];
  const [readings, setReadings] = useState(0);
  const studies = useTask(alias, (tools) => listStudies(tools, alias));
  const loading = useTask(picked.length > 0 ? picked.toSorted() : null, (tools) =>
    loadPlots(tools, alias, picked.toSorted()),
  );
  const plots = loading.value;
  const choice = plots && choose(plots.series, params, parseList(params.days) ?? []);
  const decided = plots && choice && choice.days?.length !== 0;
  const scoring = useTask(decided ? [plots.table, choice] : null, async (tools) =>
    decided ? loadScores(tools, plots, choice) : undefined,
  );
  const scores = scoring.value;
  const fitting = useTask(
    offers("analyze_trial") ? scores?.sql : null,
    async (tools) => scores && fitTrial(tools, scores),
  );
  // A fit of earlier scores must not colour or rank these.
  const fit = fitting.stale ? { ...fitting, value: undefined } : fitting;

  const whenScored = (content: (scores: Scores) => ReactNode) => {
    if (picked.length === 0)
      return (
        <Empty title="Pick a study">Tick one above, or several to rank their lines together.</Empty>
      );
    if (!plots) return null;
    if (!choice)
      return (
        <Empty title="These studies have no scores that are numbers">
          The Plots tab shows what they do have.
        </Empty>
      );
    if (!decided)
      return (
        <Empty title="Choose the days of scoring">
          This trait was scored more than once on a {choice.level}, and two rounds are not
          replicates. Tick the day, or days, of one round.
        </Empty>
      );
    return (
      <Answer task={scoring} doing="Reading the scores">
        {(shown) => shown && content(shown)}
      </Answer>
    );
  };
  const tabs = [
    {
      id: "field",
      label: "Field",
      content: whenScored((shown) => (
        <>
          <FieldMap scores={shown} fit={fit.value} />
          <Outliers fit={fit} />
        </>
      )),
    },
    ...(offers("analyze_trial")
      ? [{ id: "ranking", label: "Ranking", content: whenScored(() => <Ranking fit={fit} />) }]
      : []),
    {
      id: "line",
      label: "Line",
      content: <Line key={readings} alias={alias} scores={scores} fit={fit.value} />,
    },
    ...(picked.length > 0
      ? [{ id: "plots", label: "Plots", content: plots && <PlotTable plots={plots} /> }]
      : []),
  ];
  return (
    <>
      <div className="row bottom view-title">
        <h1>Trials</h1>
        {databases.length > 1 && (
          <SelectField
            label="Database"
            value={alias}
            options={[...new Set([...databases, alias])]}
            onChange={(database) => navigate(hrefOf("trials", { database }))}
          />
        )}
        <button
          type="button"
          className="button quiet"
          onClick={() => {
            studies.refresh();
            loading.retry();
            setReadings(readings + 1);
          }}
        >
          <RefreshCw aria-hidden /> Read the database again
        </button>
      </div>
      <StudiesCard task={studies} picked={picked} />
      {picked.length > 0 && (
        <Answer task={loading} doing="Reading the plots">
          {(shown) => (
            <>
              {choice && <TraitPicker choice={choice} />}
              <Caveats of={[shown, scores]} />
            </>
          )}
        </Answer>
      )}
      {/* Until the plots of the ticked studies have come, the tabs show those of earlier ones. */}
      <div className={loading.stale ? "stale" : undefined}>
        <Tabs
          label="The trial"
          tabs={tabs}
          selected={params.tab}
          onSelect={(tab) => setParams({ tab })}
        />
      </div>
    </>
  );
}

export default function Trials() {
  const { databases } = useHost().server;
  const alias = useParams().database ?? databases[0];
  if (alias !== undefined) return <Database key={alias} alias={alias} />;
  return (
    <>
      <h1>Trials</h1>
      <Empty title="No breeding database is connected">
        <p>Start labport with one, or ask whoever runs it to:</p>
        <code>labport ui --brapi lab=https://HOST/brapi/v2</code>
      </Empty>
    </>
  );
}
