"""One sparse state in qblaze, and what each operation does to it."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from qblaze import Simulator as Engine

from qsift.errors import LimitError
from qsift.simulate.operations import Operation
from qsift.simulate.program import RANDOM
from qsift.simulate.registers import bit_string
from qsift.simulate.simulator import NEGLIGIBLE

MAX_QUBITS: int = Engine.max_qubit_count()
MAX_AMPLITUDES = 2**22

_Gate = Callable[[Engine, tuple[int, ...], tuple[float, ...]], None]


def _all_set(qubits: tuple[int, ...]) -> list[tuple[int, bool]]:
    return [(qubit, True) for qubit in qubits]


def _phase(engine: Engine, qubits: tuple[int, ...], angles: tuple[float, ...]) -> None:
    engine.mcphase(_all_set(qubits), angles[0])


def _ry(engine: Engine, qubit: int, angle: float) -> None:
    """Near a multiple of pi, turn in two steps.

    qblaze drops rounding error only where large terms cancel. Otherwise it stays as kets of size
    1e-16, which every later rotation doubles.
    """
    if 0 < abs(math.remainder(angle, math.pi)) < 0.25:
        engine.ry(qubit, angle - 1)
        engine.flush()
        angle = 1
    engine.ry(qubit, angle)
    engine.flush()


def _controlled_ry(engine: Engine, control: int, target: int, angle: float) -> None:
    for half in (angle / 2, -angle / 2):
        engine.ry(target, half)
        engine.cx(control, target)


_PLAIN = {
    name: getattr(Engine, name)
    for name in ("x", "y", "z", "s", "sdg", "t", "tdg", "cx", "cz", "ccx", "swap", "cswap")
}
_OTHER: dict[str, _Gate] = {
    "mcx": lambda engine, qubits, _: engine.mcx(_all_set(qubits[:-1]), qubits[-1]),
    **dict.fromkeys(("p", "rz", "cp", "mcphase"), _phase),
}
# Only these can add amplitudes, and each at most doubles their number.
_BRANCHING = {
    "h": Engine.h,
    "rx": Engine.rx,
    "ry": _ry,
    "u": Engine.u3,
    "cry": _controlled_ry,
}
GATES = frozenset({*_PLAIN, *_OTHER, *_BRANCHING})


class SparseState:
    """Starts at all zeros, and stops with an error before it can outgrow the machine."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        self._width, self._rng = width, rng
        self._engine = Engine(qubit_count=max(width, 1), thread_count=1)
        self._clbits: dict[int, int] = {}
        self._size_bound = 1

    def apply(self, operations: Sequence[Operation]) -> None:
        """Follow one run through the operations."""
        for _ in self.run(operations, 1):
            pass

    def run(
        self, operations: Sequence[Operation], shots: int, start: int = 0
    ) -> Iterator[tuple[dict[int, int], int]]:
        """The classical bits that runs end with, and how many of the shots end so.

        Shots share one state until chance parts them. The largest group keeps this one, so that
        no more than log2(shots) copies are ever alive.
        """
        engine = self._engine
        for index in range(start, len(operations)):
            name, qubits, parameters, _, _ = operation = operations[index]
            if gate := _PLAIN.get(name):
                gate(engine, *qubits)
            elif gate := _BRANCHING.get(name):
                gate(engine, *qubits, *parameters)
                self._grow()
            elif gate := _OTHER.get(name):
                gate(engine, qubits, parameters)
            elif name in RANDOM:
                *smaller, (shots, outcome) = sorted(self._draw(operation, shots))
                for count, other in smaller:
                    branch = self._copy()
                    branch._settle(operation, other)
                    yield from branch.run(operations, count, index + 1)
                self._settle(operation, outcome)
        yield self._clbits, shots

    def amplitudes(self) -> dict[str, complex]:
        """The state by ket, up to a global phase."""
        self._count_amplitudes()
        return {
            bit_string(ket, self._width): amplitude
            for ket, amplitude in self._engine
            if abs(amplitude) ** 2 > NEGLIGIBLE
        }

    def _draw(self, operation: Operation, shots: int) -> list[tuple[int, int]]:
        """How many shots get each outcome: a bit, or an error with a Pauli in each base-4 digit."""
        if operation.name != "depolarize":
            zero, one = self._engine.qubit_probs(operation.qubits[0])
            ones = self._rng.binomial(shots, one / (zero + one))
            counts = [shots - ones, ones]
        elif hit := self._rng.binomial(shots, operation.parameters[0]):
            paulis = 4 ** len(operation.qubits)
            counts = self._rng.multinomial(hit, [1 / paulis] * paulis).tolist()
            counts[0] += shots - hit
        else:
            counts = [shots]
        return [(count, outcome) for outcome, count in enumerate(counts) if count]

    def _settle(self, operation: Operation, outcome: int) -> None:
        if operation.name == "depolarize":
            for place, qubit in enumerate(operation.qubits):
                if pauli := outcome >> 2 * place & 3:
                    _PLAIN["xyz"[pauli - 1]](self._engine, qubit)
            return
        # qblaze takes the random number that decides, and its two extremes force 0 and 1.
        self._engine.measure(operation.qubits[0], outcome * (2**64 - 1))
        if operation.name == "measure":
            self._clbits[operation.clbit] = outcome
        elif outcome:
            self._engine.x(operation.qubits[0])

    def _copy(self) -> "SparseState":
        twin = copy.copy(self)
        twin._engine, twin._clbits = self._engine.clone(), self._clbits.copy()
        return twin

    def _grow(self) -> None:
        # Counting costs a pass over the state, so it waits until the bound is well past the limit.
        self._size_bound = min(2 * self._size_bound, 1 << self._width)
        if self._size_bound > 2 * MAX_AMPLITUDES:
            self._count_amplitudes()

    def _count_amplitudes(self) -> None:
        self._size_bound = sum(1 for _ in self._engine)
        if self._size_bound > MAX_AMPLITUDES:
            raise LimitError(
                f"the state has grown past {MAX_AMPLITUDES:,} amplitudes, the limit of the sparse "
                "simulator. Use fewer qubits in superposition, or shots with a reused control"
            )
