import { X } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { Dialog } from "../../components/Dialog.tsx";
import { CheckField, TextField } from "../../components/Fields.tsx";
import { Caveats, Empty } from "../../components/Notices.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import type { Task } from "../../hooks/useTask.ts";
import { countOf } from "../../services/format.ts";
import { valuesSql } from "../../services/sql.ts";
import type { Catalogue } from "./catalogue.ts";
import { sharesEntry } from "./countPlan.ts";
import type { Counts, FacetCounts } from "./counts.ts";
import { type Field, hasValues, labelWithUnit, nounFor } from "./fields.ts";
import { boundTo, cannotBeBound, type Filter, MISSING } from "./filter.ts";
import { RangeFacet } from "./RangeFacet.tsx";
import { ValuesFacet } from "./ValuesFacet.tsx";

interface Props {
  catalogue: Catalogue;
  filter: Filter;
  facets: readonly Field[];
  counts: Task<Counts>;
}

// A click renders the view again for its progress, which changes no facet.
const [Values, Range] = [memo(ValuesFacet), memo(RangeFacet)];

const MOST_FACETS = 40;
const MOST_LISTED = 100;

function show(facets: readonly Field[]) {
  setParams({ facets: JSON.stringify(facets.map((field) => field.name)) }, { replace: true });
}

function FieldChooser({
  catalogue,
  facets,
  onClose,
}: Pick<Props, "catalogue" | "facets"> & { onClose: () => void }) {
  const [text, setText] = useState("");
  const found = [...catalogue.fields.values()].filter(
    ({ kind, name, label }) =>
      kind !== "words" && `${label} ${name}`.toLowerCase().includes(text.trim().toLowerCase()),
  );
  const toggle = (field: Field, on: boolean) =>
    show(on ? [field, ...facets].slice(0, MOST_FACETS) : facets.filter((one) => one !== field));
  return (
    <Dialog title="Fields to filter by" onClose={onClose}>
      <TextField label="Find a field" type="search" value={text} onChange={setText} autoFocus />
      <div className="stack tight field-list">
        {found.slice(0, MOST_LISTED).map((field) => (
          <CheckField
            key={field.name}
            label={labelWithUnit(field)}
            checked={facets.includes(field)}
            onChange={(on) => toggle(field, on)}
          />
        ))}
        {found.length === 0 && <p className="muted">No field has that in its name.</p>}
        {found.length > MOST_LISTED && (
          <p className="muted">
            Type to find one of {countOf(found.length - MOST_LISTED, "more field")}.
          </p>
        )}
      </div>
      <button type="button" className="button primary" onClick={onClose}>
        Done
      </button>
    </Dialog>
  );
}

/** What the numbers of a facet that can hold several values mean. */
function countedWords(
  catalogue: Catalogue,
  filter: Filter,
  field: Field,
  counts: FacetCounts | undefined,
): string | undefined {
  if (!field.repeats || !hasValues(field)) return undefined;
  const noun = nounFor(catalogue.documentType).replace(/^./, (first) => first.toUpperCase());
  const others = filter.conditions.filter(
    (one) =>
      one.field !== field.name &&
      sharesEntry(filter, field) &&
      boundTo(filter, catalogue, one) === field.levels[0],
  );
  const unbound = counts?.values.find(({ value }) => cannotBeBound(value))?.value;
  const labels = others.map((one) => catalogue.fields.get(one.field)?.label);
  return others.length > 0
    ? `${noun} with the value in an entry that also meets the filter on ${labels.join(" and ")}.${unbound ? ` "${unbound}" counts in any entry.` : ""}`
    : `${noun} with the value at least once. One may count under several.`;
}

/** The counts as they are shown. They are in no dataframe, so each row has its filter and caveats. */
function countsSql({ facets, summary, warnings = [] }: Counts): string | undefined {
  const rows = [...facets].flatMap(([field, own]) => {
    const cut = own.more ? ["Only the commonest values are listed."] : [];
    const caveats = [...cut, ...warnings, ...(own.warnings ?? [])].join(" ");
    return own.values.map(({ value, count }) => ({
      field,
      value: value === MISSING ? null : value,
      count,
      filter: summary,
      caveats,
    }));
  });
  return valuesSql(rows);
}

export function Facets({ catalogue, filter, facets, counts }: Props) {
  const [choosing, setChoosing] = useState(false);
  const counted = counts.value;
  const actions = useMemo(() => {
    const sql = counted && countsSql(counted);
    return sql && <Actions sql={sql} title={`${catalogue.catalogue} counts`} />;
  }, [catalogue, counted]);
  return (
    <>
      <div className={`facets ${counts.stale ? "earlier" : ""} ${counts.status}`}>
        {facets.map((field) => {
          const own = counted?.facets.get(field.name);
          const Facet = hasValues(field) ? Values : Range;
          const words = countedWords(catalogue, counted?.filter ?? filter, field, own);
          const hide = (
            <button
              type="button"
              className="button quiet"
              aria-label={`Hide ${field.label}`}
              title="Hide"
              onClick={() => show(facets.filter((one) => one !== field))}
            >
              <X aria-hidden />
            </button>
          );
          return (
            <Card key={field.name} title={labelWithUnit(field)} actions={hide}>
              <Facet catalogue={catalogue} filter={filter} field={field} counts={own} />
              {words && <p className="muted small">{words}</p>}
              <Caveats of={own} />
            </Card>
          );
        })}
      </div>
      {facets.length === 0 && (
        <Empty title="No field is shown">Choose the fields that you want to filter by.</Empty>
      )}
      <div className="row facets-foot">
        <button type="button" className="button" onClick={() => setChoosing(true)}>
          Choose fields
        </button>
        <span className="muted small">
          {facets.length} of {countOf(catalogue.fields.size, "field")} shown. A count is of the{" "}
          {nounFor(catalogue.documentType)} that have that value and meet the other filters.
        </span>
        {actions}
      </div>
      {choosing && (
        <FieldChooser catalogue={catalogue} facets={facets} onClose={() => setChoosing(false)} />
      )}
    </>
  );
}
