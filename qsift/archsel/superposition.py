"""Algorithm 1 whole, in gates: one circuit for each architecture, simulated exactly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from qiskit import QuantumCircuit
from sklearn.model_selection import StratifiedKFold

from qsift.archsel.folds import encode_labels, make_folds
from qsift.arrays import Bits, Indices
from qsift.circuits.training import Network, training_circuit
from qsift.circuits.training.algorithm import TESTED, check_training
from qsift.crosscheck.from_gates import gate_distribution
from qsift.errors import InputError, LimitError, check_count
from qsift.pqm.memory import Memory, as_bits
from qsift.simulate.branches import MAX_BRANCHES, run_branches

MAX_ARCHITECTURES = 100
MAX_FOLD_ROWS = 128
TIE = 1e-9
"""Chances of a 1 this close differ only by rounding."""


@dataclass(frozen=True, eq=False)
class CircuitChoice:
    """What `select_in_superposition` found. Lists and the table follow `architectures`."""

    best: str | Network
    """The element of `architectures` with the fewest parameters among those of lowest E(X)."""
    table: pd.DataFrame = field(repr=False)
    """`architecture`, `parameters`, `accuracy`, `expected_ones`, `branches`, `qubits`, `gates`
    and `chosen`."""
    circuits: tuple[QuantumCircuit, ...] = field(repr=False)
    """Unmeasured; `circuits.training_circuit` names the registers."""
    memories: tuple[Memory, ...] = field(repr=False)
    """The performance register of each circuit (Eq. 12), as a memory."""
    folds: Indices = field(repr=False)
    """The row numbers in each fold."""
    notes: tuple[str, ...]
    """What to know before trusting the choice, as sentences."""

    @property
    def circuit(self) -> QuantumCircuit:
        """The circuit of `best`."""
        return self.circuits[int(np.argmax(self.table["chosen"]))]


def select_in_superposition(
    X: Any,
    y: Any,
    architectures: Iterable[str | Network] = ("perceptron", "product"),
    *,
    cv: int = 2,
    epochs: int = 10,
    weight_bits: int = 2,
    controls: int = 1,
    progress: Callable[[int, int], object] | None = None,
) -> CircuitChoice:
    """Choose among small networks by simulating their training in superposition.

    `X` holds 0 and 1, and `y` two classes. An architecture is a `circuits.Network` or a name:
    `perceptron`, `product` or `hidden1`, `hidden2`, ... The `cv` folds are stratified, in the order
    of the rows, and cut to one size. Nothing is random.

    Training and testing are simulated gate by gate on all branches. Retrieval is then simulated
    on the performance register with one control: E(X) is `controls` times its chance of a 1.
    """
    rows, labels = _check_data(X, y)
    given, networks = _check_architectures(architectures, rows.shape[1])
    folds = _equal_folds(rows, labels, cv)
    check_training(folds.size, epochs, weight_bits)
    branches = [_count_branches(network, len(folds), weight_bits) for network in networks]
    settings = {"epochs": epochs, "weight_bits": weight_bits, "controls": controls}
    circuits = [training_circuit(each, rows[folds], labels[folds], **settings) for each in networks]
    memories = []
    for circuit in circuits:
        memories.append(run_branches(circuit, "performance", until=TESTED))
        if progress:
            progress(len(memories), len(circuits))
    chances = np.array([_chance_of_one(memory) for memory in memories])
    tied = np.flatnonzero(chances <= chances.min() + TIE).tolist()
    best = min(tied, key=lambda index: networks[index].parameters)
    table = pd.DataFrame(
        {
            "architecture": [str(architecture) for architecture in given],
            "parameters": [network.parameters for network in networks],
            "accuracy": [m.probabilities @ m.patterns.mean(axis=1) for m in memories],
            "expected_ones": controls * chances,
            "branches": branches,
            "qubits": [circuit.num_qubits for circuit in circuits],
            "gates": [circuit.size() for circuit in circuits],
            "chosen": np.arange(len(networks)) == best,
        }
    )
    notes = _notes(rows, folds)
    return CircuitChoice(given[best], table, tuple(circuits), tuple(memories), folds, notes)


def _chance_of_one(performance: Memory) -> float:
    """Line 15. A probe of all ones ignores bit order, so sorting leaves few patterns to store."""
    memory = Memory(np.sort(performance.patterns), performance.weights)
    return float(gate_distribution(memory, "1" * memory.bits, 1)[1])


def _check_data(X: Any, y: Any) -> tuple[Bits, Bits]:
    frame = pd.DataFrame(X) if np.asarray(X, dtype=object).ndim == 2 else pd.DataFrame()
    if frame.empty:
        raise InputError("X must be a table of 0 and 1, with a row for each pattern")
    columns = [
        as_bits(column.to_numpy(dtype=object, na_value=np.nan), f"column {name!r} of X")
        for name, column in frame.items()
    ]
    classes, labels = encode_labels(y, len(frame))
    if len(classes) > 2:
        raise InputError(f"the circuits have one output unit, so two classes; y has {len(classes)}")
    return np.column_stack(columns), labels.astype(np.uint8)


def _check_architectures(
    architectures: Iterable[str | Network], columns: int
) -> tuple[list[str | Network], list[Network]]:
    if isinstance(architectures, str) or not isinstance(architectures, Iterable):
        raise InputError(f"architectures must be a list, such as [{architectures!r}]")
    given = list(architectures)
    check_count("the number of architectures", len(given), limit=MAX_ARCHITECTURES)
    return given, [
        each if isinstance(each, Network) else Network.named(each, columns) for each in given
    ]


def _equal_folds(rows: Bits, labels: Bits, cv: int) -> Indices:
    """Line 1. The performance register has one length, so longer folds lose their last row."""
    splitter = StratifiedKFold(check_count("cv", cv, minimum=2))
    tests = [fold.test for fold in make_folds(splitter, rows, labels, seed=None)]
    size = check_count("the number of rows in a fold", min(map(len, tests)), limit=MAX_FOLD_ROWS)
    return np.array([test[:size] for test in tests])


def _count_branches(network: Network, folds: int, weight_bits: int) -> int:
    exponent = weight_bits * network.parameters
    if folds << exponent > MAX_BRANCHES:
        raise LimitError(
            f"{network} has {folds} x 2^{exponent} branches (folds x initial weights), past the "
            f"limit of {MAX_BRANCHES:,}. Use fewer columns, units or weight bits"
        )
    return folds << exponent


def _notes(rows: Bits, folds: Indices) -> tuple[str, ...]:
    notes = []
    if left_out := len(rows) - folds.size:
        notes.append(f"{left_out} of {len(rows)} rows are left out to make the folds equal.")
    seen = [{row.tobytes() for row in rows[fold]} for fold in folds]
    if all(sum(pattern in fold for fold in seen) > 1 for pattern in set().union(*seen)):
        notes.append(
            "Every test pattern is also a training pattern, so this measures fit, "
            "not generalisation."
        )
    return tuple(notes)
