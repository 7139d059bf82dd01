"""Workbooks: the memory that a large xlsx takes, as a table and as a catalogue."""

import json
import random
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.measure import INPUTS, LABPORT, Row, StdioServer, memory
from bench.table_workspace import peak_with_workers

ROWS = 532_000
HEADER: Sequence[str] = ["sample", "donor", "site", "count", "dose", "level", "ratio"]
LINK = '<Relationship Id="{0}" Type="http://example.org/{0}" Target="{0}.xml"/>'
Record = Sequence[str | int | float]


def records() -> Iterator[Record]:
    """Synthetic samples. Most of their texts differ, which makes the shared strings large."""
    pick = random.Random(1)
    for number in range(ROWS):
        texts = [f"S-{number:07}", f"D-{pick.getrandbits(48):x}", f"site {number % 50}"]
        yield [*texts, pick.randrange(1000), *(round(pick.random() * 100, 6) for _ in range(3))]


def write_workbook(path: Path) -> None:
    strings: dict[str, int] = {}

    def cell(name: str, value: str | float) -> str:
        if isinstance(value, str):
            return f'<c r="{name}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        return f'<c r="{name}"><v>{value}</v></c>'

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        links = LINK.format("worksheet") + LINK.format("sharedStrings")
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        sheets = '<sheets><sheet name="Samples" id="worksheet"/></sheets>'
        book.writestr("xl/workbook.xml", f"<workbook>{sheets}</workbook>")
        with book.open("xl/worksheet.xml", "w") as sheet:
            sheet.write(b"<worksheet><sheetData>")
            table: list[Record] = [HEADER, *records()]
            for row, values in enumerate(table, 1):
                cells = (cell(f"{c}{row}", v) for c, v in zip("ABCDEFG", values, strict=True))
                sheet.write(f'<row r="{row}">{"".join(cells)}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")
        texts = "".join(f"<si><t>{text}</t></si>" for text in strings)
        book.writestr("xl/sharedStrings.xml", f"<sst>{texts}</sst>")


def inputs() -> tuple[Path, Path]:
    """The workbook, and the same rows as JSON lines."""
    book, lines = INPUTS / "workbooks" / "samples.xlsx", INPUTS / "workbooks" / "samples.jsonl"
    if not book.exists():
        book.parent.mkdir(parents=True, exist_ok=True)
        with lines.open("w") as out:
            out.writelines(json.dumps(dict(zip(HEADER, r, strict=True))) + "\n" for r in records())
        write_workbook(draft := book.with_suffix(".part"))
        draft.rename(book)
    return book, lines


def catalogue_peak(path: Path) -> float:
    with StdioServer([LABPORT, "serve", "--catalogue", f"samples={path}"]) as server:
        assert (
            server.call("execute_query", catalogueId="samples", sqon={"op": "and", "content": []})[
                "total"
            ]
            == ROWS
        )
        return server.peak_mebibytes()


def measure() -> Iterator[Row]:
    book, lines = inputs()
    work = f"An xlsx of {book.stat().st_size / 2**20:.0f} MiB"
    with StdioServer([LABPORT, "serve", "--data", book.parent]) as server:
        assert server.call("load_table", file=book.name)["dataframe"]["rowCount"] == ROWS
        yield memory(f"{work} as a table, server and workers", peak_with_workers(server), 600)
    beyond = max(catalogue_peak(book) - catalogue_peak(lines), 0)
    yield memory(f"{work} as a catalogue, beyond the same from JSON lines", beyond, 600)
