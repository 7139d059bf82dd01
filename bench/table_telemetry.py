"""What telemetry costs: off, with a collector that takes everything, and with a dead one."""

import http.server
import socket
import threading
from collections.abc import Iterator
from pathlib import Path

from bench.measure import INPUTS, LABPORT, Command, Row, StdioServer, at_most, grown, medians
from bench.table_http import OURS, steady_memory
from bench.table_workspace import GROUP_BY, TABLE

SERVER: Command = [LABPORT, "serve", "--data", INPUTS]


class Receiver(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    exports = 0

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        Receiver.exports += 1
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


def traced(command: Command, port: int) -> Command:
    endpoint = f"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:{port}"
    return ["env", "OTEL_ENABLED=true", endpoint, *command]


def libraries_row(port: int) -> Row:
    def count(command: Command) -> int:
        with StdioServer(command) as server:
            mapped = Path(f"/proc/{server.process.pid}/maps").read_text().split()
        marks = ("telemetry", "libprotobuf", "libabsl")
        return len({word for word in mapped if any(mark in Path(word).name for mark in marks)})

    off, on = count(SERVER), count(traced(SERVER, port))
    work = "Telemetry's libraries loaded by a start with it off"
    return Row(work, str(off), f"with it on: {on}", str(off), "0", met=off == 0 and on > 0)


def summary_row(port: int) -> Row:
    run = grown("thermo_faims_dda.mzML", 500, "A.mzML")

    def seconds(command: Command) -> float:
        with StdioServer(command) as server:
            return server.call_time("summarize_run", file=run.name)

    on, off = medians(lambda: seconds(traced(SERVER, port)), lambda: seconds(SERVER), rounds=21)
    return at_most("`summarize_run` on A, first call of a server", on, "off", off, 1.1)


def query_row(port: int) -> Row:
    with StdioServer(traced(SERVER, port)) as on, StdioServer(SERVER) as off:
        for server in (on, off):
            server.call("dataframe_query", sql=TABLE, registerAs="t", preview=1)
        times = medians(
            lambda: on.call_time("dataframe_query", sql=GROUP_BY),
            lambda: off.call_time("dataframe_query", sql=GROUP_BY),
            rounds=1001,
        )
    return at_most("GROUP BY on 50,000 rows, warm", times[0], "off", times[1], 1.1)


def measure() -> Iterator[Row]:
    INPUTS.mkdir(parents=True, exist_ok=True)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        yield libraries_row(collector.server_port)
        yield summary_row(collector.server_port)
        before = Receiver.exports
        yield query_row(collector.server_port)
        assert Receiver.exports > before
        collector.shutdown()
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        command = traced(OURS, dead.getsockname()[1])
        yield steady_memory(command, "Memory after 200,000 mixed calls, with a dead collector")
