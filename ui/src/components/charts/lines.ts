// The data of a TraceChart, and the searches in it that need no canvas.

import type { Series } from "./palette.ts";

export type Range = readonly [low: number, high: number];

export interface Line {
  /** Stays the same when the line's points are fetched again. */
  key: string;
  label: string;
  /** Ascending. */
  x: readonly number[];
  /** A null breaks the line. */
  y: readonly (number | null)[];
  /** The default is `line`. `marks` are diamonds, which a click prefers to anything beside them. */
  kind?: "line" | "stick" | "points" | "marks";
  /** The series whose colour it has. The default is its own place. */
  series?: Series;
}

export interface LinePoint {
  line: Line;
  index: number;
  x: number;
  y: number;
}

export function pointAt(line: Line, index: number): LinePoint | undefined {
  const x = line.x[index];
  const y = line.y[index];
  return x === undefined || y === undefined || y === null ? undefined : { line, index, x, y };
}

/** The first index whose x is at least `x`. */
export function lowerBound(xs: readonly number[], x: number): number {
  let low = 0;
  let high = xs.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((xs[middle] as number) < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function* pointsWithin(line: Line, [low, high]: Range): Generator<LinePoint> {
  for (let index = lowerBound(line.x, low); (line.x[index] ?? Number.NaN) <= high; index++) {
    const point = pointAt(line, index);
    if (point) yield point;
  }
}

export function xExtent(lines: readonly Line[]): Range {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (const { x } of lines) {
    low = Math.min(low, x[0] ?? low);
    high = Math.max(high, x.at(-1) ?? high);
  }
  if (low > high) return [0, 1];
  if (low === high) return [low - 1, high + 1];
  // A stick or a dot on the frame would be half hidden.
  const margin = lines.every((line) => (line.kind ?? "line") === "line") ? 0 : (high - low) * 0.03;
  return [low - margin, high + margin];
}

export interface YScale {
  fromZero: boolean;
  log: boolean;
}

/** Holds every point within `range`, with room above for labels. */
export function yExtent(lines: readonly Line[], range: Range, { fromZero, log }: YScale): Range {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (const line of lines) {
    for (const { y } of pointsWithin(line, range)) {
      if (log && y <= 0) continue;
      low = Math.min(low, y);
      high = Math.max(high, y);
    }
  }
  if (low > high) return log ? [1, 10] : [0, 1];
  if (log) return [10 ** Math.floor(Math.log10(low)), 10 ** (Math.floor(Math.log10(high)) + 1)];
  if (fromZero) [low, high] = [Math.min(low, 0), Math.max(high, 0)];
  const margin = (high - low || Math.abs(high) || 1) * 0.1;
  return [fromZero && low === 0 ? 0 : low - margin, high + margin];
}

export function tallestPoint(lines: readonly Line[], range: Range): LinePoint | undefined {
  let best: LinePoint | undefined;
  for (const line of lines) {
    for (const point of pointsWithin(line, range)) {
      if (!best || point.y > best.y) best = point;
    }
  }
  return best;
}

export interface ToPixels {
  x(value: number): number;
  y(value: number): number;
}

/** The point that a pointer at these pixels means. A stick counts along its whole height. */
export function nearestPoint(
  lines: readonly Line[],
  range: Range,
  pixels: ToPixels,
  left: number,
  top: number,
): LinePoint | undefined {
  const markRadius = 7;
  let best: LinePoint | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const line of lines) {
    for (const point of pointsWithin(line, range)) {
      const across = Math.abs(pixels.x(point.x) - left);
      if (across > least + markRadius) continue;
      const below = top - pixels.y(point.y);
      // Of several sticks under the pointer, the tallest wins.
      const along = line.kind === "stick" && below > 0 ? -below / 100 : Math.abs(below);
      let distance = along < 0 ? across + along : Math.hypot(across, along / 3);
      if (line.kind === "marks" && Math.hypot(across, below) <= markRadius) distance -= markRadius;
      if (distance < least) [best, least] = [point, distance];
    }
  }
  return best;
}

/** The point `steps` further along its line, or the last one that way. */
export function stepAlong(from: LinePoint, steps: number): LinePoint {
  let point = from;
  let left = Math.abs(steps);
  const way = Math.sign(steps);
  for (let index = from.index + way; left > 0 && index in from.line.x; index += way) {
    const next = pointAt(from.line, index);
    if (next) [point, left] = [next, left - 1];
  }
  return point;
}

/** The point of `line` whose x is nearest. */
export function closestTo(line: Line, x: number): LinePoint | undefined {
  let best: LinePoint | undefined;
  for (const point of pointsWithin(line, [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY])) {
    if (!best || Math.abs(point.x - x) < Math.abs(best.x - x)) best = point;
  }
  return best;
}

/** `range` made `factor` times as wide, around `centre`. */
export function zoomed([low, high]: Range, centre: number, factor: number): Range {
  const half = ((high - low) * factor) / 2;
  return [centre - half, centre + half];
}
