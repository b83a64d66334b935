"""What a simulator is asked to run."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import compress, count
from operator import attrgetter

from qiskit import ClassicalRegister, QuantumCircuit

from qsift.simulate.lowering import lower
from qsift.simulate.noise import Noise
from qsift.simulate.operations import Operation, flatten
from qsift.simulate.registers import bits_to_read

COLLAPSING = frozenset({"measure", "reset"})
RANDOM = COLLAPSING | {"depolarize"}


@dataclass(frozen=True)
class Program:
    """Operations on `width` qubits that start at 0."""

    width: int
    operations: list[Operation]
    outputs: list[int]
    """The classical bits to report; after `deferred`, the qubits that hold their values."""

    @classmethod
    def reading(
        cls, circuit: QuantumCircuit, register: str | None, gates: Container[str], noise: Noise
    ) -> "Program":
        """Run `circuit` in the given gates, under `noise`, and measure `register`."""
        bits = bits_to_read(circuit, register)
        positions = outputs = [circuit.find_bit(bit).index for bit in bits]
        operations = flatten(lower(circuit) if noise else circuit, gates)
        if not isinstance(bits, ClassicalRegister):
            outputs = [circuit.num_clbits + place for place in range(len(bits))]
            pairs = zip(positions, outputs, strict=True)
            operations += [Operation("measure", (qubit,), clbit=clbit) for qubit, clbit in pairs]
        return cls(circuit.num_qubits, noise.added_to(operations) if noise else operations, outputs)

    def first(self, names: Container[str]) -> int:
        """The position of the first operation with one of these names, or the length if none."""
        matches = map(names.__contains__, map(attrgetter("name"), self.operations))
        return next(compress(count(), matches), len(self.operations))

    def measures_only_at_end(self) -> bool:
        """Whether every shot is drawn from one and the same state."""
        rest = self.operations[self.first(RANDOM) :]
        return all(operation.name in ("measure", "barrier") for operation in rest)

    def deferred(self) -> "Program":
        """The same outcomes with no measurement or reset, so that one run gives them all exactly.

        A measured qubit is left alone from then on, and a fresh one carries on in its place.
        """
        start = self.first(COLLAPSING)
        operations = self.operations[:start]
        wires = list(range(self.width))
        width = self.width
        holders: dict[int, int] = {}  # For each classical bit, the wire that holds its value.
        frozen: set[int] = set()
        for operation in self.operations[start:]:
            for qubit in operation.qubits:
                if operation.name == "reset" or wires[qubit] in frozen:
                    if operation.name != "reset":
                        operations.append(Operation("cx", (wires[qubit], width)))
                    wires[qubit], width = width, width + 1
            placed = tuple(wires[qubit] for qubit in operation.qubits)
            if operation.name == "measure":
                holders[operation.clbit] = placed[0]
                frozen.add(placed[0])
            elif operation.name != "reset":
                operations.append(operation._replace(qubits=placed))
        for clbit in self.outputs:
            if clbit not in holders:  # Never written, so it reads 0, as a fresh wire does.
                holders[clbit], width = width, width + 1
        return Program(width, operations, [holders[clbit] for clbit in self.outputs])
