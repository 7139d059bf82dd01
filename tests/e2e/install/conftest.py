import shutil
import subprocess

import pytest
from harness import BUILD, REPOSITORY


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder that the archive, the image and the bundle are made of, after a move."""
    if BUILD.name != "release":
        pytest.skip("only a release is installed")
    folder = tmp_path_factory.mktemp("install")
    cmake = REPOSITORY / ".toolchain" / "build" / "bin" / "cmake"
    subprocess.run([cmake, "--install", BUILD, "--prefix", folder / "first"], check=True)
    yield (folder / "first").rename(folder / "moved here")
    shutil.rmtree(folder)
