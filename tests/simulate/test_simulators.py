import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Gate, Parameter
from qiskit.circuit.library import MCPhaseGate, PermutationGate, RYGate, UnitaryGate, XGate
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Statevector, random_unitary

from qsift import circuits, pqm, simulate
from qsift.errors import InputError, LimitError


@pytest.fixture(params=["aer", "cirq", "sparse"], scope="module")
def simulator(request):
    return simulate.simulator_named(request.param)


def assert_same_state(amplitudes, circuit):
    found = np.zeros(2**circuit.num_qubits, complex)
    for ket, amplitude in amplitudes.items():
        found[int(ket[::-1], 2)] = amplitude
    expected = Statevector(circuit).data
    overlap = np.vdot(found, expected)
    np.testing.assert_allclose(found * overlap / abs(overlap), expected, atol=1e-9)


@given(seed=st.integers(0, 10_000))
def test_random_circuits_give_qiskits_own_state(simulator, seed):
    circuit = QuantumCircuit(4)
    circuit.h(range(4))
    circuit.compose(random_circuit(4, 6, max_operands=4, seed=seed), inplace=True)
    assert_same_state(simulator.amplitudes(circuit), circuit)


def test_gates_beyond_the_standard_ones(simulator):
    impostor = QuantumCircuit(1, name="x")
    impostor.ry(0.4, 0)
    circuit = QuantumCircuit(5)
    for qubit in range(5):
        circuit.u(1 + qubit, 0.3, qubit, qubit)
    circuit.append(XGate().control(3, ctrl_state="010"), [4, 0, 1, 2])
    circuit.mcx([0, 1, 2, 3], 4)
    circuit.append(MCPhaseGate(0.7, 3), [0, 2, 3, 4])
    circuit.append(RYGate(0.9).control(2, annotated=True), [1, 2, 0])
    circuit.append(UnitaryGate(random_unitary(4, seed=1)), [3, 1])
    circuit.append(PermutationGate([2, 0, 1]), [0, 1, 4])
    circuit.append(impostor.to_gate(), [2])
    circuit.x(2)
    assert_same_state(simulator.amplitudes(circuit), circuit)


def test_character_i_is_qubit_i(simulator):
    circuit = QuantumCircuit(QuantumRegister(2, "first"), QuantumRegister(3, "second"))
    circuit.x([0, 2, 3])
    assert simulator.probabilities(circuit, "second") == pytest.approx({"110": 1})
    assert simulator.probabilities(circuit) == pytest.approx({"10110": 1})
    assert simulator.amplitudes(circuit) == pytest.approx({"10110": 1})
    assert simulator.counts(circuit, "second", shots=5) == {"110": 5}


def test_a_circuit_with_no_gates(simulator):
    assert simulator.probabilities(QuantumCircuit(2)) == pytest.approx({"00": 1})
    assert simulator.counts(QuantumCircuit(2, 1), "c", shots=3) == {"0": 3}


def test_measurements_in_the_middle(simulator):
    circuit = QuantumCircuit(QuantumRegister(2, "q"), ClassicalRegister(4, "c"))
    circuit.ry(2 * np.arcsin(0.2**0.5), 0)
    circuit.measure(0, 0)
    circuit.cx(0, 1)
    circuit.h(0)
    circuit.measure(0, 3)  # Overwritten below, but it makes the two H a coin.
    circuit.h(0)
    circuit.measure(0, 1)
    circuit.reset(0)
    circuit.measure(1, 3)
    expected = {"0000": 0.4, "0100": 0.4, "1001": 0.1, "1101": 0.1}
    assert simulator.probabilities(circuit, "c") == pytest.approx(expected)
    assert simulator.probabilities(circuit, "q") == pytest.approx({"00": 0.8, "01": 0.2})
    counts = simulator.counts(circuit, "c", shots=400, seed=0)
    assert {key: count / 400 for key, count in counts.items()} == pytest.approx(expected, abs=0.08)
    with pytest.raises(InputError, match="no single state"):
        simulator.amplitudes(circuit)


@pytest.mark.parametrize("chance", [1e-6, 0.3, 1 - 1e-6])
def test_sparse_shots_collapse_to_what_they_read_however_rare(chance):
    circuit = QuantumCircuit(2, 2)
    circuit.ry(2 * np.arcsin(chance**0.5), 0)
    circuit.measure(0, 0)
    circuit.cx(0, 1)
    circuit.measure(1, 1)
    counts = simulate.SparseSimulator().counts(circuit, "c", shots=10**7, seed=0)
    assert list(counts) == ["00", "11"]
    assert counts["11"] == pytest.approx(chance * 1e7, abs=4 * (1e7 * chance * (1 - chance)) ** 0.5)


@pytest.mark.parametrize("name", ["aer", "sparse"])
def test_neighbouring_seeds_give_independent_shots_after_a_reset(name):
    coin = QuantumCircuit(1, 1)
    coin.h(0)
    coin.measure(0, 0)
    coin.reset(0)
    simulator = simulate.simulator_named(name)
    heads = [simulator.counts(coin, "c", shots=1000, seed=seed)["1"] for seed in range(20)]
    assert 10 < np.std(heads, ddof=1) < 23


def test_a_seed_replays_and_a_generator_moves_on(simulator):
    circuit = QuantumCircuit(4)
    circuit.h(range(4))
    assert simulator.counts(circuit, seed=3) == simulator.counts(circuit, seed=3)
    rng = np.random.default_rng(3)
    assert simulator.counts(circuit, seed=rng) != simulator.counts(circuit, seed=rng)


@pytest.mark.parametrize("name", ["aer", "cirq"])
def test_a_dense_simulator_refuses_70_bit_patterns(name):
    circuit = circuits.pqm_circuit(pqm.Memory(["1" * 70, "0" * 70]), "1" * 70, 1)
    simulator = simulate.simulator_named(name)
    for ask in (simulator.probabilities, simulator.amplitudes, simulator.counts):
        with pytest.raises(LimitError, match=r"143 qubits.*GiB of memory.*sparse"):
            ask(circuit)


def test_the_sparse_simulator_stops_a_state_that_explodes(monkeypatch):
    monkeypatch.setattr("qsift.simulate.sparse_state.MAX_AMPLITUDES", 1000)
    circuit = QuantumCircuit(60)
    circuit.h(range(60))
    with pytest.raises(LimitError, match="amplitudes"):
        simulate.SparseSimulator().probabilities(circuit)
    with pytest.raises(LimitError, match="5,000 qubits"):
        simulate.SparseSimulator().probabilities(QuantumCircuit(5000))


def test_a_long_aer_run_in_its_own_process_gives_the_same_shots(monkeypatch):
    circuit = QuantumCircuit(3)
    circuit.h(range(3))
    noisy = simulate.AerSimulator(noise=simulate.Noise(one_qubit=0.1))
    here = noisy.counts(circuit, seed=1)
    monkeypatch.setattr("qsift.simulate.aer._LONG_RUN", 0)
    assert noisy.counts(circuit, seed=1) == here


def test_definitions_that_explode_or_never_end(monkeypatch):
    def nested(levels, calls):
        gates = [f"gate g{i + 1} a {{ {f'g{i} a; ' * calls} }}" for i in range(levels)]
        lines = ["OPENQASM 2.0; gate g0 a { U(1,0,0) a; }", *gates, f"qreg q[1]; g{levels} q[0];"]
        return circuits.from_qasm("\n".join(lines))

    monkeypatch.setattr("qsift.simulate.operations.MAX_OPERATIONS", 100)
    with pytest.raises(LimitError, match="expands past"):
        simulate.SparseSimulator().probabilities(nested(40, 2))
    with pytest.raises(LimitError, match="nested too deeply"):
        simulate.SparseSimulator().probabilities(nested(600, 1))


def test_bad_requests_are_named(simulator):
    unbound, opaque, branching = QuantumCircuit(1), QuantumCircuit(1), QuantumCircuit(1, 1)
    unbound.rx(Parameter("theta"), 0)
    opaque.append(Gate("mystery", 1, []), [0])
    with branching.if_test((0, 1)):
        branching.x(0)
    for circuit, cause in [(unbound, "theta"), (opaque, "mystery"), (branching, "control flow")]:
        with pytest.raises(InputError, match=cause):
            simulator.probabilities(circuit)
    with pytest.raises(InputError, match="unknown register 'contrl'"):
        simulator.probabilities(QuantumCircuit(1), "contrl")
    with pytest.raises(InputError, match="shots"):
        simulator.counts(QuantumCircuit(1), shots=0)
    with pytest.raises(InputError, match="QuantumCircuit"):
        simulator.probabilities("h q[0];")
