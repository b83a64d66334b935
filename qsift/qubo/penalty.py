"""Turn a cardinality into a penalty, for solvers that know no constraints."""

import numpy as np

from qsift.errors import check_choice, check_number
from qsift.qubo.problem import Qubo


def centred(problem: Qubo) -> Qubo:
    """The same energies on feasible states, with nothing that pulls away from the cardinality.

    Every row of the couplings sums to 0, and so do the linear terms. A small penalty then holds.
    """
    size, ones = problem.size, problem.cardinality
    if ones is None or size == 0:
        return problem
    sums = problem.couplings.sum(axis=1)
    shifts = sums / 2 if size <= 2 else (sums - sums.sum() / (2 * size - 2)) / (size - 2)
    couplings = problem.couplings - shifts - shifts[:, None]
    # A selected variable meets its own shift once for each other selected variable.
    linear = problem.linear + (ones - 1) * shifts
    offset = problem.offset + ones * linear.mean()
    return Qubo.from_terms(linear - linear.mean(), couplings, offset=offset, cardinality=ones)


def small_penalty(problem: Qubo) -> float:
    """A strength that keeps low states at or near the cardinality, yet lets single flips move.

    It is half the spread of the energy change of one flip, from a random feasible state.
    """
    share = (problem.cardinality or 0) / max(1, problem.size)
    unit = float(np.abs(problem.matrix).max(initial=0))  # Squares in this unit cannot overflow.
    if unit == 0:
        return 1.0
    linear, couplings = problem.linear / unit, problem.couplings / unit
    variance = (linear @ linear + share * (1 - share) * (couplings**2).sum()) / problem.size
    return unit * float(np.sqrt(variance)) / 2 or unit


def safe_penalty(problem: Qubo) -> float:
    """A strength above the largest energy change of any flip, so that every minimum is feasible."""
    rises = problem.linear + problem.couplings.clip(min=0).sum(axis=1)
    falls = problem.linear + problem.couplings.clip(max=0).sum(axis=1)
    return 1.01 * float(max(rises.max(initial=0), -falls.min(initial=0))) or 1.0


_RULES = {"small": small_penalty, "safe": safe_penalty}


def check_penalty(penalty: float | str) -> float | str:
    """Return `penalty` if it is "small", "safe" or a strength."""
    if isinstance(penalty, str):
        return check_choice("penalty", penalty, _RULES)
    return check_number("penalty", penalty, minimum=0)


def penalised(problem: Qubo, penalty: float | str = "small") -> tuple[Qubo, float]:
    """The centred problem plus strength * (sum x - cardinality)^2, and that strength.

    Feasible states keep their energies. A problem without a cardinality comes back as it is.
    """
    penalty, ones = check_penalty(penalty), problem.cardinality
    if ones is None:
        return problem, 0.0
    base = centred(problem)
    strength = _RULES[penalty](base) if isinstance(penalty, str) else penalty
    linear, couplings = base.linear + strength * (1 - 2 * ones), base.couplings + 2 * strength
    return Qubo.from_terms(linear, couplings, offset=base.offset + strength * ones**2), strength
