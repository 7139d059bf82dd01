"""Levels, repeated scorings, treatments and scales in matrices and in a line's performance."""

import statistics
from collections import defaultdict

import pytest
from brapi_data import Builder, crop_data, plots_of, table
from brapi_fixtures import mentions, truncated, warned
from brapi_server import SEARCHES, html
from breedbase import Defects, generated
from pytest import approx

ROUTES = {"observations": {}, "units": {"without": SEARCHES | {"observations"}}}
JUNE = [f"2024-06-{day:02}T09:00:00Z" for day in (1, 15, 29)]


@pytest.fixture
def build():
    builder = Builder("Maize")
    builder.study("s")
    return builder


def matrix(lab, studies=("s",), **arguments):
    """The result, and each line's cells by the names that the legend gives."""
    result = lab.call("build_phenotype_matrix", studies=studies, **arguments)
    legend = result["variableLegend"].items()
    return result, {
        row["germplasmDbId"]: {name: (row[key], int(row[f"{key}_n"])) for key, name in legend}
        for row in lab.query(result["dataframe"])
    }


def long(lab, columns, studies=("s",)):
    result = lab.call("build_phenotype_matrix", studies=studies, shape="long")
    rows = lab.query(result["dataframe"], f"SELECT {columns} FROM t")
    return [tuple(row.values()) for row in rows]


def performance(lab, line, *keys):
    rows = lab.call("germplasm_performance", germplasmDbId=line)["perVariable"]
    return [tuple(row.get(key) for key in keys) for row in rows]


@pytest.mark.parametrize("route", ROUTES)
def test_plants_are_not_averaged_with_their_plot(breeder, build, route):
    for _ in range(4):
        build.plot("s", "A", {"yield": "1.5", "height": "90"}, "plant")
    build.plot("s", "A", {"yield": "30"})
    lab = breeder(build.data, **ROUTES[route])
    for aggregate in ("mean", "median", "first"):
        result, rows = matrix(lab, aggregate=aggregate)
        assert rows == {"A": {"yield": (30, 1), "height": (90, 4)}}
        assert warned(result, "yield", "4 observations at the plant level were left out")
    assert long(lab, "DISTINCT observationVariableDbId, level, numericValue") == [
        ("height", "plant", 90),
        ("yield", "plot", 30),
    ]
    assert performance(lab, "A", "level", "n", "mean") == [("plot", 1, 30), ("plant", 4, 90)]
    plants = matrix(lab, extraFilters={"observationLevels": ["plant"]})[1]
    assert plants["A"]["yield"] == (1.5, 4)


@pytest.mark.parametrize("route", ROUTES)
def test_repeated_scorings_are_columns_and_rows_of_their_own(breeder, build, route):
    for harvest in JUNE[:2]:
        build.plot("s", "A", {"rust": dict(zip(JUNE, "129", strict=True)), "yield": {harvest: "5"}})
    build.plot("s", "B", {"rust": dict(zip(JUNE, "24", strict=False)), "yield": {JUNE[2]: "7"}})
    lab = breeder(build.data, **ROUTES[route])
    result, rows = matrix(lab)
    names = [*(f"rust ({time[:10]})" for time in JUNE), "yield"]
    assert [rows["A"][name] for name in names] == [(1, 2), (2, 2), (9, 2), (5, 2)]
    assert [rows["B"][name] for name in names] == [(2, 1), (4, 1), (None, 0), (7, 1)]
    assert result["dataframe"]["columns"][2:4] == ["rust_2024_06_01", "rust_2024_06_01_n"]
    assert performance(lab, "A", "occasion", "n", "mean") == [
        ("2024-06-01", 2, 1),
        ("2024-06-15", 2, 2),
        ("2024-06-29", 2, 9),
        (None, 2, 5),
    ]
    rows = long(lab, "germplasmDbId, occasion, replicateIndex::INT")
    assert [row[2] for row in rows if row[0] == "B"] == [1, 1, 1]


@pytest.mark.parametrize("route", ROUTES)
def test_treatments_are_not_replicates(breeder, build, route):
    for water, value in (("irrigated", "8"), ("irrigated", "10"), ("drought", "2")):
        build.plot("s", "A", {"yield": value}, treatments={"water": water})
    lab = breeder(build.data, **ROUTES[route])
    cells = {"yield (water: drought)": (2, 1), "yield (water: irrigated)": (9, 2)}
    assert matrix(lab)[1] == {"A": cells}
    assert performance(lab, "A", "treatment", "mean") == [
        ("water: drought", 2),
        ("water: irrigated", 9),
    ]
    assert long(lab, "treatment, replicateIndex::INT")[:2] == [
        ("water: drought", 1),
        ("water: irrigated", 1),
    ]


def test_scales_are_heeded(breeder, build):
    names = {"1": "white", "2": "yellow", "3": "purple"}
    colours = {"categories": [{"value": code, "label": name} for code, name in names.items()]}
    build.variable("colour", scale={"dataType": "Nominal", "validValues": colours})
    build.variable("cover", scale={"validValues": {"minimumValue": "0", "maximumValue": "100"}})
    for colour, cover in (("1", "-9"), ("3", "40"), ("Purple", "60")):
        build.plot("s", "A", {"colour": colour, "cover": cover})
    for colour in "13":
        build.plot("s", "B", {"colour": colour})
    lab = breeder(build.data)
    for aggregate, colour, cover in (("mean", "3", 50), ("median", "3", 50), ("first", "1", 40)):
        result, rows = matrix(lab, aggregate=aggregate)
        assert rows["A"] == {"colour": (colour, 3), "cover": (cover, 2)}
        assert warned(result, "1 values of cover are off its scale", "-9")
        assert warned(result, "For 1 lines", "commonest") == (aggregate != "first")
    assert performance(lab, "A", "mean", "mode", "valueCounts", "offScaleCount") == [
        (None, "3", {"1": 1, "3": 2}, None),
        (50, None, None, 1),
    ]
    assert {value for value, number in long(lab, "value, numericValue") if number} == {"40", "60"}


@pytest.mark.parametrize(
    ("path", "words"), [("/variables", "scales"), ("/observationunits", "levels")]
)
def test_a_failed_look_up_says_what_the_figures_may_mix(breeder, path, words):
    lab = breeder(without=SEARCHES)
    lab.remote.fail(path, html(500, "Server Error"))
    result, rows = matrix(lab, ["s1"])
    assert rows["g1"]["Grain yield"] == (30, 3) and warned(result, words, "unknown", "500")


def test_the_replicate_is_the_units_own(breeder, build):
    for line, code in (("A", 3), ("A", 1), ("B", 2), ("B", 10)):
        build.plot("s", line, {"yield": str(code)}, rep=code)
    pairs = long(breeder(build.data), "replicateIndex::INT, numericValue")
    assert pairs == [(1, 1), (2, 2), (3, 3), (10, 10)]


def test_the_replicates_of_a_wheat_trial_are_those_of_the_file(breeder, build):
    rows = [x for x in table("wheat-california/yield.tsv") if x["year"] == "2013"][:150]
    for row in rows:
        build.plot("s", row["gen"], {"yield": row["yield"]}, rep=row["block"])
    found = long(breeder(build.data), "substr(observationUnitDbId, 2)::INT, replicateIndex::INT")
    assert [index for _, index in found] == [int(row["block"][1:]) for row in rows]


@pytest.mark.parametrize("route", ROUTES)
def test_a_line_whose_plots_all_died_is_a_row_of_nulls(breeder, build, route):
    build.plot("s", "A", {"yield": "5"})
    build.plot("s", "dead", {})
    lab = breeder(build.data, **ROUTES[route])
    result, rows = matrix(lab)
    assert rows == {"A": {"yield": (5, 1)}, "dead": {"yield": (None, 0)}}
    assert (result["germplasmCount"], result["observationCount"]) == (2, 1)
    assert long(lab, "germplasmName, value") == [("A", "5"), ("dead", None)]
    assert list(matrix(lab, germplasm=["A"])[1]) == ["A"]


def test_a_variable_keeps_its_column_from_the_count_of_another(breeder, build):
    build.plot("s", "A", {"grain": "5", "grain_n": "7"})
    lab = breeder(build.data)
    (row,) = lab.query(lab.call("build_phenotype_matrix", studies=["s"])["dataframe"])
    assert (row["grain"], row["grain_n"]) == (5, 7)


def test_means_of_lines_from_different_studies_are_no_ranking(breeder, build):
    build.study("rich")
    for study, line in (("s", "A"), ("s", "B"), ("rich", "A"), ("rich", "B"), ("rich", "C")):
        build.plot(study, line, {"yield": "5"})
    lab = breeder(build.data)
    result, _ = matrix(lab, ["s", "rich"])
    sql = f"SELECT germplasmDbId FROM {result['dataframe']['tableName']} ORDER BY yield"
    assert warned(lab.server.call("dataframe_query", sql=sql), "do not rank")
    alike, _ = matrix(lab, ["s", "rich"], germplasm=["A", "B"])
    assert alike["warnings"] == [] and mentions(alike["method"], "do not rank")


def test_wheat_means_and_counts_are_those_of_the_file(breeder):
    years, values = ["2013", "2014"], defaultdict(list)
    for year, line, row in plots_of("wheat"):
        if year in years:
            values[line] += [float(row["yield"])] if row["yield"] != "NA" else []
    result, rows = matrix(breeder(crop_data("wheat")), years)
    assert {line: row["yield"] for line, row in rows.items()} == {
        line: (approx(statistics.fmean(each)) if each else None, len(each))
        for line, each in values.items()
    }
    assert warned(result, "do not rank")


@pytest.mark.parametrize("defects", [Defects(), Defects.none()], ids=["as it is", "mended"])
def test_breedbase_figures_are_those_of_its_database(breedbase, defects):
    db = generated(studies=2, lines=4, plants=2, scorings=2, treatments=2)
    values = defaultdict(list)
    for one in db.observations.values():
        day = f"{one.collected[:10]} " if one.variable.repeated else ""
        name = f"{one.variable.full_name} ({day}water: {one.unit.treatments['water']})"
        values[one.unit.germplasm.id, name].append(float(one.value))
    expected = {key: (approx(statistics.fmean(each)), len(each)) for key, each in values.items()}
    lab = breedbase(db, defects=defects)
    result, rows = matrix(lab, list(db.studies))
    assert {(line, name): row[name] for line, row in rows.items() for name in row} == expected
    assert not truncated(result)
    line = db.line("Line 1").id
    summary = performance(
        lab, line, "observationVariableName", "occasion", "treatment", "mean", "n"
    )
    assert {
        (line, f"{name} ({day + ' ' if day else ''}{treatment})"): (mean, n)
        for name, day, treatment, mean, n in summary
    } == {key: cell for key, cell in expected.items() if key[0] == line}


def test_complete_blocks_are_the_replicates_of_a_study_that_states_none(breeder, build):
    for line, block in (("A", 2), ("B", 1), ("A", 1), ("B", 2)):
        build.plot("s", line, {"yield": str(block)}, block=block)
    build.study("alpha")
    for line, block in (("A", 7), ("A", 8), ("B", 9), ("B", 7)):
        build.plot("alpha", line, {"yield": "5"}, block=block)
    lab, columns = breeder(build.data), "DISTINCT replicateIndex::INT, numericValue"
    assert long(lab, columns) == [(1, 1), (2, 2)]
    assert long(lab, columns, ["alpha"]) == [(1, 5), (2, 5)]


def test_a_mean_of_codes_that_may_be_nominal_says_so(breeder, build):
    colours = {"categories": [{"value": "1=white"}, {"value": "3=purple"}]}
    build.variable("colour", scale={"dataType": "Text", "validValues": colours})
    build.plot("s", "A", {"colour": "3"})
    assert warned(matrix(breeder(build.data))[0], "colour", "whether they are ordered")
