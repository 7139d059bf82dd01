import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished } from "vitest";
import { hrefOf } from "../src/services/address.ts";
import { accessibilityFaults, cellsOf, download, screenshots, settled } from "./support/browser.ts";
import { SHARED } from "./support/labport.ts";
import { runOfScans, runWithSpike } from "./support/mzml.ts";
import { openView, sharedLabport, test } from "./support/page-tests.ts";
import { labportForTest } from "./support/servers.ts";
import { card, factsOf, folderOf, MARKUP, readChart } from "./support/views.ts";

/** An ion of m/z 200.1 peaks at one minute, where it is fragmented twice over. */
const injection = (size: number) =>
  runOfScans([
    { seconds: 30, peaks: [[150, 10]] },
    { seconds: 31, peaks: [[200.1, 7]], negative: true },
    {
      seconds: 60,
      peaks: [
        [150, 10],
        [200.1, 500 * size],
      ],
    },
    {
      seconds: 61,
      peaks: [
        [80.5, 40],
        [120.25, 90],
      ],
      level: 2,
      precursor: { mz: 200.1, parent: 2 },
    },
    { seconds: 62, peaks: [[65.125, 8]], level: 3, precursor: { mz: 120.25, parent: 3 } },
    {
      seconds: 90,
      peaks: [
        [150, 10],
        [200.2, 30],
      ],
    },
  ]);
const ODD = `${MARKUP} [1]*`;
const folder = folderOf({
  "blank.mzML": injection(1),
  [`${ODD}.mzML`]: injection(4),
  "cut.mzML": injection(1).slice(0, 900),
  "long/spike.mzML": runWithSpike(200_000, 123_456),
});
afterAll(folder.remove);
const fixtures = sharedLabport(() => ["--data", folder.path]);
const PUBLIC = join(SHARED, "data/mzml");
const published = sharedLabport(() => ["--data", PUBLIC]);

test("by the keyboard, from a batch to a trace, a spectrum and its fragments", async ({ page }) => {
  await openView(page, await fixtures(), "#/runs");
  const batch = card(page, "Batch");
  expect(await factsOf(batch)).toEqual({
    Runs: "3",
    Failed: "1",
    Spectra: "12",
    "MS2 spectra": "2",
  });
  expect(await batch.getByRole("alert").textContent()).toMatch(/^cut: .*The file ends/);
  expect((await cellsOf(batch.getByRole("grid"))).map((row) => row.slice(0, 2))).toEqual([
    [ODD, "read"],
    ["blank", "read"],
    ["cut", "failed"],
  ]);

  const traces = card(page, "Traces");
  expect(await traces.textContent()).toContain("Incomplete");
  // The two polarities are lines of their own, so the next point is not the negative scan's.
  expect(await readChart(traces, "ArrowRight", "ArrowLeft")).toBe(
    `${ODD} · positive\n10 at 0.500 min`,
  );
  expect(await readChart(traces, "ArrowRight", "Enter")).toBe(
    `${ODD} · positive\n2,010 at 1.000 min`,
  );
  const spectrum = card(page, "Spectrum");
  await spectrum.getByRole("button", { name: "200.1000" }).press("Enter");
  expect(await factsOf(spectrum)).toMatchObject({
    Run: ODD,
    Level: "MS1, positive",
    Scan: "scan=3",
  });
  const fragments = card(page, "Fragments");
  await fragments.getByRole("button", { name: "120.2500" }).press("Enter");
  expect(await readChart(fragments, "ArrowRight", "ArrowLeft")).toBe("m/z 80.5000\nIntensity 40");

  await page.reload();
  expect(await readChart(card(page, "Fragments, stage 2"), "ArrowRight")).toBe(
    "m/z 65.1250\nIntensity 8",
  );
  expect(await page.locator("main img").count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  await screenshots(page, "runs");
  const { bytes } = await download(page, "CSV", fragments);
  expect(bytes.toString()).toMatch(/,80\.5,40(\.0)?,.*\n.*,120\.25,90/);
});

test("an m/z across runs, in its window alone", async ({ page }) => {
  await openView(page, await fixtures(), "#/runs?show=mz&scans=positive");
  const traces = card(page, "Traces");
  await traces.getByLabel("m/z, one or several").fill("200,1");
  await page.keyboard.press("Enter");
  expect(await traces.getByRole("alert").textContent()).toContain("Write 200.1 with a point");
  await traces.getByLabel("m/z, one or several").fill("200.1");
  await page.keyboard.press("Enter");
  const tallest = () => cellsOf(page.getByRole("grid", { name: "Tallest points" }));
  await expect.poll(tallest).toEqual([
    [ODD, "200.1", "positive", "2,000", "1.000", "1"],
    ["blank", "200.1", "positive", "500", "1.000", "1"],
  ]);

  await card(page, "Batch").getByRole("gridcell", { name: "blank", exact: true }).click();
  await expect.poll(async () => (await tallest()).length).toBe(1);
  // The run that failed is not among those picked, so nothing of theirs is incomplete.
  expect(await page.getByRole("note").allTextContents()).toEqual([
    "long: The runs there were not read. “Include subfolders” reads them.",
  ]);
  expect(await readChart(traces, "ArrowRight", "ArrowDown", "Enter")).toContain(
    "Fragments of m/z 200.1000",
  );
  await card(page, "Spectrum").getByRole("button", { name: "Parent scan" }).click();
  await expect
    .poll(() => factsOf(card(page, "Spectrum")))
    .toMatchObject({ Run: "blank", Scan: "scan=3" });
  expect((await download(page, "Picture", traces)).bytes.subarray(1, 4).toString()).toBe("PNG");
  expect((await download(page, "Picture", card(page, "Batch"))).bytes.toString()).toMatch(
    /^<svg.*Summed MS1 ion current/s,
  );
  const { bytes } = await download(page, "Recipe", card(page, "Tallest point in each run"));
  expect(bytes.toString()).not.toContain("cut.mzML");
});

test("reading the folder again renews its ion chromatograms and spectra too", async ({ page }) => {
  const growing = folderOf({ "a.mzML": injection(1) });
  onTestFinished(growing.remove);
  const shown = { show: "mz", mz: "200.1", scans: "positive", file: "a.mzML", scan: "2" };
  await openView(page, await labportForTest(["--data", growing.path]), hrefOf("runs", shown));
  const tallest = () =>
    expect.poll(async () =>
      (await cellsOf(page.getByRole("grid", { name: "Tallest points" }))).map((row) => [
        row[0],
        row[3],
      ]),
    );
  await tallest().toEqual([["a", "500"]]);

  writeFileSync(join(growing.path, "a.mzML"), injection(2));
  writeFileSync(join(growing.path, "b.mzML"), injection(246.912));
  await page.getByRole("button", { name: "Read the folder again" }).click();
  await tallest().toEqual([
    ["b", "123,456"],
    ["a", "1,000"],
  ]);
  await settled(page);
  expect(await readChart(card(page, "Spectrum"), "ArrowRight")).toContain("Intensity 1,000");
  expect(await readChart(card(page, "Traces"), "ArrowRight")).toContain("123,456 at");
});

test("a long line keeps its spike, and zooming brings the points beside it", async ({ page }) => {
  await openView(page, await fixtures(), "#/runs");
  await page.getByLabel("Folder", { exact: true }).selectOption("long");
  const traces = card(page, "Traces");
  await traces.getByText("Of 200,000 points").waitFor();
  expect(await readChart(traces, "ArrowRight")).toBe("spike\n5,000 at 20.576 min");
  for (let times = 0; times < 8; times++) await readChart(traces, "+");
  await traces.getByText("zooming brings the rest").waitFor({ state: "detached" });
  expect(await readChart(traces, "ArrowRight")).toContain(`\n${100 + ((123_457 * 7919) % 23)} at`);

  await traces.getByRole("button", { name: "Show all" }).click();
  await settled(page);
  const box = await traces.locator(".u-over").boundingBox();
  if (!box) throw new Error("The chart is not laid out.");
  await page.mouse.move(box.x + box.width / 4, box.y + 50);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2, box.y + 50, { steps: 3 });
  await page.mouse.up();
  const range = new URLSearchParams(page.url().split("?")[1]).get("time")?.split("~").map(Number);
  expect(range).toEqual([expect.closeTo(2000 / 60 / 4, 0), expect.closeTo(2000 / 60 / 2, 0)]);
});

test.skipIf(!existsSync(PUBLIC))("public spectra are as pyteomics reads them", async ({ page }) => {
  const file = "thermo_ltqft_dda.mzML.gz";
  const { spectra } = JSON.parse(readFileSync(join(PUBLIC, "expected.json"), "utf8")).files[file];
  const [survey, fragment] = spectra;
  await openView(
    page,
    await published(),
    hrefOf("runs", { runs: JSON.stringify([file]), file, scan: String(fragment.position) }),
  );
  const spectrum = card(page, "Spectrum");
  expect(await factsOf(spectrum)).toMatchObject({
    Scan: fragment.id,
    Time: `${(fragment.rt_seconds / 60).toFixed(3)} min`,
  });
  expect(await spectrum.textContent()).toContain(`${fragment.array_length} peaks in view`);
  await spectrum.getByRole("button", { name: "Parent scan" }).click();
  await card(page, "Fragments").waitFor();
  await page.evaluate(
    (hash) => location.replace(hash),
    hrefOf("runs", { file, scan: String(survey.position) }),
  );
  await spectrum
    .getByText(`${survey.array_length.toLocaleString("en-US")} profile points`)
    .waitFor();
  await screenshots(page, "runs-public");
});
