"""Each reading tool agrees with what the recorded Breedbase's database held, read by SQL."""

import base64
import json
from collections import defaultdict
from statistics import mean

import pytest
from breedbase import recorded
from breedbase.images import file_content
from breedbase_fixtures import lasting_breedbase, recordings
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

IBADAN, NAMULONGE, BASES, DOSAGES = "1010", "1011", "1020p1", "1020p2"
TRAITS = {"5001": "fresh root yield", "5002": "rotten root count", "5004": "branch count"}


@pytest.fixture(scope="module")
def truth():
    return json.loads((recordings() / "truth.json").read_text())


@pytest.fixture(scope="module")
def lab():
    # Pages of three make every list take several.
    with lasting_breedbase(recorded(recordings()), {"BRAPI_PAGE_SIZE": "3"}) as started:
        yield started


def where(rows, **wanted):
    return [row for row in rows if wanted.items() <= row.items()]


def values_of(observations):
    return {row["observationDbId"]: row["value"] for row in observations}


@pytest.mark.parametrize("tool", ["connect", "server_info"])
def test_the_server_is_known_and_counted(lab, truth, tool):
    result = lab.call(tool)
    assert (result["dialect"]["id"], result["auth"]["mode"]) == ("breedbase", "sgn")
    counts = result["content"]["studyCount"], result["content"]["germplasmCount"]
    assert counts == (len(truth["studies"]), len(truth["germplasm"]))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, [IBADAN, NAMULONGE]),
        ({"locations": ["901"]}, [IBADAN]),
        ({"locations": ["902"], "programs": ["1000"]}, [NAMULONGE]),
        ({"trials": ["1001"]}, [IBADAN]),
        ({"trials": ["1000"]}, [NAMULONGE]),  # The trial that this study shows is its program.
        ({"programs": ["145"]}, []),
        ({"seasons": ["2024"]}, [NAMULONGE]),
        ({"studyNames": ["ayt_ibadan"]}, [IBADAN]),
        ({"crop": "Cassava"}, [IBADAN, NAMULONGE]),
    ],
)
def test_studies(lab, filters, expected):
    assert found(lab, "studies", "studyDbId", **filters) == expected


@pytest.mark.parametrize(("study", "units"), [(IBADAN, 12), (NAMULONGE, 16)])
def test_one_study(lab, truth, study, units):
    result = whole(lab, "get_study", studyDbId=study)
    (row,) = where(truth["studies"], studyDbId=study)
    observations = where(truth["observations"], studyDbId=study)
    assert result["study"]["studyName"] == row["name"]
    assert result["location"]["locationDbId"] == row["locationDbId"]
    assert result.get("trial", {}).get("trialDbId") == row["folder"]
    assert result["program"]["programName"] == "Demo programme"
    assert (result["observationUnitCount"], result["observationCount"]) == (
        units,
        len(observations),
    )
    assert result["variableCount"] == len({one["observationVariableDbId"] for one in observations})
    assert result["warnings"] == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "123456"),
        ({"names": ["TMS2", "tms5"]}, "25"),
        ({"names": ["TMS*"]}, "123456"),
        ({"names": ["*4"]}, "4"),
        ({"names": ["TMS_"]}, ""),
        ({"germplasmDbIds": ["2001", "2006"]}, "16"),
        ({"accessionNumbers": ["ACC1"]}, "1"),
        ({"synonyms": ["Synonym1"]}, "1"),
        ({"synonyms": ["Synonym"]}, ""),
        ({"species": "esculenta"}, "123456"),
        ({"genus": "Manihot", "species": "Manihot esculenta"}, "123456"),
        ({"species": "mays"}, ""),
        ({"text": "ms3"}, "3"),
        ({"extraFilters": {"studyDbIds": [IBADAN]}}, "123"),
    ],
)
def test_germplasm(lab, filters, expected):
    assert found(lab, "germplasm", "germplasmName", **filters) == [f"TMS{n}" for n in expected]


def test_each_line(lab, truth):
    for line in truth["germplasm"]:
        key = line["germplasmDbId"]
        result = whole(lab, "get_germplasm", germplasmDbId=key)
        parents = {one["parentType"]: one["germplasmDbId"] for one in result["parents"]}
        children = [one for one in truth["germplasm"] if key in (one["mother"], one["father"])]
        studies = {one["studyDbId"] for one in where(truth["observations"], germplasmDbId=key)}
        assert result["germplasm"]["germplasmName"] == line["name"]
        assert (parents.get("FEMALE"), parents.get("MALE")) == (line["mother"], line["father"])
        assert result["directDescendantCount"] == len(children)
        assert result["studyCount"] == len(studies)


@pytest.mark.parametrize("entity", ["study", "germplasm"])
@pytest.mark.parametrize("key", ["99", "TMS1"])
def test_a_record_that_does_not_exist(lab, entity, key):
    lab.fails(f"{entity}_not_found", f"get_{entity}", **{f"{entity}DbId": key})


@pytest.mark.parametrize(("root", "direction"), [("2006", "ancestors"), ("2002", "descendants")])
def test_the_pedigree(lab, truth, root, direction):
    walk = whole(lab, "walk_pedigree", germplasmDbIds=[root], direction=direction, maxDepth=5)
    links = {
        (line[role], line["germplasmDbId"])
        for line in truth["germplasm"]
        for role in ("mother", "father")
        if line[role] and (direction == "ancestors" or line[role] != "2001")
    }
    assert parent_links(walk) == links


def test_the_whole_pedigree(lab, truth):
    table = whole(lab, "walk_pedigree", germplasmDbIds=["2006"], whole=True)["dataframe"]
    assert rows_in(lab, table, "line", "parent1", "parent2") == [
        (line["germplasmDbId"], line["mother"], line["father"]) for line in truth["germplasm"]
    ]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["5001", "5002", "5003", "5004"]),
        ({"studies": [IBADAN]}, ["5001", "5002"]),
        ({"variables": ["5003", "5004"]}, ["5003", "5004"]),
        ({"variableNames": ["branch count"]}, ["5004"]),
        ({"variablePUIs": ["CO_334:0005002"]}, ["5002"]),
    ],
)
def test_variables(lab, filters, expected):
    assert found(lab, "variables", "observationVariableDbId", **filters) == expected


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, ["901", "902"]),
        ({"locationNames": ["Ibadan"]}, ["901"]),
        ({"countryCodes": ["UGA"]}, ["902"]),
        ({"bbox": {"minLat": 5, "maxLat": 10, "minLon": 0, "maxLon": 10}}, ["901"]),
    ],
)
def test_locations(lab, filters, expected):
    assert found(lab, "locations", "locationDbId", **filters) == expected


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({}, {}),
        ({"studies": [IBADAN]}, {"studyDbId": IBADAN}),
        ({"germplasm": ["2003"]}, {"germplasmDbId": "2003"}),
        ({"variables": ["5002"]}, {"observationVariableDbId": "5002"}),
        ({"observationUnits": ["101010"]}, {"observationUnitDbId": "101010"}),
        ({"observations": ["8002"]}, {"observationDbId": "8002"}),
        ({"seasons": ["2024"]}, {"studyDbId": NAMULONGE}),
        ({"trials": ["1001"]}, {"studyDbId": IBADAN}),
        ({"trials": ["1000"]}, {"studyDbId": NAMULONGE}),
        ({"programs": ["1000"]}, {}),
        ({"observationLevels": ["plant"]}, {"observationVariableDbId": "5004"}),
    ],
)
def test_observations(lab, truth, filters, wanted):
    assert observed(lab, **filters) == values_of(where(truth["observations"], **wanted))


@pytest.mark.parametrize(
    ("start", "end"),
    [("2023-07-11", "2023-07-12"), ("2023-07-11T00:00:00Z", "2023-07-12T23:59:59Z")],
)
def test_observations_of_two_days(lab, truth, start, end):
    rows = [row for row in truth["observations"] if "2023-07-11" < row["collected"] < "2023-07-13"]
    assert observed(lab, timestampFrom=start, timestampTo=end) == values_of(rows)


def means_of(observations):
    cells = defaultdict(list)
    for row in observations:
        cell = row["germplasmDbId"], TRAITS[row["observationVariableDbId"]]
        cells[cell].append(float(row["value"]))
    return {cell: mean(values) for cell, values in cells.items()}


@pytest.mark.parametrize("study", [IBADAN, NAMULONGE])
def test_the_phenotype_matrix(lab, truth, study):
    expected = means_of(where(truth["observations"], studyDbId=study))
    assert matrix_cells(lab, studies=[study]) == pytest.approx(expected)


@pytest.mark.parametrize("line", ["2001", "2002", "2003"])
def test_a_lines_performance(lab, truth, line):
    observations = where(truth["observations"], germplasmDbId=line)
    rows = whole(lab, "germplasm_performance", germplasmDbId=line)["perVariable"]
    means = {(line, TRAITS[row["observationVariableDbId"]]): row["mean"] for row in rows}
    assert means == pytest.approx(means_of(observations))
    assert sum(row["n"] for row in rows) == len(observations)


def test_plots_with_their_layout(lab, truth):
    table = whole(lab, "load_plots", programs=["1000"])["dataframe"]
    units = {unit["observationUnitDbId"]: unit for unit in truth["units"]}
    expected = []
    for row in truth["observations"]:
        unit = units[row["observationUnitDbId"]]
        ids = [row[key] for key in ("observationUnitDbId", "studyDbId", "germplasmDbId")]
        layout = [unit[key] for key in ("level", "replicate", "block", "row", "column")]
        trait = TRAITS[row["observationVariableDbId"]]
        expected.append([*ids, *layout, "check" if unit["check"] else "test", trait, row["value"]])
    rows = rows_in(
        lab,
        table,
        *("observationUnitDbId", "studyDbId", "germplasmDbId", "level", "replicate", "block"),
        *("plot_row", "plot_column", "entry_type", "variable", "value"),
    )
    scored = [[cell and str(cell) for cell in row] for row in rows if row[-1] is not None]
    assert sorted(scored, key=str) == sorted(expected, key=str)


def test_images(lab, truth):
    ids = found(lab, "images", "imageDbId")
    assert len(ids) == truth["imageCount"]
    assert found(lab, "images", "imageDbId", studies=[IBADAN]) == ids
    assert found(lab, "images", "imageDbId", studies=[NAMULONGE]) == []
    blocks = lab.call_raw("get_image", imageDbIds=[ids[-1]])["content"]
    (image,) = (block for block in blocks if block["type"] == "image")
    assert base64.b64decode(image["data"]) == file_content(lab.remote.db.images[ids[-1]])


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({}, {}),
        ({"variantSets": [BASES]}, {"variantSetDbId": BASES}),
        ({"variants": ["S1_1030"]}, {"variantDbId": "S1_1030"}),
        ({"referenceName": "2"}, {"chrom": "2"}),
        ({"referenceName": "1", "start": 999, "end": 1000}, {"pos": 1000}),
    ],
)
def test_variants(lab, truth, filters, wanted):
    expected = sorted(row["variantDbId"] for row in where(truth["markers"], **wanted))
    assert found(lab, "variants", "variantDbId", **filters) == expected


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({}, {}),
        ({"germplasmDbIds": ["2002"]}, {"callSetDbId": "2002"}),
        ({"variantDbIds": ["S1_1020"]}, {"variantDbId": "S1_1020"}),
    ],
)
def test_calls(lab, truth, filters, wanted):
    rows = whole(lab, "find_genotype_calls", variantSetDbId=BASES, **filters)["results"]
    assert {(row["variantDbId"], row["callSetDbId"]): bases_called(row) for row in rows} == {
        (row["variantDbId"], row["callSetDbId"]): bases_called(
            {"genotype": {"values": [row["NT"]]}}
        )
        for row in where(truth["genotypes"], variantSetDbId=BASES, **wanted)
    }


def test_the_vcf(lab, truth):
    sites = {row["variantDbId"]: row for row in truth["markers"]}
    text = whole(lab, "export_genotype_matrix", variantSetDbId=BASES, format="vcf")["vcf"]
    assert vcf_calls(text) == {
        (
            *(sites[row["variantDbId"]][key] for key in ("chrom", "pos", "ref", "alt")),
            row["callSetDbId"],
        ): alleles(row["GT"])
        for row in where(truth["genotypes"], variantSetDbId=BASES)
    }


def alternate_count(row):
    if row["GT"] is None:
        return float(row["DS"])
    called = alleles(row["GT"])
    return None if "." in called else sum(allele != "0" for allele in called)


@pytest.mark.parametrize("variant_set", [BASES, DOSAGES])
def test_loaded_genotypes(lab, truth, variant_set):
    result = whole(lab, "load_genotypes", variantSetDbId=variant_set)
    rows = rows_in(lab, result["calls"], "variantDbId", "germplasmDbId", "dosage")
    assert {(variant, line): dosage for variant, line, dosage in rows} == {
        (row["variantDbId"], row["callSetDbId"]): alternate_count(row)
        for row in where(truth["genotypes"], variantSetDbId=variant_set)
    }


def test_raw_requests(lab, truth):
    units = lab.call("raw_get", path="/observationunits", params={"studyDbId": NAMULONGE})
    assert units["metadata"]["pagination"]["totalCount"] == 16
    studies = lab.call("raw_search", noun="studies", body={"locationDbIds": ["901"]})
    assert [row["studyDbId"] for row in studies["result"]["data"]] == [IBADAN]
    body = {"observationUnitDbIds": ["101010"], "includeObservations": True}
    (unit,) = lab.call("raw_search", noun="observationunits", body=body)["result"]["data"]
    expected = where(truth["observations"], observationUnitDbId="101010")
    assert values_of(unit["observations"]) == values_of(expected)


def test_a_federated_search(lab, truth):
    query = {"entity": "observations", "filters": {"germplasm": ["2003"], "variables": ["5002"]}}
    result = lab.server.call("brapi_federated_find", aliases=["lab"], query=query)
    expected = where(truth["observations"], germplasmDbId="2003", observationVariableDbId="5002")
    assert result["complete"]
    assert values_of(row["sources"][0]["record"] for row in result["results"]) == values_of(
        expected
    )
