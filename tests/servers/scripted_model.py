"""A language model's server on loopback that says what a script tells it, in any provider's API.

As a command it takes a JSON file with a script, in which each reply has the fields of `Say`. It
prints its origin and serves until its input closes. GET /requests gives the requests' bodies.
"""

import http.server
import itertools
import json
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from pathlib import Path
from typing import Any

from provider_rules import Json, refusal_of

PATHS = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic", "/api/chat": "ollama"}
PROVIDERS = list(PATHS.values())
_ids = itertools.count(1)


@dataclass
class Say:
    """One reply."""

    text: str = ""
    calls: list[tuple[str, Any]] = field(default_factory=list)  # Text arguments go as they are.
    reasoning: str = ""
    out_of_tokens: bool = False
    tokens: int = 10
    raw: str | None = None  # The whole body, in place of all the above.
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0  # Seconds before the first byte.
    pace: float = 0  # Seconds between events.
    cut: int | None = None  # It hangs up after so many events.
    stall: int | None = None  # It waits for `release` after so many events.


def call(tool: str, /, **arguments: Any) -> Say:
    return Say(calls=[(tool, arguments)])


def refuse(status: int, message: str, headers: dict[str, str] | None = None, **more: Any) -> Say:
    body = json.dumps({"error": {"message": message} | more})
    return Say(raw=body, status=status, headers=headers or {})


def pieces(value: Any) -> list[str]:
    text = value if isinstance(value, str) else json.dumps(value)
    return [text[start : start + 12] for start in range(0, len(text), 12)]


def openai_events(say: Say) -> Iterator[str]:
    def chunk(delta: Json, finish: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return f"data: {json.dumps({'choices': [choice]})}\n\n"

    yield chunk({"role": "assistant", "content": None})
    yield from (chunk({"reasoning_content": piece}) for piece in pieces(say.reasoning))
    yield from (chunk({"content": piece}) for piece in pieces(say.text))
    for index, (tool, arguments) in enumerate(say.calls):
        first = {"id": f"call_{next(_ids)}", "type": "function", "function": {"name": tool}}
        for piece in [first] + [{"function": {"arguments": part}} for part in pieces(arguments)]:
            yield chunk({"tool_calls": [{"index": index, **piece}]})
    yield chunk({}, "length" if say.out_of_tokens else "tool_calls" if say.calls else "stop")
    yield f"data: {json.dumps({'choices': [], 'usage': {'total_tokens': say.tokens}})}\n\n"
    yield "data: [DONE]\n\n"


def anthropic_events(say: Say) -> Iterator[str]:
    def event(kind: str, **fields: Any) -> str:
        return f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"

    def deltas(kind: str, key: str, value: Any) -> list[Json]:
        return [{"type": f"{kind}_delta", key: piece} for piece in pieces(value)]

    blocks: list[tuple[Json, list[Json]]] = []
    if say.reasoning:
        thought = deltas("thinking", "thinking", say.reasoning)
        signature = deltas("signature", "signature", "signed")
        blocks.append(({"type": "thinking", "thinking": ""}, thought + signature))
    if say.text:
        blocks.append(({"type": "text", "text": ""}, deltas("text", "text", say.text)))
    for tool, arguments in say.calls:
        start = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": tool, "input": {}}
        blocks.append((start, deltas("input_json", "partial_json", arguments)))
    yield event("message_start", message={"usage": {"input_tokens": say.tokens - 1}})
    for index, (start, parts) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block=start)
        yield from (event("content_block_delta", index=index, delta=part) for part in parts)
        yield event("content_block_stop", index=index)
    reason = "max_tokens" if say.out_of_tokens else "tool_use" if say.calls else "end_turn"
    yield event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 1})
    yield event("message_stop")


def ollama_events(say: Say) -> Iterator[str]:
    def line(message: Json, **fields: Any) -> str:
        said = {"role": "assistant", "content": ""} | message
        return json.dumps({"message": said, "done": False} | fields) + "\n"

    yield from (line({"thinking": piece}) for piece in pieces(say.reasoning))
    yield from (line({"content": piece}) for piece in pieces(say.text))
    for tool, arguments in say.calls:
        yield line({"tool_calls": [{"function": {"name": tool, "arguments": arguments}}]})
    reason = "length" if say.out_of_tokens else "stop"
    yield line({}, done=True, done_reason=reason, prompt_eval_count=say.tokens - 1, eval_count=1)


EVENTS = {"openai": openai_events, "anthropic": anthropic_events, "ollama": ollama_events}


@dataclass
class Asked:
    """One request for a reply."""

    provider: str
    headers: Message
    body: Json

    @property
    def tools(self) -> dict[str, Json]:
        offered = [tool.get("function", tool) for tool in self.body.get("tools", [])]
        return {tool["name"]: tool for tool in offered}

    @property
    def said(self) -> list[tuple[str, str]]:
        """The history as roles and texts, the same for every provider."""
        said = []
        for message in self.body["messages"]:
            role, content = message["role"], message["content"]
            if isinstance(content, str):
                said.append((role, content))
            elif role == "assistant":
                said.append((role, "".join(block.get("text", "") for block in content)))
            else:
                said += [
                    (role, block["text"]) if "text" in block else ("tool", block["content"])
                    for block in content
                ]
        return said

    @property
    def questions(self) -> list[str]:
        return [text for role, text in self.said if role == "user"]

    @property
    def results(self) -> list[str]:
        return [text for role, text in self.said if role == "tool"]

    @property
    def round(self) -> int:
        """How often the model has replied since the last question."""
        roles = [role for role, _ in reversed(self.said)]
        return roles[: roles.index("user")].count("assistant")


Step = Say | str | Callable[[Asked], Say | str]
Script = list[Step] | dict[str, list[Step]]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "ScriptedModel"

    def do_GET(self) -> None:
        pages = self.server.pages | {"/requests": [one.body for one in self.server.seen]}
        page = pages.get(self.path, refuse(404, "Not found"))
        self.send(page if isinstance(page, Say) else Say(raw=json.dumps(page)), "")

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if provider := PATHS.get(self.path.partition("?")[0]):
            self.send(self.server.reply_to(Asked(provider, self.headers, body)), provider)
        else:
            self.send(refuse(404, "Not found"), "")

    def send(self, say: Say, provider: str) -> None:
        events = EVENTS[provider](say) if say.raw is None else say.raw.splitlines(keepends=True)
        is_sse = say.status == 200 and provider in ("openai", "anthropic")
        kind = "text/event-stream" if is_sse else "application/json"
        self.server.closed.wait(say.delay)
        self.send_response(say.status)
        for header in (
            {"Content-Type": kind, "Transfer-Encoding": "chunked"} | say.headers
        ).items():
            self.send_header(*header)
        self.end_headers()
        for count, event in enumerate(events):
            if count == say.stall:
                self.server.stalled.set()
                self.server.release.wait()
            if count == say.cut:
                self.close_connection = True
                return
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event.encode()), event.encode()))
            self.server.closed.wait(say.pace)
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass


class ScriptedModel(http.server.ThreadingHTTPServer):
    """Serves from construction until `close`.

    A `script` that is a list is used up in order. One that is a dict gives the replies to each
    question, or to any under "", so that many conversations can share it. `seen` has every request,
    and `refused` what was wrong with those that a real provider would have refused.
    """

    request_queue_size = 256

    def __init__(self, script: Script | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script: Script = script or []
        self.pages: dict[str, Any] = {}  # What GET gives, such as /props.
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.seen: list[Asked] = []
        self.refused: list[str] = []
        self.stalled, self.release, self.closed = (threading.Event() for _ in range(3))
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def settings(self, provider: str = "openai") -> dict[str, str]:
        """The environment in which labport asks this model."""
        return {
            "LABPORT_CHAT_PROVIDER": provider,
            "LABPORT_CHAT_URL": self.origin + ("" if provider == "ollama" else "/v1"),
            "LABPORT_CHAT_MODEL": "scripted",
            "LABPORT_CHAT_RETRY_DELAY_MS": "0",
        }

    def reply_to(self, asked: Asked) -> Say:
        self.seen.append(asked)
        if refusal := refusal_of(asked.provider, asked.body):
            self.refused.append(refusal)
            return refuse(400, refusal)
        try:
            if isinstance(self.script, list):
                step = self.script.pop(0)
            else:
                step = (self.script.get(asked.questions[-1]) or self.script[""])[asked.round]
        except LookupError:
            return refuse(400, "The script has no more replies.")
        said = step(asked) if callable(step) else step
        return Say(said) if isinstance(said, str) else said

    def close(self) -> None:
        self.closed.set()
        self.release.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def steps_in(replies: list[Any]) -> list[Step]:
    return [reply if isinstance(reply, str) else Say(**reply) for reply in replies]


def main() -> None:
    stored = json.loads(Path(sys.argv[1]).read_text())
    if isinstance(stored, list):
        model = ScriptedModel(steps_in(stored))
    else:
        model = ScriptedModel({question: steps_in(steps) for question, steps in stored.items()})
    print(model.origin, flush=True)
    sys.stdin.read()
    model.close()


if __name__ == "__main__":
    main()
