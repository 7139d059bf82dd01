// The cohort that the assistant has counted, with facets that narrow it further.

import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import { Answer, Caveats, Notice } from "../components/Notices.tsx";
import { setParams, useParams } from "../hooks/useAddress.ts";
import { useHost } from "../hooks/useHost.ts";
import { useTask } from "../hooks/useTask.ts";
import { parseList } from "../services/address.ts";
import { formatCount } from "../services/format.ts";
import { CohortCard } from "../views/cohorts/CohortCard.tsx";
import { type Catalogue, openCatalogue, usualFacets } from "../views/cohorts/catalogue.ts";
import { Counter, type Counts } from "../views/cohorts/counts.ts";
import { Facets } from "../views/cohorts/Facets.tsx";
import { nounFor } from "../views/cohorts/fields.ts";
import { type Filter, NO_FILTER } from "../views/cohorts/filter.ts";
import { isEverything } from "../views/cohorts/fromSqon.ts";
import { filterOf } from "../views/cohorts/params.ts";
import "../views/cohorts/cohorts.css";
import { wordsOf } from "./sqon-words.ts";
import type { ToolCall } from "./tool-call.ts";

const USUAL_FACETS = 4;

interface Props extends ToolCall<"execute_query"> {
  catalogue: Catalogue;
  /** The assistant's filter. */
  first: Filter;
}

function Explorer({ args, result, catalogue, first }: Props) {
  const host = useHost();
  const { filter: text, facets: chosen } = useParams();
  const filter = useMemo(() => filterOf({ filter: text }) ?? NO_FILTER, [text]);
  const asked = args.aggregationFields?.length ? args.aggregationFields : undefined;
  const facets = useMemo(
    () =>
      [...new Set(parseList(chosen) ?? asked ?? usualFacets(catalogue).slice(0, USUAL_FACETS))]
        .flatMap((name) => catalogue.fields.get(name) ?? [])
        .filter((field) => field.kind !== "words"),
    [catalogue, chosen, asked],
  );
  const counts = useTask([filter, facets.map((field) => field.name)], (tools) =>
    new Counter(tools, catalogue, filter).all(facets),
  );
  const counted = counts.value;
  const isFirst = JSON.stringify(counted?.filter) === JSON.stringify(first);

  const hasReported = useRef(false);
  const report = useEffectEvent(({ total, summary, sqon, warnings, incomplete }: Counts) => {
    if (isFirst && !hasReported.current) return;
    hasReported.current = true;
    const size = `${formatCount(total)} ${nounFor(catalogue.documentType, total)}`;
    host.reportSelection({
      summary: summary ? `${size} where ${summary}` : `All ${size}`,
      details: { catalogueId: catalogue.catalogue, sqon, total, warnings, incomplete },
    });
  });
  useEffect(() => counted && report(counted), [counted]);

  return (
    <>
      {counted && isFirst && result.total !== undefined && counted.total !== result.total && (
        <Notice tone="warning">
          The catalogue has changed: the assistant counted {formatCount(result.total)}.
        </Notice>
      )}
      <CohortCard catalogue={catalogue} filter={filter} counts={counts} onSaved={() => {}} />
      <Facets catalogue={catalogue} filter={filter} facets={facets} counts={counts} />
    </>
  );
}

export function CohortView(call: ToolCall<"execute_query">) {
  const { args, result } = call;
  const { catalogueId, executed } = result;
  const task = useTask(executed ? catalogueId : null, async (tools) => {
    const { sqon } = args;
    const [catalogue, summary] = await Promise.all([
      openCatalogue(tools, catalogueId),
      isEverything(sqon) ? undefined : wordsOf(tools, catalogueId, sqon),
    ]);
    const first: Filter = summary ? { ...NO_FILTER, given: { sqon, summary } } : NO_FILTER;
    setParams({ filter: JSON.stringify(first) });
    return { catalogue, first };
  });
  if (!executed)
    return <Notice tone="info">The search was not confirmed, so it was not run.</Notice>;
  return (
    <>
      {!task.value && <Caveats of={{ warnings: result.notes, incomplete: result.incomplete }} />}
      <Answer task={task} doing="Opening the catalogue">
        {(opened) => <Explorer {...call} {...opened} />}
      </Answer>
    </>
  );
}
