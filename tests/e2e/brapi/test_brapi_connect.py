"""Connections, dialects, single records, and telling one upstream failure from another."""

import pytest
from brapi_data import ODD_ID
from brapi_fixtures import BUILT_IN, QUICK, error_of, mentions
from brapi_server import envelope, generated, html, reply


@pytest.mark.parametrize("discovery", ["serverinfo", "calls"])
def test_connecting_gives_an_overview(breeder, discovery):
    lab = breeder(discovery=discovery, without=frozenset({"seasons", "search/studies"}))
    for tool in ("connect", "server_info"):
        overview = lab.call(tool)
        assert (overview["alias"], overview["baseUrl"]) == ("lab", lab.remote.url)
        assert overview["auth"]["mode"] == "none" and "attribution" not in overview
        capabilities = overview["capabilities"]
        assert sorted(capabilities["supported"]) == sorted(lab.remote.services())
        assert capabilities["supportedCount"] == len(lab.remote.services())
        assert sorted(capabilities["notableGaps"]) == ["search/studies", "seasons"]
        counts = {"studyCount": 4, "germplasmCount": 6, "programCount": 1, "locationCount": 3}
        assert (counts | {"crops": ["Maize"]}).items() <= overview["content"].items()


def test_a_count_that_fails_is_left_out(breeder):
    content = breeder(broken=frozenset({"programs"})).call("connect")["content"]
    assert "programCount" not in content and content["studyCount"] == 4


def test_capabilities_are_kept_until_a_refresh(breeder):
    lab = breeder(name="Before").connected()
    lab.remote.quirks.name = "After"
    lab.call("find_studies")
    assert lab.call("server_info")["server"]["name"] == "Before"
    assert lab.remote.asked("GET", "/serverinfo") == []
    assert lab.call("server_info", forceRefresh=True)["server"]["name"] == "After"


def test_several_servers_at_once(brapi_drop_in, brapi_remote):
    first, second = brapi_remote(), brapi_remote(generated())
    server = brapi_drop_in(BRAPI_MY_LAB_BASE_URL=second.url)
    assert server.call("brapi_connect", baseUrl=first.url + "/")["alias"] == "default"
    assert server.call("brapi_find_studies", alias="my-lab")["totalCount"] == 2
    assert server.call("brapi_find_studies")["totalCount"] == 4
    server.call("brapi_connect", baseUrl=second.url)
    assert server.call("brapi_find_studies")["totalCount"] == 2
    server.fails("unknown_alias", "brapi_find_studies", alias="other")
    server.fails("alias_base_url_unset", "brapi_connect", alias="other")


def test_the_description_of_connect_lists_the_aliases(brapi_drop_in, brapi_remote):
    """It calls no tool, as built-in aliases are on."""
    env = {"BRAPI_PROD_BASE_URL": brapi_remote().url, "BRAPI_PROD_API_KEY": "hidden-key"}
    server = brapi_drop_in(BRAPI_BUILTIN_ALIASES_DISABLED="t3-oat", **env)
    text = server.tools["brapi_connect"]["description"]
    assert [alias for alias in [*BUILT_IN, "prod"] if alias not in text] == ["t3-oat"]
    assert not mentions(server.tools, "hidden-key")


def test_a_variable_points_a_built_in_alias_at_a_mirror(brapi_drop_in, brapi_remote):
    mirror = brapi_remote()
    server = brapi_drop_in(
        BRAPI_BUILTIN_ALIASES_DISABLED=",".join(set(BUILT_IN) - {"t3-wheat"}),
        BRAPI_T3_WHEAT_BASE_URL=mirror.url,
        https_proxy=mirror.origin,  # Were the variable passed over, the request would end here.
    )
    assert server.call("brapi_connect", alias="t3-wheat")["baseUrl"] == mirror.url


@pytest.mark.parametrize(
    ("name", "organization", "pinned", "dialect", "source"),
    [
        ("Plain", "Tests", "", "spec", "fallback"),
        ("CassavaBase", "Boyce Thompson Institute", "", "cassavabase", "server-name"),
        ("YamBase", "Tests", "auto", "breedbase", "server-name"),
        ("Plain", "Boyce Thompson Institute", "", "breedbase", "organization-name"),
        ("BrAPI Test Server", "Tests", "", "brapi-test", "server-name"),
        ("BMSAPI", "Tests", "", "bms", "server-name"),
        ("Plain", "IRRI", "", "bms", "organization-name"),
        ("Plain", "Irrigation Board", "", "spec", "fallback"),
        ("CassavaBase", "Tests", "bms", "bms", "env-override"),
    ],
)
def test_the_dialect_is_recognised(breeder, name, organization, pinned, dialect, source):
    lab = breeder(env={"BRAPI_LAB_DIALECT": pinned}, name=name, organization=organization)
    found = lab.call("connect")["dialect"]
    assert (found["id"], found["source"], found["envVar"]) == (dialect, source, "BRAPI_LAB_DIALECT")


def test_a_study_comes_with_its_context(breeder):
    result = breeder().call("get_study", studyDbId="s1")
    names = [result[noun][f"{noun}Name"] for noun in ("study", "program", "trial", "location")]
    assert names == ["Study s1", "Program 1", "Trial t1", "Site l1"]
    assert (result["observationCount"], result["observationUnitCount"]) == (8, 4)


def test_a_count_that_ignores_the_study_is_not_passed_on(breeder):
    nouns = {"observations": ("observationCount", 2), "variables": ("variableCount", 1)}
    nouns["observationunits"] = ("observationUnitCount", 2)
    lab = breeder(ignored=frozenset(f"{noun}.studyDbId" for noun in nouns))
    result = lab.call("get_study", studyDbId="s2")
    assert all(result.get(key, true) == true for key, true in nouns.values()), result
    assert result["warnings"]


def test_a_failed_look_up_beside_a_study_only_warns(breeder):
    result = breeder(broken=frozenset({"trials/{trialDbId}"})).call("get_study", studyDbId="s1")
    assert result["location"] and mentions(result["warnings"], "trial")


def test_a_line_comes_with_its_context(breeder):
    result = breeder().call("get_germplasm", germplasmDbId="g2")
    parents = {one["germplasmDbId"]: one["parentType"] for one in result["parents"]}
    assert parents == {"g4": "FEMALE", "g5": "MALE"}
    counts = ("directParentCount", "directDescendantCount", "studyCount")
    assert [result[key] for key in counts] == [2, 1, 1]
    assert mentions(result["attributes"], "flint") and not mentions(result["attributes"], '"dent"')


def test_an_id_is_opaque(breeder):
    lab = breeder()
    assert lab.call("get_study", studyDbId=ODD_ID)["study"]["studyDbId"] == ODD_ID
    assert lab.remote.asked("GET", "/studies/maize%C2%A71%2Fa%20b")
    lab.fails("study_not_found", "get_study", studyDbId="s1?x=1")


@pytest.mark.parametrize(
    ("tool", "noun", "path"),
    [
        ("get_study", "study", "/studies"),
        ("get_germplasm", "germplasm", "/germplasm"),
        ("germplasm_performance", "germplasm", "/germplasm"),
    ],
)
def test_a_server_that_is_down_is_not_a_missing_record(breeder, tool, noun, path):
    lab = breeder()
    lab.fails(f"{noun}_not_found", tool, **{f"{noun}DbId": "x"})
    lab.remote.fail(f"{path}/x", html(503, "Down for maintenance"))
    lab.fails("upstream_unavailable", tool, **{f"{noun}DbId": "x"})


@pytest.mark.parametrize(
    ("status", "reason", "code", "attempts"),
    [
        (400, "upstream_bad_request", -32602, 1),
        (401, "upstream_unauthorized", -32006, 1),
        (403, "upstream_forbidden", -32005, 1),
        (404, "upstream_not_found", -32001, 1),
        (429, "upstream_rate_limited", -32003, 3),
        (502, "upstream_unavailable", -32000, 3),
        (503, "upstream_unavailable", -32000, 3),
    ],
)
def test_each_status_has_its_reason(breeder, status, reason, code, attempts):
    lab = breeder(env={"BRAPI_RETRY_MAX_ATTEMPTS": 2}).connected()
    lab.remote.fail("/studies", reply("Their words. " + "x" * 5000, status))
    error = lab.error("find_studies")
    data = error["data"]
    assert (data["reason"], error["code"], data["status"]) == (reason, code, status)
    assert "Their words" in data["body"] and len(data["body"]) < 600
    assert sum(one.page == 0 for one in lab.remote.asked("GET", "/studies")) == attempts


@pytest.mark.parametrize(
    ("answer", "reason", "words"),
    [
        (html(200, "Please log in"), "upstream_not_json", "html"),
        (html(500, "Stack trace"), "upstream_unavailable", "500"),
        (reply(envelope({"data": []}, error="Bad crop")), "upstream_error_status", "Bad crop"),
        (reply({"studies": []}), "upstream_bad_envelope", ""),
        (reply([1, 2]), "upstream_bad_envelope", ""),
        (None, "upstream_unreachable", ""),
    ],
)
def test_a_reply_that_is_no_answer_is_never_zero_matches(breeder, answer, reason, words):
    lab = breeder().connected()
    lab.remote.fail("/studies", answer)
    error = lab.error("find_studies")
    assert error["data"]["reason"] == reason and mentions(error, words)


def test_a_site_that_is_not_brapi_does_not_connect(brapi_drop_in, brapi_remote):
    remote, server = brapi_remote(), brapi_drop_in()
    for path in ("/serverinfo", "/calls"):
        remote.fail(path, html(200, "Welcome"))
    server.fails("upstream_not_json", "brapi_connect", baseUrl=remote.url)
    server.fails("unknown_alias", "brapi_server_info")
    error_of(server.call_raw("brapi_connect", baseUrl="not a URL"))


def test_retry_after_is_followed_unless_it_is_too_long(breeder):
    lab = breeder().connected()
    lab.remote.fail("/studies", reply("Slow down", 429, Retry_After="1"), page=0, times=1)
    assert lab.call("find_studies")["totalCount"] == 4
    lab.remote.fail("/germplasm", reply("Slow down", 429, Retry_After="3600"), page=0, times=1)
    lab.fails("upstream_rate_limited", "find_germplasm")


def test_a_slow_server_times_out(breeder):
    lab = breeder(env={"BRAPI_REQUEST_TIMEOUT_MS": 700, "BRAPI_RETRY_MAX_ATTEMPTS": 0}).connected()
    lab.remote.quirks.delay = 5
    lab.fails("upstream_timeout", "find_studies")


def test_what_is_not_advertised_is_not_called(breeder):
    gone = {"images", "search/images", "studies/{studyDbId}", "studies", "search/studies"}
    lab = breeder(without=frozenset(gone)).connected()
    reasons = ("missing_find_route", "endpoint_not_advertised")
    assert lab.error("find_images")["data"]["reason"] in reasons
    lab.fails("endpoint_not_advertised", "get_study", studyDbId="s1")
    assert lab.remote.seen == []


def test_a_bare_flag_turns_the_tools_on(start, brapi_remote):
    remote = brapi_remote()
    server = start("serve", "--brapi", env=QUICK | {"BRAPI_ALLOW_PRIVATE_IPS": "true"})
    assert server.call("brapi_connect", baseUrl=remote.url)["content"]["studyCount"] == 4


def test_an_unpaged_list_of_crops_is_whole(breeder):
    overview = breeder().call("connect")
    assert overview["content"]["crops"] and "incomplete" not in overview
