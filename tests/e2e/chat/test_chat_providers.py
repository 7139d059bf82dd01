"""What each provider is sent, and the quirks of its replies. streams/ holds synthetic replies."""

import json
import time
from pathlib import Path

import pytest
from chat_fixtures import each_provider, query, reasons
from scripted_model import Say, refuse

STREAMS = Path(__file__).parent / "streams"
FIRST, SECOND = {"sql": "SELECT 11 AS a"}, {"sql": "SELECT 22 AS b"}
KEY = "sk-synthetic-0123456789"


def stream(name):
    return Say(raw=(STREAMS / f"{name}.sse").read_text())


def ask_stream(chat, name, *rest):
    return chat.ask(stream(name), *rest, provider=name.split("-")[0])


@each_provider
def test_a_request_has_the_providers_own_form(chat, provider):
    chat.env["LABPORT_CHAT_API_KEY"] = KEY
    looking = Say("Let me see.", [("dataframe_query", FIRST), ("dataframe_query", SECOND)], "Hm.")
    report = chat.ask(looking, "11 and 22, voilà.", provider=provider)
    # The model wrote both numbers into its own queries, so no data vouches for them.
    assert (report["answer"], report["unverified_numbers"]) == ("11 and 22, voilà.", ["11", "22"])
    last = chat.model.seen[-1]
    assert [json.loads(text)["rows"] for text in last.results] == [[{"a": 11}], [{"b": 22}]]
    assert (last.body["model"], last.body["stream"]) == ("scripted", True)
    own_keys = set(last.body) - {"model", "stream", "messages", "tools"}
    if provider == "anthropic":
        assert own_keys == {"system", "max_tokens"}
        assert (last.headers["x-api-key"], last.headers["anthropic-version"]) == (KEY, "2023-06-01")
        return
    assert last.headers["Authorization"] == f"Bearer {KEY}"
    if provider == "openai":
        assert own_keys == {"stream_options", "max_tokens"}
        assert last.body["stream_options"] == {"include_usage": True}
    else:
        assert own_keys == {"truncate", "shift", "options"}
        assert (last.body["truncate"], last.body["shift"]) == (False, False)
        assert last.body["options"]["num_ctx"] == 16_384
        assert last.body["messages"][2]["thinking"] == "Hm."
        row_limit = last.tools["dataframe_query"]["parameters"]["properties"]["rowLimit"]
        assert "At least: 1." in row_limit["description"]


@pytest.mark.parametrize("name", sorted(path.stem for path in STREAMS.glob("*-calls-*")))
def test_two_calls_are_gathered_however_they_are_streamed(chat, name):
    report = ask_stream(chat, name, "Done.")
    assert [one["arguments"] for one in report["calls"]] == [FIRST, SECOND]
    results = chat.model.seen[1].results
    assert [json.loads(text)["rows"] for text in results] == [[{"a": 11}], [{"b": 22}]]


@pytest.mark.parametrize("name", ["openai-no-arguments", "anthropic-no-arguments"])
def test_a_call_without_arguments_does_not_take_those_of_the_next(chat, name):
    assert ask_stream(chat, name, "Done.")["calls"] == [
        {"tool": "dataframe_describe", "arguments": {}, "ok": True},
        {"tool": "dataframe_query", "arguments": FIRST, "ok": True},
    ]


def test_ids_that_a_server_uses_again_are_replaced(chat):
    calls = stream("anthropic-calls-no-input")
    assert chat.ask(calls, calls, "Done.", provider="anthropic")["answer"] == "Done."


@pytest.mark.parametrize("name", ["openai-length-in-call", "anthropic-length-in-call"])
def test_nothing_is_run_of_a_reply_that_ran_out_of_tokens(chat, name):
    report = ask_stream(chat, name)
    assert (report["error"]["reason"], report["calls"]) == ("model_reply_cut", [])


@each_provider
def test_an_answer_that_ran_out_of_tokens_says_so(chat, provider):
    report = chat.ask(Say("There are", out_of_tokens=True), provider=provider)
    assert "cut short" in report["warnings"][0]


def test_anthropics_other_endings(chat):
    assert "cut short" in ask_stream(chat, "anthropic-window-exceeded")["warnings"][0]
    refusal = ask_stream(chat, "anthropic-refusal")
    assert refusal["answer"] == "" and "declined" in refusal["error"]["message"]


@pytest.mark.parametrize("key", ["reasoning", "reasoning_content"])
def test_reasoning_goes_back_under_the_key_that_it_came_with(chat, key):
    assert ask_stream(chat, f"openai-{key}", "Done.")["answer"] == "Done."
    sent = chat.model.seen[1].body["messages"][2]
    assert {name: sent[name] for name in sent if "reasoning" in name} == {key: "Let me look."}


def test_thinking_goes_back_unchanged(chat):
    ask_stream(chat, "anthropic-thinking", "Done.")
    assert chat.model.seen[1].body["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "Let me look.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "b3BhcXVl"},
        {"type": "tool_use", "id": "a", "name": "dataframe_query", "input": FIRST},
    ]


@each_provider
def test_broken_arguments_and_unknown_tools_are_errors_for_the_model(chat, provider):
    calls = [("dataframe_query", '{"sql": "SEL'), ("no such.tool", {}), ("dataframe_query", {})]
    report = chat.ask(Say(calls=calls), "Sorry.", provider=provider)
    assert reasons(report) == ["invalid_json", "unknown_tool", "invalid_arguments"]
    assert report["answer"] == "Sorry."
    for reason, result in zip(reasons(report), chat.model.seen[1].results, strict=True):
        assert reason in result


@each_provider
def test_a_cut_stream_is_asked_for_again_and_none_of_it_is_used(chat, provider):
    cut = Say("A wrong beginning, " * 3, [("dataframe_query", FIRST)], cut=4)
    report = chat.ask(cut, "Whole.", provider=provider)
    assert (report["answer"], report["calls"]) == ("Whole.", [])
    assert chat.model.seen[0].body == chat.model.seen[1].body


@pytest.mark.parametrize("name", ["anthropic-overloaded", "openai-abort"])
def test_a_failure_in_mid_answer_is_retried(chat, name):
    assert ask_stream(chat, name, "There are 12.")["answer"] == "There are 12."


@pytest.mark.parametrize(
    ("reply", "reason", "requests"),
    [
        (refuse(401, f"Wrong key {KEY}"), "model_key_refused", 1),
        (refuse(429, "No credit", code="insufficient_quota"), "model_rate_limited", 1),
        (refuse(429, "Slow down"), "model_rate_limited", 4),
        (refuse(429, "Tomorrow", {"Retry-After": "86400"}), "model_rate_limited", 1),
        (refuse(529, "Overloaded"), "model_failed", 4),
        (refuse(500, "Broken", {"x-should-retry": "false"}), "model_failed", 1),
        (refuse(404, "No such model"), "model_failed", 1),
        (refuse(200, f"Bad key {KEY}"), "model_failed", 1),
        (Say(raw=""), "model_failed", 1),
        (Say(raw="<html>Sign in</html>"), "model_failed", 4),
        (Say("Half of an answer", cut=2), "model_failed", 4),
    ],
)
def test_retries_are_bounded_and_the_conversation_goes_on(chat, reply, reason, requests):
    chat.env["LABPORT_CHAT_API_KEY"] = KEY
    done = chat.run([reply] * requests + ["Now."], "--json", input="One?\nTwo?\n")
    failed, answered = map(json.loads, done.stdout.splitlines())
    assert (failed["error"]["reason"], answered["answer"], done.returncode) == (reason, "Now.", 1)
    assert failed["error"]["message"] in done.stderr
    assert chat.model.seen[-1].questions == ["One?", "Two?"]
    assert KEY not in done.stdout + done.stderr and KEY.encode() not in chat.stored_bytes()


@pytest.mark.parametrize("header", [{"Retry-After": "1"}, {"retry-after-ms": "1000"}])
def test_a_named_pause_is_kept(chat, header):
    times = []

    def noting(reply):
        return lambda _: times.append(time.monotonic()) or reply

    assert chat.ask(noting(refuse(429, "Wait", header)), noting("Now."))["answer"] == "Now."
    assert times[1] - times[0] >= 1


def test_a_newer_openai_model_gets_what_it_asks_for(chat):
    report = chat.ask(
        refuse(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        refuse(400, "Function tools with reasoning_effort are not supported."),
        query("SELECT 1"),
        "Done.",
    )
    assert "reasoning is off" in report["warnings"][0]
    last = chat.model.seen[-1].body
    assert last["reasoning_effort"] == "none"
    assert "max_completion_tokens" in last and "max_tokens" not in last


@pytest.mark.parametrize(
    ("provider", "overflow"),
    [
        ("openai", refuse(400, "Too long", type="exceed_context_size_error", n_ctx=8192)),
        ("openai", stream("openai-overflow-inside")),
        ("anthropic", refuse(400, "prompt is too long: 9000 tokens > 8192 maximum")),
        ("ollama", Say(raw='{"error": "the input length exceeds the context length"}', status=400)),
    ],
)
def test_a_full_window_gets_a_smaller_request_and_a_warning(chat, provider, overflow):
    report = chat.ask(overflow, "Done.", flags=["--data", chat.data], provider=provider)
    assert report["answer"] == "Done." and "window was full" in report["warnings"][0]
    first, second = chat.model.seen
    assert len(json.dumps(second.body)) < len(json.dumps(first.body))
    assert second.questions == ["Well?"] and "dataframe_query" in second.tools


def test_a_window_that_stays_full_is_an_error(chat):
    report = chat.ask(*[refuse(400, "prompt is too long")] * 9)
    assert report["error"]["reason"] == "model_window_full" and len(chat.model.seen) <= 4
