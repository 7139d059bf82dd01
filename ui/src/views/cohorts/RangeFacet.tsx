// A number or a date: its spread, and the two ends to filter by.

import { type FormEvent, useState } from "react";
import { Histogram } from "../../components/charts/Histogram.tsx";
import { histogramSql, readBin } from "../../components/charts/reduce.ts";
import { TextField } from "../../components/Fields.tsx";
import { Answer, Notice } from "../../components/Notices.tsx";
import { useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { countOf, formatNumber } from "../../services/format.ts";
import { sqlName } from "../../services/sql.ts";
import { filterFor } from "./countPlan.ts";
import type { FacetCounts } from "./counts.ts";
import { type Field, nounFor } from "./fields.ts";
import { clausesOf, conditionOn, isValues, type RangeCondition, withCondition } from "./filter.ts";
import { changeFilter } from "./params.ts";
import { columnOf, loadRows } from "./rows.ts";
import type { FacetProps } from "./ValuesFacet.tsx";

/** A histogram reads every record, so in a larger catalogue it waits to be asked for. */
const MOST_DRAWN_UNASKED = 5000;

function endText(field: Field, value: number | null | undefined): string {
  if (value == null) return "";
  return field.kind === "date"
    ? new Date(value).toISOString().slice(0, 10)
    : formatNumber(value, 6);
}

function spreadText(field: Field, { stats, exact }: FacetCounts): string {
  if (!stats?.count) return "No values, under the other filters.";
  const span = `${endText(field, stats.min)} to ${endText(field, stats.max)}`;
  if (!exact) return `The values lie within ${span}.`;
  const mean = field.kind === "date" ? "" : `, mean ${formatNumber(stats.avg)}`;
  return `${countOf(stats.count, "value")}: ${span}${mean}.`;
}

function Distribution({ catalogue, filter, field }: FacetProps) {
  const clauses = clausesOf(filterFor(filter, field), catalogue);
  const task = useTask(clauses, async (tools) => {
    const { sql } = await loadRows(tools, catalogue, clauses, [field]);
    const { rows } = await tools.query(histogramSql(sql, sqlName(columnOf(catalogue, field)), 24));
    return rows.map(readBin);
  });
  return (
    <Answer task={task} doing="Drawing">
      {(bins) =>
        bins.length > 0 && (
          <Histogram
            label={`The distribution of ${field.label}`}
            bins={bins}
            xLabel=""
            countLabel={nounFor(catalogue.documentType)}
            height={130}
          />
        )
      }
    </Answer>
  );
}

function Ends({ field, own }: { field: Field; own: RangeCondition | undefined }) {
  const set = { min: String(own?.min ?? ""), max: String(own?.max ?? "") };
  // What was typed holds only until the filter changes in another way.
  const at = JSON.stringify(set);
  const [draft, setDraft] = useState({ at, ...set, wrong: false });
  const typed = draft.at === at ? draft : { at, ...set, wrong: false };
  const apply = (event: FormEvent) => {
    event.preventDefault();
    const [min, max] = [typed.min, typed.max].map((text) =>
      text === "" ? undefined : field.kind === "date" ? text : Number(text),
    );
    const wrong = min !== undefined && max !== undefined && min > max;
    setDraft({ ...typed, at: wrong ? at : "", wrong });
    if (!wrong) changeFilter((filter) => withCondition(filter, { field: field.name, min, max }));
  };
  const input = (end: "min" | "max") => ({
    type: field.kind,
    step: field.kind === "date" ? undefined : "any",
    value: typed[end],
    onChange: (text: string) => setDraft({ ...typed, [end]: text, wrong: false }),
  });
  return (
    <>
      <form className={`row bottom ends ${field.kind}-ends`} onSubmit={apply}>
        <TextField label="From" {...input("min")} />
        <TextField label="To" {...input("max")} />
        <button type="submit" className="button">
          Apply
        </button>
      </form>
      {typed.wrong && <Notice tone="danger">From must not be above To.</Notice>}
    </>
  );
}

export function RangeFacet(props: FacetProps) {
  const { catalogue, filter, field, counts } = props;
  const [drawn, setDrawn] = useState(catalogue.total <= MOST_DRAWN_UNASKED);
  const drawable = useOffers()("load_catalogue") && field.kind === "number" && !field.repeats;
  const own = conditionOn(filter, field.name);
  return (
    <>
      {drawable && drawn && <Distribution {...props} />}
      {counts && <p className="small number">{spreadText(field, counts)}</p>}
      {/* From and To include their ends, so they cannot show a strict one. Its chip does. */}
      <Ends field={field} own={isValues(own) || own?.strict ? undefined : own} />
      {drawable && !drawn && (
        <div className="row">
          <button type="button" className="button quiet" onClick={() => setDrawn(true)}>
            Show the distribution
          </button>
        </div>
      )}
    </>
  );
}
