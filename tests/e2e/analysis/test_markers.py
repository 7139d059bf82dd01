"""analyze_markers: against R, against the definitions, and on calls as people have them."""

import csv
import json
import math
import random
import shutil
from pathlib import Path

import pytest
from analyses import answer, near, statistics_folder, values_sql, warning_with
from brapi_data import crop_data
from mixed_models import Generalized, dot, times

R_CALLS = {
    "barley": (
        "steptoe-morex/markers.tsv",
        """SELECT line, marker, CASE call WHEN 'A' THEN 0 WHEN 'B' THEN 2 END AS dosage FROM (
        UNPIVOT wide ON COLUMNS(* EXCLUDE (marker, chr, cM)) INTO NAME line VALUE call)""",
    ),
    "potato": (
        "potato-chip/markers-dosage.csv",
        "UNPIVOT wide ON COLUMNS(* EXCLUDE (marker)) INTO NAME line VALUE dosage",
    ),
}


def rows_in(name):
    return list(csv.reader((statistics_folder() / "relationship" / name).read_text().splitlines()))[
        1:
    ]


def phenotypes_in(expected):
    return values_sql("line, value", [(one["id"], one["y"]) for one in expected["gblup"]["lines"]])


@pytest.mark.parametrize("crop", R_CALLS)
def test_the_answers_of_r(open_lab, crop):
    lab, expected = open_lab(), answer(f"relationship/{crop}-genomic")
    file, sql = R_CALLS[crop]
    copy = shutil.copy(statistics_folder().parent / "brapi" / file, lab.folder)
    lab.call("load_table", file=Path(copy).name, name="wide")
    result = lab.call(
        "analyze_markers", sql=sql, ploidy=expected["ploidy"], phenotypes=phenotypes_in(expected)
    )
    assert (result["markers_used"], result["missing_calls"], result["monomorphic"]) == (
        expected["markers"],
        expected["missing_calls"],
        expected["monomorphic"],
    )
    checks = lab.rows_of(result["markers"], "marker, missing, frequency, maf, heterozygosity")
    assert checks == near(
        sorted((row[0], *map(float, row[2:])) for row in rows_in(f"{crop}-marker-qc.csv")), 1e-7
    )
    counted = "count(*) FILTER (maf < 0.05), count(*) FILTER (missing > 0.1)"
    assert lab.rows_of(result["markers"], counted) == [
        (expected["maf_below_0.05"], expected["missing_above_0.1"])
    ]

    pairs, g = result["pairs"]["tableName"], expected["G"]
    (total, *figures), *_ = lab.rows(
        f"""SELECT sum(g), count(*), sum(g) FILTER (line1 = line2), sum(g * g), min(g), max(g)
        FROM (SELECT *, relationship AS g FROM {pairs})"""
    )
    assert abs(total) < 1e-8
    assert figures == near([g["n"] ** 2, g["trace"], g["sum_of_squares"], g["min"], g["max"]], 1e-7)
    known = {(pair["a"], pair["b"]): pair["value"] for pair in expected["pairs"]}
    known |= {(line["id"], line["id"]): line["diagonal"] for line in expected["lines"]}
    if crop == "barley":
        rows = rows_in("barley-G.csv")
        known |= {(a[0], b[0]): float(v) for a in rows for b, v in zip(rows, a[1:], strict=True)}
    listed = json.dumps([{"line1": a, "line2": b, "known": v} for (a, b), v in known.items()])
    (lab.folder / "known.json").write_text(listed)
    lab.call("load_table", file="known.json", name="known")
    close = "count(*) FILTER (abs(relationship - known) < 1e-7)"
    assert lab.rows(f"SELECT {close} FROM {pairs} JOIN known USING (line1, line2)") == [
        (len(known),)
    ]

    fit, wanted = result["gblup"], expected["gblup"]
    keys = ("phenotyped", "mean", "genetic_variance", "residual_variance")
    assert [fit[key] for key in keys] == near([wanted[key] for key in keys], 1e-5)
    lines = {
        name: rest
        for name, *rest in lab.rows_of(result["lines"], "line, missing, gblup_pev, gblup")
    }
    missing = {line["id"]: line["missing_rate"] for line in expected["lines"]}
    assert len(lines) == len(wanted["lines"])
    for line in wanted["lines"]:
        assert lines[line["id"]][:2] == near([missing[line["id"]], line["pev"]], 1e-5)
        assert abs(lines[line["id"]][2] - line["gebv"]) < 1e-5 * math.sqrt(fit["genetic_variance"])


def test_the_calls_of_a_brapi_server_are_taken_as_they_are(breeder):
    expected, client = answer("relationship/barley-genomic"), breeder(crop_data("barley"))
    client.call("load_genotypes", variantSetDbId="barley", name="calls")
    # This server links no sample to its germplasm.
    assert '"callSetDbId"' in client.server.fails(
        "cannot_analyze", "analyze_markers", sql="FROM calls"
    )
    phenotypes = f"SELECT line || '-dna' AS line, value FROM ({phenotypes_in(expected)})"
    result = client.server.call(
        "analyze_markers", sql="FROM calls", line="callSetDbId", phenotypes=phenotypes
    )
    assert result["gblup"]["genetic_variance"] == near(expected["gblup"]["genetic_variance"], 1e-5)


def test_lines_without_plots_are_predicted_from_a_trial_and_calls(start):
    lab = start("serve", "--demo")
    lab.call("brapi_load_plots", trials=["rye-series"], variables=["yield"], name="plots")
    lab.call("brapi_load_genotypes", variantSetDbId="rye-markers", name="calls")
    lab.call("analyze_trial", sql="FROM plots", name="fit")
    means = "SELECT germplasmDbId AS line, blue AS value FROM fit"
    lab.call("analyze_markers", sql="FROM calls", phenotypes=means, name="g")
    sql = "SELECT count(gblup)::INT AS predicted, count(phenotype)::INT AS grown FROM g"
    assert lab.call("dataframe_query", sql=sql)["rows"] == [{"predicted": 80, "grown": 64}]


def population(seed, ploidy=2, lines=30, markers=25):
    """Synthetic calls, a twentieth of them missing, and phenotypes of two lines in three."""
    draw = random.Random(seed)
    calls, merits = [], [0.0] * lines
    for marker in range(markers):
        frequency, effect = draw.uniform(0.05, 0.95), draw.gauss(0, 0.5)
        for line in range(lines):
            dosage = sum(draw.random() < frequency for _ in range(ploidy))
            merits[line] += effect * dosage
            calls.append((f"L{line:02}", f"M{marker:02}", dosage if draw.random() > 0.05 else None))
    return calls, [
        (f"L{n:02}", merit + draw.gauss(9, 1.5)) for n, merit in enumerate(merits) if n % 3
    ]


CALLS, PHENOTYPES = population(1)


def arguments_for(calls, phenotypes=None, **more):
    if phenotypes is not None:
        more["phenotypes"] = values_sql("line, value", phenotypes)
    return {"sql": values_sql("line, marker, dosage", calls)} | more


def analyze(lab, *given, **more):
    return lab.call("analyze_markers", **arguments_for(*given, **more))


def relationships(calls, ploidy):
    names, centred, divisor = sorted({line for line, *_ in calls}), [], 0
    for marker in {marker for _, marker, _ in calls}:
        called = {line: dosage for line, at, dosage in calls if at == marker and dosage is not None}
        p = sum(called.values()) / len(called) / ploidy
        divisor += ploidy * p * (1 - p)
        centred.append([called[name] - ploidy * p if name in called else 0 for name in names])
    z = dict(zip(names, zip(*centred, strict=True), strict=True))
    return {(a, b): dot(z[a], z[b]) / divisor for a in names for b in names}


@pytest.mark.parametrize(("seed", "ploidy"), [(1, 2), (2, 4), (3, 4)])
def test_every_figure_follows_its_definition(lab, seed, ploidy):
    calls, phenotypes = population(seed, ploidy)
    result, g = analyze(lab, calls, phenotypes, ploidy=ploidy), relationships(calls, ploidy)
    assert {(a, b): value for a, b, value in lab.rows_of(result["pairs"])} == near(g)

    names, y = zip(*phenotypes, strict=True)
    genetic, residual = result["gblup"]["genetic_variance"], result["gblup"]["residual_variance"]
    covariance = [[genetic * g[a, b] + residual * (a == b) for b in names] for a in names]
    model = Generalized.of(y, [[1] * len(y)], covariance)
    assert abs(model.slope(y, [[g[a, b] for b in names] for a in names])) < 1e-6
    assert result["gblup"]["mean"] == near(model.effects[0], 1e-6)
    expected = []
    for line in sorted({line for line, *_ in calls}):
        own = [dosage for name, _, dosage in calls if name == line and dosage is not None]
        shared = [genetic * g[line, name] for name in names]
        weights = times(model.projection, shared)
        checks = (1 - len(own) / 25, sum(0 < dosage < ploidy for dosage in own) / len(own))
        pev = genetic * g[line, line] - dot(weights, shared)
        expected.append((line, *checks, dot(weights, y), pev, dict(phenotypes).get(line)))
    assert lab.rows_of(result["lines"]) == near(expected, 1e-5)


def test_order_units_absent_rows_and_the_counted_allele_alter_nothing_else(lab):
    flipped = [
        (line, marker, 2 - d if marker < "M10" else d) for line, marker, d in CALLS if d is not None
    ]
    random.Random(1).shuffle(flipped)
    scaled = [(line, 1e9 + 1e6 * value) for line, value in reversed(PHENOTYPES)]
    before, after = (
        analyze(lab, CALLS, PHENOTYPES),
        analyze(lab, flipped, scaled, lines=["L03", "L01"]),
    )
    assert lab.rows_of(after["lines"], "line, missing, gblup / 1e6") == near(
        lab.rows_of(before["lines"], "line, missing, gblup"), 1e-6
    )
    g = relationships(CALLS, 2)
    assert lab.rows_of(after["pairs"]) == near(
        [(a, b, g[a, b]) for a in ("L03", "L01") for b in ("L03", "L01")]
    )


def test_filters_leave_markers_out_of_g_and_keep_their_checks(lab):
    result = analyze(lab, CALLS, min_maf=0.2, max_missing=0.05)
    rows = lab.rows_of(result["markers"], "marker, maf >= 0.2 AND missing <= 0.05, used")
    kept = {marker for marker, passes, used in rows if passes and used}
    assert len(rows) == 25 and 0 < len(kept) == result["markers_used"] < 25
    assert all(passes == used for _, passes, used in rows) and result["gblup"] is None
    g = relationships([call for call in CALLS if call[1] in kept], 2)
    assert {(a, b): value for a, b, value in lab.rows_of(result["pairs"])} == near(g)


def test_a_vcf_is_taken_as_it_is(open_lab):
    lab, names = open_lab(), sorted({line for line, *_ in CALLS})
    spelt = {0: "0/0", 1: "0|1", 2: "1/1", None: "./."}
    text = [
        "##fileformat=VCFv4.2",
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *names]),
    ]
    for n in range(25):
        calls = [spelt[dosage] for _, marker, dosage in CALLS if marker == f"M{n:02}"]
        text.append("\t".join(f"1 {n + 1} . A G . . . GT".split() + calls))
    (lab.folder / "c.vcf").write_text("\n".join(text) + "\n")
    lab.call("load_table", file="c.vcf", name="calls")
    pairs = lab.rows_of(lab.call("analyze_markers", sql="FROM calls")["pairs"])
    assert {(a, b): value for a, b, value in pairs} == near(relationships(CALLS, 2))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (
            arguments_for([*CALLS, ("L01", "X", 3)]),
            '"L01" at marker "X" is 3, which is above the ploidy',
        ),
        (arguments_for([*CALLS, ("L01", "X", -1)]), "negative dosage"),
        (
            arguments_for([*CALLS, ("L01", "X", 1), ("L01", "X", 2)]),
            "duplicate calls that disagree",
        ),
        (arguments_for([("a", "m", "A/G")]), '"A/G"'),
        (arguments_for([("a", "m", None)]), "None of the query's 1 rows"),
        (arguments_for([("a", "m", 1), ("b", "m", 1)]), "varies among the lines"),
        (arguments_for([("a", "m", 0), ("b", "m", 1)], min_maf=0.4), "passes `min_maf`"),
        (arguments_for(CALLS, lines=["L1"]), '`lines` has "L1"'),
        (arguments_for(CALLS, [*PHENOTYPES, ("L01", 1.0)]), 'repeated values for "L01"'),
        (arguments_for(CALLS, [("Morex", 1.0)]), "No line of `phenotypes` has marker calls"),
        (arguments_for(CALLS, PHENOTYPES[:2]), "at least 3 lines"),
        (arguments_for(CALLS, [(line, 5) for line, _ in PHENOTYPES]), "never varies"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_by_name(lab, arguments, words):
    assert words in lab.fails("cannot_analyze", "analyze_markers", **arguments)


def test_what_is_left_out_is_named_and_changes_nothing(lab):
    calls = [*CALLS, *CALLS[:3], ("Failed", "M01", None), (None, "M01", 1)]
    result = analyze(lab, calls, [*PHENOTYPES, ("Failed", 3.0), ("Morex", 4.0), ("L00", None)])
    warning_with(result, "duplicate calls agree")
    warning_with(result, "no call", '"Failed"')
    warning_with(result, "`phenotypes` have no marker calls", '"Failed", "Morex"')
    assert result["gblup"] == near(
        analyze(lab, CALLS, PHENOTYPES)["gblup"] | {"phenotypes_dropped": 3}
    )
    assert lab.rows_of(
        result["lines"], "missing, heterozygosity, gblup", "WHERE line = 'Failed'"
    ) == [(1, None, None)]
    assert lab.rows_of(result["pairs"], "DISTINCT relationship", "WHERE line2 = 'Failed'") == [
        (None,)
    ]
    warning_with(analyze(lab, CALLS, ploidy=4), "No dosage is above 2")


def test_many_lines_are_predicted_without_their_pairs_and_too_many_phenotypes_refused(open_lab):
    lab = open_lab(LABPORT_SQL_MEMORY_BYTES=str(128 << 20))
    sql = "SELECT range // 10 line, range % 10 marker, hash(range) % 3 dosage FROM range(60000)"
    some = (
        f"SELECT line, sum(dosage) + line % 3 AS value FROM ({sql}) WHERE line < {{}} GROUP BY line"
    )
    result = lab.call("analyze_markers", sql=sql, phenotypes=some.format(250))
    assert "pairs" not in result and warning_with(result, "`pairs` is left out")
    ((count, accuracy),) = lab.rows(
        f"""SELECT count(gblup), corr(gblup, merit) FROM {result["lines"]["tableName"]} JOIN
        (SELECT line::VARCHAR AS line, sum(dosage) AS merit FROM ({sql}) GROUP BY 1) USING (line)"""
    )
    assert count == 6000 and accuracy > 0.98
    lab.fails("analysis_too_large", "analyze_markers", sql=sql, phenotypes=some.format(6000))


def test_a_haploid_has_no_heterozygosity(lab):
    sql = "SELECT range // 3 AS line, range % 3 AS marker, range % 2 AS dosage FROM range(12)"
    result = lab.call("analyze_markers", sql=sql, ploidy=1)
    for table in ("lines", "markers"):
        assert lab.rows_of(result[table], "DISTINCT heterozygosity") == [(None,)]
