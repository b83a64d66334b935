"""QAOA states, energies, gradients and shots, in terms of a few kernels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qsift.arrays import Bits, Floats
from qsift.compiled import thread_count
from qsift.errors import LimitError, check_count
from qsift.simulate.qaoa._cpu import CpuKernels
from qsift.simulate.qaoa.mixers import check_angles, check_mixer, state_count

MAX_QUBITS = 32
MAX_AMPLITUDES = 1 << 26
_BYTES_PER_AMPLITUDE = 40  # The state, its adjoint and the cost.

State = TypeVar("State")


class Kernels(Protocol[State]):
    """Everything that touches a whole state, for one cost function C and one mixer."""

    def allocate(self) -> State:
        """Room for one state."""

    def reset(self, state: State) -> None:
        """Give every string the same amplitude."""

    def phase(self, state: State, gamma: float) -> None:
        """Apply exp(-i gamma C)."""

    def mix(self, state: State, beta: float) -> None:
        """Apply one layer of the mixer."""

    def unphase(self, state: State, adjoint: State, gamma: float) -> float:
        """Undo `phase` on both, and return the energy's derivative by this gamma."""

    def unmix(self, state: State, adjoint: State, beta: float) -> float:
        """Undo `mix` on both, and return the energy's derivative by this beta."""

    def expectation(self, state: State) -> float:
        """<state| C |state>."""

    def weigh(self, state: State, adjoint: State) -> None:
        """Set `adjoint` to C |state>."""

    def sample(self, state: State, levels: Floats) -> Bits:
        """One shot for each uniform random number in `levels`."""

    def amplitudes(self, state: State) -> NDArray[np.complex128]:
        """A copy of the state, in the order of `strings`."""

    def strings(self) -> Bits:
        """The bit string of each amplitude."""


def check_size(qubits: int, weight: int | None) -> None:
    """Refuse a state that is past the engine's limits."""
    check_count("the number of qubits", qubits, minimum=0, limit=MAX_QUBITS)
    amplitudes = state_count(qubits, weight)
    if amplitudes > MAX_AMPLITUDES:
        raise LimitError(
            f"{qubits} qubits need {amplitudes:,} amplitudes "
            f"({amplitudes * _BYTES_PER_AMPLITUDE / 2**30:,.0f} GiB), past the limit of "
            f"{MAX_AMPLITUDES:,}; QaoaSolver uses sub-problems above its max_qubits"
        )


class QaoaEngine:
    """Simulates QAOA on the cost x @ matrix @ x. Threads may share one engine."""

    def __init__(
        self, matrix: Floats, mixer: str, cardinality: int | None, *, n_jobs: int | None = None
    ) -> None:
        weight = check_mixer(mixer, cardinality)
        check_size(len(matrix), weight)
        self._kernels: Kernels[Any] = CpuKernels(matrix, weight, mixer, thread_count(n_jobs))
        self._spare_states: list[Any] = []

    def energy(self, gammas: ArrayLike, betas: ArrayLike) -> float:
        """The expected cost."""
        with self._evolved(*check_angles(gammas, betas)) as state:
            return self._kernels.expectation(state)

    def gradient(self, gammas: ArrayLike, betas: ArrayLike) -> tuple[float, Floats, Floats]:
        """The expected cost, and its derivatives by the gammas and by the betas.

        The adjoint method: C |state> is carried back through the layers beside the state.
        """
        gammas, betas = check_angles(gammas, betas)
        by_gamma, by_beta = np.empty((2, len(gammas)))
        with self._evolved(gammas, betas) as state, self._borrowed() as adjoint:
            energy = self._kernels.expectation(state)
            self._kernels.weigh(state, adjoint)
            for layer in reversed(range(len(gammas))):
                by_beta[layer] = self._kernels.unmix(state, adjoint, betas[layer])
                by_gamma[layer] = self._kernels.unphase(state, adjoint, gammas[layer])
        return energy, by_gamma, by_beta

    def sample(
        self, gammas: ArrayLike, betas: ArrayLike, shots: int, rng: np.random.Generator
    ) -> Bits:
        """Measure every qubit, `shots` times."""
        with self._evolved(*check_angles(gammas, betas)) as state:
            return self._kernels.sample(state, rng.random(shots))

    def amplitudes(self, gammas: ArrayLike, betas: ArrayLike) -> NDArray[np.complex128]:
        """The state, in the order of `strings`."""
        with self._evolved(*check_angles(gammas, betas)) as state:
            return self._kernels.amplitudes(state)

    def strings(self) -> Bits:
        """The bit strings that the mixer can reach, one a row."""
        return self._kernels.strings()

    @contextmanager
    def _evolved(self, gammas: Floats, betas: Floats) -> Iterator[Any]:
        with self._borrowed() as state:
            self._kernels.reset(state)
            for gamma, beta in zip(gammas, betas, strict=True):
                self._kernels.phase(state, gamma)
                self._kernels.mix(state, beta)
            yield state

    @contextmanager
    def _borrowed(self) -> Iterator[Any]:
        """States are reused, because fresh pages cost as much as a layer."""
        try:
            state = self._spare_states.pop()
        except IndexError:
            state = self._kernels.allocate()
        yield state
        self._spare_states.append(state)
