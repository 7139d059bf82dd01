"""Runs the example of docs/figures.md on --demo, and reads the prompts of the analyses."""

import json
import re
import shlex

import pytest
from harness import REPOSITORY, run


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
