"""Data for the loopback BrAPI server: a synthetic set, and public trials read in place."""

import csv
import functools
import json
import statistics
from collections import defaultdict

import pytest
from brapi_server import Data
from harness import SHARED

PUBLIC = SHARED / "data" / "brapi"
ODD_ID = "maize§1/a b"  # Ids are opaque.
# Variant: chromosome, 0-based start, and the calls of g1 to g4.
DIPLOID = {
    "m1": ("1", 0, ["0/0", "0/1", "1/1", "./."]),
    "m2": ("1", 99, ["0/0", "0/0", "0/0", "0/1"]),
    "m3": ("2", 499, ["1/1", "1/1", "0/1", "0/0"]),
}
TETRAPLOID = {
    "t1": ("1", 9, ["0/0/0/1", "0/1/1/1", "1/1/1/1", "0/0/0/0"]),
    "t2": ("1", 19, ["0/0/1/1", "./././.", "0/0/0/1", "0/0/0/0"]),
}
GENOTYPED = ["g1", "g2", "g3", "g4"]


def public(name):
    if not (PUBLIC / name).exists():
        pytest.skip("needs the public test data; set LABPORT_SHARED")
    return PUBLIC / name


def table(name):
    with public(name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if name.endswith(".tsv") else ","))


def recordings(*names):
    return [one for name in names for one in json.loads(public(name).read_text())]


def sample_of(line):
    """Both the id and the name of a line's call set."""
    return f"{line}-dna"


class Builder:
    """Fills a `Data`, with the links that filters follow."""

    def __init__(self, crop):
        self.data = Data()
        self.crop = crop
        self.made = {}

    def once(self, noun, key, **row):
        if (noun, key) not in self.made:
            self.made[noun, key] = self.data.add(noun, **row)
        return self.made[noun, key]

    def location(self, key, **more):
        row = {"locationDbId": key, "locationName": f"Site {key}", "locationType": "Field"}
        return self.once("locations", key, **row | more)

    def study(self, key, trial="t1", location="l1", year=2024, **more):
        program = {"programDbId": "p1", "programName": "Program 1", "commonCropName": self.crop}
        self.once("programs", "p1", **program)
        in_trial = program | {"trialDbId": trial, "trialName": f"Trial {trial}"}
        self.once("trials", trial, **in_trial, _studyDbId=[])["_studyDbId"].append(key)
        self.once("seasons", year, seasonDbId=str(year), seasonName="Summer", year=year)
        row = {
            "studyDbId": key,
            "studyName": f"Study {key}",
            "studyType": "Yield",
            "active": True,
            "locationDbId": location,
            "locationName": self.location(location)["locationName"],
            "seasons": [str(year)],
            "_seasonDbId": str(year),
        }
        self.once("studies", key, **in_trial | row | more)

    def line(self, key, **more):
        row = {"germplasmDbId": key, "germplasmName": key, "commonCropName": self.crop}
        return self.once("germplasm", key, **row | more)

    def variable(self, key, name=None, kind="Agronomic", scale=None, **more):
        row = {
            "observationVariableDbId": key,
            "observationVariableName": name or key,
            "commonCropName": self.crop,
            "trait": {"traitDbId": f"trait-{key}", "traitName": name or key, "traitClass": kind},
            "method": {"methodDbId": f"method-{key}", "methodName": "Measured"},
            "scale": {"scaleDbId": f"scale-{key}", "scaleName": "Units", "dataType": "Numerical"}
            | (scale or {}),
            "ontologyReference": {"ontologyDbId": "ont1", "ontologyName": "Traits"},
            "_traitClass": kind,
            "_methodDbId": f"method-{key}",
            "_scaleDbId": f"scale-{key}",
            "_ontologyDbId": "ont1",
        }
        return self.once("variables", key, **row | more)

    def plot(
        self, study_id, line_id, values, level="plot", treatments=None, position=None, **codes
    ):
        """One unit, with observations of each variable in `values`: a value, or {time: value}.

        `treatments` is {factor: modality}, and `codes` name the levels that it lies in, as rep=2.
        """
        study, line = self.made["studies", study_id], self.line(line_id)
        year, number = study["_seasonDbId"], len(self.data.tables["observationunits"]) + 1
        shared = {
            "observationUnitDbId": f"u{number}",
            "observationUnitName": f"Plot {number}",
            "studyDbId": study_id,
            "germplasmDbId": line_id,
            "germplasmName": line["germplasmName"],
            "_seasonDbId": year,
            "_observationUnitLevelName": level,
            "_commonCropName": self.crop,
        }
        scope = {key: study[key] for key in ("trialDbId", "programDbId", "locationDbId")}
        position = {"observationLevel": {"levelName": level, "levelCode": str(number)}} | (
            position or {}
        )
        if codes:
            within = [{"levelName": name, "levelCode": str(code)} for name, code in codes.items()]
            position["observationLevelRelationships"] = within
        unit = self.data.add(
            "observationunits", **shared, **scope, observationUnitPosition=position
        )
        if treatments:
            unit["treatments"] = [{"factor": k, "modality": v} for k, v in treatments.items()]
        link(study, germplasmDbId=line_id)
        link(line, studyDbId=study_id, **scope)
        usual_time = f"{year}-07-01T09:00:00Z"
        scores = [
            (key, time, value)
            for key, given in values.items()
            for time, value in (given if isinstance(given, dict) else {usual_time: given}).items()
        ]
        for key, time, value in scores:
            variable = self.variable(key)
            link(study, observationVariableDbId=key)
            link(variable, studyDbId=study_id, **scope)
            self.data.add(
                "observations",
                **shared,
                **{f"_{name}": one for name, one in scope.items()},
                observationDbId=f"o{len(self.data.tables['observations']) + 1}",
                observationVariableDbId=key,
                observationVariableName=variable["observationVariableName"],
                observationTimeStamp=time,
                season={"seasonDbId": year, "seasonName": "Summer", "year": int(year)},
                value=value,
            )

    def genotypes(self, key, lines, variants):
        """`variants` is shaped like DIPLOID. Every variant is A to G."""
        counts = {"callSetCount": len(lines), "variantCount": len(variants)}
        self.data.add("variantsets", variantSetDbId=key, variantSetName=key, **counts)
        samples = [{"callSetDbId": sample_of(x), "callSetName": sample_of(x)} for x in lines]
        for line, sample in zip(lines, samples, strict=True):
            self.line(line)
            row = self.once("callsets", line, **sample, variantSetDbIds=[], _germplasmDbId=line)
            row["variantSetDbIds"].append(key)
            link(row, variantSetDbId=key)
        for name, (chromosome, start, calls) in variants.items():
            reference = {"referenceDbId": f"ref{chromosome}", "referenceName": chromosome}
            self.once("references", chromosome, **reference)
            self.data.add(
                "variants",
                **reference,
                variantDbId=name,
                variantNames=[name],
                variantSetDbId=[key],
                variantType="SNP",
                start=start,
                end=start + 1,
                referenceBases="A",
                alternateBases=["G"],
            )
            site = {"variantDbId": name, "variantName": name, "variantSetDbId": key}
            for sample, call in zip(samples, calls, strict=True):
                self.data.add("calls", **sample, **site, genotypeValue=call)


def link(row, **filters):
    for key, value in filters.items():
        if value not in (values := row.setdefault(f"_{key}", [])):
            values.append(value)


def point(longitude, latitude):
    return {"type": "Feature", "geometry": {"type": "Point", "coordinates": [longitude, latitude]}}


def synthetic():
    """Invented, and small enough to check by eye. Fresh each time, as tests write to it."""
    build = Builder("Maize")
    build.location("l1", countryCode="NGA", abbreviation="IB", coordinates=point(3.9, 7.4))
    build.location("l2", countryCode="USA", abbreviation="IT", coordinates=point(-76.5, 42.4))
    build.location("l3", countryCode="PER", locationType="Store", coordinates=point(-77.0, -12.1))
    build.study("s1", year=2023)
    build.study("s2", location="l2")
    build.study("s3", trial="t2", location="l2", studyType="Nursery", active=False)
    build.study(ODD_ID, trial="t2", location="l3")
    for n in range(1, 7):
        build.line(
            f"g{n}",
            germplasmName=f"Synthetic {n}",
            germplasmPUI=f"urn:line:{n}",
            accessionNumber=f"A{n}",
            collection="Core" if n < 3 else "Reserve",
            genus="Zea",
            species="mays",
            synonyms=[{"synonym": f"Nick{n}", "type": "alias"}],
            _synonym=f"Nick{n}",
        )
    limits = {"validValues": {"minimumValue": "0", "maximumValue": "100"}}
    build.variable("yield", "Grain yield", scale=limits, observationVariablePUI="SYN:1")
    build.variable("height", "Plant height", "Morphological", synonyms=["stature"])
    colours = {"categories": [{"value": one, "label": one} for one in ("white", "red")]}
    build.variable(
        "colour", "Kernel colour", "Quality", {"dataType": "Nominal", "validValues": colours}
    )
    build.plot("s1", "g1", {"yield": "10", "height": "100", "colour": "red"})  # u1, o1 to o3
    build.plot("s1", "g1", {"yield": "20", "height": "110"})
    build.plot("s1", "g1", {"yield": "60"})
    build.plot("s1", "g2", {"yield": "40", "height": "90"})
    build.plot("s2", "g1", {"yield": "30"})  # u5
    build.plot("s2", "g3", {"yield": "50"})
    for value in ("10", "", "NA", "20", " "):
        build.plot("s3", "g4", {"yield": value})
    build.plot("s3", "g5", {"yield": "NA"})
    build.plot(ODD_ID, "g6", {"yield": "70"})
    data = build.data
    # The parents of g1 share one of theirs.
    data.add_pedigree({"g1": ["g2", "g3"], "g2": ["g4", "g5"], "g3": ["g4", "g6"]})
    for line, value in (("g1", "dent"), ("g2", "flint")):
        attribute = {"attributeDbId": "a1", "attributeName": "Kernel type", "value": value}
        data.add("attributevalues", attributeValueDbId=value, germplasmDbId=line, **attribute)
    for n in (1, 2):
        data.add(
            "images",
            imageDbId=f"i{n}",
            imageName=f"Plot {n}",
            imageFileName=f"i{n}.png",
            mimeType="image/png",
            imageURL=f"ORIGIN/files/i{n}.png",
            observationUnitDbId=f"u{n}",
            observationDbIds=[f"o{n}"],
            descriptiveOntologyTerms=[f"SYN:{n}"],
            _observationDbId=f"o{n}",
            _descriptiveOntologyTerm=f"SYN:{n}",
        )
    build.genotypes("diploid", GENOTYPED, DIPLOID)
    build.genotypes("tetraploid", GENOTYPED, TETRAPLOID)
    return data


def parents_in(name, key):
    pairs = {row[key]: (row["parent1"], row["parent2"]) for row in table(name)}
    return {line: [None if one == "NA" else one for one in pair] for line, pair in pairs.items()}


@functools.cache
def plots_of(crop):
    """(study, line, {trait: text}) for each row of a crop's file."""
    if crop == "wheat":
        rows = table("wheat-california/yield.tsv")
        return [(row["year"], row["gen"], {"yield": row["yield"]}) for row in rows]
    rows = table("steptoe-morex/phenotypes.tsv")
    return [(row.pop("env"), row.pop("gen"), row) for row in rows]


@functools.cache
def means_of(crop):
    """{(study, trait): (count, mean)}, straight from the file."""
    numbers = defaultdict(list)
    for study, _, values in plots_of(crop):
        for trait, text in values.items():
            if text != "NA":
                numbers[study, trait].append(float(text))
    return {key: (len(values), statistics.fmean(values)) for key, values in numbers.items()}


@functools.cache
def markers_of(crop):
    """The lines, and variants shaped like DIPLOID. Positions are placeholders."""
    if crop == "barley":
        rows, skip = table("steptoe-morex/markers.tsv"), 3
        calls = {"A": "0/0", "B": "1/1", "NA": "./."}
    else:
        rows, skip = table("potato-chip/markers-dosage.csv")[:40], 1
        calls = {str(n): "/".join("0" * (4 - n) + "1" * n) for n in range(5)}
    lines = list(rows[0])[skip:]
    return lines, {
        row["marker"]: (row.get("chr", "1"), 100 * n, [calls[row[line]] for line in lines])
        for n, row in enumerate(rows)
    }


@functools.cache
def crop_data(crop):
    """Barley, wheat or potato; not to be written to. The variant set is named for the crop."""
    build = Builder(crop)
    if crop != "potato":
        for study in dict.fromkeys(study for study, *_ in plots_of(crop)):
            build.study(study)
        for study, line, values in plots_of(crop):
            # Barley leaves out what was not measured, and wheat sends "NA".
            build.plot(
                study, line, {k: v for k, v in values.items() if v != "NA" or crop == "wheat"}
            )
    if crop != "wheat":
        build.genotypes(crop, *markers_of(crop))
    if crop == "barley":
        build.data.add_pedigree(parents_in("steptoe-morex/pedigree.tsv", "gen"))
    if crop == "potato":
        build.data.add_pedigree(parents_in("potato-chip/pedigree.csv", "id"))
    return build.data
