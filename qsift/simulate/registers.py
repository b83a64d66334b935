"""Find registers by name, and write outcomes in qsift's bit order: character i is bit i."""

from collections.abc import Container, Mapping, Sequence

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Qubit

from qsift.arrays import Bits
from qsift.errors import InputError, check_choice
from qsift.simulate.lowering import check_circuit


def register_names(circuit: QuantumCircuit) -> set[str]:
    """The names of the quantum and classical registers."""
    return {register.name for register in [*circuit.qregs, *circuit.cregs]}


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, with as many underscores after it as it takes to be free."""
    while name in taken:
        name += "_"
    return name


def find_register(circuit: QuantumCircuit, name: str) -> QuantumRegister | ClassicalRegister:
    """The quantum or classical register with this name."""
    check_circuit(circuit)
    registers = {register.name: register for register in [*circuit.qregs, *circuit.cregs]}
    return registers[check_choice("register", name, registers)]


def bits_to_read(circuit: QuantumCircuit, name: str | None) -> Sequence[Qubit] | ClassicalRegister:
    """The named register, or every qubit for None."""
    check_circuit(circuit)
    bits = circuit.qubits if name is None else find_register(circuit, name)
    if not len(bits):
        raise InputError("there are no qubits to read")
    return bits


def bit_string(value: int, width: int) -> str:
    """An integer's bits with the lowest first, which is the reverse of how Qiskit prints them."""
    return format(value, f"0{width}b")[::-1]


def shots_array(counts: Mapping[str, int]) -> Bits:
    """Counts as a 0/1 array with one row for each shot. Equal outcomes stand together."""
    characters = np.frombuffer("".join(counts).encode(), np.uint8).reshape(len(counts), -1)
    return np.repeat(characters - np.uint8(ord("0")), list(counts.values()), axis=0)
