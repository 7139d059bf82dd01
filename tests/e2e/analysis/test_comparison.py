"""compare_groups: against R, against enumeration, and on tables as people have them."""

import itertools
import math
import random

import pytest
from analyses import answer, near, statistics_folder, values_sql, warning_with
from harness import within_budget

FIGURES = ("type", "test", "statistic", "df", "p", "q", "odds_ratio", "min_expected")


def compare(lab, columns, rows, **arguments):
    return lab.call("compare_groups", sql=values_sql(columns, rows), group="g", **arguments)


def by_variable(lab, result, keys=FIGURES):
    rows = lab.rows_of(result["tests"], f"variable, {', '.join(keys)}")
    return {variable: tuple(rest) for variable, *rest in rows}


def only_test(lab, rows, *keys):
    return by_variable(lab, compare(lab, "g, x", rows), keys)["x"]


def fourfold(a, b, c, d):
    cells = zip((a, b, c, d), itertools.product("AB", (False, True)), strict=True)
    return [row for count, row in cells for _ in range(count)]


def summaries_of_r(expected):
    for variable in expected["variables"]:
        for group in variable["groups"]:
            start = (variable["variable"], group["group"], group["n"], group["missing"])
            for level, count in zip(
                variable["levels"] or [None], group["counts"] or [None], strict=True
            ):
                yield (*start, group["median"], level, count)


@pytest.mark.parametrize("name", ["laml-flt3", "penguins-species", "small-exact"])
def test_the_answers_of_r(open_lab, name):
    lab, expected = open_lab(data=statistics_folder()), answer(f"comparison/{name}")
    lab.call("load_table", file=f"comparison/{name}.csv", name="subjects")
    result = lab.call("compare_groups", sql="FROM subjects", group="group")
    for key in ("rows_used", "rows_dropped", "groups", "variables_tested"):
        assert result[key] == expected[key]
    tests = {one["variable"]: tuple(one[key] for key in FIGURES) for one in expected["variables"]}
    assert by_variable(lab, result) == near(tests)
    columns = 'variable, "group", n, missing, median, level, count'
    assert lab.rows_of(result["summaries"], columns) == near(list(summaries_of_r(expected)))


@pytest.mark.parametrize("seed", range(6))
def test_the_exact_mann_whitney_p_is_the_share_of_arrangements(lab, seed):
    draw = random.Random(seed)
    m, n = draw.randint(1, 7), draw.randint(1, 7)
    first = draw.sample(range(m + n), m)
    sums = [sum(chosen) for chosen in itertools.combinations(range(m + n), m)]
    tail = min(sum(s <= sum(first) for s in sums), sum(s >= sum(first) for s in sums))
    rows = [("A" if rank in first else "B", rank / 7) for rank in range(m + n)]
    expected = ("mann_whitney_exact", sum(first) - m * (m - 1) / 2, min(1, 2 * tail / len(sums)))
    assert only_test(lab, rows, "test", "statistic", "p") == near(expected)


def test_mann_whitney_is_exact_up_to_49_and_without_ties(lab):
    def apart(m, n):
        return [("A" if rank < m else "B", rank) for rank in range(m + n)]

    test, p = only_test(lab, apart(49, 49), "test", "p")
    assert (test, p * math.comb(98, 49)) == near(("mann_whitney_exact", 2.0))
    z = (50 * 3 / 2 - 0.5) / math.sqrt(50 * 3 * 54 / 12)
    expected = ("mann_whitney_normal", math.erfc(z / math.sqrt(2)))
    assert only_test(lab, apart(50, 3), "test", "p") == near(expected)
    z = (3 - 0.5) / math.sqrt(6 / 12 * (6 - 6 / 20))
    expected = ("mann_whitney_normal", math.erfc(z / math.sqrt(2)))
    assert only_test(lab, [*apart(2, 2), ("B", 3)], "test", "p") == near(expected)


def test_kruskal_wallis_and_chi_square_by_hand(lab):
    rows = list(zip("AABBCC", (1, 2, 2, 4, 5, 6), "uuuvvv", strict=True))
    result = compare(lab, "g, x, y", rows)
    h = (12 / 42 * (3.5**2 + 6.5**2 + 11**2) / 2 - 21) / (1 - 6 / 210)
    p = math.exp(-h / 2)
    assert by_variable(lab, result) == near(
        {
            "x": ("numeric", "kruskal_wallis", h, 2, p, math.exp(-2), None, None),
            "y": ("categorical", "chi_square", 4.0, 2, math.exp(-2), math.exp(-2), None, 1),
        }
    )
    assert [one["variable"] for one in result["strongest"]] == ["x", "y"]
    warning_with(result, '"y"', "below 5")


@pytest.mark.parametrize("seed", range(6))
def test_fisher_s_p_and_odds_ratio_follow_their_definitions(lab, seed):
    draw = random.Random(seed)
    a, b, c, d = (draw.randint(1, 3 + 10 * seed) for _ in range(4))
    ways = {k: math.comb(a + b, k) * math.comb(c + d, a + c - k) for k in range(a + c + 1)}
    p, odds, words = only_test(lab, fourfold(a, b, c, d), "p", "odds_ratio", "odds_ratio_of")
    assert p == near(sum(w for w in ways.values() if w <= ways[a]) / sum(ways.values()))
    weights = {k: w * odds**k for k, w in ways.items()}
    assert sum(k * w for k, w in weights.items()) / sum(weights.values()) == near(float(a))
    assert words == '"true" in "B" over "A"'


def test_an_empty_cell_gives_an_odds_ratio_of_0_or_infinity(lab):
    assert only_test(lab, fourfold(3, 0, 1, 2), "odds_ratio") == ("Infinity",)
    assert only_test(lab, fourfold(0, 3, 1, 2), "odds_ratio") == (0,)


def test_what_cannot_be_tested_is_null_and_does_not_count_for_q(lab):
    rows = [("A", 1, 5, None, None), ("B", 2, 5, "u", None), ("B", 3, 5, "v", None)]
    result = compare(lab, "g, x, same, one_group, empty", [*rows, (None, 4, 6, "w", 1)])
    untested = dict.fromkeys(("same", "one_group", "empty"), (None, None, None))
    found = by_variable(lab, result, ("test", "p", "q"))
    assert found == near({"x": ("mann_whitney_exact", 2 / 3, 2 / 3)} | untested)
    assert (result["variables_tested"], result["rows_dropped"]) == (1, 1)
    warning_with(result, 'no test of "same", "one_group", "empty"')
    assert lab.rows_of(result["summaries"], rest="WHERE variable IN ('x', 'one_group')") == near(
        [
            ("x", "A", 1, 0, 1, 1, 1, 1, None, None, None, None),
            ("x", "B", 2, 0, 2.5, 2.25, 2.75, 2.5, math.sqrt(0.5), None, None, None),
            *[("one_group", "A", 0, 1, *[None] * 5, level, 0, None) for level in "uv"],
            *[("one_group", "B", 2, 0, *[None] * 5, level, 1, 50) for level in "uv"],
        ]
    )


@pytest.mark.parametrize("groups", ["AB", "ABC"])
def test_row_order_names_and_units_alter_no_p(lab, groups):
    draw = random.Random(len(groups))
    rows = [
        (draw.choice(groups), draw.random(), draw.randint(1, 5), *draw.choices("uv"), n % 3 * "w")
        for n in range(70)
    ]
    names = {"A": "z", "B": "é", "C": "Y", "u": "yes", "v": "no"}
    changed = [(names[g], 32 - 1.8 * x, str(y), names[z], w) for g, x, y, z, w in rows]
    draw.shuffle(changed)
    first, second = (
        by_variable(lab, compare(lab, "g, x, y, z, w", given), ("test", "p", "q"))
        for given in (rows, changed)
    )
    assert second == near(first)


def test_ids_dates_and_lists_are_left_out_unless_named(lab):
    sql = """SELECT range % 2 AS g, range AS PATIENT_ID, range + 7 AS plotDbId,
        'P' || range AS label, 's' || range % 3 AS site_id, range AS lipid,
        DATE '2020-01-01' AS seen, [range] AS genes FROM range(30)"""
    result = lab.call("compare_groups", sql=sql, group="g")
    assert list(by_variable(lab, result)) == ["site_id", "lipid"]
    warning_with(result, 'ids: "PATIENT_ID", "plotDbId", "label"')
    warning_with(result, '"seen", "genes"')
    named = lab.call("compare_groups", sql=sql, group="g", variables=["patient_id", "PATIENT_ID"])
    assert list(by_variable(lab, named)) == ["PATIENT_ID"]
    for name, part in {"seen": "is DATE", "G": "is the group", "lipd": 'mean "lipid"'}.items():
        message = lab.fails(
            "cannot_analyze", "compare_groups", sql=sql, group="g", variables=[name]
        )
        assert part in message
    only_ids = f"SELECT g, label FROM ({sql})"
    assert '"label"' in lab.fails("cannot_analyze", "compare_groups", sql=only_ids, group="g")


def test_a_measurement_with_text_in_it_is_not_taken_for_categories(lab):
    rows = [(n % 2, str(40 + n // 2), "123"[n % 3]) for n in range(40)] + [(0, "> 89", "3a")]
    result = compare(lab, "g, age, stage", rows)
    assert by_variable(lab, result, ["test"]) == {"stage": ("chi_square",)}
    warning_with(result, '"age" has text among its numbers: "> 89"', "left out")
    warning_with(result, '"stage"', '"3a"', "compared as categories")
    sql = values_sql("g, age, stage", rows)
    assert "> 89" in lab.fails(
        "cannot_analyze", "compare_groups", sql=sql, group="g", variables=["age"]
    )


def test_cohorts_that_overlap_are_pointed_out(lab):
    rows = [("A", "d1", 1), ("A", "d2", 2), ("B", "d2", 2), ("B", "d3", 3)]
    warning_with(compare(lab, "g, donor_id, x", rows), '"d2"', "more than one group")


def test_many_variables_and_groups_stay_within_the_budget(lab):
    columns = ", ".join(f"hash(range + {n}) % 97 AS {'long_' * 40}{n}" for n in range(300))
    sql = f"SELECT repeat('é', 200) || range % 150 AS g, {columns} FROM range(450)"
    result = within_budget(lab.call_raw("compare_groups", sql=sql, group="g"))
    assert (result["group_count"], result["summaries"]["rowCount"]) == (150, 150 * 300)
    assert "cut short" in result["notice"]
