"""The selection of load_peaks, as a careful user of pymzml would write it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pymzml

PPM = 10
TARGETS = [
    396.2247,
    403.2296,
    420.7331,
    454.7281,
    480.2444,
    512.7378,
    546.74,
    574.2665,
    595.7825,
    682.3338,
]


def select_peaks(path: Path, wanted: list[float] = TARGETS) -> Iterator[tuple[float, float, float]]:
    """The time, m/z and intensity of each MS1 peak in a window. It decodes no other spectra."""
    targets = np.array(wanted)
    tolerances = targets * PPM / 1e6
    # Naming a vocabulary that pymzml ships keeps it from looking for one online.
    with pymzml.run.Reader(str(path), obo_version="4.1.79") as run:
        for spectrum in run:
            if spectrum.ms_level != 1:
                continue
            mz = spectrum.mz
            starts = np.searchsorted(mz, targets - tolerances, "left")
            ends = np.searchsorted(mz, targets + tolerances, "right")
            for start, end in zip(starts, ends, strict=True):
                for at in range(start, end):
                    yield spectrum.scan_time_in_minutes(), float(mz[at]), float(spectrum.i[at])
