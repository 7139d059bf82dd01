"""What the BrAPI tools answer, as plain values that a database's truth can be compared with."""

import re
from typing import Any

from brapi_fixtures import Breeder

Row = dict[str, Any]


def whole(lab: Breeder, tool: str, /, **arguments: Any) -> Row:
    """The result of a call, which must not lack rows."""
    result = lab.call(tool, **arguments)
    assert not result.get("truncated") and not result.get("incomplete"), result["warnings"]
    return result


def rows_in(lab: Breeder, handle: Row, *keys: str) -> list[tuple[Any, ...]]:
    columns = ", ".join(f'"{key}"' for key in keys)
    rows = lab.query(handle, f"SELECT {columns} FROM t")
    return sorted((tuple(row[key] for key in keys) for row in rows), key=str)


def found(lab: Breeder, entity: str, key: str, /, **filters: Any) -> list[str]:
    """One key of every row that a finder finds, sorted."""
    result = whole(lab, f"find_{entity}", **filters)
    values = lab.column(result, key)
    assert result["totalCount"] == len(values)
    return values


def observed(lab: Breeder, **filters: Any) -> dict[str, str]:
    """The value of each observation found, by id."""
    result = whole(lab, "find_observations", **filters)
    if handle := result.get("dataframe"):
        pairs = rows_in(lab, handle, "observationDbId", "value")
    else:
        pairs = [(row["observationDbId"], row["value"]) for row in result["results"]]
    values = {str(key): str(value) for key, value in pairs}
    assert result["totalCount"] == len(pairs) == len(values)
    return values


def matrix_cells(lab: Breeder, **arguments: Any) -> dict[tuple[str, str], float]:
    """A wide phenotype matrix's values, by the line's id and the variable's name."""
    result = whole(lab, "build_phenotype_matrix", **arguments)
    return {
        (str(row["germplasmDbId"]), name.partition("|")[0]): float(row[column])
        for row in lab.query(result["dataframe"])
        for column, name in result["variableLegend"].items()
        if row[column] is not None
    }


def alleles(genotype: str) -> tuple[str, ...]:
    """A GT, in one spelling: an unphased call has no order."""
    return tuple(genotype.split("|")) if "|" in genotype else tuple(sorted(genotype.split("/")))


def vcf_calls(text: str) -> dict[tuple[str, int, str, str, str], tuple[str, ...]]:
    """The alleles of each call of a VCF, by CHROM, POS, REF, ALT and sample."""
    header, *records = (line.split("\t") for line in text.splitlines() if line[:2] != "##")
    return {
        (record[0], int(record[1]), record[3], record[4], sample): alleles(call.split(":")[0])
        for record in records
        for sample, call in zip(header[9:], record[9:], strict=True)
    }


def bases_called(call: Row) -> list[str]:
    """The bases in a row of brapi_find_genotype_calls, sorted."""
    return sorted(re.findall("[ACGT]+", " ".join(call["genotype"]["values"])))


def parent_links(walk: Row) -> set[tuple[str, str]]:
    """Each parent and child of a pedigree's walk."""
    return {
        (edge["from"], edge["to"])
        if edge["relationship"] == "parent"
        else (edge["to"], edge["from"])
        for edge in walk["edges"]
    }
