import * as fc from "fast-check";
import { expect, test } from "vitest";
import { specOf } from "../data/figure-spec.ts";
import { splitAtNumbers } from "./marking.ts";
import { figureParams, partsOf, sqonInWords } from "./results.ts";

const marks = (text: string, ...numbers: string[]) =>
  splitAtNumbers(text, numbers).filter((_, place) => place % 2 === 1);

test("a number is marked only where it stands whole", () => {
  expect(marks("120, 3.12, 12.5, 12,000, R12 and 112", "12")).toEqual([]);
  expect(marks("12. (12%) 5-12 3,12 12mm", "12")).toHaveLength(5);
  expect(marks("1,200 or -1.5e+3 or 1", "1", "1,200", "-1.5e+3")).toEqual([
    "1,200",
    "-1.5e+3",
    "1",
  ]);
});

test("marking changes no text", () => {
  fc.assert(
    fc.property(fc.string(), fc.array(fc.string({ minLength: 1 })), (text, numbers) => {
      expect(splitAtNumbers(text, numbers).join("")).toBe(text);
    }),
  );
});

test("a filter is read out with its brackets", () => {
  const leaf = (op: string, fieldName: string, value: unknown) => ({
    op,
    content: { fieldName, value },
  });
  const either = [leaf("in", "stage", ["I", "__missing__"]), leaf("between", "age", [40, 50])];
  const content = [
    { op: "or", content: either },
    { op: "not", content: [leaf("gte", "size", 3)] },
  ];
  expect(sqonInWords({ op: "and", content })).toBe(
    '(stage is "I" or missing or age is between 40 and 50) and none of (size is at least 3)',
  );
});

test("bars that counted rows for the model count them in Data too", () => {
  const columns = [
    { name: "stage", type: "VARCHAR" },
    { name: "age", type: "DOUBLE" },
  ];
  expect(specOf(figureParams({ kind: "bar", x: "stage" }), columns).y).toBeUndefined();
});

test("a query's rows keep the order of its columns, and their digits", () => {
  const columns = [{ name: "line" }, { name: "2024" }];
  const rows = [{ line: "R1", 2024: "9007199254740993" }, "… and 3 more"];
  expect(partsOf({ columns, rows }).tables).toEqual([
    { label: "rows", header: ["line", "2024"], rows: [["R1", "9007199254740993"]] },
  ]);
});
