// node overlay.ts SOURCES: opens Runs on that folder, and on a line of a million points. Prints
// {runs, line}, each {bytes, spike_kept, zoom_has_detail}. The bytes are those of all tool calls.

import type { Browser } from "playwright-core";
import { shortNumber } from "../src/components/charts/ticks.ts";
import { launchBrowser, newPage, settled } from "../tests/support/browser.ts";
import { type Labport, startLabport } from "../tests/support/labport.ts";
import { runWithSpike } from "../tests/support/mzml.ts";
import { card, folderOf, readChart } from "../tests/support/views.ts";

async function measure(
  browser: Browser,
  sources: string[],
  tallest: (labport: Labport) => Promise<number>,
) {
  const labport = await startLabport(sources);
  const { page } = await newPage(browser);
  try {
    page.setDefaultTimeout(300_000);
    await page.goto(labport.url);
    await settled(page);
    const sizes: Promise<{ responseBodySize: number }>[] = [];
    page.on(
      "requestfinished",
      (request) => request.url().endsWith("/mcp") && sizes.push(request.sizes()),
    );
    await page.evaluate(() => location.replace("#/runs"));
    const traces = card(page, "Traces");
    await traces.getByRole("application").waitFor();
    await settled(page);
    const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size.responseBodySize, 0);

    // The first key goes to the tallest point that was sent.
    const spike_kept = (await readChart(traces, "ArrowRight")).includes(
      `\n${shortNumber(await tallest(labport))} at`,
    );
    const reduced = traces.getByText("zooming brings the rest");
    for (let zooms = 0; zooms < 14 && (await reduced.count()) > 0; zooms += 2) {
      await readChart(traces, "+", "+");
      await settled(page);
    }
    return {
      bytes,
      spike_kept,
      zoom_has_detail:
        (await reduced.count()) === 0 && (await traces.getByRole("application").count()) === 1,
    };
  } finally {
    await page.context().close();
    await labport.stop();
  }
}

async function tallestTic(labport: Labport): Promise<number> {
  const { spectra } = await labport.call("load_runs", {});
  const sql = `SELECT max(total_ion_current) AS tallest FROM ${spectra.tableName} WHERE ms_level = 1`;
  return (await labport.call("dataframe_query", { sql })).rows[0].tallest;
}

const folder = folderOf({ "long.mzML": runWithSpike(1_000_000, 765_432) });
const browser = await launchBrowser();
try {
  const runs = await measure(browser, process.argv.slice(2), tallestTic);
  const line = await measure(browser, ["--data", folder.path], async () => 5000);
  console.log(JSON.stringify({ runs, line }));
} finally {
  await browser.close();
  folder.remove();
}
