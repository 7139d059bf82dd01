"""The manual's worked season, run as written against the suite's Breedbase."""

import csv
import io
import json
import re
import subprocess
from contextlib import closing

from brapi_fixtures import QUICK
from breedbase import PASSWORD, USER, BreedbaseServer, Database
from harness import BUILD, PATIENCE, REPOSITORY, environment


def season_steps():
    page = (REPOSITORY / "docs" / "brapi.md").read_text()
    section = page.split("## A season")[1].split("\n## ")[0]
    return re.findall(r"(?s)```sh\n(.*?)```", section)


def test_a_trial_is_found_loaded_corrected_and_uploaded(tmp_path):
    db = Database()
    study, line = db.add_study("ayt", id="1010", year="2024"), db.add_germplasm("A")
    db.add_study("last year", year="2023")
    grain, rot = db.add_variable("yield"), db.add_variable("rot")
    plots = [db.add_plot(study, line, replicate=n) for n in (1, 2, 3)]
    for plot, value in zip(plots, ["22.50", "240"], strict=False):
        db.observe(plot, grain, value, "2024-07-01T09:00:00")
    db.observe(plots[0], db.add_variable("note", data_type="Text"), "+ vigour")
    for plot in plots:
        db.observe(plot, rot, "0", "2024-07-02T09:00:00")
    before = db.observation_rows()
    _, find, load, preview, upload = season_steps()

    with closing(BreedbaseServer(db)) as remote:
        variables = QUICK | {
            "PATH": f"{BUILD}:/usr/bin:/bin",
            "LAB": f"--brapi default={remote.url}",
            "BRAPI_DEFAULT_USERNAME": USER,
            "BRAPI_DEFAULT_PASSWORD": PASSWORD,
        }

        def run(step):
            options = {"cwd": tmp_path, "env": environment(variables), "timeout": PATIENCE}
            done = subprocess.run(
                ["/bin/sh", "-ec", step], capture_output=True, text=True, **options
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        def result_of(step):
            return json.loads(run(f"{step.rstrip()} --json"))["result"]

        def rows_of(step):
            return list(csv.DictReader(io.StringIO(run(step))))

        assert [row["studyDbId"] for row in rows_of(find)] == ["1010"]
        scored = [row for row in rows_of(load) if row["most"]]
        summary = {row["variable"]: (row["scored"], float(row["most"])) for row in scored}
        assert summary == {"yield": ("2", 240), "rot": ("3", 0)}

        sheet = tmp_path / "scores.csv"
        edited = (
            sheet.read_text().replace("yield,240", "yield,24").replace("yield,\n", "yield,19\n")
        )
        sheet.write_text(edited.replace("22.50", "22.5"))  # As a spreadsheet saves it.
        review = result_of(preview)
        assert (review["invalid"], review["routing"]) == (0, {"postCount": 1, "putCount": 1})
        assert db.observation_rows() == before

        variables["BRAPI_ENABLE_WRITES"] = "true"
        assert result_of(upload)["outcome"] == "stored"
        after = db.observation_rows()
        run(upload)
        assert db.observation_rows() == after

    held = [
        [(one.value, one.collected) for one in plot.observations if one.variable is grain]
        for plot in plots
    ]
    assert held[:2] == [[("22.50", "2024-07-01T09:00:00")], [("24", "2024-07-01T09:00:00")]]
    assert [value for value, _ in held[2]] == ["19"] and len(after) == len(before) + 1
