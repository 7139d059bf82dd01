"""`labport sql`."""

import csv
import json
import os
import pty
import signal
import subprocess

import pytest
import synthetic as syn
from harness import LABPORT, PATIENCE, environment, run, strict_json
from PIL import Image
from workspace_harness import ENDLESS, busy_worker, process_fields


@pytest.fixture
def data(tmp_path):
    for name, count in (("a", 6), ("b", 2)):
        (tmp_path / f"{name}.mzML").write_bytes(syn.ordinary_run(count))
    (tmp_path / "sheet.csv").write_text("Plate 1\nfile;vial;dose\na.mzML;007;1,5\nb.mzML;010;2\n")
    return tmp_path


def sql(*args, **options):
    done = run("sql", *args, **options)
    assert done.returncode == 0, done.stderr
    return done


def test_the_public_runs_agree_with_the_recorded_readers(corpus):
    files = json.loads((corpus / "expected.json").read_text())["files"]
    expected = {
        name: ["failed", ""] if run.get("error_expected") else ["ok", str(run["spectrum_count"])]
        for name, run in files.items()
    }
    done = sql("select file, status, spectrum_count from runs", "--data", corpus)
    header, *rows = csv.reader(done.stdout.splitlines())
    assert header == ["file", "status", "spectrum_count"]
    assert {name: rest for name, *rest in rows} == expected
    assert expected["thermo_truncated.mzML"][0] == "failed" and "thermo_truncated" in done.stderr


def test_the_three_formats(data):
    query = "SELECT file, count(*) AS n, min(precursor_mz) FILTER (position > 1) AS mz FROM spectra"
    query += " GROUP BY file ORDER BY file"
    assert sql(query, cwd=data).stdout == "file,n,mz\na.mzML,6,404\nb.mzML,2,\n"
    assert strict_json(sql(query, "--data", data, "--format", "json").stdout) == [
        {"file": "a.mzML", "n": 6, "mz": 404},
        {"file": "b.mzML", "n": 2, "mz": None},
    ]
    assert sql(query, "--data", data, "--format", "table").stdout == (
        "file    n  mz\na.mzML  6  404.0\nb.mzML  2  NULL\n"
    )


def test_json_keeps_every_digit_and_can_be_empty():
    done = sql("SELECT sum(9007199254740993) AS n, [0.50] AS d", "--format", "json")
    assert strict_json(done.stdout) == [{"n": 9007199254740993, "d": [0.5]}]
    assert strict_json(sql("SELECT 1 WHERE false", "--format", "json").stdout) == []


def test_a_pipe_gets_every_row_and_a_table_says_what_it_left_out():
    assert len(sql("FROM range(50000)").stdout.splitlines()) == 50_001
    assert "(10000 of 50000 rows." in sql("FROM range(50000)", "--format", "table").stdout


def test_runs_are_loaded_only_if_the_query_names_them(tmp_path):
    assert sql("WITH runs AS (SELECT 'runs' AS a) FROM runs", cwd=tmp_path).stdout == "a\nruns\n"
    assert "no_runs_found" in run("sql", "FROM runs", cwd=tmp_path).stderr


def test_tables_and_loads_join(data):
    done = sql(
        "SELECT vial, dose, sum(intensity) AS total FROM runs JOIN sheet USING (file) "
        "JOIN p USING (file) GROUP BY ALL ORDER BY vial",
        *("--data", data, "--table", f"sheet={data}/sheet.csv"),
        *("--load", 'p=load_peaks:{"mz": [101, 303]}'),
    )
    assert done.stdout == "vial,dose,total\n007,1.5,10\n010,2,1\n"
    assert "warning: sheet: 1 row(s) above" in done.stderr
    assert (
        sql("SELECT count(*) n FROM s", "--data", data, "--table", "s=sheet.csv").stdout == "n\n2\n"
    )


@pytest.mark.parametrize(("name", "table"), [("runs", "spectra"), ("qc", "qc_spectra")])
def test_a_load_of_two_dataframes_names_both(data, name, table):
    load = f'{name}=load_runs:{{"pattern": "b*"}}'
    query = f"SELECT (SELECT count(*) FROM {name}) a, (SELECT count(*) FROM {table}) b"
    assert sql(query, "--load", load, cwd=data).stdout == "a,b\n1,2\n"


def test_a_plot_takes_its_parts_from_the_columns_and_replaces_no_file(data):
    query = "SELECT retention_time_seconds, array_length, file FROM spectra"
    done = sql(query, "--plot", "out.png", cwd=data)
    assert "A line plot of 8 rows." in done.stdout and "Series: a.mzML, b.mzML." in done.stdout
    assert Image.open(data / "out.png").format == "PNG"
    before = (data / "out.png").read_bytes()
    again = run("sql", query, "--plot", "out.png", "--kind", "scatter", cwd=data)
    assert "file_exists" in again.stderr and (data / "out.png").read_bytes() == before
    assert "A bar plot" in sql("SELECT file FROM spectra", "--plot", "bar.png", cwd=data).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["SELECT nope FROM runs"], 1, "The columns of runs are: file, status"),
        (["FROM run"], 1, "runs, spectra"),
        (["DROP TABLE runs"], 1, "sql_rejected"),
        (["SELECT if(range < 900000, 1, error('late')) FROM range(1000000)"], 1, "late"),
        (["FROM t", "--table", "t=absent.csv"], 1, "sheet.csv"),
        (["FROM t", "--table", "sheet.csv"], 2, "NAME=FILE"),
        (["FROM t", "--load", "t=load_peaks:{mz"], 2, "--load t"),
        (["FROM t", "--load", "t=list_files"], 2, "no dataframe"),
    ],
)
def test_a_failure_prints_its_cause_and_no_rows(data, arguments, status, cause):
    done = run("sql", *arguments, cwd=data)
    assert (done.returncode, done.stdout) == (status, "")
    assert cause in done.stderr and "\\x0A" not in done.stderr


def test_a_bad_setting_is_named():
    done = run("sql", "SELECT 1", env={"LABPORT_SQL_TIMEOUT_MS": "soon"})
    assert done.returncode == 2 and "LABPORT_SQL_TIMEOUT_MS" in done.stderr


def test_a_terminal_gets_a_progress_bar_and_a_table(data):
    run_bytes = syn.ordinary_run(3000)
    (data / "0.mzML").write_bytes(run_bytes)
    for number in range(1, 60):
        (data / f"{number}.mzML").write_bytes(run_bytes)
    screen, terminal = pty.openpty()
    command = [LABPORT, "sql", "SELECT count(*) AS runs, 'x' || chr(27) AS text FROM runs"]
    process = subprocess.Popen(
        command, cwd=data, env=environment({"LABPORT_THREADS": 1}), stdout=terminal, stderr=terminal
    )
    shown = b""
    while b"x\\x1B" not in shown:
        shown += os.read(screen, 4096)
    assert process.wait(PATIENCE) == 0
    assert b"reading runs [" in shown and b"\r\x1b[Kruns  text\r\n62    x\\x1B" in shown
    os.close(screen)
    os.close(terminal)


def test_an_interrupt_stops_the_query_and_leaves_nothing(tmp_path):
    env = environment({"TMPDIR": tmp_path})
    process = subprocess.Popen([LABPORT, "sql", ENDLESS], env=env, stderr=subprocess.PIPE)
    worker = busy_worker(process.pid)
    process.send_signal(signal.SIGINT)
    assert b"cancelled" in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode != 0 and not process_fields(worker)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("x", ["line", "LINE"])
def test_names_are_drawn_as_bars_in_whatever_case_x_is_given(tmp_path, x):
    done = run("sql", "SELECT 'a' AS line, 2 AS v", "--x", x, "--plot", "v.svg", cwd=tmp_path)
    assert done.stdout.startswith("A bar plot"), done.stderr
