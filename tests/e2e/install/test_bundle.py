"""The MCP bundle, unpacked and started as a host does, by the format's own tools."""

import hashlib
import json
import shutil
import subprocess

import pytest
from harness import CLIENTS, PATIENCE, REPOSITORY, environment
from synthetic import ordinary_run

SOURCE = REPOSITORY / "packaging" / "bundle"
MCPB = SOURCE / "node_modules" / ".bin" / "mcpb"
SUBSTITUTE = """
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
console.log(JSON.stringify((await getMcpConfigForManifest(JSON.parse(process.argv[1]))) ?? null));
"""


@pytest.fixture(scope="module")
def built(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    subprocess.run([SOURCE / "build", installed, folder / "labport", "an-owner"], check=True)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def unpacked(built):
    folder = built / "My Extensions" / "labport"
    subprocess.run([MCPB, "unpack", built / "labport.mcpb", folder], check=True)
    return folder


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "Ann's *runs* $HOME"
    folder.mkdir()
    (folder / "run.mzML").write_bytes(ordinary_run())
    return str(folder)


def manifest_of(unpacked):
    return json.loads((unpacked / "manifest.json").read_text())


def node(*args, cwd=None):
    done = subprocess.run(
        ["node", *args], cwd=cwd, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def launch_of(unpacked, settings, manifest=None):
    """The command, arguments and variables. None if a host would not start the bundle yet."""
    options = {
        "manifest": manifest or manifest_of(unpacked),
        "extensionPath": str(unpacked),
        "systemDirs": {},
        "userConfig": settings,
        "pathSeparator": "/",
    }
    return node("--input-type=module", "-e", SUBSTITUTE, json.dumps(options), cwd=SOURCE)[0]


def converse(launch, *calls):
    """The tools, and the results of calls that must succeed with no warning at the start."""
    plan = {
        "client": "v2-legacy",
        "target": [launch["command"], *launch["args"]],
        "env": environment(launch["env"]),
        "calls": [{"name": name, "arguments": arguments} for name, arguments in calls],
    }
    said, warnings = node(CLIENTS / "converse.mjs", json.dumps(plan))
    assert warnings == ""
    assert not any(result["isError"] for result in said["results"]), said["results"]
    return said["tools"], [result["structuredContent"] for result in said["results"]]


def assert_serves_the_data_alone(launch):
    query = ("dataframe_query", {"sql": "select 6 * 7 as n"})
    tools, (files, answer) = converse(launch, ("list_files", {}), query)
    assert "run.mzML" in json.dumps(files)
    assert answer["rows"] == [{"n": 42}]
    assert not {"dataframe_export", "list_catalogues", "brapi_connect"} & set(tools)


def test_it_is_valid_and_has_the_program_s_version(unpacked):
    subprocess.run([MCPB, "validate", unpacked / "manifest.json"], check=True)
    manifest = manifest_of(unpacked)
    program = unpacked / manifest["server"]["entry_point"]
    version = subprocess.check_output([program, "--version"], text=True)
    assert version == f"labport {manifest['version']}\n"


def test_server_json_names_this_very_file(built, unpacked):
    listing = json.loads((built / "server.json").read_text())
    version = manifest_of(unpacked)["version"]
    assert (listing["name"], listing["version"]) == ("io.github.an-owner/labport", version)
    assert len(listing["description"]) <= 100
    release = f"https://github.com/an-owner/labport/releases/download/v{version}"
    assert listing["packages"] == [
        {
            "registryType": "mcpb",
            "identifier": f"{release}/labport.mcpb",
            "fileSha256": hashlib.sha256((built / "labport.mcpb").read_bytes()).hexdigest(),
            "transport": {"type": "stdio"},
        }
    ]


def test_a_host_must_ask_for_the_data_folder(unpacked):
    assert launch_of(unpacked, {}) is None
    launch = launch_of(unpacked, {"data": " "})
    command = [launch["command"], *launch["args"]]
    done = subprocess.run(command, env=launch["env"], capture_output=True, text=True, input="")
    assert done.returncode == 2 and "Choose a data folder" in done.stderr


def test_the_data_folder_is_enough(unpacked, data):
    assert_serves_the_data_alone(launch_of(unpacked, {"data": data}))


def test_a_host_may_leave_placeholders_for_settings_that_are_unset(unpacked, data):
    manifest = manifest_of(unpacked)
    for setting in manifest["user_config"].values():
        setting.pop("default", None)
    launch = launch_of(unpacked, {"data": data}, manifest)
    assert launch["env"]["BUNDLE_EXPORTS"] == "${user_config.exports}"
    assert_serves_the_data_alone(launch)


def test_a_host_may_lose_the_execute_bits(unpacked, data):
    for file in unpacked.rglob("*"):
        if file.is_file():
            file.chmod(0o644)
    assert_serves_the_data_alone(launch_of(unpacked, {"data": data}))


def test_the_optional_settings_take_effect(unpacked, data, upstream, tmp_path):
    exports, donors = tmp_path / "my exports", tmp_path / "donors, v=2.csv"
    exports.mkdir()
    donors.write_text("id,age\nd1,61\nd2,45\n")
    remote = upstream()
    remote.answers("/serverinfo", (200, {}, {"result": {"calls": [{"service": "maps"}]}}))
    settings = {"data": data, "exports": str(exports), "catalogue": str(donors)}
    settings |= {"brapi_url": remote.url.rstrip("/"), "brapi_token": "a-token"}
    converse(
        launch_of(unpacked, settings),
        ("load_catalogue", {"catalogueId": "catalogue", "name": "donors"}),
        ("dataframe_export", {"dataframe": "donors", "format": "csv", "filename": "donors.csv"}),
        ("brapi_connect", {}),
    )
    assert (exports / "donors.csv").read_text() == donors.read_text()
    assert {request["headers"]["Authorization"] for request in remote.seen} == {"Bearer a-token"}
