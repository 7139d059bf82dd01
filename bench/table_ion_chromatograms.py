"""Ion chromatograms of many targets in a folder of runs."""

import contextlib
import sys
import time
from collections.abc import Iterator

import numpy as np

from bench.measure import Row, at_most, faster, medians
from bench.peer_ion_chromatograms import ion_chromatograms, tall_peaks
from bench.peer_peaks import PPM, TARGETS
from bench.table_workspace import RUNS, folder_of_runs, serve

TARGET_COUNT = 100


def measure() -> Iterator[Row]:
    folder = folder_of_runs()
    paths = sorted(folder.iterdir())
    with contextlib.redirect_stdout(None):  # pymzml remarks on each file's instrument.
        targets = tall_peaks(paths[0], TARGET_COUNT)
        began = time.perf_counter()
        expected = np.vstack([ion_chromatograms(path, targets) for path in paths])[:, 1:]
        theirs = time.perf_counter() - began

    def chromatograms() -> float:
        with serve(folder) as server:
            seconds = server.call_time("load_ion_chromatograms", mz=targets, ppm=PPM, name="t")
            sql = "SELECT count(*) AS n, fsum(intensity) AS total FROM t GROUP BY target_mz"
            rows = server.call("dataframe_query", sql=f"{sql} ORDER BY target_mz", rowLimit=1000)
        counts = [int(row["n"]) for row in rows["rows"]]
        totals = [row["total"] for row in rows["rows"]]
        if counts != [len(expected)] * TARGET_COUNT or not np.allclose(
            totals, expected.sum(axis=0), rtol=1e-9
        ):
            sys.exit("labport's ion chromatograms are not pymzml's.")
        return seconds

    def peaks() -> float:
        with serve(folder) as server:
            return server.call_time("load_peaks", mz=TARGETS, ppm=PPM)

    ours, few_peaks = medians(chromatograms, peaks, rounds=3)
    work = (
        f"`load_ion_chromatograms`, {TARGET_COUNT} targets in {RUNS} runs, {expected.size:,} rows, "
        "first call of a server"
    )
    yield at_most(work, ours, f"`load_peaks`, {len(TARGETS)} targets", few_peaks, 1.5)
    yield faster("The same", ours, "pymzml", theirs, 8)
