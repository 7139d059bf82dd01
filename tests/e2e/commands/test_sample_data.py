"""What --demo holds for the analyses."""

import pytest


@pytest.fixture
def demo(start):
    return start("serve", "--demo")


def rows(server, sql):
    return [tuple(row.values()) for row in server.call("dataframe_query", sql=sql)["rows"]]


def test_the_rye_series_is_an_unbalanced_design_in_rows_and_columns(demo):
    result = demo.call("brapi_load_plots", trials=["rye-series"], variables=["yield"], name="p")
    assert not result.get("incomplete")
    assert rows(
        demo,
        """SELECT DISTINCT count(DISTINCT germplasmDbId)::INT, count(DISTINCT block)::INT,
             count(DISTINCT (plot_row, plot_column))::INT, count(*)::INT
           FROM p GROUP BY study""",
    ) == [(48, 16, 96, 96)]
    assert rows(
        demo,
        """SELECT studies, count(*)::INT FROM (
             SELECT count(DISTINCT study)::INT AS studies FROM p GROUP BY germplasmDbId)
           GROUP BY ALL ORDER BY ALL""",
    ) == [(3, 32), (6, 32)]
    slip = "SELECT studyDbId, plot_row::INT, plot_column::INT FROM p WHERE numericValue > 9"
    assert rows(demo, slip) == [("hill-2024", 3, 7)]


def test_the_markers_obey_the_pedigree(demo):
    result = demo.call("brapi_load_genotypes", variantSetDbId="rye-markers")
    assert result["warnings"] == [] and result["calls"]["rowCount"] == 80 * 210
    families = rows(
        demo,
        f"""SELECT avg((dosage = 1)::INT) FROM {result["calls"]["tableName"]}
            GROUP BY (germplasmDbId[2:]::INT - 1) // 10 ORDER BY min(germplasmDbId)""",
    )
    walk = demo.call("brapi_walk_pedigree", germplasmDbIds=["R80"], maxDepth=1)
    assert {edge["from"] for edge in walk["edges"]} == {"RB7"}
    assert len(families) == 8 and min(families) == families[-1]  # The selfed family.


def test_the_two_programs_do_not_mix(demo):
    for filters, count in [
        ({"studyDbIds": ["north"]}, 16),
        ({"programDbIds": ["synthetic"]}, 16),
        ({"studyDbIds": ["hill-2023"]}, 48),
        ({"trialDbIds": ["rye-series"]}, 96),
    ]:
        assert demo.call("brapi_find_germplasm", extraFilters=filters)["totalCount"] == count, (
            filters
        )


def test_an_operator_s_own_patients_are_kept(start, tmp_path):
    (tmp_path / "own.csv").write_text("id\na\n")
    for flags, count in [((), 240), (("--catalogue", f"patients={tmp_path}/own.csv"), 1)]:
        server = start("serve", "--demo", *flags)
        assert rows(server, "SELECT count(*)::INT FROM patients") == [(count,)]
