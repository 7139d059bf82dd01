"""All three providers against aimock, an imitation of them that is not ours."""

import json
import re
import subprocess
import urllib.request

import pytest
from chat_fixtures import each_provider
from harness import CLIENTS

SQL = {"sql": "SELECT max(height) AS tallest FROM plants"}
FIXTURES = [
    {
        "match": {"userMessage": "tallest", "hasToolResult": False},
        "response": {"toolCalls": [{"name": "dataframe_query", "arguments": json.dumps(SQL)}]},
    },
    {
        "match": {"userMessage": "tallest", "hasToolResult": True},
        "response": {"content": "It is 30.5 cm, not 99.", "reasoning": "One row came back."},
    },
    {
        "match": {"userMessage": "busy"},
        "response": {"error": {"message": "Slow down"}, "status": 429, "retryAfter": 0},
    },
    {
        "match": {"userMessage": "cut"},
        "response": {"content": "This sentence goes on and on. " * 9},
        "truncateAfterChunks": 3,
        "latency": 5,
    },
]


@pytest.fixture(scope="module")
def aimock(tmp_path_factory):
    file = tmp_path_factory.mktemp("aimock") / "fixtures.json"
    file.write_text(json.dumps({"fixtures": FIXTURES}))
    program = CLIENTS / "node_modules/@copilotkit/aimock/dist/cli.js"
    command = ["node", program, "-h", "127.0.0.1", "-p", "0", "-f", file, "--strict"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stdout if "listening" in line)
            yield re.search(r"http://127\.0\.0\.1:\d+", line)[0]
        finally:
            process.terminate()


def posts(origin):
    with urllib.request.urlopen(origin + "/__aimock/journal") as reply:
        return [entry for entry in json.load(reply) if entry["method"] == "POST"]


@each_provider
def test_a_conversation_goes_on_after_a_rate_limit_and_a_cut(chat, aimock, provider):
    chat.env["LABPORT_CHAT_URL"] = aimock + ("" if provider == "ollama" else "/v1")
    before = len(posts(aimock))
    busy, cut, good = chat.converse(["busy?", "cut?", "The tallest?"], [], provider=provider)

    assert busy["error"]["reason"] == "model_rate_limited"
    assert (cut["error"]["reason"], cut["answer"]) == ("model_failed", "")
    assert good["answer"] == "It is 30.5 cm, not 99."
    assert good["calls"] == [{"tool": "dataframe_query", "arguments": SQL, "ok": True}]
    assert good["unverified_numbers"] == ["99"]

    sent = posts(aimock)[before:]
    assert len(sent) == 4 + 4 + 2
    # The journal has every provider's request in OpenAI's form.
    *_, question, asked, result = sent[-1]["body"]["messages"]
    assert question["content"] == "The tallest?"
    assert json.loads(asked["tool_calls"][0]["function"]["arguments"]) == SQL
    assert json.loads(result["content"])["rows"] == [{"tallest": 30.5}]
    assert sent[-1]["body"]["tools"][0]["function"]["name"] == "dataframe_query"
