"""The sums of load_ion_chromatograms, as a careful user of pymzml would make them."""

from pathlib import Path

import numpy as np
import pymzml
from numpy.typing import NDArray

from bench.peer_peaks import PPM


def tall_peaks(path: Path, count: int) -> list[float]:
    """The m/z of the tallest peaks of a run's first MS1 spectrum, at most one to a unit of m/z."""
    with pymzml.run.Reader(str(path), obo_version="4.1.79") as run:
        spectrum = next(one for one in run if one.ms_level == 1)
        by_unit: dict[int, float] = {}
        for at in np.argsort(spectrum.i)[::-1]:
            by_unit.setdefault(round(spectrum.mz[at]), round(float(spectrum.mz[at]), 4))
    return sorted(list(by_unit.values())[:count])


def ion_chromatograms(path: Path, targets: list[float]) -> NDArray[np.float64]:
    """A row for each MS1 spectrum: its time, then each target's sum. It decodes no others."""
    centres = np.array(targets)
    tolerances = centres * PPM / 1e6
    rows = []
    # Naming a vocabulary that pymzml ships keeps it from looking for one online.
    with pymzml.run.Reader(str(path), obo_version="4.1.79") as run:
        for spectrum in run:
            if spectrum.ms_level != 1:
                continue
            totals = np.concatenate(([0], np.cumsum(spectrum.i, dtype=np.float64)))
            starts = np.searchsorted(spectrum.mz, centres - tolerances, "left")
            ends = np.searchsorted(spectrum.mz, centres + tolerances, "right")
            rows.append(np.append(spectrum.scan_time_in_minutes(), totals[ends] - totals[starts]))
    return np.array(rows)
