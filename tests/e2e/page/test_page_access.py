"""Who may load the page, call through it, and send or fetch files, seen without a browser."""

import gzip
import json
import re
import socket
import subprocess
from urllib.parse import urlencode, urlsplit

import pytest
from harness import LABPORT, MODERN, PATIENCE, environment, run
from http_harness import JWT_MODE, MEDIA, HttpServer, eventually, token_of


class Ui(HttpServer):
    """`labport ui`, which prints its address and keeps no log."""

    def __init__(self, *args, env=None):
        command = [LABPORT, "ui", *map(str, args)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, env=environment(env), stdout=pipe, stderr=pipe, text=True
        )
        self.address = self.process.stdout.readline().strip()
        self.port = urlsplit(self.address).port
        self.token = self.address.partition("#token=")[2]

    def stop(self):
        self.process.terminate()
        output = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0
        assert self.token not in "".join(output)


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "doses.csv").write_text("dose\n1\n")
    return tmp_path / "data"


@pytest.fixture
def ui(data):
    started = []

    def start_ui(*flags, **env):
        started.append(Ui("--data", data, *(flags or ("--port", 0, "--no-open")), env=env))
        return started[-1]

    yield start_ui
    for server in started:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture
def shared(listen, data):
    def start_server(*flags, **env):
        return listen(LABPORT, "serve", "--data", data, "--http", "127.0.0.1:0", *flags, **env)

    return start_server


class Browser:
    """Asks what the page asks."""

    def __init__(self, server, token):
        self.server = server
        self.headers = {"Authorization": token and f"Bearer {token}"}

    def fetch(self, method, path, body=None, **query):
        url = f"/page/{path}?{urlencode(query)}"
        return self.server.fetch(method, url, headers=self.headers | MEDIA, body=body)

    def upload(self, name, content, piece=2**22):
        upload = self.fetch("POST", "upload", name=name, size=len(content)).json()["id"]
        for at in range(0, len(content), piece):
            sent = self.fetch("POST", "piece", content[at : at + piece], id=upload, offset=at)
            assert sent.status == 204
        return upload

    def call(self, tool, **arguments):
        """The structured result, or the reason for which there is none."""
        meta = {
            "io.modelcontextprotocol/protocolVersion": MODERN,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        reply = self.fetch("POST", "tools", json.dumps(message)).json()
        result = reply.get("result", {}).get("structuredContent", reply)
        return result["error"]["data"]["reason"] if "error" in result else result

    def download(self, exported):
        content = b""
        while len(content) < exported["sizeBytes"]:
            piece = self.fetch("GET", "download", id=exported["id"], offset=len(content))
            assert piece.status == 200
            content += piece.body
        return content


def test_every_call_needs_the_token(ui):
    server = ui()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#token=[0-9a-f]{32}", server.address)
    paths = ["GET /page/session", "GET /page/download", "POST /mcp", "GET /mcp"]
    paths += [f"POST /page/{path}" for path in ("tools", "upload", "piece")]
    for request in paths:
        assert server.fetch(*request.split()).refusal == (401, "sign_in_required")
        for wrong in (
            "",
            server.token[:-1],
            server.token + "0",
            ui().token if "ses" in request else "x",
        ):
            answer = server.fetch(*request.split(), headers={"Authorization": f"Bearer {wrong}"})
            assert answer.status == 401
    assert server.fetch("GET", f"/page/session?token={server.token}").status == 401
    assert server.fetch("GET", "/metrics").status == 404
    assert server.token.encode() not in server.fetch("GET", "/").body
    assert server.token.encode() not in server.fetch("GET", "/page/config").body
    assert server.client(MODERN, token=server.token).call("list_files")["tables"]


def test_only_its_own_page_may_call_whatever_a_shared_server_s_variables_say(ui):
    server = ui(MCP_HTTP_HOST="0.0.0.0", MCP_ALLOWED_ORIGINS="*", LABPORT_ALLOWED_HOSTS="*")
    assert server.address.startswith("http://127.0.0.1:")

    def session(**headers):
        headers["Authorization"] = f"Bearer {server.token}"
        return server.fetch("GET", "/page/session", headers=headers)

    assert session(Origin=f"http://127.0.0.1:{server.port}").status == 200
    for origin in ("http://127.0.0.1:1", "http://localhost", "https://example.org", "null"):
        assert session(Origin=origin).refusal == (403, "foreign_origin")
    assert session(Host="example.org").refusal == (403, "foreign_host")
    assert server.fetch("GET", "/", headers={"Host": "example.org"}).status == 403


def test_a_shared_page_may_call_under_the_names_that_the_server_was_given(shared):
    def status(server, host, origin):
        return server.fetch("GET", "/page/session", {"Host": host, "Origin": origin}).status

    named = shared(LABPORT_ALLOWED_HOSTS="lab.test", MCP_ALLOWED_ORIGINS="https://app.test")
    assert status(named, "lab.test:3010", "http://lab.test:3010") == 200
    assert status(named, "lab.test:3010", "http://lab.test:8080") == 403
    assert status(shared(LABPORT_ALLOWED_HOSTS="*"), "rebound.test", "http://rebound.test") == 403


def test_the_browser_is_given_a_code_that_works_once(ui, tmp_path):
    script, seen = tmp_path / "browser", tmp_path / "seen"
    script.write_text(
        f'#!/bin/sh\n{{ echo "$1"; ls -l /proc/$$/fd; }} >{seen}.part; mv {seen}.part {seen}'
    )
    script.chmod(0o755)
    server = ui("--port", 0, BROWSER=script, PATH="/usr/bin:/bin")
    eventually(seen.exists)
    assert server.token not in seen.read_text()
    assert "socket:" not in seen.read_text()
    code = re.match(rf"http://127\.0\.0\.1:{server.port}/#launch=(\w+)\n", seen.read_text())[1]
    assert Browser(server, code).fetch("GET", "session").status == 401
    assert Browser(server, "0" * 32).fetch("POST", "launch").status == 401
    assert Browser(server, code).fetch("POST", "launch").json() == {"token": server.token}
    assert Browser(server, code).fetch("POST", "launch").status == 401


def test_a_port_that_is_taken_is_an_error_only_if_it_was_asked_for(ui, data):
    assert ui("--no-open").port != ui("--no-open").port
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("ui", "--data", data, "--no-open", "--port", taken.getsockname()[1])
    assert (done.returncode, done.stdout) == (2, "")
    assert "--port" in done.stderr


def test_the_page_comes_whole_from_the_program_under_a_strict_policy(shared):
    server = shared(**JWT_MODE)
    page, again = server.fetch("GET", "/"), server.fetch("GET", "/")
    policy = dict(
        part.split(" ", 1) for part in page.headers["Content-Security-Policy"].split("; ")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["script-src"] == policy["connect-src"] == "'self'"
    assert "unsafe" not in str(policy)
    assert page.body != again.body, "The nonce is new each time."
    links = re.findall(r'(?:src|href)="([^"]*)"', page.body.decode())
    assert links
    for link in links:
        assert link.startswith("./assets/")
        packed = server.fetch("GET", link[1:], {"Accept-Encoding": "gzip, br"})
        assert packed.headers["Content-Encoding"] == "gzip"
        assert gzip.decompress(packed.body) == server.fetch("GET", link[1:]).body


def test_the_drop_in_commands_have_no_page(listen):
    server = listen(LABPORT, "brapi", "--http", "127.0.0.1:0")
    for path in ("/", "/page/config"):
        assert server.fetch("GET", path).refusal == (404, "unknown_path")


def test_a_file_goes_up_and_comes_down_in_pieces_and_leaves_nothing(ui, data, tmp_path):
    scratch = data / "tmp"  # Even there, no tool shows an upload.
    scratch.mkdir()
    server = ui(TMPDIR=scratch)
    browser, assistant = Browser(server, server.token), server.client(MODERN, token=server.token)
    content = b"n,word\n" + b"".join(b"%d,w%040d\n" % (n, n) for n in range(200_000))
    upload = browser.upload("doses.csv", content)
    table = browser.call("load_table", file="doses.csv", upload=upload)["dataframe"]
    assert table["rowCount"] == 200_000
    assert assistant.call("list_files", directory="tmp")["entries"] == []
    assistant.fails("private_path", "load_table", file=str(next(scratch.rglob("doses.csv"))))
    for other in ("../doses.csv", str(data / "doses.csv")):
        assert browser.call("load_table", file=other, upload=upload) == "outside_root"

    exported = browser.call("dataframe_export", dataframe=table["tableName"], format="csv")
    assert "path" not in exported
    assert browser.download(exported) == content
    assert list(scratch.rglob(exported["filename"])) == []
    server.stop()
    assert sorted(path.name for path in data.rglob("*")) == ["doses.csv", "tmp"]
    assert (data / "doses.csv").read_text() == "dose\n1\n"


def test_files_belong_to_whoever_sent_or_asked_for_them(shared):
    server = shared(**JWT_MODE)
    ann, bob = Browser(server, token_of(sub="ann")), Browser(server, token_of(sub="bob"))
    upload = ann.upload("secret.csv", b"x\n7\n")
    assert bob.call("load_table", file="secret.csv", upload=upload) == "transfer_not_found"
    assert bob.fetch("POST", "piece", b"", id=upload, offset=4).refusal[1] == "transfer_not_found"
    ann.call("load_table", file="secret.csv", upload=upload, name="mine")
    assert bob.call("dataframe_export", dataframe="mine", format="csv") == "dataframe_not_found"
    exported = ann.call("dataframe_export", dataframe="mine", format="csv")
    stolen = bob.fetch("GET", "download", id=exported["id"], offset=0)
    assert stolen.refusal == (400, "transfer_not_found")
    assert ann.download(exported) == b"x\n7\n"
    assert "secret.csv" not in "".join(server.lines)


def test_uploads_are_held_to_their_limits(shared):
    server = shared(LABPORT_MAX_UPLOAD_BYTES=10, **JWT_MODE)
    ann = Browser(server, token_of())

    def announce(name="a.csv", size=10, by=ann):
        return by.fetch("POST", "upload", name=name, size=size)

    assert announce(size=11).refusal == (400, "upload_too_large")
    for name in ("", "../a.csv", "a/b.csv", ".env", "a\0.csv", "a" * 256):
        assert announce(name).refusal == (400, "bad_transfer")
    for size in (-1, "many", 2**64):
        assert announce(size=size).refusal == (400, "bad_transfer")

    first = announce().json()["id"]
    assert ann.fetch("POST", "piece", b"x" * 11, id=first, offset=0).refusal[1] == "bad_transfer"
    assert ann.fetch("POST", "piece", b"x\n1\n", id=first, offset=0).status == 204
    assert ann.fetch("POST", "piece", b"x\n1\n", id=first, offset=0).refusal[1] == "bad_transfer"
    assert ann.call("load_table", file="a.csv", upload=first) == "bad_transfer", "It is not whole."

    newer = [ann.upload("a.csv", b"x\n1\n2\n3\n4\n") for _ in range(4)]
    assert ann.call("load_table", file="a.csv", upload=first) == "transfer_not_found"
    assert ann.call("load_table", file="a.csv", upload=newer[0])["dataframe"]["rowCount"] == 4
    others = [announce(by=Browser(server, token_of(sub=f"u{n}"))) for n in range(13)]
    assert [answer.status for answer in others[:12]] == [200] * 12
    assert others[12].refusal == (400, "uploads_full")


def test_a_server_can_turn_uploads_off(shared):
    for server in (shared(LABPORT_MAX_UPLOAD_BYTES=0), shared("--tools", "list_files")):
        browser = Browser(server, None)
        assert browser.fetch("GET", "session").json()["uploadBytes"] == 0
        assert (
            browser.fetch("POST", "upload", name="a.csv", size=0).refusal[1] == "upload_too_large"
        )
    assert browser.call("dataframe_export", dataframe="a", format="csv") == "unknown_tool"


def test_what_the_page_saves_is_the_shell_s_too(ui, data, tmp_path):
    project = ("--project", tmp_path / "project")
    server = ui("--port", 0, "--no-open", *project)
    browser = Browser(server, server.token)
    upload = browser.upload("ages.csv", b"age\n61\n45\n")
    browser.call("load_table", file="ages.csv", upload=upload, name="ages")
    server.client(MODERN, token=server.token).call("dataframe_save", dataframe="ages")
    server.stop()
    assert run("sql", "SELECT sum(age) AS t FROM ages", *project).stdout == "t\n106\n"

    # A dropped file is replayed from the file of that name in the data folder.
    (data / "ages.csv").write_text("age\n61\n45\n")
    done = run("replay", "ages", "--data", data, *project)
    assert done.returncode == 0, done.stdout + done.stderr
