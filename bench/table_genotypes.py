"""Genotypes: a whole variant set through the allele matrix, as dataframes and then as a VCF."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.measure import INPUTS, REPOSITORY, Row, at_most, memory
from bench.table_brapi import drop_in, peak_with_workers

SERVER = REPOSITORY / "tests" / "servers" / "gigwa_server.py"
VARIANT_SET = "Rice§1§synthetic"
LINES, FEW, MANY = 1000, 5000, 50_000


@contextmanager
def gigwa(variants: int) -> Iterator[str]:
    """The URL of the test server, in a process of its own that ends with its stdin."""
    command = [sys.executable, str(SERVER), f"--variants={variants}", f"--lines={LINES}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield process.stdout.readline().decode().strip()


def load_and_export(url: str, variants: int) -> tuple[float, float]:
    """Seconds for a new server with default settings to do both, and its peak in MiB."""
    INPUTS.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=INPUTS) as folder,
        drop_in(f"BRAPI_EXPORT_DIR={folder}") as server,
    ):
        server.call("brapi_connect", baseUrl=url)
        began = time.perf_counter()
        loaded = server.call("brapi_load_genotypes", variantSetDbId=VARIANT_SET)
        seconds = time.perf_counter() - began
        peak = peak_with_workers(server)  # Now too, as the worker may be gone after the export.
        seconds += server.call_time(
            "brapi_export_genotype_matrix", variantSetDbId=VARIANT_SET, format="vcf", filename="all"
        )
        with Path(folder, "all.vcf").open("rb") as vcf:
            written = sum(line.count(b"\t") - 8 for line in vcf if not line.startswith(b"#"))
        if {loaded["calls"]["rowCount"], written} != {variants * LINES} or loaded["truncated"]:
            sys.exit(f"labport did not fetch all {variants * LINES:,} calls: {written:,}, {loaded}")
        return seconds, max(peak, peak_with_workers(server))


def measure() -> Iterator[Row]:
    with gigwa(FEW) as url:
        small = statistics.median(load_and_export(url, FEW)[0] for _ in range(3))
    with gigwa(MANY) as url:
        large, peak = load_and_export(url, MANY)
    work = f"{MANY * LINES:,} calls loaded, then written as VCF (one run)"
    yield at_most(work, large, f"{FEW * LINES:,}", small, 12)
    yield memory("The same, server and workers", peak, 1024)
