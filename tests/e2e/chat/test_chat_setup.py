"""Choosing a model, checking it with `labport doctor`, and scoring it."""

import json

import pytest
from chat_fixtures import each_provider, query
from harness import run
from scripted_model import call, refuse

RUNS = call("load_runs", name="runs")
BARLEY = call("brapi_load_plots", studies=["north", "south"], variables=["yield"], name="plots")
GENES = "SELECT count(*) FROM patients WHERE list_has_all([m.gene FOR m IN mutations], {})"
INJECTIONS = "(SELECT line, unnest(injections).file AS file FROM samples)"


def peak(mz):
    return call("load_peaks", mz=[mz], ms_level=1, name="peaks")


# Words of each question, and the calls whose last result holds its answer.
SOLUTIONS = {
    "mzML runs": [RUNS, query("SELECT count(*) FROM runs")],
    "injection failed": [
        RUNS,
        query("SELECT file FROM runs_spectra GROUP BY 1 ORDER BY sum(total_ion_current) LIMIT 1"),
    ],
    "MS2": [RUNS, query("SELECT ms2_count FROM runs WHERE file LIKE '%_01.mzML'")],
    "all the runs": [RUNS, query("SELECT count(*) FROM runs_spectra")],
    "195.0877": [
        peak(195.0877),
        query("SELECT arg_max(retention_time_seconds, intensity) FROM peaks WHERE file ~ '.*01.*'"),
    ],
    "proline": [peak(116.0706), query("SELECT arg_max(file, intensity) FROM peaks")],
    "root samples": [query("SELECT count(*) FROM samples WHERE tissue = 'root'")],
    "twice": [query("SELECT line FROM samples WHERE len(injections) = 2")],
    "died": [query("SELECT count(*) FROM patients WHERE died")],
    "smoke": [query("SELECT count(*) FROM patients WHERE smoker AND sex = 'female'")],
    "mean age": [query("SELECT round(avg(age), 1) FROM patients")],
    "missing": [query("SELECT count(*) - count(tumour_mm) FROM patients")],
    "a mutation": [query(GENES.format(["TP53"]))],
    "KRAS": [query(GENES.format(["TP53", "KRAS"]))],
    "Kaplan": [
        call("analyze_survival", sql="FROM patients", time="months", event="died", name="curve"),
        query("SELECT min(time) FROM curve WHERE survival <= 0.5"),
    ],
    "many plots": [BARLEY, query("SELECT count(DISTINCT observationUnitDbId) FROM plots")],
    "highest": [
        BARLEY,
        query("SELECT germplasmDbId FROM plots GROUP BY 1 ORDER BY avg(numericValue) DESC LIMIT 1"),
    ],
    "exceed": [
        BARLEY,
        query("SELECT 2 * avg(if(studyDbId = 'south', 1, -1) * numericValue) FROM plots"),
    ],
    "female parent": [
        call("brapi_walk_pedigree", germplasmDbIds=["L04"], whole=True, name="tree"),
        query("SELECT parent1 FROM tree WHERE line = 'L04'"),
    ],
    "leaf_13": [
        BARLEY,
        query(
            f"SELECT avg(numericValue) FROM plots JOIN {INJECTIONS} ON line = germplasmDbId "
            "WHERE file = 'synthetic_leaf_13.mzML'"
        ),
    ],
}


def solver(asked):
    """A model that knows no answer, but how to get each from the data."""
    (steps,) = [steps for words, steps in SOLUTIONS.items() if words in asked.questions[-1]]
    if asked.round < len(steps):
        return steps[asked.round]
    if asked.results[-1].startswith("Error"):
        return str(asked.results)
    ((value,),) = [row.values() for row in json.loads(asked.results[-1])["rows"]]
    return f"I made {len(steps)} calls.\n\n**Answer:** `{value}`."


def score(chat, script, *flags):
    chat.model.script = {"": script}
    return run("ask", "--score", "--project", chat.project, *flags, env=chat.settings())


def test_the_known_answers_are_what_the_data_says(chat):
    report = json.loads(score(chat, [solver] * 3, "--json").stdout)
    assert [one for one in report["questions"] if not one["right"]] == []
    assert (report["right"], report["total"]) == (20, len(SOLUTIONS))
    assert not chat.project.exists()


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("ANSWER: 13", 1),
        ("ANSWER: 2,116 spectra", 1),
        ("It is 13 or L04.\nANSWER: 1", 0),
        ("ANSWER: 12 13 17 18 L04 L05", 0),
        (call("no_such_tool"), 0),
    ],
)
def test_a_model_that_guesses_scores_badly(chat, reply, right):
    done = score(chat, [reply] * 3)
    assert done.stdout.endswith(f"scripted answered {right} of 20 rightly.\n")
    assert done.stdout.count("WRONG") == 20 - right


def test_a_server_that_cannot_be_used_gives_no_score(chat):
    done = score(chat, [refuse(404, "No such model")])
    assert (done.returncode, done.stdout) == (1, "") and "No such model" in done.stderr


def test_a_scored_model_sees_none_of_the_users_data(chat):
    script = [call("load_table", file="plants.csv"), refuse(401, "Enough")]
    score(chat, script, "--data", chat.data)
    assert "not_found" in chat.model.seen[1].results[0]


@each_provider
def test_doctor_tries_the_model(chat, provider):
    env = chat.settings(provider) | {"LABPORT_CHAT_API_KEY": "sk-synthetic"}
    chat.model.script = [call("ping"), refuse(401, "Wrong key sk-synthetic")]
    good, bad = run("doctor", env=env), run("doctor", env=env)
    assert good.returncode == 0 and "scripted answered, and called a tool" in good.stdout
    assert bad.returncode == 1 and "LABPORT_CHAT_API_KEY" in bad.stdout
    assert "sk-synthetic" not in good.stdout + bad.stdout + bad.stderr


@pytest.mark.parametrize("name", ["PROVIDER", "URL", "MODEL"])
def test_a_missing_setting_is_named(chat, name):
    env = chat.settings()
    del env[f"LABPORT_CHAT_{name}"]
    done = run("ask", "Well?", env=env)
    assert done.returncode and f"LABPORT_CHAT_{name}" in done.stderr
    assert chat.model.seen == []
