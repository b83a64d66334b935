"""The interface that the simulators share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar, TypeVar

import numpy as np
from qiskit import QuantumCircuit

from qsift import seeds
from qsift.errors import InputError, LimitError, check_count
from qsift.simulate.lowering import check_circuit
from qsift.simulate.noise import Noise
from qsift.simulate.operations import flatten
from qsift.simulate.program import COLLAPSING, Program
from qsift.simulate.registers import bit_string

MAX_SHOTS = 10_000_000
NEGLIGIBLE = 1e-18
"""Outcomes less likely than this are rounding error, and are left out."""

Value = TypeVar("Value")


class Simulator(ABC):
    """Runs a Qiskit circuit from all zeros. In every outcome, character i is bit i of the register.

    `register` names a quantum register, which is read at the end, or a classical one, which the
    circuit's own measurements fill. None reads every qubit.
    """

    name: ClassVar[str]
    gates: ClassVar[Collection[str]]
    """The gates that it runs directly; others are replaced by their definitions."""
    max_qubits: ClassVar[int]

    def __init__(self, *, noise: Noise | None = None) -> None:
        if not isinstance(noise, Noise | None):
            raise InputError(f"noise must be a simulate.Noise, not {type(noise).__name__}")
        self.noise = noise or Noise()

    def probabilities(
        self, circuit: QuantumCircuit, register: str | None = None
    ) -> dict[str, float]:
        """The exact chance of each outcome that can occur.

        Each reset, and each measurement whose qubit is used again, costs one more qubit.
        """
        program = self._program(circuit, register).deferred()
        self.check_width(program.width, exact=True)
        return _in_order(self._probabilities(program))

    def amplitudes(self, circuit: QuantumCircuit) -> dict[str, complex]:
        """The final state over all qubits, with the global phase that makes its first ket real."""
        check_circuit(circuit)
        self.check_width(circuit.num_qubits)
        program = Program(circuit.num_qubits, flatten(circuit, self.gates), [])
        if self.noise or program.first(COLLAPSING) < len(program.operations):
            raise InputError(
                "noise, measurements and resets leave no single state: ask for probabilities"
            )
        return standard_phase(self._amplitudes(program))

    def counts(
        self,
        circuit: QuantumCircuit,
        register: str | None = None,
        *,
        shots: int = 1024,
        seed: seeds.Seed = None,
    ) -> dict[str, int]:
        """How often each outcome occurs in `shots` runs."""
        shots = check_count("shots", shots, limit=MAX_SHOTS)
        # Hashed first: given seed s + 1, Aer replays seed s shifted by one shot.
        return _in_order(self._counts(self._program(circuit, register), shots, seeds.integer(seed)))

    def check_width(self, qubits: int, *, exact: bool = False) -> None:
        """Refuse a circuit that is too wide. Exact results under noise need a density matrix."""
        mixed = exact and bool(self.noise)
        limit = self.max_qubits // 2 if mixed else self.max_qubits
        if qubits > limit:
            raise LimitError(
                f"the circuit needs {qubits:,} qubits, so its "
                f"{'density matrix' if mixed else 'state'} would take "
                f"{_memory_size(2 * qubits if mixed else qubits)} of memory, and {self.name} is "
                f"limited to {limit} qubits. The sparse simulator keeps only the amplitudes that "
                f"are not zero{'; under noise it gives shots' if mixed else ''}"
            )

    def _program(self, circuit: QuantumCircuit, register: str | None) -> Program:
        check_circuit(circuit)
        self.check_width(circuit.num_qubits)
        return Program.reading(circuit, register, self.gates, self.noise)

    @abstractmethod
    def _probabilities(self, program: Program) -> Mapping[str, float]:
        """The outcomes of a deferred program's output qubits."""

    @abstractmethod
    def _amplitudes(self, program: Program) -> Mapping[str, complex]:
        """The final state of a program of gates alone."""

    @abstractmethod
    def _counts(self, program: Program, shots: int, seed: int) -> Mapping[str, int]:
        """The outcomes of a program's output bits."""


def standard_phase(amplitudes: Mapping[str, complex]) -> dict[str, complex]:
    """The state in order of its kets, turned so that the first is real and positive.

    The sparse simulator does not keep the global phase, so no simulator reports it.
    """
    ordered = _in_order(amplitudes)
    reference = next(value for value in ordered.values() if abs(value) > 1e-5)  # Not mere rounding.
    turn = abs(reference) / reference
    return {ket: value * turn for ket, value in ordered.items()}


def nonzero_entries(vector: np.ndarray, smallest: float) -> dict[str, Value]:
    """The entries of a dense vector by outcome, where bit i of an index is qubit i."""
    width = vector.size.bit_length() - 1
    kept = np.flatnonzero(np.abs(vector) > smallest)
    outcomes = (bit_string(index, width) for index in kept.tolist())
    return dict(zip(outcomes, vector[kept].tolist(), strict=True))


def _in_order(outcomes: Mapping[str, Value]) -> dict[str, Value]:
    return {outcome: outcomes[outcome] for outcome in sorted(outcomes)}


def _memory_size(qubits: int) -> str:
    """The size of 2**qubits complex numbers of 16 bytes."""
    return f"{2.0 ** (qubits - 26):.3g} GiB" if qubits < 1000 else f"2^{qubits - 26} GiB"
