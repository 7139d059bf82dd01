import { spawn } from "node:child_process";

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Page } from "playwright-core";
import { afterAll, expect } from "vitest";
import { hrefOf } from "../src/services/address.ts";
import { accessibilityFaults, cellsOf, download, screenshots, settled } from "./support/browser.ts";
import { REPOSITORY, SHARED } from "./support/labport.ts";
import { openView, sharedLabport, test } from "./support/page-tests.ts";
import { card, factsOf, MARKUP, readChart, rowsOf } from "./support/views.ts";

const ALPHA = join(SHARED, "data/statistics/trials/2-alpha");
let stopDatabase = () => {};
afterAll(() => stopDatabase());
const fixtures = sharedLabport(async () => {
  const files = existsSync(`${ALPHA}.csv`) ? [`${ALPHA}.csv`] : [];
  const database = spawn("python3", [join(REPOSITORY, "tests/servers/field_trials.py"), ...files], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, PYTHONPATH: join(REPOSITORY, "tests/support") },
  });
  stopDatabase = () => database.stdin.end();
  const { value: url } = await createInterface(database.stdout)[Symbol.asyncIterator]().next();
  if (!url) throw new Error("The BrAPI server did not start.");
  return ["--brapi", `lab=${url}`, "--brapi", `missing=${new URL("/nothing", url)}`];
});
const demo = sharedLabport(() => ["--demo"]);

const trials = (studies: string[], more = {}) =>
  hrefOf("trials", { database: "lab", studies: JSON.stringify(studies), ...more });
const ranking = (page: Page) =>
  expect.poll(async () =>
    (await cellsOf(page.getByRole("grid", { name: "Ranking" }))).map(([, line, mean]) => [
      line,
      Number(mean),
    ]),
  );

test("from a study to its field, the outlier, the ranking and a line", async ({ page }) => {
  await openView(page, await demo(), "#/trials");
  await page.getByLabel("Search the studies").fill("hill 2024");
  await page.getByRole("gridcell", { name: "Synthetic rye, hill 2024" }).click();
  await page.getByRole("button", { name: "Add the 5 other studies" }).click();
  // The sample plants this one wrong value.
  const outliers = page.getByRole("grid", { name: "Outliers" });
  await card(page, "Field map")
    .getByRole("option", { name: "coast 2023" })
    .waitFor({ state: "attached" });
  await expect
    .poll(async () => (await cellsOf(outliers)).map((row) => row.slice(2, 6)))
    .toEqual([["Synthetic R24", "3", "7", "9.55"]]);
  await outliers.getByRole("gridcell").first().click();
  await page.getByRole("application", { name: "hill 2024" }).waitFor();
  const toPlot = ["ArrowDown", "ArrowDown", "ArrowDown", ...Array(6).fill("ArrowRight")];
  expect(await readChart(card(page, "Field map"), ...toPlot)).toMatch(
    /^Synthetic R24\nGrain yield: 9.55\n.*an outlier\n.*row 3, column 7/,
  );
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "trials-field");

  await page.getByRole("tab", { name: "Ranking" }).click();
  // R55 grew only in the poor year, so by plain means it would be far from the top.
  expect(await readChart(card(page, "Lines by Grain yield"), "ArrowDown")).toMatch(
    /^1\. Synthetic R55/,
  );
  await screenshots(page, "trials-ranking");
  await readChart(card(page, "Lines by Grain yield"), "ArrowDown");
  await page.keyboard.press("Enter");
  await expect
    .poll(() => factsOf(card(page, "In the picked studies")))
    .toMatchObject({ "Rank by BLUE": "2 of 64", Plots: "12" });
  await expect
    .poll(() => factsOf(card(page, "Pedigree")))
    .toMatchObject({ "Inbreeding, by the pedigree": "0.125" });
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "trials-line");
});

test("studies that share no line are never ranked together", async ({ page }) => {
  await openView(page, await fixtures(), trials(["east", "west"]));
  // Each replicate numbers its plots afresh.
  expect(
    await card(page, "Field map").getByRole("heading", { level: 3 }).allTextContents(),
  ).toEqual(["Replicate 1", "Replicate 2"]);
  await page.getByRole("tab", { name: "Ranking" }).click();
  await ranking(page).toEqual([
    ["B", 12.5],
    ["C", 11.5],
    [MARKUP, 10.5],
  ]);
  await page.getByLabel("Set", { exact: true }).selectOption("2");
  await ranking(page).toEqual([
    ["Y", 70.5],
    ["Z", 60.5],
    ["X", 50.5],
  ]);
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole("gridcell", { name: "X", exact: true }).click();
  await card(page, "Pedigree").getByRole("button", { name: "B", exact: true }).click();
  await card(page, "Pedigree").getByRole("button", { name: MARKUP }).click();
  await expect
    .poll(() => factsOf(card(page, "Pedigree")))
    .toEqual({ "Inbreeding, by the pedigree": "0.25", "Known ancestors": "4" });
  await expect
    .poll(() => factsOf(card(page, "In the picked studies")))
    .toMatchObject({ "Rank by BLUE, in set 1": "3 of 3" });
  expect(
    (await rowsOf(card(page, "Performance"))).find(([trait]) => trait === "yield")?.slice(1, 4),
  ).toEqual(["1", "2", "10.5"]);
  expect(await page.locator("main img").count()).toBe(0);
});

test("all that a search finds can be picked, and a file is named for its study", async ({
  page,
}) => {
  await openView(page, await demo(), "#/trials");
  await page.getByLabel("Search the studies").fill("rye 2024");
  await page.getByRole("button", { name: "Add the 3 studies that match" }).click();
  await page.getByText(/^3 of \d+ studies picked/).waitFor();
  await settled(page);
  const { name } = await download(page, "Picture", card(page, "Field map"));
  expect(name).toBe("synthetic_rye_coast_2024_grain_yield.svg");
});

test("rounds of scoring and treatments are kept apart", async ({ page }) => {
  await openView(page, await fixtures(), trials(["rounds"], { tab: "ranking" }));
  await page.getByText("Choose the days of scoring").waitFor();
  await page.getByLabel("2024-07-01").click();
  await ranking(page).toEqual([
    [MARKUP, 9],
    ["B", 8],
    ["C", 7],
  ]);
  await page.getByLabel("Treatment").selectOption("water: wet");
  await page.getByLabel("Best is").selectOption("lowest");
  await ranking(page).toEqual([
    ["C", 107],
    ["B", 108],
    [MARKUP, 109],
  ]);
  await page.getByLabel("2024-06-01").click();
  await page
    .getByText("For 6 plots with several scores on the days chosen, the value is their mean.")
    .waitFor();
  await settled(page);
  const recipe = await download(page, "Recipe", card(page, "All lines"));
  expect(recipe.bytes.toString()).toContain("-- For 6 plots with several scores");
  await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();

  await page.getByLabel("Database").selectOption("missing");
  await card(page, "Studies").getByRole("button", { name: "Try again" }).waitFor();
});

test.skipIf(!existsSync(`${ALPHA}.csv`))(
  "an alpha design is ranked as lme4 ranks it",
  async ({ page }) => {
    const { lines, genotype_random } = JSON.parse(readFileSync(`${ALPHA}.json`, "utf8"));
    const best = (lines as { genotype: string; blue: number }[])
      .sort((one, other) => other.blue - one.blue)
      .slice(0, 12);
    await openView(page, await fixtures(), trials(["2-alpha"]));
    expect(await card(page, "Field map").textContent()).toContain("not how they lie in the field");
    await screenshots(page, "trials-public");
    await page.getByRole("tab", { name: "Ranking" }).click();
    await ranking(page).toEqual(
      best.map(({ genotype, blue }) => [genotype, Number(blue.toFixed(3))]),
    );
    expect((await factsOf(card(page, "Lines by yield"))).Heritability).toBe(
      genotype_random.heritability_cullis.toFixed(2),
    );
  },
);
