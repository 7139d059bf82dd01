"""Germplasm and pedigrees."""

import re

from .core import STUDY_FILTERS
from .database import CROP, EPITHET, GENUS, Germplasm
from .query import Answer, Filters, Query, Row, nulls

FULL_TREE_DEPTH = 5
SCOPES = ("studyDbId", "studyName", "programDbId", "trialDbId")


def species(query: Query) -> str:
    return f"{GENUS} {EPITHET}" if query.defects.species_is_binomial else EPITHET


def page_of(query: Query, line: Germplasm) -> str:
    return f"{query.origin}/stock/{line.id}/view"


def name_pattern(query: Query, names: list[str]) -> re.Pattern[str]:
    """Names are matched by SQL's ILIKE, so `%` and `_` are wildcards even in an exact match."""
    contains = query.value("matchMethod") == "wildcard"
    wild = {"%": ".*", "_": "."}
    if contains or not query.defects.wildcard_needs_match_method:
        wild |= {"*": ".*", "?": "."}
    either = "|".join("".join(wild.get(c) or re.escape(c) for c in name) for name in names)
    return re.compile(f".*(?:{either}).*" if contains else either, re.IGNORECASE)


def germplasm(query: Query) -> Answer:
    db = query.db
    query = query.ignoring(
        "collection parentDbId progenyDbId programDbId trialDbId",
        query.defects.other_filters_ignored,
    )
    found = list(db.germplasm.values())
    if ids := query.values("germplasmDbId"):
        found = [db.germplasm[key] for key in sorted(set(ids)) if key in db.germplasm]
    pattern = name_pattern(query, names := query.values("germplasmName"))
    if names:
        found = [line for line in found if pattern.fullmatch(line.name)]
    if synonyms := query.values("synonym"):
        if query.defects.other_filters_ignored:  # Only the last counts, and as a part of a synonym.
            part = synonyms[-1].lower()
            found = [line for line in found if any(part in one.lower() for one in line.synonyms)]
        else:
            found = query.select(found, {"synonym": lambda line: line.synonyms})
    scope = {name: STUDY_FILTERS[name] for name in SCOPES if query.values(name)}
    if scope:
        grown = {
            unit.germplasm for one in query.select(db.studies.values(), scope) for unit in one.units
        }
        found = [line for line in found if line in grown]
    filters: Filters[Germplasm] = {
        "accessionNumber": lambda line: line.accession_number,
        "germplasmPUI": lambda line: page_of(query, line),
        "commonCropName": lambda line: CROP,
        "genus": lambda line: GENUS,
        "species": lambda line: species(query),
        "collection": lambda line: None,
        "parentDbId": lambda line: (parent.id for parent, _ in line.parents()),
        "progenyDbId": lambda line: (child.id for child, _ in line.progeny),
    }
    found = query.select(found, filters)
    return query.listing(found, lambda line: line_row(query, line), "Germplasm result constructed")


def line_in_path(query: Query) -> Germplasm:
    if query.key not in query.db.germplasm:
        raise query.missing("GermplasmDbId does not exist in the database")
    return query.db.germplasm[query.key]


def one_germplasm(query: Query) -> Answer:
    return Answer(line_row(query, line_in_path(query)), 1, "Germplasm detail result constructed")


def cross(line: Germplasm, unknown: str) -> str:
    return "/".join(parent.name if parent else unknown for parent in (line.mother, line.father))


def names_of(line: Germplasm) -> Row:
    return {"germplasmDbId": line.id, "germplasmName": line.name}


def line_row(query: Query, line: Germplasm) -> Row:
    blank = "countryOfOriginCode instituteCode instituteName seedSource seedSourceDescription"
    empty = "externalReferences germplasmOrigin storageTypes taxonIds"
    return {
        **nulls(
            "acquisitionDate additionalInfo biologicalStatusOfAccessionDescription collection "
            "germplasmPreprocessing speciesAuthority subtaxa subtaxaAuthority"
        ),
        **dict.fromkeys(blank.split(), ""),
        **dict.fromkeys(empty.split(), ()),
        **names_of(line),
        "defaultDisplayName": line.name,
        "accessionNumber": line.accession_number,
        "synonyms": [{"synonym": one, "type": None} for one in line.synonyms],
        "pedigree": cross(line, "NA"),
        "commonCropName": CROP,
        "genus": GENUS,
        "species": species(query),
        "germplasmPUI": page_of(query, line),
        "documentationURL": page_of(query, line),
        "biologicalStatusOfAccessionCode": 0,
        "breedingMethodDbId": "unknown",
        "donors": [nulls("donorAccessionNumber donorInstituteCode")],
    }


def relatives(pairs: list[tuple[Germplasm, str]]) -> list[Row]:
    return [names_of(line) | {"parentType": role} for line, role in pairs]


def siblings(line: Germplasm) -> list[Row]:
    children = dict.fromkeys(child for child, _ in line.mother.progeny) if line.mother else {}
    return [
        names_of(child)
        for child in children
        if child is not line and (child.mother, child.father) == (line.mother, line.father)
    ]


def parents_of_one(query: Query) -> Answer:
    line = line_in_path(query)
    result = nulls("crossingProjectDbId crossingYear familyCode") | names_of(line)
    result |= {"parents": relatives(line.parents()), "siblings": siblings(line)}
    result["pedigree"] = cross(line, "")
    return Answer(result, 1, "Germplasm pedigree result constructed", paging=(0, 1))


def progeny_of_one(query: Query) -> Answer:
    """Never paged."""
    line = line_in_path(query)
    result, count = names_of(line) | {"progeny": relatives(line.progeny)}, len(line.progeny)
    return Answer(result, count, "Germplasm progeny result constructed", paging=(0, max(10, count)))


def pedigree(query: Query) -> Answer:
    one_line = query.defects.pedigree_takes_one_line
    parents = query.value("includeParents", "true") == "true"
    progeny = query.value("includeProgeny", "true") == "true"
    with_siblings = query.value("includeSiblings") == "true"

    def node(line: Germplasm) -> Row:
        return {
            **nulls(
                "breedingMethodDbId breedingMethodName crossingProjectDbId crossingYear "
                "defaultDisplayName familyCode germplasmPUI"
            ),
            **names_of(line),
            "pedigreeString": cross(line, ""),
            "parents": relatives(line.parents()) if parents else [],
            "progeny": relatives(line.progeny) if progeny else [],
            "siblings": siblings(line) if with_siblings else [],
            "additionalInfo": {},
            "externalReferences": [],
        }

    query.require_numbers("germplasmDbId")
    ids, lines = query.values("germplasmDbId"), query.db.germplasm
    roots = [lines[key] for key in (ids[:1] if one_line else ids or lines) if key in lines]
    message = "Germplasm pedigree result constructed"
    if not one_line:
        return query.listing(standard_tree(query, roots), node, message)
    found = [line for root in roots for line in depth_first_tree(query, root, parents, progeny)]
    return Answer({"data": [node(line) for line in found] or None}, len(found), message)


def depth_first_tree(query: Query, root: Germplasm, up: bool, down: bool) -> list[Germplasm]:
    """A depth of 1 is the root alone. A line first met on a long path is not expanded again."""
    full = query.value("includeFullTree", "false") != "false"
    up_to = FULL_TREE_DEPTH if full else int(query.value("pedigreeDepth", "1"))
    down_to = FULL_TREE_DEPTH if full else int(query.value("progenyDepth", "1"))
    found: dict[Germplasm, None] = {}
    stack = [(root, 1)]
    while stack:
        line, depth = stack.pop()
        if line not in found:
            found[line] = None
            near = line.progeny if down and depth < down_to else []
            near = near + (line.parents() if up and depth < up_to else [])
            stack += [(one, depth + 1) for one, _ in reversed(near)]
    return list(found)


def standard_tree(query: Query, roots: list[Germplasm]) -> list[Germplasm]:
    full = query.value("includeFullTree") == "true"
    found = dict.fromkeys(roots)
    for name, step in ("pedigreeDepth", Germplasm.parents), ("progenyDepth", lambda x: x.progeny):
        level = roots
        for _ in range(len(query.db.germplasm) if full else int(query.value(name, "0"))):
            level = list({one: None for line in level for one, _ in step(line) if one not in found})
            found |= dict.fromkeys(level)
    return list(found)
