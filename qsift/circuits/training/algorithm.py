"""Lines 3 to 15 of Algorithm 1, for one architecture.

The host knows the patterns, as in Fig. 2, so a pattern's bits decide which gates are written.
Everything that depends on a weight or on the test fold is computed by those gates.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import Qubit
from qiskit.circuit.library.data_preparation import UniformSuperpositionGate

from qsift.arrays import Bits
from qsift.circuits.retrieval import append_retrieval
from qsift.circuits.stages import end_stage
from qsift.circuits.storing import check_gates, flip
from qsift.circuits.training.network import Network
from qsift.circuits.training.units import Signal, Unit, register_width
from qsift.errors import InputError, check_count
from qsift.pqm.memory import as_bits, check_controls

MAX_STEPS = 2_000
MAX_WEIGHT_BITS = 16
TESTED = "tested (Eq. 12)"
_GATES_PER_QUBIT = 12
"""In one step: an addition and its inverse each take six gates a bit."""


def training_circuit(
    network: Network,
    patterns: ArrayLike,
    labels: ArrayLike,
    *,
    epochs: int = 10,
    weight_bits: int = 2,
    controls: int = 1,
) -> QuantumCircuit:
    """Train and test `network` from every initial weight on every fold, then retrieve all ones.

    `patterns[fold][row]` is a list of bits and `labels[fold][row]` a bit. Each weight starts with
    all signed values of `weight_bits` bits: -2, -1, 0 and 1 by default. The registers are:

    - `test_fold`: the fold that a branch is tested on, and so not trained on.
    - `bias`, `weight0`, ...: the output unit, wide enough that no sum overflows.
    - `hidden0_bias`, `hidden0_weight0`, ...: the hidden units, if any.
    - `history`: one qubit for each learning step, set where it changed the weights. A step is not
      injective, so these cannot be erased.
    - `performance`: bit j is 1 if the trained network is right on row j of its test fold (Eq. 12).
    - `control`: the outputs of retrieval, unmeasured.
    - `active`, `carry`, `activation`, `scratch`: work qubits, which end at 0.
    """
    if not isinstance(network, Network):
        raise InputError(f"network must be a circuits.Network, not {type(network).__name__}")
    rows, answers = _check_folds(patterns, labels)
    signals = network.signals(rows)
    check_controls(controls)
    check_training(answers.size, epochs, weight_bits)
    folds, size = answers.shape
    machine = _Machine(network, folds, size, epochs, weight_bits)
    circuit = machine.circuit
    check_gates((epochs + 1) * answers.size * _GATES_PER_QUBIT * len(machine.network_qubits))
    machine.superpose()
    end_stage(circuit, "start (Eq. 10)")
    epoch = machine.epoch(signals, answers)
    for number in range(epochs):
        circuit.compose(epoch, machine.qubits_for_epoch(number), inplace=True, copy=False)
        end_stage(circuit, "trained (Eq. 11)" if number == epochs - 1 else f"epoch {number + 1}")
    machine.test(signals, answers)
    end_stage(circuit, TESTED)
    append_retrieval(circuit, "1" * size, controls, register="performance", method="classical")
    return circuit


def check_training(rows: int, epochs: int, weight_bits: int) -> None:
    """Refuse settings that are not counts, or that are past the limits."""
    check_count("weight_bits", weight_bits, limit=MAX_WEIGHT_BITS)
    steps = rows * check_count("epochs", epochs)
    check_count("the number of learning steps (rows x epochs)", steps, limit=MAX_STEPS)


def _check_folds(patterns: ArrayLike, labels: ArrayLike) -> tuple[Bits, Bits]:
    rows, answers = np.asarray(patterns, dtype=object), np.asarray(labels, dtype=object)
    if rows.ndim != 3 or answers.shape != rows.shape[:2] or not rows.size:
        raise InputError(
            "patterns must have the shape (folds, rows, columns) and labels (folds, rows), with "
            f"folds of equal size, not {rows.shape} and {answers.shape}"
        )
    check_count("the number of folds", len(rows), minimum=2)
    return (
        as_bits(rows.ravel(), "patterns").reshape(rows.shape),
        as_bits(answers.ravel(), "labels").reshape(answers.shape),
    )


class _Machine:
    """The registers of one architecture, and the gates of each phase."""

    def __init__(self, network: Network, folds: int, size: int, epochs: int, bits: int) -> None:
        self.circuit = QuantumCircuit()
        self.folds, self.weight_bits = folds, bits
        self.test_fold = self._register("test_fold", (folds - 1).bit_length())
        self.active = self._register("active", 1)[0]
        self.carry = self._register("carry", 1)[0]
        width = register_width(network.fan_in, bits, epochs * size * (folds - 1))
        self.activations = self._register("activation", network.hidden)
        scratch = self._register("scratch", width if network.hidden else 0)
        self.output = self._unit("", network.fan_in, width, scratch)
        fan_in = 1 + len(network.inputs) + len(network.products)
        self.hidden = [
            self._unit(f"hidden{number}_", fan_in, register_width(fan_in, bits, 0))
            for number in range(network.hidden)
        ]
        self.network_qubits = list(self.circuit.qubits)
        self.steps = folds * size
        self.history = self._register("history", epochs * self.steps)
        self.performance = self._register("performance", size)

    def superpose(self) -> None:
        """Lines 3 and 4. H gates alone would give too many folds unless they are a power of two."""
        folds = UniformSuperpositionGate(self.folds).definition
        self.circuit.compose(folds, self.test_fold, inplace=True)
        for unit in (self.output, *self.hidden):
            unit.superpose(self.circuit, self.weight_bits)

    def epoch(self, signals: Bits, labels: Bits) -> QuantumCircuit:
        """Line 6, once through the data: a learning step wherever the test fold is another one."""
        history = [Qubit() for _ in range(self.steps)]
        circuit = QuantumCircuit(self.network_qubits, history)
        mistakes = iter(history)
        circuit.x(self.active)
        for fold in range(self.folds):
            self._flip_active(circuit, fold)
            for row, label in zip(signals[fold], labels[fold].astype(bool).tolist(), strict=True):
                mistake = next(mistakes)
                seen = self._flip_hidden(circuit, row)
                self.output.flip_on_answer(circuit, seen, not label, mistake, [self.active])
                self.output.learn(circuit, seen, label, mistake)
                self._flip_hidden(circuit, row)
            self._flip_active(circuit, fold)
        circuit.x(self.active)
        return circuit

    def qubits_for_epoch(self, number: int) -> list[Qubit]:
        """Where `epoch` acts: each pass has history qubits of its own."""
        first = number * self.steps
        return [*self.network_qubits, *self.history[first : first + self.steps]]

    def test(self, signals: Bits, labels: Bits) -> None:
        """Lines 7 to 14."""
        circuit = self.circuit
        for fold in range(self.folds):
            self._flip_active(circuit, fold)
            for row, label, right in zip(
                signals[fold], labels[fold], self.performance, strict=True
            ):
                seen = self._flip_hidden(circuit, row)
                self.output.flip_on_answer(circuit, seen, bool(label), right, [self.active])
                self._flip_hidden(circuit, row)
            self._flip_active(circuit, fold)

    def _flip_active(self, circuit: QuantumCircuit, fold: int) -> None:
        """Flip `active` in the branches that are tested on this fold."""
        zeros = (~fold >> np.arange(len(self.test_fold)) & 1).astype(np.uint8)
        flip(circuit, self.test_fold, zeros)
        circuit.mcx(list(self.test_fold), self.active)
        flip(circuit, self.test_fold, zeros)

    def _flip_hidden(self, circuit: QuantumCircuit, row: Bits) -> Sequence[Signal]:
        """Compute the hidden layer, or erase it. Returns what the output unit reads."""
        signals: list[bool] = row.astype(bool).tolist()
        for unit, activation in zip(self.hidden, self.activations, strict=True):
            unit.flip_on_answer(circuit, signals, True, activation)
        return list(self.activations) or signals

    def _unit(self, prefix: str, fan_in: int, width: int, scratch: Sequence[Qubit] = ()) -> Unit:
        bias = self._register(f"{prefix}bias", width)
        weights = [self._register(f"{prefix}weight{index}", width) for index in range(fan_in - 1)]
        return Unit(bias, weights, self.carry, list(scratch))

    def _register(self, name: str, size: int) -> QuantumRegister:
        register = QuantumRegister(size, name)
        if size:
            self.circuit.add_register(register)
        return register
