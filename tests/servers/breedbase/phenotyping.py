"""Reading observation units and observations."""

from dataclasses import replace
from datetime import UTC, datetime

from .core import STUDY_FILTERS
from .database import Observation, Unit
from .query import Answer, Crash, Filters, Query, Row, nulls

LEVELS = ["rep", "block", "plot", "subplot", "plant", "tissue_sample"]
SCOPES = ("studyDbId", "programDbId", "trialDbId", "locationDbId", "seasonDbId")
IDS = "studyDbId programDbId trialDbId germplasmDbId observationUnitDbId"
START, END = "observationTimeStampRangeStart", "observationTimeStampRangeEnd"
UNIT_FILTERS: Filters[Unit] = {
    "observationUnitDbId": lambda unit: unit.id,
    "observationUnitName": lambda unit: unit.name,
    "observationUnitLevelName": lambda unit: unit.level,
    "germplasmDbId": lambda unit: unit.germplasm.id,
    "germplasmName": lambda unit: unit.germplasm.name,
}
OBSERVATION_FILTERS: Filters[Observation] = {
    "observationDbId": lambda one: one.id,
    "observationVariableDbId": lambda one: one.variable.id,
    "observationVariableName": lambda one: (one.variable.name, one.variable.full_name),
}
TABLE_HEADER = (
    "studyYear programDbId programName programDescription studyDbId studyName studyDescription "
    "studyDesign plotWidth plotLength fieldSize fieldTrialIsPlannedToBeGenotyped "
    "fieldTrialIsPlannedToCross plantingDate harvestDate locationDbId locationName germplasmDbId "
    "germplasmName germplasmSynonyms observationLevel observationUnitDbId observationUnitName "
    "replicate blockNumber plotNumber rowNumber colNumber entryType plantNumber"
)


def level(name: str) -> Row:
    return {"levelName": name, "levelOrder": LEVELS.index(name)}


def levels(query: Query) -> Answer:
    rows = [level(name) for name in LEVELS]
    message = "Observation Levels result constructed"
    return Answer({"data": rows}, len(rows), message, paging=(0, len(rows)))


def matching_units(query: Query) -> list[Unit]:
    scope = {name: STUDY_FILTERS[name] for name in SCOPES}
    studies = query.select(query.db.studies.values(), scope)
    return query.select((unit for study in studies for unit in study.units), UNIT_FILTERS)


def units(query: Query) -> Answer:
    defects = query.defects
    query = query.ignoring(
        "observationVariableDbId seasonDbId locationDbId", defects.units_ignore_filters
    ).ignoring("germplasmName", defects.other_filters_ignored)
    query.require_numbers(IDS)
    if named := [one["levelName"] for one in query.parameters.get("observationLevels", [])]:
        query.parameters["observationUnitLevelName"] = named
    if defects.other_filters_ignored:
        query.parameters["observationUnitLevelName"] = query.values("observationUnitLevelName")[:1]
    found = query.select(
        matching_units(query),
        {"observationVariableDbId": lambda unit: (one.variable.id for one in unit.observations)},
    )
    include = query.parameters.get("includeObservations")
    include = include[0] if isinstance(include, list) else include
    if include is True and defects.include_observations_needs_text:
        include = False
    answer = query.listing(
        found,
        lambda unit: unit_row(query, unit, str(include).lower() == "true"),
        "Observation Units search result constructed",
    )
    if defects.total_is_zero_past_the_end and not answer.result["data"]:
        answer.total = 0
    return answer


def one_unit(query: Query) -> Answer:
    asked = query.narrowed(observationUnitDbId=[query.key], includeObservations="true")
    return query.only_row(units(asked))


def unit_names(unit: Unit) -> Row:
    return {
        "observationUnitDbId": unit.id,
        "observationUnitName": unit.name,
        "germplasmDbId": unit.germplasm.id,
        "germplasmName": unit.germplasm.name,
        "studyDbId": unit.study.id,
    }


def position(unit: Unit) -> Row:
    codes = {"rep": unit.replicate, "block": unit.block, "plot": unit.plot, "plant": unit.plant}
    within = {name: level(name) | {"levelCode": str(code)} for name, code in codes.items() if code}
    return {
        "entryType": "check" if unit.check else "test",
        "geoCoordinates": None,
        "observationLevel": within[unit.level],
        "observationLevelRelationships": list(within.values()),
        "positionCoordinateX": unit.column,
        "positionCoordinateXType": "GRID_COL",
        "positionCoordinateY": unit.row,
        "positionCoordinateYType": "GRID_ROW",
    }


def treatment(query: Query, factor: str, value: str) -> Row:
    if not query.defects.treatment_level_in_factor:
        return {"factor": factor, "modality": value}
    term = "EXPERIMENT_TREATMENT:0000001"
    return {"factor": f"{factor}|{term} | value = {value}", "modality": f"Definition of {factor}"}


def unit_row(query: Query, unit: Unit, with_observations: bool) -> Row:
    study = unit.study
    trial = study.folder or (study if query.defects.study_given_as_trial else None)
    season = None if query.defects.unit_observations_lack_season else study.year
    observations = unit.observations if with_observations else []
    return {
        **nulls("crossDbId crossName seedLotDbId seedLotName"),
        **unit_names(unit),
        "observationUnitPUI": f"{query.origin}/stock/{unit.id}/view",
        "observationUnitPosition": position(unit),
        "studyName": study.name,
        "locationDbId": study.location.id,
        "locationName": study.location.name,
        "programDbId": study.program.id,
        "programName": study.program.name,
        "trialDbId": trial and trial.id,
        "trialName": trial and trial.name,
        "additionalInfo": unit.parent and {"observationUnitParent": int(unit.parent.id)},
        "externalReferences": [],
        "plotImageDbIds": [int(image.id) for image in unit.images],
        "treatments": [treatment(query, *pair) for pair in unit.treatments.items()],
        "observations": [observation_row(one, season) for one in observations if one.value],
    }


def observation_row(one: Observation, season: str | None) -> Row:
    return unit_names(one.unit) | {
        "observationDbId": one.id,
        "observationVariableDbId": one.variable.id,
        "observationVariableName": one.variable.full_name,
        "value": one.value,
        "observationTimeStamp": one.collected and one.collected + "Z",
        "season": {"season": season, "seasonDbId": season, "year": one.unit.study.year},
        "collector": one.collector,
        "uploadedBy": one.collector,
        "additionalInfo": None,
        "externalReferences": None,
    }


def in_utc(stamp: str) -> str:
    """A time in the database's form."""
    time = datetime.fromisoformat(stamp)
    return (time.astimezone(UTC) if time.tzinfo else time).strftime("%Y-%m-%dT%H:%M:%S")


def within_times(query: Query, found: list[Observation]) -> list[Observation]:
    """Observations without a time pass any range."""
    start, end = query.value(START), query.value(END)
    if not (start and end) and query.defects.lone_time_bound_ignored:
        return found
    if start and end and "T" in start + end and query.defects.time_range_fails:
        raise Crash
    if end and "T" not in end and not query.defects.end_date_means_midnight:
        end += "T23:59:59"
    first, last = in_utc(start) if start else "", in_utc(end) if end else "9999"
    return [one for one in found if not one.collected or first <= one.collected <= last]


def observations(query: Query) -> Answer:
    defects, by_get = query.defects, not query.searching
    if by_get:
        query = query.standard_names([*SCOPES, *UNIT_FILTERS, *OBSERVATION_FILTERS])
    no_units = not query.values("observationUnitDbId")
    query = (
        query.ignoring("germplasmDbId", defects.observations_ignore_germplasm and no_units)
        .ignoring("trialDbId", defects.observations_ignore_trial and by_get)
        .ignoring("observationUnitLevelName", defects.observations_ignore_level)
        .ignoring("germplasmName observationUnitName", defects.other_filters_ignored)
        .ignoring("observationVariableName", defects.other_filters_ignored and by_get)
    )
    if named := query.parameters.get("observationLevel"):
        query.parameters["observationUnitLevelName"] = named
    query.require_numbers(f"{IDS} observationDbId observationVariableDbId")
    dropped = ("", "0") if defects.zeros_dropped else ("",)
    found = (one for unit in matching_units(query) for one in unit.observations)
    found = query.select((one for one in found if one.value not in dropped), OBSERVATION_FILTERS)
    return query.listing(
        within_times(query, found),
        lambda one: observation_row(one, one.unit.study.year),
        "Observations result constructed",
    )


def table(query: Query) -> Answer:
    found = matching_units(query)
    scored = {one.variable for unit in found for one in unit.observations}
    variables = sorted(scored, key=lambda variable: variable.name)

    def cells(unit: Unit) -> list[object]:
        study, program, line = unit.study, unit.study.program, unit.germplasm
        layout = unit.replicate, unit.block, unit.plot, unit.row, unit.column
        values = {
            one.variable: ", ".join(
                filter(None, [one.value, (one.collected or "").replace("T", " ")])
            )
            for one in unit.observations
        }
        return [
            *(study.year, int(program.id), program.name, program.objective),
            *(int(study.id), study.name, study.name, "RCBD", *[None] * 7),
            *(study.location.id, study.location.name),
            *(int(line.id), line.name, ",".join(line.synonyms)),
            *(unit.level, int(unit.id), unit.name, *(code and str(code) for code in layout)),
            *("check" if unit.check else "test", unit.plant and str(unit.plant)),
            *(values.get(variable) for variable in variables),
            None,  # The notes.
        ]

    answer = query.listing(found, cells, "Observations table result constructed")
    columns = [
        {"observationVariableDbId": one.id, "observationVariableName": one.full_name}
        for one in variables
    ]
    header = {"headerRow": TABLE_HEADER.split(), "observationVariables": columns}
    return replace(answer, result=answer.result | header)
