"""A synthetic database of any size."""

from random import Random

from .database import Database, Study, Variable

# Unphased, phased, half-missing and missing calls. The last two need a second alternate allele.
GENOTYPES = ["0/0", "0/0", "0/1", "1/1", "1/1", "0|1", "1|0", "0/.", "./.", "0/2", "1/2"]
FOUNDERS = 4


def generated(
    seed: int = 1,
    studies: int = 3,
    lines: int = 12,
    replicates: int = 2,
    traits: int = 3,
    plants: int = 0,
    scorings: int = 0,
    treatments: int = 0,
    variants: int = 0,
    images: int = 0,
) -> Database:
    """Studies `synthetic_0`… grow each of `Line 0`… once for each replicate and treatment.

    Every plot has a value of `trait 0`…: decimals for even traits, and for odd ones counts, of
    which about half are "0". `plants` in each plot have a `plant height`, and each plot has
    `scorings` of `severity`, a week apart. Studies alternate between two locations and two years,
    and all but the last are in a folder. Lines past the first four have earlier ones as parents.
    `Line 0` is the check. One set has the `variants`, of all lines.
    """
    random, db = Random(seed), Database()
    add_lines(db, random, lines)
    for n in range(traits):
        db.add_variable(f"trait {n}")
    plot_traits = list(db.variables.values())
    folder = db.add_folder("Synthetic folder")
    places = [
        db.add_location("North field"),
        db.add_location(
            "South field",
            abbreviation="UG",
            country_code="UGA",
            country="Uganda",
            coordinates=(32.6, 0.5, 1100.0),
        ),
    ]
    height = db.add_variable("plant height") if plants else None
    severity = db.add_variable("severity", repeated=True) if scorings else None
    for n in range(studies):
        study = db.add_study(
            f"synthetic_{n}",
            location=places[n % 2],
            year=str(2023 + n % 2),
            folder=folder if n < studies - 1 else None,
        )
        add_plots(db, study, replicates, treatments)
        score_plots(db, random, study, plot_traits)
        for plot in list(study.units):
            for week in range(scorings if severity else 0):
                day = f"{study.year}-{5 + week // 4:02}-{1 + week % 4 * 7:02}"
                db.observe(plot, severity, random.randrange(3) + week, f"{day}T08:00:00")
            for plant in range(plants if height else 0):
                when = f"{study.year}-06-01T09:00:00"
                db.observe(db.add_plant(plot, plant + 1), height, random.randrange(5), when)
    units = list(db.units.values())
    for n in range(images):
        db.add_image(f"image_{n}", units[n % len(units)])
    if variants:
        add_variants(db, random, variants)
    return db


def add_lines(db: Database, random: Random, count: int) -> None:
    made = []
    for n in range(count):
        parents = random.sample(made, 2) if n >= FOUNDERS else []
        made.append(db.add_germplasm(f"Line {n}", *parents, accession_number=f"ACC{n}"))


def add_plots(db: Database, study: Study, replicates: int, treatments: int) -> None:
    levels = [{"water": f"level {n}"} for n in range(treatments)] or [{}]
    blocks = [(level, replicate + 1) for level in levels for replicate in range(replicates)]
    for row, (level, replicate) in enumerate(blocks, 1):
        for column, line in enumerate(db.germplasm.values(), 1):
            layout = {"replicate": replicate, "block": row, "row": row, "column": column}
            db.add_plot(study, line, **layout, check=column == 1, treatments=level)


def score_plots(db: Database, random: Random, study: Study, traits: list[Variable]) -> None:
    for plot in study.units:
        when = f"{study.year}-07-{10 + plot.plot % 4}T10:00:00"
        for n, trait in enumerate(traits):
            value = max(0, random.randrange(-7, 9)) if n % 2 else random.randrange(100, 500) / 10
            db.observe(plot, trait, value, when)


def add_variants(db: Database, random: Random, count: int) -> None:
    chip = db.add_variant_set("Synthetic chip", db.germplasm.values())
    for n in range(count):
        ref, *others = random.sample("ACGT", 3)
        several = n % 10 == 9
        calls = random.choices(GENOTYPES if several else GENOTYPES[:-2], k=len(chip.lines))
        alt = ",".join(others) if several else others[0]
        chip.add_variant(str(n % 3 + 1), 100 + n * 10, ref + "CT" * (n % 25 == 24), alt, calls)
