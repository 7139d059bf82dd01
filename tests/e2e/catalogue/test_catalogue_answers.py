"""Every back end gives the same, right answers."""

import json
import random

import donors
import naive_sqon
import pytest
from catalogue_fixtures import MANY, PATIENT, PUBLIC, RECORDED, alike
from donors import DOCUMENTS, EVERYTHING, group, leaf

RECORDING = json.loads((RECORDED / "recorded.json").read_text()) if PUBLIC else {"cases": []}


def ask(server, sqon, catalogue="donors", **arguments):
    return server.call("execute_query", catalogueId=catalogue, sqon=sqon, **arguments)


@pytest.mark.parametrize("case", RECORDING["cases"], ids=lambda case: case["id"])
def test_a_recorded_answer(served, case):
    arguments = case["arguments"]
    result = served.call_raw("execute_query", **arguments)
    wanted = case.get("intended", case)["answer"]
    unloadable = served.back_end == "arranger" and arguments["catalogueId"] == "synthetic-names"
    if "error" in wanted or unloadable:
        assert result["isError"]
        return
    assert not result["isError"], result
    ours = result["structuredContent"]
    if case["id"] == "r103":  # Its defect is recorded, with no intended answer.
        lines = (RECORDED / "synthetic-names" / "documents.jsonl").read_text().splitlines()
        infos = [json.loads(line).get("donor-info") or {} for line in lines]
        ages = [(hit["donor_info"] or {}).get("age_at_diagnosis") for hit in ours["hits"]]
        assert ages == [info.get("age-at-diagnosis") for info in infos[:3]]
        for bucket in ours["aggregations"]["donor_info__5yr_status"]["buckets"]:
            statuses = [info.get("5yr-status") or "__missing__" for info in infos]
            assert bucket["doc_count"] == statuses.count(bucket["key"])
        return
    if served.back_end == "arranger" and case["id"] in ("r076", "r077"):
        assert any("Arranger's stats for mutations__vaf" in note for note in ours["notes"])
        wanted = case["answer"]
    ids = [hit.get(RECORDING["idField"][arguments["catalogueId"]]) for hit in ours.get("hits", [])]
    ours["ids"] = ids if "sort" in arguments else sorted(ids)
    for aggregation in wanted.get("aggregations", {}).values():
        # Arranger orders nested buckets by a count that it does not show.
        aggregation.get("buckets", []).sort(
            key=lambda one: (one["key"] == "__missing__", -one["doc_count"], one["key"].encode())
        )
    for key, value in wanted.items():
        assert alike(ours[key], value), (key, ours[key], value)


@pytest.mark.parametrize("name", ["argo", "laml", "synthetic"])
def test_the_fields_are_those_that_arranger_lists(served, recorded, name):
    ours = served.call("get_catalogue_fields", catalogueId=name)
    theirs = recorded(f"introspection/{name}.json")
    for field in ours["fields"].values():
        del field["isArray"]
    if "byte" in theirs["operators"]:
        theirs["operators"]["byte"] = theirs["operators"]["long"]
    for key in ("catalogId", "description", "documentType", "fields", "operators", "meta"):
        assert ours[key] == theirs[key]


def test_random_queries_agree_with_a_naive_evaluator(served):
    rng = random.Random(5)
    telling = warned = 0
    for _ in range(500):
        query = donors.random_query(rng)
        wanted = naive_sqon.answer(query)
        ours = served.call("execute_query", catalogueId="donors", **query)
        for key, counted in ours.get("countedElements", {}).items():
            if "Arranger chose" in counted:
                assert served.back_end == "arranger"
                assert any(key in note and "Arranger" in note for note in ours["notes"])
                del ours["aggregations"][key], wanted["aggregations"][key]
                warned += 1
        for key, value in wanted.items():
            assert alike(ours[key], value), (json.dumps(query), ours[key], value)
        telling += 0 < wanted["total"] < len(DOCUMENTS)
    assert telling > 300
    assert warned < 60


def test_a_sqon_at_the_limits_runs(served):
    kinds = [leaf("some-not-in", "visits.kind", f"k{n}") for n in range(500)]
    ranges = [leaf("gt", "visits.doses.count", -5 - n) for n in range(499)]
    sqon = group(
        "and", leaf("not-in", "code", [f"D{n:03}" for n in range(50, 65_586)]), *kinds, *ranges
    )
    for level in range(31):
        sqon = group("or" if level % 2 == 0 else "and", sqon)
    counts = [naive_sqon.bag(one, "", "visits.doses.count") for one in DOCUMENTS[:50]]
    ours = ask(served, sqon, queryType="both", aggregationFields=["tags", "probes.tissue"])
    assert ours["total"] == sum(map(bool, counts)) > 0

    wide = group("and", *kinds, *ranges, *kinds[:2])
    for past in (group("and", sqon), wide, leaf("in", "code", [1] * 65_537)):
        served.fails("sqon_too_large", "execute_query", catalogueId="donors", sqon=past)


@pytest.mark.parametrize("op", ["between", "not-in"])
def test_a_thousand_leaves_that_cannot_merge(served, op):
    spans = [leaf(op, "visits.vaf", [n / 4, n / 4 + 0.1]) for n in range(1000)]
    query = donors.random_query(random.Random(1))
    query |= {
        "sqon": group("or" if op == "between" else "and", *spans),
        "aggregationFields": ["visits.kind"],
    }
    result = served.call_raw("execute_query", catalogueId="donors", **query)["structuredContent"]
    if (served.back_end, op) == ("arranger", "not-in"):  # Its cluster makes two clauses of each.
        assert "max_clause_count" in result["error"]["message"]
    else:
        assert all(alike(result[key], value) for key, value in naive_sqon.answer(query).items())


def test_a_long_list_of_dates(served):
    days = [
        f"{year}-06-15" for year in range(1000, 2500 if served.back_end != "arranger" else 1100)
    ]
    sqon = leaf("in", "visits.day", [*days, "1969-12-31"])
    assert ask(served, sqon)["total"] == len(naive_sqon.matching(sqon)) > 0


@pytest.mark.parametrize("field", ["code", "probes.tissue"])
def test_buckets_are_cut_and_say_so(served, field):
    key = field.replace(".", "__")
    arguments = {"queryType": "aggregations", "aggregationFields": [key], "bucketLimit": 1200}
    ours = ask(served, EVERYTHING, "many", **arguments)
    facet = ours["aggregations"][key]
    assert (facet["bucket_count"], len(facet["buckets"]), facet["truncated"]) == (MANY, 1200, True)
    first = sorted(map(str, range(MANY)))[:1200]
    assert [bucket["key"][1:] for bucket in facet["buckets"]] == first
    assert f"first 1200 of {MANY}" in ours["notes"][0]
    assert "total" not in ours


def test_the_drop_in_gives_a_thousand_buckets_whatever_their_size(start, arranger):
    variables = {
        "ARRANGER_BASE_URL": arranger,
        "ARRANGER_CATALOGUES": "many",
        "MCP_TRANSPORT_TYPE": "stdio",
    }
    server = start("arranger", env=variables | PATIENT)
    ours = ask(server, EVERYTHING, "many", queryType="aggregations", aggregationFields=["code"])
    assert len(ours["aggregations"]["code"]["buckets"]) == 1000


def test_a_cohort_past_the_window_loads_whole(served):
    sqon = leaf("gte", "scores", 20_000)
    loaded = served.call(
        "load_catalogue", catalogueId="many", sqon=sqon, fields=["scores", "probes"]
    )
    table = loaded["dataframe"]["tableName"]
    sql = f"SELECT count(DISTINCT probes[1].tissue) AS n, sum(scores[1]) AS total FROM {table}"
    assert served.call("dataframe_query", sql=sql)["rows"] == [
        {"n": str(MANY - 20_000), "total": str(sum(range(20_000, MANY)))}
    ]
    assert ask(served, sqon, "many")["total"] == loaded["dataframe"]["rowCount"] == MANY - 20_000


def test_a_loaded_cohort_has_structs_lists_and_times(served):
    table = served.call("load_catalogue", catalogueId="donors")["dataframe"]["tableName"]
    sql = f"""SELECT code, site.country AS country, bmi, epoch_ms(seen)::DOUBLE AS seen,
        coalesce(flatten([[d.drug FOR d IN v.doses IF d.drug IS NOT NULL] FOR v IN visits]), [])
        AS drugs FROM {table} ORDER BY code"""
    assert served.call("dataframe_query", sql=sql)["rows"] == [
        {
            "code": one["code"],
            "country": one.get("site", {}).get("country"),
            "bmi": one.get("bmi"),
            "seen": next(iter(naive_sqon.bag(one, "", "seen")), None),
            "drugs": naive_sqon.bag(one, "", "visits.doses.drug"),
        }
        for one in DOCUMENTS
    ]


def test_a_value_that_matches_nothing_gets_the_nearest(served):
    notes = ask(served, leaf("in", "visits.doses.drug", ["TP53", "tp53"]))["notes"]
    assert len(notes) == 1
    assert notes[0].startswith(
        'No document has "tp53" in visits.doses.drug. The nearest are "TP53"'
    )
    assert "notes" not in ask(served, leaf("in", "visits.doses.drug", ["TP53", "lung"]))


def test_suggest_values(served):
    def count(value):
        return len(naive_sqon.matching(leaf("in", "visits.kind", value)))

    arguments = {"catalogueId": "donors", "fieldName": "visits.kind"}
    near = served.call("suggest_values", **arguments, text="braest", limit=2)
    assert near["values"][0] == {"value": "breast", "count": count("breast")}
    assert (len(near["values"]), near["distinctCount"], near["truncated"]) == (2, 12, True)
    counts = [one["count"] for one in served.call("suggest_values", **arguments)["values"]]
    assert counts == sorted(map(count, donors.WORDS), reverse=True)
    served.fails("invalid_query", "suggest_values", catalogueId="donors", fieldName="age")


@pytest.mark.parametrize("text", ['"} } x', "a' OR '1'='1", "(lung|breast)*", "[a-z]*", "\\", "$x"])
def test_a_value_stays_text(served, text):
    assert ask(served, leaf("in", "label", text))["total"] == 0
    assert ask(served, leaf("wildcard", ["label"], text))["total"] == 0


def test_a_mark_beside_an_asterisk_is_literal(served):
    wanted = sum(one.get("label") == "a+b" for one in DOCUMENTS)
    assert ask(served, leaf("in", "label", "a+*"))["total"] == wanted > 0


def test_nested_buckets_are_ordered_and_cut_by_the_count_shown(served, recorded):
    arguments = {"aggregationFields": ["mutations.gene"], "bucketLimit": 4}
    ours = ask(served, EVERYTHING, "laml", queryType="aggregations", **arguments)
    assert [
        (one["key"], one["doc_count"]) for one in ours["aggregations"]["mutations__gene"]["buckets"]
    ] == [("FLT3", 52), ("DNMT3A", 48), ("NPM1", 33), ("IDH2", 20)]


def test_not_above_says_how_many_have_no_value(served, recorded):
    field = "clinical.days_to_last_followup"
    clause = {"fieldName": field, "operator": "gt", "value": 365, "negate": True}
    built = served.call("build_sqon", catalogueId="laml", combination="and", clauses=[clause])
    assert ", including 12 with no value in " in built["summary"]
    ours = ask(served, built["sqon"], "laml")
    assert ours["total"] == 111
    assert f"include 12 with no value in {field}" in ours["notes"][0]
    at_most = ask(served, leaf("lte", field, 365), "laml")
    assert (at_most["total"], "notes" in at_most) == (99, False)


@pytest.mark.parametrize(
    ("sqon", "field"),
    [
        (leaf("not-in", "label", "lung"), "label"),
        (group("and", leaf("some-not-in", "tags", "lung"), leaf("gt", "age", 1)), "tags"),
        (group("not", leaf("between", "seen", ["2020-01-01", "2020-12-31"])), "seen"),
        (group("not", leaf("wildcard", ["site.country"], "l*")), "site.country"),
        (group("not", leaf("all", "tags", ["lung", "Lung"])), "tags"),
        (leaf("not-in", "visits.kind", "lung"), "visits.kind"),
        (leaf("some-not-in", "visits.doses.drug", "lung"), "visits.doses.drug"),
        (group("not", leaf("not-in", "probes.tissue", "lung")), "probes.tissue"),
        (
            group("or", group("not", leaf("gt", "visits.vaf", 0)), leaf("gt", "age", 9)),
            "visits.vaf",
        ),
        (leaf("not-in", "label", ["lung", "__missing__"]), None),
        (group("not", leaf("not-in", "label", "lung")), None),
        (leaf("in", "label", "__missing__"), None),
    ],
)
def test_every_negation_counts_the_matches_without_a_value(served, sqon, field):
    lacking = [
        one for one in naive_sqon.matching(sqon) if not naive_sqon.under(one, "", field or "code")
    ]
    wanted = [f"The matches include {len(lacking)} with no value in {field},"] if field else []
    loaded = served.call("load_catalogue", catalogueId="donors", sqon=sqon, fields=["code"])
    for notes in (ask(served, sqon).get("notes", []), loaded["warnings"]):
        assert [note.split(" as a negation")[0] for note in notes if "negation" in note] == wanted
