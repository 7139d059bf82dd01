"""Observation variables."""

from .database import CROP, Variable
from .query import Answer, Filters, Query, Row, nulls

ONTOLOGY = nulls("documentationLinks version") | {"ontologyDbId": "950", "ontologyName": "CO_334"}
UNSUPPORTED = "traitClass methodDbId scaleDbId"
FILTERS: Filters[Variable] = {
    "observationVariableDbId": lambda variable: variable.id,
    "observationVariableName": lambda variable: (variable.name, variable.full_name),
    "observationVariablePUI": lambda variable: variable.term,
    "traitDbId": lambda variable: variable.id,
    "ontologyDbId": lambda variable: ONTOLOGY["ontologyDbId"],
    "commonCropName": lambda variable: CROP,
} | dict.fromkeys(UNSUPPORTED.split(), lambda variable: None)


def variables(query: Query) -> Answer:
    message = "Observationvariable search result constructed"
    query, filters = query.standard_names([*FILTERS, "studyDbId"]), dict(FILTERS)
    if query.defects.other_filters_ignored:
        query = query.ignoring("observationVariablePUI commonCropName")
        only_searched = "observationVariableName traitDbId ontologyDbId methodDbId scaleDbId"
        query = query.ignoring(only_searched, not query.searching)
        filters["observationVariableName"] = lambda variable: variable.name
        if any(query.values(name) for name in UNSUPPORTED.split()):
            note = "The following search parameters are not implemented yet: "
            return Answer({}, 0, message, [("error", note + "scaleDbId, traitClasses, methodDbId")])
    query.require_numbers("observationVariableDbId studyDbId")
    found = query.select(query.db.variables.values(), filters)
    if ids := query.values("studyDbId"):
        units = (
            unit for key in ids if key in query.db.studies for unit in query.db.studies[key].units
        )
        scored = {one.variable for unit in units for one in unit.observations}
        found = [variable for variable in found if variable in scored]
    return query.listing(sorted(found, key=lambda variable: variable.name), variable_row, message)


def variable_row(variable: Variable) -> Row:
    pairs = [one.partition("=") for one in variable.categories]
    categories = [{"value": value, "label": label or value} for value, _, label in pairs]
    shared = {
        "additionalInfo": {},
        "externalReferences": [{"referenceId": variable.term, "referenceSource": "Crop Ontology"}],
        "ontologyReference": ONTOLOGY,
        "status": "active",
        "synonyms": [],
    }
    scale = nulls(
        "additionalInfo decimalPlaces externalReferences ontologyReference scaleDbId scaleName "
        "scalePUI units"
    ) | {
        "dataType": variable.data_type,
        "validValues": {
            "categories": categories or None,
            "minimumValue": None if variable.minimum is None else str(variable.minimum),
            "maximumValue": None if variable.maximum is None else str(variable.maximum),
        },
    }
    trait = nulls(
        "alternativeAbbreviations attribute attributePUI entity entityPUI mainAbbreviation "
        "traitClass traitPUI"
    ) | {"traitDbId": variable.id, "traitName": variable.name, "traitDescription": variable.name}
    return {
        **nulls("contextOfUse defaultValue growthStage institution scientist submissionTimestamp"),
        **shared,
        "observationVariableDbId": variable.id,
        "observationVariableName": variable.full_name,
        "observationVariablePUI": variable.term,
        "commonCropName": CROP,
        "documentationURL": "",
        "language": "eng",
        "method": {},
        "scale": scale,
        "trait": trait | shared,
    }
