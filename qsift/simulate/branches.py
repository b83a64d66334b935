"""Run a circuit that opens a superposition and then only permutes basis states.

Such gates never mix branches. Each qubit is held as one long integer with a bit for each branch,
so a gate on a million branches is an AND and an XOR.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import takewhile
from operator import and_

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import CircuitInstruction, Qubit

from qsift.arrays import Bits, Floats
from qsift.errors import InputError, check_count
from qsift.pqm.memory import Memory
from qsift.simulate.registers import find_register, shots_array
from qsift.simulate.sparse import SparseSimulator

MAX_BRANCHES = 2**20
_FLIPS = frozenset({"x", "cx", "ccx", "mcx"})


def run_branches(circuit: QuantumCircuit, register: str, *, until: str) -> Memory:
    """What `register` holds at the barrier labelled `until`, with the chance of each value.

    Before the first barrier any gate is allowed that stays within one register; after it, only X
    with any number of controls.
    """
    read = find_register(circuit, register)
    instructions = iter(circuit.data)
    opening = takewhile(lambda instruction: instruction.name != "barrier", instructions)
    wires, chances = _open(circuit, opening)
    everywhere = (1 << len(chances)) - 1
    for instruction in instructions:
        if instruction.name in _FLIPS:
            *controls, target = instruction.qubits
            wires[target] ^= reduce(and_, map(wires.__getitem__, controls), everywhere)
        elif instruction.name != "barrier":
            raise InputError(
                f"{instruction.name} does more than flip a bit, so it can mix branches"
            )
        elif instruction.label == until:
            return Memory(np.column_stack([_unpack(wires[q], len(chances)) for q in read]), chances)
    raise InputError(f"no barrier after the first is labelled {until!r}")


def _open(
    circuit: QuantumCircuit, opening: Iterable[CircuitInstruction]
) -> tuple[dict[Qubit, int], Floats]:
    """Every combination of the registers' values: each qubit's bits, and each branch's chance."""
    parts = {register: QuantumCircuit(register) for register in circuit.qregs}
    home = {qubit: part for register, part in parts.items() for qubit in register}
    for instruction in opening:
        if len({id(home[qubit]) for qubit in instruction.qubits}) > 1:
            raise InputError(f"before the first barrier, {instruction.name} joins two registers")
        home[instruction.qubits[0]].append(instruction)
    states = {
        register: SparseSimulator().probabilities(part) for register, part in parts.items() if part
    }
    sizes = [len(state) for state in states.values()]
    check_count("the number of branches", np.prod(sizes, dtype=object), limit=MAX_BRANCHES)
    wires = dict.fromkeys(circuit.qubits, 0)
    chances = np.ones(np.prod(sizes, dtype=int))
    choices = np.indices(sizes, dtype=np.int32).reshape(len(sizes), len(chances))
    for (register, state), chosen in zip(states.items(), choices, strict=True):
        chances *= np.array(list(state.values()))[chosen]
        for qubit, values in zip(register, shots_array(dict.fromkeys(state, 1)).T, strict=True):
            wires[qubit] = _pack(values[chosen])
    return wires, chances


def _pack(bits: Bits) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def _unpack(wire: int, count: int) -> Bits:
    packed = np.frombuffer(wire.to_bytes(-(-count // 8), "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little")
