"""Recipes and `labport replay`, as a colleague with copies of the sources would use them."""

import json
import os
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from brapi_data import synthetic
from brapi_fixtures import DROP_IN, QUICK, WRITES
from brapi_server import BrapiServer
from harness import REPOSITORY, Server, run
from synthetic import ordinary_run

STORED = REPOSITORY / "tests" / "stored"
SAMPLES = "file,line,dose\nruns/a.mzML,g1,1.5\nruns/b.mzML,g2,2.5\n"
JOIN = """SELECT line, any_value(dose) AS dose, sum(retention_time_seconds) AS seconds,
  avg(value::DOUBLE) AS mean FROM qc_spectra JOIN samples USING (file)
  JOIN scores ON germplasmDbId = line GROUP BY line"""


def make_sources(folder):
    (folder / "runs").mkdir(parents=True)
    (folder / "runs" / "a.mzML").write_bytes(ordinary_run(4))
    (folder / "runs" / "b.mzML").write_bytes(ordinary_run(6))
    (folder / "samples.csv").write_text(SAMPLES)
    return folder


def flags(folder, remote, alias="lab"):
    catalogue = f"--catalogue=samples={folder}/samples.csv"
    return ["--data", folder, catalogue, f"--brapi={alias}={remote.url}"]


def replay(*args, status, env=None, **options):
    done = run("replay", *args, env=QUICK | (env or {}), **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def recipe_of(server, dataframe, **arguments):
    result = server.call("dataframe_export", dataframe=dataframe, format="recipe", **arguments)
    return Path(result["path"])


def edit(path, old, new):
    """Keeps the time of modification, so that only the bytes tell."""
    before, text = path.stat(), path.read_bytes()
    assert old in text
    path.write_bytes(text.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    """A server on all three kinds of source, and `joined`, a recipe that reads them all."""
    folder = make_sources(tmp_path_factory.mktemp("author"))
    out = tmp_path_factory.mktemp("out")
    with closing(BrapiServer(synthetic())) as remote:
        arguments = ("serve", *flags(folder, remote), "--output-dir", out)
        with closing(Server(*arguments, env=QUICK | WRITES)) as server:
            server.folder, server.remote = folder, remote
            server.call("load_runs", directory=str(folder / "runs"), name="qc")
            found = server.call(
                "brapi_find_observations",
                alias="lab",
                variables=["yield"],
                studies=["s1"],
                loadLimit=1,
            )
            sql = f"FROM {found['dataframe']['tableName']}"
            server.call("dataframe_query", sql=sql, registerAs="scores")
            assert server.call("dataframe_query", sql=JOIN, registerAs="joined")["rowCount"] == 2
            server.joined = recipe_of(server, "joined")
            yield server


@pytest.fixture
def copy(author, tmp_path):
    return Path(shutil.copytree(author.folder, tmp_path / "copy", copy_function=shutil.copyfile))


def test_a_join_of_three_sources_replays_in_another_folder(author, copy):
    assert str(author.folder) not in author.joined.read_text()
    assert "is the same: 2 row(s)" in replay(author.joined, *flags(copy, author.remote), status=0)
    # The server is known by its URL, and the catalogue's file by its contents.
    (copy / "samples.csv").rename(copy / "mine.csv")
    sources = ["--data", copy, f"--catalogue=samples={copy}/mine.csv"]
    said = replay(author.joined, *sources, f"--brapi=theirs={author.remote.url}", status=0)
    assert "mine.csv" not in said


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("runs/b.mzML", b'value="60"', b'value="61"'), ("samples.csv", b"2.5", b"2.6")],
)
def test_the_file_that_was_changed_is_named(author, copy, name, old, new):
    edit(copy / name, old, new)
    said = replay(author.joined, *flags(copy, author.remote), status=1)
    (line,) = said.split("Inputs that changed:\n")[1].splitlines()
    assert line.startswith(f"  {name}") and line.endswith("has changed, though its size has not.")


def test_a_missing_run_a_new_one_and_a_change_without_effect(author, copy):
    shutil.copy(copy / "runs/a.mzML", copy / "runs/c.mzML")
    said = replay(author.joined, *flags(copy, author.remote), status=0)
    assert "no effect" in said and "runs/c.mzML is new" in said
    (copy / "runs/b.mzML").unlink()
    said = replay(author.joined, *flags(copy, author.remote), status=1)
    assert "It has 1 rows, and had 2" in said and "runs/b.mzML is missing" in said


def test_a_server_is_named_for_other_rows_but_not_for_another_order(author, copy, brapi_remote):
    data = synthetic()
    data.tables["observations"].reverse()
    assert "no effect" not in replay(author.joined, *flags(copy, brapi_remote(data)), status=0)
    data.tables["observations"][-1]["value"] = "11"
    remote = brapi_remote(data)
    said = replay(author.joined, *flags(copy, remote), status=1)
    assert remote.url in said and "brapi_find_observations" in said and "mzML" not in said


def test_a_step_that_fails_does_not_hide_the_other_changes(author, copy):
    edit(copy / "samples.csv", b"dose", b"dosis")
    said = replay(author.joined, *flags(copy, author.remote), status=1)
    assert "sql_rejected" in said and "samples.csv, of the catalogue samples, has changed" in said


def test_only_the_sources_on_the_command_line_are_read(author, copy, brapi_remote):
    author.remote.seen.clear()
    said = replay(author.joined, status=1, cwd=copy)
    for flag in ("--data FOLDER", "--catalogue samples=", f"--brapi lab={author.remote.url}"):
        assert flag in said
    other = brapi_remote()
    assert "--brapi lab=" in replay(author.joined, *flags(copy, other, "other"), status=1)
    assert not author.remote.seen and not other.seen


def test_a_server_that_only_the_environment_names_is_not_asked(author, copy, brapi_remote):
    remote = brapi_remote()
    files = flags(copy, remote)[:-1]
    env = DROP_IN | {"BRAPI_LAB_BASE_URL": remote.url, "ARRANGER_BASE_URL": remote.url}
    said = replay(author.joined, *files[:2], f"--brapi=x={remote.url}/x", env=env, status=1)
    assert "--brapi lab=" in said and "--catalogue samples=" in said and not remote.seen
    replay(author.joined, *files, "--brapi", env=env, status=0)


def with_step(author, tmp_path, tool, **arguments):
    """The recipe `joined`, whose last step is another."""
    recipe = json.loads(author.joined.read_text())
    recipe["steps"][-1] |= {"tool": tool, "arguments": arguments}
    (tmp_path / "edited.json").write_text(json.dumps(recipe))
    return tmp_path / "edited.json"


def test_a_recipe_that_would_do_more_than_read_runs_no_step(author, copy, tmp_path):
    writers = {
        name for name, tool in author.tools.items() if not tool["annotations"]["readOnlyHint"]
    }
    writers = {name for name in writers if not name.startswith(("load_", "analyze_"))}
    writers -= {"dataframe_query", "compare_groups"}
    assert {"dataframe_export", "brapi_connect", "brapi_submit_observations"} <= writers
    author.remote.seen.clear()
    sources = [*flags(copy, author.remote), "--output-dir", copy]
    for tool in [*writers, "brapi_dataframe_export"]:
        arguments = {"filename": "x.vcf"} if tool == "brapi_export_genotype_matrix" else {}
        recipe = with_step(author, tmp_path, tool, **arguments)
        said = replay(recipe, *sources, env=WRITES, status=1)
        assert "cannot_replay" in said and tool in said
    assert not author.remote.seen


def test_a_recipe_reads_nothing_outside_the_root(author, copy, tmp_path):
    (tmp_path / "outside.csv").write_text("a,b\n1,2\n")
    for reason, tool, arguments in [
        ("outside_root", "load_table", {"file": "../outside.csv"}),
        ("outside_root", "load_runs", {"directory": str(author.folder)}),
        ("sql_rejected", "dataframe_query", {"sql": f"FROM read_csv('{tmp_path}/outside.csv')"}),
    ]:
        recipe = with_step(author, tmp_path, tool, **arguments)
        assert reason in replay(recipe, *flags(copy, author.remote), status=1)


def test_a_file_that_is_no_recipe_is_refused(author, tmp_path):
    whole = json.loads(author.joined.read_text())
    looped = json.loads(author.joined.read_text())
    looped["steps"][-1]["inputs"][0]["step"] = len(looped["steps"])
    for text, words in [
        (author.joined.read_text()[:-20], "is no recipe"),
        ("[]", "is no recipe"),
        (json.dumps(whole | {"version": 2}), "newer labport"),
        (json.dumps(whole | {"version": None}), "no `version`"),
        (json.dumps(whole | {"steps": []}), "no steps"),
        (json.dumps(whole | {"steps": [{"tool": 3}]}), "Step 1 lacks"),
        (json.dumps(whole | {"result": {}}), "`result` is damaged"),
        (re.sub(r'("float_sum": )[^,}]+', r"\g<1>1e999", json.dumps(whole)), "`result` is damaged"),
        (json.dumps(looped), "no earlier step"),
    ]:
        (tmp_path / "bad.json").write_text(text)
        said = replay(tmp_path / "bad.json", status=1)
        assert words in said and "invalid_recipe" in said
    assert "neither a saved dataframe nor a file" in replay("absent", status=1)


NUMBERS = "SELECT range AS n, range % 2 AS two, range % 7 AS seven, range / 7 AS x FROM range(140)"
# With so many groups and traits, the analyses make tables of those too.
TRIALS = (
    "SELECT range AS trait, seven AS line, seven + sin(n + range) AS value FROM numbers, range(60)"
)
SPILT = {"alias": "lab", "loadLimit": 1}
MARKERS = {"alias": "lab", "variantSetDbId": "diploid"}
CALLS = [
    ("load_runs", {"directory": "runs"}),
    ("load_peaks", {"directory": "runs", "mz": [101]}),
    (
        "load_ion_chromatograms",
        {"directory": "runs", "targets": "SELECT line AS name, dose + 99.5 AS mz FROM samples"},
    ),
    ("load_chromatograms", {"directory": "runs"}),
    ("load_table", {"file": "samples.csv", "text_columns": ["dose"]}),
    ("load_catalogue", {"catalogueId": "samples", "fields": ["line"]}),
    *[
        (f"brapi_find_{noun}", SPILT)
        for noun in ("studies", "germplasm", "variables", "locations", "images")
    ],
    ("brapi_find_observations", SPILT | {"studies": ["s1"]}),
    ("brapi_find_variants", SPILT | {"variantSets": ["diploid"]}),
    ("brapi_find_genotype_calls", SPILT | MARKERS),
    (
        "brapi_federated_find",
        {"aliases": ["lab"], "query": {"entity": "germplasm"}, "loadLimit": 1},
    ),
    ("brapi_load_genotypes", MARKERS | {"name": "calls"}),
    ("brapi_export_genotype_matrix", MARKERS | {"format": "matrix-json"}),
    ("brapi_load_plots", {"alias": "lab", "studies": ["s1"]}),
    ("brapi_build_phenotype_matrix", {"alias": "lab", "studies": ["s1"]}),
    ("brapi_walk_pedigree", SPILT | {"germplasmDbIds": ["g1"]}),
    ("brapi_walk_pedigree", {"alias": "lab", "germplasmDbIds": ["g1"], "whole": True}),
    ("brapi_raw_get", SPILT | {"path": "/germplasm"}),
    ("brapi_raw_search", SPILT | {"noun": "germplasm", "body": {}}),
    ("analyze_survival", {"sql": "FROM numbers", "time": "n", "event": "two", "group": "n"}),
    ("analyze_trial", {"sql": TRIALS, "value": "value", "genotype": "line", "by": "trait"}),
    ("analyze_markers", {"sql": "SELECT n % 10 line, n // 10 marker, n % 3 dosage FROM numbers"}),
    ("compare_groups", {"sql": "FROM numbers", "group": "two"}),
    (
        "analyze_pedigree",
        {"sql": "SELECT n + 1 line, n parent1, 0 parent2 FROM numbers WHERE n < 9"},
    ),
]


def test_every_dataframe_of_every_tool_replays(author, copy):
    author.call("dataframe_query", sql=NUMBERS, registerAs="numbers")
    unseen = {
        (name, key)
        for name, tool in author.tools.items()
        for key, one in tool.get("outputSchema", {}).get("properties", {}).items()
        if "tableName" in one.get("properties", {})
    }
    tables = []
    for tool, arguments in CALLS:
        result = author.call(tool, **arguments)
        made = {key for name, key in unseen if name == tool and key in result}
        unseen -= {(tool, key) for key in made}
        tables += [result[key] for key in sorted(made)]
    assert not unseen and all(table["rowCount"] > 0 for table in tables)
    # One recipe of them all, in which each row of each table is a row of text.
    sql = " UNION ALL ".join(f"SELECT t::VARCHAR FROM {one['tableName']} t" for one in tables)
    said = replay(recipe_of(author, "numbers", sql=sql), *flags(copy, author.remote), status=0)
    assert f"{sum(table['rowCount'] for table in tables)} row(s)" in said


def test_the_values_that_did_not_fit_a_result_replay(start, brapi_remote, tmp_path):
    data = synthetic()
    data.tables["studies"][0]["studyDescription"] = "long " * 20_000
    flag = f"--brapi=lab={brapi_remote(data).url}"
    server = start("serve", flag, "--output-dir", tmp_path, env=QUICK)
    overflow = server.call("brapi_get_study", alias="lab", studyDbId="s1")["overflow"]
    replay(recipe_of(server, overflow["dataframe"]["tableName"]), flag, status=0)


def test_names_that_were_reused_or_hid_a_catalogue_keep_their_meanings(author, copy):
    def keep(name, sql):
        author.call("dataframe_query", sql=sql, registerAs=name)

    keep("t", "SELECT line FROM samples")
    keep("first", "FROM t")
    author.call("dataframe_drop", dataframe="t")
    keep("t", "SELECT 10 AS ten")
    keep("samples", "SELECT count(*) AS n FROM samples")
    keep("together", "FROM first, T, samples")
    author.call("dataframe_drop", dataframe="samples")
    assert "2 row(s)" in replay(
        recipe_of(author, "together"), *flags(copy, author.remote), status=0
    )


def shell_recipe(folder, sql, *more, **options):
    done = run("sql", sql, "--format", "recipe", *more, env=QUICK, **options)
    assert done.returncode == 0, done.stderr
    (folder / "recipe.json").write_text(done.stdout)
    return folder / "recipe.json"


def test_the_tables_of_the_shell_s_flags_replay(author, copy, tmp_path):
    (tmp_path / "doses.csv").write_text("line,mg\ng1,5\ng2,7\n")
    sql = "SELECT count(*), sum(mg) FROM runs, doses, inside, lines"
    tables = [f"--table=doses={tmp_path}/doses.csv", "--table=inside=../samples.csv"]
    tables += [
        '--load=lines=brapi_find_germplasm:{"alias": "lab"}',
        '--load=runs=load_runs:{"recursive": true}',
    ]
    sources = flags(author.folder, author.remote)
    recipe = shell_recipe(tmp_path, sql, *tables, *sources, cwd=author.folder / "runs")
    assert str(tmp_path) not in recipe.read_text() and ".." not in recipe.read_text()
    sources = flags(copy, author.remote)
    assert "doses.csv" in replay(recipe, *sources, status=1)
    (tmp_path / "doses.csv").rename(tmp_path / "mine.csv")
    replay(recipe, *sources, f"--table=doses={tmp_path}/mine.csv", status=0)
    edit(tmp_path / "mine.csv", b"7", b"8")
    assert "mine.csv" in replay(recipe, *sources, f"--table=doses={tmp_path}/mine.csv", status=1)


def test_two_saved_tables_that_were_loaded_under_one_name_each_get_their_file(tmp_path):
    project = ("--project", tmp_path / "project")
    files = {month: tmp_path / month / "doses.csv" for month in ("jan", "feb")}
    for dose, (month, file) in enumerate(files.items()):
        file.parent.mkdir()
        file.write_text(f"line,mg\ng1,{dose}\n")
        assert not run("sql", "FROM t", f"--table=t={file}", "--save", month, *project).returncode
    recipe = shell_recipe(tmp_path, "SELECT feb.mg - jan.mg AS gain FROM jan, feb", *project)
    jan, feb = files.values()
    replay(recipe, f"--table=t={feb}", f"--table=t={jan}", status=0)
    replay(recipe, f"--table=jan={jan}", f"--table=feb={feb}", status=0)
    assert "--table t=FILE" in replay(recipe, f"--table=t={jan}", status=1)
    edit(feb, b"g1,1", b"g1,2")
    said = replay(recipe, f"--table=t={feb}", f"--table=t={jan}", status=1)
    assert str(feb) in said and str(jan) not in said
    assert '"t" from "doses.csv"' in replay(recipe, f"--table=other={recipe}", status=2)


def test_the_copy_of_an_export_replays_without_its_guards(open_lab, tmp_path):
    (tmp_path / "out").mkdir()
    lab = open_lab("--output-dir", tmp_path / "out")
    lab.query("SELECT 1 AS n, '=A1' AS text", registerAs="made")
    path = lab.call("dataframe_export", dataframe="made", format="csv")["path"]
    lab.call("load_table", file=path, name="again")
    assert lab.rows("SELECT text FROM again") == [("=A1",)]
    copy = shutil.copyfile(path, tmp_path / "copy.csv")
    replay(recipe_of(lab, "again"), f"--table=again={copy}", status=0)


def test_order_counts_only_where_a_query_sets_it_and_random_rows_differ(tmp_path):
    table = tmp_path / "t.csv"
    rows = [f"g{n % 7},{(n + 1) / 7 * 10 ** (n % 5)}\n" for n in range(2000)]
    source = ("--table", f"t={table}")
    for sql, changed_rows, status in [
        ("SELECT line, sum(x), avg(x), [sum(x)] FROM t GROUP BY line", rows[::-1], 0),
        ("SELECT sum(x) FROM t", [*rows, "g0,0.0001\n"], 1),
        ("SELECT line FROM t GROUP BY line ORDER BY sum(x)", [*rows, "g0,-1e9\n", "g6,1e9\n"], 1),
        ("SELECT random() FROM t", rows, 1),
    ]:
        table.write_text("line,x\n" + "".join(rows))
        recipe = shell_recipe(tmp_path, sql, *source)
        table.write_text("line,x\n" + "".join(changed_rows))
        said = replay(recipe, *source, status=status)
        assert ("No input has changed" in said) == (changed_rows == rows), sql


def test_a_sum_on_several_threads_replays(tmp_path, open_lab):
    lab = open_lab("--output-dir", tmp_path)
    lab.query("SELECT range % 500 AS g, sin(range) + 1.5 AS x FROM range(1000000)", registerAs="t")
    recipe = recipe_of(lab, "t", sql="SELECT g, sum(x), stddev(x) FROM t GROUP BY g")
    replay(recipe, status=0)


def test_a_file_that_changed_after_its_loading_is_never_taken_as_it_is_now(open_lab, tmp_path):
    folder = make_sources(tmp_path / "data")
    lab = open_lab("--output-dir", tmp_path, data=folder)
    lab.call("load_runs", directory="runs", name="qc")
    lab.call("load_table", file="samples.csv", name="sheet")
    edit(folder / "runs/b.mzML", b'value="60"', b'value="61"')
    edit(folder / "samples.csv", b"2.5", b"2.6")
    sql = "FROM qc_spectra JOIN sheet USING (file)"
    result = lab.call("dataframe_export", dataframe="qc", format="recipe", sql=sql)
    assert ["runs/b.mzML" in text for text in result["warnings"]] == [True]
    changed, unknown = replay(result["path"], "--data", folder, status=1).split(
        "cannot be compared"
    )
    assert "samples.csv has changed" in changed and "runs/b.mzML" in unknown


def test_a_recipe_has_no_secret(start, brapi_remote, tmp_path):
    remote = brapi_remote()
    env = QUICK | {"BRAPI_LAB_BEARER_TOKEN": "hush-1"}
    server = start("serve", f"--brapi=lab={remote.url}", "--output-dir", tmp_path, env=env)
    arguments = {"path": "/germplasm?access_token=hush-2", "params": {"apiKey": "hush-3"}}
    table = server.call("brapi_raw_get", **SPILT, **arguments)["dataframe"]["tableName"]
    recipe = recipe_of(server, table)
    assert "hush" not in recipe.read_text()
    replay(recipe, f"--brapi=lab={remote.url}", status=0)
    body = {"key": "hush-4", "logins": [{"passwd": "hush-5"}]}
    found = server.call("brapi_raw_search", **SPILT, noun="germplasm", body=body)
    assert "hush" not in recipe_of(server, found["dataframe"]["tableName"]).read_text()


def test_a_vcf_export_outside_the_root_can_be_loaded(author):
    arguments = MARKERS | {"format": "vcf", "filename": "calls.vcf"}
    (file,) = author.call("brapi_export_genotype_matrix", **arguments)["files"]
    assert author.call("load_table", file=file["path"])["dataframe"]["rowCount"] > 0


def test_a_saved_table_replays_by_name_and_nothing_saved_changes(author, copy, tmp_path):
    project = ("--project", tmp_path / "project")
    sources = flags(author.folder, author.remote)

    def save(name, sql):
        with closing(Server("serve", *sources, *project, env=QUICK)) as server:
            server.call("load_runs", directory="runs", name="qc")
            server.call("dataframe_query", sql=sql, registerAs="made")
            server.call("dataframe_save", dataframe="made", name=name, replace=True)

    save("times", "SELECT file, retention_time_seconds AS t FROM qc_spectra")
    save("totals", "SELECT line, sum(t) FROM times JOIN samples USING (file) GROUP BY line")
    save("times", "SELECT 1 AS replaced")

    def kept():
        return {path: path.read_bytes() for path in project[1].rglob("*") if path.is_file()}

    before = kept()
    replay("totals", *flags(copy, author.remote), *project, status=0)
    edit(copy / "runs/a.mzML", b'value="40"', b'value="41"')
    assert "runs/a.mzML" in replay("totals", *flags(copy, author.remote), *project, status=1)
    reads_saved = with_step(author, tmp_path, "dataframe_query", sql="FROM totals")
    assert "missing_table" in replay(reads_saved, *flags(copy, author.remote), *project, status=1)
    assert kept() == before


def test_a_recipe_of_version_1_still_replays(tmp_path):
    shutil.copy(STORED / "recipe-v1.csv", tmp_path)
    sources = ("--data", tmp_path)
    assert "no effect" not in replay(STORED / "recipe-v1.json", *sources, status=0)
    edit(tmp_path / "recipe-v1.csv", b"2.25", b"2.26")
    assert "recipe-v1.csv has changed" in replay(STORED / "recipe-v1.json", *sources, status=1)
