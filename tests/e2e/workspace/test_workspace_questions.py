"""Runs the questions about a batch in docs/questions.md, on synthetic runs with planted faults."""

import re
import shlex
from dataclasses import dataclass

import pytest
import synthetic as syn
from harness import REPOSITORY, run

STANDARD, REPORTER, PEPTIDE = 195.0877, 126.1277, 445.12
# The first two overlap, and the third lies inside the second. Nothing covers 450 to 452.
DIA_WINDOWS = [(400, 426), (425, 450), (430, 440), (452, 475), (475, 500)]


@dataclass
class Injection:
    name: str
    signal: float
    ppm: float | None  # None if the standard is absent.
    apex_seconds: int = 30
    precursor: float = 500.25
    reporter_at: int | None = None
    dia: bool = False
    truncated: bool = False
    switching: bool = False

    def spectra(self):
        """A minute of cycles, of which leaf_a loses one."""
        for time in range(0, 61, 3 if self.dia else 2):
            if (self.name, time) == ("leaf_a", 10):
                continue
            peaks = {STANDARD * (1 + 15e-6): 9e6}  # Taller than the standard, and 15 ppm off.
            if self.ppm is not None:
                height = 1e6 * self.signal / (1 + abs(time - self.apex_seconds))
                peaks = {STANDARD * (1 + self.ppm / 1e6): height} | peaks
            # The first ten seconds hold all the signal, so that the number of cycles is no matter.
            tic = syn.cv(1000285, 1e8 * self.signal if time == 6 else 0)
            yield syn.spectrum(f"t={time}", list(peaks), list(peaks.values()), time=time, more=tic)
            yield from self.fragments(time) if time < 60 else ()
            if self.switching and time < 60:
                negative = {"polarity": syn.NEGATIVE, "more": syn.cv(1000285, 1e9)}
                yield syn.spectrum(f"t={time + 1}", [STANDARD], [5e6], time=time + 1, **negative)

    def fragments(self, time):
        windows = DIA_WINDOWS if self.dia else [(self.precursor - 1, self.precursor + 1)]
        for number, (low, high) in enumerate(windows, 1):
            middle, half = (low + high) / 2, (high - low) / 2
            yield syn.spectrum(
                f"t={time}.{number}",
                [REPORTER if time == self.reporter_at else REPORTER + 0.006],
                [750],
                level=2,
                time=time + number / 10,
                more=syn.cv(1000285, 1e9),
                precursors=[syn.precursor(middle, 2, (middle, half, half))],
            )


BATCH = [
    Injection("pool_1", 1.0, 0.5),
    Injection("leaf_a", 0.96, 1.0, precursor=PEPTIDE + 0.002, reporter_at=20),
    Injection("root_a", 0.009, None),
    Injection("leaf_b", 0.92, -2.0, apex_seconds=32, precursor=PEPTIDE + 0.5, switching=True),
    Injection("root_b", 0.9, 2.5, truncated=True),
    Injection("pool_2", 0.88, 3.0, apex_seconds=34, reporter_at=44),
    Injection("leaf_c", 0.8, 4.0, apex_seconds=36, dia=True),
]
READABLE = [each for each in BATCH if not each.truncated]
BY_NAME = sorted(BATCH, key=lambda each: each.name)
N = "NULL"

# By heading, the cells of each command's answer.
ANSWERS = {
    "Which injections failed or are nearly empty?": [
        [["root_a.mzML", "ok", 0.009 / 0.9], ["root_b.mzML", "failed", N]]
    ],
    "Which runs used a different method?": [
        [
            ["Synthetic 1", 1, 2, '["positive"]', "[]", 2, 4, "leaf_a.mzML"],
            ["Synthetic 1", 1, 2, '["negative","positive"]', "[]", 2, 1, "leaf_b.mzML"],
            ["Synthetic 1", 1, 2, '["positive"]', "[]", 25, 1, "leaf_c.mzML"],
        ]
    ],
    "Does the signal drift with injection order?": [
        [
            [
                f"2024-03-01 {10 + BATCH.index(each)}:00:00+00",
                f"{each.name}.mzML",
                100 * each.signal,
            ]
            for each in READABLE
        ],
        [["injection runs from 1 to 7."], ["ms1_signal runs from 900000 to 100000000."]],
    ],
    "Where is the internal standard in each run?": [
        [
            [f"{each.name}.mzML", "failed", N, N, N]
            if each.truncated
            else [f"{each.name}.mzML", "ok", "positive"]
            + ([0, N] if each.ppm is None else [1e6 * each.signal, each.apex_seconds])
            for each in BY_NAME
        ],
        [
            [f"{each.name}.mzML", each.ppm]
            for each in BY_NAME
            if not each.truncated and each.ppm is not None
        ],
    ],
    "How do my compounds elute?": [
        [
            ["Series: standard, acid."],
            ["retention_time_seconds runs from 0 to 60."],
            ["intensity runs from 27878.78711 to 5000000."],
        ]
    ],
    "Which runs fragmented an m/z?": [
        [["leaf_a.mzML", 29, 29], ["leaf_b.mzML", 0, 30], ["leaf_c.mzML", 0, 20]]
    ],
    "Which spectra hold a reporter ion?": [
        [["leaf_a.mzML", "t=20.1", 445.122, 750], ["pool_2.mzML", "t=44.1", 500.25, 750]]
    ],
    "What does one spectrum look like?": [[["intensity runs from 1000000 to 9000000."]]],
    "What is the cycle time?": [
        [["leaf_a.mzML", 2, 4], ["leaf_b.mzML", 2, 2], ["leaf_c.mzML", 3, 3]]
        + [[f"{name}.mzML", 2, 2] for name in ("pool_1", "pool_2", "root_a")]
    ],
    "Does a DIA scheme have gaps?": [[["leaf_c.mzML", 450, 452]]],
}

PAGE = (REPOSITORY / "docs" / "questions.md").read_text().split("\n## ")[1]
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n### ")[1:])


def write_batch(folder):
    sheet = "injection;run_name;kind\n"
    for number, each in enumerate(BATCH):
        xml = syn.document(list(each.spectra()), started=f"2024-03-01T{10 + number}:00:00Z")
        (folder / f"{each.name}.mzML").write_bytes(xml[: len(xml) // 2] if each.truncated else xml)
        sheet += f"{number + 1};{each.name};{'pool' if 'pool' in each.name else 'sample'}\n"
    (folder / "samples.csv").write_text(sheet)
    compounds = f"name,mz,polarity\nstandard,{STANDARD},positive\nacid,{STANDARD},negative\n"
    (folder / "compounds.csv").write_text(compounds)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    write_batch(folder)
    return folder


def cells_of(line):
    cells = re.split(" {2,}", line.strip())
    return [float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell for cell in cells]


@pytest.mark.parametrize("question", SECTIONS | ANSWERS)
def test_a_worked_question(batch, question):
    blocks = re.findall(r'```console\n\$ labport (.*?[^{ ]")\n(.*?)```', SECTIONS[question], re.S)
    for (command, shown), answer in zip(blocks, ANSWERS[question], strict=True):
        style = [] if "--plot" in command else ["--format", "table"]
        done = run(*shlex.split(command.replace("\\\n", "")), *style, cwd=batch)
        assert done.stdout == shown, done.stderr
        rows = [cells_of(line) for line in shown.splitlines()[-len(answer) if not style else 1 :]]
        for row, expected in zip(rows, answer, strict=True):
            assert row == pytest.approx(expected)
