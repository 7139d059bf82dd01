"""BrAPI: observations, plots and pedigrees, and the size of the tool list."""

import json
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.measure import (
    INPUTS,
    LABPORT,
    REPOSITORY,
    Row,
    StdioServer,
    at_most,
    duration,
    faster,
    medians,
    memory,
    wall_time,
)

SERVER = REPOSITORY / "tests" / "servers" / "brapi_server.py"
TRIAL_SERVER = SERVER.with_name("brapi_trial.py")
PAGE = 1000
FEW, MANY, NODES = 50_000, 1_000_000, 1000
PLOTS, TRAITS, LINES, TREATMENTS = 100_000, 10, 100_000, 4000
SLACK = 1.25  # How much longer a row may take among MANY than among FEW.


@contextmanager
def remote(*flags: str, program: Path = SERVER) -> Iterator[str]:
    """The URL of the test server, in a process of its own that ends with its stdin."""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, program, *flags], stdin=pipe, stdout=pipe) as process:
        assert process.stdout
        yield process.stdout.readline().decode().strip()


def drop_in(*settings: str) -> StdioServer:
    return StdioServer(["env", "BRAPI_ALLOW_PRIVATE_IPS=true", *settings, LABPORT, "brapi"])


def peak_with_workers(server: StdioServer) -> float:
    """The sum of each process's own peak, in MiB."""
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    workers = [pid for path in lists for pid in path.read_text().split()]
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in workers)
    kibibytes = sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses)
    return server.peak_mebibytes() + kibibytes / 1024


def load(
    url: str, rows: int, peaks: list[float], tool: str, *settings: str, **arguments: object
) -> float:
    """Seconds for a new server to make a dataframe of `rows`. Its peak is added to `peaks`."""
    with drop_in(*settings) as server:
        server.call("brapi_connect", baseUrl=url)
        began = time.perf_counter()
        handle = server.call(tool, **arguments)["dataframe"]
        seconds = time.perf_counter() - began
        if handle["rowCount"] != rows or handle.get("truncated"):
            sys.exit(f"{tool} did not give all {rows:,} rows: {handle}")
        peaks.append(peak_with_workers(server))
        return seconds


def pull(url: str, count: int, peaks: list[float], *settings: str) -> float:
    return load(url, count, peaks, "brapi_find_observations", *settings, studies=["big"])


def curl(listing: str, count: int) -> float:
    """The pages of `count` rows, one after another on one connection."""
    pages = f"{listing}&pageSize={PAGE}&page=[0-{count // PAGE - 1}]"
    return wall_time(["curl", "--silent", "--fail", "--noproxy", "*", pages])


def slow_pages() -> Iterator[Row]:
    peaks: list[float] = []
    with remote(f"--observations={FEW}", "--delay=0.2") as url:
        listing = f"{url}/observations?studyDbId=big"
        ours, theirs = medians(lambda: pull(url, FEW, peaks), lambda: curl(listing, FEW), rounds=3)
    yield faster(f"{FEW:,} observations at 200 ms a page", ours, "curl", theirs, 3.2)
    yield memory("The same, server and workers", max(peaks), 150)


def many_pages() -> Iterator[Row]:
    peaks: list[float] = []
    cap = f"BRAPI_SPILL_MAX_ROWS={2 * MANY}"
    with remote(f"--observations={FEW}") as few, remote(f"--observations={MANY}") as many:
        small, large = medians(
            lambda: pull(few, FEW, [], cap), lambda: pull(many, MANY, peaks, cap), rounds=3
        )
    ratio, limit = large / small, MANY / FEW * SLACK
    cells = (duration(large), f"{FEW:,}: {duration(small)}", f"{ratio:.3g} ×", f"≤ {limit:g} ×")
    yield Row(f"{MANY:,} observations, no delay", *cells, met=ratio <= limit)
    yield memory("The same, server and workers", max(peaks), 600)


def load_plots(url: str, plots: int, peaks: list[float]) -> float:
    return load(url, plots * TRAITS, peaks, "brapi_load_plots", studies=["big"])


def whole_trial() -> Iterator[Row]:
    peaks: list[float] = []
    with remote(f"--plots={PLOTS}", "--delay=0.2", program=TRIAL_SERVER) as url:
        ours = statistics.median(load_plots(url, PLOTS, peaks) for _ in range(3))
        # Nearly all of curl's time is the server's delay, so one run is enough.
        theirs = curl(f"{url}/observationunits?studyDbId=big&includeObservations=true", PLOTS)
    work = f"`brapi_load_plots`: {PLOTS:,} plots of {TRAITS} traits at 200 ms a page"
    yield faster(work, ours, "curl", theirs, 3)
    yield memory("The same, server and workers", max(peaks), 600)


def many_treatments() -> Row:
    with (
        remote(f"--treatments={TREATMENTS // 10}", program=TRIAL_SERVER) as few,
        remote(f"--treatments={TREATMENTS}", program=TRIAL_SERVER) as many,
    ):
        small, large = medians(lambda: load_plots(few, 1, []), lambda: load_plots(many, 1, []))
    return at_most(
        f"A unit with {TREATMENTS:,} treatments", large, f"{TREATMENTS // 10}", small, 12
    )


def whole_pedigree() -> Row:
    def walk(url: str, lines: int) -> float:
        return load(url, lines, [], "brapi_walk_pedigree", germplasmDbIds=["n0"], whole=True)

    with remote(f"--pedigree={LINES // 10}") as few, remote(f"--pedigree={LINES}") as many:
        small, large = medians(lambda: walk(few, LINES // 10), lambda: walk(many, LINES), rounds=3)
    return at_most(f"A whole pedigree of {LINES:,} lines", large, f"{LINES // 10:,}", small, 12)


def requests_seen(url: str) -> int:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        f"{url}/requests"
    ) as answer:
        return int(answer.read())


def pedigree() -> Row:
    with remote(f"--pedigree={NODES}") as url, drop_in() as server:
        server.call("brapi_connect", baseUrl=url)
        before = requests_seen(url)
        walk = server.call(
            "brapi_walk_pedigree", germplasmDbIds=["n0"], direction="ancestors", maxDepth=10
        )
        count = requests_seen(url) - before
    nodes = walk["nodesDataframe"]["rowCount"] if "nodesDataframe" in walk else len(walk["nodes"])
    if nodes != NODES:
        sys.exit(f"labport found {nodes} of {NODES} nodes.")
    made = f"{count} requests"
    return Row(f"A pedigree of {NODES:,} nodes", made, "", made, "≤ 20 requests", met=count <= 20)


def tool_list() -> Row:
    INPUTS.mkdir(parents=True, exist_ok=True)
    gates = ("BRAPI_ENABLE_WRITES=true", "BRAPI_CANVAS_DROP_ENABLED=true")
    with drop_in(*gates, f"BRAPI_EXPORT_DIR={INPUTS}") as server:
        tools = server.request("tools/list")["tools"]
    shown = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools]
    size = len(json.dumps(shown, separators=(",", ":"), ensure_ascii=False).encode())
    text = f"{size / 1000:.1f} kB"
    work = f"Names, descriptions and input schemas of the {len(tools)} tools"
    return Row(work, text, "", text, "≤ 30 kB", met=size <= 30_000)


def measure() -> Iterator[Row]:
    yield from slow_pages()
    yield from many_pages()
    yield from whole_trial()
    yield many_treatments()
    yield pedigree()
    yield whole_pedigree()
    yield tool_list()
