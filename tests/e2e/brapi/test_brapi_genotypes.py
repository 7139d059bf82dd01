"""Genotype calls and their exports, which bcftools and PLINK must read as the source has them."""

import pytest
from brapi_data import DIPLOID, GENOTYPED, TETRAPLOID, Builder, crop_data, markers_of, sample_of
from brapi_fixtures import UNVERIFIED, mentions, truncated, warned
from brapi_server import CALLS, MATRIX, html
from genotype_readers import program

BY_CALLS, BY_MATRIX = {"without": MATRIX}, {"without": CALLS}
ROUTES = {
    "any": {},
    "page numbers": BY_CALLS | {"page_cap": 5},
    "page tokens": BY_CALLS | {"page_cap": 5, "page_tokens": True},
    "polled tokens": BY_CALLS | {"page_cap": 5, "page_tokens": True, "polls": 1},
    "overlap": BY_CALLS | {"page_cap": 5, "overlap": 1},
    "set ignored": BY_CALLS | {"ignored": frozenset({"calls.variantSetDbId"})},
    "matrix": BY_MATRIX | {"page_cap": 2},
    "matrix by get": {"without": CALLS | {"search/allelematrix"}, "page_cap": 2},
    "own call set page size": BY_MATRIX | {"matrix_call_sets": 1},
    "transposed": BY_MATRIX | {"matrix_transposed": True},
}
SETS = {"diploid": DIPLOID, "tetraploid": TETRAPLOID}


def alleles(call):
    """Sorted, or None for a missing call."""
    return None if call is None or "." in call else sorted(call.replace("|", "/").split("/"))


def source(variants, lines=GENOTYPED):
    return {
        (name, sample_of(line)): alleles(call)
        for name, (_, _, calls) in variants.items()
        for line, call in zip(lines, calls, strict=True)
    }


def export(lab, form, key="diploid", **arguments):
    return lab.call("export_genotype_matrix", variantSetDbId=key, format=form, **arguments)


def cells(lab, result):
    legend = result["variantColumnLegend"]
    return {
        (legend.get(column, column), row["callSetDbId"]): value
        for row in lab.query(result["dataframe"])
        for column, value in row.items()
        if column in legend
    }


def vcf_records(text):
    header, *rows = (line.split("\t") for line in text.splitlines() if not line.startswith("##"))
    return [dict(zip(header, row, strict=True)) for row in rows]


def vcf_calls(text):
    return {
        (record["ID"], key): alleles(value)
        for record in vcf_records(text)
        for key, value in record.items()
        if key.endswith("-dna")
    }


def data_with(variants, lines=GENOTYPED):
    build = Builder("Maize")
    build.genotypes("diploid", lines, variants)
    return build.data


@pytest.mark.parametrize("route", ROUTES)
def test_every_call_arrives(breeder, route):
    lab = breeder(**ROUTES[route])
    found = lab.call("find_genotype_calls", variantSetDbId="diploid")
    rows = found["results"]
    calls = {
        (one["variantDbId"], one["callSetDbId"]): alleles(one["genotypeValue"]) for one in rows
    }
    assert (calls, found["totalCount"], truncated(found)) == (source(DIPLOID), 12, False)
    assert found["callFormatting"]["sepUnphased"] == "/"
    matrix = export(lab, "matrix-json")
    assert {key: alleles(call) for key, call in cells(lab, matrix).items()} == source(DIPLOID)
    assert (matrix["rowCount"], matrix["columnCount"], truncated(matrix)) == (4, 3, False)
    assert not {"vcf", "ped", "map"} & set(matrix)


@pytest.mark.parametrize("route", [BY_CALLS, BY_MATRIX], ids=["calls", "matrix"])
def test_calls_can_be_narrowed(breeder, route):
    lab = breeder(**route)
    result = lab.call("find_genotype_calls", callSetDbIds=["g2-dna"], variantDbIds=["m1", "t1"])
    assert sorted(one["genotypeValue"] for one in result["results"]) == ["0/1", "0/1/1/1"]
    result = lab.call("find_genotype_calls", variantSetDbId="diploid", germplasmDbIds=["g3"])
    assert lab.column(result, "callSetDbId") == ["g3-dna"] * 3
    # The server's call sets do not show their germplasm, so that look-up cannot be checked.
    assert warned(result, "Looking up callsets", "germplasmDbIds", UNVERIFIED)
    result = export(lab, "matrix-json", germplasmDbIds=["g1", "g3"])
    assert {sample for _, sample in cells(lab, result)} == {"g1-dna", "g3-dna"}
    assert warned(result, "Looking up callsets", "germplasmDbIds", UNVERIFIED)
    lab.fails("no_filters", "find_genotype_calls")


def test_germplasm_is_the_line_of_a_call_set_or_null(breeder):
    def edit(noun, row):
        shown = noun == "callsets" and row["callSetDbId"] != "g4-dna"
        return row | {"germplasmDbId": row["callSetDbId"][:2]} if shown else row

    lab = breeder(edit=edit)
    result = export(lab, "matrix-json")
    rows = lab.query(result["dataframe"], "SELECT callSetDbId, germplasmDbId FROM t")
    assert [row["germplasmDbId"] for row in rows] == ["g1", "g2", "g3", None]
    assert warned(result, "germplasm of 1 call sets")


def test_a_server_without_calls_is_refused(breeder):
    breeder(without=CALLS | MATRIX).error("find_genotype_calls", variantSetDbId="diploid")


@pytest.mark.parametrize("route", [BY_CALLS, BY_MATRIX], ids=["calls", "matrix"])
@pytest.mark.parametrize(
    ("env", "arguments"),
    [
        ({}, {"maxCalls": 5}),
        ({}, {"maxColumns": 2}),
        ({"BRAPI_GENOTYPE_CALLS_MAX_PULL": 5}, {"maxCalls": 100}),
        ({"BRAPI_GENOTYPE_MATRIX_MAX_COLUMNS": 2}, {"maxColumns": 100}),
    ],
    ids=str,
)
def test_a_capped_export_says_so(breeder, route, env, arguments):
    lab = breeder(env=env, **route)
    result = export(lab, "matrix-json", **arguments)
    known = {key: call for key, value in cells(lab, result).items() if (call := alleles(value))}
    assert truncated(result) and 0 < len(known) <= (5 if "maxCalls" in arguments else 8)
    assert all(source(DIPLOID)[key] == call for key, call in known.items())


def test_a_failed_page_of_calls_is_not_passed_off_as_missing_calls(breeder):
    lab = breeder(page_cap=5, without=MATRIX | {"calls"})
    lab.remote.fail("/search/calls", html(500, "Server Error"), method="POST", page=1)
    result = export(lab, "vcf")
    assert truncated(result) and warned(result, "page 1")
    assert vcf_calls(result["vcf"]) == source({"m1": DIPLOID["m1"]})


@pytest.mark.parametrize("key", SETS)
@pytest.mark.parametrize("form", ["vcf", "vcf-lite"])
def test_vcf_has_every_allele_and_counts_from_one(breeder, form, key):
    text = export(breeder(), form, key)["vcf"]
    fixed = ["#CHROM", "POS", "ID", "REF", "ALT"]
    sites = [[record[column] for column in fixed] for record in vcf_records(text)]
    assert sites == [[on, str(at + 1), name, "A", "G"] for name, (on, at, _) in SETS[key].items()]
    assert vcf_calls(text) == source(SETS[key])
    lite = "\t".join([*fixed, *map(sample_of, GENOTYPED)])
    assert text.splitlines()[0] == (lite if form == "vcf-lite" else "##fileformat=VCFv4.3")


def test_plink_text_tells_the_reference_allele_from_a_missing_one(breeder):
    result = export(breeder(), "plink")
    assert [" ".join(line.split()) for line in result["ped"].splitlines()] == [
        "0 g1-dna 0 0 0 0 A A A A G G",
        "0 g2-dna 0 0 0 0 A G A A G G",
        "0 g3-dna 0 0 0 0 G G A A A G",
        "0 g4-dna 0 0 0 0 0 0 A G A A",
    ]
    sites = [" ".join(line.split()) for line in result["map"].splitlines()]
    assert sites == ["1 m1 0 1", "1 m2 0 100", "2 m3 0 500"]


def test_plink_refuses_polyploids(breeder):
    arguments = {"variantSetDbId": "tetraploid", "format": "plink"}
    breeder().fails("ploidy_unsupported", "export_genotype_matrix", **arguments)


def test_calls_are_read_however_they_are_written(breeder):
    lab = breeder(data_with({"m": ("1", 4, ["A/G", "1|0", "-1/-1", "G/G"])}), **BY_CALLS)
    (record,) = vcf_records(export(lab, "vcf")["vcf"])
    calls = [record[sample_of(line)] for line in GENOTYPED]
    assert [alleles(call) for call in calls] == [["0", "1"], ["0", "1"], None, ["1", "1"]]
    assert calls[1] == "1|0"


def test_numbers_that_cannot_be_alleles_are_dosages_as_sent(breeder):
    lab = breeder(data_with({"m": ("1", 4, ["0", "1", "2", "NA"])}), **BY_CALLS)
    result = export(lab, "vcf")
    assert result["vcf"].endswith("\tGT:DS\t.:0\t.:1\t.:2\t.:.\n") and warned(result, "assumed")
    lab.fails(
        "dosage_allele_unknown", "export_genotype_matrix", variantSetDbId="diploid", format="plink"
    )
    assert export(lab, "vcf", dosageAllele="reference")["vcf"].endswith("\t1/1\t0/1\t0/0\t.\n")


def test_one_stray_number_does_not_make_inbred_calls_dosages(breeder):
    variants = {f"m{n}": ("1", n, ["0", "1", "1", "0" if n else "2"]) for n in range(20)}
    lab = breeder(data_with(variants), **BY_CALLS)
    lab.fails("dosage_allele_unknown", "load_genotypes", variantSetDbId="diploid")


def test_calls_in_the_form_of_version_2_0(breeder):
    def edit(noun, row):
        if noun == "calls":
            row["genotype"] = {"values": row.pop("genotypeValue").split("/")}
        return row

    assert vcf_calls(export(breeder(edit=edit, **BY_CALLS), "vcf")["vcf"]) == source(DIPLOID)


def test_samples_are_named_by_id_and_their_names_are_given(breeder):
    def edit(noun, row):
        name = {"g1-dna": "First", "g2-dna": None}.get(row.get("callSetDbId"), "")
        return row if name == "" else row | {"callSetName": name}

    result = export(breeder(edit=edit, **BY_CALLS), "vcf")
    (record, *_) = vcf_records(result["vcf"])
    assert set(list(record)[9:]) == {"g1-dna", "g2-dna", "g3-dna", "g4-dna"}
    assert result["callSetNames"] == {"g1-dna": "First"}


@pytest.mark.parametrize(("key", "ploidy"), [("diploid", 2), ("tetraploid", 4)])
def test_a_dosage_stays_one_until_its_allele_and_ploidy_are_known(breeder, key, ploidy):
    lab = breeder(dialect="breedbase")
    assert lab.call("find_genotype_calls", variantSetDbId=key)["totalCount"] == 4 * len(SETS[key])
    table = cells(lab, export(lab, "matrix-json", key))
    found = {
        cell: None if value in (None, "NA", ".") else float(value) for cell, value in table.items()
    }
    assert found == {cell: call and call.count("1") for cell, call in source(SETS[key]).items()}
    for record in vcf_records(export(lab, "vcf", key)["vcf"]):
        assert record["FORMAT"] == "GT:DS"
        assert all(cell.startswith(".:") for cell in list(record.values())[9:])
    known = {"dosageAllele": "alternate"}
    if ploidy == 2:
        assert mentions(export(lab, "plink", key, **known)["warnings"], "ploidy 2")
    else:
        arguments = {"variantSetDbId": key, "format": "plink"} | known
        lab.fails("ploidy_unsupported", "export_genotype_matrix", **arguments)
    assert vcf_calls(export(lab, "vcf", key, ploidy=ploidy, **known)["vcf"]) == source(SETS[key])


def test_positions_that_cannot_be_had_are_reported(breeder):
    lab = breeder(without=MATRIX | {"variants", "search/variants"})
    result = export(lab, "vcf-lite")
    assert {record["POS"] for record in vcf_records(result["vcf"])} == {"."} and result["warnings"]


def counted_by_bcftools(result, folder):
    """{variant: (copies of G, alleles called)}"""
    (folder / "in.vcf").write_text(result["vcf"])
    # BCF is the strict format: it needs every contig and field to be declared.
    # `--min-ac` has it count alleles. The fill-tags plugin would count only two of each call.
    arguments = ["view", "--min-ac", "0", "-Ob", "-o", "out.bcf", "in.vcf"]
    assert program("bcftools", *arguments, cwd=folder).stderr == ""
    program("bcftools", "index", "out.bcf", cwd=folder)
    text = program("bcftools", "query", "-f", r"%ID %AC %AN\n", "out.bcf", cwd=folder).stdout
    return {name: (int(g), int(called)) for name, g, called in map(str.split, text.splitlines())}


def counted_by_plink(result, folder):
    for kind in {"vcf", "ped", "map"} & set(result):
        (folder / f"in.{kind}").write_text(result[kind])
    given = ["--vcf", "in.vcf", "--double-id"] if "vcf" in result else ["--file", "in"]
    options = ["--freq", "counts", "--allow-extra-chr", "--threads", "1", "--memory", "128"]
    program("plink1.9", *given, *options, cwd=folder)
    rows = map(str.split, (folder / "plink.frq.counts").read_text().splitlines()[1:])
    return {
        name: (int({one: first, other: second}.get("G", 0)), int(first) + int(second))
        for _, name, one, other, first, second, _ in rows
    }


@pytest.mark.parametrize(
    ("key", "form", "count", "route"),
    [
        ("diploid", "vcf", counted_by_bcftools, {}),
        ("diploid", "vcf", counted_by_plink, {}),
        ("diploid", "plink", counted_by_plink, {}),
        ("tetraploid", "vcf", counted_by_bcftools, {}),
        ("barley", "vcf", counted_by_bcftools, BY_MATRIX),
        ("barley", "vcf", counted_by_plink, BY_CALLS),
        ("barley", "plink", counted_by_plink, BY_MATRIX),
        ("barley", "plink", counted_by_plink, {"dialect": "breedbase"}),
        ("potato", "vcf", counted_by_bcftools, BY_MATRIX),
        ("potato", "vcf", counted_by_bcftools, {"dialect": "breedbase"}),
    ],
)
def test_other_programs_find_the_sources_frequencies(breeder, tmp_path, key, form, count, route):
    variants = SETS.get(key) or markers_of(key)[1]
    lab = breeder(None if key in SETS else crop_data(key), **route)
    dosages = {"ploidy": 4 if key == "potato" else 2, "dosageAllele": "alternate"}
    result = export(lab, form, key, maxCalls=100_000, **dosages if "dialect" in route else {})
    texts = {name: "".join(calls) for name, (_, _, calls) in variants.items()}
    expected = {name: (x.count("1"), x.count("0") + x.count("1")) for name, x in texts.items()}
    assert count(result, tmp_path) == expected and not truncated(result)


def test_a_vcf_is_valid_whatever_the_order_and_the_names(breeder, tmp_path):
    calls = ["0/1", "1/1"]
    variants = {"late": ("1", 900, calls), "other": ("2", 5, calls), "early": ("1", 3, calls)}
    result = export(breeder(data_with(variants, ["a b", "c\td"]), **BY_CALLS), "vcf")
    assert counted_by_bcftools(result, tmp_path) == dict.fromkeys(variants, (3, 4))
