"""What the tests of the analyses share."""

import json
from pathlib import Path
from typing import Any

import pytest
from harness import SHARED


def statistics_folder() -> Path:
    """The answers of R, which a clone does not have."""
    folder = SHARED / "data" / "statistics"
    if not folder.is_dir():
        pytest.skip("needs the public test data; set LABPORT_SHARED")
    return folder


def answer(name: str) -> Any:
    return json.loads((statistics_folder() / f"{name}.json").read_text())


def literal(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return f"'{value!r}'::DOUBLE" if isinstance(value, float) else str(value)


def values_sql(columns: str, rows: list[tuple[object, ...]]) -> str:
    """A query that gives these rows. `columns` is their names, with commas between."""
    listed = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    return f"SELECT * FROM (VALUES {listed}) AS given({columns})"


def near(expected: Any, rel: float = 1e-8) -> Any:
    """Equal to `expected` but for rounding, at any depth. None is equal only to None."""
    if isinstance(expected, dict):
        return {key: near(value, rel) for key, value in expected.items()}
    if isinstance(expected, list | tuple):
        return type(expected)(near(value, rel) for value in expected)
    if not isinstance(expected, float):
        return expected
    return pytest.approx(expected, rel=rel, abs=0 if expected else 1e-13)  # A p may be 1e-50.


def warning_with(result: dict[str, Any], *parts: str) -> str:
    """The one warning that has all of `parts`."""
    found = [text for text in result["warnings"] if all(part in text for part in parts)]
    assert len(found) == 1, result["warnings"]
    return str(found[0])
