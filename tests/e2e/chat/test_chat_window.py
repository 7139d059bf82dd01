"""Fitting a small model: few tools at first, shortened results, and a budgeted history."""

import json

import pytest
from brapi_fixtures import WRITES
from chat_fixtures import each_provider, query
from scripted_model import call, refuse

MANY = "SELECT range AS n, repeat('x', 40) AS filler FROM range(5000)"


def size_of(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


@each_provider
def test_the_first_request_offers_few_tools_and_the_rest_can_be_had(chat, provider, tmp_path):
    chat.env |= WRITES | {"LABPORT_CHAT_CONTEXT_TOKENS": 200_000}

    def ask_for_all(asked):
        listed = asked.tools["more_tools"]["description"].partition(": ")[2]
        return call("more_tools", names=listed.split(", "))

    chat.ask(ask_for_all, "Done.", flags=["--demo", "--output-dir", tmp_path], provider=provider)
    first, second = chat.model.seen
    assert size_of(first.body["tools"]) <= 12_000
    assert {"dataframe_query", "list_catalogues", "load_runs"} <= set(first.tools)
    assert {"load_peaks", "brapi_submit_observations"} <= set(second.tools) - set(first.tools)
    for word in ('"maxItems"', '"maxLength"', '"force"', '"start_job"'):
        assert word not in json.dumps(second.body["tools"])


@pytest.mark.parametrize(
    ("pages", "window"),
    [
        ({"/props": {"default_generation_settings": {"n_ctx": 6000}}}, 6000),
        ({"/api/ps": {"models": [{"name": "scripted:latest", "context_length": 8192}]}}, 8192),
        ({"/api/ps": {"models": []}}, 4096),
    ],
)
def test_every_request_fits_the_window_that_the_server_states(chat, pages, window):
    chat.model.pages = pages
    script = [call("more_tools", names=["load_peaks"]), query(MANY), "Done."]
    report = chat.ask(*script, flags=["--demo"])
    assert report["answer"] == "Done."
    assert "load_peaks" in chat.model.seen[1].tools
    for asked in chat.model.seen:
        text = sum(len(said.encode()) for _, said in asked.said) + size_of(asked.body["tools"])
        assert text / 3 + asked.body["max_tokens"] <= window
        assert "dataframe_query" in asked.tools and asked.questions == ["Well?"]


def test_a_server_that_was_not_ready_is_asked_for_its_window_again(chat):
    def ready(_):
        chat.model.pages = {"/api/ps": {"models": []}}
        return "Now."

    chat.model.pages = {"/props": refuse(503, "Loading"), "/api/ps": refuse(503, "Loading")}
    chat.converse(["One?", "Two?"], [ready, "Again."])
    assert [asked.body["max_tokens"] for asked in chat.model.seen] == [8192, 4096 // 4]


def test_a_long_result_is_shortened_and_keeps_its_warnings(chat):
    rows = "".join(f"plant {n},{n}\n" for n in range(3000))
    (chat.data / "plants.csv").write_text(f"id,height\n{rows}last,tall\n")
    report = chat.ask(query("FROM plants", preview=1000), "All is well.")
    (text,) = chat.model.seen[1].results
    seen = json.loads(text)
    assert len(text.encode()) <= 12_000 and seen["shortened"] and seen["rowCount"] == 3001
    assert '"tall"' in seen["warnings"][0]
    assert report["warnings"][0] == seen["warnings"][0]
    assert "only part of the result of dataframe_query" in report["warnings"][-1]


@each_provider
def test_old_questions_make_room_and_each_cut_is_said(chat, provider):
    chat.env["LABPORT_CHAT_CONTEXT_TOKENS"] = 4096
    questions = [f"Question {n}: " + "and so on " * 100 for n in range(8)]
    reports = chat.converse(questions, [query(MANY), "Done."] * 8, provider=provider)
    assert [report["answer"] for report in reports] == ["Done."] * 8
    shown = chat.model.seen[-1].questions
    assert 0 < len(shown) < 8 and shown == [text.strip() for text in questions[-len(shown) :]]
    assert any(f"the first {8 - len(shown)} of" in text for text in reports[-1]["warnings"])


def test_a_question_that_cannot_fit_is_not_sent_in_part(chat):
    chat.env["LABPORT_CHAT_CONTEXT_TOKENS"] = 4096
    long, short = chat.converse(["word " * 3000, "Short?"], ["Yes."])
    assert (long["error"]["reason"], short["answer"]) == ("model_window_full", "Yes.")
    assert [asked.questions for asked in chat.model.seen] == [["Short?"]]
