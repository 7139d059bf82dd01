"""Timing whole processes and MCP calls, and judging the ratios."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

REPOSITORY = Path(__file__).resolve().parents[1]
# These leave the environment, since labport would warn that they are not among its settings.
LABPORT = Path(os.environ.pop("LABPORT_BUILD", REPOSITORY / "build" / "release")) / "labport"
SHARED = Path(os.environ.pop("LABPORT_SHARED", REPOSITORY.parent / "shared"))
INPUTS = Path(os.environ.pop("LABPORT_BENCH_DIR", REPOSITORY / "build" / "bench"))
# An earlier labport, to compare start-up with. Without one, those rows are left out.
BASELINE = os.environ.pop("LABPORT_BENCH_BASELINE", None)

# Work is measured uncached unless it uses cache_in(), and never touches the user's own folders.
HOME = tempfile.TemporaryDirectory(prefix="bench-home-")
os.environ.update(XDG_CACHE_HOME=HOME.name, XDG_DATA_HOME=HOME.name, LABPORT_CACHE_BYTES="0")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    peer: str
    measured: str
    target: str
    met: bool


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def at_most(work: str, ours: float, peer: str, theirs: float, factor: float) -> Row:
    """Our time may be `factor` times the peer's."""
    ratio = ours / theirs
    cells = (duration(ours), f"{peer}: {duration(theirs)}", f"{ratio:.3g} ×", f"≤ {factor:g} ×")
    return Row(work, *cells, met=ratio <= factor)


def faster(work: str, ours: float, peer: str, theirs: float, factor: float) -> Row:
    """The peer's time must be `factor` times ours."""
    ratio = theirs / ours
    cells = (duration(ours), f"{peer}: {duration(theirs)}", f"{ratio:.3g} × faster")
    return Row(work, *cells, f"≥ {factor:g} × faster", met=ratio >= factor)


def memory(work: str, mebibytes: float, limit: float) -> Row:
    used = f"{mebibytes:.0f} MiB"
    return Row(work, used, "", used, f"≤ {limit:g} MiB", met=mebibytes <= limit)


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next(line.split(": ")[1] for line in lines if line.startswith("model name"))
    return f"{len(os.sched_getaffinity(0))} cores of {model}; warm page cache; medians."


def cache_in(home: str) -> dict[str, str]:
    """The environment of a labport that has its cache on, under `home`."""
    return os.environ | {"XDG_CACHE_HOME": home, "LABPORT_CACHE_BYTES": "10737418240"}


def wall_time(command: Command, env: dict[str, str] | None = None) -> float:
    """Seconds from a process's start to its successful end."""
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=env)
    return time.perf_counter() - began


def medians(*trials: Callable[[], float], rounds: int = 7) -> list[float]:
    """Each trial's median. They take turns, so that a busy machine slows all alike."""
    times = [[trial() for trial in trials] for _ in range(rounds + 1)][1:]  # One warms up.
    return [statistics.median(column) for column in zip(*times, strict=True)]


def median_times(*commands: Command, rounds: int = 7) -> list[float]:
    def trial(command: Command) -> Callable[[], float]:
        return lambda: wall_time(command)

    return medians(*map(trial, commands), rounds=rounds)


def grown(source: str, megabytes: int, name: str) -> Path:
    """A large run made from a public one, kept for the next time."""
    path = INPUTS / name
    if not path.exists():
        generator = SHARED / "tools" / "grow_mzml.py"
        if not generator.exists():
            sys.exit("The benchmarks need the public test data; set LABPORT_SHARED.")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        small = SHARED / "data" / "mzml" / source
        wall_time([sys.executable, generator, small, draft, "--megabytes", str(megabytes)])
        draft.rename(path)
    return path


class StdioServer:
    """An MCP server, started and initialised."""

    def __init__(self, command: Command) -> None:
        began = time.perf_counter()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        client = {"name": "bench", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.start_seconds = time.perf_counter() - began

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, **params: Any) -> Any:
        assert self.process.stdout
        self.send(id=1, method=method, params=params)
        while "id" not in (reply := json.loads(self.process.stdout.readline())):
            pass
        return reply["result"]

    def call(self, tool: str, **arguments: Any) -> Any:
        result = self.request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            sys.exit(result["content"][0]["text"])
        return result["structuredContent"]

    def call_time(self, tool: str, **arguments: Any) -> float:
        began = time.perf_counter()
        self.call(tool, **arguments)
        return time.perf_counter() - began

    def peak_mebibytes(self) -> float:
        """The most that the server has had resident so far."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024
