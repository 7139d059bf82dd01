import { useSyncExternalStore } from "react";
import {
  currentAddress,
  hrefOf,
  navigate,
  onAddressChange,
  type Params,
} from "../services/address.ts";
import { useConnection } from "./useHost.ts";

export function useAddress() {
  return useSyncExternalStore(onAddressChange, currentAddress);
}

/**
 * Changes some of the view's parameters; `undefined` or "" removes one. Each change is a step for
 * Back, unless it is to `replace` the last, as typing and zooming should.
 */
export function setParams(changes: Params, options?: { replace?: boolean }): void {
  const { view, params } = currentAddress();
  navigate(hrefOf(view, { ...params, ...changes }), options);
}

/** The view's state. Anyone can write an address, so check what it holds. */
export function useParams(): Params {
  return useAddress().params;
}

/** Makes the link that opens a query in Data, with all that is needed to load its tables again. */
export function useDataHref(): (sql: string, more?: Params) => string {
  const { dataframes } = useConnection();
  return (sql, more) => {
    const recipes = dataframes.recipesOf(sql);
    return hrefOf("data", {
      ...more,
      sql,
      loads: recipes.length ? JSON.stringify(recipes) : undefined,
    });
  };
}
