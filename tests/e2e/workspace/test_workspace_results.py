"""What a host is sent: sizes, schemas and instructions. And catalogues as tables."""

import json
import re

import pytest
from harness import BUDGET, within_budget


def test_a_long_result_stops_at_the_budget_and_says_how_to_go_on(lab):
    sql = "SELECT range AS n, 'a \"quoted\" text' AS t FROM range(5000)"
    result = within_budget(lab.call_raw("dataframe_query", sql=sql))
    assert result["truncated"] and "incomplete" not in result and "OFFSET" in result["notice"]
    assert len(json.dumps(result, separators=(",", ":"))) > BUDGET * 0.95
    assert len(lab.query(sql, rowLimit=5000)["rows"]) == 5000


def test_a_wide_dataframe_s_columns_are_paged(open_lab, tmp_path):
    lab = open_lab("--output-dir", tmp_path)
    names = [f"Gene expression {i} (TPM)" for i in range(2000)]
    (lab.folder / "wide.csv").write_text(f"{','.join(names)}\n{','.join('1' * 2000)}\n")
    handle = within_budget(lab.call_raw("load_table", file="wide.csv"))["dataframe"]
    name = handle["tableName"]
    assert handle["columnCount"] == 2000 and "dataframe_describe" in handle["notice"]
    seen, offset = [], 0
    while offset is not None:
        page = within_budget(lab.call_raw("dataframe_describe", dataframe=name, offset=offset))
        seen += [column["name"] for column in page["tables"][0]["columns"]]
        offset = page.get("nextOffset")
    assert sorted(seen) == sorted(names)
    assert within_budget(lab.call_raw("dataframe_query", sql=f"FROM {name}"))["truncated"]
    exported = within_budget(lab.call_raw("dataframe_export", dataframe=name, format="csv"))
    assert exported["columnCount"] == 2000
    assert len(lab.call("dataframe_describe", full=True)["tables"][0]["columns"]) == 2000


def test_a_long_list_of_dataframes_and_a_long_lineage_are_paged(open_lab):
    lab = open_lab()
    lab.query("SELECT 1 AS n", registerAs="t0")
    for i in range(1, 12):
        lab.query(f"FROM t{i - 1} -- {'padding ' * 900}", registerAs=f"t{i}")
    names, offset = [], 0
    while offset is not None:
        page = within_budget(lab.call_raw("dataframe_describe", offset=offset))
        names += [table["name"] for table in page["tables"]]
        offset = page.get("nextOffset")
    assert names == [f"t{i}" for i in range(12)] and "`full`" in page["tables"][-1]["notice"]
    (whole,) = lab.call("dataframe_describe", dataframe="t11", full=True)["tables"]
    assert len(whole["lineage"]) == 12 and "notice" not in whole


def test_a_very_long_cell_stays_out_of_names_summaries_and_errors(lab):
    lab.query(
        "SELECT repeat('ACGT', 15000) || range AS seq, range AS n FROM range(2)", registerAs="l"
    )
    within_budget(lab.call_raw("dataframe_query", sql="PIVOT l ON seq"))
    within_budget(lab.call_raw("dataframe_plot", sql="FROM l", kind="bar", x="n", series="seq"))
    failed = lab.call_raw("dataframe_query", sql="SELECT strptime(seq, '%Y') FROM l")
    assert failed["isError"] and len(json.dumps(failed)) <= BUDGET


def test_the_drop_in_keeps_its_original_s_sizes(start):
    result = start("brapi").call("brapi_dataframe_query", sql="FROM range(9000)")
    assert len(result["rows"]) == 9000


def test_no_large_size_is_advertised_yet_it_is_checked(start, tmp_path):
    server = start("serve", "--demo", "--output-dir", tmp_path, env={"BRAPI_ENABLE_WRITES": "true"})
    schemas = json.dumps([tool["inputSchema"] for tool in server.tools.values()])
    sizes = re.findall(r'"max(?:Items|Length)": (\d+)', schemas)
    assert 0 < max(map(int, sizes)) <= 256
    assert "10000" in server.fails("invalid_arguments", "load_peaks", mz=[100] * 10_001)


def test_the_instructions_fit_what_hosts_keep(start, tmp_path):
    instructions = start("serve", "--demo", "--output-dir", tmp_path).hello["instructions"]
    assert len(instructions) <= 2000
    assert all(word in instructions for word in ("join", "analyze_trial", "dataframe_save"))


def test_empty_optional_text_is_absent(lab):
    (lab.folder / "blank.csv").write_text("n\n1\n")
    blanks = dict.fromkeys(("sheet", "encoding", "date_format", "name"), "")
    assert lab.call("load_table", file="blank.csv", **blanks)["dataframe"]["rowCount"] == 1
    assert "dataframe" not in lab.query("SELECT 1", registerAs="")
    assert lab.call("dataframe_describe", dataframe="")["tables"]
    lab.fails("invalid_arguments", "dataframe_query", sql="")


def test_with_no_tool_that_can_be_a_job_none_is(start, tmp_path):
    server = start("serve", "--data", tmp_path, "--tools", "start_job,dataframe_plot")
    arguments = {"sql": "SELECT 1 AS x", "kind": "histogram", "x": "x"}
    server.fails("invalid_arguments", "start_job", operation="dataframe_plot", arguments=arguments)


def test_advice_names_no_tool_that_is_off(open_lab):
    lab = open_lab(LABPORT_WORKSPACE_OWNER_BYTES=1 << 20)
    lab.query("SELECT 1", registerAs="taken")
    for name, sql in (("taken", "SELECT 1"), ("large", "SELECT hash(range) FROM range(999999)")):
        result = lab.call_raw("dataframe_query", sql=sql, registerAs=name)
        assert result["isError"] and "drop" not in result["content"][0]["text"].lower()


@pytest.fixture
def donors(tmp_path):
    file = tmp_path / "donors.csv"
    file.write_text("id,age\nd1,40\nd2,60\n")
    return file


def test_a_catalogue_is_a_table_in_every_sql_tool(open_lab, donors, tmp_path):
    lab = open_lab("--catalogue", f"Donors-1={donors}", "--output-dir", tmp_path)
    assert lab.rows('SELECT avg(age) FROM "donors-1"') == [(50,)]
    drawn = lab.call_raw("dataframe_plot", sql='FROM "Donors-1"', kind="bar", x="id", y="age")
    assert drawn["content"][0]["type"] == "image"
    assert lab.call("dataframe_export", dataframe="Donors-1", format="csv")["rowCount"] == 2
    assert len(lab.files()) == 1, "It was loaded once."
    lab.query('FROM "Donors-1" WHERE age > 50', registerAs="old")
    (listed,) = lab.call("dataframe_describe")["tables"]
    assert listed["lineage"][0]["arguments"] == {"catalogueId": "Donors-1"}
    donors.write_text("id,age\nd1,40\nd2,60\nd3,110\n")
    assert lab.rows('SELECT avg(age) FROM "donors-1"') == [(70,)]
    assert len(lab.files()) == 2, "The earlier copy is gone."


def test_a_dataframe_that_hides_a_catalogue_says_so(open_lab, donors):
    lab = open_lab("--catalogue", f"donors={donors}")
    lab.query("FROM donors WHERE age > 50", registerAs="donors")
    result = lab.query("SELECT count(*) AS n FROM donors")
    assert result["rows"] == [{"n": "1"}] and "hides the catalogue" in result["warnings"][0]


def test_sql_cannot_reach_a_catalogue_whose_tools_are_off(open_lab, donors):
    lab = open_lab("--catalogue", f"donors={donors}", "--tools", "dataframe_query")
    lab.fails("missing_table", "dataframe_query", sql="FROM donors")
