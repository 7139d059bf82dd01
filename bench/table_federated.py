"""BrAPI: one search of several slow servers."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack

from bench.measure import Row, at_most, medians
from bench.table_brapi import drop_in, remote

DELAYS = (0.2, 0.3, 0.4, 0.5)  # Seconds a page, on each server.
LINES = 3000


def measure() -> Iterator[Row]:
    with ExitStack() as stack:
        server = stack.enter_context(drop_in())
        aliases = [f"s{n}" for n in range(len(DELAYS))]
        for alias, delay in zip(aliases, DELAYS, strict=True):
            url = stack.enter_context(remote("--pedigree", str(LINES), "--delay", str(delay)))
            server.call("brapi_connect", alias=alias, baseUrl=url)

        def seconds(tool: str, key: str, expected: int, **arguments: object) -> float:
            began = time.perf_counter()
            count = server.call(tool, **arguments)[key]
            if count != expected:
                sys.exit(f"{tool} found {count} lines, not {expected}.")
            return time.perf_counter() - began

        query = {"entity": "germplasm", "filters": {}}
        together, slowest = medians(
            lambda: seconds(
                "brapi_federated_find",
                "collectedCount",
                LINES * len(aliases),
                aliases=aliases,
                query=query,
            ),
            lambda: seconds("brapi_find_germplasm", "totalCount", LINES, alias=aliases[-1]),
            rounds=5,
        )
    work = f"`brapi_federated_find`: {LINES:,} lines on each of four slow servers"
    yield at_most(work, together, "the slowest alone", slowest, 1.3)
