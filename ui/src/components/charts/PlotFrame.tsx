// Holds one figure of Observable Plot, and lets the pointer and the keys walk through its data.

import * as Plot from "@observablehq/plot";
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { ChartSurface } from "./ChartSurface.tsx";
import { nearestPlace, nextPlace, type Place } from "./places.ts";
import { useWidth } from "./useChartBox.ts";

/** One datum that can be pointed at, by its values on the figure's scales. */
export interface Target {
  x: number | string;
  y: number | string;
  text: string;
  pick?: (() => void) | undefined;
}

export interface Figure {
  options(width: number): Plot.PlotOptions;
  targets: readonly Target[];
  /** The axis along which the pointer's distance counts, where the other says little. */
  pointAlong?: "x" | "y";
}

interface Props {
  /** What the chart shows, for someone who cannot see it. */
  label: string;
  /** Keep the same object between renders: a new one is drawn again. */
  figure: Figure;
  /** The legend. */
  children?: ReactNode;
}

function draw({ options, targets }: Figure, width: number) {
  const svg = Plot.plot({ width, className: "chart-plot", ...options(width) });
  // The page's policy forbids inline style sheets; charts.css has their rules.
  svg.querySelector("style")?.remove();
  for (const group of svg.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
  svg.setAttribute("aria-hidden", "true");
  const [x, y] = [svg.scale("x"), svg.scale("y")];
  const centre = (scale: Plot.Scale | undefined, value: unknown) =>
    Number(scale?.apply(value)) + (scale?.bandwidth ?? 0) / 2;
  const places = targets.map((one) => ({ left: centre(x, one.x), top: centre(y, one.y) }));
  return { svg, places };
}

export function PlotFrame({ label, figure, children }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const width = useWidth(host);
  const [places, setPlaces] = useState<readonly Place[]>([]);
  const [held, setHeld] = useState<number>();

  useLayoutEffect(() => {
    if (width === 0) return;
    const { svg, places } = draw(figure, width);
    host.current?.replaceChildren(svg);
    setPlaces(places);
  }, [figure, width]);

  const target = held === undefined ? undefined : figure.targets[held];
  const place = held === undefined ? undefined : places[held];
  const pointedAt = (event: MouseEvent) => {
    const box = event.currentTarget.getBoundingClientRect();
    const pointer = { left: event.clientX - box.left, top: event.clientY - box.top };
    const index = nearestPlace(places, pointer, figure.pointAlong);
    setHeld(index);
    return index === undefined ? undefined : figure.targets[index];
  };
  const onKey = ({ key }: KeyboardEvent) => {
    if (key !== "Enter" && !key.startsWith("Arrow")) return false;
    if (!place) setHeld(0);
    else if (key === "Enter") target?.pick?.();
    else setHeld(nextPlace(places, place, key) ?? held);
    return true;
  };
  const pickable = figure.targets.some((one) => one.pick);
  return (
    <div className="chart" data-pickable={pickable ? "" : undefined}>
      <ChartSurface
        label={label}
        keys={`Arrows move${pickable ? ", Enter opens" : ""}`}
        width={width}
        readout={target && place && { ...place, text: target.text }}
        onKey={onKey}
        onLeave={() => setHeld(undefined)}
      >
        {/* biome-ignore lint/a11y: the surface around it takes the keys. */}
        <div
          ref={host}
          className="chart-canvas"
          onMouseMove={pointedAt}
          onClick={(event) => pointedAt(event)?.pick?.()}
        />
      </ChartSurface>
      {children}
    </div>
  );
}

/** A margin wide enough for these labels, and the width in ems at which a longer one is cut. */
export function labelMargin(labels: readonly string[], width: number) {
  const longest = labels.reduce((most, label) => Math.max(most, label.length), 2);
  const wanted = longest * 7.4 + 16;
  const pixels = Math.min(wanted, width * 0.4, 260);
  // Plot guesses at the width of text, and some systems' fonts are a tenth wider than it thinks.
  return { pixels, lineWidth: (pixels - 12) / (pixels < wanted ? 13.2 : 12) };
}
