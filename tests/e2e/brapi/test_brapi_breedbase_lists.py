"""Lists that Breedbase sends short or unfiltered, with its defects on and off."""

from dataclasses import replace

import pytest
from brapi_fixtures import truncated, warned
from breedbase import Database, Defects, generated
from loopback import html


@pytest.fixture(params=[Defects(), Defects.none()], ids=["as it is", "mended"])
def lab_of(request, breedbase):
    return lambda db, **options: breedbase(db, defects=request.param, **options)


def whole(lab, tool, key, **arguments):
    """The sorted values of one key in a list that must be whole, and need no warning."""
    result = lab.call(tool, **arguments)
    assert (truncated(result), result["warnings"]) == (False, [])
    return lab.column(result, key)


def observed(lab, **arguments):
    return whole(lab, "find_observations", "observationDbId", **arguments)


def ids(records):
    return sorted(one.id for one in records)


def observations(db, wanted=lambda one: True):
    found = [one for unit in db.units.values() for one in unit.observations if wanted(one)]
    assert found
    return found


def test_a_score_of_zero_is_an_observation(lab_of):
    db = Database()
    study, line, rot = db.add_study("trial"), db.add_germplasm("A"), db.add_variable("rot")
    scores = [db.observe(db.add_plot(study, line), rot, value) for value in "0008"]
    lab = lab_of(db)
    assert whole(lab, "find_observations", "value", studies=[study.id]) == list("0008")
    assert lab.call("get_study", studyDbId=study.id)["observationCount"] == 4
    assert observed(lab, observations=[scores[0].id]) == [scores[0].id]
    assert observed(lab) == ids(scores)


def test_each_filter_of_observations_holds(lab_of):
    db = generated(plants=2)
    lab, first, last = lab_of(db), db.study("synthetic_0"), db.study("synthetic_2")
    counts, line, plot = db.variable("trait 1"), db.line("Line 3"), first.units[5]
    south = db.study("synthetic_1").location
    days = {"timestampFrom": "2023-07-11", "timestampTo": "2023-07-12"}
    times = {"timestampFrom": "2023-07-11T00:00:00Z", "timestampTo": "2023-07-12T23:59:59Z"}
    for arguments, wanted in [
        ({"variables": [counts.id]}, lambda one: one.variable is counts),
        ({"germplasm": [line.id]}, lambda one: one.unit.germplasm is line),
        ({"observationUnits": [plot.id]}, lambda one: one.unit is plot),
        ({"seasons": ["2024"]}, lambda one: one.unit.study.year == "2024"),
        ({"trials": [first.folder.id]}, lambda one: one.unit.study.folder is not None),
        ({"programs": [last.program.id]}, lambda one: True),
        ({"observationLevels": ["plant"]}, lambda one: one.unit.level == "plant"),
        ({"observationLevels": ["plant", "plot"]}, lambda one: True),
        ({"extraFilters": {"locationDbId": south.id}}, lambda o: o.unit.study.location is south),
        (days, lambda one: one.collected[:10] in ("2023-07-11", "2023-07-12")),
        (times, lambda one: one.collected[:10] in ("2023-07-11", "2023-07-12")),
        ({"timestampFrom": "2024-07-13"}, lambda one: one.collected >= "2024-07-13"),
        (
            {"germplasm": [line.id], "seasons": ["2023"], "variables": [counts.id]},
            lambda one: (
                (one.unit.germplasm, one.variable) == (line, counts)
                and one.unit.study.year == "2023"
            ),
        ),
    ]:
        assert observed(lab, **arguments) == ids(observations(db, wanted)), arguments


def test_a_line_is_found_in_a_large_database_without_reading_it(lab_of):
    db = generated(lines=300, replicates=3)
    assert len(observations(db)) > 8000
    lab, line = lab_of(db), db.line("Line 7")
    idle = db.add_germplasm("never scored")
    db.add_plot(db.study("synthetic_0"), idle)
    lab.connected()
    wanted = observations(db, lambda one: one.unit.germplasm is line)
    assert observed(lab, germplasm=[line.id]) == ids(wanted)
    assert observed(lab, germplasm=[idle.id]) == []
    assert all("germplasmDbId" in request.query for request in lab.remote.seen)
    everything = lab.call("find_observations")
    assert (everything["returnedCount"], truncated(everything)) == (1, True)
    one_day = observations(db, lambda one: one.collected >= "2024-07-13")
    assert observed(lab, timestampFrom="2024-07-13") == ids(one_day)


def test_the_row_cap_counts_observations(lab_of):
    db = generated(studies=1, lines=4)
    study, count = [db.study("synthetic_0").id], len(observations(db))
    assert len(observed(lab_of(db, env={"BRAPI_SPILL_MAX_ROWS": count}), studies=study)) == count
    cut = lab_of(db, env={"BRAPI_SPILL_MAX_ROWS": 10}).call("find_observations", studies=study)
    assert (cut["returnedCount"], truncated(cut)) == (10, True)


def test_zeros_that_cannot_be_had_are_called_missing(breedbase):
    db = generated()
    lab, study = breedbase(db).connected(), db.study("synthetic_0")
    lab.remote.fail("/observationunits", html(500, "Error"))
    result = lab.call("find_observations", studies=[study.id])
    assert truncated(result) and warned(result, "value of 0", "HTTP 500")
    assert "observationCount" not in lab.call("get_study", studyDbId=study.id)


def test_a_lost_page_of_units_is_named(breedbase):
    db = generated()
    lab = breedbase(db, env={"BRAPI_PAGE_SIZE": 10}).connected()
    lab.remote.fail("/observationunits", html(500, "Error"), page=1)
    result = lab.call("find_observations", studies=[db.study("synthetic_0").id])
    assert (result["returnedCount"], truncated(result)) == ((24 - 10) * 3, True)
    assert warned(result, "page 1")


def test_the_raw_list_of_observations_admits_its_gaps(breedbase):
    db = generated(studies=1)
    for mended in (False, True):
        lab = breedbase(db, zeros_dropped=not mended)
        for result in (
            lab.call("raw_get", path="/observations"),
            lab.call("raw_get", path="/observations", params={"pageSize": 100}),
            lab.call("raw_search", noun="observations", body={}),
        ):
            assert truncated(result) == warned(result, "brapi_find_observations") == (not mended)


def test_every_variant_and_image_comes(lab_of):
    db = generated(studies=1, lines=4, variants=2500, images=1200)
    (chip,) = db.variant_sets.values()
    other = db.add_variant_set("other", [db.line("Line 0")])
    other.add_variant("9", 5, "A", "C", ["0/1"])
    lab, names = lab_of(db), sorted(chip.variants)
    assert whole(lab, "find_variants", "variantDbId", variantSets=[chip.id]) == names
    assert whole(lab, "find_variants", "variantDbId") == sorted([*names, *other.variants])
    assert whole(lab, "find_variants", "variantDbId", variants=names[-2:]) == names[-2:]
    assert whole(lab, "find_images", "imageDbId") == ids(db.images.values())
    for result in (
        lab.call("raw_get", path=f"/variantsets/{chip.id}/variants"),
        lab.call("raw_search", noun="variants", body={"variantSetDbIds": [chip.id]}),
    ):
        assert (lab.column(result, "variantDbId"), truncated(result)) == (names, False)


def test_variants_past_the_cap_are_called_missing_but_still_searched(lab_of):
    db = generated(studies=1, lines=4, variants=1500)
    (chip,) = db.variant_sets.values()
    late = chip.add_variant("9", 5, "A", "C", ["0/1"] * 4)
    lab = lab_of(db, env={"BRAPI_SPILL_MAX_ROWS": 1200})
    cut = lab.call("find_variants", variantSets=[chip.id])
    assert (cut["dataframe"]["rowCount"], truncated(cut)) == (1200, True)
    assert whole(lab, "find_variants", "variantDbId", referenceName="9") == [late.name]


def test_call_sets_come_once_each(lab_of):
    db = generated(studies=0, lines=30, variants=1)
    lab = lab_of(db, env={"BRAPI_PAGE_SIZE": 7})
    result = lab.call("raw_get", path="/callsets")
    listed = sorted(row["callSetDbId"] for row in result["result"]["data"])
    assert (listed, result["warnings"]) == (sorted(db.germplasm), [])
    found = lab.call("find_genotype_calls", germplasmDbIds=[db.line("Line 2").id])
    assert (found["returnedCount"], truncated(found)) == (1, False)
    none = lab.call("find_genotype_calls", germplasmDbIds=[db.add_germplasm("untyped").id])
    assert (none["results"], truncated(none)) == ([], False)


def test_studies_by_place_trial_and_state(lab_of):
    db = generated()
    lab, (first, second, last) = lab_of(db), db.studies.values()

    def studies(**arguments):
        return whole(lab, "find_studies", "studyDbId", **arguments)

    assert studies(locations=[first.location.id]) == ids([first, last])
    assert studies(extraFilters={"locationName": "south field"}) == [second.id]
    assert studies(trials=[first.folder.id]) == ids([first, second])
    assert studies(active=False) == studies(crop="Oat") == []
    alone = lab.call("get_study", studyDbId=last.id)
    assert ("trial" in alone, alone["program"]["programDbId"]) == (False, last.program.id)
    assert not warned(alone, "trials")
    if shown := alone["study"].get("trialDbId"):
        assert studies(trials=[shown]) == [last.id]
        assert observed(lab, trials=[shown]) == ids(
            observations(db, lambda o: o.unit.study is last)
        )
    body = {"locationDbIds": [second.location.id]}
    found = lab.call("raw_search", noun="studies", body=body)["result"]["data"]
    assert [row["studyDbId"] for row in found] == [second.id]


def test_a_search_of_units_brings_their_observations(lab_of):
    db = generated(studies=1, lines=2)
    result = lab_of(db).call(
        "raw_search", noun="observationunits", body={"includeObservations": True}
    )
    assert [len(unit["observations"]) for unit in result["result"]["data"]] == [3] * 4


def test_lines_by_pattern_species_synonym_and_link(lab_of):
    db = generated()
    db.add_germplasm("Old Line 1", synonyms=["Nick"])
    db.add_germplasm("Other", synonyms=["Nickel"])
    lab = lab_of(db)

    def lines(**arguments):
        return whole(lab, "find_germplasm", "germplasmName", **arguments)

    everyone = sorted(line.name for line in db.germplasm.values())
    assert lines(names=["line 1*", "Other"]) == ["Line 1", "Line 10", "Line 11", "Other"]
    assert lines(species="esculenta") == lines(species="Manihot esculenta") == everyone
    assert lines(genus="Manihot", species="esculenta") == everyone
    assert lines(species="glaziovii") == []
    assert lines(synonyms=["Nick"]) == ["Old Line 1"]
    assert lines(text="cc11") == ["Line 11"]
    pui = lab.call("get_germplasm", germplasmDbId=db.line("Other").id)["germplasm"]["germplasmPUI"]
    assert lines(germplasmPUIs=[pui]) == ["Other"]
    in_trial = {"trialDbId": db.study("synthetic_0").folder.id}
    assert lab.call("find_germplasm", extraFilters=in_trial)["totalCount"] == 12


def test_text_is_sought_by_the_server_among_many_lines(breedbase):
    db = generated(studies=0, lines=3000)
    db.add_germplasm("Other", synonyms=["was line 2999 once"])
    lab = breedbase(db).connected()
    result = lab.call("find_germplasm", text="NE 2999")
    assert lab.column(result, "germplasmName") == ["Line 2999", "Other"]
    assert warned(result, "accession number only whole") and not truncated(result)
    assert lab.column(lab.call("find_germplasm", text="ACC17"), "germplasmName") == ["Line 17"]
    unfiltered = [one for one in lab.remote.seen if set(one.query) <= {"page", "pageSize"}]
    assert {one.query["pageSize"][0] for one in unfiltered} == {"1"}


def test_variables_by_name(lab_of):
    db = generated()
    found = whole(
        lab_of(db), "find_variables", "observationVariableDbId", variableNames=["Trait 1"]
    )
    assert found == [db.variable("trait 1").id]


@pytest.mark.parametrize("variants", [100, 150, 250])
def test_variants_past_a_capped_page_come_or_are_called_missing(lab_of, variants):
    lab = lab_of(generated(studies=1, lines=2, variants=variants))
    uncapped = lab.remote.query_of
    lab.remote.query_of = lambda asked: replace(
        uncapped(asked), size=min(uncapped(asked).size, 100)
    )
    sent = 100 if lab.remote.defects.later_variant_pages_empty else variants
    result = lab.call("find_variants")
    assert (len(lab.column(result, "variantDbId")), truncated(result)) == (sent, sent < variants)


def test_a_plot_that_is_deleted_midway_makes_the_list_incomplete(lab_of):
    db = generated(studies=1)
    lab, study = lab_of(db, env={"BRAPI_PAGE_SIZE": 10}), db.study("synthetic_0")
    answer = lab.remote.answer

    def delete_after_the_first_page(request):
        reply = answer(request)
        if request.path == "/observationunits" and request.query["page"] == ["0"]:
            del study.units[0]
        return reply

    lab.remote.answer = delete_after_the_first_page
    result = lab.call("load_plots", studies=[study.id])
    assert truncated(result) and warned(result, "fell from 24 to 23")


def test_a_misspelt_time_or_study_is_named_as_the_cause(breedbase):
    lab = breedbase()
    assert "7/11/2023" in lab.fails(
        "invalid_arguments", "find_observations", timestampTo="7/11/2023"
    )
    assert "synthetic_0" in lab.fails("study_not_found", "load_plots", studies=["synthetic_0"])
