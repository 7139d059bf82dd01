import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Line, nearestPoint, pointAt, pointsWithin, stepAlong, yExtent } from "./lines.ts";
import { nextPlace } from "./places.ts";
import { shortNumber, tickLabels } from "./ticks.ts";

const line = (x: number[], y: (number | null)[], kind?: Line["kind"]): Line => ({
  key: "",
  label: "",
  x,
  y,
  kind,
});
const pixels = { x: (x: number) => x, y: (y: number) => 100 - y };

test("the y axis holds every point in view, and only those", async () => {
  const values = fc.array(fc.option(fc.integer({ min: -1000, max: 1000 })), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(
      values,
      fc.nat(12),
      fc.nat(12),
      fc.boolean(),
      async (y, from, width, fromZero) => {
        const drawn = line([...y.keys()], y);
        const inView = y.slice(from, from + width + 1).filter((one) => one !== null);
        expect([...pointsWithin(drawn, [from, from + width])].map((one) => one.y)).toEqual(inView);
        const [low, high] = yExtent([drawn], [from, from + width], { fromZero, log: false });
        expect(low).toBeLessThan(high);
        expect(inView.filter((one) => one < low || one > high)).toEqual([]);
      },
    ),
  );
  const tall = line([0, 1, 2], [1e9, 10, 20]);
  expect(yExtent([tall], [1, 2], { fromZero: true, log: false })).toEqual([0, 22]);
});

test("a pointer on the shaft of a stick means that stick, and a mark wins over its peak", () => {
  const sticks = line([10, 14], [90, 12], "stick");
  expect(nearestPoint([sticks], [0, 50], pixels, 11, 88)?.x).toBe(10);
  const mark = line([10], [90], "marks");
  expect(nearestPoint([sticks, mark], [0, 50], pixels, 11, 12)?.line).toBe(mark);
  expect(nearestPoint([sticks, mark], [0, 50], pixels, 10, 60)?.line).toBe(sticks);
});

test("the keys step over gaps and stop at the ends", () => {
  const start = pointAt(line([0, 1, 2, 3], [5, null, 7, null]), 0);
  if (!start) throw new Error("The line has a first point.");
  expect([1, 10, -1].map((steps) => stepAlong(start, steps).x)).toEqual([2, 2, 0]);
});

test("an arrow goes to the next cell of a grid", () => {
  const places = [0, 10, 20].flatMap((top) => [0, 10].map((left) => ({ left, top })));
  const from = { left: 0, top: 10 };
  const moves = ["ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft"];
  expect(moves.map((key) => nextPlace(places, from, key))).toEqual([0, 3, 4, undefined]);
});

test("a label never stands for another number", async () => {
  expect(tickLabels([195.0876, 195.0877, 0.1 + 0.2])).toEqual(["195.0876", "195.0877", "0.3"]);
  expect(tickLabels([0, 2.5e6, null])).toEqual(["0", "2.5e6", ""]);
  expect([1e10, 123456, 0.00012, 1.5e6].map((one) => shortNumber(one))).toEqual([
    "1e10",
    "123,456",
    "1.2e-4",
    "1.5e6",
  ]);
  await fc.assert(
    fc.asyncProperty(fc.double({ min: 1e-30, max: 1e30, noNaN: true }), async (value) => {
      expect(Number(shortNumber(value).replaceAll(",", "")) / value).toBeCloseTo(1, 2);
    }),
  );
});
