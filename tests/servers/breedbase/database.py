"""What the server holds. Each `add_` method takes its record's other fields by name."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

CROP, GENUS, EPITHET = "Cassava", "Manihot", "esculenta"


@dataclass(slots=True, eq=False)
class Program:
    id: str
    name: str
    objective: str = ""


@dataclass(slots=True, eq=False)
class Folder:
    """What BrAPI calls a trial."""

    id: str
    name: str
    program: Program


@dataclass(slots=True, eq=False)
class Location:
    id: str
    name: str
    abbreviation: str = "NG"
    country_code: str = "NGA"
    country: str = "Nigeria"
    coordinates: Sequence[float] = (3.9, 7.4, 200.0)  # Longitude, latitude and altitude.


@dataclass(slots=True, eq=False)
class Study:
    id: str
    name: str
    program: Program
    location: Location
    year: str = "2024"
    folder: Folder | None = None
    type: str | None = None
    units: list["Unit"] = field(default_factory=list, repr=False)


@dataclass(slots=True, eq=False)
class Germplasm:
    id: str
    name: str
    mother: "Germplasm | None" = field(default=None, repr=False)
    father: "Germplasm | None" = field(default=None, repr=False)
    accession_number: str = ""
    synonyms: Sequence[str] = ()
    progeny: list[tuple["Germplasm", str]] = field(default_factory=list, repr=False)  # With roles.

    def parents(self) -> list[tuple["Germplasm", str]]:
        pairs = (self.mother, "FEMALE"), (self.father, "MALE")
        return [(parent, role) for parent, role in pairs if parent]


@dataclass(slots=True, eq=False)
class Variable:
    id: str
    name: str
    data_type: str = "Numerical"
    categories: Sequence[str] = ()  # Each "value" or "value=label".
    minimum: float | None = None
    maximum: float | None = None
    repeated: bool = False  # A unit holds a value for each time, not one in all.

    @property
    def term(self) -> str:
        return f"CO_334:{self.id:0>7}"

    @property
    def full_name(self) -> str:
        return f"{self.name}|{self.term}"


@dataclass(slots=True, eq=False)
class Unit:
    """A plot, or a plant in the plot `parent`."""

    id: str
    name: str
    study: Study
    germplasm: Germplasm
    plot: int
    replicate: int | None = 1
    block: int | None = 1
    row: int | None = None
    column: int | None = None
    check: bool = False
    treatments: dict[str, str] = field(default_factory=dict)  # Each factor's level.
    parent: "Unit | None" = None
    plant: int | None = None
    observations: list["Observation"] = field(default_factory=list, repr=False)
    images: list["Image"] = field(default_factory=list, repr=False)

    @property
    def level(self) -> str:
        return "plant" if self.parent else "plot"


@dataclass(slots=True, eq=False)
class Observation:
    id: str
    unit: Unit
    variable: Variable
    value: str
    collected: str | None  # Like 2024-07-01T09:00:00. It has no zone, and is served as UTC.
    collector: str


@dataclass(slots=True, eq=False)
class Image:
    id: str
    name: str
    unit: Unit


@dataclass(slots=True, eq=False)
class Variant:
    name: str
    chrom: str
    pos: int  # As in VCF, from 1.
    ref: str
    alt: str  # As in VCF, like "G,T".
    genotypes: Sequence[str]  # For each line of the set, a VCF GT, or a dosage.

    def bases(self, genotype: str) -> list[str]:
        """A GT's alleles in its own order, with "." for a missing one."""
        alleles = [self.ref, *self.alt.split(",")]
        return [one if one == "." else alleles[int(one)] for one in re.split("[/|]", genotype)]


@dataclass(slots=True, eq=False)
class VariantSet:
    """One protocol of a genotyping project. Each line is a call set, under the line's id."""

    project: str
    protocol: str
    name: str
    lines: Sequence[Germplasm]
    dosages_only: bool = False
    variants: dict[str, Variant] = field(default_factory=dict, repr=False)

    @property
    def id(self) -> str:
        return f"{self.project}p{self.protocol}"

    def add_variant(
        self, chrom: str, pos: int, ref: str, alt: str, genotypes: Sequence[str], name: str = ""
    ) -> Variant:
        assert len(genotypes) == len(self.lines)
        variant = Variant(name or f"S{chrom}_{pos}", chrom, pos, ref, alt, genotypes)
        self.variants[variant.name] = variant
        return variant


def named[T: (Study, Germplasm, Variable, Unit)](records: Iterable[T], name: str) -> T:
    (found,) = (record for record in records if record.name == name)
    return found


class Database:
    """Records by id, in the order in which they are served. Ids are numbers, as text."""

    def __init__(self) -> None:
        self.programs: dict[str, Program] = {}
        self.folders: dict[str, Folder] = {}
        self.locations: dict[str, Location] = {}
        self.studies: dict[str, Study] = {}
        self.germplasm: dict[str, Germplasm] = {}
        self.variables: dict[str, Variable] = {}
        self.units: dict[str, Unit] = {}
        self.observations: dict[str, Observation] = {}
        self.images: dict[str, Image] = {}
        self.variant_sets: dict[str, VariantSet] = {}
        self.last_id = 10_000

    def new_id(self) -> str:
        self.last_id += 1
        return str(self.last_id)

    def insert[T](self, table: dict[str, T], kind: type[T], *values: Any, **fields: Any) -> T:
        key = fields.pop("id", None) or self.new_id()
        assert key not in table
        table[key] = kind(key, *values, **fields)
        return table[key]

    def first_program(self) -> Program:
        return next(iter(self.programs.values()), None) or self.add_program("Synthetic program")

    def first_location(self) -> Location:
        return next(iter(self.locations.values()), None) or self.add_location("Synthetic field")

    def add_program(self, name: str, **fields: Any) -> Program:
        return self.insert(self.programs, Program, name, **fields)

    def add_folder(self, name: str, program: Program | None = None, **fields: Any) -> Folder:
        return self.insert(self.folders, Folder, name, program or self.first_program(), **fields)

    def add_location(self, name: str, **fields: Any) -> Location:
        return self.insert(self.locations, Location, name, **fields)

    def add_study(self, name: str, **fields: Any) -> Study:
        program = fields.pop("program", None) or self.first_program()
        location = fields.pop("location", None) or self.first_location()
        return self.insert(self.studies, Study, name, program, location, **fields)

    def add_germplasm(
        self,
        name: str,
        mother: Germplasm | None = None,
        father: Germplasm | None = None,
        **fields: Any,
    ) -> Germplasm:
        line = self.insert(self.germplasm, Germplasm, name, mother, father, **fields)
        for parent, role in line.parents():
            parent.progeny.append((line, role))
        return line

    def add_variable(self, name: str, **fields: Any) -> Variable:
        return self.insert(self.variables, Variable, name, **fields)

    def add_plot(self, study: Study, germplasm: Germplasm, **fields: Any) -> Unit:
        number = fields.pop("plot", len(study.units) + 1)
        name = fields.pop("name", f"{study.name}_plot_{number}")
        unit = self.insert(self.units, Unit, name, study, germplasm, number, **fields)
        study.units.append(unit)
        return unit

    def add_plant(self, plot: Unit, plant: int = 1, **fields: Any) -> Unit:
        shared = ("plot", "replicate", "block", "check", "treatments")
        fields = {key: getattr(plot, key) for key in shared} | fields
        fields.setdefault("name", f"{plot.name}_plant_{plant}")
        return self.add_plot(plot.study, plot.germplasm, parent=plot, plant=plant, **fields)

    def observe(
        self,
        unit: Unit,
        variable: Variable,
        value: object,
        collected: str | None = None,
        collector: str = "field_team",
        **fields: Any,
    ) -> Observation:
        values = unit, variable, str(value), collected, collector
        observation = self.insert(self.observations, Observation, *values, **fields)
        unit.observations.append(observation)
        return observation

    def add_image(self, name: str, unit: Unit, **fields: Any) -> Image:
        unit.images.append(self.insert(self.images, Image, name, unit, **fields))
        return unit.images[-1]

    def add_variant_set(
        self, name: str, lines: Iterable[Germplasm], project: str = "1020", **fields: Any
    ) -> VariantSet:
        protocol = str(len(self.variant_sets) + 1)
        made = VariantSet(project, protocol, name, list(lines), **fields)
        self.variant_sets[made.id] = made
        return made

    def study(self, name: str) -> Study:
        return named(self.studies.values(), name)

    def line(self, name: str) -> Germplasm:
        return named(self.germplasm.values(), name)

    def variable(self, name: str) -> Variable:
        return named(self.variables.values(), name)

    def unit(self, name: str) -> Unit:
        return named(self.units.values(), name)

    def observation_rows(self) -> list[dict[str, Any]]:
        """A copy of every observation, oldest first."""
        return [
            {
                "observationDbId": one.id,
                "studyDbId": one.unit.study.id,
                "observationUnitDbId": one.unit.id,
                "germplasmDbId": one.unit.germplasm.id,
                "observationVariableDbId": one.variable.id,
                "value": one.value,
                "collected": one.collected,
                "collector": one.collector,
            }
            for one in self.observations.values()
        ]
