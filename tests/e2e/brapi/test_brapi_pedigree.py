"""Pedigree walks, by each route that a server may offer."""

import random

import pytest
from brapi_data import crop_data, parents_in
from brapi_fixtures import truncated, warned
from brapi_server import LINEAGE, PEDIGREE, Data, generated, html
from breedbase import Database

ROUTES = {
    "search": {"without": LINEAGE | {"pedigree"}, "page_cap": 2},
    "polled search": {"without": LINEAGE | {"pedigree"}, "polls": 1},
    "list": {"without": LINEAGE | {"search/pedigree"}},
    "one by one": {"without": PEDIGREE},
}


@pytest.fixture(params=ROUTES)
def walker(request, breeder):
    return lambda data=None: breeder(data, **ROUTES[request.param])


def walk(lab, *roots, **arguments):
    """The result, and the depth of every node."""
    result = lab.call("walk_pedigree", germplasmDbIds=roots, **arguments)
    handle = result.get("nodesDataframe")
    nodes = lab.query(handle) if handle else result["nodes"]
    depths = {node["germplasmDbId"]: int(node["depth"]) for node in nodes}
    assert len(depths) == len(nodes)
    return result, depths


def edges(result):
    return sorted((one["from"], one["relationship"], one["to"]) for one in result["edges"])


def test_a_shared_ancestor_is_no_cycle(walker):
    result, depths = walk(walker(), "g1")
    assert list(depths.items()) == [
        ("g1", 0),
        ("g2", 1),
        ("g3", 1),
        ("g4", 2),
        ("g5", 2),
        ("g6", 2),
    ]
    pairs = ["g2 g1", "g3 g1", "g4 g2", "g4 g3", "g5 g2", "g6 g3"]
    assert edges(result) == [(pair[:2], "parent", pair[3:]) for pair in pairs]
    roles = {one["from"]: one["parentType"] for one in result["edges"] if one["to"] == "g1"}
    assert roles == {"g2": "FEMALE", "g3": "MALE"}
    assert (result["cycleCount"], result["depthReached"], truncated(result)) == (0, 2, False)
    root = {"germplasmName": "Synthetic 1", "isRoot": True, "direction": "root"}
    assert root.items() <= result["nodes"][0].items() and result["rootCount"] == 1


def test_descendants(walker):
    result, depths = walk(walker(), "g4", direction="descendants")
    assert (depths, result["cycleCount"]) == ({"g4": 0, "g2": 1, "g3": 1, "g1": 2}, 0)
    pairs = ["g1 g2", "g1 g3", "g2 g4", "g3 g4"]
    assert edges(result) == [(pair[:2], "child", pair[3:]) for pair in pairs]


def test_both_ways_to_a_depth(walker):
    result, _ = walk(walker(), "g2", direction="both", maxDepth=1)
    ways = {node["germplasmDbId"]: node["direction"] for node in result["nodes"]}
    assert ways == {"g2": "root", "g1": "descendant", "g4": "ancestor", "g5": "ancestor"}
    assert result["cycleCount"] == 0


def test_a_root_may_be_the_ancestor_of_another(walker):
    result, depths = walk(walker(), "g1", "g2", "g1")
    assert depths == {"g1": 0, "g2": 0, "g3": 1, "g4": 1, "g5": 1, "g6": 2}
    assert (result["rootCount"], result["cycleCount"], len(result["edges"])) == (2, 0, 6)


def test_a_line_that_is_its_own_ancestor_is_a_cycle(walker):
    data = Data()
    data.add_pedigree({"a": ["b"], "b": ["c"], "c": ["a"]})
    result, depths = walk(walker(data), "a", maxDepth=10)
    assert (depths, result["cycleCount"]) == ({"a": 0, "b": 1, "c": 2}, 1)


def test_a_root_that_is_not_known_is_named(walker):
    result, depths = walk(walker(), "unheard-of")
    assert (depths, result["deadEndCount"], truncated(result)) == ({"unheard-of": 0}, 1, True)
    assert warned(result, "The parents of 1 germplasm could not be read (unheard-of)")


def test_a_branch_that_fails_leaves_a_partial_walk(breeder):
    lab = breeder(without=PEDIGREE)
    lab.remote.fail("/germplasm/g3/pedigree", html(503, "Down"))
    result, depths = walk(lab, "g1")
    assert truncated(result) and sorted(depths) == ["g1", "g2", "g3", "g4", "g5"]


def test_a_server_without_pedigrees_is_not_a_line_without_parents(breeder):
    lab = breeder(without=PEDIGREE | LINEAGE)
    message = lab.fails("endpoint_not_advertised", "walk_pedigree", germplasmDbIds=["g1"])
    assert "no endpoint for pedigrees" in message


def test_progeny_that_come_in_pages_all_arrive(breeder):
    data = Data()
    data.add_pedigree({f"child{n}": ["mother"] for n in range(25)})
    lab = breeder(data, without=PEDIGREE, progeny_page_size=10)
    result, depths = walk(lab, "mother", direction="descendants", maxDepth=1)
    assert (len(depths), truncated(result)) == (26, False)
    lab.remote.quirks.total = "high"
    result, depths = walk(lab, "mother", direction="descendants", maxDepth=1)
    assert (len(depths), truncated(result)) == (26, True)
    assert warned(result, "Germplasm mother", "25 progeny came of a reported 75")


def test_the_two_dataframes_appear_together_or_not_at_all(breeder):
    data, arguments = generated(pedigree=15), {"germplasmDbIds": ["n0"], "loadLimit": 1}
    # Text that does not compress makes each table large enough for the least quota, 1 MiB.
    dice = random.Random(1)
    for node in data.tables["pedigree"]:
        node["germplasmName"] = dice.randbytes(100_000).hex()
        for parent in node["parents"]:
            parent["parentType"] = dice.randbytes(200_000).hex()
    roomy = breeder(data)
    roomy.call("walk_pedigree", **arguments)
    sizes = [
        table["approxSizeBytes"] for table in roomy.server.call("dataframe_describe")["tables"]
    ]
    assert len(sizes) == 2
    tight = breeder(data, {"LABPORT_WORKSPACE_OWNER_BYTES": sum(sizes) - 1})
    tight.fails("workspace_full", "walk_pedigree", **arguments)
    assert tight.server.call("dataframe_describe")["tables"] == []


def test_a_large_walk_spills_to_two_dataframes(breeder):
    result, depths = walk(breeder(), "g1", loadLimit=2)
    assert len(result["nodes"]) <= 2 and len(result["edges"]) <= 2 and len(depths) == 6
    assert result["edgesDataframe"]["rowCount"] == 6


def test_a_thousand_nodes_take_few_requests(breeder):
    lab = breeder(generated(pedigree=1000)).connected()
    result, depths = walk(lab, "n0", maxDepth=10)
    assert depths == {f"n{n}": (n + 1).bit_length() - 1 for n in range(1000)}
    assert not truncated(result) and len(lab.remote.seen) <= 20


def test_a_walk_stops_at_a_thousand_nodes(breeder):
    result, depths = walk(breeder(generated(pedigree=1500)), "n0", maxDepth=10)
    assert truncated(result) and len(depths) == 1000 and result["nodesDataframe"]["truncated"]


def test_a_walk_keeps_to_the_limit_on_requests(breeder):
    lab = breeder(generated(pedigree=63), without=PEDIGREE).connected()
    lab.remote.quirks.delay = 0.01
    assert len(walk(lab, "n0", maxDepth=10)[1]) == 63
    assert lab.remote.most_in_flight <= 4


def ancestors(parents, root, depth):
    depths = {root: 0}
    for level in range(1, depth + 1):
        for line in list(depths):
            for parent in filter(None, parents.get(line, [])):
                depths.setdefault(parent, level)
    return depths


def test_the_potato_pedigree_is_that_of_the_file(walker):
    parents = parents_in("potato-chip/pedigree.csv", "id")
    root = max(parents, key=lambda line: len(ancestors(parents, line, 10)))
    result, depths = walk(walker(crop_data("potato")), root, maxDepth=10)
    assert (depths, result["cycleCount"]) == (ancestors(parents, root, 10), 0)


def test_a_walk_says_where_its_depth_stopped_it(walker):
    data = Data()
    data.add_pedigree({"a": ["b", "founder"], "b": ["c"]})
    lab = walker(data)
    result, _ = walk(lab, "a", maxDepth=1)
    assert [node["germplasmDbId"] for node in result["nodes"] if node.get("hasMore")] == ["b"]
    assert truncated(result) and warned(result, "maxDepth 1", "1 lines", "(b)")
    assert result["leafCount"] == 1
    result, _ = walk(lab, "a", maxDepth=2)
    assert (truncated(result), result["leafCount"]) == (False, 2)


def whole(lab, *roots, **arguments):
    """The result, and the parents of every line."""
    result = lab.call("walk_pedigree", germplasmDbIds=roots, whole=True, **arguments)
    rows = lab.query(result["dataframe"], "SELECT line, parent1, parent2 FROM t")
    assert len(rows) == result["nodeCount"]
    return result, {row["line"]: [row["parent1"], row["parent2"]] for row in rows}


def test_a_whole_pedigree_with_selfs_unknown_parents_and_a_cycle(walker):
    parents = {f"f{n}": [f"f{n + 1}"] * 2 for n in range(24)}
    parents |= {"f24": [None, "x"], "x": ["y", None], "y": ["x", "z"], "z": [None, None]}
    data = Data()
    data.add_pedigree(parents | {"sibling": ["f1", "z"]})
    result, found = whole(walker(data), "f0", name="family")
    assert (found, result["dataframe"]["tableName"]) == (parents, "family")
    assert (result["cycleCount"], result["depthReached"], truncated(result)) == (1, 27, False)
    assert warned(result, "its own ancestor")


def test_whole_descendants_have_both_their_parents(walker):
    result, found = whole(walker(), "g5", direction="descendants")
    assert found == {"g5": [None, None], "g2": ["g4", "g5"], "g1": ["g2", "g3"]}
    assert warned(result, "2 parents", "g3, g4") and not truncated(result)


def test_a_whole_pedigree_with_a_failed_branch_names_it(breeder):
    lab = breeder(without=PEDIGREE)
    lab.remote.fail("/germplasm/g3/pedigree", html(503, "Down"))
    result, found = whole(lab, "g1")
    assert truncated(result) and warned(result, "(g3)", "503") and "g6" not in found


def test_a_whole_pedigree_is_not_cut_at_a_thousand_lines(breeder):
    lab = breeder(generated(pedigree=6001)).connected()
    result, found = whole(lab, "n0")
    assert found == {
        f"n{n}": [f"n{2 * n + 1}", f"n{2 * n + 2}"] if n < 3000 else [None, None]
        for n in range(6001)
    }
    assert not truncated(result) and len(lab.remote.seen) <= 30


def test_the_whole_potato_pedigree_is_that_of_the_file(breeder):
    parents = parents_in("potato-chip/pedigree.csv", "id")
    roots = list(parents)[-300:]
    lines = {line for root in roots for line in ancestors(parents, root, 50)}
    lab = breeder(crop_data("potato"))
    lab.fails("invalid_arguments", "walk_pedigree", germplasmDbIds=roots[:21])
    _, found = whole(lab, *roots)
    assert found == {line: parents.get(line, [None, None]) for line in lines}


@pytest.mark.parametrize("one_line", [True, False], ids=["as it is", "mended"])
def test_a_whole_pedigree_on_breedbase(breedbase, one_line):
    db, dice = Database(), random.Random(1)
    made = [db.add_germplasm(f"founder {n}") for n in range(30)]
    for n in range(1500):
        made.append(db.add_germplasm(f"line {n}", *dice.choices([*made[-100:], None], k=2)))
    parents = {x.id: [one and one.id for one in (x.mother, x.father)] for x in made}
    lab = breedbase(db, pedigree_takes_one_line=one_line).connected()
    result, found = whole(lab, made[-1].id)
    assert found == {line: parents[line] for line in ancestors(parents, made[-1].id, 200)}
    assert not truncated(result) and len(lab.remote.seen) < len(found) / 2


def test_a_large_family_on_breedbase_takes_few_requests(breedbase):
    db = Database()
    mother, father = db.add_germplasm("mother"), db.add_germplasm("father")
    children = [db.add_germplasm(f"child {n}", mother, father).id for n in range(5100)]
    lab = breedbase(db).connected()
    _, found = whole(lab, mother.id, direction="descendants")
    assert found == {mother.id: [None, None]} | {x: [mother.id, father.id] for x in children}
    assert len(lab.remote.seen) <= 3
