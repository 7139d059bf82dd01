"""Runs the `console` blocks of a page of the manual, as a reader would at a terminal."""

import json
import re
import subprocess
import sys
from pathlib import Path

from harness import BUILD, PATIENCE, REPOSITORY, environment

DEMO = 'demo = true\nproject = "saved"\n'


def page(name):
    return (REPOSITORY / "docs" / f"{name}.md").read_text()


def steps_of(text):
    """Each command, whose further lines are indented, and the output that is shown below it."""
    for block in re.findall(r"(?s)```console\n(.*?)```", text):
        for entry in re.split(r"(?m)^\$ ", block)[1:]:
            yield re.fullmatch(r"(?s)(.*?)\n((?:\S.*)?)", entry).groups()


def shell(command, folder):
    path = f"{BUILD}:{Path(sys.executable).parent}:/usr/bin:/bin"
    done = subprocess.run(
        ["/bin/sh", "-ec", command],
        cwd=folder,
        env=environment({"PATH": path}),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, (command, done.stdout, done.stderr)
    return done.stdout


def answer_of(command, shown, folder):
    """A call's result, a table's rows, or else the output. What the page shows must match."""
    if command.startswith("labport call"):
        return json.loads(shell(f"{command} --json", folder))
    is_table = command.startswith("labport sql") and not re.search("--(plot|save|output)", command)
    output = shell(f"{command} --format table" if is_table else command, folder)
    if shown or is_table:
        assert output == shown
    return [line.split() for line in output.splitlines()[1:]] if is_table else output


def answers_of(text, folder):
    return [answer_of(command, shown, folder) for command, shown in steps_of(text)]
