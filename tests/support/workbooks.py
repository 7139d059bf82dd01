"""Workbooks for tests: written by openpyxl, XlsxWriter and xlwt, or put together part by part."""

import io
import struct
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import xlsxwriter
import xlwt
from xlwt.CompoundDoc import XlsDoc

Rows = Sequence[Sequence[Any]]
LINK = '<Relationship Id="{0}" Type="http://example.org/relationships/{0}" Target="{1}"/>'


def xlsx(rows: Rows, edit: Callable[[Any, Any], object] = lambda book, sheet: None) -> bytes:
    """A cell may be a pair of a value and its number format."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                value, code = cell if isinstance(cell, tuple) else (cell, None)
                sheet.write(r, c, value, code and book.add_format({"num_format": code}))
        edit(book, sheet)
    return out.getvalue()


def xls_records(rows: Rows, edit: Callable[[Any, Any], object] = lambda book, sheet: None) -> bytes:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1", cell_overwrite_ok=True)
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            if value is not None:
                sheet.write(r, c, value, xlwt.easyxf(num_format_str=code))
    edit(book, sheet)
    return bytes(book.get_biff_data())


def in_container(records: bytes) -> bytes:
    out = io.BytesIO()
    XlsDoc().save(out, records)
    return out.getvalue()


def xls(rows: Rows, edit: Callable[[Any, Any], object] = lambda book, sheet: None) -> bytes:
    return in_container(xls_records(rows, edit))


def record(kind: int, layout: str = "", *fields: Any) -> bytes:
    body = struct.pack("<" + layout, *fields)
    return struct.pack("<HH", kind, len(body)) + body


def xls_with(rows: Rows, *records: bytes) -> bytes:
    """With more records after the cells of its one sheet."""
    stream = xls_records(rows)
    window = stream.rindex(b"\x3e\x02\x12\x00")
    return in_container(stream[:window] + b"".join(records) + stream[window:])


def archive(parts: Mapping[str, str | Iterable[str]]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, pieces in parts.items():
            with package.open(name, "w") as part:
                for piece in [pieces] if isinstance(pieces, str) else pieces:
                    part.write(piece.encode())
    return out.getvalue()


def bare_xlsx(rows: Iterable[str], strings: Iterable[str] = (), index: str = "") -> bytes:
    """Of XML as given, in parts that only the package's links lead to."""
    links = LINK.format("worksheet", "cells.xml") + LINK.format("sharedStrings", "/texts.xml")
    sheets = '<sheets><sheet name="s" r:id="worksheet"/></sheets>'
    main = LINK.format("officeDocument", "a/b.xml")
    return archive(
        {
            "_rels/.rels": f"<Relationships>{main}</Relationships>",
            "a/b.xml": f"<workbook>{sheets}{index}</workbook>",
            "a/_rels/b.xml.rels": f"<Relationships>{links}</Relationships>",
            "a/cells.xml": ["<worksheet><sheetData>", *rows, "</sheetData></worksheet>"],
            "texts.xml": ["<sst>", *strings, "</sst>"],
        }
    )


def text_row(*texts: str) -> str:
    return "<row>" + "".join(f'<c t="inlineStr"><is><t>{t}</t></is></c>' for t in texts) + "</row>"
