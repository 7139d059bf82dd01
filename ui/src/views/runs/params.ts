// The state of the Runs view, as the address holds it.

import type { Range } from "../../components/charts/lines.ts";
import { type Params, parseList } from "../../services/address.ts";

export function rangeOf(text: string | undefined): Range | undefined {
  const [low, high] = (text ?? "").split("~").map(Number.parseFloat);
  const sound = Number.isFinite(low) && Number.isFinite(high) && Number(low) < Number(high);
  return sound ? [Number(low), Number(high)] : undefined;
}

export function rangeText(range: Range | undefined): string | undefined {
  return range?.map((end) => Number(end.toFixed(5))).join("~");
}

/** The files that were picked from the batch. None stands for all. */
export function pickedRuns(params: Params): string[] {
  return parseList(params.runs) ?? [];
}

/** The positions of the open spectra: a scan, one of its fragment scans, and so on down. */
export function openScans(params: Params): number[] {
  return /^\d{1,9}(-\d{1,9}){0,9}$/.test(params.scan ?? "")
    ? (params.scan ?? "").split("-").map(Number)
    : [];
}

/** The parameter with the zoom of the spectrum at `depth`. */
export const zoomParam = (depth: number) => `zoom${depth}`;

/** Opens `positions` of `file`. The first `kept` spectra keep their zoom. */
export function scanParams(
  file: string | undefined,
  positions: readonly number[],
  kept = 0,
): Params {
  const zooms = Array.from({ length: 10 - kept }, (_, index) => [
    zoomParam(kept + index),
    undefined,
  ]);
  return { ...Object.fromEntries(zooms), file, scan: positions.join("-"), scanId: undefined };
}

/** The m/z values in what a person typed, or what is wrong with it. */
export function readMz(text: string): number[] | string {
  const words = text
    .split(/[\s;]+|,\s+/)
    .map((word) => word.replace(/,$/, ""))
    .filter(Boolean);
  // "195,0877" could be one value or two.
  const doubtful = words.find((word) => /^\d+,\d+$/.test(word));
  if (doubtful)
    return `Write ${doubtful.replace(",", ".")} with a point, or put a space between two values.`;
  const thousands = words.find((word) => /^\d{1,2},\d{3}\.\d+$/.test(word));
  if (thousands) return `Write ${thousands.replace(",", "")} without its comma.`;
  const parts = words.flatMap((word) => word.split(","));
  const wrong = parts.find((part) => !/^\d*\.?\d+$/.test(part) || Number(part) === 0);
  if (wrong !== undefined) return `“${wrong}” is not an m/z. Give numbers, such as 195.0877.`;
  return [...new Set(parts.map(Number))];
}
