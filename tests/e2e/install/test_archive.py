"""What `make install` and `make package` lay out runs by itself, wherever it is moved."""

import json
import os
import re
import subprocess
from pathlib import Path

import check_install
import pytest

SYSTEM_STORE = Path("/etc/ssl/certs/ca-certificates.crt")


@pytest.mark.parametrize("check", check_install.CHECKS)
def test_away_from_the_checkout(check, installed, tmp_path):
    check(installed, tmp_path)


def test_only_the_c_library_comes_from_elsewhere(installed):
    for part in ("bin/labport", "lib/labport/libduckdb.so", "lib/labport/liblabport_telemetry.so"):
        file = installed / part
        listing = subprocess.check_output(["ldd", file], env={"PATH": os.defpath}, text=True)
        found = dict(re.findall(r"(\S+) => (.*?)(?: \(0x\w+\))?\n", listing))
        outside = {name for name, path in found.items() if not path.startswith(str(installed))}
        assert {name.split(".")[0] for name in outside} <= {
            f"lib{name}" for name in ("c", "m", "dl", "rt", "pthread", "resolv", "util")
        }


def test_the_licences_come_along(installed):
    notices = installed / "share" / "doc" / "labport" / "licences"
    built_in = ("cli11", "font-ttf-ubuntu", "nlohmann_json")
    for package in ("libcurl", "libduckdb", "openssl", "icu", "libopentelemetry-cpp", *built_in):
        assert f"\n{package} " in (notices / "PACKAGES.txt").read_text()
        assert any((notices / package).iterdir())


def test_https_works_with_the_authorities_that_it_should(installed, upstream, tls, tmp_path):
    context, authority = tls
    remote = upstream(tls=context)
    remote.answers("/serverinfo", (200, {}, {"result": {"calls": [{"service": "maps"}]}}))

    def connect(**env):
        flags = ("--json", "--brapi", f"default={remote.url.rstrip('/')}")
        done = check_install.run(installed, tmp_path, "call", "brapi_connect", *flags, **env)
        return json.loads(done.stdout)

    refused = connect()["error"]
    assert refused["data"]["reason"] == "untrusted_certificate"
    if SYSTEM_STORE.exists():
        # The store was read and lacks this signer; without one, libcurl says something else.
        assert "self-signed" in refused["message"]
    for name in ("SSL_CERT_FILE", "LABPORT_CA_FILE"):
        assert connect(**{name: str(authority)})["capabilities"]["supported"] == ["maps"]
