// Usage: node long-table.ts ROWS  Scrolls through a table and sorts it, and prints the largest heap.

import assert from "node:assert/strict";
import { launchBrowser, newPage } from "../tests/support/browser.ts";
import { resultOf, runSql, shownCells } from "../tests/support/data-view.ts";
import { startLabport } from "../tests/support/labport.ts";

const STOPS = 40;
const rows = Number(process.argv[2]);
const labport = await startLabport(["--demo"]);
const browser = await launchBrowser();
try {
  // 7919 is prime, so `shuffled` holds each number below `rows` once.
  const sql = `SELECT i, (i * 7919) % ${rows} AS shuffled, sqrt(i) AS root, 'sample ' || i AS label
    FROM range(${rows}) t(i) ORDER BY i`;
  await labport.call("dataframe_query", { sql, registerAs: "long", preview: 1 });
  const { page, errors } = await newPage(browser);
  page.setDefaultTimeout(120_000);
  const devtools = await page.context().newCDPSession(page);
  let heapBytes = 0;
  const lastRowAt = async (fraction: number) => {
    await resultOf(page).evaluate((grid, at) => grid.scrollTo(0, grid.scrollHeight * at), fraction);
    const cells = await shownCells(page);
    heapBytes = Math.max(heapBytes, (await devtools.send("Runtime.getHeapUsage")).totalSize);
    return cells.at(-1) ?? [];
  };

  await page.goto(labport.url);
  await page.getByRole("link", { name: "Data", exact: true }).click();
  await runSql(page, "FROM long");
  for (let stop = 0; stop < STOPS; stop++) await lastRowAt(stop / STOPS);
  assert.equal((await lastRowAt(1))[0], String(rows - 1));
  const began = performance.now();
  await page.getByRole("columnheader", { name: "shuffled" }).click();
  await page.locator('[aria-sort="ascending"]').waitFor();
  const sortSeconds = (performance.now() - began) / 1000;
  for (let stop = 0; stop < STOPS; stop++) await lastRowAt(stop / STOPS);
  assert.equal((await lastRowAt(1))[1], String(rows - 1));
  assert.deepEqual(errors, []);
  console.log(JSON.stringify({ heap_bytes: heapBytes, sort_seconds: sortSeconds }));
} finally {
  await browser.close();
  await labport.stop();
}
