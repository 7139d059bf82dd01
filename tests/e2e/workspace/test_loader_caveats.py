"""What the loaders of runs and catalogues warn of stays with their dataframes."""

import json

import pytest
import synthetic as syn
from catalogue_fixtures import PATIENT
from harness import run

NO_UNIT = syn.document(
    [syn.spectrum("one", scans=[syn.scan(90, unit=None)])], [syn.chromatogram("TIC")]
)
SECONDS = "was taken as seconds"


@pytest.fixture
def lab_of(open_lab, tmp_path_factory):
    def start_lab(files, *args, **env):
        data = tmp_path_factory.mktemp("data")
        for name, content in files.items():
            (data / name).write_bytes(content)
        return open_lab("--output-dir", tmp_path_factory.mktemp("exports"), *args, data=data, **env)

    return start_lab


def warnings_of(lab, columns, handle):
    return lab.query(f"SELECT {columns} FROM {handle['tableName']}").get("warnings", [])


def later_results(lab, sql):
    """A query on a query and an export, whose warnings a plot repeats. `sql` gives x and y."""
    lab.query(sql, registerAs="derived")
    query = lab.query("FROM derived")
    plot = lab.call_raw("dataframe_plot", sql="FROM derived", kind="scatter", x="x", y="y")
    caption = " ".join(block.get("text", "") for block in plot["content"])
    assert not plot["isError"] and all(warning in caption for warning in query["warnings"])
    return [query, lab.call("dataframe_export", dataframe="derived", format="csv")]


def test_a_flaw_of_200_runs_is_said_once_and_only_to_queries_that_read_times(lab_of):
    lab = lab_of({f"{n:03}.mzML": NO_UNIT for n in range(200)})
    loaded = lab.call("load_runs")
    [warning] = loaded["warnings"]
    assert "004.mzML and 195 more: " in warning and SECONDS in warning
    assert warnings_of(lab, "max(retention_time_seconds)", loaded["spectra"]) == [warning]
    assert warnings_of(lab, "max(duration_seconds)", loaded["runs"]) == [warning]
    assert warnings_of(lab, "max(ms_level)", loaded["spectra"]) == []
    assert warnings_of(lab, "max(spectrum_count)", loaded["runs"]) == []
    sql = f"SELECT retention_time_seconds x, ms_level y FROM {loaded['spectra']['tableName']}"
    for result in later_results(lab, sql):
        assert SECONDS in " ".join(result["warnings"]) and "incomplete" not in result


def test_doubtful_times_concern_all_of_the_peaks_that_time_bounds_chose(lab_of):
    lab = lab_of({"a.mzML": NO_UNIT})
    every = lab.call("load_peaks", mz=[100.5])["dataframe"]
    assert SECONDS in warnings_of(lab, "retention_time_seconds", every)[0]
    assert warnings_of(lab, "intensity", every) == []
    chosen = lab.call("load_peaks", mz=[100.5], retention_time_max_seconds=100)["dataframe"]
    assert SECONDS in warnings_of(lab, "intensity", chosen)[0]
    assert lab.call("load_chromatograms")["warnings"] == []


@pytest.mark.parametrize(
    ("tool", "arguments", "key"),
    [
        ("load_runs", {}, "spectra"),
        ("load_peaks", {"mz": [100.5]}, "dataframe"),
        ("load_ion_chromatograms", {}, "dataframe"),
        ("load_chromatograms", {}, "dataframe"),
    ],
)
def test_a_failed_run_leaves_every_later_result_incomplete(lab_of, tool, arguments, key):
    lab = lab_of({"a.mzML": NO_UNIT, "cut.mzML": NO_UNIT[:-40]})
    loaded = lab.call(tool, **arguments)
    sql = f"SELECT position x, 1 y FROM {loaded[key]['tableName']}"
    for result in [loaded, loaded[key], *later_results(lab, sql)]:
        assert result["incomplete"] is True and result["warnings"][0].startswith("cut.mzML: ")


def test_a_failed_run_is_named_to_queries_of_the_values_that_its_row_lacks(lab_of):
    lab = lab_of({"a.mzML": NO_UNIT, "cut.mzML": NO_UNIT[:-40]})
    runs = lab.call("load_runs")["runs"]
    assert "incomplete" not in runs and warnings_of(lab, "file, status, error", runs) == []
    assert warnings_of(lab, "sum(spectrum_count)", runs)[0].startswith("cut.mzML: ")


def test_peaks_from_arrays_of_a_guessed_format_say_so(lab_of):
    xml = syn.document(
        [
            syn.spectrum(
                "one",
                arrays=[syn.array(k, [100.5], codec=syn.NONE) for k in (syn.MZ, syn.INTENSITY)],
                length=1,
            )
        ]
    )
    lab = lab_of({"a.mzML": xml.replace(b"MS:1000523", b"MS:1999999")})
    peaks = lab.call("load_peaks", mz=[100.5])["dataframe"]
    assert "read as 64-bit floats" in warnings_of(lab, "intensity", peaks)[0]


def catalogue_file(folder, documents):
    path = folder / "documents.jsonl"
    path.write_text("".join(json.dumps(one) + "\n" for one in documents))
    return path


def test_a_warning_about_a_field_follows_its_column_or_the_filter(lab_of, tmp_path):
    path = catalogue_file(
        tmp_path, [{"id": 1, "lab": {"age": 5}}, {"id": 2, "lab": {"age": "old"}}]
    )
    lab = lab_of({}, f"--catalogue=c={path}")
    every = lab.call("load_catalogue", catalogueId="c")["dataframe"]
    assert "lab.age mixes kinds" in warnings_of(lab, "lab.age", every)[0]
    assert warnings_of(lab, "id", every) == []
    sqon = {"op": "in", "content": {"fieldName": "lab.age", "value": ["old"]}}
    chosen = lab.call("load_catalogue", catalogueId="c", sqon=sqon, fields=["id"])["dataframe"]
    assert "lab.age mixes kinds" in warnings_of(lab, "id", chosen)[0]


def test_an_opensearch_index_that_lacks_documents_makes_every_result_incomplete(
    lab_of, tmp_path, cluster
):
    catalogue_file(tmp_path, [{"n": 1, "k": "a"}, {"n": "many"}, {"n": 3}])
    properties = {"n": {"type": "integer"}, "k": {"type": "keyword"}}
    (tmp_path / "index.json").write_text(json.dumps({"mappings": {"properties": properties}}))
    assert run("catalogue", "push", f"lacking={tmp_path}", cluster).returncode == 1
    lab = lab_of({}, f"--catalogue=c=opensearch+{cluster}/lacking", **PATIENT)
    table = lab.call("load_catalogue", catalogueId="c")["dataframe"]["tableName"]
    for result in later_results(lab, f"SELECT count(*) x, 1 y FROM {table}"):
        assert result["incomplete"] is True and "lacks 1 documents" in result["warnings"][0]
    for tool, arguments in [
        ("execute_query", {"sqon": {"op": "and", "content": []}}),
        ("suggest_values", {"fieldName": "k"}),
        ("get_catalogue_fields", {}),
    ]:
        assert lab.call(tool, catalogueId="c", **arguments)["incomplete"] is True


def test_each_loader_records_the_files_that_it_read(lab_of, tmp_path):
    path = catalogue_file(tmp_path, [{"id": 1}])
    lab = lab_of({"a.mzML": NO_UNIT, "b.mzML": NO_UNIT}, f"--catalogue=c={path}")

    def inputs(handle):
        [described] = lab.call("dataframe_describe", dataframe=handle["tableName"])["tables"]
        return described["lineage"][0]["inputs"]

    runs = [
        {"file": one["file"], "revision": one["revision"]}
        for one in lab.call("list_files")["entries"]
    ]
    loaded = lab.call("load_runs")
    assert inputs(loaded["runs"]) == inputs(loaded["spectra"]) == runs
    assert inputs(lab.call("load_peaks", mz=[100.5])["dataframe"]) == runs
    assert inputs(lab.call("load_chromatograms")["dataframe"]) == runs
    [source] = inputs(lab.call("load_catalogue", catalogueId="c")["dataframe"])
    assert source["file"] == "documents.jsonl" and source["revision"]
