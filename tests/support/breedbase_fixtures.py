"""The suite's Breedbase, and labport talking to it. conftest.py loads these fixtures."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest
from brapi_fixtures import QUICK, Breeder
from breedbase import PASSWORD, USER, BreedbaseServer, Database, Defects, generated, recorded
from harness import SHARED, Server

SIGNED_IN = {"BRAPI_LAB_USERNAME": USER, "BRAPI_LAB_PASSWORD": PASSWORD}


def recordings() -> Path:
    """The folder of exchanges.json and truth.json. Skips the test if a clone does not have it."""
    folder = SHARED / "data" / "brapi" / "breedbase-2026"
    if not folder.is_dir():
        pytest.skip("needs the public test data; set LABPORT_SHARED")
    return folder


@contextmanager
def lasting_breedbase(
    db: Database | None = None,
    env: dict[str, str] | None = None,
    *,
    defects: Defects | None = None,
    private: bool = False,
    delay: float = 0,
    signed_in: bool = True,
    flags: tuple[Any, ...] = (),
    capabilities: dict[str, Any] | None = None,
    **switches: bool,
) -> Iterator[Breeder]:
    """Starts a Breedbase, and `labport serve FLAGS` with it as `lab`. `switches` name defects."""
    defects = replace(defects or Defects(), **switches)
    with closing(BreedbaseServer(db or generated(), defects, private, delay)) as remote:
        env = QUICK | (SIGNED_IN if signed_in else {}) | (env or {})
        arguments = "serve", "--brapi", f"lab={remote.url}", *flags
        with closing(Server(*arguments, env=env, capabilities=capabilities)) as server:
            yield Breeder(server, remote)


@pytest.fixture
def breedbase() -> Iterator[Callable[..., Breeder]]:
    """As `lasting_breedbase`, until the test ends."""
    with ExitStack() as started:
        yield lambda *args, **options: started.enter_context(lasting_breedbase(*args, **options))


@pytest.fixture
def recorded_db() -> Database:
    """The database of the recordings, as it was before their writes."""
    return recorded(recordings())
