"""Usage: seeds.py FOLDER. Writes each fuzz target's first inputs, from the suite's fixtures."""

import gzip
import json
import random
import shutil
import sys
from pathlib import Path

import cached_runs
import donors
import encoders
import synthetic
from harness import MODERN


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


def conversations():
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


def main(folder):
    seeds = {
        "scanner": [b"\x41" + run for run in runs()],
        "codecs": arrays(),
        "gzip": [b"\x41" + run for run in packed_runs()],
        "sqon": [json.dumps(sqon).encode() for sqon in sqons()],
        "messages": [b"\x07" + lines(one) for one in conversations()],
        "cache": [bytes([entry, action, 0, 0, 99, 1]) for entry in (0, 1) for action in range(8)],
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(content)
    shutil.rmtree(folder / "donors", ignore_errors=True)
    donors.write_folder(folder / "donors", donors.DOCUMENTS[:30])
    cached_runs.write_awkward_runs(folder / "runs")


main(Path(sys.argv[1]))
