"""The ways in which converters and labs depart from tidy mzML.

A test of a case runs twice: on the public folder of that name, and on a synthetic one.
"""

import base64
import io
import struct

import pytest
import synthetic as syn
from harness import SHARED
from PIL import Image
from runs import Run

STANDARD = 195.0877
PRESSURE, FLOW, TEMPERATURE = 1000821, 1000820, 1000822


def ms2(number, *precursor, **options):
    return syn.spectrum(
        f"scan={number}", level=2, precursors=[syn.precursor(*precursor, **options)]
    )


def after_ms1(*fragments):
    return syn.document([syn.spectrum("scan=1"), *fragments])


def untyped(code, *values):
    """An intensity array that states no type."""
    data = struct.pack(f"<{len(values)}{code}", *values)
    return syn.stored_array(data, syn.cv(syn.NONE) + syn.cv(syn.INTENSITY))


def with_intensities(id, array):
    return syn.spectrum(id, arrays=[syn.array(syn.MZ, [100, 200]), array], length=2)


def readings(id, kind, array):
    arrays = [syn.array(syn.TIME, [1, 2], unit=syn.SECOND), array]
    content = syn.cv(kind) + syn.listed("binaryDataArrayList", arrays)
    return syn.element("chromatogram", content, index="@", id=id, defaultArrayLength=2)


def ms1(number, mz, intensity, id=None, terms="", **options):
    scans = [syn.scan(number, more=terms)]
    return syn.spectrum(id or f"scan={number}", [mz], [intensity], scans=scans, **options)


PASCALS = syn.array(PRESSURE, [2.1e7, 2.2e7], unit="UO:0000110").replace(
    'unitAccession="UO:0000110"', 'unitAccession="UO:0000110" unitName="pascal"'
)
# As the public files are, in what the tests ask of them. Bytes are run.mzML.
SYNTHETIC = {
    "int_no_type": syn.document([with_intensities("scan=1", untyped("q", 10, 20))]),
    "int_no_type_chrom": syn.document([], [readings("TIC", syn.TIC, untyped("q", -3, 20))]),
    "polarity_on_scan": syn.document([ms1(1, 100, 1, terms=syn.cv(syn.POSITIVE), polarity=None)]),
    "absolute_offsets": after_ms1(
        *(ms2(n, mz, 2, (mz, mz - 1, mz + 1)) for n, mz in ((2, 500), (3, 650), (4, 800)))
    ),
    "zero_offsets": after_ms1(ms2(2, 500.2537, 2, (500.26, 0, 0))),
    "target_only": after_ms1(ms2(2, window=(500.25,)), ms2(3, 500.25, 2, (500.25,))),
    "mono_outside": after_ms1(ms2(2, 800.8983, 2, (801.4, 0.35, 0.35))),
    "polarity": syn.document(
        ms1(n, STANDARD, 9000, polarity=syn.NEGATIVE) if n % 2 else ms1(n, STANDARD, 100)
        for n in range(6)
    ),
    "gap": syn.document(
        ms1(n, STANDARD if n in (10, 11, 12, 80, 81, 82) else 300, 5) for n in range(100)
    ),
    # Only the id tells the function.
    "lockmass": syn.document(
        ms1(n, 556.2771, 1e6, f"function=3 process=0 scan={n}")
        if n % 5 == 4
        else ms1(n, STANDARD, 10, f"function=1 process=0 scan={n}")
        for n in range(10)
    ),
    "pressure": syn.document(
        [],
        [
            syn.chromatogram("TIC", [1, 2], [5, 6]),
            readings("Pump pressure", 1003019, PASCALS),
            readings("Flow", 1003020, syn.array(FLOW, [0.3, 0.3])),
        ],
    ),
    "time_minus_one": syn.document(
        syn.spectrum(f"scan={n}", scans=[syn.scan(*time)])
        for n, time in enumerate([(-1, syn.MINUTE), (600,), (601,)])
    ),
    "other_formats": {"s1.mzML": syn.document(), "samples.csv": b"file\ns1\n"}
    | dict.fromkeys(["s2.mzXML", "s3.raw", "s4.mgf", "s5.imzML", "s6.mzMLb"], b"data"),
    "legend": {
        f"20240501_HILIC_pos_{group}_liver_rep01.mzML": syn.document([ms1(1, 100, n)])
        for n, group in enumerate(["Blank", "Ctrl", "Treat"])
    },
}


class Case(Run):
    def __init__(self, lab, directory):
        super().__init__(lab, f"{directory}/run.mzML")
        self.directory = directory

    def load(self, tool, **arguments):
        return self.server.call(tool, directory=self.directory, **arguments)

    def near(self, mz, prefix="precursor"):
        return {f"{prefix}_mz_min": mz - 0.002, f"{prefix}_mz_max": mz + 0.002}


@pytest.fixture(params=["synthetic", "public"])
def case(request, lab, tmp_path):
    def open_case(name):
        folder = lab.folder / tmp_path.name
        if request.param == "public":
            if not (public := SHARED / "data" / "cases" / "mzml" / name).is_dir():
                pytest.skip("needs the public test data; set LABPORT_SHARED")
            files = {path.name: path.read_bytes() for path in public.iterdir()}
        else:
            files = SYNTHETIC[name]
        folder.mkdir()
        for file, content in (files if isinstance(files, dict) else {"run.mzML": files}).items():
            (folder / file).write_bytes(content)
        return Case(lab, folder.name)

    return open_case


def test_integers_of_no_stated_type_fail_by_name(lab, case):
    run = case("int_no_type")
    message = run.fails("decode_error", "get_spectrum", spectrum_id="scan=1", include_peaks=True)
    assert "Array 1 " in message and "no data type" in message
    run.fails("decode_error", "get_array", record_id="scan=1", array_index=1)
    assert "decode_error" in run.issue_codes()
    for tool in ("load_peaks", "load_ion_chromatograms"):
        loaded = run.load(tool, mz=[100])
        assert loaded["dataframe"]["rowCount"] == 0 and loaded["incomplete"]
        assert message in loaded["warnings"][0]


def test_a_chromatogram_of_such_integers_fails_by_name(case):
    run = case("int_no_type_chrom")
    message = run.fails("decode_error", "get_chromatogram", chromatogram_id="TIC")
    loaded = run.load("load_chromatograms")
    assert loaded["dataframe"]["rowCount"] == 0 and message in loaded["warnings"][0]


def test_plausible_floats_of_no_stated_type_and_tiny_ones_of_a_stated_type_are_read(lab, load):
    spectra = [
        with_intensities("a", untyped("d", 0, -2.5e9)),
        with_intensities("b", syn.array(syn.INTENSITY, [5e-323, 1])),
    ]
    loaded = load("load_peaks", {"a": syn.document(spectra)}, mz_min=0)
    assert lab.rows_of(loaded["dataframe"], "intensity") == [(0,), (-2.5e9,), (5e-323,), (1,)]
    assert "incomplete" not in loaded


def test_a_polarity_on_the_scan_is_read(lab, case):
    run = case("polarity_on_scan")
    assert run.ids(polarity="positive") == ["scan=1"]
    assert lab.rows_of(run.load("load_runs")["spectra"], "polarity") == [("positive",)]


def test_offsets_around_the_target_are_its_bounds(lab, case):
    run = case("absolute_offsets")
    (found,) = run.rows(**run.near(650))
    assert (found["id"], found["isolation_mz_range"]) == ("scan=3", [649, 651])
    assert "taken as its bounds" in run.warnings("find_spectra")
    assert run.issue_codes() == {"invalid_isolation_window"}
    assert run.data("summarize_run")["isolation_windows"][0]["upper_offset_mz"] == 1
    loaded = run.load("load_runs")
    assert "taken as its bounds" in loaded["warnings"][0]
    assert lab.rows_of(loaded["spectra"], "min(isolation_lower_mz)") == [(499,)]


def test_the_wide_windows_of_all_ion_scans_stay_offsets(serve_run):
    run = serve_run(after_ms1(ms2(2, window=(1025, 975, 975)), ms2(3, window=(400, 0, 500))))
    assert [row["isolation_mz_range"] for row in run.rows(ms_level=2)] == [[50, 2000], [400, 900]]
    assert (run.warnings(), run.issues()) == ("", [])


def test_a_window_of_no_width_gives_way_to_the_selected_ion(case):
    run = case("zero_offsets")
    (found,) = run.rows(**run.near(500.2537))
    assert (found["id"], found["isolation_mz_range"]) == ("scan=2", None)
    assert run.ids(**run.near(500.26)) == []


def test_a_target_alone_is_matched(case):
    run = case("target_only")
    assert run.ids(**run.near(500.25)) == ["scan=2", "scan=3"]
    assert run.ids(**run.near(500.3)) == []


def test_a_selected_ion_outside_its_window_is_counted_and_can_be_found(case):
    run = case("mono_outside")
    assert run.ids(**run.near(800.8983)) == []
    assert "would find 1 spectra" in run.warnings("find_spectra", **run.near(800.8983))
    assert run.ids(**run.near(800.8983, "selected")) == run.ids(**run.near(801.4)) == ["scan=2"]
    assert run.ids(**run.near(801.4, "selected")) == []
    assert run.warnings("find_spectra", precursor_mz_min=800, precursor_mz_max=802) == ""
    assert run.warnings("find_spectra", polarity="negative", **run.near(800.8983)) == ""


def test_monoisotopic_precursors_of_a_public_run(start, corpus):
    run = Run(start("mzml", "--root", corpus), "thermo_qc_dda.mzML")
    warning = run.warnings("find_spectra", precursor_mz_min=223.986, precursor_mz_max=223.991)
    assert "would find 3 spectra" in warning
    assert len(run.ids(selected_mz_min=223.986, selected_mz_max=223.991)) == 3


@pytest.mark.parametrize("tool", ["load_peaks", "load_ion_chromatograms"])
def test_both_polarities_match_with_a_warning_unless_one_is_chosen(lab, case, tool):
    run = case("polarity")
    assert "both polarities" in run.load(tool, mz=[STANDARD])["warnings"][0]
    chosen = run.load(tool, mz=[STANDARD], polarity="positive")
    assert lab.rows_of(chosen["dataframe"], "intensity") == [(100,)] * 3
    assert chosen["warnings"] == []


def test_both_polarities_of_a_public_run(open_lab, corpus):
    lab = open_lab(data=corpus)
    loaded = lab.call("load_peaks", pattern="thermo_polarity_switching.*", mz=[135.049])
    assert "both polarities" in loaded["warnings"][0]
    scans = "scan_polarity, count(DISTINCT position)"  # As pyteomics counts them.
    rows = lab.rows_of(loaded["dataframe"], scans, "GROUP BY 1 ORDER BY 1")
    assert rows == [("negative", 138), ("positive", 41)]


def test_an_ion_chromatogram_falls_to_zero_between_its_peaks(lab, case):
    loaded = case("gap").load("load_ion_chromatograms", mz=[STANDARD])
    heights = [height for (height,) in lab.rows_of(loaded["dataframe"], "intensity")]
    assert len(heights) == 100 and loaded["warnings"] == []
    assert [n for n, height in enumerate(heights) if height] == [10, 11, 12, 80, 81, 82]


def test_scan_groups_part_a_lock_mass_from_the_sample(lab, case):
    run = case("lockmass")
    loaded, total = run.load("load_runs"), run.load("load_ion_chromatograms")
    sizes = lab.rows_of(loaded["spectra"], "count(*)", "GROUP BY scan_group ORDER BY scan_group")
    assert sizes == [(8,), (2,)]
    sums = lab.rows_of(total["dataframe"], "sum(intensity)", "GROUP BY trace ORDER BY trace")
    assert sums == [(80,), (2e6,)]
    for result in (loaded, total, run.load("load_peaks", mz=[STANDARD])):
        assert "scan_group" in result["warnings"][0]


def test_groups_that_mirror_levels_polarities_or_voltages_need_no_warning(load):
    kinds = [{}, {"level": 2}, {"level": 2}, {"polarity": syn.NEGATIVE}]
    kinds.append({"more": syn.cv(syn.FAIMS, -45)})
    spectra = [ms1(n, 100, 1, terms=syn.cv(syn.SCAN_GROUP, n), **k) for n, k in enumerate(kinds)]
    assert load("load_runs", {"a": syn.document(spectra)})["warnings"] == []


def test_pressure_and_flow_are_loaded_with_kind_and_unit(lab, case):
    run = case("pressure")
    loaded = run.load("load_chromatograms")
    assert lab.rows_of(
        loaded["dataframe"], "id, kind, unit, intensity", "WHERE time_seconds = 1"
    ) == [
        ("TIC", "tic", None, 5),
        ("Pump pressure", "pressure", "pascal", 2.1e7),
        ("Flow", "flow", None, 0.3),
    ]
    assert loaded["warnings"] == [] and run.trace("Pump pressure") == [[1, 2.1e7], [2, 2.2e7]]


def test_a_trace_s_kind_comes_from_its_type_or_else_its_array(lab, load):
    traces = [
        readings("oven", None, syn.array(TEMPERATURE, [40, 41], unit="UO:0000027")),
        readings("pump", 1003019, syn.array(syn.INTENSITY, [1, 2], unit="UO:0000110")),
        readings("analog", None, syn.array(1000786, [1, 2])),
    ]
    handle = load("load_chromatograms", {"a": syn.document([], traces)})["dataframe"]
    assert lab.rows_of(handle, "kind, unit", "WHERE time_seconds = 1") == [
        ("temperature", "UO:0000027"),
        ("pressure", "UO:0000110"),
        (None, None),
    ]


def test_a_time_of_minus_one_is_missing(lab, case):
    run = case("time_minus_one")
    assert lab.rows_of(run.load("load_runs")["runs"], "duration_seconds") == [(1,)]
    assert run.data("summarize_run")["missing_retention_time"] == 1 and "-1" in run.warnings()


def test_times_that_alignment_made_negative_are_kept(serve_run):
    run = serve_run(syn.document([ms1(time, 100, 1) for time in (-1.5, 0)]))
    assert ([row["rt"] for row in run.rows()], run.warnings()) == ([-1.5, 0], "")


def test_one_warning_names_the_runs_that_were_never_converted(lab, case):
    run = case("other_formats")
    (warning,) = run.load("load_runs")["warnings"]
    assert warning.count(run.directory) == 5
    for name in ("s2.mzXML", "s3.raw", "s4.mgf", "s5.imzML", "s6.mzMLb"):
        assert name in warning
    assert run.load("load_runs", pattern="*.mzML")["warnings"] == [warning]
    assert run.load("load_runs", pattern="s1*")["warnings"] == []
    assert "s3.raw" in lab.fails(
        "no_runs_found", "load_runs", directory=run.directory, pattern="s3*"
    )


def test_a_vendor_s_directory_is_one_run_and_converted_runs_need_no_warning(load, tmp_path):
    files = {"a": syn.document(), "a__RAW": b"", "raw/b__d/b__mgf": b"", "b": syn.document()}
    assert load("load_runs", files, recursive=True)["warnings"] == []
    (warning,) = load("load_runs", {"c__d/peaks__mgf": b""}, recursive=True)["warnings"]
    assert warning.endswith(f": {tmp_path.name}/c.d.")


def test_a_legend_tells_long_names_apart(lab, case):
    table = case("legend").load("load_ion_chromatograms")["dataframe"]["tableName"]

    def picture(label):
        sql = f"SELECT position, intensity, {label} AS file FROM {table}"
        axes = {"x": "position", "y": "intensity", "series": "file"}
        image = lab.call_raw("dataframe_plot", sql=sql, kind="line", **axes)["content"][0]
        return Image.open(io.BytesIO(base64.b64decode(image["data"]))).tobytes()

    assert picture("file") == picture("'…' || regexp_extract(file, 'Blank|Ctrl|Treat') || '…'")


@pytest.mark.parametrize("tool", ["load_peaks", "load_ion_chromatograms"])
def test_a_damaged_array_costs_only_its_own_spectrum(lab, load, tool):
    junk = syn.stored_array(b"junk", syn.cv(1000523) + syn.cv(syn.ZLIB) + syn.cv(syn.INTENSITY))
    spectra = [ms1(1, 100, 7), with_intensities("scan=2", junk), ms1(3, 100, 9)]
    loaded = load(tool, {"a": syn.document(spectra)}, mz=[100])
    assert lab.rows_of(loaded["dataframe"], "position, intensity") == [(0, 7), (2, 9)]
    assert loaded["dataframe"]["incomplete"] and loaded["failed_count"] == 0
    assert "a.mzML" in loaded["warnings"][0] and "scan=2" in loaded["warnings"][0]


def test_an_answer_from_a_large_file_s_own_index_says_that_the_rest_is_unchecked(serve_run):
    filler = syn.spectrum("filler", arrays=[syn.stored_array(bytes(13 << 20), "")])
    twins = [syn.spectrum("twin", time=time) for time in (1, 2)]
    xml = syn.indexed(syn.document([twins[0], filler, twins[1]]))
    first = xml.index(b'<offset idRef="twin">')
    run = serve_run(xml[:first] + xml[xml.index(b"\n", first) :])
    assert run.data("get_spectrum", spectrum_id="twin")["retention_times_seconds"] == [2]
    assert "unchecked" in run.warnings("get_spectrum", spectrum_id="twin")
    run.data("summarize_run")
    assert run.data("get_spectrum", spectrum_id="twin")["retention_times_seconds"] == [1]
    checked = run.warnings("get_spectrum", spectrum_id="twin")
    assert "An id repeats" in checked and "unchecked" not in checked
