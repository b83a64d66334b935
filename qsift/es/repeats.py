"""Spend no evaluation on a point that is already known."""

import numpy as np

from qsift.arrays import Floats
from qsift.es.run import Run, Search

_PATIENCE = 25  # Generations without a new point, before random ones are evaluated.
_DRAWS = 1000
_RANDOM_POINTS = 8


def without_repeats(search: Search[None], run: Run) -> Search[None]:
    """Answer `search` from memory where possible, and end once the whole space is known."""
    known = dict(zip(_keys(run, run.archive.points), run.archive.fitness.tolist(), strict=True))

    def evaluate_new(points: Floats, keys: list[bytes], most: int) -> Search[bool]:
        new = {key: row for row, key in enumerate(keys) if key not in known}
        rows = list(new.values())[:most]
        if rows:
            fitness = yield points[rows]
            known.update(zip(new, fitness.tolist(), strict=False))
        return bool(rows)

    idle = 0
    points = next(search)
    while len(known) < run.space.size:
        keys = _keys(run, points)
        found_new = yield from evaluate_new(points, keys, len(points))
        idle = 0 if found_new else idle + 1
        if idle and idle % _PATIENCE == 0:
            drawn = run.rng.random((_DRAWS, run.space.dimensions))
            yield from evaluate_new(drawn, _keys(run, drawn), _RANDOM_POINTS)
        points = search.send(np.array([known[key] for key in keys]))


def _keys(run: Run, points: Floats) -> list[bytes]:
    return [row.tobytes() for row in run.space.snap(points)]
