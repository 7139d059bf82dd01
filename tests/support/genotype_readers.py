"""Genotype files as bcftools and PLINK read them, and synthetic calls to put in such files."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE

Calls = dict[tuple[str, str], str]  # By variant and sample.
Sites = dict[str, tuple[str, int, str, str]]  # By variant: CHROM, POS, REF and ALT.
ALLELES = [["A", "G"], ["C", "T"], ["A", "G", "T"], ["ACT", "A"], ["G", "GTT", "GT", "C"]]


def program(name: str, *arguments: str | Path, cwd: Path) -> subprocess.CompletedProcess[str]:
    if not shutil.which(name):
        pytest.skip(f"needs Debian's {name}")
    command = [name, *arguments]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def unordered(genotype: str) -> str:
    """One spelling for a call. Only a phased call's order means anything."""
    if set(genotype) <= set("./|"):
        return "."
    return genotype if "|" in genotype else "/".join(sorted(genotype.split("/")))


def alternate_count(genotype: str) -> int | None:
    alleles = re.split("[/|]", genotype)
    return None if "." in alleles else len(alleles) - alleles.count("0")


def read_by_bcftools(vcf: Path, folder: Path, field: str = "GT") -> tuple[Sites, Calls]:
    """By way of an indexed BCF, which needs the records sorted and every name declared."""
    assert program("bcftools", "view", "-Ob", "-o", "read.bcf", vcf, cwd=folder).stderr == ""
    program("bcftools", "index", "--force", "read.bcf", cwd=folder)
    layout = rf"[%ID %CHROM %POS %REF %ALT %SAMPLE %{field}\n]"
    text = program("bcftools", "query", "-f", layout, "read.bcf", cwd=folder).stdout
    sites, calls = {}, {}
    for name, chrom, pos, ref, alt, sample, call in map(str.split, text.splitlines()):
        sites[name] = chrom, int(pos), ref, alt
        calls[name, sample] = unordered(call) if field == "GT" else call
    return sites, calls


def read_by_plink(ped: Path, folder: Path) -> tuple[dict[str, tuple[str, int]], Calls]:
    """Each variant's place, and each call as its sorted bases, or "." if it is missing."""
    options = ["--recode", "--allow-extra-chr", "--threads", "1", "--memory", "128"]
    done = program("plink1.9", "--file", ped.with_suffix(""), *options, cwd=folder)
    assert "triallelic" not in done.stdout + done.stderr
    rows = map(str.split, (folder / "plink.map").read_text().splitlines())
    places = {name: (chrom, int(pos)) for chrom, name, _, pos in rows}
    calls = {}
    for line in map(str.split, (folder / "plink.ped").read_text().splitlines()):
        for name, *pair in zip(places, line[6::2], line[7::2], strict=True):
            calls[name, line[1]] = "." if pair == ["0", "0"] else "/".join(sorted(pair))
    return places, calls


def check_plink(ped: Path, folder: Path, sites: Sites, calls: Calls) -> None:
    """PLINK finds each whole call of its variant's two commonest alleles, and no other call."""
    places, found = read_by_plink(ped, folder)
    assert places == {name: site[:2] for name, site in sites.items()}
    assert found.keys() == calls.keys()
    for name, (_, _, ref, alt) in sites.items():
        bases = [ref, *alt.split(",")]
        whole = {
            key: sorted(bases[int(one)] for one in re.split("[/|]", call))
            for key, call in calls.items()
            if key[0] == name and "." not in call
        }
        copies = [base for pair in whole.values() for base in pair]
        kept = set(sorted(bases, key=copies.count, reverse=True)[:2])
        expected = {key: "/".join(pair) for key, pair in whole.items() if set(pair) <= kept}
        assert {k: v for k, v in found.items() if k[0] == name and v != "."} == expected


def varied_sites(
    seed: int, count: int, lines: int, ploidy: int = 2
) -> list[tuple[str, int, list[str], tuple[str, ...]]]:
    """CHROM, POS, alleles and calls, out of order. Some are phased, or lack some or all alleles."""
    chance = random.Random(seed)

    def call(alleles: int, separator: str) -> str:
        choices = [*map(str, range(alleles))] * 3 + ["."]
        return separator.join(chance.choices(choices, k=ploidy))

    sites = []
    for pos in chance.sample(range(1, 100 * count), count):
        alleles, separator = chance.choice(ALLELES), chance.choice("//|")
        calls = tuple(call(len(alleles), separator) for _ in range(lines))
        sites.append((chance.choice(["1", "2", "scaffold_7"]), pos, alleles, calls))
    return sites
