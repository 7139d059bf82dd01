"""LOGS_DIR."""

import json
import shutil

import pytest
from harness import LABPORT, run
from http_harness import eventually


def entries(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_an_http_server_writes_the_same_log_there(listen, tmp_path):
    folder = tmp_path / "made" / "logs"
    server = listen(LABPORT, "serve", "--demo", "--http", "0", LOGS_DIR=folder)
    server.client().call("server_info")
    server.stop()
    assert server.logged("request", tool="server_info")
    assert (folder / "labport.log").read_text() == "".join(server.lines)


def test_stdio_and_the_shell_log_their_calls_there_alone(start, tmp_path):
    env = {"LOGS_DIR": tmp_path, "OTEL_ENABLED": "true"}
    server = start("serve", "--demo", env=env)
    parent = {"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"}
    server.result("tools/call", name="server_info", _meta=parent)
    server.close()
    done = run("call", "list_files", "--demo", env={"LOGS_DIR": tmp_path})
    first, second = entries(tmp_path / "labport.log")
    assert (first["event"], first["tool"], first["trace_id"]) == ("call", "server_info", "ab" * 16)
    assert second["tool"] == "list_files" and "trace_id" not in second and done.stderr == ""


def test_processes_that_share_the_folder_rotate_it_and_lose_no_line(start, tmp_path):
    env = {"LOGS_DIR": tmp_path, "LABPORT_LOG_FILE_BYTES": 1024, "LABPORT_LOG_OLDER_FILES": 1000}
    servers = [start("mzml", "--root", tmp_path, env=env) for _ in range(3)]
    for _ in range(100):
        for server in servers:
            server.call("server_info")
    for server in servers:
        server.close()
    files = list(tmp_path.glob("labport.log*"))
    assert len(files) > 20 and max(file.stat().st_size for file in files) <= 1024
    assert sum(len(entries(file)) for file in files) == 300


def test_a_folder_that_cannot_be_written_stops_the_start_but_not_a_server(listen, tmp_path):
    (tmp_path / "file").touch()
    refused = run("serve", "--demo", env={"LOGS_DIR": tmp_path / "file"}, input="")
    assert refused.returncode == 2 and "LOGS_DIR cannot be used" in refused.stderr
    server = listen(LABPORT, "serve", "--demo", "--http", "0", LOGS_DIR=tmp_path / "logs")
    eventually(lambda: (tmp_path / "logs" / "labport.log").read_text())
    shutil.rmtree(tmp_path / "logs")
    for _ in range(3):
        server.client().call("server_info")
    server.stop()
    assert len(server.logged("log_file_failed")) == 1


@pytest.mark.parametrize("command", [["doctor"], ["config", "vscode"]])
def test_a_check_of_the_settings_makes_no_folder_or_file(command, tmp_path):
    for folder in (tmp_path, tmp_path / "new" / "logs"):
        env = {"LOGS_DIR": folder, "OTEL_ENABLED": "true"}
        assert run(*command, "--demo", env=env).returncode == 0
    assert list(tmp_path.iterdir()) == []
    refused = run(*command, "--demo", env={"LOGS_DIR": "/proc/logs"})
    assert refused.returncode != 0 and "LOGS_DIR cannot be used" in refused.stdout + refused.stderr
