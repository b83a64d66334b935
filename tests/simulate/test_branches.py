import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit, QuantumRegister
from qiskit.quantum_info import Statevector

from qsift.errors import InputError, LimitError
from qsift.simulate.branches import run_branches


def two_registers(size=3):
    return QuantumCircuit(QuantumRegister(size, "a"), QuantumRegister(size, "b"))


@given(st.integers(0, 2**32))
def test_matches_the_statevector(seed):
    rng = np.random.default_rng(seed)
    circuit = two_registers()
    for qubit in (0, 1, 3):
        circuit.ry(rng.normal(), qubit)
    circuit.ch(1, 2)
    circuit.barrier()
    for _ in range(20):
        target, *controls = rng.choice(6, rng.integers(2, 5), replace=False).tolist()
        circuit.mcx(controls, target)
        circuit.x(controls[0])
    expected = Statevector(circuit).probabilities([3, 4, 5])
    circuit.barrier(label="stop")
    circuit.h(3)
    memory = run_branches(circuit, "b", until="stop")
    found = np.bincount(memory.patterns @ [1, 2, 4], memory.probabilities, minlength=8)
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("opening", "later", "message"),
    [
        (lambda c: c.cx(0, 3), lambda c: c.x(0), "joins two registers"),
        (lambda c: c.h(0), lambda c: c.h(0), "can mix branches"),
        (lambda c: c.h(0), lambda c: c.cx(0, 1, ctrl_state=0), "can mix branches"),
        (lambda c: c.h(0), lambda c: c.x(0), "labelled 'stop'"),
    ],
)
def test_refuses_what_it_would_get_wrong(opening, later, message):
    circuit = two_registers()
    opening(circuit)
    circuit.barrier()
    later(circuit)
    with pytest.raises(InputError, match=message):
        run_branches(circuit, "b", until="stop")


def test_refuses_too_many_branches():
    circuit = two_registers(11)
    circuit.h(range(22))
    with pytest.raises(LimitError, match="branches"):
        run_branches(circuit, "b", until="stop")
