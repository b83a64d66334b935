"""The QAOA state of one problem, as a function of the angles."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qsift import seeds
from qsift.arrays import Bits, Floats
from qsift.errors import InputError, check_choice, check_count
from qsift.qubo.problem import Qubo
from qsift.qubo.solver import MAX_SAMPLE_BITS
from qsift.simulate.qaoa.engine import QaoaEngine, check_size
from qsift.simulate.qaoa.mixers import MIXERS, check_mixer, xy_pairs

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

MIXER_CHOICES = ("auto", *MIXERS)


class Ansatz:
    """A problem with a mixer. It may be too large to simulate, since hardware needs no engine."""

    def __init__(self, problem: Qubo, *, mixer: str = "auto", n_jobs: int | None = None) -> None:
        self.problem = problem
        self.mixer = choose_mixer(mixer, problem)
        self.weight = check_mixer(self.mixer, problem.cardinality)
        self._n_jobs = n_jobs

    @cached_property
    def engine(self) -> QaoaEngine:
        """The compiled simulator. Its energies leave out the problem's offset."""
        return QaoaEngine(self.problem.matrix, self.mixer, self.weight, n_jobs=self._n_jobs)

    def circuit(self, gammas: ArrayLike, betas: ArrayLike) -> "QuantumCircuit":
        """The unmeasured gate circuit, in which qubit i is variable i."""
        from qsift.circuits.qaoa import qaoa_circuit

        return qaoa_circuit(
            self.problem.matrix, gammas, betas, mixer=self.mixer, cardinality=self.weight
        )

    def cx_count(self, depth: int) -> int:
        """The CX gates of `circuit` on fully connected qubits, without building it."""
        qubits = self.problem.size
        layer = int(np.count_nonzero(self.problem.couplings))  # Two for each coupled pair.
        if self.weight is None:
            return depth * layer
        dicke = max(0, 6 * self.weight * (qubits - self.weight) - 2 * max(0, qubits - 1))
        return dicke + depth * (layer + 2 * len(xy_pairs(self.mixer, qubits)))


class QaoaObjective(Ansatz):
    """QAOA on the compiled engine, with angles and energies in the problem's own units.

    Each layer is exp(-i gamma E), then the `mixer`:

    - "x": exp(-i beta sum X), from |+...+>. It visits every string and E is the plain energy,
      so for a problem with a cardinality pass `qubo.penalised(problem)[0]`.
    - "ring", "complete": exp(-i beta (XX + YY) / 2) on neighbours, or on all pairs, from the
      Dicke state. Only strings of the problem's cardinality occur.
    - "auto": "complete" if the problem has a cardinality, and otherwise "x".
    """

    def __init__(self, problem: Qubo, *, mixer: str = "auto", n_jobs: int | None = None) -> None:
        super().__init__(problem, mixer=mixer, n_jobs=n_jobs)
        check_size(problem.size, self.weight)

    def energy(self, gammas: ArrayLike, betas: ArrayLike) -> float:
        """<E> after one layer for each gamma and beta."""
        return self.engine.energy(gammas, betas) + self.problem.offset

    def gradient(self, gammas: ArrayLike, betas: ArrayLike) -> tuple[float, Floats, Floats]:
        """<E>, and its exact derivatives by the gammas and by the betas."""
        energy, by_gamma, by_beta = self.engine.gradient(gammas, betas)
        return energy + self.problem.offset, by_gamma, by_beta

    def sample(
        self, gammas: ArrayLike, betas: ArrayLike, *, shots: int = 1024, seed: seeds.Seed = None
    ) -> Bits:
        """One measured string a row."""
        shots = check_shots(shots, self.problem.size)
        return self.engine.sample(gammas, betas, shots, seeds.generator(seed))

    def strings(self) -> Bits:
        """The strings that can occur, one a row, in the order of `amplitudes`."""
        return self.engine.strings()

    def amplitudes(self, gammas: ArrayLike, betas: ArrayLike) -> NDArray[np.complex128]:
        """The amplitude of each of `strings`. The offset adds no global phase."""
        return self.engine.amplitudes(gammas, betas)

    def probabilities(self, gammas: ArrayLike, betas: ArrayLike) -> Floats:
        """The chance of each of `strings`."""
        return np.abs(self.amplitudes(gammas, betas)) ** 2


def choose_mixer(mixer: str, problem: Qubo) -> str:
    """The mixer that this name stands for, if the problem can have it."""
    if not isinstance(problem, Qubo):
        raise InputError(f"problem must be a qubo.Qubo, not {type(problem).__name__}")
    if check_choice("mixer", mixer, MIXER_CHOICES) == "auto":
        return "x" if problem.cardinality is None else "complete"
    check_mixer(mixer, problem.cardinality)
    return mixer


def check_shots(shots: int, qubits: int = 1) -> int:
    """Return `shots` if that many samples are within the limit."""
    return check_count("shots", shots, limit=MAX_SAMPLE_BITS // max(1, qubits))
