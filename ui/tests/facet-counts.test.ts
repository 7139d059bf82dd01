// Every count of a facet, under random filters, against a plain reading of the documents.

import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { openCatalogue } from "../src/views/cohorts/catalogue.ts";
import { build, Counter } from "../src/views/cohorts/counts.ts";
import { type Condition, type Filter, isValues, MISSING } from "../src/views/cohorts/filter.ts";
import { sharedLabport } from "./support/page-tests.ts";
import { folderOf, toolsOf } from "./support/views.ts";

const VALUES = {
  sex: ["f", "m"],
  tags: ["a", "b", "c"],
  "samples.kind": ["tumour", "normal"],
  "samples.site": ["lung", "skin"],
  "samples.mutations.gene": ["TP53", "KRAS", "FLT3"],
  "samples.mutations.change": ["R2H", "R2*", "R2fs*5"],
  "visits.ward": ["in", "out"],
};
const RANGES = ["age", "samples.purity", "samples.mutations.vaf"];

const maybe = (field: keyof typeof VALUES) =>
  fc.option(fc.constantFrom(...VALUES[field]), { freq: 6 });
const number = fc.integer({ min: 1, max: 9 });
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });
const mutation = fc.record({
  gene: maybe("samples.mutations.gene"),
  change: maybe("samples.mutations.change"),
  vaf: number,
});
const sample = fc.record({
  kind: maybe("samples.kind"),
  site: maybe("samples.site"),
  purity: number,
  mutations: few(mutation),
});
const patient = fc.record({
  sex: maybe("sex"),
  age: number,
  tags: fc.subarray(VALUES.tags),
  samples: few(sample),
  visits: few(fc.record({ ward: maybe("visits.ward") })),
});
const PATIENTS = await fc.sample(fc.noBias(patient), { seed: 1, numRuns: 120 });
type Patient = (typeof PATIENTS)[number];

/** Each entry with the values of the entries around it. A sample without mutations is one too. */
function entriesOf(one: Patient, field: string): Record<string, unknown>[] {
  if (field.startsWith("visits")) return one.visits.map(({ ward }) => ({ "visits.ward": ward }));
  if (!field.startsWith("samples")) return [{ sex: one.sex, age: one.age, tags: one.tags }];
  const named = (prefix: string, entry: object) =>
    Object.fromEntries(Object.entries(entry).map(([key, value]) => [`${prefix}.${key}`, value]));
  return one.samples.flatMap((own) => [
    named("samples", own),
    ...own.mutations.map((inner) => ({
      ...named("samples", own),
      ...named("samples.mutations", inner),
    })),
  ]);
}

function passes(entry: Record<string, unknown>, condition: Condition): boolean {
  const value = entry[condition.field];
  if (value === undefined) return false;
  if (!isValues(condition))
    return (
      Number(value) >= Number(condition.min ?? 0) && Number(value) <= Number(condition.max ?? 9)
    );
  const held = [value ?? []].flat();
  return condition.values.some((one) => (one === MISSING ? held.length === 0 : held.includes(one)));
}

const COHORTS: Record<string, Condition> = {
  flt3: { field: "samples.mutations.gene", values: ["FLT3"] },
  lung: { field: "samples.site", values: ["lung"] },
};

function matches(one: Patient, filter: Filter): boolean {
  const some = (...conditions: Condition[]) =>
    entriesOf(one, conditions[0]?.field ?? "").some((entry) =>
      conditions.every((condition) => passes(entry, condition)),
    );
  const alone = (condition: Condition) => {
    if (!isValues(condition) || !condition.match || condition.match === "any")
      return some(condition);
    return condition.match === "none"
      ? !some(condition)
      : condition.values.every((value) => some({ ...condition, values: [value] }));
  };
  const together = filter.conditions.filter(
    (condition) =>
      !filter.anyEntry &&
      condition.field.startsWith("samples") &&
      (!isValues(condition) || (condition.match ?? "any") === "any"),
  );
  const inCohort = (name: string) => some(COHORTS[name] as Condition);
  return (
    filter.conditions.every(alone) &&
    some(...together) &&
    (filter.within ?? []).every(inCohort) &&
    !filter.outside?.some(inCohort)
  );
}

const condition = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.constantFrom(...Object.entries(VALUES)).chain(([field, values]) =>
      fc.record({
        field: fc.constant(field),
        values: fc.subarray([...values, MISSING], { minLength: 1, maxLength: 2 }),
        match: fc.constantFrom("any", "any", "any", "any", "none", field === "sex" ? "any" : "all"),
      }),
    ),
  },
  {
    weight: 1,
    arbitrary: fc.record({
      field: fc.constantFrom(...RANGES),
      min: fc.integer({ min: 1, max: 5 }),
      max: fc.option(fc.integer({ min: 5, max: 9 }), { nil: undefined }),
    }),
  },
);
const filters: fc.Arbitrary<Filter> = fc.record({
  conditions: fc.uniqueArray(condition, { maxLength: 3, selector: (one) => one.field }),
  within: fc.constantFrom([], [], ["flt3"], ["lung"]),
  outside: fc.constantFrom([], [], [], ["lung"]),
  anyEntry: fc.constantFrom(false, false, true),
});

const folder = folderOf({ "p.jsonl": PATIENTS.map((one) => JSON.stringify(one)).join("\n") });
afterAll(folder.remove);
const server = sharedLabport(() => ["--catalogue", `p=${folder.path}/p.jsonl`]);

test("a value's count is what ticking it selects, however its field is nested", async () => {
  const tools = toolsOf(await server());
  const catalogue = await openCatalogue(tools, "p");
  for (const [name, own] of Object.entries(COHORTS)) {
    const { sqon } = await build(tools, "p", [
      { fieldName: own.field, operator: "in", value: Object(own).values },
    ]);
    await tools.call("save_cohort", { catalogueId: "p", name, sqon });
  }
  const property = fc.asyncProperty(fc.noBias(filters), async (filter) => {
    const counts = await new Counter(tools, catalogue, filter).all([...catalogue.fields.values()]);
    const count = (asked: Filter) => PATIENTS.filter((one) => matches(one, asked)).length;
    expect(counts.total).toBe(count(filter));
    for (const [field, values] of Object.entries(VALUES)) {
      const own = filter.conditions.filter(isValues).find((one) => one.field === field);
      const others = filter.conditions.filter((one) => one !== own);
      const ticked = (value: string): Condition =>
        !own || own.match === "any"
          ? { field, values: [value] }
          : { field, values: [value, ...(own.match === "all" ? own.values : [])], match: "all" };
      const expected = [...values, MISSING]
        .map(
          (value) => [value, count({ ...filter, conditions: [...others, ticked(value)] })] as const,
        )
        .filter(([value, found]) => found > 0 || own?.values.includes(value));
      const shown = counts.facets.get(field)?.values.map(({ value, count }) => [value, count]);
      expect({ field, ...Object.fromEntries(shown ?? []) }).toEqual({
        field,
        ...Object.fromEntries(expected),
      });
    }
  });
  // A fixed seed keeps a failure repeatable.
  await fc.assert(property, {
    seed: 7,
    numRuns: 50,
  });
});
