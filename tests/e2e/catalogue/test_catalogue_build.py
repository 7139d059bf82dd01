"""build_sqon, and what a bad SQON or query is told."""

import json
import random

import donors
import jsonschema
import naive_sqon
import pytest
from donors import DOCUMENTS, EVERYTHING, group, leaf


def clause(name, operator, value, **more):
    key = "fieldNames" if isinstance(name, list) else "fieldName"
    return {key: name, "operator": operator, "value": value} | more


def clauses(combination, *inner, **more):
    return {"combination": combination, "clauses": list(inner)} | more


def build(server, *inner, combination="and", catalogue="donors", **more):
    return server.call("build_sqon", catalogueId=catalogue, **clauses(combination, *inner), **more)


def total(server, built, catalogue="donors"):
    return server.call("execute_query", catalogueId=catalogue, sqon=built["sqon"])["total"]


def test_the_reference_s_results(embedded, recorded):
    for case in recorded("reference-mcp.json")["build_sqon"]:
        wanted = case["result"]
        if wanted.get("isError"):
            lines = embedded.fails(
                "invalid_clauses", "build_sqon", **case["arguments"]
            ).splitlines()
            assert [line[:11] for line in lines] == [
                f"clauses[{i}]:" for i in wanted["clausesNamed"]
            ]
            continue
        ours = embedded.call("build_sqon", **case["arguments"])
        assert bool(ours.pop("notes", None)) == bool(wanted.pop("noteCount", None))
        ours["summary"] = ours["summary"].split(", including")[0]  # The reference omits that.
        assert ours == wanted


def test_the_questions_that_the_reference_got_wrong(embedded, recorded):
    def cases(*inner):
        built = build(embedded, *inner, catalogue="laml")
        return total(embedded, built, "laml"), built

    tp53 = clause("mutations.gene", "in", "TP53"), clause("mutations.vaf", "gte", 80)
    assert cases(*tp53)[0] == 4
    count, built = cases(clauses("and", *tp53, sameElement=True))
    assert (count, built["sqon"]["pivot"]) == (1, "mutations")
    assert built["summary"].startswith('in the same Mutations entry (Gene is "TP53" AND')
    count, built = cases(clause("mutations.gene", "not-in", "FLT3"))
    assert (count, built["summary"]) == (
        189,
        'at least one Mutations entry exists whose Gene is not "FLT3"',
    )
    assert "some-not-in" in built["notes"][0]
    assert cases(clause("mutations.gene", "some-not-in", "FLT3"))[0] == 148
    assert cases(clause("genes", "all", ["FLT3", "NPM1"]))[0] == 17
    assert '"FLT3"' in cases(clause("genes", "in", "flt3"))[1]["notes"][0]
    assert (
        cases(clause(["genes"], "fuzzy", "DNTM3A", distance=1))[1]["summary"]
        == 'Mutated Genes is "DNMT3A"'
    )


@pytest.mark.parametrize("field", ["tags", "visits.kind"])
def test_two_in_on_a_field_with_several_values_name_both_readings(embedded, field):
    both = clauses("and", clause(field, "in", "lung"), clause(field, "in", "breast"))
    message = embedded.fails("invalid_clauses", "build_sqon", catalogueId="donors", **both)
    assert message.startswith("clauses[1]: ")
    assert "either" in message and "`all`" in message


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (clause("lable", "in", "x"), 'Did you mean "label"'),
        (clause("constructor", "in", "x"), "no field"),
        (clause("visits", "in", "x"), "container"),
        (clause("label", ">=", 3), 'Did you mean "gte"'),
        (clause("label", "in", []), "empty"),
        (clause("label", "in", None), "__missing__"),
        (clause("label", "in", "TP*"), "wildcard"),
        (clause("label", "all", ["a", "b"]), "isArray is false"),
        (clause("tags", "some-not-in", "a", negate=True), "double negative"),
        (clause("age", "lt", 200), "-128 to 127"),
        (clause("age", "in", "old"), "not a number"),
        (clause("seen", "gt", "15/06/2020"), "not a date"),
        (clause("seen", "between", ["2021-01-01", "2020-01-01"]), "lower first"),
        (clause(["age"], "wildcard", "1*"), "needs text"),
        (clause(["label"], "fuzzy", "qqqqqq"), "The nearest are"),
        (clause("label", "in", "x", negated=True), 'Did you mean "negate"'),
        (clauses("and", clause("age", "gt", 1), sameElement=True), "needs nested"),
        (
            clauses(
                "and",
                clause("visits.vaf", "gt", 1),
                clause("probes.depth", "gt", 1),
                sameElement=True,
            ),
            "one nested",
        ),
        (clauses("and", clause("visits.vaf", "gt", 1, negate=True), sameElement=True), "opposite"),
    ],
)
def test_a_bad_clause_gets_one_error_at_its_place(embedded, bad, words):
    good = clause("age", "gt", 1)
    given = clauses("and", bad, good, clauses("or", good, bad))
    lines = embedded.fails(
        "invalid_clauses", "build_sqon", catalogueId="donors", **given
    ).splitlines()
    assert [line.split(": ")[0] for line in lines] == ["clauses[0]", "clauses[2].clauses[1]"]
    assert all(words in line for line in lines)


def random_clause(rng, names, depth, same=False):
    if depth and rng.random() < 0.25:
        inner = [random_clause(rng, names, depth - 1, same) for _ in range(rng.randint(1, 3))]
        return clauses(rng.choice(["and", "or"]), *inner, negate=not same and rng.random() < 0.3)
    while True:
        op, content = (one := donors.random_leaf(rng, names))["op"], one["content"]
        name, value = content.get("fieldName") or content["fieldNames"][:1], content["value"]
        if op in ("gt", "gte", "lt", "lte") and not isinstance(value, list) and value != "2":
            return clause(name, op, value, negate=not same and rng.random() < 0.2)
        listed = op in ("in", "not-in", "some-not-in", "all") and value and "*" not in str(value)
        if op == "wildcard" or (
            listed and (op, name) != ("all", "label") and not (same and op == "some-not-in")
        ):
            return clause(name, op, value, negate=op in ("in", "wildcard") and rng.random() < 0.2)


def as_sqon(given):
    if "clauses" in given:
        sqon = group(given["combination"], *map(as_sqon, given["clauses"]))
    else:
        sqon = leaf(
            given["operator"], given.get("fieldName") or given["fieldNames"], given["value"]
        )
    return group("not", sqon) if given.get("negate") else sqon


def test_merging_never_changes_the_matching_documents(embedded):
    rng = random.Random(7)
    merged = 0
    for _ in range(600):
        names = rng.sample(
            ["label", "tags", "scores", "seen", "visits.kind", "visits.vaf"], rng.randint(1, 2)
        )
        inner = [random_clause(rng, names, 2) for _ in range(rng.randint(2, 5))]
        given = clauses(rng.choice(["and", "or"]), *inner)
        plain = as_sqon(given)
        if rng.random() < 0.5 and "fieldName" in json.dumps(
            earlier := donors.random_sqon(rng, 2, names)
        ):
            given["existingSqon"] = earlier
            plain["content"].append(group("not", group("and", group("not", group("and", earlier)))))
        result = embedded.call_raw("build_sqon", catalogueId="donors", **given)
        # The documented rule for two `in` under `and`, and its refusal.
        if "either" in result["content"][0]["text"]:
            continue
        built = result["structuredContent"]
        assert not result["isError"], built
        assert naive_sqon.matching(built["sqon"]) == naive_sqon.matching(plain), json.dumps(given)
        merged += built["filterCount"] < built["clauseCount"]
    assert merged > 80


@pytest.mark.parametrize("negate", [False, True])
def test_same_element_takes_a_value_with_an_asterisk_literally(start, tmp_path, negate):
    changes = ["p.R213*", "p.R213Q", "p.R213Qfs*5", "p.R21*", "pxR213*"]
    calls = [{"change": change, "vaf": vaf} for change in changes for vaf in (10, 90)]
    patients = [{"id": n, "calls": [calls[n // 10], calls[n % 10]]} for n in range(100)]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, patients)))
    server = start("serve", f"--catalogue=p={tmp_path}/p.jsonl")
    for change in changes:
        literal = clause(["calls.change"], "wildcard", change.replace("*", "\\*"), negate=negate)
        same = clauses("and", literal, clause("calls.vaf", "gte", 80), sameElement=True)
        sqon = build(server, same, catalogue="p")["sqon"]
        found = server.call("execute_query", catalogueId="p", sqon=sqon, fields=["id"], first=100)
        assert sorted(hit["id"] for hit in found["hits"]) == [
            patient["id"]
            for patient in patients
            if any((c["change"] == change) != negate and c["vaf"] > 80 for c in patient["calls"])
        ]


def test_same_element_means_that_one_entry_meets_the_whole_group(embedded):
    rng = random.Random(11)
    for _ in range(200):
        names = ["visits.kind", "visits.markers", "visits.vaf", "visits.day"]
        given = clauses(
            rng.choice(["and", "or"]), *(random_clause(rng, names, 1, True) for _ in range(2))
        )
        meaning = naive_sqon.meaning(as_sqon(given))
        wanted = sum(
            any(naive_sqon.holds(meaning, {"visits": [visit]}) for visit in one.get("visits", []))
            for one in DOCUMENTS
        )
        assert total(embedded, build(embedded, given | {"sameElement": True})) == wanted, given


def test_an_empty_earlier_sqon_does_not_swallow_an_or(embedded):
    built = build(embedded, clause("age", "gt", 5), combination="or", existingSqon=EVERYTHING)
    assert built["sqon"] == group("and", leaf("gt", "age", 5))
    assert "left out" in built["notes"][0]


def test_a_thousand_clauses_build_and_one_more_is_refused(embedded):
    many = [clause("code", "in", f"D{n:03}") for n in range(1001)]
    built = build(embedded, *many[:1000], combination="or")
    assert (built["clauseCount"], built["filterCount"], total(embedded, built)) == (1000, 1, 120)
    embedded.fails("sqon_too_large", "build_sqon", catalogueId="donors", **clauses("or", *many))


@pytest.mark.parametrize(
    ("bad", "place"),
    [
        (leaf("in", "age", "abc"), ".content.value"),
        (leaf("between", "age", [1]), ".content.value"),
        (leaf("in", "label", [None]), ".content.value"),
        (leaf("in", "label", "set_id:s1"), ".content.value"),
        (leaf("wildcard", ["label"], "?" * 201), ".content.value"),
        (leaf("in", "nope", 1), ".content.fieldName"),
        (leaf("equals", "age", 1), ".op"),
        (leaf("gt", "label", 1), ".op"),
        ({"op": "in", "content": {"field": "age", "value": 1}}, ".content"),
        ({"op": "and", "content": {}}, ".content"),
        (group("and", pivot="site"), ".pivot"),
        (group("and", negate=True), ""),
        ("age > 1", ""),
    ],
)
def test_a_bad_sqon_s_error_gives_its_location(embedded, bad, place):
    sqon = group("or", EVERYTHING, leaf("gt", "age", 1), bad)
    message = embedded.fails("invalid_sqon", "execute_query", catalogueId="donors", sqon=sqon)
    assert message.startswith(f"sqon.content[2]{place}: ")


def test_every_problem_of_a_query_is_listed(embedded):
    message = embedded.fails(
        "invalid_query",
        "execute_query",
        catalogueId="donors",
        sqon=json.dumps(leaf("in", "nope", 1)),
        queryType="both",
        fields=["code", "site"],
        sort=[{"fieldName": "note"}, {"fieldName": "tags", "mode": "avg"}],
        aggregationFields=["visits", "note"],
    )
    places = ["fields[1]", "sort[0]", "sort[1]", "aggregationFields[0]", "aggregationFields[1]"]
    assert [line.split(": ")[0] for line in message.splitlines()] == [
        *places,
        "sqon.content.fieldName",
    ]


def test_the_grammar_admits_what_is_accepted(embedded):
    grammar = embedded.call("get_sqon_schema")
    validator = jsonschema.Draft202012Validator(grammar["schema"])
    rng = random.Random(3)
    for _ in range(30):
        validator.validate(donors.random_sqon(rng, 1))
    assert not validator.is_valid(leaf("between", "age", [1]))
    assert grammar["aliases"][">="] == "gte"


def test_the_grammar_has_the_reference_s_operators(embedded, recorded):
    ours, theirs = embedded.call("get_sqon_schema"), recorded("introspection/sqon.json")
    assert ours.keys() == theirs.keys()
    assert ours["aliases"] == theirs["aliases"]
    for mine, its in zip(ours["operators"]["field"], theirs["operators"]["field"], strict=True):
        assert mine | {"applicableTo": mine["applicableTo"][:5]} == its
