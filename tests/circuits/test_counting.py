import pytest
from qiskit import QuantumCircuit

from qsift import circuits
from qsift.errors import InputError


def test_as_written_barriers_count_for_nothing():
    circuit = QuantumCircuit(4)
    circuit.cx(0, 1)
    circuits.end_stage(circuit, "first")
    circuit.cz(2, 3)
    circuit.ccx(0, 1, 2)
    assert circuits.resources(circuit) == circuits.Resources(4, 2, {"cx": 1, "cz": 1, "ccx": 1}, 2)


def test_compiled_to_a_basis_and_a_device():
    circuit = QuantumCircuit(3)
    circuit.ccx(0, 1, 2)
    assert circuits.compiled_resources(circuit).cx == 6
    assert circuits.compiled_resources(circuit, coupling="line").cx > 6
    other = circuits.compiled_resources(circuit, basis=["cz", "rz", "sx"])
    assert (other.cx, other.two_qubit_gates) == (0, 6)


def test_a_long_compilation_in_its_own_process_reports_its_errors(monkeypatch):
    monkeypatch.setattr("qsift.circuits.counting._LONG_COMPILATION", 0)
    circuit = QuantumCircuit(3)
    circuit.ccx(0, 1, 2)
    assert circuits.compiled_resources(circuit).cx == 6
    with pytest.raises(InputError, match="cnot"):
        circuits.compiled_resources(circuit, basis=["cnot"])


def test_gates_cancel_across_stages():
    circuit = QuantumCircuit(2)
    circuit.cx(0, 1)
    circuits.end_stage(circuit, "first")
    circuit.cx(0, 1)
    assert circuits.compiled_resources(circuit).cx == 0
    assert circuits.compiled_resources(circuit, optimization=0).cx == 2
