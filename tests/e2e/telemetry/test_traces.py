"""What a collector receives. A server sends all that is waiting when it ends."""

from contextlib import closing

import pytest
from chat_fixtures import query
from harness import LABPORT, MODERN, run
from http_harness import TASKS, eventually
from otlp_collector import Collector, values_of

TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
OTHER_TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
CALLER = {"traceparent": f"00-{TRACE}-{PARENT}-01", "tracestate": "vendor=one"}
BOUNDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300]


@pytest.fixture
def collector():
    with closing(Collector()) as receiver:
        yield receiver


@pytest.fixture
def traced(start, collector):
    return lambda *, env=None, **options: start(
        "serve", "--demo", env=collector.settings() | (env or {}), **options
    )


def first_run(server):
    entries = server.call("list_files")["entries"]
    return next(entry["file"] for entry in entries if not entry["is_directory"])


def names(spans):
    return [span.name for span in spans]


@pytest.mark.parametrize("revision", ["2025-11-25", MODERN])
@pytest.mark.parametrize("protocol", ["http/protobuf", "http/json"])
def test_a_call_joins_its_callers_trace_and_has_a_child_for_its_file(
    traced, collector, revision, protocol
):
    server = traced(revision=revision, env={"OTEL_EXPORTER_OTLP_PROTOCOL": protocol})
    arguments = {"file": first_run(server)}
    request = server.begin("tools/call", name="summarize_run", arguments=arguments, _meta=CALLER)
    server.reply_to(request)
    server.close()
    span = collector.span("tools/call summarize_run")
    assert (span.kind, span.trace, span.parent, span.failed) == ("SERVER", TRACE, PARENT, False)
    assert span.wire.trace_state == "vendor=one"
    assert span.attributes == {
        "mcp.method.name": "tools/call",
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "summarize_run",
        "jsonrpc.request.id": str(request),
        "mcp.protocol.version": revision,
        "network.transport": "pipe",
    }
    (read,) = collector.children(span)
    assert read.name == "read mzML" and read.attributes["file.size"] > 1000
    assert span.wire.start_time_unix_nano <= read.wire.start_time_unix_nano
    assert collector.span("tools/call list_files").parent == ""
    sent = {request["headers"]["Content-Type"] for request in collector.seen}
    assert sent == {"application/json" if protocol == "http/json" else "application/x-protobuf"}


def test_sql_upstream_requests_catalogues_and_runs_are_children(traced, collector):
    server = traced()
    server.call("dataframe_query", sql="SELECT 1")
    server.call("brapi_find_studies", alias="demo")
    server.call("load_catalogue", catalogueId="samples")
    runs = server.call("load_runs")["file_count"]
    server.close()

    def children(tool):
        return collector.children(collector.span(f"tools/call {tool}"))

    assert "sql fetch" in names(children("dataframe_query"))
    assert {span.attributes["db.system.name"] for span in children("dataframe_query")} == {"duckdb"}
    request = next(span for span in children("brapi_find_studies") if span.name == "GET")
    assert request.kind == "CLIENT"
    assert request.attributes == {
        "http.request.method": "GET",
        "server.address": "127.0.0.1",
        "http.response.status_code": 200,
    }
    assert "read catalogue" in names(children("load_catalogue"))
    assert names(children("load_runs")).count("load run") == runs


def test_each_attempt_at_an_upstream_request_is_a_span_that_the_server_can_join(
    start, collector, upstream
):
    remote = upstream()
    remote.routes["/brapi/v2/serverinfo"] = lambda _: (503, {}, b"")
    env = collector.settings(BRAPI_RETRY_BASE_DELAY_MS=1, BRAPI_RETRY_MAX_ATTEMPTS=1)
    server = start("serve", "--brapi", f"lab={remote.url}/brapi/v2", env=env)
    assert server.call_raw("brapi_connect", alias="lab")["isError"]
    server.close()
    first, second, *_ = collector.children(collector.span("tools/call brapi_connect"))
    assert first.failed and first.attributes["error.type"] == "503"
    assert second.attributes["http.request.resend_count"] == 1
    assert remote.seen[0]["headers"]["traceparent"].startswith(f"00-{first.trace}-{first.id}-")


def test_failures_have_their_status_and_type_and_the_histograms_count_them(traced, collector):
    server = traced()
    for _ in range(3):
        server.fails("file_not_found", "summarize_run", file="missing.mzML")
    code = server.request("no/such/method")["error"]["code"]
    server.close()
    failed = next(span for span in collector.spans() if span.name == "tools/call summarize_run")
    assert failed.failed and failed.attributes["error.type"] == "tool_error"
    assert failed.attributes["labport.error.reason"] == "file_not_found"
    unknown = collector.span("_OTHER")
    assert unknown.failed and code == -32601
    assert unknown.attributes["error.type"] == unknown.attributes["rpc.response.status_code"]
    assert unknown.attributes["error.type"] == "-32601"
    assert collector.span("initialize").attributes["mcp.protocol.version"] == "2025-11-25"
    assert "jsonrpc.request.id" not in collector.span("notifications/initialized").attributes

    metrics = collector.metrics()
    operations = metrics["mcp.server.operation.duration"]
    points = {
        values_of(point.attributes).get("gen_ai.tool.name"): point
        for point in operations.histogram.data_points
    }
    point = points["summarize_run"]
    assert (operations.unit, list(point.explicit_bounds)) == ("s", BOUNDS)
    assert point.count == sum(point.bucket_counts) == 3 and 0 < point.sum < 60
    assert values_of(point.attributes)["error.type"] == "tool_error"
    assert "jsonrpc.request.id" not in values_of(point.attributes)
    (session,) = metrics["mcp.server.session.duration"].histogram.data_points
    assert (session.count, list(session.explicit_bounds)) == (1, BOUNDS)
    assert session.sum >= point.sum


def test_a_cancelled_call_says_so(traced, collector):
    server = traced()
    endless = {"sql": "SELECT sum(hash(range)) FROM range(1000000000000)"}
    request = server.begin("tools/call", name="dataframe_query", arguments=endless)
    cancel = {"method": "notifications/cancelled", "params": {"requestId": request}}
    server.send({"jsonrpc": "2.0"} | cancel)
    server.close()
    assert collector.span("tools/call dataframe_query").attributes["error.type"] == "cancelled"


def test_a_job_and_a_task_stay_in_the_trace_that_began_them(traced, collector):
    server = traced(revision=MODERN, capabilities=TASKS)
    arguments = {"file": first_run(server)}
    job = server.call("start_job", operation="validate_file", arguments=arguments)
    server.finished_job(job["job_id"])
    server.result("tools/call", name="summarize_run", arguments=arguments)
    server.close()
    for request, tool in (("start_job", "validate_file"), ("summarize_run", "summarize_run")):
        children = collector.children(collector.span(f"tools/call {request}"))
        assert names(children) == [f"execute_tool {tool}"]


def test_a_question_has_children_for_the_models_turns_and_its_calls(chat, collector):
    chat.env |= collector.settings(LABPORT_CHAT_API_KEY="MARKED-key")
    chat.ask(query("SELECT 'MARKED sql'"), "MARKED answer", question="MARKED question")
    turns = collector.children(collector.span("invoke_agent labport"))
    assert [name for name in names(turns) if name != "GET"] == [
        "chat scripted",
        "execute_tool dataframe_query",
        "chat scripted",
    ]
    assert names(collector.children(turns[-1])) == ["POST"]
    assert "sql fetch" in names(collector.children(turns[-2]))
    assert not any(b"MARKED" in request["body"] for request in collector.seen)


def test_shell_commands_are_traced(collector):
    assert run("sql", "SELECT 1", env=collector.settings()).returncode == 0
    assert names(collector.children(collector.span("labport sql")))[0].startswith("sql ")
    failed = run("call", "summarize_run", "file=no.mzML", "--demo", env=collector.settings())
    assert failed.returncode == 1
    assert collector.span("execute_tool summarize_run").attributes["error.type"] == "file_not_found"


def test_no_argument_result_sql_name_or_secret_is_recorded(traced, collector, tmp_path):
    env = {"BRAPI_DEMO_BEARER_TOKEN": "MARKED-token", "LOGS_DIR": tmp_path}
    server = traced(env=env)
    server.call("dataframe_query", sql="SELECT 'MARKED' AS MARKED", registerAs="MARKED")
    server.call("brapi_find_germplasm", alias="demo", names=["MARKED"])
    for tool, arguments in (
        ("dataframe_query", {"sql": "SELECT MARKED FROM MARKED_TOO"}),
        ("summarize_run", {"file": "MARKED.mzML"}),
        ("brapi_get_germplasm", {"alias": "demo", "germplasmDbId": "MARKED"}),
    ):
        assert server.call_raw(tool, **arguments)["isError"]
    server.request("tools/call", name="MARKED", _meta={"baggage": "user=MARKED"})
    server.request("prompts/get", name="MARKED")
    server.request("MARKED")
    template = server.result("resources/templates/list")["resourceTemplates"][0]["uriTemplate"]
    server.request("resources/read", uri=template.split("{")[0] + "MARKED")
    server.close()
    assert collector.span("resources/read").attributes["mcp.resource.uri"] == template
    assert {"tools/call", "prompts/get", "GET"} <= set(names(collector.spans()))
    sent = [request["body"] for request in collector.seen]
    assert not any(b"marked" in text.lower() for text in sent)
    assert "marked" not in (tmp_path / "labport.log").read_text().lower()


def test_over_http_the_header_is_a_link_and_the_log_has_the_trace(listen, collector):
    server = listen(LABPORT, "serve", "--demo", "--http", "0", **collector.settings())
    client = server.client()
    header = {"traceparent": f"00-{OTHER_TRACE}-{PARENT}-01"}
    client.request("tools/call", headers=header, name="server_info", _meta=CALLER)
    client.send("DELETE")
    server.stop()
    span = collector.span("tools/call server_info")
    assert (span.trace, [link.trace_id.hex() for link in span.wire.links]) == (TRACE, [OTHER_TRACE])
    assert span.attributes["network.transport"] == "tcp"
    assert span.attributes["client.address"] == "127.0.0.1"
    assert server.logged("request", tool="server_info")[0]["trace_id"] == TRACE
    hello = server.logged("request", rpc="initialize")[0]
    assert hello["trace_id"] == collector.span("initialize").trace
    assert collector.metrics()["mcp.server.session.duration"].histogram.data_points[0].count == 1
    assert not any(client.session.encode() in request["body"] for request in collector.seen)


@pytest.mark.parametrize("given", ["", "junk", f"00-{'0' * 32}-{PARENT}-01", f"ff-{TRACE}", 7, {}])
def test_a_malformed_parent_begins_a_new_trace(traced, collector, given):
    server = traced()
    server.result("ping", _meta={"traceparent": given, "tracestate": "=,," * 1000})
    server.close()
    assert collector.span("ping").parent == ""


@pytest.mark.parametrize(
    ("env", "flags", "kept"),
    [
        ({"OTEL_TRACES_SAMPLER_ARG": "0"}, "01", ["ping"]),
        ({}, "00", ["initialize", "notifications/initialized"]),
        ({"OTEL_TRACES_SAMPLER": "always_off"}, "01", []),
        ({"OTEL_TRACES_EXPORTER": "none"}, "01", []),
    ],
)
def test_sampling_chooses_spans_but_every_call_is_measured(traced, collector, env, flags, kept):
    server = traced(env=env)
    server.result("ping", _meta={"traceparent": f"00-{TRACE}-{PARENT}-{flags}"})
    server.close()
    assert names(collector.spans()) == kept
    assert len(collector.metrics()["mcp.server.operation.duration"].histogram.data_points) == 3


def test_a_running_server_sends_as_a_settings_file_says(collector, start, tmp_path):
    (tmp_path / "settings").write_text(
        "OTEL_ENABLED=true\nOTEL_SERVICE_NAME=breeding\nOTEL_SERVICE_VERSION=7\n"
        f"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT={collector.url}/v1/traces\n"
        f"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT={collector.url}/v1/metrics\n"
        "OTEL_RESOURCE_ATTRIBUTES=site=north%20farm,service.name=overridden\n"
        "OTEL_EXPORTER_OTLP_HEADERS=x-key=a%2Cb c+d\nOTEL_EXPORTER_OTLP_METRICS_HEADERS=x-own=1\n"
        "OTEL_BSP_SCHEDULE_DELAY=20\nOTEL_METRIC_EXPORT_INTERVAL=20\n"
    )
    start("brapi", "--env-file", tmp_path / "settings")
    eventually(lambda: len({request["path"] for request in collector.seen}) == 2)
    resource = values_of(collector.resources()[0].resource.attributes)
    wanted = {"service.name": "breeding", "service.version": "7", "site": "north farm"}
    assert wanted.items() <= resource.items()
    headers = {request["path"]: request["headers"] for request in list(collector.seen)}
    assert headers["/v1/traces"]["x-key"] == "a,b c+d"
    assert (headers["/v1/metrics"]["x-own"], headers["/v1/metrics"]["x-key"]) == ("1", None)


@pytest.mark.parametrize("trust", ["LABPORT_CA_FILE", "OTEL_EXPORTER_OTLP_CERTIFICATE", None])
def test_a_collector_behind_tls_must_be_trusted(start, tls, tmp_path, trust):
    context, authority = tls
    with closing(Collector(tls=context)) as secure:
        env = secure.settings() | ({trust: authority} if trust else {})
        start("mzml", "--root", tmp_path, env=env).close()
        assert bool(secure.spans()) == bool(trust)
