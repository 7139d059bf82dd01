// The choice of groups, which Compare and Survival share.

import { CheckField, SelectField } from "../../components/Fields.tsx";
import { setParams } from "../../hooks/useAddress.ts";
import { type Params, parseList } from "../../services/address.ts";
import type { Catalogue, Cohort } from "./catalogue.ts";
import { type Field, hasValues, nounFor } from "./fields.ts";
import { type Filter, isEmpty } from "./filter.ts";
import type { Grouping } from "./rows.ts";

export interface GroupProps {
  catalogue: Catalogue;
  filter: Filter;
  cohorts: Cohort[];
}

export const MOST_GROUPS = 24;

function splittingFields({ fields, distinct }: Catalogue): Field[] {
  return [...fields.values()].filter((field) => {
    const count = distinct.get(field.name) ?? 0;
    return hasValues(field) && !field.repeats && count > 1 && count <= MOST_GROUPS;
  });
}

/** The groups that the address asks for. By default a filtered cohort stands against the rest. */
export function groupingOf(params: Params, { catalogue, filter, cohorts }: GroupProps): Grouping {
  const field = splittingFields(catalogue).find(({ name }) => params.by === `field:${name}`);
  if (field) return { by: "field", filter, field: field.name };
  if (params.by === "cohorts") {
    const names = cohorts.map(({ name }) => name);
    const asked = parseList(params.groups)?.filter((name) => names.includes(name));
    return { by: "cohorts", cohorts: asked ?? names.slice(0, 2) };
  }
  return { by: params.by === "nothing" || isEmpty(filter) ? "nothing" : "others", filter };
}

export function GroupPicker({
  catalogue,
  filter,
  cohorts,
  grouping,
}: GroupProps & { grouping: Grouping }) {
  const noun = nounFor(catalogue.documentType);
  const whole = isEmpty(filter) ? `All ${noun}` : "This cohort";
  const options = [
    { value: "nothing", label: `${whole}, as one group` },
    ...(isEmpty(filter)
      ? []
      : [{ value: "others", label: `This cohort against all other ${noun}` }]),
    ...(cohorts.length > 1 || grouping.by === "cohorts"
      ? [{ value: "cohorts", label: "Saved cohorts against each other" }]
      : []),
    ...splittingFields(catalogue).map(({ name, label }) => ({
      value: `field:${name}`,
      label: `${whole}, by ${label}`,
    })),
  ];
  const chosen = grouping.by === "cohorts" ? grouping.cohorts : [];
  const toggle = (name: string, on: boolean) =>
    setParams({
      groups: JSON.stringify(on ? [...chosen, name] : chosen.filter((one) => one !== name)),
    });
  return (
    <>
      <SelectField
        label="Groups"
        value={grouping.by === "field" ? `field:${grouping.field}` : grouping.by}
        options={options}
        onChange={(by) => setParams({ by })}
      />
      {grouping.by === "cohorts" && (
        <fieldset className="row choices">
          <legend>Cohorts, each whole: the filter above does not apply</legend>
          {cohorts.map(({ name }) => (
            <CheckField
              key={name}
              label={name}
              checked={chosen.includes(name)}
              onChange={(on) => toggle(name, on)}
            />
          ))}
        </fieldset>
      )}
    </>
  );
}
