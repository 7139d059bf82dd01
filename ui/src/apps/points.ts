// All the points of a spectrum or chromatogram, of which a tool's result has only one page.

import { type Caveats, mergeCaveats } from "../services/caveats.ts";

export interface PointPage extends Caveats {
  points: unknown[][];
  total_points: number;
  next_index: number | null;
}

export interface Points extends Caveats {
  /** Ascending. */
  x: number[];
  y: (number | null)[];
  /** Reading stopped at the limit. */
  isCut: boolean;
}

export const PAGE_POINTS = 1000;

/** Points with no finite x are left out, and one with no finite y breaks the line. */
export function pointsOf(pages: readonly PointPage[], isCut = false): Points {
  const sorted = pages
    .flatMap((page) => page.points)
    .filter(([x]) => Number.isFinite(x))
    .sort(([one], [other]) => Number(one) - Number(other));
  return {
    ...mergeCaveats(...pages),
    x: sorted.map(([x]) => Number(x)),
    y: sorted.map(([, y]) => (Number.isFinite(y) ? Number(y) : null)),
    isCut,
  };
}

export async function readPoints(
  read: (start: number) => Promise<PointPage>,
  most: number,
): Promise<Points> {
  const pages: PointPage[] = [];
  let next: number | null = 0;
  for (let count = 0; next !== null && count < most; ) {
    const page = await read(next);
    pages.push(page);
    count += page.points.length;
    next = page.next_index;
  }
  return pointsOf(pages, next !== null);
}

export function isWhole(page: PointPage | null | undefined): page is PointPage {
  return page != null && page.points.length === page.total_points;
}
