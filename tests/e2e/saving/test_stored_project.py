"""A project that version 1 of the format wrote still opens, whole."""

import shutil

from harness import REPOSITORY, run


def test_a_version_1_project_opens(open_lab, tmp_path):
    project = shutil.copytree(REPOSITORY / "tests/stored/project-v1", tmp_path / "project")
    assert run("saved", "--check", "--project", project).returncode == 0
    (tmp_path / "donors.csv").write_text("id,sex\nd1,f\nd2,m\nd3,f\n")
    lab = open_lab("--project", project, "--catalogue", f"donors={tmp_path / 'donors.csv'}")

    last = lab.query("FROM plants_2024 OFFSET 5")
    assert {column["name"]: column["type"] for column in last["columns"]} == {
        "Sample ID": "VARCHAR",
        "height": "VARCHAR",
        "sown": "DATE",
        "huge": "HUGEINT",
        "wait": "INTERVAL",
        "choice": "ENUM('a', 'b')",
    }
    expected = ["012", "tall", "2024-03-06", str(2**127 - 1), "40 days", "b"]
    assert [list(row.values()) for row in last["rows"]] == [expected]
    assert '"tall"' in last["warnings"][0]
    lab.fails("sql_rejected", "dataframe_query", sql="SELECT max(height) FROM plants_2024")
    (table,) = lab.call("dataframe_describe", dataframe="plants_2024")["tables"]
    assert (table["name"], table["note"]) == ("Plants_2024", "Synthetic")
    assert [step["tool"] for step in table["lineage"]] == ["load_table", "dataframe_query"]

    assert lab.rows("FROM wide") == [tuple(range(1001))]
    assert lab.rows("SELECT id FROM women ORDER BY id") == [("d1",), ("d3",)]
    lab.call("dataframe_save", dataframe="wide", name="another")
