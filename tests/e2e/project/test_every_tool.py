"""What every tool promises, tried on each tool that the registry lists, with the public data.

A new tool fails these tests until calls_by_tool() has a call for it.
"""

import copy
import json
from contextlib import closing

import pytest
from brapi_data import crop_data
from brapi_fixtures import QUICK, WRITES
from brapi_server import BrapiServer
from harness import SHARED, Server, within_budget

DATA = SHARED / "data"
EVERYTHING = {"op": "and", "content": []}


def run_calls(server, file):
    """Calls on one run that each ask for as much as default arguments allow."""
    for section in server.tools["get_metadata"]["inputSchema"]["properties"]["section"]["enum"]:
        yield "get_metadata", {"file": file, "section": section}
    for tool in ("inspect_file", "summarize_run", "validate_file"):
        yield tool, {"file": file}
    for tool in ("find_spectra", "list_chromatograms"):
        yield tool, {"file": file}
    ids = [one["id"] for one in server.data("find_spectra", file=file)["spectra"]][:20]
    if ids:
        yield "get_spectrum", {"file": file, "spectrum_id": ids[0]}
        yield "get_spectra", {"file": file, "spectrum_ids": ids}
        yield "export_records", {"file": file, "record_ids": ids}
    for one in server.data("list_chromatograms", file=file)["chromatograms"][:1]:
        yield "get_chromatogram", {"file": file, "chromatogram_id": one["id"]}
        array = {"record_id": one["id"], "kind": "chromatogram", "array_index": 0}
        yield "get_array", {"file": file} | array


def catalogue_calls(id, field):
    one = {"catalogueId": id}
    clause = {"fieldName": field, "operator": "in", "value": ["x"]}
    yield "get_catalogue_fields", one
    yield "build_sqon", one | {"clauses": [clause], "combination": "and"}
    yield "execute_query", one | {"sqon": EVERYTHING}
    yield "save_cohort", one | {"name": f"all of {id}", "sqon": EVERYTHING}
    yield "suggest_values", one | {"fieldName": field}


def dataframe_calls(barley):
    """One for each tool that makes a dataframe, each on a source that has something wrong."""
    studies = [row["studyDbId"] for row in barley.tables["studies"]]
    lines = [row["germplasmDbId"] for row in barley.tables["germplasm"]]
    markers = {"variantSetDbId": "barley"}
    spilt = {"loadLimit": 1}
    return {
        "load_runs": {"directory": "mzml"},
        "load_peaks": {"directory": "mzml", "mz": [445.12], "ppm": 1000},
        "load_ion_chromatograms": {"directory": "mzml", "mz": [445.12], "ppm": 1000},
        "load_chromatograms": {"directory": "mzml"},
        "load_table": {"file": "cases/tables/illumina-v2.csv"},
        "load_catalogue": {"catalogueId": "titled"},
        "brapi_find_studies": spilt,
        "brapi_find_germplasm": spilt,
        "brapi_federated_find": {"aliases": ["default"], "query": {"entity": "germplasm"}} | spilt,
        "brapi_find_variables": spilt,
        "brapi_find_locations": spilt,
        "brapi_find_images": spilt,
        "brapi_find_observations": {"studies": studies},
        "brapi_find_variants": {"variantSets": ["barley"]},
        "brapi_find_genotype_calls": markers,
        "brapi_load_genotypes": markers,
        "brapi_export_genotype_matrix": markers | {"format": "vcf"},
        "brapi_load_plots": {"studies": studies},
        "brapi_build_phenotype_matrix": {"studies": studies},
        "brapi_walk_pedigree": {"germplasmDbIds": [*lines[:19], "absent"]} | spilt,
        "brapi_raw_get": {"path": "/observations"} | spilt,
        "brapi_raw_search": {"noun": "observations", "body": {}} | spilt,
    }


def analysis_calls():
    """One for each analysis. tests/e2e/analysis checks the caveats and lineage of their tables."""
    numbers = "SELECT range AS n, range % 2 AS two, range % 7 AS seven FROM range(1000)"
    return {
        "analyze_trial": {"sql": numbers, "value": "n", "genotype": "seven", "by": "two"},
        "analyze_markers": {
            "sql": "SELECT range % 10 line, range // 10 marker, range % 3 dosage FROM range(1000)"
        },
        "analyze_survival": {"sql": numbers, "time": "n", "event": "two", "group": "seven"},
        "compare_groups": {"sql": numbers, "group": "n"},
        "analyze_pedigree": {
            "sql": "SELECT range + 1 line, range parent1, 0 parent2 FROM range(99)"
        },
    }


def calls_by_tool(server, barley):
    runs = sorted(f"mzml/{path.name}" for path in (DATA / "mzml").glob("*.mzML*"))
    runs.remove("mzml/thermo_truncated.mzML")
    for file in runs:
        yield from run_calls(server, file)
    yield "compare_runs", {"files": [file for file in runs if "thermo" in file][:8]}
    yield "list_files", {"directory": "mzml"}
    yield from catalogue_calls("laml", "mutations.gene")
    yield from catalogue_calls("argo", "file_type")
    for tool in ("server_info", "list_catalogues", "get_sqon_schema"):
        yield tool, {}
    for tool, arguments in dataframe_calls(barley).items():
        yield tool, {key: value for key, value in arguments.items() if key != "loadLimit"}
    yield from analysis_calls().items()
    unit = barley.tables["observationunits"][0]
    study, line = {"studyDbId": unit["studyDbId"]}, {"germplasmDbId": unit["germplasmDbId"]}
    row = {"observationUnitDbId": "u1", "observationVariableDbId": "yield", "value": "1"}
    yield from [
        ("brapi_connect", {}),
        ("brapi_server_info", {}),
        ("brapi_describe_filters", {"endpoint": "observations"}),
        ("brapi_get_study", study),
        ("brapi_get_germplasm", line),
        ("brapi_germplasm_performance", line),
        ("brapi_get_image", {"imageDbIds": ["i1"]}),
        ("brapi_submit_observations", study | {"observations": [row]}),
        ("load_runs", {"directory": "mzml", "name": "all_runs"}),
        ("dataframe_query", {"sql": "FROM all_runs_spectra"}),
        ("dataframe_query", {"sql": "FROM argo"}),
        ("dataframe_plot", {"sql": "FROM all_runs", "kind": "bar", "x": "file"}),
        ("dataframe_save", {"dataframe": "all_runs", "name": "kept"}),
        ("dataframe_describe", {}),
        ("dataframe_describe", {"dataframe": "argo"}),
        ("dataframe_export", {"dataframe": "laml", "format": "json"}),
        ("dataframe_drop", {"dataframe": "all_runs"}),
        ("start_job", {"operation": "load_runs", "arguments": {"directory": "mzml"}}),
    ]


@pytest.fixture(scope="module")
def barley(corpus):
    """The public barley trial, with some synthetic places and images, since it has none."""
    data = copy.deepcopy(crop_data("barley"))
    for n in (1, 2):
        data.add("locations", locationDbId=f"place{n}", locationName=f"Place {n}")
        data.add("images", imageDbId=f"i{n}", imageURL=f"ORIGIN/files/i{n}.png")
    return data


@pytest.fixture(scope="module")
def everything(barley, tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    (folder / "titled.csv").write_text("Donors of 2024\nid,age,sex\nd1,61,f\nd2,45,m\n")
    flags = ["--data", DATA, "--output-dir", folder, f"--catalogue=titled={folder}/titled.csv"]
    flags += [f"--catalogue={id}={DATA}/catalogue/{id}" for id in ("laml", "argo")]
    # Every list then states more rows than it sends.
    with closing(BrapiServer(barley, total="high", matrix_overstated="variants")) as remote:
        env = QUICK | WRITES | {"LABPORT_DROP_ENABLED": "true"}
        with closing(Server("serve", *flags, f"--brapi=default={remote.url}", env=env)) as server:
            yield server


def test_every_tool_s_default_result_is_within_the_budget(everything, barley):
    called = set()

    def call(tool, arguments):
        called.add(tool)
        try:
            return within_budget(everything.call_raw(tool, **arguments))
        except AssertionError as failure:
            raise AssertionError(f"{tool} {json.dumps(arguments)[:200]}") from failure

    for tool, arguments in calls_by_tool(everything, barley):
        result = call(tool, arguments)
        if tool == "export_records":
            call("read_export", {"artifact_id": result["data"]["artifact_id"]})
        if tool == "start_job":
            assert everything.finished_job(result["job_id"])["status"] == "completed"
            for follow_up in ("get_job", "cancel_job", "release_job"):
                call(follow_up, {"job_id": result["job_id"]})
    assert called == set(everything.tools)


def handle_keys(tool):
    properties = tool.get("outputSchema", {}).get("properties", {})
    return [key for key, one in properties.items() if "tableName" in one.get("properties", {})]


def test_every_dataframe_passes_on_its_caveats_and_lineage(everything, barley):
    calls = dataframe_calls(barley)
    makers = {name for name, tool in everything.tools.items() if handle_keys(tool)}
    assert set(calls) == makers - set(analysis_calls())
    whole = ("brapi_walk_pedigree", calls["brapi_walk_pedigree"] | {"whole": True})
    unseen = {(tool, key) for tool in calls for key in handle_keys(everything.tools[tool])}
    for tool, arguments in [*calls.items(), whole]:
        result = everything.call(tool, **arguments)
        handles = [result[key] for key in handle_keys(everything.tools[tool]) if key in result]
        unseen -= {(tool, key) for key in result}
        kept = {text for handle in handles for text in handle.get("warnings", [])}
        assert result["warnings"] and kept >= set(result["warnings"]), tool
        assert any(one.get("incomplete") for one in handles) == result.get("incomplete", False)
        for handle in handles:
            check_what_follows(everything, tool, handle)
    assert not unseen


def check_what_follows(server, tool, handle):
    name, warnings = handle["tableName"], handle.get("warnings", [])
    first, second = f"a_{name}", f"b_{name}"
    sql = f"SELECT *, row_number() OVER () AS nth FROM {second}"
    for later in (
        server.call("dataframe_query", sql=f"FROM {name}", registerAs=first),
        server.call("dataframe_query", sql=f"FROM {first} LIMIT 5", registerAs=second),
        server.call("dataframe_export", dataframe=second, format="parquet"),
    ):
        assert later.get("warnings", []) == warnings, tool
        assert later.get("incomplete") == handle.get("incomplete"), tool
    drawn = server.call_raw("dataframe_plot", sql=sql, kind="histogram", x="nth")
    assert all(text in drawn["content"][1]["text"] for text in warnings), tool
    (table,) = server.call("dataframe_describe", dataframe=second)["tables"]
    steps = table["lineage"]
    assert [step["tool"] for step in steps] == [tool, "dataframe_query", "dataframe_query"]
    assert steps[0]["inputs"], tool
    assert all(set(one) in ({"file", "revision"}, {"url", "time"}) for one in steps[0]["inputs"])
    assert [step["inputs"] for step in steps[1:]] == [[{"dataframe": name}], [{"dataframe": first}]]
