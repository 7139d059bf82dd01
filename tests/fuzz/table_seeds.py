"""The first inputs of the targets that read tables. All are synthetic."""

import gzip
import io
import json
import struct
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import workbooks
from workbooks import record, text_row

DEFAULTS = b"\0\0"  # As take_options() reads them.
COLUMNS: dict[str, list[Any]] = {
    "id": ["007", "1.10", "1.1", "A-4"],
    "count": [1, -9, 300, 12345678901234567890],
    "height": [1.5, "NA", "1e-3", "<0.5"],
    "mass": ["1,234.5", "2,000", "12%", "3 kg"],
    "comma": ["1,5", "2,25", "1.000,5", ""],
    "flag": [True, False, "yes", "N"],
    "day": ["2024-02-29", "2024-03-01", "1899-12-31", "2024-1-2"],
    "local": ["13/02/2024", "01/03/2024", "2/3/24", "3 Mar 2024 10:30"],
    "time": ["2024-02-29 10:30", "2024-03-01T09:00:00.250", "2024-03-02", "9:30 PM"],
    "instant": ["2024-02-29T10:30Z", "2024-03-01 09:00:00+02:00", "", "#N/A"],
    "note": ["é", "'=A1", 'a "b"', "two\nlines"],
}
TOTALLED = [["Trial 1"], ["line", "a", "b"], ["x", 1, 2.5], ["y", 3, 4], ["z", 5, 1]]
TOTALLED += [["Total", 9, 7.5], ["Mean", 3, 2.5], ["# Synthetic"]]
FORMATTED = [
    ["id", "day", "clock", "share", "dose", "flag"],
    [(7, "000"), (45000, "yyyy-mm-dd"), (0.5, "h:mm"), (0.25, "0%"), (1.5, '0.0 "mg"'), True],
    ["é", (59.75, "m/d/yy h:mm"), (1.5, "[h]:mm:ss"), (1, "[Red]0.0;(0)"), 1e300, False],
]


def grids() -> Iterator[list[list[Any]]]:
    """Some of the columns at a time: their first cells are of one type, and their last are not."""
    for start in range(0, len(COLUMNS), 3):
        names = list(COLUMNS)[start : start + 3]
        for count in (2, 4):
            yield [names, *([COLUMNS[name][row] for name in names] for row in range(count))]
    yield TOTALLED


def joined(parts: Mapping[str, str]) -> bytes:
    """As named_parts() reads them."""
    return "\f".join(f"{name}\n{text}" for name, text in parts.items()).encode()


def delimited() -> Iterator[bytes]:
    def quoted(cell: Any, separator: str) -> str:
        plain = not set(str(cell)) & {separator, '"', "\n"}
        return str(cell) if plain else '"' + str(cell).replace('"', '""') + '"'

    texts = [
        "".join(separator.join(quoted(cell, separator) for cell in row) + "\n" for row in grid)
        for grid in grids()
        for separator in ",;\t"
    ]
    texts += ["sep=;\na;b\n1;2\n3\n4;5;6\n7", "[Header]\nrun,1\n[Data]\na,b\n1,2\n", '"a","b\n']
    texts += ["plot,x\n1.1,'=A1\n1.10,'-ve\n1.2,1\n2.1,2\n", 'a\tb\n"x\t1\ny\t2\nz"\t3\n']
    yield from (DEFAULTS + b"\7" + text.encode() for text in texts)
    yield from (bytes([0x88, form, 7]) + text.encode() for text in texts[::3] for form in range(3))
    yield DEFAULTS + b"\7" + texts[0].encode("utf-16")


def json_tables() -> Iterator[bytes]:
    for names, *rows in list(grids())[:-1]:
        records = [dict(zip(names, row, strict=True)) | {"list": [1, {"a": 2}]} for row in rows]
        lines = "\n".join(map(json.dumps, records))
        for text in (json.dumps(records), json.dumps({"count": 2, "rows": records}), lines):
            yield DEFAULTS + text.encode()


def vcfs() -> Iterator[bytes]:
    head = "##fileformat=VCFv4.3\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b\n"
    for records in (
        "1 5 m1 A G . PASS . GT 0/1 1|1\n1 5 m1 A G,T . q10 . GT:DP ./2:3 0/0/1\n",
        "1 9 . A G . . . DS 0.5 .\n1 9 . A G,C . . . DP:DS 3:1,0.25 4\n2 1 m A . . . . GT 0/0 0",
    ):
        text = (head + records).replace(" ", "\t").encode()
        yield from (text, gzip.compress(text, mtime=0))


def old_xls(begin: bytes, *records: bytes) -> bytes:
    return begin + record(0x042, "H", 1252) + b"".join(records) + record(0x00A)


def xls_streams() -> Iterator[bytes]:
    def edit(book: Any, sheet: Any) -> None:
        sheet.merge(1, 2, 0, 0)
        book.add_sheet("Other").write(0, 0, "x")

    yield workbooks.xls(FORMATTED, edit)
    yield workbooks.xls_records(FORMATTED, edit)
    yield from map(workbooks.xls_records, list(grids())[::2])
    formulas = [
        record(0x006, "HHH8sH", 2, column, 0, result, 3) + record(0x207, "HB2s", 2, 0, b"ab")
        for column, result in enumerate(
            [struct.pack("<d", 0), *(bytes([kind, 0, 7, 0, 0, 0, 255, 255]) for kind in range(4))]
        )
    ]
    # A shared text with runs and phonetics, which goes on in wide characters in a continuation.
    strings = record(0x0FC, "IIHBHI1s", 1, 1, 2, 12, 1, 2, b"a")
    strings += record(0x03C, "B2s6s", 1, "é".encode("utf-16-le"), bytes(6))
    shared = record(0x0FD, "HHHI", 0, 0, 0, 0)
    yield old_xls(record(0x809, "HH", 0x600, 16), strings, shared, *formulas)
    text = record(0x204, "HHHH2s", 0, 0, 0, 2, b"a\xe9")
    number = record(0x203, "HHHd", 1, 0, 0, 45000.5)
    for begin, style in ((0x209, 0x243), (0x409, 0x443), (0x809, 0x0E0)):
        formats = record(0x01E, "B4s", 4, b"d/mm") + record(style, "I", 0)
        yield old_xls(record(begin, "HH", 0x500, 16), formats, text, number)
    yield old_xls(
        record(0x009, "HH", 2, 16),
        record(0x004, "HH3sB1s", 0, 0, bytes(3), 1, b"a"),
        record(0x002, "HH3sH", 1, 0, bytes(3), 7),
        record(0x005, "HH3sBB", 2, 0, bytes(3), 7, 1),
    )


def in_small_sectors(stream: bytes) -> bytes:
    """A container whose one stream lies in the root's, which xlwt never writes."""

    def chain(first: int, count: int) -> list[int]:
        return [*range(first + 1, first + count), -2]

    def table(numbers: list[int]) -> bytes:
        return struct.pack(f"<{len(numbers)}i", *numbers).ljust(512, b"\xff")

    def entry(name: str, child: int, first: int, size: int) -> bytes:
        return struct.pack("<68s3i36x2i4x", name.encode("utf-16-le"), -1, -1, child, first, size)

    sectors = len(stream) // 512 + 1
    signature = bytes.fromhex("d0cf11e0a1b11ae1")
    header = struct.pack("<8s22xH12x2i4x4i8x", signature, 9, 1, 1, 4096, 2, 1, -2)
    entries = entry("Root Entry", 1, 3, sectors * 512) + entry("Workbook", -1, 0, len(stream))
    parts = [header, table([-3, -2, -2, *chain(3, sectors)]), entries]
    parts += [table(chain(0, len(stream) // 64 + 1)), stream]
    return b"".join(part.ljust(512, b"\0") for part in parts) + bytes(-len(stream) % 64)


def xls_workbooks() -> Iterator[bytes]:
    streams = list(xls_streams())
    yield from (DEFAULTS + one for one in [*streams, in_small_sectors(streams[-2])])


def xlsx_workbooks() -> Iterator[bytes]:
    def edit(book: Any, sheet: Any) -> None:
        sheet.merge_range(3, 0, 4, 0, "merged")
        sheet.write_formula(3, 1, "=1+1")
        sheet.write_array_formula(3, 2, 4, 2, "{=A1:A2}")

    cells = '<c t="s"><v>0</v></c><c t="d"><v>2024-02-29T10:00:00</v></c><c t="e"><v>#N/A</v></c>'
    runs = "<si><r><t>a_x000D__xD83D__xDE00_</t></r><rPh><t>b</t></rPh></si>"
    books = [workbooks.xlsx(FORMATTED, edit), workbooks.xlsx(TOTALLED)]
    books.append(workbooks.bare_xlsx([text_row("a", "b", "c"), f"<row>{cells}</row>"], [runs]))
    books += [workbooks.bare_xlsx(text_row(*row) for row in [["a", "b"], ["1", "x"]])]
    for book in books:
        with zipfile.ZipFile(io.BytesIO(book)) as archive:
            unread = ("docProps", "xl/theme", "[")
            names = [name for name in archive.namelist() if not name.startswith(unread)]
            yield DEFAULTS + joined({name: archive.read(name).decode() for name in names})
    yield DEFAULTS + joined(exported_parts())


def exported_parts() -> dict[str, str]:
    def sheet(*rows: list[Any]) -> str:
        def cell(column: int, value: Any) -> str:
            kind = ' t="inlineStr"' if isinstance(value, str) else ""
            return f'<c r="{chr(ord("A") + column)}1"{kind}>{value}</c>'

        cells = ("".join(cell(*one) for one in enumerate(row)) for row in ([], *rows))
        return "<s>" + "".join(f"<row>{row}</row>" for row in cells) + "</s>"

    types = ["text", "boolean", "integer", "real", "date", "instant"]
    about = [["Warning", "s", "Check.", "text", "k"], *(["Column", kind, kind] for kind in types)]
    return {
        "docProps/app.xml": "<Application>labport</Application>",
        "xl/worksheets/sheet1.xml": sheet(["a_x000D_", 1, 7, "Inf", 45000, 45000.5]),
        "xl/worksheets/sheet2.xml": sheet(*about),
    }


def exported_values() -> Iterator[bytes]:
    for row in (
        "é <&>|true|7|1.5|2024-02-29|2024-02-29 10:30:00.25|2024-02-29 10:30:00Z",
        " _x000D_\r\n\1|no|-9223372036854775808|nan|1900-02-28|9999-12-31 23:59:59.999999|",
        "=A1||1234567890123456|5e-324|0001-01-01|2024-01-01 00:00:00.123456789|1900-03-01 00:00Z",
    ):
        yield f"Check this.|{row}".replace("|", "\f").encode()
