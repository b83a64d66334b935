"""qblaze, which holds only the amplitudes that are not zero."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from operator import itemgetter

import numpy as np
from qblaze import Simulator as Engine
from qiskit import QuantumCircuit

from qsift import seeds
from qsift.errors import InputError, LimitError, check_choice
from qsift.simulate.operations import Operation, flatten
from qsift.simulate.program import COLLAPSING, Program
from qsift.simulate.registers import bit_string
from qsift.simulate.simulator import NEGLIGIBLE, Simulator, standard_phase

MAX_AMPLITUDES = 2**22

_Gate = Callable[[Engine, tuple[int, ...], tuple[float, ...]], None]


def _all_set(qubits: tuple[int, ...]) -> list[tuple[int, bool]]:
    return [(qubit, True) for qubit in qubits]


def _phase(engine: Engine, qubits: tuple[int, ...], angles: tuple[float, ...]) -> None:
    engine.mcphase(_all_set(qubits), angles[0])


_PLAIN = {
    name: getattr(Engine, name)
    for name in ("x", "y", "z", "s", "sdg", "t", "tdg", "cx", "cz", "ccx", "swap", "cswap")
}
_OTHER: dict[str, _Gate] = {
    "mcx": lambda engine, qubits, _: engine.mcx(_all_set(qubits[:-1]), qubits[-1]),
    **dict.fromkeys(("p", "rz", "cp", "mcphase"), _phase),
}
# Only these can add amplitudes, and each at most doubles their number.
_BRANCHING = {"h": Engine.h, "rx": Engine.rx, "ry": Engine.ry, "u": Engine.u3}


class SparseSimulator(Simulator):
    """For wide circuits whose state has few kets, as the memory circuits do.

    Under noise it gives `counts` only, by drawing errors afresh for each shot.
    """

    name = "sparse"
    gates = frozenset({*_PLAIN, *_OTHER, *_BRANCHING})
    max_qubits = Engine.max_qubit_count()

    def check_width(self, qubits: int, *, exact: bool = False) -> None:
        if exact and self.noise:
            raise InputError("under noise the sparse simulator gives only shots; aer is exact")
        if qubits > self.max_qubits:
            raise LimitError(
                f"the circuit needs {qubits:,} qubits, and sparse is limited to {self.max_qubits:,}"
            )

    def stages(
        self,
        circuit: QuantumCircuit,
        *,
        only: Collection[str] | None = None,
        seed: seeds.Seed = None,
    ) -> Iterator[tuple[str, dict[str, complex]]]:
        """The label and the state at each labelled barrier, and at the `end` if gates follow.

        `only` picks labels. Where the circuit measures, this follows one run, which `seed` picks.
        """
        if self.noise:
            raise InputError("noise leaves no single state to step through")
        operations = flatten(circuit, self.gates)
        self.check_width(circuit.num_qubits)
        stops = [(index, step.label) for index, step in enumerate(operations) if step.label]
        if not stops or any(step.qubits for step in operations[stops[-1][0] :]):
            stops.append((len(operations), "end"))
        if only is not None:
            wanted = {check_choice("stage", name, dict(stops).values()) for name in only}
            stops = [(index, label) for index, label in stops if label in wanted]
        run = _Run(circuit.num_qubits, seeds.generator(seed))
        start = 0
        for stop, label in stops:
            run.apply(operations[start:stop])
            start = stop
            yield label, standard_phase(run.amplitudes())

    def _amplitudes(self, program: Program) -> dict[str, complex]:
        run = _Run(program.width, seeds.generator(0))
        run.apply(program.operations)
        return run.amplitudes()

    def _probabilities(self, program: Program) -> dict[str, float]:
        pick = itemgetter(*program.outputs)
        chances: dict[str, float] = defaultdict(float)
        for ket, amplitude in self._amplitudes(program).items():
            chances["".join(pick(ket))] += abs(amplitude) ** 2
        return chances

    def _counts(self, program: Program, shots: int, seed: int) -> dict[str, int]:
        rng = seeds.generator(seed)
        start = program.first({*COLLAPSING, "depolarize"})
        rest = program.operations[start:]
        if all(operation.name in ("measure", "barrier") for operation in rest):
            chances = self._probabilities(program.deferred())
            outcomes = sorted(chances)
            weights = np.array([chances[outcome] for outcome in outcomes])
            drawn = rng.multinomial(shots, weights / weights.sum()).tolist()
            return {outcome: count for outcome, count in zip(outcomes, drawn, strict=True) if count}
        common = _Run(program.width, rng)
        common.apply(program.operations[:start])
        return Counter(common.shot(rest, program.outputs) for _ in range(shots))


class _Run:
    """One pass through a circuit, stopped before its state can outgrow the machine."""

    def __init__(self, width: int, rng: np.random.Generator, engine: Engine | None = None) -> None:
        self.width, self.rng = width, rng
        self.engine = engine or Engine(qubit_count=max(width, 1), thread_count=1)
        self.clbits: dict[int, bool] = {}
        self.size_bound = 1

    def apply(self, operations: Iterable[Operation]) -> None:
        engine = self.engine
        for name, qubits, parameters, clbit, _ in operations:
            if gate := _PLAIN.get(name):
                gate(engine, *qubits)
            elif gate := _BRANCHING.get(name):
                gate(engine, *qubits, *parameters)
                self._grow()
            elif gate := _OTHER.get(name):
                gate(engine, qubits, parameters)
            elif name == "measure":
                self.clbits[clbit] = self._measure(qubits[0])
            elif name == "reset" and self._measure(qubits[0]):
                engine.x(qubits[0])
            elif name == "depolarize" and self.rng.random() < parameters[0]:
                self._scramble(qubits)

    def shot(self, operations: list[Operation], outputs: list[int]) -> str:
        """Finish a copy of this run, and read its classical bits."""
        copy = _Run(self.width, self.rng, self.engine.clone())
        copy.size_bound = self.size_bound
        copy.apply(operations)
        return "".join("01"[copy.clbits.get(clbit, False)] for clbit in outputs)

    def amplitudes(self) -> dict[str, complex]:
        self._count_amplitudes()
        return {
            bit_string(ket, self.width): amplitude
            for ket, amplitude in self.engine
            if abs(amplitude) ** 2 > NEGLIGIBLE
        }

    def _measure(self, qubit: int) -> bool:
        return bool(self.engine.measure(qubit, int(self.rng.bit_generator.random_raw())))

    def _scramble(self, qubits: tuple[int, ...]) -> None:
        for qubit in qubits:
            if pauli := ("", "x", "y", "z")[self.rng.integers(4)]:
                _PLAIN[pauli](self.engine, qubit)

    def _grow(self) -> None:
        # Counting costs a pass over the state, so it waits until the bound is well past the limit.
        self.size_bound = min(2 * self.size_bound, 1 << self.width)
        if self.size_bound > 2 * MAX_AMPLITUDES:
            self._count_amplitudes()

    def _count_amplitudes(self) -> None:
        self.size_bound = sum(1 for _ in self.engine)
        if self.size_bound > MAX_AMPLITUDES:
            raise LimitError(
                f"the state has grown past {MAX_AMPLITUDES:,} amplitudes, the limit of the sparse "
                "simulator. Use fewer qubits in superposition, or shots with a reused control"
            )
