import { CheckField, SelectField } from "../../components/Fields.tsx";
import { useTask } from "../../hooks/useTask.ts";
import { hrefOf, navigate } from "../../services/address.ts";
import { listFolder } from "../../services/listing.ts";
import type { Folder } from "./batch.ts";

function open({ directory, recursive }: Folder) {
  navigate(
    hrefOf("runs", { dir: directory === "." ? "" : directory, below: recursive ? "1" : "" }),
  );
}

/** Offers the folders above this one and those inside it. It is absent where there are neither. */
export function FolderPicker({ folder }: { folder: Folder }) {
  const { directory, recursive } = folder;
  // If this fails so does the batch, which says why.
  const inside = useTask(directory, (tools) => listFolder(tools, directory));
  const parts = directory === "." ? [] : directory.split("/");
  const path = parts.map((_, index) => parts.slice(0, index + 1).join("/"));
  const others = [...path, ...(inside.stale ? [] : (inside.value?.folders ?? []))];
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
