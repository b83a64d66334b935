"""The one primitive: Ry, CZ, Ry, CZ, ... Ry on one target, at one CX for each CZ.

Write the target's real state as an angle, cos(a)|0> + sin(a)|1>. Ry(t) adds t/2 to a, and CZ
negates a where its control is 1. So the turn that each pattern gets is linear in the Ry angles,
with coefficients of +-1, and only the patterns that occur need the right one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from qsift.arrays import Bits, Floats
from qsift.circuits.compact.bitsets import group_rows, varying

_EXACT = 1e-12
_INDEPENDENT = 1e-4


class Walk(NamedTuple):
    """Ry(angles[0]), then CZ(controls[i]) and Ry(angles[i + 1]) for each i."""

    target: int
    controls: Sequence[int]
    angles: Sequence[float]

    @classmethod
    def cx(cls, control: int, target: int) -> "Walk":
        """A plain CX."""
        return cls(target, [control], [-np.pi / 2, np.pi / 2])

    def inverse(self) -> "Walk":
        """The walk that undoes this one."""
        return Walk(self.target, self.controls[::-1], [-angle for angle in self.angles[::-1]])

    def turn(self, bits: Bits, start: Floats) -> Floats:
        """For each row of `bits`, the angle that the target ends at if it begins at `start`."""
        signs = _signs(bits, self.controls)
        end: Floats = signs[:, -1] * (start + signs @ self.angles / 2)
        return end


def fit_walk(target: int, bits: Bits, controls: Sequence[int], wanted: Floats) -> Walk:
    """A short walk whose signed angles add up to `wanted` for each row of `bits`.

    Rows that agree on `controls` must want the same. The walk has about as many CZ as there are
    distinct rows, and fewer where many of them want the same.
    """
    columns = np.asarray(controls, int)
    cells, _ = group_rows(bits[:, columns])
    bits, wanted = bits[cells], wanted[cells]
    columns = _needed(bits, columns[varying(bits[:, columns])], wanted)
    cells, _ = group_rows(bits[:, columns])
    bits, wanted = bits[cells][:, columns], wanted[cells]
    path, angles = _pursue(bits, wanted, greedy=True)
    if len(path) >= len(cells):
        # In a crowded cube the greedy path traps itself, where a Gray code does not.
        path, angles = min((path, angles), _pursue(bits, wanted, greedy=False), key=_length)
    return Walk(target, columns[path].tolist(), angles)


def _length(fitted: tuple[list[int], list[float]]) -> int:
    return len(fitted[0])


def _signs(bits: Bits, controls: Sequence[int]) -> Floats:
    signs = np.ones((len(bits), len(controls) + 1))
    signs[:, 1:] -= 2.0 * np.bitwise_xor.accumulate(bits[:, controls], axis=1)
    return signs


def _needed(bits: Bits, columns: np.ndarray, wanted: Floats) -> np.ndarray:
    """Drop each control without which `wanted` is still a function, of fewer distinct rows."""
    distinct = len(bits)
    for column in columns[:64]:
        rest = columns[columns != column]
        first, group = group_rows(bits[:, rest])
        if len(first) < distinct and np.abs(wanted[first][group] - wanted).max() < _EXACT:
            columns, distinct = rest, len(first)
    return columns


def _pursue(bits: Bits, wanted: Floats, *, greedy: bool) -> tuple[list[int], list[float]]:
    """Orthogonal matching pursuit, in which each sign vector is one CZ away from the last."""
    size = len(bits)
    flips = 1.0 - 2.0 * bits.T
    basis, triangle = np.zeros((size, size)), np.zeros((size, size))
    basis[0], triangle[0, 0] = size**-0.5, size**0.5
    signs, rest = np.ones(size), wanted - wanted.mean()
    path: list[int] = []
    stops = [0]
    rng = np.random.default_rng(0)
    while len(stops) < size and np.abs(rest).max() > _EXACT:
        rank = len(stops)
        fits = np.abs(flips @ (signs * rest)).round(9) if greedy else np.zeros(len(flips))
        for control in np.argsort(-fits, kind="stable").tolist():
            if path and control == path[-1]:
                continue
            new, overlaps = _orthogonal_part(signs * flips[control], basis[:rank])
            if (length := np.sqrt(new @ new)) > _INDEPENDENT:
                basis[rank] = new / length
                triangle[:rank, rank], triangle[rank, rank] = overlaps, length
                rest -= basis[rank] * (basis[rank] @ rest)
                stops.append(len(path) + 1)
                break
        else:
            control = int(rng.integers(len(flips)))
        signs = signs * flips[control]
        path.append(control)
    rank = len(stops)
    angles = np.zeros(len(path) + 1)
    angles[stops] = _solve(
        _signs(bits, path)[:, stops], basis[:rank], triangle[:rank, :rank], wanted
    )
    return _without_idle_stops(path, angles)


def _orthogonal_part(vector: Floats, basis: Floats) -> tuple[Floats, Floats]:
    overlaps = basis @ vector
    vector = vector - overlaps @ basis
    again = basis @ vector  # One pass of Gram-Schmidt loses too many digits.
    return vector - again @ basis, overlaps + again


def _solve(signs: Floats, basis: Floats, triangle: Floats, wanted: Floats) -> Floats:
    """Large angles carry large rounding errors, so wrap them and then correct what is left."""
    angles = np.zeros(len(basis))
    for _ in range(2):
        error = _wrap(wanted - signs @ angles) if angles.any() else wanted
        angles = _wrap(angles + solve_triangular(triangle, basis @ error, check_finite=False))
    return angles


def _wrap(angles: Floats) -> Floats:
    wrapped: Floats = angles - 4 * np.pi * np.round(angles / (4 * np.pi))
    return wrapped


def _without_idle_stops(path: list[int], angles: Floats) -> tuple[list[int], list[float]]:
    """CZ gates with no turn between them commute, so equal ones cancel."""
    controls: list[int] = []
    kept = [float(angles[0])]
    waiting: set[int] = set()
    for control, angle in zip(path, angles[1:].tolist(), strict=True):
        waiting ^= {control}
        if abs(angle) > _EXACT / len(angles):
            controls += sorted(waiting)
            kept += [0.0] * len(waiting)
            kept[-1] += angle
            waiting = set()
    return controls, kept
