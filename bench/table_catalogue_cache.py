"""The catalogue of 200,000 cases from a shell, with its index in the cache and without."""

import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import INPUTS, LABPORT, Row, at_most, cache_in, faster, medians
from bench.table_catalogue import LAML, grown_catalogue, hits_question


def ask(folder: Path, number: int, env: dict[str, str] | None) -> tuple[float, bytes]:
    """The seconds that a new process takes over a nested filter, and its answer."""
    arguments = json.dumps({"catalogueId": "laml"} | hits_question(number)[0])
    command = [str(LABPORT), "call", "execute_query", arguments, f"--catalogue=laml={folder}"]
    began = time.perf_counter()
    done = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - began, done.stdout


def measure() -> Iterator[Row]:
    if not LAML.is_dir():
        sys.exit("The benchmarks need the public test data; set LABPORT_SHARED.")
    folder = grown_catalogue()
    numbers = itertools.count(), itertools.count(), itertools.count()
    answers: dict[int, bytes] = {}

    def trial(number: int, env: dict[str, str] | None = None) -> float:
        seconds, answer = ask(folder, number, env)
        assert answers.setdefault(number, answer) == answer
        return seconds

    with tempfile.TemporaryDirectory(dir=INPUTS) as home:

        def without() -> float:
            return trial(next(numbers[0]))

        def filling() -> float:
            shutil.rmtree(Path(home, "labport"), ignore_errors=True)
            return trial(next(numbers[1]), cache_in(home))

        def cached() -> float:
            # One question ahead of `filling`, so that the cache has never met it.
            return trial(next(numbers[2]) + 1, cache_in(home))

        off, first, warm = medians(without, filling, cached, rounds=5)
    yield faster("A nested filter, cached", warm, "the cache off", off, 30)
    yield at_most("A first call, which fills the cache", first, "the cache off", off, 1.3)
