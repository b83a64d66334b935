import pytest
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error

from qsift import simulate
from qsift.errors import InputError, LimitError


def toffoli():
    circuit = QuantumCircuit(3)
    circuit.x([0, 1])
    circuit.ccx(0, 1, 2)
    return circuit


@pytest.fixture(scope="module")
def by_aers_own_model():
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(0.05, 2), "cx")
    lowered = simulate.lower(toffoli())
    lowered.save_probabilities()
    result = AerSimulator(method="density_matrix", noise_model=model).run(lowered).result()
    return {f"{index:03b}"[::-1]: p for index, p in enumerate(result.data()["probabilities"])}


@pytest.mark.parametrize("name", ["aer", "cirq"])
def test_noise_on_cx_reaches_a_toffoli(name, by_aers_own_model):
    found = simulate.simulator_named(name, noise=simulate.Noise(0.05)).probabilities(toffoli())
    assert found["111"] < 0.85
    assert found == pytest.approx(by_aers_own_model, abs=1e-12)


@pytest.mark.parametrize("name", ["aer", "cirq", "sparse"])
def test_noisy_shots_follow_the_density_matrix(name, by_aers_own_model):
    simulator = simulate.simulator_named(name, noise=simulate.Noise(0.05))
    shares = {key: n / 4000 for key, n in simulator.counts(toffoli(), shots=4000, seed=0).items()}
    assert shares == pytest.approx(by_aers_own_model, abs=0.02)


@pytest.mark.parametrize("name", ["aer", "cirq"])
@pytest.mark.parametrize(("noise", "wrong"), [({"readout": 0.1}, 0.1), ({"one_qubit": 0.1}, 0.05)])
def test_rates_mean_what_they_say(name, noise, wrong):
    circuit = QuantumCircuit(1)
    circuit.x(0)
    found = simulate.simulator_named(name, noise=simulate.Noise(**noise)).probabilities(circuit)
    assert found == pytest.approx({"0": wrong, "1": 1 - wrong})


def test_exact_measurement_adds_no_noisy_gate():
    circuit = QuantumCircuit(1, 2)
    circuit.x(0)
    circuit.measure(0, 0)
    circuit.x(0)
    circuit.measure(0, 1)
    simulator = simulate.AerSimulator(noise=simulate.Noise(0.5))
    assert simulator.probabilities(circuit, "c") == pytest.approx({"10": 1})


def test_what_noise_rules_out_is_refused():
    noise = simulate.Noise(0.01)
    with pytest.raises(LimitError, match="density matrix"):
        simulate.AerSimulator(noise=noise).probabilities(QuantumCircuit(15))
    with pytest.raises(InputError, match="only shots"):
        simulate.SparseSimulator(noise=noise).probabilities(toffoli())
    with pytest.raises(InputError, match=r"simulate\.Noise"):
        simulate.AerSimulator(noise=0.01)
    for rates in ({"two_qubit": 1.5}, {"one_qubit": -0.1}, {"readout": float("nan")}):
        with pytest.raises(InputError, match=next(iter(rates))):
            simulate.Noise(**rates)
