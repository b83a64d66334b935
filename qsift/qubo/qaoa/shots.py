"""Where QAOA's shots come from. Qiskit is imported only if a circuit is run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from qsift import simulate
from qsift.arrays import Bits
from qsift.errors import InputError, check_choice
from qsift.qubo.qaoa.angles import Angles
from qsift.qubo.qaoa.objective import Ansatz
from qsift.qubo.states import random_states

if TYPE_CHECKING:
    from qiskit.primitives import BaseSamplerV2
    from qiskit.transpiler import PassManager

SAMPLERS = ("aer", "engine")


@dataclass(frozen=True)
class ShotSource:
    """The engine, Aer with or without noise, or a `SamplerV2`."""

    sampler: "str | BaseSamplerV2"
    noise: "simulate.Noise | None"
    pass_manager: "PassManager | None"

    def __post_init__(self) -> None:
        if isinstance(self.sampler, type) or not hasattr(self.sampler, "run"):
            check_choice("sampler", self.sampler, SAMPLERS)
            if self.pass_manager is not None:
                raise InputError(f"pass_manager is for a SamplerV2, not for {self.sampler!r}")
        if self.noise is not None:
            if self.sampler != "aer":
                raise InputError('noise needs sampler="aer"; a SamplerV2 brings its own noise')
            simulate.AerSimulator(noise=self.noise)  # Refuses anything but a Noise.

    @property
    def name(self) -> str:
        return self.sampler if isinstance(self.sampler, str) else type(self.sampler).__name__

    def check_width(self, ansatz: Ansatz) -> None:
        """Refuse now what would be refused only after the search for angles."""
        if self.sampler == "aer":
            simulate.AerSimulator().check_width(ansatz.problem.size)

    def draw(self, ansatz: Ansatz, angles: Angles, shots: int, rng: np.random.Generator) -> Bits:
        """One measured string a row, in random order."""
        if ansatz.problem.size == 0 or (self.sampler == "engine" and len(angles.gammas) == 0):
            return random_states(ansatz.problem, shots, rng)  # Uniform shots need no state.
        if self.sampler == "engine":
            return ansatz.engine.sample(angles.gammas, angles.betas, shots, rng)
        circuit = ansatz.circuit(angles.gammas, angles.betas)
        if self.sampler == "aer":
            counts = simulate.AerSimulator(noise=self.noise).counts(circuit, shots=shots, seed=rng)
        else:
            counts = simulate.sample(
                self.sampler, circuit, shots=shots, pass_manager=self.pass_manager
            )
        return rng.permutation(simulate.shots_array(counts))
