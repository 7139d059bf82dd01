// A chart as a file that stands alone: its colours resolved, its legend included.

const SVG = "http://www.w3.org/2000/svg";

export interface Picture {
  blob: Blob;
  ending: "png" | "svg";
}

/** A copy that needs no style sheet. */
function standalone(svg: SVGSVGElement): SVGSVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = [copy, ...copy.querySelectorAll("*")];
  for (const [index, original] of [svg, ...svg.querySelectorAll("*")].entries()) {
    for (const name of ["fill", "stroke"]) {
      if (!/^(var|currentColor)/.test(original.getAttribute(name) ?? "")) continue;
      copies[index]?.setAttribute(name, getComputedStyle(original).getPropertyValue(name));
    }
  }
  copy.setAttribute("font-size", getComputedStyle(svg).fontSize);
  copy.setAttribute("overflow", "visible");
  return copy;
}

/** Each stretch of a legend's text, with its place on the page. */
function legendTexts(chart: Element) {
  return [...chart.querySelectorAll(".chart-legend li")].flatMap((entry) =>
    [...entry.childNodes]
      .filter((node) => node.nodeType === Node.TEXT_NODE)
      .map((node) => {
        const range = document.createRange();
        range.selectNode(node);
        return { text: node.textContent ?? "", box: range.getBoundingClientRect() };
      }),
  );
}

function asSvg(chart: HTMLElement, paper: string): Blob {
  const frame = chart.getBoundingClientRect();
  const style = getComputedStyle(chart);
  const element = (name: string, attributes: Record<string, string | number>) => {
    const made = document.createElementNS(SVG, name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
    return made;
  };
  const size = { width: frame.width, height: frame.height };
  const root = element("svg", {
    ...size,
    "font-family": style.fontFamily,
    "font-size": 12,
    fill: style.color,
  });
  root.append(element("rect", { ...size, fill: paper }));
  for (const svg of chart.querySelectorAll<SVGSVGElement>(".chart-canvas svg, .chart-legend svg")) {
    const box = svg.getBoundingClientRect();
    const copy = root.appendChild(standalone(svg));
    copy.setAttribute("x", String(box.left - frame.left));
    copy.setAttribute("y", String(box.top - frame.top));
  }
  for (const { text, box } of legendTexts(chart)) {
    const place = { x: box.left - frame.left, y: box.bottom - frame.top - 3 };
    const label = root.appendChild(element("text", place));
    label.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
    label.textContent = text;
  }
  return new Blob([new XMLSerializer().serializeToString(root)], { type: "image/svg+xml" });
}

function asPng(chart: HTMLElement, drawn: HTMLCanvasElement, paper: string): Promise<Blob | null> {
  const frame = chart.getBoundingClientRect();
  const style = getComputedStyle(chart);
  const ratio = window.devicePixelRatio;
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [frame.width * ratio, frame.height * ratio];
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.fillStyle = paper;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  const place = ({ left, top }: DOMRect) =>
    pen.setTransform(
      ratio,
      0,
      0,
      ratio,
      Math.round((left - frame.left) * ratio),
      Math.round((top - frame.top) * ratio),
    );
  const box = drawn.getBoundingClientRect();
  place(box);
  pen.drawImage(drawn, 0, 0, box.width, box.height);
  pen.lineWidth = 2.5;
  for (const swatch of chart.querySelectorAll<SVGPathElement>(".chart-legend path")) {
    const { fill, stroke } = getComputedStyle(swatch);
    const path = new Path2D(swatch.getAttribute("d") ?? "");
    place((swatch.ownerSVGElement ?? swatch).getBoundingClientRect());
    pen.setLineDash(swatch.getAttribute("stroke-dasharray")?.match(/\d+/g)?.map(Number) ?? []);
    [pen.fillStyle, pen.strokeStyle] = [fill, stroke];
    if (stroke === "none") pen.fill(path);
    else pen.stroke(path);
  }
  pen.fillStyle = style.color;
  pen.font = `12px ${style.fontFamily}`;
  for (const { text, box } of legendTexts(chart)) {
    place(box);
    pen.fillText(text, 0, box.height - 3);
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** The first chart inside `container` as it stands. */
export async function pictureOf(container: Element | null): Promise<Picture> {
  const chart = container?.querySelector<HTMLElement>(".chart");
  if (!chart) throw new Error("There is no figure to save yet.");
  const paper = getComputedStyle(chart).backgroundColor;
  const canvas = chart.querySelector("canvas");
  if (!canvas) return { blob: asSvg(chart, paper), ending: "svg" };
  const blob = await asPng(chart, canvas, paper);
  if (!blob) throw new Error("The browser could not make the picture.");
  return { blob, ending: "png" };
}
