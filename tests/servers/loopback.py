"""What the BrAPI test servers share: HTTP on loopback, a log of requests, and scripted faults."""

import http.server
import json
import sys
import threading
import time
from dataclasses import dataclass, replace
from email.message import Message
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qs, urlsplit

Reply = tuple[int, dict[str, str], bytes]

BASE = "/brapi/v2"


def reply(body: Any, status: int = 200, **headers: str) -> Reply:
    sent = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, {"Content-Type": "application/json"} | sent, json.dumps(body).encode()


def html(status: int, title: str) -> Reply:
    page = f"<!DOCTYPE html><html><head><title>{title}</title></head><body>{title}</body></html>"
    return status, {"Content-Type": "text/html"}, page.encode()


@dataclass
class Request:
    method: str
    target: str  # As sent.
    path: str  # Below the base, still percent-encoded.
    query: dict[str, list[str]]
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body or b"{}")

    @property
    def page(self) -> int:
        if self.method == "POST" and self.path.startswith("/search/"):
            return int(self.json.get("page", 0))
        return int(self.query.get("page", ["0"])[0])

    def first_rows(self, count: int) -> "Request":
        """The same write, with only the first rows of its body."""
        rows = self.json
        kept = rows[:count] if isinstance(rows, list) else dict(list(rows.items())[:count])
        return replace(self, body=json.dumps(kept).encode())

    def __str__(self) -> str:
        return f"{self.method} {self.target}\n{self.headers}{self.body.decode()}"


@dataclass
class Fault:
    """What happens to the requests for `path`, in which `*` stands for any text."""

    path: str
    reply: Reply | None = None  # None hangs up.
    method: str = "GET"
    page: int | None = None
    after: int = 0  # So many of these requests are served properly first.
    times: int = 1_000_000
    stored: bool = False  # The request takes effect first.
    rows: int = 0  # Only so many rows of a write take effect first.
    stall: bool = False  # The reply waits for `release`.
    cut: bool = False  # The true reply stops halfway through its body.


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "LoopbackServer"

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        parts = urlsplit(self.path)
        path = parts.path.removeprefix(self.server.base).rstrip("/")
        query = parse_qs(parts.query, keep_blank_values=True)
        answer = self.server.take(Request(self.command, self.path, path, query, self.headers, body))
        if answer is None:
            self.close_connection = True
            return
        status, headers, content = answer
        headers = {"Content-Length": str(len(content))} | headers
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass


class LoopbackServer(http.server.ThreadingHTTPServer):
    """Serves from construction until `close`. A subclass gives `answer`.

    `seen` has every request, and `most_in_flight` the most that were served at once.
    """

    request_queue_size = 128

    def __init__(self, base: str = BASE, delay: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.base = base
        self.delay = delay  # The least time that a reply takes, in seconds.
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + base
        self.seen: list[Request] = []
        self.faults: list[Fault] = []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, request: Request) -> Reply:
        raise NotImplementedError

    def reply_due(self, request: Request) -> float:
        """The monotonic time before which the reply is not sent."""
        return time.monotonic() + self.delay

    def close(self) -> None:
        self.release.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def fail(self, path: str, answer: Reply | None, **when: Any) -> None:
        """Gives `answer`, or hangs up. `when` takes the fields of `Fault`."""
        self.faults.append(Fault(path, answer, **when))

    def stall(self, path: str, **when: Any) -> None:
        """Says nothing until `release` is set, then hangs up."""
        self.faults.append(Fault(path, stall=True, **when))

    def cut(self, path: str, **when: Any) -> None:
        """Serves the request, and hangs up halfway through the reply."""
        self.faults.append(Fault(path, cut=True, **when))

    def asked(self, method: str, path: str) -> list[Request]:
        return [one for one in self.seen if (one.method, one.path) == (method, path)]

    @property
    def writes(self) -> list[Request]:
        return self.asked("POST", "/observations") + self.asked("PUT", "/observations")

    def take(self, request: Request) -> Reply | None:
        if request.path == "/requests":  # For a benchmark in another process.
            return reply(len(self.seen))
        with self.lock:
            self.seen.append(request)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            fault = self.fault_for(request)
        try:
            due = self.reply_due(request)
            answer = self.answer_with(fault, request) if fault else self.answer(request)
            time.sleep(max(0, due - time.monotonic()))
            return answer
        finally:
            with self.lock:
                self.in_flight -= 1

    def fault_for(self, request: Request) -> Fault | None:
        for fault in self.faults:
            aimed = fault.method == request.method and fnmatchcase(request.path, fault.path)
            if aimed and fault.times and fault.page in (None, request.page):
                if fault.after:
                    fault.after -= 1
                    continue
                fault.times -= 1
                return fault
        return None

    def answer_with(self, fault: Fault, request: Request) -> Reply | None:
        if fault.cut:
            status, headers, content = self.answer(request)
            promised = {"Content-Length": str(len(content)), "Connection": "close"}
            return status, headers | promised, content[: len(content) // 2]
        if fault.rows:
            self.answer(request.first_rows(fault.rows))
        elif fault.stored:
            self.answer(request)
        if fault.stall:
            self.release.wait()
        return fault.reply
