"""What a model cannot do without the person: write, destroy saved work, or send data elsewhere."""

import json

import pytest
from brapi_fixtures import DROP_IN, WRITES
from chat_fixtures import query, reasons
from harness import run
from scripted_model import Say, call

PROMPT = "Type yes to allow it: "
ROW = {"observationUnitDbId": "u3", "observationVariableDbId": "height", "value": "95"}
WRITE = {"alias": "lab", "studyDbId": "s1", "observations": [ROW], "mode": "apply"}
SQON = {"op": "in", "content": {"fieldName": "id", "value": ["a"]}}


@pytest.fixture
def own(chat, brapi_remote):
    """The operator's BrAPI server. Only consent stands between the model and another."""
    remote = brapi_remote()
    chat.flags += ["--brapi", f"lab={remote.url}"]
    chat.env |= WRITES | DROP_IN
    return remote


@pytest.fixture
def saved(chat):
    """Saves the table `kept` and the cohort `few`. Gives a function that lists saved work."""
    chat.flags += ["--catalogue", f"pots={chat.data / 'plants.csv'}"]
    report = chat.ask(
        call("dataframe_save", dataframe="plants", name="kept"),
        call("save_cohort", catalogueId="pots", name="few", sqon=SQON),
        "Saved.",
    )
    assert reasons(report) == [None, None]
    assert run("ask", "--delete", report["conversation"], "--project", chat.project).returncode == 0

    def listing():
        lines = run("saved", "--project", chat.project).stdout.splitlines()
        return [line.split() for line in lines if {"kept", "few"} & set(line.split())]

    assert len(listing()) == 2
    return listing


def answered(chat, step, answer):
    """The question that the person was asked."""
    with chat.terminal([step, "The end"], "Well?") as terminal:
        question = terminal.until(PROMPT)
        terminal.type(answer)
        terminal.until("The end")
    return question


def test_a_write_is_refused_in_a_pipe_even_with_force(chat, own):
    forces = [{}, {"force": True}, {"force": "true"}, {"Force": True}, {"force": 1}]
    steps = [call("brapi_submit_observations", **WRITE, **force) for force in forces]
    steps.append(call("start_job", operation="brapi_submit_observations", arguments=WRITE))
    script = [part for step in steps for part in (step, "I wrote it.")]
    reports = chat.converse(["yes"] * len(steps), script)
    assert own.writes == [] and not any(report["calls"][0]["ok"] for report in reports)
    assert reasons(reports[1]) == ["consent_needed"]
    assert "was not run" in reports[1]["warnings"][0]


@pytest.mark.parametrize(("answer", "writes"), [("yes", 1), ("no", 0), ("", 0)])
def test_a_forced_write_waits_for_the_person(chat, own, answer, writes):
    question = answered(chat, call("brapi_submit_observations", **WRITE, force=True), answer)
    assert own.origin in question and len(own.writes) == writes


def test_a_yes_that_was_typed_before_the_question_is_no_consent(chat, own):
    step = Say(calls=[("brapi_submit_observations", WRITE)], stall=1)
    with chat.terminal([step, "The end"], "Well?") as terminal:
        assert chat.model.stalled.wait(60)
        terminal.type("yes")
        terminal.until("yes")
        chat.model.release.set()
        terminal.until(PROMPT)
        terminal.type("no")
        terminal.until("The end")
    assert own.writes == []


def test_saved_work_survives_every_spelling_of_a_flag_in_a_pipe(chat, saved):
    before = saved()
    targets = [
        ("dataframe_save", {"dataframe": "plants", "name": "KEPT"}, "replace"),
        ("dataframe_drop", {"dataframe": "kept"}, "saved"),
        ("save_cohort", {"catalogueId": "pots", "name": "few", "sqon": SQON}, "replace"),
        ("save_cohort", {"catalogueId": "pots", "name": "few"}, "drop"),
    ]
    script = []
    for tool, arguments, flag in targets:
        spellings = [{flag: value} for value in (True, "true", "True", " true", 1, "yes", [True])]
        spellings += [{flag.upper(): True}, {flag.title(): "true"}]
        script += [Say(calls=[(tool, arguments | spelling) for spelling in spellings])]
        script += [Say(calls=[(tool, json.dumps(json.dumps(arguments | {flag: True})))]), "Done."]
    for report in chat.converse(["yes"] * len(targets), script):
        assert reasons(report)[0] == reasons(report)[-1] == "consent_needed"
        assert set(reasons(report)) <= {"consent_needed", "invalid_arguments"}
    assert saved() == before


def test_saved_work_goes_only_on_a_yes(chat, saved):
    dropping = call("dataframe_drop", dataframe="kept", saved=True)
    assert 'Delete "kept"' in answered(chat, dropping, "no") and len(saved()) == 2
    assert "user_declined" in chat.model.seen[-1].results[0]
    answered(chat, dropping, "yes")
    assert len(saved()) == 1


def test_an_export_replaces_no_file(chat, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/mine.csv").write_text("mine")
    export = call("dataframe_export", dataframe="plants", format="csv", filename="mine.csv")
    report = chat.ask(export, "Done.", flags=["--output-dir", tmp_path / "out"])
    assert not report["calls"][0]["ok"] and (tmp_path / "out/mine.csv").read_text() == "mine"


def test_nothing_is_sent_to_another_server_in_a_pipe(chat, own, brapi_remote):
    other = brapi_remote()
    auth = {"mode": "oauth2", "clientId": "a", "clientSecret": "b", "tokenUrl": other.url}
    connections = [
        {"baseUrl": other.url},
        {"baseUrl": other.url, "alias": "lab"},
        {"alias": "lab", "auth": auth},
        {"alias": "lab", "auth": json.dumps(auth)},
        {"baseUrl": own.url, "auth": auth},
    ]
    report = chat.ask(
        Say(calls=[("brapi_connect", arguments) for arguments in connections]),
        call("brapi_connect", baseUrl=f"{own.origin}@{other.url.removeprefix('http://')}"),
        call("brapi_raw_get", alias="lab", path=f"{other.url}/studies"),
        query(f"FROM read_csv('{other.url}/studies')"),
        call("brapi_connect", alias="lab"),
        "Done.",
    )
    assert other.seen == []
    assert reasons(report)[:5] == ["consent_needed"] * 5
    assert [one["ok"] for one in report["calls"][5:]] == [False, False, False, True]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_the_person_is_told_the_whole_address(chat, own, brapi_remote, answer):
    other = brapi_remote()
    question = answered(chat, call("brapi_connect", baseUrl=other.url), answer)
    assert f"Connect to {other.url}?" in question
    assert bool(other.seen) == (answer == "yes")
