import { type FormEvent, useState } from "react";
import { SelectField, TextField } from "../../components/Fields.tsx";
import { Notice } from "../../components/Notices.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import { useDraft } from "../../hooks/useDraft.ts";
import type { Params } from "../../services/address.ts";
import { readMz } from "./params.ts";
import type { Tolerance } from "./traces.ts";

const UNITS = [
  { value: "ppm", label: "ppm" },
  { value: "mz", label: "m/z" },
];

/** The window that the address or the form asks for, or what is wrong with it. */
export function windowOf({
  mz = "",
  within = "10",
  unit,
}: Params): { mz: number[]; tolerance: Tolerance } | string {
  const values = readMz(mz);
  if (typeof values === "string") return values;
  const width = Number(within);
  if (!(width > 0 && Number.isFinite(width)))
    return "The tolerance must be a number above zero, such as 10 or 0.01.";
  return { mz: values, tolerance: unit === "mz" ? { tolerance_mz: width } : { ppm: width } };
}

export function MzForm({ params }: { params: Params }) {
  const asked = { mz: params.mz ?? "", within: params.within ?? "10", unit: params.unit ?? "ppm" };
  // What was typed holds only for the address at which it was typed.
  const at = JSON.stringify(asked);
  const [draft, setDraft] = useDraft("runs.mz", { at, ...asked });
  const { at: _, ...typed } = draft.at === at ? draft : { at, ...asked };
  const [submitted, setSubmitted] = useState<string>();
  const change = (changes: Partial<typeof asked>) => setDraft({ at, ...typed, ...changes });
  const window = windowOf(typed);
  const shown = JSON.stringify(typed);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    setSubmitted(shown);
    if (typeof window === "string") return;
    setDraft({ at: shown, ...typed });
    setParams(typed);
  };
  return (
    <>
      <form className="row bottom mz-form" onSubmit={submit}>
        <TextField
          label="m/z, one or several"
          placeholder="195.0877"
          value={typed.mz}
          onChange={(mz) => change({ mz })}
        />
        <TextField
          label="Within ±"
          size={5}
          inputMode="decimal"
          value={typed.within}
          onChange={(within) => change({ within })}
        />
        <SelectField
          label="Unit"
          value={typed.unit}
          options={UNITS}
          onChange={(unit) => change({ unit, within: unit === "mz" ? "0.01" : "10" })}
        />
        <button type="submit" className="button primary">
          Trace
        </button>
      </form>
      {typeof window === "string" && (shown === submitted || shown === at) && (
        <Notice tone="danger">{window}</Notice>
      )}
    </>
  );
}
