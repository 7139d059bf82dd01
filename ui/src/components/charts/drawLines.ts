// Paints lines inside uPlot's axes. uPlot's own series share one x, which runs never do.

import type uPlot from "uplot";
import { type Line, type LinePoint, lowerBound, pointsWithin, type Range } from "./lines.ts";
import { seriesDash, seriesVariable } from "./palette.ts";

export interface Painting {
  lines: readonly Line[];
  /** The key of the line that stands out from the others. */
  emphasis: string | undefined;
  /** An x to mark with an upright rule. */
  rule: number | undefined;
  /** Gives the text over a tall stick. */
  stickLabel: ((x: number) => string) | undefined;
}

/** A canvas cannot read CSS variables itself. */
export function colourOf(element: HTMLElement, variable: string): string {
  return getComputedStyle(element).getPropertyValue(variable);
}

function tracePath(plot: uPlot, line: Line, [low, high]: Range, ratio: number): Path2D {
  const path = new Path2D();
  const floor = plot.bbox.top + plot.bbox.height;
  const log = plot.scales.y?.distr === 3;
  const base = log ? floor : plot.valToPos(0, "y", true);
  const end = Math.min(line.x.length, lowerBound(line.x, high) + 1);
  const radius = (line.kind === "points" && line.x.length < 500 ? 3 : 1.5) * ratio;
  const dot = (x: number, y: number) => {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  };
  for (let index = Math.max(0, lowerBound(line.x, low) - 1), joined = false; index < end; index++) {
    const value = line.y[index] ?? null;
    if (value === null) {
      joined = false;
      continue;
    }
    const x = plot.valToPos(line.x[index] as number, "x", true);
    const y = log && value <= 0 ? floor : plot.valToPos(value, "y", true);
    if (line.kind === "stick") {
      path.moveTo(x, base);
      path.lineTo(x, y);
    } else if (line.kind === "marks") {
      const size = 5 * ratio;
      path.moveTo(x, y - size);
      path.lineTo(x + size, y);
      path.lineTo(x, y + size);
      path.lineTo(x - size, y);
      path.closePath();
    } else if (line.kind === "points" || (!joined && (line.y[index + 1] ?? null) === null)) {
      dot(x, y);
    } else if (joined) {
      path.lineTo(x, y);
    } else {
      path.moveTo(x, y);
    }
    joined = true;
  }
  return path;
}

/** Labels the tallest points whose labels do not touch. */
function labelTallest(
  plot: uPlot,
  points: LinePoint[],
  text: (x: number) => string,
  ratio: number,
) {
  const { ctx, bbox } = plot;
  const placed: { x: number; y: number; half: number }[] = [];
  const tallest = points.sort((one, other) => other.y - one.y).slice(0, 300);
  for (const point of tallest) {
    if (placed.length === 12 || point.y < (tallest[0]?.y ?? 0) / 50 || point.y <= 0) return;
    const label = text(point.x);
    const half = ctx.measureText(label).width / 2 + 2 * ratio;
    const centre = plot.valToPos(point.x, "x", true);
    const x = Math.min(Math.max(centre, bbox.left + half), bbox.left + bbox.width - half);
    const y = plot.valToPos(point.y, "y", true) - 7 * ratio;
    const touches = placed.some((other) => Math.abs(other.x - x) < other.half + half);
    if (touches) continue;
    placed.push({ x, y, half });
    ctx.fillText(label, x, y);
  }
}

export function drawLines(plot: uPlot, { lines, emphasis, rule, stickLabel }: Painting): void {
  const { ctx, bbox, root } = plot;
  const ratio = window.devicePixelRatio;
  const range: Range = [plot.scales.x?.min ?? 0, plot.scales.x?.max ?? 1];
  const colours = new Map<string, string>();
  const colour = (variable: string) => {
    if (!colours.has(variable)) colours.set(variable, colourOf(root, variable));
    return colours.get(variable) as string;
  };
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height + ratio);
  ctx.clip();
  ctx.lineJoin = "round";

  const crowded = lines.length > 24;
  const anyEmphasis = lines.some((line) => line.key === emphasis);
  const layer = (line: Line) => (line.kind === "marks" ? 2 : Number(line.key === emphasis));
  const layered = [...lines.entries()].sort(([, one], [, other]) => layer(one) - layer(other));
  for (const [place, line] of layered) {
    const series = line.series ?? place;
    const joined = (line.kind ?? "line") === "line";
    const emphasised = line.key === emphasis;
    const path = tracePath(plot, line, range, ratio);
    ctx.globalAlpha =
      layer(line) > 0 ? 1 : anyEmphasis && !crowded ? 0.5 : anyEmphasis ? 0.2 : crowded ? 0.6 : 1;
    ctx.strokeStyle = colour(seriesVariable(series));
    ctx.fillStyle = ctx.strokeStyle;
    // A stroke wider than one pixel is many times slower, which shows with hundreds of lines.
    ctx.lineWidth = crowded && !emphasised ? 1 : ratio * (emphasised ? 2 : 1.25);
    ctx.setLineDash(joined && !crowded ? seriesDash(series).map((dash) => dash * ratio) : []);
    if (line.kind === "marks" || line.kind === "points") ctx.fill(path);
    if (line.kind === "marks") ctx.strokeStyle = colour("--surface");
    ctx.stroke(path);
  }

  ctx.globalAlpha = 1;
  ctx.fillStyle = colour("--text");
  if (rule !== undefined) {
    ctx.fillRect(Math.round(plot.valToPos(rule, "x", true)), bbox.top, ratio, bbox.height);
  }
  if (stickLabel) {
    ctx.font = `${11 * ratio}px ${getComputedStyle(root).fontFamily}`;
    ctx.textAlign = "center";
    ctx.textBaseline = "bottom";
    const drawn = lines.filter((line) => line.kind !== "marks");
    const points = drawn.flatMap((line) => [...pointsWithin(line, range)]);
    labelTallest(plot, points, stickLabel, ratio);
  }
  ctx.restore();
}
