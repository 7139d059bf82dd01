import { useState } from "react";
import { useAction } from "../hooks/useTask.ts";
import { hrefOf } from "../services/address.ts";
import { plainName } from "../services/format.ts";
import { readableName } from "../services/sql.ts";
import { Dialog } from "./Dialog.tsx";
import { Notice } from "./Notices.tsx";
import { SaveForm, type SaveOptions } from "./SaveForm.tsx";

interface Props {
  sql: string;
  title: string;
  onSaved?: () => void;
  onClose: () => void;
}

/** Keeps a query's result in the project. It replaces saved work only when told to. */
export function SaveDialog({ sql, title, onSaved, onClose }: Props) {
  const [name, setName] = useState(plainName(title));
  const saving = useAction();

  const save = (options: SaveOptions) =>
    saving.run(async (tools) => {
      const { dataframe } = await tools.keep(sql, name);
      try {
        await tools.call("dataframe_save", { dataframe, name, ...options });
      } finally {
        tools.drop(dataframe);
      }
    }, onSaved);

  if (saving.status === "done") {
    const href = hrefOf("data", { sql: `SELECT * FROM ${readableName(name)}`, title: name });
    return (
      <Dialog title="Saved" onClose={onClose}>
        <Notice tone="good">
          <p>
            <a href={href} onClick={onClose}>
              {name}
            </a>{" "}
            is kept with its caveats and steps. Find it on Home, or use it as a table in any query.
          </p>
        </Notice>
        <button type="button" className="button" onClick={onClose}>
          Close
        </button>
      </Dialog>
    );
  }
  return (
    <Dialog title="Save this table" onClose={onClose}>
      <SaveForm
        what="table"
        name={name}
        onName={setName}
        nameRules={{
          hint: "Letters, digits and _. It becomes the table's name in SQL.",
          pattern: "[A-Za-z_][A-Za-z0-9_]*",
        }}
        saving={saving}
        onSave={save}
        onCancel={onClose}
      />
    </Dialog>
  );
}
