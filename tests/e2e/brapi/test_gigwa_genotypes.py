"""Gigwa's allele matrix and calls, and the loads and files that are made from them."""

import json
import urllib.parse
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest
from brapi_fixtures import QUICK, Breeder, truncated, warned
from brapi_server import MATRIX_PAGES, html
from genotype_readers import alternate_count, check_plink, read_by_bcftools, unordered, varied_sites
from gigwa_server import Gigwa, Marker, Run, gigwa_id, synthetic_run

BY_SEARCH = frozenset({"allelematrix"})
BY_CALLS = BY_SEARCH | {"search/allelematrix"}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def gigwa(start, out, request):
    def start_both(*runs, env=None, without=frozenset(), **options):
        remote = Gigwa(runs, **options)
        request.addfinalizer(remote.close)
        remote.quirks.without = without
        flags = "--brapi", f"lab={remote.url}", "--output-dir", out
        return Breeder(start("serve", *flags, env=QUICK | (env or {})), remote)

    return start_both


def varied_run(count=40, lines=9):
    """Its first marker is not phased, since Gigwa would not say so."""
    sites = [("1", 10**6, ["A", "G"], ("1/1",) * lines), *varied_sites(3, count - 1, lines)]
    markers = [Marker(f"m{n}", *site) for n, site in enumerate(sites)]
    return Run("varied", [f"line {n}" for n in range(lines)], markers)


def sites_of(run):
    return {
        gigwa_id(m.name): (m.chrom, m.pos, m.alleles[0], ",".join(m.alleles[1:]))
        for m in run.markers
    }


def calls_of(run, phased=True):
    return {
        (gigwa_id(marker.name), gigwa_id(n)): unordered(call if phased else call.replace("|", "/"))
        for marker in run.markers
        for n, call in enumerate(marker.genotypes, 1)
    }


def export(lab, run, form="vcf", **more):
    return lab.call("export_genotype_matrix", variantSetDbId=run.id, format=form, **more)


def loaded_calls(lab, result):
    return {
        (row["variantDbId"], row["callSetDbId"]): unordered(row["genotype"] or ".")
        for row in lab.query(result["calls"], "SELECT variantDbId, callSetDbId, genotype FROM t")
    }


def tamper(lab, change):
    """Has `change(result, variant page, call set page)` edit or replace each matrix reply."""
    answer = lab.remote.answer

    def tampered(request):
        status, headers, body = answer(request)
        if request.path != "/allelematrix" or status != 200:
            return status, headers, body
        envelope, pages = json.loads(body), [int(request.query[key][0]) for key in MATRIX_PAGES]
        return change(envelope["result"], *pages) or (200, headers, json.dumps(envelope).encode())

    lab.remote.answer = tampered


def test_the_imitation_needs_to_be_asked_for_genotypes_and_whole_homozygotes():
    run = Run("r", ["a", "b"], [Marker("m", "1", 5, "AG", ("1/1", "0/1"))])
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with closing(Gigwa([run])) as remote:

        def tables(query):
            url = f"{remote.url}/allelematrix?variantSetDbId={urllib.parse.quote(run.id)}{query}"
            with opener.open(url) as answer:
                return [one["dataMatrix"] for one in json.load(answer)["result"]["dataMatrices"]]

        assert tables("") == []
        assert tables("&dataMatrixAbbreviations=GT") == [[["1", "0/1"]]]
        assert tables("&dataMatrixAbbreviations=GT&expandHomozygotes=true") == [[["1/1", "0/1"]]]


@pytest.mark.parametrize(
    "without", [frozenset(), BY_SEARCH, BY_CALLS], ids=["get", "search", "calls"]
)
def test_other_programs_read_back_the_genotypes(gigwa, without, out, tmp_path):
    run = varied_run()
    lab, calls = gigwa(run, without=without), calls_of(run, phased=without != BY_CALLS)
    result = export(lab, run, filename="all.vcf")
    assert read_by_bcftools(out / "all.vcf", tmp_path) == (sites_of(run), calls)
    assert (result["warnings"], result["rowCount"], result["columnCount"]) == ([], 9, 40)
    size = (out / "all.vcf").stat().st_size
    assert result["files"] == [
        {"path": str(out / "all.vcf"), "filename": "all.vcf", "sizeBytes": size}
    ]
    assert export(lab, run, maxCalls=1000)["vcf"] == (out / "all.vcf").read_text()
    result = export(lab, run, "plink", filename="all")
    assert [one["filename"] for one in result["files"]] == ["all.ped", "all.map"]
    check_plink(out / "all.ped", tmp_path, sites_of(run), calls)


def test_a_load_has_each_call_with_its_line_and_dosage(gigwa):
    run = varied_run()
    lab = gigwa(run)
    result = lab.call("load_genotypes", variantSetDbId=run.id, name="panel")
    assert [result[key]["tableName"] for key in ("calls", "variants")] == [
        "panel",
        "panel_variants",
    ]
    columns = ["callSetDbId", "germplasmDbId", "variantDbId", "genotype", "dosage"]
    assert result["calls"]["columns"] == columns and not truncated(result)
    assert loaded_calls(lab, result) == calls_of(run)
    for row in lab.query(result["calls"]):
        assert row["dosage"] == alternate_count(row["genotype"] or ".")
    lines = [
        {"germplasmDbId": gigwa_id(line), "callSetDbId": gigwa_id(n)}
        for n, line in enumerate(run.lines, 1)
    ]
    for handle in (
        result["calls"],
        export(lab, run, "matrix-json")["dataframe"],
        export(lab, run, filename="x")["dataframe"],
    ):
        assert lab.query(handle, "SELECT DISTINCT germplasmDbId, callSetDbId FROM t") == lines
    lab.remote.seen.clear()
    lab.fails("register_as_clash", "load_genotypes", variantSetDbId=run.id, name="panel")
    assert lab.remote.seen == []
    some = lab.call("load_genotypes", variantSetDbId=run.id, germplasmDbIds=[gigwa_id("line 2")])
    assert loaded_calls(lab, some) == {
        k: v for k, v in calls_of(run).items() if k[1] == gigwa_id(3)
    }


def test_lines_are_chosen_by_their_samples_where_the_server_ignores_the_filter(gigwa):
    run = varied_run(count=3)
    lab = gigwa(run)
    choose = lab.remote.call_sets_of
    lab.remote.call_sets_of = lambda asked: choose(asked | {"germplasmDbIds": []})
    line = {"germplasmDbIds": [gigwa_id("line 2")]}
    result = lab.call("load_genotypes", variantSetDbId=run.id, **line)
    assert loaded_calls(lab, result) == {
        k: v for k, v in calls_of(run).items() if k[1] == gigwa_id(3)
    }
    assert export(lab, run, **line)["rowCount"] == 1


def test_samples_are_not_asked_for_one_by_one(gigwa):
    run = synthetic_run(2, 300)
    lab = gigwa(run)
    services, answer = lab.remote.services(), lab.remote.answer
    del services["search/samples"]
    lab.remote.services = lambda: services | {"samples": ["GET"]}
    lab.remote.answer = lambda one: (
        lab.remote.search_samples(lab.remote.as_search(one))
        if one.path == "/samples"
        else answer(one)
    )
    result = lab.call("load_genotypes", variantSetDbId=run.id)
    sql = "SELECT count(DISTINCT germplasmDbId)::INT AS n FROM t"
    assert lab.query(result["calls"], sql) == [{"n": 300}]
    assert sum(one.path == "/samples" for one in lab.remote.seen) < 10


@pytest.mark.parametrize("expands", [True, False])
def test_inbred_lines_are_homozygous_and_never_dosages(gigwa, expands):
    run = Run("inbred", ["a", "b", "c"], [Marker("m", "1", 5, "AGT", ("0/0", "1/1", "2/2"))])
    lab = gigwa(run, expands=expands, env={} if expands else {"BRAPI_LAB_DIALECT": "spec"})
    for more in ({}, {"ploidy": 2, "dosageAllele": "alternate"}):
        assert export(lab, run, **more)["vcf"].endswith("\tGT\t0/0\t1/1\t2/2\n")
    if expands:
        found = lab.call("find_genotype_calls", variantSetDbId=run.id)["results"]
        assert [row["genotypeValue"] for row in found] == ["A/A", "G/G", "T/T"]


def test_haploid_calls_stay_haploid(gigwa):
    run = Run("yeast", ["a", "b"], [Marker("m", "1", 5, "AG", ("0", "1"))])
    lab = gigwa(run)
    assert export(lab, run)["vcf"].endswith("\tGT\t0\t1\n")
    assert warned(export(lab, run, "plink"), "haploid")


def test_positions_count_from_one_and_include_their_end(gigwa):
    markers = [
        Marker("snp", "1", 10, "AG", ("0/1",)),
        Marker("sv", "1", 20, ["N", "<DEL>"], ("0/1",), 50),
    ]
    run = Run("r", ["a"], markers)
    lab = gigwa(run)

    def region(start, end):
        found = lab.call("find_variants", variantSets=[run.id], start=start, end=end)["results"]
        return [(row["start"], row["end"]) for row in found]

    assert [region(9, 10), region(10, 19), region(49, 50), region(50, 51)] == [
        [(9, 10)],
        [],
        [(19, 50)],
        [],
    ]
    records = [line.split("\t")[1] for line in export(lab, run)["vcf"].splitlines()[-2:]]
    assert records == ["10", "20"]


def test_calls_of_several_sets_are_found(gigwa):
    runs = [Run(name, [name], [Marker(f"m{name}", "1", 5, "AG", ("1/1",))]) for name in "ab"]
    found = gigwa(*runs).call("find_genotype_calls", variantSetDbIds=[run.id for run in runs])
    assert [row["genotypeValue"] for row in found["results"]] == ["1/1", ".", ".", "1/1"]


@pytest.mark.parametrize("lines", [1000, 1001, 2000])
def test_both_dimensions_are_paged_to_their_ends(gigwa, lines, out, tmp_path):
    run = synthetic_run(23, lines)
    result = export(gigwa(run), run, filename="wide.vcf")
    assert read_by_bcftools(out / "wide.vcf", tmp_path) == (sites_of(run), calls_of(run))
    assert result["warnings"] == []


def fails(result):
    return html(500, "Server Error")


def drops_a_call_set(result):
    for row in [result["callSetDbIds"], *result["dataMatrices"][0]["dataMatrix"]]:
        row.pop()


def renames_a_call_set(result):
    result["callSetDbIds"][0] = "another"


def reorders_its_variants(result):
    result["variantDbIds"].reverse()


def drops_a_call(result):
    result["dataMatrices"][0]["dataMatrix"][0].pop()


@pytest.mark.parametrize(
    "mishap", [fails, drops_a_call_set, renames_a_call_set, reorders_its_variants, drops_a_call]
)
def test_a_bad_block_costs_its_variants_and_writes_no_file(gigwa, mishap, out):
    run = synthetic_run(25, 1002)
    lab = gigwa(run)
    tamper(lab, lambda result, *pages: mishap(result) if pages == (1, 1) else None)
    result = lab.call("load_genotypes", variantSetDbId=run.id)
    assert truncated(result) and warned(result, "variants", "rows 11 to 20")
    sql = "SELECT variantDbId, count(*)::INT AS n, count(genotype)::INT AS called FROM t GROUP BY 1"
    assert lab.query(result["calls"], sql) == [
        {"variantDbId": gigwa_id(m.name), "n": 1002, "called": 1002 - m.genotypes.count("./.")}
        for m in [*run.markers[:10], *run.markers[20:]]
    ]
    arguments = {"variantSetDbId": run.id, "format": "plink", "filename": "x"}
    lab.fails("upstream_unavailable", "export_genotype_matrix", **arguments)
    assert list(out.iterdir()) == []


def test_call_sets_that_move_between_pages_keep_their_calls(gigwa):
    def reverse(result, variant_page, _):
        if variant_page == 1:
            for row in [result["callSetDbIds"], *result["dataMatrices"][0]["dataMatrix"]]:
                row.reverse()

    run = synthetic_run(25, 10)
    lab = gigwa(run, most_calls=100)
    tamper(lab, reverse)
    assert loaded_calls(lab, lab.call("load_genotypes", variantSetDbId=run.id)) == calls_of(run)


def test_a_stalled_page_is_reported(gigwa):
    run = synthetic_run(25, 10)
    env = {"BRAPI_REQUEST_TIMEOUT_MS": "1500", "BRAPI_RETRY_MAX_ATTEMPTS": "0"}
    lab = gigwa(run, most_calls=100, env=env).connected()
    lab.remote.quirks.hold = lambda one: one.query.get("dimensionVariantPage") == ["1"]
    result = lab.call("load_genotypes", variantSetDbId=run.id)
    assert truncated(result) and warned(result, "page 1") and result["calls"]["rowCount"] == 150


def test_variants_that_cannot_be_looked_up_make_no_file(gigwa, out):
    run = varied_run()
    lab = gigwa(run)
    lab.remote.fail("/variants", html(500, "Server Error"))
    assert truncated(lab.call("load_genotypes", variantSetDbId=run.id))
    arguments = {"variantSetDbId": run.id, "format": "vcf", "filename": "x"}
    lab.fails("upstream_unavailable", "export_genotype_matrix", **arguments)
    assert list(out.iterdir()) == []


def test_a_selection_without_calls_makes_no_file(gigwa, out):
    run = varied_run(count=2)
    arguments = {"variantSetDbId": run.id, "germplasmDbIds": [gigwa_id("absent")], "format": "vcf"}
    message = gigwa(run).fails(
        "upstream_not_found", "export_genotype_matrix", **arguments, filename="x"
    )
    assert "No call set belongs" in message and list(out.iterdir()) == []


def test_more_than_50_million_calls_are_refused_before_they_are_fetched(gigwa):
    run = synthetic_run(1, 1000)
    lab = gigwa(Run(run.name, run.lines, run.markers * 50_001)).connected()
    assert "50001000" in lab.fails("matrix_too_large", "load_genotypes", variantSetDbId=run.id)
    arguments = {"variantSetDbId": run.id, "format": "vcf", "filename": "x"}
    lab.fails("matrix_too_large", "export_genotype_matrix", **arguments)
    assert {one.query["dimensionVariantPageSize"][0] for one in lab.remote.seen} == {"1"}


def test_a_file_is_not_held_to_the_caps_of_a_dataframe(gigwa):
    run = varied_run()
    lab = gigwa(
        run, env={"BRAPI_GENOTYPE_CALLS_MAX_PULL": "20", "BRAPI_GENOTYPE_MATRIX_MAX_COLUMNS": "2"}
    )
    whole, part = export(lab, run, filename="whole"), export(lab, run, filename="part", maxCalls=30)
    assert [(one["columnCount"], truncated(one)) for one in (whole, part)] == [
        (40, False),
        (3, True),
    ]
    assert "##labport_warning=Only the first 27 calls" in Path(part["files"][0]["path"]).read_text()
    assert lab.call("load_genotypes", variantSetDbId=run.id)["calls"]["rowCount"] == 360


def test_a_file_is_never_replaced_or_misnamed(gigwa, out):
    run = varied_run(count=2)
    lab = gigwa(run).connected()
    (out / "mine.map").write_text("mine")
    for reason, form, filename in [
        ("file_exists", "plink", "mine"),
        ("file_exists", "plink", "mine.ped"),
        ("invalid_filename", "vcf", "../up.vcf"),
        ("invalid_filename", "vcf", "x.vcf.gz"),
        ("invalid_filename", "plink", "x.vcf"),
        ("invalid_arguments", "vcf-lite", "x.vcf"),
    ]:
        arguments = {"variantSetDbId": run.id, "format": form, "filename": filename}
        lab.fails(reason, "export_genotype_matrix", **arguments)
    assert lab.remote.seen == []
    # The name is taken while the calls are fetched.
    tamper(lab, lambda *_: (out / "late.map").write_text("mine") and None)
    arguments = {"variantSetDbId": run.id, "format": "plink", "filename": "late"}
    lab.fails("file_exists", "export_genotype_matrix", **arguments)
    assert {path.name: path.read_text() for path in out.iterdir()} == {
        "mine.map": "mine",
        "late.map": "mine",
    }


def test_the_drop_in_loads_genotypes_and_needs_a_directory_for_files(brapi_drop_in):
    run = varied_run(count=2)
    with closing(Gigwa([run])) as remote:
        server = brapi_drop_in()
        assert server.call("brapi_connect", baseUrl=remote.url)["dialect"]["id"] == "gigwa"
        assert server.call("brapi_load_genotypes", variantSetDbId=run.id)["calls"]["rowCount"] == 18
        arguments = {"variantSetDbId": run.id, "format": "vcf", "filename": "x"}
        server.fails("export_dir_unset", "brapi_export_genotype_matrix", **arguments)
