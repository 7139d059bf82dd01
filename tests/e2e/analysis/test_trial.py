"""analyze_trial's figures: against R, against the definitions, and under changes of form."""

import json
import math
import random
import statistics

import pytest
from analyses import answer, near, statistics_folder, warning_with
from mixed_models import LAYOUT, SPREADS, Generalized, dot, level_of, plots_sql, simulate, times

R_TERMS = {
    "genotype": "genotype",
    "genotype_environment": "genotype_env",
    "block": "env_rep_block",
    "row": "env_row",
    "column": "env_column",
    "residual": "residual",
}
FIGURES = ("blue", "blue_se", "blup", "blup_pev")


def fit(lab, plots, **arguments):
    layout = {name: name for name in LAYOUT if name in plots[0]}
    result = lab.call("analyze_trial", sql=plots_sql(plots), **layout | arguments)
    assert result["converged"]
    return result


def lines_of(lab, result, columns=FIGURES):
    rows = lab.rows_of(result["genotypes"], ", ".join(("genotype", *columns)))
    return {name: tuple(figures) for name, *figures in rows}


def assert_agrees_with_r(lab, result, expected):
    random_fit, fixed_fit = expected["genotype_random"], expected["genotype_fixed"]
    for key, of in (("variances", random_fit), ("blue_variances", fixed_fit)):
        variances = {term: of["variance_components"].get(name) for term, name in R_TERMS.items()}
        assert result[key] == near(variances, 1e-5)
    counts = ("plots_used", "genotypes", "environments", "connected_sets")
    assert [result[key] for key in ("rows_used", "lines", "environments", "connected_sets")] == [
        expected[key] for key in counts
    ]
    assert result["converged"] and result["rows_dropped"] == expected["rows"] - result["plots"]
    assert (result["heritability"], result["mean"], result["reml_deviance"]) == near(
        (random_fit["heritability_cullis"], random_fit["mean"], random_fit["reml_criterion"]), 1e-5
    )
    difference = fixed_fit["mean_variance_of_blue_difference"]
    assert result["blue_sed"] == near(difference and math.sqrt(difference), 1e-5)

    # R writes a figure such as 27.000000 as a whole number.
    lines = json.loads(json.dumps(expected["lines"]), parse_int=float)
    wanted = {
        line["genotype"]: {"blue_within_set": line["blue"], "blue_within_set_se": line["blue_se"]}
        | line
        | {"mean": line["plain_mean"], "connected_set": line.get("set", 1)}
        for line in lines
    }
    columns = ("plots", "environments", "mean", "blue", "blue_se", "blup_pev", "connected_set")
    columns += ("blue_within_set", "blue_within_set_se")
    assert lines_of(lab, result, columns) == near(
        {name: tuple(line[key] for key in columns) for name, line in wanted.items()}, 1e-5
    )
    genetic_sd = math.sqrt(result["variances"]["genotype"])
    for name, (blup,) in lines_of(lab, result, ["blup"]).items():
        assert abs(blup - wanted[name]["blup"]) <= 1e-5 * genetic_sd


@pytest.mark.parametrize(
    "name",
    [
        "1-rcbd",
        "2-alpha",
        "3-augmented",
        "4-row-column",
        "5-met-all-terms",
        "6-met-large-unbalanced",
        "7-zero-genetic-variance",
        "8-disconnected",
        "potato-met",
    ],
)
def test_the_answers_of_r(open_lab, name):
    lab = open_lab(data=statistics_folder().parent)
    if name == "potato-met":
        lab.call("load_table", file="brapi/potato-chip/yield-multilocation.csv", name="t")
        columns = {"genotype": "id", "environment": "env", "value": "Yield.Mg.ha"}
    else:
        table = lab.call("load_table", file=f"statistics/trials/{name}.csv", name="t")
        columns = {column: column for column in table["dataframe"]["columns"]}
    result = lab.call("analyze_trial", sql="FROM t", **columns)
    assert_agrees_with_r(lab, result, answer(f"trials/{name}"))
    assert ("ranking" in result) == (name != "8-disconnected")


def indicators(plots, term):
    levels = sorted({level_of(plot, term) for plot in plots})
    return {level: [float(level_of(plot, term) == level) for plot in plots] for level in levels}


def by_definition(plots, variances, fixed_columns):
    """The fit at these variances, which must be a maximum of the likelihood."""
    y, variances = (
        [plot["value"] for plot in plots],
        {k: v for k, v in variances.items() if v is not None},
    )
    keys = {
        term: [i if term == "residual" else level_of(plot, term) for i, plot in enumerate(plots)]
        for term in variances
    }
    covariance = [
        [
            sum(v for term, v in variances.items() if keys[term][i] == keys[term][j])
            for j in range(len(y))
        ]
        for i in range(len(y))
    ]
    model = Generalized.of(y, fixed_columns, covariance)
    for term, variance in variances.items():
        slope = model.slope(y, [[float(a == b) for b in keys[term]] for a in keys[term]])
        assert abs(slope) < 1e-6 or (variance == 0 and slope > 0), term
    return model


@pytest.mark.parametrize("seed", range(6))
def test_every_figure_follows_its_definition(lab, seed):
    # The last environment has one replicate, and still counts as much as the others.
    plots = [p for p in simulate(seed, environments=3) if level_of(p, "cell") != ("E2", "R1")]
    result, y = fit(lab, plots), [plot["value"] for plot in plots]
    cells, lines = list(indicators(plots, "cell").values()), indicators(plots, "genotype")
    fixed = by_definition(plots, result["blue_variances"], cells + list(lines.values())[1:])
    mixed = by_definition(plots, result["variances"], cells)
    assert result["reml_deviance"] == near(mixed.deviance)

    genetic, py = result["variances"]["genotype"], times(mixed.projection, y)
    pz = [times(mixed.projection, z) for z in lines.values()]
    pev = [
        [
            genetic * (a is b) - genetic**2 * dot(a, p)
            for b, p in zip(lines.values(), pz, strict=True)
        ]
        for a in lines.values()
    ]
    expected, count = {}, len(lines)
    for n, ((name,), z) in enumerate(lines.items()):
        weights = [1 / 6] * 4 + [1 / 3] + [float(n == k) for k in range(1, count)]
        error = math.sqrt(dot(weights, times(fixed.covariance, weights)))
        expected[name] = (dot(weights, fixed.effects), error, genetic * dot(z, py), pev[n][n])
    assert lines_of(lab, result) == near(expected, 1e-7)
    difference = 2 / (count - 1) * sum(row[n] - sum(row) / count for n, row in enumerate(pev))
    assert result["heritability"] == near(1 - difference / (2 * genetic) if genetic else 0.0, 1e-7)

    freedom, residuals = len(y) - len(cells), []
    for i, value in enumerate(py):
        z = value / math.sqrt(mixed.projection[i][i])
        t = z * math.sqrt((freedom - 1) / (freedom - z * z))
        residuals.append((value * result["variances"]["residual"], t))
    assert lab.rows_of(result["residuals"], "residual, studentized") == near(residuals, 1e-6)


def complete_blocks(seed, noise, mean, lines=10, replicates=3):
    draw = random.Random(seed)
    merits, soils = ([draw.gauss(0, 1) for _ in range(n)] for n in (lines, replicates))
    return [[mean + merit + soil + draw.gauss(0, noise) for soil in soils] for merit in merits]


@pytest.mark.parametrize(
    ("seed", "noise", "mean"),
    [(1, 0.5, 10), (2, 1, -3), (3, 30, 0), (4, 30, 0), (5, 1e-3, 5), (6, 2e-5, 0), (7, 1, 1e12)],
)
def test_a_balanced_trial_gives_the_analysis_of_variance(lab, seed, noise, mean):
    table = complete_blocks(seed, noise, mean)
    plots = [
        {"genotype": f"G{i}", "replicate": j, "value": value}
        for i, row in enumerate(table)
        for j, value in enumerate(row)
    ]
    result = fit(lab, plots)
    table = [[value - mean for value in row] for row in table]
    of_lines, of_blocks = (
        [statistics.fmean(part) for part in parts] for parts in (table, zip(*table, strict=True))
    )
    grand = statistics.fmean(of_lines)
    error = (
        sum(
            (value - of_lines[i] - of_blocks[j] + grand) ** 2
            for i, row in enumerate(table)
            for j, value in enumerate(row)
        )
        / 18
    )
    between = 3 * statistics.variance(of_lines)
    heritability = max(0.0, 1 - error / between)
    residual = error if heritability else (18 * error + 9 * between) / 27
    variances = result["variances"]
    assert (variances["genotype"], variances["residual"], result["heritability"]) == near(
        (heritability * between / 3, residual, heritability), 1e-5
    )
    assert lines_of(lab, result, FIGURES[:3]) == near(
        {
            f"G{i}": (mean + line, math.sqrt(error / 3), heritability * (line - grand))
            for i, line in enumerate(of_lines)
        },
        1e-5,
    )
    assert any("genetic variance ended at zero" in text for text in result["warnings"]) == (
        heritability == 0
    )


@pytest.mark.parametrize(
    ("seed", "scale", "shift"), [(10, 1, 0), (11, 1e-9, 0), (12, -1e12, 0), (13, 1, 1e7)]
)
def test_order_names_and_units_alter_nothing_else(lab, seed, scale, shift):
    plots, draw = simulate(seed, lines=18, environments=3), random.Random(seed)
    names = {}

    def renamed(label):
        return names.setdefault(label, f"{draw.random()} it's é")

    changed = [
        {
            key: scale * cell + shift if key == "value" else renamed(cell)
            for key, cell in plot.items()
        }
        for plot in draw.sample(plots, len(plots))
    ]
    before, after = fit(lab, plots), fit(lab, changed)
    assert (after["heritability"], after["outliers"]) == near(
        (before["heritability"], before["outliers"]), 1e-6
    )
    for key in ("variances", "blue_variances"):
        assert {term: v and v / scale**2 for term, v in after[key].items()} == near(
            before[key], 1e-5
        )
    restored = {
        name: ((blue - shift) / scale, se / abs(scale), blup / scale, pev / scale**2)
        for name, (blue, se, blup, pev) in lines_of(lab, after).items()
    }
    assert restored == near(
        {names[name]: line for name, line in lines_of(lab, before).items()}, 1e-5
    )


def test_simulated_variances_are_recovered(open_lab):
    lab, plots = open_lab(), simulate(20, lines=300, environments=30, lost=0.3)
    rows = [plots[0], *(map(str, plot.values()) for plot in plots)]
    (lab.folder / "t.csv").write_text("\n".join(map(",".join, rows)))
    lab.call("load_table", file="t.csv", name="t")
    result = lab.call("analyze_trial", sql="FROM t", **{name: name for name in LAYOUT})
    # Each is allowed about three standard errors.
    slack = {"genotype": 0.25, "column": 0.45}
    for term, spread in (SPREADS | {"residual": 1}).items():
        assert result["variances"][term] == pytest.approx(spread**2, rel=slack.get(term, 0.2))
    assert result["outliers"] == 0


def test_rows_numbered_afresh_are_taken_within_their_replicate(lab):
    plots = simulate(30)
    # Only the first environment starts its rows again.
    again = [plot["environment"] == "E0" and plot["replicate"] == "R1" for plot in plots]
    pairs = list(zip(plots, again, strict=True))
    afresh = fit(lab, [plot | {"row": plot["row"] - 4 * moved} for plot, moved in pairs])
    apart = fit(lab, [plot | {"column": plot["column"] + 3 * moved} for plot, moved in pairs])
    warning_with(afresh, "1 of 2 environments", "within each replicate")
    assert "environment:replicate:row" in afresh["model"] and not apart["warnings"]
    assert lines_of(lab, afresh) == near(lines_of(lab, apart), 1e-6)


def test_a_typing_error_is_the_one_outlier_and_stays_in_the_fit(lab):
    plots = simulate(31)
    plots[7]["value"] *= 10
    result = fit(lab, plots)
    slip = plots[7]
    assert lab.rows_of(result["residuals"], "genotype, plot_row, value", "WHERE outlier") == [
        (slip["genotype"], slip["row"], slip["value"])
    ]
    warning_with(result, "1 plot is an outlier", slip["genotype"])
    assert result["plots"] == len(plots)


def test_disconnected_sets_are_never_ranked_together(lab):
    other = [
        plot
        | {
            "genotype": "other " + plot["genotype"],
            "environment": "far",
            "value": plot["value"] + 99,
        }
        for plot in simulate(33, environments=1)
    ]
    result = fit(lab, simulate(32) + other)
    warning_with(result, "2 disconnected sets")
    assert "ranking" not in result and result["blue_sed"] is None
    rows = lab.rows_of(
        result["genotypes"], "connected_set, -blue_within_set, genotype, blue, blue_se"
    )
    assert rows == sorted(rows)
    assert {(row[0], row[2].startswith("other"), *row[3:]) for row in rows} == {
        (1, False, None, None),
        (2, True, None, None),
    }


def test_sets_that_share_a_field_have_the_errors_of_their_own_means(lab):
    # Each replicate has lines of its own, and columns run through both.
    plots = [
        plot
        | {"genotype": plot["replicate"] + plot["genotype"], "environment": "E"}
        | {"row": plot["row"] + 8 * (plot["environment"] == "E1"), "block": None}
        for plot in simulate(36, lost=0)
    ]
    result = fit(lab, plots)
    assert result["connected_sets"] == 2 and result["blue_variances"]["column"] > 0
    lines = indicators(plots, "genotype")
    model = by_definition(plots, result["blue_variances"], list(lines.values()))
    assert lines_of(lab, result, ["blue_within_set", "blue_within_set_se"]) == near(
        {
            name: (model.effects[n], math.sqrt(model.covariance[n][n]))
            for n, (name,) in enumerate(lines)
        },
        1e-7,
    )


def test_a_large_series_with_a_variance_of_zero_converges(lab):
    sql = """SELECT range // 20 AS block, range // 2000 AS replicate, range // 4000 AS environment,
        range * [1, 7, 13, 19, 29, 37][1 + replicate] % 2000 AS genotype,
        hash(range) % 99 + hash(genotype, 1) % 99 + hash(block, 2) % 99
        + 20 * (replicate % 2 - 0.5) * (hash(genotype, environment) % 5) AS value
        FROM range(12000)"""
    result = lab.call("analyze_trial", sql=sql, **{name: name for name in LAYOUT[:3]})
    assert result["converged"] and result["variances"]["genotype_environment"] == 0


def test_by_gives_each_trait_the_fit_that_it_has_alone(lab):
    traits = {
        "height": simulate(34),
        "yield": simulate(35),
        "awns": [plot | {"value": 1.0} for plot in simulate(34)],
    }
    rows = [plot | {"trait": trait} for trait, plots in traits.items() for plot in plots]
    layout = {name: name for name in LAYOUT}
    result = lab.call("analyze_trial", sql=plots_sql(rows), by="trait", **layout)
    refused, *fits = result["fits"]
    assert "never varies" in refused["refused"] and "heritability" not in refused
    warning_with(result, "awns: Not fitted")
    assert result["rows_dropped"] == len(traits["awns"])
    for one, trait in zip(fits, ("height", "yield"), strict=True):
        alone = fit(lab, traits[trait])
        assert one == {"by": trait} | {key: alone[key] for key in one if key != "by"}
        together = lab.rows_of(result["genotypes"], "* EXCLUDE (trait)", f"WHERE trait = '{trait}'")
        assert together == lab.rows_of(alone["genotypes"])
