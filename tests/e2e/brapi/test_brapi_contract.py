"""Our tools against the replaced server's, and our requests against the published standard."""

import http.client
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest
from brapi_data import public, synthetic
from brapi_fixtures import DROP_IN, WRITES, mentions
from brapi_server import CALLS, MATRIX, PEDIGREE, SEARCHES, BrapiServer
from harness import PATIENCE, REPOSITORY, SHARED, Server
from http_harness import eventually
from loopback import BASE

PRISM = REPOSITORY / "tests" / "servers" / "prism" / "node_modules" / ".bin" / "prism"
GATES = WRITES | {"BRAPI_CANVAS_DROP_ENABLED": "true"}
GATED = {"brapi_submit_observations", "brapi_dataframe_drop", "brapi_dataframe_export"}
# Tools that the version of the contract lacks.
ADDED = {"brapi_federated_find", "brapi_load_plots", "brapi_load_genotypes"}
ENDPOINTS = ["germplasm", "images", "locations", "observations", "studies", "variables", "variants"]
LAB = {"alias": "lab"}
FIND = LAB | {"loadLimit": 1, "extraFilters": {}}
NEW = {"observationUnitDbId": "u3", "observationVariableDbId": "height", "value": "95"}
DETAILS = {
    "collector": "A. Tester",
    "observationTimeStamp": "2023-08-01T09:00:00Z",
    "season": {"seasonDbId": "2023", "year": "2023", "season": "Summer"},
    "geoCoordinates": {"type": "Feature", "geometry": {"type": "Point", "coordinates": [3.9, 7.4]}},
}
CHANGE = NEW | {"observationDbId": "o2", "observationUnitDbId": "u1"}
# Between them, these use every argument of every tool. `connect` comes first, as it needs a URL.
TOUR = [
    ("server_info", LAB | {"forceRefresh": True}),
    ("describe_filters", {"endpoint": "studies"}),
    ("find_studies", FIND | {"crop": "Maize", "trialTypes": ["Yield"], "active": True}),
    ("find_studies", FIND | {"seasons": ["2023", "2024"], "locations": ["l1", "l2"]}),
    ("find_studies", FIND | {"programs": ["p1"], "trials": ["t1"], "studyNames": ["Study s1"]}),
    ("get_study", LAB | {"studyDbId": "s1"}),
    ("find_germplasm", FIND | {"names": ["Synthetic 1"], "germplasmPUIs": ["urn:line:1"]}),
    ("find_germplasm", FIND | {"germplasmDbIds": ["g1", "g2"], "accessionNumbers": ["A1", "A2"]}),
    ("find_germplasm", FIND | {"crops": ["Maize"], "synonyms": ["Nick1"], "collections": ["Core"]}),
    ("find_germplasm", FIND | {"genus": "Zea", "species": "mays", "text": "synth"}),
    ("find_germplasm", FIND | {"genus": "Zea", "species": "mays", "synonyms": ["Nick1", "Nick2"]}),
    ("get_germplasm", LAB | {"germplasmDbId": "g2"}),
    ("walk_pedigree", LAB | {"germplasmDbIds": ["g2"], "direction": "both", "maxDepth": 2}),
    ("walk_pedigree", LAB | {"germplasmDbIds": ["g1", "g2"], "loadLimit": 2}),
    ("find_variables", FIND | {"variables": ["yield", "height"], "text": "yield", "crop": "Maize"}),
    ("find_variables", FIND | {"variableNames": ["Grain yield"], "variablePUIs": ["SYN:1"]}),
    ("find_variables", FIND | {"traitClasses": ["Quality"], "ontologies": ["ont1"]}),
    ("find_variables", FIND | {"methods": ["method-yield"], "scales": ["scale-yield"]}),
    ("find_variables", FIND | {"studies": ["s1", "s2"]}),
    ("find_observations", FIND | {"studies": ["s1"], "observationLevels": ["plot"]}),
    ("find_observations", FIND | {"studies": ["s1", "s2"], "observationLevels": ["plot"]}),
    ("find_observations", FIND | {"germplasm": ["g1"], "variables": ["yield"], "trials": ["t1"]}),
    ("find_observations", FIND | {"observationUnits": ["u1"], "observations": ["o1", "o2"]}),
    ("find_observations", FIND | {"programs": ["p1"], "seasons": ["2023"]}),
    ("find_observations", FIND | {"studies": ["s2"], "timestampFrom": "2024-01-01T00:00:00Z"}),
    ("find_observations", FIND | {"studies": ["s1"], "timestampTo": "2024-01-01T00:00:00Z"}),
    ("find_images", FIND | {"images": ["i1", "i2"], "observationUnits": ["u1"], "studies": ["s1"]}),
    ("find_images", FIND | {"observations": ["o1"], "descriptiveOntologyTerms": ["SYN:1"]}),
    ("find_images", FIND | {"imageFileNames": ["i1.png"], "mimeTypes": ["image/png"]}),
    ("get_image", LAB | {"imageDbIds": ["i1", "nowhere"]}),
    ("find_locations", FIND | {"locations": ["l1", "l2"], "locationTypes": ["Field"]}),
    ("find_locations", FIND | {"locationNames": ["Site l1"], "abbreviations": ["IB"]}),
    ("find_locations", FIND | {"countryCodes": ["NGA"], "countryNames": ["Peru"]}),
    ("find_locations", FIND | {"bbox": {"minLat": 0, "maxLat": 50, "minLon": -80, "maxLon": 9}}),
    ("find_variants", FIND | {"variantSets": ["diploid"], "variants": ["m1", "m2"]}),
    ("find_variants", FIND | {"references": ["ref1"], "referenceName": "1", "start": 0, "end": 50}),
    ("find_genotype_calls", LAB | {"variantSetDbId": "diploid", "germplasmDbIds": ["g1"]}),
    ("find_genotype_calls", LAB | {"variantSetDbIds": ["diploid"], "loadLimit": 2}),
    ("find_genotype_calls", LAB | {"callSetDbIds": ["g1-dna"], "variantDbIds": ["m1", "m2"]}),
    ("find_genotype_calls", LAB | {"variantSetDbId": "diploid", "callFormat": "VCF"}),
    ("export_genotype_matrix", LAB | {"variantSetDbId": "diploid", "format": "plink"}),
    (
        "export_genotype_matrix",
        LAB
        | {"variantSetDbId": "diploid", "format": "vcf-lite", "germplasmDbIds": ["g1", "g2"]}
        | {"maxCalls": 100, "maxColumns": 100},
    ),
    ("build_phenotype_matrix", FIND | {"studies": ["s1", "s2"], "aggregate": "median"}),
    (
        "build_phenotype_matrix",
        LAB | {"studies": ["s1"], "variables": ["yield"], "germplasm": ["g1"], "shape": "long"},
    ),
    ("germplasm_performance", LAB | {"germplasmDbId": "g1", "variables": ["yield"]}),
    ("germplasm_performance", LAB | {"germplasmDbId": "g1", "studyDbIds": ["s1"]}),
    ("raw_get", LAB | {"path": "/studies", "params": {"active": True}, "loadLimit": 1}),
    ("raw_search", LAB | {"noun": "studies", "body": {"trialDbIds": ["t1"]}, "loadLimit": 1}),
    ("submit_observations", LAB | {"studyDbId": "s1", "observations": [NEW]}),
    (
        "submit_observations",
        LAB
        | {"studyDbId": "s1", "observations": [NEW | DETAILS, CHANGE]}
        | {"mode": "apply", "force": True},
    ),
    ("dataframe_query", {"sql": "FROM range(9)", "registerAs": "kept", "preview": 2}),
    ("dataframe_query", {"sql": "FROM kept", "rowLimit": 3}),
    ("dataframe_describe", {"dataframe": "kept"}),
    ("dataframe_describe", {}),
    ("dataframe_export", {"dataframe": "kept", "format": "csv", "columns": ["range"]}),
    (
        "dataframe_export",
        {"dataframe": "kept", "format": "json", "filename": "kept.json", "sql": "FROM kept"},
    ),
    ("dataframe_drop", {"dataframe": "kept"}),
]
# Servers that push the same calls down each of our routes.
SERVERS = [
    {},
    {"polls": 1, "page_tokens": True, "page_cap": 5, "without": MATRIX | {"search/pedigree"}},
    {"without": CALLS | PEDIGREE | {"observations", "search/observations"}},
    {"without": SEARCHES | CALLS},
]


class Tour:
    """TOUR, on `labport brapi` with every gate open."""

    def __init__(self, exports, **quirks):
        env = DROP_IN | GATES | {"BRAPI_EXPORT_DIR": exports}
        with (
            closing(BrapiServer(synthetic(), **quirks)) as remote,
            closing(Server("brapi", env=env)) as server,
        ):
            connect = ("connect", LAB | {"baseUrl": remote.url, "auth": {"mode": "none"}})
            self.calls = [
                (f"brapi_{tool}", arguments, server.call_raw(f"brapi_{tool}", **arguments))
                for tool, arguments in [connect, *TOUR]
            ]
            self.tools = server.tools
            self.requests = [one for one in remote.seen if one.target.startswith(BASE)]


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    return Tour(tmp_path_factory.mktemp("exports"))


@pytest.fixture(scope="module")
def requests(tour, tmp_path_factory):
    """Each different request of the tours."""
    others = [Tour(tmp_path_factory.mktemp("exports"), **quirks) for quirks in SERVERS[1:]]
    made = (request for each in [tour, *others] for request in each.requests)
    return list({(one.method, one.target, one.body): one for one in made}.values())


@pytest.fixture(scope="module")
def contract():
    file = SHARED / "contracts" / "brapi-tools.json"
    if not file.exists():
        pytest.skip("needs the contracts; set LABPORT_SHARED")
    whole = json.loads(file.read_text())
    whole["tools"] = {tool["name"]: tool for tool in whole["tools"]}
    for name, added in whole["addedBy0_7_11"]["tools"].items():
        whole["tools"][name]["inputSchema"]["properties"] |= added.get("input", {})
        whole["tools"][name]["outputSchema"]["properties"] |= added.get("output", {})
    return whole


@pytest.fixture(scope="module")
def openapi():
    return json.loads(public("openapi/brapi-2.1.json").read_text())


def test_every_tool_answers(tour):
    assert [call for call in tour.calls if call[2]["isError"]] == []
    assert {name for name, *_ in tour.calls} >= set(tour.tools) - ADDED
    assert len(set(tour.tools) - ADDED) == 25
    assert all(result["content"][0]["text"] for *_, result in tour.calls)


def test_three_tools_are_behind_gates(brapi_drop_in, tour):
    closed = brapi_drop_in()
    assert set(closed.tools) == set(tour.tools) - GATED
    assert "error" in closed.request("tools/call", name="brapi_submit_observations", arguments={})
    assert tour.tools["brapi_submit_observations"]["annotations"]["readOnlyHint"] is False


def test_serve_lists_the_dataframe_tools_once(start, tour):
    tools = set(start("serve", "--brapi", env=DROP_IN | WRITES).tools)
    ours = {name for name in tour.tools if not name.startswith("brapi_dataframe_")}
    assert {name for name in tools if name.startswith("brapi_")} == ours
    assert "dataframe_query" in tools


def test_the_tool_list_is_small(tour):
    keys = ("name", "description", "inputSchema")
    listed = [{key: tool[key] for key in keys} for tool in tour.tools.values()]
    assert len(json.dumps(listed, separators=(",", ":"), ensure_ascii=False).encode()) <= 30_000


def test_each_argument_of_the_contract_is_accepted(tour, contract):
    assert set(tour.tools) - ADDED == set(contract["tools"])
    for name, tool in contract["tools"].items():
        theirs, ours = tool["inputSchema"], tour.tools[name]["inputSchema"]
        used = {key for each, arguments, _ in tour.calls if each == name for key in arguments}
        assert used == set(theirs["properties"]) <= set(ours["properties"]), name
        assert set(ours.get("required", [])) <= set(theirs.get("required", [])), name
        for key, member in theirs["properties"].items():
            if choices := ours["properties"][key].get("enum"):
                assert set(member["enum"]) <= set(choices), (name, key)


def opened(schema):
    """We may add keys."""
    if isinstance(schema, dict):
        closing_word = ("additionalProperties", False)
        return {key: opened(value) for key, value in schema.items() if (key, value) != closing_word}
    return [opened(one) for one in schema] if isinstance(schema, list) else schema


def test_each_result_fits_the_contract(tour, contract):
    misfits = []
    for name, arguments, result in tour.calls:
        validator = jsonschema.Draft7Validator(opened(contract["tools"][name]["outputSchema"]))
        errors = validator.iter_errors(result["structuredContent"])
        misfits += [(name, arguments, error.json_path, error.message) for error in errors]
    assert misfits == []


def test_the_filters_resources_and_prompts_of_the_contract(brapi_drop_in, contract):
    server = brapi_drop_in()
    for endpoint, theirs in contract["filterCatalog"].items():
        theirs = theirs | contract["addedBy0_7_11"]["filterCatalog"].get(endpoint, {})
        ours = server.call("brapi_describe_filters", endpoint=endpoint)["filters"]
        assert theirs.items() <= {one["name"]: one["type"] for one in ours}.items(), endpoint
    for method, key, word in [
        ("resources/list", "resources", "uri"),
        ("resources/templates/list", "resourceTemplates", "uriTemplate"),
        ("prompts/list", "prompts", "name"),
    ]:
        ours = server.result(method)[key]
        assert {one[word] for one in contract[key]} <= {one[word] for one in ours}


@pytest.mark.parametrize(
    ("tool", "arguments", "word"),
    [
        ("find_studies", {"trails": ["t1"]}, "trials"),
        ("find_studies", {"loadLimit": 0}, "loadLimit"),
        ("find_studies", {"alias": "a b"}, "alias"),
        ("get_study", {"studyDbId": ""}, "studyDbId"),
        ("get_image", {"imageDbIds": list("abcdef")}, "imageDbIds"),
        ("walk_pedigree", {"germplasmDbIds": ["g1"], "maxDepth": 11}, "maxDepth"),
        ("build_phenotype_matrix", {"studies": []}, "studies"),
        ("find_locations", {"bbox": {"minLat": -91}}, "minLat"),
        ("raw_search", {"noun": "../token", "body": {}}, "noun"),
    ],
)
def test_a_bad_argument_is_named(brapi_drop_in, tool, arguments, word):
    assert word in brapi_drop_in().fails("invalid_arguments", f"brapi_{tool}", **arguments)


def test_filters_are_described_without_a_connection(brapi_drop_in):
    server = brapi_drop_in()
    for endpoint in ENDPOINTS:
        result = server.call("brapi_describe_filters", endpoint=endpoint)
        assert result["filterCount"] == len(result["filters"]) > 2
        assert sorted(result["availableEndpoints"]) == ENDPOINTS


def test_resources_mirror_the_default_connection(brapi_drop_in, brapi_remote):
    remote, server = brapi_remote(), brapi_drop_in()

    def read(path):
        (content,) = server.result("resources/read", uri=f"brapi://{path}")["contents"]
        assert content["mimeType"] == "application/json"
        return json.loads(content["text"])

    def reason(path):
        return server.request("resources/read", uri=f"brapi://{path}")["error"]["data"]["reason"]

    assert reason("server/info") == "unknown_alias"
    server.call("brapi_connect", baseUrl=remote.url)
    assert read("server/info")["baseUrl"] == remote.url
    assert mentions(read("calls"), "search/observations")
    assert read("study/s1")["study"]["studyName"] == "Study s1"
    assert read("germplasm/g1")["directParentCount"] == 2
    assert mentions(read("variable/yield"), "Grain yield")
    assert read("filters/images")["endpoint"] == "images"
    for noun in ("study", "germplasm", "variable"):
        assert reason(f"{noun}/nowhere") == f"{noun}_not_found"
    assert reason("filters/nowhere") == "unknown_endpoint"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("brapi_eda_study", {"studyDbId": "s-77", "alias": "my-lab"}),
        ("brapi_meta_analysis", {"germplasmDbIds": "g-71,g-72", "traitName": "Dry matter"}),
    ],
)
def test_a_prompt_has_its_arguments_and_names_real_tools(brapi_drop_in, name, arguments):
    server = brapi_drop_in()
    messages = server.result("prompts/get", name=name, arguments=arguments)["messages"]
    text = " ".join(message["content"]["text"] for message in messages)
    assert all(word in text for value in arguments.values() for word in value.split(","))
    assert set() < set(re.findall(r"brapi_[a-z_]+", text)) - {name} <= set(server.tools) | GATED
    assert "error" in server.request("prompts/get", name=name, arguments={})


def test_an_export_leaves_the_users_old_files_alone(brapi_drop_in, tmp_path):
    (old := tmp_path / "notes.csv").write_text("mine")
    os.utime(old, (time.time() - 25 * 3600,) * 2)
    server = brapi_drop_in(BRAPI_EXPORT_DIR=tmp_path, **GATES)
    server.call("brapi_dataframe_query", sql="SELECT 1 AS n", registerAs="kept")
    exported = server.call("brapi_dataframe_export", dataframe="kept", format="csv")
    assert Path(exported["path"]).read_text().split() == ["n", "1"]
    server.call("brapi_dataframe_drop", dataframe="kept")
    assert old.read_text() == "mine"


def resolved(openapi, node):
    while "$ref" in node:
        path, node = node["$ref"].split("/")[1:], openapi
        for step in path:
            node = node[step]
    return node


def parts_of(openapi, schema):
    schema = resolved(openapi, schema)
    inner = [one for word in ("allOf", "oneOf", "anyOf") for one in schema.get(word, [])]
    return [schema, *(part for one in inner for part in parts_of(openapi, one))]


def unknown_keys(openapi, schema, value):
    parts = parts_of(openapi, schema)
    if isinstance(value, list):
        items = [part["items"] for part in parts if "items" in part][:1]
        return [key for item in items for one in value for key in unknown_keys(openapi, item, one)]
    if not isinstance(value, dict):
        return []
    known = {key: one for part in parts for key, one in part.get("properties", {}).items()}
    rest = next((one for part in parts if (one := part.get("additionalProperties"))), None)
    found = []
    for key, member in value.items():
        inner = known.get(key, rest)
        found += unknown_keys(openapi, inner, member) if isinstance(inner, dict) else [key]
    return found


def departures(openapi, request):
    """The parts of a request that the standard does not have."""
    templates = sorted(openapi["paths"], key=lambda path: path.count("{"))
    fits = (one for one in templates if re.fullmatch(re.sub("{.*?}", "[^/]+", one), request.path))
    operation = openapi["paths"].get(next(fits, None), {}).get(request.method.lower())
    if not operation:
        return ["the route"]
    parameters = (resolved(openapi, one) for one in operation.get("parameters", []))
    names = {one["name"] for one in parameters if one["in"] == "query"}
    found = [key for key, values in request.query.items() if key not in names or len(values) > 1]
    if request.body:
        content = resolved(openapi, operation["requestBody"])["content"]
        found += unknown_keys(openapi, content["application/json"]["schema"], request.json)
    # A caller who gives `callFormat` asks for an extension.
    return [key for key in found if key != "callFormat"]


def test_every_key_that_we_send_is_in_the_standard(openapi, requests):
    found = {(one.method, one.path, key) for one in requests for key in departures(openapi, one)}
    assert found == set()
    routes = {one.path for one in requests}
    assert {"/pedigree", "/search/pedigree", "/allelematrix", "/search/calls"} <= routes


@pytest.fixture
def prism(tmp_path):
    """Gives the status and body with which Prism answers a request."""
    standard = public("openapi/brapi-2.1.json")
    if not (PRISM.exists() and shutil.which("node")):
        pytest.skip("needs `npm ci` in tests/servers/prism")
    log = tmp_path / "prism.log"
    with log.open("w") as output:
        command = ["node", PRISM, "mock", "--host", "127.0.0.1", "--port", "0", standard]
        process = subprocess.Popen(command, stdout=output, stderr=output)

    def listening():
        assert process.poll() is None, log.read_text()
        return re.search(r"listening on http://127\.0\.0\.1:(\d+)\s", log.read_text())

    def ask(method, target, body=b"", accept="*/*"):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
            headers = {"Authorization": "Bearer test", "Content-Type": "application/json"}
            headers["Accept"] = accept
            connection.request(method, target, body or None, headers)
            response = connection.getresponse()
            return response.status, response.headers["sl-violations"] or response.read()[:1000]

    try:
        port = int(eventually(listening)[1])
        yield ask
    finally:
        process.terminate()
        process.wait(timeout=PATIENCE)


def test_prism_accepts_every_request(prism, requests):
    assert prism("GET", "/studies?pageSize=many")[0] in (400, 422)
    assert prism("POST", "/search/studies", b'{"trialDbIds": "t1"}')[0] in (400, 422)
    # One of each shape, as Prism is slow.
    shapes = {
        (one.method, re.sub(r"\d+", "0", one.target + one.body.decode())): one for one in requests
    }
    answers = [
        (
            one.target,
            one.body,
            *prism(one.method, one.target.removeprefix(BASE), one.body, one.headers["Accept"]),
        )
        for one in shapes.values()
    ]
    assert [answer for answer in answers if answer[2] not in (200, 202)] == []
