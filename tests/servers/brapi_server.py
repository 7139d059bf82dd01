"""A loopback BrAPI v2.1 server, with a switch for each way in which real ones misbehave.

As a program it serves generated data, prints its URL, and stops when its stdin closes.
"""

import argparse
import base64
import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from email.message import Message
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from loopback import LoopbackServer, Reply, Request, html, reply

Row = dict[str, Any]
Filters = dict[str, list[str]]

USER, PASSWORD = "breeder", "pass word&1"
CLIENT_ID, CLIENT_SECRET = "client", "client secret&1"
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)

SCOPE = "commonCropName programDbId trialDbId studyDbId"
TIMES = "observationTimeStampRangeStart observationTimeStampRangeEnd"
PLOT = f"{SCOPE} observationUnitDbId germplasmDbId locationDbId seasonDbId"
LINE = f"{SCOPE} germplasmDbId germplasmName germplasmPUI accessionNumber collection genus species"
# Noun: its id, the filters of GET, and those that only POST /search has. All are in the standard.
NOUNS = {
    "programs": ("programDbId", "commonCropName programDbId programName", ""),
    "trials": ("trialDbId", f"{SCOPE} trialName", ""),
    "studies": (
        "studyDbId",
        f"{SCOPE} studyName studyType studyCode studyPUI locationDbId seasonDbId germplasmDbId "
        "observationVariableDbId active",
        "programName trialName locationName",
    ),
    "locations": (
        "locationDbId",
        "locationDbId locationName locationType",
        "abbreviation countryCode countryName",
    ),
    "seasons": ("seasonDbId", "seasonDbId seasonName year", ""),
    "germplasm": ("germplasmDbId", f"{LINE} synonym", ""),
    "pedigree": ("germplasmDbId", "germplasmDbId germplasmName", ""),
    "attributevalues": ("attributeValueDbId", "attributeValueDbId attributeDbId germplasmDbId", ""),
    "observations": (
        "observationDbId",
        f"{PLOT} observationDbId observationVariableDbId observationUnitLevelName {TIMES}",
        "germplasmName observationVariableName",
    ),
    "observationunits": (
        "observationUnitDbId",
        f"{PLOT} observationUnitName observationUnitLevelName",
        "germplasmName",
    ),
    "variables": (
        "observationVariableDbId",
        f"{SCOPE} observationVariableDbId observationVariableName observationVariablePUI "
        "traitClass methodDbId scaleDbId ontologyDbId",
        "",
    ),
    "images": (
        "imageDbId",
        "imageDbId imageName observationUnitDbId observationDbId descriptiveOntologyTerm",
        "imageFileName mimeType",
    ),
    "variants": ("variantDbId", "variantDbId variantSetDbId referenceDbId", "start end"),
    "variantsets": ("variantSetDbId", "variantSetDbId", ""),
    "references": ("referenceDbId", "referenceDbId", ""),
    "callsets": ("callSetDbId", "callSetDbId callSetName variantSetDbId germplasmDbId", ""),
    "calls": ("", "callSetDbId variantDbId variantSetDbId", ""),
}
MATRIX_FILTERS = ["callSetDbId", "germplasmDbId", "variantDbId", "variantSetDbId"]
MATRIX_PAGES = ["dimensionVariantPage", "dimensionCallSetPage"]
MATRIX = frozenset({"allelematrix", "search/allelematrix"})
CALLS = frozenset({"calls", "search/calls"})
PEDIGREE = frozenset({"pedigree", "search/pedigree"})
SEARCHES = frozenset(f"search/{noun}" for noun in [*NOUNS, "allelematrix"] if noun != "seasons")
LINEAGE = frozenset({"germplasm/{germplasmDbId}/pedigree", "germplasm/{germplasmDbId}/progeny"})
IMAGE_CONTENT = "images/{imageDbId}/imagecontent"
RANGES: dict[str, Callable[[Row, str], bool]] = {
    "observationTimeStampRangeStart": lambda row, at: row["observationTimeStamp"] >= at,
    "observationTimeStampRangeEnd": lambda row, at: row["observationTimeStamp"] <= at,
    "start": lambda row, at: row["end"] > int(at),
    "end": lambda row, at: row["start"] < int(at),
}
CALL_FORMAT = {
    "expandHomozygotes": True,
    "sepPhased": "|",
    "sepUnphased": "/",
    "unknownString": ".",
}


def plural(name: str) -> str:
    """A filter's name in the body of a search."""
    if name in RANGES or name in ("active", "genus", "species"):
        return name
    return name + ("es" if name.endswith("s") else "s")


def texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [one if isinstance(one, str) else json.dumps(one) for one in values if one is not None]


class Data:
    """Rows by noun. A key with a leading `_` is never sent, and only answers that filter."""

    def __init__(self) -> None:
        self.tables: dict[str, list[Row]] = {noun: [] for noun in NOUNS}
        self.indexes: dict[tuple[str, str], dict[str, list[int]]] = {}
        self.generated = 0  # Observations that are made on demand, in place of the table.

    def add(self, noun: str, **row: Any) -> Row:
        self.tables[noun].append(row)
        self.indexes.clear()
        return row

    def index(self, noun: str, key: str) -> dict[str, list[int]]:
        if (noun, key) not in self.indexes:
            made = defaultdict(list)
            for position, row in enumerate(self.tables[noun]):
                for value in texts(row.get(f"_{key}", row.get(key))):
                    made[value].append(position)
            self.indexes[noun, key] = dict(made)
        return self.indexes[noun, key]

    def select(self, noun: str, filters: Filters) -> list[Row]:
        rows = self.tables[noun]
        hits = [
            {position for value in values for position in self.index(noun, key).get(value, ())}
            for key, values in filters.items()
            if key not in RANGES
        ]
        if hits:
            rows = [rows[position] for position in sorted(set.intersection(*hits))]
        for key in filters.keys() & RANGES.keys():
            rows = [row for row in rows if RANGES[key](row, filters[key][0])]
        return rows

    def add_pedigree(self, parents: dict[str, Sequence[str | None]]) -> None:
        """Each line's mother and father. Lines that are new become germplasm too."""
        names = {row["germplasmDbId"]: row["germplasmName"] for row in self.tables["germplasm"]}
        for line in [*parents, *(one for pair in parents.values() for one in pair)]:
            if line and line not in names:
                names[line] = line
                self.add("germplasm", germplasmDbId=line, germplasmName=line)
        named = {key: {"germplasmDbId": key, "germplasmName": name} for key, name in names.items()}
        nodes = {key: self.add("pedigree", **named[key], parents=[], progeny=[]) for key in names}
        for child, pair in parents.items():
            for parent, role in zip(pair, ("FEMALE", "MALE"), strict=False):
                if parent:
                    nodes[child]["parents"].append(named[parent] | {"parentType": role})
                    nodes[parent]["progeny"].append(named[child] | {"parentType": role})


LINES, TRAITS, SMALL = 500, 10, 5


def generated(observations: int = 0, pedigree: int = 0) -> Data:
    """Synthetic. Study `big` has that many observations, and study `small` five more.
    The pedigree is a binary tree of the ancestors of `n0`."""
    data = Data()
    data.generated = observations
    for study in ("big", "small"):
        data.add("studies", studyDbId=study, studyName=f"Synthetic {study} study")
    for n in range(LINES if observations else 0):
        data.add("germplasm", germplasmDbId=f"g{n}", germplasmName=f"Line {n}", _studyDbId="big")
    for n in range(TRAITS):
        names = {"observationVariableDbId": f"v{n}", "observationVariableName": f"Trait {n}"}
        data.add("variables", **names, scale={"dataType": "Numerical"}, _studyDbId="big")
    data.add_pedigree(
        {
            f"n{n}": [f"n{p}" for p in (2 * n + 1, 2 * n + 2) if p < pedigree]
            for n in range(pedigree)
        }
    )
    return data


def generated_value(n: int) -> int:
    return n * 37 % 1009


def generated_text(n: int, count: int) -> str:
    plot, trait = divmod(n, TRAITS)
    line = plot % LINES
    return (
        f'{{"observationDbId":"o{n}","studyDbId":"{"big" if n < count else "small"}",'
        f'"observationUnitDbId":"u{plot}","observationUnitName":"Plot {plot}",'
        f'"germplasmDbId":"g{line}","germplasmName":"Line {line}",'
        f'"observationVariableDbId":"v{trait}","observationVariableName":"Trait {trait}",'
        '"season":{"seasonDbId":"2024","seasonName":"Summer","year":2024},"collector":"Synthetic",'
        f'"observationTimeStamp":"2024-07-01T09:00:00Z","value":"{generated_value(n)}"}}'
    )


def generated_numbers(count: int, filters: Filters) -> Sequence[int]:
    studies = filters.get("studyDbId", ["big", "small"])
    numbers: Sequence[int] = range(
        0 if "big" in studies else count, count + (SMALL if "small" in studies else 0)
    )
    for key, values in filters.items():
        if key != "studyDbId":
            needles = [f'"{key}":{json.dumps(value)}' for value in values]
            numbers = [n for n in numbers if any(x in generated_text(n, count) for x in needles)]
    return numbers


@dataclass
class Quirks:
    """The defaults follow the standard. Any may be changed while the server runs."""

    name: str = "Synthetic loopback server"
    organization: str = "Tests"
    discovery: str = "serverinfo"  # Or "calls", as in version 1.
    without: frozenset[str] = frozenset()  # "service" or "METHOD service": unlisted, and 404.
    broken: frozenset[str] = frozenset()  # Services that are listed, and give 500.
    delay: float = 0  # Seconds a page.
    total: str = "true"  # Or growing, so_far, low, high, absent, string, null_pagination.
    hold: Callable[["Request"], bool] | None = None  # These requests wait for `release`.
    default_page_size: int = 1000
    page_cap: int = 0
    page_size: int = 0  # Used whatever was asked.
    ignore_page: bool = False
    overlap: int = 0  # Rows that a page shares with the one before.
    clamp_page: bool = False  # A page past the end is the last one again.
    page_tokens: bool = False  # Calls and variants go by token, and ignore `page`.
    bad_record: tuple[str, int] | None = None  # The page with this noun's nth row gives 500.
    ignored: frozenset[str] = frozenset()  # "noun.filter", singular, in GET and POST alike.
    plural_get: frozenset[str] = frozenset()  # Nouns whose GET takes the names of the search.
    polls: int | None = None  # A search gives an id, then 202 this many times.
    treatments: int = 0  # A unit is repeated for each.
    sparse: bool = False  # Breedbase's shapes: nulls, `season.season`, suffixed names.
    scalar_dosage: bool = False
    edit: Callable[[str, Row], Any] | None = None  # Changes each (noun, row) that is sent.
    matrix_call_sets: int = 0  # The matrix's call set page size, whatever was asked.
    matrix_transposed: bool = False
    matrix_overstated: str = ""  # "variants" or "callsets": its total is three times too high.
    progeny_page_size: int = 0  # /germplasm/{id}/progeny is paged, which the standard's is not.
    image_content: bool = False  # GET imagecontent, which the standard lacks.
    acknowledged: int | None = None  # A write is held for review, and this many rows come back.
    secret: tuple[str, str] | None = None  # A header that each request needs.
    sign_in: bool = False  # Each request needs a token from /token or /oauth/token.
    token_seconds: int = 3600


BREEDBASE: Row = {
    "default_page_size": 10,
    "sparse": True,
    "scalar_dosage": True,
    "polls": 0,
    "ignored": frozenset({"studies.locationDbId", "observations.trialDbId"}),
    "without": MATRIX | {"search/pedigree"},
    "broken": frozenset(
        f"search/{noun}"
        for noun in NOUNS
        if noun not in ("calls", "programs", "trials", "attributevalues", "references")
    ),
}
DIALECTS: dict[str, Row] = {
    "spec": {},
    "bms": {"name": "BMSAPI", "polls": 1},
    "breedbase": BREEDBASE | {"name": "breeDBase", "plural_get": frozenset({"locations"})},
    "cassavabase": BREEDBASE | {"name": "CassavaBase"},
    "brapi-test": {"name": "BrAPI Test Server", "ignored": frozenset({"observations.studyDbId"})},
}


def envelope(result: Any, pagination: Row | None = None, error: str = "") -> Row:
    status = {"message": error or "OK", "messageType": "ERROR" if error else "INFO"}
    metadata = {"datafiles": [], "pagination": pagination, "status": [status]}
    return {"metadata": metadata, "result": result}


@dataclass
class Search:
    body: Row
    polls_left: int


class BrapiServer(LoopbackServer):
    def __init__(self, data: Data, dialect: str = "spec", **quirks: Any) -> None:
        self.data = data
        self.quirks = Quirks(**DIALECTS[dialect] | quirks)
        self.tokens: list[str] = []  # Those that are valid.
        self.searches: list[Search] = []
        self.issued = 0
        super().__init__()

    def reply_due(self, request: Request) -> float:
        if self.quirks.hold and self.quirks.hold(request):
            self.release.wait()
        return time.monotonic() + self.quirks.delay

    def services(self) -> dict[str, list[str]]:
        reads = ["serverinfo", "commoncropnames", "allelematrix", *NOUNS, *sorted(LINEAGE)]
        reads += [
            f"{noun}/{{{key}}}" for noun, (key, *_) in NOUNS.items() if key and noun != "pedigree"
        ]
        reads += [IMAGE_CONTENT] if self.quirks.image_content else []
        offered = {service: ["GET"] for service in reads} | {"observations": ["GET", "POST", "PUT"]}
        for search in sorted(SEARCHES - self.quirks.without):
            offered |= {search: ["POST"], f"{search}/{{searchResultsDbId}}": ["GET"]}
        return {
            service: [one for one in methods if f"{one} {service}" not in self.quirks.without]
            for service, methods in offered.items()
            if service not in self.quirks.without
        }

    def answer(self, request: Request) -> Reply:
        if request.path in ("/token", "/oauth/token") and request.method == "POST":
            return self.issue_token(parse_qs(request.body.decode()))
        if request.path.startswith("/files/"):
            return 200, {"Content-Type": "image/png"}, PNG
        if not self.admits(request.headers):
            return reply("Sign in first", 401)
        if request.path in ("/serverinfo", "/calls") and self.quirks.discovery == "calls":
            listing = reply(envelope({"data": self.listed_services()}))
            return listing if request.path == "/calls" else html(404, "Not Found")
        parts = [unquote(part) for part in request.path.split("/")[1:]]
        for service, methods in self.services().items():
            pattern = service.split("/")
            if len(pattern) == len(parts) and request.method in methods:
                pairs = zip(pattern, parts, strict=True)
                if all(ours == theirs or ours[0] == "{" for ours, theirs in pairs):
                    broken = service in self.quirks.broken
                    return html(500, "Server Error") if broken else self.route(request, parts)
        return html(404, "Not Found")

    def admits(self, headers: Message) -> bool:
        if self.quirks.sign_in:
            return headers["Authorization"] in [f"Bearer {token}" for token in self.tokens]
        return not self.quirks.secret or headers[self.quirks.secret[0]] == self.quirks.secret[1]

    def issue_token(self, form: Filters) -> Reply:
        person = {"grant_type": "password", "username": USER, "password": PASSWORD}
        program = {"grant_type": "client_credentials", "client_id": CLIENT_ID}
        program["client_secret"] = CLIENT_SECRET
        given = {key: values[0] for key, values in form.items()}.items()
        if not (person.items() <= given or program.items() <= given):
            return reply({"error": "invalid_grant"}, 401)
        with self.lock:
            self.issued += 1
            self.tokens.append(token := f"issued-token-{self.issued}")
        life = self.quirks.token_seconds
        return reply({"access_token": token, "token_type": "Bearer", "expires_in": life})

    def listed_services(self) -> list[Row]:
        media = ["application/json"]
        return [
            {"service": service, "methods": methods, "versions": ["2.1"], "contentTypes": media}
            for service, methods in self.services().items()
        ]

    def route(self, request: Request, parts: list[str]) -> Reply:
        query: Row = {key: values[0] for key, values in request.query.items()}
        match parts:
            case ["serverinfo"]:
                info = {"serverName": self.quirks.name, "calls": self.listed_services()}
                return reply(envelope(info | {"organizationName": self.quirks.organization}))
            case ["commoncropnames"]:
                crops = sorted(self.data.index("studies", "commonCropName"))
                return reply(envelope({"data": crops}))
            case ["observations"] if request.method != "GET":
                return self.write(request)
            case ["search", noun] if self.quirks.polls is None:
                return self.listing(noun, request.json, searching=True)
            case ["search", _]:
                with self.lock:
                    self.searches.append(Search(request.json, self.quirks.polls or 0))
                    return reply(envelope({"searchResultsDbId": f"r{len(self.searches) - 1}"}), 202)
            case ["search", noun, key]:
                search = self.searches[int(key[1:])]
                if search.polls_left > 0:
                    search.polls_left -= 1
                    return reply(envelope({"searchResultsDbId": key}), 202)
                paging = {k: v for k, v in query.items() if k in ("page", "pageSize", "pageToken")}
                return self.listing(noun, search.body | paging, searching=True)
            case [noun]:
                return self.listing(noun, query, searching=False)
            case ["germplasm", key, "pedigree"]:
                return self.record("pedigree", key, includeParents=True)
            case ["germplasm", key, "progeny"] if self.quirks.progeny_page_size:
                return self.progeny_page(key, request.page)
            case ["germplasm", key, "progeny"]:
                return self.record("pedigree", key, includeProgeny=True)
            case ["images", key, "imagecontent"] if key in self.data.index("images", "imageDbId"):
                return 200, {"Content-Type": "image/png"}, PNG
            case [noun, key]:
                return self.record(noun, key)
        return html(404, "Not Found")

    def record(self, noun: str, key: str, **options: Any) -> Reply:
        rows = self.data.select(noun, {NOUNS[noun][0]: [key]})
        if not rows:
            return reply("The requested object DbId is not found", 404)
        return reply(envelope(self.dress(noun, rows[0], options)))

    def progeny_page(self, key: str, page: int) -> Reply:
        (node,) = self.data.select("pedigree", {"germplasmDbId": [key]})
        asked = {"page": page, "pageSize": self.quirks.progeny_page_size}
        span, pagination = self.paginate("progeny", len(node["progeny"]), asked)
        progeny = node["progeny"][span.start : span.stop]
        return reply(envelope({"germplasmDbId": key, "progeny": progeny}, pagination))

    def filters(self, noun: str, asked: Row, searching: bool) -> Filters:
        """Those that the standard has for this route. Other keys are passed over in silence."""
        names = MATRIX_FILTERS if noun == "allelematrix" else NOUNS[noun][1].split()
        spelling = {name: name for name in names}
        if searching or noun in self.quirks.plural_get:
            more = NOUNS[noun][2].split() if noun in NOUNS else []
            spelling = {name: plural(name) for name in names + more}
        found = {name: texts(asked.get(key)) for name, key in spelling.items()}
        if "observationUnitLevelName" in names and searching:
            levels = asked.get("observationLevels", [])
            found["observationUnitLevelName"] = [level["levelName"] for level in levels]
        return {k: v for k, v in found.items() if v and f"{noun}.{k}" not in self.quirks.ignored}

    def listing(self, noun: str, asked: Row, searching: bool) -> Reply:
        quirks, data = self.quirks, self.data
        filters = self.filters(noun, asked, searching)
        if noun == "allelematrix":
            return self.matrix(filters, asked)
        rows: Sequence[Any]
        if on_demand := noun == "observations" and data.generated:
            rows = generated_numbers(data.generated, filters)
        elif noun == "pedigree":
            rows = self.relatives(data.select(noun, filters), asked)
        else:
            rows = data.select(noun, filters)
        if noun == "observationunits" and quirks.treatments:
            kinds = [[{"factor": f"F{n}", "modality": "high"}] for n in range(quirks.treatments)]
            rows = [row | {"treatments": kind} for row in rows for kind in kinds]
        span, pagination = self.paginate(noun, len(rows), asked)
        if quirks.bad_record and quirks.bad_record[0] == noun and quirks.bad_record[1] in span:
            return html(500, "Server Error")
        rows = rows[span.start : span.stop]
        if on_demand:
            lines = [generated_text(n, data.generated) for n in rows]
            if not (quirks.edit or quirks.sparse):
                status, headers, frame = reply(envelope({"data": "@"}, pagination))
                return status, headers, frame.replace(b'"@"', f"[{','.join(lines)}]".encode())
            rows = [json.loads(line) for line in lines]
        result = {"data": [self.dress(noun, row, asked) for row in rows]}
        return reply(envelope(result | (CALL_FORMAT if noun == "calls" else {}), pagination))

    def paginate(self, noun: str, count: int, asked: Row) -> tuple[range, Row | None]:
        quirks = self.quirks
        size = quirks.page_size or int(asked.get("pageSize", quirks.default_page_size))
        size = max(1, min(size, quirks.page_cap or size))
        page = 0 if quirks.ignore_page else int(asked.get("page", 0))
        if by_token := quirks.page_tokens and noun in ("calls", "variants"):
            page = int(asked.get("pageToken", "t0")[1:], 16) // 77
        if quirks.clamp_page:
            page = min(page, max(0, count - 1) // size)
        first = page * max(1, size - quirks.overlap)
        span = range(min(first, count), min(first + size, count))
        totals = {"growing": count + (page + 1) * size, "so_far": span.stop, "high": count * 3}
        total = (totals | {"low": min(count, 7)}).get(quirks.total, count)
        pagination: Row = {"currentPage": page, "pageSize": size}
        if quirks.total != "absent":
            pagination |= {"totalCount": total, "totalPages": -(-total // size)}
        if quirks.total == "string":
            pagination = {key: str(value) for key, value in pagination.items()}
        if by_token:
            pagination["nextPageToken"] = f"t{(page + 1) * 77:x}" if span.stop < count else None
        return span, None if quirks.total == "null_pagination" else pagination

    def relatives(self, roots: list[Row], asked: Row) -> list[Row]:
        found = {row["germplasmDbId"]: row for row in roots}
        whole = texts(asked.get("includeFullTree")) == ["true"]
        walks = [(["parents"], "pedigreeDepth"), (["progeny"], "progenyDepth")]
        for links, depth in [(["parents", "progeny"], "")] if whole else walks:
            level, met = roots, {row["germplasmDbId"] for row in roots}
            for _ in range(
                len(self.data.tables["pedigree"]) if whole else int(asked.get(depth, 0))
            ):
                keys = {one["germplasmDbId"] for row in level for x in links for one in row[x]}
                level = self.data.select("pedigree", {"germplasmDbId": list(keys - met)})
                met |= keys
                found |= {row["germplasmDbId"]: row for row in level}
        return list(found.values())

    def dress(self, noun: str, stored: Row, asked: Row) -> Any:
        """A row as this server sends it."""
        row = {key: value for key, value in stored.items() if key[0] != "_"}
        if noun == "pedigree":
            for link in ("parents", "progeny"):
                if texts(asked.get(f"include{link.title()}")) != ["true"]:
                    del row[link]
        if noun == "observationunits" and texts(asked.get("includeObservations")) == ["true"]:
            own = self.data.select("observations", {NOUNS[noun][0]: [row[NOUNS[noun][0]]]})
            row["observations"] = [self.dress("observations", one, {}) for one in own]
        if noun == "images":
            row["imageURL"] = row["imageURL"].replace("ORIGIN", self.origin)
        if noun == "calls" and self.quirks.scalar_dosage:
            alleles = row.pop("genotypeValue").split("/")
            row["genotype"] = {"values": "NA" if "." in alleles else str(alleles.count("1"))}
        if self.quirks.sparse:
            row = {"additionalInfo": None, "externalReferences": None, "uploadedBy": None} | row
            if season := row.get("season"):
                year = str(season.get("year"))
                row["season"] = {"seasonDbId": season["seasonDbId"], "season": year, "year": year}
            if "observationVariableName" in row:
                row["observationVariableName"] += "|CO_334:0000001"
        return self.quirks.edit(noun, row) if self.quirks.edit else row

    def matrix(self, filters: Filters, asked: Row) -> Reply:
        axes, pagination = [], []
        paging = {one["dimension"]: one for one in asked.get("pagination", [])}
        for noun, word, forced, other in [
            ("variants", "Variant", 0, ("callSetDbId", "germplasmDbId")),
            ("callsets", "CallSet", self.quirks.matrix_call_sets, ("variantDbId",)),
        ]:
            rows = self.data.select(noun, {k: v for k, v in filters.items() if k not in other})
            given = paging.get(noun.upper(), {})
            page = int(given.get("page", asked.get(f"dimension{word}Page", 0)))
            size = forced or int(given.get("pageSize", asked.get(f"dimension{word}PageSize", 1000)))
            size = min(size, self.quirks.page_cap or size)
            axes.append([row[NOUNS[noun][0]] for row in rows[page * size : (page + 1) * size]])
            total = len(rows) * (3 if noun == self.quirks.matrix_overstated else 1)
            counts = {"totalCount": total, "totalPages": -(-total // size)}
            pagination.append({"dimension": noun.upper(), "page": page, "pageSize": size} | counts)
        variants, call_sets = axes
        calls = self.data.select("calls", {"variantDbId": variants, "callSetDbId": call_sets})
        cells = {(one["variantDbId"], one["callSetDbId"]): one["genotypeValue"] for one in calls}
        grid: list[Any] = [[cells.get((v, c), ".") for c in call_sets] for v in variants]
        if self.quirks.matrix_transposed:
            grid = list(zip(*grid, strict=True))
        kind = {"dataMatrixAbbreviation": "GT", "dataMatrixName": "Genotype", "dataType": "string"}
        result = {
            "variantDbIds": variants,
            "callSetDbIds": call_sets,
            "variantSetDbIds": sorted({one["variantSetDbId"] for one in calls}),
            "dataMatrices": [kind | {"dataMatrix": grid}],
            "pagination": pagination,
        }
        return reply(envelope(result | CALL_FORMAT))

    def write(self, request: Request) -> Reply:
        sent, done = request.json, []
        if self.quirks.acknowledged is not None:
            rows = sent if request.method == "POST" else list(sent.values())
            return reply(envelope({"data": rows[: self.quirks.acknowledged]}))
        with self.lock:
            if request.method == "POST":
                for row in sent:
                    plot = {"observationUnitDbId": [row["observationUnitDbId"]]}
                    unit = next(iter(self.data.select("observationunits", plot)), {})
                    known = {key: unit.get(key) for key in ("studyDbId", "germplasmDbId")}
                    known["observationDbId"] = f"new{len(self.data.tables['observations'])}"
                    done.append(self.data.add("observations", **known | row))
            else:
                for key, row in sent.items():
                    for stored in self.data.select("observations", {"observationDbId": [key]}):
                        stored.update(row)
                        done.append(stored)
                self.data.indexes.clear()
        return reply(envelope({"data": [self.dress("observations", row, {}) for row in done]}))


class Replay(BrapiServer):
    """Answers with recordings ({method, path, response, status?}), chosen by path and page.

    A recording whose other parameters the request shares is preferred. A search is sent to its
    recorded result. A page that was not recorded is empty.
    """

    def __init__(self, recordings: Iterable[Row]) -> None:
        self.recordings = [one for one in recordings if one["method"] == "GET"]
        super().__init__(Data())

    def answer(self, request: Request) -> Reply:
        if request.method == "POST" and request.path.startswith("/search/"):
            return reply(envelope({"searchResultsDbId": f"from-page-{request.page}"}))
        path, searched, first = request.path.partition("from-page-")
        path += "{id}" if searched else ""
        page = request.page if "page" in request.query else int(first or 0)
        fits, known = [], False
        for recording in self.recordings:
            parts = urlsplit(recording["path"])
            if parts.path.rstrip("/") == path:
                known = True
                query = parse_qs(parts.query)
                shared = [request.query.get(k) == v for k, v in query.items() if k.endswith("DbId")]
                shared += [request.query.get(k, ["0"]) == query.get(k, ["0"]) for k in MATRIX_PAGES]
                if all(shared) and int(query.get("page", ["0"])[0]) == page:
                    fits.append((len(shared), recording))
        if not fits:
            return reply(envelope({"data": []})) if known else html(404, "Not Found")
        best = max(fits, key=lambda fit: fit[0])[1]
        status = int(best.get("status", 200))
        return reply(best["response"]) if status == 200 else html(status, "Not Found")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--observations", type=int, default=0)
    parser.add_argument("--pedigree", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0)
    options = parser.parse_args()
    server = BrapiServer(generated(options.observations, options.pedigree), delay=options.delay)
    print(server.url, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
