"""Serves generated data, prints its URL, and stops when its stdin closes."""

import argparse
import inspect
import sys

from . import BreedbaseServer, generated

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--delay", type=float, default=0)
for name, parameter in inspect.signature(generated).parameters.items():
    parser.add_argument(f"--{name}", type=int, default=parameter.default)
sizes = vars(parser.parse_args())
delay = sizes.pop("delay")
print(BreedbaseServer(generated(**sizes), delay=delay).url, flush=True)
sys.stdin.read()
