// One line: how it did in the picked studies, how it has done anywhere, and its pedigree.

import { useEffect, useRef, useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { BoxChart } from "../../components/charts/BoxChart.tsx";
import { boxSql, readBox } from "../../components/charts/reduce.ts";
import { Facts, ResultTable } from "../../components/Facts.tsx";
import { TextField } from "../../components/Fields.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { useParams } from "../../hooks/useAddress.ts";
import { useDraft } from "../../hooks/useDraft.ts";
import { type Task, useTask } from "../../hooks/useTask.ts";
import { countOf, formatCount, formatNumber } from "../../services/format.ts";
import type { ToolResults } from "../../services/host.ts";
import { sqlValue, valuesSql } from "../../services/sql.ts";
import { LineButton, Pedigree } from "./Pedigree.tsx";
import { orderOf, type RankedLine, ranksSql } from "./ranks.ts";
import type { Fit, Scores } from "./scores.ts";

type Performance = ToolResults["brapi_germplasm_performance"];

const MOST_FOUND = 24;
const LEGEND = [
  { key: "all", label: "All plots: quartiles and range", series: 0, shape: "block" },
  { key: "own", label: "This line’s plots", series: 1, shape: "mark" },
] as const;

function Search({ alias, line }: { alias: string; line: string | undefined }) {
  const [typed, setTyped] = useDraft("trials.line", "");
  // The matches are shown until one of them, or another line, is opened.
  const [asked, setAsked] = useState<{ text: string; from: string | undefined }>();
  const text = asked?.from === line ? asked?.text : undefined;
  const task = useTask(text || null, (tools) =>
    tools.call("brapi_find_germplasm", { alias, text, loadLimit: MOST_FOUND }),
  );
  return (
    <div className="stack tight line-search">
      <form
        className="row bottom"
        onSubmit={(event) => {
          event.preventDefault();
          setAsked({ text: typed.trim(), from: line });
        }}
      >
        <TextField
          label="Find a line"
          type="search"
          placeholder="Part of its name"
          value={typed}
          onChange={setTyped}
        />
        <button type="submit" className="button">
          Find
        </button>
      </form>
      <Answer task={task} doing="Searching">
        {(found) => (
          <div className="row">
            {found.results.map((record) => {
              const { germplasmDbId: id, germplasmName: name } = Object(record);
              return <LineButton key={id} id={String(id)} name={name} />;
            })}
            {found.results.length === 0 && (
              <span className="muted">No line has that in its name. Try less of it.</span>
            )}
            {found.hasMore && (
              <span className="muted">
                The first of {formatCount(found.totalCount)}. Type more of the name.
              </span>
            )}
            <Caveats of={found} />
          </div>
        )}
      </Answer>
    </div>
  );
}

function InTheseStudies({
  line,
  scores,
  fit,
}: {
  line: string;
  scores: Scores;
  fit: Fit | undefined;
}) {
  const order = orderOf(useParams());
  const isLine = `germplasmDbId = ${sqlValue(line)}`;
  const sql = `SELECT * FROM (${scores.sql}) WHERE ${isLine}`;
  const task = useTask([sql, fit?.genotypes.tableName, order], async (tools) => {
    const itsStudies = `SELECT * FROM (${scores.sql}) WHERE studyDbId IN (SELECT studyDbId FROM (${sql}))`;
    const [own, spread, ranked] = await Promise.all([
      tools.query<{ studyDbId: string; numericValue: number }>(
        `SELECT studyDbId, numericValue FROM (${sql}) WHERE numericValue IS NOT NULL`,
      ),
      tools.query(boxSql(itsStudies, "studyDbId", "numericValue")),
      fit && tools.query<RankedLine>(ranksSql(fit, order, isLine)),
    ]);
    const boxes = spread.rows.map(readBox).map((box) => ({
      ...box,
      label: scores.studies.find((one) => one.studyDbId === box.label)?.study ?? box.label,
      points: own.rows.filter((row) => row.studyDbId === box.label).map((row) => row.numericValue),
    }));
    return {
      boxes,
      ranked: ranked?.rows[0],
      scored: own.rows.length,
      trait: scores.trait,
      split: (fit?.connected_sets ?? 1) > 1,
      order,
    };
  });
  return (
    <FigureCard
      title="In the picked studies"
      name={`${line} ${scores.trait}`}
      sql={task.value?.scored ? sql : undefined}
    >
      <Answer task={task} doing="Reading its plots">
        {({ boxes, ranked, scored, trait, split, order }) =>
          scored === 0 ? (
            <Empty title="It has no value in these studies">
              Pick a study in which it grew, or another trait.
            </Empty>
          ) : (
            <>
              {ranked && fit && (
                <Facts
                  large
                  of={{
                    [`Rank by ${order.estimate.toUpperCase()}${split ? `, in set ${ranked.connected_set}` : ""}`]: `${ranked.rank} of ${formatCount(ranked.lines_in_set)}`,
                    "Adjusted mean ± SE": `${fit.format(ranked.blue)} ± ${fit.format(ranked.blue_se)}`,
                    BLUP: fit.format(ranked.blup),
                    Plots: formatCount(ranked.plots),
                  }}
                />
              )}
              {ranked && <Caveats of={fit?.caveats} />}
              <BoxChart
                label={`${trait} of this line among all plots of each study`}
                boxes={boxes}
                valueLabel={trait}
                legend={LEGEND}
              />
            </>
          )
        }
      </Answer>
    </FigureCard>
  );
}

function Traits({ task }: { task: Task<Performance> }) {
  const traitOf = (one: Performance["perVariable"][number]) =>
    [
      one.observationVariableName ?? one.observationVariableDbId,
      one.level !== "plot" && one.level,
      one.occasion,
      one.treatment,
    ]
      .filter(Boolean)
      .join(" · ");
  const shown = task.value;
  // These rows are in no dataframe, so a file has their caveats in a column.
  const caveats = shown && [shown.method, ...shown.warnings].join(" ");
  const sql = valuesSql(
    shown?.perVariable.map((one) => {
      const { studyCount: studies, n, mean, sd, min, max, mode: commonest } = one;
      return {
        line: shown.germplasmName ?? shown.germplasmDbId,
        trait: traitOf(one),
        studies,
        n,
        mean,
        sd,
        min,
        max,
        commonest,
        caveats,
      };
    }) ?? [],
  );
  return (
    <Card
      title="Every trait, in all its studies"
      actions={sql && <Actions sql={sql} title={`${shown?.germplasmDbId} performance`} />}
    >
      <Answer task={task} doing="Asking the database">
        {(performance) => (
          <>
            <Caveats of={performance} />
            {performance.perVariable.length === 0 ? (
              <Empty title="The database has no scores of it">
                It may be only a parent: its progeny are in the pedigree.
              </Empty>
            ) : (
              <>
                <ResultTable
                  label="Performance"
                  header={["Trait", "Studies", "Values", "Plain mean", "SD", "Range"]}
                  rows={performance.perVariable.map((one) => [
                    traitOf(one),
                    formatCount(one.studyCount),
                    formatCount(one.n),
                    one.mean === undefined && one.mode !== undefined
                      ? `mostly ${one.mode}`
                      : formatNumber(one.mean),
                    formatNumber(one.sd, 3),
                    one.min === undefined ? "–" : `${one.min} to ${one.max}`,
                  ])}
                />
                <p className="muted small">
                  {countOf(performance.studyCount, "study", "studies")}.{" "}
                  {performance.method.replace(/call brapi_load_plots.*/, "see Ranking.")}
                  {performance.overflow && " The list was too long, and is cut short."}
                </p>
              </>
            )}
          </>
        )}
      </Answer>
    </Card>
  );
}

interface Props {
  alias: string;
  scores: Scores | undefined;
  fit: Fit | undefined;
}

function OneLine({ alias, scores, fit, line }: Props & { line: string }) {
  // Whatever was clicked to open this line is gone, and took the keyboard's place with it.
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  const performance = useTask(line, (tools) =>
    tools.call("brapi_germplasm_performance", { alias, germplasmDbId: line }),
  );
  const name = performance.value?.germplasmName ?? line;
  return (
    <>
      <h2 ref={heading} className="line-name" tabIndex={-1}>
        {name}
      </h2>
      <div className="columns">
        {scores && <InTheseStudies line={line} scores={scores} fit={fit} />}
        <Traits task={performance} />
      </div>
      <Pedigree alias={alias} line={line} />
    </>
  );
}

export function Line(props: Props) {
  const { line } = useParams();
  return (
    <>
      <Search alias={props.alias} line={line} />
      {line ? (
        // The key keeps one line's numbers from ever standing under another's name.
        <OneLine key={line} {...props} line={line} />
      ) : (
        <Empty title="Choose a line">
          Find one by its name, or click one in the field or the ranking.
        </Empty>
      )}
    </>
  );
}
