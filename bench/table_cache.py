"""Runs with their indexes in the cache and without. Each time is that of a new process."""

import contextlib
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import (
    INPUTS,
    LABPORT,
    Command,
    Row,
    at_most,
    cache_in,
    faster,
    grown,
    medians,
    memory,
    wall_time,
)
from bench.peer_peaks import PPM, TARGETS, select_peaks
from bench.table_mzml import call, gzipped, scan_id
from bench.table_workspace import RUNS, folder_of_runs

# A child inherits its parent's peak of memory, so a small process must start it.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


def empty(home: str) -> None:
    shutil.rmtree(Path(home, "labport"), ignore_errors=True)


def peak_index_rows(folder: Path, home: str) -> Iterator[Row]:
    index: Command = [LABPORT, "index", "--data", folder]
    counts: dict[float, int] = {}
    questions = itertools.cycle(TARGETS), itertools.cycle(TARGETS)

    def load_peaks(mz: float, env: dict[str, str] | None = None) -> float:
        command: Command = [LABPORT, "call", "load_peaks", f"mz={mz}", f"ppm={PPM}", "--json"]
        began = time.perf_counter()
        output = subprocess.check_output([*command, "--data", folder], env=env)
        seconds = time.perf_counter() - began
        count = json.loads(output)["dataframe"]["rowCount"]
        if counts.setdefault(mz, count) != count:
            sys.exit(f"At m/z {mz}, one search found {counts[mz]} peaks and another {count}.")
        return seconds

    def building() -> float:
        empty(home)
        return wall_time(index, cache_in(home))

    began = time.perf_counter()
    with contextlib.redirect_stdout(None):  # pymzml remarks on each file's instrument.
        paths = sorted(folder.iterdir())
        counts[TARGETS[0]] = sum(1 for path in paths for _ in select_peaks(path, TARGETS[:1]))
    pymzml = time.perf_counter() - began
    without, build = medians(lambda: load_peaks(next(questions[0])), building, rounds=3)
    empty(home)
    measured: Command = [sys.executable, "-c", PEAK_MEMORY, *index]
    mebibytes = float(subprocess.check_output(measured, env=cache_in(home)))
    (indexed,) = medians(lambda: load_peaks(next(questions[1]), cache_in(home)), rounds=9)

    work = f"`load_peaks`, one m/z in {RUNS} runs, with peak indexes"
    yield faster(work, indexed, "without", without, 15)
    yield faster("The same", indexed, "pymzml", pymzml, 150)
    yield at_most("`labport index` on those runs", build, "`load_peaks` without", without, 3)
    yield memory("The same, peak memory", mebibytes, 500)


def gzip_row(file: Path, home: str) -> Row:
    late_scans = itertools.count(18_500, -97)

    def cached() -> float:
        id = scan_id(next(late_scans))
        late = call("get_spectrum", file, f"spectrum_id={id}", "include_peaks=true")
        return sum(wall_time(one, cache_in(home)) for one in (call("summarize_run", file), late))

    ours, gzip = medians(cached, lambda: wall_time(["gzip", "-t", file]), rounds=3)
    work = "`summarize_run`, then one late spectrum, of A gzipped, cached: both processes"
    return at_most(work, ours, "gzip -t", gzip, 1 / 50)


def filling_row(work: str, command: Command, home: str) -> Row:
    def filling() -> float:
        empty(home)
        return wall_time(command, cache_in(home))

    first, off = medians(filling, lambda: wall_time(command))
    return at_most(f"A first {work}, which fills the cache", first, "the cache off", off, 1.3)


def measure() -> Iterator[Row]:
    folder = folder_of_runs()
    a = grown("thermo_faims_dda.mzML", 500, "A.mzML")
    b = grown("agilent_dda.mzML", 500, "B.mzML")
    with tempfile.TemporaryDirectory(dir=INPUTS) as home:
        yield from peak_index_rows(folder, home)
        yield gzip_row(gzipped(a), home)
        for name, file in (("A", a), ("B", b), ("A gzipped", gzipped(a))):
            yield filling_row(f"`summarize_run` on {name}", call("summarize_run", file), home)
        load_runs: Command = [LABPORT, "call", "load_runs", "--json", "--data", folder]
        yield filling_row(f"`load_runs` of {RUNS} runs", load_runs, home)
