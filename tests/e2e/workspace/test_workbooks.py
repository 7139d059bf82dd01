"""xlsx and xls workbooks, as tables and as catalogues."""

import random
import struct
from datetime import date, datetime
from pathlib import Path

import pytest
import xlrd
import xlwt
from harness import BUILD, SHARED, run
from workbooks import archive, bare_xlsx, record, text_row, xls, xls_with, xlsx

both_kinds = pytest.mark.parametrize("write", [xlsx, xls])


def load(lab, content, name="book.xlsx", **options):
    """The rows, and the warnings as one text."""
    (lab.folder / name).write_bytes(content)
    result = lab.call("load_table", file=name, **options)
    return lab.rows_of(result["dataframe"]), "\n".join(result["warnings"])


def refused(lab, reason, content, name="book.xlsx", **options):
    (lab.folder / name).write_bytes(content)
    return lab.fails(reason, "load_table", file=name, **options)


def merging(*ranges):
    """Each is a first and last row, a first and last column, and the value."""

    def edit(book, sheet):
        for top, bottom, left, right, value in ranges:
            if isinstance(book, xlwt.Workbook):
                sheet.write_merge(top, bottom, left, right, value)
            else:
                sheet.merge_range(top, left, bottom, right, value)

    return edit


@both_kinds
def test_a_clean_workbook_gives_its_values_and_no_warning(lab, write):
    rows = [
        ["id", "name", "level", "taken", "at", "ok", "lasted"],
        [(7, "000"), "Müller 𝛼", (95, '0 "mg/dL"'), (date(2024, 3, 25), "dd.mm.yyyy")],
        [(12, "000"), "Жанна", (-1.25, '0.00 "mg/dL"'), (date(1999, 12, 31), "mm-dd-yy")],
    ]
    rows[1] += [(datetime(2024, 1, 2, 13, 30, 5), "yyyy-mm-dd hh:mm"), True, (1.5, "[h]:mm")]
    rows[2] += [None, False, (0.25, "[h]:mm")]
    assert load(lab, write(rows), f"clean.{write.__name__}") == (
        [
            ("007", "Müller 𝛼", 95, "2024-03-25", "2024-01-02 13:30:05", True, "36:00:00"),
            ("012", "Жанна", -1.25, "1999-12-31", None, False, "06:00:00"),
        ],
        "",
    )


@both_kinds
def test_a_merged_value_holds_for_its_rows(lab, write):
    rows = [[], ["arm", "id", "age"], *([None, f"P{n}", 30 + n] for n in range(6))]
    edit = merging((0, 0, 0, 2, "Trial 7"), (2, 4, 0, 0, "A"), (5, 6, 0, 0, "B"))
    loaded, warnings = load(lab, write(rows, edit))
    assert [row[0] for row in loaded] == ["A", "A", "A", "B", "B", None]
    assert "A3:A5, A6:A7" in warnings and "Trial 7" in warnings and "across" not in warnings


@both_kinds
def test_merges_add_no_row_and_no_column(lab, write):
    rows = [["id", "a", "b"], [], [], [None, None, None], ["P3", 5, 6]]
    tall = [(1, 2, column, column, value) for column, value in enumerate(["P1", 1, 2])]
    rows[3][0] = "P2"
    loaded, warnings = load(lab, write(rows, merging(*tall, (3, 3, 1, 2, 9))))
    assert loaded == [("P1", 1, 2), ("P2", 9, None), ("P3", 5, 6)]
    assert "across columns" in warnings and "B4:C4" in warnings


def test_formulas_that_were_never_calculated_are_null(lab):
    def edit(book, sheet):
        sheet.write_array_formula("D2:D3", "{=B2:B3*2}")

    rows = [["id", "kg", "half", "twice"], ["A", 0, "=B2/2"], ["B", 90, "=B3/2"]]
    loaded, warnings = load(lab, xlsx(rows, edit))
    assert loaded == [("A", 0, None, None), ("B", 90, None, None)]
    assert "C2, C3" in warnings and "D2, D3" in warnings
    rows = [["id", "half"], ["A", xlwt.Formula("1/2")]]
    loaded, warnings = load(lab, xls(rows))
    assert loaded == [("A", None)] and "no saved result" in warnings


def test_a_calculated_zero_is_zero(lab):
    cells = [text_row("n"), *["<row><c><f>1-1</f><v>0</v></c></row>"] * 2]
    assert load(lab, bare_xlsx(cells, index='<calcPr calcId="191029"/>')) == ([(0,), (0,)], "")

    def edit(book, sheet):
        sheet.write_formula("A2", "=1-1", None, 0)
        sheet.write_formula("A3", "=1+1", None, 2)

    loaded, warnings = load(lab, xlsx([["n"]], edit))
    assert loaded == [(0,), (2,)] and "may never have been calculated: A2." in warnings


@both_kinds
def test_dates_among_names_are_named(lab, write):
    genes = ["TP53", (date(2024, 9, 2), "d-mmm"), "FLT3", (date(2024, 3, 1), "d-mmm")]
    _, warnings = load(lab, write([["gene", "fc"], *([gene, 1] for gene in genes)]))
    assert "A3 (2024-09-02), A5 (2024-03-01)" in warnings
    days = [(date(2024, 9, 2), "d-mmm"), "NA", "2024-09-03"]
    _, warnings = load(lab, write([["day", "n"], *([day, 1] for day in days)]))
    assert "among other values" not in warnings


@both_kinds
def test_units_in_formats_are_named(lab, write):
    rows = [["id", "dose"], ["a", (500, '0 "mg"')], ["b", (2, r"0\ \g")], ["c", (1, "0.0")]]
    loaded, warnings = load(lab, write(rows), name := "units.xls")
    assert [dose for _, dose in loaded] == [500, 2, 1]
    assert '"mg" in B2; "g" in B3; none in B4' in warnings
    table = lab.call("load_table", file=name)["dataframe"]["tableName"]
    assert not lab.query(f"SELECT id FROM {table}").get("warnings")
    styles = ["0.00", "#,##0.00;[Red](#,##0.00)", "0.00E+00", "# ?/?", '_(* #,##0_);_(* "-"_)']
    assert load(lab, write([["n"], *([(1.5, code)] for code in styles)]))[1] == ""


def test_escapes_runs_and_parts_found_by_their_links(lab):
    texts = {
        "a_x000A_b_x0009_c": "a\nb\tc",
        "run_x005F_x0100_a": "run_x0100_a",
        "a_x000D_\nb": "a\nb",
        "_xD835__xDEFC_ _x00b5_": "𝛼 µ",
        "max_x12_ _xZZZZ_ _xD835_": "max_x12_ _xZZZZ_ _xD835_",
    }
    strings = [f"<si><t>{text}</t></si>" for text in texts]
    strings.append("<si><r><t>CD</t></r><r><t>4</t></r><rPh><t>guide</t></rPh></si>")
    shared = [f'<row><c t="s"><v>{n}</v></c></row>' for n in range(len(strings))]
    content = bare_xlsx([text_row("v"), *shared, *map(text_row, texts)], strings)
    loaded, _ = load(lab, content, header=True)
    assert [text for (text,) in loaded] == [*texts.values(), "CD4", *texts.values()]


def formula(row, column, result):
    return record(0x06, "3H8sHIH", row, column, 15, result, 0, 0, 0)


def test_xls_results_errors_and_charts(lab):
    text, error = b"\0" * 6 + b"\xff\xff", b"\2\0\7\0\0\0\xff\xff"
    chart = record(0x809, "2H12x", 0x600, 0x20) + record(0x203, "3Hd", 1, 0, 0, 99) + record(0x0A)
    content = xls_with(
        [["n", "label"]],
        formula(1, 0, struct.pack("<d", 24.5)),
        formula(1, 1, text) + record(0x207, "HB3s", 3, 0, b"low"),
        formula(3, 0, error) + formula(3, 1, text) + record(0x207, "HB4s", 4, 0, b"none"),
        record(0x205, "3H2B", 2, 0, 15, 0x07, 1) + record(0x204, "4HB2s", 2, 1, 15, 2, 0, b"hi"),
        chart,
    )
    assert xlrd.open_workbook(file_contents=content).sheet_by_index(0).row_values(1) == [
        24.5,
        "low",
    ]
    assert load(lab, content, "a.xls")[0] == [(24.5, "low"), (None, "hi"), (None, "none")]


def test_xls_sheets_and_the_1904_calendar(lab):
    def edit(book, sheet):
        book.dates_1904 = sheet.visibility = 1
        for name in ("Plate µ", "Other"):
            added = book.add_sheet(name)
            added.write(0, 0, "day")
            added.write(1, 0, date(2024, 3, 25), xlwt.easyxf(num_format_str="yyyy-mm-dd"))

    content = xls([["secret"], [1]], edit)
    loaded, warnings = load(lab, content, "a.xls")
    assert loaded == [("2024-03-25",)] and 'Only the sheet "Plate µ"' in warnings
    assert load(lab, content, "a.xls", sheet="sheet1")[0] == [(1,)]


def test_an_instrument_s_excel_2_file(lab):
    label = record(0x04, "2H3xB2s", 0, 0, 2, b"\xb5g")
    cells = record(0x02, "2H3xH", 1, 0, 7) + record(0x03, "2H3xd", 2, 0, 0.5)
    content = record(0x09, "2H", 2, 0x10) + label + cells + record(0x0A)
    assert "`encoding`" in refused(lab, "bad_encoding", content, "a.xls")
    assert load(lab, content, "a.xls", encoding="windows-1252")[0] == [(7,), (0.5,)]


@both_kinds
@pytest.mark.parametrize("seed", range(3))
def test_random_values_read_back(lab, write, seed):
    pick = random.Random(seed)

    def text():  # The long ones cross several records of an xls file.
        letters = pick.choice(["abc", "aµé", "Жя日", "_x0A"])
        return "t" + "".join(pick.choices(letters, k=pick.choice([1, 5, 40, 40, 9000])))

    def number():
        whole = pick.randint(-(1 << pick.randint(1, 40)), 1 << 29)
        return pick.choice([whole, whole / 100, whole / 8, float(f"{pick.gauss():.12e}")])

    rows = [(f"r{n}", text(), number(), number(), number()) for n in range(60)]
    assert load(lab, write([list("abcde"), *map(list, rows)]))[0] == rows


@both_kinds
def test_a_cut_or_damaged_workbook_gives_no_wrong_row(lab, write):
    rows = [(f"sample {n}", n + 0.1) for n in range(400)]
    content = write([["id", "dose"], *map(list, rows)])
    pick = random.Random(1)
    refusals = 0
    for _ in range(30):
        at = pick.randrange(8, len(content))
        sector = max(at // 512, 1) * 512
        # Only xlsx has checksums. An xls file loses whole sectors.
        flipped = content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :]
        zeroed = content[:sector] + bytes(512) + content[sector + 512 :]
        for broken in (content[:at], flipped if write is xlsx else zeroed):
            (lab.folder / "broken.xls").write_bytes(broken)
            reply = lab.call_raw("load_table", file="broken.xls")
            if reply["isError"]:
                refusals += 1
                assert "bad_table" in str(reply) or "unsupported_table" in str(reply)
            else:
                assert lab.rows_of(reply["structuredContent"]["dataframe"]) == rows
    assert refusals > 30


def test_changed_bytes_in_an_xls_file_give_a_table_or_a_refusal(lab):
    rows = [
        [f"Größe {n}", n + 0.5, (45000 + n, "D-MMM-YY"), xlwt.Formula("1+1")] for n in range(12)
    ]
    content = xls([["id", "dose", "day", "sum"], *rows], merging((14, 15, 0, 0, "arm")))
    filled = [at for at, byte in enumerate(content) if byte not in (0, 255)]
    pick = random.Random(2)
    refusals = 0
    for _ in range(80):
        broken = bytearray(content)
        for at in pick.sample(filled, pick.choice([1, 2, 8])):
            broken[at + pick.randrange(2)] = pick.choice([0, 1, 127, 255, pick.randrange(256)])
        (lab.folder / "broken.xls").write_bytes(broken)
        reply = lab.call_raw("load_table", file="broken.xls")
        if reply["isError"]:
            refusals += 1
            reasons = ("bad_table", "unsupported_table", "too_many_columns", "bad_encoding")
            assert any(reason in str(reply) for reason in reasons), reply
    assert 0 < refusals < 80


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ('<row r="2"><c><v>1</v></c></row><row r="1"><c><v>2</v></c></row>', "out of order"),
        ('<row><c r="A1"><v>1</v></c><c r="A1"><v>2</v></c></row>', "repeated"),
        ('<row><c t="s"><v>5</v></c></row>', "lacks the text of cell A1"),
        ('<row><c r="7"><v>5</v></c></row>', "names no cell"),
        ("<row><c><v>5</v></row>", "mismatched tag"),
    ],
)
def test_a_malformed_sheet_is_refused(lab, cells, cause):
    assert cause in refused(lab, "bad_table", bare_xlsx([cells]))


def test_a_file_named_xls_is_read_as_what_it_is(lab):
    rows = [["id", "n"], ["a", 1]]
    for content in (xlsx(rows), b"id\tn\r\na\t1\r\n", "id\tn\na\t1\n".encode("utf-16")):
        assert load(lab, content, "export.XLS")[0] == [("a", 1)]
    locked = xls(rows).replace(record(0xE1, "H", 0x04B0), record(0x2F, "H", 1))
    for content, cause in {
        b"\xef\xbb\xbf\n<html><table><tr><td>id": "HTML",
        "<TABLE><TR>".encode("utf-16"): "HTML",
        b'<?xml version="1.0"?><Workbook>': "XML",
        archive({"content.xml": "<a/>"}): "no Excel workbook",
        locked: "password",
    }.items():
        assert cause in refused(lab, "unsupported_table", content, "export.xls")


def peak_mebibytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


LONG_TEXT = f"<si><t>{'x' * 30_000}</t></si>"
FIRST_TEXT = '<row><c t="s"><v>0</v></c></row>'
INFLATING = {
    "cells": lambda: bare_xlsx(["<row><c><v>1</v></c></row>" * 200_000]),
    "strings": lambda: bare_xlsx([FIRST_TEXT], [LONG_TEXT] * 200),
    "one string in many cells": lambda: bare_xlsx([FIRST_TEXT] * 200, [LONG_TEXT]),
}


@pytest.mark.parametrize("name", INFLATING)
def test_a_workbook_is_held_to_the_limit_as_it_inflates(open_lab, tmp_path, name):
    (book := tmp_path / "a.xlsx").write_bytes(INFLATING[name]())
    limits = {"LABPORT_WORKSPACE_OWNER_BYTES": 1 << 20, "LABPORT_MAX_CATALOGUE_BYTES": 1 << 20}
    lab = open_lab("--catalogue", f"c={book}", data=tmp_path, **limits)
    lab.fails("table_too_large", "load_table", file="a.xlsx")
    assert "unpacks to more than 1048576 bytes" in str(
        lab.call_raw("dataframe_query", sql="FROM c")
    )


@pytest.mark.skipif(BUILD.name in ("asan", "tsan"), reason="a sanitizer needs memory of its own")
def test_memory_does_not_grow_with_strings_or_markup(open_lab):
    lab = open_lab()
    last = '<row><c t="s"><v>10000</v></c></row>'
    content = bare_xlsx([text_row("v"), last], [*[LONG_TEXT] * 10_000, "<si><t>last</t></si>"])
    assert load(lab, content, header=True)[0] == [("last",)]
    for markup in (["<a>" * 2_000_000], ['<a b="', "x" * 40_000_000]):
        assert "too long or too deep" in refused(lab, "bad_table", bare_xlsx(markup))
    assert max(map(peak_mebibytes, lab.workers())) < 250


@both_kinds
def test_a_catalogue_and_a_table_option_read_alike(open_lab, tmp_path, write):
    rows = [["arm", "id"], [None, "P1"], [None, "P2"], ["B", "P3"]]
    (book := tmp_path / f"a.{write.__name__}").write_bytes(write(rows, merging((1, 2, 0, 0, "A"))))
    lab = open_lab("--catalogue", f"c={book}")
    result = lab.query("SELECT arm FROM c ORDER BY id")
    assert [row["arm"] for row in result["rows"]] == ["A", "A", "B"]
    assert "A2:A3" in str(result["warnings"])
    assert "A,A,B" in run("sql", "--table", f"t={book}", "SELECT string_agg(arm) FROM t").stdout


@pytest.mark.parametrize("label", ["Overall", "Summe", None])
def test_a_closing_row_of_formulas_is_a_total(lab, label):
    def edit(book, sheet):
        sheet.write_formula("C5", "=SUM(C2:C4)", None, 60)

    rows = [["sample", "site", "dose"], ["A", "x", 10], ["B", "y", 20], ["C", "x", 30]]
    loaded, warnings = load(lab, xlsx([*rows, [label]], edit))
    assert [row[2] for row in loaded] == [10, 20, 30] and "`keep_totals`" in warnings
    assert len(load(lab, xlsx([*rows, [label]], edit), keep_totals=True)[0]) == 4
    assert load(lab, xlsx(rows)) == ([tuple(row) for row in rows[1:]], "")


CASES = SHARED / "data" / "cases" / "tables"


@pytest.mark.skipif(not CASES.exists(), reason="needs the shared test data")
@pytest.mark.parametrize(
    ("name", "column", "values", "warning"),
    [
        ("uncalculated", 3, [None, None], "D2, D3"),
        ("merged-arm", 0, list("AAABB"), "A2:A4"),
        ("gene-dates", 1, [1, 2, 3, 1, 1, 4, 4], "A3 (2024-09-02), A4 (2024-03-01)"),
        ("unit-in-format", 1, [500, 2], '"mg" in B2; "g" in B3'),
        ("sum-formula", 2, [10, 20, 30], "Overall"),
        ("escapes", 0, ["run_x0100_a", "a\nb"], "#DIV/0!"),
    ],
)
def test_the_shared_cases(lab, name, column, values, warning):
    loaded, warnings = load(lab, (CASES / f"{name}.xlsx").read_bytes())
    assert [row[column] for row in loaded] == values and warning in warnings


@pytest.mark.skipif(not CASES.exists(), reason="needs the shared test data")
def test_the_shared_package_of_few_parts(lab):
    loaded, _ = load(lab, (CASES / "minimal_package.xlsx").read_bytes())
    assert [row[0] for row in loaded[:2]] == [4894831, 4894832]
