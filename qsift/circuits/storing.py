"""Circuits that prepare the memory state (Eq. 2)."""

import numpy as np
from qiskit import QuantumCircuit, QuantumRegister

from qsift.arrays import Bits
from qsift.circuits.gates import cs_gate
from qsift.circuits.stages import end_stage
from qsift.errors import InputError, check_choice, check_count
from qsift.pqm.memory import Memory

STORAGE_METHODS = ("paper", "compact")
MAX_GATES = 10_000_000
STORED = "memory (Eq. 2)"


def storage(memory: Memory, *, method: str = "paper") -> QuantumCircuit:
    """A circuit that leaves sum_j sqrt(probabilities[j]) |patterns[j]> in the register `memory`.

    `paper` is the paper's circuit on 2k + 2 qubits. Its other registers, `pattern` and `utility`,
    end at 0. `compact` needs no other qubits and far fewer CX, but takes a search to build.
    """
    check_memory(memory)
    if check_choice("storage method", method, STORAGE_METHODS) == "paper":
        return _paper_storage(memory)
    from qsift.circuits.compact import compact_storage  # Loads numba.

    circuit = compact_storage(memory)
    end_stage(circuit, STORED)
    return circuit


def check_memory(memory: object) -> None:
    """Refuse anything but a `Memory`."""
    if not isinstance(memory, Memory):
        raise InputError(f"memory must be a pqm.Memory(patterns), not {type(memory).__name__}")


def check_gates(count: int) -> None:
    """Refuse to build a circuit of about this many gates if that is past the limit."""
    check_count("the number of gates in the circuit", count, limit=MAX_GATES)


def check_paper_size(patterns: int, bits: int) -> None:
    """Refuse a memory whose paper circuit would have too many gates."""
    check_gates(patterns * (7 * bits + 7))


def flip(circuit: QuantumCircuit, register: QuantumRegister, bits: Bits) -> None:
    """X on each qubit whose bit is 1."""
    if bits.any():
        circuit.x(register[np.flatnonzero(bits).tolist()])


def _paper_storage(memory: Memory) -> QuantumCircuit:
    """Section 2.1: each pattern splits its share off the branch in which utility[1] is 1."""
    check_paper_size(len(memory), memory.bits)
    pattern, utility = QuantumRegister(memory.bits, "pattern"), QuantumRegister(2, "utility")
    circuit = QuantumCircuit(pattern, utility, QuantumRegister(memory.bits, "memory"))
    mark = _marking(circuit)
    unmark = mark.reverse_ops()
    # Summed from the end, so that the last pattern takes exactly all that is left.
    weight_left = np.cumsum(memory.probabilities[::-1])[::-1]
    splits = weight_left / np.maximum(memory.probabilities, np.finfo(float).tiny)
    circuit.x(utility[1])
    loaded = np.zeros(memory.bits, np.uint8)
    for number, (bits, split) in enumerate(zip(memory.patterns, splits, strict=True), start=1):
        flip(circuit, pattern, bits ^ loaded)
        loaded = bits
        end_stage(circuit, "load 1 (Eq. 4)" if number == 1 else f"load {number}")
        circuit.compose(mark, inplace=True, copy=False)
        end_stage(circuit, f"mark {number}")
        circuit.append(cs_gate(max(split, 1.0)), utility, copy=False)
        end_stage(circuit, f"split {number}")
        circuit.compose(unmark, inplace=True, copy=False)
        end_stage(circuit, f"store {number}")
    flip(circuit, pattern, loaded)
    end_stage(circuit, STORED)
    return circuit


def _marking(circuit: QuantumCircuit) -> QuantumCircuit:
    """Copy the pattern into the open branch, and set utility[0] wherever the memory equals it."""
    pattern, utility, memory = circuit.qregs
    mark = circuit.copy_empty_like()
    mark.ccx(pattern, [utility[1]] * len(memory), memory)
    mark.cx(pattern, memory)
    mark.x(memory)
    mark.mcx(list(memory), utility[0])
    return mark
