// What a person does in Data.

import type { Page } from "playwright-core";
import { cellsOf, settled } from "./browser.ts";

export const editorOf = (page: Page) => page.getByRole("textbox", { name: "SQL query" });
export const resultOf = (page: Page) => page.getByRole("grid", { name: "Result" });

export async function runSql(page: Page, sql: string): Promise<void> {
  await editorOf(page).fill(sql);
  await page.getByRole("button", { name: "Run", exact: true }).click();
}

export async function shownCells(page: Page): Promise<string[][]> {
  await settled(page);
  return cellsOf(resultOf(page));
}

/** Drags a file onto the page. Each character of `content` is one byte. */
export async function dropFile(page: Page, name: string, content: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ([name = "", content = ""]) => {
      const dragged = new DataTransfer();
      const bytes = Uint8Array.from(content, (letter) => letter.charCodeAt(0));
      dragged.items.add(new File([bytes], name));
      return dragged;
    },
    [name, content],
  );
  await page.locator("main").dispatchEvent("dragover", { dataTransfer });
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
}
