"""A BrAPI server with synthetic studies that are awkward to map or rank, for the page's tests.

Each CSV file given, of `genotype`, `value` and any of `environment`, `replicate` and `block`, is
served too, as a trial of the file's name. It prints its URL, and stops when its stdin closes.
"""

import csv
import sys
from pathlib import Path
from typing import Any

from brapi_data import Builder
from brapi_server import BrapiServer

MARKUP = "<img src=x onerror=alert(1)> 'A'"


def at(row: int, column: int) -> dict[str, str]:
    return {
        "positionCoordinateX": str(column),
        "positionCoordinateXType": "GRID_COL",
        "positionCoordinateY": str(row),
        "positionCoordinateYType": "GRID_ROW",
    }


def add_synthetic(build: Any) -> None:
    """Balanced, so that a line's adjusted mean is its plain one: its base, plus a half."""
    bases = {"east": {"A": 10, "B": 12, "C": 11}, "west": {"X": 50, "Y": 70, "Z": 60}}
    build.line("A", germplasmName=MARKUP)
    for study, lines in bases.items():
        build.study(study, trial="apart")
        for rep in (1, 2):
            for column, (line, base) in enumerate(lines.items(), 1):
                value = base + (rep - 1) + (column - 2) * (rep - 1.5) / 5
                build.plot(study, line, {"yield": str(value)}, position=at(1, column), rep=rep)

    build.study("rounds", trial="rounds")
    for water, gain in (("dry", 0), ("wet", 100)):
        for rep in (1, 2):
            for early, line in enumerate("ABC", 1):
                scores = {"2024-06-01T09:00:00Z": early, "2024-07-01T09:00:00Z": 10 - early}
                noise = (early - 2) * (rep - 1.5) / 5
                rust = {time: str(score + gain + noise) for time, score in scores.items()}
                build.plot("rounds", line, {"rust": rust}, treatments={"water": water}, rep=rep)
    # B and C are full sibs, so A has an inbreeding of a quarter.
    build.data.add_pedigree({"A": ["B", "C"], "B": ["X", "Y"], "C": ["X", "Y"]})


def add_file(build: Any, file: Path) -> None:
    with file.open() as lines:
        for row in csv.DictReader(lines):
            study = row.get("environment", file.stem)
            if ("studies", study) not in build.made:
                build.study(study, trial=file.stem)
            within = {"rep": row.get("replicate"), "block": row.get("block")}
            codes = {name: code for name, code in within.items() if code}
            build.plot(study, row["genotype"], {"yield": row["value"]}, **codes)


def main() -> None:
    build = Builder("Oat")
    add_synthetic(build)
    for file in sys.argv[1:]:
        add_file(build, Path(file))
    print(BrapiServer(build.data).url, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
