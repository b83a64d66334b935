import pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Operator

from qsift import simulate
from qsift.errors import InputError, LimitError


@pytest.mark.parametrize("optimization", [0, 2])
def test_lowering_keeps_the_matrix_with_swaps_and_idle_qubits(optimization):
    circuit = QuantumCircuit(7)
    circuit.mcx([0, 1, 2, 3], 4)  # Wrong for some inputs if an idle qubit is taken to be 0.
    circuit.swap(0, 4)
    lowered = simulate.lower(circuit, optimization=optimization)
    assert set(lowered.count_ops()) == {"cx", "u"}
    assert Operator(lowered) == Operator(circuit)


@pytest.mark.parametrize("coupling", ["line", [(0, 1), (1, 2), (2, 3)]])
def test_gates_join_only_neighbours(coupling):
    circuit = QuantumCircuit(4)
    circuit.mcx([0, 1, 2], 3)
    lowered = simulate.lower(circuit, coupling=coupling)
    pairs = [[lowered.find_bit(q).index for q in gate.qubits] for gate in lowered.data]
    assert {abs(pair[0] - pair[1]) for pair in pairs if len(pair) == 2} == {1}


@pytest.mark.parametrize(("coupling", "size"), [("ring", 5), ("grid", 9), ("heavy-hex", 19)])
def test_the_smallest_device_that_fits(coupling, size):
    assert simulate.lower(QuantumCircuit(5), coupling=coupling).num_qubits == size


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"basis": ["cnot", "u"]}, "cnot"),
        ({"basis": ["h"]}, "cannot compile"),
        ({"coupling": "star"}, "star"),
        ({"coupling": [(0, 1)]}, "cannot compile"),
        ({"coupling": [(0, 1, 2)]}, "pairs"),
        ({"coupling": [(0, 1), (1, 10**9)]}, "limit"),
        ({"coupling": [(0, -1)]}, "at least 0"),
        ({"optimization": 4}, "optimization"),
    ],
)
def test_bad_targets(options, cause):
    circuit = QuantumCircuit(3)
    circuit.ccx(0, 1, 2)
    with pytest.raises(InputError, match=cause):
        simulate.lower(circuit, **options)


def test_too_large_to_compile(monkeypatch):
    monkeypatch.setattr("qsift.simulate.lowering.MAX_LOWERED_SIZE", 2)
    circuit = QuantumCircuit(3)
    circuit.ccx(0, 1, 2)
    with pytest.raises(LimitError):
        simulate.lower(circuit)
