"""analyze_pedigree: against R and the tabular method, and on pedigrees as breeders keep them."""

import random
from contextlib import closing

import pytest
from analyses import answer, near, statistics_folder, values_sql, warning_with
from brapi_data import Data
from brapi_fixtures import QUICK
from brapi_server import BrapiServer
from harness import SHARED

PLOIDIES = {"diploid": 2, "tetraploid": 4}
FAMILY = [("a", None, None), ("b", None, None), ("c", "a", "b"), ("d", "a", "b"), ("e", "c", "d")]


def kinship(lab, rows, **arguments):
    return lab.call("analyze_pedigree", sql=values_sql("line, parent1, parent2", rows), **arguments)


def refusal(lab, rows, **arguments):
    sql = values_sql("line, parent1, parent2", rows)
    return lab.fails("cannot_analyze", "analyze_pedigree", sql=sql, **arguments)


def inbreeding(lab, result):
    return dict(lab.rows_of(result["lines"], "line, inbreeding"))


def pairs(lab, result):
    return {(first, second): value for first, second, value in lab.rows_of(result["pairs"])}


@pytest.mark.parametrize("kind", PLOIDIES)
def test_the_textbook_pedigree(open_lab, kind):
    lab, expected = open_lab(data=statistics_folder()), answer("relationship/mrode")[kind]
    lab.call("load_table", file="relationship/mrode-pedigree.csv", name="mrode")
    result = lab.call("analyze_pedigree", sql="FROM mrode", line="id", ploidy=PLOIDIES[kind])
    assert list(inbreeding(lab, result)) == expected["ids"]
    assert list(inbreeding(lab, result).values()) == near(expected["inbreeding"], 1e-7)
    assert list(pairs(lab, result).values()) == near(sum(expected["A"], []), 1e-7)


@pytest.mark.parametrize("kind", PLOIDIES)
def test_the_potato_pedigree(open_lab, kind):
    expected = answer("relationship/potato-pedigree")[kind]
    lab = open_lab(data=SHARED / "data" / "brapi" / "potato-chip")
    lab.call("load_table", file="pedigree.csv", name="potato")
    result = lab.call("analyze_pedigree", sql="FROM potato", line="id", ploidy=PLOIDIES[kind])
    keys = {"rows_used": "records", "parents_without_record": "parents_without_a_record"}
    keys |= {"inbred_lines": "inbred"} | {key: key for key in ("mean_inbreeding", "max_inbreeding")}
    assert [result[key] for key in keys] == near([expected[key] for key in keys.values()], 1e-7)
    lines = expected["lines"]
    assert inbreeding(lab, result) == near({one["id"]: one["inbreeding"] for one in lines}, 1e-7)
    sums = dict(lab.rows_of(result["pairs"], "line1, sum(relationship)", "GROUP BY ALL"))
    assert sums == near({one["id"]: one["row_sum"] for one in lines}, 1e-7)
    sampled = {(one["a"], one["b"]): one["value"] for one in expected["pairs"]}
    joined = f"JOIN ({values_sql('line1, line2', list(sampled))}) USING (line1, line2)"
    found = {(a, b): value for a, b, value in lab.rows_of(result["pairs"], rest=joined)}
    assert found == near(sampled, 1e-7)


def tabular_method(rows, ploidy):
    """A and F from their recurrences. Parents must come before their offspring."""
    a, f, gamete = {}, {None: 0}, ploidy // 2
    for n, (line, first, second) in enumerate(rows):
        for other, _, _ in rows[:n]:
            value = (a.get((other, first), 0) + a.get((other, second), 0)) / 2
            a[line, other] = a[other, line] = value
        within = gamete * (gamete - 1) / 2 * (f[first] + f[second])
        between = gamete * gamete * a.get((first, second), 0) / ploidy
        f[line] = (within + between) / (ploidy * (ploidy - 1) / 2)
        a[line, line] = 1 + (ploidy - 1) * f[line]
    del f[None]
    return a, f


@pytest.mark.parametrize("ploidy", [2, 4, 6])
@pytest.mark.parametrize("seed", range(3))
def test_any_pedigree_in_any_order_agrees_with_the_tabular_method(lab, seed, ploidy):
    draw, rows = random.Random(seed), []
    for name in map(str, draw.sample(range(100, 999), 60)):
        recent = [None, *(row[0] for row in rows[-4 * (seed + 1) :])]
        is_sib = rows and draw.random() < 0.2
        rows.append((name, *(rows[-1][:0:-1] if is_sib else draw.choices(recent, k=2))))
    a, f = tabular_method(rows, ploidy)
    draw.shuffle(rows)
    result = kinship(lab, rows, ploidy=ploidy)
    assert (pairs(lab, result), inbreeding(lab, result)) == near((a, f), 1e-12)
    asked = [row[0] for row in rows[:3]]
    some = kinship(lab, rows, ploidy=ploidy, lines=[*asked, asked[0]])
    assert lab.rows_of(some["pairs"]) == near([(i, j, a[i, j]) for i in asked for j in asked])
    assert some["lines"]["rowCount"] == 60


@pytest.mark.parametrize("mark", ["NA", "", " ", ".", "0", "000000", "-9", "Unknown", "?", "-"])
def test_a_mark_for_an_unknown_parent_relates_no_lines(lab, mark):
    rows = [tuple(mark if cell is None else cell for cell in row) for row in FAMILY]
    result = kinship(lab, [(mark, mark, mark), *rows])
    assert pairs(lab, result) == tabular_method(FAMILY, 2)[0]
    assert (result["founders"], result["rows_used"], result["rows_dropped"]) == (2, 5, 1)


def test_a_line_numbered_0_is_a_line_and_ids_match_across_types(lab):
    result = kinship(lab, [(0, None, None), (1, 0.0, 0), (2, 1.0, 1)])
    assert inbreeding(lab, result) == {"0": 0, "1": 0.5, "2": 0.75}
    warning_with(result, '"0" has a row of its own')


def test_parents_without_a_record_are_founders_and_near_misses_are_named(lab):
    result = kinship(lab, [*FAMILY[2:], ("f", "E ", "c")])
    assert (result["parents_without_record"], result["max_inbreeding"]) == (3, 0.25)
    warning_with(result, "3 parents have no record")
    warning_with(result, '"E " and "e"')


def test_two_records_of_a_line_must_agree(lab):
    result = kinship(lab, [*FAMILY, ("e", "d", "c")])
    assert (result["rows_dropped"], inbreeding(lab, result)["e"]) == (1, 0.25)
    warning_with(result, "same record more than once", '"e"')
    assert '"e" is both "c" x "d" and "c" x unknown' in refusal(lab, [*FAMILY, ("e", "c", None)])


def test_a_cycle_is_refused_with_its_lines_alone(lab):
    rows = [("a", "old", "e"), *FAMILY[1:3], ("e", "c", None), ("z", "e", "b")]
    assert 'the first: "a", "e", "c".' in refusal(lab, rows)
    assert '"s" is its own parent' in refusal(lab, [*FAMILY, ("s", "s", "a")])


def test_bad_options_are_refused(lab):
    assert '`lines` has "zz"' in refusal(lab, FAMILY, lines=["a", "zz"])
    assert "even" in lab.fails("invalid_arguments", "analyze_pedigree", sql="FROM t", ploidy=3)


def test_past_5000_lines_pairs_need_lines_and_depth_is_no_limit(lab):
    selfed = "SELECT range + 1 AS line, range AS parent1, range AS parent2 FROM range(50000)"
    result = lab.call("analyze_pedigree", sql=selfed)
    assert ("pairs" in result, result["lines"]["rowCount"]) == (False, 50_000)
    warning_with(result, "`pairs` is left out", "50000 lines")
    ends = lab.call("analyze_pedigree", sql=selfed, lines=["2", "50000"])
    assert list(pairs(lab, ends).values()) == [1.5, 1.5, 1.5, 2]


def test_the_table_of_a_whole_walk_is_taken_as_it_is(open_lab):
    data = Data()
    data.add_pedigree({line: parents for line, *parents in FAMILY})
    with closing(BrapiServer(data)) as remote:
        lab = open_lab(f"--brapi=default={remote.url}", **QUICK)
        lab.call("brapi_walk_pedigree", germplasmDbIds=["e"], whole=True, name="family")
        result = lab.call("analyze_pedigree", sql="FROM family")
    assert (pairs(lab, result), result["warnings"]) == (tabular_method(FAMILY, 2)[0], [])


def test_a_clone_is_its_parent_again(lab):
    rows = [(*row, "FEMALE") for row in FAMILY] + [("k", "e", None, "CLONAL"), ("s", "k", "e", "")]
    result = lab.call(
        "analyze_pedigree", sql=values_sql("line, parent1, parent2, parent1_type", rows)
    )
    found = pairs(lab, result)
    assert [found["k", other] for other in "kec"] == [1.25, 1.25, 0.75]
    assert inbreeding(lab, result)["s"] == 0.625
    assert "1 lines whose parent is CLONAL" in result["method"]


def test_a_lone_parent_of_the_type_self_is_both_parents(lab):
    rows = [("a", None, None, None), ("s", "a", None, "SELF"), ("o", "a", None, "FEMALE")]
    sql = values_sql("line, parent1, parent2, parent1_type", rows)
    assert inbreeding(lab, lab.call("analyze_pedigree", sql=sql)) == {"a": 0, "s": 0.5, "o": 0}
