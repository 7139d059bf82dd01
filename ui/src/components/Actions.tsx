import { ChevronDown, Download, Save, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { useAddress, useDataHref } from "../hooks/useAddress.ts";
import { useHost, useOffers } from "../hooks/useHost.ts";
import { useAction } from "../hooks/useTask.ts";
import { type Caveats as CaveatKeys, hasCaveats } from "../services/caveats.ts";
import { plainName } from "../services/format.ts";
import type { ExportFormat } from "../services/host.ts";
import { Dialog } from "./Dialog.tsx";
import { Menu } from "./Menu.tsx";
import { Caveats, WorkStatus } from "./Notices.tsx";
import { SaveDialog } from "./SaveDialog.tsx";

const FORMATS = [
  { format: "xlsx", ending: "xlsx", label: "Excel, with caveats and steps" },
  { format: "csv", ending: "csv", label: "CSV" },
  { format: "tsv", ending: "tsv", label: "TSV" },
  { format: "parquet", ending: "parquet", label: "Parquet" },
  { format: "json", ending: "jsonl", label: "JSON lines" },
  { format: "recipe", ending: "recipe.json", label: "Recipe, to run the steps again" },
];

interface Props {
  /** The query that gives all the rows behind a table or figure, not reduced for drawing. */
  sql: string;
  /** Names the file, and the query in Data. */
  title: string;
  /** For a figure: makes its picture. */
  picture?: () => Promise<{ blob: Blob; ending: string }>;
  onSaved?: () => void;
}

/** Save, download and open in Data, for any table or figure. */
export function Actions({ sql, title, picture, onSaved }: Props) {
  const host = useHost();
  const maySave = useOffers()("dataframe_save") && !host.server.shared;
  const dataHref = useDataHref();
  const inData = useAddress().view === "data";
  const [saving, setSaving] = useState(false);
  const download = useAction();
  const [caveats, setCaveats] = useState<CaveatKeys>();
  const name = plainName(title, 120);
  if (host.embedded) return null;

  const items = FORMATS.map(({ format, ending, label }) => ({
    label,
    onAction: () =>
      download.run(
        (tools) => tools.download(sql, `${name}.${ending}`, format as ExportFormat),
        setCaveats,
      ),
  }));
  if (picture) {
    const savePicture = async () => {
      const { blob, ending } = await picture();
      await host.saveFile({ name: `${name}.${ending}`, content: blob });
    };
    items.unshift({ label: "Picture", onAction: () => download.run(savePicture) });
  }
  const close = () => {
    download.reset();
    setCaveats(undefined);
  };

  return (
    <div className="row actions">
      {maySave && (
        <button type="button" className="button quiet" onClick={() => setSaving(true)}>
          <Save aria-hidden /> Save
        </button>
      )}
      <Menu items={items}>
        <Download aria-hidden /> Download <ChevronDown aria-hidden />
      </Menu>
      {!inData && (
        <a className="button quiet" href={dataHref(sql, { title })}>
          <SquareTerminal aria-hidden /> Open in Data
        </a>
      )}
      {download.status === "running" && <WorkStatus work={download} doing="Preparing the file" />}
      {saving && <SaveDialog {...{ sql, title, onSaved }} onClose={() => setSaving(false)} />}
      {(download.status === "failed" || hasCaveats(caveats)) && (
        <Dialog title={caveats ? "Downloaded, with caveats" : "No file was made"} onClose={close}>
          <WorkStatus work={download} doing="Preparing the file" />
          <Caveats of={caveats} />
          <button type="button" className="button" onClick={close}>
            Close
          </button>
        </Dialog>
      )}
    </div>
  );
}
