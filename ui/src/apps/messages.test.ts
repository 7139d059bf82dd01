import * as fc from "fast-check";
import { expect, test } from "vitest";
import { failureOf, modelContextOf, onlyReads } from "./messages.ts";
import { readPoints } from "./points.ts";

test("no cell can leave the line of JSON that the model is sent", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (cell) => {
      const lines = modelContextOf({ summary: cell, details: { cell } }).text.split("\n");
      expect(lines).toHaveLength(2);
      expect(JSON.parse(lines[1] as string)).toEqual({ selected: cell, cell });
    }),
  );
});

test("details that are too large are left out whole, and the model is told", () => {
  const ids = Array.from({ length: 5000 }, (_, index) => `P${index}`);
  const { data } = modelContextOf({ summary: "Many", details: { ids } });
  expect(data).toEqual({ selected: "Many", detailsTooLargeToSend: true });
});

test("a failure in the host's own words is kept as it is", () => {
  const content = [{ type: "text", text: "The user refused the call." }];
  expect(failureOf({ content, isError: true }).message).toBe("The user refused the call.");
});

test("a call that makes or changes a dataframe does not count as reading", () => {
  expect(onlyReads("dataframe_query", { sql: "SELECT 1" })).toBe(true);
  expect(onlyReads("dataframe_query", { sql: "SELECT 1", registerAs: "one" })).toBe(false);
  expect(onlyReads("brapi_load_plots", {})).toBe(false);
  expect(onlyReads("dataframe_drop", {})).toBe(false);
});

test("pages of any size give every point in order, or say that they were cut", async () => {
  const sizes = fc.integer({ min: 1, max: 9 });
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat()), sizes, sizes, async (xs, size, most) => {
      const read = async (start: number) => ({
        points: xs.slice(start, start + size).map((x) => [x, x + 1]),
        total_points: xs.length,
        next_index: start + size < xs.length ? start + size : null,
      });
      const { x, y, isCut } = await readPoints(read, most);
      expect(x).toEqual(xs.slice(0, x.length).sort((one, other) => one - other));
      expect(y).toEqual(x.map((one) => one + 1));
      expect(isCut).toBe(x.length < xs.length);
      expect(x.length).toBeGreaterThanOrEqual(Math.min(most, xs.length));
    }),
  );
});
