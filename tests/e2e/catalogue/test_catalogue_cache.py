"""Catalogue indexes in the cache on disk give the answers that the files give."""

import json
import os
import random
from contextlib import closing

import donors
import naive_sqon
import pytest
from catalogue_fixtures import PUBLIC, alike
from donors import EVERYTHING, leaf
from harness import Server
from test_catalogue_studies import METAS, STUDY, write

OFF = {"LABPORT_CACHE_BYTES": 0}


class Cache:
    """One cache folder, and new processes that use it."""

    def __init__(self, folder):
        self.folder = folder

    def serve(self, *flags, env=None):
        variables = {"XDG_CACHE_HOME": self.folder} | (env or {})
        return closing(Server("serve", *flags, env=variables))

    def entries(self):
        """The end of each entry. It has a random salt, so a rebuild changes it."""
        return {path: path.read_bytes()[-128:] for path in self.folder.rglob("catalogue-*.index")}

    def contents(self, *flags, env=None):
        """All that a new process says of the catalogue `c`."""
        with self.serve(*flags, env=env) as server:
            found = server.call_raw("get_catalogue_fields", catalogueId="c")["structuredContent"]
            if "error" in found:
                return found
            del found["generatedAt"]
            names = [n for n, f in found["fields"].items() if f["type"] not in ("nested", "object")]
            everything = {"fields": names, "aggregationFields": names, "queryType": "both"}
            return found | server.call(
                "execute_query", catalogueId="c", sqon=EVERYTHING, **everything
            )

    def checked_contents(self, *flags, env=None):
        """The same, which must not depend on the cache."""
        wanted = self.contents(*flags, env=OFF | (env or {}))
        assert self.contents(*flags, env=env) == wanted
        entries = self.entries()
        assert entries
        assert self.contents(*flags, env=env) == wanted
        assert self.entries() == entries
        return wanted


@pytest.fixture
def cache(tmp_path_factory):
    return Cache(tmp_path_factory.mktemp("cache"))


def test_the_recorded_queries_are_answered_from_a_warm_cache(cache, recorded, folders):
    flags = [f"--catalogue={name}={folders[name]}" for name in PUBLIC]
    cases = [case["arguments"] for case in recorded("recorded.json")["cases"]]

    def answers(**options):
        with cache.serve(*flags, **options) as server:
            return [server.call_raw("execute_query", **case) for case in cases]

    wanted = answers(env=OFF)
    assert not cache.entries()
    assert answers() == wanted
    entries = cache.entries()
    assert len(entries) == len(PUBLIC)
    assert answers() == wanted
    assert cache.entries() == entries


def check_random_queries(server, rng, count):
    for _ in range(count):
        query = donors.random_query(rng)
        ours = server.call("execute_query", catalogueId="c", **query)
        for key, value in naive_sqon.answer(query).items():
            assert alike(ours[key], value), json.dumps(query)


def damage(path, rng):
    size = path.stat().st_size
    at = rng.choice([rng.randrange(size), rng.randrange(64), size - 1 - rng.randrange(512)])
    with path.open("r+b") as file:
        file.seek(at)
        old = file.read(rng.choice([1, 1, 8, 4096]))
        file.seek(at)
        if rng.random() < 0.25:
            file.truncate()
        else:
            file.write(bytes(byte ^ rng.randrange(1, 256) for byte in old))


def test_damage_before_or_during_use_changes_no_answer(cache, folders):
    flag = f"--catalogue=c={folders['donors']}"
    with cache.serve(flag) as server:
        server.call("get_catalogue_fields", catalogueId="c")
    [path] = cache.entries()
    whole = path.read_bytes()
    rng = random.Random(15)
    rebuilt = 0
    for round in range(40):
        path.write_bytes(whole)
        with cache.serve(flag) as server:
            if round % 2:
                server.call("get_catalogue_fields", catalogueId="c")
            damage(path, rng)
            damaged = path.read_bytes()
            check_random_queries(server, rng, 6)
        rebuilt += path.read_bytes() != damaged
    assert rebuilt > 15


def test_damage_in_the_middle_of_a_load_loses_and_repeats_no_row(cache, tmp_path):
    rows = [{"n": n, "pad": [{"text": f"row {n} " + "x" * 900}]} for n in range(4000)]
    (tmp_path / "d.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    flag = f"--catalogue=c={tmp_path}/d.jsonl"
    with cache.serve(flag) as server:
        server.call("get_catalogue_fields", catalogueId="c")
    [path] = cache.entries()
    whole = path.read_bytes()
    assert whole.count(b'{"n": 3000,') == 1
    damaged = whole.replace(b'{"n": 3000,', b'{"n": 9000,')
    path.write_bytes(damaged)
    with cache.serve(flag) as server:
        # A question that does not read the damaged part does not notice it.
        assert server.call("execute_query", catalogueId="c", sqon=leaf("lt", "n", 5))["total"] == 5
        assert path.read_bytes() == damaged
        [row] = server.call("dataframe_query", sql="SELECT count(*) c, sum(n) s FROM c")["rows"]
    assert (int(row["c"]), int(row["s"])) == (4000, sum(range(4000)))
    assert b'{"n": 3000,' in path.read_bytes()


def test_an_edit_of_the_same_size_and_time_is_seen(cache, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("id,Wt. (kg)\na,1\nb,2\nTotal,3\n")
    assert cache.checked_contents(f"--catalogue=c={path}")["notes"]
    before = path.stat()
    path.write_text("id,Wt. (kg)\na,5\nb,2\nTotal,7\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cache.checked_contents(f"--catalogue=c={path}")["hits"][0]["Wt. (kg)"] == 5


def check_each_change_is_seen(cache, folder, flags, changes):
    """A change maps files' names to their new text, or to None to remove them."""
    last = None
    for change in changes:
        for name, text in change.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).unlink() if text is None else (folder / name).write_text(text)
        now = cache.checked_contents(*flags)
        assert now != last, change
        last = now


def test_files_that_come_and_go_in_a_folder(cache, tmp_path):
    mapping = {"a": {"properties": {"b": {"type": "integer"}}}}
    mapping["twin"] = {"type": "constant_keyword", "value": "same"}
    labels = {"extended": [{"fieldName": "a.b", "displayName": "Bee"}]}
    changes = [
        {"rows.jsonl": '{"a.b": 1.5, "PM2.5": [3]}\n'},
        {"documents.jsonl": '{"a.b": 2.5, "other": 1}\n'},
        {"index.json": json.dumps({"properties": mapping})},
        {"config/more.json": json.dumps(labels)},
        {"config/more.json": None},
        {"index.json": None},
        {"documents.jsonl": None},
    ]
    check_each_change_is_seen(cache, tmp_path, [f"--catalogue=c={tmp_path}"], changes)


def test_every_file_of_a_study_counts(cache, tmp_path):
    listed, mutations = "case_lists/cases_sequenced.txt", "data_mutations.txt"
    changes = [
        {},
        {listed: None},
        {"case_lists/other.txt": STUDY[listed].replace("\tc", "\td")},
        {mutations: STUDY[mutations].replace("KRAS", "NRAS")},
        {"data_gene_panel_matrix.txt": "SAMPLE_ID\tmutations\na\tIMPACT341\n"},
        {
            "more.txt": "",
            "meta_more.txt": METAS["meta_mutations.txt"].replace(mutations, "more.txt"),
        },
        {"people.txt": STUDY["people.txt"].replace("Overall", "Total")},
    ]
    check_each_change_is_seen(cache, tmp_path, [write(tmp_path, STUDY)], changes)


def test_options_and_joined_files_count(cache, tmp_path):
    def config(outer="", name="samples", key="donor", inner=""):
        nested = f'[catalogue.c.nested.{name}]\nfile = "s.csv"\nkey = "{key}"\nparent_key = "id"\n'
        return {"labport.toml": f'[catalogue.c]\nfile = "d.csv"\n{outer}\n{nested}{inner}\n'}

    deeper = 'nested.calls = { file = "v.csv", key = "sample" }'
    files = {"d.csv": "id,age\na,7\nb,-9\n", "s.csv": "sample,donor,ml\nb,a,-9\ny,z,2\n"}
    changes = [
        files | config(),
        config(outer='missing = ["-9"]'),
        config(outer='text_columns = ["age"]'),
        config(inner='missing = ["-9"]'),
        config(name="tubes"),
        config(key="sample"),
        config(inner=deeper) | {"v.csv": "sample,gene\nb,TP53\n"},
        {"v.csv": "sample,gene\nb,KRAS\n"},
    ]
    check_each_change_is_seen(cache, tmp_path, ["--config", tmp_path / "labport.toml"], changes)


def test_a_lower_limit_refuses_a_catalogue_that_is_cached(cache, folders):
    flag = f"--catalogue=c={folders['donors']}"
    with cache.serve(flag) as server:
        server.call("get_catalogue_fields", catalogueId="c")
    refusal = cache.checked_contents(flag, env={"LABPORT_MAX_CATALOGUE_BYTES": 2000})
    assert refusal["error"]["data"]["reason"] == "catalogue_too_large"
