// A table that draws only the cells in view, so it can have millions of rows and thousands of
// columns. A browser caps an element's height, so past that height the scroll bar is scaled: the
// state is the row at the top, which the wheel and the keys move directly.

// biome-ignore-all lint/a11y/useSemanticElements: a <table> cannot place a few of its cells freely.
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus for its cells.
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles the keys for its cells.

import { ArrowDown, ArrowUp } from "lucide-react";
import {
  type KeyboardEvent,
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { formatCount } from "../services/format.ts";
import type { Row, Sort } from "../services/row-pages.ts";
import { isNumeric } from "../services/sql.ts";
import { Dialog } from "./Dialog.tsx";
import {
  type ColumnOptions,
  cellText,
  type GridSource,
  textWidth,
  useGridColumns,
  wholeText,
} from "./grid-columns.ts";
import "./grid.css";

export interface GridOptions {
  label: string;
  columns?: Record<string, ColumnOptions>;
  /** The most rows in view at once. */
  height?: number;
  /** For a click on a row, or Enter. Without it, Enter or a double click shows the whole cell. */
  onPick?: (row: Row) => void;
  isPicked?: (row: Row) => boolean;
  showTypes?: boolean;
}

interface Props extends GridOptions {
  source: GridSource;
  sort?: Sort;
  onSort: (sort: Sort | undefined) => void;
  onRange: (from: number, to: number) => void;
}

const ROW = 30; // Pixels, as in grid.css.
const MOST_PIXELS = 8_000_000;

const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(most, value));

export function Grid({ source, sort, onSort, onRange, onPick, isPicked, ...options }: Props) {
  const { rowCount } = source;
  const id = useId();
  const element = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, left: 0 }); // `top` is in rows, and `left` in pixels.
  const scrolledTo = useRef(0); // As `view.top`, for events that come before the next render.
  // `frame` is the height of the borders, and of the scroll bar if there is one.
  const [{ width, frame }, setSize] = useState({ width: 0, frame: 2 });
  const [active, setActive] = useState({ row: -1, column: 0 }); // Row -1 is the header.
  const [opened, setOpened] = useState<{ title: string; text: string }>();

  const header = options.showTypes ? 44 : 32;
  const inView = Math.min(rowCount, options.height ?? 12);
  const lastTop = rowCount - inView;
  const pixelsPerRow = Math.min(ROW, MOST_PIXELS / Math.max(1, lastTop));
  const top = clamp(view.top, 0, lastTop);
  const first = Math.floor(top);
  const end = Math.min(rowCount, Math.ceil(top + inView));

  const rows = Array.from({ length: end - first }, (_, offset) => source.row(first + offset));
  const loaded = rows.filter((row) => row !== undefined);
  const natural = useGridColumns(source, options.columns, loaded, view.left + width + 1500);
  const gutter = textWidth(formatCount(rowCount)) + 20;
  const naturalWidth = natural.reduce((sum, column) => sum + column.width, 0);
  const stretch = clamp((width - gutter) / naturalWidth, 1, 1.8);
  let edge = gutter;
  const columns = natural.map((column, index) => {
    const placed = { ...column, index, left: edge, width: Math.floor(column.width * stretch) };
    edge += placed.width;
    return placed;
  });

  function scrollTo(row: number, left = view.left) {
    const next = { top: clamp(row, 0, lastTop), left };
    scrolledTo.current = next.top;
    setView(next);
    element.current?.scrollTo(left, next.top * pixelsPerRow);
  }

  function onScroll({ scrollTop, scrollLeft: left }: HTMLElement) {
    // A scroll bar is too coarse to hold the row that the wheel or a key has just set.
    const isEcho = Math.abs(scrollTop - scrolledTo.current * pixelsPerRow) < 2;
    const isAtEnd = scrollTop > lastTop * pixelsPerRow - 1;
    if (!isEcho) scrolledTo.current = isAtEnd ? lastTop : scrollTop / pixelsPerRow;
    setView({ top: scrolledTo.current, left });
  }

  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (pixelsPerRow === ROW || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const rows = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / ROW : event.deltaY;
    scrollTo(
      scrolledTo.current + rows,
      clamp(view.left + event.deltaX, 0, Math.max(0, edge - width)),
    );
  });
  useLayoutEffect(() => {
    const grid = element.current;
    if (!grid) return;
    const measure = () =>
      setSize({ width: grid.clientWidth, frame: grid.offsetHeight - grid.clientHeight });
    measure();
    const observer = new ResizeObserver(measure);
    const listener = (event: WheelEvent) => onWheel(event);
    observer.observe(grid);
    grid.addEventListener("wheel", listener, { passive: false });
    return () => {
      observer.disconnect();
      grid.removeEventListener("wheel", listener);
    };
  }, []);

  const onNewRows = useEffectEvent((_source: unknown) => {
    scrollTo(0, element.current?.scrollLeft);
    setActive({ row: -1, column: clamp(active.column, 0, columns.length - 1) });
  });
  useLayoutEffect(() => onNewRows(source), [source]);
  const reportRange = useEffectEvent(onRange);
  useEffect(() => reportRange(first, end), [first, end]);

  function sortBy(position: number) {
    if (sort?.position !== position) onSort({ position, descending: false });
    else onSort(sort.descending ? undefined : { position, descending: true });
  }

  function open(row: Row, column: { name: string; label: string }) {
    setOpened({ title: column.label, text: wholeText(row[column.name] ?? "NULL") });
  }

  function onKeyDown(event: KeyboardEvent) {
    const { row, column } = active;
    const whole = event.ctrlKey || event.metaKey;
    const at = columns[column];
    const values = source.row(row);
    if (event.target !== element.current || !at) return;
    if (whole && event.key === "c" && values && getSelection()?.isCollapsed) {
      void navigator.clipboard?.writeText(wholeText(values[at.name] ?? ""));
    }
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      if (row < 0) sortBy(at.position);
      else if (values) (onPick ?? open)(values, at);
      return;
    }
    const moves: Record<string, [number, number]> = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [row - inView, column],
      PageDown: [row + inView, column],
      Home: whole ? [0, column] : [row, 0],
      End: whole ? [rowCount, column] : [row, columns.length],
    };
    const move = moves[event.key];
    if (!move || event.altKey) return;
    event.preventDefault();
    const next = {
      row: clamp(move[0], -1, rowCount - 1),
      column: clamp(move[1], 0, columns.length - 1),
    };
    const to = columns[next.column] ?? at;
    setActive(next);
    scrollTo(
      clamp(top, next.row - inView + 1, next.row),
      Math.min(to.left - gutter, Math.max(view.left, to.left + to.width - width)),
    );
  }

  const shown = columns.filter(
    (column) => column.left < view.left + width + 200 && column.left + column.width > view.left,
  );
  const isDrawn =
    (active.row < 0 || (active.row >= first && active.row < end)) &&
    shown.some((column) => column.index === active.column);
  const cellProps = (row: number, column: (typeof columns)[number]) => {
    const isActive = row === active.row && column.index === active.column;
    return {
      id: `${id}-${row}-${column.index}`,
      "aria-colindex": column.index + 2,
      className: `${isNumeric(column.type) ? "numeric" : ""} ${isActive ? "active" : ""}`,
      style: { left: column.left, width: column.width },
    };
  };

  function drawRow(index: number) {
    const row = source.row(index);
    return (
      <div
        key={index}
        role="row"
        aria-rowindex={index + 2}
        aria-selected={isPicked && row && isPicked(row)}
        style={{ top: header + (index - top) * ROW }}
      >
        <div role="rowheader" aria-colindex={1} style={{ width: gutter }}>
          {formatCount(index + 1)}
        </div>
        {shown.map((column) => {
          const value = row?.[column.name];
          const { render } = column;
          return (
            <div
              key={column.name}
              role="gridcell"
              {...cellProps(index, column)}
              title={value == null ? undefined : wholeText(value).slice(0, 1000)}
              onClick={() => {
                setActive({ row: index, column: column.index });
                if (row) onPick?.(row);
              }}
              onDoubleClick={() => row && !onPick && open(row, column)}
            >
              {!row && <span className="pending" />}
              {row && value == null && (
                <span className="null">{options.showTypes ? "NULL" : "–"}</span>
              )}
              {row && value != null && (render ? render(value, row) : cellText(value))}
            </div>
          );
        })}
      </div>
    );
  }

  return (
    <>
      <div
        ref={element}
        className={`grid ${onPick ? "pickable" : ""}`}
        style={{ height: header + inView * ROW + frame }}
        role="grid"
        tabIndex={0}
        aria-label={options.label}
        aria-rowcount={rowCount + 1}
        aria-colcount={columns.length + 1}
        aria-activedescendant={isDrawn ? `${id}-${active.row}-${active.column}` : undefined}
        onScroll={(event) => onScroll(event.currentTarget)}
        onKeyDown={onKeyDown}
      >
        <div role="rowgroup" style={{ width: edge, height: header + inView * ROW }}>
          <div role="row" aria-rowindex={1} className="header" style={{ height: header }}>
            <div role="columnheader" aria-colindex={1} style={{ width: gutter }}>
              <span className="visually-hidden">Row</span>
            </div>
            {shown.map((column) => {
              const order = sort?.descending ? "descending" : "ascending";
              const isSorted = sort?.position === column.position;
              return (
                <div
                  key={column.name}
                  role="columnheader"
                  {...cellProps(-1, column)}
                  aria-sort={isSorted ? order : undefined}
                  title={`Sort by ${column.label}`}
                  onClick={() => {
                    setActive({ row: -1, column: column.index });
                    sortBy(column.position);
                  }}
                >
                  <span>
                    {isSorted &&
                      (sort.descending ? <ArrowDown aria-hidden /> : <ArrowUp aria-hidden />)}
                    {column.label}
                  </span>
                  {options.showTypes && <small>{column.type.toLowerCase()}</small>}
                </div>
              );
            })}
          </div>
          {Array.from({ length: end - first }, (_, offset) => drawRow(first + offset))}
        </div>
        <div style={{ height: lastTop * pixelsPerRow }} />
      </div>
      {opened && (
        <Dialog title={opened.title} onClose={() => setOpened(undefined)}>
          <pre>{opened.text}</pre>
        </Dialog>
      )}
    </>
  );
}
