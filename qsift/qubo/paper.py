"""The selection QUBO exactly as the evolution-strategy chapter prints it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qsift.errors import InputError, check_choice, check_number
from qsift.qubo.population import as_population, correlations, distances
from qsift.qubo.problem import Qubo

PAPER_SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "functions": {"alpha": 10, "beta": 1000, "measure": "correlation"},
    "hyperparameters": {"alpha": 1000, "beta": 1, "measure": "correlation"},
    "neuroevolution": {"alpha": 1000, "beta": 100, "measure": "distance"},
}
"""The options of `paper_qubo` in each of the chapter's three experiments."""

_MEASURES = {"correlation": correlations, "distance": distances}


def paper_qubo(
    points: ArrayLike,
    fitness: ArrayLike,
    parents: int,
    *,
    alpha: float = 10,
    beta: float = 1000,
    measure: str = "correlation",
) -> Qubo:
    """Eq. 5.1-5.2: alpha sum_i f_i x_i - beta sum_{i>j} M_ij x_i x_j + (sum_i x_i - parents)^2.

    M is |PCC| or the Euclidean distance. The problem has no cardinality, and its penalty of
    weight 1 seldom holds: `result.best.sum()` is how many it really selects.
    """
    rows, values = as_population(points, fitness, parents)
    check_choice("measure", measure, _MEASURES)
    if not np.isfinite(values).all():
        row = np.flatnonzero(~np.isfinite(values))[0]
        raise InputError(
            f"fitness[{row}] is {values[row]}, and Eq. 5.1 needs finite values; "
            "drop that row or use selection_qubo"
        )
    matrix = np.tril(2 - check_number("beta", beta) * _MEASURES[measure](rows), k=-1)
    np.fill_diagonal(matrix, check_number("alpha", alpha) * values + 1 - 2 * parents)
    return Qubo(matrix, offset=parents**2)
