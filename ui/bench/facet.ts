// node facet.ts SOURCES: times a click on a facet until every count is repainted, and the same
// tool calls without the page. Prints the medians as {page_ms, calls_ms}.

import { launchBrowser, newPage, settled } from "../tests/support/browser.ts";
import { startLabport } from "../tests/support/labport.ts";

const CLICKS = 21;
const median = (times: number[]) => times.toSorted((one, other) => one - other)[times.length >> 1];

/** Runs in the page, so that the driver's own delays are not counted. */
async function timeClick(box: HTMLElement): Promise<number> {
  const facets = document.querySelector(".facets") as HTMLElement;
  const began = performance.now();
  await new Promise<void>((resolve) => {
    const observer = new MutationObserver(() => {
      if (!facets.matches(".done:not(.earlier)")) return;
      observer.disconnect();
      // A task queued from a frame runs once that frame is painted.
      requestAnimationFrame(() => setTimeout(resolve));
    });
    observer.observe(facets, { attributes: true });
    box.click();
  });
  return performance.now() - began;
}

const labport = await startLabport(process.argv.slice(2));
const browser = await launchBrowser();
try {
  const { page } = await newPage(browser);
  await page.goto(labport.url);
  await page.getByRole("link", { name: "Cohorts", exact: true }).first().click();
  await page.locator(".facets.done").waitFor({ timeout: 300_000 });
  await settled(page);
  const calls: { name: string; arguments: object }[] = [];
  page.on(
    "request",
    (request) => request.url().endsWith("/mcp") && calls.push(request.postDataJSON().params),
  );

  const cards = page.locator(".facets > .card:has(.values)");
  const [onPage, alone]: [number[], number[]] = [[], []];
  for (let click = 0; click < CLICKS; click++) {
    // Three facets are ticked in turn, and then unticked.
    const own = cards.nth((click % 3) + 1);
    const box = (click % 6 < 3 ? own.getByRole("checkbox") : own.locator(":checked")).first();
    calls.length = 0;
    onPage.push(await box.evaluate(timeClick));
    await settled(page);
    // The filters are built side by side, and then counted side by side, as the page has it.
    const began = performance.now();
    for (const tool of ["build_sqon", "execute_query"]) {
      await Promise.all(
        calls.filter(({ name }) => name === tool).map((call) => labport.call(tool, call.arguments)),
      );
    }
    alone.push(performance.now() - began);
  }
  console.log(JSON.stringify({ page_ms: median(onPage), calls_ms: median(alone) }));
} finally {
  await browser.close();
  await labport.stop();
}
