"""The error rate at which a memory can no longer tell a near probe from a far one."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from qiskit import QuantumCircuit

from qsift.circuits.retrieval import pqm_circuit
from qsift.circuits.storing import check_memory
from qsift.crosscheck.from_gates import circuit_distribution
from qsift.errors import InputError, LimitError, check_count
from qsift.pqm.formula import expected_ones
from qsift.pqm.memory import Memory, Pattern
from qsift.simulate.choice import simulator_named
from qsift.simulate.lowering import lower
from qsift.simulate.noise import Noise

CONFIDENCE = 0.95
SEPARATION = NormalDist().inv_cdf(CONFIDENCE)
"""The standard errors between the two means that give that confidence."""
MAX_QUBITS = 11
_GROWTH = 2
_REFINEMENTS = 2


class NoisePoint(NamedTuple):
    """The two probes at one error rate."""

    rate: float
    near: float
    """The mean number of controls that read 1, for the near probe."""
    far: float
    separation: float
    """The difference between the two means, in standard errors of what the shots would show."""

    @property
    def confidence(self) -> float:
        """The chance that the far probe's shots have the larger mean, taking means as normal."""
        return NormalDist().cdf(self.separation)


@dataclass(frozen=True)
class NoiseThreshold:
    """Where the confidence in telling two probes apart falls below 95%."""

    rate: float
    """0 if the shots are too few even without noise, and 1 if no rate is too high."""
    points: tuple[NoisePoint, ...]
    """Every rate that was simulated, in rising order from 0."""
    shots: int
    cx: int
    """The CX gates in each probe's circuit."""

    def __str__(self) -> str:
        if self.rate == 0:
            return f"Even without noise, {self.shots:,} shots each do not tell the probes apart."
        if self.rate == 1:
            return f"At every error rate, {self.shots:,} shots each tell the probes apart."
        return (
            f"With {self.shots:,} shots each, the probes are told apart with {CONFIDENCE:.0%} "
            f"confidence up to an error rate of {self.rate:.2g}, on a circuit of {self.cx:,} CX."
        )


def noise_threshold(
    memory: Memory,
    near: Pattern,
    far: Pattern,
    controls: int,
    *,
    shots: int = 1000,
    storage: str = "compact",
    retrieval: str = "chain",
    scale: float = 1.0,
    noise: Callable[[float], Noise] = Noise,
    progress: Callable[[int, int], None] | None = None,
) -> NoiseThreshold:
    """Raise the error rate until `shots` shots of each probe no longer say which is nearer.

    The distributions are exact, from Aer's density matrix. The default circuit is the cheapest,
    as one would run it on hardware. `noise` turns a rate into a model: by default only CX fails.
    """
    check_memory(memory)
    shots = check_count("shots", shots)
    ideal = [expected_ones(memory, probe, controls, scale=scale) for probe in (near, far)]
    if ideal[1] - ideal[0] < 1e-12:
        raise InputError(
            f"the far probe must be farther than the near one, but Eq. 8 expects {ideal[1]:.4g} "
            f"ones for it and {ideal[0]:.4g} for the near one"
        )

    def build(stored: Memory, probe: Pattern) -> QuantumCircuit:
        return pqm_circuit(
            stored, probe, controls, storage=storage, retrieval=retrieval, scale=scale
        )

    # One pattern gives the width, so that a refusal need not wait for the whole circuit.
    _check_width(build(Memory(memory.patterns[:1]), near).num_qubits)
    pair = [lower(build(memory, probe)) for probe in (near, far)]
    cx = pair[0].count_ops().get("cx", 0)
    points = _scan(lambda rate: _point(pair, rate, noise(rate), shots), 0.4 / max(cx, 1), progress)
    return NoiseThreshold(_crossing(points), tuple(points), shots, cx)


def _check_width(qubits: int) -> None:
    if qubits > MAX_QUBITS:
        raise LimitError(
            f"the circuit needs {qubits:,} qubits, and a noise threshold is limited to "
            f"{MAX_QUBITS}. Compact storage with chain retrieval needs bits + controls"
        )


def _point(pair: list[QuantumCircuit], rate: float, noise: Noise, shots: int) -> NoisePoint:
    simulator = simulator_named("aer", noise=noise)
    chances = np.array([circuit_distribution(circuit, simulator) for circuit in pair])
    ones = np.arange(chances.shape[1])
    near, far = means = chances @ ones
    variance = float(np.sum(chances * (ones - means[:, None]) ** 2))
    error = max(math.sqrt(variance / shots), 1e-12)
    return NoisePoint(rate, float(near), float(far), float(far - near) / error)


def _scan(
    measure: Callable[[float], NoisePoint],
    first_rate: float,
    progress: Callable[[int, int], None] | None,
) -> list[NoisePoint]:
    """Raise the rate until the probes look alike, then close in on the threshold."""
    rising = [0.0, first_rate]
    while rising[-1] < 1:
        rising.append(min(_GROWTH * rising[-1], 1.0))
    points: list[NoisePoint] = []

    def add(rate: float) -> None:
        bisect.insort(points, measure(rate))
        if progress:
            progress(len(points), len(rising) + _REFINEMENTS)

    for rate in rising:
        add(rate)
        if len(points) > 2 and points[-1].separation < SEPARATION:
            break
    for _ in range(_REFINEMENTS):
        if 0 < (estimate := _crossing(points)) < 1:
            add(estimate)
    return points


def _crossing(points: list[NoisePoint]) -> float:
    """Where the separation first falls below what is needed."""
    if points[0].separation < SEPARATION:
        return 0.0
    for before, after in pairwise(points):
        if after.separation < SEPARATION:
            # The separation falls about exponentially; asinh is a logarithm that can pass zero.
            high, needed, low = np.arcsinh([before.separation, SEPARATION, after.separation])
            return float(np.interp(needed, [low, high], [after.rate, before.rate]))
    return 1.0
