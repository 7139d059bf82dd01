"""load_runs, load_peaks and load_chromatograms."""

import gzip
import json
from datetime import UTC, datetime

import pytest
import synthetic as syn
from pyteomics import mzml
from run_loads import read_with_pyteomics, seconds_of

NAME = "parse_filename(file)"


def test_every_column_of_runs_and_spectra(lab, load, tmp_path):
    scan_terms = syn.cv(1000927, 12.5, syn.MILLISECOND) + syn.cv(syn.FAIMS, -45)
    scan_terms += syn.cv(syn.OOK0, 0.9) + syn.cv(syn.DRIFT_TIME, 3.5, syn.MILLISECOND)
    scan_terms += syn.cv(1000512, "FTMS ms2 400@hcd") + syn.cv(syn.SCAN_GROUP, 4)
    scan_terms += syn.scan_windows((110, 200), (300, 900.5))
    first = syn.precursor(400.25, 2, (400, 0.5, 1), spectrumRef="scan=1")
    first = first.replace("</selectedIon>", syn.cv(1000042, 7e5) + "</selectedIon>")
    first = first.replace("</activation>", syn.cv(1000598) + syn.cv(1000045, 28) + "</activation>")
    full = syn.spectrum(
        "scan=2",
        level=2,
        polarity=syn.NEGATIVE,
        more=syn.cv(1000285, 60) + syn.cv(1000504, 300.125) + syn.cv(1000505, 30),
        scans=[syn.scan(1.5, syn.MINUTE, scan_terms), syn.scan(100)],
        precursors=[first, syn.precursor(999)],
    )
    bare = syn.spectrum("scan=3", (), (), level=None, polarity=None, kind=None, scans=[], arrays=[])
    run = syn.document([syn.spectrum("scan=1", time=10), full, bare], [syn.chromatogram("TIC")])
    result = load("load_runs", {"a": run})
    file = f"{tmp_path.name}/a.mzML"
    assert lab.query(f"FROM {result['runs']['tableName']}")["rows"] == [
        {
            "file": file,
            "status": "ok",
            "error": None,
            "size_bytes": str(len(run)),
            "started_at": "2024-03-01 08:30:00+00",
            "instrument": "Synthetic 1",
            "serial_number": "SN1",
            "spectrum_count": "3",
            "ms1_count": "1",
            "ms2_count": "1",
            "chromatogram_count": "1",
            "duration_seconds": 90,
            "warnings": None,
            "run_name": "a",
        }
    ]
    _, second, third = lab.query(f"FROM {result['spectra']['tableName']}")["rows"]
    assert second == {
        "file": file,
        "position": "1",
        "id": "scan=2",
        "ms_level": "2",
        "polarity": "negative",
        "retention_time_seconds": 90,
        "total_ion_current": 60,
        "base_peak_mz": 300.125,
        "base_peak_intensity": 30,
        "injection_time_ms": 12.5,
        "precursor_count": "2",
        "precursor_mz": 400.25,
        "precursor_charge": "2",
        "isolation_lower_mz": 399.5,
        "isolation_upper_mz": 401,
        "faims_voltage": -45,
        "inverse_reduced_mobility": 0.9,
        "drift_time_ms": 3.5,
        "array_length": "3",
        "spectrum_type": "centroid",
        "scan_count": "2",
        "isolation_target_mz": 400,
        "precursor_intensity": 7e5,
        "parent_id": "scan=1",
        "activation": "electron transfer dissociation, beam-type collision-induced dissociation",
        "collision_energy": 28,
        "filter_string": "FTMS ms2 400@hcd",
        "scan_lower_mz": 110,
        "scan_upper_mz": 900.5,
        "scan_group": "4",
    }
    recorded = {key for key, value in third.items() if value is not None}
    assert recorded == {"file", "position", "id", "precursor_count", "array_length", "scan_count"}


def test_start_times_are_in_utc_or_explained(lab, load):
    stamps = {
        "a": "2024-12-31T23:30:00.25-05:30",
        "b": "2024-03-01T09:30:00",
        "c": "2024-02-30T00:00:00Z",
        "d": None,
    }
    result = load("load_runs", {k: syn.document(started=v) for k, v in stamps.items()})
    assert lab.rows_of(result["runs"], "started_at, warnings") == [
        ("2025-01-01 05:00:00.25+00", None),
        ("2024-03-01 09:30:00+00", "The start time names no time zone, and is taken for UTC."),
        (None, 'The start time "2024-02-30T00:00:00Z" is unreadable.'),
        (None, None),
    ]
    assert len(result["warnings"]) == 2


def test_a_corrupt_run_is_a_failed_row_and_every_later_answer_says_so(lab, load):
    run = syn.ordinary_run()
    runs = {"a": run, "cut": run[:-900], "empty": b"", "z__mzML__gz": gzip.compress(run)}
    result = load("load_runs", runs)
    assert lab.rows_of(result["runs"], f"{NAME}, status, spectrum_count, size_bytes") == [
        ("a.mzML", "ok", 6, len(run)),
        ("cut.mzML", "failed", None, len(run) - 900),
        ("empty.mzML", "failed", None, 0),
        ("z.mzML.gz", "ok", 6, len(runs["z__mzML__gz"])),
    ]
    ((cause,),) = lab.rows_of(result["runs"], "error", "WHERE file LIKE '%cut.mzML'")
    assert "cut.mzML" in cause and any(cause in warning for warning in result["warnings"])
    assert (result["file_count"], result["failed_count"]) == (4, 2)
    assert result["spectra"]["truncated"] and "truncated" not in result["runs"]

    lab.query(f"SELECT count(*) FROM {result['spectra']['tableName']}", registerAs="counted")
    assert "cut.mzML" in lab.query("FROM counted")["warnings"][0]
    for tool, arguments in (("load_peaks", {"mz": [101]}), ("load_chromatograms", {})):
        points = load(tool, runs, **arguments)
        assert lab.rows_of(points["dataframe"], "count(DISTINCT file)") == [(2,)]
        assert points["failed_count"] == 2 and "cut.mzML" in points["warnings"][0]


def test_which_files_are_runs(lab, load):
    names = ["b", "a__MZML", "qc 'µ' [1]", "sub/c", "___hidden__mzML", "notes__txt"]
    runs = dict.fromkeys(names, syn.document())

    def found(**arguments):
        return [name for (name,) in lab.rows_of(load("load_runs", runs, **arguments)["runs"], NAME)]

    assert found() == ["a.MZML", "b.mzML", "qc 'µ' [1].mzML"]
    assert found(pattern="[bc]*", recursive=True) == ["b.mzML", "c.mzML"]
    lab.fails("no_runs_found", "load_runs", pattern="none*")
    lab.fails("invalid_arguments", "load_runs", pattern="sub/*")
    lab.fails("file_not_found", "load_runs", directory="absent")
    lab.fails("outside_root", "load_runs", directory="..")


def test_runs_below_that_were_not_read_are_named(open_lab):
    lab = open_lab()
    for name in ("a.mzML", "day2/b.mzML", "2025/may/c.mzML", "notes/d.txt"):
        (lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (lab.folder / name).write_bytes(syn.document())
    (warning,) = lab.call("load_runs")["warnings"]
    assert warning.startswith("day2, 2025/may: ") and "`recursive`" in warning
    assert lab.call("load_runs", recursive=True)["warnings"] == []
    assert lab.call("load_runs", pattern="a*")["warnings"] == []


def test_a_directory_that_cannot_be_searched_is_named(open_lab):
    lab = open_lab()
    (lab.folder / "a.mzML").write_bytes(syn.document())
    (lab.folder / "crowded").mkdir()
    for number in range(20_001):
        (lab.folder / "crowded" / str(number)).hardlink_to(lab.folder / "a.mzML")
    result = lab.call("load_runs", recursive=True)
    assert (result["runs"]["rowCount"], result["runs"]["truncated"]) == (1, True)
    assert result["warnings"][0].startswith("crowded: ")


def test_many_runs_come_in_order_with_progress_and_one_warning(open_lab):
    lab = open_lab(LABPORT_THREADS=4)
    counts = [200 if number == 0 else 1 + number % 5 for number in range(40)]
    for number, count in enumerate(counts):
        run = syn.ordinary_run(count).replace(b"+01:00", b"")
        (lab.folder / f"{number:02}.mzML").write_bytes(run)
    call = {"name": "load_runs", "arguments": {}, "_meta": {"progressToken": "p"}}
    result = lab.result("tools/call", **call)["structuredContent"]
    assert lab.rows_of(result["spectra"], "file, position") == [
        (f"{number:02}.mzML", at) for number, count in enumerate(counts) for at in range(count)
    ]
    (warning,) = result["warnings"]
    assert "04.mzML and 35 more: " in warning
    assert any("reading runs" in json.dumps(message["params"]) for message in lab.others)


def test_a_changed_run_is_read_again(lab, load):
    for count in (2, 4):
        assert load("load_runs", {"a": syn.ordinary_run(count)})["spectra"]["rowCount"] == count


@pytest.mark.parametrize(
    ("tool", "arguments", "key", "count"),
    [
        ("load_runs", {}, "spectra", 6),
        ("load_peaks", {"mz": [101, 103]}, "dataframe", 2),
        ("load_ion_chromatograms", {"mz": [101, 103]}, "dataframe", 6),
        ("load_chromatograms", {}, "dataframe", 3),
        ("load_table", {"file": "a.csv"}, "dataframe", 1),
    ],
)
def test_a_loader_runs_as_a_job(lab, tool, arguments, key, count):
    (lab.folder / "a.mzML").write_bytes(syn.ordinary_run())
    (lab.folder / "a.csv").write_text("a\n1\n")
    started = lab.call("start_job", operation=tool, arguments=arguments)
    job = lab.finished_job(started["job_id"])
    assert lab.rows_of(job["result"][key], "count(*)") == [(count,)]


def test_peaks_are_selected_by_window_level_and_time(lab, load):
    # Out of order, as some converters write them. At 1,000 ppm the window of 1000 is 999 to 1001.
    mz = [1001, 998.999, 999, 500, 1001.001, 1000.75]
    spectra = [
        syn.spectrum(f"scan={n}", mz, [1, 2, 3, 0, 5, 6], level=level, time=time)
        for n, (level, time) in enumerate([(1, 10), (2, 20), (1, 30), (1, None)])
    ]
    runs = {"a": syn.document(spectra)}

    def peaks(columns, **arguments):
        return lab.rows_of(load("load_peaks", runs, **arguments)["dataframe"], columns)

    assert peaks(
        "* EXCLUDE (file, scan_polarity, mobility)", mz=[1001.5, 1000, 1000], ppm=1000, ms_level=2
    ) == [
        (1, 20, 1000, 1001, 1),
        (1, 20, 1001.5, 1001, 1),
        (1, 20, 1000, 999, 3),
        (1, 20, 1001.5, 1001.001, 5),
        (1, 20, 1000, 1000.75, 6),
        (1, 20, 1001.5, 1000.75, 6),
    ]
    assert peaks("position, intensity", mz=[500.004]) == [(0, 0), (2, 0), (3, 0)]
    assert peaks("position", mz=[500.006]) == []
    assert peaks("position", mz=[500], retention_time_max_seconds=10) == [(0,)]
    timed = load("load_peaks", runs, mz=[500], retention_time_min_seconds=30)
    assert lab.rows_of(timed["dataframe"], "position") == [(2,)]
    assert "1 spectra" in timed["warnings"][0] and timed["dataframe"]["truncated"]
    assert "No spectrum" in load("load_peaks", runs, mz=[500], ms_level=3)["warnings"][0]
    for bad in ({"mz": []}, {"mz": [0]}, {"mz": [1], "rt_min": 2, "rt_max": 1}):
        lab.fails("invalid_arguments", "load_peaks", **bad)


def test_whole_spectra_and_ranges_of_mz(lab, load):
    runs = {"a": syn.ordinary_run(3)}

    def peaks(**arguments):
        return lab.rows_of(load("load_peaks", runs, **arguments)["dataframe"], "position, mz")

    second = [(1, 102), (1, 202), (1, 302)]  # An MS2 spectrum.
    assert peaks(ids=["scan=2"]) == peaks(positions=[1, 1]) == second
    assert peaks(positions=[2, 1], mz_min=202, mz_max=302) == [*second[1:], (2, 203)]
    assert peaks(mz_min=101, mz_max=201) == [(0, 101), (0, 201), (2, 103)]
    assert peaks(mz_max=150, ms_level=2) == second[:1]
    assert peaks(mz=[102], tolerance_mz=1) == [(0, 101), (2, 103)]
    whole = load("load_peaks", runs, positions=[1])
    assert lab.rows_of(whole["dataframe"], "DISTINCT target_mz") == [(None,)]
    assert whole["warnings"] == []
    for arguments, warning in [
        ({"ids": ["2"]}, 'Did you mean "scan=2"?'),
        ({"positions": [0, 3]}, "No spectrum is at position 3"),
        ({"positions": [0, 1], "ms_level": 1}, "1 of the spectra asked for"),
    ]:
        assert warning in load("load_peaks", runs, **arguments)["warnings"][0]
    for bad in (
        {},
        {"mz": [101], "ids": ["scan=1"]},
        {"mz": [101], "mz_min": 1},
        {"ids": ["scan=1"], "positions": [0]},
        {"positions": [-1]},
        {"mz_min": 2, "mz_max": 1},
        {"mz": [101], "ppm": 5, "tolerance_mz": 1},
    ):
        lab.fails("invalid_arguments", "load_peaks", **bad)


def test_a_peak_has_its_own_mobility_or_else_that_of_its_scan(lab, load):
    arrays = [syn.array(syn.MZ, [100, 200]), syn.array(syn.INTENSITY, [1, 2])]
    spectra = [
        syn.spectrum("array", arrays=[*arrays, syn.array(1003006, [0.75, 1.25])], length=2),
        syn.spectrum("scan", [200], [1], scans=[syn.scan(1, more=syn.cv(syn.DRIFT_TIME, 3.5))]),
        syn.spectrum("none", [200], [1]),
    ]
    peaks = load("load_peaks", {"a": syn.document(spectra)}, mz=[200])["dataframe"]
    assert lab.rows_of(peaks, "mobility") == [(1.25,), (3.5,), (None,)]


def test_a_run_has_the_name_that_its_sequence_gave_it(lab, load):
    names = ["a__mzML__gz", "b__raw__mzML", "c__1__5__MZML", "sub/d", "e__igz"]
    runs = dict.fromkeys(names, syn.document()) | {"failed": b""}
    handle = load("load_runs", runs, recursive=True)["runs"]
    assert lab.rows_of(handle, "list(run_name)") == [(["a", "b", "c.1.5", "e", "failed", "d"],)]
    assert "warnings" not in lab.query(f"SELECT run_name FROM {handle['tableName']}")


def test_settings_are_the_same_whether_or_not_a_summary_came_first(open_lab):
    """OpenMS writes these two as user parameters of the spectrum."""
    lab = open_lab()
    settings = [("FTMS + p", "1"), ("ITMS + c", "1"), ("FTMS - p", "first")]
    spectra = [
        syn.spectrum(
            f"scan={number}",
            more=syn.element("userParam", name="filter string", value=text)
            + syn.element("userParam", name="preset scan configuration", value=group),
        )
        for number, (text, group) in enumerate(settings)
    ]
    (lab.folder / "a.mzML").write_bytes(syn.document(spectra))
    summary = lab.call("summarize_run", file="a.mzML")
    loaded = lab.call("load_runs")
    assert lab.rows_of(loaded["spectra"], "filter_string, scan_group") == [
        ("FTMS + p", 1),
        ("ITMS + c", 1),
        ("FTMS - p", None),
    ]
    assert "unreadable" in loaded["warnings"][0]
    assert lab.call("summarize_run", file="a.mzML") == summary


def test_chromatograms_are_in_seconds_and_chosen_by_id(lab, load):
    traces = [
        syn.chromatogram("TIC", [0.5, 1], [5, 7], unit=syn.MINUTE),
        syn.chromatogram("SRM 1", [3], [9]),
        syn.chromatogram("no unit", unit=None),
    ]
    runs = {"a": syn.document([], traces)}
    everything = load("load_chromatograms", runs)
    assert lab.rows_of(everything["dataframe"], "id, time_seconds, intensity") == [
        ("TIC", 30, 5),
        ("TIC", 60, 7),
        ("SRM 1", 3, 9),
    ]
    assert "no unit" in everything["warnings"][0] and everything["dataframe"]["truncated"]
    chosen = load("load_chromatograms", runs, ids=["SRM 1", "BPC"])
    assert lab.rows_of(chosen["dataframe"], "id") == [("SRM 1",)]
    assert "BPC" in chosen["warnings"][0]


def test_a_transition_has_its_precursor_and_product(lab, load):
    def transition(id, kind, *targets):
        sides = "".join(
            syn.element(side, syn.element("isolationWindow", syn.cv(1000827, mz)))
            for side, mz in zip(("precursor", "product"), targets, strict=True)
        )
        return syn.chromatogram(id, [1], [1], kind=kind).replace("<binaryD", sides + "<binaryD", 1)

    traces = [transition("a", syn.SRM, 124.1, 51.1), transition("TIC", syn.TIC, 0, 0)]
    points = load("load_chromatograms", {"a": syn.document([], traces)})["dataframe"]
    assert lab.rows_of(points, "kind, precursor_mz, product_mz") == [
        ("srm", 124.1, 51.1),
        ("tic", None, None),
    ]


def test_the_limit_on_one_runs_points(open_lab):
    lab = open_lab(LABPORT_LOAD_MAX_RUN_ROWS=2)
    (lab.folder / "a.mzML").write_bytes(syn.ordinary_run())
    assert lab.call("load_peaks", mz=[101, 103])["dataframe"]["rowCount"] == 2
    assert "a.mzML" in lab.fails("too_many_rows", "load_peaks", mz=[101, 103, 105])
    lab.fails("too_many_rows", "load_chromatograms")
    lab.fails("too_many_rows", "load_ion_chromatograms", mz=[999])
    assert lab.call("dataframe_describe")["tables"][-1]["rowCount"] == 2


def test_the_prompt_keeps_the_users_words_as_words(lab):
    arguments = {"directory": 'a"\nb', "standard_mz": "195.0877"}
    (message,) = lab.result("prompts/get", name="review_batch", arguments=arguments)["messages"]
    text = message["content"]["text"]
    assert json.dumps(arguments["directory"]) in text and "195.0877" in text
    named = {word.strip(".,") for word in text.split() if word.startswith(("load_", "dataframe_"))}
    assert len(named) == 5 and named < set(lab.tools)


class TestPublicRuns:
    @pytest.fixture
    def lab(self, open_lab, corpus):
        return open_lab(data=corpus)

    def test_spectra_and_chromatograms_agree_with_the_recorded_readers(self, lab, corpus):
        files = json.loads((corpus / "expected.json").read_text())["files"]
        columns = "file, position, id, ms_level, retention_time_seconds"
        handle = lab.call("load_runs")["spectra"]
        spectra = {row[:2]: row[2:] for row in lab.rows_of(handle, columns)}
        handle = lab.call("load_chromatograms", pattern="*_srm.*")["dataframe"]
        sums = lab.rows_of(handle, "file, id, count(*), sum(intensity)", "GROUP BY ALL")
        traces = {row[:2]: row[2:] for row in sums}
        for name, run in files.items():
            for s in run.get("spectra", []):
                expected = (s["id"], s["ms_level"], s["rt_seconds"])
                assert spectra[name, s["position"]] == pytest.approx(expected), name
        for name in ("sciex_srm.mzML.gz", "waters_srm.mzML"):
            assert files[name]["chromatograms"]
            for c in files[name]["chromatograms"]:
                expected = (c["array_length"], c["intensity_sum"])
                assert traces[name, c["id"]] == pytest.approx(expected)

    def test_peaks_agree_with_pyteomics(self, lab, corpus):
        targets, ppm = [118.0865, 119.0837, 119.0893, 139.0503, 148.0968], 25
        expected = []
        for path in sorted(corpus.glob("thermo_batch_*")):
            for position, spectrum in enumerate(read_with_pyteomics(path)):
                seconds = seconds_of(spectrum)
                points = zip(spectrum["m/z array"], spectrum["intensity array"], strict=True)
                expected += [
                    (path.name, position, seconds, target, float(mz), float(intensity))
                    for mz, intensity in points
                    for target in targets
                    if abs(float(mz) - target) <= target * ppm / 1e6
                ]
        assert len({row[0] for row in expected}) == 3 and len(expected) > 3000
        handle = lab.call("load_peaks", pattern="thermo_batch_*", mz=targets, ppm=ppm)["dataframe"]
        pages = range(0, handle["rowCount"], 5000)
        rows = [
            lab.rows_of(handle, "* EXCLUDE (scan_polarity, mobility)", f"LIMIT 5000 OFFSET {first}")
            for first in pages
        ]
        assert sum(rows, []) == expected

    @pytest.mark.parametrize(
        "name",
        ["thermo_faims_dda.mzML", "thermo_ltqft_dda.mzML.gz", "thermo_ms3.mzML", "sciex_dda.mzML"],
    )
    def test_acquisition_settings_agree_with_pyteomics(self, lab, corpus, name):
        expected = []
        for spectrum in read_with_pyteomics(corpus / name):
            scan = spectrum["scanList"]["scan"][0]
            (window,) = scan["scanWindowList"]["scanWindow"]
            precursor = spectrum.get("precursorList", {"precursor": [{}]})["precursor"][0]
            ion = precursor.get("selectedIonList", {"selectedIon": [{}]})["selectedIon"][0]
            activation = precursor.get("activation", {})
            group = (spectrum | scan).get("preset scan configuration")
            expected.append(
                {
                    "isolation_target_mz": precursor.get("isolationWindow", {}).get(
                        "isolation window target m/z"
                    ),
                    "precursor_intensity": ion.get("peak intensity"),
                    "parent_id": precursor.get("spectrumRef"),
                    "activation": next((key for key in activation if "dissociation" in key), None),
                    "collision_energy": activation.get("collision energy"),
                    "filter_string": (spectrum | scan).get("filter string"),
                    "scan_lower_mz": window["scan window lower limit"],
                    "scan_upper_mz": window["scan window upper limit"],
                    "scan_group": group and int(group),
                }
            )
        handle = lab.call("load_runs", pattern=name)["spectra"]
        assert lab.rows_of(handle, ", ".join(expected[0])) == [tuple(e.values()) for e in expected]

    @pytest.mark.parametrize(
        ("name", "array"),
        [
            ("bruker_dia_pasef.mzML", "mean inverse reduced ion mobility array"),
            ("openms_mobility_nonstandard.mzML", "Ion Mobility"),
        ],
    )
    def test_a_whole_spectrum_and_its_mobilities_agree_with_pyteomics(
        self, lab, corpus, name, array
    ):
        spectrum = read_with_pyteomics(corpus / name)[1]
        arrays = [spectrum[key].tolist() for key in ("m/z array", "intensity array", array)]
        handle = lab.call("load_peaks", pattern=name, ids=[spectrum["id"]])["dataframe"]
        assert handle["rowCount"] == len(arrays[0]) > 0
        rows = lab.rows_of(handle, "mz, intensity, mobility", "LIMIT 5000")
        assert rows == list(zip(*arrays, strict=True))[:5000]

    def test_transitions_agree_with_pyteomics(self, lab, corpus):
        def target(trace, side):
            (one,) = trace.get(side, [{"isolationWindow": {}}])
            return one["isolationWindow"].get("isolation window target m/z")

        with mzml.MzML(str(corpus / "waters_srm.mzML"), use_index=False) as reader:
            expected = [
                (c["id"], "srm" if "precursor" in c else "tic", c["intensity array"].size)
                + (target(c, "precursor"), target(c, "product"), "number of detector counts")
                for c in reader.iterfind("chromatogram")
            ]
        handle = lab.call("load_chromatograms", pattern="waters_srm*")["dataframe"]
        columns = "id, kind, count(*), precursor_mz, product_mz, unit"
        assert lab.rows_of(handle, columns, "GROUP BY ALL ORDER BY min(position)") == expected

    def test_instruments_and_start_times_agree_with_pyteomics(self, lab, corpus):
        handle = lab.call("load_runs", pattern="thermo_[gq]*")["runs"]
        runs = lab.rows_of(handle, "file, instrument, serial_number, epoch(started_at)")
        assert len(runs) == 2
        for name, model, serial, started in runs:
            with mzml.MzML(str(corpus / name), use_index=False) as reader:
                instrument = next(reader.iterfind("instrumentConfiguration"))
                reader.reset()
                stamp = next(reader.iterfind("run", recursive=False))["startTimeStamp"]
            assert instrument[model] == "" and str(instrument["instrument serial number"]) == serial
            assert datetime.fromtimestamp(started, UTC) == datetime.fromisoformat(stamp)
