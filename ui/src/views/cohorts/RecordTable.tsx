import { Actions } from "../../components/Actions.tsx";
import { Card } from "../../components/Card.tsx";
import { Answer, Empty, Notice } from "../../components/Notices.tsx";
import { QueryTable } from "../../components/QueryTable.tsx";
import { useTask } from "../../hooks/useTask.ts";
import type { Catalogue } from "./catalogue.ts";
import { type Field, nounFor } from "./fields.ts";
import { clausesOf, type Filter } from "./filter.ts";
import { CHANGED, columnOf, loadRows } from "./rows.ts";

interface Props {
  catalogue: Catalogue;
  filter: Filter;
  facets: readonly Field[];
}

const asList = (value: unknown) =>
  Array.isArray(value)
    ? value
        .flat()
        .map((one) => one ?? "–")
        .join(", ")
    : String(value);

/** A row for each record: its own fields, and the nested ones that are being filtered by. */
export function RecordTable({ catalogue, filter, facets }: Props) {
  const all = [...catalogue.fields.values()];
  const own = all.filter((field) => field.levels.length === 0);
  const filtered = all.filter(
    (field) => field.levels.length > 0 && filter.conditions.some((one) => one.field === field.name),
  );
  const fields = [
    ...(catalogue.id ? [catalogue.id] : []),
    ...(own.length > 0 ? own : facets),
    ...filtered,
  ];
  const task = useTask([filter, fields.map((field) => field.name)], (tools) =>
    loadRows(tools, catalogue, clausesOf(filter, catalogue), fields),
  );
  const noun = nounFor(catalogue.documentType);
  const title = `The ${noun} of this cohort`;
  const lists = fields
    .filter((field) => field.repeats)
    .map((field) => [columnOf(catalogue, field), { render: asList }]);
  return (
    <Card
      title={title}
      actions={
        task.value && <Actions sql={task.value.sql} title={`${catalogue.catalogue} cohort`} />
      }
    >
      {filtered.length > 0 && (
        <p className="muted small">
          A nested field lists the values of all entries, whether or not they meet the filter.
        </p>
      )}
      <Answer task={task} doing={`Loading the ${noun}`}>
        {({ sql, changed }) => (
          <>
            {changed && <Notice tone="warning">{CHANGED}</Notice>}
            <QueryTable
              sql={sql}
              label={title}
              height={15}
              columns={Object.fromEntries(lists)}
              empty={
                <Empty title={`No ${noun} meet the filter`}>
                  Remove one of its conditions above.
                </Empty>
              }
            />
          </>
        )}
      </Answer>
    </Card>
  );
}
