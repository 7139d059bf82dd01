"""Fixtures for the tests of the HTTP server and client. conftest.py loads them."""

import pytest
from http_harness import FIXTURE, HttpServer, Upstream


@pytest.fixture
def listen():
    """Starts a command that serves HTTP, or else labport_fixture, with the variables given."""
    servers = []

    def start_server(*command, cwd=None, **env):
        servers.append(HttpServer(command or (FIXTURE, "0"), env, cwd))
        return servers[-1]

    yield start_server
    for server in servers:
        server.terminate()
    for server in servers:
        server.stop()


@pytest.fixture
def upstream():
    """Starts a loopback server for the program to call."""
    servers = []

    def start_server(**options):
        servers.append(Upstream(**options))
        return servers[-1]

    yield start_server
    for server in servers:
        server.close()
