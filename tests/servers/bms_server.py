"""A small imitation of the Breeding Management System's BrAPI, for reading.

Written from the source of IntegratedBreedingPlatform's BMSAPI (04776e1) and Middleware (9c85838),
and never compared with a running one. It serves a `breedbase.Database`, under one crop.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from breedbase.database import Database, Germplasm, Observation, Study, Unit, Variable
from breedbase.query import has_any
from loopback import BASE, LoopbackServer, Reply, Request, reply

Row = dict[str, Any]

USER, PASSWORD = "admin", 'pass "word"&1'
CROP = "maize"
TOKEN_SECONDS = 3600
# What /serverinfo lists. BMS keeps this by hand, so it omits some routes that exist.
LISTED = """
    locations:GET programs:GET studies:GET,POST studies/{studyDbId}:GET trials:GET,POST
    observationunits:POST seedlots:GET seedlots/transactions:GET breedingmethods:GET
    breedingmethods/{breedingMethodDbId}:GET germplasm:GET,POST,PUT samples:GET
    samples/{sampleDbId}:GET variables:GET observations:GET,POST variables:PUT lists:GET,POST
    images:POST
"""
SEARCHES = "observationunits germplasm samples variables attributes attributevalues pedigree"


def line_row(line: Germplasm) -> Row:
    return {"germplasmDbId": line.id, "germplasmName": line.name}


def pedigree_row(line: Germplasm) -> Row:
    def linked(pairs: list[tuple[Germplasm, str]]) -> list[Row]:
        return [line_row(one) | {"parentType": role} for one, role in pairs]

    return line_row(line) | {"parents": linked(line.parents()), "progeny": linked(line.progeny)}


def season(study: Study) -> Row:
    return {"seasonDbId": study.year, "season": "Main", "year": int(study.year)}


def study_row(study: Study) -> Row:
    return {
        "studyDbId": study.id,
        "studyName": study.name,
        "trialDbId": study.folder and study.folder.id,
        "programDbId": study.program.id,
        "locationDbId": study.location.id,
        "locationName": study.location.name,
        "seasons": [season(study)],
        "commonCropName": CROP,
        "active": "true",
    }


def variable_row(variable: Variable) -> Row:
    return {
        "observationVariableDbId": variable.id,
        "observationVariableName": variable.name,
        "scale": {"dataType": variable.data_type, "validValues": {"categories": []}},
    }


def observation_row(one: Observation) -> Row:
    return line_row(one.unit.germplasm) | {
        "observationDbId": one.id,
        "observationUnitDbId": one.unit.id,
        "observationUnitName": "",
        "observationVariableDbId": one.variable.id,
        "observationVariableName": one.variable.name,
        "studyDbId": one.unit.study.id,
        "season": season(one.unit.study),
        "observationTimeStamp": one.collected and one.collected + ".000Z",
        "value": one.value,
    }


def unit_row(unit: Unit) -> Row:
    codes = {"PLOT": unit.plot, "REP": unit.replicate, "BLOCK": unit.block}
    position = {
        "observationLevel": {"levelName": unit.level.upper(), "levelCode": str(unit.plot)},
        "observationLevelRelationships": [
            {"levelName": name, "levelCode": str(code)} for name, code in codes.items()
        ],
    }
    return line_row(unit.germplasm) | {
        "observationUnitDbId": unit.id,
        "studyDbId": unit.study.id,
        "studyName": unit.study.name,
        "observationUnitPosition": position,
        "observations": [observation_row(one) for one in unit.observations],
    }


@dataclass
class Kind:
    """One kind of record, and the filters that its GET and its search heed, with their values."""

    records: Callable[[Database], Iterable[Any]]
    row: Callable[[Any], Row]
    in_get: dict[str, Callable[[Any], Any]]
    in_search: dict[str, Callable[[Any], Any]]


def own_id(record: Any) -> str:
    return record.id


def kinds_of(db: Database) -> dict[str, Kind]:
    def studies_of(line: Germplasm) -> list[Study]:
        return [unit.study for unit in db.units.values() if unit.germplasm is line]

    def scored_in(variable: Variable) -> list[str]:
        return [one.unit.study.id for one in db.observations.values() if one.variable is variable]

    of_unit: dict[str, Callable[[Unit], Any]] = {
        "observationUnitDbId": own_id,
        "germplasmDbId": lambda unit: unit.germplasm.id,
        "studyDbId": lambda unit: unit.study.id,
        "trialDbId": lambda unit: unit.study.folder and unit.study.folder.id,
        "programDbId": lambda unit: unit.study.program.id,
        "locationDbId": lambda unit: unit.study.location.id,
        "seasonDbId": lambda unit: unit.study.year,
    }
    return {
        "programs": Kind(
            lambda db: db.programs.values(),
            lambda one: {"programDbId": one.id, "programName": one.name},
            {"programDbId": own_id},
            {},
        ),
        "trials": Kind(
            lambda db: db.folders.values(),
            lambda one: {"trialDbId": one.id, "trialName": one.name, "programDbId": one.program.id},
            {"trialDbId": own_id},
            {},
        ),
        "locations": Kind(
            lambda db: db.locations.values(),
            lambda one: {"locationDbId": one.id, "locationName": one.name},
            {"locationDbId": own_id},
            {},
        ),
        "studies": Kind(
            lambda db: db.studies.values(),
            study_row,
            {
                "studyDbId": own_id,
                "trialDbId": lambda study: study.folder and study.folder.id,
                "locationDbId": lambda study: study.location.id,
                "seasonDbId": lambda study: study.year,
                # BMS misspells this one.
                "germplasmDbid": lambda study: (unit.germplasm.id for unit in study.units),
            },
            {},
        ),
        "germplasm": Kind(
            lambda db: db.germplasm.values(),
            line_row,
            {
                "germplasmDbId": own_id,
                # Any start of the name matches.
                "germplasmName": lambda line: (line.name[: n + 1] for n in range(len(line.name))),
                "studyDbId": lambda line: (study.id for study in studies_of(line)),
            },
            {
                "germplasmDbIds": own_id,
                "germplasmNames": lambda line: line.name,
                "studyDbIds": lambda line: (study.id for study in studies_of(line)),
                "trialDbIds": lambda line: (s.folder.id for s in studies_of(line) if s.folder),
            },
        ),
        "variables": Kind(
            lambda db: db.variables.values(),
            variable_row,
            {"observationVariableDbId": own_id, "studyDbId": scored_in},
            {"observationVariableDbIds": own_id, "studyDbId": scored_in},  # A list, but singular.
        ),
        # `observationUnitLevelName` is accepted, but never reaches the SQL.
        "observations": Kind(
            lambda db: db.observations.values(),
            observation_row,
            {name: lambda one, read=read: read(one.unit) for name, read in of_unit.items()}
            | {"observationDbId": own_id, "observationVariableDbId": lambda one: one.variable.id},
            {},
        ),
        "observationunits": Kind(
            lambda db: db.units.values(),
            unit_row,
            of_unit | {"observationUnitLevelName": lambda unit: unit.level},
            {name + "s": read for name, read in of_unit.items()}
            | {"observationLevels": lambda unit: unit.level},
        ),
        "pedigree": Kind(
            lambda db: db.germplasm.values(), pedigree_row, {}, {"germplasmDbIds": own_id}
        ),
        "attributevalues": Kind(lambda db: [], dict, {}, {}),
    }


def failure(status: int, message: str) -> Reply:
    return reply({"errors": [{"fieldNames": [], "message": message}]}, status)


def success(result: Any, **pagination: int) -> Reply:
    metadata = {"pagination": pagination, "status": [], "datafiles": []}
    return reply({"metadata": metadata, "result": result})


class BmsServer(LoopbackServer):
    """`context` is the path at which BMS is installed. Every route but /token needs a token."""

    def __init__(self, db: Database, context: str = "/bmsapi") -> None:
        self.db = db
        self.kinds = kinds_of(db)
        self.token_path = f"{context}{BASE}/token"
        self.tokens: list[str] = []  # Those that are valid.
        self.searches: list[Row] = []
        super().__init__(base=f"{context}/{CROP}{BASE}")

    def answer(self, request: Request) -> Reply:
        if request.path == self.token_path:
            return self.sign_in(request)
        if request.headers["Authorization"] not in [f"Bearer {one}" for one in self.tokens]:
            return reply({"status": 401, "error": "Unauthorized", "message": "Access Denied"}, 401)
        match request.method, request.path.split("/")[1:]:
            case "GET", ["serverinfo"]:
                return success({"calls": self.calls()})
            case "GET", [name] if name in self.kinds and self.kinds[name].in_get:
                return self.page(request, self.kinds[name], self.kinds[name].in_get, request.query)
            case "GET", ["studies", key] if key in self.db.studies:
                return success(study_row(self.db.studies[key]))
            case "GET", ["locations", key] if key in self.db.locations:
                return success(self.kinds["locations"].row(self.db.locations[key]))
            case "GET", ["germplasm" | "variables", _]:  # These paths have only a PUT.
                return failure(400, "Request method not supported")
            case "POST", ["search", name] if name in self.kinds:
                self.searches.append(request.json)
                return success({"searchResultsDbId": str(len(self.searches) - 1)})
            case "GET", ["search", name, key]:
                kind = self.kinds[name]
                return self.page(request, kind, kind.in_search, self.searches[int(key)])
        return reply({"status": 404, "error": "Not Found", "message": "No message available"}, 404)

    def sign_in(self, request: Request) -> Reply:
        if request.headers["Content-Type"] != "application/json":
            return failure(500, "Content type not supported")
        if (request.json.get("username"), request.json.get("password")) != (USER, PASSWORD):
            return failure(500, "Bad credentials")
        expiry = int((time.time() + TOKEN_SECONDS) * 1000)  # A moment, though it is named a span.
        self.tokens.append(token := f"{USER}:{expiry}:signature{len(self.seen)}")
        return reply({"metadata": {}, "access_token": token, "expires_in": expiry})

    def calls(self) -> list[Row]:
        entries = LISTED.split()
        for name in SEARCHES.split():
            entries += [f"search/{name}:POST", f"search/{name}/{{searchResultsDbId}}:GET"]
        pairs = (entry.split(":") for entry in entries)
        return [{"service": s, "methods": m.split(","), "versions": ["2.0"]} for s, m in pairs]

    def page(self, request: Request, kind: Kind, heeded: Row, asked: Row) -> Reply:
        found = list(kind.records(self.db))
        for name in heeded.keys() & asked.keys():
            wanted = {
                one["levelName"].lower() if isinstance(one, dict) else one for one in asked[name]
            }
            found = [record for record in found if has_any(heeded[name](record), wanted)]
        page, size = request.page, int(request.query.get("pageSize", ["1000"])[0])
        pages = -(-len(found) // size)
        if found and page >= pages:
            return failure(
                500,
                f"A total of {pages} pages are available, so the page number must between 0 and "
                f"{pages} (exclusive).",
            )
        rows = [kind.row(record) for record in found[page * size : (page + 1) * size]]
        if kind.row is unit_row and asked.get("includeObservations") not in (True, ["true"]):
            rows = [row | {"observations": []} for row in rows]
        counts = {"totalCount": len(found), "totalPages": pages}
        return success({"data": rows}, currentPage=page, pageSize=size, **counts)
