"""The manual's four paths, run as written on the sample data.

The expected figures of the analyses are R's, on the same rows: lme4 with emmeans, rrBLUP, survival
and stats. Those of the runs were planted in src/app/sample/runs.cpp.
"""

import json
import re
import shlex
import subprocess
from contextlib import closing

import openpyxl
import pytest
from harness import CLIENTS, LABPORT, PATIENCE, Server, run
from http_harness import HttpServer
from synthetic import ordinary_run
from worked_pages import DEMO, answer_of, answers_of, page, shell, steps_of


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "labport.toml").write_text(DEMO)
    return tmp_path


def rows_of(workbook):
    head, *rows = openpyxl.load_workbook(workbook)["Data"].values
    return [dict(zip(head, row, strict=True)) for row in rows]


def check_the_assistant(text, entry, saved):
    """Started as `labport config` says, it has the page's prompt and the shell's saved table."""
    started = json.loads(entry)["mcpServers"]["labport"]
    (prompt,) = re.findall(r"the prompt `(\w+)`", text)
    with closing(Server(*started["args"], program=started["command"])) as server:
        assert prompt in {each["name"] for each in server.result("prompts/list")["prompts"]}
        assert server.call("dataframe_query", sql=f"FROM {saved} LIMIT 1")["rowCount"] == 1


@pytest.mark.parametrize("name", ["runs", "trials", "cohorts", "server"])
def test_the_settings_for_a_reader_s_own_data_are_accepted(tmp_path, name):
    (settings,) = re.findall(r"(?s)```toml\n(.*?)```", page(f"path-{name}"))
    (tmp_path / "labport.toml").write_text(settings)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "a.mzML").write_bytes(ordinary_run())
    (tmp_path / "patients.csv").write_text("id,age\np1,61\n")
    done = run("sql", "SELECT 1", cwd=tmp_path)  # Unlike `doctor`, it contacts no server.
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr


def test_a_mass_spectrometrist(folder):
    text = page("path-runs")
    _, weakest, _, traces, _, replay, entry = answers_of(text, folder)
    assert weakest[0][0] == "synthetic_leaf_04.mzML"
    assert "A line plot" in traces and (folder / "standard.svg").exists()
    runs = rows_of(folder / "standard.xlsx")
    assert len(runs) == 13 and min(runs, key=lambda row: row["apex"])["file"] == weakest[0][0]
    assert "is the same" in replay
    check_the_assistant(text, entry, "standard")


def test_a_breeder(folder):
    text = page("path-trials")
    # Balanced, so that each line's adjusted mean is its plain one.
    plots = ["A,n,1,4.0", "A,n,2,4.4", "B,n,1,6.1", "B,n,2,6.3"]
    plots += ["A,s,1,5.0", "A,s,2,5.4", "B,s,1,7.7", "B,s,2,7.5"]
    (folder / "plots.csv").write_text("\n".join(["line,site,rep,yield", *plots, ""]))
    _, _, _, outliers, _, best, _, _, entry = answers_of(text, folder)
    assert [row[0] for row in outliers] == ["hill-2024-R24-1"]
    assert {row[0]: list(map(float, row[2:])) for row in best} == {
        line: pytest.approx(figures, abs=0.006)
        for line, figures in {
            "R55": [0.8610, 6.9207, 0.1967, 24],
            "R11": [0.7776, 6.705, 0.1418, 3],
            "R73": [0.7571, 6.662, 0.1406, 6],
            "R02": [0.4450, 6.310, 0.1409, 12],
            "R04": [0.4243, 6.294, 0.1417, 21],
        }.items()
    }
    assert rows_of(folder / "yields.xlsx")[0]["blue"] == pytest.approx(6.9207, abs=1e-4)
    from_file = {row["genotype"]: row["blue"] for row in rows_of(folder / "from-file.xlsx")}
    assert from_file == pytest.approx({"A": 4.7, "B": 6.9})
    check_the_assistant(text, entry, "yields")

    further = page("questions").split("\n## Choosing lines")[1]
    fields, ranking, untested, _, kin, _ = answers_of(further, folder)
    assert "8 cells have no value" in fields and "from 4.94 to 6.92" in ranking
    assert untested == [["R59", "0.46"], ["R19", "0.41"], ["R80", "0.28"]]
    # Their parents are full sibs, half sibs, and one plant.
    inbreeding = {one: float(value) - 1 for one, other, value in kin if one == other}
    assert inbreeding == {"R02": 0.25, "R04": 0.25, "R11": 0.125, "R73": 0.5}
    assert {"fields.png", "ranking.svg", "kinship.svg"} < {each.name for each in folder.iterdir()}


def test_a_cohort_researcher(folder):
    text = page("path-cohorts")
    *_, first, second, _, survival, curves, _, tests, _, ages, entry = answers_of(text, folder)
    assert (first["cohort"]["count"], second["cohort"]["count"]) == (84, 156)
    mutated = survival["groups"][0]
    ratios = [mutated[f"hazard_ratio{end}"] for end in ("", "_lower", "_upper")]
    assert ratios == pytest.approx([2.247985, 1.586649, 3.184975])
    assert survival["log_rank"]["p"] == pytest.approx(2.950471e-06)
    row = "| {group} | {n} | {events} | {median:.1f} ({median_lower:.1f} to {median_upper:.1f}) |"
    assert all(row.format(**group) in text for group in survival["groups"])
    assert "{:.2f} ({:.2f} to {:.2f})".format(*ratios) in text
    assert f"p is {survival['log_rank']['p']:.1e}" in text and "start from 1" in curves
    assert {variable: float(q) for variable, _, q in tests} == pytest.approx(
        {
            "age": 1.187e-5,
            "tumour_mm": 8.106e-4,
            "stage": 1.659e-3,
            "sex": 0.8121,
            "smoker": 0.8121,
            "treatment": 0.8930,
        },
        rel=0.03,
    )
    assert len(rows_of(folder / "tests.xlsx")) == 6
    assert "mutated: n 84, median 67, hinges 62 and 73, whiskers 48 and 84" in ages
    check_the_assistant(text, entry, "tp53")


def save_as_a_user(url, token):
    calls = [
        {"name": "load_runs", "arguments": {"name": "batch"}},
        {"name": "dataframe_save", "arguments": {"dataframe": "batch"}},
    ]
    plan = {"client": "v2-modern", "target": url, "token": token, "calls": calls}
    command = ["node", CLIENTS / "converse.mjs", json.dumps(plan)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True)
    assert json.loads(done.stdout)["results"][1]["structuredContent"]["rowCount"] == 13


def test_an_operator(folder):
    (folder / "labport.toml").write_text(f'{DEMO}http = "127.0.0.1:0"\n')
    commands = [command for command, _ in steps_of(page("path-server"))]
    (serve,) = [command for command in commands if command.startswith("labport serve")]
    shell("\n".join(commands[: commands.index(serve)]), folder)
    assert (folder / "server.env").stat().st_mode & 0o077 == 0
    token = (folder / "user-1.token").read_text().strip()

    server = HttpServer([LABPORT, *shlex.split(serve)[1:]], cwd=folder)
    try:
        assert server.fetch("GET").status == 401
        save_as_a_user(server.url, token)
        _, metrics, log, _, checked = (
            answer_of(command.replace(":3010", f":{server.port}"), "", folder)
            for command in commands[commands.index(serve) + 1 :]
        )
    finally:
        server.stop()
    assert 'labport_tool_calls_total{tool="dataframe_save"} 1' in metrics
    assert '"user":"user-1"' in log and token not in log
    assert "signed-in users that were checked: 1." in checked

    (table,) = (folder / "saved-backup" / "dataframes").iterdir()
    rows = table.read_bytes()
    table.unlink()
    table.write_bytes(rows[::-1])
    done = run("saved", "--check", "--project", folder / "saved-backup")
    assert done.returncode == 1 and "user-1" in done.stderr and '"batch" is damaged' in done.stderr
