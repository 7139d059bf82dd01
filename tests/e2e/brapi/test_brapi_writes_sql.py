"""Uploading the rows of a query, with plots and traits by name."""

import json
import signal
import subprocess
import time

import pytest
from brapi_fixtures import DROP_IN, QUICK, WRITES, Breeder, mentions, warned
from brapi_server import html
from breedbase import Database, Defects, generated
from breedbase_fixtures import SIGNED_IN
from harness import LABPORT, PATIENCE, environment, within_budget
from http_harness import FORMS, YES

TOOL = "submit_observations"
APPLY = {"mode": "apply", "force": True}


def values(*rows, columns="observationUnitName, observationVariableName, value"):
    return f"FROM (VALUES {', '.join(rows)}) t({columns})"


def submit(lab, sql, study="s1", **arguments):
    return lab.call(TOOL, studyDbId=study, sql=sql, **arguments)["result"]


def refused(lab, reason, sql, study="s1"):
    message = lab.fails(reason, TOOL, studyDbId=study, sql=sql, **APPLY)
    assert lab.remote.writes == []
    return message


def cells(db):
    return {
        (one.unit.name, one.variable.name): (one.value, one.collected)
        for one in db.observations.values()
    }


@pytest.fixture
def lab(breeder):
    return breeder(env=WRITES)


@pytest.fixture
def named():
    """A study of empty plots, on a server where some names are used twice."""
    db = Database()
    study, line = db.add_study("field", id="1"), db.add_germplasm("A")
    for name in ("Épi 1", "P2", "p2", "twin", "twin"):
        db.add_plot(study, line, name=name)
    db.add_plot(db.add_study("elsewhere"), line, name="far")
    for number, name in enumerate(["Height", "Yield", "Yield", "Flowering"], 5001):
        db.add_variable(name, id=str(number), data_type="Date" if number == 5004 else "Numerical")
    return db


def test_a_sheet_with_a_column_for_each_trait_is_uploaded_by_name(breedbase, named, tmp_path):
    (tmp_path / "scores.csv").write_text(
        "Plot name,Date,height,Yield|CO_334:0005003,note\n"
        "épi 1,2024-07-01,24.0,0,fine\nP2,2024-07-02,24.5,,lodged\n"
    )
    lab = breedbase(named, env=WRITES, flags=("--data", tmp_path))
    lab.server.call("load_table", file="scores.csv", name="sheet")
    sql = "UNPIVOT sheet ON height, COLUMNS('^Yield') INTO NAME variable VALUE value"
    preview = submit(lab, sql, "1")
    assert (preview["valid"], preview["ignoredColumns"], lab.remote.writes) == (3, ["note"], [])
    assert submit(lab, sql, "1", **APPLY)["outcome"] == "stored"
    assert cells(named) == {
        ("Épi 1", "Height"): ("24", "2024-07-01T00:00:00"),
        ("Épi 1", "Yield"): ("0", "2024-07-01T00:00:00"),
        ("P2", "Height"): ("24.5", "2024-07-02T00:00:00"),
    }
    assert named.unit("Épi 1").observations[1].variable.id == "5003"
    assert submit(lab, sql, "1", **APPLY)["alreadyStoredCount"] == 3


def test_a_loaded_trial_is_corrected_filled_in_and_uploaded_whole(breedbase):
    db = generated(studies=1, lines=4, traits=2, plants=1, scorings=2)
    study = db.study("synthetic_0")
    wrong = next(one for one in db.observations.values() if one.variable.name == "trait 0")
    empty = db.add_plot(study, db.line("Line 1"), name="late")
    lab, expected = breedbase(db, env=WRITES), db.observation_rows()
    lab.call("load_plots", studies=[study.id], name="plots")
    assert submit(lab, "FROM plots", study.id, **APPLY)["sentCount"] == 0
    sql = f"""SELECT * REPLACE (CASE WHEN observationDbId = '{wrong.id}' THEN '24'
        WHEN observationUnitName = 'late' AND variable LIKE 'trait 1%' THEN '0'
        ELSE value END AS value) FROM plots"""
    result = submit(lab, sql, study.id, **APPLY)
    assert (result["outcome"], result["sentCount"]) == ("stored", 2)
    next(row for row in expected if row["observationDbId"] == wrong.id)["value"] = "24"
    assert db.observation_rows()[:-1] == expected
    assert [(one.variable.name, one.value) for one in empty.observations] == [("trait 1", "0")]


def test_unknown_and_ambiguous_names_are_listed_and_nothing_is_written(breedbase, named):
    lab = breedbase(named, env=WRITES)
    sql = values(
        "('P2', 'Height', 1)",
        "('twin', 'Height', 1)",
        "('far', 'Height', 1)",
        "('p2', 'Height', 1)",
        "('P2', 'Yield', 1)",
        "('P2', 'Girth', 1)",
        "(NULL, 'Height', 1)",
    )
    message = refused(lab, "invalid_observations", sql, "1")
    assert "1-2, 4-6" in message
    for words in ('"twin" is ambiguous', '"far"', "Yield|CO_334:0005003", '"Girth"', "no unit"):
        assert words in message
    errors = [one["rowIndex"] for one in submit(lab, sql, "1")["perRowWarnings"] if one["invalid"]]
    assert errors == [1, 2, 4, 5, 6]


def test_typed_cells_are_sent_as_a_breeder_would_write_them(breedbase, named):
    lab = breedbase(named, env=WRITES)
    for plot, trait, value, when in [
        ("Épi 1", "Height", "24.0::DOUBLE", "TIMESTAMP '2024-07-01 09:30:00'"),
        ("P2", "Height", "0.1::FLOAT", "TIMESTAMPTZ '2024-07-01 09:30:00+02'"),
        ("p2", "Height", "0.50::DECIMAL(3, 2)", "NULL"),
        ("P2", "Flowering", "DATE '2024-06-03'", "NULL"),
        ("p2", "Flowering", "TIMESTAMP '2024-06-04'", "NULL"),
    ]:
        sql = values(f"('{plot}', '{trait}', {value}, {when})", columns="plot, trait, value, date")
        assert submit(lab, sql, "1", **APPLY)["outcome"] == "stored"
    assert list(cells(named).values()) == [
        ("24", "2024-07-01T09:30:00"),
        ("0.1", "2024-07-01T07:30:00"),
        ("0.5", None),
        ("2024-06-03", None),
        ("2024-06-04", None),
    ]


def test_a_null_is_a_plot_that_was_not_scored(lab):
    sql = values(
        "('Plot 3', 'Plant height', 95, NULL)",
        "('Plot 2', 'Kernel colour', NULL, NULL)",
        "('Plot 1', 'Grain yield', NULL, 'o1')",
        columns="plot, variable, value, observationDbId",
    )
    result = submit(lab, sql, **APPLY)
    assert (result["sentCount"], result["noValueCount"]) == (1, 2)
    assert [(one["rowIndex"], one["observationDbId"]) for one in result["perRowWarnings"]] == [
        (2, "o1")
    ]


def test_an_id_and_a_value_are_enough_for_a_change_in_the_drop_in_command(start, brapi_remote):
    remote = brapi_remote()
    lab = Breeder(start("brapi", env=DROP_IN | WRITES | {"BRAPI_LAB_BASE_URL": remote.url}), remote)
    result = submit(lab, "SELECT 'o1' AS observationDbId, 11 AS value", **APPLY)
    assert (result["outcome"], result["updated"][0]["previousValue"]) == ("stored", "10")
    assert remote.data.tables["observations"][0]["value"] == "11"


@pytest.mark.parametrize(
    ("sql", "reason", "words"),
    [
        ("SELECT 'Plot 3' AS plot, 95 AS height", "invalid_arguments", "UNPIVOT"),
        ("SELECT 'o1' observationDbId, 1 AS value, 2 AS value", "invalid_arguments", "value_2"),
        ("SELECT 'o1' observationDbId, 1 AS value LIMIT 0", "invalid_arguments", "no rows"),
        (
            "SELECT range observationDbId, 1 AS value FROM range(10000000000)",
            "invalid_arguments",
            "100000",
        ),
        ("SELECT 'o1' observationDbId, NULL AS value", "invalid_observations", "No row has"),
        ("SELECT 'o1' observationDbId, 1 / 0 AS value", "invalid_observations", "infinite"),
        ("SELECT 'o1' observationDbId, [1] AS value", "invalid_observations", "list"),
        ("SELECT 'o1' observationDbId, 1 AS value, 's2' studyDbId", "invalid_observations", "s2"),
        (
            "SELECT 'u3' observationUnitDbId, 'Plot 2' plot, 'Plant height' trait, 1 AS value",
            "invalid_observations",
            '"u2", not "u3"',
        ),
        (
            "SELECT 'Plot 3' plot, 'girth' observationVariableDbId, 1 AS value",
            "invalid_observations",
            "girth",
        ),
        (
            "SELECT 'Plot 3' plot, 'stature' trait, 1 AS value, '03/07/2023' observed_at",
            "invalid_observations",
            "ISO 8601",
        ),
        ("CREATE TABLE t AS SELECT 1 AS value", "sql_rejected", ""),
    ],
)
def test_a_query_that_cannot_be_uploaded_says_why(lab, sql, reason, words):
    assert words in refused(lab, reason, sql)


def test_rows_come_from_observations_or_from_sql(lab):
    row = {"observationUnitDbId": "u3", "observationVariableDbId": "height", "value": "1"}
    for arguments in ({}, {"observations": [row], "sql": "SELECT 1"}):
        assert "either" in lab.fails("invalid_arguments", TOOL, studyDbId="s1", **arguments)


def test_a_time_under_another_name_is_not_dropped_in_silence(lab):
    sql = "SELECT 'Plot 3' plot, 'stature' trait, 1 AS value, DATE '2023-07-03' scored_on"
    assert warned(submit(lab, sql), "scored_on", "observationTimeStamp")


def asked_about(lab, sql):
    arguments = {"alias": "lab", "studyDbId": "s1", "sql": sql, "mode": "apply"}
    call = lab.server.begin("tools/call", name=f"brapi_{TOOL}", arguments=arguments)
    return call, lab.server.receive()


def agree(lab, question):
    lab.server.send({"jsonrpc": "2.0", "id": question["id"], "result": YES})


def test_consent_does_not_cover_rows_that_change_while_the_user_is_asked(breeder):
    lab = breeder(env=WRITES, capabilities=FORMS)
    call, question = asked_about(lab, "SELECT 'o1' observationDbId, 11 AS value")
    assert '"Grain yield" of "Plot 1" from "10" to "11"' in question["params"]["message"]
    lab.remote.data.tables["observations"][0]["value"] = "15"
    agree(lab, question)
    question = lab.server.receive()
    assert 'from "15" to "11"' in question["params"]["message"] and lab.remote.writes == []
    agree(lab, question)
    assert not lab.server.reply_to(call)["result"]["isError"] and len(lab.remote.writes) == 1


def test_an_incomplete_source_is_named_in_the_result_and_the_question(breeder):
    lab = breeder(env=WRITES, capabilities=FORMS, page_cap=2)
    lab.remote.fail("/observations", html(500, "Error"), page=1)
    table = lab.call("find_observations", studies=["s1"], loadLimit=1)["dataframe"]["tableName"]
    lab.remote.faults.clear()
    sql = f"SELECT * REPLACE ('11' AS value) FROM {table} WHERE observationDbId = 'o1'"
    assert submit(lab, sql)["incomplete"] is True
    assert mentions(asked_about(lab, sql)[1], "incomplete table")


def test_thousands_of_rows_go_in_batches_and_the_result_keeps_to_its_budget(breedbase):
    db = generated(studies=1, lines=150, replicates=2, traits=1)
    for number in range(10):
        db.add_variable(f"new {number}")
    lab, study = breedbase(db, env=WRITES), db.study("synthetic_0")
    plots = ", ".join(f"'{unit.name}'" for unit in study.units)
    source = f"unnest([{plots}]) p(plot), range(10) r(n)"
    sql = f"SELECT plot, 'new ' || n AS trait, n AS value FROM {source}"
    for mode in ("preview", "apply"):
        said = lab.call_raw(TOOL, studyDbId=study.id, sql=sql, mode=mode, force=True)
        within_budget(said)
    result = said["structuredContent"]["result"]
    assert (result["outcome"], result["rowsByOutcome"]) == ("stored", {"stored": "0-2999"})
    assert max(len(write.json) for write in lab.remote.writes) == 250
    new = {one.id: one for one in db.observations.values() if one.variable.name.startswith("new")}
    assert len(new) == 3000 and all(one.variable.name == f"new {one.value}" for one in new.values())
    sql = "SELECT sum(observationDbId::INT)::VARCHAR AS ids FROM t WHERE outcome = 'stored'"
    assert lab.query(result["dataframe"], sql) == [{"ids": str(sum(map(int, new)))}]


def test_an_upload_that_is_interrupted_at_the_shell_says_what_is_stored(breedbase, tmp_path):
    db = generated(studies=1, lines=260, replicates=2, traits=1)
    study, remote = db.study("synthetic_0"), breedbase(db).remote
    db.add_variable("new")
    lines = [f"{unit.name},new,1" for unit in study.units]
    (tmp_path / "s.csv").write_text("\n".join(["plot,trait,value", *lines]))
    remote.stall("/observations", method="POST", after=1, rows=9)
    command = [LABPORT, "call", f"brapi_{TOOL}", "--json", "--brapi", f"lab={remote.url}"]
    command += ["--table", "s=s.csv", "alias=lab", f"studyDbId={study.id}", "sql=FROM s"]
    command += ["mode=apply", "force=true"]
    env, deadline = environment(QUICK | WRITES | SIGNED_IN), time.monotonic() + PATIENCE
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE) as process:
        while len(db.observations) < 520 + 259 and time.monotonic() < deadline:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=PATIENCE)[0])["result"]
    expected = {"stored": "0-258", "unknown": "259-499", "not_sent": "500-519"}
    assert (result["outcome"], result["rowsByOutcome"]) == ("partial", expected)


@pytest.mark.parametrize(
    "spelling", ["2024-07-31 09:00", "7/31/2024 9:00", "31/07/2024 09:00", "2024-07-31 00:00:00"]
)
def test_a_time_that_a_spreadsheet_cut_short_is_the_stored_one(
    breedbase, named, tmp_path, spelling
):
    stored = named.observe(
        named.unit("P2"), named.variable("Height"), "22.50", "2024-07-31T09:00:23"
    )
    (tmp_path / "scores.csv").write_text(
        f"observationDbId,plot,trait,date,value\n{stored.id},P2,Height,{spelling},22.5\n"
    )
    lab = breedbase(named, env=WRITES, flags=("--data", tmp_path), defects=Defects.none())
    lab.server.call("load_table", file="scores.csv", name="sheet")
    for sql in ("FROM sheet", "SELECT plot, trait, date, value FROM sheet"):
        assert submit(lab, sql, "1", **APPLY)["alreadyStoredCount"] == 1
    correction = "SELECT plot, trait, date, 24 AS value FROM sheet"
    assert stored.id in refused(lab, "invalid_observations", correction, "1")
    assert (
        submit(lab, "SELECT * REPLACE (24 AS value) FROM sheet", "1", **APPLY)["storedCount"] == 1
    )
    assert cells(named) == {("P2", "Height"): ("24", "2024-07-31T09:00:23")}


def test_scorings_that_are_seconds_or_hours_apart_stay_apart(breedbase, named):
    lab = breedbase(named, env=WRITES, defects=Defects.none())
    for plot, later in (("P2", "00:00:30"), ("p2", "06:00:00")):
        rows = [
            f"('{plot}', 'Height', 1, TIMESTAMP '2024-07-31 {one}')" for one in ("00:00", later)
        ]
        sql = values(*rows, columns="plot, trait, value, date")
        assert submit(lab, sql, "1", **APPLY)["storedCount"] == 2


def test_a_computed_value_is_sent_as_a_plain_decimal(breedbase, named):
    lab = breedbase(named, env=WRITES)
    sql = values("('P2', 'Height', 2.3::DOUBLE * 100)", "('p2', 'Height', 1e-5::DOUBLE)")
    assert submit(lab, sql, "1", **APPLY)["outcome"] == "stored"
    assert [value for value, _ in cells(named).values()] == ["230", "0.00001"]
