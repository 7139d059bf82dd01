// The assistant's filter in words. Only build_sqon gives words, and it takes clauses, not a SQON.

import type { Tools } from "../services/tools.ts";
import type { Sqon } from "../views/cohorts/countPlan.ts";
import type { Clause } from "../views/cohorts/filter.ts";
import { childrenOf, spelling } from "../views/cohorts/fromSqon.ts";

function clauseOf(sqon: Sqon): Clause {
  const clauses = childrenOf(sqon)?.map(clauseOf);
  if (!clauses) return { ...Object(sqon.content), operator: sqon.op };
  if (sqon.op === "not") return { combination: "or", clauses, negate: true };
  return { combination: sqon.op, clauses, ...(sqon.pivot ? { sameElement: true } : {}) };
}

/** The words are used only if their clauses give this very SQON again. Otherwise it is quoted. */
export async function wordsOf(tools: Tools, catalogueId: string, sqon: Sqon): Promise<string> {
  const built = await tools
    .call("build_sqon", { catalogueId, combination: "and", clauses: [clauseOf(sqon)] })
    .catch(() => undefined);
  return built && spelling(built.sqon) === spelling(sqon)
    ? built.summary
    : `the SQON ${JSON.stringify(sqon)} holds`;
}
