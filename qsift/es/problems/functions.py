"""The chapter's six test functions (Table 5.9), in the forms that optproblems gives them.

Each takes one point a row. 1 - cos(2 pi x) is written as 2 sin^2(pi x), which keeps its
precision near an optimum.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from qsift import seeds
from qsift.arrays import Floats
from qsift.errors import check_choice, check_count
from qsift.es.problems.problem import MAX_DIMENSION, Problem

_LUNACEK_CENTRE = 2.5
_WEIERSTRASS_TERMS = 21


def _squares(points: Floats) -> Any:
    return np.vecdot(points, points)


def _ripples(points: Floats) -> Any:
    """The sum of 1 - cos(2 pi x) over the coordinates."""
    return 2 * _squares(np.sin(np.pi * points))


def _ackley(points: Floats) -> Any:
    dimension = points.shape[1]
    funnel = -20 * np.expm1(-0.2 * np.sqrt(_squares(points) / dimension))
    return funnel - np.e * np.expm1(-_ripples(points) / dimension)


def _rastrigin(points: Floats) -> Any:
    return _squares(points) + 10 * _ripples(points)


def _griewank(points: Floats) -> Any:
    stretch = np.sqrt(np.arange(1, points.shape[1] + 1))
    return _squares(points) / 4000 + (1 - np.cos(points / stretch).prod(axis=1))


def _vincent(points: Floats) -> Any:
    return -np.sin(10 * np.log(points)).sum(axis=1) / points.shape[1]


def _lunacek(points: Floats) -> Any:
    first, second = points - _LUNACEK_CENTRE, points + _LUNACEK_CENTRE
    return np.minimum(_squares(first), _squares(second)) + 10 * _ripples(first)


def _weierstrass(points: Floats) -> Any:
    # Term k is 2^(1-k) sin^2(3^k pi x). Cubing exp(i pi x) triples the angle with no new sine.
    turn = np.exp(1j * np.pi * points)
    total = np.zeros(len(points))
    for term in range(_WEIERSTRASS_TERMS):
        total += 2.0 ** (1 - term) * _squares(turn.imag)
        turn *= turn * turn
    return total


def _scale_down(points: Floats, offset: Floats) -> Floats:
    return points / np.exp(offset)


@dataclass(frozen=True)
class _Definition:
    formula: Callable[[Floats], Floats]
    bounds: tuple[float, float] = (-5.0, 5.0)
    optimum: float = 0.0
    reach: float = 4.0
    """How far a shift may move each coordinate, so that the optima stay inside the bounds."""
    move: Callable[[Floats, Floats], Floats] = np.subtract


_DEFINITIONS = {
    "ackley": _Definition(_ackley),
    "rastrigin": _Definition(_rastrigin),
    "griewank": _Definition(_griewank),
    # Vincent is periodic in log x, so that is where it is shifted, by up to half a period.
    "vincent": _Definition(_vincent, (0.25, 10.0), -1.0, reach=np.pi / 10, move=_scale_down),
    "lunacek": _Definition(_lunacek, reach=2.0),
    "weierstrass": _Definition(_weierstrass),
}
FUNCTIONS = tuple(_DEFINITIONS)
"""The names that `function` takes."""


def function(name: str, dimension: int, *, shift: int | None = None) -> Problem:
    """One of the six test functions.

    `shift` is a seed that moves the optima to a random place. Left where they are, most lie at
    the centre of the box, which flatters any method that averages its parents.
    """
    definition = _DEFINITIONS[check_choice("function", name, FUNCTIONS)]
    dimension = check_count("dimension", dimension, limit=MAX_DIMENSION)
    scores, label = definition.formula, f"{name}, d={dimension}"
    if shift is not None:
        # A stream of its own: a search with the same seed must not draw the optimum.
        root = seeds.sequence(check_count("shift", shift, minimum=0))
        random = seeds.generator(seeds.child(root, *name.encode()))
        offset = random.uniform(-definition.reach, definition.reach, dimension)
        scores, label = partial(_shifted, definition, offset), f"{label}, shift {shift}"
    return Problem(label, [definition.bounds] * dimension, scores, optimum=definition.optimum)


def _shifted(definition: _Definition, offset: Floats, points: Floats) -> Floats:
    return definition.formula(definition.move(points, offset))
