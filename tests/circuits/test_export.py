import cirq
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator

from qsift import circuits, pqm, simulate
from qsift.crosscheck import crosscheck
from qsift.errors import InputError

READERS = {2: qasm2.loads, 3: qasm3.loads}


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    "form", [{}, {"retrieval": "count"}, {"retrieval": "chain", "reuse_control": True}]
)
def test_qasm_reloads_with_default_settings(version, form):
    memory = pqm.Memory(["0110", "1101", "1101"])
    text = circuits.to_qasm(circuits.pqm_circuit(memory, "1110", 2, **form), version=version)
    assert crosscheck(memory, "1110", 2, circuit=READERS[version](text), simulators=["sparse"])


@pytest.mark.parametrize("version", [2, 3])
def test_gates_that_qiskits_own_qasm_loses(version):
    circuit = QuantumCircuit(5)
    circuit.cp(0.3, 0, 1)
    circuit.cry(0.4, 1, 2)
    circuit.rzz(0.5, 2, 3)
    circuit.mcx([0, 1, 2, 3], 4)
    circuit.swap(0, 4)
    assert Operator(READERS[version](circuits.to_qasm(circuit, version=version))).equiv(circuit)


@pytest.mark.parametrize("version", [2, 3])
def test_registers_named_like_gates_or_keywords(version):
    names = ["x", "x_", "u1", "p", "sin", "pi", "input", "measure", "Big name"]
    circuit = QuantumCircuit(
        *(QuantumRegister(1, name) for name in names), ClassicalRegister(1, "h")
    )
    circuit.x([0, 2])
    circuit.measure(2, 0)
    reloaded = READERS[version](circuits.to_qasm(circuit, version=version))
    assert simulate.SparseSimulator().probabilities(reloaded) == pytest.approx({"101000000": 1})


def test_the_stored_pattern_reads_the_same_after_export():
    circuit = circuits.storage(pqm.Memory(["110"]))
    for version, read in READERS.items():
        reloaded = read(circuits.to_qasm(circuit, version=version))
        assert simulate.AerSimulator().probabilities(reloaded, "memory") == pytest.approx(
            {"110": 1}
        )
    state = circuits.to_cirq(circuit).final_state_vector()
    assert f"{np.abs(state).argmax():08b}" == "00000110"


@given(seed=st.integers(0, 10_000))
def test_cirq_gets_the_same_matrix_phase_included(seed):
    circuit = random_circuit(4, 5, max_operands=4, seed=seed)
    expected = Operator(circuit).reverse_qargs().data
    np.testing.assert_allclose(cirq.unitary(circuits.to_cirq(circuit)), expected, atol=1e-9)


def test_cirq_keeps_an_idle_qubit_behind_barriers():
    circuit = QuantumCircuit(3)
    circuit.h(0)
    circuit.barrier()
    circuit.cx(0, 2)
    converted = circuits.to_cirq(circuit)
    assert sorted(converted.all_qubits()) == cirq.LineQubit.range(3)
    chances = np.abs(converted.final_state_vector()) ** 2
    np.testing.assert_allclose(chances, [0.5, 0, 0, 0, 0, 0.5, 0, 0], atol=1e-6)


def test_cirq_measurements_are_named_after_their_bits():
    circuit = circuits.pqm_circuit(pqm.Memory(["1"]), "0", 2, reuse_control=True)
    read = cirq.Simulator().run(circuits.to_cirq(circuit)).measurements
    assert {key: bits.item() for key, bits in read.items()} == {"control[0]": 1, "control[1]": 1}


@pytest.mark.parametrize(
    "text",
    [
        "hello",
        "OPENQASM 3.0; qubit q;",
        'OPENQASM 2.0; include "other.inc";',
        "OPENQASM 2.0; qreg control[4000000000];",
    ],
    ids=["words", "version 3", "include", "huge"],
)
def test_unreadable_qasm(text):
    with pytest.raises(InputError, match=r"OpenQASM 2|limit"):
        circuits.from_qasm(text)


def test_an_unknown_version():
    with pytest.raises(InputError, match="2 or 3"):
        circuits.to_qasm(QuantumCircuit(1), version=4)
