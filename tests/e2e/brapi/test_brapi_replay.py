"""The responses of two real servers. Most of Breedbase's are one page of a longer list."""

import pytest
from brapi_data import recordings, table
from brapi_fixtures import UNVERIFIED, truncated, warned
from brapi_server import NOUNS


def result_of(recorded, path):
    found = (one for one in recorded if one["method"] == "GET" and one["path"] == path)
    return next(found)["response"]["result"]


@pytest.fixture
def breedbase(breeder):
    parts = ("core", "germplasm", "phenotyping", "genotyping")
    recorded = recordings(*(f"breedbase/{part}.json" for part in parts))
    # It lists /pedigree, of which there is no recording.
    info = result_of(recorded, "/serverinfo")
    info["calls"] = [call for call in info["calls"] if call["service"] != "pedigree"]
    return breeder(recorded)


@pytest.fixture
def divbrowse(breeder):
    # Of the two first pages of the matrix, the larger is served.
    recorded = recordings("divbrowse/responses.json")
    return breeder([one for one in recorded if "CallSetPageSize=3" not in one["path"]])


def recorded_result(lab, path):
    return result_of(lab.remote.recordings, path)


def test_breedbase_is_recognised(breedbase):
    overview = breedbase.call("connect")
    assert (overview["dialect"]["id"], overview["content"]["crops"]) == ("breedbase", ["Cassava"])
    listed = {call["service"] for call in recorded_result(breedbase, "/serverinfo")["calls"]}
    assert set(overview["capabilities"]["supported"]) == listed


@pytest.mark.parametrize(
    ("noun", "path"),
    [
        ("studies", "/studies/?pageSize=3"),
        ("locations", "/locations?pageSize=3"),
        ("germplasm", "/germplasm?pageSize=3"),
        ("observations", "/observations?pageSize=2"),
        ("variables", "/variables?pageSize=2"),
    ],
)
def test_breedbase_lists_are_read_and_the_shortfall_reported(breedbase, noun, path):
    key, rows = NOUNS[noun][0], recorded_result(breedbase, path)["data"]
    result = breedbase.call(f"find_{noun}", loadLimit=1)
    assert breedbase.column(result, key) == sorted(str(row[key]) for row in rows)
    assert result["warnings"]


def test_breedbase_records(breedbase):
    study = breedbase.call("get_study", studyDbId="139")
    assert study["study"]["studyName"] == recorded_result(breedbase, "/studies/139")["studyName"]
    assert study["location"]["locationDbId"] == "23"
    line = breedbase.call("get_germplasm", germplasmDbId="41281")["germplasm"]
    assert line["germplasmName"] == recorded_result(breedbase, "/germplasm/41281")["germplasmName"]


def test_breedbase_phenotypes(breedbase):
    rows = recorded_result(breedbase, "/observations?pageSize=2")["data"]
    found = breedbase.call("find_observations", studies=["139"])
    assert found["distributions"]["season"] == {rows[0]["season"]["season"]: len(rows)}
    matrix = breedbase.call("build_phenotype_matrix", studies=["139"])
    (line,) = breedbase.query(matrix["dataframe"])
    for row in rows:
        assert line[f"v_{row['observationVariableDbId']}"] == float(row["value"])
    assert matrix["warnings"]


@pytest.mark.parametrize(
    ("root", "direction", "path", "key"),
    [("38876", "ancestors", "pedigree", "parents"), ("38843", "descendants", "progeny", "progeny")],
)
def test_breedbase_pedigrees(breedbase, root, direction, path, key):
    relatives = recorded_result(breedbase, f"/germplasm/{root}/{path}")[key]
    result = breedbase.call("walk_pedigree", germplasmDbIds=[root], direction=direction, maxDepth=1)
    assert {edge["from"] for edge in result["edges"]} == {one["germplasmDbId"] for one in relatives}


def only_row(lab, result):
    (row,) = lab.query(result["dataframe"])
    return {variant: row[column] for column, variant in result["variantColumnLegend"].items()}


def test_breedbase_dosages(breedbase):
    calls = recorded_result(breedbase, "/search/calls/{id}")["data"]
    found = breedbase.call("find_genotype_calls", callSetDbIds=["38878"])
    assert breedbase.column(found, "variantDbId") == sorted(one["variantDbId"] for one in calls)
    matrix = breedbase.call("export_genotype_matrix", variantSetDbId="140p1", format="matrix-json")
    dosages = {variant: float(value) for variant, value in only_row(breedbase, matrix).items()}
    assert dosages == {one["variantDbId"]: float(one["genotype"]["values"]) for one in calls}
    assert matrix["warnings"]


def variants_of(divbrowse):
    paths = [f"/variants?pageSize=100{page}" for page in ("", "&page=1", "&page=2")]
    return [row for path in paths for row in recorded_result(divbrowse, path)["data"]]


def test_divbrowse_connects_though_it_offers_little(divbrowse):
    overview = divbrowse.call("connect")
    assert (overview["server"]["name"], overview["content"]["crops"]) == ("DivBrowse", ["barley"])
    assert "studies" in overview["capabilities"]["notableGaps"]
    assert "studyCount" not in overview["content"]


def test_divbrowse_variants_come_once_though_the_last_page_repeats(divbrowse):
    result = divbrowse.call("find_variants")
    expected = sorted(row["variantDbId"] for row in variants_of(divbrowse))
    assert divbrowse.column(result, "variantDbId") == expected
    assert (result["totalCount"], truncated(result)) == (223, False)


def test_divbrowse_regions_are_cut_here(divbrowse):
    inside = [row["variantDbId"] for row in variants_of(divbrowse) if 2000 < row["start"] < 9050]
    result = divbrowse.call("find_variants", start=2000, end=9050)
    assert divbrowse.column(result, "variantDbId") == sorted(inside) != []
    result = divbrowse.call("find_variants", referenceName="1", start=2000, end=9050)
    on_first = sorted(one for one in inside if one.startswith("1:"))
    found = divbrowse.column(result, "variantDbId")
    assert (
        found == on_first or found == sorted(inside) and warned(result, "referenceName", UNVERIFIED)
    )


def test_divbrowse_rows_beside_an_error_are_no_answer(divbrowse):
    message = divbrowse.fails("upstream_error_status", "find_variants", variants=["bad"])
    assert "chromosome:position" in message


def test_divbrowse_calls_are_those_of_the_file_though_transposed(divbrowse):
    """Only the first 20 markers were recorded for every line."""
    result = divbrowse.call("export_genotype_matrix", variantSetDbId="all", format="matrix-json")
    rows = {row["callSetDbId"]: row for row in divbrowse.query(result["dataframe"])}
    columns = {variant: column for column, variant in result["variantColumnLegend"].items()}
    letters = {"0/0": "A", "1/1": "B"} | dict.fromkeys([None, ".", "./.", "-1/-1"], "NA")
    markers = table("steptoe-morex/markers.tsv")[:20]
    for variant, marker in zip(variants_of(divbrowse), markers, strict=False):
        found = {line: letters[row[columns[variant["variantDbId"]]]] for line, row in rows.items()}
        assert found == {line: marker[line] for line in rows}
    assert len(rows) == 150 and truncated(result)
