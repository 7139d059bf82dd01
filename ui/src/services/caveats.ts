/** The keys in which any result or handle carries its caveats. */
export interface Caveats {
  warnings?: readonly string[];
  /** Rows of the source are missing. */
  incomplete?: boolean;
}

export function mergeCaveats(...all: (Caveats | undefined)[]): Caveats {
  return {
    warnings: [...new Set(all.flatMap((caveats) => caveats?.warnings ?? []))],
    incomplete: all.some((caveats) => caveats?.incomplete),
  };
}

export function hasCaveats(caveats: Caveats | undefined): boolean {
  return Boolean(caveats?.incomplete || caveats?.warnings?.length);
}

/**
 * Puts a tool's warnings in a view's words, where they name arguments or working tables that a
 * person there never sees. A warning that no rule knows stays as it is, and an emptied one goes.
 */
export function reworded(caveats: Caveats, rules: readonly (readonly [RegExp, string])[]): Caveats {
  const reword = (warning: string) =>
    rules.reduce((text, [from, to]) => text.replace(from, to), warning);
  return {
    warnings: caveats.warnings?.map(reword).filter(Boolean),
    incomplete: caveats.incomplete,
  };
}
