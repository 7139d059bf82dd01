"""`make test-llama`: llama.cpp's own server takes every tool, and its call is run, on both APIs."""

import json
import socket
import subprocess
import time
import urllib.error
import urllib.request

import pytest
from brapi_fixtures import WRITES
from harness import PATIENCE, REPOSITORY
from scripted_model import call

PROGRAMS = REPOSITORY / ".toolchain/llama/bin"
BAD_GRAMMAR = "error parsing grammar"
both_apis = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def is_ready(origin):
    try:
        urllib.request.urlopen(origin + "/health").close()
    except urllib.error.URLError:
        return False
    return True


def post(origin, provider, body):
    path = "/v1/chat/completions" if provider == "openai" else "/v1/messages"
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(origin + path, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=PATIENCE) as response:
        return json.load(response)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("llama") / "log"


@pytest.fixture(scope="module")
def llama(log):
    model = log.with_name("tiny.gguf")
    maker = REPOSITORY / "tests/servers/tiny_model.py"
    subprocess.run([PROGRAMS / "python", maker, model], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [PROGRAMS / "llama-server", "--offline", "--no-ui", "--jinja", "--model", model]
    command += f"--host 127.0.0.1 --port {port} --ctx-size 32768 --parallel 1 --threads 1".split()
    origin = f"http://127.0.0.1:{port}"
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_ready(origin):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield origin
        finally:
            process.terminate()


@both_apis
def test_a_tool_call_is_completed(chat, llama, provider):
    chat.env["LABPORT_CHAT_URL"] = llama + "/v1"
    report = chat.ask(question="How tall is the tallest?", provider=provider)
    arguments = {"sql": "SELECT max(height) FROM plants"}
    assert report["calls"] == [{"tool": "dataframe_query", "arguments": arguments, "ok": True}]
    assert (report["answer"], report["unverified_numbers"]) == ("It is 30.5.", [])


@both_apis
def test_every_schema_is_accepted_as_the_chat_sends_it(chat, llama, log, provider, tmp_path):
    def ask_for_all(asked):
        listed = asked.tools["more_tools"]["description"].partition(": ")[2]
        return call("more_tools", names=[*asked.tools][:-1] + listed.split(", "))

    chat.env |= WRITES | {"LABPORT_CHAT_CONTEXT_TOKENS": 200_000}
    chat.ask(ask_for_all, "Done.", flags=["--demo", "--output-dir", tmp_path], provider=provider)
    first, second = chat.model.seen
    assert "more_tools" not in second.tools and "load_peaks" in second.tools
    body = first.body | {"tools": second.body["tools"] + first.body["tools"][-1:]}
    body |= {"messages": first.body["messages"][-1:], "stream": False, "max_tokens": 64}

    # The server still answers if it cannot use the tools' grammar. Only its log tells.
    before = log.read_text().count(BAD_GRAMMAR)
    reply = post(llama, provider, body)
    assert log.read_text().count(BAD_GRAMMAR) == before
    if provider == "openai":
        made = reply["choices"][0]["message"]["tool_calls"][0]["function"]
    else:
        made = reply["content"][-1]
    assert made["name"] == "dataframe_query"

    # The server does read the schemas: it fails on the bound that labport leaves out.
    peaks = second.tools["load_peaks"]
    peaks.get("parameters", peaks.get("input_schema"))["properties"]["mz"]["maxItems"] = 100_000
    post(llama, provider, body)
    assert log.read_text().count(BAD_GRAMMAR) > before
