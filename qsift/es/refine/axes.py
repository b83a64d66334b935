"""Global search along every axis at once, which solves objectives that are a sum of terms in one
parameter each, however many minima they have.

Each axis alternates between parabolic steps and splitting its most promising gap, as in the
Brent-STEP method of Baudis and Posik (2015).
"""

import numpy as np

from qsift.arrays import Floats
from qsift.es.refine.parabola import parabola_minima
from qsift.es.run import MAX_REFINED_DIMENSIONS, Population, Run, Search

_SWEEPS = 5
_ADDITIVE_SWEEPS = 400
_PATIENCE = 60
_TRIES = 3


def search_axes(run: Run, start: Population) -> Search[Population]:
    """Search in depth if moves along different axes add up, and otherwise for a few sweeps."""
    best, base = start, start.points[0]
    if len(base) > MAX_REFINED_DIMENSIONS:
        return start
    sweeps = _ADDITIVE_SWEEPS if (yield from _is_additive(start, run.rng)) else _SWEEPS
    axes = np.arange(len(base))
    # For each axis: the places tried, and how much worse each is than the base's place.
    places, rises = base[:, None], np.zeros((len(base), 1))
    last_gain = 0
    for sweep in range(sweeps):
        proposed = _next_places(places, rises, run.rng)
        points = np.tile(base, (len(base) + 1, 1))
        points[axes, axes] = proposed
        fitness = yield points
        if fitness.min() < best.fitness[0]:
            if best.fitness[0] - fitness.min() > 1e-13 * abs(fitness.min()):
                last_gain = sweep
            best = best.moved_to(points[fitness.argmin()], fitness.min())
        if np.isinf(fitness[-1]) or sweep - last_gain >= _PATIENCE:
            return best
        places = np.column_stack([places, proposed])
        rises = np.column_stack([rises, fitness[:-1] - fitness[-1]])
        lowest = rises.argmin(axis=1)
        base, rises = places[axes, lowest], rises - rises[axes, lowest, None]
    return best.join(best.moved_to(base, (yield base[None])[0])).fittest(1)


def _is_additive(start: Population, rng: np.random.Generator) -> Search[bool]:
    """Whether, in most tries, a move's effect is the sum of the effects of its two halves."""
    point = start.points[0]
    shape = (_TRIES, len(point))
    moved = (point + rng.normal(scale=0.05, size=shape)).clip(0, 1)
    half = rng.permuted(np.broadcast_to(np.arange(len(point)) % 2 == 0, shape), axis=1)
    probes = np.vstack([moved, np.where(half, moved, point), np.where(half, point, moved)])
    whole, first, second = ((yield probes) - start.fitness[0]).reshape(3, _TRIES)
    agree = np.abs(whole - first - second) < 1e-4 * np.minimum(np.abs(first), np.abs(second))
    return len(point) == 1 or bool(agree.mean() > 0.5)


def _next_places(places: Floats, rises: Floats, rng: np.random.Generator) -> Floats:
    """A new place on each axis: first the two bounds, then three kinds of step in turn."""
    count = places.shape[1]
    if count < 3:
        return np.full(len(places), count - 1.0)
    axes, order = np.arange(len(places))[:, None], places.argsort(axis=1)
    places, rises = places[axes, order], rises[axes, order]
    typical = np.median(np.where(np.isinf(rises), 0, rises), axis=1, keepdims=True)
    rises = np.nan_to_num(rises / typical).clip(max=1e300)
    splits = _split_easiest_gap(places, rises, rng)
    if count % 3 == 0:
        return splits
    local = _deepest_parabola(places, rises) if count % 3 == 1 else _narrow_bracket(places, rises)
    return np.where(np.isnan(local), splits, local)


def _split_easiest_gap(places: Floats, rises: Floats, rng: np.random.Generator) -> Floats:
    """Near the middle of the gap where the gentlest bend could hide a new lowest value."""
    axes, gaps = np.arange(len(places)), np.diff(places)
    wanted_gain = 10.0 ** rng.uniform(-4, -1, (len(places), 1))
    roots = np.sqrt(np.minimum(rises, 1e6) + wanted_gain)
    easiest = (gaps / (roots[:, :-1] + roots[:, 1:])).argmax(axis=1)
    splits: Floats = places[axes, easiest] + gaps[axes, easiest] * rng.uniform(0.4, 0.6, len(axes))
    return splits


def _deepest_parabola(places: Floats, rises: Floats) -> Floats:
    """The lowest of the parabolas' minima; NaN if none promises a gain."""
    minima, depths = parabola_minima(places, rises)
    axes, deepest = np.arange(len(places)), depths.argmin(axis=1)
    return np.where(depths[axes, deepest] < -1e-15, minima[axes, deepest], np.nan)


def _narrow_bracket(places: Floats, rises: Floats) -> Floats:
    """Into the wider gap beside the best place, where parabolas alone would creep; or NaN."""
    axes, lowest = np.arange(len(places)), rises.argmin(axis=1)
    gaps = np.diff(places, prepend=0, append=1)
    left, right = gaps[axes, lowest], gaps[axes, lowest + 1]
    wide, narrow = np.maximum(left, right), np.minimum(left, right)
    move = np.where(narrow > 0, np.sqrt(wide * narrow), wide).clip(max=0.4 * wide)
    return np.where(wide > 1e-9, places[axes, lowest] + np.copysign(move, right - left), np.nan)
