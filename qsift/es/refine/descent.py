"""Quasi-Newton descent (BFGS): by far the quickest way down a smooth basin.

SciPy's minimisers call the objective themselves, so they cannot serve ask and tell.
"""

import contextlib
import math
from collections.abc import Callable

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.es.refine.parabola import parabola_minima
from qsift.es.run import MAX_REFINED_DIMENSIONS, Population, Run, Search
from qsift.es.variation import reflect

_LONGEST_PROBE = 1e-7
_ROUNDING = 1e-15  # The relative error assumed of a fitness.
_SOFTENING = 1e4  # BFGS mends a Hessian that is too soft far sooner than one that is too stiff.
_SMOOTH_REACH = 0.2
_FIRST_LENGTHS = np.array([0.4, 1.0, 2.5])
_SHORTER = np.array([1 / 64, 1 / 16, 1 / 4])
_LONGER = np.array([3.0, 9.0, 27.0])
_MOST_EXTENSIONS = 6


def descend(
    run: Run,
    start: Population,
    *,
    first_move: float,
    give_up: Callable[[Floats, list[float]], bool],
    smooth_only: bool = False,
) -> Search[Population]:
    """Descend in the real coordinates until no step helps, or `give_up(point, fitness trail)`.

    With `smooth_only`, stay put where the gradient says nothing about the wider landscape.
    """
    real = np.flatnonzero(np.isinf(run.space.levels))
    if not 0 < len(real) <= MAX_REFINED_DIMENSIONS:
        return start
    point, trail = start.points[0], [float(start.fitness[0])]
    inward = np.diag(np.where(point[real] < 0.5, _LONGEST_PROBE, -_LONGEST_PROBE))
    slope = yield from _gradient(point, trail[0], real, inward)
    uphill = _spread(point, real, slope / math.hypot(*slope))
    if smooth_only and not (
        yield from _is_smooth(point, trail[0], uphill, _spread(point, real, slope))
    ):
        return start
    direction, hessian = -first_move * uphill, None
    with contextlib.suppress(np.linalg.LinAlgError):  # Rounding has taken over, so this is the end.
        while True:
            lower_point, fitness = yield from _line_search(point, trail[-1], direction)
            step, gain, point = (lower_point - point)[real], trail[-1] - fitness, lower_point
            trail.append(fitness)
            if gain <= 10 * _ROUNDING * abs(fitness) or give_up(point, trail):
                break
            if hessian is None:
                hessian = np.eye(len(real)) * 2 * gain / (step @ step) / _SOFTENING
            moves = _probe_moves(point[real], hessian, gain, fitness)
            previous, slope = slope, (yield from _gradient(point, fitness, real, moves))
            hessian = _bfgs_update(hessian, step, slope - previous)
            direction = _spread(point, real, _newton_step(point[real], slope, hessian))
    return start.moved_to(point, trail[-1])


def _spread(point: Floats, real: Indices, values: Floats) -> Floats:
    """A vector over all coordinates that is zero on the discrete ones."""
    vector = np.zeros_like(point)
    vector[real] = values
    return vector


def _gradient(point: Floats, fitness: float, real: Indices, moves: Floats) -> Search[Floats]:
    """Forward differences along each row of `moves`. A failed probe counts as level ground."""
    probes = np.tile(point, (len(real), 1))
    probes[:, real] = reflect(point[real] + moves)
    made = (probes - point)[:, real]
    if not (np.abs(made.diagonal()) > 0).all():
        raise np.linalg.LinAlgError("a probe is too short to move the point")
    rises = (yield probes) - fitness
    return np.asarray(np.linalg.solve(made, np.where(np.isinf(rises), 0, rises)), dtype=float)


def _probe_moves(point: Floats, hessian: Floats, gain: float, fitness: float) -> Floats:
    """Short moves in which the objective curves equally.

    Differences along the axes would lose the gentle slopes of a narrow valley to its steep ones.
    """
    at_bound = (point <= 0) | (point >= 1)
    conjugate = np.linalg.inv(np.linalg.cholesky(_decouple(hessian, at_bound)))
    length = math.sqrt(max(1e-12 * gain, _ROUNDING * abs(fitness)))
    longest = _LONGEST_PROBE / np.abs(conjugate).max(axis=1, keepdims=True)
    moves: Floats = conjugate * np.minimum(length, longest)
    return moves


def _is_smooth(point: Floats, fitness: float, uphill: Floats, slope: Floats) -> Search[bool]:
    """Whether a long step uphill rises by a fair part of what the gradient promises."""
    if not np.isfinite(uphill).all():
        return False
    probe = (point + _SMOOTH_REACH * uphill).clip(0, 1)
    rise = (yield probe[None])[0] - fitness
    return bool(rise >= 0.3 * (slope @ (probe - point)))


def _bfgs_update(hessian: Floats, step: Floats, slope_change: Floats) -> Floats:
    expected_change = hessian @ step
    expected, seen = step @ expected_change, step @ slope_change
    if seen < 0.2 * expected:  # Powell's damping keeps the Hessian positive definite.
        share = 0.8 * expected / (expected - seen)
        slope_change = share * slope_change + (1 - share) * expected_change
    gained = np.outer(slope_change, slope_change / (step @ slope_change))
    updated: Floats = hessian + gained - np.outer(expected_change, expected_change / expected)
    return updated


def _newton_step(point: Floats, slope: Floats, hessian: Floats) -> Floats:
    """No longer than the box, and zero in coordinates that the slope presses against a bound."""
    held = ((point <= 0) & (slope > 0)) | ((point >= 1) & (slope < 0))
    step = -np.linalg.solve(_decouple(hessian, held), slope * ~held)
    shortened: Floats = step / max(1.0, np.abs(step).max())
    return shortened


def _decouple(hessian: Floats, apart: np.ndarray) -> Floats:
    if not apart.any():
        return hessian
    return np.where(np.eye(len(apart), dtype=bool) | np.outer(~apart, ~apart), hessian, 0)


def _line_search(point: Floats, fitness: float, direction: Floats) -> Search[tuple[Floats, float]]:
    """Bracket the lowest point three trials at a time, then try the parabola's minimum."""
    if not (direction.any() and np.isfinite(direction).all()):
        return point, fitness
    lengths, values, trials = np.zeros(1), np.array([fitness]), _FIRST_LENGTHS
    for _ in range(_MOST_EXTENSIONS):
        found = yield (point + trials[:, None] * direction).clip(0, 1)
        lengths, values = np.concatenate([lengths, trials]), np.concatenate([values, found])
        order = lengths.argsort()
        lengths, values = lengths[order], values[order]
        best = int(values.argmin())
        if best == 0:
            trials = lengths[1] * _SHORTER
        elif len(trials) == 1:  # That was the parabola's minimum.
            break
        elif best == len(values) - 1:
            trials = lengths[-1] * _LONGER
        else:
            trials, _ = parabola_minima(lengths[best - 1 : best + 2], values[best - 1 : best + 2])
            if abs(trials[0] / lengths[best] - 1) < 0.1:
                break
    return (point + lengths[best] * direction).clip(0, 1), float(values[best])
