// The view of the page that shows what a call of the model has read.

import { hrefOf, listText, type Params } from "../../services/address.ts";
import type { Tools } from "../../services/tools.ts";
import { filterOfSqon } from "../cohorts/fromSqon.ts";
import { onlyFile } from "../runs/batch.ts";
import type { Call } from "./conversation.ts";
import { isObject } from "./results.ts";

export interface ViewLink {
  label: string;
  href: string;
}

const text = (value: unknown) => (value == null ? undefined : String(value));

function inRuns(directory: unknown, params: Params): ViewLink {
  const dir = directory === "." ? undefined : text(directory);
  return { label: "Open in Runs", href: hrefOf("runs", { dir, ...params }) };
}

function runsLink({ tool, arguments: args, result }: Call): ViewLink | undefined {
  const file = text(result.file);
  const ofRun = (params: Params) =>
    file ? inRuns(onlyFile(file).directory, { runs: listText([file]), ...params }) : undefined;
  const ofFolder = (params: Params) =>
    inRuns(args.directory, { below: args.recursive ? "1" : undefined, ...params });
  switch (tool) {
    case "inspect_file":
    case "summarize_run":
    case "find_spectra":
      return ofRun({});
    case "get_spectrum":
      return ofRun({ file, scan: text(args.position), scanId: text(args.spectrum_id) });
    case "get_chromatogram":
      return ofRun({ show: "stored", id: text(args.chromatogram_id) });
    case "load_runs":
      return ofFolder({});
    case "load_chromatograms":
      return ofFolder({ show: "stored" });
    case "load_ion_chromatograms": {
      if (args.targets != null) return undefined;
      const level = text(args.ms_level ?? 1);
      const mz = [args.mz ?? []].flat().join(" ");
      if (!mz) return ofFolder({ show: "tic", summed: "1", level });
      const unit = args.tolerance_mz == null ? "ppm" : "mz";
      return ofFolder({ show: "mz", mz, within: text(args.tolerance_mz ?? args.ppm), unit, level });
    }
  }
}

function trialsLink({ tool, arguments: args, result }: Call): ViewLink | undefined {
  const inTrials = (params: Params) => ({
    label: "Open in Trials",
    href: hrefOf("trials", { database: text(result.alias), ...params }),
  });
  switch (tool) {
    case "brapi_get_study":
      return inTrials({ studies: listText([String(args.studyDbId)]) });
    case "brapi_load_plots":
      // A long list of studies is cut short in the result.
      if (!Array.isArray(result.studies) || result.overflow || result.shortened) return undefined;
      return inTrials({ studies: listText(result.studies.map(String)) });
    case "brapi_get_germplasm":
    case "brapi_germplasm_performance":
      return inTrials({ tab: "line", line: text(args.germplasmDbId) });
  }
}

async function cohortsLink(tools: Tools, call: Call): Promise<ViewLink | undefined> {
  const { tool, arguments: args, result } = call;
  const catalogue = text(args.catalogueId);
  const inCohorts = (params: Params) => ({
    label: "Open in Cohorts",
    href: hrefOf("cohorts", { catalogue, ...params }),
  });
  if (tool === "save_cohort") return args.drop ? undefined : inCohorts({ cohort: text(args.name) });
  const sqon = tool === "build_sqon" ? result.sqon : args.sqon;
  if (!catalogue || !isObject(sqon)) return undefined;
  const filter = await filterOfSqon(tools, catalogue, sqon);
  return filter && inCohorts({ filter: JSON.stringify(filter) });
}

/** Undefined if no view but Data shows it. */
export async function ownViewOf(tools: Tools, call: Call): Promise<ViewLink | undefined> {
  return runsLink(call) ?? trialsLink(call) ?? cohortsLink(tools, call);
}
