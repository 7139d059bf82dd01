"""Projects: a start and one query, among many saved tables."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.measure import LABPORT, Command, Row, StdioServer, at_most, median_times

FEW, MANY = 10, 10_000


def fill(project: Path, tables: int) -> None:
    with StdioServer([LABPORT, "serve", "--project", project]) as server:
        server.call("dataframe_query", sql="FROM range(1000)", registerAs="rows_")
        for number in range(tables):
            server.call("dataframe_save", dataframe="rows_", name=f"t{number}")
        if server.call("dataframe_query", sql=f"FROM t{tables - 1}")["rowCount"] != 1000:
            sys.exit("The last saved table lacks rows.")


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder, "few"), Path(folder, "many")
        fill(few, FEW)
        fill(many, MANY)
        query: Command = [LABPORT, "sql", "SELECT sum(range) FROM t7", "--project"]
        among_many, among_few = median_times([*query, many], [*query, few], rounds=15)
    work = f"Start-up and one query, with {MANY:,} saved tables"
    yield at_most(work, among_many, f"with {FEW}", among_few, 2)
