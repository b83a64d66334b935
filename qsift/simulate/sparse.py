"""The sparse simulator, which holds only the amplitudes that are not zero."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from operator import itemgetter

import numpy as np
from qiskit import QuantumCircuit

from qsift import seeds
from qsift.errors import InputError, LimitError, check_choice
from qsift.simulate.operations import flatten
from qsift.simulate.program import Program
from qsift.simulate.simulator import Simulator, standard_phase
from qsift.simulate.sparse_state import GATES, MAX_QUBITS, SparseState


class SparseSimulator(Simulator):
    """For wide circuits whose state has few kets, as the memory circuits do.

    Under noise it gives `counts` only, with errors drawn for each shot.
    """

    name = "sparse"
    gates = GATES
    max_qubits = MAX_QUBITS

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
        state = SparseState(circuit.num_qubits, seeds.generator(seed))
        start = 0
        for stop, label in stops:
            state.apply(operations[start:stop])
            start = stop
            yield label, standard_phase(state.amplitudes())

    def _amplitudes(self, program: Program) -> dict[str, complex]:
        state = SparseState(program.width, seeds.generator(0))
        state.apply(program.operations)
        return state.amplitudes()

    def _probabilities(self, program: Program) -> dict[str, float]:
        pick = itemgetter(*program.outputs)
        chances: dict[str, float] = defaultdict(float)
        for ket, amplitude in self._amplitudes(program).items():
            chances["".join(pick(ket))] += abs(amplitude) ** 2
        return chances

    def _counts(self, program: Program, shots: int, seed: int) -> dict[str, int]:
        rng = seeds.generator(seed)
        if program.measures_only_at_end():
            chances = self._probabilities(program.deferred())
            outcomes = sorted(chances)
            weights = np.array([chances[outcome] for outcome in outcomes])
            drawn = rng.multinomial(shots, weights / weights.sum()).tolist()
            return {outcome: count for outcome, count in zip(outcomes, drawn, strict=True) if count}
        counts: Counter[str] = Counter()
        for clbits, count in SparseState(program.width, rng).run(program.operations, shots):
            counts["".join(["01"[clbits.get(clbit, 0)] for clbit in program.outputs])] += count
        return counts
