import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { accessibilityFaults, cellsOf, download, screenshots, settled } from "./support/browser.ts";
import { dropFile, editorOf, resultOf, runSql, shownCells } from "./support/data-view.ts";
import { openView, sharedLabport, test } from "./support/page-tests.ts";
import { forgiveFailedRequests, labportForTest, serveForTest } from "./support/servers.ts";

const data = mkdtempSync(join(tmpdir(), "labport-data-"));
afterAll(() => rmSync(data, { recursive: true }));
const donors = join(data, "donors.csv");
writeFileSync(donors, "id,sex,Dose (mg)\nd1,female,20\nd2,male,5\nd3,female,100\nd4,male,\n");
const SOURCES = ["--data", data, "--catalogue", `donors=${donors}`];
const lab = sharedLabport(() => SOURCES);

const MARKUP = "<img src=x onerror=alert(1)>";

test("Home counts each source, and one that is down affects no other", async ({ page }) => {
  const down = await serveForTest((_request, response) => response.writeHead(503).end());
  const labport = await labportForTest(["--demo", "--brapi", `down=${down}/brapi/v2`], {
    BRAPI_RETRY_MAX_ATTEMPTS: "0",
  });
  await openView(page, labport);
  const source = (name: string) =>
    page.getByRole("listitem").filter({ has: page.getByRole("link", { name, exact: true }) });
  expect(await source("Runs").innerText()).toMatch(/Ready.*13 runs/s);
  expect(await source("patients").innerText()).toMatch(/Ready.*240 records/s);
  expect(await source("demo").innerText()).toMatch(/Ready.*8 studies/s);
  expect(await source("down").innerText()).toMatch(/Down.*503.*Check again/s);
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "home");

  await page.getByRole("link", { name: "Data", exact: true }).click();
  await runSql(page, "SELECT count(DISTINCT file) FROM runs JOIN spectra USING (file)");
  expect(await shownCells(page)).toEqual([["13"]]);
});

test("a query is completed, run, corrected and kept through a reload", async ({ page }) => {
  await openView(page, await lab(), "#/data");
  await screenshots(page, "data-empty");
  const editor = editorOf(page);
  const complete = async (typed: string, offered: string) => {
    await editor.pressSequentially(typed);
    await page.getByRole("option", { name: offered }).click();
  };
  await complete("FROM do", "donors");
  await complete(" SELECT id, Do", "Dose (mg)");
  expect(await editor.innerText()).toBe('FROM donors SELECT id, "Dose (mg)"');
  await editor.press("Control+Enter");
  const doses = [
    ["d1", "20"],
    ["d2", "5"],
    ["d3", "100"],
    ["d4", "NULL"],
  ];
  expect(await shownCells(page)).toEqual(doses);

  const mark = page.locator(".cm-lintRange-error");
  await runSql(page, "SELECT '年齢😀', sex\nFROM donors\nWHERE sex = 'male' AND sxe > 1");
  await page.getByRole("alert").getByText("Line 3, column 24").waitFor();
  expect(await mark.innerText()).toBe("sxe");
  expect(await shownCells(page)).toEqual(doses);
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "data-error");
  await runSql(page, "SELECT '年齢😀😀😀', id FROM donors WHERE FROM id");
  await page.getByRole("alert").getByText("Line 1, column 38").waitFor();

  await page.goBack();
  await page.goBack();
  await page.getByRole("alert").waitFor({ state: "detached" });
  await page.getByRole("columnheader", { name: "Dose (mg)" }).click();
  await editor.fill("SELECT 'not yet run'");
  await page.reload();
  expect((await shownCells(page)).map(([id]) => id)).toEqual(["d2", "d1", "d3", "d4"]);
  expect(await editor.innerText()).toBe("SELECT 'not yet run'");
});

test("a dropped file is settled, drawn, downloaded and saved", async ({ page }) => {
  await openView(page, await lab());
  const rows = `plot;sown;yield;note\n1;01/02/2024;4,5;${MARKUP}\n2;03/04/2024;6,5;\xe9t\xe9\n3;05/06/2024;;x\n`;
  await dropFile(page, `${MARKUP}.csv`, rows);
  await page.getByRole("alert").getByText("“Encoding”").first().waitFor();
  const apply = page.getByRole("button", { name: "Read the file this way" });
  await page.getByLabel("Encoding").fill("windows-1252");
  await apply.click();
  await page.getByRole("note").getByText("reads two ways. Set “Date format”").waitFor();
  await screenshots(page, "data-file");
  await page.getByRole("button", { name: "The day comes first" }).click();
  await page.getByRole("note").waitFor({ state: "detached" });
  expect(await shownCells(page)).toEqual([
    ["1", "2024-02-01", "4.5", MARKUP],
    ["2", "2024-04-03", "6.5", "été"],
    ["3", "2024-06-05", "NULL", "x"],
  ]);
  await page.getByRole("heading", { name: `${MARKUP}.csv` }).waitFor();
  expect(await page.locator("main img").count()).toBe(0);

  const csv = await download(page, "CSV");
  expect(csv.bytes.toString()).toBe(
    `plot,sown,yield,note\n1,2024-02-01,4.5,${MARKUP}\n2,2024-04-03,6.5,été\n3,2024-06-05,,x\n`,
  );
  await page.getByRole("tab", { name: "Steps" }).click();
  await page.getByText(`From ${MARKUP}.csv`).waitFor();
  await screenshots(page, "data-steps");
  await page.getByRole("tab", { name: "Columns" }).click();
  await settled(page);
  const [, , summary] = await cellsOf(page.getByRole("grid", { name: "Columns" }));
  expect(summary).toEqual(["yield", "DOUBLE", "33.33", "2", "4.5", "6.5", "5.5", "1.41421"]);
  await page.getByRole("tab", { name: "Figure" }).click();
  await page.getByText("Not drawn for lack of a value: 1 of 3 rows").waitFor();
  expect((await download(page, "Picture")).bytes.subarray(1, 4).toString()).toBe("PNG");
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "data-figure");

  for (const outcome of ["Close", "Replace it"]) {
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByLabel("Name").fill("sowing");
    await page.getByLabel("Name").press("Enter");
    await page.getByRole("button", { name: outcome }).click();
  }
  await page.getByRole("button", { name: "Close" }).click();
  const total = await (await lab()).call("dataframe_query", {
    sql: "SELECT sum(yield) t FROM sowing",
  });
  expect(total.rows).toEqual([{ t: 11 }]);
  await page.getByRole("link", { name: "Home" }).click();
  await page.getByRole("button", { name: "Delete sowing" }).click();
  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await page.getByText("Nothing is saved yet").waitFor();
});

test("the keyboard reaches every row of a long table, and sorts it", async ({ page }) => {
  await openView(page, await lab(), "#/data");
  await runSql(
    page,
    "SELECT i, (i * 7919) % 400000 AS shuffled FROM range(400000) t(i) ORDER BY i",
  );
  await page.getByText("400,000 rows, 2 columns").waitFor();
  const grid = resultOf(page);
  await grid.press("Control+End");
  expect((await shownCells(page)).at(-1)).toEqual(["399999", "392081"]);
  await grid.hover();
  await page.mouse.wheel(0, -90);
  await expect.poll(async () => (await shownCells(page)).at(-1)?.[0]).toBe("399996");

  for (const key of ["Control+Home", "ArrowUp", "ArrowRight", "Enter"]) await grid.press(key);
  await page.locator('[aria-sort="ascending"]').waitFor();
  await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect.poll(async () => (await shownCells(page)).at(-1)?.[1]).toBe("399999");
  expect(await grid.getByRole("row").count()).toBeLessThan(20);

  const copies = async () =>
    (await (await lab()).call("dataframe_describe", {})).tables.filter(
      (table: { rowCount: number }) => table.rowCount === 400_000,
    ).length;
  await expect.poll(copies).toBe(1);
  await page.goto("about:blank");
  await expect.poll(copies).toBe(0);
});

test("figures draw what the rows hold, and count the rest", async ({ page }) => {
  const sql = `SELECT i, if(i = 54321, 9, sin(i / 9000)) AS y, 'g' || i % 3 AS g,
    nullif(i % 3, 0) * 10 AS v FROM range(90000) t(i)`;
  const show = async (params: Record<string, string>) => {
    await page.evaluate(
      (hash) => location.assign(hash),
      `#/data?${new URLSearchParams({ sql, tab: "figure", ...params })}`,
    );
    await settled(page);
  };
  await openView(page, await lab());
  for (const kind of ["points", "line"]) {
    const reply = page.waitForResponse((one) => !!one.request().postData()?.includes("chart_kept"));
    await show({ kind, x: "i", y: "y" });
    const [drawn] = (await (await reply).json()).result.structuredContent.rows;
    const [x, y] = [drawn.x, drawn.y].map((text) => text.split(" ").map(Number));
    expect(x.length).toBeLessThan(5000);
    expect(x[y.indexOf(9)]).toBe(54321);
    await page.getByText("zoom in on the detail").waitFor();
  }
  await show({ kind: "line", x: "i", y: "y", zoom: "54300~54400" });
  expect(await page.getByText("zoom in on the detail").count()).toBe(0);

  await show({ kind: "bar", x: "g", y: "v" });
  await page.getByText("Not drawn for lack of a value: 30,000 of 90,000 rows").waitFor();
  const { bytes } = await download(page, "Picture");
  expect(bytes.toString()).toMatch(/>g0<.*>g1<.*>g2</s);
  expect(bytes.toString()).toContain(">Mean of v<");
  await show({ kind: "box", x: "i", y: "y" });
  await page.getByRole("alert").getByText("i would give more than 200 boxes").waitFor();
});

test("a sort follows the column's place, and numbers that stayed text are refused", async ({
  page,
}) => {
  await openView(page, await lab(), "#/data");
  await runSql(page, "SELECT i AS a, -i AS a FROM range(1, 3) t(i); -- twice");
  await resultOf(page).getByRole("columnheader").nth(2).click();
  expect((await shownCells(page))[0]).toEqual(["2", "-2"]);
  await dropFile(page, "ages.csv", "age\n100\n9\n> 89\n61\n");
  await page.getByRole("columnheader", { name: "age" }).click();
  await page.getByRole("alert").getByText("TRY_CAST").waitFor();
  expect((await shownCells(page)).flat()).toEqual(["100", "9", "> 89", "61"]);
});

test("long work can be stopped, and an older answer never replaces a newer", async ({ page }) => {
  const labport = await lab();
  await openView(page, labport, "#/data");
  await runSql(page, "SELECT 'first'");
  expect(await shownCells(page)).toEqual([["first"]]);
  await runSql(page, "SELECT max(hash(i)) FROM range(100000000000) t(i)");
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByText("Stopped.").waitFor();
  expect(await shownCells(page)).toEqual([["first"]]);

  const held = Promise.withResolvers<() => Promise<void>>();
  await page.route("**/mcp", async (route) => {
    if (!route.request().postData()?.includes("older")) return route.fallback();
    const response = await route.fetch();
    held.resolve(() => route.fulfill({ response }));
  });
  await runSql(page, "SELECT 'older'");
  const release = await held.promise;
  await runSql(page, "SELECT 'newer'");
  expect(await shownCells(page)).toEqual([["newer"]]);
  await release();
  expect(await shownCells(page)).toEqual([["newer"]]);
});

test("a changed file is read again when asked, and an expired table by itself", async ({
  page,
}) => {
  const labport = await lab();
  const write = (level: number) => writeFileSync(join(data, "levels.csv"), `level\n${level}\n`);
  write(1);
  await openView(page, labport, "#/data");
  await page.getByRole("button", { name: "levels.csv" }).click();
  expect(await shownCells(page)).toEqual([["1"]]);
  write(22);
  await page.getByRole("button", { name: "Read again" }).click();
  await expect.poll(() => shownCells(page)).toEqual([["22"]]);

  write(333);
  const dataframe = (await editorOf(page).innerText()).split(" ").at(-1);
  await labport.call("dataframe_drop", { dataframe });
  await page.reload();
  expect(await shownCells(page)).toEqual([["333"]]);
});

test("after a restart, tables are read again or asked for", async ({ page, errors }) => {
  const before = await labportForTest(SOURCES);
  await openView(page, before, "#/data");
  await page.getByRole("button", { name: "donors.csv" }).click();
  await resultOf(page).waitFor();
  const fromFolder = (await editorOf(page).innerText()).split(" ").at(-1);
  const ages = "id,age\nd1,61\nd3,45\n";
  await dropFile(page, "ages.csv", ages);
  await page.getByRole("heading", { name: "ages.csv" }).waitFor();
  const dropped = (await editorOf(page).innerText()).split(" ").at(-1);
  await runSql(page, `SELECT sum(age * "Dose (mg)") FROM ${fromFolder} JOIN ${dropped} USING (id)`);
  expect(await shownCells(page)).toEqual([["5720"]]);

  await before.stop();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await page.getByRole("alert").getByText("labport does not answer.").waitFor();
  expect(await shownCells(page)).toEqual([["5720"]]);

  const after = await labportForTest([...SOURCES, "--port", new URL(before.origin).port]);
  await page.reload();
  await page.getByText("That address no longer works").waitFor();
  await screenshots(page, "restarted");
  await page.getByLabel("Address").fill(after.url);
  await page.getByLabel("Address").press("Enter");
  await page.getByRole("alert").getByText("Drop the file on the page again").waitFor();
  await dropFile(page, "ages.csv", ages);
  await resultOf(page).waitFor();
  expect(await shownCells(page)).toEqual([["5720"]]);
  forgiveFailedRequests(errors);
});
