import pytest
from harness import SHARED, Server
from http_fixtures import listen, upstream  # noqa: F401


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
