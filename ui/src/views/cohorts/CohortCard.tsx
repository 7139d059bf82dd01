// The cohort as it stands: its size, its filter in words, and the ways to change or keep it.

import { ClipboardPaste, Save, X } from "lucide-react";
import { useState } from "react";
import { CheckField } from "../../components/Fields.tsx";
import { Answer, Caveats, Notice, WorkStatus } from "../../components/Notices.tsx";
import { useHost, useOffers } from "../../hooks/useHost.ts";
import { type Task, useTask } from "../../hooks/useTask.ts";
import { formatCount, someOf } from "../../services/format.ts";
import type { Catalogue } from "./catalogue.ts";
import { type Counts, unmatched } from "./counts.ts";
import { type Field, nounFor } from "./fields.ts";
import {
  boundTo,
  type Condition,
  type Filter,
  isEmpty,
  isValues,
  NO_FILTER,
  valueLabel,
  without,
} from "./filter.ts";
import { PasteDialog } from "./PasteDialog.tsx";
import { changeFilter } from "./params.ts";
import { SaveCohortDialog } from "./SaveCohortDialog.tsx";

function chipText(condition: Condition, field: Field | undefined): string {
  const label = field?.label ?? condition.field;
  if (!isValues(condition)) {
    const { min, max, strict } = condition;
    if (min === undefined) return `${label} ${strict ? "<" : "≤"} ${max}`;
    return max === undefined
      ? `${label} ${strict ? ">" : "≥"} ${min}`
      : `${label}: ${min} to ${max}`;
  }
  const { values, match = "any", pasted } = condition;
  const listed = pasted
    ? `${formatCount(values.length)} pasted`
    : someOf(values.map(valueLabel), 3);
  const how = match === "none" ? "not " : match === "all" && values.length > 1 ? "all of " : "";
  return `${label}: ${how}${listed}`;
}

/** The server spells out 30 values of a long list. Three say as much. */
function briefly(summary: string): string {
  const longList = /((?:"[^"]*" or ){3})(?:"[^"]*" or ){27}(\d+) more values/g;
  return summary.replace(
    longList,
    (_, first, more) => `${first}${formatCount(Number(more) + 27)} more values`,
  );
}

/** Pasted ids that match nothing have a notice of their own, which names them all. */
function withoutPastedMisses(counts: Counts) {
  const pasted = counts.filter.conditions.filter((one) => isValues(one) && one.pasted);
  const isMiss = (warning: string) =>
    pasted.some(
      ({ field }) =>
        (warning.startsWith("No document has") && warning.includes(` in ${field}`)) ||
        /listed values were looked for/.test(warning),
    );
  return { ...counts, warnings: counts.warnings?.filter((warning) => !isMiss(warning)) };
}

function Chips({ catalogue, filter }: { catalogue: Catalogue; filter: Filter }) {
  const cohorts = (side: "within" | "outside", words: (index: number) => string) =>
    (filter[side] ?? []).map((name, index) => ({
      text: `${words(index)} ${name}`,
      remove: (from: Filter) => ({ ...from, [side]: from[side]?.filter((one) => one !== name) }),
    }));
  const given = {
    text: "The assistant's filter",
    remove: (from: Filter) => ({ ...from, given: undefined }),
  };
  const chips = [
    ...(filter.given ? [given] : []),
    ...cohorts("within", (index) => (index > 0 && filter.withinAny ? "Or in" : "In")),
    ...cohorts("outside", () => "Not in"),
    ...filter.conditions.map((condition) => ({
      text: chipText(condition, catalogue.fields.get(condition.field)),
      remove: (from: Filter) => without(from, condition.field),
    })),
  ];
  // The choice matters only where two conditions are on one nested field.
  const bound = Map.groupBy(filter.conditions, (one) =>
    boundTo({ ...filter, anyEntry: false }, catalogue, one),
  );
  const nested = [...bound].flatMap(([name, own]) =>
    name && (own.length > 1 || filter.anyEntry) ? (catalogue.nested.get(name) ?? name) : [],
  );
  return (
    <div className="row chips">
      {chips.length === 0 && (
        <span className="muted">Tick values, set ranges or paste ids to narrow it.</span>
      )}
      {chips.map(({ text, remove }) => (
        <button
          key={text}
          type="button"
          className="button chip"
          aria-label={`Remove ${text}`}
          onClick={() => changeFilter(remove)}
        >
          <span>{text}</span> <X aria-hidden />
        </button>
      ))}
      {chips.length > 0 && (
        <button
          type="button"
          className="button quiet"
          onClick={() => changeFilter(() => NO_FILTER)}
        >
          Clear all
        </button>
      )}
      {nested.length > 0 && (
        <CheckField
          label={`One entry of ${nested.join(", and one of ")} meets all its conditions`}
          checked={!filter.anyEntry}
          onChange={(same) =>
            changeFilter((from) => ({ ...from, anyEntry: same ? undefined : true }))
          }
        />
      )}
    </div>
  );
}

function Unmatched({
  catalogue,
  field,
  values,
}: {
  catalogue: Catalogue;
  field: Field;
  values: readonly string[];
}) {
  const task = useTask([field.name, values], (tools) => unmatched(tools, catalogue, field, values));
  if (task.status !== "done") {
    return (
      <div aria-busy={task.status === "running"}>
        <WorkStatus work={task} doing="Checking the pasted ids" />
      </div>
    );
  }
  const lost = task.value ?? [];
  if (lost.length === 0) return null;
  return (
    <Notice tone="warning">
      <p>
        {formatCount(lost.length)} of the {formatCount(values.length)} pasted ids{" "}
        {lost.length === 1 ? "matches" : "match"} no {nounFor(catalogue.documentType, 1)}:{" "}
        {someOf(lost, 12)}. Check the spelling and the capitals.
      </p>
      {lost.length > 12 && (
        <details>
          <summary>All of them</summary>
          <p>{lost.join(", ")}</p>
        </details>
      )}
    </Notice>
  );
}

interface Props {
  catalogue: Catalogue;
  filter: Filter;
  counts: Task<Counts>;
  onSaved: () => void;
}

export function CohortCard({ catalogue, filter, counts, onSaved }: Props) {
  const [dialog, setDialog] = useState<"paste" | "save">();
  const maySave = useOffers()("save_cohort");
  const { shared } = useHost().server;
  const noun = nounFor(catalogue.documentType, catalogue.total);
  return (
    <section className="card cohort" aria-label="Cohort">
      <div className="cohort-head">
        <Answer task={counts} doing="Counting">
          {({ total, summary }) => (
            <div role="status">
              <p className="cohort-count number">
                <strong>{formatCount(total)}</strong> of {formatCount(catalogue.total)} {noun}
              </p>
              <p className="cohort-words">
                {summary ? `Where ${briefly(summary)}.` : "No filter is set."}
              </p>
            </div>
          )}
        </Answer>
        <div className="row">
          <button type="button" className="button" onClick={() => setDialog("paste")}>
            <ClipboardPaste aria-hidden /> Paste ids
          </button>
          {maySave && !shared && (
            <button
              type="button"
              className="button primary"
              disabled={isEmpty(filter)}
              onClick={() => setDialog("save")}
            >
              <Save aria-hidden /> Save cohort
            </button>
          )}
        </div>
      </div>
      <Chips catalogue={catalogue} filter={filter} />
      {filter.conditions.filter(isValues).map(({ field: name, values, pasted }) => {
        const field = catalogue.fields.get(name);
        return (
          pasted &&
          field && <Unmatched key={name} catalogue={catalogue} field={field} values={values} />
        );
      })}
      <Caveats of={counts.value && withoutPastedMisses(counts.value)} />
      {dialog === "paste" && (
        <PasteDialog catalogue={catalogue} onClose={() => setDialog(undefined)} />
      )}
      {dialog === "save" && (
        <SaveCohortDialog
          catalogue={catalogue}
          filter={filter}
          onSaved={onSaved}
          onClose={() => setDialog(undefined)}
        />
      )}
    </section>
  );
}
