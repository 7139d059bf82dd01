// Lines, sticks or dots on a canvas, with zoom along x and a choice of one point.

import { Maximize2, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, useCallback, useLayoutEffect, useMemo, useRef, useState } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { ChartSurface } from "./ChartSurface.tsx";
import { colourOf, drawLines, type Painting } from "./drawLines.ts";
import { Legend, type LegendEntry } from "./Legend.tsx";
import {
  closestTo,
  type Line,
  type LinePoint,
  nearestPoint,
  type Range,
  stepAlong,
  tallestPoint,
  xExtent,
  yExtent,
  zoomed,
} from "./lines.ts";
import { shortNumber, tickLabels } from "./ticks.ts";
import { useThemeChange, useWidth } from "./useChartBox.ts";

export interface TraceChartProps {
  /** What the chart shows, for someone who cannot see it. */
  label: string;
  /** Keep the same array between renders: a new one is painted again. */
  lines: readonly Line[];
  xLabel: string;
  yLabel: string;
  /** The stretch of x in view, or undefined for all. Fetch its detail when `onRange` changes it. */
  range: Range | undefined;
  onRange(range: Range | undefined): void;
  onPick?: ((point: LinePoint) => void) | undefined;
  describe?: (point: LinePoint) => string;
  /** The key of a line to bring forward. */
  emphasis?: string | undefined;
  /** An x to mark with an upright rule. */
  rule?: number | undefined;
  stickLabel?: (x: number) => string;
  /** x is seconds since 1970, shown in UTC. */
  timeX?: boolean;
  logY?: boolean;
  fromZero?: boolean;
  height?: number;
}

interface Scene extends Painting {
  x: Range;
  y: Range;
  onRange(range: Range): void;
  onPointer(left: number, top: number, clicked: boolean): void;
}

type Axes = Required<Pick<TraceChartProps, "xLabel" | "yLabel" | "timeX" | "logY">>;

function createPlot(host: HTMLElement, axes: Axes, scene: () => Scene): uPlot {
  const family = getComputedStyle(host).fontFamily;
  const axis = (label: string): uPlot.Axis => ({
    label,
    font: `12px ${family}`,
    labelFont: `12px ${family}`,
    labelSize: 20,
    stroke: () => colourOf(host, "--text"),
    grid: { stroke: () => colourOf(host, "--grid"), width: 1 },
    border: { show: true, stroke: () => colourOf(host, "--border-strong"), width: 1 },
    ticks: { stroke: () => colourOf(host, "--grid"), width: 1, size: 4 },
  });
  const values = (_: uPlot, ticks: number[]) => tickLabels(ticks);
  const plot = new uPlot(
    {
      width: host.clientWidth,
      height: host.clientHeight,
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { setScale: false, dist: 6 } },
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      scales: {
        x: { time: axes.timeX, range: () => [...scene().x] },
        y: { distr: axes.logY ? 3 : 1, range: () => [...scene().y] },
      },
      axes: [
        { ...axis(axes.xLabel), space: 70, ...(axes.timeX ? { size: 44 } : { size: 28, values }) },
        { ...axis(axes.yLabel), size: 54, values },
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: {
        draw: [(self) => drawLines(self, scene())],
        setSelect: [
          (self) => {
            const { left, width } = self.select;
            self.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
            if (width < 1) return;
            scene().onRange([self.posToVal(left, "x"), self.posToVal(left + width, "x")]);
          },
        ],
      },
    },
    cornersOf(scene()),
    host,
  );
  for (const type of ["mousemove", "click"] as const) {
    plot.over.addEventListener(type, (event) => {
      const box = plot.over.getBoundingClientRect();
      scene().onPointer(event.clientX - box.left, event.clientY - box.top, type === "click");
    });
  }
  return plot;
}

/** uPlot sets its scales only when it has data. It draws nothing of this. */
function cornersOf({ x, y }: Scene): uPlot.AlignedData {
  return [[...x], [...y]];
}

function legendOf(lines: readonly Line[]): LegendEntry[] {
  const entries = new Map<string, LegendEntry>();
  for (const [place, { key, label, kind, series = place }] of lines.entries()) {
    const shape = kind === "marks" ? "mark" : kind === "points" ? "block" : "line";
    if (label && !entries.has(label)) entries.set(label, { key, label, series, shape });
  }
  return [...entries.values()];
}

export function TraceChart(props: TraceChartProps) {
  const { lines, xLabel, yLabel, range, onRange, onPick, rule, stickLabel } = props;
  const { timeX = false, logY = false, fromZero = false, height = 300 } = props;
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(undefined);
  const width = useWidth(host);
  const [held, setHeld] = useState<LinePoint>();
  const [pointedAt, setPointedAt] = useState<string>();
  const [, setLayouts] = useState(0);

  const [low, high] = range ?? xExtent(lines);
  const x = useMemo<Range>(() => [low, high], [low, high]);
  const y = useMemo(() => yExtent(lines, x, { fromZero, log: logY }), [lines, x, fromZero, logY]);
  const emphasis = pointedAt ?? props.emphasis;
  // After a zoom the lines are fetched again, and the point in hand carries over to the new ones.
  const point = useMemo(() => {
    const line = lines.find((one) => one.key === held?.line.key);
    return held && line && (line === held.line ? held : closestTo(line, held.x));
  }, [lines, held]);

  const pixels = {
    x: (value: number) => plot.current?.valToPos(value, "x") ?? 0,
    y: (value: number) => plot.current?.valToPos(Math.max(value, y[0]), "y") ?? 0,
  };
  const onPointer = (left: number, top: number, clicked: boolean) => {
    const nearest = nearestPoint(lines, x, pixels, left, top);
    if (nearest?.line !== held?.line || nearest?.index !== held?.index) setHeld(nearest);
    if (clicked && nearest) onPick?.(nearest);
  };
  const latest: Scene = { lines, emphasis, rule, stickLabel, x, y, onRange, onPointer };
  const scene = useRef(latest);
  useLayoutEffect(() => {
    scene.current = latest;
  });

  useLayoutEffect(() => {
    if (!host.current) return;
    const made = createPlot(host.current, { xLabel, yLabel, timeX, logY }, () => scene.current);
    plot.current = made;
    return () => made.destroy();
  }, [xLabel, yLabel, timeX, logY]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: these reach uPlot through `scene`.
  useLayoutEffect(() => {
    plot.current?.batch(() => {
      plot.current?.setSize({ width, height });
      plot.current?.setData(cornersOf(scene.current));
    });
    setLayouts((count) => count + 1); // The readout's place follows from the new scales.
  }, [lines, x, y, emphasis, rule, width, height, xLabel, yLabel, timeX]);
  useThemeChange(useCallback(() => plot.current?.redraw(true, true), []));

  const inView = point && point.x >= low && point.x <= high ? point : undefined;
  const zoom = (factor: number) => {
    const ruled = rule !== undefined && rule >= low && rule <= high ? rule : undefined;
    const focus = inView?.x ?? ruled ?? tallestPoint(lines, x)?.x;
    const middle = (low + high) / 2;
    const wanted = zoomed(x, factor < 1 ? (focus ?? middle) : middle, factor);
    const [first, last] = xExtent(lines);
    onRange(factor > 1 && first > low && last < high ? undefined : wanted);
  };
  const hold = (next: LinePoint | undefined) => {
    if (!next) return;
    setHeld(next);
    if (next.x < low || next.x > high) onRange(zoomed(x, next.x, 1));
  };
  const onKey = ({ key, shiftKey }: KeyboardEvent) => {
    const way = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
    if (key === "+" || key === "=") zoom(0.5);
    else if (key === "-") range && zoom(2);
    else if (key === "0") onRange(undefined);
    else if (key !== "Enter" && !key.startsWith("Arrow")) return false;
    else if (!inView) hold(tallestPoint(lines, x));
    else if (key === "Enter") onPick?.(inView);
    else if (key === "ArrowLeft" || key === "ArrowRight") {
      hold(stepAlong(inView, way * (shiftKey ? 10 : 1)));
    } else {
      const next = lines.at((lines.indexOf(inView.line) + way) % lines.length);
      hold(next && closestTo(next, inView.x));
    }
    return true;
  };

  const describe =
    props.describe ??
    ((one: LinePoint) => {
      const at = timeX ? new Date(one.x * 1000).toISOString() : shortNumber(one.x, 7);
      return `${one.line.label === yLabel ? "" : one.line.label}\n${xLabel}: ${at}\n${yLabel}: ${shortNumber(one.y, 7)}`.trim();
    });
  const over = plot.current?.over;
  const legend = useMemo(
    () => (lines.length === 1 && lines[0]?.label === yLabel ? [] : legendOf(lines)),
    [lines, yLabel],
  );
  return (
    <div className="chart" data-pickable={onPick && ""}>
      <div className="chart-tools">
        <button
          type="button"
          aria-label="Zoom in"
          title="Zoom in, or drag across the chart"
          onClick={() => zoom(0.5)}
        >
          <ZoomIn size={16} />
        </button>
        <button
          type="button"
          aria-label="Zoom out"
          title="Zoom out"
          aria-disabled={!range}
          onClick={() => range && zoom(2)}
        >
          <ZoomOut size={16} />
        </button>
        <button
          type="button"
          aria-label="Show all"
          title="Show all"
          aria-disabled={!range}
          onClick={() => onRange(undefined)}
        >
          <Maximize2 size={16} />
        </button>
      </div>
      <ChartSurface
        label={props.label}
        keys={`← → points, ↑ ↓ lines, + − 0 zoom${onPick ? ", Enter opens" : ""}`}
        width={width}
        readout={
          inView &&
          over && {
            left: over.offsetLeft + pixels.x(inView.x),
            top: over.offsetTop + pixels.y(inView.y),
            text: describe(inView),
          }
        }
        onKey={onKey}
        onLeave={() => setHeld(undefined)}
      >
        <div ref={host} className="chart-canvas" style={{ height }} />
      </ChartSurface>
      <Legend entries={legend} onPoint={setPointedAt} />
    </div>
  );
}
