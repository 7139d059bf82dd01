// A field's values with their counts, to tick.

import { useEffect, useState } from "react";
import { Answer } from "../../components/Notices.tsx";
import { useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { formatCount } from "../../services/format.ts";
import type { Catalogue } from "./catalogue.ts";
import {
  Counter,
  type FacetCounts,
  searchValues,
  USUAL_VALUES,
  type ValueCount,
} from "./counts.ts";
import type { Field } from "./fields.ts";
import {
  conditionOn,
  type Filter,
  isValues,
  type Match,
  toggled,
  valueLabel,
  withCondition,
} from "./filter.ts";
import { changeFilter } from "./params.ts";

export interface FacetProps {
  catalogue: Catalogue;
  filter: Filter;
  field: Field;
  /** Undefined until they are first known. */
  counts: FacetCounts | undefined;
}

const MORE_VALUES = 200;

function ValueList({
  field,
  values,
  chosen,
}: {
  field: Field;
  values: ValueCount[];
  chosen: readonly string[];
}) {
  const most = Math.max(1, ...values.map((one) => one.count));
  if (values.length === 0) return <p className="muted">None, under the other filters.</p>;
  return (
    <ul className="values">
      {values.map(({ value, count }) => (
        <li key={value}>
          <label>
            <span className="share" style={{ width: `${(100 * count) / most}%` }} />
            <input
              type="checkbox"
              checked={chosen.includes(value)}
              onChange={() => changeFilter((filter) => toggled(filter, field.name, value))}
            />
            <span
              className={valueLabel(value) === value ? "value" : "value absent"}
              title={valueLabel(value)}
            >
              {valueLabel(value)}
            </span>{" "}
            <span className="count number">{formatCount(count)}</span>
          </label>
        </li>
      ))}
    </ul>
  );
}

/** `text`, once the typing has paused. */
function usePaused(text: string): string {
  const [paused, setPaused] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(text), text ? 150 : 0);
    return () => clearTimeout(timer);
  }, [text]);
  return paused;
}

export function ValuesFacet({ catalogue, filter, field, counts }: FacetProps) {
  const [typed, setTyped] = useState("");
  const [expanded, setExpanded] = useState(false);
  const text = usePaused(typed.trim());
  const condition = conditionOn(filter, field.name);
  const own = isValues(condition) ? condition : undefined;
  const chosen = own?.values ?? [];
  const longer = useTask(text || expanded ? [filter, text] : null, async (tools) => {
    if (text) return searchValues(tools, catalogue, filter, field, text);
    const { facets } = await new Counter(tools, catalogue, filter).all([field], MORE_VALUES);
    return { values: [], more: false, ...facets.get(field.name), resembling: false };
  });
  const many = (catalogue.distinct.get(field.name) ?? Number.POSITIVE_INFINITY) > USUAL_VALUES;
  const searchable = useOffers()("suggest_values") && many && field.kind === "category";
  return (
    <>
      {searchable && (
        <input
          type="search"
          aria-label={`Search ${field.label}`}
          placeholder="Search"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      {longer.status === "idle" ? (
        counts && <ValueList field={field} values={counts.values} chosen={chosen} />
      ) : (
        <Answer task={longer} doing="Looking">
          {({ values, more, resembling }) => (
            <div className="stack tight">
              {resembling && <p className="muted small">No value holds that text. The nearest:</p>}
              <ValueList field={field} values={values} chosen={chosen} />
              {more && (
                <p className="muted small">
                  There are more. {text ? "Type more to narrow them." : "Search to find them."}
                </p>
              )}
            </div>
          )}
        </Answer>
      )}
      <div className="row spread facet-foot">
        {!text && (expanded || counts?.more) && (
          <button type="button" className="button quiet" onClick={() => setExpanded(!expanded)}>
            {expanded ? "Show fewer" : "Show more"}
          </button>
        )}
        {own && (
          <select
            aria-label={`How to match ${field.label}`}
            value={own.match ?? "any"}
            onChange={(event) =>
              changeFilter((from) =>
                withCondition(from, { ...own, match: event.target.value as Match }),
              )
            }
          >
            <option value="any">Any ticked value</option>
            {field.repeats && <option value="all">All ticked values</option>}
            <option value="none">None of the ticked</option>
          </select>
        )}
      </div>
    </>
  );
}
