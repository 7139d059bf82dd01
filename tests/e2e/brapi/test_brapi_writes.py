"""Writing observations: checked first, agreed to once, and never sent twice."""

import pytest
from brapi_fixtures import DROP_IN, OVER_HTTP, WRITES, mentions, warned
from brapi_server import html, reply
from harness import LABPORT, MODERN
from http_harness import FORMS, JWT_MODE, LEGACY, YES, official_client, token_of

TOOL = "brapi_submit_observations"


def row(unit="u3", variable="height", value="95", **more):
    return {"observationUnitDbId": unit, "observationVariableDbId": variable, "value": value} | more


NEW, OTHER = row(), row("u4", "colour", "white")
CHANGE = row("u1", "yield", "11", observationDbId="o1")
SCORED = {"observationTimeStamp": "2023-07-01T09:00:00Z"}  # As every stored row of the study.
LATER = {"observationTimeStamp": "2023-08-01T09:00:00+02:00"}
APPLY = {"alias": "lab", "studyDbId": "s1", "observations": [NEW], "mode": "apply"}


@pytest.fixture
def writer(breeder):
    return lambda **options: breeder(env=WRITES, **options)


def submit(lab, *rows, **arguments):
    return lab.call("submit_observations", studyDbId="s1", observations=rows, **arguments)["result"]


def apply(lab, *rows):
    return submit(lab, *rows, mode="apply", force=True)


def refused(lab, reason, *rows, **arguments):
    arguments = {"studyDbId": "s1", "mode": "apply", "force": True} | arguments
    lab.fails(reason, "submit_observations", observations=rows, **arguments)
    assert lab.remote.writes == []


def stored(remote, value):
    return [one for one in remote.data.tables["observations"] if one["value"] == value]


def test_a_preview_is_the_default_and_writes_nothing(writer):
    lab = writer()
    result = submit(lab, NEW, OTHER, CHANGE, force=True)
    assert (result["mode"], result["valid"], result["invalid"]) == ("preview", 3, 0)
    assert result["routing"] == {"postCount": 2, "putCount": 1}
    assert (result["perRowWarnings"], result["knownVariableCount"]) == ([], 3)
    assert lab.remote.writes == []


@pytest.mark.parametrize(
    ("bad", "word"),
    [
        (row(variable="yield", value="banana"), "banana"),
        (row(variable="yield", value="100.5"), "100"),
        (row(variable="yield", value="-1"), "-1"),
        (row(variable="yield", value="12 kg"), "12 kg"),
        (row(variable="colour", value="green"), "green"),
        (row(unit="unheard-of"), "unheard-of"),
        (row(unit="u5"), "u5"),
    ],
)
def test_a_row_that_does_not_fit_the_scale_or_the_study_stops_the_write(writer, bad, word):
    lab = writer()
    result = submit(lab, OTHER, bad)
    assert (result["valid"], result["invalid"]) == (1, 1)
    assert {one["rowIndex"] for one in result["perRowWarnings"]} == {1}
    assert mentions(result["perRowWarnings"], word)
    refused(lab, "invalid_observations", OTHER, bad)


def test_units_are_checked_even_when_the_server_ignores_the_study(writer):
    lab = writer(ignored=frozenset({"observationunits.studyDbId"}), page_cap=2)
    assert submit(lab, row("u4", "colour", "red"), row("u5"))["invalid"] == 1


@pytest.mark.parametrize("doubtful", [row(value=""), row(variable="unlisted")])
def test_an_empty_value_or_an_unlisted_variable_only_warns(writer, doubtful):
    result = submit(writer(), doubtful)
    assert result["invalid"] == 0 and result["perRowWarnings"]


def with_scale(scale):
    return lambda noun, sent: sent | {"scale": scale} if noun == "variables" else sent


@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("keys", [("min", "max"), ("minimumValue", "maximumValue")], ids=str)
def test_limits_are_read_in_each_spelling(writer, keys, kind):
    limits = dict(zip(keys, map(kind, (1, 9)), strict=True))
    lab = writer(edit=with_scale({"dataType": "Numerical", "validValues": limits}))
    invalid = [submit(lab, row(value=value))["invalid"] for value in ("0", "1", "9", "10")]
    assert invalid == [1, 0, 0, 1]


@pytest.mark.parametrize(
    "scale",
    [None, {"validValues": None}, {"dataType": "Numerical", "validValues": {"min": "", "max": ""}}],
    ids=str,
)
def test_a_blank_limit_is_no_limit(writer, scale):
    lab = writer(edit=with_scale(scale))
    assert submit(lab, row(value="-5"), row("u2", "colour", "500"))["invalid"] == 0


def test_new_rows_are_posted_and_changes_put(writer):
    lab = writer()
    result = apply(lab, NEW | {"collector": "A. Tester"}, CHANGE, OTHER)
    post, put = lab.remote.writes
    assert [one["value"] for one in post.json] == ["95", "white"] and list(put.json) == ["o1"]
    assert (post.json[0]["collector"], post.json[0]["studyDbId"]) == ("A. Tester", "s1")
    assert [one["observationDbId"] for one in stored(lab.remote, "11")] == ["o1"]
    assert (len(result["posted"]), len(result["updated"])) == (2, 1)
    counts = [result[key] for key in ("sentCount", "acknowledgedCount", "studyObservationCount")]
    assert (counts, result["outcome"]) == ([3, 3, 10], "stored")


@pytest.mark.parametrize(
    ("without", "rows", "reason"),
    [
        ("observations", [NEW], "observations_unsupported"),
        ("POST observations", [CHANGE, NEW], "post_unsupported"),
        ("PUT observations", [NEW, CHANGE], "put_unsupported"),
    ],
)
def test_nothing_is_written_unless_all_of_it_can_be(writer, without, rows, reason):
    refused(writer(without=frozenset({without})), reason, *rows)


def test_the_study_must_exist(writer):
    refused(writer(), "study_not_found", NEW, studyDbId="none")


@pytest.mark.parametrize(("arrived", "outcome"), [(True, "stored"), (False, "unknown")])
@pytest.mark.parametrize(("method", "sent"), [("POST", NEW), ("PUT", CHANGE)], ids=["post", "put"])
@pytest.mark.parametrize("answer", [None, html(502, "Bad Gateway")], ids=["hang-up", "502"])
def test_a_write_that_may_have_arrived_is_read_back(writer, answer, method, sent, arrived, outcome):
    lab = writer()
    lab.remote.fail("/observations", answer, method=method, stored=arrived, times=2)
    result = apply(lab, sent)
    assert (result["outcome"], result["sentCount"], len(lab.remote.writes)) == (outcome, 1, 1)
    assert len(stored(lab.remote, sent["value"])) == arrived


def test_an_older_equal_row_is_no_proof_of_a_write(writer):
    lab = writer()
    lab.remote.fail("/observations", html(502, "Bad Gateway"), method="POST")
    assert apply(lab, row("u1", "yield", "10", **LATER))["outcome"] == "unknown"


def test_an_acknowledgement_is_no_proof_of_a_write(writer):
    result = apply(writer(acknowledged=2), NEW, CHANGE)
    assert (result["outcome"], result["acknowledgedCount"]) == ("unknown", 2)
    assert (result["posted"], result["updated"], result["storedCount"]) == ([], [], 0)


def test_a_write_that_cannot_be_read_back_is_not_called_stored(writer):
    def forget_after_a_write(request):
        if request.method == "POST":
            lab.remote.fail("/observations", html(500, "Error"))

    lab = writer(hold=forget_after_a_write, without=frozenset({"search/observations"}))
    result = apply(lab, NEW)
    assert result["outcome"] == "unknown" and warned(result, "could not be read back")


def test_nothing_is_written_unless_what_is_stored_can_be_read(writer):
    lab = writer()
    lab.remote.fail("/observations", html(500, "Error"))
    assert warned(submit(lab, NEW), "cannot be applied")
    refused(lab, "study_unreadable", NEW)


@pytest.mark.parametrize("time", [SCORED, {"observationTimeStamp": "2023-07-01"}, {}], ids=str)
def test_a_correction_without_its_id_is_invalid_and_names_the_observation(writer, time):
    lab, correction = writer(), row("u1", "yield", "1", **time)
    result = submit(lab, correction)
    (warning,) = result["perRowWarnings"]
    assert (result["invalid"], warning["observationDbId"]) == (1, "o1")
    assert '"o1" has "10"' in warning["warning"]
    refused(lab, "invalid_observations", correction)


def test_two_values_for_one_plot_trait_and_time_are_invalid(writer):
    refused(writer(), "invalid_observations", NEW | SCORED, row(value="96", **SCORED))


def test_a_scoring_on_another_date_is_a_new_observation(writer):
    lab, second = writer(), row("u1", "yield", "12", **LATER)
    preview = submit(lab, second)
    assert (preview["invalid"], preview["perRowWarnings"][0]["observationDbId"]) == (0, "o1")
    assert apply(lab, second)["outcome"] == "stored"
    assert stored(lab.remote, "12")[0]["observationTimeStamp"] == "2023-08-01T09:00:00+02:00"
    assert stored(lab.remote, "10")[0]["observationDbId"] == "o1"


def test_the_same_upload_again_sends_nothing_and_asks_nothing(writer):
    lab, rows = writer(), (NEW, NEW, OTHER | LATER, CHANGE)
    assert apply(lab, *rows)["storedCount"] == 3
    again = submit(lab, *rows, mode="apply")
    assert (again["outcome"], again["sentCount"], len(lab.remote.writes)) == ("stored", 0, 2)
    assert len(stored(lab.remote, "95")) == 1


def test_a_change_sends_again_what_it_does_not_name(writer):
    lab = writer()
    stored(lab.remote, "10")[0]["collector"] = "field team"
    assert submit(lab, CHANGE)["changes"] == [CHANGE | {"rowIndex": 0, "previousValue": "10"}]
    apply(lab, CHANGE | {"observationTimeStamp": "2023-07-01"})
    sent = lab.remote.writes[0].json["o1"]
    assert sent["observationTimeStamp"] == SCORED["observationTimeStamp"]
    assert (sent["collector"], sent["season"]["year"]) == ("field team", 2023)


@pytest.mark.parametrize(
    "moved", [{"observationUnitDbId": "u2"}, {"observationVariableDbId": "height"}], ids=str
)
def test_an_observation_is_not_moved(writer, moved):
    refused(writer(), "invalid_observations", CHANGE | moved)


def test_a_value_that_the_server_rounds_is_not_called_stored(writer):
    def rounded(noun, sent):
        return sent | {"value": "96"} if sent.get("value") == "95.5" else sent

    result = apply(writer(edit=rounded), row(value="95.5"))
    assert (result["outcome"], result["rowsByOutcome"]) == ("partial", {"altered": "0"})


def test_a_write_held_for_review_reports_both_counts(writer):
    lab = writer(dialect="bms", acknowledged=1)
    result = apply(lab, NEW, OTHER)
    assert (result["sentCount"], result["acknowledgedCount"], len(lab.remote.writes)) == (2, 1, 1)
    assert result["outcome"] != "stored" and result["warnings"]


def test_when_half_a_write_is_refused_the_other_half_is_reported(writer):
    lab = writer()
    lab.remote.fail("/observations", reply("Locked for editing", 400), method="PUT")
    result = apply(lab, NEW, CHANGE)
    assert (result["outcome"], len(result["posted"]), result["updated"]) == ("partial", 1, [])
    assert len(lab.remote.writes) == 2 and result["warnings"]


def test_a_client_that_cannot_be_asked_needs_force(writer):
    refused(writer(), "user_declined", NEW, force=False)


@pytest.mark.parametrize(
    ("answer", "agreed"),
    [
        (YES, True),
        ({"action": "accept", "content": {"confirm": False}}, False),
        ({"action": "accept", "content": {"confirm": "true"}}, False),
        ({"action": "accept"}, False),
        ({"action": "decline"}, False),
        ({"action": "cancel", "content": {"confirm": True}}, False),
    ],
)
def test_only_an_explicit_true_is_consent(writer, answer, agreed):
    lab = writer(capabilities=FORMS)
    call = lab.server.begin("tools/call", name=TOOL, arguments=APPLY)
    question = lab.server.receive()
    assert question["params"]["requestedSchema"]["required"] == ["confirm"]
    assert mentions(question["params"]["message"], "s1") and lab.remote.writes == []
    lab.server.send({"jsonrpc": "2.0", "id": question["id"], "result": answer})
    result = lab.server.reply_to(call)["result"]
    assert mentions(result, "user_declined") == result["isError"] == (not agreed)
    assert len(lab.remote.writes) == agreed


def test_consent_is_for_those_rows_and_for_once(start, brapi_remote):
    remote = brapi_remote()
    env = DROP_IN | WRITES | {"BRAPI_LAB_BASE_URL": remote.url}
    server = start("brapi", revision=MODERN, capabilities=FORMS, env=env)
    asked = server.result("tools/call", name=TOOL, arguments=APPLY)
    (key,) = asked["inputRequests"]
    yes = {"name": TOOL, "requestState": asked["requestState"], "inputResponses": {key: YES}}
    changed = server.request("tools/call", arguments=APPLY | {"observations": [OTHER]}, **yes)
    assert mentions(changed, "invalid_request_state") and remote.writes == []
    assert not server.result("tools/call", arguments=APPLY, **yes)["isError"]
    assert mentions(server.request("tools/call", arguments=APPLY, **yes), "invalid_request_state")
    assert len(remote.writes) == 1


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("client", ["v1", "v2-legacy", "v2-modern"])
def test_the_official_clients_give_and_withhold_consent(listen, brapi_remote, client, transport):
    remote = brapi_remote()
    env = WRITES | {"BRAPI_LAB_BASE_URL": remote.url}
    if transport == "http":
        target = listen(LABPORT, "brapi", **OVER_HTTP | env).url
    else:
        settings = [f"{name}={value}" for name, value in (DROP_IN | env).items()]
        target = ["env", *settings, str(LABPORT), "brapi"]
    calls = [
        {"name": TOOL, "arguments": APPLY | {"observations": [OTHER]}, "confirm": False},
        {"name": TOOL, "arguments": APPLY, "confirm": True},
    ]
    said = official_client(client, target, calls)
    declined, agreed = (result["structuredContent"] for result in said["results"])
    assert declined["error"]["data"]["reason"] == "user_declined"
    assert (agreed["result"]["outcome"], len(said["questions"])) == ("stored", 2)
    assert [[one["value"] for one in write.json] for write in remote.writes] == [["95"]]
    assert said["revision"] == (MODERN if client == "v2-modern" else LEGACY)


def test_writing_needs_its_scope(listen, brapi_remote):
    remote = brapi_remote()
    server = listen(
        LABPORT, "brapi", BRAPI_LAB_BASE_URL=remote.url, **OVER_HTTP | WRITES | JWT_MODE
    )
    reader = server.client(token=token_of())
    reader.call("brapi_find_studies", alias="lab")
    answer = reader.request("tools/call", name=TOOL, arguments=APPLY | {"force": True})
    assert answer.refusal == (403, "insufficient_scope") and remote.writes == []
    author = server.client(token=token_of(scope="brapi:write:observations"))
    assert author.call(TOOL, **APPLY, force=True)["result"]["outcome"] == "stored"


def test_a_variable_that_the_server_lacks_stops_the_write(writer):
    lab, rows = writer(), [NEW, row(variable="unheard-of")]
    assert warned(submit(lab, *rows), "cannot be applied", "from 0: 1.", "unheard-of")
    refused(lab, "invalid_observations", *rows)
