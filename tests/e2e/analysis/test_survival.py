"""analyze_survival: against R, against the definitions, and on tables as people have them."""

import math
import random

import pytest
from analyses import answer, near, statistics_folder, values_sql, warning_with
from harness import within_budget

COLUMNS = {"time": "t", "event": "e", "group": "g"}
RATIO = ("hazard_ratio", "hazard_ratio_lower", "hazard_ratio_upper", "hazard_ratio_p")
MEDIAN = ("median", "median_lower", "median_upper")
POINT = ("time", "at_risk", "events", "censored", "survival", "lower", "upper")


def survival(lab, rows, **arguments):
    return lab.call("analyze_survival", sql=values_sql("t, e, g", rows), **COLUMNS | arguments)


def refusal(lab, rows, **arguments):
    sql = values_sql("t, e, g", rows)
    return lab.fails("cannot_analyze", "analyze_survival", sql=sql, **COLUMNS | arguments)


def figures(result, keys):
    return {group["group"]: tuple(group[key] for key in keys) for group in result["groups"]}


def cohort(seed, groups="abc", size=60, longest=15):
    """Synthetic, with many ties."""
    draw = random.Random(seed)
    return [
        (draw.randint(0, longest + 3 * (n % len(groups))), int(draw.random() < 0.7), group)
        for n, group in zip(range(size), groups * size, strict=False)
    ]


@pytest.mark.parametrize("name", ["edge", "laml-dnmt3a", "lung-sex", "veteran-celltype"])
def test_the_answers_of_r(open_lab, name):
    lab, expected = open_lab(data=statistics_folder()), answer(f"survival/{name}")
    lab.call("load_table", file=f"survival/{name}.csv", name="cohort")
    result = lab.call(
        "analyze_survival", sql="FROM cohort", time="time", event="event", group="group"
    )
    for key in ("rows_used", "rows_dropped", "log_rank"):
        assert result[key] == near(expected[key])
    keys = ("n", "events", "expected_events", *MEDIAN)
    assert figures(result, keys) == near(figures(expected, keys))
    assert result["reference"] == expected["cox"]["reference"]
    ratios = figures({"groups": expected["cox"]["terms"]}, ("hazard_ratio", "lower", "upper", "p"))
    assert figures(result, RATIO) == near({result["reference"]: (None,) * 4} | ratios)
    assert lab.rows_of(result["curves"]) == near(
        [
            (group["group"], *(point[key] for key in POINT))
            for group in expected["groups"]
            for point in group["table"]
        ]
    )


def efron_log_likelihood(rows, coefficients):
    """From its definition, subject by subject."""
    total = 0
    for time in {t for t, e, _ in rows if e}:
        at_risk = sum(math.exp(coefficients[g]) for t, _, g in rows if t >= time)
        died = [coefficients[g] for t, e, g in rows if e and t == time]
        lost = sum(map(math.exp, died)) / len(died)
        total += sum(died) - sum(math.log(at_risk - j * lost) for j in range(len(died)))
    return total


@pytest.mark.parametrize("seed", range(5))
def test_hazard_ratios_maximize_the_partial_likelihood(lab, seed):
    rows = cohort(seed)
    ratios = figures(survival(lab, rows), RATIO)
    best = {"a": 0} | {group: math.log(ratios[group][0]) for group in "bc"}

    def at(b=0, c=0, step=1e-3):
        return efron_log_likelihood(
            rows, best | {"b": best["b"] + b * step, "c": best["c"] + c * step}
        )

    assert abs(at(b=1) - at(b=-1)) < 1e-8
    assert abs(at(c=1) - at(c=-1)) < 1e-8
    bb, cc = 2 * at() - at(b=1) - at(b=-1), 2 * at() - at(c=1) - at(c=-1)
    bc = (at(1, -1) + at(-1, 1) - at(1, 1) - at(-1, -1)) / 4
    error = 1e-3 * math.sqrt(cc / (bb * cc - bc * bc))
    limits = [math.exp(best["b"] + z * error) for z in (-1.959963985, 1.959963985)]
    p = math.erfc(abs(best["b"]) / error / math.sqrt(2))
    assert ratios["b"][1:] == near((*limits, p), rel=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_log_rank_test_of_two_groups_follows_its_definition(lab, seed):
    rows = cohort(seed, "ab")
    excess = variance = 0
    for time in {t for t, e, _ in rows if e}:
        at_risk = [g for t, _, g in rows if t >= time]
        died = [g for t, e, g in rows if e and t == time]
        n, share = len(at_risk), at_risk.count("a") / len(at_risk)
        excess += died.count("a") - share * len(died)
        variance += len(died) * share * (1 - share) * (n - len(died)) / max(n - 1, 1)
    statistic = excess**2 / variance
    expected = {"statistic": statistic, "df": 1, "p": math.erfc(math.sqrt(statistic / 2))}
    assert survival(lab, rows)["log_rank"] == near(expected)


def test_a_curve_its_limits_and_its_median(lab):
    rows = [(2, 1, ""), (4, 1, ""), (4, 0, ""), (6, 1, ""), (6, 1, "")]
    result = survival(lab, rows, group=None)
    spread = [math.exp(1.959963985 * math.sqrt(v)) for v in (1 / 20, 1 / 20 + 1 / 12)]
    assert lab.rows_of(result["curves"]) == near(
        [
            ("all", 2, 5, 1, 0, 0.8, 0.8 / spread[0], 1),
            ("all", 4, 4, 1, 1, 0.6, 0.6 / spread[1], 1),
            ("all", 6, 2, 2, 0, 0, None, None),
        ]
    )
    assert figures(result, MEDIAN) == {"all": (6, 4, None)}
    assert (result["log_rank"], result["reference"], result["warnings"]) == (None, None, [])
    at_half = [(1, 1, "falls"), (2, 1, "falls"), (5, 1, "falls"), (7, 1, "falls")]
    at_half += [(3, 1, "stays"), (9, 0, "stays")]
    assert figures(survival(lab, at_half), ["median"]) == {"falls": (3.5,), "stays": (3,)}


@pytest.mark.parametrize("seed", range(4))
def test_row_order_names_and_units_alter_nothing_else(lab, seed):
    rows = cohort(seed)
    plain = survival(lab, rows)
    names = {"a": "é z", "b": "Y", "c": "'x\""}
    changed = [(t / 365.25, e == 1, names[g]) for t, e, g in rows]
    random.Random(seed).shuffle(changed)
    other = survival(lab, changed, reference=names["a"])
    assert other["log_rank"] == near(plain["log_rank"])
    for group in plain["groups"]:
        scaled = {key: group[key] and group[key] / 365.25 for key in MEDIAN}
        assert near(group | scaled | {"group": names[group["group"]]}) in other["groups"]


def test_a_simulated_hazard_ratio_is_recovered(lab):
    draw = random.Random(1)
    lines = ["t,e,g"]
    for n in range(20_000):
        died, left = draw.expovariate(2 if n % 2 else 1), draw.uniform(0, 2)
        lines.append(f"{min(died, left)},{int(died < left)},{n % 2}")
    (lab.folder / "simulated.csv").write_text("\n".join(lines))
    lab.call("load_table", file="simulated.csv", name="simulated")
    first, second = lab.call("analyze_survival", sql="FROM simulated", **COLUMNS)["groups"]
    assert second["hazard_ratio"] == pytest.approx(2, rel=0.05)
    assert first["median"] == pytest.approx(math.log(2), rel=0.05)


def test_times_that_differ_by_rounding_error_are_tied(lab):
    rows = cohort(0)
    ages = [((50.1 + n + t / 10) - (50.1 + n), e, g) for n, (t, e, g) in enumerate(rows)]
    assert len({t for t, _, _ in ages}) > len({t for t, _, _ in rows})
    assert figures(survival(lab, ages), RATIO) == near(figures(survival(lab, rows), RATIO))


def test_a_group_without_events_has_no_ratio_and_leaves_the_others_alone(lab):
    rows, quiet = cohort(0, "bc"), [(5, 0, "a"), (30, 0, "a")]
    first = survival(lab, rows + quiet)
    assert set(figures(first, RATIO).values()) == {(None,) * 4}
    assert first["log_rank"]["df"] == 2
    warning_with(first, 'reference group "a" has no events', "`reference`")
    other = survival(lab, rows + quiet, reference="b")
    assert figures(other, RATIO) == near({"a": (None,) * 4} | figures(survival(lab, rows), RATIO))
    warning_with(other, '"a" has no events')


def test_groups_whose_events_do_not_overlap_have_no_ratio(lab):
    early, late = [(1, 1, "a"), (2, 1, "a")], [(5, 1, "b"), (6, 1, "b")]
    for reference in "ab":
        result = survival(lab, early + late, reference=reference)
        assert set(figures(result, RATIO).values()) == {(None,) * 4}
        assert 0 < result["log_rank"]["p"] < 1
        warning_with(result, "0 or infinite")
    # A third group that overlaps both links them. The figure is coxph's.
    linked = survival(lab, [*early, *late, (1.5, 1, "c"), (5.5, 1, "c")])
    assert figures(linked, RATIO)["b"][0] == near(0.096221918)


@pytest.mark.parametrize("event", [0, 1])
def test_an_undefined_log_rank_test_is_null(lab, event):
    result = survival(lab, [(3, event, "a"), (3, event, "b")])
    assert (result["log_rank"]["statistic"], result["log_rank"]["p"]) == (None, None)
    warning_with(result, "log-rank test is undefined")


def test_the_statuses_of_cbioportal_are_read_by_their_digit(lab):
    rows = cohort(0)
    words = [(str(t), ["0:LIVING", "1:DECEASED"][e], g) for t, e, g in rows]
    unknown = [("[Not Available]", "0:LIVING", "a"), ("3", "NA", "a"), ("3", "0:LIVING", "NA")]
    result = survival(lab, words + unknown)
    assert result["groups"] == survival(lab, rows)["groups"]
    assert (result["rows_used"], result["rows_dropped"]) == (60, 3)
    warning_with(result, "1:DECEASED", "1 is an event")
    warning_with(result, "3 of 63 rows were dropped")
    warning_with(result, '"NA" was taken as missing')


@pytest.mark.parametrize(
    ("rows", "parts"),
    [
        ([(1, 1, "a"), (2, 2, "a")], ['"e"', '"1", "2"', "e = 2 AS"]),
        ([(1, 2, "a"), (2, 2, "a")], ['"e"', "e = 2 AS"]),
        ([(1, 0.5, "a")], ['"0.5"']),
        ([(1, "Dead", "a"), (2, "Alive", "a")], ['"Alive", "Dead"']),
        ([(1, "0:LIVING", "a"), (2, "2:OTHER CAUSE", "a")], ['"2:OTHER CAUSE"']),
        ([(1, 1, "a"), (-2.5, 1, "a")], ['"t" is negative in 1 rows', "-2.5"]),
        ([("1", 1, "a"), (">60", 1, "a")], ['"t"', '">60"', "TRY_CAST(t AS DOUBLE)"]),
        ([(None, 1, "a"), (1, None, "a")], ["Each of the query's 2 rows lacks"]),
        ([(1, 1, n) for n in range(201)], ['"g" has 201 values']),
    ],
)
def test_bad_input_is_refused_by_name(lab, rows, parts):
    message = refusal(lab, rows)
    assert all(part in message for part in parts), message


def test_an_unknown_reference_is_refused(lab):
    assert 'Did you mean "wild"?' in refusal(lab, [(1, 1, "wild")], reference="wilt")


def test_days_to_death_alone_is_pointed_out(lab):
    result = survival(lab, [(4, 1, "a"), (None, 0, "a"), (None, 0, "b"), (7, 1, "a")])
    warning_with(result, 'All 2 censored rows lack "t"')
    warning_with(result, 'No row of the group "b"')
    warning_with(result, "nothing was compared")


def test_patients_who_are_there_twice_are_named(lab):
    def analyse(sql):
        return lab.call("analyze_survival", sql=sql, **COLUMNS)

    rows = [(f"P{n}", *row) for n, row in enumerate(cohort(0, "ab"))]
    lab.query(values_sql("PATIENT_ID, t, e, g", rows), registerAs="patients")
    assert analyse("FROM patients")["warnings"] == []
    twice = "FROM patients UNION ALL SELECT * {} FROM patients WHERE patient_id = 'P2'"
    warning_with(analyse(twice.format("")), '"P2"', "more than one row of a group")
    warning_with(analyse(twice.format("REPLACE ('b' AS g)")), '"P2"', "more than one group")
    warning_with(analyse("SELECT t, e, g FROM patients, range(2)"), "120 rows", "only 60 subjects")
    lab.query("FROM patients WHERE t < 9", registerAs="early")
    lab.query("FROM patients WHERE t >= 9", registerAs="late")
    cohorts = "SELECT t, e, 1 AS g FROM early UNION ALL SELECT t, e, 2 FROM {}"
    assert "subjects" not in str(analyse(cohorts.format("late"))["warnings"])
    warning_with(analyse(cohorts.format("patients")), "only 60 subjects", "overlap")


def test_many_groups_stay_within_the_budget(lab):
    sql = "SELECT hash(range) % 50 AS t, true AS e, 'Site ' || range % 200 AS g FROM range(2000)"
    result = within_budget(lab.call_raw("analyze_survival", sql=sql, **COLUMNS))
    rows = lab.rows_of(result["all_groups"])
    assert len(result["groups"]) < len(rows) == 200
    assert rows[: len(result["groups"])] == [tuple(one.values()) for one in result["groups"]]
