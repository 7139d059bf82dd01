import type { Browser, Page } from "playwright-core";
import { afterAll, test as base, expect } from "vitest";
import { CHROMIUM, launchBrowser, newPage, settled } from "./browser.ts";
import { type Labport, startLabport } from "./labport.ts";

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

interface Fixtures {
  /** The console's errors. Any that are left when the test ends fail it. */
  errors: string[];
  page: Page;
}

/** A test with a new page, in the one browser of its file. It is skipped without Chromium. */
export const test = base.extend<Fixtures & { opened: Fixtures }>({
  opened: async ({ skip }, use) => {
    skip(!CHROMIUM, "needs Chromium on PATH");
    browser ??= launchBrowser();
    const opened = await newPage(await browser);
    await use(opened);
    await opened.page.context().close();
    expect(opened.errors).toEqual([]);
  },
  page: ({ opened }, use) => use(opened.page),
  errors: ({ opened }, use) => use(opened.errors),
});

/** A `labport ui` for the tests of a file, which starts when first asked for. */
export function sharedLabport(args: () => string[] | Promise<string[]>): () => Promise<Labport> {
  let started: Promise<Labport> | undefined;
  afterAll(async () => (await started)?.stop());
  return () => {
    started ??= Promise.resolve(args()).then(startLabport);
    return started;
  };
}

/** Opens the printed address, goes to `href` (as "#/runs"), and waits for the view's answers. */
export async function openView(page: Page, labport: Labport, href = "#/"): Promise<void> {
  await page.goto(labport.url);
  await page.getByRole("navigation", { name: "Views" }).waitFor();
  await page.evaluate((hash) => location.replace(hash), href);
  await settled(page);
}
