// The colours of series. styles/tokens.css gives each a light and a dark value.

const SERIES_COLOURS = 8;

const DASHES: readonly (readonly number[])[] = [[], [6, 3], [2, 3]];

/** Past this many series, a colour and a dash no longer name one alone. */
export const DISTINCT_SERIES = SERIES_COLOURS * DASHES.length;

/** A place in the order of colours, or the colour of text. */
export type Series = number | "ink";

export function seriesVariable(index: Series): string {
  return index === "ink" ? "--text" : `--series-${(index % SERIES_COLOURS) + 1}`;
}

export function seriesColour(index: Series): string {
  return `var(${seriesVariable(index)})`;
}

/** Tells apart the series that share a colour. */
export function seriesDash(index: Series): readonly number[] {
  if (index === "ink") return [];
  return DASHES[Math.floor(index / SERIES_COLOURS) % DASHES.length] ?? [];
}
