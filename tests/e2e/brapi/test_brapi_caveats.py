"""Missing rows are reported by every tool, and a call's caveats stay with its dataframes."""

import pytest
from brapi_fixtures import truncated, warned
from brapi_server import CALLS, MATRIX, Data, generated

BIG = {"studies": ["big"]}


def query(lab, handle, select="count(*)"):
    return lab.server.call("dataframe_query", sql=f"SELECT {select} FROM {handle['tableName']}")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("find_observations", BIG),
        ("build_phenotype_matrix", BIG),
        ("raw_get", {"path": "/observations", "params": {"studyDbId": "big"}}),
        ("raw_search", {"noun": "observations", "body": {"studyDbIds": ["big"]}}),
    ],
)
def test_a_third_of_the_stated_rows_is_not_called_whole(breeder, tool, arguments):
    lab = breeder(generated(1000), total="high")
    result = lab.call(tool, **arguments)
    assert result["truncated"] and truncated(result)
    assert warned(result, "1000 came of a reported 3000")
    counted = query(lab, result["dataframe"])
    assert counted["incomplete"] and warned(counted, "1000 came of a reported 3000")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *((f"find_{noun}", {}) for noun in ("studies", "germplasm", "variables", "images")),
        ("find_locations", {}),
        ("find_variants", {}),
        ("find_genotype_calls", {"variantSetDbId": "diploid"}),
        ("export_genotype_matrix", {"variantSetDbId": "diploid", "format": "vcf"}),
        ("germplasm_performance", {"germplasmDbId": "g1"}),
    ],
)
def test_every_list_that_ends_before_its_total_is_incomplete(breeder, tool, arguments):
    result = breeder(total="high", without=MATRIX).call(tool, **arguments)
    assert result["truncated"] and truncated(result) and warned(result, "came of a reported")


def test_a_record_whose_attributes_end_early_is_incomplete(breeder):
    lab = breeder()
    assert "incomplete" not in lab.call("get_germplasm", germplasmDbId="g1")
    lab.remote.quirks.total = "high"
    result = lab.call("get_germplasm", germplasmDbId="g1")
    assert result["incomplete"] and warned(result, "Attributes", "came of a reported")


@pytest.mark.parametrize(
    ("dimension", "warning"),
    [("variants", "3 came of a reported 9"), ("callsets", "4 came of a reported 12")],
)
def test_an_allele_matrix_that_ends_before_its_total_is_incomplete(breeder, dimension, warning):
    lab = breeder(without=CALLS, matrix_overstated=dimension)
    result = lab.call("export_genotype_matrix", variantSetDbId="diploid", format="matrix-json")
    assert (result["rowCount"], result["columnCount"], truncated(result)) == (4, 3, True)
    assert warned(result, warning) and warned(query(lab, result["dataframe"]), warning)


def test_the_first_page_of_a_raw_allele_matrix_is_not_called_whole(breeder):
    lab, diploid = breeder(page_cap=2), {"variantSetDbId": "diploid"}
    result = lab.call("raw_get", path="/allelematrix", params=diploid)
    assert truncated(result) and warned(result, "2 of a reported 3 variants")
    paged = lab.call("raw_get", path="/allelematrix", params=diploid | {"dimensionVariantPage": 0})
    assert not truncated(paged)


def test_a_total_that_is_too_low_is_only_a_warning(breeder):
    result = breeder(generated(20), total="low").call("find_observations", **BIG)
    assert not truncated(result) and warned(result, "totalCount is 7", "20 rows")


def test_a_warning_stays_with_a_whole_dataframe(breeder):
    lab = breeder(ignored=frozenset({"studies.germplasmDbId"}))
    result = lab.call("find_studies", extraFilters={"germplasmDbIds": ["g2"]}, loadLimit=1)
    counted = query(lab, result["dataframe"])
    assert warned(counted, "germplasmDbIds could not be verified") and "incomplete" not in counted


def test_a_cycle_stays_with_both_tables_of_a_pedigree(breeder):
    data = Data()
    data.add_pedigree({"a": ["b"], "b": ["a"]})
    lab = breeder(data)
    result = lab.call("walk_pedigree", germplasmDbIds=["a"], loadLimit=1)
    for key in ("nodesDataframe", "edgesDataframe"):
        assert warned(query(lab, result[key]), "its own ancestor")


def test_a_warning_about_one_trait_goes_only_with_its_column(breeder):
    def edit(_, row):
        return row | {"value": "lodged"} if row.get("observationDbId") == "o3" else row

    lab = breeder(generated(100), edit=edit)
    handle = lab.call("build_phenotype_matrix", **BIG)["dataframe"]
    assert warned(query(lab, handle, "avg(v3)"), "1 values of v3 are not numbers")
    assert query(lab, handle, "avg(v4)").get("warnings", []) == []


def test_a_fault_in_many_studies_is_one_warning(breeder):
    lab = breeder(generated(10), total="growing")
    result = lab.call("build_phenotype_matrix", studies=["big", *(f"s{n}" for n in range(40))])
    assert truncated(result) and warned(result, "Study s0, Study s1", "35 more", "0 came of")
    assert len(result["warnings"]) < 10
