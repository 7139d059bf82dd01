"""Indices as clusters really have them: behind aliases, dynamically mapped, with rarer types."""

import json
from collections import Counter
from contextlib import closing

import pytest
from catalogue_fixtures import PATIENT, push
from donors import EVERYTHING, group, leaf
from harness import Server
from search_servers import ask

LONG = "a long remark about the tumour, " * 10  # Past a dynamic mapping's ignore_above of 256.
SPECIMENS = [
    {"id": "s1", "sex": "Female", "site": "Upper lobe", "remark": "none", "tags": ["a b", "c"]},
    {"id": "s2", "sex": "Female", "site": "upper lobe", "remark": LONG, "tags": ["c", LONG]},
    {"id": "s3", "sex": "Male", "site": "Lower lobe", "remark": LONG, "tags": ["a b"]},
    {"id": "s4", "sex": "female", "site": "Upper lobe", "remark": LONG + "!"},
    {"id": "s5", "site": "Bronchus"},
]
KEYWORD, NESTED = {"type": "keyword"}, {"type": "nested", "properties": {"k": {"type": "keyword"}}}


def typed(**fields):
    return {name: {"type": one} if isinstance(one, str) else one for name, one in fields.items()}


RARE = typed(
    id="keyword",
    seen="date_nanos",
    years="integer",
    age={"type": "alias", "path": "years"},
    study={"type": "constant_keyword", "value": "pilot"},
    v={"type": "nested", "properties": typed(k="keyword", kind={"type": "alias", "path": "v.k"})},
    prose={"type": "text", "fields": {"raw": KEYWORD | {"ignore_above": 8}}},
)
RARE_DOCUMENTS = [
    {
        "id": "a",
        "seen": "2020-06-15T23:59:59.999999999Z",
        "years": 61,
        "v": [{"k": "x"}, {"k": "y"}],
    },
    {"id": "b", "seen": "2020-06-16T00:00:00.000000001Z", "years": 7, "prose": "Two words, long"},
    {"id": "c", "seen": "2020-06-16T00:00:00.000000002Z", "prose": "Two"},
]
# By alias: the mapping and the documents of each index.
ALIASES = {
    "mixed": [
        (
            typed(id="keyword", dose="long", kg="float", code="long", day="date", small="byte")
            | typed(v={"properties": {"k": KEYWORD}}, odd="keyword", seen="date"),
            [
                {"id": "a", "dose": 2, "kg": 70.5, "code": 7, "day": "2020-06-15", "small": 1},
                {"id": "b", "dose": 3, "v": {"k": "x"}, "odd": "o", "seen": "2020-01-02"},
            ],
        ),
        (
            typed(id="keyword", dose="double", kg="double", code="keyword", day="keyword")
            | typed(small="long", v=NESTED, odd={"properties": {"k": KEYWORD}}, seen="date_nanos"),
            [
                {"id": "c", "dose": 2.5, "kg": 70.123456789, "code": "7", "day": "unknown"},
                {"id": "d", "dose": 2.9, "code": "x7", "small": 1000, "seen": "2020-01-01"},
                {"id": "e", "v": [{"k": "x"}, {"k": "y"}]},
            ],
        ),
    ],
    "uneven": [
        (
            typed(id="keyword", age={"type": "alias", "path": "years"}, years="long")
            | typed(study={"type": "constant_keyword", "value": "old"}),
            [{"id": "a", "years": 5}],
        ),
        (
            typed(id="keyword", n="float", day="date", word="keyword", v=NESTED, age="long")
            | typed(study={"type": "constant_keyword", "value": "new"}),
            [
                {"id": "b", "n": 2, "day": "2020-06-15", "word": "w", "v": [{"k": "y"}], "age": 9},
                {"id": "c", "n": 1, "day": "2020-06-14", "word": "v", "v": [{"k": "x"}]},
            ],
        ),
    ],
    "dynamic": [({}, SPECIMENS)],
    # The first document makes `dose` and `v.n` whole numbers, and `day` a date with slashes.
    "coerced": [
        (
            {},
            [
                {"id": "a", "dose": 2, "v": [{"n": 1}], "day": "2020/06/15", "count": 1},
                {"id": "b", "dose": 2.9, "v": [{"n": 1}, {"n": 1.5}], "count": 2},
                {"id": "c", "dose": 2.5},
            ],
        )
    ],
    "late": [({}, [{"id": f"{n:04}", "dose": 2 if n < 1100 else 2.5} for n in range(1101)])],
}


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    for alias, indices in ALIASES.items():
        for number, (properties, documents) in enumerate(indices):
            body = {"mappings": {"properties": properties}, "aliases": {alias: {}}}
            ask(f"{cluster}/{alias}-{number}", body, "PUT")
            lines = "".join(f'{{"index":{{}}}}\n{json.dumps(one)}\n' for one in documents)
            assert not ask(f"{cluster}/{alias}-{number}/_bulk?refresh", lines.encode())["errors"]
    folder = tmp_path_factory.mktemp("rare")
    (folder / "index.json").write_text(json.dumps({"mappings": {"properties": RARE}}))
    (folder / "documents.jsonl").write_text("\n".join(map(json.dumps, RARE_DOCUMENTS)))
    push("rare", folder, cluster)
    flags = [f"--catalogue={name}=opensearch+{cluster}/{name}" for name in [*ALIASES, "rare"]]
    with closing(Server("serve", *flags, f"--catalogue=file={folder}", env=PATIENT)) as started:
        yield started


def hits(server, catalogue, *fields, sqon=EVERYTHING, by="id", **more):
    sort = [{"fieldName": by}, {"fieldName": "id"}]
    arguments = {"sqon": sqon, "fields": fields, "sort": sort} | more
    return server.call("execute_query", catalogueId=catalogue, **arguments)["hits"]


def ids(server, catalogue, sqon=EVERYTHING, **more):
    return " ".join(hit["id"] for hit in hits(server, catalogue, "id", sqon=sqon, **more))


def counts(server, catalogue, field, sqon=EVERYTHING):
    arguments = {"sqon": sqon, "queryType": "aggregations", "aggregationFields": [field]}
    [found] = server.call("execute_query", catalogueId=catalogue, **arguments)[
        "aggregations"
    ].values()
    return found.get("stats") or {one["key"]: one["doc_count"] for one in found["buckets"]}


def column(server, catalogue, expression, **arguments):
    loaded = server.call("load_catalogue", catalogueId=catalogue, **arguments)
    sql = f"SELECT {expression} AS x FROM {loaded['dataframe']['tableName']} ORDER BY id"
    return [row["x"] for row in server.call("dataframe_query", sql=sql)["rows"]]


def test_numbers_of_different_types_get_the_wider(server):
    assert column(server, "mixed", "dose") == [2, 3, 2.5, 2.9, None]
    assert column(server, "mixed", "kg") == [70.5, None, 70.123456789, None, None]
    assert ids(server, "mixed", leaf("between", "dose", [2.4, 3])) == "b c d"
    assert ids(server, "mixed", leaf("in", "dose", [2, 2.5])) == "a c"
    assert ids(server, "mixed", leaf("in", "kg", 70.123456789)) == "c"
    assert ids(server, "mixed", leaf("lt", "small", 5000)) == "a d"
    assert ids(server, "mixed", by="dose") == "a c d b e"
    assert ids(server, "mixed", by="kg") == "c a b d e"
    assert ids(server, "mixed", by="small") == "a d b c e"
    assert ids(server, "mixed", by="seen") == "d b a c e"
    assert ids(server, "mixed", leaf("gt", "seen", "1960-01-01")) == "b d"
    assert counts(server, "mixed", "dose")["sum"] == pytest.approx(10.4)


def test_fractions_in_a_field_that_began_as_whole_numbers_are_kept(server):
    assert column(server, "coerced", "dose") == [2, 2.9, 2.5]
    assert ids(server, "coerced", leaf("gt", "dose", 2.2)) == "b c"
    assert ids(server, "coerced", leaf("in", "dose", 2)) == "a"
    assert ids(server, "coerced", leaf("in", "v.n", 1.5)) == "b"
    assert ids(server, "coerced", by="dose") == "a c b"
    assert counts(server, "coerced", "dose")["sum"] == pytest.approx(7.4)
    assert column(server, "coerced", "typeof(count)") == ["BIGINT"] * 3

    loaded = server.call("load_catalogue", catalogueId="late")
    sql = f"SELECT sum(dose) AS x FROM {loaded['dataframe']['tableName']}"
    assert server.call("dataframe_query", sql=sql)["rows"] == [{"x": 2202.5}]
    assert "dose has fractions" in " ".join(loaded["warnings"])


def test_dates_in_another_format_are_loaded_as_written(server):
    assert column(server, "coerced", "day") == ["2020/06/15", None, None]
    assert ids(server, "coerced", leaf("in", "day", "2020-06-15")) == "a"


def test_a_keyword_beside_a_number_or_a_date_is_a_keyword(server):
    assert column(server, "mixed", "code") == ["7", None, "7", "x7", None]
    assert column(server, "mixed", "day") == ["2020-06-15", None, "unknown", None, None]
    assert ids(server, "mixed", leaf("in", "code", ["7", "x7"])) == "a c d"
    assert counts(server, "mixed", "code") == {"7": 2, "x7": 1, "__missing__": 2}
    assert counts(server, "mixed", "day", leaf("gte", "kg", 0)) == {"2020-06-15": 1, "unknown": 1}
    assert ids(server, "mixed", by="day") == "a c b d e"
    later = leaf("gt", "day", "2020-01-01")
    server.fails("invalid_sqon", "execute_query", catalogueId="mixed", sqon=later)
    notes = server.call("get_catalogue_fields", catalogueId="mixed")["notes"]
    assert "long in mixed-0, double in mixed-1" in " ".join(notes)


def test_an_object_beside_a_nested_field_is_one_element(server):
    assert ids(server, "mixed", leaf("in", "v.k", "x")) == "b e"
    assert counts(server, "mixed", "v.k") == {"x": 2, "y": 1}
    assert column(server, "mixed", "v[1].k", sqon=leaf("in", "v.k", "x")) == ["x", "x"]
    assert "odd is an object in some" in server.fails(
        "unsupported_by_back_end", "execute_query", catalogueId="mixed", sqon=leaf("in", "odd", "o")
    )


def test_an_index_that_lacks_a_field_has_no_value_in_it(server):
    assert ids(server, "uneven", leaf("in", "v.k", "x")) == "c"
    assert ids(server, "uneven", leaf("some-not-in", "v.k", "x")) == "a b"
    days = [f"2020-06-{day}" for day in range(15, 31)] + ["2021-01-01", "2022-01-01"]
    assert ids(server, "uneven", leaf("in", "day", days)) == "b"
    for field in ("n", "day", "word", "v.k"):
        assert ids(server, "uneven", by=field) == "c b a"
    assert counts(server, "uneven", "v.k", leaf("in", "id", ["a", "b"])) == {"y": 1}
    assert counts(server, "uneven", "word") == {"v": 1, "w": 1, "__missing__": 1}


def test_each_index_has_its_own_aliases_and_constants(server):
    assert hits(server, "uneven", "age", "study") == [
        {"age": 5, "study": "old"},
        {"age": 9, "study": "new"},
        {"age": None, "study": "new"},
    ]
    assert counts(server, "uneven", "study") == {"new": 2, "old": 1}
    assert ids(server, "uneven", by="study") == "b c a"
    assert ids(server, "uneven", leaf("in", "study", "old")) == "a"


@pytest.mark.parametrize("field", ["sex", "site", "remark", "tags"])
def test_a_dynamically_mapped_string_is_counted_matched_and_sorted_whole(server, field):
    def values(one):
        held = one.get(field, [])
        return held if isinstance(held, list) else [held]

    wanted = Counter(value for one in SPECIMENS for value in values(one) or ["__missing__"])
    assert counts(server, "dynamic", field) == wanted
    for value in wanted:
        having = [one["id"] for one in SPECIMENS if value in (values(one) or ["__missing__"])]
        assert ids(server, "dynamic", leaf("in", field, value)).split() == having
        assert column(server, "dynamic", "id", sqon=leaf("in", field, value)) == having
        others = [one["id"] for one in SPECIMENS if one["id"] not in having]
        assert ids(server, "dynamic", leaf("not-in", field, value)).split() == others
    order = sorted(SPECIMENS, key=lambda one: (not values(one), min(values(one), default="")))
    pages = [ids(server, "dynamic", by=field, first=2, offset=offset) for offset in (0, 2, 4)]
    assert " ".join(pages).split() == [one["id"] for one in order]


def test_a_wildcard_and_suggestions_see_long_values(server):
    tumour = leaf("wildcard", ["remark"], "*THE TUMOUR*")
    assert ids(server, "dynamic", group("and", tumour, leaf("in", "sex", "Female"))) == "s2"
    assert ids(server, "dynamic", leaf("wildcard", ["site"], "upper l*")) == "s1 s2 s4"
    values = server.call("suggest_values", catalogueId="dynamic", fieldName="remark")["values"]
    assert values[0] == {"value": LONG, "count": 2}
    found = server.call("execute_query", catalogueId="dynamic", sqon=leaf("in", "remark", LONG))
    assert (found["total"], "notes" in found) == (2, False)


@pytest.mark.parametrize("name", ["rare", "file"])
def test_nanoseconds_aliases_and_constants(server, name):
    assert ids(server, name, leaf("lte", "seen", "2020-06-15")) == "a"
    assert ids(server, name, leaf("between", "seen", ["1900-01-01", "2500-01-01"])) == "a b c"
    assert ids(server, name, leaf("gt", "seen", "2020-06-16T00:00:00.000000001Z")) == "c"
    assert ids(server, name, leaf("in", "seen", "2020-06-16")) == "b c"
    assert ids(server, name, sort=[{"fieldName": "seen", "order": "desc"}]) == "c b a"
    assert counts(server, name, "seen")["max"] == 1592265600000
    assert column(server, name, "seen::DATE::VARCHAR") == [
        "2020-06-15",
        "2020-06-16",
        "2020-06-16",
    ]

    assert ids(server, name, leaf("gt", "age", 10)) == "a"
    assert ids(server, name, by="age") == "b a c"
    assert ids(server, name, leaf("in", "v.kind", "y")) == "a"
    assert hits(server, name, "age", "study", "v.kind")[0] == {
        "age": 61,
        "study": "pilot",
        "v": [{"kind": "x"}, {"kind": "y"}],
    }
    assert column(server, name, "study || age") == ["pilot61", "pilot7", None]
    assert counts(server, name, "study") == {"pilot": 3}
    assert ids(server, name, leaf("in", "study", "pilot"), by="study") == "a b c"
    assert ids(server, name, leaf("wildcard", ["study"], "PIL*")) == "a b c"
    assert ids(server, name, leaf("in", "study", ["other", "__missing__"])) == ""
    assert counts(server, name, "prose") == {"Two": 1, "Two words, long": 1, "__missing__": 1}
