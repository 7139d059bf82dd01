"""Runs the page's own tests, which are TypeScript, in ui/."""

import os
import shutil
import subprocess

import pytest
from harness import BUILD, REPOSITORY, SHARED

UI = REPOSITORY / "ui"


def npm_run(*arguments):
    own = {"LABPORT_BUILD": str(BUILD), "LABPORT_SHARED": str(SHARED), "NO_COLOR": "1"}
    command = ["npm", "run", "--silent", *map(str, arguments)]
    done = subprocess.run(command, cwd=UI, env=os.environ | own, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_page_agrees_with_the_schemas_of_the_tools():
    npm_run("check")


def test_the_page_s_unit_tests():
    npm_run("test")


@pytest.mark.parametrize("file", sorted(UI.glob("tests/*.test.ts")), ids=lambda file: file.name)
def test_in_a_browser(file):
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    npm_run("test:browser", "--", file)
