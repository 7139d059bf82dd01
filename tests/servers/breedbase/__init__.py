"""An imitation of Breedbase's BrAPI, which computes its replies from a database.

It follows solgenomics/sgn c71761d. test_brapi_breedbase_recordings.py holds it to that code's
recorded replies; the rest was read in the source.

In a test, the fixture `breedbase` starts this server, and labport with it as `lab`, signed in:

    db = generated(studies=2, lines=30, variants=2500)   # Or Database(), or fixture `recorded_db`.
    lab = breedbase(db, env=WRITES, zeros_dropped=False)  # Or defects=Defects.none().
    lab.call("find_observations", studies=[db.study("synthetic_0").id])
    lab.remote.db, lab.remote.defects, lab.remote.seen, lab.remote.writes

The database and the defects may be changed between calls. To add rows (see database.py):

    study = db.add_study("ayt", year="2024")
    plot = db.add_plot(study, db.add_germplasm("A"), replicate=2, treatments={"water": "dry"})
    db.observe(db.add_plant(plot), db.add_variable("height"), "0", "2024-07-01T09:00:00")
    chip = db.add_variant_set("chip", [db.line("A")])
    chip.add_variant("1", 100, "A", "G,T", ["0/2"])

To read the truth, use `db.observation_rows()`, which has the keys of truth.json, or the objects:
`db.units[id].observations`, `db.germplasm[id].mother`, `chip.variants[name].genotypes`.

To spoil chosen requests (see `Fault` in loopback.py):

    remote.fail("/observationunits", html(500, "Error"), page=2)
    remote.cut("/search/variants/*", times=1)
    remote.stall("/calls", after=3)
    remote.fail("/observations", None, method="POST")               # Nothing is stored.
    remote.fail("/observations", None, method="POST", stored=True)  # All of it is.
    remote.fail("/observations", None, method="POST", rows=2)       # Two rows are.

For a benchmark, `python -m breedbase --lines 5000 --delay 0.2`, run in tests/servers, serves
`generated(...)`, prints its URL, and stops when its stdin closes.
"""

from .database import Database
from .defects import Defects
from .generated import generated
from .recorded import recorded
from .server import PASSWORD, USER, BreedbaseServer

__all__ = ["PASSWORD", "USER", "BreedbaseServer", "Database", "Defects", "generated", "recorded"]
