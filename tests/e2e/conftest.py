import signal

import pytest
from brapi_fixtures import brapi_drop_in, brapi_remote, breeder  # noqa: F401
from breedbase_fixtures import breedbase, recorded_db  # noqa: F401
from catalogue_fixtures import (  # noqa: F401
    arranger,
    cluster,
    embedded,
    folders,
    recorded,
    served,
    sources_of,
)
from chat_fixtures import chat  # noqa: F401
from harness import SHARED, Server
from http_fixtures import listen, tls, upstream  # noqa: F401
from run_loads import load  # noqa: F401
from runs import Run
from workspace_harness import lab, open_lab  # noqa: F401


def pytest_configure():
    # labport keeps ignoring a signal that it inherits ignored, as it would from a background job.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public mzML files, which a clone does not have."""
    folder = SHARED / "data" / "mzml"
    if not folder.is_dir():
        pytest.skip("needs the public test data; set LABPORT_SHARED")
    return folder


@pytest.fixture
def start():
    """Starts `labport ARGS…` on stdio. Each server must exit cleanly when the test ends."""
    servers = []

    def start_server(*args, **options):
        servers.append(Server(*args, **options))
        return servers[-1]

    yield start_server
    for server in servers:
        server.close()


@pytest.fixture
def serve_files(start, tmp_path):
    """Writes {name: bytes} into a fresh root and starts `labport mzml` on it, exports on."""

    def start_server(files, **options):
        for folder in ("root", "exports"):
            (tmp_path / folder).mkdir(exist_ok=True)
        for name, content in files.items():
            (tmp_path / "root" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "root" / name).write_bytes(content)
        flags = ("--root", tmp_path / "root", "--output-dir", tmp_path / "exports")
        return start("mzml", *flags, **options)

    return start_server


@pytest.fixture
def serve_run(serve_files):
    """The same for one file, which the tools are then called on."""
    return lambda content, name="run.mzML", **options: Run(
        serve_files({name: content}, **options), name
    )
