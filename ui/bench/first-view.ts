// Usage: node first-view.ts SOURCES…  Prints the bytes that each view downloads when it is first.

import { launchBrowser, newPage, settled } from "../tests/support/browser.ts";
import { startLabport } from "../tests/support/labport.ts";

const labport = await startLabport(process.argv.slice(2));
const browser = await launchBrowser();
const bytes: Record<string, number> = {};
try {
  for (const view of ["home", "cohorts", "runs", "trials", "data"]) {
    const { page } = await newPage(browser);
    const store = (token: string) => localStorage.setItem("labport.token", token);
    await page.addInitScript(store, labport.token ?? "");
    await page.goto(`${labport.origin}/#/${view === "home" ? "" : view}`);
    await page.getByRole("navigation", { name: "Views" }).waitFor();
    await settled(page);
    bytes[view] = await page.evaluate(() =>
      performance
        .getEntries()
        .reduce((sum, entry) => sum + ((entry as PerformanceResourceTiming).transferSize ?? 0), 0),
    );
    await page.context().close();
  }
} finally {
  await browser.close();
  await labport.stop();
}
console.log(JSON.stringify(bytes));
