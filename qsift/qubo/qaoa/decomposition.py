"""Solve a large problem by many small ones, each with the other variables held fixed."""

from collections.abc import Callable

import numpy as np

from qsift.arrays import Bits, Floats, Indices
from qsift.qubo.problem import Qubo

_PREFERENCE = 1.5  # The chance to be freed falls as this power of a variable's rank.


def fittest(problem: Qubo) -> Bits:
    """The best state if there were no couplings: in a selection QUBO, the fittest points."""
    if problem.cardinality is None:
        return (problem.linear < 0).astype(np.uint8)
    state = np.zeros(problem.size, np.uint8)
    state[np.argsort(problem.linear, kind="stable")[: problem.cardinality]] = 1
    return state


def improve_in_parts(
    problem: Qubo,
    sample: Callable[[Qubo], Bits],
    *,
    variables: int,
    rounds: int,
    rng: np.random.Generator,
) -> Bits:
    """From `fittest`, free a few variables, `sample` their best values, and keep any gain."""
    state = fittest(problem)
    fields = problem.linear + problem.couplings @ state
    for _ in range(rounds):
        free = _undecided(problem, state, fields, variables, rng)
        part = _sub_problem(problem, state, fields, free)
        proposal = sample(part)
        if part.energy(proposal) < part.energy(state[free]):
            fields += (proposal - state[free].astype(float)) @ problem.couplings[free]
            state[free] = proposal
    return state


def _undecided(
    problem: Qubo, state: Bits, fields: Floats, count: int, rng: np.random.Generator
) -> Indices:
    """Variables that are cheap to flip, with enough chance that rounds differ."""
    order = np.argsort(np.where(state, -fields, fields), kind="stable")
    if problem.cardinality is None:
        return _draw(order, count, rng)
    zeros = problem.size - problem.cardinality
    ones = min(problem.cardinality, max(count // 2, count - zeros))
    chosen = state[order] == 1
    return np.concatenate(
        [_draw(order[chosen], ones, rng), _draw(order[~chosen], count - ones, rng)]
    )


def _draw(order: Indices, count: int, rng: np.random.Generator) -> Indices:
    """`count` entries of `order`, the early ones more likely."""
    keys = np.arange(1, len(order) + 1) ** _PREFERENCE * rng.exponential(size=len(order))
    return order[np.argsort(keys)[:count]]


def _sub_problem(problem: Qubo, state: Bits, fields: Floats, free: Indices) -> Qubo:
    couplings = problem.couplings[free[:, None], free]
    ones = None if problem.cardinality is None else int(state[free].sum())
    return Qubo.from_terms(fields[free] - couplings @ state[free], couplings, cardinality=ones)
