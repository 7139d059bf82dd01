"""The suite's Breedbase gives the replies that Breedbase's own code gave."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlencode

import pytest
from breedbase import PASSWORD, USER, BreedbaseServer, generated
from breedbase_fixtures import recordings

RECORDED_ORIGIN = "http://127.0.0.1:54872"


def send(remote, method, path, query=(), body=None, token=None):
    """The status, and the parsed JSON or the text of a page."""
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    if body is not None:
        form = path == "/token"
        headers["Content-Type"] = f"application/{'x-www-form-urlencoded' if form else 'json'}"
        body = urlencode(body) if form else json.dumps(body)
    with closing(http.client.HTTPConnection("127.0.0.1", remote.server_port)) as connection:
        target = f"{remote.base}{path}?{urlencode(query, doseq=True)}"
        connection.request(method, target, body, headers)
        response = connection.getresponse()
        text = response.read().decode()
    return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text


def test_every_recorded_reply_is_given_and_the_writes_leave_the_recorded_rows(recorded_db):
    """Only these may differ: the port in URLs, the token, search ids, and HTML pages' text."""
    exchanges = json.loads((recordings() / "exchanges.json").read_text())
    truth = json.loads((recordings() / "truth.json").read_text())
    assert recorded_db.observation_rows() == truth["observations"]
    with closing(BreedbaseServer(recorded_db)) as remote:
        ours, token = {RECORDED_ORIGIN: remote.origin}, None

        def translated(text):
            for theirs, mine in ours.items():
                text = text.replace(theirs, mine)
            return text

        for one in exchanges:
            path, recorded = translated(one["path"]), one["reply"]
            status, body = send(remote, one["method"], path, one["query"], one["body"], token)
            assert status == one["status"], one["about"]
            if isinstance(recorded, str):
                assert body.startswith("<!DOCTYPE html"), one["about"]
                continue
            if recorded.get("access_token"):
                token = ours[recorded["access_token"]] = body["access_token"]
            if status == 202:
                ours[recorded["result"]["searchResultsDbId"]] = body["result"]["searchResultsDbId"]
            expected = json.loads(translated(json.dumps(recorded)))
            assert body == expected, one["about"]
            # Python takes 1 for true, and for 1.0. JSON text does not.
            assert json.dumps(body, sort_keys=True) == json.dumps(expected, sort_keys=True)
    changed = [row for row in recorded_db.observation_rows() if row not in truth["observations"]]
    assert changed == truth["changedByTheWrites"]


@pytest.mark.parametrize(("when", "stored"), [({}, 0), ({"rows": 2}, 2), ({"stored": True}, 3)])
def test_a_write_can_be_cut_off_before_within_or_after_its_rows(when, stored):
    db = generated(traits=0)
    trait = db.add_variable("yield")
    rows = [
        {"observationUnitDbId": unit, "observationVariableDbId": trait.id, "value": "1"}
        for unit in list(db.units)[:3]
    ]
    with closing(BreedbaseServer(db)) as remote:
        _, grant = send(remote, "POST", "/token", body={"username": USER, "password": PASSWORD})
        remote.fail("/observations", None, method="POST", **when)
        with pytest.raises(http.client.RemoteDisconnected):
            send(remote, "POST", "/observations", body=rows, token=grant["access_token"])
    assert len(db.observations) == stored


def test_a_chosen_reply_can_be_cut_short():
    with closing(BreedbaseServer(generated())) as remote:
        remote.cut("/stud*", after=1, times=1)
        assert send(remote, "GET", "/studies")[0] == 200
        with pytest.raises(http.client.IncompleteRead):
            send(remote, "GET", "/studies")
        assert send(remote, "GET", "/studies")[0] == 200
