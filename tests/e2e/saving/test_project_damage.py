"""A kill, a full disk or damage leaves what was saved whole, or says that it is not."""

import fcntl
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from harness import LABPORT, environment, run
from workspace_harness import Lab

DATABASE = "labport-project.sqlite"


@pytest.fixture
def project(tmp_path, open_lab):
    """A project with the tables `a` and `b`."""
    lab = open_lab("--project", tmp_path / "project")
    for name in "ab":
        lab.query(f"SELECT '{name}' AS name, range AS n FROM range(1000)", registerAs=name)
        lab.call("dataframe_save", dataframe=name)
    return tmp_path / "project"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def in_database(project, sql):
    with closing(sqlite3.connect(project / DATABASE)) as database, database:
        return database.execute(sql).fetchall()


def file_of(project, name):
    ((file,),) = in_database(project, f"SELECT file FROM records WHERE name = '{name}'")
    return project / "dataframes" / f"{file}.parquet"


def leave_a_dead_writers_file(project):
    rows, mark = project / "dataframes" / f"{'a' * 32}.parquet", f"{'a' * 32}.{'b' * 32}"
    rows.write_text("half")
    (project / "pending" / mark).touch()
    return rows, project / "pending" / mark


class Writer:
    """Saves one dataframe under new names and over a shared one, until it is killed."""

    def __init__(self, number, tmp_path):
        self.number, self.acknowledged = number, []
        self.lab = Lab(tmp_path / "data", tmp_path / "scratch", "--project", tmp_path / "project")
        rows = f"SELECT {number} AS writer, hash(range + {number}) AS h FROM range(20000)"
        self.lab.query(rows, registerAs="t")
        self.tools = self.lab.tools

    def save_until_killed(self, delay):
        killer = threading.Timer(delay, self.lab.process.kill)
        killer.start()
        for turn in range(10_000):
            name = "shared" if turn % 2 else f"t{self.number}_{turn}"
            try:
                result = self.lab.call_raw("dataframe_save", dataframe="t", name=name, replace=True)
            except (AssertionError, BrokenPipeError, ValueError):
                break
            assert not result["isError"], result
            self.acknowledged.append(name)
        killer.join()
        assert self.lab.process.wait() == -9
        with suppress(BrokenPipeError):
            self.lab.process.stdin.close()


def writer_of(lab, name):
    """The number of the writer whose rows the table has, all of them."""
    sums = f"SELECT writer AS w, count(*) AS n, bit_xor(h) AS x FROM {name} GROUP BY ALL"
    same = "x = (SELECT bit_xor(hash(range + w)) FROM range(20000))"
    ((writer, count, is_same),) = lab.rows(f"SELECT w, n, {same} FROM ({sums})")
    assert (count, is_same) == (20000, True)
    return writer


def test_saves_that_are_killed_at_200_random_points_leave_whole_tables(tmp_path, open_lab):
    for folder in ("data", "scratch"):
        (tmp_path / folder).mkdir()
    project, chance = tmp_path / "project", random.Random(15)
    reader = open_lab("--project", project)
    expected, shared, rounds_with_leftovers = {}, None, 0
    # A start clears what dead writers left, so most must die after the one that each round makes.
    began = time.monotonic()
    run("saved", "--project", project)
    latest_kill = max(0.05, 3 * (time.monotonic() - began))
    with ThreadPoolExecutor(2) as pool:
        for first in range(0, 200, 2):
            pair = list(pool.map(Writer, (first, first + 1), [tmp_path] * 2))
            delays = [chance.uniform(0, latest_kill) for _ in pair]
            saving = pool.map(Writer.save_until_killed, pair, delays)
            # A start while they write must leave their files alone.
            assert run("saved", "--project", project).returncode == 0
            list(saving)
            rounds_with_leftovers += any(project.glob("pending/*"))
            expected |= {name: one.number for one in pair for name in one.acknowledged}
            is_replaced = expected.pop("shared", None) is not None
            if is_replaced or shared is not None:
                allowed = {first, first + 1} | (set() if is_replaced else {shared})
                assert (shared := writer_of(reader, "shared")) in allowed

    checked = run("saved", "--check", "--project", project)
    assert (checked.returncode, checked.stderr) == (0, "")
    assert len(expected) > 20 and rounds_with_leftovers > 5
    assert {name: writer_of(reader, name) for name in expected} == expected
    recorded = {file for (file,) in in_database(project, "SELECT file FROM records")}
    assert {path.stem for path in project.glob("dataframes/*")} == recorded
    assert not any(project.glob("pending/*"))


def test_a_start_clears_a_dead_writers_file_but_not_a_live_ones(project):
    rows, mark = leave_a_dead_writers_file(project)
    with mark.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert run("sql", "SELECT 1", "--project", project).returncode == 0
        assert rows.exists()
    assert run("sql", "SELECT 1", "--project", project).returncode == 0
    assert not rows.exists() and not mark.exists()


def test_of_two_that_save_one_name_at_once_one_is_told(tmp_path, open_lab):
    labs = [open_lab("--project", tmp_path) for _ in range(2)]
    for number, lab in enumerate(labs):
        lab.query(f"SELECT {number} AS n", registerAs="t")
    for name in (f"t{n}" for n in range(10)):
        arguments = {"dataframe": "t", "name": name}
        ids = [lab.begin("tools/call", name="dataframe_save", arguments=arguments) for lab in labs]
        results = [lab.reply_to(one)["result"] for lab, one in zip(labs, ids, strict=True)]
        (winner,) = (n for n, result in enumerate(results) if not result["isError"])
        assert "already_saved" in results[1 - winner]["content"][0]["text"]
        assert labs[1 - winner].rows(f"FROM {name}") == [(winner,)]
    assert len(list(tmp_path.glob("dataframes/*"))) == 10


def test_a_write_that_fails_at_any_size_leaves_the_old_table(project, open_lab):
    lab = open_lab("--project", project)
    lab.query("SELECT 'new' AS name, random() FROM range(3000)", registerAs="new")
    before, failures = contents(project), 0
    for most in range(0, 2**20, 4000):
        resource.prlimit(lab.process.pid, resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))
        result = lab.call_raw("dataframe_save", dataframe="new", name="a", replace=True)
        resource.prlimit(lab.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        if not result["isError"]:
            break
        failures += 1
        assert lab.rows("SELECT DISTINCT name FROM a") == [("a",)]
        assert {path for path in contents(project) if path.suffix == ".parquet"} <= set(before)
    assert failures > 5 and lab.rows("SELECT DISTINCT name FROM a") == [("new",)]


def zero_pages_after_the_first(project):
    whole = (project / DATABASE).read_bytes()
    (project / DATABASE).write_bytes(whole[:4096].ljust(len(whole), b"\0"))


PROJECT_DAMAGE = {
    "newer": lambda project: in_database(project, "PRAGMA user_version = 2"),
    "text": lambda project: (project / DATABASE).write_text("not a database" * 100),
    "empty": lambda project: (project / DATABASE).write_text(""),
    "cut": lambda project: os.truncate(project / DATABASE, 6000),
    "zeroed": zero_pages_after_the_first,
    "missing": lambda project: (project / DATABASE).unlink(),
    "no table": lambda project: in_database(project, "DROP TABLE records"),
}


@pytest.mark.parametrize("how", PROJECT_DAMAGE)
def test_a_damaged_or_newer_project_is_refused_untouched(project, open_lab, tmp_path, how):
    PROJECT_DAMAGE[how](project)
    leave_a_dead_writers_file(project)
    before = contents(project)
    reason = "project_too_new" if how == "newer" else "project_damaged"
    (tmp_path / "donors.csv").write_text("id\nd1\n")

    lab = open_lab("--project", project, "--catalogue", f"donors={tmp_path / 'donors.csv'}")
    assert lab.query("FROM donors", registerAs="t")["rowCount"] == 1
    lab.fails(reason, "dataframe_save", dataframe="t")
    lab.fails(reason, "dataframe_query", sql="FROM a")
    lab.fails(reason, "dataframe_drop", dataframe="a", saved=True)
    listed = lab.call("dataframe_describe")
    assert [table["name"] for table in listed["tables"]] == ["t"] and listed["warnings"]
    refused = run("saved", "--project", project)
    assert refused.returncode == 1 and reason in refused.stderr
    assert contents(project) == before


def flip_a_bit(project):
    rows = bytearray(file_of(project, "a").read_bytes())
    rows[len(rows) // 2] ^= 1
    file_of(project, "a").write_bytes(rows)


TABLE_DAMAGE = {
    "bit": flip_a_bit,
    "cut": lambda project: os.truncate(file_of(project, "a"), 100),
    "missing": lambda project: file_of(project, "a").unlink(),
    "swapped": lambda project: shutil.copy(file_of(project, "b"), file_of(project, "a")),
    "type": lambda project: in_database(
        project,
        "UPDATE records SET details = replace(details, 'BIGINT', 'DOUBLE') WHERE name = 'a'",
    ),
}


@pytest.mark.parametrize("how", TABLE_DAMAGE)
def test_one_damaged_table_is_named_and_hides_no_other(project, open_lab, how):
    TABLE_DAMAGE[how](project)
    lab = open_lab("--project", project)
    assert '"a"' in lab.fails("saved_work_damaged", "dataframe_query", sql="FROM a")
    assert lab.rows("SELECT sum(n) FROM b") == [(499_500,)]
    assert "b" in [table["name"] for table in lab.call("dataframe_describe")["tables"]]
    checked = run("saved", "--check", "--project", project)
    assert checked.returncode == 1 and '"a" is damaged' in checked.stderr
    assert "\nb " in checked.stdout
    lab.call("dataframe_save", dataframe="b", name="a", replace=True)
    assert run("saved", "--check", "--project", project).returncode == 0


def test_with_a_read_only_home_all_but_saving_works(project, tmp_path):
    home, fresh = tmp_path / "home", tmp_path / "fresh"
    shutil.copytree(project, home / ".local/share/labport")
    fresh.mkdir()
    subprocess.run(["chmod", "-R", "a-w", home, fresh], check=True)
    # Root ignores permissions until it gives up that right.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def at(folder, *words):
        env = environment({"HOME": folder, "XDG_DATA_HOME": "", "XDG_CACHE_HOME": ""})
        command = [*powerless, LABPORT, *words, "--demo"]
        return subprocess.run(
            command, env=env | {"PATH": os.defpath}, capture_output=True, text=True
        )

    assert at(home, "sql", "SELECT sum(n) AS n FROM a").stdout == "n\n499500\n"
    for folder in (home, fresh):
        assert at(folder, "sql", "SELECT count(*) FROM samples, runs").returncode == 0
        assert at(folder, "saved").returncode == 0
        refused = at(folder, "call", "dataframe_save", "dataframe=runs", "name=c")
        assert "project_read_only" in refused.stderr
    subprocess.run(["chmod", "-R", "u+w", home, fresh], check=True)
