// The state of the Cohorts view, as the address holds it.

import { setParams } from "../../hooks/useAddress.ts";
import { currentAddress, type Params } from "../../services/address.ts";
import { type Filter, isEmpty, NO_FILTER, parseFilter } from "./filter.ts";

/** Undefined if the address has a filter that cannot be read. */
export function filterOf({ filter, cohort }: Params): Filter | undefined {
  if (filter) return parseFilter(filter);
  return cohort ? { ...NO_FILTER, within: [cohort] } : NO_FILTER;
}

/** Starts from the address itself, so that two quick clicks both count. */
export function changeFilter(change: (filter: Filter) => Filter, more: Params = {}): void {
  const next = change(filterOf(currentAddress().params) ?? NO_FILTER);
  setParams({
    ...more,
    filter: isEmpty(next) ? undefined : JSON.stringify(next),
    cohort: undefined,
  });
}
