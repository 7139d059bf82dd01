"""Usage: python -m bench [TABLE…]. Each `table_NAME.py` beside this file measures one table."""

import importlib
import sys
from pathlib import Path

from bench.measure import Row, describe_machine


def main() -> int:
    known = sorted(p.stem.removeprefix("table_") for p in Path(__file__).parent.glob("table_*.py"))
    wanted = sys.argv[1:] or known
    if unknown := set(wanted) - set(known):
        sys.exit(f"No table {', '.join(unknown)}. There are: {', '.join(known)}.")
    print(describe_machine())
    missed = 0
    for name in wanted:
        print(f"\n## {name}\n\n| Work | labport | Peer | Measured | Target | Verdict |")
        print("|---|---|---|---|---|---|", flush=True)
        row: Row
        for row in importlib.import_module(f"bench.table_{name}").measure():
            verdict = "met" if row.met else "MISSED"
            cells = (row.work, row.ours, row.peer, row.measured, row.target, verdict)
            print("|", " | ".join(cells), "|", flush=True)
            missed += not row.met
    return 1 if missed else 0


sys.exit(main())
