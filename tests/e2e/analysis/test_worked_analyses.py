"""Runs the analyses of docs/questions.md and docs/figures.md on --demo, and reads their prompts.

The expected figures are R's, on the same rows: lme4 with emmeans, rrBLUP, survival and stats.
"""

import json
import re
import shlex

import pytest
from harness import REPOSITORY, run

PAGE = (REPOSITORY / "docs" / "questions.md").read_text()
PARTS = dict(part.split("\n", 1) for part in PAGE.split("\n## ")[1:])


def answers_of(part, folder):
    """Runs the commands in order. Gives each table's rows, call's result or plot's summary."""
    answers = []
    for block in re.findall(r"```console\n(.*?)```", part, re.S):
        for entry in re.split(r"(?m)^\$ labport ", block)[1:]:
            command, shown = re.fullmatch(r"(.*?\n)((?:\S.*)?)", entry, re.S).groups()
            words = shlex.split(command.replace("\\\n", ""))
            is_table = words[0] == "sql" and not {"--plot", "--save"} & set(words)
            more = ["--json"] if words[0] == "call" else ["--format", "table"] * is_table
            done = run(*words, *more, cwd=folder)
            assert done.returncode == 0, done.stderr
            if words[0] == "call":
                answers.append(json.loads(done.stdout))
                continue
            assert done.stdout == shown
            answers.append([line.split() for line in shown.splitlines()[1:]] if is_table else shown)
    return answers


def test_choosing_lines(tmp_path):
    answers = answers_of(PARTS["Choosing lines"], tmp_path)
    _, outliers, fields, _, best, ranking, untested, _, kin, _ = answers
    assert [row[0] for row in outliers] == ["hill-2024-R24-1"]
    assert "8 cells have no value" in fields and "from 4.94 to 6.92" in ranking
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
    assert untested == [["R59", "0.46"], ["R19", "0.41"], ["R80", "0.28"]]
    # Their parents are full sibs, half sibs, and one plant.
    inbreeding = {one: float(value) - 1 for one, other, value in kin if one == other}
    assert inbreeding == {"R02": 0.25, "R04": 0.25, "R11": 0.125, "R73": 0.5}
    assert {"fields.png", "ranking.svg", "kinship.svg"} < {each.name for each in tmp_path.iterdir()}


def test_comparing_cohorts(tmp_path):
    part = PARTS["Comparing cohorts"]
    first, second, _, survival, curves, tests, ages = answers_of(part, tmp_path)
    assert (first["cohort"]["count"], second["cohort"]["count"]) == (84, 156)
    mutated = survival["groups"][0]
    ratios = [mutated[f"hazard_ratio{end}"] for end in ("", "_lower", "_upper")]
    assert ratios == pytest.approx([2.247985, 1.586649, 3.184975])
    assert survival["log_rank"]["p"] == pytest.approx(2.950471e-06)
    row = "| {group} | {n} | {events} | {median:.1f} ({median_lower:.1f} to {median_upper:.1f}) |"
    assert all(row.format(**group) in part for group in survival["groups"])
    assert "{:.2f} ({:.2f} to {:.2f})".format(*ratios) in part
    assert f"p is {survival['log_rank']['p']:.1e}" in part and "start from 1" in curves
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
    assert "mutated: n 84, median 67, hinges 62 and 73, whiskers 48 and 84" in ages


def test_the_example_of_a_figure(tmp_path):
    page = (REPOSITORY / "docs" / "figures.md").read_text()
    (command,) = re.findall(r"```sh\nlabport (.*?)```", page, re.S)
    done = run(*shlex.split(command.replace("\\\n", "")), cwd=tmp_path)
    assert "Series: female, male." in done.stdout, done.stderr
    assert ">Number at risk<" in (tmp_path / "survival.svg").read_text()


@pytest.mark.parametrize(
    ("name", "given", "needed"),
    [
        ("choose_lines", "trial", {"analyze_trial", "analyze_markers", "analyze_pedigree"}),
        ("compare_cohorts", "cohort", {"save_cohort", "analyze_survival", "compare_groups"}),
    ],
)
def test_a_prompt_names_real_tools_and_keeps_the_users_words_as_words(start, name, given, needed):
    server = start("serve", "--demo")
    words = 'a"\n{} b'
    (message,) = server.result("prompts/get", name=name, arguments={given: words})["messages"]
    text = message["content"]["text"]
    assert json.dumps(words) in text
    assert needed < set(re.findall(r"\w+_\w+", text)) - {"blue_se"} <= set(server.tools)


def test_a_prompt_is_offered_only_with_its_source(start):
    prompts = start("serve", "--brapi").result("prompts/list")["prompts"]
    assert {"choose_lines", "compare_cohorts"} & {each["name"] for each in prompts} == {
        "choose_lines"
    }


def test_the_instructions_fit_with_a_choice_of_toolsets(start):
    server = start("serve", "--demo", "--tools", "mzml,catalogue,brapi,workspace")
    assert len(server.hello["instructions"]) <= 2000
