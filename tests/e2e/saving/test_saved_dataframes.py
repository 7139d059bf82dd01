"""What is saved comes back whole, under the name that was meant, and only to its owner."""

import json
import os
import shutil

import pytest
from harness import LABPORT, MODERN, run
from http_harness import JWT_MODE, LEGACY, token_of

EVERY_TYPE = """SELECT 170141183460469231731687303715884105727::HUGEINT AS huge,
  '007' AS "Sample ID", 1.10::DECIMAL(9, 2) AS price, 0.1::DOUBLE + 0.2 AS sum,
  DATE '2020-02-29' AS day, INTERVAL 400 DAY AS wait, 'b'::ENUM('a', 'b') AS choice,
  [1, NULL] AS list, {'gène': 'TP53'} AS struct, TIMESTAMP_S '2020-01-01 10:00:00' AS at,
  NULL::INT AS nothing"""


@pytest.fixture
def project(tmp_path):
    return tmp_path / "my project #1?"


@pytest.fixture
def reopen(open_lab, project):
    return lambda *args, **env: open_lab("--project", project, *args, **env)


def save(lab, sql, name, **options):
    lab.query(sql, registerAs=name)
    return lab.call("dataframe_save", dataframe=name, **options)


def described(lab, name):
    return lab.call("dataframe_describe", dataframe=name, full=True)["tables"][0]


def test_a_saved_table_keeps_its_types_and_values(reopen):
    first = reopen()
    before = first.query(EVERY_TYPE, registerAs="t")
    saved = first.call("dataframe_save", dataframe="t", name="Kept", note="For the paper")
    assert (saved["name"], saved["rowCount"]) == ("Kept", 1)
    later = reopen()
    after = later.query("FROM kept")
    assert (after["columns"], after["rows"]) == (before["columns"], before["rows"])
    table = described(later, "KEPT")
    assert (table["name"], table["saved"], table["note"]) == ("Kept", True, "For the paper")
    assert (table["savedAt"], table["provenance"]["expiresAt"]) == (saved["savedAt"], "")


def test_a_very_wide_table_and_an_empty_one_come_back(reopen):
    wide = ", ".join(f"{n} AS c{n}" for n in range(1200))
    first = reopen()
    save(first, f"SELECT {wide}", "wide")
    save(first, "SELECT 1 AS n WHERE false", "none")
    later = reopen()
    assert later.rows("SELECT c0, c1199, (SELECT count(*) FROM none) FROM wide") == [(0, 1199, 0)]


def test_caveats_and_lineage_stay_with_it(reopen):
    first = reopen()
    (first.folder / "a.csv").write_text("id,height\na,9\nb,10\nc,11\nd,12\ne,13\nf,tall\n")
    warnings = first.call("load_table", file="a.csv", name="raw")["dataframe"]["warnings"]
    saved = save(first, "FROM raw WHERE id <> 'a'", "kept")
    assert saved["warnings"] == warnings != []

    later = reopen()
    assert later.query("FROM kept")["warnings"] == warnings
    assert "warnings" not in later.query("SELECT id FROM kept")
    later.fails("sql_rejected", "dataframe_query", sql="SELECT max(height) FROM kept")
    later.query("SELECT id FROM kept", registerAs="ids")
    steps = described(later, "ids")["lineage"]
    assert [(step["dataframe"], step["tool"]) for step in steps] == [
        ("raw", "load_table"),
        ("kept", "dataframe_query"),
        ("ids", "dataframe_query"),
    ]
    assert steps[0]["inputs"] == described(first, "raw")["lineage"][0]["inputs"]


def test_nothing_saved_is_replaced_or_dropped_unasked(reopen):
    lab, other = reopen(), reopen()
    save(lab, "SELECT 1 AS n", "t")
    assert other.rows("FROM t") == [(1,)]
    lab.query("SELECT n + 1 AS n FROM t", registerAs="t")
    assert "already" in lab.fails("already_saved", "dataframe_save", dataframe="t", name="T")
    assert lab.rows("FROM t") == [(2,)] and other.rows("FROM t") == [(1,)]
    lab.call("dataframe_save", dataframe="t", replace=True)
    assert other.rows("FROM t") == [(2,)]

    kept = other.call("dataframe_drop", dataframe="t")
    assert not kept["dropped"] and "saved: true" in kept["notice"]
    assert lab.rows("FROM t") == [(2,)]
    assert other.call("dataframe_drop", dataframe="t", saved=True)["dropped"]
    assert not other.call("dataframe_drop", dataframe="t", saved=True)["dropped"]
    lab.fails("missing_table", "dataframe_query", sql="FROM t")


def test_a_new_dataframe_shows_its_own_rows_under_a_saved_name(reopen):
    save(reopen(), "SELECT 1 AS n", "t")
    assert reopen().query("SELECT n + 1 AS n FROM t", registerAs="t")["rows"] == [{"n": 2}]


def test_a_name_that_something_else_would_hide_is_refused(reopen, tmp_path):
    (tmp_path / "donors.csv").write_text("id\nfrom the catalogue\n")
    save(reopen(), "SELECT 'saved' AS id", "donors")
    lab = reopen("--catalogue", f"donors={tmp_path / 'donors.csv'}")
    both = lab.query("SELECT id FROM donors")
    assert both["rows"] == [{"id": "from the catalogue"}] and "saved" in both["warnings"][-1]
    assert lab.call("dataframe_describe", dataframe="donors", saved=True)["tables"][0]["saved"]

    lab.query("SELECT 1", registerAs="a")
    lab.query("SELECT 2", registerAs="b")
    for name in ("donors", "b"):
        lab.fails("register_as_clash", "dataframe_save", dataframe="a", name=name, replace=True)
    for name in ("../a", "select", "a'; DROP TABLE records"):
        lab.fails("sql_rejected", "dataframe_save", dataframe="a", name=name)


def test_the_list_pages_through_all_and_a_missing_name_gives_the_saved_ones(reopen):
    lab = reopen()
    lab.query("SELECT 1 AS n", registerAs="own")
    names = [f"t{n:02}" for n in range(50)]
    for name in names:
        lab.call("dataframe_save", dataframe="own", name=name, note="é" * 900)
    pages = [lab.call("dataframe_describe")]
    while "nextOffset" in pages[-1]:
        pages.append(lab.call("dataframe_describe", offset=pages[-1]["nextOffset"]))
    assert [table["name"] for page in pages for table in page["tables"]] == ["own", *names]
    assert len(pages) > 2
    assert lab.call("dataframe_describe", saved=True)["tables"][0]["name"] == "t00"
    assert "saved: t00, t01" in lab.fails("missing_table", "dataframe_query", sql="FROM t")


def test_the_shell_saves_lists_and_reads_with_no_source(tmp_path):
    (tmp_path / "a.csv").write_text("id,n\n007,1\n")
    home = {"XDG_DATA_HOME": "", "HOME": tmp_path}
    assert "Nothing is saved" in run("saved", env=home).stdout
    assert not (tmp_path / ".local").exists()
    words = ("dataframe=a", "name=kept", "note=First\x1b[2J", "--table", "a=a.csv")
    assert run("call", "dataframe_save", *words, env=home, cwd=tmp_path).returncode == 0

    folder = tmp_path / ".local/share/labport"
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*")]} == {0}
    assert run("sql", "FROM kept", env=home).stdout == "id,n\n007,1\n"
    assert run("call", "dataframe_query", "sql=FROM kept", env=home).returncode == 0
    text = run("saved", "--project", folder).stdout
    assert "kept" in text and "First" in text and "\x1b" not in text
    (item,) = json.loads(run("saved", "--json", env=home).stdout)["saved"]
    assert (item["name"], item["kind"], item["count"]) == ("kept", "dataframe", 1)


def test_the_shell_saves_a_query_and_replaces_only_when_told(project):
    def sql(*words):
        return run("sql", *words, "--project", project)

    assert sql("SELECT 1 AS n", "--save", "t", "--note", "One").stdout == "Saved 1 row as t.\n"
    assert "--replace" in sql("SELECT n + 1 AS n FROM t", "--save", "t").stderr
    assert sql("SELECT n + 2 AS n FROM t", "--save", "t", "--replace").returncode == 0
    assert sql("FROM t").stdout == "n\n3\n"
    assert sql("FROM t", "--save", "").returncode == 2


def test_saved_runs_never_stand_in_for_a_named_folder(reopen, project, tmp_path):
    save(reopen(), "SELECT 'saved' AS file", "runs")
    query = ("sql", "SELECT count(*) AS n FROM runs WHERE file = 'saved'", "--project", project)
    alone, named = run(*query, cwd=tmp_path), run(*query, "--demo")
    assert (alone.stdout, named.stdout) == ("n\n1\n", "n\n0\n")
    assert "is the saved" in alone.stderr and "is not the saved" in named.stderr


def test_a_copy_of_the_folder_is_a_backup(reopen, open_lab, project, tmp_path):
    save(reopen(), "SELECT 1 AS n", "t")
    shutil.copytree(project, tmp_path / "copy")
    assert open_lab("--project", tmp_path / "copy").rows("FROM t") == [(1,)]


def test_a_project_under_the_data_root_is_not_served(reopen, project, tmp_path):
    lab = reopen(data=tmp_path)
    save(lab, "SELECT 1 AS n", "t")
    (rows,) = project.rglob("*.parquet")
    lab.fails("private_path", "load_table", file=os.path.relpath(rows, tmp_path))


def test_without_a_home_all_but_saving_works(open_lab):
    lab = open_lab(XDG_DATA_HOME="")
    lab.query("SELECT 1", registerAs="t")
    lab.fails("project_unset", "dataframe_save", dataframe="t")


def test_drop_is_offered_by_default_but_not_by_the_drop_in(open_lab, brapi_drop_in):
    assert "dataframe_drop" in open_lab().tools
    assert "dataframe_drop" not in open_lab(LABPORT_DROP_ENABLED="false").tools
    assert not [name for name in brapi_drop_in().tools if name.endswith(("_drop", "_save"))]


def test_the_drop_in_has_no_argument_about_saved_tables(brapi_drop_in):
    tools = brapi_drop_in(BRAPI_CANVAS_DROP_ENABLED="true").tools
    for name in ("brapi_dataframe_describe", "brapi_dataframe_drop"):
        assert "saved" not in tools[name]["inputSchema"]["properties"]


def test_a_name_that_cannot_be_saved_gets_advice_about_names(project):
    done = run("sql", "SELECT 1", "--save", "2024 batch", "--project", project)
    assert done.returncode == 1 and "Choose another name" in done.stderr


class TestOverHttp:
    @pytest.fixture
    def serve(self, listen, reopen, project):
        save(reopen(), "SELECT 'operator' AS who", "local")
        return lambda **env: listen(LABPORT, "serve", "--project", project, "--http", "0", **env)

    @staticmethod
    def saved_names(client):
        return [table["name"] for table in client.call("dataframe_describe", saved=True)["tables"]]

    @staticmethod
    def save(client, sql, name):
        client.call("dataframe_query", sql=sql, registerAs=name)
        client.call("dataframe_save", dataframe=name)

    @pytest.mark.parametrize("revision", [LEGACY, MODERN])
    def test_an_anonymous_caller_neither_saves_nor_sees(self, serve, revision):
        client = serve().client(revision)
        client.call("dataframe_query", sql="SELECT 1", registerAs="t")
        client.fails("sign_in_to_save", "dataframe_save", dataframe="t")
        assert "saved" not in client.fails("missing_table", "dataframe_query", sql="FROM local")
        assert not client.call("dataframe_drop", dataframe="local", saved=True)["dropped"]
        assert self.saved_names(client) == []

    def test_each_user_has_a_part_that_outlasts_the_server(self, serve):
        users = [{"sub": "ann"}, {"sub": "default"}, {"sub": "ann", "tid": "other"}]
        first, later = serve(**JWT_MODE), serve(**JWT_MODE)
        for number, user in enumerate(users):
            self.save(first.client(LEGACY, token=token_of(**user)), f"SELECT {number} AS n", "t")
        for number, user in enumerate(users):
            client = later.client(MODERN, token=token_of(**user))
            assert client.call("dataframe_query", sql="FROM t")["rows"] == [{"n": number}]
            assert self.saved_names(client) == ["t"]

    def test_a_tenant_that_shares_dataframes_does_not_share_saved_ones(self, serve):
        server = serve(LABPORT_SHARE_TENANT_DATAFRAMES="true", **JWT_MODE)
        ann, bob = (server.client(MODERN, token=token_of(sub=n, tid="one")) for n in ("ann", "bob"))
        self.save(ann, "SELECT 1 AS n", "t")
        ann.call("dataframe_save", dataframe="t", name="private")
        assert ann.call("dataframe_query", sql="FROM private")["rows"] == [{"n": 1}]
        bob.fails("missing_table", "dataframe_query", sql="FROM private")
        assert bob.call("dataframe_query", sql="FROM t")["rows"] == [{"n": 1}]

    def test_a_dataframe_that_hides_a_saved_one_says_so(self, serve):
        server = serve(LABPORT_SHARE_TENANT_DATAFRAMES="true", **JWT_MODE)
        ann, bob = (server.client(MODERN, token=token_of(sub=n, tid="one")) for n in ("ann", "bob"))

        def warnings(user):
            return user.call("dataframe_query", sql="FROM t").get("warnings", [])

        self.save(ann, "SELECT 1 AS n", "t")
        assert warnings(ann) == []
        for maker, words in ((bob, "a colleague's dataframe"), (ann, "a temporary dataframe")):
            maker.call("dataframe_drop", dataframe="t")
            maker.call("dataframe_query", sql="SELECT 2 AS n", registerAs="t")
            assert warnings(ann) == [f'"t" is {words}, and not the saved dataframe of that name.']
            assert warnings(bob) == []

    def test_one_user_cannot_fill_the_disk(self, serve, project):
        server = serve(LABPORT_PROJECT_USER_BYTES=2**20, **JWT_MODE)
        ann = server.client(MODERN, token=token_of(sub="ann"))
        ann.call("dataframe_query", sql="SELECT random() FROM range(80000)", registerAs="big")
        ann.call("dataframe_save", dataframe="big", name="one")
        ann.fails("project_full", "dataframe_save", dataframe="big", name="two")
        ann.call("dataframe_save", dataframe="big", name="one", replace=True)
        assert self.saved_names(ann) == ["one"] and len(list(project.rglob("*.parquet"))) == 2
