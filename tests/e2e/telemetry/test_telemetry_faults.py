"""Telemetry that is off, set wrongly, or has no working collector."""

import json
import shutil
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from harness import LABPORT, PATIENCE, environment, run
from otlp_collector import Collector

ON = {"OTEL_ENABLED": "true"}
ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"


@pytest.mark.parametrize(
    ("env", "loaded"),
    [
        ({}, False),
        ({ENDPOINT: "not even a URL"}, False),
        (ON | {"OTEL_SDK_DISABLED": "true"}, False),
        (ON, True),
    ],
)
def test_the_module_and_its_libraries_are_loaded_only_when_it_is_on(start, env, loaded):
    server = start("serve", "--demo", env=env)
    server.call("dataframe_query", sql="SELECT 1")
    mapped = Path(f"/proc/{server.process.pid}/maps").read_text()
    for library in ("liblabport_telemetry", "libopentelemetry", "libprotobuf", "libabsl"):
        assert (library in mapped) == loaded


def test_a_missing_module_is_an_error_at_the_start(tmp_path):
    alone = [shutil.copy(LABPORT, tmp_path), "call", "server_info", "--data", tmp_path]
    done = subprocess.run(alone, env=environment(ON), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "OTEL_ENABLED" in done.stderr and "liblabport_telemetry.so" in done.stderr
    assert subprocess.run(alone, env=environment(), capture_output=True).returncode == 0


def test_a_module_of_another_version_is_an_error_at_the_start(tmp_path):
    version = run("--version").stdout.split()[1].encode()
    module = (LABPORT.parent / "liblabport_telemetry.so").read_bytes()
    other = module.replace(version + b"\0", b"9" * len(version) + b"\0")
    (tmp_path / "liblabport_telemetry.so").write_bytes(other)
    command = [shutil.copy(LABPORT, tmp_path), "call", "server_info", "--data", tmp_path]
    done = subprocess.run(command, env=environment(ON), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "but another was found" in done.stderr


@pytest.fixture(params=["down", "silent", 400, 401, 503])
def failing_url(request):
    if isinstance(request.param, int):
        with closing(Collector()) as collector:
            for path in collector.routes:
                collector.routes[path] = lambda asked: (
                    request.param,
                    {"X-Echo": asked.headers["x-key"]},
                    {"refused": asked.headers["x-key"]},
                )
            yield collector.url
        return
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if request.param == "silent":
            port.listen()
        yield f"http://127.0.0.1:{port.getsockname()[1]}"


def test_a_failing_collector_costs_one_line_and_no_call_or_exit(failing_url, tmp_path):
    """An export may take ten times the patience of this test, so nothing can be waiting for it."""
    env = ON | {
        ENDPOINT: failing_url,
        "OTEL_EXPORTER_OTLP_TIMEOUT": PATIENCE * 10_000,
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=MARKED",
        "OTEL_BSP_SCHEDULE_DELAY": 1,
        "OTEL_BSP_MAX_QUEUE_SIZE": 16,
        "OTEL_METRIC_EXPORT_INTERVAL": 10,
        "LOGS_DIR": tmp_path / "logs",
    }
    call = {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "server_info"}}
    calls = "".join(json.dumps(call | {"id": number}) + "\n" for number in range(500))
    done = run("mzml", "--root", tmp_path, env=env, input=calls)
    assert done.returncode == 0
    assert [json.loads(line)["result"]["isError"] for line in done.stdout.splitlines()] == [
        False
    ] * 500
    (line,) = done.stderr.splitlines()
    assert json.loads(line)["event"] == "telemetry_lost" and "MARKED" not in line
    assert line in (tmp_path / "logs" / "labport.log").read_text()


def test_one_line_can_be_turned_off_and_a_failed_command_keeps_its_status(failing_url, tmp_path):
    env = ON | {ENDPOINT: failing_url, "OTEL_LOG_LEVEL": "NONE"}
    env["OTEL_EXPORTER_OTLP_HEADERS"] = "x-key=1"
    done = run("call", "summarize_run", "file=no.mzML", "--data", tmp_path, env=env)
    assert done.returncode == 1 and "telemetry" not in done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_TRACES_SAMPLER_ARG", "1.5"),
        (ENDPOINT, "http://user:MARKED@127.0.0.1:1"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "MARKED"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "a=MARKED%0D%0Ab: c"),
    ],
)
def test_a_wrong_setting_is_named_and_a_secret_is_not(name, value):
    done = run("sql", "SELECT 1", env=ON | {name: value})
    assert done.returncode == 2 and name in done.stderr and "MARKED" not in done.stderr


def test_a_found_file_cannot_redirect_the_collectors_key(tmp_path):
    (tmp_path / ".env").write_text(f"OTEL_ENABLED=true\n{ENDPOINT}=http://127.0.0.1:1\n")
    env = {"OTEL_EXPORTER_OTLP_HEADERS": "x-key=MARKED"}
    done = run("brapi", env=env, cwd=tmp_path, input="")
    assert done.returncode == 2 and "would redirect OTEL_EXPORTER_OTLP_HEADERS" in done.stderr
