import { expect, test } from "vitest";
import { aggregationOf, type Field, nounFor, schemaOf } from "./fields.ts";
import { parseFilter } from "./filter.ts";
import { readIds } from "./ids.ts";
import { guessEvent, guessOutcome, guessTime } from "./survivalFields.ts";

function fieldsOf(types: Record<string, string>): Field[] {
  const described = Object.entries(types).map(
    ([name, type]) => [name, { displayName: name, type }] as const,
  );
  return [...schemaOf("c", new Map(described)).fields.values()];
}

test("a dot parts a name only after a container", () => {
  const [weight, gene] = fieldsOf({
    "Wt. (kg)": "double",
    s: "nested",
    "s.m": "object",
    "s.m.2 gene": "keyword",
  }) as [Field, Field];
  expect(weight).toMatchObject({ path: ["Wt. (kg)"], levels: [], repeats: false });
  expect(gene).toMatchObject({
    path: ["s", "m", "2 gene"],
    levels: ["s"],
    direct: false,
    repeats: true,
  });
  expect([
    aggregationOf({ "Wt. (kg)": 1 }, weight),
    aggregationOf({ s__m__2_gene: 2 }, gene),
  ]).toEqual([1, 2]);
});

test("records are called what the catalogue calls them", () => {
  expect(["document", "case", "study", "analysis"].map((type) => nounFor(type))).toEqual([
    "records",
    "cases",
    "studies",
    "analyses",
  ]);
});

test("ids are read from a column, a row or a list", () => {
  for (const text of ["a\r\nb\r\n\r\na\r\n", "a\tb", '"a", "b"', " a b\n", "\uFEFFa;b"]) {
    expect(readIds(text)).toEqual(["a", "b"]);
  }
  expect(readIds("Donor 1\nDonor 2")).toEqual(["Donor 1", "Donor 2"]);
});

test("a filter that was cut or edited is refused, and not read as a smaller one", () => {
  const texts = [
    '{"conditions":[{"field":"a"',
    "null",
    '{"conditions":[{"field":"a","values":"x"}]}',
    '{"conditions":[],"within":"x"}',
  ];
  expect(texts.map(parseFilter)).toEqual(texts.map(() => undefined));
});

test("a time goes with its own endpoint's status", () => {
  const fields = fieldsOf({
    DFS_MONTHS: "double",
    DFS_STATUS: "keyword",
    OS_MONTHS: "double",
    OS_STATUS: "keyword",
    PFS_MONTHS: "double",
    died: "boolean",
  });
  expect(guessTime(fields)?.name).toBe("OS_MONTHS");
  expect([0, 2, 4].map((time) => guessEvent(fields, fields[time])?.name)).toEqual([
    "DFS_STATUS",
    "OS_STATUS",
    undefined,
  ]);
  expect(guessTime(fieldsOf({ days_to_birth: "long", survivin_level: "double" }))).toBeUndefined();
});

test("a code is given a meaning only where it has just one", () => {
  const meanings = (name: string, codes: string[]) =>
    codes.map((code) => guessOutcome(fieldsOf({ [name]: "keyword" })[0] as Field, code, codes));
  expect(meanings("x", ["0:ALIVE OR DEAD TUMOR FREE", "1:DECEASED", "Not Reported"])).toEqual([
    "censored",
    "event",
    "left out",
  ]);
  expect(meanings("died", ["false", "true"])).toEqual(["censored", "event"]);
  expect(meanings("censored", ["0", "1"])).toEqual(["event", "censored"]);
  expect(meanings("status", ["0", "1"])).toEqual([undefined, undefined]);
  expect(meanings("event", ["1", "2"])).toEqual([undefined, undefined]);
});
