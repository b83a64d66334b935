"""P(y), the distribution of the number of controls that read 1, without the closed form."""

from collections.abc import Mapping

import numpy as np
from qiskit import QuantumCircuit, QuantumRegister

from qsift.arrays import Floats
from qsift.circuits.retrieval import pqm_circuit
from qsift.circuits.storing import check_memory, check_paper_size
from qsift.errors import InputError, check_count
from qsift.pqm.memory import Memory, Pattern, check_controls
from qsift.simulate.registers import find_register
from qsift.simulate.simulator import Simulator
from qsift.simulate.sparse import SparseSimulator

MAX_BITS = (SparseSimulator.max_qubits - 3) // 2
"""The longest pattern whose paper circuit, with one control, fits the sparse simulator."""


def gate_distribution(
    memory: Memory, probe: Pattern, controls: int, *, scale: float = 1.0
) -> Floats:
    """P(y = 0..controls) from the paper's circuit on the sparse simulator, for a large memory.

    One control is simulated, and `extended_distribution` gives the rest.
    """
    check_memory(memory)
    check_controls(controls)
    check_gate_limits(len(memory), memory.bits)
    return extended_distribution(pqm_circuit(memory, probe, 1, scale=scale), controls)


def check_gate_limits(patterns: int, bits: int) -> None:
    """Refuse a memory that is too large for `gate_distribution`."""
    check_count("the number of bits in a pattern", bits, limit=MAX_BITS)
    check_paper_size(patterns, bits)


def circuit_distribution(circuit: QuantumCircuit, simulator: Simulator | None = None) -> Floats:
    """P(y) for the register `control` of a whole circuit, by default on the sparse simulator."""
    return by_ones((simulator or SparseSimulator()).probabilities(circuit, "control"))


def extended_distribution(
    circuit: QuantumCircuit, controls: int, simulator: Simulator | None = None
) -> Floats:
    """P(y = 0..controls) from a circuit with one control qubit.

    Retrieval never mixes patterns, so for each value of the other qubits further controls would
    be independent coins with the chance that this one shows. Under noise that is not so.
    """
    from scipy.stats import binom  # Not the closed form's own binomials, which this is to check.

    simulator = simulator or SparseSimulator()
    control = find_register(circuit, "control")
    if not isinstance(control, QuantumRegister) or len(control) != 1 or simulator.noise:
        raise InputError("extending by independence needs one control qubit and no noise")
    ones = np.arange(check_controls(controls) + 1)
    chances, shares = _coins(simulator.probabilities(circuit), circuit.find_bit(control[0]).index)
    total = np.zeros(len(ones))
    for chance, share in zip(chances, shares, strict=True):
        total += share * binom.pmf(ones, controls, chance)
    return total


def by_ones(outcomes: Mapping[str, float]) -> Floats:
    """Chances or counts, added up by the number of ones in the outcome."""
    ones = [outcome.count("1") for outcome in outcomes]
    width = len(next(iter(outcomes)))
    return np.bincount(ones, list(outcomes.values()), minlength=width + 1).astype(float)


def _coins(probabilities: Mapping[str, float], control: int) -> tuple[Floats, Floats]:
    """The distinct chances of a 1 given the other qubits, and how likely each is."""
    branches: dict[str, list[float]] = {}
    for ket, probability in probabilities.items():
        others = ket[:control] + ket[control + 1 :]
        branches.setdefault(others, [0.0, 0.0])[int(ket[control])] = probability
    zero, one = np.array(list(branches.values())).T
    _, group = np.unique(np.round(one / (zero + one), 12), return_inverse=True)
    shares = np.bincount(group, zero + one).astype(float)
    return np.bincount(group, one) / shares, shares
