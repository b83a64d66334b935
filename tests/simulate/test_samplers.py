import pytest
from qiskit import QuantumCircuit, QuantumRegister, generate_preset_pass_manager
from qiskit.primitives import BackendSamplerV2, StatevectorSampler
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_aer.noise import NoiseModel, depolarizing_error
from qiskit_aer.primitives import SamplerV2

from qsift import simulate
from qsift.errors import InputError


def reads_011():
    circuit = QuantumCircuit(QuantumRegister(1, "other"), QuantumRegister(3, "outcome"))
    circuit.x([0, 2])
    circuit.ccx(0, 2, 3)
    return circuit


@pytest.mark.parametrize("sampler", [StatevectorSampler, SamplerV2])
def test_shots_come_in_our_bit_order(sampler):
    assert simulate.sample(sampler(), reads_011(), "outcome", shots=7) == {"011": 7}


def test_a_samplers_noise_on_cx_reaches_a_toffoli():
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(0.1, 2), "cx")
    sampler = SamplerV2(seed=0, options={"backend_options": {"noise_model": model}})
    assert simulate.sample(sampler, reads_011(), "outcome", shots=500)["011"] < 400


@pytest.mark.filterwarnings("ignore:.*no QubitProperties")
def test_a_device_that_moves_the_qubits():
    line = [[0, 1], [1, 0], [1, 2], [2, 1], [2, 3], [3, 2], [3, 4], [4, 3]]
    device = GenericBackendV2(5, coupling_map=line, noise_info=False, seed=0)
    compiler = generate_preset_pass_manager(2, device, seed_transpiler=0)
    sampler = BackendSamplerV2(backend=device)
    counts = simulate.sample(sampler, reads_011(), "outcome", shots=9, pass_manager=compiler)
    assert counts == {"011": 9}


def test_what_a_sampler_cannot_do_is_an_input_error():
    circuit = QuantumCircuit(1, 1)
    circuit.measure(0, 0)
    circuit.x(0)
    with pytest.raises(InputError, match="cannot run"):
        simulate.sample(StatevectorSampler(), circuit)
    with pytest.raises(InputError, match="SamplerV2"):
        simulate.sample("aer", circuit)


def test_counts_as_rows():
    assert simulate.shots_array({"01": 2, "10": 1}).tolist() == [[0, 1], [0, 1], [1, 0]]
