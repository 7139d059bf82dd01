"""Synthetic trials, and mixed models from their definition, by the covariance of the data."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from analyses import values_sql

Matrix = list[list[float]]
Plot = dict[str, Any]
SPREADS = {"genotype": 1, "genotype_environment": 0.7, "block": 0.8, "row": 0.6, "column": 0.5}
LAYOUT = ("environment", "replicate", "block", "row", "column")


def level_of(plot: Plot, term: str) -> tuple[object, ...]:
    parts = {
        "genotype": ("genotype",),
        "genotype_environment": ("genotype", "environment"),
        "block": ("environment", "replicate", "block"),
        "row": ("environment", "row"),
        "column": ("environment", "column"),
        "cell": ("environment", "replicate"),
    }
    return tuple(plot.get(part) for part in parts[term])


def simulate(
    seed: int, lines: int = 12, environments: int = 2, lost: float = 0.15, noise: float = 1
) -> list[Plot]:
    """Two replicates in each environment, with blocks of 4 plots and rows of 3."""
    draw = random.Random(seed)
    effects: dict[object, float] = defaultdict(lambda: draw.gauss(0, 1))
    plots = []
    for environment in range(environments):
        for replicate in range(2):
            for place, line in enumerate(draw.sample(range(lines), lines)):
                row, column = divmod(replicate * lines + place, 3)
                plot: Plot = {
                    "environment": f"E{environment}",
                    "replicate": f"R{replicate}",
                    "block": f"B{place // 4}",
                    "row": row + 1,
                    "column": column + 1,
                    "genotype": f"G{line}",
                }
                spreads = (SPREADS | {"cell": 3}).items()
                value = sum(sd * effects[term, level_of(plot, term)] for term, sd in spreads)
                if draw.random() >= lost:
                    plots.append(plot | {"value": 50 + value + draw.gauss(0, noise)})
    return plots


def plots_sql(plots: Sequence[Plot]) -> str:
    names = ", ".join(f'"{name}"' for name in plots[0])
    return values_sql(names, [tuple(plot[name] for name in plots[0]) for plot in plots])


def dot(left: Sequence[float], right: Sequence[float]) -> float:
    return math.fsum(a * b for a, b in zip(left, right, strict=True))


def times(matrix: Matrix, vector: Sequence[float]) -> list[float]:
    return [dot(row, vector) for row in matrix]


def inverse(matrix: Matrix) -> tuple[Matrix, float]:
    """Of a positive definite matrix, with the logarithm of its determinant."""
    size, log_determinant = len(matrix), 0.0
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for k in range(size):
        log_determinant += math.log(pivot := rows[k][k])
        rows[k] = [value / pivot for value in rows[k]]
        for i, row in enumerate(rows):
            if i != k:
                rows[i] = [a - row[k] * b for a, b in zip(row, rows[k], strict=True)]
    return [row[size:] for row in rows], log_determinant


@dataclass
class Generalized:
    """Generalized least squares of y on some columns, given the covariance of y."""

    effects: list[float]
    covariance: Matrix  # Of the effects.
    projection: Matrix  # P, for which Py is the residual times the inverse covariance.
    deviance: float  # Restricted.

    @staticmethod
    def of(y: Sequence[float], columns: Matrix, covariance: Matrix) -> "Generalized":
        precision, log_determinant = inverse(covariance)
        weighted = [times(precision, column) for column in columns]
        of_effects, log_information = inverse([times(weighted, column) for column in columns])
        rows = [list(row) for row in zip(*weighted, strict=True)]
        spread = [times(of_effects, row) for row in rows]
        projection = [
            [value - dot(left, right) for value, right in zip(row, rows, strict=True)]
            for row, left in zip(precision, spread, strict=True)
        ]
        deviance = log_determinant + log_information + dot(y, times(projection, y))
        deviance += (len(y) - len(columns)) * math.log(2 * math.pi)
        return Generalized(times(of_effects, times(weighted, y)), of_effects, projection, deviance)

    def slope(self, y: Sequence[float], part: Matrix) -> float:
        """Of the deviance in the variance of one part of the covariance, as a share of a term."""
        py = times(self.projection, y)
        trace = math.fsum(map(dot, self.projection, part))
        return 1 - dot(py, times(part, py)) / trace
