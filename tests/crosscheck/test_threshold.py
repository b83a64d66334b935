from statistics import NormalDist

import numpy as np
import pytest

from qsift import circuits, pqm, simulate
from qsift.crosscheck import circuit_distribution, noise_threshold
from qsift.errors import InputError, LimitError

MEMORY = pqm.Memory(["011", "101", "110"])


def test_one_bit_has_a_closed_form():
    # One CX: each probe reads wrongly with chance rate / 2.
    found = noise_threshold(pqm.Memory(["1"]), "1", "0", 1, shots=10)
    wrong = found.rate / 2
    separation = (1 - 2 * wrong) / (2 * wrong * (1 - wrong) / 10) ** 0.5
    assert found.cx == 1
    assert NormalDist().cdf(separation) == pytest.approx(0.95, abs=0.002)


def test_at_the_threshold_experiments_rank_the_probes_rightly_95_times_in_100():
    found = noise_threshold(MEMORY, "111", "000", 2, shots=200)
    assert found.points[0][:3] == pytest.approx((0, 0.5, 1.5))
    simulator = simulate.AerSimulator(noise=simulate.Noise(found.rate))
    rng = np.random.default_rng(0)
    ones = []
    for probe in ("111", "000"):
        circuit = circuits.pqm_circuit(MEMORY, probe, 2, storage="compact", retrieval="chain")
        chances = circuit_distribution(circuit, simulator)
        ones.append(rng.multinomial(200, chances, size=20_000) @ [0, 1, 2])
    assert np.mean(ones[1] > ones[0]) == pytest.approx(0.95, abs=0.01)


def test_cheap_circuits_bear_more_noise_than_the_papers():
    memory = pqm.Memory(["01", "11"])
    paper = noise_threshold(memory, "11", "00", 1, storage="paper", retrieval="paper")
    assert noise_threshold(memory, "11", "00", 1).rate > 5 * paper.rate


def test_too_few_shots_and_harmless_noise():
    assert "Even without noise" in str(noise_threshold(MEMORY, "111", "000", 1, shots=1))
    harmless = noise_threshold(MEMORY, "111", "000", 1, noise=lambda rate: simulate.Noise())
    assert harmless.rate == 1


def test_refusals():
    with pytest.raises(InputError, match="must be farther"):
        noise_threshold(MEMORY, "000", "111", 1)
    with pytest.raises(LimitError, match="13 qubits"):
        noise_threshold(MEMORY, "111", "000", 10)
