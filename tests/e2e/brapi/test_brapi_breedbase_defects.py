"""Each reading tool gives the database's truth whichever of Breedbase's defects are present."""

from collections import defaultdict
from statistics import mean

import pytest
from breedbase import Defects, generated
from breedbase_fixtures import lasting_breedbase
from breeding_answers import (
    alleles,
    bases_called,
    found,
    matrix_cells,
    observed,
    parent_links,
    rows_in,
    vcf_calls,
    whole,
)

DB = generated(studies=2, lines=7, traits=2, plants=1, variants=25, images=12)
IN_FOLDER, IN_NO_FOLDER = DB.studies.values()
LINE, CHIP = DB.line("Line 6"), DB.variant_sets["1020p1"]
# A study apart, so that the others keep one mean for each line and trait.
TREATED = DB.add_study("treated", year="2025", location=DB.add_location("Dry field"))
TREATED_LINE = DB.add_germplasm("Treated line", DB.line("Line 0"), DB.line("Line 0"))
SEVERITY = DB.add_variable("severity", repeated=True)
for water, scores in {"dry": (0, 4), "wet": (1, 9)}.items():
    plot = DB.add_plot(TREATED, TREATED_LINE, treatments={"water": water})
    for day, score in enumerate(scores, 1):
        DB.observe(plot, SEVERITY, score, f"2025-06-0{day}T08:00:00")
QUESTIONS = []
SWITCHES = set(Defects.names())


class WatchedDefects(Defects):
    """Notes which switches the server looks at. No other can change its replies."""

    def __init__(self):
        self.read = set()
        super().__init__()

    def __getattribute__(self, name):
        if name in SWITCHES:
            self.read.add(name)
        return super().__getattribute__(name)


@pytest.fixture(scope="module")
def lab():
    with lasting_breedbase(DB, {"BRAPI_PAGE_SIZE": "5"}) as started:
        yield started


def question(ask):
    """`ask` gives a tool's answer, and the truth."""
    QUESTIONS.append(ask)
    return ask


def ids(records):
    return sorted(record.id for record in records)


def values(wanted):
    return {one.id: one.value for one in DB.observations.values() if wanted(one)}


def ancestry(line):
    links = {(parent.id, line.id) for parent, _ in line.parents()}
    return links.union(*(ancestry(parent) for parent, _ in line.parents()))


def descent(line):
    links = {(line.id, child.id) for child, _ in line.progeny}
    return links.union(*(descent(child) for child, _ in line.progeny))


def means(observations):
    cells = defaultdict(list)
    for one in observations:
        cells[one.unit.germplasm.id, one.variable.name].append(float(one.value))
    return pytest.approx({cell: mean(numbers) for cell, numbers in cells.items()})


def chip_calls():
    for variant in CHIP.variants.values():
        for line, genotype in zip(CHIP.lines, variant.genotypes, strict=True):
            yield variant, line, genotype


@question
def studies_of_a_location(lab):
    return found(lab, "studies", "studyDbId", locations=[IN_FOLDER.location.id]), [IN_FOLDER.id]


@question
def studies_of_a_trial(lab):
    return found(lab, "studies", "studyDbId", trials=[IN_FOLDER.folder.id]), [IN_FOLDER.id]


@question
def a_study(lab):
    result = whole(lab, "get_study", studyDbId=IN_NO_FOLDER.id)
    answer = (
        result["observationCount"],
        result["observationUnitCount"],
        result["program"]["programDbId"],
    )
    observations = values(lambda one: one.unit.study is IN_NO_FOLDER)
    return answer, (len(observations), len(IN_NO_FOLDER.units), IN_NO_FOLDER.program.id)


@question
def a_study_that_does_not_exist(lab):
    return lab.error("get_study", studyDbId="1")["data"]["reason"], "study_not_found"


@question
def lines_by_wildcard(lab):
    return found(lab, "germplasm", "germplasmDbId", names=["Li*6"]), [LINE.id]


@question
def lines_of_a_species(lab):
    answer = found(lab, "germplasm", "germplasmDbId", genus="Manihot", species="esculenta")
    return answer, ids(DB.germplasm.values())


@question
def a_line(lab):
    result = whole(lab, "get_germplasm", germplasmDbId=LINE.id)
    answer = [one["germplasmDbId"] for one in result["parents"]], result["studyCount"]
    return answer, ([LINE.mother.id, LINE.father.id], 2)


@question
def ancestors(lab):
    walk = whole(lab, "walk_pedigree", germplasmDbIds=[LINE.id], maxDepth=10)
    return parent_links(walk), ancestry(LINE)


@question
def the_whole_pedigree(lab):
    table = whole(lab, "walk_pedigree", germplasmDbIds=[LINE.id], whole=True)["dataframe"]
    rows = rows_in(lab, table, "line", "parent1", "parent2")
    links = {(parent, line) for line, *parents in rows for parent in parents if parent}
    return links, ancestry(LINE)


@question
def descendants(lab):
    root = DB.line("Line 0")
    walk = whole(
        lab, "walk_pedigree", germplasmDbIds=[root.id], direction="descendants", maxDepth=10
    )
    return parent_links(walk), descent(root)


@question
def variables_by_name(lab):
    answer = found(lab, "variables", "observationVariableDbId", variableNames=["trait 1"])
    return answer, [DB.variable("trait 1").id]


@question
def locations_of_a_country(lab):
    return found(lab, "locations", "locationDbId", countryCodes=["UGA"]), [IN_NO_FOLDER.location.id]


@question
def observations_of_a_line(lab):
    return observed(lab, germplasm=[LINE.id]), values(lambda one: one.unit.germplasm is LINE)


@question
def observations_of_a_trait_in_a_season(lab):
    trait = DB.variable("trait 1")
    expected = values(lambda one: one.variable is trait and one.unit.study is IN_FOLDER)
    assert "0" in expected.values()
    return observed(lab, variables=[trait.id], seasons=[IN_FOLDER.year]), expected


@question
def observations_of_plants_in_a_trial(lab):
    answer = observed(lab, trials=[IN_FOLDER.folder.id], observationLevels=["plant"])
    return answer, values(lambda one: one.unit.parent and one.unit.study is IN_FOLDER)


@question
def observations_of_two_days(lab):
    days = {"timestampFrom": "2023-07-11", "timestampTo": "2023-07-12"}
    answer = observed(lab, studies=[IN_FOLDER.id], **days)
    return answer, values(lambda one: one.collected[:10] in days.values())


@question
def the_phenotype_matrix(lab):
    expected = means(one for unit in IN_FOLDER.units for one in unit.observations)
    return matrix_cells(lab, studies=[IN_FOLDER.id]), expected


@question
def a_lines_performance(lab):
    rows = whole(lab, "germplasm_performance", germplasmDbId=LINE.id)["perVariable"]
    answer = {
        (LINE.id, DB.variables[row["observationVariableDbId"]].name): row["mean"] for row in rows
    }
    return answer, means(one for one in DB.observations.values() if one.unit.germplasm is LINE)


@question
def treatments_and_dates_kept_apart(lab):
    rows = whole(lab, "germplasm_performance", germplasmDbId=TREATED_LINE.id)["perVariable"]
    answer = {("dry" in row["treatment"], "06-01" in row["occasion"]): row["mean"] for row in rows}
    return answer, {(True, True): 0, (True, False): 4, (False, True): 1, (False, False): 9}


@question
def plots(lab):
    table = whole(lab, "load_plots", studies=[IN_NO_FOLDER.id], level="plot")["dataframe"]
    answer = rows_in(lab, table, "observationUnitDbId", "variable", "numericValue")
    scores = (one for unit in IN_NO_FOLDER.units if not unit.parent for one in unit.observations)
    return set(answer), {(one.unit.id, one.variable.name, float(one.value)) for one in scores}


@question
def images(lab):
    return found(lab, "images", "imageDbId"), ids(DB.images.values())


@question
def variants_in_a_region(lab):
    answer = found(lab, "variants", "variantDbId", referenceName="1", start=129, end=309)
    inside = (one for one in CHIP.variants.values() if one.chrom == "1" and 130 <= one.pos < 310)
    return answer, sorted(one.name for one in inside)


@question
def calls_of_a_line(lab):
    result = whole(lab, "find_genotype_calls", variantSetDbId=CHIP.id, germplasmDbIds=[LINE.id])
    return {row["variantDbId"]: bases_called(row) for row in result["results"]}, {
        variant.name: sorted(base for base in variant.bases(genotype) if base != ".")
        for variant, line, genotype in chip_calls()
        if line is LINE
    }


@question
def the_vcf(lab):
    text = whole(lab, "export_genotype_matrix", variantSetDbId=CHIP.id, format="vcf")["vcf"]
    return vcf_calls(text), {
        (variant.chrom, variant.pos, variant.ref, variant.alt, line.id): alleles(genotype)
        for variant, line, genotype in chip_calls()
    }


@question
def dosages(lab):
    table = whole(lab, "load_genotypes", variantSetDbId=CHIP.id)["calls"]
    return set(rows_in(lab, table, "variantDbId", "germplasmDbId", "dosage")), {
        (variant.name, line.id, None if "." in genotype else 2 - genotype.count("0"))
        for variant, line, genotype in chip_calls()
    }


@question
def a_raw_search(lab):
    result = lab.call("raw_search", noun="variants", body={"variantSetDbIds": [CHIP.id]})
    return sorted(row["variantDbId"] for row in result["result"]["data"]), sorted(CHIP.variants)


@pytest.mark.parametrize("ask", QUESTIONS)
def test_the_answer_is_true_with_all_defects_with_none_and_without_each(lab, ask):
    def check(defects, case):
        lists_other_routes = defects.no_allele_matrix != lab.remote.defects.no_allele_matrix
        lab.remote.defects = defects
        if lists_other_routes:
            lab.call("server_info", forceRefresh=True)
        answer, truth = ask(lab)
        assert answer and answer == truth, case

    check(watched := WatchedDefects(), "all defects")
    for switch in sorted(watched.read):
        check(Defects(**{switch: False}), f"without {switch}")
    check(Defects.none(), "no defects")
