import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll, expect } from "vitest";
import { formatNumber } from "../src/services/format.ts";
import { accessibilityFaults, cellsOf, download, screenshots, settled } from "./support/browser.ts";
import { SHARED } from "./support/labport.ts";
import { openView, sharedLabport, test } from "./support/page-tests.ts";
import { card, factsOf, folderOf, MARKUP, readChart, rowsOf } from "./support/views.ts";

const change = (gene: string, vaf: number) => ({ gene, vaf });
const PATIENTS = [
  { id: "P1", arm: MARKUP, months: 1, outcome: 2, mutations: [change("TP53", 90)] },
  {
    id: "P2",
    arm: MARKUP,
    months: 2,
    outcome: 2,
    mutations: [change("TP53", 10), change("KRAS", 90)],
  },
  {
    id: "P3",
    arm: MARKUP,
    months: 3,
    outcome: 2,
    mutations: [change("TP53", 20), change("TP53", 85)],
  },
  { id: "P4", arm: "usual", months: 4, outcome: 1, mutations: [change("KRAS", 30)] },
  { id: "P5", arm: "usual", months: 5, outcome: 2, mutations: [] },
  { id: "P6", arm: "usual", months: null, outcome: 1, mutations: [] },
];
const folder = folderOf({
  "p.jsonl": PATIENTS.map((one) => JSON.stringify(one)).join("\n"),
  "broken.jsonl": "{",
  "growing.jsonl": '{"id": "a"}\n',
});
afterAll(folder.remove);
const LAML = join(SHARED, "data/catalogue/laml");
const server = sharedLabport(() => [
  ...["p", "broken", "growing"].map((id) => `--catalogue=${id}=${folder.path}/${id}.jsonl`),
  ...(existsSync(LAML) ? [`--catalogue=laml=${LAML}`] : []),
]);

const size = (page: Page) => expect.poll(() => page.locator(".cohort-count").textContent());
const values = (page: Page, facet: string) =>
  expect.poll(() => card(page, facet).getByRole("listitem").allTextContents());
const tick = (page: Page, facet: string, value: string) =>
  card(page, facet).getByRole("checkbox", { name: value }).click();
const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

async function save(page: Page, name: string) {
  await page.getByRole("button", { name: "Save cohort" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

test("facets, a range and pasted ids narrow a cohort, and Back undoes each", async ({ page }) => {
  await openView(page, await server(), "#/cohorts?catalogue=p");
  await values(page, "Mutations Gene").toEqual(["KRAS 2", "TP53 3"]);
  await card(page, "Mutations Vaf").getByLabel("From").fill("80");
  await page.keyboard.press("Enter");
  // P2 has TP53 and a high frequency, but not in one mutation.
  await values(page, "Mutations Gene").toEqual(["KRAS 1", "TP53 2"]);
  await tick(page, "Mutations Gene", "TP53");
  await size(page).toBe("2 of 6 records");
  await values(page, "Arm").toEqual([`${MARKUP} 2`]);
  expect(await page.locator(".cohort-words").textContent()).toContain(
    "in the same Mutations entry",
  );
  await page.getByLabel("One entry of Mutations").click();
  await size(page).toBe("3 of 6 records");

  await page.getByRole("button", { name: "Paste ids" }).click();
  await page.getByLabel("Ids", { exact: true }).fill("P1\r\nP2\r\np3\r\nP'9\r\nP1\r\n");
  await page.getByRole("button", { name: "Use 4 ids" }).click();
  await page.getByText("2 of the 4 pasted ids match no record: p3, P'9.").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "cohorts");
  await tab(page, "Table");
  await page.reload();
  await expect
    .poll(async () => (await cellsOf(page.getByRole("grid"))).map((row) => row.slice(0, 2)))
    .toEqual([
      ["P1", MARKUP],
      ["P2", MARKUP],
    ]);
  expect(await page.locator("main img").count()).toBe(0);
  await page.goBack();
  await page.goBack();
  await size(page).toBe("3 of 6 records");

  await page.getByLabel("Catalogue", { exact: true }).selectOption("broken");
  expect(await page.getByRole("alert").textContent()).toContain("broken.jsonl");
  await page.getByLabel("Catalogue", { exact: true }).selectOption("p");
  await size(page).toBe("6 of 6 records");
});

test("saved cohorts combine, and are compared without those in both", async ({ page }) => {
  await openView(page, await server(), "#/cohorts?catalogue=p");
  for (const gene of ["TP53", "KRAS"]) {
    await tick(page, "Mutations Gene", gene);
    await save(page, `${gene}'s`);
    await page.getByRole("button", { name: "Clear all" }).click();
  }
  await tab(page, "Saved cohorts");
  const mark = (name: string, side: string) =>
    page.getByRole("listitem", { name }).getByRole("button", { name: side, exact: true }).click();
  await mark("TP53's", "In");
  await mark("KRAS's", "In");
  await size(page).toBe("1 of 6 records");
  await page.getByLabel("Of those marked In").selectOption("any");
  await size(page).toBe("4 of 6 records");
  await mark("KRAS's", "Not in");
  await size(page).toBe("2 of 6 records");
  await screenshots(page, "cohorts-saved");

  await tab(page, "Compare");
  await page.getByLabel("Groups", { exact: true }).selectOption("cohorts");
  await page.getByText("for being in more than one of these cohorts: 1 record.").waitFor();
  expect(await factsOf(card(page, "Differences among the groups"))).toEqual({
    "KRAS's": "1",
    "TP53's": "2",
  });
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a field that defines a saved cohort is not tested", async ({ page }) => {
  await openView(page, await server(), "#/cohorts?catalogue=p");
  await tick(page, "Arm", "usual");
  await save(page, "Usual arm");
  await page.getByRole("button", { name: "Clear all" }).click();
  await page.evaluate(() => location.assign("#/cohorts?catalogue=p&tab=compare&cohort=Usual+arm"));
  await page.getByText("Not tested, for defining the groups: Arm.").waitFor();
});

test("survival waits to be told what a code means", async ({ page }) => {
  await openView(page, await server(), "#/cohorts?catalogue=p&tab=survival&by=field:arm");
  await page.getByLabel("Event", { exact: true }).selectOption("outcome");
  await page.getByText("Say what each value of the event means").waitFor();
  await page.getByLabel("“1” means").selectOption("censored");
  await page.getByLabel("“2” means").selectOption("event");
  const groups = await rowsOf(card(page, "Survival of each group"));
  expect(
    groups.map(([name, n, events, median]) => [name, n, events, median?.split(" ")[0]]),
  ).toEqual([
    [MARKUP, "3", "3", "2"],
    ["usual", "2", "1", "5"],
  ]);
  expect((await rowsOf(card(page, "Numbers at risk")))[0]).toEqual([
    MARKUP,
    "3",
    "3",
    "2",
    "1",
    "0",
    "0",
  ]);
  expect(await card(page, "Survival").getByRole("note").textContent()).toContain("1 of 6 rows");
  expect(await readChart(card(page, "Survival"), "ArrowRight", "ArrowRight")).toContain("66.7%");
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a table that is older than its catalogue says so", async ({ page }) => {
  await openView(page, await server(), "#/cohorts?catalogue=growing&tab=table");
  appendFileSync(join(folder.path, "growing.jsonl"), '{"id": "b"}\n');
  await tab(page, "Filters");
  await tab(page, "Table");
  await page.getByText("The catalogue has changed").waitFor();
  await page.getByRole("button", { name: "Read the catalogue again" }).click();
  await page.getByText("2 rows").waitFor();
});

test.skipIf(!existsSync(LAML))(
  "the leukaemia cases have the survival and tests that R gives",
  async ({ page }) => {
    const answer = (name: string) =>
      JSON.parse(readFileSync(join(SHARED, `data/statistics/${name}.json`), "utf8"));
    await openView(page, await server(), "#/cohorts?catalogue=laml");
    await card(page, "Gene").getByLabel("Search Gene").fill("dnmt3");
    await values(page, "Gene").toContain("DNMT3B 1");
    await tick(page, "Gene", "DNMT3A");
    await size(page).toBe("48 of 200 cases");
    await tab(page, "Survival");
    const { groups, log_rank, cox } = answer("survival/laml-dnmt3a");
    const rowOf = ({ n, events, median, median_lower, median_upper }: Record<string, number>) => [
      String(n),
      String(events),
      `${median} (${median_lower} to ${median_upper})`,
    ];
    const [others, mutated] = await rowsOf(card(page, "Survival of each group"));
    expect([mutated?.slice(1, 4), others?.slice(1, 4)]).toEqual(groups.map(rowOf));
    expect(mutated?.[4]?.split(" ")[0]).toBe(formatNumber(1 / cox.terms[0].hazard_ratio, 3));
    expect(await page.locator(".headline strong").textContent()).toBe(formatNumber(log_rank.p, 3));
    await screenshots(page, "cohorts-survival");
    await page.getByLabel("Hazard ratios against").selectOption("This cohort");
    await settled(page);
    expect(
      (await rowsOf(card(page, "Survival of each group"))).map((row) => row[4]?.split(" ")[0]),
    ).toContain(formatNumber(cox.terms[0].hazard_ratio, 3));
    const figure = (
      await download(page, "Picture", page.locator(".actions").first())
    ).bytes.toString();
    for (const text of [
      `p = ${formatNumber(log_rank.p, 3)}<`,
      `>${groups[0].n}<`,
      `>${groups[1].n}<`,
    ]) {
      expect(figure).toContain(text);
    }

    await tab(page, "Filters");
    await tick(page, "Gene", "DNMT3A");
    await tick(page, "Gene", "FLT3");
    await tab(page, "Compare");
    await settled(page);
    const fab = answer("comparison/laml-flt3").variables.find(
      ({ variable }: { variable: string }) => variable === "fab",
    );
    const tests = await cellsOf(page.getByRole("grid", { name: "Tests" }));
    expect(tests.find(([field]) => field === "FAB Subtype")).toContain(formatNumber(fab.p, 3));
    await page.getByRole("gridcell", { name: "FAB Subtype" }).click();
    await screenshots(page, "cohorts-compare");
  },
);
