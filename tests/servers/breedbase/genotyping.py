"""Variant sets, variants, call sets and calls. Variants come in the order of their names."""

from dataclasses import replace

from .database import Germplasm, Variant, VariantSet
from .query import Answer, Crash, Query, Row, nulls

CALL_FORMAT = {
    "expandHomozygotes": True,
    "sepPhased": "|",
    "sepUnphased": "/",
    "unknownString": ".",
}


def sets_asked(query: Query) -> list[VariantSet]:
    return query.select(query.db.variant_sets.values(), {"variantSetDbId": lambda one: one.id})


def variants_asked(query: Query, within: VariantSet) -> list[Variant]:
    names = set(query.values("variantDbId")) or within.variants
    return [within.variants[name] for name in sorted(names) if name in within.variants]


def variant_sets(query: Query) -> Answer:
    filters = {
        "studyDbId": lambda one: one.project,
        "callSetDbId": lambda one: (line.id for line in one.lines),
    }
    found = query.select(sets_asked(query), filters)
    return query.listing(found, variant_set_row, "VariantSets result constructed")


def variant_set_row(one: VariantSet) -> Row:
    analysis = {"analysisDbId": one.protocol, "analysisName": one.name}
    return {
        "variantSetDbId": one.id,
        "variantSetName": f"gbs - {one.name}",
        "studyDbId": one.project,
        "referenceSetDbId": one.protocol,
        "callSetCount": len(one.lines),
        "variantCount": len(one.variants),
        "analysis": [nulls("created description software type updated") | analysis],
        "availableFormats": [{"dataFormat": "json", "fileFormat": "json", "fileURL": None}],
        "additionalInfo": {},
    }


def variants(query: Query) -> Answer:
    defects = query.defects
    if defects.variants_need_set and not query.values("variantSetDbId"):
        raise Crash
    found = [(one, variant) for one in sets_asked(query) for variant in variants_asked(query, one)]
    start, end = int(query.value("start", "0")), int(query.value("end", "0"))
    if not defects.variants_ignore_region:
        chromosomes = dict.fromkeys(["referenceName", "referenceDbId"], lambda pair: pair[1].chrom)
        found = [
            (one, variant)
            for one, variant in query.select(found, chromosomes)
            if start < start_of(query, variant) + len(variant.ref)
            and (not end or start_of(query, variant) < end)
        ]
    answer = query.listing(
        found, lambda pair: variant_row(query, *pair), "Variants result constructed"
    )
    if defects.later_variant_pages_empty:  # The page is cut by SQL, and then cut again.
        rows = answer.result["data"]
        return replace(answer, result={"data": [] if query.page else rows}, total=len(rows))
    return answer


def variants_of_set(query: Query) -> Answer:
    answer = variants(query.narrowed(variantSetDbId=[query.key]))
    return replace(answer, paging=(0, 1)) if query.defects.later_variant_pages_empty else answer


def start_of(query: Query, variant: Variant) -> int:
    return variant.pos if query.defects.starts_count_from_one else variant.pos - 1


def variant_row(query: Query, within: VariantSet, variant: Variant) -> Row:
    start = start_of(query, variant)
    if query.defects.alternates_joined_by_commas:
        spelling = {"alternate_bases": variant.alt, "variantNames": variant.name}
    else:
        spelling = {"alternateBases": variant.alt.split(","), "variantNames": [variant.name]}
    return {
        **nulls("created filtersFailed updated variantType"),
        **spelling,
        "variantDbId": variant.name,
        "variantSetDbId": [within.id],
        "referenceName": variant.chrom,
        "referenceBases": variant.ref,
        "start": str(start) if query.searching and query.defects.searched_start_is_text else start,
        "end": start + len(variant.ref),
        "filtersApplied": True,
        "filtersPassed": True,
        "additionalInfo": {},
        "ciend": [[]],
        "cipos": [[]],
        "svlen": [],
    }


def call_sets(query: Query) -> Answer:
    sets_of: dict[Germplasm, list[VariantSet]] = {}
    for one in sets_asked(query):
        for line in one.lines:
            sets_of.setdefault(line, []).append(one)
    filters = dict.fromkeys(["callSetDbId", "sampleDbId", "germplasmDbId"], lambda line: line.id)
    filters |= dict.fromkeys(["callSetName", "germplasmName"], lambda line: line.name)
    found = query.select(sets_of, filters)
    if query.defects.call_set_order_varies and query.page % 2 == 0:
        found.reverse()

    def row(line: Germplasm) -> Row:
        return nulls("created updated") | {
            "callSetDbId": line.id,
            "callSetName": line.name,
            "sampleDbId": line.id,
            "additionalInfo": {"germplasmDbId": line.id},
            "studyDbId": sorted({one.project for one in sets_of[line]}),
            "variantSetDbIds": [one.id for one in sets_of[line]],
        }

    answer = query.listing(found, row, "CallSets result constructed")
    if query.defects.empty_call_set_page_is_blank:
        answer.result["data"] = answer.result["data"] or [""]
    return answer


def call_sets_of_set(query: Query) -> Answer:
    return call_sets(query.narrowed(variantSetDbId=[query.key]))


def genotype_fields(query: Query, within: VariantSet, variant: Variant, column: int) -> Row:
    text = variant.genotypes[column]
    commas = query.defects.calls_joined_by_commas
    if not within.dosages_only:
        if "|" in text:
            text = "|".join(variant.bases(text))
        elif commas:
            known = sorted(
                (one for one in variant.bases(text) if one != "."), key=variant.ref.__ne__
            )
            text = ",".join(known)
        else:
            text = "/".join(variant.bases(text))
    if commas:
        return {"genotype": {"values": text}}
    return {"genotype": {"values": [text]}, "genotypeValue": text, "variantSetDbId": within.id}


def calls(query: Query, message: str = "Calls result constructed") -> Answer:
    """Line by line. Only the calls on the page are made, however many there are."""
    wanted = set(query.values("callSetDbId"))
    rows: list[Row] = []
    total, first = 0, query.page * query.size
    for within in sets_asked(query):
        found = variants_asked(query, within)
        for column, line in enumerate(within.lines):
            if wanted and line.id not in wanted:
                continue
            skipped = max(0, first - total)
            rows += [
                nulls("additionalInfo genotype_likelihood phaseSet")
                | {"callSetDbId": line.id, "callSetName": line.name}
                | {"variantDbId": variant.name, "variantName": variant.name}
                | genotype_fields(query, within, variant, column)
                for variant in found[skipped : skipped + query.size - len(rows)]
            ]
            total += len(found)
    spelling = dict.fromkeys(CALL_FORMAT) if query.defects.calls_joined_by_commas else CALL_FORMAT
    return Answer({"data": rows} | spelling, total, message)


def calls_of_set(query: Query) -> Answer:
    answer = calls(query.narrowed(variantSetDbId=[query.key]), "VariantSets result constructed")
    for row in answer.result["data"]:
        row["additionalInfo"] = {}
    return answer


def calls_of_variant(query: Query) -> Answer:
    return calls(query.narrowed(variantDbId=[query.key]), "VariantSets result constructed")


def calls_of_call_set(query: Query) -> Answer:
    message = "Markerprofiles allelematrix result constructed"
    return calls(query.narrowed(callSetDbId=[query.key]), message)


def allele_matrix(query: Query) -> Answer:
    """As the standard has it, for one set. Breedbase itself has no such route."""
    within = next(iter(sets_asked(query)), VariantSet("", "", "", []))
    ids = dict.fromkeys(["callSetDbId", "germplasmDbId"], lambda at: within.lines[at].id)
    pagination, windows = [], []
    for name, dimension, found in (
        ("Variant", "VARIANTS", variants_asked(query, within)),
        ("CallSet", "CALLSETS", query.select(range(len(within.lines)), ids)),
    ):
        page = int(query.value(f"dimension{name}Page", "0"))
        size = int(query.value(f"dimension{name}PageSize", "1000"))
        windows.append(replace(query, page=page, size=size).window(found))
        counts = {"totalCount": len(found), "totalPages": -(-len(found) // size)}
        pagination.append({"dimension": dimension, "page": page, "pageSize": size} | counts)
    rows, columns = windows
    matrix = {
        "dataMatrixAbbreviation": "DS" if within.dosages_only else "GT",
        "dataType": "string",
        "dataMatrix": [[variant.genotypes[at] for at in columns] for variant in rows],
    }
    result = CALL_FORMAT | {
        "variantSetDbIds": [within.id],
        "variantDbIds": [variant.name for variant in rows],
        "callSetDbIds": [within.lines[at].id for at in columns],
        "dataMatrices": [matrix],
        "pagination": pagination,
    }
    return Answer(result, 0, "Allele matrix result constructed")
