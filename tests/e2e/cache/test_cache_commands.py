"""`labport index` and `labport cache`, and where the cache lies."""

import os
import pty
import stat
import subprocess

import pytest
import synthetic as s
from cached_runs import entries
from harness import LABPORT, PATIENCE, environment, run
from http_harness import eventually


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    (folder / "day2").mkdir(parents=True)
    for name in ("a.mzML", "day2/b.mzML"):
        (folder / name).write_bytes(s.ordinary_run())
    return folder


@pytest.fixture
def labport(tmp_path):
    return lambda *args, **env: run(*args, env={"XDG_CACHE_HOME": tmp_path} | env)


def many_runs(folder, count, spectra):
    one = s.spectrum("scan=", range(1, 5001), range(5000))
    content = s.document([one.replace("scan=", f"scan={n}") for n in range(spectra)])
    for number in range(count):
        (folder / f"many_{number}.mzML").write_bytes(content)


def test_index_builds_every_kind_and_cache_shows_and_clears_them(data, labport, tmp_path):
    (tmp_path / "donors.csv").write_text("id,age\na,1\n")
    done = labport("index", "--data", data, "--catalogue", f"donors={tmp_path}/donors.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Indexed 1 catalogue and 2 runs.")
    assert sorted(path.name for path in data.rglob("*")) == ["a.mzML", "b.mzML", "day2"]
    modes = {stat.S_IMODE(path.stat().st_mode) for path in entries(tmp_path)}
    assert (stat.S_IMODE((tmp_path / "labport").stat().st_mode), modes) == (0o700, {0o600})

    first, _, *rows = labport("cache").stdout.splitlines()
    assert first.startswith(f"{tmp_path}/labport holds") and "of at most" in first
    assert [row.split()[:2] for row in rows] == [["catalogue", "1"], ["peaks", "2"], ["run", "2"]]
    (tmp_path / "labport" / "mine.txt").write_text("kept")
    assert labport("cache", "clear").stdout.startswith("Removed 5 entries")
    assert os.listdir(tmp_path / "labport") == ["mine.txt"]


def test_a_bad_source_is_named_and_does_not_stop_the_rest(data, labport, tmp_path):
    (data / "cut.mzML").write_bytes(s.ordinary_run()[:-500])
    (tmp_path / "bad.jsonl").write_text('{"id": ')
    done = labport("index", "--data", data, "--catalogue", f"bad={tmp_path}/bad.jsonl")
    assert done.returncode == 1
    assert "not indexed: cut.mzML: " in done.stderr and "not indexed: bad: " in done.stderr
    assert done.stdout.startswith("Indexed 0 of 1 catalogue and 2 of 3 runs.")
    assert len(entries(tmp_path, "peaks")) == 2


def test_index_keeps_to_the_limit_and_names_what_did_not_fit(data, labport, tmp_path):
    many_runs(data, 6, spectra=5)
    done = labport("index", "--data", data, LABPORT_CACHE_BYTES=1_000_000)
    assert done.returncode == 1 and "Raise LABPORT_CACHE_BYTES" in done.stderr
    assert 500_000 < sum(path.stat().st_size for path in entries(tmp_path)) <= 1_000_000
    assert done.stderr.count("not indexed") == 8 - len(entries(tmp_path, "peaks"))


@pytest.mark.parametrize(
    "env, advice",
    [
        ({"LABPORT_CACHE_BYTES": 0}, "LABPORT_CACHE_BYTES is 0"),
        ({"XDG_CACHE_HOME": "relative"}, "Set XDG_CACHE_HOME"),
        ({"XDG_CACHE_HOME": "/dev/null/cache"}, "/dev/null/cache/labport"),
    ],
)
def test_index_says_why_there_is_no_cache(data, labport, env, advice):
    done = labport("index", "--data", data, **env)
    assert done.returncode != 0 and advice in done.stderr


def test_the_cache_is_in_the_home_by_default(data, labport, tmp_path):
    call = ("call", "summarize_run", "file=a.mzML", "--data", data)
    assert labport(*call, XDG_CACHE_HOME="", HOME=tmp_path / "absent").returncode == 0
    assert labport(*call, LABPORT_CACHE_BYTES=0).returncode == 0
    assert os.listdir(tmp_path) == ["data"]
    assert labport(*call, XDG_CACHE_HOME="", HOME=tmp_path).returncode == 0
    assert len(entries(tmp_path / ".cache")) == 1


def test_labport_mzml_writes_no_cache(data, start, tmp_path):
    server = start("mzml", "--root", data, env={"XDG_CACHE_HOME": tmp_path})
    server.call("summarize_run", file="a.mzML")
    assert os.listdir(tmp_path) == ["data"]


def test_a_killed_writer_is_cleared_up_by_two_that_then_run_at_once(data, tmp_path):
    def begin():
        env = environment({"XDG_CACHE_HOME": tmp_path})
        command = [LABPORT, "index", "--data", data]
        return subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)

    many_runs(data, 6, spectra=200)
    killed = begin()
    eventually(lambda: entries(tmp_path) and list(tmp_path.glob("labport/*.part")))
    killed.kill()
    killed.wait()
    assert [one.wait(PATIENCE) for one in [begin(), begin()]] == [0, 0]
    assert len(os.listdir(tmp_path / "labport")) == len(entries(tmp_path)) == 16


def test_a_terminal_gets_a_progress_bar(data, tmp_path):
    many_runs(data, 8, spectra=400)
    screen, terminal = pty.openpty()
    env = environment({"XDG_CACHE_HOME": tmp_path, "LABPORT_THREADS": 1})
    command = [LABPORT, "index", "--data", data]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        assert b"indexing runs, MB [" in os.read(screen, 1000)
        process.terminate()
    os.close(screen)
