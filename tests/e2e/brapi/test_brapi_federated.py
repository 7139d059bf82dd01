"""One search of several servers."""

import json
import threading

import pytest
from brapi_data import synthetic
from brapi_fixtures import QUICK, Breeder, warned
from brapi_server import Data
from breedbase import BreedbaseServer, generated


def lines(*rows):
    data = Data()
    for id, pui, more in rows:
        data.add("germplasm", **{"germplasmDbId": id, "germplasmPUI": pui} | more)
    return data


@pytest.fixture
def federation(start):
    def start_with(env=None, **remotes):
        flags = [
            word for alias, one in remotes.items() for word in ("--brapi", f"{alias}={one.url}")
        ]
        return start("serve", *flags, env=QUICK | (env or {}))

    return start_with


def find(server, aliases, entity, filters=None, **more):
    query = {"entity": entity, "filters": filters or {}}
    return server.call("brapi_federated_find", aliases=aliases, query=query, **more)


def origins(rows):
    return [[(one["alias"], one["dbId"]) for one in row["sources"]] for row in rows]


def test_lines_merge_only_on_a_pui_that_no_server_has_twice(federation, brapi_remote):
    name = {"germplasmName": "Same name"}
    first = lines(
        ("1", "urn:shared", name | {"genus": "Zea", "species": None}),
        ("2", "urn:twice", {}),
        ("3", "urn:twice", {}),
        ("4", None, name),
    )
    second = lines(
        ("1", "urn:twice", {}),
        ("4", "", name),
        ("9", "urn:shared", name | {"genus": "Oryza", "species": "sativa"}),
    )
    server = federation(a=brapi_remote(first), b=brapi_remote(second))
    result = find(server, ["a", "b", "a"], "germplasm")
    assert origins(result["results"]) == [
        [("a", "1"), ("b", "9")],
        *([one] for one in [("a", "2"), ("a", "3"), ("a", "4"), ("b", "1"), ("b", "4")]),
    ]
    assert [row["pui"] for row in result["results"]][::3] == ["urn:shared", None]
    assert [row["conflicts"] for row in result["results"]] == [["genus"], *[[]] * 5]
    assert (result["collectedCount"], result["mergedCount"], result["complete"]) == (7, 6, True)
    assert result["coverage"] == [
        {"alias": alias, "status": "complete", "matchedCount": n, "rowsScanned": n, "warnings": []}
        for alias, n in [("a", 4), ("b", 3)]
    ]
    assert "dataframe" not in result


def test_studies_with_equal_ids_stay_apart_and_the_rest_is_a_dataframe(federation, brapi_remote):
    ignoring = brapi_remote(ignored=frozenset({"studies.trialDbId"}))
    server = federation(a=brapi_remote(), b=ignoring)
    result = find(server, ["b", "a"], "studies", {"trials": ["t1"]}, loadLimit=1)
    assert origins(result["results"]) == [[("b", "s1")]]
    assert [(one["matchedCount"], one["rowsScanned"]) for one in result["coverage"]] == [
        (2, 4),
        (2, 2),
    ]
    assert warned(result["coverage"][0], "ignored trialDbIds") and warned(result, "b: ")
    sql = "SELECT sources->>'$[0].alias' AS alias, sources->>'$[0].dbId' AS id FROM t"
    rows = Breeder(server, None).query(result["dataframe"], sql)
    assert [(row["alias"], row["id"]) for row in rows] == [
        (a, s) for a in "ab" for s in ("s1", "s2")
    ]


def test_each_server_is_read_in_its_own_dialect(federation, brapi_remote, request):
    db = generated(studies=1, lines=3)
    breedbase = BreedbaseServer(db)
    request.addfinalizer(breedbase.close)
    server = federation(plain=brapi_remote(), breedbase=breedbase)
    result = find(server, ["plain", "breedbase"], "observations")
    counts = [len(synthetic().tables["observations"]), len(db.observation_rows())]
    assert [one["matchedCount"] for one in result["coverage"]] == counts


def test_a_server_that_fails_or_stalls_costs_only_its_own_part(federation, brapi_remote):
    remotes = {
        "good": brapi_remote(),
        "broken": brapi_remote(broken=frozenset({"studies", "search/studies"})),
        "stalled": brapi_remote(hold=lambda request: "studies" in request.target),
        "short": brapi_remote(total="high"),
    }
    env = {"BRAPI_REQUEST_TIMEOUT_MS": "1000", "BRAPI_RETRY_MAX_ATTEMPTS": "0"}
    server = federation(env, **remotes)
    result = find(server, [*remotes, "unknown"], "studies", loadLimit=1)
    good, broken, stalled, short, unknown = result["coverage"]
    assert (good["status"], short["status"], result["collectedCount"]) == ("complete", "partial", 8)
    for one, reason in [
        (broken, "upstream_unavailable"),
        (stalled, "upstream_timeout"),
        (unknown, "unknown_alias"),
    ]:
        assert (one["status"], one["error"]["reason"]) == ("failed", reason)
        assert one["error"]["code"] < 0 and one["error"]["message"] and one["error"]["recovery"]
    assert (result["complete"], result["incomplete"]) == (False, True)
    later = server.call(
        "dataframe_query", sql=f"SELECT count(*) FROM {result['dataframe']['tableName']}"
    )
    assert later["incomplete"] and warned(later, "stalled")


def test_the_servers_are_asked_at_once(federation, brapi_remote):
    everyone = threading.Barrier(6, timeout=20)

    def wait_for_the_others(request):
        return "serverinfo" in request.target and everyone.wait() < 0

    remotes = {f"s{n}": brapi_remote(hold=wait_for_the_others) for n in range(6)}
    assert find(federation(**remotes), list(remotes), "studies")["complete"]


@pytest.mark.parametrize("filters", [{"names": ["x"]}, {"alias": "a"}, {"trials": 3}])
def test_a_wrong_filter_is_refused_before_any_server_is_asked(federation, brapi_remote, filters):
    remote = brapi_remote()
    query = {"entity": "studies", "filters": filters}
    error = federation(a=remote).fails(
        "invalid_arguments", "brapi_federated_find", aliases=["a"], query=query
    )
    assert "query.filters" in json.dumps(error) and next(iter(filters)) in json.dumps(error)
    assert remote.seen == []
