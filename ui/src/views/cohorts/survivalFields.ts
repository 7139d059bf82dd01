// First guesses at which fields hold survival. The view shows each guess, and lets it be changed.

import type { Field } from "./fields.ts";

export type Outcome = "event" | "censored" | "left out";

const keyOf = (field: Field) => field.path.at(-1) ?? "";

export function guessTime(fields: readonly Field[]): Field | undefined {
  const patterns = [
    /^os[_ ](months|days|years|time)$/i,
    /survival/i,
    /follow.?up/i,
    /^(time|futime|months|days)$/i,
  ];
  const numbers = fields.filter((field) => field.kind === "number");
  return patterns.flatMap((pattern) => numbers.filter((field) => pattern.test(keyOf(field))))[0];
}

export function guessEvent(fields: readonly Field[], time: Field | undefined): Field | undefined {
  const others = fields.filter((field) => field !== time);
  // An endpoint's time and status go in pairs, as DFS_MONTHS and DFS_STATUS.
  const endpoint = time?.name.match(/^(\w+)[_ ](months|days|years|time)$/i)?.[1]?.toLowerCase();
  const paired = others.find(
    (field) => /^(\w+)[_ ](status|event)$/.exec(field.name.toLowerCase())?.[1] === endpoint,
  );
  if (endpoint && (paired || /^(dfs|pfs|dss|rfs|efs)$/.test(endpoint))) return paired;
  return others.find((field) =>
    /^(is_)?(dead|died|deceased|death|vital_status|event|status)$/i.test(keyOf(field)),
  );
}

/** What a value of the event field means, or undefined if only the user can say. */
export function guessOutcome(
  field: Field,
  value: string,
  values: readonly string[],
): Outcome | undefined {
  if (/^1:|^(dead|deceased|died|event)$/i.test(value)) return "event";
  if (/^0:|^(alive|living|censored)$/i.test(value)) return "censored";
  if (/^(unknown|not (reported|available|known))$/i.test(value)) return "left out";
  const yes = /^(true|yes|1(\.0)?)$/i;
  // With a third code, as in 1 for censored and 2 for dead, a 1 could be either.
  if (!values.every((one) => yes.test(one) || /^(false|no|0(\.0)?)$/i.test(one))) return undefined;
  const key = keyOf(field);
  const meansEvent = /^(is_)?(dead|died|deceased|death|event|relapsed?|progressed|recurred)$/i.test(
    key,
  );
  if (!meansEvent && !/^(is_)?(alive|living|censored)$/i.test(key)) return undefined;
  return yes.test(value) === meansEvent ? "event" : "censored";
}
