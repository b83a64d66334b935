from math import asin, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit, QuantumRegister
from qiskit.primitives import StatevectorSampler

from qsift import circuits, pqm, simulate
from qsift.crosscheck import check_counts, crosscheck, extended_distribution, gate_distribution
from qsift.errors import InputError, LimitError

MEMORY = pqm.Memory(["011", "101", "101"])


@st.composite
def lookups(draw):
    bits = draw(st.integers(1, 4))
    pattern = st.text("01", min_size=bits, max_size=bits)
    return pqm.Memory(draw(st.lists(pattern, min_size=1, max_size=7))), draw(pattern)


def with_unmerged_repeats(patterns, probe, controls):
    """The storage circuit as the paper prints it."""
    bits = len(probe)
    utility, memory = QuantumRegister(2, "utility"), QuantumRegister(bits, "memory")
    circuit = QuantumCircuit(utility, memory)
    circuit.x(utility[1])
    for done, pattern in enumerate(patterns):
        mark = circuit.copy_empty_like()
        for qubit, bit in zip(memory, pattern, strict=True):
            mark.cx(utility[1], qubit) if bit == "1" else mark.x(qubit)
        mark.mcx(list(memory), utility[0])
        circuit.compose(mark, inplace=True)
        circuit.cry(-2 * asin(sqrt(1 / (len(patterns) - done))), *utility)
        circuit.compose(mark.inverse(), inplace=True)
    circuits.append_retrieval(circuit, probe, controls)
    return circuit


@given(lookup=lookups(), controls=st.integers(1, 3))
def test_all_three_simulators_agree_with_equation_8(lookup, controls):
    check = crosscheck(*lookup, controls)
    assert list(check.distributions) == ["aer", "cirq", "sparse"]
    assert check.passed
    assert check.max_error < 1e-10
    assert not check.extended


@pytest.mark.parametrize("retrieval", ["paper", "count"])
@given(lookup=lookups(), controls=st.integers(2, 8))
def test_one_control_extends_to_what_whole_circuits_give(retrieval, lookup, controls):
    whole, extended = (
        crosscheck(*lookup, controls, simulators=["sparse"], retrieval=retrieval, extend=extend)
        for extend in (False, True)
    )
    assert (whole.extended, extended.extended) == (False, True)
    assert whole.qubits == extended.qubits + controls - 1
    difference = whole.distributions["sparse"] - extended.distributions["sparse"]
    assert np.abs(difference).max() < 1e-12


def test_the_papers_real_size():
    rng = np.random.default_rng(0)
    memory = pqm.Memory(rng.random((1000, 69)) < rng.uniform(0.5, 0.95, (1000, 1)))
    check = crosscheck(memory, "1" * 69, controls=100, simulators=["sparse"])
    assert check.max_error < 1e-10
    assert (check.extended, check.qubits) == (True, 141)
    assert "extended to 100 by independence" in str(check)


def test_gate_distribution_with_a_scale():
    found = gate_distribution(MEMORY, "111", 500, scale=0.8)
    assert found == pytest.approx(pqm.distribution(MEMORY, "111", 500, scale=0.8), abs=1e-12)
    with pytest.raises(LimitError, match="bits"):
        gate_distribution(pqm.Memory(["1" * 2000]), "1" * 2000, 1)


@pytest.mark.parametrize("shots", [None, 2000])
def test_wrong_circuits_fail(shots):
    def passes(patterns, circuit):
        check = crosscheck(pqm.Memory(patterns), "111", 2, circuit=circuit, shots=shots, seed=0)
        assert len(set(check.fits.values())) == 1
        assert bool(check) == check.passed == ("FAILED" not in str(check))
        return check.passed

    distinct, repeats = ["011", "000"], ["111", "111", "000"]
    assert passes(distinct, with_unmerged_repeats(distinct, "111", 2))
    assert not passes(repeats, with_unmerged_repeats(repeats, "111", 2))
    pi_over_2n = circuits.pqm_circuit(pqm.Memory(distinct), "111", 2, scale=2 / 3)
    assert not passes(distinct, pi_over_2n)


def test_an_error_of_one_part_in_a_million_fails_the_exact_check():
    circuit = circuits.pqm_circuit(MEMORY, "111", 1, scale=1 + 1e-6)
    assert not crosscheck(MEMORY, "111", 1, circuit=circuit, simulators="sparse").passed


def test_shots_replay_and_many_controls_reuse_one():
    first, again = (crosscheck(MEMORY, "111", 12, shots=100, seed=4) for _ in range(2))
    assert first.passed
    assert (first.qubits, first.extended, first.skipped) == (9, False, ("aer", "cirq"))
    assert first.p_values == again.p_values


def test_noise_fails_the_check():
    options = {"storage": "compact", "retrieval": "chain", "noise": simulate.Noise(0.1)}
    assert not crosscheck(MEMORY, "111", 2, **options).passed
    assert not crosscheck(MEMORY, "111", 2, shots=2000, seed=0, **options).passed


def test_any_sampler():
    check = crosscheck(MEMORY, "111", 2, sampler=StatevectorSampler(seed=1), shots=1000)
    assert check.passed
    assert list(check.distributions) == ["sampler"]


def test_wide_memories_leave_out_or_refuse_the_dense_simulators():
    memory = pqm.Memory(["1" * 70, "01" * 35])
    assert "aer, cirq" in str(crosscheck(memory, "1" * 70, 2))
    with pytest.raises(LimitError, match=r"144 qubits.*GiB.*sparse"):
        crosscheck(memory, "1" * 70, 2, simulators=["sparse", "aer"])


@pytest.mark.parametrize(("controls", "shots"), [(3, 5), (3, 1000), (100, 30), (100, 1000)])
def test_right_counts_rarely_fail(controls, shots):
    rng = np.random.default_rng(0)
    chances = pqm.distribution(MEMORY, "111", controls)
    outcomes = ["1" * y + "0" * (controls - y) for y in range(controls + 1)]
    failures = 0
    for drawn in rng.multinomial(shots, chances, size=300):
        counts = {outcome: n for outcome, n in zip(outcomes, drawn, strict=True) if n}
        failures += not check_counts(MEMORY, "111", controls, counts, significance=0.1).passed
    assert failures <= 30


def test_counts_with_the_right_mean_but_the_wrong_shape_fail():
    memory = pqm.Memory(["00", "11"])
    assert check_counts(memory, "11", 2, {"00": 48, "11": 52}).passed
    assert not check_counts(memory, "11", 2, {"00": 25, "01": 25, "10": 25, "11": 25}).passed
    assert not check_counts(memory, "11", 2, {"00": 500, "11": 500, "01": 1}).passed


def test_a_small_shift_spread_over_many_values_fails():
    chances = pqm.distribution(MEMORY, "111", 100, scale=0.98)
    drawn = np.random.default_rng(0).multinomial(1000, chances)
    counts = {"1" * y + "0" * (100 - y): n for y, n in enumerate(drawn)}
    assert not check_counts(MEMORY, "111", 100, counts).passed


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ({}, "no shots"),
        ({"00": 0}, "no shots"),
        ({"000": 3}, "2 bits"),
        ({1: 3}, "2 bits"),
        ({"0x": 3}, "'x'"),
        ({"00": 0.5}, "whole number"),
        ({"00": -1}, "whole number"),
        ([3, 4], "map outcomes"),
    ],
)
def test_bad_counts(counts, cause):
    with pytest.raises(InputError, match=cause):
        check_counts(MEMORY, "111", 2, counts)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"simulators": []}, "at least one"),
        ({"simulators": ["qasm"]}, "unknown simulator"),
        ({"shots": 0}, "shots"),
        ({"sampler": StatevectorSampler()}, "needs a number of shots"),
        ({"sampler": StatevectorSampler(), "shots": 9, "noise": simulate.Noise(0.1)}, "own model"),
        ({"extend": True, "shots": 10}, "extend"),
        ({"significance": 1}, "significance"),
        ({"circuit": QuantumCircuit(2)}, "unknown register 'control'"),
        ({"circuit": circuits.pqm_circuit(MEMORY, "111", 1)}, "control register has 1"),
        ({"circuit": circuits.pqm_circuit(MEMORY, "111", 2), "storage": "compact"}, "own circuit"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(InputError, match=cause):
        crosscheck(MEMORY, "111", 2, **options)


def test_only_a_clean_single_control_extends():
    with pytest.raises(InputError, match="one control"):
        extended_distribution(circuits.pqm_circuit(MEMORY, "111", 2), 10)
