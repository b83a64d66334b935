"""A simple noise model that all three simulators apply in the same way."""

from dataclasses import dataclass

from qsift.errors import InputError, check_number
from qsift.simulate.operations import Operation


@dataclass(frozen=True)
class Noise:
    """Error rates. The circuit is first lowered to `cx` and `u`, so that no gate escapes them."""

    two_qubit: float = 0.0
    """The chance that a `cx` leaves its two qubits in a completely random state."""
    one_qubit: float = 0.0
    """The same for a `u` and its qubit."""
    readout: float = 0.0
    """The chance that a qubit flips just before it is read."""

    def __post_init__(self) -> None:
        for name, highest in (("two_qubit", 1.0), ("one_qubit", 1.0), ("readout", 0.5)):
            rate = check_number(f"the {name} error rate", getattr(self, name), minimum=0)
            if rate > highest:
                raise InputError(f"the {name} error rate must be at most {highest:g}, not {rate:g}")

    def __bool__(self) -> bool:
        return bool(self.two_qubit or self.one_qubit or self.readout)

    def added_to(self, operations: list[Operation]) -> list[Operation]:
        """Lowered operations with `depolarize` after the gates and before the measurements."""
        rates = {"cx": self.two_qubit, "u": self.one_qubit}
        noisy = []
        for operation in operations:
            if operation.name == "measure" and self.readout:
                # A qubit in a random state reads wrongly half of the time.
                noisy.append(Operation("depolarize", operation.qubits, (2 * self.readout,)))
            noisy.append(operation)
            if rate := rates.get(operation.name):
                noisy.append(Operation("depolarize", operation.qubits, (rate,)))
        return noisy
