"""The rules for delimited text, through load_table, --table and catalogues."""

import csv
import gzip
import io
import json
import random
from datetime import date, timedelta

import pytest
from harness import SHARED
from test_workspace_tables import Loaded, as_workbook, refused, save

CASES = SHARED / "data" / "cases" / "tables"
needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="needs the public test data")

# For each file: a column, its values, and a word of the warnings.
READINGS = {
    "id-list.txt": ("column_1", [f"TCGA-AB-280{n}" for n in (2, 3, 4)], "TCGA-AB-2802"),
    "stray-quote.tsv": ("age", [61, 55, 40, 33], "line 2"),
    "leading-quote.tsv": ("note", ['"Big" mass', "ok"], "line 2"),
    "cut-off.csv": ("site", ["lung", "lung"], "line 4"),
    "short-row.csv": ("site", ["lung", "skin"], "line 3"),
    "total.csv": ("dose", [10, 20, 30], "`keep_totals`"),
    "total.csv.gz": ("dose", [10, 20, 30], "`keep_totals`"),
    "total-colon.csv": ("dose", [10, 20, 30], "TOTAL:"),
    "sum-formula.xlsx": ("dose", [10, 20, 30], "Overall"),
    "two-digit-year.csv": ("dob", ["25/03/48", "14/07/52", "30/01/75"], "`date_format`"),
    "minus-inf.tsv": ("days", [365, None, 792, 30], "-Inf"),
    "not-available.txt": ("OS_MONTHS", [7.5, 120, None, 9, 15], "[Not Available]"),
    "gdc-dashes.tsv": ("days_to_death", [None, 300, 1200], "'--"),
    "age-over-89.csv": ("age", ["61", "> 89", "9", "100", "45"], "> 89"),
    "dotted-header.csv": ("Wt. (kg)", [70], None),
    "non-latin.csv": ("年龄", [1, 2], None),
    "markers.csv": ("CD4-", [2], None),
    "ihc.csv": ("ihc", ["+1", "-", "+3", "0"], "score"),
    "icd9.csv": ("icd", ["250.00", "401.90", "174.9"], "code"),
    "german_thousands.csv": ("area", ["1.200", "12.500", "980"], "`decimal_mark`"),
    "illumina-v2.csv": ("Index", ["ACGT", "AGGT"], "Cloud_Data"),
    "illumina-sparse.csv": ("Sample_ID", ["S1", "S2"], "`sheet`"),
    "xcalibur-one-column.csv": ("File Name", ["blank_01", "s_01"], "Bracket Type"),
    "small.maf": ("Hugo_Symbol", ["TP53", "KRAS"], None),
}


@needs_cases
@pytest.mark.parametrize("name", READINGS)
def test_public_cases(lab, name):
    column, values, warning = READINGS[name]
    table = Loaded(lab, (CASES / name).read_bytes(), name)
    assert [row[table.columns.index(column)] for row in table.rows] == values
    assert warning in table.warnings if warning else table.warnings == ""
    assert table.result.get("incomplete", False) == (name in ("cut-off.csv", "short-row.csv"))


@needs_cases
@pytest.mark.parametrize(
    "path",
    ["steptoe-morex/markers.tsv", "potato-chip/pedigree.csv", "potato-chip/markers-dosage.csv"],
)
def test_public_files_from_r_keep_their_headers_and_lose_their_na(lab, path):
    text = (SHARED / "data" / "brapi" / path).read_text()
    header, *rows = csv.reader(io.StringIO(text), delimiter="\t" if "tsv" in path else ",")
    result = lab.call("load_table", file=save(lab, text))
    counts = ", ".join(f'count("{name}") AS n{i}' for i, name in enumerate(header))
    filled = tuple(sum(cell not in ("NA", "") for cell in one) for one in zip(*rows, strict=True))
    assert lab.rows_of(result["dataframe"], counts) == [filled]
    assert len(result["warnings"]) == (sum(filled) < len(header) * len(rows))


WORDS = [
    "lung",
    "Müller",
    "a, b",
    "c; d",
    'the "blank"',
    "two\nlines",
    "肺",
    "O'Neil",
    "\\N",
    "x|y",
]


def random_table(rng):
    """A file's text, and the header and rows that it holds."""
    separator = rng.choice(",;\t|")
    mark = rng.choice(".,")
    dates = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d-%b-%Y"])
    missing = rng.choice(["", "NA", "[Not Available]", "'--"])
    makers = {
        "count": lambda: rng.randrange(-50, 5000),
        "dose (µg)": lambda: rng.randrange(1, 10**5) / 4 + 0.0625,
        "CD4+": lambda: rng.choice([True, False]),
        "дата": lambda: date(2020, rng.randint(1, 12), 13) + timedelta(rng.randrange(15)),
        "note": lambda: rng.choice(WORDS),
    }
    header = ["id", "count", *rng.sample(list(makers)[1:], rng.randrange(5))]
    rows = [
        [f"S{n}", *(None if n > 1 and rng.random() < 0.2 else makers[h]() for h in header[1:])]
        for n in range(rng.randrange(2, 40))
    ]

    def spelled(value):
        if isinstance(value, float):
            return str(value).replace(".", mark)
        if isinstance(value, date):
            return value.strftime(dates)
        return missing if value is None else value

    def total(index):
        values = [row[index] for row in rows if type(row[index]) in (int, float)]
        return spelled(sum(values)) if values else ""

    lines = [[], ["Synthetic samples"], []] if rng.random() < 0.3 else []
    lines += [header, *([spelled(value) for value in row] for row in rows)]
    if rng.random() < 0.5:
        lines.append(
            [rng.choice(["Total", "Gesamt:", "Spolu", "합계"]), *map(total, range(1, len(header)))]
        )
    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(out, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(lines)
    text = out.getvalue()[: rng.choice([None, -1])].replace("\n", rng.choice(["\n", "\r\n"]))
    return text, header, [tuple(str(v) if type(v) is date else v for v in row) for row in rows]


@pytest.mark.parametrize("seed", range(60))
def test_a_random_table_reads_back(lab, seed):
    rng = random.Random(seed)
    text, header, rows = random_table(rng)
    packed = rng.random() < 0.3
    table = Loaded(lab, *((gzip.compress(text.encode()), "t.csv.gz") if packed else (text,)))
    assert (table.columns, table.rows) == (header, rows), text
    assert "incomplete" not in table.result


def test_rows_keep_their_order_and_lines_across_threads(lab):
    lines = [f'S{n},{n},"a,\nb"' if n % 1000 == 0 else f"S{n},{n},x" for n in range(300_000)]
    lines[290_001] = "S290001,x"
    total = sum(range(300_000)) - 290_001
    text = "\n".join(["id,n,note", *lines, f"All,{total},\n"])
    result = lab.call("load_table", file=save(lab, text))
    assert f"line {290_001 + 2 + 291}." in result["warnings"][0] and result["incomplete"]
    assert lab.rows_of(result["dataframe"], "count(*), sum(n)") == [(299_999, total)]
    assert lab.rows_of(result["dataframe"], "n", "LIMIT 1 OFFSET 290001") == [(290_002,)]


def test_the_options_settle_what_the_warnings_name(lab):
    text = "id,born,dose\nP1,25/03/68,10\nP2,14/07/52,-9\nP3,30/01/75,20\nP4,5\nTotal,,30\n"
    options = {"date_format": "%d/%m/%y", "missing": ["-9"]}
    warnings = Loaded(lab, text, **options).warnings
    assert all(f"`{name}`" in warnings for name in ("century", "keep_totals", "keep_ragged_rows"))
    table = Loaded(lab, text, century=1900, keep_totals=True, **options)
    assert table.rows[1:] == [
        ("P2", "1952-07-14", None),
        ("P3", "1975-01-30", 20),
        ("Total", None, 30),
    ]
    assert len(Loaded(lab, text, keep_ragged_rows=True).rows) == 5


def test_a_workbook_loses_its_total_too(lab):
    rows = [("id", "dose"), ("A", 0.1), ("B", 0.2), ("C", 0.4), ("Keskmine", 0.7 / 3)]
    assert Loaded(lab, as_workbook(rows), "book.xlsx").rows == rows[1:4]


def test_one_warning_for_each_kind_and_only_for_the_columns_read(lab):
    names = [f"v{n}" for n in range(20)]
    text = "#version 2.4\n" + "".join(
        "\t".join(row) + "\n" for row in (names, "1" * 20, ["NA"] * 20)
    )
    result = lab.call("load_table", file=save(lab, text, "calls.maf"), name="calls")
    assert sum('"NA"' in warning for warning in result["warnings"]) == 1
    repeated = "\n".join(lab.query("SELECT v17 FROM calls")["warnings"])
    assert '"v17"' in repeated and '"v0"' not in repeated


def test_any_text_may_be_gzipped_in_many_members(lab):
    packed = gzip.compress(b"ID\tchrom\tseg.mean\nS1\t1\t0.") + gzip.compress(b"5\n")
    assert Loaded(lab, packed, "cna.SEG.gz").rows == [("S1", 1, 0.5)]
    for name, text in [("a.json.gz", '{"rows": [{"n": 1}]}'), ("a.jsonl.gz", '{"n": 1}\n')]:
        assert Loaded(lab, gzip.compress(text.encode("utf-16")), name).rows == [(1,)]
    assert "cut off" in refused(lab, "bad_table", packed[:-4], "a.tsv.gz")
    assert "damaged" in refused(lab, "bad_table", packed[:-8] + bytes(8), "a.tsv.gz")
    refused(lab, "bad_table", packed + bytes(20) + packed, "a.tsv.gz")


def test_a_gzipped_file_is_refused_as_it_inflates(open_lab):
    lab = open_lab(LABPORT_WORKSPACE_OWNER_BYTES=4 << 20)
    member = gzip.compress(b"1\n" * (1 << 20))
    for name in ("a.csv.gz", "a.json.gz"):
        refused(lab, "table_too_large", member * 1000, name)


def test_a_very_wide_table_keeps_each_value_in_its_column(lab):
    makers = [lambda n: f"t{n}", lambda n: n, lambda n: n + 0.5, lambda n: None]
    rows = [tuple(makers[n % 4](n + shift) for n in range(1500)) for shift in (0, 7)]
    out = io.StringIO()
    csv.writer(out).writerows([[f"m{n}" for n in range(1500)], *rows])
    handle = lab.call("load_table", file=save(lab, out.getvalue()))["dataframe"]
    assert lab.rows_of(handle) == rows


def test_headers_are_exported_as_written(open_lab, tmp_path):
    lab = open_lab(CANVAS_EXPORT_PATH=tmp_path)
    text = "Образец,CD4+,CD4-,Δ Ct,% blasts,order\nA,1,2,3,4,5\n"
    lab.call("load_table", file=save(lab, text), name="t")
    lab.call("dataframe_export", dataframe="t", format="csv", filename="t.csv")
    lab.call("dataframe_export", dataframe="t", format="json", filename="t.json")
    assert next(tmp_path.rglob("t.csv")).read_text() == text
    assert ",".join(json.loads(next(tmp_path.rglob("t.json")).read_text())) == text.split("\n")[0]


def test_a_catalogue_is_read_by_the_same_rules(open_lab, tmp_path):
    text = "id,CD4+,parent\nS1,10,NA\nS2,[Not Available],S1\nS3,30,S1\nCelkom,40,\n"
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(text.encode()))
    lab = open_lab("--catalogue", f"c={tmp_path / 'c.csv.gz'}")
    assert lab.rows('SELECT count(*), sum("CD4+"), count(parent) FROM c') == [(3, 40, 2)]
