"""analyze_trial on tables as breeders have them: from BrAPI, and with what a fit cannot take."""

import pytest
from analyses import answer, near, warning_with
from brapi_data import Builder, table
from brapi_fixtures import QUICK
from harness import within_budget
from mixed_models import LAYOUT, plots_sql, simulate

COLUMNS = {name: name for name in LAYOUT}
PLOTS = simulate(1, lost=0)


def changed(**changes):
    """The plots, with each named column computed from the plot."""
    return [plot | {key: change(plot) for key, change in changes.items()} for plot in PLOTS]


def twice(**second):
    first = dict.fromkeys(second, "first")
    return [p | first for p in PLOTS] + [p | second | {"value": p["value"] + 1} for p in PLOTS]


def without(plots, *columns):
    return [{key: cell for key, cell in plot.items() if key not in columns} for plot in plots]


def arguments_for(plots):
    return {"sql": plots_sql(plots)} | {name: name for name in LAYOUT if name in plots[0]}


def fit(lab, plots, **more):
    return lab.call("analyze_trial", **arguments_for(plots) | more)


@pytest.mark.parametrize(
    ("plots", "words"),
    [
        (changed(value=lambda p: "lodged" if p["row"] == 2 else str(p["value"])), '"lodged"'),
        (changed(value=lambda p: 7), "never varies: every value is 7"),
        (changed(value=lambda p: 0.1 * int(p["environment"][1])), "never varies within"),
        (changed(value=lambda p: None), 'lacks a number in "value"'),
        (changed(value=lambda p: p["value"] * 1e200), "Rescale"),
        (changed(value=lambda p: int(p["genotype"][1:])), "no residual variation"),
        (changed(genotype=lambda p: "one"), "only one genotype"),
        (changed(genotype=lambda p: p["environment"]), "confounded with environment"),
        (PLOTS[:12], "no replication"),
        (
            twice(trait="height"),
            'Several traits would be in one fit: "trait" has "first", "height"',
        ),
        (twice(Trait_Name="height"), '"Trait_Name" has "first", "height"'),
        (twice(year="next"), "concat_ws(' ', environment, "),
        (twice(level="plant"), "several levels"),
        (twice(treatment="dry"), "Several treatments"),
        (changed(treatment=lambda p: "dry" if p["column"] == 1 else None), "Several treatments"),
        (twice(date="later"), "repeated scorings of one unit"),
        (without(changed(plotNumber=id) * 2, "row", "column"), '"plotNumber"'),
        (
            without(changed(plot=lambda p: p["row"] * 3 + p["column"]) * 2, "row", "column"),
            '"plot"',
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_data_cannot_support_is_refused_by_name(lab, plots, words):
    assert words in lab.fails("cannot_analyze", "analyze_trial", **arguments_for(plots))


@pytest.mark.parametrize(
    ("plots", "words"),
    [
        (without(twice(date="later"), "row", "column"), "several rows in one replicate"),
        (without(twice(date="later"), *LAYOUT[1:]), "repeated scorings"),
        (without(PLOTS * 2, "row", "column", "replicate", "block"), "rows look duplicated"),
        (changed(row=lambda p: 1, column=lambda p: p["genotype"][-1]), "row and column of another"),
        (
            changed(block=lambda p: p["block"] if p["row"] > 1 else None),
            "6 plots with a value were left out",
        ),
        (
            changed(value=lambda p: None if p["genotype"] == "G3" else p["value"]),
            'not listed: "G3"',
        ),
        (
            changed(genotype=lambda p: p["genotype"] + p["environment"]),
            "none is in two environments",
        ),
        (
            changed(block=lambda p: int(p["genotype"][1:]) // 4, replicate=lambda p: 1)[:24],
            "confounded with `block`",
        ),
        (changed(treatment=lambda p: p["replicate"]), "averaged over treatments"),
        (
            changed(replicate=lambda p: p["replicate"] if p["genotype"] < "G2" else "R0"),
            "not complete blocks",
        ),
        (changed(observationUnitDbId=lambda p: p["replicate"] + p["genotype"]), "as independent"),
        (changed(studyDbId=lambda p: p["column"]), "Different studies"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_may_mislead_is_reported(lab, plots, words):
    warning_with(fit(lab, plots), words)


def test_a_layout_that_the_call_did_not_name_is_pointed_out(lab):
    result = lab.call("analyze_trial", sql=plots_sql(PLOTS), replicate="replicate")
    assert result["model"] == "value ~ replicate + (1 | genotype)"
    warning_with(result, "not adjusted", "`environment`", "`block`", "`row`", "`column`")


@pytest.mark.parametrize("column", ["year", "Season", "site", "location_name"])
def test_years_or_sites_within_one_environment_are_refused(lab, column):
    plots = changed(**{column: lambda p: 2020 + int(p["genotype"][1:]) % 2})
    for given, advice in ((plots, "concat_ws"), (without(plots, "environment"), "environment=")):
        error = lab.fails("cannot_analyze", "analyze_trial", **arguments_for(given))
        assert f'"{column}" has "2020", "2021"' in error and advice in error


def test_trials_within_one_environment_are_pointed_out(lab):
    plots = changed(trial=lambda p: int(p["genotype"][1:]) % 2, site=lambda p: "north")
    warning_with(fit(lab, plots), '"trial" has "0", "1" within one environment', "concat_ws")
    result = fit(lab, changed(year=lambda p: p["environment"]))
    assert result["warnings"] == fit(lab, PLOTS)["warnings"]


def test_terms_that_the_layout_does_not_support_are_null_and_noted(lab):
    plots = changed(block=lambda p: p["replicate"], row=lambda p: None, column=lambda p: id(p))
    result = fit(lab, plots)
    assert result["variances"] == fit(lab, without(PLOTS, "block", "row", "column"))["variances"]
    assert [term for term, v in result["variances"].items() if v is None] == [
        "block",
        "row",
        "column",
    ]
    assert len(result["notes"]) == 3 and not result["warnings"]

    result = fit(lab, changed(block=lambda p: p["row"]))
    assert result["variances"]["row"] is None and "just as `block`" in result["notes"][0]


def test_an_environment_without_a_layout_keeps_its_plots(lab):
    bare = dict.fromkeys(("replicate", "block", "row", "column"))
    result = fit(lab, [plot | bare if plot["environment"] == "E1" else plot for plot in PLOTS])
    assert result["rows_dropped"] == 0 and None not in result["variances"].values()


def test_a_germplasm_is_one_line_however_its_name_is_spelt(lab):
    names = {"E0": {"G1": "Alias", "G2": None}, "E1": {}}
    plots = changed(
        germplasmDbId=lambda p: p["genotype"],
        germplasmName=lambda p: names[p["environment"]].get(p["genotype"], p["genotype"]),
    )
    result = fit(lab, plots, genotype="germplasmName")
    assert result["variances"] == near(fit(lab, PLOTS)["variances"], 1e-6)
    warning_with(result, 'were fitted under that one: "G1"')


def test_many_fits_stay_within_the_budget(lab):
    sql = """SELECT range // 20 AS trait, range % 10 AS genotype, hash(range) % 100 AS value,
        NULL AS block FROM range(4000)"""
    raw = lab.call_raw("analyze_trial", sql=sql, by="trait", block="block")
    within_budget(raw)
    result = raw["structuredContent"]
    shown = [
        (one["by"], one["heritability"], one["variances"]["residual"]) for one in result["fits"]
    ]
    rows = lab.rows_of(result["all_fits"], '"by", heritability, residual_variance')
    assert len(rows) == 200 and rows[: len(shown)] == shown


def test_equations_past_the_memory_limit_are_refused(open_lab):
    lab = open_lab(LABPORT_SQL_MEMORY_BYTES=str(64 << 20))
    sql = """SELECT hash(range) % 6000 AS genotype, range // 6 AS block, hash(-range) % 100 AS value
        FROM range(36000)"""
    error = lab.fails("analysis_too_large", "analyze_trial", sql=sql, block="block")
    assert "The equations of 36000 plots" in error


def test_two_calls_rank_the_wheat_of_a_brapi_server(breeder):
    expected, build = answer("trials/6-met-large-unbalanced"), Builder("wheat")
    for row in table("wheat-california/yield.tsv"):
        if ("studies", study := f"{row['loc']}_{row['year']}") not in build.made:
            build.study(study, location=row["loc"], year=int(row["year"]))
        build.plot(study, row["gen"], {"yield": row["yield"]}, rep=row["block"])
    client = breeder(build.data)
    client.call("load_plots", programs=["p1"], name="wheat")
    result = client.server.call("analyze_trial", sql="FROM wheat")
    best = sorted(expected["lines"], key=lambda line: -line["blue"])[:10]
    assert result["ranking"] == near(
        [{key: line[key] for key in result["ranking"][0]} for line in best], 1e-5
    )


def served(plots, **names):
    """The plots on a BrAPI server, with a second trait, a trait in words, and plants."""
    build = Builder("barley")
    build.variable("colour", scale={"dataType": "Text"})
    for line, name in names.items():
        build.line(line, germplasmName=name)
    for study in ("E0", "E1"):
        build.study(study, studyName="Both have this name")
    for plot in plots:
        place = {"positionCoordinateX": str(plot["column"]), "positionCoordinateXType": "GRID_COL"}
        place |= {"positionCoordinateY": str(plot["row"]), "positionCoordinateYType": "GRID_ROW"}
        dates = {"2024-05-01T00:00:00Z": "1", "2024-06-01T00:00:00Z": str(plot["row"])}
        values = {"colour": "green", "height": dates} | (
            {"yield": repr(plot["value"])} if plot["value"] else {}
        )
        build.plot(
            plot["environment"],
            plot["genotype"],
            values,
            position=place,
            rep=plot["replicate"],
            block=plot["block"],
        )
    return build.data


def test_the_table_of_plots_is_taken_as_it_is(breeder):
    plots = changed(value=lambda p: p["value"] if (p["row"], p["column"]) != (2, 2) else None)
    client = breeder(served(plots, G1="Twin", G2="Twin"))
    client.call("load_plots", studies=["E0", "E1"], name="p")
    lab = client.server
    assert 'by="variable"' in lab.fails("cannot_analyze", "analyze_trial", sql="FROM p")

    result = lab.call("analyze_trial", sql="FROM p", by="variable")
    colour, height, grain = result["fits"]
    assert "No plot has a number" in colour["refused"] and "repeated scorings" in height["refused"]
    plain = fit(lab, plots)
    assert (grain["model"], grain["variances"]) == (plain["model"], near(plain["variances"], 1e-6))
    warning_with(result, "germplasmDbId", '"Twin"', "kept apart")
    lines = client.query(result["genotypes"], "SELECT germplasmDbId AS id, blue FROM t")
    assert lines == near(
        client.query(plain["genotypes"], "SELECT genotype AS id, blue FROM t"), 1e-6
    )
    names = client.query(result["genotypes"], "SELECT genotype FROM t WHERE genotype LIKE 'Twin%'")
    assert names == [{"genotype": "Twin (G1)"}, {"genotype": "Twin (G2)"}]

    as_text = lab.call("analyze_trial", sql="FROM p WHERE variable = 'yield'", value="value")
    assert (as_text["variances"], as_text["rows_dropped"]) == (grain["variances"], 2)


def test_plain_means_point_to_the_analysis_where_it_is_offered(brapi_remote, start, brapi_drop_in):
    url = brapi_remote(served(PLOTS)).url
    for server, offered in (
        (start("serve", "--brapi", f"lab={url}", env=QUICK), True),
        (start("serve", "--brapi", f"lab={url}", "--tools", "brapi", env=QUICK), False),
        (brapi_drop_in(BRAPI_LAB_BASE_URL=url), False),
    ):
        server.call("brapi_connect", alias="lab")
        for result in (
            server.call("brapi_build_phenotype_matrix", alias="lab", studies=["E0"]),
            server.call("brapi_germplasm_performance", alias="lab", germplasmDbId="G1"),
        ):
            assert ("analyze_trial" in result["method"]) == offered
