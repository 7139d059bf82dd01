"""`labport arranger`, confirmation, and back ends that misbehave."""

import base64
import json

import pytest
from catalogue_fixtures import PATIENT
from donors import EVERYTHING, group, leaf
from harness import LABPORT, run
from http_harness import FORMS, YES, official_client
from search_servers import ask, free_ports

QUERY = {"catalogueId": "donors", "sqon": leaf("in", "label", "lung"), "fields": ["code"]}
STDIO = PATIENT | {"MCP_TRANSPORT_TYPE": "stdio"}
MAPPING = 200, {}, {"i": {"mappings": {"properties": {"k": {"type": "keyword"}}}}}
WHOLE = {
    "_shards": {"total": 3, "successful": 3},
    "hits": {"total": {"value": 7, "relation": "eq"}},
}
COUNT = {"catalogueId": "c", "sqon": EVERYTHING}


def settings(arranger, catalogues="donors"):
    return {"ARRANGER_BASE_URL": arranger + "//", "ARRANGER_CATALOGUES": catalogues}


@pytest.mark.parametrize("client", ["v1", "v2-modern"])
def test_an_official_client_calls_every_tool_and_confirms(listen, arranger, client):
    server = listen(
        LABPORT, "arranger", MCP_PORT=0, LOG_LEVEL="debug", **settings(arranger), **PATIENT
    )
    clauses = [{"fieldName": "age", "operator": "gte", "value": 65}]
    calls = [
        {"name": "list_catalogues"},
        {"name": "get_sqon_schema"},
        {"name": "get_catalogue_fields", "arguments": {"catalogueId": "donors"}},
        {
            "name": "build_sqon",
            "arguments": {"catalogueId": "donors", "combination": "and", "clauses": clauses},
        },
        {"name": "execute_query", "arguments": QUERY, "confirm": True},
        {"name": "execute_query", "arguments": QUERY, "confirm": False},
    ]
    said = official_client(client, server.url, calls)
    assert not any(result["isError"] for result in said["results"])
    ran, declined = (result["structuredContent"] for result in said["results"][-2:])
    assert (ran["executed"], ran["endpoint"], len(ran["hits"]) > 0) == (
        True,
        "/donors/graphql",
        True,
    )
    assert (declined["executed"], "total" in declined, "message" in declined) == (
        False,
        False,
        True,
    )
    for part in (
        'Label is "lung"',
        f"{arranger}/donors/graphql",
        "hits(filters:",
        '"fieldName":"label"',
    ):
        assert part in said["questions"][0]


def test_the_variable_confines_every_tool_and_resource(start, arranger):
    server = start("arranger", env=STDIO | settings(arranger, " donors ,"))
    assert len(server.tools) == 5
    assert "build_sqon" in server.hello["instructions"]
    assert list(server.call("list_catalogues")["catalogues"]) == ["donors"]
    server.fails("unknown_catalogue", "get_catalogue_fields", catalogueId="many")
    server.fails("unknown_catalogue", "execute_query", catalogueId="many", sqon=EVERYTHING)
    uris = [one["uri"] for one in server.result("resources/list")["resources"]]
    assert uris == [
        f"arranger://introspection/{end}" for end in ("server", "sqon", "catalog/donors")
    ]
    inventory, grammar, fields = (
        json.loads(server.result("resources/read", uri=uri)["contents"][0]["text"]) for uri in uris
    )
    assert (inventory["catalogCount"], list(inventory["catalogs"])) == (1, ["donors"])
    assert grammar == server.call("get_sqon_schema")
    assert fields["fields"]["visits.vaf"] == {
        "displayName": "VAF",
        "type": "double",
        "unit": "percent",
        "isArray": None,
    }
    assert "error" in server.request("resources/read", uri="arranger://introspection/catalog/many")
    messages = server.result("prompts/get", name="query_arranger", arguments={"goal": "smokers"})[
        "messages"
    ]
    assert [message["role"] for message in messages] == ["user", "user"]
    assert messages[1]["content"]["text"] == "smokers"


def test_bad_settings_exit_with_1(arranger):
    good = settings(arranger)
    for env, words in [
        ({}, "ARRANGER_BASE_URL"),
        ({"ARRANGER_BASE_URL": arranger}, "ARRANGER_CATALOGUES"),
        (good | {"ARRANGER_REQUEST_TIMEOUT_MS": "0"}, "ARRANGER_REQUEST_TIMEOUT_MS"),
        (good | {"LOG_LEVEL": "loud"}, "LOG_LEVEL"),
        (settings(arranger, "donors,donorz"), "unknown_catalogue"),
        (settings(f"http://127.0.0.1:{free_ports(1)[0]}"), "upstream_unreachable"),
    ]:
        done = run("arranger", env=env)
        assert (done.returncode, words in done.stderr) == (1, True), done.stderr


def test_a_warm_call_makes_one_request_of_arranger(start, arranger):
    server = start("serve", "--arranger", arranger, env=PATIENT)
    server.call("execute_query", **QUERY)
    before = ask(f"{arranger}/requests")
    server.call(
        "execute_query", **QUERY, queryType="both", aggregationFields=["visits.kind", "age"]
    )
    assert ask(f"{arranger}/requests") == before + 1


def test_a_default_arranger_s_limits_are_explained(start, arranger):
    server = start("serve", "--arranger", f"{arranger}/default", env=PATIENT)
    message = server.fails(
        "unsupported_by_back_end", "execute_query", **QUERY | {"fields": ["visits.kind"]}
    )
    assert "GRAPHQL_MAX_DEPTH" in message
    assert "node_modules" not in message
    large = leaf("in", "code", [f"D{n}" for n in range(20_000)])
    assert "100 kB" in server.fails(
        "unsupported_by_back_end", "execute_query", **QUERY | {"sqon": large}
    )


@pytest.mark.parametrize(
    ("setting", "back_end", "asks"),
    [("", "embedded", False), ("always", "embedded", True), ("never", "arranger", False)],
)
def test_a_setting_decides_whether_to_confirm(start, sources_of, setting, back_end, asks):
    env = PATIENT | {"LABPORT_CONFIRM_QUERIES": setting}
    server = start("serve", *sources_of(back_end), env=env, capabilities=FORMS)
    call = server.begin("tools/call", name="execute_query", arguments=QUERY)
    first = server.receive()
    assert (first.get("method") == "elicitation/create") == asks
    if asks:
        server.send({"jsonrpc": "2.0", "id": first["id"], "result": YES})
        first = server.reply_to(call)
    assert first["result"]["structuredContent"]["executed"]


def test_an_arranger_that_failed_to_load_or_renames_a_field_says_so(start, upstream):
    fake = upstream()
    paths = {"graphql": "/graphql", "introspection": "/introspection/c"}
    failed = {"status": "failed", "error": {"code": "unknown_error", "message": "No index."}}
    fake.answers(
        "/introspection",
        (200, {}, {"catalogs": {"c": {"documentType": "d", "paths": paths} | failed}}),
    )
    fields = {
        "a-b": {"type": "keyword"},
        "runs": {"type": "nested"},
        "runs_total": {"type": "long"},
    }
    fake.answers("/introspection/c", (200, {}, failed), (200, {}, {"fields": fields}))
    node = {"a_b": None, "runs_total": 2**53}
    fake.answers(
        "/graphql", (200, {}, {"data": {"d": {"hits": {"total": 1, "edges": [{"node": node}]}}}})
    )
    server = start("serve", "--arranger", fake.url)
    assert server.call("list_catalogues")["catalogues"]["c"]["error"]["message"] == "No index."
    assert "No index." in server.fails("back_end_failed", "execute_query", **COUNT)
    renamed, rounded = server.call("execute_query", **COUNT, fields=["a-b", "runs_total"])["notes"]
    assert "renames a-b" in renamed
    assert "2^53" in rounded
    server.fails(
        "unsupported_by_back_end", "execute_query", **COUNT, sort=[{"fieldName": "runs_total"}]
    )


@pytest.fixture
def node(upstream):
    def start_node():
        fake = upstream()
        fake.answers("/i/_mapping", MAPPING)
        fake.answers("/i/_search", (200, {}, WHOLE))
        return fake

    return start_node


def on_nodes(*urls):
    return "--catalogue=c=opensearch+http://" + ",".join(url[7:] for url in urls) + "/i"


@pytest.mark.parametrize(
    ("status", "reply", "reason"),
    [
        (200, WHOLE | {"timed_out": True}, "incomplete_search"),
        (200, WHOLE | {"_shards": {"total": 3, "successful": 2, "failed": 0}}, "incomplete_search"),
        (200, WHOLE | {"_shards": {"total": 3, "successful": 3, "failed": 1}}, "incomplete_search"),
        (503, {"error": {"type": "search_phase_execution_exception"}}, "incomplete_search"),
        (200, WHOLE | {"hits": {"total": {"value": 10_000, "relation": "gte"}}}, "back_end_failed"),
        (200, b"<html>", "back_end_failed"),
        (401, b"", "back_end_sign_in_refused"),
    ],
)
def test_a_partial_search_is_an_error_and_the_next_works(start, node, status, reply, reason):
    fake = node()
    fake.answers("/i/_search", (status, {}, reply), (200, {}, WHOLE))
    server = start("serve", on_nodes(fake.url))
    server.fails(reason, "execute_query", **COUNT)
    assert server.call("execute_query", **COUNT)["total"] == 7


def test_a_node_that_is_down_or_hangs_is_passed_over(start, node):
    hung, good = node(), node()
    hung.routes["/i/_mapping"] = hung.stall
    dead = f"http://127.0.0.1:{free_ports(1)[0]}"
    server = start(
        "serve", on_nodes(dead, hung.url, good.url), env={"ARRANGER_REQUEST_TIMEOUT_MS": 3000}
    )
    assert server.call("execute_query", **COUNT)["total"] == 7
    assert (len(hung.seen), len(good.seen)) == (1, 2)


def test_a_cluster_that_hangs_times_out_and_works_when_it_returns(start, node):
    fake = node()
    fake.routes["/i/_mapping"] = fake.stall
    server = start("serve", on_nodes(fake.url), env={"ARRANGER_REQUEST_TIMEOUT_MS": 1000})
    server.fails("upstream_timeout", "execute_query", **COUNT)
    fake.answers("/i/_mapping", MAPPING)
    assert server.call("execute_query", **COUNT)["total"] == 7


@pytest.mark.parametrize(
    ("variables", "header"),
    [
        (
            {"USERNAME": "ann", "PASSWORD": "hunter2"},
            "Basic " + base64.b64encode(b"ann:hunter2").decode(),
        ),
        ({"API_KEY": "hunter2"}, "ApiKey hunter2"),
    ],
)
def test_credentials_go_to_the_cluster_alone(start, node, variables, header):
    fake, other = node(), node()
    fake.answers("/i/_mapping", (307, {"Location": f"{other.url}/i/_mapping"}, b""), MAPPING)
    env = {f"LABPORT_CATALOGUE_C_{name}": value for name, value in variables.items()}
    server = start("serve", on_nodes(fake.url), env=env)
    assert "hunter2" not in json.dumps(server.call_raw("list_catalogues"))
    assert server.call("execute_query", **COUNT)["total"] == 7
    assert {seen["headers"]["Authorization"] for seen in fake.seen} == {header}
    assert other.seen == []


def test_a_password_in_an_address_is_refused_unseen():
    done = run("serve", "--catalogue=c=opensearch+http://ann:hunter2@127.0.0.1:1/i")
    assert (done.returncode, "hunter2" in done.stderr) == (2, False)


def test_a_pushed_index_of_format_1_opens_unless_it_is_unfinished(start, node):
    def pushed(complete):
        config = {"documentType": "donor", "extended": [{"fieldName": "k", "displayName": "Kind"}]}
        meta = {"version": 1, "complete": complete, "config": config, "isArray": {"k": False}}
        return (
            200,
            {},
            {"i": {"mappings": MAPPING[2]["i"]["mappings"] | {"_meta": {"labport": meta}}}},
        )

    fake = node()
    fake.answers("/i/_mapping", pushed(False), pushed(True))
    server = start("serve", on_nodes(fake.url))
    server.fails("incomplete_search", "execute_query", catalogueId="c", sqon=group("and"))
    fields = server.call("get_catalogue_fields", catalogueId="c")["fields"]
    assert fields == {
        "k": {"displayName": "Kind", "type": "keyword", "unit": None, "isArray": False}
    }


def test_a_cluster_too_old_for_a_wildcard_says_so(start, node):
    def search(request):
        if b"case_insensitive" not in request.body:
            return 200, {}, WHOLE
        reason = "[wildcard] query does not support [case_insensitive]"
        cause = {"type": "parsing_exception", "reason": reason}
        return 400, {}, {"error": {"root_cause": [cause], "type": "x_content_parse_exception"}}

    fake = node()
    fake.routes["/i/_search"] = search
    server = start("serve", on_nodes(fake.url))
    assert "7.10" in server.fails(
        "unsupported_by_back_end",
        "execute_query",
        **COUNT | {"sqon": leaf("wildcard", ["k"], "a*")},
    )
    assert server.call("execute_query", **COUNT | {"sqon": leaf("in", "k", "a*")})["total"] == 7


def test_a_push_sends_again_what_a_busy_cluster_turned_down(upstream, tmp_path):
    busy = {"type": "rejected_execution_exception", "reason": "rejected execution of operation"}
    bad = {"type": "mapper_parsing_exception", "reason": "failed to parse field [n]"}
    stored, sizes = [], []

    def bulk(request):
        numbers = [json.loads(line)["n"] for line in request.body.splitlines()[1::2]]
        sizes.append(len(numbers))
        if len(sizes) <= 2:
            return 429, {}, {"error": {"root_cause": [busy]} | busy, "status": 429}
        stored.extend(n for n in numbers[:2] if n != 3)
        items = [{"status": 400, "error": bad} if n == 3 else {"status": 201} for n in numbers[:2]]
        items += [{"status": 429, "error": busy}] * len(numbers[2:])
        return 200, {}, {"items": [{"index": item} for item in items]}

    fake = upstream()
    for path in ("/i", "/i/_refresh", "/i/_mapping"):
        fake.answers(path, (200, {}, {"acknowledged": True}))
    fake.routes["/i/_bulk"] = bulk
    (tmp_path / "a.csv").write_text("n\n1\n2\n3\n4\n5\n")
    done = run("catalogue", "push", f"i={tmp_path}/a.csv", fake.url)
    assert (stored, sizes) == ([1, 2, 4, 5], [5, 5, 5, 3, 1])
    assert (done.stdout, "rejected" in done.stderr) == ("Loaded 4 documents into i.\n", False)
    meta = json.loads(fake.seen[-1]["body"])["_meta"]["labport"]
    assert (meta["complete"], meta["refused"]) == (True, 1)


@pytest.fixture
def signed_in_arranger(upstream):
    def introspection(request):
        if request.headers["Authorization"] == "Bearer hunter2":
            return 200, {}, {"catalogs": {"c": {"documentType": "d", "paths": paths}}}
        return 401, {}, b"Unauthorized"

    paths = {"graphql": "/graphql", "introspection": "/introspection/c"}
    fake = upstream()
    fake.routes["/introspection"] = introspection
    fake.answers("/introspection/c", (200, {}, {"fields": {"k": {"type": "keyword"}}}))
    fake.answers("/graphql", (200, {}, {"data": {"d": {"hits": {"total": 7}}}}))
    return fake


def test_arranger_s_token_goes_to_it_alone(start, signed_in_arranger, node, upstream):
    fake, cluster, other = signed_in_arranger, node(), upstream()
    flags = "serve", "--arranger", fake.url, on_nodes(cluster.url).replace("=c=", "=own=")
    for env, words in [({}, "is not set"), ({"ARRANGER_BEARER_TOKEN": "old"}, "refused the token")]:
        server = start(*flags, env=env)
        assert words in server.fails("back_end_sign_in_refused", "execute_query", **COUNT)
    server = start(*flags, env={"ARRANGER_BEARER_TOKEN": "hunter2"})
    for name in ("c", "own"):
        assert server.call("execute_query", **COUNT | {"catalogueId": name})["total"] == 7
    assert fake.seen[-1]["headers"]["Authorization"] == "Bearer hunter2"
    assert {seen["headers"]["Authorization"] for seen in cluster.seen} == {None}

    expired = {"message": "Expired", "extensions": {"code": "UNAUTHENTICATED"}}
    fake.answers(
        "/graphql",
        (200, {}, {"errors": [expired]}),
        (500, {}, {"errors": [{"message": "Cannot verify hunter2"}]}),
        (307, {"Location": f"{other.url}/graphql"}, b""),
    )
    server.fails("back_end_sign_in_refused", "execute_query", **COUNT)
    assert "hunter2" not in server.fails("back_end_failed", "execute_query", **COUNT)
    assert server.call_raw("execute_query", **COUNT)["isError"]
    assert other.seen == []


def test_a_found_file_may_not_redirect_arranger_s_token(signed_in_arranger, tmp_path):
    (tmp_path / "labport.toml").write_text(f'arranger = "{signed_in_arranger.url}"')
    done = run("call", "list_catalogues", env={"ARRANGER_BEARER_TOKEN": "hunter2"}, cwd=tmp_path)
    assert ("would redirect" in done.stderr, "hunter2" in done.stderr) == (True, False)
    assert signed_in_arranger.seen == []


def test_a_summary_is_not_counted_on_arranger_before_the_user_confirms(start, signed_in_arranger):
    env = {"ARRANGER_BEARER_TOKEN": "hunter2"}
    server = start("serve", "--arranger", signed_in_arranger.url, env=env, capabilities=FORMS)
    clauses = [{"fieldName": "k", "operator": "not-in", "value": "a"}]
    built = server.call("build_sqon", catalogueId="c", combination="and", clauses=clauses)
    assert built["summary"] == 'K is not "a", including any with no value in K'
    assert "/graphql" not in [seen["path"] for seen in signed_in_arranger.seen]
