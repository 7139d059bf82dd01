"""Usage: check_install.py PREFIX. Tries an installed labport, away from the checkout.

The tests of the archive and of the conda package both run this, so it imports nothing of ours.
"""

import contextlib
import http.server
import json
import re
import subprocess
import sys
import tempfile
import threading
import urllib.request
from pathlib import Path

PATIENCE = 60  # Seconds. It only turns a hang into a failure.


def run(prefix, folder, *args, **env):
    """One command, in an empty folder and with no other variable."""
    options = {"capture_output": True, "text": True, "timeout": PATIENCE}
    return subprocess.run([prefix / "bin" / "labport", *args], cwd=folder, env=env, **options)


def fetch(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=PATIENCE) as response:
        return response.headers.get_content_type(), response.read()


def assert_serves_the_page(origin):
    kind, page = fetch(f"{origin}/")
    assert kind == "text/html"
    script = re.search(r'<script[^>]* src="\./([^"]+)"', page.decode())[1]
    kind, code = fetch(f"{origin}/{script}")
    assert kind == "text/javascript"
    assert len(code) > 1000


@contextlib.contextmanager
def otlp_receiver():
    """Gives the variables that send telemetry to it, and the bytes that each path has received."""
    received = {"/v1/traces": b"", "/v1/metrics": b""}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            received[self.path] += self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {"OTEL_ENABLED": "true", "OTEL_EXPORTER_OTLP_ENDPOINT": endpoint}, received
        finally:
            server.shutdown()


def the_demo_runs(prefix, folder):
    done = run(prefix, folder, "demo")
    assert done.returncode == 0, done.stderr
    assert (folder / "labport-demo.png").read_bytes().startswith(b"\x89PNG")


def the_page_is_served(prefix, folder):
    command = [prefix / "bin" / "labport", "ui", "--data", folder, "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=folder, env={}, stdout=subprocess.PIPE, text=True) as ui:
        try:
            assert_serves_the_page(ui.stdout.readline().partition("/#")[0])
        finally:
            ui.terminate()
    assert ui.returncode == 0


def an_analysis_is_right(prefix, folder):
    # The child of a brother and a sister has an inbreeding coefficient of a quarter.
    (folder / "lines.csv").write_text("line,parent1,parent2\na,,\nb,,\nc,a,b\nd,a,b\ne,c,d\n")
    flags = ("--table", "lines=lines.csv", "--data", folder, "--json")
    done = run(prefix, folder, "call", "analyze_pedigree", "sql=FROM lines", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["max_inbreeding"] == 0.25, done.stdout


def telemetry_is_sent(prefix, folder):
    with otlp_receiver() as (variables, received):
        done = run(prefix, folder, "call", "list_files", "--data", folder, **variables)
    assert done.returncode == 0, done.stderr
    # Protobuf keeps text as it is.
    assert b"list_files" in received["/v1/traces"], done.stderr


def a_missing_module_stops_only_telemetry(prefix, folder):
    (module,) = prefix.glob("lib/**/liblabport_telemetry.so")
    hidden = module.rename(module.with_suffix(".hidden"))
    try:
        with otlp_receiver() as (variables, _):
            with_it = run(prefix, folder, "serve", "--data", folder, **variables)
        without_it = run(prefix, folder, "call", "list_files", "--data", folder)
    finally:
        hidden.rename(module)
    assert with_it.returncode == 2
    for words in ("OTEL_ENABLED needs the telemetry module", module.name, "Install labport whole"):
        assert words in with_it.stderr, with_it.stderr
    assert without_it.returncode == 0, without_it.stderr


CHECKS = [
    the_demo_runs,
    the_page_is_served,
    an_analysis_is_right,
    telemetry_is_sent,
    a_missing_module_stops_only_telemetry,
]

if __name__ == "__main__":
    for check in CHECKS:
        with tempfile.TemporaryDirectory() as empty:
            check(Path(sys.argv[1]).resolve(), Path(empty))
        print("passed:", check.__name__)
