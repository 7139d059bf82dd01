"""load_table, on files as people save them."""

import codecs
import csv
import io
import json
from datetime import date, datetime, time

import duckdb
import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

HEADER = ["id", "name", "sex", "dose", "count", "taken", "ok"]
TYPES = ["VARCHAR", "VARCHAR", "VARCHAR", "DOUBLE", "BIGINT", "DATE", "BOOLEAN"]
SHEET = [
    ("007", "Müller, A.; B", "F", 1.5, 12, date(2024, 1, 2), True),
    ("010", 'the "blank"\nagain', "F", -0.25, 0, date(2024, 3, 25), False),
    ("#11", "O'Neil", "F", None, -3, None, None),
    ("1E3", "Na", "F", 1200.0, 4500, date(2023, 12, 31), True),
]
ROWS = [tuple(v.isoformat() if isinstance(v, date) else v for v in row) for row in SHEET]


def as_text(separator=",", end="\n", mark=".", dates="%Y-%m-%d", above=(), gap=None, **options):
    def spelled(value):
        if isinstance(value, float):
            return str(value).replace(".", mark)
        return value.strftime(dates) if isinstance(value, date) else value

    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n", **options)
    writer.writerows([*above, HEADER])
    for row in SHEET:
        writer.writerow(map(spelled, row))
        if gap is not None:
            writer.writerow(gap)
    return out.getvalue().replace("\n", end)


def as_workbook(rows, edit=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def save(lab, content, name="sheet.csv"):
    path = lab.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


class Loaded:
    def __init__(self, lab, content, name="sheet.csv", **options):
        self.result = lab.call("load_table", file=save(lab, content, name), **options)
        self.handle = self.result["dataframe"]
        self.columns, self.types = self.handle["columns"], self.handle["columnTypes"]
        self.warnings = "\n".join(self.result["warnings"])
        self.rows = lab.rows_of(self.handle)
        assert len(self.rows) == self.handle["rowCount"]


def refused(lab, reason, content, name="sheet.csv", **options):
    return lab.fails(reason, "load_table", file=save(lab, content, name), **options)


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
VARIANTS = {
    "plain.csv": as_text(),
    "semicolons.csv": as_text(";"),
    "decimal commas.csv": as_text(";", mark=","),
    "quoted decimal commas.csv": as_text(mark=","),
    "tabs.tsv": as_text("\t"),
    "tabs.csv": as_text("\t"),
    "pipes.txt": as_text("|"),
    "UPPER.CSV": as_text(),
    "declared.csv": "sep=;\r\n" + as_text(";", "\r\n"),
    "all quoted.csv": as_text(quoting=csv.QUOTE_ALL),
    "bom.csv": codecs.BOM_UTF8 + as_text().encode(),
    "utf16.txt": as_text("\t", "\r\n").encode("utf-16"),
    "crlf.csv": as_text(end="\r\n"),
    "cr.csv": as_text(end="\r"),
    "mixed ends.csv": as_text().replace("\n", "\r\n", 2),
    "no last end.csv": as_text().rstrip(),
    "empty lines.csv": "\n\n" + as_text(gap=[]),
    "empty rows.csv": as_text(gap=[""] * 7),
    "empty column.csv": as_text().replace("ok\n", "ok,\n").replace("True\n", "True,\n"),
    "spaces.csv": as_text(";").replace(";F;", " ; F ; ").replace("id;", " id\u00a0;"),
    "grouped.csv": as_text(";", mark=",").replace("1200,0", "1.200,0").replace("4500", "4 500"),
    "day first.csv": as_text(dates="%d/%m/%Y"),
    "month first.csv": as_text(dates="%m/%d/%Y"),
    "dotted.csv": as_text(";", mark=",", dates="%d.%m.%Y"),
    "named month.csv": as_text(dates="%d-%b-%Y"),
    "long date.csv": as_text(dates="%B %d, %Y"),
    "plate[1]*'.csv": as_text(),
    "count=7/sheet.csv": as_text(),
    "list.json": json.dumps(RECORDS, indent=2),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "book.xlsx": as_workbook([HEADER, *SHEET]),
    "offset.xlsx": as_workbook([[], *([None, *row] for row in [HEADER, *SHEET])]),
    "1904.xlsx": as_workbook([HEADER, *SHEET], lambda b: setattr(b, "epoch", CALENDAR_MAC_1904)),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_load_alike(lab, name):
    table = Loaded(lab, VARIANTS[name], name)
    assert (table.columns, table.types, table.rows) == (HEADER, TYPES, ROWS)
    assert table.warnings == ""


TITLED = {
    "one.csv": as_text(above=[["Batch 7"]]),
    "padded.csv": as_text(";", above=[["Batch 7", *[""] * 6], [""] * 7]),
    "commas.csv": as_text(";", above=[["Batch 7, plate 2, redone"]]),
    "illumina.csv": as_text(above=[["Batch 7"], ["Operator", "AB"], ["Date", "2024-01-02"], []]),
    "long.csv": as_text(above=[["Batch 7"], *([f"Setting {n}", n] for n in range(20))]),
    "book.xlsx": as_workbook([["Batch 7"], [], HEADER, *SHEET]),
}


@pytest.mark.parametrize("name", TITLED)
def test_titles_are_passed_over_with_a_word(lab, name):
    table = Loaded(lab, TITLED[name], name)
    assert (table.columns, table.types, table.rows) == (HEADER, TYPES, ROWS)
    assert "above the table were left out" in table.warnings and "Batch 7" in table.warnings


def test_the_header_can_be_placed_or_absent(lab):
    assert Loaded(lab, "x,y\na,b\n1,2\n", skip_rows=1).columns == ["a", "b"]
    assert "looks like data" in Loaded(lab, "1,2\n3,4\n").warnings
    assert Loaded(lab, "1,2\n3,4\n", header=True).columns == ["1", "2"]
    table = Loaded(lab, "1,2\n3,4\n", header=False)
    assert (table.columns, table.rows) == (["column_1", "column_2"], [(1, 2), (3, 4)])


@pytest.mark.parametrize("value", ["1", "one"])
def test_remarks_beside_the_last_rows_make_no_title_of_the_first(lab, value):
    table = Loaded(lab, "a,b\n" + f"x,{value}\n" * 2 + f"x,{value},redone\n" * 4)
    assert (table.columns, len(table.rows)) == (["a", "b", "column_3"], 6)


def test_ragged_rows_can_all_be_kept(lab):
    table = Loaded(lab, "a,b,c\n1\n2,x,y\n3,x,y,z\n4,x,y\n", keep_ragged_rows=True)
    assert [row[0] for row in table.rows] == [1, 2, 3, 4]
    assert table.rows[2] == (3, "x", "y", "z")
    assert "Column 4 has no header" in table.warnings


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("Total,7", "summary"),
        ("# checked,", "comment"),
        ("a,b,c", "repeats the header"),
        ("Exported by AB", "only one cell"),
    ],
)
def test_a_row_that_may_not_be_data_is_kept_and_named(lab, row, warning):
    table = Loaded(lab, f"a,b,c\nx,1,u\ny,2,v\n{row}\n")
    assert len(table.rows) == 3
    assert "Row 3" in table.warnings and warning in table.warnings


def column(*cells):
    return "n\tv\n" + "".join(f"x\t{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["01/02/2024", "03/04/2024"], "`date_format`"),
        (["25/01/2024", "01/25/2024"], "`date_format`"),
        (["01/02/24", "25/02/24"], "`date_format`"),
        (["2024-02-30", "2024-02-01"], '"2024-02-30" in row 1'),
        (["2024-01-02 10:00Z", "2024-01-02 10:00"], "offset from UTC"),
        (["1,234", "5,678"], "`decimal_mark`"),
        (["1.5", "2,5"], "is not a plain number"),
        (["1.5", "<LOD", "2"], '"<LOD" in row 2'),
        (["12%", "9.5%"], "unit"),
        (["5 mg", "<0.1", "$3"], "unit"),
        (["1E3", "2E5"], "may be an id"),
        (["9007199254740993", "0.5"], "would round"),
        (["12345678901234567890123", "1"], "is not a plain number"),
    ],
)
def test_a_doubtful_column_stays_as_written_and_says_why(lab, cells, warning):
    table = Loaded(lab, column(*cells))
    assert table.rows == [("x", cell) for cell in cells]
    assert 'Column "v" stays text' in table.warnings and warning in table.warnings


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["01/02/2024"], {"date_format": "%d/%m/%Y"}, ["2024-02-01"]),
        (["01/02/24 14:30"], {"date_format": "%m/%d/%y %H:%M"}, ["2024-01-02 14:30:00"]),
        (["1,234"], {"decimal_mark": "comma"}, [1.234]),
        (["1,234"], {"decimal_mark": "point"}, [1234]),
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1.5e-3", "1E3", "\u22122"], {}, [0.0015, 1000, -2]),
        (["9007199254740993"], {}, [9007199254740993]),
        (["3/25/2024 12:05 AM", "3/2/2024"], {}, ["2024-03-25 00:05:00", "2024-03-02 00:00:00"]),
        (["2024-01-02T03:04:05.25+02:00"], {}, ["2024-01-02 01:04:05.25+00"]),
    ],
)
def test_a_clear_column_gets_its_type(lab, cells, options, values):
    table = Loaded(lab, column(*cells), **options)
    assert ([row[1] for row in table.rows], table.warnings) == (values, "")


def test_missing_is_null_and_never_zero(lab):
    table = Loaded(lab, column("1", "NA", "", "#DIV/0!"))
    assert [row[1] for row in table.rows] == [1, None, None, None]
    assert '2 cell(s) such as "NA"' in table.warnings


def test_dates_saved_as_numbers_are_pointed_out(lab):
    assert "DATE '1899-12-30'" in Loaded(lab, column("45306", "45325")).warnings
    assert lab.rows("SELECT DATE '1899-12-30' + 45306") == [("2024-01-15",)]


def test_the_last_row_has_a_say_in_the_type(lab):
    text = "id\n" + "".join(f"{n}\n" for n in range(100_000)) + "007\n"
    handle = lab.call("load_table", file=save(lab, text))["dataframe"]
    assert lab.rows_of(handle, rest="OFFSET 99999") == [("99999",), ("007",)]


def test_names_stay_as_written_unless_they_repeat(lab):
    table = Loaded(lab, 'Dose (µg),2nd,order,a b,a_b,A_B,"x"");--"\n1,2,3,4,5,6,7\n')
    assert table.columns == ["Dose (µg)", "2nd", "order", "a b", "a_b", "A_B_2", 'x");--']
    assert table.rows == [(1, 2, 3, 4, 5, 6, 7)]
    legend = table.handle["columnLegend"]
    assert legend == {"A_B_2": "A_B"} and '"A_B_2"' in table.warnings
    (described,) = lab.call("dataframe_describe", dataframe=table.handle["tableName"])["tables"]
    assert described["columnLegend"] == legend
    assert described["provenance"]["query"]["file"] == "sheet.csv"


def test_another_encoding_must_be_named(lab):
    content = as_text().encode("windows-1252")
    message = refused(lab, "bad_encoding", content)
    assert "Line 2" in message and "`encoding`" in message
    assert Loaded(lab, content, encoding="windows-1252").rows == ROWS


def test_json_keeps_nesting_absent_keys_and_quoted_numbers(lab):
    records = [{"id": "12", "tags": ["a"]}, {}, {"id": "13", "late": 0.1}]
    table = Loaded(lab, json.dumps({"count": 3, "samples": records}), "wrapped.json")
    assert table.types == ["VARCHAR", "JSON", "DOUBLE"]
    assert table.rows == [("12", '["a"]', None), (None, None, None), ("13", None, 0.1)]
    assert '"samples"' in table.warnings and "numbers in quotes" in table.warnings


def test_parquet_keeps_its_types(lab, tmp_path):
    sql = "SELECT '007' AS \"sample id\", 1.50 AS dose, [1, 2] AS wells, DATE '2024-01-02' AS day"
    duckdb.sql(sql).write_parquet(str(tmp_path / "t"))
    table = Loaded(lab, (tmp_path / "t").read_bytes(), "dose=9/t.parquet")
    assert table.types == ["VARCHAR", "DECIMAL(3,2)", "INTEGER[]", "DATE"]
    assert table.rows == [("007", "1.50", [1, 2], "2024-01-02")]
    assert table.columns[0] == "sample id"


def test_a_workbook_shows_what_excel_shows(lab):
    def edit(book):
        book.active["A2"].number_format = "000"
        book.active["D2"].number_format = '0.0 "days"'

    cells = [7, datetime(2024, 1, 2, 13, 30, 5), time(9, 5), 2.5, "=1+1"]
    table = Loaded(lab, as_workbook([list("abcde"), cells], edit), "book.xlsx")
    assert table.rows == [("007", "2024-01-02 13:30:05", "09:05:00", 2.5, None)]
    assert "E2" in table.warnings and "no saved result" in table.warnings


def test_sheets_are_named_and_chosen(lab):
    def edit(book):
        for title in ("Plate 1", "Plate 2"):
            book.create_sheet(title).append(["plate"])
            book[title].append([title])

    content = as_workbook([], edit)
    first = Loaded(lab, content, "book.xlsx")
    assert first.rows == [("Plate 1",)] and '"Plate 2"' in first.warnings
    assert Loaded(lab, content, "book.xlsx", sheet="plate 2").rows == [("Plate 2",)]
    assert '"Plate 1"' in refused(lab, "sheet_not_found", content, "book.xlsx", sheet="Plate 3")


@pytest.mark.parametrize(
    ("name", "content", "reason", "cause"),
    [
        ("a.csv", "", "bad_table", "is empty"),
        ("a.csv", "\n,,\n", "bad_table", "0 rows"),
        ("a.csv", 'a,b\n1,"open\nstill\n2,3\n', "bad_table", "never closed"),
        ("a.csv", "a,b\n".encode("utf-16-le"), "bad_encoding", "NUL"),
        ("a.csv", VARIANTS["book.xlsx"], "unsupported_table", "despite its name"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "bad_table", "not a whole xls"),
        ("a.pdf", "%PDF", "unsupported_table", ".csv"),
        ("a.xlsx", VARIANTS["book.xlsx"][:900], "bad_table", "not a whole"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "bad_table", "not valid JSON"),
        ("a.json", "[1, 2]", "bad_table", "not an object"),
        ("a.parquet", "PAR1 and no more", "bad_table", "a.parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(lab, name, content, reason, cause):
    before = lab.files()
    message = refused(lab, reason, content, name)
    assert cause in message and str(lab.scratch) not in message
    assert lab.files() == before


def test_a_missing_file_names_the_tables_beside_it(lab):
    save(lab, "a\n1\n", "sheets/plate.csv")
    assert "sheets/plate.csv" in lab.fails("file_not_found", "load_table", file="sheets/x.csv")
    lab.fails("outside_root", "load_table", file="../x.csv")


def test_limits_on_a_table(open_lab):
    lab = open_lab(LABPORT_TABLE_MAX_COLUMNS=6, LABPORT_WORKSPACE_OWNER_BYTES=1 << 20)
    for name in ("plain.csv", "list.json", "book.xlsx"):
        refused(lab, "too_many_columns", VARIANTS[name], name)
    refused(lab, "workspace_full", "a\n" * (1 << 20))
    refused(open_lab(LABPORT_LOAD_TIMEOUT_MS=1), "load_timeout", "a\n" * (1 << 20))


@pytest.mark.parametrize("name", ["plots.csv", "plots.xlsx"])
@pytest.mark.parametrize(
    ("cells", "expected", "warned"),
    [
        (["1.1", "1.2", "1.10"], ["1.1", "1.2", "1.10"], '"1.10" and "1.1" may be two ids'),
        (["2.20", "0.0", "2.2"], ["2.20", "0.0", "2.2"], '"2.2" and "2.20" may be two ids'),
        (["1,1", "1,10"], ["1,1", "1,10"], '"1,10" and "1,1" may be two ids'),
        (["1.2", "1.10"], [1.2, 1.1], "`text_columns`"),
        (["1.10", "2.25"], [1.1, 2.25], None),
        (["1.1", "1.10", "0.05"], [1.1, 1.1, 0.05], None),
        (["1.1", "1.10", "3"], [1.1, 1.1, 3.0], None),
    ],
)
def test_ids_of_block_and_plot_stay_apart(lab, name, cells, expected, warned):
    rows = [("plot", "line"), *((cell, "A") for cell in cells)]
    content = as_workbook(rows) if name.endswith("xlsx") else "\n".join(map(";".join, rows))
    loaded = lab.call("load_table", file=save(lab, content, name))
    assert [plot for (plot,) in lab.rows_of(loaded["dataframe"], "plot")] == expected
    assert [warned in text for text in loaded["warnings"]] == ([True] if warned else [])
    kept = lab.call("load_table", file=name, text_columns=["plot"])
    assert [plot for (plot,) in lab.rows_of(kept["dataframe"], "plot")] == cells
    lab.fails("invalid_arguments", "load_table", file=name, text_columns=["plto"])


def test_the_date_format_that_is_suggested_works(lab):
    name = save(lab, "sample,taken\na,02.03.2024\n")
    (warning,) = lab.call("load_table", file=name)["warnings"]
    loaded = lab.call("load_table", file=name, date_format=warning.split('"')[-2])
    assert lab.rows_of(loaded["dataframe"], "taken") == [("2024-03-02",)]
