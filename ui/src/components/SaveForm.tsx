import { type ComponentProps, type ReactNode, useState } from "react";
import type { useAction } from "../hooks/useTask.ts";
import { failedWith } from "../services/host.ts";
import { TextField } from "./Fields.tsx";
import { Notice, WorkStatus } from "./Notices.tsx";

export interface SaveOptions {
  note: string | undefined;
  replace: boolean;
}

interface Props {
  what: "table" | "cohort";
  name: string;
  onName: (name: string) => void;
  nameRules: Pick<ComponentProps<typeof TextField>, "hint" | "pattern" | "maxLength">;
  saving: ReturnType<typeof useAction>;
  onSave: (options: SaveOptions) => void;
  onCancel: () => void;
  children?: ReactNode;
}

/** Asks for a name and a note. It offers to replace saved work only once the name is refused. */
export function SaveForm({
  what,
  name,
  onName,
  nameRules,
  saving,
  onSave,
  onCancel,
  children,
}: Props) {
  const [note, setNote] = useState("");
  const save = (replace: boolean) => onSave({ note: note || undefined, replace });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        save(false);
      }}
    >
      {children}
      <TextField
        label="Name"
        value={name}
        onChange={(next) => {
          onName(next);
          saving.reset();
        }}
        {...nameRules}
        required
        autoFocus
      />
      <TextField label="Note (optional)" value={note} onChange={setNote} />
      {failedWith(saving.error, "already_saved") ? (
        <Notice tone="warning">
          <p>
            A {what} called {name} is saved already. Choose another name, or replace it.
          </p>
          <button type="button" className="button" onClick={() => save(true)}>
            Replace it
          </button>
        </Notice>
      ) : (
        <WorkStatus work={saving} doing="Saving" />
      )}
      <div className="row">
        <button type="submit" className="button primary" disabled={saving.status === "running"}>
          Save
        </button>
        <button type="button" className="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
