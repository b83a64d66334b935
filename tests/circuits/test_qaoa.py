import itertools
import math

import numpy as np
import pytest
from qiskit import qasm2
from qiskit.quantum_info import Statevector

from qsift import circuits, qubo, simulate
from qsift.errors import InputError, LimitError


@pytest.mark.parametrize("qubits", range(1, 8))
def test_dicke_state_is_uniform_over_one_weight(qubits):
    weights = np.bitwise_count(np.arange(2**qubits))
    for weight in range(qubits + 1):
        expected = (weights == weight) / math.sqrt(math.comb(qubits, weight))
        state = Statevector(circuits.dicke_state(qubits, weight)).data
        np.testing.assert_allclose(state, expected, atol=1e-12)


@pytest.mark.parametrize("mixer", ["x", "ring", "complete"])
def test_cx_count_is_the_transpilers(mixer):
    rng = np.random.default_rng(0)
    for size, ones in [(1, 1), (2, 1), (5, 0), (5, 1), (6, 4), (7, 3)]:
        sparse = rng.normal(size=(size, size)) * (rng.random((size, size)) < 0.4)
        objective = qubo.QaoaObjective(qubo.Qubo(sparse, cardinality=ones), mixer=mixer)
        lowered = simulate.lower(objective.circuit([0.3, 0.5], [0.2, 0.1]))
        assert lowered.count_ops().get("cx", 0) == objective.cx_count(2)


def test_exported_circuit_gives_the_engines_probabilities():
    objective = qubo.QaoaObjective(qubo.benchmark_qubo(5, seed=1))
    angles = [0.7, 0.2], [0.3, -0.4]
    circuit = objective.circuit(*angles)
    exported = Statevector(qasm2.loads(circuits.to_qasm(circuit, version=2))).probabilities()
    in_cirq = simulate.CirqSimulator().probabilities(circuit, "variables")
    for bits, chance in zip(objective.strings(), objective.probabilities(*angles), strict=True):
        assert exported[bits @ 2 ** np.arange(5)] == pytest.approx(chance, abs=1e-10)
        assert in_cirq["".join(map(str, bits))] == pytest.approx(chance, abs=1e-10)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_mixers_act_on_neighbours_or_on_all_pairs(size):
    def pairs(mixer):
        circuit = circuits.qaoa_circuit(np.eye(size).tolist(), [1], [1], mixer=mixer, cardinality=1)
        gates = [gate for gate in circuit.data if gate.name == "xx_plus_yy"]
        return sorted(tuple(sorted(circuit.find_bit(q).index for q in g.qubits)) for g in gates)

    every = list(itertools.combinations(range(size), 2))
    assert pairs("complete") == every
    assert pairs("ring") == [(i, j) for i, j in every if j - i in (1, size - 1)]


def test_bad_circuits_are_refused():
    with pytest.raises(InputError, match="only 3 qubits"):
        circuits.dicke_state(3, 4)
    with pytest.raises(LimitError, match="gates"):
        circuits.dicke_state(10_000, 5000)
    with pytest.raises(LimitError, match="qubits"):
        circuits.dicke_state(10**9, 0)
    with pytest.raises(InputError, match="square"):
        circuits.qaoa_circuit(np.ones((2, 3)), [1], [1])
    with pytest.raises(InputError, match="finite"):
        circuits.qaoa_circuit([[np.nan]], [1], [1])
