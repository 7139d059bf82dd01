"""Trials and markers: analyze_trial against lme4, and analyze_markers against rrBLUP.

Each side starts with its data loaded. labport's time includes reading the dataframe and storing
the result's. lme4 takes minutes, so each peer runs once.
"""

import json
import math
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.measure import INPUTS, LABPORT, REPOSITORY, SHARED, Row, StdioServer, faster, memory
from bench.table_workspace import peak_with_workers

RSCRIPT = REPOSITORY / ".toolchain" / "bench" / "bin" / "Rscript"
FOLDER = INPUTS / "trials"
WHEAT = SHARED / "data" / "statistics" / "trials" / "6-met-large-unbalanced.csv"
LAYOUT = ("environment", "replicate", "block")


def synthetic_series(lines: int, environments: int) -> Path:
    """Half the lines in each environment, in two replicates with blocks of 20."""
    path = FOLDER / f"series-{lines}-{environments}.csv"
    if path.exists():
        return path
    draw = random.Random(1)
    merits = [draw.gauss(0, 1) for _ in range(lines)]
    rows = ["environment,replicate,block,genotype,value"]
    for environment in range(environments):
        grown = draw.sample(range(lines), lines // 2)
        here = {line: merits[line] + draw.gauss(0, 0.7) for line in grown}
        for replicate in (1, 2):
            draw.shuffle(grown)
            mean = draw.gauss(20, 3)
            blocks = [draw.gauss(mean, 0.5) for _ in grown[::20]]
            for plot, line in enumerate(grown):
                value = blocks[plot // 20] + here[line] + draw.gauss(0, 1)
                rows.append(f"E{environment},R{replicate},B{plot // 20},G{line},{value:.4f}")
    FOLDER.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(rows))
    return path


def synthetic_markers(lines: int, markers: int) -> tuple[Path, Path, Path]:
    """A VCF, the same dosages as bytes, and a trait that every twentieth marker affects."""
    stem = FOLDER / f"markers-{lines}-{markers}"
    vcf, dosages, phenotypes = (stem.with_suffix(ending) for ending in (".vcf", ".bin", ".csv"))
    if phenotypes.exists():
        return vcf, dosages, phenotypes
    FOLDER.mkdir(parents=True, exist_ok=True)
    draw = random.Random(1)
    names = [f"L{line:05}" for line in range(lines)]
    merits = [0.0] * lines
    with vcf.open("w") as text, dosages.open("wb") as binary:
        header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
        text.write("##fileformat=VCFv4.2\n" + "\t".join(header + names) + "\n")
        for marker in range(markers):
            p = draw.uniform(0.1, 0.9)
            dosage_of = bytes((n < 256 * p * p) + (n < 256 * p * (2 - p)) for n in range(256))
            calls = draw.randbytes(lines).translate(dosage_of)
            binary.write(calls)
            genotypes = "\t".join(map(("0/0", "0/1", "1/1").__getitem__, calls))
            text.write(f"1\t{marker + 1}\tM{marker}\tA\tG\t.\t.\t.\tGT\t{genotypes}\n")
            if marker % 20 == 0:
                effect = draw.gauss(0, 1)
                merits = [merit + effect * call for merit, call in zip(merits, calls, strict=True)]
    noise = statistics.stdev(merits)
    rows = (f"{name},{draw.gauss(m, noise):.4f}\n" for name, m in zip(names, merits, strict=True))
    phenotypes.write_text("line,value\n" + "".join(rows))
    return vcf, dosages, phenotypes


def timed(tool: str, tables: dict[str, Path], **arguments: Any) -> tuple[Any, float, float]:
    """The result, the median seconds of three more calls, and the peak MiB of all processes."""
    with StdioServer([LABPORT, "serve", "--data", next(iter(tables.values())).parent]) as server:
        for name, path in tables.items():
            server.call("load_table", file=path.name, name=name)
        result = server.call(tool, **arguments)
        seconds = statistics.median(server.call_time(tool, **arguments) for _ in range(3))
        return result, seconds, peak_with_workers(server)


def peer_seconds(genetic: float, residual: float, *arguments: str | Path) -> float:
    """Runs R, which must find the same variances, as nearly as its default settings do."""
    script = Path(__file__).with_name("peer_trials.R")
    peer = json.loads(subprocess.check_output([RSCRIPT, script, *arguments]))
    for ours, theirs in ((genetic, peer["genetic"]), (residual, peer["residual"])):
        assert math.isclose(ours, theirs, rel_tol=5e-3), (ours, theirs)
    return float(peer["seconds"])


def trial_rows(work: str, plots: Path, fits: str, factor: float) -> tuple[Row, Row]:
    with plots.open() as text:
        header = text.readline().split(",")
    layout = {name: name for name in LAYOUT if name in header}
    result, seconds, peak = timed("analyze_trial", {"plots": plots}, sql="FROM plots", **layout)
    assert result["converged"]
    variances = result["variances"]
    theirs = peer_seconds(variances["genotype"], variances["residual"], fits, plots)
    peer = "lme4's two fits" if fits == "both" else "lme4's random fit"
    speed = faster(f"{work}, both fits", seconds, peer, theirs, factor)
    return speed, memory(f"{work}, server and workers", peak, 1024)


def marker_rows(lines: int, markers: int) -> tuple[Row, Row]:
    vcf, dosages, phenotypes = synthetic_markers(lines, markers)
    tables = {"calls": vcf, "traits": phenotypes}
    arguments = {"sql": "FROM calls", "phenotypes": "FROM traits"}
    result, seconds, peak = timed("analyze_markers", tables, **arguments)
    fit = result["gblup"]
    assert fit["converged"] and result["pairs"]["rowCount"] == lines * lines
    variances = (fit["genetic_variance"], fit["residual_variance"])
    theirs = peer_seconds(*variances, "gblup", dosages, phenotypes)
    work = f"G and GBLUP, {lines:,} lines by {markers:,} markers"
    speed = faster(work, seconds, "rrBLUP", theirs, 2)
    return speed, memory(f"{work}, server and workers", peak, 1024)


def measure() -> Iterator[Row]:
    if not WHEAT.exists():
        sys.exit("The benchmarks need the public test data; set LABPORT_SHARED.")
    yield trial_rows("A wheat series of 13,953 plots", WHEAT, "both", 20)[0]
    yield from trial_rows("100,000 synthetic plots", synthetic_series(2000, 50), "random", 3)
    yield from marker_rows(2000, 10_000)
