"""The tools that pass a request through."""

import json

import pytest
from brapi_fixtures import DROP_IN, mentions
from brapi_server import envelope, generated, reply


def test_a_get_is_sent_as_given(breeder):
    lab = breeder(dialect="breedbase").connected()
    params = {"studyDbIds": ["a b", 2], "active": True, "pageSize": 2, "page": 1}
    result = lab.call("raw_get", path="/studies", params=params)
    (request,) = lab.remote.seen
    sent = {"studyDbIds": ["a b", "2"], "active": ["true"], "pageSize": ["2"], "page": ["1"]}
    assert request.query == sent and result["url"].startswith(f"{lab.remote.url}/studies")
    assert (len(result["result"]["data"]), result["metadata"]["pagination"]["totalCount"]) == (1, 3)
    assert "dataframe" not in result and mentions(result["suggestion"], "brapi_find_studies")


@pytest.mark.parametrize("path", ["/programs/p1", "programs/p1"])
def test_a_single_record_is_returned_whole(breeder, path):
    lab = breeder()
    assert lab.call("raw_get", path=path)["result"] == lab.remote.data.tables["programs"][0]
    lab.fails("upstream_not_found", "raw_get", path="/nothing")


@pytest.mark.parametrize("path", ["{other}/studies", "//{host}/brapi/v2/studies"])
def test_a_path_cannot_lead_to_another_server(breeder, brapi_remote, path):
    other, lab = brapi_remote(), breeder(env=DROP_IN)
    path = path.format(other=other.url, host=other.origin.removeprefix("http://"))
    lab.fails("cross_origin_path", "raw_get", path=path)
    assert other.seen == []


@pytest.mark.parametrize("path", ["/../../admin", "/studies/%2e%2e/%2e%2e/%2e%2e/admin"])
def test_a_path_cannot_climb_out_of_the_base(breeder, path):
    lab = breeder().connected()
    lab.error("raw_get", path=path)
    assert lab.remote.seen == []


@pytest.mark.parametrize(("polls", "kind"), [(None, "sync"), (0, "async"), (3, "async")])
def test_a_search_is_waited_for(breeder, polls, kind):
    result = breeder(polls=polls).call("raw_search", noun="studies", body={"trialDbIds": ["t1"]})
    assert [row["studyDbId"] for row in result["result"]["data"]] == ["s1", "s2"]
    assert (result["kind"], "searchResultsDbId" in result) == (kind, kind == "async")


@pytest.mark.parametrize(
    ("tool", "arguments", "key"),
    [
        ("raw_get", {"path": "/observations"}, "params"),
        ("raw_search", {"noun": "observations"}, "body"),
    ],
)
def test_all_pages_are_fetched_unless_the_caller_pages(breeder, tool, arguments, key):
    lab = breeder(generated(495), page_cap=100, total="low")
    result = lab.call(tool, **arguments, **{key: {}}, loadLimit=10)
    assert len(result["result"]["data"]) == 10
    assert lab.column(result, "observationDbId") == sorted(f"o{n}" for n in range(500))
    paged = lab.call(tool, **arguments, **{key: {"pageSize": 7}})
    assert len(paged["result"]["data"]) == 7 and "dataframe" not in paged


def test_a_capped_table_says_so(breeder):
    lab = breeder(generated(495), {"BRAPI_SPILL_MAX_ROWS": 200})
    handle = lab.call("raw_get", path="/observations", loadLimit=10)["dataframe"]
    assert (handle["rowCount"], handle["truncated"]) == (200, True)


def test_the_treatments_of_a_repeated_unit_are_merged(breeder):
    lab = breeder(treatments=3, page_cap=5)
    handle = lab.call("raw_get", path="/observationunits", params={"studyDbId": "s1"}, loadLimit=1)[
        "dataframe"
    ]
    rows = lab.query(handle, "SELECT observationUnitDbId, treatments FROM t")
    factors = [sorted(one["factor"] for one in json.loads(row["treatments"])) for row in rows]
    assert factors == [["F0", "F1", "F2"]] * 4


def test_an_error_status_is_an_error_here_too(breeder):
    lab = breeder()
    lab.remote.fail("/seasons", reply(envelope({"data": []}, error="No such year")))
    assert "No such year" in lab.fails("upstream_error_status", "raw_get", path="/seasons")
