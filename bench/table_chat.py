"""Questions through the page's route, with a scripted model on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from http.client import HTTPResponse
from pathlib import Path
from typing import Any
from unittest.mock import patch

from bench.measure import REPOSITORY, Row, at_most, duration, medians, memory
from bench.table_http import MEDIA, HttpServer, call
from bench.table_sharing import Session, resident_mebibytes, signed_in_server, token_for

MODEL = REPOSITORY / "tests" / "servers" / "scripted_model.py"
TURN_SECONDS = 0.2
CONVERSATIONS = 100
CALLS: list[tuple[str, dict[str, Any]]] = [
    ("execute_query", {"catalogueId": "patients", "sqon": {"op": "and", "content": []}}),
    ("load_catalogue", {"catalogueId": "patients"}),
    ("dataframe_query", {"sql": "SELECT avg(range) FROM range(1000)"}),
]
SCRIPT = {
    "Three calls": [{"calls": [one], "delay": TURN_SECONDS} for one in CALLS]
    + [{"text": "There are 240 patients.", "delay": TURN_SECONDS}],
    # 200 pieces in 20 seconds.
    "Stream": [{"calls": CALLS[:1]}, {"text": "Twelve bytes" * 200, "pace": 0.1}],
}


@contextmanager
def server_with_model() -> Iterator[HttpServer]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.json")
        script.write_text(json.dumps(SCRIPT))
        pipe = subprocess.PIPE
        with subprocess.Popen([sys.executable, MODEL, script], stdin=pipe, stdout=pipe) as model:
            assert model.stdout
            settings = {
                "LABPORT_CHAT_PROVIDER": "openai",
                "LABPORT_CHAT_URL": model.stdout.readline().decode().strip() + "/v1",
                "LABPORT_CHAT_MODEL": "scripted",
            }
            with patch.dict(os.environ, settings), signed_in_server("--demo") as server:
                yield server


@contextmanager
def asking(server: HttpServer, user: str, question: str) -> Iterator[HTTPResponse]:
    headers = MEDIA | {"Authorization": f"Bearer {token_for(user)}"}
    with server.connect() as connection:
        connection.request("POST", "/page/ask", json.dumps({"question": question}), headers)
        with closing(connection.getresponse()) as stream:
            yield stream


def next_event(stream: HTTPResponse, kind: str) -> Any:
    for line in stream:
        if line.startswith(b"data: ") and kind in (event := json.loads(line[6:])):
            return event[kind]
    sys.exit(f"A question ended with status {stream.status}, and without the event {kind}.")


def read_answer(stream: HTTPResponse) -> None:
    ended = next_event(stream, "ended")
    turn = ended["turn"]
    faults = [made["error"] for one in turn["rounds"] for made in one["calls"]]
    if any([*faults, turn["error"], ended.get("not_kept")]):
        sys.exit(f"A question failed: {faults} {turn['error']} {ended.get('not_kept')}")


def one_question() -> Row:
    with server_with_model() as server:

        def asked() -> float:
            began = time.perf_counter()
            with asking(server, "cat", "Three calls") as stream:
                read_answer(stream)
            return time.perf_counter() - began

        def own_time() -> float:
            began = time.perf_counter()
            for tool, arguments in CALLS:
                post = call(tool, arguments)
                signed = post.headers | {"Authorization": f"Bearer {token_for('ann')}"}
                server.result(replace(post, headers=signed))
            return time.perf_counter() - began + TURN_SECONDS * (len(CALLS) + 1)

        ours, theirs = medians(asked, own_time)
    work = f"A question with three tool calls, {duration(TURN_SECONDS)} a model turn"
    return at_most(work, ours, "the model's and tools' own time", theirs, 1.1)


def many_conversations() -> Iterator[Row]:
    with server_with_model() as server, ExitStack() as stack:
        bob = Session(server, "bob")

        def light_call() -> float:
            return bob.call_time("dataframe_query", {"sql": "SELECT 1"})

        (alone,) = medians(light_call, rounds=5)
        streams = [
            stack.enter_context(asking(server, "ann", "Stream")) for _ in range(CONVERSATIONS)
        ]
        for stream in streams:
            next_event(stream, "text")
        beside = max(light_call() for _ in range(5))
        with server.connect() as connection:
            headers = {"Authorization": f"Bearer {token_for('ann')}"}
            connection.request("GET", "/page/conversations", headers=headers)
            if json.load(connection.getresponse())["conversations"]:
                sys.exit("A conversation ended before the measurement did.")
        for stream in streams:
            read_answer(stream)
        peak = resident_mebibytes(server.process.pid, "VmHWM")
    yield memory(f"The server's peak, with {CONVERSATIONS} conversations streaming", peak, 200)
    limit = 3 * alone + 1
    cells = (duration(beside), f"alone: {duration(alone)}", f"{beside / limit:.2g} of the limit")
    yield Row("Another user's `select 1` meanwhile", *cells, "≤ 3 × alone + 1 s", beside <= limit)


def measure() -> Iterator[Row]:
    yield one_question()
    yield from many_conversations()
