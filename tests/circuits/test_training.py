import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qsift import archsel, circuits, simulate
from qsift.circuits import Network
from qsift.circuits.training.units import register_width
from qsift.errors import InputError, LimitError

TABLE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
AND, XOR = np.array([0, 0, 0, 1]), np.array([0, 1, 1, 0])
PERCEPTRON, PRODUCT = Network([0, 1]), Network([0, 1], products=[(0, 1)])


def enumerate_networks(network, patterns, labels, epochs, weight_bits):
    """The chance of each performance vector, from training every network in plain integers."""
    values = range(-(2 ** (weight_bits - 1)), 2 ** (weight_bits - 1))
    terms = [[column] for column in network.inputs] + list(network.products)
    outer = 1 + (network.hidden or len(terms))
    total = outer + network.hidden * (1 + len(terms))
    initial = np.array(list(itertools.product(values, repeat=total)))
    inner = initial[:, outer:].reshape(len(initial), network.hidden, 1 + len(terms))

    def features(row):
        signals = np.array([1] + [all(row[column] for column in term) for term in terms])
        if network.hidden:
            return np.column_stack([np.ones(len(initial), int), inner @ signals >= 0])
        return signals[None]

    found = Counter()
    for test in range(len(patterns)):
        weights = initial[:, :outer].copy()
        for _, fold in itertools.product(range(epochs), range(len(patterns))):
            for row, label in (
                zip(patterns[fold], labels[fold], strict=True) if fold != test else ()
            ):
                seen = features(row)
                weights += (int(label) - ((weights * seen).sum(1) >= 0))[:, None] * seen
        right = [
            ((weights * features(row)).sum(1) >= 0) == label
            for row, label in zip(patterns[test], labels[test], strict=True)
        ]
        found.update("".join(map(str, bits)) for bits in np.array(right, int).T.tolist())
    return {vector: count / found.total() for vector, count in found.items()}


def chance_of_one(vector):
    return math.sin(math.pi * vector.count("0") / (2 * len(vector))) ** 2


def control_distribution(performance, controls):
    return {
        "".join(bits): sum(
            share
            * chance_of_one(vector) ** bits.count("1")
            * (1 - chance_of_one(vector)) ** bits.count("0")
            for vector, share in performance.items()
        )
        for bits in itertools.product("01", repeat=controls)
    }


def assert_same(found, expected):
    for outcome in {*found, *expected}:
        assert found.get(outcome, 0) == pytest.approx(expected.get(outcome, 0), abs=1e-10)


def random_folds(seed, folds, rows, columns=2):
    rng = np.random.default_rng(seed)
    return rng.integers(2, size=(folds, rows, columns)), rng.integers(2, size=(folds, rows))


@pytest.mark.parametrize("folds", [2, 3, 5])
@pytest.mark.parametrize(
    ("network", "weight_bits"),
    [(PERCEPTRON, 2), (PRODUCT, 2), (Network([1]), 3), (Network([0, 1], hidden=2), 1)],
    ids=str,
)
def test_the_whole_circuit_matches_enumeration(network, weight_bits, folds):
    patterns, labels = random_folds(folds, folds, 3)
    circuit = circuits.training_circuit(
        network, patterns, labels, epochs=2, weight_bits=weight_bits, controls=2
    )
    expected = enumerate_networks(network, patterns, labels, 2, weight_bits)
    sparse = simulate.SparseSimulator()
    assert_same(sparse.probabilities(circuit, "performance"), expected)
    assert_same(sparse.probabilities(circuit, "control"), control_distribution(expected, 2))


def test_an_instance_small_enough_for_aer():
    network, patterns, labels = Network([0]), [[[0], [1]], [[1], [0]]], [[0, 1], [1, 0]]
    circuit = circuits.training_circuit(network, patterns, labels, epochs=1, weight_bits=1)
    expected = enumerate_networks(network, patterns, labels, 1, 1)
    assert circuit.num_qubits <= 16
    assert len(expected) > 1
    found = simulate.AerSimulator().probabilities(circuit, "control")
    assert_same(found, control_distribution(expected, 1))


def test_work_qubits_end_at_zero_and_folds_are_equally_likely():
    patterns, labels = random_folds(0, 3, 2)
    circuit = circuits.training_circuit(Network([0, 1], hidden=1), patterns, labels, epochs=1)
    sparse = simulate.SparseSimulator()
    for name in ("active", "carry", "activation", "scratch"):
        assert set("".join(sparse.probabilities(circuit, name))) == {"0"}
    assert_same(
        sparse.probabilities(circuit, "test_fold"), dict.fromkeys(["00", "10", "01"], 1 / 3)
    )


@given(st.integers(1, 5), st.integers(1, 4), st.integers(0, 60), st.integers(0, 2**32))
def test_no_sum_overflows_under_an_adversary(fan_in, weight_bits, steps, seed):
    """Each step is the mistake that lengthens the weight vector most."""
    half = 2 ** (weight_bits - 1)
    weights = np.random.default_rng(seed).choice([-half, half - 1], fan_in)
    rows = np.array([(1, *bits) for bits in itertools.product((0, 1), repeat=fan_in - 1)])
    reach = 2 ** (register_width(fan_in, weight_bits, steps) - 1)
    for _ in range(steps + 1):
        sums = rows @ weights
        assert -reach <= min(sums.min(), weights.min())
        assert max(sums.max(), weights.max()) < reach
        weights = max(weights + np.where(sums >= 0, -1, 1)[:, None] * rows, key=lambda w: w @ w)


@pytest.mark.parametrize("cv", [2, 3])
@pytest.mark.parametrize(("truth", "best"), [(AND, "perceptron"), (XOR, "product")])
def test_and_needs_a_perceptron_and_xor_a_product(truth, best, cv):
    X, y = np.tile(TABLE, (cv, 1)), np.tile(truth, cv)
    choice = archsel.select_in_superposition(X, y, ["product", "perceptron"], cv=cv, controls=3)
    assert choice.best == best
    assert choice.table.loc[choice.table["chosen"], "architecture"].tolist() == [best]
    assert choice.circuit is choice.circuits[["product", "perceptron"].index(best)]
    assert choice.folds.tolist() == np.arange(4 * cv).reshape(cv, 4).tolist()
    assert "not generalisation" in choice.notes[0]
    for network, ones in zip((PRODUCT, PERCEPTRON), choice.table["expected_ones"], strict=True):
        expected = enumerate_networks(network, X[choice.folds], y[choice.folds], 10, 2)
        assert ones == pytest.approx(3 * control_distribution(expected, 1)["1"], abs=1e-10)


@given(st.integers(0, 2**32), st.integers(2, 4), st.integers(1, 3), st.integers(0, 1))
def test_selection_matches_enumeration(seed, cv, epochs, hidden):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(2, size=(11, 3)), rng.permutation(np.arange(11) % 2)
    network = Network([2], products=[(0, 1)], hidden=hidden)
    choice = archsel.select_in_superposition(X, y, [network], cv=cv, epochs=epochs)
    expected = enumerate_networks(network, X[choice.folds], y[choice.folds], epochs, 2)
    memory, row = choice.memories[0], choice.table.iloc[0]
    assert_same(dict(zip(memory.strings, memory.probabilities, strict=True)), expected)
    assert row["expected_ones"] == pytest.approx(control_distribution(expected, 1)["1"], abs=1e-10)
    accuracy = sum(share * vector.count("1") / len(vector) for vector, share in expected.items())
    assert row["accuracy"] == pytest.approx(accuracy)
    assert f"{11 % cv} of 11 rows are left out" in choice.notes[0]


def test_two_hidden_units_in_half_a_million_branches():
    X, y = np.tile(TABLE, (2, 1)), np.tile(XOR, 2)
    choice = archsel.select_in_superposition(X, y, ["hidden2"], epochs=1)
    expected = enumerate_networks(Network([0, 1], hidden=2), X[choice.folds], y[choice.folds], 1, 2)
    memory = choice.memories[0]
    assert choice.table["branches"].tolist() == [2 * 4**9]
    assert_same(dict(zip(memory.strings, memory.probabilities, strict=True)), expected)


def test_labels_of_any_kind_and_rows_sorted_by_class():
    X, y = np.tile(TABLE, (2, 1)), np.tile(XOR, 2)
    order = np.argsort(y, kind="stable")
    calls = []
    choice = archsel.select_in_superposition(
        X[order] == 1, np.array(["cat", "dog"])[y[order]], progress=lambda *done: calls.append(done)
    )
    assert choice.best == "product"
    assert calls == [(1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"X": np.full((8, 2), 2)}, InputError, "column 0 of X contains 2"),
        ({"X": np.full((8, 2), np.nan)}, InputError, "contains nan"),
        ({"X": [0, 1] * 4}, InputError, "a table"),
        ({"X": [[0, 1], [1]] * 4}, InputError, "a table"),
        ({"y": [0, 1, 2, 2] * 2}, InputError, "two classes"),
        ({"y": [1] * 8}, InputError, "one class"),
        ({"y": [0, 1]}, InputError, "8 rows"),
        ({"cv": 1}, InputError, "cv"),
        ({"cv": 9}, InputError, "cv"),
        ({"epochs": 0}, InputError, "epochs"),
        ({"controls": 0}, InputError, "controls"),
        ({"architectures": []}, InputError, "architectures"),
        ({"architectures": "product"}, InputError, "a list"),
        ({"architectures": ["deep"]}, InputError, "unknown architecture"),
        ({"architectures": [Network([2])]}, InputError, "column 2"),
        ({"architectures": ["hidden3"]}, LimitError, r"2 x 2\^26 branches"),
        ({"epochs": 10**9}, LimitError, "learning steps"),
        ({"weight_bits": 10**9}, LimitError, "weight_bits"),
        ({"X": np.zeros((300, 1)), "y": [0, 1] * 150}, LimitError, "rows in a fold"),
    ],
)
def test_bad_input_is_named(changes, error, message):
    arguments = {"X": np.tile(TABLE, (2, 1)), "y": np.tile(XOR, 2)} | changes
    with pytest.raises(error, match=message):
        archsel.select_in_superposition(**arguments)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Network(2), "inputs must be a list"),
        (lambda: Network([]), "inputs and products"),
        (lambda: Network([0], products=(0, 1)), "a product must be a list"),
        (lambda: Network([-1]), "at least 0"),
        (lambda: circuits.training_circuit("product", [TABLE] * 2, [XOR] * 2), "Network"),
        (lambda: circuits.training_circuit(PRODUCT, [TABLE], [XOR]), "number of folds"),
        (lambda: circuits.training_circuit(PRODUCT, [TABLE, TABLE[:3]], [XOR] * 2), "equal size"),
    ],
)
def test_bad_networks_and_folds_are_named(build, message):
    with pytest.raises(InputError, match=message):
        build()
