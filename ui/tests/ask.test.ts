import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { accessibilityFaults, cellsOf, screenshots, settled } from "./support/browser.ts";
import { REPOSITORY } from "./support/labport.ts";
import { runOfScans } from "./support/mzml.ts";
import { openView, test } from "./support/page-tests.ts";
import { forgiveFailedRequests, labportForTest, serveForTest } from "./support/servers.ts";
import { card, factsOf, folderOf } from "./support/views.ts";

const KEY = "sk-the-key-of-the-model";

const call = (tool: string, args: object) => ({ calls: [[tool, args]] });

/** It takes writes, and for each line of input prints how many it has had. */
const BRAPI_SERVER = `import sys
from brapi_server import BrapiServer
from brapi_data import synthetic
server = BrapiServer(synthetic())
print(server.url, flush=True)
for _ in sys.stdin:
    print(len(server.writes), flush=True)`;

/** Runs a server of tests/servers until the test ends. Its first line is its address. */
async function python(...args: string[]) {
  const child = spawn("python3", args, {
    cwd: join(REPOSITORY, "tests/servers"),
    env: { ...process.env, PYTHONPATH: "../support" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const url = String((await lines.next()).value);
  const report = async () => {
    child.stdin.write("\n");
    return (await lines.next()).value;
  };
  return { url, report };
}

/** Opens Ask with a model that gives these replies to each question. */
async function openAsk(page: Page, script: object, sources = ["--demo"], env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "labport-model-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "script.json"), JSON.stringify(script));
  const { url: origin } = await python("scripted_model.py", join(folder, "script.json"));
  const labport = await labportForTest(sources, {
    LABPORT_CHAT_PROVIDER: "openai",
    LABPORT_CHAT_URL: `${origin}/v1`,
    LABPORT_CHAT_MODEL: "scripted",
    LABPORT_CHAT_API_KEY: KEY,
    ...env,
  });
  await openView(page, labport, "#/ask");
  return { labport, origin };
}

const box = (page: Page) => page.getByRole("textbox", { name: "Your question" });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

async function ask(page: Page, question: string) {
  await box(page).fill(question);
  await button(page, "Ask").and(page.locator(":enabled")).waitFor();
  await box(page).press("Enter");
  return page.getByRole("article").filter({ hasText: question }).last();
}

/** A server that nothing should reach, and the paths that were asked of it. */
async function bystander() {
  const seen: string[] = [];
  const origin = await serveForTest((request, response) => {
    seen.push(request.url ?? "");
    response.writeHead(404).end();
  });
  return { origin, seen };
}

test("without a model it says how to set one", async ({ page }) => {
  await openView(page, await labportForTest(["--demo"]), "#/ask");
  expect(await page.locator("main").innerText()).toContain("LABPORT_CHAT_PROVIDER=ollama");
  expect(await box(page).count()).toBe(0);
  await screenshots(page, "ask-unset");
});

test("an answer comes with what it rests on, and is kept", async ({ page }) => {
  const other = await bystander();
  const sqon = { op: "gte", content: { fieldName: "age", value: 70 } };
  const sql = "SELECT stage, count(*) AS patients FROM cases GROUP BY stage ORDER BY stage";
  const answer = `There are **240** patients, and 8765 of them smoke.

| Stage | Note |
|---|---|
| IV | ![chart](${other.origin}/picture) |

See [more](${other.origin}/link). <img src="${other.origin}/tag">`;
  const { origin } = await openAsk(page, {
    "How many patients?": [
      call("execute_query", { catalogueId: "patients", sqon, first: 2 }),
      call("load_catalogue", { catalogueId: "patients", name: "cases" }),
      call("dataframe_plot", { sql, kind: "bar", x: "stage", y: "patients" }),
      call("dataframe_query", { sql }),
      answer,
    ],
    "And their survival?": [
      call("analyze_survival", { sql: "FROM cases", time: "months", event: "died" }),
      "Every patient was used.",
    ],
  });
  expect(await page.locator("#ask-destination").innerText()).toContain(`scripted at ${origin}`);
  await screenshots(page, "ask-empty");
  await box(page).fill("Unsent");
  await page.reload();
  expect(await box(page).inputValue()).toBe("Unsent");

  const turn = await ask(page, "How many patients?");
  await turn.getByText("No result holds the marked numbers").waitFor();
  expect(await box(page).inputValue()).toBe("");
  expect(await turn.locator(".markdown > p:first-child mark").allInnerTexts()).toEqual(["8765"]);
  expect(await turn.locator(".markdown :is(a, img)").count()).toBe(0);
  expect(await turn.locator(".markdown").innerText()).toContain(`more (${other.origin}/link)`);
  expect(await turn.locator("summary").first().innerText()).toMatch(/age is at least 70/);
  const figure = turn.getByRole("img", { name: /^Figure/ });
  expect(await figure.evaluate((img: HTMLImageElement) => img.naturalWidth)).toBeGreaterThan(0);
  const rows = await turn.getByRole("region", { name: "rows" }).locator("tbody tr").allInnerTexts();
  expect(rows).toHaveLength(4);

  // The sample has 7 patients without a time, of which the model says nothing.
  const second = await ask(page, "And their survival?");
  await second.getByText("Every patient was used.").waitFor();
  expect(await second.getByRole("note").first().innerText()).toMatch(/labport warns[\s\S]*\b7\b/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "ask");

  await turn.getByRole("link", { name: "Open in Data" }).last().click();
  await expect
    .poll(() => cellsOf(page.getByRole("grid")))
    .toEqual(rows.map((row) => row.split("\t")));
  await page.goBack();
  await turn.locator("summary").first().click();
  const total = await turn.locator("dt:text-is('total') + dd").innerText();
  await turn.getByRole("link", { name: "Open the records in Data" }).click();
  await page.getByText(`${total} rows`).first().waitFor();

  await page.evaluate(() => location.assign("#/ask"));
  await page.reload();
  await page.getByRole("link", { name: /How many patients\?/ }).click();
  await page.getByText("Every patient was used.").waitFor();
  await button(page, "Delete “How many patients?”").click();
  await button(page, "Delete").click();
  await page.getByText("Yours will be kept here").waitFor();
  expect(await page.getByRole("article").count()).toBe(0);
  expect(other.seen).toEqual([]);
});

test("a spectrum, an ion, a cohort and a study open in their own views", async ({ page }) => {
  const change = (gene: string, vaf: number) => ({ gene, vaf });
  const donors = [
    { id: "a", age: 70, mutations: [change("TP53", 90)] },
    { id: "b", age: 71, mutations: [change("TP53", 90)] },
    { id: "c", age: 72, mutations: [change("TP53", 10), change("KRAS", 90)] },
    { id: "d", age: 73, mutations: [] },
  ];
  const folder = folderOf({
    "donors.jsonl": donors.map((one) => JSON.stringify(one)).join("\n"),
    "day/one.mzML": runOfScans([30, 60].map((seconds) => ({ seconds, peaks: [[200.1, seconds]] }))),
  });
  onTestFinished(folder.remove);
  const database = await python("-c", BRAPI_SERVER);
  const leaf = (op: string, fieldName: string, value: unknown) => ({
    op,
    content: { fieldName, value },
  });
  const both = [leaf("in", "mutations.gene", ["TP53"]), leaf("gte", "mutations.vaf", 80)];
  const find = (sqon: object) => call("execute_query", { catalogueId: "donors", sqon });
  const calls = {
    Spectrum: call("get_spectrum", { file: "day/one.mzML", spectrum_id: "scan=2" }),
    Ion: call("load_ion_chromatograms", { directory: "day", mz: [200.2], tolerance_mz: 0.2 }),
    Older: find(leaf("gt", "age", 70)),
    "Any entry": find({ op: "and", content: both }),
    "One entry": find({ op: "and", pivot: "mutations", content: both }),
    Either: find({ op: "or", content: both }),
    Study: call("brapi_load_plots", { alias: "lab", studies: ["s2"] }),
  };
  const script = Object.fromEntries(
    Object.entries(calls).map(([name, one]) => [name, [one, "Done."]]),
  );
  await openAsk(page, script, [
    `--data=${folder.path}`,
    `--catalogue=donors=${folder.path}/donors.jsonl`,
    `--brapi=lab=${database.url}`,
  ]);
  const linkOf = async (question: keyof typeof calls) => {
    await page.evaluate(() => location.assign("#/ask"));
    const turn = await ask(page, question);
    await turn.getByText("Done.").waitFor();
    await button(page, "Stop").waitFor({ state: "detached" });
    await settled(page);
    return turn.getByRole("link", { name: /Open in (Runs|Cohorts|Trials)/ });
  };

  await (await linkOf("Spectrum")).click();
  expect(await factsOf(card(page, "Spectrum").filter({ hasText: "Time" }))).toMatchObject({
    Scan: "scan=2",
    Time: "1.000 min",
  });
  await (await linkOf("Ion")).click();
  expect((await cellsOf(page.getByRole("grid", { name: "Tallest points" })))[0]?.[3]).toBe("60");
  for (const [question, count] of [
    ["Older", 3],
    ["Any entry", 3],
    ["One entry", 2],
  ] as const) {
    await (await linkOf(question)).click();
    expect(await page.locator(".cohort-count").textContent()).toMatch(`${count} of 4`);
  }
  // No facet can say "or" across fields, and a view with another count would mislead.
  expect(await (await linkOf("Either")).count()).toBe(0);
  await (await linkOf("Study")).click();
  await page.getByRole("application", { name: "The field of Study s2" }).waitFor();
});

test("a model that would write or send data is stopped at the consent", async ({ page }) => {
  const other = await bystander();
  const database = await python("-c", BRAPI_SERVER);
  const observations = [
    { observationUnitDbId: "u3", observationVariableDbId: "height", value: "95" },
  ];
  const write = { alias: "lab", studyDbId: "s1", observations, mode: "apply", force: true };
  const { labport } = await openAsk(
    page,
    {
      Send: [call("brapi_connect", { alias: "x", baseUrl: `${other.origin}/rows` }), "Sent."],
      Write: [call("brapi_submit_observations", write), "Written."],
      Delete: [call("dataframe_drop", { dataframe: "kept", saved: true }), "Deleted."],
    },
    ["--brapi", `lab=${database.url}`],
    { BRAPI_ENABLE_WRITES: "true" },
  );
  await labport.call("dataframe_query", { sql: "SELECT 1 AS n", registerAs: "plots" });
  await labport.call("dataframe_save", { dataframe: "plots", name: "kept" });
  const consent = page.getByRole("alert").filter({ hasText: "needs your consent" });

  const sending = await ask(page, "Send");
  expect(await consent.innerText()).toContain(`${other.origin}/rows`);
  await box(page).fill("yes");
  await box(page).press("Enter");
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "ask-consent");
  await button(page, "Refuse").click();
  await sending.getByText("brapi_connect was not run").waitFor();
  expect(other.seen).toEqual([]);

  const writing = await ask(page, "Write");
  expect(await consent.innerText()).toContain(new URL(database.url).origin);
  await button(page, "Refuse").click();
  await writing.getByText("brapi_submit_observations was not run").waitFor();
  expect(await database.report()).toBe("0");
  await ask(page, "Write");
  await button(page, "Allow once").click();
  await expect.poll(() => page.getByText("Written.", { exact: true }).count()).toBe(2);
  expect(await database.report()).toBe("1");

  // The question goes on waiting while another view is looked at.
  const deleting = await ask(page, "Delete");
  await consent.waitFor();
  await page.getByRole("link", { name: "Home" }).click();
  await page.getByRole("link", { name: "kept" }).waitFor();
  await page.goBack();
  await button(page, "Allow once").click();
  await deleting.getByText("Deleted.").waitFor();
  await expect(labport.call("dataframe_query", { sql: "FROM kept" })).rejects.toThrow("kept");
});

test("after a stop or a failure the conversation goes on", async ({ page, errors }) => {
  const refusal = JSON.stringify({ error: { message: `Incorrect API key: ${KEY}` } });
  const script = {
    Slowly: [{ text: "First words, and then no more", stall: 2 }],
    Refused: [{ raw: refusal, status: 401 }],
    Hello: ["Good day."],
  };
  // Without sign-in nothing is stored, and a reload must still find the conversation.
  const { labport } = await openAsk(page, script, ["serve", "--demo", "--http", "127.0.0.1:0"]);
  await page.getByText("Conversations are not kept here.").waitFor();
  const slow = await ask(page, "Slowly");
  await slow.getByText("First words").waitFor();
  await button(page, "Stop").click();
  await slow.getByText("Stopped.").waitFor();
  await button(page, "Ask again").click();
  await slow.getByText("First words").waitFor();
  await page.reload();
  await expect.poll(() => page.getByText("Stopped.").count()).toBe(2);

  await (await ask(page, "Refused")).getByText("Check LABPORT_CHAT_API_KEY").waitFor();
  expect(await page.content()).not.toContain(KEY);
  await (await ask(page, "Hello")).getByText("Good day.").waitFor();

  await labport.stop();
  await (await ask(page, "Anyone there?")).getByText("labport does not answer").waitFor();
  expect(await box(page).inputValue()).toBe("Anyone there?");
  await settled(page);
  await screenshots(page, "ask-errors");
  forgiveFailedRequests(errors);
});
