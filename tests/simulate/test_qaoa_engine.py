import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import transpile
from qiskit_aer import AerSimulator
from scipy.linalg import expm
from scipy.stats import chisquare

from qsift import qubo
from qsift.errors import InputError, LimitError
from qsift.simulate.qaoa._pieces import in_pieces

MIXERS = ["x", "ring", "complete"]


def random_objective(size, ones, mixer, seed=0, **options):
    matrix = np.random.default_rng(seed).normal(size=(size, size))
    problem = qubo.Qubo(matrix, offset=2.5, cardinality=ones)
    return qubo.QaoaObjective(problem, mixer=mixer, **options)


def assert_agrees_with_aer(objective, gammas, betas):
    basis = ["h", "x", "rx", "ry", "rz", "rzz", "rxx", "ryy", "cx", "cry", "u"]
    circuit = transpile(objective.circuit(gammas, betas), basis_gates=basis, optimization_level=0)
    circuit.save_statevector()
    expected = np.asarray(AerSimulator().run(circuit).result().get_statevector())
    strings = objective.strings()
    positions = strings @ 2 ** np.arange(objective.problem.size)
    state = np.zeros_like(expected)
    state[positions] = objective.amplitudes(gammas, betas)
    np.testing.assert_allclose(state, expected, rtol=0, atol=1e-12)
    energy = np.abs(expected[positions]) ** 2 @ objective.problem.energies(strings)
    assert objective.energy(gammas, betas) == pytest.approx(energy, abs=1e-9)


def assert_gradient_is_the_slope(objective, angles):
    energy, *gradient = objective.gradient(*angles)
    direction = np.random.default_rng(1).normal(size=angles.shape)
    above, below = (objective.energy(*(angles + step * direction)) for step in (1e-6, -1e-6))
    assert energy == objective.energy(*angles)
    assert (gradient * direction).sum() == pytest.approx((above - below) / 2e-6, rel=1e-5, abs=1e-6)


@given(st.integers(1, 9), st.sampled_from(MIXERS), st.integers(1, 3), st.integers(0, 10**6))
def test_small_states_and_gradients(size, mixer, depth, seed):
    rng = np.random.default_rng(seed)
    objective = random_objective(size, int(rng.integers(size + 1)), mixer, seed)
    angles = rng.normal(size=(2, depth))
    assert_agrees_with_aer(objective, *angles)
    assert_gradient_is_the_slope(objective, angles)


@pytest.mark.parametrize(
    ("size", "ones", "mixer"),
    [
        (13, None, "x"),
        (17, None, "x"),
        (20, None, "x"),
        (13, 9, "ring"),
        (15, 2, "complete"),
        (19, 9, "complete"),
    ],
)
def test_states_of_several_blocks_tiles_and_stages(size, ones, mixer):
    objective = random_objective(size, ones, mixer, n_jobs=2)
    assert_agrees_with_aer(objective, [0.2], [0.7])
    assert_gradient_is_the_slope(objective, np.array([[0.05, 0.1], [0.7, -0.3]]))


def test_x_mixer_is_the_documented_exponential():
    objective = random_objective(3, None, "x")
    energies = objective.problem.energies(objective.strings())
    codes = np.arange(8)
    sum_of_x = np.bitwise_count(codes[:, None] ^ codes) == 1
    state = np.full(8, 8**-0.5)
    for gamma, beta in [(0.4, 0.9), (-1.3, 0.2)]:
        state = expm(-1j * beta * sum_of_x) @ (np.exp(-1j * gamma * energies) * state)
    expected = np.abs(state) ** 2 @ energies
    assert objective.energy([0.4, -1.3], [0.9, 0.2]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("beta", [0, np.pi / 2, -np.pi / 2, np.pi, 100.0])
def test_angles_whose_tangent_is_extreme(beta):
    assert_agrees_with_aer(random_objective(12, None, "x"), [0.3, 20.0], [beta, beta])


def test_a_few_ones_on_many_qubits():
    # One excitation is a quantum walk, which needs only 32 amplitudes.
    objective = random_objective(32, 1, "ring")
    state = np.exp(-0.6j * objective.problem.linear) / np.sqrt(32)
    for first in [*range(0, 32, 2), *range(1, 32, 2)]:
        pair = [first, (first + 1) % 32]
        state[pair] = expm(-0.4j * np.array([[0, 1], [1, 0]])) @ state[pair]
    expected = state[objective.strings().argmax(axis=1)]
    np.testing.assert_allclose(objective.amplitudes([0.6], [0.4]), expected, atol=1e-13)


@pytest.mark.parametrize(("size", "mixer"), [(20, "x"), (21, "ring")])
def test_threads_change_no_digit(size, mixer):
    one, two = (random_objective(size, 10, mixer, n_jobs=jobs) for jobs in (1, 2))
    assert np.array_equal(np.hstack(one.gradient([0.1], [0.3])), np.hstack(two.gradient(0.1, 0.3)))


def test_threads_can_share_an_objective():
    objective, gammas = random_objective(16, None, "x"), np.linspace(0, 1, 40)
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(lambda gamma: objective.energy([gamma], [0.3]), gammas))
    assert shared == [objective.energy([gamma], [0.3]) for gamma in gammas]


@pytest.mark.parametrize(("size", "ones", "mixer"), [(3, None, "x"), (14, 2, "complete")])
def test_shots_follow_the_probabilities(size, ones, mixer):
    objective = random_objective(size, ones, mixer)
    shots = objective.sample([0.2], [0.1], shots=20_000, seed=0)
    counts = [(shots == string).all(axis=1).sum() for string in objective.strings()]
    assert chisquare(counts, 20_000 * objective.probabilities([0.2], [0.1])).pvalue > 1e-3
    assert len(np.unique(shots[:50], axis=0)) > 3  # They do not come sorted.


@pytest.mark.parametrize(("size", "ones"), [(27, None), (30, 15), (33, 1), (100, 50)])
def test_large_states_are_refused_before_allocating(size, ones):
    problem = qubo.Qubo(np.ones((size, size)), cardinality=ones)
    qubo.QaoaObjective(qubo.Qubo([[1]]))
    tracemalloc.start()
    with pytest.raises(LimitError, match="past the limit"):
        qubo.QaoaObjective(problem)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1e6


@pytest.mark.parametrize(
    ("gammas", "betas"),
    [([1, 2], [1]), ([np.nan], [1]), ([[1]], [[1]]), (["a"], [1]), (None, None)],
)
def test_bad_angles_are_named(gammas, betas):
    with pytest.raises(InputError, match="gammas and betas"):
        random_objective(3, None, "x").energy(gammas, betas)


def test_bad_mixers_are_named():
    with pytest.raises(InputError, match="needs a cardinality"):
        random_objective(3, None, "ring")
    with pytest.raises(InputError, match="Did you mean 'ring'"):
        random_objective(3, 1, "rings")


def test_an_interrupted_sweep_drops_the_pieces_not_yet_started():
    started = []

    def run(start, stop):
        started.append(start)
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        in_pieces(run, 1000, 2**40, threads=2)
    # The helper is free for the next sweep, which covers every item once.
    ranges = in_pieces(range, 1000, 2**20, threads=2)
    assert [item for piece in ranges for item in piece] == list(range(1000))
    count = len(started)
    time.sleep(0.05)
    assert len(started) <= count + 1 < 1000
