"""The shared server under load from wrk, on loopback. Each load is bounded in count or time."""

import http.client
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from bench.measure import LABPORT, REPOSITORY, Command, Row, medians, memory

OURS: Command = [LABPORT, "serve", "--demo", "--http", "127.0.0.1:0"]
PEER: Command = ["node", REPOSITORY / "tests" / "clients" / "peer_server.mjs"]
MODERN = "2026-07-28"
CLIENTS = 16
MEDIA = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

# wrk's script. Each request gets an id of its own, and every reply must be a result.
SCRIPT = """
local sent, answered = 0, 0
function request()
  sent = sent + 1
  return (string.gsub(requests[sent % #requests + 1], "1000000000", 1000000000 + sent, 1))
end
function response(status, headers, body)
  if status ~= 200 or not body:find('"result":', 1, true) then print(body) os.exit(1) end
  answered = answered + 1
  if answered == count then print("all answered") os.exit(0) end
end
"""


@dataclass(frozen=True)
class Post:
    headers: dict[str, str]
    body: str

    @classmethod
    def of(cls, method: str, params: dict[str, Any], headers: dict[str, str]) -> Self:
        message = {"jsonrpc": "2.0", "id": 1_000_000_000, "method": method, "params": params}
        return cls(MEDIA | headers, json.dumps(message))

    def as_lua(self) -> str:
        headers = self.headers | {"Host": "127.0.0.1", "Content-Length": str(len(self.body))}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return json.dumps(f"POST /mcp HTTP/1.1\r\n{lines}\r\n{self.body}")


def call(tool: str, arguments: dict[str, Any], session: str | None = None) -> Post:
    """In the session, or else in the modern era."""
    params: dict[str, Any] = {"name": tool, "arguments": arguments}
    if session:
        return Post.of("tools/call", params, {"Mcp-Session-Id": session})
    params["_meta"] = {
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    routing = {"MCP-Protocol-Version": MODERN, "Mcp-Method": "tools/call", "Mcp-Name": tool}
    return Post.of("tools/call", params, routing)


class HttpServer:
    """A server that names its port on standard error, which then takes its usual log."""

    def __init__(self, command: Command) -> None:
        self.folder = tempfile.TemporaryDirectory()
        log = Path(self.folder.name, "log")
        with log.open("wb") as sink:
            self.process = subprocess.Popen(command, stderr=sink, cwd=self.folder.name)
        while not (named := re.search(r'"port":(\d+)\D', log.read_text())):
            if self.process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.01)
        self.port = int(named[1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()
        self.folder.cleanup()

    def connect(self) -> closing[http.client.HTTPConnection]:
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def result(self, post: Post) -> tuple[Any, str]:
        """The result of a request that must succeed, and the session that it opened."""
        with self.connect() as connection:
            connection.request("POST", "/mcp", post.body, post.headers)
            response = connection.getresponse()
            result = json.load(response)["result"]
        if result.get("isError"):
            sys.exit(result["content"][0]["text"])
        return result, response.headers.get("Mcp-Session-Id", "")

    def open_session(self) -> str:
        client = {"name": "bench", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        return self.result(Post.of("initialize", hello, {}))[1]

    def wrk(self, posts: Sequence[Post], seconds: int, count: int = 0) -> str:
        script = Path(self.folder.name, "load.lua")
        requests = ", ".join(post.as_lua() for post in posts)
        script.write_text(f"local requests, count = {{{requests}}}, {count}{SCRIPT}")
        command: Command = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}s", "-s", script]
        url = f"http://127.0.0.1:{self.port}"
        done = subprocess.run([*command, url], capture_output=True, text=True)
        if done.returncode != 0 or (count and "all answered" not in done.stdout):
            sys.exit(done.stdout + done.stderr)
        return done.stdout

    def calls_a_second(self, post: Post) -> float:
        self.result(post)
        return float(self.wrk([post], seconds=3).split("Requests/sec:")[1].split()[0])

    def mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1024


def throughput() -> Row:
    post = call("server_info", {})
    with HttpServer(OURS) as server, HttpServer(PEER) as peer:
        ours, theirs = medians(
            lambda: server.calls_a_second(post), lambda: peer.calls_a_second(post), rounds=11
        )
    cells = (f"{ours:,.0f}", f"TypeScript SDK v2: {theirs:,.0f}", f"{ours / theirs:.3g} ×")
    return Row("`server_info` calls a second, 16 clients", *cells, "≥ 8 ×", ours >= 8 * theirs)


def idle_sessions() -> Row:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 4096), most_files))
    with HttpServer(OURS) as server, ExitStack() as streams:
        for _ in range(1000):
            session = server.open_session()
            server.result(call("server_info", {}, session))
            connection = streams.enter_context(server.connect())
            connection.request("GET", "/mcp", headers=MEDIA | {"Mcp-Session-Id": session})
            if streams.enter_context(connection.getresponse()).status != 200:
                sys.exit("A stream was refused.")
        return memory("1,000 idle sessions with open streams", server.mebibytes(), 100)


def steady_memory(command: Command, work: str) -> Row:
    with HttpServer(command) as server:
        listing = server.result(call("list_files", {}))[0]["structuredContent"]
        run = {"file": listing["entries"][0]["file"]}
        good: list[tuple[str, dict[str, Any]]] = [
            ("server_info", {}),
            ("list_files", {}),
            ("summarize_run", run),
            ("inspect_file", run),
            ("find_spectra", run | {"ms_level": 2, "limit": 5}),
        ]
        for tool, arguments in good:
            server.result(call(tool, arguments))
        bad = [("summarize_run", {"file": "missing.mzML"}), ("get_job", {"job": "x"})]

        def after(rounds: int) -> float:
            """A round is 10,000 calls, half of them in a session that lasts only as long."""
            for _ in range(rounds):
                session = server.open_session()
                posts = [call(*each, era) for each in good + bad for era in (None, session)]
                server.wrk(posts, seconds=120, count=10_000)
                with server.connect() as connection:
                    connection.request("DELETE", "/mcp", headers={"Mcp-Session-Id": session})
                    connection.getresponse()
            return server.mebibytes()

        early, late = after(2), after(18)
    cells = (f"{late:.1f} MiB", f"after 20,000: {early:.1f} MiB", f"{late / early - 1:+.1%}")
    return Row(work, *cells, "within 10%", late <= 1.1 * early)


def measure() -> Iterator[Row]:
    yield throughput()
    yield idle_sessions()
    yield steady_memory(OURS, "Memory after 200,000 mixed calls")
