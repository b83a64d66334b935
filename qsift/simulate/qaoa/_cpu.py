"""The engine's kernels on the CPU."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from qsift.arrays import Bits, Floats
from qsift.simulate.qaoa import _diagonal
from qsift.simulate.qaoa._basis import Basis
from qsift.simulate.qaoa._pieces import in_pieces
from qsift.simulate.qaoa._x_mixer import XMixer
from qsift.simulate.qaoa._xy_mixer import XyMixer
from qsift.simulate.qaoa.mixers import xy_pairs

Result = TypeVar("Result")

_CACHE_LINE = 64


@lru_cache(maxsize=8)
def _tables(qubits: int, weight: int | None, mixer: str) -> tuple[Basis, XMixer | XyMixer]:
    """What does not depend on the costs. A strategy asks for the same in every generation."""
    basis = Basis(qubits, weight)
    return basis, XMixer(qubits) if mixer == "x" else XyMixer(basis, xy_pairs(mixer, qubits))


class CpuKernels:
    """A state is a float view of complex amplitudes. The X mixer may pad it with zeros."""

    def __init__(self, matrix: Floats, weight: int | None, mixer: str, threads: int) -> None:
        self._basis, self._mixer = _tables(len(matrix), weight, mixer)
        self._costs = self._basis.costs(matrix)
        self._threads = threads

    def allocate(self) -> Floats:
        length = 2 * self._mixer.amplitudes
        buffer = np.zeros(length + _CACHE_LINE // 8)
        start = -buffer.ctypes.data % _CACHE_LINE // 8
        return buffer[start : start + length]

    def reset(self, state: Floats) -> None:
        amplitude = len(self._costs) ** -0.5
        self._sweep(lambda part, _: part.view(complex).fill(amplitude), [state])

    def phase(self, state: Floats, gamma: float) -> None:
        self._sweep(_diagonal.phase, [state], gamma)

    def mix(self, state: Floats, beta: float) -> None:
        self._mixer.apply(state, beta, self._threads)

    def unmix(self, state: Floats, adjoint: Floats, beta: float) -> float:
        return self._mixer.undo(state, adjoint, beta, self._threads)

    def unphase(self, state: Floats, adjoint: Floats, gamma: float) -> float:
        return sum(self._sweep(_diagonal.unphase, [state, adjoint], gamma))

    def expectation(self, state: Floats) -> float:
        return sum(self._sweep(_diagonal.expectation, [state]))

    def weigh(self, state: Floats, adjoint: Floats) -> None:
        self._sweep(_diagonal.weigh, [state, adjoint])

    def sample(self, state: Floats, levels: Floats) -> Bits:
        order = np.argsort(levels)
        positions = np.empty(len(levels), np.int64)
        positions[order] = _diagonal.locate(state, levels[order])
        return self._basis.bits(positions)

    def amplitudes(self, state: Floats) -> NDArray[np.complex128]:
        return state.view(complex)[: len(self._costs)].copy()

    def strings(self) -> Bits:
        return self._basis.bits(np.arange(len(self._costs)))

    def _sweep(
        self, kernel: Callable[..., Result], states: list[Floats], *arguments: Any
    ) -> list[Result]:
        def run(start: int, stop: int) -> Result:
            parts = [state[2 * start : 2 * stop] for state in states]
            return kernel(*parts, self._costs[start:stop], *arguments)

        return in_pieces(run, len(self._costs), len(self._costs), self._threads)
