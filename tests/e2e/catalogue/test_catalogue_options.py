"""Catalogues of tables: their headers, their options in labport.toml, and joined files."""

import csv
import gzip
import json
import random

import pytest
from donors import EVERYTHING, leaf
from harness import SHARED, run


@pytest.fixture
def serve(start, tmp_path):
    """Writes the files, and serves the catalogue `c` with these options."""

    def start_server(options, files):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "labport.toml").write_text("[catalogue.c]\n" + options)
        return start("serve", "--config", tmp_path / "labport.toml")

    return start_server


def query(server, *fields, sqon=EVERYTHING, **more):
    return server.call("execute_query", catalogueId="c", sqon=sqon, fields=fields, **more)


def refusal(server):
    result = server.call_raw("execute_query", catalogueId="c", sqon=EVERYTHING)
    return result["structuredContent"]["error"]["message"]


HEADERS = ["Pat. No.", "Wt. (kg)", "PM2.5", "CD4+", "CD4-", "Возраст", "年龄", "a", "a.b"]


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_headers_stay_as_written(serve, name):
    headers = HEADERS if name == "t.csv" else HEADERS[:-1]
    row = {header: number for number, header in enumerate(headers, 1)}
    text = ",".join(headers) + "\n" + ",".join(map(str, row.values())) + "\n"
    server = serve(f'file = "{name}"', {"t.csv": text, "t.jsonl": json.dumps(row)})
    fields = server.call("get_catalogue_fields", catalogueId="c")["fields"]
    assert (set(fields), fields["CD4-"]["displayName"]) == (set(headers), "CD4-")
    ours = query(
        server,
        *headers,
        sqon=leaf("gt", "Wt. (kg)", 1),
        queryType="both",
        aggregationFields=headers,
    )
    assert ours["hits"] == [row]
    assert {key: one["stats"]["sum"] for key, one in ours["aggregations"].items()} == row
    assert server.call("dataframe_query", sql="FROM c")["rows"] == [
        {header: str(number) for header, number in row.items()}
    ]


def test_an_encoding_is_not_guessed_and_can_be_given(serve):
    files = {"t.csv": "id,site\nP1,Müller\n".encode("cp1252")}
    assert "labport.toml" in refusal(serve('file = "t.csv"', files))
    server = serve('file = "t.csv"\nencoding = "windows-1252"', files)
    assert query(server, "site")["hits"] == [{"site": "Müller"}]


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public test data")
@pytest.mark.parametrize("name", ["dotted-header.csv", "excel-1252.csv"])
def test_public_cases_are_catalogues(serve, name):
    data = (SHARED / "data" / "cases" / "tables" / name).read_bytes()
    rows = list(csv.DictReader(data.decode("cp1252").splitlines()))
    server = serve('file = "t.csv"\nencoding = "windows-1252"', {"t.csv": data})
    hits = query(server, *rows[0])["hits"]
    assert [{key: str(value) for key, value in hit.items()} for hit in hits] == rows


def test_the_options_are_those_of_load_table(serve):
    text = "id;icd;kg;seen;age\n1;250.00;1,250;03/04/2020;-99\n2;250.0;2,500;04/04/2020;61\n"
    options = """file = "t.csv.gz"
        text_columns = ["icd"]
        decimal_mark = "comma"
        date_format = "%d/%m/%Y"
        missing = ["-99"]"""
    ours = query(
        serve(options, {"t.csv.gz": gzip.compress(text.encode())}), "icd", "kg", "seen", "age"
    )
    assert ours["hits"][0] == {"icd": "250.00", "kg": 1.25, "seen": "2020-04-03", "age": None}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ('encoding = "utf-8"', "needs a file"),
        ('file = "t.csv"\nencodng = "utf-8"', "encodng"),
        ('file = "t.csv"\nskip_rows = -1', "skip_rows"),
        ('file = "t.csv"\nname = "x"', "name"),
        ('file = "t.csv"\nnested.s = { file = "t.csv" }', "key"),
        ('file = "t.csv"\nnested.s = { file = "no.csv", key = "id" }', "no.csv"),
        ('file = "t.csv"\nnested.s = { file = "t.csv", key = "id", shet = "x" }', "in nested.s"),
        ('file = "opensearch+http://127.0.0.1:1/i"\nsheet = "x"', "takes no options"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, words):
    (tmp_path / "t.csv").write_text("id\n1\n")
    (tmp_path / "labport.toml").write_text("[catalogue.c]\n" + options)
    done = run("call", "list_catalogues", cwd=tmp_path)
    assert (done.returncode, words in done.stderr, "line 1" in done.stderr) == (2, True, True), (
        done.stderr
    )


def test_a_cut_file_makes_every_answer_incomplete(serve):
    server = serve(
        'file = "t.csv"', {"t.csv": "id,site,stage,age\nA,lung,II,61\nB,lung,III,55\nC,sk"}
    )
    assert (query(server)["total"], query(server)["incomplete"]) == (2, True)
    assert server.call("suggest_values", catalogueId="c", fieldName="site")["incomplete"]
    assert server.call("load_catalogue", catalogueId="c", fields=["id"])["incomplete"]
    assert server.call("dataframe_query", sql="SELECT count(*) FROM c")["incomplete"]


NESTED = """file = "donors.csv"
    [catalogue.c.nested.samples]
    file = "samples.tsv"
    key = "donor"
    parent_key = "id"
    nested.calls = { file = "calls.jsonl", key = "sample" }"""


def test_random_files_join_as_a_naive_join_does(serve):
    rng = random.Random(3)
    ids = [*range(1, 30), "007", "x"]
    samples = [(f"s{n}", str(rng.choice([*ids, "none"]))) for n in range(60)]
    calls = [{"sample": f"s{rng.randrange(64)}", "n": n} for n in range(200)]
    server = serve(
        NESTED,
        {
            "donors.csv": "id,age\n" + "".join(f"{one},61\n" for one in ids),
            "samples.tsv": "sample\tdonor\n" + "".join(f"{a}\t{b}\n" for a, b in samples),
            "calls.jsonl": "\n".join(map(json.dumps, calls)),
        },
    )
    ours = query(server, "id", "samples.calls.n", first=100)
    assert ours["hits"] == [
        {
            "id": donor,
            "samples": [
                {"calls": [{"n": call["n"]} for call in calls if call["sample"] == sample]}
                for sample, owner in samples
                if owner == donor
            ],
        }
        for donor in map(str, ids)
    ]
    stray_samples = sum(owner == "none" for _, owner in samples)
    stray_calls = sum(call["sample"] not in dict(samples) for call in calls)
    notes = " ".join(ours["notes"])
    assert f"{stray_samples} of the 60 rows of samples.tsv are left out" in notes
    assert f"{stray_calls} of the 200 rows of calls.jsonl are left out" in notes
    assert ours["incomplete"]


def test_repeated_and_empty_keys_are_named_and_a_changed_file_is_read(serve, tmp_path):
    options = 'file = "d.csv"\nnested.s = { file = "s.csv", key = "id" }'
    server = serve(options, {"d.csv": "id,age\nA,61\nA,55\n,70\n", "s.csv": "id,n\nA,5\n,6\n"})
    ours = query(server, "s.n")
    assert ours["hits"] == [{"s": [{"n": 5}]}, {"s": [{"n": 5}]}, {"s": []}]
    notes = " ".join(ours["notes"])
    assert "an empty one (Data row 2 of s.csv)" in notes
    assert '"A" (Data row 2 of d.csv)' in notes
    (tmp_path / "s.csv").write_text("ID,n\nA,5\n")
    assert 'no column "id" to join by' in refusal(server)
    (tmp_path / "s.csv").write_text("id,n\nA,5\n")
    (tmp_path / "d.csv").write_text("id,s\nA,1\n")
    assert 'has a field "s" already' in refusal(server)
