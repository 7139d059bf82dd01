// The studies of a breeding database.

import { type Caveats, hasCaveats, mergeCaveats } from "../../services/caveats.ts";
import { sqlValue, valuesSql } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";

const KEYS = {
  study: "studyName",
  trial: "trialName",
  location: "locationName",
  season: "seasons",
  crop: "commonCropName",
  program: "programName",
  id: "studyDbId",
  trialId: "trialDbId",
};

export type Study = Record<keyof typeof KEYS, string | null> & { id: string; study: string };

export interface Studies extends Caveats {
  studies: Study[];
  sql: string | undefined;
}

const PAGE_ROWS = 2000;
const MOST_IN_A_LINK = 300;

/** A season is a name or a record, in a list that a dataframe holds as JSON. */
function seasonText(given: unknown): string | null {
  const list: unknown =
    typeof given === "string" && given.startsWith("[") ? JSON.parse(given) : given;
  const name = (season: unknown) =>
    Object(season).year ?? Object(season).seasonName ?? Object(season).seasonDbId ?? season;
  return [list ?? []].flat().map(name).join(", ") || null;
}

function studyOf(record: unknown): Study {
  const given: Record<string, unknown> = Object(record);
  const texts = Object.entries(KEYS).map(([key, from]) => [
    key,
    given[from] == null ? null : String(given[from]),
  ]);
  const id = String(given.studyDbId);
  return {
    ...Object.fromEntries(texts),
    id,
    study: String(given.studyName || id),
    season: seasonText(given.seasons),
  };
}

export async function listStudies(tools: Tools, alias: string): Promise<Studies> {
  // With one row inline, any longer list comes as a dataframe.
  const found = await tools.call("brapi_find_studies", { alias, loadLimit: 1 });
  const { dataframe } = found;
  if (!dataframe) {
    const studies = found.results.map(studyOf);
    return { ...mergeCaveats(found), studies, sql: valuesSql(studies) };
  }
  const wanted = Object.values(KEYS).map(sqlValue).join(", ");
  const sql = `SELECT COLUMNS(lambda name: name IN (${wanted})) FROM ${dataframe.tableName}`;
  const studies: Study[] = [];
  for (let offset = 0; offset < dataframe.rowCount; offset += PAGE_ROWS) {
    const { rows } = await tools.query(`${sql} LIMIT ${PAGE_ROWS} OFFSET ${offset}`);
    studies.push(...rows.map(studyOf));
  }
  // A finder's dataframe cannot be made again under its name, so a link to it would not last.
  const portable = studies.length <= MOST_IN_A_LINK && !hasCaveats(found);
  return {
    ...mergeCaveats(found),
    studies,
    sql: portable ? valuesSql(studies) : `SELECT * FROM ${dataframe.tableName}`,
  };
}
