import { CornerLeftUp, Folder } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Card } from "../../components/Card.tsx";
import { ChooseFileButton } from "../../components/FileDrop.tsx";
import { Caveats, WorkStatus } from "../../components/Notices.tsx";
import { useDataHref, useParams } from "../../hooks/useAddress.ts";
import { useConnection, useOffers } from "../../hooks/useHost.ts";
import { type Task, useTask } from "../../hooks/useTask.ts";
import { navigate } from "../../services/address.ts";
import { baseName, fileRecipe } from "../../services/file-tables.ts";
import { formatCount } from "../../services/format.ts";
import { listFolder } from "../../services/listing.ts";
import { readableName } from "../../services/sql.ts";
import type { Sources } from "./useSources.ts";

interface Entry {
  label: string;
  /** The table that it opens, or else what a click does. */
  table?: string;
  onClick?: () => void;
  icon?: ReactNode;
  rowCount?: number;
}

const MOST_SHOWN = 100;

interface GroupProps {
  title: string;
  entries: Entry[];
  search: string;
  task?: Task<unknown>;
  closed?: boolean;
}

function Group({ title, entries, search, task, closed }: GroupProps) {
  const dataHref = useDataHref();
  const { sql } = useParams();
  const found = entries.filter(({ label }) => label.toLowerCase().includes(search.toLowerCase()));
  const isWaiting = task && task.status !== "done" && task.status !== "idle" && !task.value;
  if (found.length === 0 && !isWaiting && task?.status !== "failed") return null;
  return (
    <details open={!closed || search !== ""} aria-busy={isWaiting && task.status === "running"}>
      <summary>{title}</summary>
      {task && (isWaiting || task.status === "failed") && (
        <WorkStatus work={task} doing="Listing">
          <button type="button" className="button" onClick={task.retry}>
            Try again
          </button>
        </WorkStatus>
      )}
      <ul>
        {found.slice(0, MOST_SHOWN).map(({ label, table, onClick, icon, rowCount }) => {
          const query = table && `SELECT * FROM ${readableName(table)}`;
          const content = (
            <>
              {icon}
              <span>{label}</span>
              {rowCount !== undefined && <small className="number">{formatCount(rowCount)}</small>}
            </>
          );
          return (
            <li key={table ?? label} title={label}>
              {query ? (
                <a
                  href={dataHref(query, { title: label })}
                  aria-current={query === sql || undefined}
                >
                  {content}
                </a>
              ) : (
                <button type="button" onClick={onClick}>
                  {content}
                </button>
              )}
            </li>
          );
        })}
      </ul>
      {found.length > MOST_SHOWN && (
        <p className="muted small">
          Search to find the other {formatCount(found.length - MOST_SHOWN)}.
        </p>
      )}
    </details>
  );
}

function FolderGroup({ search }: { search: string }) {
  const { dataframes } = useConnection();
  const dataHref = useDataHref();
  const [folder, setFolder] = useState(".");
  const offers = useOffers();
  const task = useTask(offers("list_files") && offers("load_table") ? folder : null, (tools) =>
    listFolder(tools, folder),
  );
  const open = (file: string) => {
    const [table] = fileRecipe(dataframes, { file }).tables;
    navigate(dataHref(`SELECT * FROM ${table}`, { title: baseName(file) }));
  };
  const up = {
    label: "Up one folder",
    icon: <CornerLeftUp aria-hidden />,
    onClick: () => setFolder(folder.replace(/\/?[^/]*$/, "") || "."),
  };
  const entries: Entry[] = [
    ...(folder === "." ? [] : [up]),
    ...(task.value?.folders ?? []).map((path) => ({
      label: baseName(path),
      icon: <Folder aria-hidden />,
      onClick: () => setFolder(path),
    })),
    ...(task.value?.tables ?? []).map((path) => ({
      label: baseName(path),
      onClick: () => open(path),
    })),
  ];
  const title = folder === "." ? "Files in the data folder" : `Files in ${folder}`;
  return <Group title={title} entries={entries} search={search} task={task} />;
}

export function TableList({ sources }: { sources: Sources }) {
  const [search, setSearch] = useState("");
  const { runs, tables } = sources;
  const entriesOf = (saved: boolean) =>
    tables
      .filter((table) => Boolean(table.saved) === saved)
      .map(({ name, rowCount }) => ({ label: name, table: name, rowCount }));
  const dropped = sources.dropped.map(({ args, tables: [table] }) => ({
    label: String(args.file),
    table,
  }));
  return (
    <Card title="Tables" actions={<ChooseFileButton className="button quiet" />}>
      <input
        type="search"
        aria-label="Find a table"
        placeholder="Find a table"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <Caveats of={sources.listed.value} />
      <div className="table-list">
        <Group title="Dropped files" entries={dropped} search={search} />
        <Group title="Saved" entries={entriesOf(true)} search={search} task={sources.listed} />
        <Group
          title="Catalogues"
          entries={sources.catalogueIds.map((id) => ({ label: id, table: id }))}
          search={search}
          task={sources.catalogues}
        />
        <Group
          title="Mass spectrometry"
          entries={Object.entries(runs ?? {}).map(([label, table]) => ({ label, table }))}
          search={search}
        />
        <FolderGroup search={search} />
        <Group title="Working tables" entries={entriesOf(false).reverse()} search={search} closed />
      </div>
    </Card>
  );
}
