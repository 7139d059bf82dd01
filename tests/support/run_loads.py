"""Loading runs that a test has written, and reading public ones with pyteomics."""

import gzip

import pytest


@pytest.fixture
def load(lab, tmp_path):
    """Calls a loader on {name: bytes}, in a folder of the test's own. `__` in a name is a dot."""

    def load_runs(tool, runs, **arguments):
        for name, content in runs.items():
            file = name.replace("__", ".") if "__" in name else f"{name}.mzML"
            path = lab.folder / tmp_path.name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return lab.call(tool, directory=tmp_path.name, **arguments)

    return load_runs


def read_with_pyteomics(path):
    from pyteomics import mzml  # It takes seconds, and conftest.py imports this file.

    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rb") as file, mzml.MzML(file, use_index=False) as reader:
        return list(reader)


def seconds_of(spectrum):
    time = spectrum["scanList"]["scan"][0]["scan start time"]
    return float(time) * {"second": 1, "minute": 60}[time.unit_info]
