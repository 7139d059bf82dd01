"""What /serverinfo lists, and the route that serves each GET."""

from collections.abc import Callable

from . import core, genotyping, germplasm, images, phenotyping, variables
from .query import Answer, Query, Row, by_path

Route = Callable[[Query], Answer]

# In Breedbase's order. Methods follow a colon, and are GET if there is none.
# `search/x` stands for the POST and the GET of its result.
LISTED = """
    serverinfo commoncropnames lists:GET,POST lists/{listDbId}:GET,PUT lists/{listDbId}/items:POST
    search/lists locations:GET,POST locations/{locationDbId}:GET,PUT search/locations people
    people/{peopleDbId} search/people programs:GET,POST programs/{programDbId}:GET,PUT
    search/programs seasons seasons/{seasonDbId} search/seasons studies:GET,POST
    studies/{studyDbId}:GET,PUT search/studies studytypes trials:GET,POST trials/{trialDbId}:GET,PUT
    search/trials images:GET,POST images/{imageDbId}:GET,PUT images/{imageDbId}/imagecontent:PUT
    search/images observations:GET,POST,PUT observations/{observationDbId}:GET,PUT
    observations/table search/observations observationlevels observationunits:GET,POST,PUT
    observationunits/{observationUnitDbId}:GET,PUT search/observationunits ontologies traits
    traits/{traitDbId} variables variables/{observationVariableDbId} search/variables events calls
    search/calls callsets callsets/{callSetDbId} callsets/{callSetDbId}/calls search/callsets maps
    maps/{mapDbId} maps/{mapDbId}/linkagegroups markerpositions search/markerpositions references
    references/{referenceDbId} search/references referencesets referencesets/{referenceSetDbId}
    search/referencesets samples samples/{sampleDbId} search/samples variants variants/{variantDbId}
    variants/{variantDbId}/calls search/variants variantsets variantsets/extract
    variantsets/{variantSetDbId} variantsets/{variantSetDbId}/calls
    variantsets/{variantSetDbId}/callsets variantsets/{variantSetDbId}/variants search/variantsets
    germplasm:GET,POST germplasm/{germplasmDbId}:GET,PUT germplasm/{germplasmDbId}/pedigree
    germplasm/{germplasmDbId}/progeny germplasm/{germplasmDbId}/mcpd search/germplasm attributes
    attributes/categories attributes/{attributeDbId} search/attributes attributevalues
    attributevalues/{attributeValueDbId} search/attributevalues crossingprojects:GET,POST
    crossingprojects/{crossingProjectDbId}:GET,PUT crosses:GET,POST seedlots:GET,POST
    seedlots/transactions:GET,POST seedlots/{seedLotDbId}:GET,PUT
    seedlots/{seedLotDbId}/transactions pedigree
"""


def listed_services(query: Query) -> dict[str, list[str]]:
    services = {}
    for entry in LISTED.split() + ([] if query.defects.no_allele_matrix else ["allelematrix"]):
        service, _, methods = entry.partition(":")
        if service.startswith("search/"):
            services |= {service: ["POST"], service + "/{searchResultsDbId}": ["GET"]}
        else:
            services[service] = (methods or "GET").split(",")
    return services


def service_row(service: str, methods: list[str]) -> Row:
    versions = ["2.1"] if service in ("pedigree", "allelematrix") else ["2.0"]
    if "images" in service or "traits" in service or service in ("variables", "seedlots"):
        versions.append("2.1")
    types = dict.fromkeys(["contentTypes", "dataTypes"], ("application/json",))
    return {"service": service, "methods": methods, "versions": versions} | types


def server_info(query: Query) -> Answer:
    services = list(listed_services(query).items())
    result = {
        "calls": [service_row(*one) for one in services],
        "contactEmail": "contact@example.org",
        "documentationURL": "https://solgenomics.github.io/sgn/",
        "location": "USA",
        "organizationName": "Boyce Thompson Institute",
        "organizationURL": query.origin + "/",
        "serverDescription": "BrAPI v2.0 compliant server",
        "serverName": "SGN",
    }
    return Answer(result, len(services), "Calls result constructed", paging=(0, 1000))


def no_records(query: Query) -> Answer:
    """For the kinds of record, such as people, that the database does not hold."""
    return Answer(None if query.key else {"data": []}, 0, "Result constructed")


# For each path, with `*` for an id: the module that Breedbase says it loads, and the route.
ROUTES: dict[str, tuple[str, Route]] = {
    "serverinfo": ("ServerInfo", server_info),
    "commoncropnames": ("CommonCropNames", core.crops),
    "programs": ("Programs", core.programs),
    "programs/*": ("Programs", core.program),
    "locations": ("Locations", core.locations),
    "locations/*": ("Locations", by_path(core.locations, "locationDbIds")),
    "seasons": ("Studies", core.seasons),
    "seasons/*": ("Seasons", by_path(core.seasons, "seasonDbId")),
    "trials": ("Trials", core.trials),
    "trials/*": ("Trials", core.trial),
    "studies": ("Studies", core.studies),
    "studies/*": ("Studies", by_path(core.studies, "studyDbId")),
    "germplasm": ("Germplasm", germplasm.germplasm),
    "germplasm/*": ("Germplasm", germplasm.one_germplasm),
    "germplasm/*/pedigree": ("Germplasm", germplasm.parents_of_one),
    "germplasm/*/progeny": ("Germplasm", germplasm.progeny_of_one),
    "pedigree": ("Pedigree", germplasm.pedigree),
    "variables": ("ObservationVariables", variables.variables),
    "variables/*": (
        "ObservationVariables",
        by_path(variables.variables, "observationVariableDbId"),
    ),
    "observationlevels": ("ObservationVariables", phenotyping.levels),
    "observationunits": ("ObservationUnits", phenotyping.units),
    "observationunits/*": ("ObservationUnits", phenotyping.one_unit),
    "observations": ("Observations", phenotyping.observations),
    "observations/table": ("ObservationTables", phenotyping.table),
    "observations/*": ("Observations", by_path(phenotyping.observations, "observationDbId")),
    "images": ("Images", images.images),
    "images/*": ("Images", by_path(images.images, "imageDbId")),
    "variantsets": ("VariantSets", genotyping.variant_sets),
    "variantsets/*": ("VariantSets", by_path(genotyping.variant_sets, "variantSetDbId")),
    "variantsets/*/variants": ("VariantSets", genotyping.variants_of_set),
    "variantsets/*/callsets": ("VariantSets", genotyping.call_sets_of_set),
    "variantsets/*/calls": ("VariantSets", genotyping.calls_of_set),
    "variants": ("Variants", genotyping.variants),
    "variants/*": ("Variants", by_path(genotyping.variants, "variantDbId")),
    "variants/*/calls": ("Variants", genotyping.calls_of_variant),
    "callsets": ("CallSets", genotyping.call_sets),
    "callsets/*": ("CallSets", by_path(genotyping.call_sets, "callSetDbId")),
    "callsets/*/calls": ("CallSets", genotyping.calls_of_call_set),
    "calls": ("Calls", genotyping.calls),
    "allelematrix": ("AlleleMatrix", genotyping.allele_matrix),
}
