"""The page, in Chromium. Each scenario is a script in ui/bench, which prints what it measured."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from bench.measure import BASELINE, LABPORT, REPOSITORY, Row, at_most, duration, medians, memory
from bench.table_catalogue import grown_catalogue
from bench.table_mzml import start_seconds
from bench.table_workspace import RUNS, folder_of_runs

ROWS = 5_000_000


def scenario(name: str, *arguments: str | Path) -> Any:
    command = ["node", REPOSITORY / "ui" / "bench" / f"{name}.ts", *arguments]
    env = os.environ | {"LABPORT_BUILD": str(LABPORT.parent)}
    return json.loads(subprocess.check_output(list(map(str, command)), env=env))


def transfer(work: str, sent: int, most: int, whole: bool = True) -> Row:
    size = f"{sent / 1000:,.0f} kB"
    measured = size if whole else f"{size}, and detail was lost"
    return Row(work, size, "", measured, f"≤ {most / 1000:,.0f} kB", met=sent <= most and whole)


def facet_row() -> Row:
    found = scenario("facet", f"--catalogue=laml={grown_catalogue()}")
    page, calls = found["page_ms"] / 1000, found["calls_ms"] / 1000
    allowed = 2 * calls + 0.1
    return Row(
        "From a click on a facet of 200,000 cases to all counts repainted",
        duration(page),
        f"its tool calls alone: {duration(calls)}",
        duration(page),
        f"≤ 2 × the calls + 100 ms, or {duration(allowed)}",
        met=page <= allowed,
    )


def overlay_rows() -> Iterator[Row]:
    found = scenario("overlay", "--data", folder_of_runs())
    for key, work in (("runs", f"Overlaying {RUNS} runs"), ("line", "A line of a million points")):
        drawn = found[key]
        whole = drawn["spike_kept"] and drawn["zoom_has_detail"]
        yield transfer(
            f"{work}, with spikes kept and detail on zoom", drawn["bytes"], 2 * 10**6, whole
        )


def start_rows(baseline: str) -> Iterator[Row]:
    folder = folder_of_runs()
    for command, flag in (("mzml", "--root"), ("serve", "--data")):
        trials = (
            partial(start_seconds, [one, command, flag, folder]) for one in (LABPORT, baseline)
        )
        # An earlier program may not know the setting, and would spend time on a warning.
        with mock.patch.dict(os.environ):
            del os.environ["LABPORT_CACHE_BYTES"]
            ours, theirs = medians(*trials, rounds=151)
        yield at_most(f"Start-up of `labport {command}`", ours, "the baseline", theirs, 1.15)


def measure() -> Iterator[Row]:
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("The page's benchmarks need Chromium on PATH.")
    first = scenario("first-view", "--demo")
    yield transfer("What Home downloads, its answers included", first["home"], 600_000)
    largest = max(first, key=first.get)
    work = f"The same for the largest view that a link can open, {largest.title()}"
    yield transfer(work, first[largest], 600_000)
    yield facet_row()
    yield from overlay_rows()
    table = scenario("long-table", str(ROWS))
    work = (
        f"JavaScript heap, scrolling to the end of {ROWS:,} rows and sorting them "
        f"(which took {duration(table['sort_seconds'])})"
    )
    yield memory(work, table["heap_bytes"] / 2**20, 200)
    if BASELINE:
        yield from start_rows(BASELINE)
