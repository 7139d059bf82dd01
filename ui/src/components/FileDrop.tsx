import { FileUp } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useDataHref } from "../hooks/useAddress.ts";
import { useConnection, useHost } from "../hooks/useHost.ts";
import { useAction } from "../hooks/useTask.ts";
import { currentAddress, navigate } from "../services/address.ts";
import type { Recipe } from "../services/dataframes.ts";
import {
  type FileOptions,
  fileRecipe,
  rememberDropped,
  withTableReplaced,
} from "../services/file-tables.ts";
import { CallError, failedWith } from "../services/host.ts";
import type { Tools } from "../services/tools.ts";
import { Dialog } from "./Dialog.tsx";
import { WorkStatus } from "./Notices.tsx";

const CHOSEN = "labport:files";

/** Does for the keyboard, and for a phone, what dropping a file does. */
export function ChooseFileButton({ className = "button" }: { className?: string }) {
  const input = useRef<HTMLInputElement>(null);
  if (useHost().server.uploadBytes === 0) return null;
  return (
    <>
      <button type="button" className={className} onClick={() => input.current?.click()}>
        <FileUp aria-hidden /> Add a file
      </button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          dispatchEvent(new CustomEvent(CHOSEN, { detail: [...(target.files ?? [])] }));
          target.value = "";
        }}
      />
    </>
  );
}

/** The table of `recipes` that was read from a file of this name, if the server has lost it. */
async function lostTableOf(tools: Tools, recipes: Recipe[], file: File) {
  const recipe = recipes.find(({ upload, args }) => upload && args.file === file.name);
  if (!recipe) return undefined;
  return tools.call("dataframe_describe", { dataframe: recipe.tables[0] }).then(
    () => undefined,
    (error) => (failedWith(error, "transfer_not_found") ? recipe : undefined),
  );
}

/** Takes files that are dropped anywhere on the page, and opens the first in Data. */
export function FileDrop() {
  const { host, dataframes } = useConnection();
  const dataHref = useDataHref();
  const sending = useAction();
  const [isOver, setOver] = useState(false);

  async function send(tools: Tools, files: File[]): Promise<string> {
    if (host.server.uploadBytes === 0) {
      throw new CallError("upload_too_large", "This server takes no dropped files.");
    }
    const { view, params } = currentAddress();
    let sql = (view === "data" && params.sql) || "";
    let first: Recipe | undefined;
    for (const file of files) {
      if (/\.mzml(\.gz)?$/i.test(file.name)) {
        const hint = "Put it in labport's data folder, and it appears in Runs.";
        throw new CallError("unsupported_table", `${file.name} is a run, not a table.`, hint);
      }
      // After a restart, the same file takes its old place in the query, with the same options.
      const lost = await lostTableOf(tools, dataframes.recipesOf(sql), file);
      const options = { ...lost?.args, file: file.name } as FileOptions;
      const recipe = fileRecipe(dataframes, options, await tools.upload(file));
      rememberDropped(recipe, lost);
      if (lost) sql = withTableReplaced(sql, lost, recipe);
      first ??= recipe;
    }
    if (sql && sql !== params.sql) return dataHref(sql, params);
    return dataHref(`SELECT * FROM ${first?.tables[0]}`, { title: String(first?.args.file) });
  }

  const onFiles = useEffectEvent((files: File[]) => {
    if (files.length > 0) sending.run((tools) => send(tools, files), navigate);
  });
  useEffect(() => {
    const listening = new AbortController();
    // Captured, or the SQL editor would paste the file's text.
    const options = { signal: listening.signal, capture: true };
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.type === "drop") onFiles([...event.dataTransfer.files]);
      setOver(event.type === "dragover" || (event.type === "dragleave" && !!event.relatedTarget));
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, options);
    }
    addEventListener(CHOSEN, (event) => onFiles((event as CustomEvent).detail), options);
    return () => listening.abort();
  }, []);

  if (isOver) {
    return (
      <div className="backdrop drop-hint">
        <p className="dialog">Drop a CSV, Excel, JSON, Parquet or VCF file to open it as a table</p>
      </div>
    );
  }
  if (sending.status !== "running" && sending.status !== "failed") return null;
  return (
    <Dialog title="Adding a file" onClose={sending.reset}>
      <WorkStatus work={sending} doing="Sending">
        <button type="button" className="button" onClick={sending.reset}>
          Close
        </button>
      </WorkStatus>
    </Dialog>
  );
}
