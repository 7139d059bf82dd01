"""`labport serve --http`, as an operator starts it and real clients use it."""

import json
import signal
import subprocess

import pytest
from harness import CLIENTS, LABPORT, MODERN, PATIENCE, run
from http_harness import JWT_MODE, LEGACY, SECRET, eventually, official_client, token_of

SERVE = (LABPORT, "serve", "--demo", "--http", "0")
ENV_FILE = ("--env-file", ".env")


def first_run(client):
    return client.call("list_files")["entries"][0]["file"]


def test_replicas_take_turns_and_answer_as_stdio_does(listen, start):
    replicas = [listen(*SERVE, LABPORT_STATE_KEY=SECRET) for _ in range(2)]
    assert replicas[0].logged("listening")[0]["host"] == "127.0.0.1"
    local = start("serve", "--demo")
    assert local.call("server_info")["transport"] == "stdio"
    file = first_run(local)
    tools = ["summarize_run", "find_spectra", "list_chromatograms", "get_metadata"]
    calls = [{"name": tool, "arguments": {"file": file}} for tool in tools]
    urls = [replica.url for replica in replicas]
    results = official_client("v2-modern", urls[0], calls, replicas=urls)["results"]
    for tool, result in zip(tools, results, strict=True):
        assert result["structuredContent"]["data"] == local.data(tool, file=file)
    for replica in replicas:
        eventually(lambda each=replica: len(each.logged("request", rpc="tools/call")) == 2)


@pytest.mark.parametrize("client", ["v1", "v2-legacy", "v2-modern"])
def test_the_official_clients_sign_in_and_call(listen, client):
    server = listen(*SERVE, **JWT_MODE)
    calls = [{"name": "server_info"}, {"name": "summarize_run", "arguments": {"file": "no.mzML"}}]
    said = official_client(client, server.url, calls, token=token_of())
    assert said["revision"] == (MODERN if client == "v2-modern" else LEGACY)
    assert "find_spectra" in said["tools"]
    info, failure = (result["structuredContent"] for result in said["results"])
    assert info["transport"] == "streamable-http"
    assert failure["error"]["data"]["reason"] == "file_not_found"
    assert server.metrics()["labport_sessions"] == 0


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_inspector_finds_no_fault_in_the_schemas(listen, tmp_path, monkeypatch, era):
    monkeypatch.setenv("HOME", str(tmp_path))
    command = [CLIENTS / "node_modules" / ".bin" / "mcp-inspector", "--cli", listen(*SERVE).url]

    def inspect(*arguments):
        whole = [*command, "--protocol-era", era, "--method", *arguments]
        done = subprocess.run(whole, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert "server_info" in [tool["name"] for tool in inspect("tools/list", "--strict")["tools"]]
    info = inspect("tools/call", "--tool-name", "server_info")
    assert info["structuredContent"]["transport"] == "streamable-http"


@pytest.mark.parametrize("revision", [LEGACY, MODERN])
def test_an_export_is_read_back_by_its_owner_alone(listen, tmp_path, revision):
    server = listen(*SERVE, "--output-dir", tmp_path, **JWT_MODE)
    ann, bob = (server.client(revision, token=token_of(sub=name)) for name in ("ann", "bob"))
    file = first_run(ann)
    spectrum = ann.call("find_spectra", file=file, limit=1)["data"]["spectra"][0]["id"]
    export = ann.call("export_records", file=file, record_ids=[spectrum])["data"]
    assert ann.call("read_export", artifact_id=export["artifact_id"])
    assert ann.result("resources/read", uri=export["uri"])["contents"]
    assert "error" in bob.request("resources/read", uri=export["uri"]).json()
    bob.fails("export_not_found", "read_export", artifact_id=export["artifact_id"])


def test_a_flag_beats_a_variable_which_beats_the_env_file(listen, tmp_path):
    (tmp_path / ".env").write_text(
        "\ufeffMCP_TRANSPORT_TYPE=http\r\n"
        "# MCP_AUTH_MODE=oauth\n"
        "what another program keeps here\n"
        "export MCP_AUTH_MODE = jwt # for now\n"
        f'MCP_AUTH_SECRET_KEY="{SECRET}"\n'
        "MCP_HTTP_HOST=127.0.0.2\nMCP_HTTP_PORT=0\nMCP_PORT=1\n"
        "MCP_HTTP_ENDPOINT_PATH='/file'\nMCP_PUBLIC_URL=${unfilled}\nLABPORT_UNKNOWN=true\n"
    )
    by_file = listen(LABPORT, "serve", "--demo", *ENV_FILE, cwd=tmp_path)
    assert by_file.logged("listening")[0]["url"] == f"http://127.0.0.2:{by_file.port}/file"
    assert "LABPORT_UNKNOWN" in by_file.logged("setting")[0]["message"]
    server = listen(
        *SERVE[:-1], "127.0.0.1:0", *ENV_FILE, cwd=tmp_path, MCP_HTTP_ENDPOINT_PATH="/mcp"
    )
    assert [server.client(token=token).hello.status for token in (None, token_of())] == [401, 200]


def test_a_server_that_cannot_start_as_asked_does_not_start(listen, tmp_path):
    for address in ("x", "70000", ":80", str(listen(*SERVE).port)):
        done = run("serve", "--demo", "--http", address)
        assert (done.returncode, address in done.stderr) == (2, True), done.stderr
    (tmp_path / ".env").write_text("\nMCP_AUTH_MODE: jwt\n")
    done = run(*SERVE[1:], *ENV_FILE, cwd=tmp_path)
    assert (done.returncode, "Line 2 of .env" in done.stderr) == (2, True)


def test_a_signal_that_was_ignored_stays_ignored(listen):
    server = listen("/bin/sh", "-c", 'trap "" HUP INT; exec "$@"', "sh", *SERVE)
    # Were these heeded, the first would stop the server and the second would end it at once.
    for ignored in (signal.SIGHUP, signal.SIGINT):
        server.process.send_signal(ignored)
    assert first_run(server.client())
    assert server.logged("draining") == []
    server.stop()


def test_a_hang_up_that_was_not_ignored_stops_the_server_tidily(listen):
    server = listen("/usr/bin/env", "--default-signal=HUP", *SERVE)
    server.process.send_signal(signal.SIGHUP)
    assert server.process.wait(timeout=PATIENCE) == 0
