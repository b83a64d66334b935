"""Problems of the optproblems and ioh benchmark suites."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from qsift.arrays import Floats
from qsift.errors import InputError, check_count, import_extra
from qsift.es.parameters import Integer
from qsift.es.problems.problem import Problem

MAX_BBOB_DIMENSION = 1000
_BBOB_FUNCTIONS = 24


def from_optproblems(
    source: Any, *, bounds: Sequence[tuple[float, float]] | None = None
) -> Problem:
    """Wrap a real-valued, single-objective problem of optproblems.

    `bounds` replaces the problem's own, and is needed where it has none.
    """
    if source.num_objectives != 1:
        raise InputError(f"{source} has {source.num_objectives} objectives; only one is supported")
    if bounds is None:
        if getattr(source, "min_bounds", None) is None:
            raise InputError(f"{source} has no bounds of its own: pass bounds=[(low, high), ...]")
        bounds = list(zip(source.min_bounds, source.max_bounds, strict=True))
    if len(bounds) != getattr(source, "num_variables", len(bounds)):
        raise InputError(f"{source} has {source.num_variables} variables, not {len(bounds)}")
    maximize = bool(getattr(source, "do_maximize", False))
    scores = partial(_one_by_one, source)
    return Problem(str(source), list(bounds), scores, "value", higher_is_better=maximize)


def _one_by_one(source: Any, points: Floats) -> Floats:
    return np.array([source(point) for point in points.tolist()], dtype=float)


def from_ioh(source: Any) -> Problem:
    """Wrap a real or integer problem of ioh. Its attached loggers see every evaluation."""
    lower, upper = source.bounds.lb, source.bounds.ub
    space: list[Any] = list(zip(lower.tolist(), upper.tolist(), strict=True))
    if np.issubdtype(lower.dtype, np.integer):
        space = [Integer(low, high) for low, high in space]
    maximize = source.meta_data.optimization_type.name == "MAX"
    best = float(source.optimum.y)
    return Problem(
        f"{source.meta_data.name}, d={len(space)}, instance {source.meta_data.instance}",
        space,
        partial(_all_at_once, source, lower.dtype),
        "value",
        higher_is_better=maximize,
        optimum=(-best if maximize else best) if math.isfinite(best) else None,
    )


def _all_at_once(source: Any, kind: np.dtype[Any], points: Floats) -> Floats:
    return np.asarray(source(np.ascontiguousarray(points, kind)), dtype=float)


def bbob(number: int, dimension: int, *, instance: int = 1) -> Problem:
    """BBOB function 1 to 24, from ioh. Each `instance` is shifted and rotated differently."""
    number = check_count("the BBOB function's number", number, limit=_BBOB_FUNCTIONS)
    dimension = check_count("dimension", dimension, minimum=2, limit=MAX_BBOB_DIMENSION)
    instance = check_count("instance", instance, minimum=0, limit=100_000)
    key = (number, instance, dimension)
    # ioh's problems do not pickle, so a worker process builds its own from the key.
    return replace(_bbob(*key), scores=partial(_bbob_scores, key))


@lru_cache(maxsize=8)
def _bbob(number: int, instance: int, dimension: int) -> Problem:
    return from_ioh(import_extra("ioh", "problems").get_problem(number, instance, dimension))


def _bbob_scores(key: tuple[int, int, int], points: Floats) -> Floats:
    return _bbob(*key).scores(points)
