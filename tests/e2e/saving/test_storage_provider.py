"""With STORAGE_PROVIDER_TYPE=filesystem, connections and dataframes outlive a restart."""

import pytest
from brapi_fixtures import DROP_IN, OVER_HTTP, QUICK
from harness import LABPORT, MODERN, run
from http_harness import JWT_MODE, LEGACY, eventually, token_of
from synthetic import ordinary_run

SECRET = "s3cret-that-is-never-stored"


@pytest.fixture
def on_disk(tmp_path):
    return {"STORAGE_PROVIDER_TYPE": "fs", "STORAGE_FILESYSTEM_PATH": tmp_path / "storage"}


def stored_bytes(on_disk):
    files = on_disk["STORAGE_FILESYSTEM_PATH"].rglob("*")
    return b"".join(path.read_bytes() for path in files if path.is_file())


def germplasm(server, alias="lab"):
    return server.call("brapi_find_germplasm", alias=alias, loadLimit=2)


def test_a_connection_and_its_dataframes_outlive_a_kill(brapi_drop_in, brapi_remote, on_disk):
    first = brapi_drop_in(**on_disk)
    first.call("brapi_connect", alias="lab", baseUrl=brapi_remote().url)
    handle = germplasm(first)["dataframe"]
    name = handle["tableName"]
    before = first.call("brapi_dataframe_query", sql=f"FROM {name}", registerAs="copy")
    described = first.call("brapi_dataframe_describe")

    later = brapi_drop_in(BRAPI_CANVAS_DROP_ENABLED="true", **on_disk)
    assert later.call("brapi_dataframe_describe") == described
    assert later.call("brapi_dataframe_query", sql=f"FROM {name}")["rows"] == before["rows"]
    assert germplasm(later)["dataframe"]["rowCount"] == handle["rowCount"]
    later.fails("register_as_clash", "brapi_dataframe_query", sql="SELECT 1", registerAs="copy")
    assert later.call("brapi_dataframe_drop", dataframe="copy")["dropped"]
    brapi_drop_in(**on_disk).fails("missing_table", "brapi_dataframe_query", sql="FROM copy")


@pytest.mark.parametrize("provider", [None, "in-memory", "mem"])
def test_in_memory_nothing_is_written(brapi_drop_in, brapi_remote, on_disk, provider):
    env = on_disk | {"STORAGE_PROVIDER_TYPE": provider or ""}
    brapi_drop_in(**env).call("brapi_connect", alias="lab", baseUrl=brapi_remote().url)
    brapi_drop_in(**env).fails("unknown_alias", "brapi_find_germplasm", alias="lab")
    assert not on_disk["STORAGE_FILESYSTEM_PATH"].exists()


@pytest.mark.parametrize("provider", ["supabase", "cloudflare-kv", "cloudflare-r2", "disk"])
def test_another_provider_is_refused_by_name(provider):
    refused = run("brapi", env=DROP_IN | {"STORAGE_PROVIDER_TYPE": provider}, input="")
    assert refused.returncode == 2
    assert all(word in refused.stderr for word in ("STORAGE_PROVIDER_TYPE", provider, "filesystem"))


def test_a_callers_credential_is_asked_for_again(brapi_drop_in, brapi_remote, on_disk):
    remote = brapi_remote()
    request = {"alias": "lab", "baseUrl": remote.url, "auth": {"mode": "bearer", "token": SECRET}}
    first = brapi_drop_in(**on_disk)
    first.call("brapi_connect", **request)
    germplasm(first)
    assert SECRET.encode() not in stored_bytes(on_disk)

    later = brapi_drop_in(**on_disk)
    remote.seen.clear()
    # Without it the server would answer with its public rows alone.
    assert remote.url in later.fails("credentials_needed", "brapi_find_germplasm", alias="lab")
    assert not remote.seen
    later.call("brapi_connect", **request)
    assert germplasm(later)["results"]


def test_the_operators_credential_is_read_again(brapi_drop_in, brapi_remote, on_disk):
    env = on_disk | {"BRAPI_LAB_BASE_URL": brapi_remote().url, "BRAPI_LAB_BEARER_TOKEN": SECRET}
    brapi_drop_in(**env).call("brapi_connect", alias="lab")
    assert SECRET.encode() not in stored_bytes(on_disk)
    assert brapi_drop_in(**env).call("brapi_server_info", alias="lab")["auth"]["mode"] == "bearer"


def test_todays_settings_decide_where_a_stored_alias_leads(
    start, brapi_drop_in, brapi_remote, on_disk
):
    one, two, operators = (brapi_remote() for _ in range(3))
    first = brapi_drop_in(**on_disk)
    first.call("brapi_connect", alias="lab", baseUrl=one.url)
    first.call("brapi_connect", alias="Lab", baseUrl=two.url)

    def url_of(alias, **env):
        return brapi_drop_in(**on_disk, **env).call("brapi_server_info", alias=alias)["baseUrl"]

    assert (url_of("lab"), url_of("Lab")) == (one.url, two.url)
    assert url_of("lab", BRAPI_LAB_BASE_URL=operators.url) == operators.url
    one.seen.clear()
    guarded = start("brapi", env=QUICK | on_disk)
    assert guarded.call_raw("brapi_server_info", alias="lab")["isError"] and not one.seen


def test_a_dataframe_still_expires(brapi_drop_in, on_disk):
    env = on_disk | {"BRAPI_DATASET_TTL_SECONDS": 1}
    brapi_drop_in(**env).call("brapi_dataframe_query", sql="SELECT 1", registerAs="t")
    eventually(lambda: not list(on_disk["STORAGE_FILESYSTEM_PATH"].rglob("*.parquet")))
    brapi_drop_in(**env).call("brapi_dataframe_query", sql="SELECT 2", registerAs="t")


def test_each_owner_gets_back_only_their_own(listen, brapi_remote, on_disk):
    first, later = (listen(LABPORT, "brapi", **OVER_HTTP, **JWT_MODE, **on_disk) for _ in range(2))
    ann = first.client(MODERN, token=token_of(sub="ann"))
    ann.call("brapi_connect", alias="lab", baseUrl=brapi_remote().url)
    name = germplasm(ann)["dataframe"]["tableName"]
    # A session is an owner of its own, which nobody can be after a restart.
    session = first.client(LEGACY, token=token_of(sub="ann"))
    session.call("brapi_dataframe_query", sql="SELECT 1", registerAs="of_the_session")
    assert b"of_the_session" not in stored_bytes(on_disk)

    ann, bob = (later.client(MODERN, token=token_of(sub=user)) for user in ("ann", "bob"))
    assert ann.call("brapi_dataframe_query", sql=f"FROM {name}")["rows"] and germplasm(ann)
    bob.fails("missing_table", "brapi_dataframe_query", sql=f"FROM {name}")
    bob.fails("unknown_alias", "brapi_find_germplasm", alias="lab")


def test_a_shell_commands_tables_still_end_with_it(on_disk, tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n")
    tables = ("--table", "a=a.csv", "--load", 'b=load_table:{"file": "a.csv"}')
    for _ in range(2):
        result = run("sql", "SELECT a.n + b.n AS n FROM a, b", *tables, env=on_disk, cwd=tmp_path)
        assert result.stdout == "n\n2\n", result.stderr
    assert not list(tmp_path.rglob("*.parquet"))


def test_a_project_in_the_storage_s_folder_keeps_what_is_saved(start, on_disk):
    project = ("--project", on_disk["STORAGE_FILESYSTEM_PATH"])
    server = start("serve", *project, env=on_disk)
    server.call("dataframe_query", sql="SELECT 7 AS n", registerAs="kept")
    server.call("dataframe_save", dataframe="kept", replace=True)
    assert not server.call("dataframe_drop", dataframe="kept")["dropped"]
    assert run("sql", "FROM kept", *project).stdout == "n\n7\n"


def test_stored_runs_never_stand_in_for_a_named_folder(on_disk, tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.mzML").write_bytes(ordinary_run())
    stored = run("call", "load_runs", "name=runs", "--data", tmp_path / "old", env=on_disk)
    assert stored.returncode == 0
    done = run("sql", "SELECT file FROM runs", "--data", tmp_path / "new", env=on_disk)
    assert done.stdout == "file\nnew.mzML\n"
