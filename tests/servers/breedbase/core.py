"""Programs, locations, seasons, trials and studies."""

from dataclasses import replace

from .database import CROP, Folder, Location, Program, Study
from .query import Answer, Filters, Query, Row, nulls

PROGRAM_FILTERS: Filters[Program] = {
    "programDbId": lambda program: program.id,
    "programName": lambda program: program.name,
    "commonCropName": lambda program: CROP,
}
LOCATION_FILTERS: Filters[Location] = {
    "locationDbId": lambda place: place.id,
    "locationName": lambda place: place.name,
    "abbreviation": lambda place: place.abbreviation,
    "countryCode": lambda place: place.country_code,
    "countryName": lambda place: place.country,
    "locationType": lambda place: "Field",
}
STUDY_FILTERS: Filters[Study] = {
    "studyDbId": lambda study: study.id,
    "studyName": lambda study: study.name,
    "studyType": lambda study: study.type,
    "programDbId": lambda study: study.program.id,
    "programName": lambda study: study.program.name,
    "trialDbId": lambda study: study.folder and study.folder.id,
    "trialName": lambda study: study.folder and study.folder.name,
    "locationDbId": lambda study: study.location.id,
    "locationName": lambda study: study.location.name,
    "seasonDbId": lambda study: study.year,
    "commonCropName": lambda study: CROP,
    "germplasmDbId": lambda study: (unit.germplasm.id for unit in study.units),
    "germplasmName": lambda study: (unit.germplasm.name for unit in study.units),
    "observationVariableDbId": lambda study: (
        one.variable.id for unit in study.units for one in unit.observations
    ),
    "studyCode": lambda study: None,
    "studyPUI": lambda study: None,
}


def crops(query: Query) -> Answer:
    return query.listing([CROP], str, "Crops result constructed")


def programs(query: Query) -> Answer:
    query = query.ignoring(
        "programDbId", query.defects.other_filters_ignored and not query.searching
    )
    found = query.select(query.db.programs.values(), PROGRAM_FILTERS)
    return query.listing(found, program_row, "Program list result constructed")


def program(query: Query) -> Answer:
    return query.only_row(
        programs(replace(query.narrowed(programDbId=[query.key]), searching=True))
    )


def program_row(program: Program) -> Row:
    return dict.fromkeys(["abbreviation", "leadPersonDbId", "leadPersonName"], "") | {
        "programDbId": program.id,
        "programName": program.name,
        "objective": program.objective,
        "commonCropName": CROP,
        "additionalInfo": {},
        "documentationURL": None,
        "externalReferences": [],
    }


def locations(query: Query) -> Answer:
    if query.defects.other_filters_ignored:  # Even GET knows only the plural names.
        query = query.keeping(lambda name: name == "locationType" or name not in LOCATION_FILTERS)
    found = query.select(query.db.locations.values(), LOCATION_FILTERS)
    return query.listing(found, location_row, "Locations list result constructed")


def location_row(place: Location) -> Row:
    point = {"type": "Point", "coordinates": list(place.coordinates)}
    return nulls(
        "coordinateDescription coordinateUncertainty documentationURL environmentType exposure "
        "siteStatus slope topography"
    ) | {
        "locationDbId": place.id,
        "locationName": place.name,
        "locationType": "Field",
        "abbreviation": place.abbreviation,
        "countryCode": place.country_code,
        "countryName": place.country,
        "coordinates": {"type": "Feature", "geometry": point},
        "additionalInfo": {"geodetic datum": None},
        "externalReferences": [],
        "instituteAddress": "",
        "instituteName": "",
    }


def seasons(query: Query) -> Answer:
    years = sorted({study.year for study in query.db.studies.values()})
    return query.listing(
        query.select(years, {"year": str, "seasonDbId": str}),
        lambda year: {"seasonDbId": year, "season": "", "year": int(year)},
        "Seasons list result constructed",
    )


def trials(query: Query) -> Answer:
    def studies_in(folder: Folder) -> list[Study]:
        return [study for study in query.db.studies.values() if study.folder is folder]

    filters: Filters[Folder] = {
        "trialDbId": lambda folder: folder.id,
        "trialName": lambda folder: folder.name,
        "programDbId": lambda folder: folder.program.id,
        "commonCropName": lambda folder: CROP,
        "studyDbId": lambda folder: (study.id for study in studies_in(folder)),
        "locationDbId": lambda folder: (study.location.id for study in studies_in(folder)),
    }
    found = query.standard_names(filters).select(query.db.folders.values(), filters)
    return query.listing(found, trial_row, "Trials result constructed")


def trial(query: Query) -> Answer:
    if query.key not in query.db.folders:
        raise query.missing("The given trialDbId does not match an actual trial.")
    return Answer(trial_row(query.db.folders[query.key]), 1, "Trial detail result constructed")


def trial_row(folder: Folder) -> Row:
    return nulls(
        "additionalInfo contacts datasetAuthorships documentationURL endDate publications "
        "startDate trialPUI"
    ) | {
        "trialDbId": folder.id,
        "trialName": folder.name,
        "trialDescription": folder.name,
        "programDbId": folder.program.id,
        "programName": folder.program.name,
        "commonCropName": CROP,
        "active": True,
        "externalReferences": [],
    }


def studies(query: Query) -> Answer:
    defects = query.defects
    places = "locationName" if query.searching else "locationName locationDbId"
    query = query.standard_names(STUDY_FILTERS).ignoring(places, defects.studies_ignore_location)
    query = query.ignoring("studyCode studyPUI", defects.other_filters_ignored)
    query.require_numbers("studyDbId programDbId trialDbId germplasmDbId observationVariableDbId")
    found = query.select(query.db.studies.values(), STUDY_FILTERS)
    message = "Studies search result constructed"
    return query.listing(found, lambda study: study_row(query, study), message)


def study_row(query: Query, study: Study) -> Row:
    program = study.program
    trial = study.folder or (program if query.defects.program_given_as_trial else None)
    return nulls(
        "contacts culturalPractices endDate environmentParameters growthFacility lastUpdate "
        "license observationLevels observationUnitsDescription startDate studyCode studyPUI"
    ) | {
        "studyDbId": study.id,
        "studyName": study.name,
        "studyDescription": study.name,
        "studyType": study.type,
        "trialDbId": trial and trial.id,
        "trialName": trial and trial.name,
        "locationDbId": study.location.id,
        "locationName": study.location.name,
        "seasons": [study.year],
        "commonCropName": CROP,
        "active": True,
        "additionalInfo": {
            "createDate": None,
            "programDbId": program.id,
            "programName": program.name,
        },
        "experimentalDesign": {"PUI": "RCBD", "description": "RCBD"},
        "dataLinks": [],
        "documentationURL": "",
        "externalReferences": [],
    }
