import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import Statevector

from qsift import circuits, pqm, simulate
from qsift.circuits.compact.copying import core_columns, plan_copies
from qsift.circuits.compact.merging import plan_by_merges
from qsift.circuits.compact.schmidt import schmidt_circuit
from qsift.circuits.compact.steps import plan_by_columns, realise
from qsift.errors import InputError, LimitError

QUICK = 0.02


def cube(bits):
    return np.array(list(itertools.product((0, 1), repeat=bits)), np.uint8)


def random_patterns(count, bits, seed=0):
    """Distinct rows, so `count` must be far below 2**bits or `bits` small."""
    rng = np.random.default_rng([seed, count, bits])
    if bits <= 12:
        return cube(bits)[rng.choice(2**bits, count, replace=False)]
    return rng.integers(2, size=(count, bits))


def cx(circuit):
    return circuit.count_ops().get("cx", 0)


def assert_prepares(circuit, memory):
    """A dense check sees the global phase too; the sparse one only relative signs."""
    wanted = dict(zip(memory.strings, np.sqrt(memory.probabilities), strict=True))
    if memory.bits <= 10:
        state = Statevector(circuit).data
        found = {format(ket, f"0{memory.bits}b")[::-1]: value for ket, value in enumerate(state)}
    else:
        found = simulate.SparseSimulator().amplitudes(circuit)
    assert max(abs(found.get(ket, 0) - wanted.get(ket, 0)) for ket in {*found, *wanted}) < 1e-10


@st.composite
def memories(draw, most_bits=7):
    """Sparse to crowded, even to lopsided, with weights that are equal, few, or wildly unequal."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, bits = rng.integers(1, 70), rng.integers(1, most_bits + 1)
    patterns = rng.random((count, bits)) < rng.choice([0.5, 0.5, 0.8, 0.95])
    weights = [None, rng.integers(1, 3, count), 10 ** rng.uniform(-40, 0, count)][rng.integers(3)]
    return pqm.Memory(patterns, weights)


@given(memories())
def test_small_memories_are_exact_with_their_sign(memory):
    circuit = circuits.compact_storage(memory, effort=QUICK)
    assert [(register.name, len(register)) for register in circuit.qregs] == [
        ("memory", memory.bits)
    ]
    assert all(gate.name == "cx" or len(gate.qubits) == 1 for gate in circuit.data)
    assert_prepares(circuit, memory)


@given(memories(most_bits=80))
def test_long_patterns_are_exact(memory):
    memory = pqm.Memory(memory.patterns, np.maximum(memory.probabilities, 1e-12))
    assert_prepares(circuits.compact_storage(memory, effort=QUICK), memory)


@given(memories())
def test_each_method_is_exact_even_where_it_would_not_be_chosen(memory):
    bits, amplitudes = memory.patterns, np.sqrt(memory.probabilities)
    for plan in (plan_by_merges(bits, 20), plan_by_columns(bits, to_beat=10**6)):
        assert_prepares(realise(plan, bits, amplitudes), memory)
    if dense := schmidt_circuit(bits, amplitudes, to_beat=10**6):
        assert_prepares(dense, memory)


@given(st.integers(0, 2**32))
def test_copied_columns_keep_the_sign(seed):
    memory = pqm.Memory(random_patterns(14, 9, seed), np.arange(1, 15))
    bits, core = memory.patterns, core_columns(memory.patterns, 1)
    plan = plan_copies(bits, core, plan_by_merges(bits[:, core], 20, single=True), 1000)
    assert len(core) < 9
    assert_prepares(realise(plan, bits, np.sqrt(memory.probabilities)), memory)


@pytest.mark.parametrize(("count", "bits"), [(65, 40), (200, 14), (200, 69), (5, 300), (100, 7)])
def test_larger_memories_are_exact(count, bits):
    weights = np.random.default_rng(count).random(count)
    memory = pqm.Memory(random_patterns(count, bits), weights)
    assert_prepares(circuits.compact_storage(memory, effort=QUICK), memory)


@pytest.mark.parametrize(
    ("patterns", "most"),
    [
        pytest.param(["110"], 0, id="one pattern"),
        pytest.param(["0"], 0, id="zero"),
        pytest.param(["0", "1", "1"], 0, id="one bit"),
        pytest.param(["11", "11", "01"], 0, id="repeats"),
        pytest.param(cube(10), 0, id="full cube"),
        pytest.param(cube(9)[1:], 2 * 9 - 3, id="cube less one"),
        pytest.param(cube(9)[cube(9).sum(axis=1) % 2 == 0], 8, id="even parity"),
        pytest.param(np.eye(40), 2 * 40 - 3, id="one-hot"),
        pytest.param(1 - np.eye(40), 2 * 40 - 3, id="one mistake each"),
        pytest.param(["0" * 70, "1" * 70], 69, id="opposites"),
        pytest.param(np.tri(30), 28, id="staircase"),
        pytest.param([a + b for a in ("000", "111") for b in ("01", "10")], 3, id="product"),
    ],
)
def test_structure_gives_the_known_cheap_circuit(patterns, most):
    memory = pqm.Memory(patterns)
    circuit = circuits.compact_storage(memory, effort=0.1)
    assert_prepares(circuit, memory)
    assert cx(circuit) <= most


@pytest.mark.parametrize(("bits", "most"), [(2, 1), (3, 3), (4, 7), (5, 21), (7, 99), (8, 203)])
def test_a_weighted_cube_costs_no_more_than_low_rank_preparation(bits, most):
    memory = pqm.Memory(cube(bits), np.random.default_rng(bits).random(2**bits))
    circuit = circuits.compact_storage(memory, effort=QUICK)
    assert_prepares(circuit, memory)
    assert cx(circuit) <= most


@pytest.mark.parametrize(
    ("bits", "count", "qclib"), [(8, 32, 211), (16, 16, 149), (16, 64, 1032), (32, 32, 601)]
)
def test_under_half_of_qclib_with_a_short_search(bits, count, qclib):
    memory = pqm.Memory(random_patterns(count, bits))
    assert cx(circuits.compact_storage(memory, effort=0.1)) < qclib / 2


def test_the_state_stays_sparse_on_the_way():
    """Otherwise the sparse simulator could not check a memory of long patterns."""
    memory = pqm.Memory(np.random.default_rng(0).random((60, 69)) < 0.95)
    circuit = circuits.compact_storage(memory, effort=QUICK)
    part = circuit.copy_empty_like()
    for number, gate in enumerate(circuit.data):
        part.append(gate)
        if number % 97 == 0:
            assert len(simulate.SparseSimulator().amplitudes(part)) <= 2 * len(memory)


def test_rounding_error_from_small_turns_does_not_fill_the_sparse_simulator(monkeypatch):
    weights = 10 ** np.random.default_rng(0).uniform(-12, 0, 60)
    memory = pqm.Memory(random_patterns(60, 24), weights)
    monkeypatch.setattr("qsift.simulate.sparse_state.MAX_AMPLITUDES", 2 * len(memory))
    assert_prepares(circuits.compact_storage(memory, effort=QUICK), memory)


def test_a_weight_whose_chance_underflows():
    memory = pqm.Memory(random_patterns(20, 9), [1e-300, 1e300] * 10)
    assert memory.probabilities.min() == 0
    assert_prepares(circuits.compact_storage(memory, effort=QUICK), memory)


def test_the_same_memory_gives_the_same_circuit():
    memory = pqm.Memory(random_patterns(12, 30))
    assert circuits.compact_storage(memory, effort=0.1) == circuits.compact_storage(
        memory, effort=0.1
    )


@pytest.mark.parametrize(
    ("memory", "options", "error", "message"),
    [
        (["01"], {}, InputError, "pqm.Memory"),
        (pqm.Memory(["01"]), {"effort": 0}, InputError, "effort"),
        (pqm.Memory(["01"]), {"effort": 1e9}, LimitError, "effort"),
        (pqm.Memory(cube(13)), {}, LimitError, "number of patterns"),
        (pqm.Memory(["0" * 3000]), {}, LimitError, "number of bits"),
        (pqm.Memory(np.eye(1000)), {}, LimitError, "patterns x bits"),
    ],
)
def test_bad_input_is_named(memory, options, error, message):
    with pytest.raises(error, match=message):
        circuits.compact_storage(memory, **options)
