import io
from itertools import product
from math import cos, pi, sin

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit, QuantumRegister, qpy
from qiskit.quantum_info import Statevector

from qsift import circuits, pqm, simulate
from qsift.errors import InputError, LimitError

METHODS = ["paper", "classical", "chain", "count"]


@st.composite
def lookups(draw, longest):
    bits = draw(st.integers(1, longest))
    pattern = st.text("01", min_size=bits, max_size=bits)
    return draw(st.lists(pattern, min_size=1, max_size=6)), draw(pattern)


def coin_tosses(patterns, probe, controls, scale=1.0):
    """The chance of every string of controls, one pattern at a time."""
    distances = [sum(a != b for a, b in zip(pattern, probe, strict=True)) for pattern in patterns]
    heads = np.sin(pi * np.array(distances) / (2 * len(probe) * scale)) ** 2
    return {
        "".join(bits): np.mean(heads ** bits.count("1") * (1 - heads) ** bits.count("0"))
        for bits in product("01", repeat=controls)
    }


def retrieval_alone(bits, controls, method, **options):
    circuit = QuantumCircuit(QuantumRegister(bits, "memory"))
    circuits.append_retrieval(circuit, ("10" * bits)[:bits], controls, method=method, **options)
    return circuit


@pytest.mark.parametrize("method", METHODS)
@given(
    lookup=lookups(18),
    controls=st.integers(1, 3),
    reuse=st.booleans(),
    scale=st.sampled_from([1.0, 0.3, 2.0]),
)
def test_every_form_tosses_the_right_coins(method, lookup, controls, reuse, scale):
    patterns, probe = lookup
    circuit = circuits.pqm_circuit(
        pqm.Memory(patterns), probe, controls, retrieval=method, reuse_control=reuse, scale=scale
    )
    found = simulate.SparseSimulator().probabilities(circuit, "control")
    for outcome, chance in coin_tosses(patterns, probe, controls, scale).items():
        assert found.get(outcome, 0) == pytest.approx(chance, abs=1e-12)


@pytest.mark.parametrize("name", ["aer", "cirq", "sparse"])
@pytest.mark.parametrize("method", METHODS)
def test_distances_on_every_simulator(name, method):
    def read(pattern, probe):
        circuit = circuits.pqm_circuit(pqm.Memory([pattern]), probe, 1, retrieval=method)
        return simulate.simulator_named(name).probabilities(circuit, "control")

    assert read("110", "110") == pytest.approx({"0": 1})
    assert read("110", "011") == pytest.approx({"0": 0.25, "1": 0.75})
    assert read("1", "1") == pytest.approx({"0": 1})
    assert read("1", "0") == pytest.approx({"1": 1})


def test_the_final_state_is_equation_7_with_its_missing_factor():
    circuit = circuits.pqm_circuit(pqm.Memory(["001", "011"]), "111", 2)
    expected = {}
    for (pattern, distance), control in product([("001", 2), ("011", 1)], ["00", "01", "10", "11"]):
        angle, ones = pi * distance / 6, control.count("1")
        amplitude = 0.5**0.5 * cos(angle) ** (2 - ones) * (1j * sin(angle)) ** ones
        expected[f"11100{pattern}{control}"] = amplitude
    assert simulate.AerSimulator().amplitudes(circuit) == pytest.approx(expected)
    assert [(each.name, len(each)) for each in circuit.qregs] == [
        ("pattern", 3), ("utility", 2), ("memory", 3), ("control", 2)
    ]  # fmt: skip


def test_the_papers_gates_work_in_other_tools():
    circuit = circuits.pqm_circuit(pqm.Memory(["01", "11"]), "10", 1)
    saved = io.BytesIO()
    qpy.dump(circuit, saved)
    state = Statevector(circuit)
    assert state.probabilities([6]) == pytest.approx([0.25, 0.75])
    assert Statevector(qpy.load(io.BytesIO(saved.getvalue()))[0]) == state
    assert Statevector(circuit.decompose(reps=2)) == state
    assert state.evolve(circuit.inverse()).probabilities()[0] == pytest.approx(1)


def test_retrieval_from_any_register():
    circuit = QuantumCircuit(QuantumRegister(1, "other"), QuantumRegister(2, "performance"))
    circuit.h(0)
    circuit.cx(0, 1)
    circuits.append_retrieval(circuit, [1, 1], 2, register="performance")
    found = simulate.SparseSimulator().probabilities(circuit, "control")
    assert found == pytest.approx(coin_tosses(["00", "10"], "11", 2))


def test_cx_counts_at_the_papers_size():
    def cx(method):
        return circuits.compiled_resources(retrieval_alone(69, 100, method), optimization=0).cx

    assert cx("chain") == 69 * 100 + 68
    assert cx("cheapest") == cx("count") <= 13_800 / 10


@pytest.mark.parametrize("bits", [1, 2, 3, 4, 7, 12])
def test_cheapest_is_cheapest(bits):
    for controls in (1, 6, 7, 10, 15, 16):
        chain, count, cheapest = (
            circuits.compiled_resources(retrieval_alone(bits, controls, method), optimization=0).cx
            for method in ("chain", "count", "cheapest")
        )
        assert cheapest == min(chain, count)


def test_a_reused_control_is_one_qubit():
    assert retrieval_alone(3, 2000, "chain", reuse_control=True).num_qubits == 4
    with pytest.raises(LimitError, match="reuse"):
        retrieval_alone(3, 2000, "chain")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"controls": 0}, "controls"),
        ({"probe": "1"}, "probe has 1 bits"),
        ({"probe": "12"}, "'2'"),
        ({"retrieval": "fast"}, "retrieval method"),
        ({"scale": 0}, "scale"),
        ({"scale": 1e-320}, "scale"),
    ],
)
def test_bad_input(change, cause):
    with pytest.raises(InputError, match=cause):
        circuits.pqm_circuit(pqm.Memory(["01"]), **{"probe": "11", "controls": 1} | change)


def test_a_refused_retrieval_leaves_the_circuit_alone():
    circuit = retrieval_alone(2, 1, "classical")
    before = circuit.copy()
    with pytest.raises(InputError, match="already has a register named control"):
        circuits.append_retrieval(circuit, "11", 1)
    assert circuit == before
