// From the plots of some studies to one number for each plot. Levels, treatments and days of
// scoring are never mixed unless the user asks for it.

import type { Params } from "../../services/address.ts";
import { type Caveats, mergeCaveats, reworded } from "../../services/caveats.ts";
import { countOf } from "../../services/format.ts";
import { sqlList, sqlValue, withWarnings } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";

/** The scores of one trait, level and treatment in one study. Text that is absent is "". */
export interface Series {
  trait: string;
  level: string;
  treatment: string;
  studyDbId: string;
  /** Some unit has more than one. */
  repeated: boolean;
  days: string[];
}

export interface Plots extends Caveats {
  table: string;
  series: Series[];
}

const LEVEL = "coalesce(level, 'plot')";
const TREATMENT = "coalesce(treatment, '')";
const DAY = "coalesce(left(observed_at, 10), '')";

/** `table` is one that brapi_load_plots made. */
export async function seriesIn(tools: Tools, table: string): Promise<Series[]> {
  const { rows } = await tools.query<Series>(
    `SELECT variable AS trait, ${LEVEL} AS level, ${TREATMENT} AS treatment, studyDbId,
       count(*) > count(DISTINCT observationUnitDbId) AS repeated, list(DISTINCT ${DAY}) AS days
     FROM ${table} WHERE numericValue IS NOT NULL GROUP BY ALL ORDER BY ALL`,
  );
  return rows;
}

export async function loadPlots(tools: Tools, alias: string, studies: string[]): Promise<Plots> {
  const loaded = await tools.load("brapi_load_plots", { alias, studies });
  const table = loaded.dataframe.tableName;
  return { ...mergeCaveats(loaded), table, series: await seriesIn(tools, table) };
}

export interface Choice {
  trait: string;
  level: string;
  /** Undefined where no study has two, so that all of them can be fitted together. */
  treatment: string | undefined;
  /** Undefined where no unit was scored twice. Empty until the user has chosen. */
  days: string[] | undefined;
  offered: { traits: string[]; levels: string[]; treatments: string[]; days: string[] };
}

const distinct = (texts: string[]) => [...new Set(texts)].sort();

/** What the address asks for, as far as the plots have it. Undefined if they have no numbers. */
export function choose(
  all: readonly Series[],
  params: Params,
  askedDays: readonly string[],
): Choice | undefined {
  const pick = (offered: string[], asked: string | undefined, usual: RegExp) =>
    offered.find((one) => one === asked) ?? offered.find((one) => usual.test(one)) ?? offered[0];
  const traits = distinct(all.map((one) => one.trait));
  const trait = pick(traits, params.trait, /yield/i);
  const ofTrait = all.filter((one) => one.trait === trait);
  const levels = distinct(ofTrait.map((one) => one.level));
  const level = pick(levels, params.level, /^plot$/);
  if (trait === undefined || level === undefined) return undefined;
  const ofLevel = ofTrait.filter((one) => one.level === level);
  const mixed = new Set(ofLevel.map((one) => one.studyDbId)).size < ofLevel.length;
  const treatments = mixed ? distinct(ofLevel.map((one) => one.treatment)) : [];
  const treatment = pick(treatments, params.treatment, /^$/);
  const series = ofLevel.filter((one) => !mixed || one.treatment === treatment);
  const repeated = series.filter((one) => one.repeated);
  const days = distinct(repeated.flatMap((one) => one.days));
  return {
    trait,
    level,
    treatment,
    days: repeated.length > 0 ? days.filter((day) => askedDays.includes(day)) : undefined,
    offered: { traits, levels, treatments, days },
  };
}

export interface Scores extends Caveats {
  trait: string;
  /** Gives a row for each unit, in the columns of brapi_load_plots. */
  sql: string;
  /** With the number of units, and of those that have a value. */
  studies: { studyDbId: string; study: string; units: number; scored: number }[];
}

export async function loadScores(
  tools: Tools,
  plots: Plots,
  { trait, level, treatment, days }: Choice,
): Promise<Scores> {
  const conditions = [`variable = ${sqlValue(trait)}`, `${LEVEL} = ${sqlValue(level)}`];
  if (treatment !== undefined) conditions.push(`${TREATMENT} = ${sqlValue(treatment)}`);
  // A study that scored each unit once keeps all its scores, whatever their days.
  const repeating = plots.series
    .filter(
      (one) =>
        one.repeated &&
        one.trait === trait &&
        one.level === level &&
        (treatment ?? one.treatment) === one.treatment,
    )
    .map((one) => one.studyDbId);
  const chosen = days
    ? ` FILTER (studyDbId NOT IN ${sqlList(repeating)} OR ${DAY} IN ${sqlList(days)})`
    : "";
  const sql = `SELECT studyDbId, study, observationUnitDbId, observationUnitName, germplasmDbId, germplasmName,
  entry_type, replicate, block, plot_row, plot_column, treatment, variable,
  avg(numericValue)${chosen} AS numericValue, count(numericValue)${chosen} AS scores
FROM ${plots.table} WHERE ${conditions.join(" AND ")}
GROUP BY ALL ORDER BY study, studyDbId, plot_row, plot_column, observationUnitDbId`;
  const counted = await tools.query<Scores["studies"][number] & { averaged: number }>(
    `SELECT studyDbId, coalesce(any_value(study), studyDbId) AS study, count(*) AS units,
       count(numericValue) AS scored, count(*) FILTER (scores > 1) AS averaged
     FROM (${sql}) GROUP BY studyDbId ORDER BY 2, 1`,
  );
  const averaged = counted.rows.reduce((sum, row) => sum + row.averaged, 0);
  const warnings =
    averaged > 0
      ? [
          `For ${countOf(averaged, level)} with several scores on the days chosen, the value is their mean.`,
        ]
      : [];
  return {
    ...mergeCaveats({ warnings }, counted),
    trait,
    sql: withWarnings(sql, warnings),
    studies: counted.rows,
  };
}

const WORDING = [
  [
    /rows were dropped for lack of a number in "numericValue", a genotype/,
    "plots are left out, for lack of a value, a line",
  ],
  [/: see `outlier` in `residuals`/, ": see the Field tab"],
  // The ranking says this itself, beside the choice of set.
  [/^The genotypes form \d+ disconnected sets.*/s, ""],
] as const;

export async function fitTrial(tools: Tools, scores: Scores) {
  const fit = await tools.load("analyze_trial", { sql: scores.sql }, { label: "ranking" });
  const warnings = fit.warnings.filter((warning) => !scores.warnings?.includes(warning));
  // Three digits of the scatter among plots are as many as any estimate deserves.
  const scatter = Math.sqrt(fit.variances?.residual || 1);
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(scatter)), 0), 10);
  const format = (value: unknown) => (value == null ? "–" : Number(value).toFixed(decimals));
  return { ...fit, caveats: reworded({ ...fit, warnings }, WORDING), scores, format };
}

export type Fit = Awaited<ReturnType<typeof fitTrial>>;
