"""Loading tables: a long CSV in two spellings, and a very wide one. All are synthetic."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb

from bench.measure import INPUTS, Row, at_most, medians, memory
from bench.table_workspace import peak_with_workers, serve

FOLDER = INPUTS / "tables"
ROWS = 5_000_000
SAMPLES = f"""
    SELECT printf('S%08d', range) AS id, 'site_' || hash(range) % 40 AS site,
           DATE '2015-01-01' + (hash(range, 1) % 3650)::INTEGER AS taken,
           (hash(range, 2) % 90)::BIGINT AS age,
           (hash(range, 3) % 100000 / 100)::DECIMAL(9, 2) AS dose,
           (hash(range, 4) % 10000000 / 10000)::DECIMAL(9, 4) AS area
    FROM range({ROWS})"""
CHECKSUM = """
    SELECT count(DISTINCT id)::VARCHAR AS ids, max(taken)::VARCHAR AS last,
           sum(age)::VARCHAR AS age,
           sum((dose + area)::DECIMAL(18, 4))::VARCHAR AS amounts FROM {}"""


def long_tables() -> tuple[Path, Path]:
    """The clean file, and the same with a title, semicolons and decimal commas."""
    clean, european = FOLDER / "clean.csv", FOLDER / "european.csv"
    if not european.exists():
        duckdb.sql(SAMPLES).write_csv(str(clean))
        draft = european.with_suffix(".part")
        with clean.open("rb") as source, draft.open("wb") as out:
            out.write(b"Samples of all sites\n\n")
            while piece := source.read(1 << 20):
                out.write(piece.translate(bytes.maketrans(b",.", b";,")))
        draft.rename(european)
    return clean, european


def long_csv() -> Iterator[Row]:
    clean, european = long_tables()
    expected = duckdb.sql(CHECKSUM.format(f"({SAMPLES})")).fetchone()
    peaks = []

    def ours(path: Path) -> float:
        with serve(FOLDER) as server:
            seconds = server.call_time("load_table", file=path.name, name="t")
            peaks.append(peak_with_workers(server))
            (found,) = server.call("dataframe_query", sql=CHECKSUM.format("t"))["rows"]
        if tuple(found.values()) != expected:
            sys.exit(f"labport read {found} from {path.name}, which holds {expected}.")
        return seconds

    def theirs() -> float:
        with duckdb.connect(config={"threads": len(os.sched_getaffinity(0))}) as bare:
            began = time.perf_counter()
            bare.read_csv(str(clean)).write_parquet(str(FOLDER / "peer.parquet"))
            return time.perf_counter() - began

    first, second, peer = medians(lambda: ours(clean), lambda: ours(european), theirs, rounds=3)
    name = f"DuckDB {duckdb.__version__}, the clean CSV to Parquet"
    yield at_most(f"`load_table`, a clean CSV of {ROWS:,} rows", first, name, peer, 3)
    yield at_most("The same with a title, semicolons and decimal commas", second, name, peer, 5)
    yield memory("Either, server and workers", max(peaks), 1024)


def wide_csv() -> Row:
    def load_and_query(columns: int) -> float:
        path = FOLDER / f"wide_{columns}.csv"
        prefixes = ("marker", "A", "B", "C")
        path.write_text(
            "".join(",".join(f"{p}_{i}" for i in range(columns)) + "\n" for p in prefixes)
        )
        last = f"marker_{columns - 1}"
        with serve(FOLDER) as server:
            began = time.perf_counter()
            server.call("load_table", file=path.name, name="t")
            rows = server.call("dataframe_query", sql=f"SELECT {last} FROM t")["rows"]
            count = server.call("dataframe_query", sql="SELECT * FROM t")["rowCount"]
            seconds = time.perf_counter() - began
        assert (rows[2], count) == ({last: f"C_{columns - 1}"}, 3)
        return seconds

    wide, narrow = medians(lambda: load_and_query(10_000), lambda: load_and_query(1000), rounds=3)
    work = "10,000 text columns: loaded, then one and all of them queried"
    return at_most(work, wide, "1,000 columns", narrow, 15)


def measure() -> Iterator[Row]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    yield from long_csv()
    yield wide_csv()
