import { RefreshCw } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { SelectField } from "../../components/Fields.tsx";
import { Answer, Empty, Notice, WorkStatus } from "../../components/Notices.tsx";
import { Tabs } from "../../components/Tabs.tsx";
import { setParams, useParams } from "../../hooks/useAddress.ts";
import { useHost, useOffers } from "../../hooks/useHost.ts";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf, navigate, parseList } from "../../services/address.ts";
import { listCatalogues } from "../../services/listing.ts";
import { CohortCard } from "./CohortCard.tsx";
import { Compare } from "./Compare.tsx";
import { type Catalogue, type Cohort, openCatalogue, usualFacets } from "./catalogue.ts";
import { Counter } from "./counts.ts";
import { Facets } from "./Facets.tsx";
import { type Filter, NO_FILTER } from "./filter.ts";
import { changeFilter, filterOf } from "./params.ts";
import { RecordTable } from "./RecordTable.tsx";
import { SavedCohorts } from "./SavedCohorts.tsx";
import { Survival } from "./Survival.tsx";
import "./cohorts.css";

interface Props {
  catalogue: Catalogue;
  filter: Filter;
  cohorts: Cohort[];
  onCohortsChange: () => void;
}

function Explorer({ catalogue, filter, cohorts, onCohortsChange }: Props) {
  const params = useParams();
  const offers = useOffers();
  const host = useHost();
  const facets = useMemo(
    () =>
      [...new Set(parseList(params.facets) ?? usualFacets(catalogue))]
        .flatMap((name) => catalogue.fields.get(name) ?? [])
        .filter((field) => field.kind !== "words"),
    [catalogue, params.facets],
  );
  // A saved cohort may be replaced under its name, so whatever reads one depends on its date.
  const saves = cohorts.map((cohort) => cohort.savedAt).join();
  const counts = useTask([filter, facets.map((field) => field.name), saves], (tools) =>
    new Counter(tools, catalogue, filter).all(facets),
  );

  const given = { catalogue, filter, cohorts };
  const tabs = [
    {
      id: "filters",
      label: "Filters",
      content: <Facets {...given} facets={facets} counts={counts} />,
    },
    offers("load_catalogue") && {
      id: "table",
      label: "Table",
      content: <RecordTable key={saves} {...given} facets={facets} />,
    },
    offers("compare_groups") && {
      id: "compare",
      label: "Compare",
      content: <Compare key={saves} {...given} />,
    },
    offers("analyze_survival") && {
      id: "survival",
      label: "Survival",
      content: <Survival key={saves} {...given} />,
    },
    offers("save_cohort") &&
      !host.server.shared && {
        id: "saved",
        label: `Saved cohorts${cohorts.length > 0 ? ` (${cohorts.length})` : ""}`,
        content: <SavedCohorts {...given} onChange={onCohortsChange} />,
      },
  ].filter((tab) => tab !== false);
  return (
    <>
      <CohortCard catalogue={catalogue} filter={filter} counts={counts} onSaved={onCohortsChange} />
      <Tabs
        label="The cohort"
        tabs={tabs}
        selected={params.tab}
        onSelect={(tab) => setParams({ tab })}
      />
    </>
  );
}

function OneCatalogue({
  id,
  ...saved
}: { id: string } & Pick<Props, "cohorts" | "onCohortsChange">) {
  const { filter: text, cohort } = useParams();
  const filter = useMemo(() => filterOf({ filter: text, cohort }), [text, cohort]);
  const task = useTask(id, (tools) => openCatalogue(tools, id));
  if (!filter) {
    return (
      <Notice tone="danger">
        <p>The filter in this address cannot be read. The link may have been cut short.</p>
        <button type="button" className="button" onClick={() => changeFilter(() => NO_FILTER)}>
          Start with no filter
        </button>
      </Notice>
    );
  }
  return (
    <Answer task={task} doing="Opening the catalogue">
      {(catalogue) => <Explorer catalogue={catalogue} filter={filter} {...saved} />}
    </Answer>
  );
}

export default function Cohorts() {
  const params = useParams();
  const [changes, setChanges] = useState(0);
  const listing = useTask(changes, listCatalogues);
  const { catalogues = {}, cohorts = [], warnings } = listing.value ?? {};
  const ids = Object.keys(catalogues);
  const id =
    params.catalogue ?? ids.find((one) => catalogues[one]?.status === "available") ?? ids[0];
  // The address names the catalogue, so that a link still means this one when another is added.
  useEffect(() => {
    if (id && !params.catalogue) setParams({ catalogue: id }, { replace: true });
  }, [id, params.catalogue]);
  return (
    <>
      <div className="row bottom view-title">
        <h1>Cohorts</h1>
        {id && ids.length > 1 && (
          <SelectField
            label="Catalogue"
            value={id}
            options={[...new Set([...ids, id])]}
            onChange={(catalogue) => navigate(hrefOf("cohorts", { catalogue }))}
          />
        )}
        <button type="button" className="button quiet" onClick={() => location.reload()}>
          <RefreshCw aria-hidden /> Read the catalogue again
        </button>
        <p className="muted">{id && catalogues[id]?.description}</p>
      </div>
      <div
        aria-busy={listing.status === "running"}
        hidden={listing.status === "done" || (listing.status === "running" && !!id)}
      >
        <WorkStatus work={listing} doing="Listing the catalogues">
          <button type="button" className="button" onClick={listing.retry}>
            Try again
          </button>
        </WorkStatus>
      </div>
      {id ? (
        <OneCatalogue
          key={id}
          id={id}
          cohorts={cohorts.filter((one) => one.catalogueId === id)}
          onCohortsChange={() => setChanges(changes + 1)}
        />
      ) : (
        listing.value && (
          <Empty title="No catalogue can be reached">
            <p>{warnings?.join(" ")}</p>
            <button type="button" className="button" onClick={listing.retry}>
              Try again
            </button>
          </Empty>
        )
      )}
    </>
  );
}
