// What a grid's cells say, and how wide its columns are.

import { type ReactNode, useRef } from "react";
import type { Row } from "../services/row-pages.ts";
import type { Column } from "../services/tools.ts";

export interface ColumnOptions {
  label?: string;
  hidden?: boolean;
  width?: number;
  /** What `render` draws beside the text, in pixels. */
  extraWidth?: number;
  /** Draws a cell that is not NULL. BIGINT and DECIMAL values are strings. */
  render?: (value: unknown, row: Row) => ReactNode;
}

export interface GridSource {
  columns: Column[];
  rowCount: number;
  row(index: number): Row | undefined;
}

export interface GridColumn extends Column, Pick<ColumnOptions, "render"> {
  /** In the query, from 1. */
  position: number;
  label: string;
  width: number;
}

const PADDING = 24;
const WIDEST = 480;

export function wholeText(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** A fraction is shown to ten digits, which hides the noise of binary arithmetic. */
export function cellText(value: unknown): string {
  if (typeof value === "number" && !Number.isInteger(value) && Math.abs(value) < 1e9) {
    return String(Number(value.toPrecision(10)));
  }
  return wholeText(value).slice(0, 300);
}

let pen: CanvasRenderingContext2D | null = null;

/** In the font of grid.css, whose digits are all as wide as a zero. */
export function textWidth(text: string, weight = 400): number {
  pen ??= document.createElement("canvas").getContext("2d");
  if (!pen) return text.length * 8;
  const font = `${weight} 13px ${getComputedStyle(document.body).fontFamily}`;
  if (pen.font !== font) pen.font = font;
  return Math.ceil(pen.measureText(text.slice(0, 80).replace(/\d/g, "0")).width);
}

function widestCell({ name, render }: GridColumn, rows: Row[]): number {
  const texts = rows.map((row) => {
    const drawn = row[name] == null ? "NULL" : render?.(row[name], row);
    return typeof drawn === "string" ? drawn : cellText(row[name]);
  });
  const longest = texts.sort((one, other) => other.length - one.length).slice(0, 3);
  return Math.max(0, ...longest.map((text) => textWidth(text)));
}

/**
 * The columns to show. Each is wide enough for its header and for every row that has been in view,
 * so it may grow as a person scrolls, but never shrinks. Only columns up to `reach` pixels from the
 * left are measured, as there may be thousands.
 */
export function useGridColumns(
  source: GridSource,
  options: Record<string, ColumnOptions> | undefined,
  rows: Row[],
  reach: number,
): GridColumn[] {
  const seen = useRef({ source, widths: new Map<number, number>() });
  if (seen.current.source !== source) seen.current = { source, widths: new Map() };
  const { widths } = seen.current;
  let left = 0;
  return source.columns.flatMap(({ name, type }, index) => {
    const given = options && Object.hasOwn(options, name) ? options[name] : undefined;
    if (given?.hidden) return [];
    const label = given?.label ?? name;
    const width = given?.width ?? widths.get(index) ?? 100;
    const column = { name, type, label, width, position: index + 1, render: given?.render };
    if (given?.width === undefined && left < reach && left > reach - 6000) {
      // The header leaves room for the arrow of a sort.
      const fitting =
        Math.max(textWidth(label, 600) + 14, widestCell(column, rows) + (given?.extraWidth ?? 0)) +
        PADDING;
      column.width = Math.min(WIDEST, Math.max(fitting, widths.get(index) ?? 76));
      widths.set(index, column.width);
    }
    left += column.width;
    return [column];
  });
}
