"""Filters, paging, inventories and the header."""

import pytest
from encoders import NONE
from synthetic import (
    DRIFT_TIME,
    FAIMS,
    MZ,
    NEGATIVE,
    OOK0,
    PROFILE,
    array,
    chromatogram,
    cv,
    document,
    element,
    ordinary_run,
    precursor,
    scan,
    spectrum,
)


def fragments(id, *precursors, time=None):
    return spectrum(id, level=2, time=time, precursors=precursors)


MIXED = document(
    [
        spectrum("survey", time=10, kind=PROFILE, more=cv(FAIMS, -45)),
        fragments("window", precursor(900, 2, (500, 1, 2)), time=12),
        fragments("half window", precursor(600, window=(500, None, 2)), time=11),
        fragments("two", precursor(window=(300, 1, 1)), precursor(700)),
        fragments("open", precursor(800, window=(500, 400, 400), more=cv(1003159)), time=50),
        spectrum(
            "frame",
            polarity=NEGATIVE,
            scans=[scan(55, more=cv(OOK0, 0.8)), scan(70, more=cv(OOK0, 1.2) + cv(FAIMS, 30))],
        ),
        spectrum("drift", [], [], scans=[scan(56, more=cv(DRIFT_TIME, 0.8, "UO:0000028"))]),
        spectrum(
            "bare",
            level=None,
            polarity=None,
            kind=None,
            scans=[],
            arrays=[array(MZ, [1], codec=NONE), array(1003006, [1], codec=NONE)],
            length=1,
        ),
    ],
    [chromatogram("TIC")],
)

SELECTIONS = [
    ({"ms_level": 1}, ["survey", "frame", "drift"]),
    ({"ms_level": 3}, []),
    ({"polarity": "negative"}, ["frame"]),
    ({"spectrum_type": "profile"}, ["survey"]),
    ({"retention_time_max_seconds": 11}, ["survey", "half window"]),
    ({"retention_time_min_seconds": 70}, ["frame"]),
    ({"retention_time_min_seconds": 60, "retention_time_max_seconds": 65}, []),
    ({"rt_min": 11, "rt_max": 12}, ["window", "half window"]),
    ({"precursor_mz_min": 502, "precursor_mz_max": 502}, ["window"]),
    ({"precursor_mz_max": 499}, ["window", "two"]),
    ({"precursor_mz_min": 502.01, "precursor_mz_max": 700}, ["half window", "two"]),
    ({"precursor_mz_min": 800}, ["open"]),
    ({"mobility_type": "inverse_reduced"}, ["frame"]),
    ({"mobility_type": "ook0", "mobility_min": 1, "mobility_max": 1.2}, ["frame"]),
    ({"mobility_type": "inverse_reduced", "ion_mobility_min": 0.9, "ion_mobility_max": 1}, []),
    ({"mobility_type": "drift_time", "ion_mobility_max": 0.8}, ["drift"]),
    ({"faims_voltage_max": -45}, ["survey"]),
    ({"faims_voltage_min": 0}, ["frame"]),
    ({"ms_level": 2, "polarity": "positive", "retention_time_min_seconds": 12}, ["window", "open"]),
]


def test_each_criterion_selects_what_it_should(serve_run):
    run = serve_run(MIXED)
    assert [(criteria, run.ids(**criteria)) for criteria, _ in SELECTIONS] == SELECTIONS


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"retention_time_min_seconds": 2, "retention_time_max_seconds": 1}, "reversed"),
        ({"precursor_mz_min": -1}, "precursor_mz_min"),
        ({"precursor_mz_max": "NaN"}, "precursor_mz_max"),
        ({"ion_mobility_min": 1}, "mobility_type"),
        ({"ms_level": 0}, "ms_level"),
        ({"ms_level": 1.5}, "ms_level"),
        ({"limit": 101}, "100"),
        ({"polarity": "both"}, "negative"),
        ({"mslevel": 2}, 'Did you mean "ms_level"'),
        ({"rt_min": 1, "retention_time_min_seconds": 2}, "rt_min"),
    ],
)
def test_a_bad_criterion_is_named(serve_run, arguments, cause):
    assert cause in serve_run(MIXED).fails("invalid_arguments", "find_spectra", **arguments)


def test_arguments_as_sloppy_hosts_send_them(serve_run):
    run = serve_run(MIXED)
    sloppy = {"ms_level": "1", "polarity": "", "precursor_mz_min": "null", "spectrum_type": None}
    assert run.ids(**sloppy, expected_revision="") == ["survey", "frame", "drift"]
    assert run.data("get_spectra", spectrum_ids='["two"]')["spectra"][0]["id"] == "two"


def test_a_page_without_matches_still_leads_on(serve_run):
    pages = serve_run(MIXED).pages("find_spectra", polarity="negative", scan_limit=3)
    assert [(len(p["spectra"]), p["scanned"], p["next_index"], p["exhausted"]) for p in pages] == [
        (0, 3, 3, False),
        (1, 3, 6, False),
        (0, 2, None, True),
    ]


def test_a_page_too_large_for_a_result_is_shortened_and_nothing_is_lost(serve_run):
    run = serve_run(ordinary_run(30), env={"LABPORT_MAX_RESULT_BYTES": 20_000})
    pages = list(run.pages("find_spectra", include_structure=True, limit=100))
    assert len(pages) > 3
    assert [row["position"] for page in pages for row in page["spectra"]] == list(range(30))
    run.fails("result_too_large", "get_spectra", spectrum_ids=[f"scan={n}" for n in range(1, 21)])


def test_a_row_is_compact_unless_asked(serve_run):
    run = serve_run(MIXED.replace(b'index="1"', b'index="41"'))
    assert run.rows()[1] == {
        "position": 1,
        "id": "window",
        "index": 41,
        "ms_level": 2,
        "polarity": "positive",
        "spectrum_type": "centroid",
        "default_array_length": 3,
        "retention_times_seconds": [12],
        "rt": 12,
        "precursor_mz": 900,
        "precursor_charge": 2,
        "isolation_mz_range": [499, 502],
        "ook0": None,
    }
    whole = run.data("get_spectrum", spectrum_id="window")
    assert whole.pop("peaks") is None
    assert run.rows(include_structure=True)[1] == run.rows()[1] | whole


def test_a_batch_keeps_the_order_asked_for_and_names_what_is_missing(serve_run):
    run = serve_run(MIXED)
    batch = run.data("get_spectra", spectrum_ids=["frame", "nowhere", "window"])
    frame, window = batch["spectra"]
    assert batch["missing_ids"] == ["nowhere"]
    assert [one["inverse_reduced_ion_mobility"] for one in frame["scans"]] == [0.8, 1.2]
    assert [one["faims_compensation_voltage"] for one in frame["scans"]] == [None, 30]
    assert [term["value"] for term in window["precursors"][0]["selected_ions"][0]] == ["900", "2"]
    assert [(a["type"], a["encoding"], a["compression"]) for a in window["arrays"]] == [
        ("MS:1000514", "MS:1000523", "MS:1000574"),
        ("MS:1000515", "MS:1000521", "MS:1000574"),
    ]
    for ids in ([], ["two", "two"], list("abcdefghijklmnopqrstu")):
        run.fails("invalid_arguments", "get_spectra", spectrum_ids=ids)


def test_the_inventory(serve_run):
    summary = serve_run(MIXED).data("summarize_run")
    windows = [tuple(window.values()) for window in summary.pop("isolation_windows")]
    assert windows == [(300, 1, 1), (500, None, 2), (500, 1, 2), (500, 400, 400)]
    assert summary | {"scope": ""} == {
        "spectrum_count": 8,
        "chromatogram_count": 1,
        "ms_levels": {"1": 3, "2": 4, "missing": 1},
        "polarities": {"positive": 6, "negative": 1, "missing": 1},
        "spectrum_types": {"centroid": 6, "profile": 1, "missing": 1},
        "array_types": {"MS:1000514": 8, "MS:1000515": 7, "MS:1003006": 1},
        "compressions": {"MS:1000574": 14, "MS:1000576": 2},
        "empty_spectra_declared": 1,
        "missing_retention_time": 2,
        "spectra_with_multiple_scans": 1,
        "retention_time_min_seconds": 10,
        "retention_time_max_seconds": 70,
        "retention_time_span_seconds": 60,
        "first_scan_time_regressions": 1,
        "largest_adjacent_first_scan_gap_seconds": 5,  # Not 39: "two" has no time.
        "declared_array_length_min": 0,
        "declared_array_length_max": 3,
        "spectra_with_ion_mobility": 3,
        "isolation_windows_truncated": False,
        "binary_arrays_decoded": False,
        "mass_spectra_only": None,
        "scope": "",
    }


def test_an_empty_run_has_no_figures_instead_of_zeros(serve_run):
    summary = serve_run(document()).data("summarize_run")
    assert (summary["spectrum_count"], summary["retention_time_span_seconds"]) == (0, None)


@pytest.mark.parametrize("count", [100, 101])
def test_long_lists_say_that_they_are_cut(serve_run, count):
    spectra = [fragments(n, precursor(window=(900 - n, 1, 1))) for n in range(count)]
    run = serve_run(document(spectra, [chromatogram(n) for n in range(count)]))
    summary, inspection = run.data("summarize_run"), run.data("inspect_file")
    assert [w["target_mz"] for w in summary["isolation_windows"]] == list(range(801, 901))
    assert inspection["chromatogram_ids"] == [str(n) for n in range(100)]
    assert summary["isolation_windows_truncated"] == (count > 100)
    assert inspection["chromatogram_ids_truncated"] == (count > 100)


def test_a_comparison_lists_only_what_differs(serve_files):
    other = ordinary_run().replace(b"SN1", b"SN2").replace(b"MS:1000130", b"MS:1000129", 1)
    server = serve_files({"a.mzML": ordinary_run(), "b.mzML": ordinary_run(), "c.mzML": other})
    assert server.call("compare_runs", files=["a.mzML", "b.mzML"])["differences"] == {}
    differences = server.call("compare_runs", files=["c.mzML", "a.mzML"])["differences"]
    assert set(differences) == {"instruments", "polarities"}
    assert differences["polarities"] == [{"negative": 1, "positive": 5}, {"positive": 6}]
    for files in (["a.mzML"], ["a.mzML", "./a.mzML"]):
        server.fails("invalid_arguments", "compare_runs", files=files)


def test_every_header_section(serve_run):
    run = serve_run(
        document([spectrum("s")], [chromatogram("c")], groups={"g": element("userParam", name="u")})
    )

    def items(section):
        pages = run.pages("get_metadata", section=section, limit=1)
        return [item for page in pages for item in page["items"]]

    ids = {
        "instruments": ["IC1"],
        "software": ["writer"],
        "samples": ["s1", "s2"],
        "processing": ["conversion"],
        "scan_settings": ["settings"],
        "parameter_groups": ["g"],
    }
    assert {name: [item["attributes"]["id"] for item in items(name)] for name in ids} == ids
    assert items("run")[0]["attributes"]["startTimeStamp"] == "2024-03-01T09:30:00+01:00"
    assert items("vocabularies") == [
        {"id": "MS", "full_name": "PSI-MS", "version": "4", "uri": "u:ms"}
    ]
    assert "file:///data" in str(items("file_description"))
    defaults = {"count": "1", "defaultDataProcessingRef": "conversion"}
    assert items("record_lists") == [
        {"tag": tag, "attributes": defaults} for tag in ("spectrumList", "chromatogramList")
    ]
    inspection = run.data("inspect_file")
    assert (inspection["mzml_id"], inspection["mzml_version"]) == ("synthetic", "1.1.0")
    assert inspection["instruments"][0]["analyzers"][0][0]["accession"] == "MS:1000484"
    assert inspection["software"][0]["version"] == "3.1"


def test_a_spectrum_by_position_alone_and_its_tallest_peaks(serve_run):
    spectra = [spectrum("a"), spectrum("b", [10, 20, 30, 40], [5, 9, 5, 7])]
    run = serve_run(document(spectra))

    def tallest(count, **bounds):
        return run.data("get_spectrum", position=1, tallest=count, **bounds)["peaks"]["points"]

    assert run.data("get_spectrum", position=1) == run.data("get_spectrum", spectrum_id="b")
    assert tallest(3) == [[20, 9], [40, 7], [10, 5]]
    assert tallest(9, mz_min=30) == [[40, 7], [30, 5]]
    assert "has 2" in run.fails("record_not_found", "get_spectrum", position=2)
    run.fails("record_not_found", "get_spectrum", position=0, spectrum_id="b")
    run.fails("invalid_arguments", "get_spectrum")
    run.fails("invalid_arguments", "get_spectrum", position=1, tallest=1, start_index=1)
