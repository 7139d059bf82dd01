import { useState } from "react";
import { Dialog } from "../../components/Dialog.tsx";
import { SaveForm, type SaveOptions } from "../../components/SaveForm.tsx";
import { useAction } from "../../hooks/useTask.ts";
import type { Catalogue } from "./catalogue.ts";
import { build } from "./counts.ts";
import { clausesOf, type Filter } from "./filter.ts";

interface Props {
  catalogue: Catalogue;
  filter: Filter;
  onSaved: () => void;
  onClose: () => void;
}

export function SaveCohortDialog({ catalogue, filter, onSaved, onClose }: Props) {
  const [name, setName] = useState("");
  const saving = useAction();
  const save = (options: SaveOptions) =>
    saving.run(
      async (tools) => {
        const catalogueId = catalogue.catalogue;
        const { sqon } = await build(tools, catalogueId, clausesOf(filter, catalogue));
        await tools.call("save_cohort", {
          catalogueId,
          name: name.trim(),
          sqon,
          ...options,
        });
      },
      () => {
        onSaved();
        onClose();
      },
    );
  return (
    <Dialog title="Save this cohort" onClose={onClose}>
      <SaveForm
        what="cohort"
        name={name}
        onName={setName}
        nameRules={{ maxLength: 100 }}
        saving={saving}
        onSave={save}
        onCancel={onClose}
      >
        <p className="muted">
          The filter is kept, with today’s count. You can then combine it with other cohorts, or
          compare them.
        </p>
      </SaveForm>
    </Dialog>
  );
}
