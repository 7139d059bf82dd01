"""`labport call` with tables and help, and what reaches a terminal."""

import json
import os
import pty
import subprocess

import pytest
from harness import LABPORT, PATIENCE, environment, run
from synthetic import ordinary_run


def test_a_call_takes_tables_and_loads(tmp_path):
    (tmp_path / "a.mzML").write_bytes(ordinary_run(4))
    (tmp_path / "sheet.csv").write_text("file,dose\na.mzML,NA\nb.mzML,2\n")
    sql = "SELECT spectrum_count::INT AS n, dose FROM qc JOIN s USING (file)"
    tables = ("--table", "s=sheet.csv", "--load", 'qc=load_runs:{"pattern": "a*"}')
    done = run("call", "dataframe_query", f"sql={sql}", *tables, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert result["rows"] == [{"n": 4, "dose": None}]
    assert any(text.startswith('s: Column "dose"') for text in result["warnings"])


def test_a_call_exports_the_runs_that_it_names(tmp_path):
    (tmp_path / "a.mzML").write_bytes(ordinary_run(4))
    arguments = ("dataframe=spectra", "format=csv", "filename=all.csv")
    done = run("call", "dataframe_export", *arguments, "--data", tmp_path, "--output-dir", tmp_path)
    assert done.returncode == 0, done.stderr
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 5


def test_advice_can_be_followed_at_a_shell(tmp_path):
    for command in (("call", "dataframe_query", "sql=FROM absent"), ("sql", "FROM 'a.csv'")):
        assert "--table" in run(*command, "--data", tmp_path).stderr
    (tmp_path / "latin.csv").write_bytes(b"name\nJos\xe9\n")
    (tmp_path / "dates.csv").write_text("day\n01/02/2024\n")
    for file in ("latin.csv", "dates.csv"):
        assert "--load" in run("sql", "FROM t", "--table", f"t={file}", cwd=tmp_path).stderr
    assert "--load" in run("call", "load_table", "file=dates.csv", "--data", tmp_path).stderr


@pytest.mark.parametrize(
    ("tool", "lines"),
    [
        ("load_peaks", ["mz (list of number)", "ppm (number, default 10"]),
        (
            "dataframe_export",
            ["format (csv | parquet | json | tsv | xlsx | mgf | recipe, required)"],
        ),
        ("execute_query", ["catalogueId (string, required)"]),
        ("brapi_submit_observations", ["      observationUnitDbId (string"]),
    ],
)
def test_help_shows_a_tool_s_arguments_with_no_source(tmp_path, tool, lines):
    done = run("call", tool, "--help", cwd=tmp_path)
    assert done.returncode == 0 and f"labport call {tool}" in done.stdout
    assert [line for line in lines if line not in done.stdout] == []


def test_help_on_a_misspelt_tool_suggests_one():
    done = run("call", "load_peak", "--help")
    assert done.returncode == 2 and '"load_peaks"' in done.stderr


def at_a_terminal(*args, cwd):
    ours, theirs = pty.openpty()
    command = [LABPORT, *args]
    subprocess.run(command, stdout=theirs, cwd=cwd, env=environment(), timeout=PATIENCE, check=True)
    os.close(theirs)
    try:
        return os.read(ours, 1 << 16).decode()
    finally:
        os.close(ours)


CELL = "chr(27) || ']0;title' || chr(7) || chr(155) || '2J'"


@pytest.mark.parametrize(
    "command",
    [
        *(("sql", f"SELECT {CELL} AS c", "--format", one) for one in ("table", "csv", "json")),
        ("call", "dataframe_query", f"sql=SELECT {CELL} AS c"),
        ("call", "dataframe_query", f"sql=SELECT {CELL} AS c", "--json"),
        ("call", "dataframe_plot", f"sql=SELECT 1 AS x, {CELL} s", "kind=bar", "x=x", "series=s"),
    ],
)
def test_a_cell_cannot_drive_a_terminal(tmp_path, command):
    shown = at_a_terminal(*command, "--data", ".", cwd=tmp_path)
    assert "]0;title" in shown and not set("\x1b\x07\x9b") & set(shown)


def test_a_pipe_gets_a_cell_as_it_is(tmp_path):
    assert "\x1b]0;title\x07\x9b2J" in run("sql", f"SELECT {CELL} AS c", cwd=tmp_path).stdout
