"""`labport ask`, talking to a scripted model. conftest.py loads the fixture."""

import json
import os
import pty
import select
import subprocess
import time
from contextlib import closing, contextmanager

import pytest
from brapi_fixtures import QUICK
from harness import LABPORT, PATIENCE, environment, run
from scripted_model import PROVIDERS, ScriptedModel, call

each_provider = pytest.mark.parametrize("provider", PROVIDERS)


def query(sql, **more):
    return call("dataframe_query", sql=sql, **more)


def reasons(report):
    """Why each call failed, or None where it did not."""
    return [one.get("error", {}).get("reason") for one in report["calls"]]


class Terminal:
    """A command whose input and output are a pseudo-terminal."""

    def __init__(self, args, env):
        self.screen, theirs = pty.openpty()
        self.process = subprocess.Popen(
            [LABPORT, *map(str, args)], stdin=theirs, stdout=theirs, stderr=theirs, env=env
        )
        os.close(theirs)
        self.unread = b""

    def until(self, text):
        """What is shown from the last such wait up to `text`."""
        deadline = time.monotonic() + PATIENCE
        while text.encode() not in self.unread:
            assert select.select([self.screen], [], [], deadline - time.monotonic())[0], self.unread
            try:
                self.unread += os.read(self.screen, 65536)
            except OSError:
                pytest.fail(f"it ended without {text!r}: {self.unread!r}")
        shown, _, self.unread = self.unread.partition(text.encode())
        return shown.decode()

    def type(self, line):
        os.write(self.screen, f"{line}\n".encode())

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)


class Chat:
    """A model, a project and a data root with `plants.csv`, which is also the table `plants`."""

    def __init__(self, model, folder):
        self.model = model
        self.project = folder / "project"
        self.data = folder / "data"
        self.data.mkdir()
        (self.data / "plants.csv").write_text("id,height\na,12.25\nb,30.5\n")
        self.flags = ["--project", self.project, "--table", f"plants={self.data / 'plants.csv'}"]
        self.env = dict(QUICK)

    def settings(self, provider="openai"):
        return self.model.settings(provider) | self.env

    def run(self, script, *args, provider="openai", **options):
        self.model.script = list(script)
        self.model.seen.clear()
        return run("ask", *args, *self.flags, env=self.settings(provider), **options)

    def converse(self, questions, script, *flags, provider="openai"):
        """The report of each question, all in one conversation through a pipe."""
        done = self.run(script, "--json", *flags, provider=provider, input="\n".join(questions))
        reports = [json.loads(line) for line in done.stdout.splitlines()]
        assert len(reports) == len(questions), done.stderr
        assert done.returncode == any("error" in report for report in reports)
        return reports

    def ask(self, *script, question="Well?", flags=(), provider="openai"):
        return self.converse([question], script, *flags, provider=provider)[0]

    @contextmanager
    def terminal(self, script, *args, provider="openai"):
        self.model.script = list(script)
        env = environment(self.settings(provider))
        with closing(Terminal(["ask", *args, *self.flags], env)) as terminal:
            yield terminal

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.project.rglob("*") if path.is_file())


@pytest.fixture
def chat(tmp_path):
    """No request of a test may be one that a real provider would refuse."""
    with closing(ScriptedModel()) as model:
        yield Chat(model, tmp_path)
        assert model.refused == []
