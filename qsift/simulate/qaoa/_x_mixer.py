"""The X mixer: exp(-i beta X) on every qubit.

One vector holds four amplitudes, so qubits 0 and 1 are rotated between its lanes. The others are
bits of a vector's position, and a pass rotates three of them at once. A stage makes all its passes
over one tile of the state while that is in the cache.

The rotation is cos(beta) * (a - i tan(beta) b), which takes one multiply-add. -i b is b with its
real and imaginary parts exchanged and one sign changed. A tangent of 0 leaves a qubit alone.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.compiled import kernel
from qsift.simulate.qaoa._pieces import in_pieces
from qsift.vectors import exchange, load, store, total

_LANES = 8
_FIRST_VECTOR_BIT = 3  # Bit 0 of a float's position is real or imaginary, and bit q + 1 is qubit q.
_TILE_BITS = 17  # A megabyte of floats.
_STAGE_BITS = 9  # The qubits of each stage after the first.
_SIGNS = np.array([1.0, -1.0] * (_LANES // 2))


class _Stage(NamedTuple):
    rotated: int
    """The bits of a float's position that belong to this stage's qubits."""
    spanned: int
    """The bits that vary from one vector of a tile to another."""
    passes: Indices
    """The lowest of the three bits of each pass."""
    origins: Indices
    """The position of each tile's first float."""


class XMixer:
    """exp(-i beta sum X) on `qubits` qubits."""

    def __init__(self, qubits: int) -> None:
        bits = max(qubits + 1, _FIRST_VECTOR_BIT + 3)  # One pass needs eight vectors.
        self.amplitudes = 1 << (bits - 1)
        starts = [1, *range(_TILE_BITS, qubits + 1, _STAGE_BITS)]
        stops = [*starts[1:], qubits + 1]
        self._stages = [_stage(*ends, bits) for ends in zip(starts, stops, strict=True)]

    def apply(self, state: Floats, beta: float, threads: int) -> None:
        for stage in self._stages:
            self._sweep(stage, state, None, beta, threads)

    def undo(self, state: Floats, adjoint: Floats, beta: float, threads: int) -> float:
        return sum(self._sweep(stage, state, adjoint, -beta, threads) for stage in self._stages)

    def _sweep(
        self, stage: _Stage, state: Floats, adjoint: Floats | None, beta: float, threads: int
    ) -> float:
        def run(start: int, stop: int) -> float:
            slope = 0.0
            for origin in stage.origins[start:stop]:
                tile = origin, stage.rotated, stage.spanned
                _rotate_tile(state, *tile, stage.passes, beta)
                if adjoint is not None:
                    _rotate_tile(adjoint, *tile, stage.passes, beta)
                    slope += _slope(state, adjoint, *tile)
            return slope

        return sum(in_pieces(run, len(stage.origins), self.amplitudes, threads))


def _stage(start: int, stop: int, bits: int) -> _Stage:
    """Rotate the bits from `start` up to `stop`. The lowest bits fill the tile up."""
    rotated = (1 << stop) - (1 << start)
    passes = np.arange(max(start, _FIRST_VECTOR_BIT), stop, 3).clip(max=max(stop, 6) - 3)
    spanned = int(np.bitwise_or.reduce(7 << passes, initial=_LANES - 1))
    while spanned.bit_count() < min(bits, _TILE_BITS):
        spanned |= spanned + 1
    origins = np.zeros(1, np.int64)
    for bit in range(bits):
        if not spanned >> bit & 1:
            origins = np.concatenate([origins, origins + (1 << bit)])
    return _Stage(rotated, spanned & -_LANES, passes, origins)


@kernel(inline="always")
def _following(offset: int, mask: int) -> int:
    """The next number made of the bits in `mask`; 0 after the last."""
    return (offset - mask) & mask


@kernel()
def _factors(beta: float, waiting: int, bit: int) -> tuple[Any, float]:
    """The signed tangents and the cosine for one qubit, or no rotation if it is not waiting."""
    angle = beta if waiting >> bit & 1 else 0.0
    return load(_SIGNS, 0, _LANES) * math.tan(angle), math.cos(angle)


@kernel()
def _butterfly(plain: Any, exchanged: Any, tangents: Any) -> tuple[Any, Any]:
    """Rotate two vectors, the second with its real and imaginary parts exchanged."""
    return plain + tangents * exchanged, exchanged - tangents * plain


@kernel()
def _rotate_tile(
    state: Floats, origin: int, rotated: int, spanned: int, passes: Indices, beta: float
) -> None:
    if rotated & (_LANES - 1):
        _rotate_lanes(state, origin, rotated, spanned, beta)
    for bit in passes:
        _rotate_three(state, origin, rotated, spanned, bit, beta)
        rotated &= ~(7 << bit)


@kernel()
def _rotate_lanes(state: Floats, origin: int, waiting: int, spanned: int, beta: float) -> None:
    first, first_cos = _factors(beta, waiting, 1)
    second, second_cos = _factors(beta, waiting, 2)
    for position in range(origin, origin + spanned + _LANES, _LANES):
        vector = load(state, position, _LANES) * (first_cos * second_cos)
        vector = vector + first * exchange(vector, 0b011)
        store(state, position, vector + second * exchange(vector, 0b101))


@kernel()
def _rotate_three(
    state: Floats, origin: int, waiting: int, spanned: int, bit: int, beta: float
) -> None:
    """Rotate three neighbouring qubits. v101 is the vector where they read 101."""
    low, low_cos = _factors(beta, waiting, bit)
    middle, middle_cos = _factors(beta, waiting, bit + 1)
    high, high_cos = _factors(beta, waiting, bit + 2)
    scale, step, others = low_cos * middle_cos * high_cos, 1 << bit, spanned & ~(7 << bit)
    offset = 0
    while True:
        at = origin + offset
        # Each rotation joins an even and an odd string, so the odd ones stay exchanged throughout.
        v000 = load(state, at, _LANES)
        v001 = exchange(load(state, at + step, _LANES), 1)
        v010 = exchange(load(state, at + 2 * step, _LANES), 1)
        v011 = load(state, at + 3 * step, _LANES)
        v100 = exchange(load(state, at + 4 * step, _LANES), 1)
        v101 = load(state, at + 5 * step, _LANES)
        v110 = load(state, at + 6 * step, _LANES)
        v111 = exchange(load(state, at + 7 * step, _LANES), 1)
        v000, v001 = _butterfly(v000, v001, low)
        v011, v010 = _butterfly(v011, v010, low)
        v101, v100 = _butterfly(v101, v100, low)
        v110, v111 = _butterfly(v110, v111, low)
        v000, v010 = _butterfly(v000, v010, middle)
        v011, v001 = _butterfly(v011, v001, middle)
        v101, v111 = _butterfly(v101, v111, middle)
        v110, v100 = _butterfly(v110, v100, middle)
        v000, v100 = _butterfly(v000, v100, high)
        v011, v111 = _butterfly(v011, v111, high)
        v101, v001 = _butterfly(v101, v001, high)
        v110, v010 = _butterfly(v110, v010, high)
        store(state, at, v000 * scale)
        store(state, at + step, exchange(v001 * scale, 1))
        store(state, at + 2 * step, exchange(v010 * scale, 1))
        store(state, at + 3 * step, v011 * scale)
        store(state, at + 4 * step, exchange(v100 * scale, 1))
        store(state, at + 5 * step, v101 * scale)
        store(state, at + 6 * step, v110 * scale)
        store(state, at + 7 * step, exchange(v111 * scale, 1))
        offset = _following(offset, others)
        if offset == 0:
            return


@kernel()
def _slope(state: Floats, adjoint: Floats, origin: int, rotated: int, spanned: int) -> float:
    """2 Re <adjoint| -i sum X |state> over one tile and the stage's qubits."""
    signs = load(_SIGNS, 0, _LANES)
    products = signs * 0.0
    first, second = float(rotated >> 1 & 1), float(rotated >> 2 & 1)
    offset = 0
    while True:
        at = origin + offset
        vector = load(state, at, _LANES)
        neighbours = first * exchange(vector, 0b010) + second * exchange(vector, 0b100)
        remaining = rotated & -_LANES
        while remaining:
            neighbours = neighbours + load(state, at ^ (remaining & -remaining), _LANES)
            remaining &= remaining - 1
        products = products + load(adjoint, at, _LANES) * exchange(neighbours, 1)
        offset = _following(offset, spanned)
        if offset == 0:
            return 2 * float(total(signs * products))
