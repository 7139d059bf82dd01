"""Ordinary questions to an imitation of BMS."""

import time
from contextlib import ExitStack, closing
from datetime import datetime

import pytest
from bms_server import PASSWORD, TOKEN_SECONDS, USER, BmsServer
from brapi_fixtures import QUICK, Breeder, mentions, truncated
from breedbase import generated


@pytest.fixture
def bms(start):
    with ExitStack() as started:

        def start_both(db=None, context="/bmsapi", **env):
            remote = started.enter_context(closing(BmsServer(db or generated(), context)))
            env = QUICK | {"BRAPI_LAB_USERNAME": USER, "BRAPI_LAB_PASSWORD": PASSWORD} | env
            return Breeder(start("serve", "--brapi", f"lab={remote.url}", env=env), remote)

        yield start_both


@pytest.mark.parametrize("context", ["/bmsapi", "/breeding", ""])
def test_a_password_signs_in_and_the_dialect_is_found_without_a_name(bms, context):
    result = bms(context=context).call("connect")
    assert result["dialect"]["id"] == "bms"
    expiry = datetime.fromisoformat(result["auth"]["expiresAt"]).timestamp()
    assert expiry == pytest.approx(time.time() + TOKEN_SECONDS, abs=120)


def test_a_refused_token_is_renewed_where_it_came_from(bms):
    lab = bms().connected()
    lab.remote.tokens.clear()
    assert lab.call("find_studies")["totalCount"] == 3
    assert [one.path for one in lab.remote.seen if one.method == "POST"] == [lab.remote.token_path]


def test_a_wrong_password_is_tried_once_and_the_servers_words_are_shown(bms):
    lab = bms(BRAPI_LAB_PASSWORD="not this one")
    error = lab.error("connect")
    assert error["data"]["reason"] == "auth_token_exchange_failed"
    assert "Bad credentials" in error["message"] and not mentions(error, "not this one")
    assert len(lab.remote.asked("POST", lab.remote.token_path)) == 1


def test_a_line_is_found_though_it_has_no_path_of_its_own(bms):
    db = generated()
    line = db.add_germplasm("Cross", db.line("Line 1"), db.line("Line 2"))
    db.add_plot(db.study("synthetic_1"), line)
    lab = bms(db)
    result = lab.call("get_germplasm", germplasmDbId=line.id)
    assert result["germplasm"]["germplasmName"] == "Cross"
    assert [one["germplasmName"] for one in result["parents"]] == ["Line 1", "Line 2"]
    assert (result["studyCount"], result["warnings"]) == (1, [])
    lab.fails("germplasm_not_found", "get_germplasm", germplasmDbId="1")


def test_a_study_comes_with_its_trial_program_and_sizes(bms):
    db = generated()
    result = bms(db).call("get_study", studyDbId=db.study("synthetic_0").id)
    names = [result[noun][f"{noun}Name"] for noun in ("trial", "program", "location")]
    assert names == ["Synthetic folder", "Synthetic program", "North field"]
    sizes = [result[f"{noun}Count"] for noun in ("observationUnit", "observation", "variable")]
    assert sizes == [24, 72, 3]


def test_a_name_does_not_find_the_names_that_start_with_it(bms):
    lab = bms()
    result = lab.call("find_germplasm", names=["Line 1"])
    assert (lab.column(result, "germplasmName"), result["warnings"]) == (["Line 1"], [])


def test_the_variables_of_several_studies_are_only_theirs(bms):
    db = generated()
    db.observe(db.study("synthetic_2").units[0], db.add_variable("elsewhere"), 1)
    studies = [db.study(name).id for name in ("synthetic_0", "synthetic_1")]
    lab = bms(db)
    result = lab.call("find_variables", studies=studies)
    assert lab.column(result, "observationVariableName") == ["trait 0", "trait 1", "trait 2"]


@pytest.mark.parametrize("level", ["plot", "plant"])
def test_observations_are_of_the_level_asked_for(bms, level):
    db = generated(plants=2)
    study = db.study("synthetic_0")
    lab = bms(db)
    result = lab.call("find_observations", studies=[study.id], observationLevels=[level])
    expected = [one.id for unit in study.units if unit.level == level for one in unit.observations]
    assert lab.column(result, "observationDbId") == sorted(expected)
    assert not result["warnings"]


@pytest.mark.parametrize("page_size", [5, 6, 12, 13])
def test_the_failure_past_the_last_page_ends_a_list(bms, page_size):
    lab = bms(BRAPI_PAGE_SIZE=str(page_size))
    for filters in ({}, {"germplasmDbIds": list(lab.remote.db.germplasm)}):
        result = lab.call("find_germplasm", **filters)
        assert (result["totalCount"], truncated(result), result["warnings"]) == (12, False, [])


def test_plots_are_averaged_without_their_plants(bms):
    db = generated(studies=1, lines=1, replicates=1, traits=0)
    (plot,), trait = db.units.values(), db.add_variable("yield")
    db.observe(plot, trait, 30)
    db.observe(db.add_plant(plot), trait, 1.5)
    result = bms(db).call("germplasm_performance", germplasmDbId=plot.germplasm.id)
    assert [one["mean"] for one in result["perVariable"]] == [30]
