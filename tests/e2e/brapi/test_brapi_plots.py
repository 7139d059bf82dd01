"""brapi_load_plots, against what the servers' databases hold."""

import json
from contextlib import closing

import pytest
from brapi_data import Builder, crop_data, plots_of
from brapi_fixtures import QUICK, Breeder, truncated, warned
from brapi_server import SEARCHES, TRAITS, generated_value, html
from brapi_trial import LargeTrial
from breedbase import Defects, generated
from breedbase_fixtures import recordings

COLUMNS = (
    "studyDbId study location year germplasmDbId germplasmName observationUnitDbId level replicate "
    "block plot_row plot_column entry_type treatment variable observed_at value numericValue "
    "observationDbId observationUnitName observationVariableDbId"
)


def not_embedded(_, row):
    return {key: value for key, value in row.items() if key != "observations"}


def bare_observations(noun, row):
    kept = ("observationDbId", "observationUnitDbId", "observationVariableDbId", "value")
    if noun != "observations":
        return not_embedded(noun, row)
    return {key: row[key] for key in (*kept, "observationTimeStamp")}


SERVERS = {
    "embedded": {"page_cap": 3},
    "units only": {"without": SEARCHES | {"observations"}},
    "not embedded": {"edit": not_embedded, "page_cap": 3},
    "bare observations": {"edit": bare_observations},
}


def select(lab, result, columns, where="true"):
    rows = lab.query(result["dataframe"], f"SELECT {columns} FROM t WHERE {where}")
    return [tuple(row.values()) for row in rows]


def small_trial():
    build = Builder("Maize")
    build.study("s1", year=2023)
    build.study("s2", location="l2")
    build.study("other", trial="t2")
    build.variable("yield", "Grain yield", scale={"validValues": {"minimumValue": "0"}})
    corner = {"positionCoordinateX": "7", "positionCoordinateY": "2", "entryType": "CHECK"}
    rust = {"2023-06-01T09:00:00Z": "0", "2023-06-15T09:00:00Z": "3"}
    wet = {"water": "irrigated", "N": "low"}
    build.plot("s1", "A", {"yield": "10", "rust": rust}, "PLOT", wet, corner, rep=2, block="B1")
    build.plot("s1", "B", {"yield": "-9"})
    build.plot("s1", "dead", {})
    build.plot("s1", "A", {"height": "1.5"}, "plant")
    build.plot("s1", "A", {}, "plant")
    build.plot("s2", "A", {"yield": "NA"})  # u6
    build.plot("other", "A", {"yield": "99", "protein": "12"})
    return build.data


@pytest.mark.parametrize("server", SERVERS)
def test_a_row_for_each_unit_variable_and_time(breeder, server):
    lab = breeder(small_trial(), **SERVERS[server])
    result = lab.call("load_plots", trials=["t1"], name="plots")
    assert result["dataframe"]["columns"] == COLUMNS.split() and not truncated(result)
    assert result["dataframe"]["tableName"] == "plots" and result["studies"] == ["s1", "s2"]
    assert (result["unitCount"], result["observationCount"]) == (6, 6)
    columns = "observationUnitDbId, germplasmDbId, level, variable, value, numericValue"
    assert select(lab, result, columns) == [
        ("u1", "A", "plot", "Grain yield", "10", 10),
        ("u1", "A", "plot", "rust", "0", 0),
        ("u1", "A", "plot", "rust", "3", 3),
        ("u2", "B", "plot", "Grain yield", "-9", None),
        ("u2", "B", "plot", "rust", None, None),
        ("u3", "dead", "plot", "Grain yield", None, None),
        ("u3", "dead", "plot", "rust", None, None),
        ("u4", "A", "plant", "height", "1.5", 1.5),
        ("u5", "A", "plant", "height", None, None),
        ("u6", "A", "plot", "Grain yield", None, None),
    ]
    assert select(lab, result, "DISTINCT studyDbId, study, location, year::INT") == [
        ("s1", "Study s1", "Site l1", 2023),
        ("s2", "Study s2", "Site l2", 2024),
    ]
    layout = "replicate, block, plot_row::INT, plot_column::INT, entry_type, treatment, observed_at"
    assert select(lab, result, layout, "value = '3'") == [
        ("2", "B1", 2, 7, "check", "N: low; water: irrigated", "2023-06-15T09:00:00Z")
    ]
    assert warned(result, "1 values of Grain yield are off its scale")
    assert warned(result, "more than once", "rust")


def test_variables_by_id_or_name_and_one_level(breeder):
    lab = breeder(small_trial())
    result = lab.call("load_plots", studies=["s1"], variables=["grain YIELD", "height", "rusty"])
    assert result["variableLegend"] == {"yield": "Grain yield", "height": "height"}
    assert result["dataframe"]["rowCount"] == 5 and warned(result, "rusty", 'mean \\"rust')
    plants = lab.call("load_plots", studies=["s1"], level="Plant")
    assert select(lab, plants, "observationUnitDbId, value") == [("u4", "1.5"), ("u5", None)]


def test_a_variable_that_is_yet_to_be_scored_gives_a_blank_sheet(breeder):
    lab = breeder(small_trial())
    result = lab.call("load_plots", studies=["s1"], variables=["protein"])
    rows = select(lab, result, "observationUnitName, observationVariableDbId, value")
    assert rows == [(f"Plot {n}", "protein", None) for n in (1, 2, 3)]
    assert warned(result, "not scored", "protein")


def test_an_unscored_study_has_its_layout_and_the_year_of_its_season(breeder):
    build = Builder("Maize")
    build.study("new", seasons=["wet"])
    build.data.add("seasons", seasonDbId="wet", year=2026)
    build.plot("new", "A", {}, rep=1)
    lab = breeder(build.data)
    result = lab.call("load_plots", studies=["new"])
    assert select(lab, result, "year::INT, replicate, variable") == [(2026, "1", None)]


def test_two_variables_of_one_name_stay_apart(breeder):
    build = Builder("Maize")
    build.study("s")
    names = {"a": "yield|CO_1:01", "b": "yield|CO_2:01", "c": "height|week 4"}
    for key, name in names.items():
        build.variable(key, name)
    build.plot("s", "A", dict.fromkeys(names, "1"))
    lab = breeder(build.data)
    legend = lab.call("load_plots", studies=["s"])["variableLegend"]
    assert legend == {"a": "yield", "b": "yield (b)", "c": "height|week 4"}
    by_term = lab.call("load_plots", studies=["s"], variables=["CO_2:01"])
    assert by_term["variableLegend"] == {"b": "yield"}


def test_what_cannot_be_loaded_is_refused_by_name(breeder):
    lab = breeder(small_trial())
    lab.fails("invalid_arguments", "load_plots")
    assert "S1" in lab.fails("study_not_found", "load_plots", studies=["S1"])
    assert "t9" in lab.fails("study_not_found", "load_plots", trials=["t9"])
    assert "yeld" in lab.fails(
        "variable_not_found", "load_plots", studies=["s1"], variables=["yeld"]
    )
    assert "plant, plot" in lab.fails(
        "invalid_arguments", "load_plots", studies=["s1"], level="pot"
    )
    assert warned(lab.call("load_plots", studies=["s1", "S2"]), "No plots", "S2")


def test_a_program_that_studies_ignore_and_hide_is_checked_on_the_units(breeder):
    def hide(noun, row):
        return {k: v for k, v in row.items() if (noun, k) != ("studies", "programDbId")}

    data = small_trial()
    data.tables["observationunits"][-1]["programDbId"] = "p2"
    lab = breeder(data, edit=hide, ignored=frozenset({"studies.programDbId"}))
    result = lab.call("load_plots", programs=["p1"])
    assert result["studies"] == ["s1", "s2"] and not select(lab, result, "value", "value = '99'")


@pytest.mark.parametrize(
    ("server", "path"), [("embedded", "/observationunits"), ("not embedded", "/observations")]
)
def test_a_failed_page_is_named_and_its_plots_are_not_called_unscored(breeder, server, path):
    lab = breeder(small_trial(), **SERVERS[server])
    lab.remote.fail(path, html(500, "Server Error"), page=1)
    result = lab.call("load_plots", studies=["s1"])
    assert truncated(result) and warned(result, "Study s1", path, "page 1")
    assert select(lab, result, "value", "observationUnitDbId = 'u4'") == []


def test_a_study_that_fails_costs_only_its_own_rows(breeder):
    lab = breeder(small_trial(), without=SEARCHES | {"observations"})
    lab.remote.fail("/observationunits", html(403, "Private"), times=1)
    result = lab.call("load_plots", studies=["s1", "s2"])
    assert truncated(result) and warned(result, "none of it could be read", "403")
    assert len(result["studies"]) == 1
    lab.remote.fail("/observationunits", html(503, "Down"))
    lab.fails("upstream_unavailable", "load_plots", studies=["s1", "s2"])


def test_a_server_that_stalls_midway(breeder):
    env = {"BRAPI_REQUEST_TIMEOUT_MS": 1000, "BRAPI_RETRY_MAX_ATTEMPTS": 1}
    lab = breeder(small_trial(), env, page_cap=2)
    lab.remote.stall("/observationunits", page=1)
    result = lab.call("load_plots", studies=["s1"])
    assert truncated(result) and warned(result, "rows 3 to 4")


def test_an_observation_that_contradicts_its_plot_is_left_out(breeder):
    data = small_trial()
    data.tables["observations"][0]["germplasmDbId"] = "B"
    lab = breeder(data)
    result = lab.call("load_plots", studies=["s1"])
    assert truncated(result) and warned(result, "1 observations", "another line")
    assert select(lab, result, "value", "value = '10'") == []


def test_a_plot_does_not_bring_its_observations_of_another_study(breeder):
    data = small_trial()
    data.tables["observations"][0]["studyDbId"] = "other"
    lab = breeder(data)
    result = lab.call("load_plots", studies=["s1"])
    assert not truncated(result) and warned(result, "1 observations", "other studies")
    assert select(lab, result, "value", "value = '10'") == []


def test_plots_that_come_for_every_study_are_listed_once(breeder):
    def hide(noun, row):
        return row if noun == "studies" else {k: v for k, v in row.items() if k != "studyDbId"}

    lab = breeder(small_trial(), edit=hide, ignored=frozenset({"observationunits.studyDbId"}))
    result = lab.call("load_plots", studies=["s1", "s2"])
    assert truncated(result) and select(lab, result, "value", "value = '10'") == [("10",)]


@pytest.mark.parametrize(("plots", "treatments"), [(5200, 1), (3, 700)])
def test_a_study_past_the_row_cap_and_plots_listed_for_each_treatment(start, plots, treatments):
    with closing(LargeTrial(plots, treatments)) as remote:
        lab = Breeder(start("serve", "--brapi", f"lab={remote.url}", env=QUICK), remote)
        result = lab.call("load_plots", studies=["big"])
    figures = "count(*)::INT, sum(numericValue), min(len(split(treatment, '; ')))::INT"
    total = sum(map(generated_value, range(plots * TRAITS)))
    assert select(lab, result, figures) == [(plots * TRAITS, total, treatments)]
    assert not truncated(result)


def test_barley_is_that_of_the_file_with_null_for_what_was_not_scored(breeder):
    lab, plots = breeder(crop_data("barley")), plots_of("barley")
    scored = {(study, trait) for study, _, row in plots for trait in row if row[trait] != "NA"}
    expected = [
        (study, line, trait, None if text == "NA" else text)
        for study, line, row in plots
        for trait, text in row.items()
        if (study, trait) in scored and study in ("MN92", "MTi92", "ID91")
    ]
    result = lab.call("load_plots", studies=["MN92", "MTi92", "ID91"])
    assert set(select(lab, result, "studyDbId, germplasmDbId, variable, value")) == set(expected)
    assert result["dataframe"]["rowCount"] == len(expected) > 0


@pytest.mark.parametrize("defects", [Defects(), Defects.none()], ids=["as it is", "mended"])
def test_the_recorded_breedbase(breedbase, recorded_db, defects):
    truth = json.loads((recordings() / "truth.json").read_text())
    lab = breedbase(recorded_db, defects=defects)
    result = lab.call("load_plots", programs=["1000"])
    keys = (
        "observationDbId studyDbId observationUnitDbId germplasmDbId observationVariableDbId value"
    )
    assert select(lab, result, ", ".join([*keys.split(), "observed_at"])) == sorted(
        (*(row[key] for key in keys.split()), row["collected"] + "Z")
        for row in truth["observations"]
    )
    layout = (
        "DISTINCT observationUnitDbId, observationUnitName, level, replicate, block, "
        "plot_row::TEXT, plot_column::TEXT, entry_type = 'check'"
    )
    keys = "observationUnitDbId name level replicate block row column check"
    assert select(lab, result, layout) == sorted(
        tuple(row[key] for key in keys.split()) for row in truth["units"]
    )
    assert select(lab, result, "DISTINCT study, location, year::INT") == [
        ("ayt_ibadan", "Ibadan", 2023),
        ("ayt_namulonge", "Namulonge", 2024),
    ]
    assert result["warnings"] == []
    rot = lab.call("load_plots", trials=["1001"], variables=["rotten root count"])
    means = lab.query(
        rot["dataframe"], "SELECT germplasmName, avg(numericValue) m FROM t GROUP BY 1"
    )
    assert [row["m"] for row in means] == [2, 3, 0]
    lab.fails("study_not_found", "load_plots", studies=["99"])


@pytest.mark.parametrize("defects", [Defects(), Defects.none()], ids=["as it is", "mended"])
def test_a_breedbase_with_plants_treatments_and_repeated_scores(breedbase, defects):
    db = generated(studies=6, lines=5, plants=2, scorings=3, treatments=2)
    lab = breedbase(db, {"BRAPI_PAGE_SIZE": 25}, defects=defects)
    result = lab.call("load_plots", programs=list(db.programs))
    assert select(lab, result, "observationDbId, level, treatment, variable, value") == sorted(
        (x.id, x.unit.level, f"water: {x.unit.treatments['water']}", x.variable.name, x.value)
        for x in db.observations.values()
    )
    assert result["studies"] == list(db.studies) and warned(result, "several treatments")
