"""A loopback imitation of Gigwa's BrAPI v2 routes for genotypes.

It follows the behaviour of GuilhemSempere/Mgdb2BrapiV2Impl at 6c308b1, and was never compared with
a running Gigwa. As a program it serves synthetic data, prints its URL, and stops when its stdin
closes.
"""

import argparse
import json
import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from brapi_server import BrapiServer, Data, Reply, Request, Row, envelope, html, reply, texts

DATABASE = "Rice"
READS = [
    "serverinfo",
    "calls",
    "variants",
    "allelematrix",
    "variantsets/{variantSetDbId}/export/{dataFormat}",
]
SEARCHES = ["calls", "variants", "allelematrix", "callsets", "samples"]
FILTERS = ["variantSetDbId", "variantDbId", "callSetDbId", "germplasmDbId", "sampleDbId"]


def gigwa_id(*parts: object) -> str:
    return "§".join(map(str, [DATABASE, *parts]))


@dataclass(frozen=True)
class Marker:
    name: str
    chrom: str
    pos: int  # From 1.
    alleles: Sequence[str]  # The reference first.
    genotypes: tuple[str, ...]  # As VCF's GT, for each line of the run.
    end: int | None = None  # VCF's END, of a structural variant.


@dataclass(frozen=True)
class Run:
    """What one import made: a variant set, with a sample and a call set for each line."""

    name: str
    lines: Sequence[str]
    markers: Sequence[Marker]

    @property
    def id(self) -> str:
        return gigwa_id(1, self.name)


@dataclass(frozen=True)
class CallSet:
    number: int
    run: Run
    column: int

    @property
    def ids(self) -> dict[str, str]:
        line = self.run.lines[self.column]
        return {
            "callSetDbId": gigwa_id(self.number),
            "sampleDbId": gigwa_id(f"{line}-{self.run.name}"),
            "germplasmDbId": gigwa_id(line),
            "variantSetDbId": self.run.id,
        }


def spelt(genotype: str, expand: bool, phased: bool, bases: Sequence[str] | None = None) -> str:
    alleles = genotype.replace("|", "/").split("/")
    if set(alleles) == {"."}:
        return "."
    if bases:
        alleles = [one if one == "." else bases[int(one)] for one in alleles]
    if len(set(alleles)) == 1 and not expand:
        return alleles[0]
    return ("|" if phased and "|" in genotype else "/").join(alleles)


def paged(rows: Sequence[Any], page: int, size: int) -> Sequence[Any]:
    return rows[page * size : (page + 1) * size]


def counts(total: int, size: int) -> Row:
    return {"pageSize": size, "totalCount": total, "totalPages": -(-total // max(size, 1))}


class Gigwa(BrapiServer):
    """`most_calls` is its alleleSearchMaxTotalPageSize. Unless `expands`, it is deaf to
    expandHomozygotes, which Gigwa is not."""

    def __init__(self, runs: Sequence[Run], most_calls: int = 10_000, expands: bool = True) -> None:
        self.runs, self.most_calls, self.expands = runs, most_calls, expands
        columns = [(run, column) for run in runs for column in range(len(run.lines))]
        self.call_sets = [CallSet(n, *column) for n, column in enumerate(columns, 1)]
        self.ids = [one.ids for one in self.call_sets]
        self.chosen: dict[str, list[CallSet]] = {}
        self.matrix_rows: dict[tuple[object, ...], str] = {}
        super().__init__(Data())

    def services(self) -> dict[str, list[str]]:
        listed = {one: ["GET"] for one in READS} | {f"search/{one}": ["POST"] for one in SEARCHES}
        return {one: methods for one, methods in listed.items() if one not in self.quirks.without}

    def answer(self, request: Request) -> Reply:
        if request.method not in self.services().get(request.path[1:], []):
            return html(404, "Not Found")
        noun = request.path.rsplit("/", 1)[1]
        if noun == "serverinfo":
            return reply(envelope({"calls": self.listed_services()}))  # It has no name.
        asked = request.json if request.method == "POST" else self.as_search(request)
        if not any(asked.get(f"{key}s") for key in FILTERS):
            return reply(envelope({}, error="A filter is needed"), 400)
        answer: Reply = getattr(self, f"search_{noun}")(asked)
        return answer

    @staticmethod
    def as_search(request: Request) -> Row:
        query = {key: values[0] for key, values in request.query.items()}
        asked: Row = query | {f"{key}s": [query[key]] for key in FILTERS if key in query}
        asked["dataMatrixAbbreviations"] = query.get("dataMatrixAbbreviations", "").split(",")
        asked["pagination"] = [
            {"dimension": dimension}
            | {"page": int(query.get(f"dimension{word}Page", 0))}
            | {"pageSize": int(query.get(f"dimension{word}PageSize", 100))}
            for dimension, word in [("VARIANTS", "Variant"), ("COLUMNS", "CallSet")]
        ]
        return asked

    def call_sets_of(self, asked: Row) -> list[CallSet]:
        wanted = {key: asked[f"{key}s"] for key in self.ids[0] if asked.get(f"{key}s")}
        if (key := json.dumps(wanted)) not in self.chosen:
            self.chosen[key] = [
                one
                for one, ids in zip(self.call_sets, self.ids, strict=True)
                if all(ids[name] in values for name, values in wanted.items())
            ]
        return self.chosen[key]

    def markers_of(self, asked: Row) -> Sequence[Marker]:
        """Here no two runs have a marker in common."""
        runs = [run for run in self.runs if run.id in (asked.get("variantSetDbIds") or [run.id])]
        markers = runs[0].markers if len(runs) == 1 else [m for run in runs for m in run.markers]
        if ids := asked.get("variantDbIds"):
            markers = [one for one in markers if gigwa_id(one.name) in ids]
        return markers

    def run_of(self, marker: Marker) -> Run:
        if len(self.runs) == 1:
            return self.runs[0]
        return next(run for run in self.runs if marker in run.markers)

    def expansion(self, asked: Row) -> bool:
        return self.expands and texts(asked.get("expandHomozygotes")) == ["true"]

    def search_callsets(self, asked: Row) -> Reply:
        """All on every page, and without their germplasm."""
        rows = [
            {key: one.ids[key] for key in ("callSetDbId", "sampleDbId")}
            | {"callSetName": str(one.number), "variantSetDbIds": [one.run.id]}
            for one in self.call_sets_of(asked)
        ]
        return reply(envelope({"data": rows}, counts(len(rows), len(rows))))

    def search_samples(self, asked: Row) -> Reply:
        found = self.call_sets_of(asked)
        page = paged(found, int(asked.get("page", 0)), int(asked.get("pageSize", 1000)))
        rows = [{key: one.ids[key] for key in ("sampleDbId", "germplasmDbId")} for one in page]
        return reply(envelope({"data": rows}, counts(len(found), len(rows))))

    def search_variants(self, asked: Row) -> Reply:
        """Positions count from 1 and include their end, in the filters too."""

        def end_of(marker: Marker) -> int:
            return marker.end or marker.pos + len(marker.alleles[0]) - 1

        found = self.markers_of(asked)
        if "start" in asked or "end" in asked:
            start, end = int(asked.get("start", 0)), int(asked.get("end", sys.maxsize))
            found = [one for one in found if end_of(one) >= start and one.pos <= end]
        size = min(int(asked.get("pageSize", 10_000)), 10_000)
        rows = [
            {"variantDbId": gigwa_id(one.name), "variantNames": [one.name]}
            | {"variantSetDbIds": [self.run_of(one).id], "referenceName": one.chrom}
            | {"referenceBases": one.alleles[0], "alternateBases": list(one.alleles[1:])}
            | {"start": one.pos, "end": end_of(one)}
            for one in paged(found, int(asked.get("page", 0)), size)
        ]
        return reply(envelope({"data": rows}, counts(len(found), size)))

    def genotype(self, marker: Marker, call_set: CallSet) -> str:
        return marker.genotypes[call_set.column] if self.run_of(marker) is call_set.run else "."

    def search_calls(self, asked: Row) -> Reply:
        """Bases, never phased, and no word of how they are spelt."""
        markers, call_sets = self.markers_of(asked), self.call_sets_of(asked)
        total, page = len(markers) * len(call_sets), int(asked.get("page", 0))
        size = min(int(asked.get("pageSize", 1000)), self.most_calls)
        if page * size >= total:
            return reply(envelope(None), 400)
        # Among several sets, Gigwa gives every call the same text, which is no set's id.
        sets = {one.run.id for one in call_sets}
        label = sets.pop() if len(sets) == 1 else "not the id of a set"
        rows = []
        for n in paged(range(total), page, size):
            marker, call_set = markers[n // len(call_sets)], call_sets[n % len(call_sets)]
            genotype = self.genotype(marker, call_set)
            rows.append(
                dict.fromkeys(["variantDbId", "variantName"], gigwa_id(marker.name))
                | {"callSetDbId": gigwa_id(call_set.number), "variantSetDbId": label}
                | {"genotypeValue": spelt(genotype, self.expansion(asked), False, marker.alleles)}
            )
        return reply(envelope({"data": rows}, counts(total, size)))

    def search_allelematrix(self, asked: Row) -> Reply:
        down, across = sorted(asked["pagination"], key=lambda one: one["dimension"] != "VARIANTS")
        markers, call_sets = self.markers_of(asked), self.call_sets_of(asked)
        if across["page"] * across["pageSize"] > len(call_sets) > 0:
            return 500, {}, b""
        height = max(1, min(down["pageSize"], self.most_calls // across["pageSize"]))
        result: Row = {"unknownString": ".", "sepPhased": "|", "sepUnphased": "/"}
        result["pagination"] = [
            down | counts(len(markers), height),
            across | counts(len(call_sets), across["pageSize"]),
        ]
        rows = paged(markers, down["page"], height)
        columns = paged(call_sets, across["page"], across["pageSize"])
        if not (rows and columns):
            return reply(envelope(result))
        result["variantDbIds"] = [gigwa_id(one.name) for one in rows]
        result["callSetDbIds"] = [self.ids[one.number - 1]["callSetDbId"] for one in columns]
        result["variantSetDbIds"] = sorted({self.run_of(one).id for one in rows})
        if "GT" not in asked.get("dataMatrixAbbreviations", []):
            return reply(envelope(result | {"dataMatrices": []}))
        result["dataMatrices"] = [{"dataMatrixAbbreviation": "GT", "dataMatrix": "@"}]
        # A call is phased only if it continues a phase set that began earlier in the same reply.
        numbers = hash(tuple(one.number for one in columns))
        grid = ",".join(
            self.matrix_row(one, columns, numbers, self.expansion(asked), phased=n > 0)
            for n, one in enumerate(rows)
        )
        status, headers, frame = reply(envelope(result))
        return status, headers, frame.replace(b'"@"', f"[{grid}]".encode())

    def matrix_row(
        self, marker: Marker, columns: Sequence[CallSet], numbers: int, expand: bool, phased: bool
    ) -> str:
        """As JSON. Markers that share their genotypes share the work."""
        key = (id(marker.genotypes), self.run_of(marker).name, numbers, expand, phased)
        if key not in self.matrix_rows:
            calls = [spelt(self.genotype(marker, one), expand, phased) for one in columns]
            self.matrix_rows[key] = json.dumps(calls, separators=(",", ":"))
        return self.matrix_rows[key]


def synthetic_run(variants: int, lines: int) -> Run:
    """Biallelic SNPs on ten chromosomes, with 101 different rows of genotypes among them."""
    chance = random.Random(1)
    calls, weights = ["0/0", "0/1", "1/1", "./."], [50, 15, 30, 5]
    rows = [tuple(chance.choices(calls, weights, k=lines)) for _ in range(101)]
    markers = [
        Marker(f"snp{n:07}", str(1 + 10 * n // variants), 100 * n + 1, "AG", chance.choice(rows))
        for n in range(variants)
    ]
    return Run("synthetic", [f"line{n:05}" for n in range(lines)], markers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, required=True)
    parser.add_argument("--lines", type=int, required=True)
    options = parser.parse_args()
    print(Gigwa([synthetic_run(options.variants, options.lines)]).url, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
