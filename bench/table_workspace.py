"""The workspace: loading a folder of runs, and a query on a dataframe."""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb

from bench.measure import (
    INPUTS,
    LABPORT,
    Row,
    StdioServer,
    at_most,
    duration,
    faster,
    grown,
    medians,
    memory,
    wall_time,
)
from bench.peer_peaks import PPM, TARGETS, select_peaks

RUNS = 200
TABLE = "SELECT range AS id, 'g' || range % 50 AS name, sin(range) AS value FROM range(50000)"
GROUP_BY = "SELECT name, count(*) AS n, avg(value) AS mean FROM t GROUP BY name ORDER BY name"
ENDLESS = "SELECT sum(hash(a.range + b.range)) FROM range(100000000) a, range(100000000) b"


def folder_of_runs() -> Path:
    """Copies, not links, so that no two share a cached index or cached pages."""
    source = grown("thermo_faims_dda.mzML", 10, "faims_10.mzML")
    folder = INPUTS / "batch"
    folder.mkdir(exist_ok=True)
    for number in range(RUNS):
        path = folder / f"run_{number:03}.mzML"
        if not path.exists() or path.stat().st_size != source.stat().st_size:
            shutil.copyfile(source, path)
    return folder


def serve(folder: Path) -> StdioServer:
    return StdioServer([LABPORT, "serve", "--data", folder])


def workers_of(server: StdioServer) -> list[str]:
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return [pid for path in lists for pid in path.read_text().split()]


def peak_with_workers(server: StdioServer) -> float:
    """The sum of each process's own peak, in MiB."""
    workers = workers_of(server)
    assert workers
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in workers)
    kibibytes = sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses)
    return server.peak_mebibytes() + kibibytes / 1024


def load_runs(folder: Path) -> Iterator[Row]:
    peaks = []

    def ours() -> float:
        with serve(folder) as server:
            began = time.perf_counter()
            result = server.call("load_runs")
            seconds = time.perf_counter() - began
            assert (result["file_count"], result["failed_count"]) == (RUNS, 0)
            peaks.append(peak_with_workers(server))
            return seconds

    count_lines = ["wc", "-l", *map(str, sorted(folder.iterdir()))]
    cold, theirs = medians(ours, lambda: wall_time(count_lines))
    work = f"`load_runs`, {RUNS} runs of 10 MB, first call of a server"
    yield at_most(work, cold, "`wc -l`", theirs, 3)
    yield memory("The same, server and workers", max(peaks), 400)


def load_peaks(folder: Path) -> Iterator[Row]:
    began = time.perf_counter()
    with contextlib.redirect_stdout(None):  # pymzml remarks on each file's instrument.
        expected = [peak for path in sorted(folder.iterdir()) for peak in select_peaks(path)]
    theirs = time.perf_counter() - began

    def ours() -> float:
        with serve(folder) as server:
            began = time.perf_counter()
            name = server.call("load_peaks", mz=TARGETS, ppm=PPM)["dataframe"]["tableName"]
            seconds = time.perf_counter() - began
            sql = f"SELECT count(*) AS n, fsum(intensity) AS total FROM {name}"
            (found,) = server.call("dataframe_query", sql=sql)["rows"]
        total = sum(intensity for *_, intensity in expected)
        if int(found["n"]) != len(expected) or abs(found["total"] / total - 1) > 1e-9:
            sys.exit(f"labport found {found}; pymzml {len(expected)} peaks that sum to {total}.")
        return seconds

    (cold,) = medians(ours, rounds=3)
    work = f"`load_peaks`, {len(TARGETS)} targets, {len(expected):,} peaks, first call of a server"
    yield faster(work, cold, "pymzml", theirs, 8)


def group_by() -> Row:
    bare = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
    bare.execute(f"CREATE TABLE t AS {TABLE}")

    def theirs() -> float:
        began = time.perf_counter()
        bare.execute(GROUP_BY).fetchall()
        return time.perf_counter() - began

    with serve(INPUTS) as server:
        server.call("dataframe_query", sql=TABLE, registerAs="t", preview=1)
        assert server.call("dataframe_query", sql=GROUP_BY)["rowCount"] == 50
        times = medians(
            lambda: server.call_time("dataframe_query", sql=GROUP_BY), theirs, rounds=201
        )
    work = "GROUP BY on 50,000 rows, warm, whole MCP call"
    return at_most(work, times[0], f"DuckDB {duckdb.__version__}, in memory", times[1], 3)


def cancellation() -> Row:
    def trial() -> float:
        with serve(INPUTS) as server:
            call = {"name": "dataframe_query", "arguments": {"sql": ENDLESS}}
            server.send(id=2, method="tools/call", params=call)
            time.sleep(0.5)
            (worker,) = workers_of(server)
            began = time.perf_counter()
            server.send(method="notifications/cancelled", params={"requestId": 2})
            while Path(f"/proc/{worker}").exists():
                time.sleep(0.001)
            return time.perf_counter() - began

    (seconds,) = medians(trial, rounds=3)
    took = duration(seconds)
    return Row("From a cancel to the end of its query", took, "", took, "≤ 1 s", met=seconds <= 1)


def measure() -> Iterator[Row]:
    folder = folder_of_runs()
    yield from load_runs(folder)
    yield group_by()
    yield cancellation()
    yield from load_peaks(folder)
