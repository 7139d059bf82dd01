"""The database behind the recordings of real Breedbase code."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from .database import Database

Row = dict[str, Any]
FIRST_WRITTEN_ID = 740336


def recorded(folder: Path) -> Database:
    """From truth.json. What that leaves out, such as names, is taken from exchanges.json."""
    truth = json.loads((folder / "truth.json").read_text())
    listed: dict[str, dict[str, Row]] = defaultdict(dict)
    for exchange in json.loads((folder / "exchanges.json").read_text()):
        if (key := LISTS.get(exchange["path"])) and exchange["status"] == 200:
            listed[exchange["path"]] |= {
                row[key]: row for row in exchange["reply"]["result"]["data"]
            }
    db = Database()
    add_studies(db, truth, listed)
    add_lines_and_variables(db, truth, listed)
    add_units(db, truth)
    for key, row in listed["/images"].items():
        db.add_image(row["imageName"], db.units[row["observationUnitDbId"]], id=key)
    for row in listed["/variantsets"].values():
        add_variant_set(db, truth, row)
    db.last_id = FIRST_WRITTEN_ID - 1
    return db


LISTS = {
    "/programs": "programDbId",
    "/locations": "locationDbId",
    "/trials": "trialDbId",
    "/studies": "studyDbId",
    "/germplasm": "germplasmDbId",
    "/variables": "observationVariableDbId",
    "/images": "imageDbId",
    "/variantsets": "variantSetDbId",
}


def add_studies(db: Database, truth: Row, listed: dict[str, dict[str, Row]]) -> None:
    for key, row in listed["/programs"].items():
        db.add_program(row["programName"], id=key, objective=row["objective"])
    for key, row in listed["/locations"].items():
        db.add_location(
            row["locationName"],
            id=key,
            abbreviation=row["abbreviation"],
            country_code=row["countryCode"],
            country=row["countryName"],
            coordinates=row["coordinates"]["geometry"]["coordinates"],
        )
    for key, row in listed["/trials"].items():
        db.add_folder(row["trialName"], db.programs[row["programDbId"]], id=key)
    for row in truth["studies"]:
        served = listed["/studies"][row["studyDbId"]]
        db.add_study(
            row["name"],
            id=row["studyDbId"],
            program=db.programs[served["additionalInfo"]["programDbId"]],
            location=db.locations[row["locationDbId"]],
            folder=db.folders.get(row["folder"]),
            year=served["seasons"][0],
        )


def add_lines_and_variables(db: Database, truth: Row, listed: dict[str, dict[str, Row]]) -> None:
    for row in truth["germplasm"]:
        served = listed["/germplasm"][row["germplasmDbId"]]
        db.add_germplasm(
            row["name"],
            db.germplasm.get(row["mother"]),
            db.germplasm.get(row["father"]),
            id=row["germplasmDbId"],
            accession_number=served["accessionNumber"],
            synonyms=[one["synonym"] for one in served["synonyms"]],
        )
    for key, row in listed["/variables"].items():
        scale = row["scale"]
        categories = [one["value"] for one in scale["validValues"]["categories"] or []]
        name = row["trait"]["traitName"]
        db.add_variable(name, id=key, data_type=scale["dataType"], categories=categories)


def add_units(db: Database, truth: Row) -> None:
    scored = {row["observationUnitDbId"]: row for row in truth["observations"]}
    for row in sorted(truth["units"], key=lambda row: row["name"]):
        key = row["observationUnitDbId"]
        if row["plant"]:
            plot = db.unit(row["name"].partition("_plant_")[0])
            db.add_plant(plot, int(row["plant"]), id=key)
            continue
        layout = {name: int(row[name]) for name in ("plot", "replicate", "block", "row", "column")}
        study, line = db.studies[scored[key]["studyDbId"]], scored[key]["germplasmDbId"]
        db.add_plot(
            study, db.germplasm[line], id=key, name=row["name"], check=row["check"], **layout
        )
    for row in truth["observations"]:
        unit, variable = db.units[row["observationUnitDbId"]], row["observationVariableDbId"]
        values = row["value"], row["collected"], row["collector"]
        db.observe(unit, db.variables[variable], *values, id=row["observationDbId"])


def add_variant_set(db: Database, truth: Row, served: Row) -> None:
    key = served["variantSetDbId"]
    calls = [row for row in truth["genotypes"] if row["variantSetDbId"] == key]
    lines = [db.germplasm[line] for line in dict.fromkeys(row["callSetDbId"] for row in calls)]
    name, dosages_only = served["analysis"][0]["analysisName"], calls[0]["GT"] is None
    made = db.add_variant_set(name, lines, served["studyDbId"], dosages_only=dosages_only)
    for row in truth["markers"]:
        if row["variantSetDbId"] == key:
            name = row["variantDbId"]
            genotypes = [one["GT"] or one["DS"] for one in calls if one["variantDbId"] == name]
            made.add_variant(row["chrom"], row["pos"], row["ref"], row["alt"], genotypes, name)
