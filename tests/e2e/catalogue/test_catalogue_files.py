"""Local files as catalogues, and pushing them."""

import json

import donors
import duckdb
import pytest
from catalogue_fixtures import PATIENT, push
from donors import EVERYTHING, leaf
from harness import run
from search_servers import ask

ROWS = [
    {
        "id": "007",
        "age": 61,
        "bmi": 25.5,
        "smoker": False,
        "seen": "2020-06-15",
        "site": {"name": "Köln"},
    },
    {
        "id": "008",
        "age": None,
        "bmi": 30.0,
        "smoker": True,
        "seen": "2021-01-02",
        "site": {"name": "Oslo"},
    },
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = """id,age,bmi,smoker,seen,site.name
007,61,25.5,false,2020-06-15,Köln
008,,30.0,true,2021-01-02,Oslo
"""
SPELLINGS = {
    "plain.jsonl": LINES.encode(),
    "windows.NDJSON": ("\n" + LINES + "\n \n").replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.jsonl": LINES.encode("utf-16"),
    "pandas.jsonl": LINES.replace("null", "NaN")
    .replace('"site": {"name"', '"site.name"')
    .replace("}}", "}")
    .encode(),
    "array.json": json.dumps(ROWS, indent=2).encode(),
    "wrapped.json": json.dumps({"count": 2, "donors": ROWS}).encode(),
    "plain.csv": CSV.encode(),
    "german.csv": (
        "Donors\n\n" + CSV.replace(",", ";").replace("5.5", "5,5").replace("0.0", "0,0")
    ).encode(),
    "tabs.tsv": CSV.replace(",", "\t").encode(),
}


@pytest.fixture
def serve(start, tmp_path):
    """Serves one file as the catalogue `c`."""

    def start_server(name, content, **env):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return start("serve", f"--catalogue=c={tmp_path / name}", env=env)

    return start_server


def lines_of(*documents):
    return "".join(json.dumps(one) + "\n" for one in documents)


def hits(server, *fields, sqon=EVERYTHING):
    return server.call("execute_query", catalogueId="c", sqon=sqon, fields=fields)["hits"]


def types(server):
    fields = server.call("get_catalogue_fields", catalogueId="c")["fields"]
    return {name: one["type"] + "[]" * bool(one["isArray"]) for name, one in fields.items()}


def check_rows(server):
    assert types(server) == {
        "id": "keyword",
        "age": "long",
        "bmi": "double",
        "smoker": "boolean",
        "seen": "date",
        "site": "object",
        "site.name": "keyword",
    }
    assert hits(server, "id", "age", "bmi", "smoker", "seen", "site.name") == ROWS
    assert hits(server, "id", sqon=leaf("lte", "seen", "2020-06-15")) == [{"id": "007"}]


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_of_a_file_gives_the_same(serve, name):
    check_rows(serve(name, SPELLINGS[name]))


def test_parquet(start, tmp_path):
    (tmp_path / "a.jsonl").write_text(LINES)
    duckdb.sql(f"COPY (FROM '{tmp_path}/a.jsonl') TO '{tmp_path}/a[1].parquet'")
    check_rows(start("serve", f"--catalogue=c={tmp_path}/a[1].parquet"))


def test_types_come_from_all_of_the_data(serve):
    usual = {"n": 1, "code": 2, "day": "2020-01-01", "tag": "a", "m": {"g": "x"}, "none": None}
    last = {
        "n": 1.5,
        "code": "2b",
        "day": "soon",
        "tag": ["a", "b"],
        "m": [{"g": "y"}],
        "new": True,
    }
    server = serve("a.jsonl", lines_of(*[usual] * 9000, last))
    assert types(server) == {
        "n": "double",
        "code": "keyword",
        "day": "keyword",
        "tag": "keyword[]",
        "m": "nested[]",
        "m.g": "keyword",
        "none": "keyword",
        "new": "boolean",
    }
    assert hits(server, "code", "tag", "m.g")[0] == {"code": "2", "tag": ["a"], "m": [{"g": "x"}]}
    assert hits(server, "n", sqon=leaf("in", "m.g", "y")) == [{"n": 1.5}]


def test_a_long_is_exact(serve):
    server = serve("a.jsonl", lines_of({"n": 2**53}, {"n": 2**53 + 1}))
    assert hits(server, "n", sqon=leaf("gt", "n", 2**53)) == [{"n": 2**53 + 1}]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"a": ', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"o": 5}', "o is of type object"),
    ],
)
def test_a_bad_line_is_named_and_the_mended_file_is_read(serve, tmp_path, line, words):
    good = '{"o": {"k": 1}}\n\n' * 5000
    server = serve("a.jsonl", good + line)
    message = server.fails("bad_catalogue", "execute_query", catalogueId="c", sqon=EVERYTHING)
    assert message.startswith("Line 10001 of a.jsonl: ")
    assert words in message
    for copies in (1, 2):
        (tmp_path / "a.jsonl").write_text(good * copies)
        assert (
            server.call("execute_query", catalogueId="c", sqon=EVERYTHING)["total"] == 5000 * copies
        )


def test_a_file_past_the_limit_is_refused(serve):
    server = serve("a.jsonl", LINES * 100, LABPORT_MAX_CATALOGUE_BYTES=2000)
    server.fails("catalogue_too_large", "get_catalogue_fields", catalogueId="c")


def test_a_mapping_s_options_hold_as_on_a_cluster(start, cluster, tmp_path):
    properties = {
        "short": {"type": "keyword", "ignore_above": 3, "null_value": "N", "copy_to": "every"},
        "every": {"type": "keyword"},
        "price": {"type": "scaled_float", "scaling_factor": 10},
        "half": {"type": "half_float"},
        "zero": {"type": "double"},
        "whole": {"type": "integer"},
        "at": {"type": "date", "format": "epoch_second"},
        "prose": {"type": "text"},
        "folded": {"type": "keyword", "normalizer": "lowercase"},
    }
    (tmp_path / "index.json").write_text(json.dumps({"mappings": {"properties": properties}}))
    (tmp_path / "documents.jsonl").write_text(
        lines_of(
            {
                "short": "long",
                "price": 1.26,
                "half": 0.1,
                "zero": -0.0,
                "whole": "7",
                "at": 1592179200,
            },
            {
                "short": None,
                "price": 2,
                "half": 2049,
                "whole": -7.9,
                "prose": "東京 a_b İx",
                "folded": "A",
            },
        )
    )
    push("options", tmp_path, cluster)
    sources = f"--catalogue=file={tmp_path}", f"--catalogue=index=opensearch+{cluster}/options"
    server = start("serve", *sources, env=PATIENT)
    facets = ["short", "every", "price", "half", "whole", "at"]
    filters = [leaf("in", "zero", 0), leaf("gte", "zero", 0), leaf("in", "at", "2020-06-15")]
    filters += [leaf("in", "prose", word) for word in ("京", "a_b", "ix")]
    filters += [leaf("in", "every", "long"), leaf("in", "short", "N"), leaf("in", "whole", -7)]
    for sqon in filters:
        arguments = {"sqon": sqon, "queryType": "both", "aggregationFields": facets}
        ours, theirs = (
            server.call("execute_query", catalogueId=c, **arguments) for c in ("file", "index")
        )
        assert ours["total"] == theirs["total"] == 1, sqon
        assert ours["aggregations"] == theirs["aggregations"]
    folded = {"sqon": leaf("in", "folded", "a")}
    server.fails("unsupported_by_back_end", "execute_query", catalogueId="file", **folded)
    assert server.call("execute_query", catalogueId="index", **folded)["total"] == 1


def test_push_replaces_an_index_only_when_asked(start, cluster, tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    (tmp_path / "bad.jsonl").write_text(LINES + "{")
    assert push("kept", tmp_path / "a.csv", cluster).stdout == "Loaded 2 documents into kept.\n"
    again = run("catalogue", "push", f"kept={tmp_path}/a.csv", f"{cluster}/kept")
    assert (again.returncode, "index_exists" in again.stderr) == (1, True)
    broken = run("catalogue", "push", f"kept={tmp_path}/bad.jsonl", cluster, "--replace")
    assert (broken.returncode, "Line 3" in broken.stderr) == (1, True)
    check_rows(start("serve", f"--catalogue=c=opensearch+{cluster}/kept", env=PATIENT))
    (tmp_path / "a.csv").write_text(CSV + "009,1,1,true,2020-01-01,x\n")
    push("kept", tmp_path / "a.csv", cluster, "--replace")
    assert ask(f"{cluster}/kept/_count")["count"] == 3


def test_push_reports_each_refused_document(start, cluster, tmp_path):
    folder = donors.write_folder(tmp_path / "c", [{"age": 1}, {"age": 300}, {}, {"seen": "soon"}])
    done = run("catalogue", "push", f"refused={folder}", cluster)
    assert (done.returncode, done.stdout) == (1, "Loaded 2 documents into refused.\n")
    for words in ("Line 2 of documents.jsonl: ", "[age]", "Line 4 ", "documents_refused"):
        assert words in done.stderr
    server = start("serve", f"--catalogue=c=opensearch+{cluster}/refused", env=PATIENT)
    assert (
        "lacks 2 documents"
        in server.call("execute_query", catalogueId="c", sqon=EVERYTHING)["notes"][0]
    )


def test_a_list_that_nothing_declared_is_kept_whole(start, cluster):
    ask(f"{cluster}/bare", {"mappings": {"properties": {"k": {"type": "keyword"}}}}, "PUT")
    for value in ("a", ["b", "c"]):
        ask(f"{cluster}/bare/_doc?refresh=true", {"k": value})
    server = start("serve", f"--catalogue=c=opensearch+{cluster}/bare", env=PATIENT)
    assert hits(server, "k") == [{"k": "a"}, {"k": ["b", "c"]}]
    table = server.call("load_catalogue", catalogueId="c")["dataframe"]["tableName"]
    assert server.call("dataframe_query", sql=f"FROM {table}")["rows"] == [
        {"k": ["a"]},
        {"k": ["b", "c"]},
    ]
    two = [{"fieldName": "k", "operator": "in", "value": value} for value in "bc"]
    server.fails("invalid_clauses", "build_sqon", catalogueId="c", combination="and", clauses=two)


def test_a_catalogue_is_a_table_in_sql_and_only_if_named(folders, tmp_path):
    (tmp_path / "bad.jsonl").write_text("{")
    sources = f"--catalogue=My-Donors={folders['donors']}", f"--catalogue=bad={tmp_path}/bad.jsonl"
    sql = 'SELECT count(*) AS n FROM "My-Donors", unnest(visits) AS u(v) WHERE v.vaf > 0'
    wanted = sum((v.get("vaf") or 0) > 0 for d in donors.DOCUMENTS for v in d.get("visits", []))
    done = run("sql", sql, *sources, "--format", "json")
    assert json.loads(done.stdout) == [{"n": wanted}], done.stderr


def answer(server, sqon=EVERYTHING):
    result = server.call("execute_query", catalogueId="c", sqon=sqon)
    return result["total"], " ".join(result.get("notes", []))


def test_a_parquet_float_is_the_number_that_was_written(serve, tmp_path):
    query = "SELECT 70.3::FLOAT AS kg, {'v': [0.1::FLOAT]} AS s, '2020-06-15 08:30' AS note"
    duckdb.sql(query).write_parquet(str(tmp_path / "made"))
    server = serve("c.parquet", (tmp_path / "made").read_bytes())
    assert answer(server, leaf("in", "kg", [70.3]))[0] == 1
    assert answer(server, leaf("lte", "s.v", 0.1))[0] == 1
    assert hits(server, "note") == [{"note": "2020-06-15 08:30"}]


def test_a_mapping_keeps_codes_as_written_and_says_what_it_changes(start, tmp_path):
    (tmp_path / "documents.csv").write_text("icd,age,Sex\n250.0,61.7,f\n250.00,3,m\n")
    fields = {"icd": {"type": "keyword"}, "age": {"type": "integer"}, "sex": {"type": "keyword"}}
    (tmp_path / "index.json").write_text(json.dumps({"mappings": {"properties": fields}}))
    server = start("serve", f"--catalogue=c={tmp_path}")
    total, notes = answer(server, leaf("in", "icd", ["250.00"]))
    assert total == 1 and "Sex" in notes and "fractions" not in notes
    total, notes = answer(server, leaf("in", "age", [61]))
    assert total == 1 and "fractions are cut off" in notes


@pytest.mark.parametrize(
    ("name", "content", "total", "remark"),
    [
        (
            "cbio.tsv",
            "#Id\tAge\n#Id\tAge\n#STRING\tNUMBER\n#1\t1\nID\tAGE\np1\t61\n",
            1,
            "left out",
        ),
        ("pandas.json", '{"id": {"0": "a", "1": "b"}, "age": {"0": 1, "1": 2}}', 1, "one row"),
        ("na.jsonl", lines_of({"age": 61}, {"age": "NA"}), 2, "age mixes"),
        ("quoted.jsonl", lines_of({"age": "61"}, {"age": "7"}), 2, "in quotes"),
        ("dates.jsonl", lines_of({"seen": "06/15/2020"}), 1, "not ISO 8601"),
        ("ids.jsonl", '{"id": 123456789012345678901234}', 1, "rounds"),
    ],
)
def test_a_file_that_may_not_mean_what_it_seems_says_so(serve, name, content, total, remark):
    found, notes = answer(serve(name, content))
    assert found == total and remark in notes


def test_the_actions_of_a_bulk_request_are_no_documents(serve):
    server = serve("bulk.ndjson", lines_of({"index": {"_id": "1"}}, {"age": 61}))
    assert "Line 1" in server.fails("bad_catalogue", "get_catalogue_fields", catalogueId="c")


@pytest.mark.parametrize(
    ("sqon", "remark"),
    [
        (leaf("gt", "seen", "2020"), "2020-01-01 alone"),
        (donors.group("and", leaf("gte", "v.n", 1), leaf("lte", "v.n", 1)), "sameElement"),
        (leaf("in", "id", [f"x{n}" for n in range(201)]), "Only 200 of the 201"),
    ],
)
def test_a_filter_that_may_not_mean_what_it_seems_says_so(serve, sqon, remark):
    server = serve(
        "c.jsonl", lines_of({"id": "a", "seen": "2020-06-15", "v": [{"n": 0}, {"n": 2}]})
    )
    assert remark in answer(server, sqon)[1]


def test_building_widens_neither_an_exact_value_nor_an_earlier_sqon(serve):
    server = serve("c.jsonl", lines_of({"sex": "Female", "n": 1}, {"sex": "Male", "n": 1}))

    def total(clause, **more):
        built = server.call(
            "build_sqon", catalogueId="c", combination="and", clauses=[clause], **more
        )
        return answer(server, built["sqon"])[0]

    assert total({"fieldNames": ["sex"], "operator": "fuzzy", "value": "female"}) == 1
    both = donors.group("and", leaf("in", "sex", ["Female", "Male"]), leaf("in", "sex", ["Male"]))
    assert total({"fieldName": "n", "operator": "gt", "value": 0}, existingSqon=both) == 1
