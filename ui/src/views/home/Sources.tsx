// What is connected, and whether it is well. Each source is asked by itself.

import { Activity, type LucideIcon, Sprout, Users } from "lucide-react";
import type { ReactNode } from "react";
import { Caveats, WorkStatus } from "../../components/Notices.tsx";
import { type Task, useTask } from "../../hooks/useTask.ts";
import { hrefOf } from "../../services/address.ts";
import { countOf } from "../../services/format.ts";
import { type listCatalogues, listFolder } from "../../services/listing.ts";

export type CataloguesTask = Task<Awaited<ReturnType<typeof listCatalogues>>>;

interface Health {
  facts: (string | false | undefined)[];
  warnings?: string[];
}

interface Props {
  icon: LucideIcon;
  kind: string;
  name: string;
  href: string;
  task: Task<Health>;
  children?: ReactNode;
}

function Source({ icon: Icon, kind, name, href, task, children }: Props) {
  const { status, value } = task;
  return (
    <li className="card source" aria-busy={status === "running"}>
      <div className="row spread">
        <span className="row muted small">
          <Icon aria-hidden /> {kind}
        </span>
        {status === "done" && <span className="badge good">Ready</span>}
        {status === "failed" && <span className="badge danger">Down</span>}
      </div>
      <h3>
        <a href={href}>{name}</a>
      </h3>
      {status === "done" && <p>{value?.facts.filter(Boolean).join(" · ")}</p>}
      {children}
      <Caveats of={value} />
      <WorkStatus work={task} doing="Checking">
        <button type="button" className="button" onClick={task.retry}>
          Check again
        </button>
      </WorkStatus>
    </li>
  );
}

export function RunsSource() {
  const task = useTask("runs", async (tools): Promise<Health> => {
    const { runs, tables, folders } = await listFolder(tools, ".");
    return {
      facts: [
        (runs.length > 0 || folders.length === 0) && countOf(runs.length, "run"),
        tables.length > 0 && countOf(tables.length, "table"),
        folders.length > 0 && countOf(folders.length, "subfolder"),
      ],
    };
  });
  return (
    <Source icon={Activity} kind="Data folder" name="Runs" href={hrefOf("runs")} task={task} />
  );
}

function CatalogueSource({ id, description }: { id: string; description?: string }) {
  const task = useTask(id, async (tools): Promise<Health> => {
    const found = await tools.call("execute_query", {
      catalogueId: id,
      sqon: { op: "and", content: [] },
      first: 0,
    });
    return {
      facts: [found.total !== undefined && countOf(found.total, "record")],
      warnings: found.incomplete ? found.notes : undefined,
    };
  });
  const href = hrefOf("cohorts", { catalogue: id });
  return (
    <Source icon={Users} kind="Catalogue" name={id} href={href} task={task}>
      {description && <p className="muted small">{description}</p>}
    </Source>
  );
}

export function CatalogueSources({ task }: { task: CataloguesTask }) {
  if (!task.value) {
    const listing = { ...task, value: undefined };
    const href = hrefOf("cohorts");
    return <Source icon={Users} kind="Catalogues" name="Cohorts" href={href} task={listing} />;
  }
  return Object.entries(task.value.catalogues).map(([id, { description }]) => (
    <CatalogueSource key={id} id={id} description={description} />
  ));
}

export function DatabaseSource({ alias }: { alias: string }) {
  const task = useTask(alias, async (tools): Promise<Health & { about?: string }> => {
    const { content, server } = await tools.call("brapi_connect", { alias });
    const { studyCount, germplasmCount, crops } = content;
    return {
      about: server.name,
      facts: [
        studyCount !== undefined && countOf(studyCount, "study", "studies"),
        germplasmCount !== undefined && countOf(germplasmCount, "line"),
        crops.slice(0, 4).join(", "),
      ],
    };
  });
  const href = hrefOf("trials", { database: alias });
  return (
    <Source icon={Sprout} kind="Breeding database" name={alias} href={href} task={task}>
      {task.value?.about && <p className="muted small">{task.value.about}</p>}
    </Source>
  );
}
