"""What all analyses share: the gate, the column reader, limits, progress, caveats and lineage."""

import pytest
from analyses import answer, near, values_sql, warning_with
from harness import SHARED
from http_harness import eventually
from workspace_harness import ENDLESS, busy_worker, process_fields

SURVIVAL = {"time": "t", "event": "e"}
NUMBERS = "SELECT range AS t, range % 2 AS e FROM range({})"
# Both deep and wide: little to read, and billions of steps.
SLOW_PEDIGREE = "SELECT range + 1 line, range parent1, range // 2 parent2 FROM range(200000)"
CALLS = {
    "analyze_survival": (SURVIVAL | {"group": "g"}, {"curves": "out"}),
    "compare_groups": (
        {"group": "g", "variables": ["t"]},
        {"tests": "out", "summaries": "out_summaries"},
    ),
    "analyze_pedigree": (
        {"line": "t", "parent1": "g", "parent2": "g"},
        {"lines": "out", "pairs": "out_pairs"},
    ),
}


@pytest.mark.parametrize("tool", CALLS)
def test_each_table_has_its_name_the_caveats_of_what_was_read_and_lineage(open_lab, tool):
    lab, (arguments, names) = open_lab(), CALLS[tool]
    rows = [f"{n},{n % 2},{'ab'[n % 3 % 2]},{n}" for n in range(1, 40)]
    (lab.folder / "c.csv").write_text("\n".join(["t,e,g,unread", *rows, "#DIV/0!,1,a,#REF!"]))
    loaded = lab.call("load_table", file="c.csv", name="cohort")
    assert "unread" in str(loaded["warnings"])
    result = lab.call(tool, sql="FROM cohort", name="out", **arguments)
    assert "#DIV/0!" in str(result["warnings"]) and "unread" not in str(result["warnings"])
    assert result["method"]
    for key, name in names.items():
        assert (result[key]["tableName"], result[key]["warnings"]) == (name, result["warnings"])
        assert lab.query(f"SELECT count(*) FROM {name}")["warnings"] == result["warnings"]
        (table,) = lab.call("dataframe_describe", dataframe=name)["tables"]
        assert [step["tool"] for step in table["lineage"]] == ["load_table", tool]
        assert table["lineage"][1]["inputs"] == [{"dataframe": "cohort"}]


def test_a_name_that_is_taken_is_refused_before_the_work_and_nothing_is_left(open_lab):
    lab = open_lab()
    lab.query("SELECT 1", registerAs="out_summaries")
    assert "out_summaries" in lab.fails(
        "register_as_clash", "compare_groups", sql=ENDLESS, group="g", name="out"
    )
    lab.fails("cannot_analyze", "analyze_survival", sql=NUMBERS.format(0), name="out", **SURVIVAL)
    assert [one["name"] for one in lab.call("dataframe_describe")["tables"]] == ["out_summaries"]


@pytest.mark.parametrize("sql", ["FROM read_csv('c.csv')", "DROP TABLE t", "SELECT 1; SELECT 2"])
def test_the_query_passes_the_gate(lab, sql):
    lab.fails("sql_rejected", "analyze_survival", sql=sql, **SURVIVAL)


@pytest.mark.parametrize(
    ("sql", "part"),
    [
        ("SELECT 1 AS tt, 1 AS e", 'no column "t" for `time`. Did you mean "tt"? It has: tt, e.'),
        ("SELECT DATE '2020-01-01' AS t, 1 AS e", '"t" must hold numbers, but is DATE'),
        ("SELECT 1 AS t, [1] AS e", '"e" holds lists'),
        ("SELECT '1,5' AS t, 1 AS e", 'text such as "1,5"'),
    ],
)
def test_a_column_that_does_not_suit_is_refused_by_name(lab, sql, part):
    assert part in lab.fails("cannot_analyze", "analyze_survival", sql=sql, **SURVIVAL)


@pytest.mark.parametrize("type", ["DECIMAL(5, 2)", "FLOAT", "HUGEINT", "UTINYINT", "VARCHAR"])
def test_any_type_of_number_is_read(lab, type):
    sql = f"SELECT 7::{type} AS T, 1::{type} AS E, 3::{type} AS G"
    (group,) = lab.call("analyze_survival", sql=sql, group="g", **SURVIVAL)["groups"]
    assert (group["group"], group["events"], group["median"]) == ("3", 1, 7)


def test_nan_and_infinities_are_missing_and_lookalike_labels_are_named(lab):
    times = [1.0, 2.0, float("nan"), float("inf"), float("-inf")]
    sql = values_sql("t, e, g", [(t, 1, g) for t in times for g in ("Na", "na ", "K", "k")])
    result = lab.call("analyze_survival", sql=sql, group="g", **SURVIVAL)
    assert {one["group"]: one["n"] for one in result["groups"]} == {"K": 2, "Na": 2, "k": 2}
    warning_with(result, '8 infinite values of "t"')
    warning_with(result, '"K" and "k"')


def test_numbers_with_decimal_commas_that_stayed_text_are_not_misread(lab):
    rows = [f"{n},5;1" for n in range(40)] + ["1.234;1", "lost;0"]
    (lab.folder / "commas.csv").write_text("\n".join(["t;e", *rows]))
    lab.call("load_table", file="commas.csv", name="commas")
    sql = "FROM commas WHERE t = '1.234'"
    assert "replace(" in lab.fails("sql_rejected", "analyze_survival", sql=sql, **SURVIVAL)


def test_what_would_pass_the_memory_limit_is_refused(open_lab):
    lab = open_lab(LABPORT_SQL_MEMORY_BYTES=64 << 20)
    unrelated = "SELECT range + 1 AS line, NULL AS parent1, NULL AS parent2 FROM range(5000)"
    message = lab.fails("analysis_too_large", "analyze_pedigree", sql=unrelated)
    assert "relationships of 5000 lines" in message and "the limit is 64 MiB" in message
    wide = f"SELECT range % 2 AS g, {', '.join(f'range AS v{n}' for n in range(20))}"
    message = lab.fails(
        "analysis_too_large", "compare_groups", sql=f"{wide} FROM range(10000000000)", group="g"
    )
    assert "The query's first" in message


def test_the_query_and_the_analysis_each_have_their_time_limit(open_lab):
    lab = open_lab(LABPORT_SQL_TIMEOUT_MS=2000, LABPORT_ANALYSIS_TIMEOUT_MS=3000)
    endless = f"SELECT ({ENDLESS}) AS t, 1 AS e"
    assert "2000 ms" in lab.fails("query_timeout", "analyze_survival", sql=endless, **SURVIVAL)
    assert "3000 ms" in lab.fails("analysis_timeout", "analyze_pedigree", sql=SLOW_PEDIGREE)


def test_an_analysis_can_be_a_job_that_reports_its_stage_and_is_cancelled(open_lab):
    lab = open_lab()
    job = lab.call("start_job", operation="analyze_pedigree", arguments={"sql": SLOW_PEDIGREE})
    eventually(lambda: lab.call("get_job", job_id=job["job_id"])["stage"] == "inbreeding")
    worker = busy_worker(lab.process.pid)
    lab.call("cancel_job", job_id=job["job_id"])
    assert lab.finished_job(job["job_id"])["status"] == "cancelled"
    eventually(lambda: process_fields(worker) is None)
    arguments = {"sql": NUMBERS.format(10)} | SURVIVAL
    job = lab.call("start_job", operation="analyze_survival", arguments=arguments)
    assert lab.finished_job(job["job_id"])["status"] == "completed"


def test_two_saved_cohorts_of_the_leukaemia_catalogue_give_curves_and_a_p(open_lab):
    expected = answer("survival/laml-dnmt3a")
    lab = open_lab(f"--catalogue=laml={SHARED}/data/catalogue/laml")
    mutated = {"op": "in", "content": {"fieldName": "mutations.gene", "value": ["DNMT3A"]}}
    for name, sqon in {
        "mutated": mutated,
        "wild_type": {"op": "not", "content": [mutated]},
    }.items():
        lab.call("save_cohort", catalogueId="laml", name=name, sqon=sqon)
    select = """SELECT '{0}' AS g, case_id, clinical.days_to_last_followup AS t,
        clinical.deceased AS e FROM {0}"""
    sql = " UNION ALL ".join(map(select.format, ("mutated", "wild_type")))
    result = lab.call("analyze_survival", sql=sql, group="g", name="km", **SURVIVAL)
    assert result["log_rank"] == near(expected["log_rank"])
    warning_with(result, "12 of 200 rows were dropped")
    assert "more than one" not in str(result["warnings"])
    assert result["curves"]["rowCount"] == sum(len(one["table"]) for one in expected["groups"])
