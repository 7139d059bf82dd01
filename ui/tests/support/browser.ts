// Drives the page in the system's Chromium, for a test or a benchmark.

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import type { AxeResults } from "axe-core";
import { type Browser, chromium, type Frame, type Locator, type Page } from "playwright-core";

export const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find(existsSync);

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu"] });
}

/** A page with storage of its own. `errors` collects its console errors and outside requests. */
export async function newPage(browser: Browser): Promise<{ page: Page; errors: string[] }> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  const errors: string[] = [];
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.on("weberror", (error) => errors.push(String(error.error().stack)));
  context.on("request", (request) => {
    if (!/^(blob:)?http:\/\/127\.0\.0\.1:|^data:/.test(request.url())) errors.push(request.url());
  });
  return { page: await context.newPage(), errors };
}

/** Waits until the view has been downloaded and nothing in it is being awaited. */
export async function settled(page: Page | Frame): Promise<void> {
  await page.locator("main").waitFor();
  await page.evaluate(async () => {
    // One answer often starts the next call, a render later.
    for (let quietFrames = 0; quietFrames < 4; ) {
      await new Promise(requestAnimationFrame);
      quietFrames = document.querySelector('[aria-busy="true"]') ? 0 : quietFrames + 1;
    }
  });
}

/** What axe-core finds that is serious or critical, in the light theme and the dark. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await settled(page);
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core"), "utf8"));
  const faults: string[] = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await settled(page);
    const only = colorScheme === "dark" ? "{ runOnly: ['color-contrast'] }" : "{}";
    const { violations } = await page.evaluate<AxeResults>(`axe.run(document, ${only})`);
    for (const { id, impact, nodes } of violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      faults.push(...nodes.map((node) => `${colorScheme} ${id}: ${node.html.slice(0, 200)}`));
    }
  }
  return faults;
}

/** The text of the cells in view, row by row, without the header and the rows' numbers. */
export function cellsOf(grid: Locator): Promise<string[][]> {
  return grid.evaluate((element) =>
    [...element.querySelectorAll('[role="row"]:not(.header)')].map((row) =>
      [...row.querySelectorAll('[role="gridcell"]')].map((cell) => cell.textContent),
    ),
  );
}

/** The name and the bytes of the file that a click on an item of a Download menu gives. */
export async function download(page: Page, item: string, within: Locator | Page = page) {
  await within.getByRole("button", { name: "Download" }).click();
  const started = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: item }).click();
  const file = await started;
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

/** If LABPORT_SCREENSHOTS names a folder, saves the view there: wide and light, and so on. */
export async function screenshots(page: Page, name: string): Promise<void> {
  const folder = process.env.LABPORT_SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  for (const [size, width] of Object.entries({ narrow: 390, wide: 1280 })) {
    await page.setViewportSize({ width, height: 800 });
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await settled(page);
      const path = join(folder, `${name}-${size}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true });
    }
  }
}
