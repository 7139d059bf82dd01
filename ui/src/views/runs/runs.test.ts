import { expect, test } from "vitest";
import { onlyFile } from "./batch.ts";
import { openScans, rangeOf, readMz } from "./params.ts";

test("m/z values are read from any list, but a comma between digits is never guessed at", () => {
  expect(readMz(" 195.0877, 116.07;205\n195.0877,")).toEqual([195.0877, 116.07, 205]);
  expect(readMz("195.1,116.2")).toEqual([195.1, 116.2]);
  expect(readMz("195,0877")).toContain("Write 195.0877 with a point");
  expect(readMz("1,195.5")).toContain("Write 1195.5");
  expect(readMz("caffeine")).toContain("“caffeine” is not an m/z");
  expect(readMz("-5")).toContain("not an m/z");
});

test("an edited address gives no range and no scan", () => {
  expect(["1~2.5", "2~1", "a~b", "1", "1~Infinity"].map(rangeOf)).toEqual([
    [1, 2.5],
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
  expect(["3-4", "3 OR 1", "", "-1"].map((scan) => openScans({ scan }))).toEqual([
    [3, 4],
    [],
    [],
    [],
  ]);
});

test("a file's name is no pattern", () => {
  expect(onlyFile("a [1]/b[2]*?.mzML")).toEqual({
    directory: "a [1]",
    pattern: "b[[]2][*][?].mzML",
  });
});
