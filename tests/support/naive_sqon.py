"""execute_query on the donors, document by document, from Arranger's rules with its defects mended.

It shares nothing with the product. A SQON first becomes tuples:
("and" | "or" | "not", children), ("same", leaves), or a Leaf.
"""

import math
import re
import struct
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction

from donors import DOCUMENTS, NESTED, ORDERED, TYPES

MISSING = "__missing__"
TRUE, FALSE = ("and", []), ("or", [])


def levels(name):
    return [path for path in NESTED if name.startswith(path + ".")]


def reach(value, keys):
    if isinstance(value, list):
        return [found for item in value for found in reach(item, keys)]
    if value is None:
        return []
    return reach(value.get(keys[0]), keys[1:]) if keys else [value]


def under(entry, at, name):
    """What an entry of the nested path `at` (or "", a document) holds at `name`."""
    return [entry] if at == name else reach(entry, name.removeprefix(at).strip(".").split("."))


def date_span(value):
    if isinstance(value, int):
        return value, value
    value = value + "-01" if len(value) == 7 else value
    moment = datetime.fromisoformat(value)
    start = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
    clock = re.split("[Z+-]", value[11:])[0]
    return start, start + {0: 86_400_000, 5: 60_000, 8: 1000, 12: 1}[len(clock)] - 1


def span(kind, value):
    if kind == "date":
        return date_span(value)
    if kind == "boolean":
        value = value in (True, "true")
    elif kind == "float":
        value = struct.unpack("f", struct.pack("f", float(value)))[0]
    else:
        value = float(value) if kind in ORDERED else str(value)
    return value, value


def bag(entry, at, name):
    values = under(entry, at, name)
    if TYPES[name] == "text":
        return [word for text in values for word in re.findall(r"\w+(?:[.':]\w+)*", text.lower())]
    return [span(TYPES[name], value)[0] for value in values]


@dataclass(frozen=True)
class Leaf:
    name: str
    op: str  # in, all, a range, wildcard, regex or exists.
    values: tuple = ()
    flipped: bool = False  # An entry passes if the test fails.
    every: bool = False  # All entries must pass, not just one.
    picks: bool = False
    required: bool = False

    @property
    def level(self):
        return ["", *levels(self.name)][-1]

    def test(self, entry):
        if self.op == "exists":
            return bool(under(entry, self.level, self.name))
        held = bag(entry, self.level, self.name)
        if self.op == "regex":
            return any(re.fullmatch(self.values[0].replace("*", ".*"), one) for one in held)
        if self.op == "wildcard":
            pattern = re.escape(self.values[0]).replace(r"\*", ".*").replace(r"\?", ".")
            return bool(pattern) and any(re.fullmatch(pattern, one, re.I | re.A) for one in held)
        spans = [span(TYPES[self.name], value) for value in self.values]
        if self.op in ("in", "all"):
            found = [any(low <= one <= high for one in held) for low, high in spans]
            return any(found) if self.op == "in" else all(found)
        if self.op == "between":
            first, last = spans if spans[0][0] <= spans[1][1] else spans[::-1]
            return any(first[0] <= one <= last[1] for one in held)
        passes = {
            "gt": lambda one, low, high: one > high,
            "gte": lambda one, low, high: one >= low,
            "lt": lambda one, low, high: one < low,
            "lte": lambda one, low, high: one <= high,
        }[self.op]
        return any(all(passes(one, *bound) for bound in spans) for one in held)

    def passes(self, entry):
        return self.test(entry) != self.flipped


def holds(node, document):
    if isinstance(node, Leaf):
        if node.op == "all":
            return all(holds(replace(node, op="in", values=(v,)), document) for v in node.values)
        results = [node.passes(entry) for entry in under(document, "", node.level)]
        return all(results) if node.every else any(results)
    op, children = node
    if op == "same":
        return hold_together(children, document, "")
    results = [holds(child, document) for child in children]
    return {"and": all(results), "or": any(results), "not": not any(results)}[op]


def hold_together(leaves, entry, at):
    deeper = defaultdict(list)
    for leaf in leaves:
        if leaf.level != at:
            deeper[next(path for path in levels(leaf.name) if len(path) > len(at))].append(leaf)
        elif not leaf.passes(entry):
            return False
    return all(
        any(hold_together(some, inner, path) for inner in under(entry, at, path))
        for path, some in deeper.items()
    )


def leaves_of(node):
    return [node] if isinstance(node, Leaf) else [x for child in node[1] for x in leaves_of(child)]


def read_leaf(sqon, negated, in_root_and, pivot):
    op, content = sqon["op"], sqon["content"]
    values = content["value"] if isinstance(content["value"], list) else [content["value"]]

    def placed(leaf, pivot=pivot, in_root_and=in_root_and):
        direct = leaf.level == leaf.name.rpartition(".")[0]
        required = in_root_and and len(levels(leaf.name)) == 1 and leaf.op != "wildcard"
        return replace(
            leaf, picks=direct and not negated and pivot != leaf.level, required=required
        )

    if op == "wildcard":
        return "or", [placed(Leaf(name, op, tuple(values))) for name in content["fieldNames"]]
    name = content["fieldName"]
    if op not in ("in", "not-in", "some-not-in", "all"):
        return placed(Leaf(name, op, tuple(values)))
    excludes = op in ("not-in", "some-not-in")
    plain = [value for value in values if value != MISSING and "*" not in str(value)]
    blank = Leaf(name, "all" if op == "all" else "in", flipped=excludes, every=op == "some-not-in")
    parts = [replace(blank, values=tuple(plain))] if plain or not values else []
    if "pivot" in sqon:
        parts = [replace(blank, op="in", values=(value,)) for value in plain]
    parts += [replace(blank, op="regex", values=(v,)) for v in values if "*" in str(v)]
    parts += [Leaf(name, "exists", flipped=not excludes) for value in values if value == MISSING]
    if len(parts) == 1:
        return placed(parts[0])
    if op == "in":
        return "or", [placed(part, None, False) for part in parts]
    if levels(name) and (op == "not-in" or "pivot" in sqon):
        return "same", [placed(part, levels(name)[0]) for part in parts]
    return "and", [placed(part) for part in parts]


def spliced(sqon):
    for child in sqon["content"]:
        same_op = child["op"] == sqon["op"] != "not"
        if same_op and child.get("pivot", sqon.get("pivot")) == sqon.get("pivot"):
            yield from spliced(child)
        else:
            yield child


def read(sqon, negated=False, in_root_and=False, pivot=None, root=False):
    op = sqon["op"]
    if op not in ("and", "or", "not"):
        return read_leaf(sqon, negated, in_root_and, pivot)
    pivot = sqon["pivot"].split(".")[0] if "pivot" in sqon else None
    written = list(spliced(sqon))
    nodes = [read(one, negated != (op == "not"), root and op == "and", pivot) for one in written]
    bound = defaultdict(list)
    for one, node in zip(written, nodes, strict=True):
        plain = one["op"] in ("in", "not-in", "gt", "gte", "lt", "lte", "between")
        if (
            plain
            and levels(one["content"]["fieldName"])
            and (isinstance(node, Leaf) or node[0] != "or")
        ):
            bound[levels(one["content"]["fieldName"])[0]].append(node)
    if op != "or" and pivot in bound:
        nodes = [node for node in nodes if not any(node is x for xs in bound.values() for x in xs)]
        nodes += [("same", leaves_of(("and", some))) for some in bound.values()]
    if not nodes or (op == "or" and TRUE in nodes):
        return TRUE
    if (FALSE if op == "and" else TRUE) in nodes:
        return FALSE
    nodes = [node for node in nodes if node not in (TRUE, FALSE)]
    return (op, nodes) if nodes or op == "or" else TRUE


def meaning(sqon):
    is_group = sqon["op"] in ("and", "or", "not")
    return read(sqon if is_group else {"op": "and", "content": [sqon]}, root=True)


def matching(sqon):
    node = meaning(sqon)
    return [document for document in DOCUMENTS if holds(node, document)]


def without(node, name):
    if isinstance(node, Leaf):
        return None if node.name == name and node.op not in ("wildcard", "regex") else node
    rest = [kept for child in node[1] if (kept := without(child, name))]
    return (node[0], rest) if rest or not node[1] else None


def chains(document, name):
    """Each entry of the level of `name`, as the document and the entries on the way to it."""
    found, at = [[document]], ""
    for path in levels(name):
        found = [[*chain, entry] for chain in found for entry in under(chain[-1], at, path)]
        at = path
    return found


def counted_chains(node, name, filters_itself):
    """The filter that an aggregation's documents match, and the entries that it counts."""
    scope = node if filters_itself else without(node, name) or TRUE
    counted = [chain for one in DOCUMENTS if holds(scope, one) for chain in chains(one, name)]
    usable = [x for x in leaves_of(node) if filters_itself or x.name != name or x.op == "wildcard"]
    for depth, path in enumerate(levels(name), 1):
        picks = [x for x in usable if x.level == path and x.picks]
        required = [x for x in usable if x.level == path == levels(name)[-1] and x.required]
        counted = [
            chain
            for chain in counted
            if (not picks or any(x.passes(chain[depth]) for x in picks))
            and all(x.passes(chain[depth]) for x in required)
        ]
    return scope, counted


def entry_bag(chain, name):
    return bag(chain[-1], ["", *levels(name)][-1], name)


def values_to_count(node, name):
    """For countBy: each entry whose document matches both whole and with that entry alone."""

    def alone(chain, paths):
        return (
            chain[0] | {paths[0].split(".")[-1]: [alone(chain[1:], paths[1:])]}
            if paths
            else chain[0]
        )

    found = [chain for one in DOCUMENTS if holds(node, one) for chain in chains(one, name)]
    return [chain for chain in found if holds(node, alone(chain, levels(name)))]


def distinct_by_key(node, name, filters_itself, by):
    scope, counted = counted_chains(node, name, filters_itself)
    shared = len(set(levels(name)) & set(levels(by)))
    held, found = defaultdict(set), defaultdict(set)
    for chain in values_to_count(scope, by):
        held[id(chain[shared])].update(entry_bag(chain, by))
    for chain in counted:
        for key in entry_bag(chain, name) or [MISSING]:
            found[str(int(key)) if isinstance(key, bool) else key] |= held[id(chain[shared])]
    return {key: len(values) for key, values in found.items()}


def aggregate(node, name, filters_itself, include_missing):
    counted = [
        (chain[0]["code"], chain[-1]) for chain in counted_chains(node, name, filters_itself)[1]
    ]
    at = ["", *levels(name)][-1]
    if TYPES[name] in ORDERED:
        values = [value for _, entry in counted for value in bag(entry, at, name)]
        total = math.fsum(values)
        extremes = {"min": min(values, default=None), "max": max(values, default=None)}
        mean = total / len(values) if values else None
        return {"stats": extremes | {"avg": mean, "sum": total, "count": len(values)}}
    owners = defaultdict(set)
    for owner, entry in counted:
        for key in set(bag(entry, at, name)) or [None]:
            owners[key].add(owner)
    keys = sorted(set(owners) - {None}, key=lambda key: (-len(owners[key]), str(key).encode()))
    buckets = [
        {
            "key": str(int(key)) if isinstance(key, bool) else MISSING if key is None else key,
            "key_as_string": str(key).lower() if isinstance(key, bool) else None,
            "doc_count": len(owners[key]),
        }
        for key in keys + [None] * (include_missing and None in owners)
    ]
    return {"bucket_count": len(buckets), "buckets": buckets}


def sort_by(documents, key):
    name, descending = key["fieldName"], key.get("order") == "desc"
    mode = key.get("mode", "max" if descending else "min")

    def value_of(document):
        values = [
            v.encode() if isinstance(v, str) else Fraction(v) for v in bag(document, "", name)
        ]
        if mode != "avg":
            return {"min": min, "max": max, "sum": sum}[mode](values)
        mean = sum(values) / len(values)
        return mean if TYPES[name] in ("float", "double") else math.floor(mean + Fraction(1, 2))

    lacking = [document for document in documents if not bag(document, "", name)]
    having = sorted((d for d in documents if bag(d, "", name)), key=value_of, reverse=descending)
    first = key.get("missing", "first" if key.get("order") == "asc" else "last") == "first"
    return lacking + having if first else having + lacking


def answer(query):
    documents = matching(query["sqon"])
    for key in reversed(query["sort"]):
        documents = sort_by(documents, key)
    options = query["aggregationsFilterThemselves"], query["includeMissing"]
    return {
        "total": len(documents),
        "hits": [{"code": d["code"]} for d in documents[query["offset"] :][: query["first"]]],
        "aggregations": {
            name.replace(".", "__"): aggregate(meaning(query["sqon"]), name, *options)
            for name in query["aggregationFields"]
        },
    }
