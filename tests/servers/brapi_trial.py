"""A BrAPI server with one large synthetic study, `big`, whose pages of units are built beforehand.

Serving a page then costs next to nothing, so a benchmark measures only the client. As a program it
prints its URL, and stops when its stdin closes.
"""

import argparse
import json
import sys

from brapi_server import LINES, TRAITS, BrapiServer, Row, envelope, generated, generated_text
from loopback import Reply, reply

PAGE, COLUMNS = 1000, 100


def unit_text(plot: int, plots: int, treatment: int) -> str:
    """A plot with its layout, one treatment and an observation of each trait."""
    line, (row, column) = plot % LINES, divmod(plot, COLUMNS)
    within = {"rep": plot // LINES + 1, "block": row + 1}
    unit = {
        "observationUnitDbId": f"u{plot}",
        "observationUnitName": f"Plot {plot}",
        "germplasmDbId": f"g{line}",
        "germplasmName": f"Line {line}",
        "studyDbId": "big",
        "studyName": "Synthetic big study",
        "locationName": "Synthetic field",
        "treatments": [{"factor": f"F{treatment}", "modality": "high"}],
        "observationUnitPosition": {
            "entryType": "TEST" if line else "CHECK",
            "observationLevel": {"levelName": "plot", "levelCode": str(plot)},
            "observationLevelRelationships": [
                {"levelName": name, "levelCode": str(code)} for name, code in within.items()
            ],
            "positionCoordinateX": str(column + 1),
            "positionCoordinateXType": "GRID_COL",
            "positionCoordinateY": str(row + 1),
            "positionCoordinateYType": "GRID_ROW",
        },
    }
    numbers = range(plot * TRAITS, (plot + 1) * TRAITS)
    observations = ",".join(generated_text(n, plots * TRAITS) for n in numbers)
    return f'{json.dumps(unit, separators=(",", ":"))[:-1]},"observations":[{observations}]}}'


class LargeTrial(BrapiServer):
    """Each plot is listed once for each of its treatments."""

    def __init__(self, plots: int, treatments: int = 1, delay: float = 0) -> None:
        self.total = plots * treatments
        self.pages: list[Reply] = []
        for first in range(0, self.total, PAGE):
            rows = (divmod(n, treatments) for n in range(first, min(first + PAGE, self.total)))
            self.pages.append(self.page_of([unit_text(plot, plots, kind) for plot, kind in rows]))
        super().__init__(generated(), delay=delay)

    def page_of(self, units: list[str]) -> Reply:
        pagination = {"pageSize": PAGE, "totalCount": self.total}
        status, headers, frame = reply(envelope({"data": "@"}, pagination))
        return status, headers, frame.replace(b'"@"', f"[{','.join(units)}]".encode())

    def listing(self, noun: str, asked: Row, searching: bool) -> Reply:
        if noun != "observationunits":
            return super().listing(noun, asked, searching)
        page = int(asked.get("page", 0))
        return self.pages[page] if page < len(self.pages) else self.page_of([])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plots", type=int, default=1)
    parser.add_argument("--treatments", type=int, default=1)
    parser.add_argument("--delay", type=float, default=0)
    print(LargeTrial(**vars(parser.parse_args())).url, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
