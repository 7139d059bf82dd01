"""Runs with every oddity that an index must keep, and all that a server says about runs."""

import gzip
import random
import re
from pathlib import Path

import synthetic as s
from encoders import NONE, encode

MOBILITY_ARRAY = 1003006
IONS = [150.5, 300.25, 300.251, 720.125]


def awkward_spectrum(rng, number):
    mz = [rng.choice(IONS) if rng.random() < 0.1 else rng.uniform(100, 900) for _ in range(150)]
    intensity = [10 ** rng.uniform(-3, 12) for _ in mz]  # So that the order of a sum shows.
    if number % 3:
        mz.sort()
    arrays = [s.array(s.MZ, mz), s.array(s.INTENSITY, intensity, "float64")]
    match number % 10:
        case 1:
            arrays.append(s.array(MOBILITY_ARRAY, [rng.random() for _ in mz]))
        case 3:  # Only load_peaks reads mobilities, and so only it leaves this one out.
            arrays.append(s.array(MOBILITY_ARRAY, [1.0], arrayLength=1))
        case 4:
            arrays[1] = s.array(s.INTENSITY, intensity[1:])
        case 5:  # It states no compression.
            terms = s.cv(s.DTYPES["float64"]) + s.cv(s.MZ)
            arrays[0] = s.stored_array(encode(mz, "float64", NONE), terms)
        case 7:
            mz, arrays = [], []
    is_ms2 = number % 4 == 0
    settings = s.cv(s.SCAN_GROUP, number % 2) + s.cv(1000512, f"FTMS {number}")
    return s.spectrum(
        f"scan={number % 37}",
        mz,
        arrays=arrays,
        level=2 if is_ms2 else 1,
        polarity=rng.choice([s.POSITIVE, s.NEGATIVE, None]),
        more=s.group_ref("shared"),
        scans=[s.scan(number, None, settings + s.scan_windows((100, "high" if is_ms2 else 900)))],
        precursors=[s.precursor(400 + number, 2, (400, 0.5, 1))] if is_ms2 else [],
    )


def write_awkward_runs(folder):
    rng = random.Random(1)
    spectra = [awkward_spectrum(rng, number) for number in range(40)]
    groups = {"shared": s.cv(1000285, 7)}
    awkward = s.document(spectra, [s.chromatogram("TIC")], groups=groups, model="a\t<b> é")
    files = {
        "awkward.mzML": s.indexed(awkward.replace(b'count="40"', b'count="41"')),
        "packed.mzML.gz": gzip.compress(awkward),
        "wide.mzML": s.ordinary_run().decode().encode("utf-16"),
        "empty.mzML": s.document(),
    }
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return sorted(files)


def loads(ions):
    """Calls of the loaders, as (tool, arguments)."""
    return [
        ("load_runs", {}),
        ("load_peaks", {"mz": ions, "ppm": 20}),
        ("load_peaks", {"mz": ions[:2], "tolerance_mz": 1, "ms_level": 2, "polarity": "positive"}),
        ("load_peaks", {"mz_min": 300, "mz_max": 310, "retention_time_max_seconds": 25}),
        ("load_ion_chromatograms", {"mz": ions, "tolerance_mz": 2}),
        ("load_ion_chromatograms", {}),
    ]


def loaded(lab, tool, **arguments):
    """A load's warnings, and of each table the size and a digest of its rows in their order."""
    result = lab.call(tool, **arguments)
    digest = "count(*), md5(string_agg(t::VARCHAR, '|' ORDER BY n))"
    tables = [
        lab.rows(f"SELECT {digest} FROM (SELECT row_number() OVER () n, t FROM {name} t)")
        for name in (one["tableName"] for one in result.values() if isinstance(one, dict))
    ]
    return tables, result["warnings"], result.get("incomplete"), result["failed_count"]


def described(lab, name):
    sections = lab.tools["get_metadata"]["inputSchema"]["properties"]["section"]["enum"]
    calls = [("get_metadata", {"section": section}) for section in sections]
    calls += [(tool, {}) for tool in ("summarize_run", "inspect_file", "list_chromatograms")]
    calls += [
        ("find_spectra", {"include_structure": True, "start_index": 2, "limit": 3}),
        ("get_spectrum", {"spectrum_id": "scan=2", "include_peaks": True}),
    ]
    return [lab.call_raw(tool, file=name, **arguments) for tool, arguments in calls]


def entries(home, kind="*"):
    return sorted(Path(home, "labport").glob(f"{kind}-*.index"))


def identities(home):
    """Each entry ends with a random number, so one that is built again differs."""
    return {path.name: path.read_bytes()[-40:] for path in entries(home)}


def bytes_read(server):
    counters = Path(f"/proc/{server.process.pid}/io").read_text()
    return int(re.search(r"rchar: (\d+)", counters)[1])
