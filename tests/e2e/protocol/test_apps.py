"""Who is offered the views of MCP Apps. ui/tests/apps.test.ts runs them in a browser."""

import json
import re

import pytest
from harness import LABPORT, MODERN
from http_harness import FORMS, LEGACY

EXTENSION = "io.modelcontextprotocol/ui"
MIME_TYPE = "text/html;profile=mcp-app"
APPS = {"extensions": {EXTENSION: {"mimeTypes": ["text/plain", MIME_TYPE]}}}
TABLE = "ui://labport/dataframe_query"
VIEWED = {
    "dataframe_query",
    "dataframe_plot",
    "get_spectrum",
    "get_chromatogram",
    "load_chromatograms",
    "load_ion_chromatograms",
    "execute_query",
    "brapi_load_plots",
}


def views_of(client):
    tools = client.result("tools/list")["tools"]
    return {tool["name"]: tool["_meta"]["ui"]["resourceUri"] for tool in tools if "_meta" in tool}


def assert_no_trace(server):
    lists = ["tools/list", "resources/list", "resources/templates/list"]
    text = json.dumps([server.result(method) for method in lists])
    assert "ui://" not in text
    assert not views_of(server)
    refusal = server.request("resources/read", uri=TABLE)["error"]
    assert refusal["data"]["reason"] == "unknown_resource"


@pytest.mark.parametrize("revision", [LEGACY, MODERN])
def test_a_host_that_declares_the_extension_gets_whole_documents(start, revision):
    server = start("serve", "--demo", revision=revision, capabilities=APPS)
    views = views_of(server)
    assert set(views) == VIEWED
    listed = server.result("resources/list")["resources"]
    assert {one["uri"] for one in listed if one["mimeType"] == MIME_TYPE} == set(views.values())
    for tool, uri in views.items():
        [content] = server.result("resources/read", uri=uri)["contents"]
        assert (content["uri"], content["mimeType"]) == (uri, MIME_TYPE)
        assert "csp" not in content["_meta"]["ui"]
        markup = re.sub(
            r"<(script|style)( type=\"module\")?>.*?</\1>", "", content["text"], flags=re.S
        )
        assert markup.startswith("<!doctype html>")
        assert f'data-tool="{tool}"' in markup
        assert not re.search("src=|href=|script", markup)


def test_the_declaration_holds_for_one_modern_request_and_changes_only_meta(start):
    server = start("serve", "--demo", revision=MODERN)
    declared = {"io.modelcontextprotocol/clientCapabilities": APPS}
    tools = server.result("tools/list", _meta=declared)["tools"]
    assert sum(tool.pop("_meta", None) is not None for tool in tools) == len(VIEWED)
    assert tools == server.result("tools/list")["tools"]
    assert_no_trace(server)


@pytest.mark.parametrize("revision", [LEGACY, MODERN])
@pytest.mark.parametrize(
    "declared", [None, {}, {"mimeTypes": ["text/html", 7]}, {"mimeTypes": 7}, 7]
)
def test_other_hosts_see_no_trace(start, tmp_path, revision, declared):
    capabilities = {} if declared is None else {"extensions": {EXTENSION: declared}}
    assert_no_trace(
        start("serve", "--data", tmp_path, revision=revision, capabilities=capabilities)
    )


def test_the_drop_in_commands_have_no_views(start, tmp_path):
    (tmp_path / "p.csv").write_text("id\n1\n")
    assert_no_trace(start("mzml", "--root", tmp_path, capabilities=APPS))
    host = {"capabilities": APPS, "env": {"MCP_TRANSPORT_TYPE": "stdio"}}
    assert_no_trace(start("arranger", f"--catalogue=p={tmp_path}/p.csv", **host))
    assert_no_trace(start("brapi", **host))


def test_a_view_is_not_offered_without_the_tools_that_it_calls(start, tmp_path):
    server = start("serve", "--data", tmp_path, "--tools", "mzml", capabilities=APPS)
    assert set(views_of(server)) == {"get_spectrum", "get_chromatogram"}


def test_facets_are_not_offered_where_each_count_would_need_confirming(start):
    def offered(capabilities, confirm):
        env = {"LABPORT_CONFIRM_QUERIES": confirm}
        return set(views_of(start("serve", "--demo", capabilities=capabilities, env=env)))

    assert offered(APPS | FORMS, "always") == VIEWED - {"execute_query"}
    assert offered(APPS | FORMS, "arranger") == VIEWED
    assert offered(APPS, "always") == VIEWED


@pytest.mark.parametrize("revision", [LEGACY, MODERN])
def test_over_http_each_client_has_its_own_answer(listen, tmp_path, revision):
    server = listen(LABPORT, "serve", "--data", tmp_path, "--http", "127.0.0.1:0")
    host, other = server.client(revision, capabilities=APPS), server.client(revision)
    assert views_of(host)["dataframe_query"] == TABLE
    assert host.result("resources/read", uri=TABLE)["contents"][0]["mimeType"] == MIME_TYPE
    assert not views_of(other)
    assert server.fetch("GET", "/app.html").status == 404
