"""The demo, labport.toml, --tools, doctor and config."""

import json
import re
import shutil
import socket

import pytest
import tomllib
from harness import LABPORT, REPOSITORY, Server, run
from PIL import Image
from synthetic import ordinary_run


def planted():
    """{line: (yield, proline)}, as the generator's own table has them."""
    source = (REPOSITORY / "src" / "app" / "sample" / "synthetic_trial.h").read_text()
    rows = re.findall(r'\{"(L\d+)", "P\d", "P\d", ([\d.]+), ([\d.]+)\}', source)
    assert len(rows) == 12
    return {line: (float(grain), float(proline)) for line, grain, proline in rows}


def test_the_demo_finds_what_was_planted_and_leaves_only_its_plots(tmp_path):
    for name in ("labport-demo.png", "labport-demo-2.png"):
        env = {"TMPDIR": tmp_path, "ARRANGER_CATALOGUES": "another"}
        done = run("demo", cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        Image.open(tmp_path / name).verify()
    rows = re.findall(r"(?m)^ +(L\d+) +([\d.]+) +([\d.]+) +(\S+)$", done.stdout)
    assert [(line, (float(y), float(p))) for line, y, p, _ in rows] == sorted(
        planted().items(), key=lambda item: -item[1][0]
    )
    assert "synthetic_leaf_04.mzML" not in [file for *_, file in rows]
    assert "labport config" in done.stdout
    assert len(list(tmp_path.iterdir())) == 2


def test_the_sample_trial_has_its_means_and_pedigree(start):
    server = start("serve", "--demo")
    matrix = server.call("brapi_build_phenotype_matrix", studies=["north", "south"])
    sql = f"SELECT germplasmDbId, round(yield, 6) AS y FROM {matrix['dataframe']['tableName']}"
    rows = server.call("dataframe_query", sql=sql)["rows"]
    assert {row["germplasmDbId"]: row["y"] for row in rows} == {
        line: grain for line, (grain, _) in planted().items()
    }
    walk = server.call("brapi_walk_pedigree", alias="demo", germplasmDbIds=["L05"])
    assert {edge["from"] for edge in walk["edges"]} == {"P3", "P4"}


@pytest.fixture
def project(tmp_path):
    """A folder with the stored labport.toml of version 1, and what it names."""
    for folder in ("runs", "out", "config", "other"):
        (tmp_path / folder).mkdir()
    (tmp_path / "runs" / "a.mzML").write_bytes(ordinary_run())
    (tmp_path / "donors.csv").write_text("id,age\nd1,61\nd2,45\nd3,7\n")
    (tmp_path / "config" / "base.json").write_text('{"documentType": "donor"}')
    shutil.copy(REPOSITORY / "tests" / "stored" / "labport-v1.toml", tmp_path / "labport.toml")
    return tmp_path


def test_a_file_of_version_1_still_opens_from_any_folder(project, start):
    server = start("serve", "--config", project / "labport.toml")
    assert [entry["file"] for entry in server.call("list_files")["entries"]] == ["a.mzML"]
    assert server.call("list_catalogues")["catalogues"]["donors"]["documentType"] == "donor"
    assert "Configured: lab." in server.tools["brapi_connect"]["description"]
    assert {"dataframe_drop", "dataframe_export"} <= set(server.tools)
    assert len(server.call("dataframe_query", sql="FROM range(9)")["rows"]) == 2


def test_a_flag_beats_a_variable_which_beats_the_file(project, start):
    flags = ("--config", project / "labport.toml", "--data", project / "other")
    server = start("serve", *flags, env={"LABPORT_SQL_MAX_ROWS": 3})
    assert server.call("list_files")["entries"] == []
    assert len(server.call("dataframe_query", sql="FROM range(9)")["rows"]) == 3


def test_the_file_here_is_used_only_if_no_source_is_named(project):
    query = ("sql", "SELECT count(*) AS n FROM donors")
    assert run(*query, cwd=project).stdout.split() == ["n", "3"]
    assert run(*query, "--data", "runs", cwd=project).returncode == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('dta = "runs"', 'Did you mean "data"'),
        ("version = 2", "version 1"),
        ("\ndemo = 'yes'", "line 2"),
        ("[variables]\nBRAPI_LAB_PASSWORD = hunter2", "line 2"),
        ("[variables]\nPATH = 'hunter2'", "PATH"),
        ("catalogue = ['hunter2']", "ID=VALUE"),
    ],
)
def test_a_bad_file_is_refused_by_line_and_shows_no_value(tmp_path, text, cause):
    (tmp_path / "labport.toml").write_text(text)
    done = run("serve", cwd=tmp_path, input="")
    assert done.returncode == 2 and cause in done.stderr and "hunter2" not in done.stderr


def test_toolsets_and_single_tools_are_picked(start, tmp_path):
    def tools(choice):
        return set(start("serve", "--demo", "--tools", choice).tools)

    assert tools("mzml") == set(start("mzml", "--root", tmp_path).tools)
    assert tools("list_files,brapi_dataframe_query") == {"list_files", "dataframe_query"}
    assert {"dataframe_query", "brapi_connect"} < tools("brapi")
    assert tools("mzml,catalogue,brapi,workspace") == set(start("serve", "--demo").tools)
    done = run("serve", "--data", tmp_path, "--tools", "mzmk", input="")
    assert done.returncode == 2 and 'Did you mean "mzml"' in done.stderr


@pytest.mark.parametrize("choice", ["mzml", "catalogue", "brapi", "mzml,brapi,workspace"])
def test_the_instructions_name_only_tools_that_are_on(start, choice):
    everything = set(start("serve", "--demo").tools)
    server = start("serve", "--demo", "--tools", choice)
    named = set(re.findall(r"\w+", server.hello["instructions"])) & everything
    assert named and named <= set(server.tools)


def test_the_doctor_finds_each_fault(project, brapi_remote):
    (project / "labport.toml").unlink()
    good = ("--catalogue", "donors=donors.csv", "--brapi", f"lab={brapi_remote().url}")
    done = run("doctor", "--data", "runs", *good, "--output-dir", "out", cwd=project)
    assert done.returncode == 0 and "donors has 3 documents" in done.stdout, done.stdout
    assert list((project / "out").iterdir()) == []

    (project / "runs" / "cut.mzML").write_bytes(ordinary_run()[:-500])
    (project / "bad.jsonl").write_text("{}\n{")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"down=http://127.0.0.1:{closed.getsockname()[1]}/brapi/v2"
        bad = ("--catalogue", "bad=bad.jsonl", "--brapi", down, "--output-dir", "absent")
        env = {"BRAPI_RETRY_MAX_ATTEMPTS": 0}
        done = run("doctor", "--data", "runs", *good, *bad, cwd=project, env=env)
    failed = re.findall(r"(?m)^FAIL  (\w+ \w+)", done.stdout)
    assert failed == ["data runs", "catalogue bad", "brapi down", "output absent"]
    assert done.returncode == 1 and "cut.mzML" in done.stdout and "Line 2" in done.stdout
    assert "ok    brapi lab" in done.stdout


def test_the_doctor_refuses_what_serve_would(tmp_path):
    (tmp_path / "labport.toml").write_text('data = "."\ntools = ["mzlm"]')
    done = run("doctor", cwd=tmp_path)
    assert done.returncode == 1 and 'Did you mean "mzml"' in done.stdout


def test_a_misspelt_variable_gets_a_warning(tmp_path):
    (tmp_path / "labport.toml").write_text('data = "."\n[variables]\nLABPORT_SQL_MAXROWS = 3')
    env = {"BRAPI_SPIL_MAX_ROWS": 3, "MCP_TOOL_TIMEOUT": 1, "BRAPI_LAB_API_KEY_HEADER": "Key"}
    for said in (
        run("doctor", cwd=tmp_path, env=env).stdout,
        run("serve", cwd=tmp_path, env=env, input="").stderr,
    ):
        assert re.findall(r"(\w+) has no effect. Did you mean (\w+)", said) == [
            ("BRAPI_SPIL_MAX_ROWS", "BRAPI_SPILL_MAX_ROWS"),
            ("LABPORT_SQL_MAXROWS", "LABPORT_SQL_MAX_ROWS"),
        ]


def test_a_path_in_the_file_may_start_at_home(project):
    (project / "other" / "labport.toml").write_text('[catalogue]\ndonors = "~/donors.csv"')
    query = ("sql", "SELECT count(*) AS n FROM donors")
    assert run(*query, cwd=project / "other", env={"HOME": project}).stdout.split() == ["n", "3"]


def test_single_tools_still_come_with_the_rules(start, tmp_path):
    server = start("serve", "--data", tmp_path, "--tools", "list_files")
    assert "Pass on every warning" in server.hello["instructions"]


@pytest.mark.parametrize(
    ("tool", "arguments", "key", "good", "slip"),
    [
        ("find_observations", {}, "studies", ["north", "south"], "South"),
        ("find_observations", {}, "trials", ["yield-2025"], "yield-2024"),
        ("find_observations", {"studies": ["north"]}, "variables", ["yield"], "hieght"),
        ("find_germplasm", {}, "names", ["Synthetic L01"], "L5"),
        ("build_phenotype_matrix", {"studies": ["north"]}, "germplasm", ["L01", "L02"], "L5"),
        ("build_phenotype_matrix", {"studies": ["north"]}, "variables", ["yield"], "hieght"),
        ("germplasm_performance", {"germplasmDbId": "L05"}, "variables", ["yield"], "Height"),
        ("germplasm_performance", {"germplasmDbId": "L05"}, "studyDbIds", ["north"], "suoth"),
    ],
)
def test_a_value_that_matches_nothing_beside_good_ones_is_named(
    start, tool, arguments, key, good, slip
):
    server = start("serve", "--demo")
    usual = server.call(f"brapi_{tool}", **arguments, **{key: good})["warnings"]
    given = server.call(f"brapi_{tool}", **arguments, **{key: [*good, slip]})["warnings"]
    (added,) = [warning for warning in given if warning not in usual]
    assert slip in added and not any(value in added for value in good)


def test_sql_says_that_a_call_found_nothing():
    load = 'o=brapi_find_observations:{"studies": ["North"]}'
    done = run("sql", "SELECT count(*) FROM o", "--demo", "--load", load)
    assert done.returncode == 0 and "gave no rows for o" in done.stderr


@pytest.mark.parametrize("host", ["claude", "cursor", "vscode", "codex", "lmstudio"])
def test_a_host_s_entry_starts_the_same_server_from_anywhere(project, host):
    name = 'my "runs" \\ é'
    (project / "runs").rename(project / name)
    flags = ("--data", name, "--catalogue", "donors=donors.csv", "--brapi")
    done = run("config", host, *flags, cwd=project, env={"BRAPI_LAB_PASSWORD": "hunter2"})
    assert "hunter2" not in done.stdout + done.stderr
    parsed = tomllib.loads(done.stdout) if host == "codex" else json.loads(done.stdout)
    entry = parsed[{"codex": "mcp_servers", "vscode": "servers"}.get(host, "mcpServers")]["labport"]
    assert entry["command"] == str(LABPORT.resolve())
    server = Server(*entry["args"], program=entry["command"])
    assert len(server.call("list_files")["entries"]) == 1
    assert {"execute_query", "brapi_connect"} <= set(server.tools)
    server.close()


def test_every_command_s_help_has_an_example():
    commands = re.findall(r"(?m)^  ([a-z]+) ", run("--help").stdout.split("SUBCOMMANDS")[1])
    for command in [*(set(commands) - {"catalogue"}), "catalogue push"]:
        assert f"Example: labport {command}" in run(*command.split(), "--help").stdout


def test_no_library_is_taken_from_the_working_directory(tmp_path):
    (tmp_path / "libm.so.6").write_text("A file that happens to have this name.")
    done = run("--version", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("header", ["[[[", "[=]", "[[.a]]"])
def test_a_table_without_a_name_in_the_config_file(header, tmp_path):
    (tmp_path / "labport.toml").write_text(f"version = 1\n{header}\n")
    done = run("sql", "SELECT 1", cwd=tmp_path)
    assert done.returncode == 2 and "line 2" in done.stderr and "not valid TOML" in done.stderr
