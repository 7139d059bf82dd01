"""Usage: seeds.py FOLDER. Writes each fuzz target's first inputs, from the suite's fixtures."""

import gzip
import json
import random
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import brapi_data
import cached_runs
import cancer_study
import donors
import encoders
import scripted_model
import synthetic
import table_seeds
from harness import MODERN

STORED = Path(__file__).parents[1] / "stored"


def runs():
    plain = synthetic.ordinary_run(2)
    return [plain, synthetic.indexed(plain), plain.decode().encode("utf-16")]


def packed_runs():
    plain = synthetic.ordinary_run(4)
    packed = [gzip.compress(plain, level) for level in (0, 6)]
    return [*packed, synthetic.many_members(plain, 3000), synthetic.with_embedded_index(plain)]


def arrays():
    """Each is led by its transform, compressor and type, as codecs.cpp reads them."""
    for codec in encoders.CODECS:
        data = encoders.encode([100, 200.5, 301, 301, 7000], "float64", codec)
        yield from (bytes([t, c, 0]) + data for t in range(8) for c in range(3))


def sqons():
    rng = random.Random(1)
    yield from (donors.random_sqon(rng) for _ in range(100))
    for _ in range(50):
        leaves = [donors.random_leaf(rng) for _ in range(3)]
        clauses = [leaf["content"] | {"operator": leaf["op"]} for leaf in leaves]
        group = {"combination": "and", "clauses": clauses[1:], "sameElement": rng.random() < 0.5}
        fuzzy = {"fieldNames": ["tags"], "operator": "fuzzy", "value": "lnug", "negate": True}
        yield {"clauses": [clauses[0], group, fuzzy], "existing": donors.random_sqon(rng, 1)}


def client_messages():
    def message(method, id=None, **params):
        return {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})

    forms = {"elicitation": {}}
    echo = {"name": "echo", "arguments": {"numbers": [1], "text": "é", "ask": True}}
    prefix = "io.modelcontextprotocol/"
    meta = {prefix + "protocolVersion": MODERN, prefix + "clientCapabilities": forms}
    for version in ("2025-03-26", "2025-11-25"):
        client = {"name": "seed", "version": "1"}
        yield [
            message(
                "initialize", 1, protocolVersion=version, capabilities=forms, clientInfo=client
            ),
            message("notifications/initialized"),
            [message("ping", 2), message("tools/list", "three")],
            message("tools/call", 4, **echo),
            {"jsonrpc": "2.0", "id": 1, "result": {"action": "accept", "content": {}}},
            message("notifications/cancelled", requestId=4),
        ]
    for method in ("server/discover", "tools/call", "resources/read", "subscriptions/listen"):
        yield [message(method, 1, _meta=meta, uri="a://b", requestState="x", **echo)]


def lines(messages):
    return "".join(json.dumps(one) + "\r\n" for one in messages).encode()


def model_replies() -> Iterator[bytes]:
    """Each is led by its provider and the size of its pieces."""
    calls = [("dataframe_query", {"sql": "FROM t"}), ("guess", {})]
    says = [
        scripted_model.Say("It is é.", calls, "Hm."),
        scripted_model.Say("1", out_of_tokens=True),
    ]
    whole = {"content": "Yes.", "tool_calls": [{"function": {"name": "a", "arguments": "{}"}}]}
    others = [
        {"choices": [{"message": whole, "finish_reason": "stop"}]},
        {
            "type": "message",
            "content": [{"type": "text", "text": "Yes."}],
            "stop_reason": "refusal",
        },
        {"error": {"message": "The maximum context length is 4096 tokens.", "n_ctx": 4096}},
    ]
    for number, events in enumerate(scripted_model.EVENTS.values()):
        bodies = ["".join(events(say)) for say in says] + [json.dumps(o, indent=1) for o in others]
        yield from (bytes([number, 9]) + body.encode() for body in bodies)


def stored_conversations() -> Iterator[bytes]:
    """Each is led by the size of its window."""
    path = STORED / "conversation-v1" / "labport-project.sqlite"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as project:
        [(text,)] = project.execute("SELECT details FROM records")
    richer = json.loads(text)
    turn = richer["turns"][0]
    turn["answer"] = "1. TP53: 1,234.5 (12%), -3e-2 or 2 × 10^3 on 2024-02-29, a://b/7 swordfish"
    turn["rounds"][0]["calls"][0] |= {
        "arguments": {"auth": '{"password": "swordfish"}', "url": "a://b:hidden@c"},
        "result": {"rows": [{"n": n, "note": "0.12 " * 9} for n in range(9)], "warnings": ["w"]},
    }
    for one in (text, json.dumps(richer)):
        yield from (bytes([window]) + one.encode() for window in (50, 255))


def genotypes() -> Iterator[bytes]:
    """Each is led by its dialect, and by what the user says of ploidy and dosages."""
    site = {"referenceName": "1", "variantDbId": "S1_10", "start": 9, "end": 10}
    variant = json.dumps(site | {"referenceBases": "A", "alternateBases": ["G", "<DEL>"]})
    formats = [{}, {"expandHomozygotes": False, "sepUnphased": "", "unknownString": "-"}]
    spellings = [calls for _, _, calls in (brapi_data.DIPLOID | brapi_data.TETRAPLOID).values()]
    spellings += [["A/G", "G|A", "A,T", "G"], ["0", "1", "2", "NA"], ["0.5", "01", "AG", "./1"]]
    for number, calls in enumerate(spellings):
        for dialect in range(3):
            rows = ["\t".join([known, *calls]) for known in (variant, "{}")]
            text = "\n".join([json.dumps(formats[number % 2]), *rows])
            yield from (bytes([dialect, options]) + text.encode() for options in (0, 10))


def brapi_pages() -> Iterator[bytes]:
    """Each is led by the entity whose filters it has. They are the first row's own values."""
    ranges = {"observationTimeStampRangeStart": "2023-07-01", "start": 0, "end": 100}
    ranges |= {"seasonDbIds": ["2023"], "species": "Zea m*"}
    scale = {"dataType": "Ordinal", "validValues": {"min": 1, "categories": [{"value": "3"}]}}
    scored = {"scale": scale, "value": "3.0", "observationTimeStamp": "2024-02-29T10:30+02:00"}
    treated = {"observationUnitDbId": "u1", "treatments": [{"factor": "N", "modality": "low"}]}
    for table in brapi_data.synthetic().tables.values():
        rows = [{k: v for k, v in row.items() if not k.startswith("_")} for row in table[:2]]
        if not rows:
            continue
        filters = {key: value for key, value in rows[0].items() if isinstance(value, str | bool)}
        page = {"filters": filters | ranges, "rows": [*rows, scored | treated]}
        yield from (bytes([entity]) + json.dumps(page).encode() for entity in range(10))


def catalogue_folders() -> Iterator[bytes]:
    documents = {"documents.jsonl": lines(donors.DOCUMENTS[:2]).decode()}
    config = {"documentType": "donor", "extended": [{"fieldName": "tags", "isArray": True}]}
    described = {
        "index.json": json.dumps({"mappings": donors.mapping()}),
        "config/base.json": json.dumps(config),
    }
    panels = {"data_gene_panel_matrix.txt": "SAMPLE_ID\tmutations\na\tP1\nb\tP2\nc\tNA\n"}
    table = {"documents.csv": "id,site.name,day\n1,a,2024-02-29\n2,,\n"}
    folders = [documents, documents | described, table, cancer_study.STUDY | panels]
    return map(table_seeds.joined, folders)


def recipes() -> Iterator[bytes]:
    text = (STORED / "recipe-v1.json").read_text()
    remote = json.loads(text)
    arguments = {"path": "/a?token=x&b=1", "body": [{"password": "x"}], "file": "../a"}
    remote["steps"][0] |= {"tool": "brapi_raw_get", "arguments": arguments, "rows_digest": "1"}
    yield from (text.encode(), json.dumps(remote).encode())


PIVOTS = [
    "WITH a AS (FROM t), b AS (PIVOT a ON k, w IN (SELECT 5) USING sum(v)) FROM b",
    "PIVOT a NATURAL JOIN b JOIN c ON a.id = c.id /* on /* x */ */ ON w || 'it''s' GROUP BY k",
    "FROM t UNPIVOT INCLUDE NULLS (score FOR trait IN (COLUMNS('a|b'))) -- on",
    """PIVOT (UNPIVOT t ON a * 2, [b]) ON "na""me", $x$ on $x$, E'\\'' USING max({'a': 1.5e3})""",
]


def settings_files() -> Iterator[bytes]:
    """Each is led by 0 for a .env file, or 1 for labport.toml."""
    surface = (STORED / "surface.txt").read_text()
    for name in surface.partition("\nvariables: ")[2].partition("\n")[0].split():
        yield from (f"\0export {name}={value} # x\n".encode() for value in (2, '"http://a:1/b,c"'))
    table = b'[catalogue.b]\nfile = "~/b.csv"\nnested.c = { file = "c.csv", key = "id" }\n'
    yield b"\1" + (STORED / "labport-v1.toml").read_bytes() + table


def main(folder):
    edits = [bytes([entry, action, 0, 0, 99, 1]) for entry in (0, 1) for action in range(8)]
    seeds = {
        "scanner": [b"\x41" + run for run in runs()],
        "codecs": arrays(),
        "gzip": [b"\x41" + run for run in packed_runs()],
        "sqon": [json.dumps(sqon).encode() for sqon in sqons()],
        "messages": [b"\x07" + lines(one) for one in client_messages()],
        "cache": edits,
        "catalogue_cache": edits + [bytes([0, 6, 0, 16 * block, 99, 1]) for block in range(16)],
        "catalogue_files": catalogue_folders(),
        "delimited": table_seeds.delimited(),
        "json_table": table_seeds.json_tables(),
        "vcf": table_seeds.vcfs(),
        "xls": table_seeds.xls_workbooks(),
        "xlsx": table_seeds.xlsx_workbooks(),
        "exported_workbook": table_seeds.exported_values(),
        "model_reply": model_replies(),
        "conversation": stored_conversations(),
        "genotypes": genotypes(),
        "brapi_rows": brapi_pages(),
        "recipe": recipes(),
        "sql_text": [sql.encode() for sql in PIVOTS],
        "settings": settings_files(),
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(content)
    shutil.rmtree(folder / "donors", ignore_errors=True)
    donors.write_folder(folder / "donors", donors.DOCUMENTS[:30])
    cached_runs.write_awkward_runs(folder / "runs")


main(Path(sys.argv[1]))
