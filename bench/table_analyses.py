"""Analyses: how inbreeding and survival grow with their input. All the data is synthetic."""

import math
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from bench.measure import LABPORT, Row, StdioServer, at_most, medians

GENERATIONS = 10
HAZARD_RATIO = 1.5


def pedigree_sql(lines: int) -> str:
    """Each line has two parents drawn from the generation before, so hardly any are full sibs."""
    size = lines // GENERATIONS
    parents = ", ".join(
        f"CASE WHEN range >= {size} THEN 'L' || (range // {size} - 1) * {size}"
        f" + hash(range, {side}) % {size} END AS parent{side}"
        for side in (1, 2)
    )
    return f"SELECT 'L' || range AS line, {parents} FROM range({lines}) ORDER BY hash(range)"


def cohort_sql(rows: int) -> str:
    """Exponential times in two arms, nearly all distinct, and censored at random."""
    uniform = "(hash('{}' || range) + 1.0) / 2 ** 64"
    return f"""SELECT least(died, left_at) AS time, died <= left_at AS event, arm
        FROM (SELECT range % 2 AS arm, 3 * {uniform.format("left")} AS left_at,
            -ln({uniform.format("died")}) / {HAZARD_RATIO} ** arm AS died FROM range({rows}))"""


def seconds_of_both(server: StdioServer, tool: str, **arguments: str) -> list[float]:
    """For the dataframes `whole` and `tenth`."""
    trials = (
        partial(server.call_time, tool, sql=f"FROM {name}", **arguments)
        for name in ("whole", "tenth")
    )
    return medians(*trials, rounds=5)


def load(server: StdioServer, whole: str, tenth: str) -> None:
    server.call("dataframe_query", sql=whole, registerAs="whole", preview=1)
    server.call("dataframe_query", sql=tenth, registerAs="tenth", preview=1)


def inbreeding(server: StdioServer) -> Row:
    load(server, pedigree_sql(100_000), pedigree_sql(10_000))
    result = server.call("analyze_pedigree", sql="FROM whole")
    if result["lines"]["rowCount"] != 100_000 or result["inbred_lines"] == 0:
        sys.exit(f"labport did not find the inbreeding of every line: {result}")
    whole, tenth = seconds_of_both(server, "analyze_pedigree")
    return at_most(
        f"Inbreeding of 100,000 lines in {GENERATIONS} generations", whole, "10,000", tenth, 15
    )


def survival(server: StdioServer) -> Row:
    load(server, cohort_sql(1_000_000), cohort_sql(100_000))
    columns = {"time": "time", "event": "event", "group": "arm"}
    result = server.call("analyze_survival", sql="FROM whole", **columns)
    if not math.isclose(result["groups"][1]["hazard_ratio"], HAZARD_RATIO, rel_tol=0.01):
        sys.exit(f"labport did not recover the hazard ratio of {HAZARD_RATIO}: {result}")
    whole, tenth = seconds_of_both(server, "analyze_survival", **columns)
    return at_most(
        "Survival of 1,000,000 rows: curves, log-rank and Cox", whole, "100,000", tenth, 15
    )


def measure() -> Iterator[Row]:
    for row in (inbreeding, survival):
        with (
            tempfile.TemporaryDirectory() as empty,
            StdioServer([LABPORT, "serve", "--data", empty]) as server,
        ):
            yield row(server)
