from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import Operator

from qsift import circuits, pqm, simulate
from qsift.errors import InputError, LimitError

SIMULATORS = ["aer", "cirq", "sparse"]
pattern_lists = st.integers(1, 4).flatmap(
    lambda bits: st.lists(st.text("01", min_size=bits, max_size=bits), min_size=1, max_size=8)
)


@pytest.mark.parametrize("j", [1, 2, 5, 2.5])
def test_cs_gate_is_equation_3(j):
    stay, move = ((j - 1) / j) ** 0.5, j**-0.5
    printed = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, stay, move], [0, 0, -move, stay]]
    gate = circuits.cs_gate(j)
    assert Operator(gate).reverse_qargs() == Operator(printed)
    assert Operator(gate.inverse()) == Operator(gate).adjoint()


@pytest.mark.parametrize("name", SIMULATORS)
@given(patterns=pattern_lists)
def test_the_stored_state_is_equation_2(name, patterns):
    state = simulate.simulator_named(name).amplitudes(circuits.storage(pqm.Memory(patterns)))
    clean = "0" * (len(patterns[0]) + 2)
    expected = {clean + key: (n / len(patterns)) ** 0.5 for key, n in Counter(patterns).items()}
    assert state == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("name", SIMULATORS)
@pytest.mark.parametrize("method", ["paper", "compact"])
def test_repeats_and_bit_order(name, method):
    def read(patterns):
        circuit = circuits.storage(pqm.Memory(patterns), method=method)
        return simulate.simulator_named(name).probabilities(circuit, "memory")

    assert read(["11", "11", "01"]) == pytest.approx({"11": 2 / 3, "01": 1 / 3})
    assert read(["110"]) == pytest.approx({"110": 1})


@pytest.mark.parametrize("weights", [[1e-9, 1, 1e-9], [1e300, 1e300, 1e-300], [1e-300, 1e300, 1]])
def test_extreme_weights(weights):
    circuit = circuits.storage(pqm.Memory(["00", "01", "10"], weights))
    found = simulate.SparseSimulator().probabilities(circuit, "memory")
    shares = [found.get(pattern, 0) for pattern in ("00", "01", "10")]
    assert shares == pytest.approx(np.divide(weights, sum(weights)), abs=1e-14)


def test_bad_input():
    with pytest.raises(InputError, match=r"pqm\.Memory"):
        circuits.storage(["01"])
    with pytest.raises(InputError, match="Did you mean 'compact'"):
        circuits.storage(pqm.Memory(["01"]), method="compat")
    with pytest.raises(InputError, match="j must be at least 1"):
        circuits.cs_gate(0)
    with pytest.raises(LimitError, match="gates"):
        circuits.storage(pqm.Memory(np.random.default_rng(0).integers(2, size=(2000, 1000))))
