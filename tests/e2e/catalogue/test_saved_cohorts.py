"""Cohorts that are saved, combined, and read as tables."""

import json
import random
import socket

import donors
import naive_sqon
import pytest
from catalogue_fixtures import PATIENT
from donors import DOCUMENTS, EVERYTHING, group, leaf
from harness import LABPORT, SHARED, run, within_budget
from http_harness import FORMS, JWT_MODE, token_of

PATIENTS = [
    {"id": "p1", "sex": "F", "calls": [{"gene": "TP53", "vaf": 10}, {"gene": "KRAS", "vaf": 90}]},
    {"id": "p2", "sex": "M", "calls": [{"gene": "TP53", "vaf": 85}]},
    {"id": "p3", "sex": "F", "calls": [{"gene": "KRAS", "vaf": 20}]},
    {"id": "p4", "sex": None, "calls": []},
]
WOMEN, MEN = leaf("in", "sex", ["F"]), leaf("in", "sex", ["M"])
TP53, KRAS = (leaf("in", "calls.gene", [gene]) for gene in ("TP53", "KRAS"))
HIGH = leaf("gte", "calls.vaf", 80)


class Clinic:
    """The catalogues `c` and `other`, and a project that all its processes share."""

    def __init__(self, folder, start):
        self.folder, self.start = folder, start
        self.write(PATIENTS)
        self.flags = [f"--catalogue={id}={folder}/patients.jsonl" for id in ("c", "other")]
        self.flags += ["--project", folder / "project"]

    def write(self, patients):
        (self.folder / "patients.jsonl").write_text("".join(json.dumps(p) + "\n" for p in patients))

    def serve(self, **cohorts):
        server = self.start("serve", *self.flags)
        for name, sqon in cohorts.items():
            save(server, name, sqon)
        return server


@pytest.fixture
def clinic(tmp_path, start):
    return Clinic(tmp_path, start)


def save(server, name, sqon, id="c", **more):
    return server.call("save_cohort", catalogueId=id, name=name, sqon=sqon, **more)


def cohorts(server):
    return {one["name"]: one for one in server.call("list_catalogues")["cohorts"]}


def build(server, combination, *clauses, id="c", **more):
    clauses = [{"cohort": one} if isinstance(one, str) else one for one in clauses]
    return server.call(
        "build_sqon", catalogueId=id, combination=combination, clauses=clauses, **more
    )


def combined(server, *args, id="c", key="id", **more):
    sqon = build(server, *args, id=id, **more)["sqon"]
    found = server.call("execute_query", catalogueId=id, sqon=sqon, fields=[key], first=1000)
    return {hit[key] for hit in found["hits"]}


def refused_clause(server, clause, id="c"):
    arguments = {"catalogueId": id, "combination": "and", "clauses": [clause]}
    return server.fails("invalid_clauses", "build_sqon", **arguments)


def ids_in(server, table):
    result = server.call("dataframe_query", sql=f'SELECT id FROM "{table}" ORDER BY id')
    return [row["id"] for row in result["rows"]], result.get("warnings", [])


def test_a_cohort_is_kept_for_later_processes(clinic):
    first = clinic.serve()
    assert cohorts(first) == {}
    assert not (clinic.folder / "project").exists()
    saved = save(first, "Женщины 'A'", WOMEN, note="For the grant")["cohort"]
    wanted = {"catalogueId": "c", "count": 2, "summary": 'Sex is "F"', "note": "For the grant"}
    assert wanted.items() <= saved.items()
    later = clinic.serve()
    assert cohorts(later) == {"Женщины 'A'": saved}
    assert combined(later, "and", "Женщины 'a'") == {"p1", "p3"}
    assert ids_in(later, "Женщины 'A'") == (["p1", "p3"], [])


def test_only_replace_overwrites_and_only_drop_deletes(clinic):
    server, other = clinic.serve(A=WOMEN), clinic.serve()
    assert ids_in(server, "A")[0] == ["p1", "p3"]
    other.fails("already_saved", "save_cohort", catalogueId="c", name="a", sqon=MEN)
    other.fails("invalid_arguments", "save_cohort", catalogueId="c", name="A", replace=True)
    other.fails("invalid_arguments", "save_cohort", catalogueId="c", name="A", sqon=MEN, drop=True)
    other.fails("unknown_cohort", "save_cohort", catalogueId="other", name="A", drop=True)
    bad = {"sqon": leaf("in", "gender", ["F"]), "replace": True}
    other.fails("invalid_sqon", "save_cohort", catalogueId="c", name="A", **bad)
    assert ids_in(server, "A")[0] == ["p1", "p3"]

    save(other, "A", TP53, replace=True)  # Of the same size.
    assert ids_in(server, "A") == (["p1", "p2"], [])
    assert other.call("save_cohort", catalogueId="c", name="a", drop=True) == {"dropped": True}
    assert cohorts(server) == {}
    assert server.call_raw("dataframe_query", sql="FROM A")["isError"]
    other.fails("unknown_cohort", "save_cohort", catalogueId="c", name="A", drop=True)


@pytest.mark.parametrize("name", ["Other", " a", "a\nb", "HER2+/ER-", "Duckdb_tables", "x" * 101])
def test_a_name_that_would_mislead_is_refused(clinic, name):
    clinic.serve().fails("invalid_arguments", "save_cohort", catalogueId="c", name=name, sqon=MEN)


def test_a_table_that_hides_a_cohort_says_so(clinic):
    server = clinic.serve(women=WOMEN, later=WOMEN)
    server.call("load_catalogue", catalogueId="c", sqon=MEN, name="women")
    ids, [warning] = ids_in(server, "women")
    assert ids == ["p2"] and "hides the saved cohort" in warning
    server.call("dataframe_save", dataframe="women", name="men")
    server.fails("invalid_arguments", "save_cohort", catalogueId="c", name="men", sqon=MEN)

    clinic.flags.append(f"--catalogue=later={clinic.folder}/patients.jsonl")
    ids, [warning] = ids_in(clinic.serve(), "later")
    assert len(ids) == 4 and "hides the saved cohort" in warning


def test_two_cohorts_under_and_are_the_documents_in_both(clinic):
    bound = group("and", TP53, HIGH, pivot="calls")
    server = clinic.serve(women=WOMEN, men=MEN, tp53=TP53, kras=KRAS, high=HIGH, bound=bound)
    # As plain clauses, the first pair would mean "either", and the second would be refused.
    assert combined(server, "and", "women", "men") == set()
    assert combined(server, "and", "tp53", "kras") == {"p1"}
    men = {"fieldName": "sex", "operator": "in", "value": "M"}
    assert combined(server, "and", "women", men) == combined(server, "and", men, "women") == set()
    assert combined(server, "and", "women", existingSqon=MEN) == set()
    assert combined(server, "and", "tp53", "high") == {"p1", "p2"}
    assert combined(server, "or", "bound", "bound") == {"p2"}
    assert combined(server, "and", "kras", existingSqon=bound) == set()
    assert combined(server, "and", {"cohort": "women", "negate": True}) == {"p2", "p4"}
    same = {"combination": "and", "clauses": [{"cohort": "tp53"}, {"cohort": "high"}]}
    assert "whole documents" in refused_clause(server, same | {"sameElement": True})


def test_a_cohort_must_exist_and_be_of_the_catalogue(clinic):
    server = clinic.serve(women=WOMEN)
    assert "is of the catalogue c" in refused_clause(server, {"cohort": "women"}, id="other")
    assert 'Did you mean "women"' in refused_clause(server, {"cohort": "woman"})
    assert "value" in refused_clause(server, {"cohort": "women", "value": "F"})

    clinic.flags.pop(0)
    without = clinic.serve()
    assert cohorts(without) == {}
    assert "saved cohort" in without.fails("unknown_catalogue", "dataframe_query", sql="FROM women")


def test_random_combinations_are_those_of_sets(start, sources_of):
    server = start("serve", *sources_of("embedded"))
    rng = random.Random(15)
    everyone = {document["code"] for document in DOCUMENTS}
    members = {}
    for name in map(str, range(40)):
        sqon = donors.random_sqon(rng)
        members[name] = {document["code"] for document in naive_sqon.matching(sqon)}
        assert save(server, name, sqon, id="donors")["cohort"]["count"] == len(members[name])

    def combination(depth):
        op = rng.choice(["and", "or"])
        clauses, sets = zip(*(clause(depth) for _ in range(rng.randint(1, 3))), strict=True)
        return op, clauses, (set.intersection if op == "and" else set.union)(*sets)

    def clause(depth):
        name = rng.choice(list(members))
        made, codes = {"cohort": name}, members[name]
        if depth and rng.random() < 0.3:
            op, clauses, codes = combination(depth - 1)
            made = {"combination": op, "clauses": clauses}
        return (made | {"negate": True}, everyone - codes) if rng.random() < 0.3 else (made, codes)

    telling = 0
    for _ in range(200):
        op, clauses, wanted = combination(2)
        assert combined(server, op, *clauses, id="donors", key="code") == wanted, clauses
        telling += 0 < len(wanted) < len(everyone)
    assert telling > 100


def test_a_count_that_has_changed_is_reported_wherever_the_cohort_is_used(clinic):
    server = clinic.serve(women=WOMEN, men=MEN)
    assert ids_in(server, "women") == (["p1", "p3"], [])
    clinic.write([*PATIENTS, {"id": "p5", "sex": "F"}])
    listed = server.call("list_catalogues")
    counts = [(one["count"], one.get("currentCount")) for one in listed["cohorts"]]
    assert counts == [(1, None), (2, 3)]
    [note] = listed["notes"]
    assert '"women"' in note and "from 2" in note and "to 3" in note
    assert build(server, "or", "women", "men")["notes"] == [note]
    assert ids_in(server, "women") == (["p1", "p3", "p5"], [note])

    save(server, "women", WOMEN, replace=True)
    assert ids_in(server, "women") == (["p1", "p3", "p5"], [])
    assert "notes" not in server.call("list_catalogues")


def test_other_members_are_reported_though_the_count_is_the_same(clinic):
    server = clinic.serve(women=WOMEN, tp53=TP53)
    clinic.write(PATIENTS[::-1])
    assert ids_in(server, "women") == (["p1", "p3"], [])
    assert "notes" not in server.call("list_catalogues")

    clinic.write([*PATIENTS[:2], PATIENTS[2] | {"sex": None}, PATIENTS[3] | {"sex": "F"}])
    for process in (server, clinic.serve()):
        [note] = process.call("list_catalogues")["notes"]
        assert '"women"' in note and "still 2, but its members" in note
        assert build(process, "or", "women", "tp53")["notes"] == [note]
        assert ids_in(process, "women") == (["p1", "p4"], [note])

    save(server, "women", WOMEN, replace=True)
    assert ids_in(server, "women") == (["p1", "p4"], [])


def test_a_cohort_that_no_longer_fits_says_so(clinic):
    server = clinic.serve(women=WOMEN)
    clinic.write([{"id": "p1", "gender": "F"}])
    listed = server.call("list_catalogues")
    assert listed["cohorts"][0]["count"] == 2
    assert "not checked again" in listed["notes"][0]
    assert 'no field "sex"' in refused_clause(server, {"cohort": "women"})
    assert '"women"' in server.fails("invalid_sqon", "dataframe_query", sql="FROM women")


def test_a_damaged_project_leaves_the_catalogues_usable(clinic):
    clinic.serve(women=WOMEN).close()
    [database] = (clinic.folder / "project").glob("*.sqlite")
    database.write_bytes(b"x" * 8192)
    server = clinic.serve()
    listed = server.call("list_catalogues")
    assert listed["catalogues"]["c"]["status"] == "available"
    assert "saved cohorts" in listed["notes"][0]
    assert len(ids_in(server, "c")[0]) == 4
    server.fails("project_damaged", "dataframe_query", sql="FROM women")
    server.fails("project_damaged", "save_cohort", catalogueId="c", name="men", sqon=MEN)


def test_many_cohorts_come_in_pages(clinic):
    server = clinic.serve()
    names = [f"cohort {n:02}" for n in range(60)]
    for name in names:
        save(server, name, EVERYTHING, note="é" * 1000)
    seen, offset = [], 0
    while offset is not None:
        page = within_budget(server.call_raw("list_catalogues", offset=offset))
        seen += [one["name"] for one in page["cohorts"]]
        offset = page.get("nextOffset")
    assert seen == names


def test_each_signed_in_user_has_their_own_and_strangers_none(clinic, listen):
    clinic.serve(local=MEN)
    command = (LABPORT, "serve", "--http", "0", *clinic.flags)
    guarded = listen(*command, **JWT_MODE)
    ann, bob = (guarded.client(token=token_of(sub=user)) for user in ("ann", "bob"))
    save(ann, "mine", WOMEN)
    assert cohorts(bob) == {}
    assert "no saved cohort" in refused_clause(bob, {"cohort": "mine"})
    save(bob, "mine", TP53)
    again = guarded.client(token=token_of(sub="ann"))
    assert (ids_in(again, "mine")[0], ids_in(bob, "mine")[0]) == (["p1", "p3"], ["p1", "p2"])

    stranger = listen(*command).client()
    assert cohorts(stranger) == {}
    assert "no saved cohort" in refused_clause(stranger, {"cohort": "local"})
    stranger.fails("missing_table", "dataframe_query", sql="FROM local")
    stranger.fails("sign_in_to_save", "save_cohort", catalogueId="c", name="x", sqon=MEN)
    stranger.fails("sign_in_to_save", "save_cohort", catalogueId="c", name="local", drop=True)


def test_the_drop_in_command_knows_no_cohorts(clinic, start):
    server = start("arranger", clinic.flags[0], env={"MCP_TRANSPORT_TYPE": "stdio"})
    assert "save_cohort" not in server.tools
    assert "cohorts" not in server.call("list_catalogues")
    assert "not a key" in refused_clause(server, {"cohort": "women"})


def test_two_cohorts_give_the_survival_that_r_gives(start, recorded, folders):
    server = start("serve", f"--catalogue=c={folders['laml']}")
    save(server, "mutated", leaf("in", "mutations.gene", ["DNMT3A"]))
    save(server, "wild_type", build(server, "and", {"cohort": "mutated", "negate": True})["sqon"])
    sql = " UNION ALL ".join(
        f"SELECT case_id, '{name}' AS cohort, clinical.* FROM {name}"
        for name in ("mutated", "wild_type")
    )
    columns = {"time": "days_to_last_followup", "event": "deceased", "group": "cohort"}
    ours = server.call("analyze_survival", sql=sql, **columns)
    theirs = json.loads((SHARED / "data/statistics/survival/laml-dnmt3a.json").read_text())
    assert ours["log_rank"] == pytest.approx(theirs["log_rank"], rel=1e-8)
    assert [one["n"] for one in ours["groups"]] == [one["n"] for one in theirs["groups"]]


def test_the_lineage_of_a_table_has_the_filter_itself(clinic):
    server = clinic.serve(women=WOMEN)
    server.call("dataframe_query", sql="SELECT id FROM women", registerAs="ids")
    [table] = server.call("dataframe_describe", dataframe="ids")["tables"]
    first = table["lineage"][0]
    assert (first["dataframe"], first["tool"]) == ("women", "load_catalogue")
    assert first["arguments"] == {"catalogueId": "c", "sqon": WOMEN}


@pytest.mark.parametrize("name", ["women", "Women (any age)"])
def test_a_recipe_replays_a_cohort_without_its_project(clinic, name):
    clinic.flags += ["--output-dir", clinic.folder]
    server = clinic.serve(**{name: WOMEN})
    server.call("dataframe_query", sql=f'SELECT id FROM "{name}"', registerAs="ids")
    recipe = server.call("dataframe_export", dataframe="ids", format="recipe")["path"]
    done = run("replay", recipe, clinic.flags[0])
    assert done.returncode == 0, done.stdout + done.stderr

    save(server, name, MEN, replace=True)
    assert run("replay", recipe, *clinic.flags[:4]).returncode == 0
    clinic.write(PATIENTS[1:])
    done = run("replay", recipe, clinic.flags[0])
    assert done.returncode == 1 and "patients.jsonl" in done.stdout + done.stderr


def test_arranger_is_not_asked_for_a_count_without_confirmation(start, arranger, tmp_path):
    flags = ("serve", "--arranger", arranger, "--project", tmp_path)
    save(start(*flags, env=PATIENT), "all", EVERYTHING, id="donors")
    server = start(*flags, env=PATIENT, capabilities=FORMS)
    for result in (server.call("list_catalogues"), build(server, "and", "all", id="donors")):
        assert "not checked again" in result["notes"][0]


def test_a_saved_copy_never_takes_the_name_of_arranger_s_catalogue(start, arranger, tmp_path):
    server = start("serve", "--arranger", arranger, "--project", tmp_path, env=PATIENT)
    assert "`name`" in server.fails("register_as_clash", "dataframe_save", dataframe="donors")
    server.call("load_catalogue", catalogueId="donors", name="today")
    server.fails("register_as_clash", "dataframe_save", dataframe="today", name="Donors")
    server.call("dataframe_save", dataframe="today")


def test_no_table_silently_stands_for_arranger_s_catalogue(start, arranger, tmp_path):
    done = run("sql", "SELECT 1 AS n", "--save", "donors", "--project", tmp_path)
    assert done.returncode == 0, done.stderr
    server = start("serve", "--arranger", arranger, "--project", tmp_path, env=PATIENT)
    result = server.call("dataframe_query", sql="SELECT count(*)::INTEGER AS n FROM donors")
    assert result["rows"] == [{"n": len(DOCUMENTS)}]
    assert any("not the saved dataframe" in warning for warning in result["warnings"])
    server.call("dataframe_query", sql="SELECT 2 AS n", registerAs="donors")
    warnings = server.call("dataframe_query", sql="FROM donors")["warnings"]
    assert any("hides the catalogue" in warning for warning in warnings)


def test_a_saved_table_is_named_as_such_while_arranger_is_down(start, arranger, tmp_path):
    done = run("sql", "SELECT 1 AS n", "--save", "mine", "--project", tmp_path)
    assert done.returncode == 0, done.stderr

    def warnings(url, **env):
        server = start("serve", "--arranger", url, "--project", tmp_path, env=PATIENT | env)
        result = server.call("dataframe_query", sql="FROM mine")
        assert result["rows"] == [{"n": 1}]
        return result.get("warnings", [])

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{closed.getsockname()[1]}"
        [warning] = warnings(down)
        assert "saved table" in warning and "Arranger did not answer" in warning
        assert warnings(down, ARRANGER_CATALOGUES="donors") == []
    assert warnings(arranger) == []


def test_a_cohort_that_is_taken_for_a_saved_table_is_explained(clinic):
    server = clinic.serve(women=WOMEN)
    result = server.call("dataframe_drop", dataframe="women", saved=True)
    assert not result["dropped"] and "save_cohort" in result["notice"]
    assert "saved cohort" in run("sql", "FROM women", *clinic.flags[2:]).stderr


def test_a_cohort_on_any_back_end(served):
    sqon = leaf("in", "visits.kind", ["TP53"])
    wanted = sorted(document["code"] for document in naive_sqon.matching(sqon))
    saved = save(served, "kinds", sqon, id="donors")
    assert saved["cohort"]["count"] == len(wanted) and "noticed only" not in str(saved)
    assert "have changed" not in str(served.call("list_catalogues"))
    assert "currentCount" not in cohorts(served)["kinds"]
    assert sorted(combined(served, "and", "kinds", id="donors", key="code")) == wanted
    rows = served.call("dataframe_query", sql="SELECT code FROM kinds ORDER BY code")["rows"]
    assert [row["code"] for row in rows] == wanted
    served.call("save_cohort", catalogueId="donors", name="kinds", drop=True)
