"""Writing to a Breedbase, which acknowledges some writes that it skips or puts elsewhere."""

import json
import threading

import pytest
from brapi_fixtures import WRITES, mentions, warned
from brapi_server import html
from breedbase import Database, Defects
from breedbase_fixtures import recordings

WITH_AND_WITHOUT = pytest.mark.parametrize(
    "defects", [Defects(), Defects.none()], ids=["defects", "none"]
)
JULY = "2024-07-01T09:00:00"


class Field:
    """A study of plots, whose first has a height of 240 and a rot count of 0."""

    def __init__(self, breedbase, plots=3, env=None, **options):
        self.db = db = Database()
        self.study, line = db.add_study("field"), db.add_germplasm("A")
        self.plots = [db.add_plot(self.study, line) for _ in range(plots)]
        self.height, self.rot = db.add_variable("height"), db.add_variable("rot")
        self.tall = db.observe(self.plots[0], self.height, "240", JULY)
        self.zero = db.observe(self.plots[0], self.rot, "0", JULY)
        self.lab = breedbase(db, env=WRITES | (env or {}), **options)
        self.remote = self.lab.remote

    def row(self, plot, variable, value, time=None, **more):
        ids = {"observationUnitDbId": self.plots[plot].id, "observationVariableDbId": variable.id}
        return ids | {"value": value} | ({"observationTimeStamp": time} if time else {}) | more

    def arguments(self, rows):
        return {"studyDbId": self.study.id, "observations": rows, "force": True}

    def preview(self, *rows):
        return self.lab.call("submit_observations", **self.arguments(rows))["result"]

    def apply(self, *rows):
        return self.lab.call("submit_observations", mode="apply", **self.arguments(rows))["result"]

    def refuses(self, *rows):
        arguments = self.arguments(rows) | {"mode": "apply"}
        message = self.lab.fails("invalid_observations", "submit_observations", **arguments)
        assert self.remote.writes == []
        return message

    def values(self, variable):
        return [one.value for one in self.db.observations.values() if one.variable is variable]


@WITH_AND_WITHOUT
def test_a_filled_cell_is_named_even_if_it_holds_a_zero(breedbase, defects):
    field = Field(breedbase, defects=defects)
    for old in (field.tall, field.zero):
        for time in (None, JULY + "Z"):
            assert old.id in field.refuses(field.row(0, old.variable, "24", time))


@WITH_AND_WITHOUT
def test_a_second_scoring_is_stored_only_if_the_server_kept_it(breedbase, defects):
    field = Field(breedbase, defects=defects)
    second = field.row(0, field.height, "250", "2024-08-01T09:00:00Z")
    assert field.preview(second)["perRowWarnings"][0]["observationDbId"] == field.tall.id
    result = field.apply(second)
    expected = (
        ("not_stored", ["240"]) if defects.filled_cell_skipped else ("stored", ["240", "250"])
    )
    assert (result["outcome"], field.values(field.height)) == expected


def test_a_trait_that_may_repeat_takes_a_second_scoring(breedbase):
    field = Field(breedbase)
    field.rot.repeated = True
    later = "2024-08-01T09:00:00Z"
    result = field.apply(
        field.row(0, field.height, "9", later), field.row(0, field.rot, "0", later)
    )
    assert (result["outcome"], field.values(field.rot)) == ("partial", ["0", "0"])
    assert result["rowsByOutcome"] == {"not_stored": "0", "stored": "1"}


@WITH_AND_WITHOUT
def test_a_correction_keeps_its_time_and_collector(breedbase, defects):
    field = Field(breedbase, defects=defects)
    result = field.apply(
        field.row(0, field.height, "0", observationDbId=field.tall.id),
        field.row(0, field.rot, "4", observationDbId=field.zero.id),
    )
    assert result["outcome"] == "stored"
    found = [(one.value, one.collected, one.collector) for one in (field.tall, field.zero)]
    assert found == [("0", JULY, "field_team"), ("4", JULY, "field_team")]


@WITH_AND_WITHOUT
def test_a_time_keeps_its_instant(breedbase, defects):
    field = Field(breedbase, defects=defects)
    row = field.row(1, field.rot, "0", "2024-07-01T10:00:00+02:00")
    result = field.apply(row)
    assert (result["outcome"], result["perRowWarnings"]) == ("stored", []) and warned(result, "UTC")
    assert field.plots[1].observations[0].collected == "2024-07-01T08:00:00"
    assert field.apply(row)["alreadyStoredCount"] == 1 and len(field.remote.writes) == 1


@WITH_AND_WITHOUT
def test_a_change_of_the_time_alone_is_stored_only_if_the_server_made_it(breedbase, defects):
    field, later = Field(breedbase, defects=defects), "2024-07-20T09:00:00"
    result = field.apply(field.row(0, field.height, "240", later, observationDbId=field.tall.id))
    expected = ("not_stored", JULY) if defects.put_skips_same_value else ("stored", later)
    assert (result["outcome"], field.tall.collected) == expected


def test_a_change_that_could_hit_another_observation_is_refused(breedbase):
    field = Field(breedbase)
    assert "moved" in field.refuses(field.row(1, field.rot, "1", observationDbId=field.zero.id))
    field.db.observe(field.plots[0], field.height, "250", "2024-08-01T09:00:00")
    change = field.row(0, field.height, "24", observationDbId=field.tall.id)
    assert "one of several" in field.refuses(change)


def test_a_change_that_comes_back_with_another_id_stops_the_upload(breedbase):
    field = Field(breedbase)
    field.height.repeated = True  # Breedbase then adds a copy, in place of a change.
    other = field.db.observe(field.plots[1], field.height, "250", JULY)
    result = field.apply(
        field.row(0, field.height, "24", observationDbId=field.tall.id),
        field.row(1, field.height, "25", observationDbId=other.id),
    )
    copy = field.plots[0].observations[-1]
    assert result["rowsByOutcome"] == {"unknown": "0", "not_sent": "1"}
    assert result["perRowWarnings"][0]["observationDbId"] == copy.id and warned(result, copy.id)
    assert field.values(field.height) == ["240", "250", "24"]


def test_several_categories_are_stored_where_the_scale_takes_them(breedbase):
    field = Field(breedbase)
    flaws = field.db.add_variable("flaws", data_type="Multicat", categories=["Crack", "Rot"])
    colour = field.db.add_variable("colour", data_type="Nominal", categories=["1=white", "3=red"])
    assert "1 (white)" in field.refuses(field.row(0, colour, "1:3"))
    result = field.apply(field.row(0, flaws, "Crack:Rot"), field.row(0, colour, "3.0"))
    assert result["outcome"] == "stored"
    assert (field.values(flaws), field.values(colour)) == (["Crack:Rot"], ["3"])


@pytest.mark.parametrize(
    ("answer", "fault", "stored"),
    [
        (None, {}, 250),
        (None, {"stored": True}, 500),
        (None, {"stall": True, "stored": True}, 500),
        (html(500, "Error"), {"rows": 7}, 257),
        (html(400, "Refused"), {"rows": 7}, 257),
    ],
    ids=["lost", "reply-lost", "timeout", "500", "400"],
)
def test_an_upload_that_is_cut_off_says_what_is_stored_and_can_be_run_again(
    breedbase, answer, fault, stored
):
    env = {"BRAPI_REQUEST_TIMEOUT_MS": "3000"} if "stall" in fault else None
    field = Field(breedbase, plots=520, env=env)
    count = field.db.add_variable("count")
    rows = [field.row(plot, count, str(plot % 3)) for plot in range(520)]
    field.remote.fail("/observations", answer, method="POST", after=1, times=1, **fault)
    cut = field.apply(*rows)
    assert (cut["outcome"], len(field.values(count))) == ("partial", stored)
    assert cut["rowsByOutcome"]["stored"] == f"0-{stored - 1}" and warned(cut, f"0-{stored - 1}")
    assert cut["rowsByOutcome"]["not_sent"] == "500-519"
    again = field.apply(*rows)
    assert (again["outcome"], again["sentCount"]) == ("stored", 520 - stored)
    assert field.values(count) == [row["value"] for row in rows]


def test_a_call_made_again_after_a_cancellation_stores_nothing_twice(breedbase):
    field = Field(breedbase, plots=300, filled_cell_skipped=False)
    count = field.db.add_variable("count")
    rows = [field.row(plot, count, "1") for plot in range(300)]
    arrived, answer, answering = threading.Event(), threading.Event(), field.remote.answer

    def slow_to_store(request):
        if (request.method, request.path) == ("POST", "/observations"):
            arrived.set()
            assert answer.wait(60)
        return answering(request)

    field.remote.answer = slow_to_store
    server = field.lab.server
    arguments = field.arguments(rows) | {"alias": "lab", "mode": "apply"}
    first = server.begin("tools/call", name="brapi_submit_observations", arguments=arguments)
    assert arrived.wait(60)
    cancel = {"method": "notifications/cancelled", "params": {"requestId": first}}
    server.send({"jsonrpc": "2.0"} | cancel)
    second = server.begin("tools/call", name="brapi_submit_observations", arguments=arguments)
    server.result("ping")
    answer.set()
    result = server.reply_to(second)["result"]["structuredContent"]["result"]
    assert (result["alreadyStoredCount"], result["sentCount"]) == (250, 50)
    assert len(field.values(count)) == 300


def test_the_recorded_writes_are_made_or_refused_and_harm_nothing(breedbase, recorded_db):
    exchanges = json.loads((recordings() / "exchanges.json").read_text())
    truth = json.loads((recordings() / "truth.json").read_text())
    lab, outcomes = breedbase(recorded_db, env=WRITES), {}
    for number, exchange in list(enumerate(exchanges))[103:]:
        body, key = exchange["body"], exchange["path"].removeprefix("/observations").strip("/")
        if exchange["method"] == "PUT":
            by_id = {key: body} if key else body
            body = [row | {"observationDbId": one} for one, row in by_id.items()]
        if body:
            arguments = {"studyDbId": "1010", "mode": "apply", "force": True}
            said = lab.call_raw("submit_observations", observations=body, **arguments)
            refused = said["isError"] and mentions(said, "invalid_observations")
            outcome = "refused" if refused else said["structuredContent"]["result"]["outcome"]
            outcomes.setdefault(outcome, []).append(number)
    assert outcomes == {
        "stored": [103, 105, 107, 117, 119, 125, 127, 129],
        "refused": [109, 113, 115, 121],
        "not_stored": [111, 123],
    }

    def by_cell(rows):
        cells = {(one["observationUnitDbId"], one["observationVariableDbId"]): one for one in rows}
        return {cell: one | {"observationDbId": None} for cell, one in cells.items()}

    before = by_cell(truth["observations"])
    expected = before | by_cell(truth["changedByTheWrites"])
    # labport does none of the recorded harm: a move, erased fields, a shifted time.
    expected["101013", "5001"] = before["101013", "5001"]
    expected["101011", "5001"] = before["101011", "5001"] | {"value": "55"}
    expected["101022", "5001"]["collector"] = "field_team"
    expected["101020", "5003"]["collected"] = "2023-08-01T08:00:00"
    rows = recorded_db.observation_rows()
    assert by_cell(rows) == expected and len(rows) == len(expected)
