"""Breedbase's spellings of calls and variants, against what its database holds."""

import json
from pathlib import Path

import pytest
from brapi_fixtures import truncated, warned
from brapi_server import html
from breedbase import Database, Defects
from breedbase_fixtures import recordings
from genotype_readers import (
    alternate_count,
    check_plink,
    read_by_bcftools,
    read_by_plink,
    unordered,
    varied_sites,
)

BOTH_WAYS = pytest.mark.parametrize("defects", [Defects(), Defects.none()], ids=["real", "mended"])


@pytest.fixture
def lab_on(breedbase, tmp_path):
    (tmp_path / "out").mkdir()
    return lambda db, **options: breedbase(db, flags=("--output-dir", tmp_path / "out"), **options)


def exported(lab, key, form, **more):
    """The result, and the path of its first file."""
    name = f"{form}{len(lab.remote.seen)}"
    result = lab.call(
        "export_genotype_matrix", variantSetDbId=key, format=form, filename=name, **more
    )
    return result, Path(result["files"][0]["path"])


def loaded(lab, key, **more):
    result = lab.call("load_genotypes", variantSetDbId=key, **more)
    rows = lab.query(result["calls"])
    assert all(row["germplasmDbId"] == row["callSetDbId"] for row in rows)
    return result, {
        (row["variantDbId"], row["callSetDbId"]): (unordered(row["genotype"] or "."), row["dosage"])
        for row in rows
    }


def check_every_form(lab, key, sites, calls, folder):
    result, vcf = exported(lab, key, "vcf")
    assert read_by_bcftools(vcf, folder) == (sites, calls) and not truncated(result)
    result, ped = exported(lab, key, "plink")
    check_plink(ped, folder, sites, calls)
    assert warned(result, "half calls") and warned(result, "multi-allelic")
    result, found = loaded(lab, key)
    assert found == {cell: (call, alternate_count(call)) for cell, call in calls.items()}
    variants = lab.query(result["variants"], "SELECT * REPLACE (position::INT AS position) FROM t")
    assert sites == {name: tuple(rest) for name, *rest in map(dict.values, variants)}


def varied(ploidy=2, count=40, lines=9):
    db = Database()
    panel = db.add_variant_set("panel", [db.add_germplasm(f"line {n}") for n in range(lines)])
    for chrom, pos, (ref, *alts), calls in varied_sites(7, count, lines, ploidy):
        panel.add_variant(chrom, pos, ref, ",".join(alts), calls)
    sites = {name: (v.chrom, v.pos, v.ref, v.alt) for name, v in panel.variants.items()}
    calls = {
        (name, line.id): unordered(call)
        for name, variant in panel.variants.items()
        for line, call in zip(panel.lines, variant.genotypes, strict=True)
    }
    return db, panel.id, sites, calls


def with_dosages(*dosages, alt="G"):
    db = Database()
    lines = [db.add_germplasm(f"line {n}") for n in range(len(dosages))]
    panel = db.add_variant_set("imputed", lines, dosages_only=True)
    panel.add_variant("3", 100, "A", alt, dosages)
    return db, panel.id


@BOTH_WAYS
def test_the_recorded_genotypes_are_those_of_the_database(lab_on, recorded_db, defects, tmp_path):
    truth = json.loads((recordings() / "truth.json").read_text())
    markers, genotypes = (
        [row for row in truth[table] if row["variantSetDbId"] == "1020p1"]
        for table in ("markers", "genotypes")
    )
    sites = {m["variantDbId"]: (m["chrom"], m["pos"], m["ref"], m["alt"]) for m in markers}
    calls = {(g["variantDbId"], g["callSetDbId"]): unordered(g["GT"]) for g in genotypes}
    lab = lab_on(recorded_db, defects=defects)
    check_every_form(lab, "1020p1", sites, calls, tmp_path)
    result, found = loaded(lab, "1020p2")
    assert warned(result, "assumed to be the alternate") and found == {
        (g["variantDbId"], g["callSetDbId"]): (".", float(g["DS"]))
        for g in truth["genotypes"]
        if g["variantSetDbId"] == "1020p2"
    }


@BOTH_WAYS
def test_varied_genotypes_are_read_back(lab_on, defects, tmp_path):
    db, key, sites, calls = varied()
    check_every_form(lab_on(db, defects=defects), key, sites, calls, tmp_path)


def test_a_tetraploid_keeps_its_uncalled_alleles(lab_on, tmp_path):
    db, key, sites, calls = varied(ploidy=4)
    lab = lab_on(db)
    assert read_by_bcftools(exported(lab, key, "vcf")[1], tmp_path) == (sites, calls)
    arguments = {"variantSetDbId": key, "format": "plink", "filename": "tetraploid"}
    lab.fails("ploidy_unsupported", "export_genotype_matrix", **arguments)
    assert [path.suffix for path in (tmp_path / "out").iterdir()] == [".vcf"]


@BOTH_WAYS
def test_finders_spell_calls_and_variants_as_the_standard_does(lab_on, defects):
    db = Database()
    panel = db.add_variant_set("panel", [db.add_germplasm(name) for name in "abcd"])
    panel.add_variant("1", 1000, "A", "G,T", ["0/2", "./.", "1/.", "1|0"])
    panel.add_variant("1", 1001, "CTT", "C", ["0/0"] * 4)
    lab = lab_on(db, defects=defects)
    found = lab.call("find_genotype_calls", variantSetDbId=panel.id, variantDbIds=["S1_1000"])
    spelt = ["A/T", "./.", "G/.", "G|A"]
    assert [row["genotype"]["values"] for row in found["results"]] == [[one] for one in spelt]

    def region(start, end):
        found = lab.call("find_variants", variantSets=[panel.id], start=start, end=end)["results"]
        return [(row["start"], row["end"], row["alternateBases"]) for row in found]

    snp, deletion = (999, 1000, ["G", "T"]), (1000, 1003, ["C"])
    assert (region(0, 999), region(999, 1000), region(0, 2000)) == ([], [snp], [snp, deletion])
    assert (region(1002, 1003), region(1003, 1004)) == ([deletion], [])


def test_a_marker_counts_from_one_whatever_its_name(lab_on):
    db = Database()
    panel = db.add_variant_set("panel", [db.add_germplasm("a")])
    # An indel is often named for the base after its POS.
    panel.add_variant("1", 99, "AT", "A", ["0/1"], name="S1_100")
    panel.add_variant("1", 4, "A", "G", ["0/1"], name="chip_5")
    lab = lab_on(db)
    variants = lab.call("load_genotypes", variantSetDbId=panel.id)["variants"]
    assert [
        row["position"] for row in lab.query(variants, "SELECT position::INT AS position FROM t")
    ] == [4, 99]


def test_names_from_an_older_assembly_do_not_shift_positions(lab_on):
    db = Database()
    panel = db.add_variant_set("panel", [db.add_germplasm("a")])
    for pos, name in [(10, "S1_11"), (200, "S1_350"), (3000, "S1_2800")]:
        panel.add_variant("1", pos, "A", "G", ["0/1"], name=name)
    found = lab_on(db).call("find_variants", variantSets=[panel.id])["results"]
    assert sorted(row["end"] for row in found) == [10, 200, 3000]


def test_only_dosage_allele_turns_dosages_into_bases(lab_on, tmp_path):
    db, key = with_dosages("0", "1", "2", "1.8", "NA")
    lab = lab_on(db)

    def in_vcf(field, **more):
        return list(
            read_by_bcftools(exported(lab, key, "vcf", **more)[1], tmp_path, field)[1].values()
        )

    assert in_vcf("GT") == in_vcf("GT", ploidy=2) == ["."] * 5
    assert in_vcf("DS") == ["0", "1", "2", "1.8", "."]
    lab.fails("dosage_allele_unknown", "export_genotype_matrix", variantSetDbId=key, format="plink")
    assert in_vcf("GT", dosageAllele="alternate") == ["0/0", "0/1", "1/1", ".", "."]
    assert in_vcf("GT", dosageAllele="ref") == ["1/1", "0/1", "0/0", ".", "."]
    result, ped = exported(lab, key, "plink", dosageAllele="reference")
    assert list(read_by_plink(ped, tmp_path)[1].values()) == ["G/G", "A/G", "A/A", ".", "."]
    assert warned(result, "1.8", "missing") and warned(result, "ploidy 2")
    _, found = loaded(lab, key, dosageAllele="reference")
    assert list(found.values()) == [("1/1", 2), ("0/1", 1), ("0/0", 0), (".", 0.2), (".", None)]
    assert warned(lab.call("find_genotype_calls", variantSetDbId=key), "dosage", "which allele")


def test_a_polyploid_dosage_needs_its_ploidy(lab_on):
    db, key = with_dosages("1", "3")
    lab = lab_on(db)
    for wrong in ({"dosageAllele": "reference"}, {"dosageAllele": "alt", "ploidy": 2}):
        lab.fails("ploidy_unsupported", "load_genotypes", variantSetDbId=key, **wrong)
    assert list(loaded(lab, key, dosageAllele="alt")[1].values()) == [(".", 1), (".", 3)]
    _, found = loaded(lab, key, dosageAllele="reference", ploidy=4)
    assert list(found.values()) == [("0/1/1/1", 3), ("0/0/0/1", 1)]


def test_a_dosage_does_not_choose_among_alternate_alleles(lab_on):
    db, key = with_dosages("0", "1", alt="G,T")
    result, found = loaded(lab_on(db), key, dosageAllele="alternate")
    assert list(found.values()) == [("0/0", 0), (".", 1)] and warned(result, "several alternate")


def test_dosages_are_counted_from_bases_whatever_dosage_allele_says(lab_on):
    db, key, _, calls = varied(count=5)
    result, found = loaded(lab_on(db), key, dosageAllele="reference")
    assert found == {cell: (call, alternate_count(call)) for cell, call in calls.items()}
    assert warned(result, "dosageAllele had no effect")


def test_calls_that_never_came_are_not_missing_genotypes(lab_on, tmp_path):
    db, key, _, calls = varied(count=1500, lines=16)
    lab = lab_on(db)
    lab.remote.fail("/calls", html(500, "Server Error"), page=1)
    result, found = loaded(lab, key)
    assert truncated(result) and warned(result, "page 1") and len(found) == 14_000
    assert all(calls[cell] == call for cell, (call, _) in found.items())

    export = {"variantSetDbId": key, "format": "vcf"}
    result = lab.call("export_genotype_matrix", **export, maxCalls=100_000)
    (tmp_path / "part.vcf").write_text(result["vcf"])
    _, found = read_by_bcftools(tmp_path / "part.vcf", tmp_path)
    assert len(found) == 8 * 1500 and found.items() <= calls.items()
    assert truncated(result) and warned(result, "2 call sets", "left out")
    assert "##labport_warning=" in result["vcf"]

    message = lab.fails("upstream_unavailable", "export_genotype_matrix", **export, filename="x")
    assert "page 1" in message and list((tmp_path / "out").iterdir()) == []


def test_too_many_calls_are_refused_after_one_page(lab_on):
    db, key, _, _ = varied(count=10)
    lab = lab_on(db, env={"LABPORT_BRAPI_MAX_CALLS": "89"})
    assert "90 calls" in lab.fails("matrix_too_large", "load_genotypes", variantSetDbId=key)
    lines = list(db.germplasm)[:2]
    result, found = loaded(lab, key, germplasmDbIds=lines)
    assert {line for _, line in found} == set(lines) and not truncated(result)
