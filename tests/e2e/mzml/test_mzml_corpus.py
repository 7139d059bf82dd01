"""Public files, against the values that other readers got from them."""

import json
import math

import pytest
from cached_runs import identities
from harness import SHARED
from harness import run as shell
from runs import Run

EXPECTED_PATH = SHARED / "data" / "mzml" / "expected.json"
EXPECTED = json.loads(EXPECTED_PATH.read_text())["files"] if EXPECTED_PATH.exists() else {"": {}}


def near(value):
    return value if value is None else pytest.approx(value, rel=1e-9, abs=1e-12)


@pytest.fixture(scope="module")
def warm_home(corpus, tmp_path_factory):
    """A cache that has every readable file's indexes, none of which a test may find wanting."""
    home = tmp_path_factory.mktemp("home")
    shell("index", "--data", corpus, env={"XDG_CACHE_HOME": home})
    built = identities(home)
    assert len(built) == 2 * sum(not one.get("error_expected") for one in EXPECTED.values())
    yield home
    assert identities(home) == built


@pytest.fixture(params=["no cache", "warm cache"])
def public(request, corpus, start):
    if request.param == "no cache":
        server = start("mzml", "--root", corpus)
    else:
        home = request.getfixturevalue("warm_home")
        server = start("serve", "--data", corpus, env={"XDG_CACHE_HOME": home})
    return lambda name: Run(server, name)


def test_every_public_file_has_expected_values(corpus, public):
    entries = public("").server.call("list_files")["entries"]
    assert {e["file"]: e["size_bytes"] for e in entries if not e["is_directory"]} == {
        name: expected["bytes"] for name, expected in EXPECTED.items()
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_file_gives_the_values_of_other_readers(public, name):
    run, expected = public(name), EXPECTED[name]
    if expected.get("error_expected"):
        run.fails("truncated_file", "summarize_run")
        assert "parse_error" in run.issue_codes()
        return

    summary, report = run.data("summarize_run"), run.data("validate_file", decode_binary=True)
    assert summary["ms_levels"] == expected["ms_levels"]
    assert report["complete"]
    for answer in (summary, report, run.data("inspect_file")):
        assert answer["spectrum_count"] == expected["spectrum_count"]
        assert answer["chromatogram_count"] == expected["chromatogram_count"]

    for want in expected["spectra"]:
        [row] = run.data("find_spectra", start_index=want["position"], limit=1)["spectra"]
        assert (row["id"], row["ms_level"]) == (want["id"], want["ms_level"])
        assert row["rt"] == near(want["rt_seconds"])
        peaks = run.peaks(want["id"])
        assert len(peaks) == (want["array_length"] or 0)  # It is null where there is no array.
        assert math.fsum(y for _, y in peaks) == near(want["intensity_sum"] or 0)
        if want["first_mz"] is not None:
            assert (peaks[0][0], peaks[-1][0]) == (near(want["first_mz"]), near(want["last_mz"]))

    for want in expected["chromatograms"]:
        page = run.data("list_chromatograms", start_index=want["position"], limit=1)
        assert [row["id"] for row in page["chromatograms"]] == [want["id"]]
        points = run.trace(want["id"])
        assert len(points) == want["array_length"]
        assert math.fsum(y for _, y in points) == near(want["intensity_sum"])
        if points:
            assert points[0][0] == near(want["first_time_seconds"])
            assert points[-1][0] == near(want["last_time_seconds"])


def test_a_stale_index_is_reported_and_not_believed(public):
    run = public("thermo_stale_index.mzML")
    assert len(run.ids()) == 11
    assert run.data("get_chromatogram", chromatogram_id="TIC")["type"] == "tic"
    assert {"index_ids_mismatch", "invalid_index_offset"} <= run.issue_codes()


def test_faims_voltages_on_the_spectrum_are_found(corpus, public):
    voltage = b'name="FAIMS compensation voltage" value="-65'
    count = (corpus / "thermo_faims_dda.mzML").read_bytes().count(voltage)
    rows = public("thermo_faims_dda.mzML").rows(faims_voltage_min=-65, faims_voltage_max=-65)
    assert 0 < len(rows) == count


@pytest.mark.parametrize("name", ["thermo", "openms_chrom"])
def test_pymzml_s_indexed_gzip_is_recognised(public, name):
    run = public(f"{name}_embedded_index.mzML.gz")
    assert run.data("inspect_file")["access_strategy"] == "embedded"


@pytest.mark.parametrize("name", ["thermo_qc_dda.mzML", "bruker_dda_pasef.mzML.gz"])
def test_default_pages_fit_a_host_s_25000_tokens(public, name):
    run = public(name)
    first = run.data("find_spectra")["spectra"][0]["id"]
    calls = {tool: {} for tool in ("inspect_file", "summarize_run", "find_spectra")}
    calls["get_spectrum"] = {"spectrum_id": first, "include_peaks": True}
    calls["get_array"] = {"record_id": first, "array_index": 0}
    for tool, arguments in calls.items():
        [text] = run.server.call_raw(tool, file=name, **arguments)["content"]
        assert len(text["text"]) < 25_000 * 2, tool  # Digits cost about a token a pair.
