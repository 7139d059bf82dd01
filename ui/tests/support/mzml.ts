// Writes small synthetic mzML runs, whose every value a test has chosen.

export interface SyntheticScan {
  seconds: number;
  /** Each is [m/z, intensity]. */
  peaks: [number, number][];
  level?: number;
  negative?: boolean;
  /** `parent` is the position of the scan from which it was chosen. */
  precursor?: { mz: number; parent: number };
}

const term = (accession: number, value: number | string = "", unit = "") =>
  `<cvParam cvRef="MS" accession="MS:${accession}" name="term" value="${value}"${unit}/>`;
const SECONDS = ' unitCvRef="UO" unitAccession="UO:0000010" unitName="second"';

function arrays(xTerm: string, x: ArrayLike<number>, y: ArrayLike<number>): string {
  const array = (kind: string, values: ArrayLike<number>) => {
    const text = Buffer.from(Float64Array.from(values).buffer).toString("base64");
    return `<binaryDataArray encodedLength="${text.length}">${term(1000523)}${term(1000576)}${kind}<binary>${text}</binary></binaryDataArray>`;
  };
  return `<binaryDataArrayList count="2">${array(xTerm, x)}${array(term(1000515), y)}</binaryDataArrayList>`;
}

function spectrum(
  { seconds, peaks, level = 1, negative, precursor }: SyntheticScan,
  index: number,
) {
  const intensities = peaks.map(([, intensity]) => intensity);
  const total = intensities.reduce((sum, one) => sum + one, 0);
  const chosen =
    precursor &&
    `<precursorList count="1"><precursor spectrumRef="scan=${precursor.parent + 1}"><selectedIonList count="1"><selectedIon>${term(1000744, precursor.mz)}</selectedIon></selectedIonList></precursor></precursorList>`;
  return `<spectrum index="${index}" id="scan=${index + 1}" defaultArrayLength="${peaks.length}">
${term(1000511, level)}${term(1000127)}${term(negative ? 1000129 : 1000130)}${term(1000285, total)}
<scanList count="1"><scan>${term(1000016, seconds, SECONDS)}</scan></scanList>${chosen ?? ""}
${arrays(
  term(1000514),
  peaks.map(([mz]) => mz),
  intensities,
)}</spectrum>`;
}

function run(content: string): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1.0"><run id="synthetic">${content}</run></mzML>`;
}

export function runOfScans(scans: SyntheticScan[]): string {
  return run(
    `<spectrumList count="${scans.length}">${scans.map(spectrum).join("\n")}</spectrumList>`,
  );
}

/** One stored chromatogram with a point each 10 ms. It is near 100, but for a spike of 5,000. */
export function runWithSpike(points: number, spikeAt: number): string {
  const seconds = Float64Array.from({ length: points }, (_, index) => index / 100);
  const intensity = seconds.map((_, index) =>
    index === spikeAt ? 5000 : 100 + ((index * 7919) % 23),
  );
  const data = arrays(term(1000595, "", SECONDS), seconds, intensity);
  return run(
    `<chromatogramList count="1"><chromatogram index="0" id="TIC" defaultArrayLength="${points}">${term(1000235)}${data}</chromatogram></chromatogramList>`,
  );
}
