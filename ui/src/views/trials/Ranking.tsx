// Lines by their adjusted means, one connected set at a time.

import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { type Estimate, RankingChart } from "../../components/charts/RankingChart.tsx";
import { Facts, ResultTable } from "../../components/Facts.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { FigureCard } from "../../components/FigureCard.tsx";
import { Answer, Caveats, Notice } from "../../components/Notices.tsx";
import { QueryTable } from "../../components/QueryTable.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { type Task, useTask } from "../../hooks/useTask.ts";
import { countOf, formatCount, formatNumber, someOf } from "../../services/format.ts";
import type { Tools } from "../../services/tools.ts";
import { type Order, orderOf, type RankedLine, ranksSql } from "./ranks.ts";
import type { Fit } from "./scores.ts";

const MOST_DRAWN = 25;
const CHECKS = [
  { key: "test", label: "Entry", series: 0, shape: "block" },
  { key: "check", label: "Check", series: 1, shape: "mark" },
] as const;
const TERMS = {
  genotype: "Line",
  genotype_environment: "Line by study",
  block: "Block",
  row: "Row",
  column: "Column",
  residual: "Residual",
} as const;

const openLine = (line: unknown) => line != null && setParams({ tab: "line", line: String(line) });

async function fetchRanking(tools: Tools, fit: Fit, order: Order, asked: string | undefined) {
  const { rows: sets } = await tools.query<{
    number: number;
    lines: number;
    studies: (string | null)[];
  }>(
    `SELECT connected_set AS number, count(DISTINCT genotype) AS lines, list(DISTINCT environment ORDER BY environment) AS studies
     FROM ${fit.genotypes.tableName} JOIN ${fit.residuals.tableName} USING (genotype) GROUP BY 1 ORDER BY 1`,
  );
  const set = sets.find(({ number }) => String(number) === asked) ?? sets[0];
  const sql = ranksSql(fit, order, `connected_set = ${set?.number ?? 1}`);
  // The checks are what the best are judged against, so they are drawn wherever they rank.
  const { rows } = await tools.query<RankedLine>(
    `SELECT * FROM (${sql}) QUALIFY row_number() OVER (ORDER BY rank, line) <= ${MOST_DRAWN}
       OR (is_check AND row_number() OVER (PARTITION BY is_check ORDER BY rank, line) <= 10) ORDER BY rank, line`,
  );
  const estimates = rows.map((row): Estimate => {
    const [value, error] =
      order.estimate === "blue" ? [row.blue, row.blue_se] : [row.blup, row.blup_se];
    return {
      label: `${row.rank}. ${row.line}`,
      value,
      lower: value - error,
      upper: value + error,
      series: Number(row.is_check),
      text: `${fit.format(value)} ± ${fit.format(error)}\n${countOf(row.plots, "plot")} in ${countOf(row.environments, "study", "studies")}`,
      pick: () => openLine(row.germplasmDbId),
    };
  });
  return { sets, set, sql, order, estimates, hasChecks: rows.some((row) => row.is_check) };
}

function Model({ fit }: { fit: Fit }) {
  const variances = Object.entries(TERMS).flatMap(([term, label]) => {
    const variance = fit.variances?.[term as keyof typeof TERMS];
    return variance == null ? [] : [[label, formatNumber(variance)]];
  });
  return (
    <details>
      <summary>The model</summary>
      <div className="stack tight model">
        <p>{fit.method}</p>
        <code>{fit.model}</code>
        {fit.notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
        <ResultTable label="Variances" header={["Term", "Variance"]} rows={variances} />
      </div>
    </details>
  );
}

function Ranked({ fit }: { fit: Fit }) {
  const params = useParams();
  const order = orderOf(params);
  const task = useTask([fit.genotypes.tableName, order, params.set], (tools) =>
    fetchRanking(tools, fit, order, params.set),
  );
  const shown = task.value;
  const { trait } = fit.scores;
  const split = (fit.connected_sets ?? 1) > 1;
  const name = `Ranking ${trait}${split ? ` set ${shown?.set?.number}` : ""}`;
  const hidden = { hidden: true };
  return (
    <>
      <FigureCard title={`Lines by ${trait}`} name={name} sql={shown?.sql}>
        <div className="row bottom spread">
          <Facts
            large
            of={{
              Heritability: fit.heritability?.toFixed(2),
              Lines: formatCount(fit.lines ?? 0),
              Plots: formatCount(fit.rows_used),
              Studies: formatCount(fit.environments ?? 0),
            }}
          />
          <div className="row bottom">
            <SelectField
              label="Rank by"
              value={order.estimate}
              options={[
                { value: "blue", label: "Adjusted mean (BLUE)" },
                { value: "blup", label: "Shrunken effect (BLUP)" },
              ]}
              onChange={(estimate) => setParams({ estimate })}
            />
            <SelectField
              label="Best is"
              value={order.lowestFirst ? "lowest" : "highest"}
              options={[
                { value: "highest", label: "Highest" },
                { value: "lowest", label: "Lowest" },
              ]}
              onChange={(best) => setParams({ best })}
            />
          </div>
        </div>
        <Caveats of={fit.caveats} />
        <Answer task={task} doing="Ranking">
          {({ sets, set, estimates, hasChecks, order: { estimate } }) => (
            <>
              {split && (
                <Notice tone="info">
                  <p>
                    These studies fall into {sets.length} sets that share no line. Each set is
                    ranked by itself, and its numbers cannot be compared with another’s.
                  </p>
                  <SelectField
                    label="Set"
                    value={String(set?.number)}
                    options={sets.map(({ number, lines, studies }) => ({
                      value: String(number),
                      label: `${number}: ${countOf(lines, "line")} in ${someOf(studies.map(String), 2)}`,
                    }))}
                    onChange={(chosen) => setParams({ set: chosen })}
                  />
                </Notice>
              )}
              <RankingChart
                label={`The best lines by ${trait}, with standard errors`}
                estimates={estimates}
                valueLabel={
                  estimate === "blue"
                    ? `${trait}, adjusted mean ± SE`
                    : `${trait}, difference from the mean ± SE`
                }
                reference={estimate === "blup" ? 0 : undefined}
                legend={hasChecks ? CHECKS : undefined}
              />
              <p className="muted small">
                {(set?.lines ?? 0) > estimates.length &&
                  `The best ${MOST_DRAWN} of ${countOf(set?.lines ?? 0, "line")}${hasChecks ? ", and the checks" : ""}. `}
                Adjusted for study and layout, so a line is not favoured by where it grew. Click one
                for its performance and pedigree.
              </p>
            </>
          )}
        </Answer>
        <Model fit={fit} />
      </FigureCard>
      {shown && (
        <Card
          title={split ? `All lines of set ${shown.set?.number}` : "All lines"}
          actions={<Actions sql={shown.sql} title={name} />}
        >
          <QueryTable
            sql={shown.sql}
            label="Ranking"
            hideCaveats
            columns={{
              rank: { label: "Rank" },
              line: {
                label: "Line",
                render: (line, row) => `${line}${row.is_check ? " (check)" : ""}`,
              },
              blue: { label: "Adjusted mean", render: fit.format },
              blue_se: { label: "Its SE", render: fit.format },
              blup: { label: "BLUP", render: fit.format },
              blup_se: { label: "Its SE", render: fit.format },
              mean: { label: "Plain mean", render: fit.format },
              plots: { label: "Plots" },
              environments: { label: "Studies" },
              is_check: hidden,
              connected_set: hidden,
              lines_in_set: hidden,
              germplasmDbId: hidden,
            }}
            onPick={(row) => openLine(row.germplasmDbId)}
          />
        </Card>
      )}
    </>
  );
}

export function Ranking({ fit }: { fit: Task<Fit | undefined> }) {
  return (
    <Answer task={fit} doing="Fitting the trial">
      {(shown) => shown && <Ranked fit={shown} />}
    </Answer>
  );
}
