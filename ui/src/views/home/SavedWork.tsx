import { Table2, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { Card } from "../../components/Card.tsx";
import { DeleteDialog } from "../../components/DeleteDialog.tsx";
import { Answer, Caveats, Empty } from "../../components/Notices.tsx";
import { useHost, useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf } from "../../services/address.ts";
import { hasCaveats } from "../../services/caveats.ts";
import { countOf, formatCount, formatTime } from "../../services/format.ts";
import { type Described, listDataframes } from "../../services/listing.ts";
import { readableName } from "../../services/sql.ts";
import type { Tools } from "../../services/tools.ts";
import type { CataloguesTask } from "./Sources.tsx";

interface Item {
  kind: "table" | "cohort";
  name: string;
  href: string;
  size: string;
  about?: string;
  caveat?: string;
  savedAt: string;
  remove: (tools: Tools) => Promise<unknown>;
}

const FIRST_SHOWN = 12;

function tableItem(table: Described): Item {
  const { name } = table;
  return {
    kind: "table",
    name,
    href: hrefOf("data", { sql: `SELECT * FROM ${readableName(name)}`, title: name }),
    size: countOf(table.rowCount, "row"),
    about: table.note,
    caveat: table.incomplete ? "Incomplete" : hasCaveats(table) ? "Has caveats" : undefined,
    savedAt: table.savedAt ?? "",
    remove: (tools) => tools.call("dataframe_drop", { dataframe: name, saved: true }),
  };
}

function cohortItem(cohort: NonNullable<CataloguesTask["value"]>["cohorts"][number]): Item {
  const { name, catalogueId, currentCount } = cohort;
  return {
    kind: "cohort",
    name,
    href: hrefOf("cohorts", { catalogue: catalogueId, cohort: name }),
    size: `${formatCount(cohort.count)} of ${catalogueId}`,
    about: cohort.note || cohort.summary,
    caveat: currentCount === undefined ? undefined : `Now ${formatCount(currentCount)}`,
    savedAt: cohort.savedAt,
    remove: (tools) => tools.call("save_cohort", { catalogueId, name, drop: true }),
  };
}

function ItemRow({ item, onDelete }: { item: Item; onDelete: () => void }) {
  const Icon = item.kind === "table" ? Table2 : Users;
  const mayDelete = useOffers()(item.kind === "table" ? "dataframe_drop" : "save_cohort");
  return (
    <li>
      <Icon role="img" aria-label={item.kind} />
      <div>
        <p className="row">
          <a href={item.href}>{item.name}</a>
          <span className="muted small">
            {item.size} · {formatTime(item.savedAt)}
          </span>
          {item.caveat && <span className="badge warning">{item.caveat}</span>}
        </p>
        {item.about && <p className="muted small">{item.about}</p>}
      </div>
      {mayDelete && (
        <button
          type="button"
          className="button quiet"
          aria-label={`Delete ${item.name}`}
          onClick={onDelete}
        >
          <Trash2 aria-hidden />
        </button>
      )}
    </li>
  );
}

export function SavedWork({ catalogues }: { catalogues: CataloguesTask }) {
  const { shared } = useHost().server;
  const mayList = useOffers()("dataframe_describe") && !shared;
  const task = useTask("saved", async (tools) =>
    mayList ? listDataframes(tools, { saved: true }) : { tables: [], warnings: [] },
  );
  const [doomed, setDoomed] = useState<Item>();
  const [showsAll, setShowsAll] = useState(false);
  const items = [
    ...(task.value?.tables ?? []).map(tableItem),
    ...(catalogues.value?.cohorts ?? []).map(cohortItem),
  ].sort((one, other) => other.savedAt.localeCompare(one.savedAt));

  return (
    <Card title="Saved work">
      <Answer task={task} doing="Listing saved work">
        {(listed) => (
          <>
            <Caveats of={listed} />
            {items.length === 0 && (
              <Empty title={shared ? "Nothing can be saved here" : "Nothing is saved yet"}>
                {shared
                  ? "This server has no sign-in. Download what you want to keep."
                  : "Press Save beside any table, figure or cohort, and it will wait here for you."}
              </Empty>
            )}
            <ul className="home-list">
              {items.slice(0, showsAll ? undefined : FIRST_SHOWN).map((item) => (
                <ItemRow key={item.href} item={item} onDelete={() => setDoomed(item)} />
              ))}
            </ul>
            {!showsAll && items.length > FIRST_SHOWN && (
              <button type="button" className="button" onClick={() => setShowsAll(true)}>
                Show all {formatCount(items.length)}
              </button>
            )}
          </>
        )}
      </Answer>
      {doomed && (
        <DeleteDialog
          name={doomed.name}
          remove={doomed.remove}
          onDeleted={(doomed.kind === "table" ? task : catalogues).retry}
          onClose={() => setDoomed(undefined)}
        >
          The saved {doomed.kind} will be gone for good. Its sources and your downloads stay.
        </DeleteDialog>
      )}
    </Card>
  );
}
