import * as fc from "fast-check";
import { expect, test } from "vitest";
import { layOut, type Plot } from "./layout.ts";
import { choose, type Series } from "./scores.ts";

const plot = (own: Partial<Plot>, index: number) =>
  ({
    observationUnitDbId: `u${index}`,
    observationUnitName: null,
    replicate: null,
    block: null,
    plot_row: null,
    plot_column: null,
    ...own,
  }) as Plot;

test("no plot hides another, and each is on a map or counted as off it", async () => {
  const place = fc.option(fc.integer({ min: 1, max: 4 }));
  const plots = fc.array(
    fc.record({
      plot_row: place,
      plot_column: place,
      replicate: fc.option(fc.constantFrom("1", "2")),
    }),
    { minLength: 1 },
  );
  await fc.assert(
    fc.asyncProperty(plots, async (given) => {
      const { panels, unplaced } = layOut(given.map(plot));
      const shown = panels.flatMap(({ title, cells, rows, columns }) =>
        cells
          .filter(({ x, y }) => columns.includes(x) && rows.includes(y))
          .map(({ x, y }) => `${title}|${x}|${y}`),
      );
      expect(new Set(shown).size + unplaced).toBe(given.length);
    }),
  );
});

test("rows are in the field's order, with its gaps", () => {
  const rowsOf = (...rows: (number | string)[]) =>
    layOut(rows.map((plot_row) => ({ plot_row, plot_column: 1 })).map(plot)).panels[0]?.rows;
  expect(rowsOf(11, 9, 8)).toEqual(["8", "9", "10", "11"]);
  expect(rowsOf("R10", "R9")).toEqual(["R9", "R10"]);
  expect(rowsOf(1.25, 1.5, 1)).toEqual(["1", "1.25", "1.5"]);
  expect(rowsOf(1, 1e9)).toHaveLength(2);
});

test("many plots without places are not drawn as one thin line", () => {
  const [panel] = layOut(Array.from({ length: 100 }, (_, index) => plot({}, index))).panels;
  expect(panel?.rows).toEqual(["All, from 1", "All, from 41", "All, from 81"]);
  expect(panel?.columns).toHaveLength(40);
});

test("treatments are offered apart only where a study has several, and rounds are never chosen unasked", () => {
  const series = (own: Partial<Series>): Series => ({
    trait: "Yield",
    level: "plot",
    treatment: "",
    studyDbId: "a",
    repeated: false,
    days: ["d1"],
    ...own,
  });
  const sites = [series({ treatment: "dry" }), series({ treatment: "wet", studyDbId: "b" })];
  expect(choose(sites, {}, [])).toMatchObject({ treatment: undefined, days: undefined });
  expect(choose([...sites, series({ treatment: "wet" })], {}, [])).toMatchObject({
    treatment: "dry",
  });
  const rounds = [series({ level: "plant" }), series({ repeated: true, days: ["d2", "d1"] })];
  expect(choose(rounds, { trait: "gone" }, ["d9"])).toMatchObject({
    trait: "Yield",
    level: "plot",
    days: [],
  });
  expect(choose([], {}, [])).toBeUndefined();
});
