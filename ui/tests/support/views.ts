// Reading the views as a person does, and the fixtures of their tests.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { Dataframes } from "../../src/services/dataframes.ts";
import type { Host } from "../../src/services/host.ts";
import { Tools } from "../../src/services/tools.ts";
import type { Labport } from "./labport.ts";

/** Would run, or become an element, if a view took it for anything but text. */
export const MARKUP = "<img src=x onerror=alert(1)> 'A'";

/** A temporary folder with these files, and the way to remove it. */
export function folderOf(files: Record<string, string>): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), "labport-views-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  }
  return { path, remove: () => rmSync(path, { recursive: true }) };
}

export function card(page: Page, name: string | RegExp): Locator {
  return page.getByRole("region", { name, exact: true });
}

/** The labelled values of a card. */
export function factsOf(within: Locator): Promise<Record<string, string>> {
  return within.evaluate((element) =>
    Object.fromEntries(
      [...element.querySelectorAll("dt")].map((label) => [
        label.textContent,
        label.nextElementSibling?.textContent ?? "",
      ]),
    ),
  );
}

/** The rows of a `ResultTable`, without its header. */
export function rowsOf(table: Locator): Promise<string[][]> {
  return table.evaluate((element) =>
    [...element.querySelectorAll("tbody tr")].map((row) =>
      [...row.children].map((cell) => cell.textContent),
    ),
  );
}

/** Presses keys in a chart, and gives what it then reads out. */
export async function readChart(within: Locator, ...keys: string[]): Promise<string> {
  const chart = within.getByRole("application").first();
  for (const key of keys) await chart.press(key);
  return (await chart.locator("output").textContent()) ?? "";
}

/** The tools as a view sees them, for testing a view's calls without a browser. */
export function toolsOf(labport: Labport): Tools {
  const host = { server: { tools: [], shared: false }, callTool: labport.call } as unknown as Host;
  return new Tools(host, new Dataframes(host), {});
}
