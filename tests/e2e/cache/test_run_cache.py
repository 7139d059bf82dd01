"""Run and peak indexes in the cache: answers do not depend on it, whatever befalls it."""

import gzip
import os
import random
import shutil
from types import SimpleNamespace

import pytest
import synthetic as s
from cached_runs import (
    IONS,
    bytes_read,
    described,
    entries,
    identities,
    loaded,
    loads,
    write_awkward_runs,
)
from encoders import NONE
from harness import run
from workspace_harness import Lab

OFF = {"LABPORT_CACHE_BYTES": 0}


def index(data, home, **env):
    return run("index", "--data", data, env={"XDG_CACHE_HOME": home} | env)


def answers(lab, names, ions=IONS):
    about_files = [described(lab, name) for name in names]
    return about_files, [loaded(lab, tool, **arguments) for tool, arguments in loads(ions)]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Runs, the answers about them with the cache off, and a cache with all their indexes."""
    data, home = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("home")
    names = write_awkward_runs(data)
    lab = Lab(data, tmp_path_factory.mktemp("scratch"), env=OFF)
    expected = answers(lab, names)
    lab.close()
    assert all(tables[0][0][0] > 0 for tables, *_ in expected[1])
    assert index(data, home).returncode == 0
    return SimpleNamespace(data=data, home=home, names=names, expected=expected)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """8 MB of XML, plain and gzipped. Spectrum n has one peak of n at m/z 500."""
    rng = random.Random(2)
    mz = sorted([500, *(rng.choice([100, 600]) + 300 * rng.random() for _ in range(1999))])
    spectra = []
    for n in range(200):
        heights = [n if one == 500 else rng.random() for one in mz]
        arrays = [s.array(s.MZ, mz, codec=NONE), s.array(s.INTENSITY, heights, codec=NONE)]
        spectra.append(s.spectrum(f"scan={n}", mz, time=n, arrays=arrays))
    folder = tmp_path_factory.mktemp("large")
    (folder / "run.mzML").write_bytes(s.document(spectra))
    (folder / "run.mzML.gz").write_bytes(gzip.compress(s.document(spectra), 1))
    return folder


def test_answers_are_the_same_while_the_cache_fills_and_once_it_is_full(
    awkward, open_lab, tmp_path
):
    def check():
        lab = open_lab(data=awkward.data, XDG_CACHE_HOME=tmp_path)
        assert answers(lab, awkward.names) == awkward.expected

    check()
    assert (len(entries(tmp_path, "run")), entries(tmp_path, "peaks")) == (len(awkward.names), [])
    filled = identities(tmp_path)
    check()
    assert index(awkward.data, tmp_path).returncode == 0
    check()
    assert len(entries(tmp_path, "peaks")) == len(awkward.names)
    assert filled.items() <= identities(tmp_path).items()


def test_public_runs_give_the_same_tables_from_peak_indexes(corpus, open_lab, tmp_path):
    def tables(**env):
        lab = open_lab(data=corpus, **env)
        ions = [149.023, 371.1012, 445.12, 546.74, 810.79]
        return [loaded(lab, tool, **arguments) for tool, arguments in loads(ions)]

    index(corpus, tmp_path)
    assert len(entries(tmp_path, "peaks")) > 30
    assert tables(XDG_CACHE_HOME=tmp_path) == tables(**OFF)


def damage(path, rng):
    content = bytearray(path.read_bytes())
    at = rng.randrange(len(content))
    match rng.randrange(6):
        case 0:
            del content[at:]
        case 1:
            content[at:at] = rng.randbytes(rng.choice([1, 16, 4096]))
        case 2:
            content[at : at + 4096] = bytes(len(content[at : at + 4096]))
        case 3:
            content[at:] = rng.choice(entries(path.parents[1])).read_bytes()[at:]
        case _:
            content[at] ^= 1 << rng.randrange(8)
    path.write_bytes(content)


def test_damaged_entries_are_never_believed(awkward, open_lab, tmp_path):
    """With no room for indexes in memory, one server reads the entries again for each call."""
    lab = open_lab(data=awkward.data, XDG_CACHE_HOME=tmp_path, LABPORT_INDEX_CACHE_BYTES=0)
    rng = random.Random(3)
    for _ in range(60):
        shutil.copytree(awkward.home, tmp_path, dirs_exist_ok=True)
        for path in entries(tmp_path):
            damage(path, rng)
        which = rng.randrange(len(loads(IONS)))
        tool, arguments = loads(IONS)[which]
        assert loaded(lab, tool, **arguments) == awkward.expected[1][which]


def test_index_builds_again_just_what_is_damaged(awkward, tmp_path):
    shutil.copytree(awkward.home, tmp_path, dirs_exist_ok=True)
    before = identities(tmp_path)
    spoilt = {max(entries(tmp_path, kind), key=os.path.getsize) for kind in ("run", "peaks")}
    for path in spoilt:
        with path.open("r+b") as file:
            file.seek(path.stat().st_size // 2)
            file.write(b"damage")
    assert index(awkward.data, tmp_path).returncode == 0
    after = identities(tmp_path)
    assert {name for name in before if after[name] != before[name]} == {p.name for p in spoilt}


def test_a_run_rewritten_at_the_same_size_and_time_is_read_again(open_lab, tmp_path):
    def write(value):
        arrays = [s.array(s.MZ, [500], codec=NONE), s.array(s.INTENSITY, [value], codec=NONE)]
        path.write_bytes(s.document([s.spectrum("a", [500], time=value, arrays=arrays)]))
        os.utime(path, ns=(10**18, 10**18))

    path = tmp_path / "data" / "run.mzML"
    path.parent.mkdir()
    write(1)
    assert index(path.parent, tmp_path).returncode == 0
    write(2)
    lab = open_lab(data=path.parent, XDG_CACHE_HOME=tmp_path)
    peaks = lab.call("load_peaks", mz=[500])["dataframe"]
    assert lab.rows_of(peaks, "retention_time_seconds, intensity") == [(2, 2)]


def test_limits_hold_though_the_entries_were_built_without_them(large, open_lab, tmp_path):
    assert index(large, tmp_path).returncode == 0
    lab = open_lab(data=large, XDG_CACHE_HOME=tmp_path, LABPORT_MAX_RECORD_BYTES=10_000)
    lab.fails("record_too_large", "summarize_run", file="run.mzML")
    lab = open_lab(data=large, XDG_CACHE_HOME=tmp_path, LABPORT_MAX_ARRAY_BYTES=10_000)
    result = lab.call("load_peaks", mz=[500])
    assert (result["dataframe"]["rowCount"], result["incomplete"]) == (0, True)


def test_indexed_runs_are_hardly_read(large, open_lab, tmp_path):
    assert index(large, tmp_path).returncode == 0
    lab = open_lab(data=large, XDG_CACHE_HOME=tmp_path)
    before = bytes_read(lab)
    peaks = lab.call("load_peaks", mz=[500], tolerance_mz=0)["dataframe"]
    assert lab.call("load_ion_chromatograms")["dataframe"]["rowCount"] == 400
    assert bytes_read(lab) - before < (large / "run.mzML").stat().st_size / 10
    assert lab.rows_of(peaks, "position, intensity") == [(n, n) for n in range(200)] * 2


@pytest.mark.parametrize("befalls", [None, os.remove, lambda path: os.truncate(path, 5000)])
def test_gzip_resumes_from_stored_checkpoints_or_does_without(large, open_lab, tmp_path, befalls):
    def tallest(position):
        page = lab.data("get_spectrum", file="run.mzML.gz", position=position, tallest=1)
        return page["peaks"]["points"]

    open_lab(data=large, XDG_CACHE_HOME=tmp_path).call("summarize_run", file="run.mzML.gz")
    lab = open_lab(data=large, XDG_CACHE_HOME=tmp_path)
    assert tallest(100) == [[500, 100]]
    if befalls:
        befalls(*entries(tmp_path))
        assert [tallest(n) for n in (199, 60)] == [[[500, 199]], [[500, 60]]]
    before = bytes_read(lab)
    assert tallest(198) == [[500, 198]]
    assert bytes_read(lab) - before < (large / "run.mzML.gz").stat().st_size / 3


def test_rows_past_those_held_in_memory_are_the_same(large, open_lab, tmp_path):
    assert index(large, tmp_path).returncode == 0
    arguments = {"pattern": "*.mzML", "mz_min": 100, "mz_max": 300}
    with_index = loaded(open_lab(data=large, XDG_CACHE_HOME=tmp_path), "load_peaks", **arguments)
    assert with_index[0][0][0][0] > 100_000
    assert with_index == loaded(open_lab(data=large, **OFF), "load_peaks", **arguments)


def test_a_slow_load_points_to_labport_index_but_warns_of_nothing(large, open_lab, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    for number in range(13):
        os.link(large / "run.mzML", data / f"{number}.mzML")
    lab = open_lab(data=data, XDG_CACHE_HOME=tmp_path)
    assert "speed_hint" not in lab.call("load_peaks", mz=[500], pattern="1.mzML")
    slow = lab.call("load_peaks", mz=[500])
    assert "`labport index" in slow["speed_hint"]
    assert slow["warnings"] == []
    assert index(data, tmp_path).returncode == 0
    assert "speed_hint" not in lab.call("load_peaks", mz=[500])


def test_another_root_learns_nothing_of_an_entry(awkward, open_lab, tmp_path):
    home = tmp_path / "cache"
    inner = tmp_path / "project"
    write_awkward_runs(inner)
    assert index(tmp_path, home).returncode == 0
    outer = open_lab(data=tmp_path, XDG_CACHE_HOME=home)
    assert outer.call("list_files", directory="cache")["entries"] == []
    outer.fails("private_path", "load_table", file=str(entries(home)[0]))

    built = identities(home)
    lab = open_lab(data=inner, XDG_CACHE_HOME=home)
    assert [loaded(lab, tool, **more) for tool, more in loads(IONS)] == awkward.expected[1]
    assert identities(home) == built
    elsewhere = open_lab(XDG_CACHE_HOME=home)
    elsewhere.fails("outside_root", "summarize_run", file=str(inner / "awkward.mzML"))


@pytest.mark.parametrize(
    "env",
    [{"XDG_CACHE_HOME": "/dev/null/cache"}, {"XDG_CACHE_HOME": ""}, {"LABPORT_CACHE_BYTES": 3000}],
)
def test_a_cache_that_cannot_be_written_changes_no_answer(awkward, open_lab, env):
    assert answers(open_lab(data=awkward.data, **env), awkward.names) == awkward.expected
