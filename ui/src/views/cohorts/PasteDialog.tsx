import { type FormEvent, useId } from "react";
import { Dialog } from "../../components/Dialog.tsx";
import { SelectField } from "../../components/Fields.tsx";
import { useDraft } from "../../hooks/useDraft.ts";
import { countOf } from "../../services/format.ts";
import type { Catalogue } from "./catalogue.ts";
import { withCondition } from "./filter.ts";
import { readIds } from "./ids.ts";
import { changeFilter } from "./params.ts";

export function PasteDialog({ catalogue, onClose }: { catalogue: Catalogue; onClose: () => void }) {
  const fields = [...catalogue.fields.values()].filter((field) => field.kind === "category");
  const [draft, setDraft] = useDraft(`cohorts.ids.${catalogue.catalogue}`, { text: "", field: "" });
  const field = fields.find(({ name }) => name === draft.field) ?? catalogue.id ?? fields[0];
  const ids = readIds(draft.text);
  const id = useId();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!field) return;
    changeFilter((filter) =>
      withCondition(filter, { field: field.name, values: ids, pasted: true }),
    );
    onClose();
  };
  return (
    <Dialog title="Paste a list of ids" onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <div className="field">
          <label htmlFor={id}>Ids</label>
          <textarea
            id={id}
            rows={8}
            spellCheck={false}
            value={draft.text}
            onChange={(event) => setDraft({ ...draft, text: event.target.value })}
          />
          <span className="muted small">
            One a line, or with commas between. Capitals matter. Any that match nothing will be
            named.
          </span>
        </div>
        {field ? (
          <SelectField
            label="Look for them in"
            value={field.name}
            options={fields.map(({ name, label }) => ({ value: name, label }))}
            onChange={(name) => setDraft({ ...draft, field: name })}
          />
        ) : (
          <p>
            This catalogue has no field of text to look in. Load its ids as text, with text_columns.
          </p>
        )}
        <div className="row">
          <button type="submit" className="button primary" disabled={ids.length === 0 || !field}>
            Use {countOf(ids.length, "id")}
          </button>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
        </div>
      </form>
    </Dialog>
  );
}
