"""Filters narrow the rows in every dialect, even on servers that pass them over."""

import pytest
from brapi_data import ODD_ID
from brapi_fixtures import UNVERIFIED, lasting_breeder, mentions, truncated, warned
from brapi_server import DIALECTS, NOUNS, SEARCHES, generated

# The noun, the arguments, and the ids of the rows that match in brapi_data.synthetic().
CASES = [
    ("studies", {"crop": "Rice"}, ""),
    ("studies", {"trialTypes": ["Nursery"]}, "s3"),
    ("studies", {"seasons": ["2023"]}, "s1"),
    ("studies", {"trials": ["t1"], "programs": ["p1"]}, "s1 s2"),
    ("studies", {"studyNames": ["Study s1", "Study s3"]}, "s1 s3"),
    ("studies", {"active": False}, "s3"),
    ("studies", {"extraFilters": {"studyDbIds": ["s2", "s3"]}}, "s2 s3"),
    ("germplasm", {"names": ["Synthetic 2"]}, "g2"),
    ("germplasm", {"germplasmDbIds": ["g1", "g3"], "accessionNumbers": ["A3", "A4"]}, "g3"),
    ("germplasm", {"germplasmPUIs": ["urn:line:4"], "crops": ["Maize"]}, "g4"),
    ("germplasm", {"synonyms": ["Nick5", "Nick6"]}, "g5 g6"),
    ("germplasm", {"collections": ["Core"], "genus": "Zea", "species": "mays"}, "g1 g2"),
    ("germplasm", {"text": "NICK3"}, "g3"),
    ("variables", {"variables": ["yield", "colour"]}, "colour yield"),
    ("variables", {"variablePUIs": ["SYN:1"], "variables": ["yield"]}, "yield"),
    ("variables", {"traitClasses": ["Morphological"], "ontologies": ["ont1"]}, "height"),
    ("variables", {"methods": ["method-yield"], "scales": ["scale-yield"]}, "yield"),
    ("variables", {"studies": ["s2"]}, "yield"),
    ("variables", {"studies": ["s2", "s1"]}, "colour height yield"),
    ("observations", {"germplasm": ["g2", "g3"], "variables": ["yield"]}, "o7 o10"),
    ("observations", {"observationUnits": ["u2"]}, "o4 o5"),
    ("observations", {"observations": ["o3", "o9"]}, "o3 o9"),
    ("observations", {"germplasm": ["g1"], "seasons": ["2024"]}, "o9"),
    ("observations", {"germplasm": ["g1"], "timestampFrom": "2024-01-01T00:00:00Z"}, "o9"),
    ("observations", {"variables": ["height"], "timestampTo": "2023-01-01T00:00:00Z"}, ""),
    ("observations", {"trials": ["t1"], "variables": ["yield"]}, "o1 o4 o6 o7 o9 o10"),
    ("observations", {"trials": ["none"], "variables": ["yield"]}, ""),
    ("images", {"images": ["i1", "i9"]}, "i1"),
    ("images", {"observationUnits": ["u2"], "observations": ["o2"]}, "i2"),
    ("images", {"imageFileNames": ["i2.png"], "mimeTypes": ["image/png"]}, "i2"),
    ("images", {"descriptiveOntologyTerms": ["SYN:1"]}, "i1"),
    ("locations", {"locations": ["l1", "l3"], "locationTypes": ["Store"]}, "l3"),
    ("locations", {"locationNames": ["Site l2"]}, "l2"),
    ("locations", {"countryCodes": ["USA"], "countryNames": ["Nigeria"]}, "l1 l2"),
    ("locations", {"bbox": {"minLat": 0, "maxLat": 50, "minLon": -80, "maxLon": -70}}, "l2"),
    ("variants", {"variantSets": ["tetraploid"]}, "t1 t2"),
    ("variants", {"variants": ["m1", "t2"], "references": ["ref1"]}, "m1 t2"),
    ("variants", {"referenceName": "1", "start": 15, "end": 600}, "m2 t2"),
]
SERVERS = {name: {"dialect": name} for name in DIALECTS} | {
    "no search": {"without": SEARCHES},
    "only search": {"without": frozenset(noun for noun, *_ in CASES)},
}


@pytest.fixture(scope="module", params=SERVERS)
def server(request):
    with lasting_breeder(**SERVERS[request.param]) as lab:
        yield lab


@pytest.mark.parametrize(("noun", "arguments", "expected"), CASES, ids=str)
def test_a_filter_gives_the_rows_that_match(server, noun, arguments, expected):
    result = server.call(f"find_{noun}", **arguments)
    assert server.column(result, NOUNS[noun][0]) == sorted(expected.split())
    assert (result["totalCount"], truncated(result)) == (len(expected.split()), False)


def test_one_value_goes_by_get_under_the_standards_name(breeder):
    lab = breeder(generated(50_000)).connected()
    result = lab.call("find_observations", studies=["small"])
    assert (result["totalCount"], result["warnings"]) == (5, [])
    assert mentions(result["appliedFilters"], "small")
    assert {(one.method, *one.query["studyDbId"]) for one in lab.remote.seen} == {("GET", "small")}


def test_several_values_go_by_search_or_else_one_by_one(breeder):
    studies = ["s2", ODD_ID]
    searching, plain = breeder().connected(), breeder(without=SEARCHES).connected()
    for lab in (searching, plain):
        result = lab.call("find_observations", studies=studies)
        assert lab.column(result, "observationDbId") == ["o10", "o17", "o9"]
    assert all(sorted(one.json["studyDbIds"]) == sorted(studies) for one in searching.remote.seen)
    assert {(*one.query["studyDbId"],) for one in plain.remote.seen} == {("s2",), (ODD_ID,)}


def test_a_level_is_sent_in_the_standards_form(breeder):
    lab = breeder()
    for studies in (["s2"], ["s2", "none"]):
        for level, count in (("plot", 2), ("plant", 0)):
            result = lab.call("find_observations", studies=studies, observationLevels=[level])
            assert result["totalCount"] == count


@pytest.mark.parametrize("studies", [["s2"], ["s2", "none"]], ids=["get", "search"])
def test_rows_that_contradict_a_filter_are_discarded_and_counted(breeder, studies):
    lab = breeder(ignored=frozenset({"observations.studyDbId"}), page_cap=4)
    result = lab.call("find_observations", studies=studies)
    assert lab.column(result, "observationDbId") == ["o10", "o9"]
    assert (result["totalCount"], truncated(result)) == (2, False)
    assert warned(result, "15", "studyDbId")
    assert sum(result["distributions"]["germplasmName"].values()) == 2


@pytest.mark.parametrize(("scope", "count"), [({"trials": ["t2"]}, 7), ({"programs": ["p2"]}, 0)])
def test_trials_and_programs_are_resolved_to_studies(breeder, scope, count):
    lab = breeder(ignored=frozenset({"observations.trialDbId", "observations.programDbId"}))
    assert lab.call("find_observations", **scope)["totalCount"] == count
    assert lab.call("find_observations", **scope, studies=["s1"])["totalCount"] == 0


@pytest.mark.parametrize("lines", [["g2"], ["g2", "g3"]], ids=["get", "search"])
def test_a_filter_that_the_rows_cannot_confirm_is_named(breeder, lines):
    lab = breeder(ignored=frozenset({"studies.germplasmDbId"}))
    result = lab.call("find_studies", trials=["t1"], extraFilters={"germplasmDbIds": lines})
    assert warned(result, "germplasmDbId", UNVERIFIED)
    assert not warned(result, "trialDbId", UNVERIFIED)


def test_a_named_argument_beats_an_extra_filter(breeder):
    lab = breeder()
    result = lab.call("find_studies", trials=["t1"], extraFilters={"trialDbIds": ["t2"]})
    assert lab.column(result, "studyDbId") == ["s1", "s2"] and warned(result, "trialDbId")


def test_a_filter_known_to_be_broken_is_not_trusted(breeder):
    lab = breeder(dialect="cassavabase")
    lab.fails("all_filters_dropped", "find_germplasm", extraFilters={"searchText": "x"})
    result = lab.call("find_germplasm", genus="Zea", extraFilters={"searchText": "x"})
    assert warned(result, "searchText")
    result = lab.call("find_studies", trials=["t1"], locations=["l2"])
    assert (lab.column(result, "studyDbId"), truncated(result)) == (["s2"], False)


def test_text_is_sought_in_every_page(breeder):
    lab = breeder(generated(pedigree=3000))
    result = lab.call("find_germplasm", text="N2500")
    assert (lab.column(result, "germplasmDbId"), truncated(result)) == (["n2500"], False)


def test_distributions_count_all_rows(breeder):
    result = breeder().call("find_studies", loadLimit=1)
    assert result["distributions"]["studyType"] == {"Yield": 3, "Nursery": 1}
    assert result["distributions"]["seasons"] == {"2023": 1, "2024": 3}
    assert result["refinementHint"]


@pytest.mark.parametrize(
    ("text", "best", "source"),
    [
        ("syn:1", "yield", "puiMatch"),
        ("PLANT HEIGHT", "height", "nameMatch"),
        ("colour", "colour", "nameMatch"),
        ("stature", "height", "synonymMatch"),
        ("quality", "colour", "traitClassMatch"),
    ],
)
def test_variables_are_ranked_by_text(breeder, text, best, source):
    first = breeder().call("find_variables", text=text)["ontologyCandidates"][0]
    assert (first["observationVariableDbId"], first["source"]) == (best, source)


def test_an_equal_name_outranks_earlier_partial_ones_and_ten_are_kept(breeder):
    data = generated()
    data.add("variables", observationVariableDbId="exact", observationVariableName="Trait")
    candidates = breeder(data).call("find_variables", text="trait")["ontologyCandidates"]
    assert (len(candidates), candidates[0]["observationVariableDbId"]) == (10, "exact")


@pytest.mark.parametrize(
    "odd",
    [
        dict.fromkeys(["trait", "scale", "method", "ontologyReference", "synonyms"]),
        {"scale": {"decimalPlaces": "", "validValues": {"min": "", "categories": None}}},
        {"trait": "", "scale": [], "synonyms": [None, 3]},
    ],
    ids=["null", "blank", "wrong types"],
)
def test_odd_fields_do_not_fail_a_list_of_variables(breeder, odd):
    lab = breeder(edit=lambda noun, row: row | odd if noun == "variables" else row)
    result = lab.call("find_variables", text="yield")
    assert result["ontologyCandidates"][0]["observationVariableDbId"] == "yield"
    assert lab.call("find_variables")["totalCount"] == 3


@pytest.mark.parametrize(
    ("rewrite", "order"),
    [(lambda x, y: [str(x), str(y), "12"], "spec"), (lambda x, y: [y, x], "swapped")],
    ids=["text", "swapped"],
)
def test_a_box_finds_coordinates_however_they_are_written(breeder, rewrite, order):
    def edit(noun, row):
        if noun != "locations":
            return row
        point = {
            "type": "Point",
            "coordinates": rewrite(*row["coordinates"]["geometry"]["coordinates"]),
        }
        return row | {"coordinates": {"type": "Feature", "geometry": point}}

    lab = breeder(edit=edit)
    box = {"minLat": 40, "maxLat": 50, "minLon": -80, "maxLon": -70}
    result = lab.call("find_locations", bbox=box)
    assert (lab.column(result, "locationDbId"), result["coordinateAxisOrder"]) == (["l2"], order)


def test_a_country_that_is_not_known_does_not_widen_the_answer(breeder):
    message = breeder().fails("invalid_arguments", "find_locations", countryNames=["Atlantis"])
    assert '"Atlantis" is no country' in message
