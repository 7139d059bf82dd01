import { join } from "node:path";
import type { Client } from "@modelcontextprotocol/client";
import type { Page } from "playwright-core";
import { afterAll, expect } from "vitest";
import { connectAsHost, TestHost } from "./support/app-host.ts";
import { cellsOf, settled } from "./support/browser.ts";
import { runOfScans, runWithSpike } from "./support/mzml.ts";
import { test } from "./support/page-tests.ts";
import { factsOf, folderOf, MARKUP, readChart } from "./support/views.ts";

const comb = (count: number, tallest: number) =>
  Array.from({ length: count }, (_, at): [number, number] => [
    100 + at / 100,
    at === tallest ? 9000 : 10 + (at % 7),
  ]);
const elution = (heights: number[]) =>
  runOfScans(heights.map((height, at) => ({ seconds: 30 * (at + 1), peaks: [[200, height]] })));
const patient = (id: number, arm: string, age: number, ...genes: string[]) =>
  JSON.stringify({ id: `P${id}`, arm, age, mutations: genes.map((gene) => ({ gene })) });
const folder = folderOf({
  "data/scans.mzML": runOfScans([
    { seconds: 90, peaks: comb(2500, 2400) },
    { seconds: 91, peaks: comb(31_000, 30_500), level: 2, precursor: { mz: 124, parent: 0 } },
  ]),
  "data/stored/spike.mzML": runWithSpike(2500, 2400),
  "data/batch/a.mzML": elution([10, 700, 30]),
  "data/batch/b.mzML": elution([20, 40, 900]),
  "data/batch/broken.mzML": "<mzML",
  "p.jsonl": [
    patient(1, MARKUP, 70, "TP53"),
    patient(2, MARKUP, 50, "TP53", "KRAS"),
    patient(3, "usual", 65, "KRAS"),
    patient(4, "usual", 40, "TP53", "KRAS"),
    patient(5, "other", 80, "KRAS"),
    patient(6, "other", 30),
  ].join("\n"),
});

const SOURCES = {
  files: ["--data", join(folder.path, "data"), `--catalogue=p=${folder.path}/p.jsonl`],
  demo: ["--demo"],
};
const clients: Partial<Record<keyof typeof SOURCES, Promise<Client>>> = {};
afterAll(async () => {
  for (const client of Object.values(clients)) await (await client).close();
  folder.remove();
});

async function hostOf(page: Page, source: keyof typeof SOURCES = "files") {
  clients[source] ??= connectAsHost(SOURCES[source], join(folder.path, source));
  return TestHost.on(page, await clients[source]);
}

const shownText = (host: TestHost) => expect.poll(() => host.view.locator("main").innerText());
const cells = (host: TestHost) => expect.poll(() => cellsOf(host.view.getByRole("grid")));
const click = (host: TestHost, name: string) => host.view.getByRole("button", { name }).click();
const clickCell = (host: TestHost, label: string) =>
  host.view.locator("svg text", { hasText: label }).click();
const press = (host: TestHost, ...keys: string[]) => readChart(host.view.locator("main"), ...keys);

async function dataframesOf({ client }: TestHost): Promise<string[]> {
  const { structuredContent } = await client.callTool({ name: "dataframe_describe" });
  return Object(structuredContent).tables.map(({ name }: { name: string }) => name);
}

/** If LABPORT_SCREENSHOTS names a folder, saves the view there, dark and light. */
async function screenshots(host: TestHost, name: string) {
  for (const theme of process.env.LABPORT_SCREENSHOTS ? (["dark", "light"] as const) : []) {
    await host.fitFrame();
    await host.setContext({ theme });
    await settled(host.view);
    const path = `${process.env.LABPORT_SCREENSHOTS}/app-${name}-${theme}.png`;
    await host.page.locator("iframe").screenshot({ path });
  }
}

test("a table shows the assistant's rows, sorts all of them, and tells of picked ones", async ({
  page,
}) => {
  const host = await hostOf(page);
  const sql = `SELECT range AS n, $$${MARKUP}$$ AS "<b>name</b>" FROM range(12000) ORDER BY n;`;
  await host.show("dataframe_query", { sql, preview: 2, registerAs: "numbers" });
  await cells(host).toEqual([
    ["0", MARKUP],
    ["1", MARKUP],
  ]);
  await shownText(host).toContain("The first 2 of 12,000 rows");
  expect([host.calls, host.contexts]).toEqual([[], []]);

  const header = host.view.getByRole("columnheader", { name: "n", exact: true });
  await header.click();
  await shownText(host).toContain("The first 1,000 of 12,000 rows");
  await header.click();
  await host.view.getByRole("gridcell", { name: "11999" }).click();
  await host.view.getByRole("gridcell", { name: "11997" }).click();
  const rows = ["11999", "11997"].map((n) => ({ n, "<b>name</b>": MARKUP }));
  await expect.poll(host.selection).toMatchObject({ selected: "2 rows of the table", rows });
  expect(host.contexts.at(-1)?.structuredContent).toEqual(host.selection());
  await click(host, "Show more rows");
  await shownText(host).toContain("The first 10,000 of 12,000 rows");
  await screenshots(host, "table");
  expect(await host.view.locator("main img, main b").count()).toBe(0);
  expect(await dataframesOf(host)).toEqual(["numbers"]);

  await click(host, "Reset");
  await expect.poll(() => host.contexts.at(-1)).toEqual({ content: [] });
  await shownText(host).toContain("The first 2 of");
});

test("a plot is live, and a mark gives the assistant the rows behind it", async ({ page }) => {
  const host = await hostOf(page);
  await host.show("dataframe_plot", { sql: "FROM p", kind: "bar", x: "arm", title: MARKUP });
  expect(await press(host, "ArrowDown", "Enter")).toBe(`${MARKUP}\n2`);
  await expect
    .poll(host.selection)
    .toMatchObject({ picked: { rowCount: 2, firstRows: [{ id: "P1" }, { id: "P2" }] } });
  await screenshots(host, "bars");

  const sql = `SELECT 'r' || range AS id, range / 3 AS x, if(range = 61234, 50, sin(range / 5000)) AS y
    FROM range(100000)`;
  await host.show("dataframe_plot", { sql, kind: "line", x: "x", y: "y" });
  await press(host, "ArrowRight", "Enter");
  await expect
    .poll(host.selection)
    .toMatchObject({ picked: { firstRows: [{ id: "r61234", y: 50 }] } });
  await press(host, "+");
  await expect.poll(() => host.selection().inView?.column).toBe("x");
  const { inView, picked } = host.selection();
  expect(inView.max - inView.min).toBeCloseTo(33333 / 2, 0);
  expect(picked.rowCount).toBe(1);
  await screenshots(host, "line");

  const tenths = "SELECT (3 + range % 37) / 10 AS x FROM range(74)";
  await host.show("dataframe_plot", { sql: tenths, kind: "histogram", x: "x" });
  expect(await press(host, "ArrowRight", "Enter")).toBe("0.3 to under 0.4\nRows: 2");
  await expect
    .poll(host.selection)
    .toMatchObject({ picked: { firstRows: [{ x: 0.3 }, { x: 0.3 }] } });

  const ranking = {
    sql: "FROM (VALUES ('a', 3), ('b', NULL), ('c', 1)) t(line, blue)",
    kind: "scatter",
    x: "line",
    y: "blue",
  };
  const earlier = await host.client.callTool({ name: "dataframe_plot", arguments: ranking });
  await host.show("dataframe_plot", { ...ranking, sql: `${ranking.sql} LIMIT 2` }, earlier);
  expect(await press(host, "ArrowDown")).toBe("a\n3");
  await shownText(host).toMatch(/1 rows are not drawn.*now gives 2 rows. It gave the assistant 3/s);

  // The page has no chart with these boxes, so the picture itself is shown.
  await host.show("dataframe_plot", { sql: "FROM p", kind: "box", x: "arm", y: "age" });
  const width = () =>
    host.view.getByRole("img").evaluate((image: HTMLImageElement) => image.naturalWidth);
  await expect.poll(width).toBeGreaterThan(500);
  await screenshots(host, "box");
});

test("a view says if its rows have changed, though their count has not", async ({ page }) => {
  const host = await hostOf(page);
  const fill = async (second: number) => {
    const sql = `SELECT range AS x, if(range = 1, ${second}, range % 9) AS y FROM range(3000)`;
    await host.client.callTool({ name: "dataframe_drop", arguments: { dataframe: "doses" } });
    await host.client.callTool({
      name: "dataframe_query",
      arguments: { sql, registerAs: "doses" },
    });
  };
  const table = { sql: "FROM doses ORDER BY x", preview: 3 };
  const plot = { sql: "FROM doses WHERE x < 9", kind: "line", x: "x", y: "y" };
  await fill(2);
  const rows = await host.client.callTool({ name: "dataframe_query", arguments: table });
  const picture = await host.client.callTool({ name: "dataframe_plot", arguments: plot });
  for (const second of [2, 5]) {
    await fill(second);
    await host.show("dataframe_query", table, rows);
    const header = host.view.getByRole("columnheader", { name: "x", exact: true });
    await header.click();
    await shownText(host).toContain("The first 1,000 of 3,000 rows");
    await header.click();
    await host.view.getByRole("gridcell", { name: "2999" }).waitFor();
    expect(await host.view.getByText("now gives other rows").count()).toBe(second === 2 ? 0 : 1);

    await host.show("dataframe_plot", plot, picture);
    expect(await press(host, "ArrowRight")).toBeTruthy();
    await settled(host.view);
    expect(await host.view.getByText(/another figure|not be compared/).count()).toBe(
      second === 2 ? 0 : 1,
    );
  }
  await screenshots(host, "changed");
  await host.client.callTool({ name: "dataframe_drop", arguments: { dataframe: "doses" } });
});

test("a spectrum has all its peaks, though the assistant was given none", async ({ page }) => {
  const host = await hostOf(page);
  await host.show("get_spectrum", { file: "scans.mzML", spectrum_id: "scan=1" });
  await shownText(host).toContain("2,500 peaks");
  expect(await press(host, "ArrowRight", "Enter")).toBe("m/z 124.0000\nIntensity 9,000");
  await expect.poll(host.selection).toMatchObject({
    file: "scans.mzML",
    spectrum_id: "scan=1",
    picked: { mz: 124, intensity: 9000 },
  });
  await screenshots(host, "spectrum");

  await host.show("get_spectrum", { file: "scans.mzML", position: 1, include_peaks: true });
  await shownText(host).toContain("Only the 1,000 tallest points");
  expect(await factsOf(host.view.locator("main"))).toMatchObject({
    Time: "1.517 min",
    "Precursor m/z": "124.0000",
  });
  expect(await press(host, "ArrowRight")).toContain("m/z 405.0000");
  await host.show("get_spectrum", {
    file: "scans.mzML",
    position: 1,
    include_peaks: true,
    mz_min: 399.995,
    mz_max: 406.005,
  });
  await shownText(host).toContain("601 peaks in view");
});

test("chromatograms come whole, with their caveats, and report seconds", async ({ page }) => {
  const host = await hostOf(page);
  await host.show("get_chromatogram", { file: "stored/spike.mzML", chromatogram_id: "TIC" });
  expect(await press(host, "ArrowRight", "Enter")).toBe("5,000 at 0.400 min");
  const spike = { time_seconds: 24, intensity: 5000 };
  await expect.poll(host.selection).toMatchObject({ chromatogram_id: "TIC", picked: spike });
  await screenshots(host, "chromatogram");

  await host.show("load_chromatograms", { directory: "stored" });
  await press(host, "ArrowRight", "Enter");
  await expect
    .poll(host.selection)
    .toMatchObject({ picked: { file: "stored/spike.mzML", ...spike } });

  const args = { directory: "batch", mz: [200], name: "ions" };
  const loaded = await host.show("load_ion_chromatograms", args);
  await press(host, "ArrowRight", "Enter");
  await expect.poll(host.selection).toMatchObject({
    dataframe: "ions",
    picked: { file: "batch/b.mzML", time_seconds: 90, intensity: 900 },
  });
  expect(await host.view.getByRole("note").innerText()).toMatch(/Incomplete.*broken\.mzML/s);
  await screenshots(host, "ions");

  // The conversation is opened again after the name has gone to other rows.
  await host.client.callTool({ name: "dataframe_drop", arguments: { dataframe: "ions" } });
  await host.client.callTool({ name: "load_ion_chromatograms", arguments: { ...args, mz: [300] } });
  await host.show("load_ion_chromatograms", args, loaded);
  await shownText(host).toContain("ions is no longer the one that this call made");
});

test("facets narrow the assistant's cohort, and give it a SQON that counts the same", async ({
  page,
}) => {
  const host = await hostOf(page);
  const before = await dataframesOf(host);
  const oneOf = (fieldName: string, ...value: string[]) => ({
    op: "in",
    content: { fieldName, value },
  });
  const sqon = {
    op: "and",
    content: [oneOf("arm", MARKUP, "usual"), oneOf("mutations.gene", "TP53")],
  };
  const aggregationFields = ["arm", "mutations.gene", "age"];
  await host.show("execute_query", {
    catalogueId: "p",
    sqon,
    queryType: "both",
    aggregationFields,
  });
  const facet = (name: string) => host.view.getByRole("region", { name, exact: true });
  const values = (name: string) =>
    expect.poll(() => facet(name).getByRole("listitem").allTextContents());
  await values("Arm").toEqual([`${MARKUP} 2`, "usual 1"]);
  await values("Mutations Gene").toEqual(["KRAS 2", "TP53 3"]);
  await shownText(host).toMatch(/3 of 6 records\s+Where Arm is .* or "usual"/);
  expect(host.contexts).toEqual([]);

  await facet("Mutations Gene").getByRole("checkbox", { name: "KRAS" }).click();
  await expect.poll(host.selection).toMatchObject({ total: 2 });
  await facet("Age").getByLabel("From").fill("45");
  await facet("Age").getByLabel("From").press("Enter");
  await expect.poll(host.selection).toMatchObject({ total: 1 });
  const again = { catalogueId: "p", sqon: host.selection().sqon, fields: ["id"] };
  const { structuredContent } = await host.client.callTool({
    name: "execute_query",
    arguments: again,
  });
  expect(structuredContent).toMatchObject({ hits: [{ id: "P2" }] });
  await screenshots(host, "cohort");

  await click(host, "Remove The assistant's filter");
  await expect.poll(host.selection).toMatchObject({ total: 3 });
  expect(await dataframesOf(host)).toEqual(before);
});

test("a field map shows a study's plots, and tells of a picked one", async ({ page }) => {
  const host = await hostOf(page, "demo");
  await host.client.callTool({ name: "brapi_connect", arguments: { alias: "demo" } });
  await host.show("brapi_load_plots", { alias: "demo", studies: ["hill-2024"], name: "plots" });
  // The sample data has an outlier planted in row 3, column 7.
  await clickCell(host, "9.55");
  await expect.poll(host.selection).toMatchObject({
    studyDbId: "hill-2024",
    germplasmDbId: "R24",
    variable: "Grain yield",
    plot_row: 3,
    plot_column: 7,
    numericValue: 9.55,
  });
  await screenshots(host, "field");

  const sql =
    "SELECT plot_row, plot_column, numericValue, germplasmDbId FROM plots WHERE variable = 'Grain yield'";
  await host.show("dataframe_plot", {
    sql,
    kind: "heatmap",
    x: "plot_column",
    y: "plot_row",
    value: "numericValue",
  });
  await clickCell(host, "9.55");
  await expect
    .poll(host.selection)
    .toMatchObject({ picked: { firstRows: [{ germplasmDbId: "R24" }] } });
  await screenshots(host, "heatmap");
  expect(await dataframesOf(host)).toEqual(["plots"]);
});

test("a host may drop parts of a result, and only a call that reads is repeated", async ({
  page,
}) => {
  const host = await hostOf(page);
  host.alter = ({ content, isError }) => ({ content, isError });
  await host.show("dataframe_query", { sql: "FROM range(2) ORDER BY 1 DESC" });
  await cells(host).toEqual([["1"], ["0"]]);
  expect(host.calls).toEqual([]);
  await host.view.getByRole("columnheader", { name: "range" }).click();
  await cells(host).toEqual([["0"], ["1"]]);

  const empty = { content: [] };
  await host.show("dataframe_query", { sql: "SELECT 7" }, empty);
  await cells(host).toEqual([["7"]]);
  await host.show("dataframe_query", { sql: "SELECT 7", registerAs: "seven" }, empty);
  await shownText(host).toContain("The call is not repeated");
  expect(host.calls).toEqual([]);

  await host.show("dataframe_query", { sql: "FROM nowhere" });
  await expect
    .poll(() => host.view.getByRole("alert").innerText())
    .toMatch(/^There is no dataframe "nowhere"/);
  await screenshots(host, "error");
});

test("a view follows the host's theme and size, and says what the host cannot do", async ({
  page,
}) => {
  const host = await hostOf(page);
  await host.open("get_spectrum", { file: "scans.mzML" });
  await shownText(host).toBe("Waiting for labport…");
  await page.evaluate(() => bridge.sendToolCancelled({ reason: "the user stopped it" }));
  await shownText(host).toBe("The call was cancelled: the user stopped it");

  host.can = {};
  host.context = {
    theme: "dark",
    displayMode: "inline",
    availableDisplayModes: ["inline", "fullscreen"],
  };
  await host.show("dataframe_query", { sql: "FROM range(30)" });
  const background = () =>
    host.view.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(26, 30, 34)");
  const variables = {
    "--color-background-primary": "light-dark(#fafaf0, #202010)",
    "--color-text-primary": "light-dark(#111, #eee)",
  };
  await host.setContext({ theme: "light", styles: { variables: variables as never } });
  await expect.poll(background).toBe("rgb(250, 250, 240)");

  await host.view.getByRole("gridcell", { name: "3", exact: true }).click();
  await shownText(host).toContain("This host does not tell the assistant");
  await host.view.getByRole("columnheader", { name: "range" }).click();
  await shownText(host).toContain("This view cannot read more data in this host");
  expect([host.calls, host.contexts]).toEqual([[], []]);
  await click(host, "Full screen");
  await shownText(host).toContain("Leave full screen");

  await host.fitFrame();
  await page.setViewportSize({ width: 360, height: 900 });
  const overflow = () =>
    host.view.evaluate(() => {
      const { scrollWidth, scrollHeight } = document.documentElement;
      return { width: scrollWidth, hidden: scrollHeight - innerHeight };
    });
  await expect.poll(overflow).toEqual({ width: 360, hidden: 0 });
  await screenshots(host, "narrow");
  await page.evaluate(() => bridge.teardownResource({}));
  expect(await host.view.locator("main").count()).toBe(0);
});
