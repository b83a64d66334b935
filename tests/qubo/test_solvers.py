import itertools
import signal
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qsift import qubo
from qsift.errors import InputError, LimitError
from qsift.qubo.penalty import centred
from qsift.qubo.states import random_energy

CLASSICAL = ["anneal", "tabu", "exact", "greedy", "random", "neal"]
every_solver = pytest.mark.parametrize("name", CLASSICAL)
local_searches = pytest.mark.parametrize("name", ["anneal", "tabu"])
optimisers = pytest.mark.parametrize("name", ["anneal", "tabu", "exact"])


def all_states(size, cardinality=None):
    """In ascending order of sum(x_i * 2^i)."""
    states = [bits[::-1] for bits in itertools.product((0, 1), repeat=size)]
    return np.array([bits for bits in states if cardinality in (None, sum(bits))], dtype=int)


def optimum(problem):
    return problem.energies(all_states(problem.size, problem.cardinality)).min()


def normal_matrix(size, seed=0):
    return np.random.default_rng(seed).normal(size=(size, size))


@st.composite
def problems(draw):
    size = draw(st.integers(0, 10))
    matrix = normal_matrix(size, draw(st.integers(0, 10_000)))
    if draw(st.booleans()):
        matrix = matrix.round()  # Ties, and variables with no terms.
    return qubo.Qubo(matrix, offset=2.5, cardinality=draw(st.none() | st.integers(0, size)))


@given(problems())
def test_states_and_their_energies_match_brute_force(problem):
    states = all_states(problem.size, problem.cardinality)
    energies = [state @ problem.matrix @ state + 2.5 for state in states]
    assert qubo.feasible_energies(problem) == pytest.approx(energies)
    assert np.array_equal(qubo.feasible_states(problem, range(len(states))), states)
    assert random_energy(problem) == pytest.approx(np.mean(energies))


@pytest.mark.parametrize(("size", "ones"), [(22, None), (24, 11), (24, 13), (200, 3), (200, 197)])
def test_enumeration_is_right_across_blocks_and_past_64_variables(size, ones):
    problem = qubo.Qubo(normal_matrix(size), cardinality=ones)
    energies = qubo.feasible_energies(problem)
    numbers = [0, 2**20 - 1, 2**20, 2**20 + 1, len(energies) - 1]
    assert problem.energies(qubo.feasible_states(problem, numbers)) == pytest.approx(
        energies[numbers]
    )
    assert qubo.ExactSolver(n_jobs=2).solve(problem).energy == pytest.approx(energies.min())


@given(problems())
def test_penalties_keep_feasible_energies_and_the_safe_one_keeps_the_optimum(problem):
    states = all_states(problem.size, problem.cardinality)
    for penalty in ("small", "safe", 3.0):
        free, _ = qubo.penalised(problem, penalty)
        assert free.cardinality is None
        assert free.energies(states) == pytest.approx(problem.energies(states))
    safe, everything = qubo.penalised(problem, "safe")[0], all_states(problem.size)
    assert problem.cardinality in (None, everything[safe.energies(everything).argmin()].sum())


def test_centring_removes_the_row_sums_and_makes_the_small_penalty_small():
    problem = qubo.benchmark_qubo(40, seed=0)
    assert centred(problem).couplings.sum(axis=1) == pytest.approx(0, abs=1e-9)
    assert qubo.penalised(problem, "small")[1] < qubo.penalised(problem, "safe")[1] / 5


@every_solver
def test_every_solver_conforms_and_keeps_the_offset(name):
    solver = qubo.make_solver(name)
    qubo.check_solver(solver)
    result = solver.solve(qubo.Qubo(np.diag([1, -2, 0.5]), offset=1), seed=0)
    assert (result.best.tolist(), result.energy) == ([0, 1, 0], -1)
    assert solver.solve(qubo.Qubo(np.zeros((0, 0)), offset=3)).energy == 3


@optimisers
@given(problems())
def test_small_problems_are_solved_exactly(name, problem):
    result = qubo.make_solver(name).solve(problem, seed=0)
    assert result.energy == pytest.approx(optimum(problem))
    assert problem.cardinality in (None, result.best.sum())


@optimisers
@pytest.mark.parametrize("cardinality", [None, 5])
@pytest.mark.parametrize("scale", [1e-320, 1e-30, 1e30, 1e288])
def test_the_scale_does_not_matter(name, cardinality, scale):
    plain = qubo.Qubo((10 * normal_matrix(11)).round(), cardinality=cardinality)
    scaled = qubo.Qubo(plain.matrix * scale, cardinality=cardinality)
    assert plain.energy(qubo.make_solver(name).solve(scaled, seed=0).best) == optimum(plain)


@optimisers
@pytest.mark.parametrize("cardinality", [None, 4, 8])
@pytest.mark.parametrize("place", [(2, 2), (2, 7)])
def test_a_huge_outlier_does_not_drown_the_rest(name, cardinality, place):
    for seed, (sign, huge) in enumerate(itertools.product((1, -1), (1e4, 1e9, 2.0**100, 1e250))):
        matrix = normal_matrix(11, seed)
        matrix[place] = sign * 1e3  # Any larger value has the same optimum.
        tame = qubo.Qubo(matrix, cardinality=cardinality)
        matrix[place] = sign * huge
        best = qubo.make_solver(name).solve(qubo.Qubo(matrix, cardinality=cardinality), seed=0).best
        assert tame.energy(best) == pytest.approx(optimum(tame), abs=1e-9)


@local_searches
@pytest.mark.parametrize("strength", [20, 1e6, 1e9])
@pytest.mark.parametrize(("groups", "ones"), [(1, 9), (6, 1)])
def test_penalty_forms_are_solved(name, strength, groups, ones):
    same_group = np.kron(np.eye(groups), np.ones((18 // groups, 18 // groups)))
    penalty = strength * (same_group - 2 * ones * np.eye(18))
    problem = qubo.Qubo(0.3 * normal_matrix(18) + penalty)
    best = qubo.make_solver(name).solve(problem, seed=0).best
    assert np.array_equal(best, qubo.ExactSolver().solve(problem).best)


@local_searches
def test_a_planted_optimum_is_found_past_2048_variables(name):
    planted = np.random.default_rng(0).permutation(2100) < 700
    problem = qubo.Qubo(normal_matrix(2100) - np.outer(planted, planted), cardinality=700)
    budget = {"tabu": {"moves": 3000}, "anneal": {"sweeps": 3}}[name]
    assert np.array_equal(qubo.make_solver(name, **budget).solve(problem, seed=0).best, planted)


@local_searches
def test_the_default_mostly_reaches_the_best_energy_and_a_tiny_budget_does_not(name):
    tiny = {"tabu": {"moves": 30}, "anneal": {"sweeps": 1}}[name]
    shares = []
    for seed in range(200, 210):
        problem = qubo.benchmark_qubo(100, seed=seed)
        best = qubo.TabuSolver(moves=30_000).solve(problem, seed=1).energy
        runs = (qubo.make_solver(name, reads=20, **budget) for budget in ({}, tiny))
        shares.append([np.mean(run.solve(problem, seed=0).energies < best + 1e-9) for run in runs])
    default, starved = np.mean(shares, axis=0)
    assert default > 0.5 > starved


@pytest.mark.parametrize("options", [{"moves": 4000}, {"sweeps": 20}])
def test_reads_differ_and_do_not_depend_on_the_threads(options):
    name = "tabu" if "moves" in options else "anneal"
    problem = qubo.Qubo(normal_matrix(400), cardinality=200)
    one, two = (
        qubo.make_solver(name, reads=70, n_jobs=jobs, **options).solve(problem, seed=3)
        for jobs in (1, 2)
    )
    assert np.array_equal(one.samples, two.samples)
    assert len(np.unique(one.samples, axis=0)) > 5


@pytest.mark.parametrize("name", ["anneal", "tabu", "random", "neal"])
def test_two_calls_in_one_seeded_run_differ_and_the_run_replays(name):
    problem, solver = qubo.Qubo(np.ones((30, 30)), cardinality=15), qubo.make_solver(name)
    runs = [
        [solver.solve(problem, seed=rng).raw_samples.tolist() for _ in range(2)]
        for rng in (np.random.default_rng(1), np.random.default_rng(1))
    ]
    assert runs[0] == runs[1]
    assert runs[0][0] != runs[0][1]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@pytest.mark.parametrize(
    "solver",
    [qubo.TabuSolver(moves=10**10, reads=2, n_jobs=2), qubo.AnnealingSolver(sweeps=10**9)],
)
def test_ctrl_c_ends_a_search_that_would_take_minutes(solver):
    problem = qubo.benchmark_qubo(50, seed=0)
    type(solver)().solve(problem)  # Compiles.
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    started = time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            solver.solve(problem, seed=0)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert time.process_time() - started < 10


def test_greedy_adds_the_cheapest_and_so_misses_a_good_pair():
    matrix = np.diag([0.0, 1, 2, 3])
    matrix[2, 3] = -10
    best = qubo.GreedySolver().solve(qubo.Qubo(matrix, cardinality=2)).best
    assert best.tolist() == [1, 1, 0, 0]


def test_greedy_ends_where_no_flip_helps():
    problem = qubo.Qubo(normal_matrix(30))
    result = qubo.GreedySolver().solve(problem)
    assert problem.energies(result.best ^ np.eye(30, dtype=int)).min() >= result.energy


@pytest.mark.parametrize(("cardinality", "states"), [(None, 16), (2, 6)])
def test_random_states_are_uniform(cardinality, states):
    problem = qubo.Qubo(normal_matrix(4), cardinality=cardinality)
    samples = qubo.RandomSolver(reads=1000 * states).solve(problem, seed=0).samples
    assert np.unique(samples, axis=0, return_counts=True)[1] == pytest.approx([1000] * states, 0.12)


def test_jobs_past_the_limits_are_refused():
    with pytest.raises(LimitError, match="use tabu"):
        qubo.ExactSolver().solve(qubo.Qubo(np.eye(2000)))
    with pytest.raises(LimitError, match="reads"):
        qubo.TabuSolver(reads=10**7).solve(qubo.Qubo(np.eye(100)))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("taboo", {}, "Did you mean 'tabu'"),
        ("anneal", {"sweep": 1}, "Did you mean 'sweeps'"),
        ("anneal", {"sweeps": 0}, "sweeps"),
        ("tabu", {"moves": 1.5}, "moves"),
        ("tabu", {"n_jobs": 0}, "n_jobs"),
        ("random", {"reads": 0}, "reads"),
        ("neal", {"penalty": "big"}, "penalty"),
    ],
)
def test_bad_settings_are_named(name, options, message):
    with pytest.raises(InputError, match=message):
        qubo.make_solver(name, **options)


def test_every_name_makes_a_solver():
    assert all(isinstance(qubo.make_solver(name), qubo.QuboSolver) for name in qubo.SOLVER_NAMES)
