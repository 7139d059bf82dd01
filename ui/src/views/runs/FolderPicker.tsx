import { CheckField, SelectField } from "../../components/Fields.tsx";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf, navigate } from "../../services/address.ts";
import type { Tools } from "../../services/tools.ts";
import type { Folder } from "./batch.ts";

async function subfolders(tools: Tools, directory: string): Promise<string[]> {
  const found: string[] = [];
  for (let start: number | null | undefined = 0; start != null; ) {
    const args: { directory: string; start_index: number } = { directory, start_index: start };
    const page = await tools.call("list_files", args);
    found.push(...page.entries.filter((entry) => entry.is_directory).map((entry) => entry.file));
    start = page.next_index;
  }
  return found;
}

function open({ directory, recursive }: Folder) {
  navigate(
    hrefOf("runs", { dir: directory === "." ? "" : directory, below: recursive ? "1" : "" }),
  );
}

/** Offers the folders above this one and those inside it. It is absent where there are neither. */
export function FolderPicker({ folder }: { folder: Folder }) {
  const { directory, recursive } = folder;
  // If this fails so does the batch, which says why.
  const inside = useTask(directory, (tools) => subfolders(tools, directory));
  const parts = directory === "." ? [] : directory.split("/");
  const path = parts.map((_, index) => parts.slice(0, index + 1).join("/"));
  const others = [...path, ...(inside.stale ? [] : (inside.value ?? []))];
  if (others.length === 0) return null;
  return (
    <>
      <SelectField
        label="Folder"
        value={directory}
        options={[{ value: ".", label: "The data folder" }, ...others]}
        onChange={(chosen) => open({ directory: chosen, recursive })}
      />
      <CheckField
        label="Include subfolders"
        checked={recursive}
        onChange={(on) => open({ directory, recursive: on })}
      />
    </>
  );
}
