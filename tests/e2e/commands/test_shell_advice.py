"""What a newcomer types at a shell either works, or says what to type instead."""

import json

import openpyxl
import pytest
from harness import run

CURVES = 'km=analyze_survival:{"sql": "FROM t", "time": "days", "event": "died", "group": "arm"}'


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["call", "dataframe_export", "--demo"], "--output-dir"),
        (["call", "brapi_submit_observations", "--demo"], "BRAPI_ENABLE_WRITES"),
        (["call", "summarize_run", "--brapi"], "--data"),
        (["sql", "FROM p", "--load", "p=brapi_load_plots"], "--brapi"),
    ],
)
def test_a_tool_that_is_off_says_what_turns_it_on(tmp_path, words, advice):
    done = run(*words, cwd=tmp_path)
    assert done.returncode == 2 and "is not turned on. (unknown_tool)" in done.stderr
    assert advice in done.stderr and "Did you mean" not in done.stderr


def test_a_misspelt_tool_gets_the_nearest():
    assert 'Did you mean "summarize_run"' in run("call", "summarise_run", "--demo").stderr


def test_the_tools_are_listed_without_a_source(tmp_path):
    listed = {line.split()[0] for line in run("call", cwd=tmp_path).stdout.splitlines()}
    assert {"summarize_run", "execute_query", "brapi_load_plots"} < listed


def test_a_folder_without_runs_points_to_the_flag(tmp_path):
    done = run("sql", "FROM runs", cwd=tmp_path)
    assert "no_runs_found" in done.stderr and "--data" in done.stderr


def test_a_load_that_is_not_json_shows_one_that_is(tmp_path):
    done = run("sql", "FROM p", "--load", "p=load_peaks:{mz: [195.09]}", cwd=tmp_path)
    assert """'p=load_peaks:{"mz": [195.09]}'""" in done.stderr


def test_an_analysis_says_how_to_reach_a_field_inside_a_column(tmp_path):
    cases = [{"clinical": {"days": days, "died": True}} for days in (3, 5, 9)]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, cases)))
    call = ("call", "analyze_survival", "--json", f"--catalogue=c={tmp_path}/c.jsonl")
    refused = run(*call, "sql=FROM c", "time=clinical.days", "event=clinical.died")
    assert 'SELECT *, "clinical".* FROM' in refused.stderr
    done = run(*call, 'sql=SELECT *, "clinical".* FROM c', "time=days", "event=died")
    assert json.loads(done.stdout)["groups"][0]["median"] == 5


@pytest.mark.parametrize("flags", [[], ["--kind", "step"]])
def test_survival_curves_are_drawn_without_naming_their_columns(tmp_path, flags):
    (tmp_path / "t.csv").write_text("arm,days,died\na,1,1\na,4,0\nb,2,1\nb,8,1\n")
    tables = ("--table", "t=t.csv", "--load", CURVES)
    done = run("sql", "FROM km", *tables, "--plot", "km.svg", *flags, cwd=tmp_path)
    for line in ("A step plot of 4 rows.", "Series: a, b.", "time runs from 1 to 8.", "Bands run"):
        assert line in done.stdout, done.stderr


def test_the_ending_of_an_output_file_chooses_its_format(tmp_path):
    for flags in (["a.XLSX"], ["a.tsv"], ["a.txt", "--format=csv"], ["a.json", "--format=recipe"]):
        done = run("sql", "SELECT '007' AS id, 2 AS n", "-o", *flags, cwd=tmp_path)
        assert (done.returncode, done.stdout) == (0, ""), done.stderr
    with (tmp_path / "a.XLSX").open("rb") as file:
        assert list(openpyxl.load_workbook(file)["Data"].values) == [("id", "n"), ("007", 2)]
    assert (tmp_path / "a.tsv").read_text() == "id\tn\n007\t2\n"
    assert (tmp_path / "a.txt").read_text() == "id,n\n007,2\n"
    assert json.loads((tmp_path / "a.json").read_text())["format"] == "labport-recipe"


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["SELECT 1", "--output", "old.csv"], "file_exists"),
        (["SELECT 1", "--output", "new.png"], "invalid_arguments"),
        (["SELECT 1", "--output", "new.xlsx", "--format", "csv"], "invalid_arguments"),
        (["SELECT 'x'::INT", "--output", "new.csv"], "query_failed"),
    ],
)
def test_an_output_that_fails_leaves_the_folder_as_it_was(tmp_path, words, reason):
    (tmp_path / "old.csv").write_text("kept")
    assert f"({reason})" in run("sql", *words, cwd=tmp_path).stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old.csv": "kept"}
