// The saved cohorts of a catalogue: to open, combine, compare or delete.

import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Card } from "../../components/Card.tsx";
import { DeleteDialog } from "../../components/DeleteDialog.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { Empty } from "../../components/Notices.tsx";
import { countOf, formatCount, formatTime } from "../../services/format.ts";
import type { Catalogue, Cohort } from "./catalogue.ts";
import { nounFor } from "./fields.ts";
import { type Filter, NO_FILTER } from "./filter.ts";
import { changeFilter } from "./params.ts";

type Side = "within" | "outside";

function placed(filter: Filter, name: string, side: Side | undefined): Filter {
  const others = (of: Side) => (filter[of] ?? []).filter((one) => one !== name);
  const next = { ...filter, within: others("within"), outside: others("outside") };
  if (side) next[side].push(name);
  return next;
}

interface Props {
  catalogue: Catalogue;
  filter: Filter;
  cohorts: Cohort[];
  onChange: () => void;
}

export function SavedCohorts({ catalogue, filter, cohorts, onChange }: Props) {
  const [doomed, setDoomed] = useState<string>();
  const { documentType: type, catalogue: catalogueId } = catalogue;
  if (cohorts.length === 0) {
    return <Empty title="No cohort is saved yet">Set a filter, then press Save cohort.</Empty>;
  }
  const sideButton = (name: string, side: Side, text: string) => {
    const on = filter[side]?.includes(name) ?? false;
    return (
      <button
        type="button"
        className="button"
        aria-pressed={on}
        onClick={() => changeFilter((from) => placed(from, name, on ? undefined : side))}
      >
        {text}
      </button>
    );
  };
  return (
    <Card title="Saved cohorts">
      <p className="muted">
        To combine cohorts, choose which the {nounFor(type)} must be in, and which not. The count
        above follows.
      </p>
      <ul className="saved-cohorts">
        {cohorts.map(({ name, summary, count, currentCount, savedAt, note }) => (
          <li key={name} aria-label={name}>
            <div>
              <h3 className="row">
                {name}{" "}
                <span className="badge">
                  {countOf(currentCount ?? count, nounFor(type, 1), nounFor(type))}
                </span>
                {currentCount !== undefined && (
                  <span className="badge warning">{formatCount(count)} when saved</span>
                )}
              </h3>
              <p>{summary}</p>
              <p className="muted small">
                {[note, `Saved ${formatTime(savedAt)}`].filter(Boolean).join(" · ")}
              </p>
            </div>
            <div className="row">
              <button
                type="button"
                className="button"
                onClick={() =>
                  changeFilter(() => ({ ...NO_FILTER, within: [name] }), { tab: undefined })
                }
              >
                Open
              </button>
              {sideButton(name, "within", "In")}
              {sideButton(name, "outside", "Not in")}
              <button
                type="button"
                className="button quiet"
                aria-label={`Delete ${name}`}
                title="Delete"
                onClick={() => setDoomed(name)}
              >
                <Trash2 aria-hidden />
              </button>
            </div>
          </li>
        ))}
      </ul>
      {(filter.within?.length ?? 0) > 1 && (
        <div className="row">
          <SelectField
            label="Of those marked In"
            value={filter.withinAny ? "any" : "all"}
            options={[
              { value: "all", label: "In all of them (intersection)" },
              { value: "any", label: "In any of them (union)" },
            ]}
            onChange={(how) =>
              changeFilter((from) => ({ ...from, withinAny: how === "any" || undefined }))
            }
          />
        </div>
      )}
      {doomed !== undefined && (
        <DeleteDialog
          name={doomed}
          remove={(tools) => tools.call("save_cohort", { catalogueId, name: doomed, drop: true })}
          onDeleted={() => {
            changeFilter((from) => placed(from, doomed, undefined));
            onChange();
          }}
          onClose={() => setDoomed(undefined)}
        >
          Only the saved filter goes. The catalogue is not changed.
        </DeleteDialog>
      )}
    </Card>
  );
}
