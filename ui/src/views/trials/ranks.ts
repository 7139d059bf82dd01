// The ranking of a fit's lines. Lines of two connected sets were never compared, so no query here
// puts them in one order.

import type { Params } from "../../services/address.ts";
import type { Fit } from "./scores.ts";

export interface Order {
  estimate: "blue" | "blup";
  lowestFirst: boolean;
}

export interface RankedLine {
  rank: number;
  line: string;
  blue: number;
  blue_se: number;
  blup: number;
  blup_se: number;
  mean: number;
  plots: number;
  environments: number;
  is_check: boolean;
  connected_set: number;
  lines_in_set: number;
  germplasmDbId: string | null;
}

export function orderOf(params: Params): Order {
  return {
    estimate: params.estimate === "blup" ? "blup" : "blue",
    lowestFirst: params.best === "lowest",
  };
}

/** `condition` picks one set or one line. */
export function ranksSql(
  { genotypes, scores }: Fit,
  { estimate, lowestFirst }: Order,
  condition: string,
): string {
  const key = estimate === "blue" ? "blue_within_set" : "blup";
  return `SELECT rank() OVER (PARTITION BY connected_set ORDER BY ${key} ${lowestFirst ? "ASC" : "DESC"}) AS rank,
  genotype AS line, blue_within_set AS blue, blue_within_set_se AS blue_se, blup, sqrt(blup_pev) AS blup_se,
  mean, plots, environments,
  coalesce(germplasmDbId IN (SELECT germplasmDbId FROM (${scores.sql}) WHERE entry_type = 'check'), false) AS is_check,
  connected_set, count(*) OVER (PARTITION BY connected_set) AS lines_in_set, germplasmDbId
FROM ${genotypes.tableName} QUALIFY ${condition} ORDER BY rank, line`;
}
