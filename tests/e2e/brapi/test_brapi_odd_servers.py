"""Servers that misbehave in two ways at once, or in ways that brapi_server.py has no switch for."""

import pytest
from brapi_data import Builder
from brapi_fixtures import mentions
from brapi_server import envelope, generated, reply

BY_CALLS = frozenset({"allelematrix", "search/allelematrix"})


def markers(calls, variants=1):
    build = Builder("Maize")
    lines = [f"g{n}" for n in range(len(calls))]
    build.genotypes("set", lines, {f"m{n}": ("1", n, calls) for n in range(variants)})
    return build.data


def exported(lab, form, **more):
    return lab.call("export_genotype_matrix", variantSetDbId="set", format=form, **more)


def test_a_matrix_of_thousands_of_markers_is_stored(breeder):
    result = exported(breeder(markers(["0/1"] * 10, 2000)), "matrix-json")
    assert (result["rowCount"], result["columnCount"], result["truncated"]) == (10, 2000, False)


@pytest.mark.parametrize(
    ("calls", "genotypes", "doubt"),
    [
        (["0", "1", "2"], ["0/0", "0/1", "1/1"], "ploidy 2"),
        (["AA", "R", "GG", "--", "Fail"], ["0/0", "0/1", "1/1", ".", "."], "none of their"),
    ],
)
def test_no_code_becomes_an_allele_that_the_marker_lacks(breeder, calls, genotypes, doubt):
    result = exported(breeder(markers(calls), without=BY_CALLS), "vcf", dosageAllele="alt")
    fields = result["vcf"].splitlines()[-1].split("\t")
    assert (fields[4], fields[9:]) == ("G", genotypes) and mentions(result["warnings"], doubt)


def test_numbers_that_can_be_alleles_are_never_guessed_to_be_dosages(breeder):
    result = exported(breeder(markers(["0", "1"]), without=BY_CALLS), "vcf", ploidy=2)
    assert result["vcf"].endswith("GT\t0\t1\n") and mentions(result["warnings"], "not a dosage")


@pytest.mark.parametrize("failure", [reply(envelope(None, error="timeout")), reply("no", 400)])
def test_a_running_total_does_not_excuse_a_failed_page(breeder, failure):
    lab = breeder(generated(5000), total="so_far")
    lab.remote.fail("/observations", failure, page=2)
    found = lab.call("find_observations", studies=["big"])
    assert found["truncated"] and found["dataframe"]["rowCount"] == 4000


def test_a_capped_stored_search_with_a_running_total_is_read_whole(breeder):
    lab = breeder(generated(500), total="so_far", page_cap=100, polls=0)
    assert lab.call("find_observations", studies=["big", "small"])["totalCount"] == 505


def test_rows_without_ids_count_once_though_a_filter_is_ignored(breeder):
    lab = breeder(
        edit=lambda _, row: {key: value for key, value in row.items() if key != "observationDbId"},
        ignored=frozenset({"observations.observationVariableDbId"}),
        without=frozenset({"search/observations"}),
    )
    found = lab.call("find_observations", studies=["s1"], variables=["yield", "height"])
    assert found["totalCount"] == 7


def test_rows_that_share_an_id_across_studies_are_all_kept(breeder):
    def edit(noun, row):
        return row | {"observationDbId": row["observationVariableDbId"]} if "value" in row else row

    lab = breeder(edit=edit, without=frozenset({"search/observations"}))
    found = lab.call("find_observations", observationUnits=["u3", "u5"])
    assert sorted(row["value"] for row in found["results"]) == ["30", "60"]


def test_a_blank_id_widens_nothing(breeder):
    assert breeder().call("find_observations", studies=["s1"], germplasm=[""])["totalCount"] == 0


def test_a_season_that_rows_show_only_by_name_discards_none(breeder):
    lab = breeder(edit=lambda _, row: row | {"season": {"seasonName": "Summer"}})
    found = lab.call("find_observations", studies=["s2"], seasons=["2024"])
    assert (found["totalCount"], found["unverifiedFilters"]) == (2, ["seasonDbIds"])


def test_a_failed_look_up_leaves_the_filter_to_the_server(breeder):
    lab = breeder(broken=frozenset({"studies", "search/studies"}))
    found = lab.call("find_observations", trials=["t1"])
    assert (found["totalCount"], found["unverifiedFilters"]) == (10, ["trialDbIds"])


def test_a_pedigree_without_progeny_gives_way_to_the_route_that_has_them(breeder):
    lab = breeder()
    bare = envelope({"data": [{"germplasmDbId": "g4"}]}, {"totalCount": 1})
    lab.remote.fail("/search/pedigree", reply(bare), method="POST")
    walk = lab.call("walk_pedigree", germplasmDbIds=["g4"], direction="descendants")
    assert {node["germplasmDbId"] for node in walk["nodes"]} == {"g1", "g2", "g3", "g4"}


def test_a_token_that_is_echoed_in_json_is_blanked(breeder):
    lab = breeder(env={"BRAPI_LAB_BEARER_TOKEN": "abc/hunter2"})
    lab.remote.fail("/studies", (401, {}, b'{"bad": "abc\\/hunter2"}'))
    assert not mentions(lab.error("find_studies"), "hunter2")
