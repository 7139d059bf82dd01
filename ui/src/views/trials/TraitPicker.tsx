import { CheckField, SelectField } from "../../components/Fields.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import type { Choice } from "./scores.ts";

export function TraitPicker({ choice }: { choice: Choice }) {
  const { trait, level, treatment, days, offered } = choice;
  const toggle = (day: string, on: boolean) =>
    setParams({
      days: JSON.stringify(offered.days.filter((one) => (one === day ? on : days?.includes(one)))),
    });
  return (
    <div className="row bottom trait-picker">
      <SelectField
        label="Trait"
        value={trait}
        options={offered.traits}
        onChange={(next) => setParams({ trait: next, days: undefined, best: undefined })}
      />
      {offered.levels.length > 1 && (
        <SelectField
          label="Scored on each"
          value={level}
          options={offered.levels}
          onChange={(next) => setParams({ level: next })}
        />
      )}
      {treatment !== undefined && (
        <SelectField
          label="Treatment"
          value={treatment}
          options={offered.treatments.map((value) => ({ value, label: value || "None stated" }))}
          onChange={(next) => setParams({ treatment: next })}
        />
      )}
      {days && (
        <fieldset className="row choices">
          <legend>Days of scoring</legend>
          {offered.days.map((day) => (
            <CheckField
              key={day}
              label={day || "No date"}
              checked={days.includes(day)}
              onChange={(on) => toggle(day, on)}
            />
          ))}
        </fieldset>
      )}
    </div>
  );
}
