"""Parabolic interpolation, which both line searches use."""

import numpy as np

from qsift.arrays import Floats


def parabola_minima(places: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The place and value of the lowest point of the parabola through each three neighbours.

    `places` ascends along the last axis. Where the middle one of three is not the lowest, the
    result is its place with an infinite value.
    """
    gaps = np.diff(places)
    slopes = np.diff(values) / gaps
    left, right = slopes[..., :-1], slopes[..., 1:]
    bend = (right - left) / (gaps[..., :-1] + gaps[..., 1:])
    offset = -(left / bend + gaps[..., :-1]) / 2
    lowest = values[..., 1:-1] - bend * offset**2
    brackets = (left <= 0) & (right >= 0) & np.isfinite(lowest)
    return places[..., 1:-1] + np.where(brackets, offset, 0), np.where(brackets, lowest, np.inf)
