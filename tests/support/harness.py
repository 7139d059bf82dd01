"""Runs the built program as a person or an MCP host would."""

import itertools
import json
import os
import queue
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import jsonschema

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LABPORT_BUILD", REPOSITORY / "build" / "release"))
LABPORT = BUILD / "labport"
SHARED = Path(os.environ.get("LABPORT_SHARED", REPOSITORY.parent / "shared"))
CLIENTS = REPOSITORY / "tests" / "clients"
MODERN = "2026-07-28"
PATIENCE = 60  # Seconds. It only turns a hang into a failure.
BUDGET = 40_000  # Bytes of a result under default arguments.
HOMES = tempfile.TemporaryDirectory(prefix="homes-")
_started = itertools.count()


def environment(extra=None):
    """Next to nothing, since the program must need no activated environment.

    Each process has a project and a cache of its own, unless `extra` says otherwise.
    """
    home = f"{HOMES.name}/{next(_started)}"
    own = {"XDG_DATA_HOME": f"{home}/data", "XDG_CACHE_HOME": f"{home}/cache"}
    kept = ("TMPDIR", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
    inherited = {name: os.environ[name] for name in kept if name in os.environ}
    return own | inherited | {name: str(value) for name, value in (extra or {}).items()}


def run(*args, env=None, **options):
    """One shell command."""
    command = [LABPORT, *map(str, args)]
    return subprocess.run(
        command, env=environment(env), capture_output=True, text=True, timeout=PATIENCE, **options
    )


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def within_budget(result):
    """The structured content of a successful call, of which both forms must fit the budget."""
    assert not result["isError"], result["content"][0]["text"]
    text = "".join(block.get("text", "") for block in result["content"])
    structured = result.get("structuredContent")
    compact = json.dumps(structured, separators=(",", ":"), ensure_ascii=False)
    assert max(len(text.encode()), len(compact.encode())) <= BUDGET
    return structured


class Server:
    """A raw stdio client. Every tool result is checked against the tool's output schema."""

    validators = {}  # By schema text, as they are slow to make.

    def __init__(self, *args, revision="2025-11-25", capabilities=None, env=None, program=LABPORT):
        self.process = subprocess.Popen(
            [program, *map(str, args)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(env),
        )
        self.revision = revision
        self.capabilities = capabilities or {}
        self.ids = itertools.count(1)
        self.lines = queue.Queue()
        self.others = []  # What arrived while we waited for a reply.
        self.tool_list = None
        threading.Thread(target=self.pump, daemon=True).start()
        if revision not in (None, MODERN):
            self.hello = self.result(
                "initialize",
                protocolVersion=revision,
                capabilities=self.capabilities,
                clientInfo={"name": "test", "version": "1"},
            )
            self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def pump(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        line = self.lines.get(timeout=PATIENCE)
        assert line is not None, f"the server ended with status {self.process.wait()}"
        return strict_json(line.decode())

    def begin(self, method, /, **params):
        """Sends a request and returns its id."""
        if self.revision == MODERN:
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": self.capabilities,
            } | params.get("_meta", {})
        request_id = next(self.ids)
        self.send({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
        return request_id

    def reply_to(self, request_id):
        while True:
            for message in self.others:
                if message.get("id") == request_id and "method" not in message:
                    self.others.remove(message)
                    return message
            self.others.append(self.receive())

    def request(self, method, /, **params):
        return self.reply_to(self.begin(method, **params))

    def result(self, method, /, **params):
        reply = self.request(method, **params)
        assert "error" not in reply, reply
        return reply["result"]

    @property
    def tools(self):
        if self.tool_list is None:
            self.tool_list = {tool["name"]: tool for tool in self.result("tools/list")["tools"]}
        return self.tool_list

    def call_raw(self, tool, /, **arguments):
        result = self.result("tools/call", name=tool, arguments=arguments)
        if schema := self.tools.get(tool, {}).get("outputSchema"):
            key = json.dumps(schema)
            if key not in self.validators:
                self.validators[key] = jsonschema.Draft202012Validator(schema)
            self.validators[key].validate(result["structuredContent"])
        return result

    def call(self, tool, /, **arguments):
        """The structured result of a call that must succeed."""
        result = self.call_raw(tool, **arguments)
        assert not result["isError"], result["content"][0]["text"]
        return result["structuredContent"]

    def data(self, tool, /, **arguments):
        return self.call(tool, **arguments)["data"]

    def fails(self, reason, tool, /, **arguments):
        """The message of a call that must fail for `reason`."""
        result = self.call_raw(tool, **arguments)
        assert result["isError"], result
        error = result["structuredContent"]["error"]
        assert error["data"]["reason"] == reason, error
        for part in (reason, error["message"], error["data"]["recovery"]["hint"]):
            assert part in result["content"][0]["text"]
        return error["message"]

    def finished_job(self, job_id):
        deadline = time.monotonic() + PATIENCE
        while (job := self.call("get_job", job_id=job_id))["status"] in ("queued", "running"):
            assert time.monotonic() < deadline, job
            time.sleep(0.005)
        return job

    def close(self, status=0):
        if not self.process.stdin.closed:
            self.process.stdin.close()
            assert self.process.wait(timeout=PATIENCE) == status
