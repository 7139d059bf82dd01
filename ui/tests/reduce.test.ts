// The SQL that reduces data for a chart, on the real engine.

import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  histogramSql,
  readBin,
  readLines,
  reduceLinesSql,
} from "../src/components/charts/reduce.ts";
import { valuesSql } from "../src/services/sql.ts";
import { sharedLabport } from "./support/page-tests.ts";
import { toolsOf } from "./support/views.ts";

const server = sharedLabport(() => ["--demo"]);

test("a reduced line has only real points, in order, with its extremes, ends and gaps", async () => {
  const tools = toolsOf(await server());
  const heights = fc.array(fc.option(fc.integer({ min: -99, max: 99 }), { freq: 15 }), {
    minLength: 2,
    maxLength: 80,
    size: "max",
  });
  const property = fc.asyncProperty(heights, fc.option(fc.nat(40)), async (y, from) => {
    const range = from === null ? undefined : ([from + 0.5, from + 30] as const);
    const rows = y.flatMap((value, x) => [
      { x, y: value, line: "it's" },
      { x, y: 1000, line: null },
    ]);
    const sql = reduceLinesSql({
      from: valuesSql(rows) ?? "",
      x: "x",
      y: "y",
      series: ["line"],
      range,
      steps: 5,
    });
    const [line, other] = readLines((await tools.query(sql)).rows).lines;
    expect([line?.series, other?.series]).toEqual([["it's"], [null]]);
    expect(line?.y).toEqual(line?.x.map((x) => y[x]));
    expect(line?.x).toEqual([...new Set(line?.x)].sort((one, next) => one - next));
    expect(line?.x.length).toBeLessThanOrEqual(5 * 3 + 2);
    const inView = y.filter((_, x) => !range || (x >= range[0] && x <= range[1]));
    const numbers = inView.filter((value) => value !== null);
    if (numbers.length > 0)
      expect(line?.y).toEqual(expect.arrayContaining([Math.min(...numbers), Math.max(...numbers)]));
    if (numbers.length < inView.length) expect(line?.y).toContain(null);
    const last = y.length - 1;
    expect([line?.x[0], line?.x.at(-1)]).toEqual(
      from === null ? [0, last] : [Math.min(from, last), Math.min(from + 31, last)],
    );
  });
  await fc.assert(property, { seed: 3, numRuns: 25 });
});

test("a histogram has round bins, and a value on an edge is in the bin that begins there", async () => {
  const tools = toolsOf(await server());
  const { rows } = await tools.query(
    histogramSql("SELECT unnest([0.1, 0.3, 0.35, 0.6, NULL]) AS v", "v", 6),
  );
  const bins = rows.map(readBin).map(({ low, count }) => [low.toFixed(2), count]);
  expect(bins).toEqual([
    ["0.10", 1],
    ["0.30", 2],
    ["0.60", 1],
  ]);
});
