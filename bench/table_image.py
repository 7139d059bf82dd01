"""The size of the container image, as a registry would hold it."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.measure import LABPORT, REPOSITORY, Row

MOST_MEGABYTES = 100


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, stem = Path(scratch, "installed"), Path(scratch, "image")
        install = ["cmake", "--install", str(LABPORT.parent), "--prefix", str(folder)]
        build = [str(REPOSITORY / "packaging" / "image" / "build"), str(folder), str(stem), "owner"]
        for command in (install, build):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        blobs = stem.with_suffix(".oci") / "blobs" / "sha256"
        megabytes = sum(blob.stat().st_size for blob in blobs.iterdir()) / 1e6
    size = f"{megabytes:.1f} MB"
    target = f"≤ {MOST_MEGABYTES} MB"
    yield Row("The image, compressed", size, "", size, target, met=megabytes <= MOST_MEGABYTES)
