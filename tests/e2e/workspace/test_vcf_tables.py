"""VCF files as tables of calls."""

import gzip
import random
import shutil
import subprocess

import pytest

HEAD = (
    "##fileformat=VCFv4.2\n##contig=<ID=1>\n"
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Call">\n'
    '##FORMAT=<ID=DS,Number=A,Type=Float,Description="Dosage">\n'
    '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="Depth">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t007\tB 2\n"
)
needs_bcftools = pytest.mark.skipif(not shutil.which("bcftools"), reason="needs bcftools")


def site(name, *calls, alt="C", keys="GT", position=5, passed="PASS"):
    return "\t".join(["1", str(position), name, "A", alt, ".", passed, ".", keys, *calls]) + "\n"


class Calls:
    def __init__(self, lab, content, name="a.vcf"):
        (lab.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = lab.call("load_table", file=name)
        assert result["dataframe"]["columns"] == ["line", "marker", "genotype", "dosage"]
        self.rows = lab.rows_of(result["dataframe"])
        self.warnings = "\n".join(result["warnings"])
        self.incomplete = result.get("incomplete", False)


CLEAN = HEAD + site("m1", "0/1", "1|1") + site(".", "./.:3", "0|0:9", keys="GT:DP")
CLEAN_ROWS = [
    ("007", "m1", "0/1", 1),
    ("B 2", "m1", "1|1", 2),
    ("007", "1:5:A:C", None, None),
    ("B 2", "1:5:A:C", "0|0", 0),
]
SPELLINGS = {
    "plain.vcf": CLEAN,
    "WINDOWS.VCF": "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
    "no last end.vcf": CLEAN.rstrip(),
    "packed.vcf.gz": gzip.compress(CLEAN.encode()),
    "members.vcf.gz": gzip.compress(CLEAN[:99].encode()) + gzip.compress(CLEAN[99:].encode()),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_clean_file_gives_a_row_for_each_call(lab, name):
    table = Calls(lab, SPELLINGS[name], name)
    assert (table.rows, table.warnings, table.incomplete) == (CLEAN_ROWS, "", False)


@pytest.mark.parametrize(
    ("record", "calls", "warning"),
    [
        (site("m", "1/2", "0/2", alt="C,G"), [("1/2", 2), ("0/2", 1)], "several alternate"),
        (site("m", "./1", "0|."), [("./1", None), ("0|.", None)], "lack an allele"),
        (site("m", "0/1/1/1", "0|0|0|0"), [("0/1/1/1", 3), ("0|0|0|0", 0)], ""),
        (site("m", "1", "0/1"), [("1", 1), ("0/1", 1)], "from 1 to 2 alleles"),
        (site("m", "4:1.25", "7", keys="DP:DS"), [(None, 1.25), (None, None)], ""),
        (site("m", "0/1:0.9", ".", keys="GT:DS"), [("0/1", 1), (None, None)], ""),
        (site("m", "4", "7", keys="DP"), [(None, None)] * 2, "neither GT nor DS"),
        (site("m", "0/0", "0/0", alt=".", passed="q10"), [("0/0", 0)] * 2, "not PASS"),
    ],
)
def test_kinds_of_call(lab, record, calls, warning):
    table = Calls(lab, HEAD + record)
    assert [row[2:] for row in table.rows] == calls and not table.incomplete
    assert warning in table.warnings and bool(warning) == bool(table.warnings)


def test_markers_of_one_name_stay_apart(lab):
    table = Calls(lab, HEAD + site("rs1", "0/1", "0/0") + site("rs1", "0/0", "1/1", alt="G") * 2)
    assert [row[1] for row in table.rows[::2]] == ["rs1", "rs1:1:5:A:G", "rs1:1:5:A:G:line9"]
    assert "lines 8, 9" in table.warnings


@pytest.mark.parametrize("place", [0, 3])
def test_an_id_stays_apart_from_a_name_that_was_made_up(lab, place):
    records = [site("m", "0/1", "0/0")] * 3
    records.insert(place, site(f"m:1:5:A:C:line{9 if place else 10}", "1/1", "1/1"))
    assert len({row[1] for row in Calls(lab, HEAD + "".join(records)).rows}) == 4


def test_dosages_whose_sum_is_infinite_are_left_out(lab):
    table = Calls(lab, CLEAN + site("m", "1e308,1e308", "0,1", alt="C,G", keys="DS"))
    assert table.rows == CLEAN_ROWS and table.incomplete


@pytest.mark.parametrize(
    "calls", [["0/1"], ["0/1"] * 3, ["0/1", "0/2"], ["0/1", "A/C"], ["0/", "0/1"], ["0/1:4", "0/1"]]
)
def test_a_ragged_or_malformed_record_is_left_out(lab, calls):
    table = Calls(lab, HEAD + site("bad", *calls) + CLEAN.removeprefix(HEAD))
    assert table.rows == CLEAN_ROWS and table.incomplete and "line 7 " in table.warnings


@pytest.mark.parametrize("last", [site("m", "0/1", "1/1"), site("m", "1.5", "0.95", keys="DS")])
def test_no_cut_gives_a_wrong_row(lab, last):
    for kept in range(1, len(last) - 1):
        table = Calls(lab, CLEAN + last[:kept])
        assert table.rows == CLEAN_ROWS and table.incomplete


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("BEGIN:VCARD\n", "no #CHROM line"),
        (HEAD.replace("\tFORMAT\t007\tB 2", ""), "no samples"),
        (HEAD.replace("\t", " "), "tabs"),
        (HEAD.replace("B 2", "007"), 'Two samples are called "007"'),
        (CLEAN + HEAD.replace("007", "A"), "second header"),
    ],
    ids=range(5),
)
def test_what_has_no_calls_is_refused(lab, content, cause):
    (lab.folder / "a.vcf").write_text(content)
    assert cause in lab.fails("bad_table", "load_table", file="a.vcf")


def bcftools(*arguments, given):
    return subprocess.run(
        ["bcftools", *arguments], input=given, capture_output=True, check=True
    ).stdout


@needs_bcftools
def test_random_calls_agree_with_bcftools(lab):
    pick = random.Random(3)

    def call(alleles):
        return pick.choice("/|").join(pick.choices(alleles, k=pick.choice([1, 2, 2, 4])))

    records = (
        site(f"m{n}", call(alleles), call(alleles), alt=alt, position=n + 1)
        for n in range(2500)
        for alt, alleles in [pick.choice([("C", "01"), ("C,G", "012")])]
    )
    packed = bcftools("view", "-Oz", given=(HEAD + "".join(records)).encode())
    listed = bcftools("query", "-f", r"[%SAMPLE\t%ID\t%GT\t%TGT\n]", given=packed).decode()
    expected = [
        (line, marker, genotype, bases.count("C") + bases.count("G"))
        for line, marker, genotype, bases in (row.split("\t") for row in listed.splitlines())
    ]
    whole = Calls(lab, packed, "a.vcf.gz")
    assert whole.rows == expected and not whole.incomplete
    assert Calls(lab, packed[:-28], "a.vcf.gz").incomplete


def test_a_catalogue_of_calls(open_lab, tmp_path):
    (tmp_path / "a.vcf").write_text(CLEAN)
    lab = open_lab("--catalogue", f"c={tmp_path / 'a.vcf'}")
    assert lab.rows("SELECT line, marker, genotype, dosage FROM c") == CLEAN_ROWS
