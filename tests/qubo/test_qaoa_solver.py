import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.primitives import StatevectorSampler
from qiskit.transpiler import CouplingMap, generate_preset_pass_manager
from scipy.optimize import brute

from qsift import es, qubo, simulate
from qsift.errors import InputError, LimitError
from qsift.qubo.qaoa.angles import energy_spread


def on_engine(**options):
    return qubo.QaoaSolver(sampler="engine", **options)


def expected_energy(problem, result):
    objective = qubo.QaoaObjective(problem, mixer=result.info["mixer"])
    return objective.energy(result.info["gammas"], result.info["betas"])


@pytest.mark.parametrize(
    "solver",
    [
        qubo.QaoaSolver(),
        on_engine(mixer="x"),
        on_engine(angles="fixed"),
        on_engine(max_qubits=4, rounds=40),
    ],
    ids=["aer", "x", "fixed", "sub-problems"],
)
def test_conformance(solver):
    qubo.check_solver(solver)


@pytest.mark.parametrize("sampler", ["aer", "engine"])
@pytest.mark.parametrize("mixer", ["ring", "complete"])
def test_every_shot_of_an_xy_mixer_has_two_of_four(mixer, sampler):
    solver = qubo.QaoaSolver(mixer=mixer, sampler=sampler)
    shots = solver.solve(qubo.benchmark_qubo(4, seed=0), seed=0).raw_samples
    assert shots.shape == (1024, 4)
    assert (shots.sum(axis=1) == 2).all()


@pytest.mark.parametrize("sampler", ["aer", "engine"])
def test_calls_in_one_seeded_run_differ_and_the_run_replays(sampler):
    problem, solver = qubo.benchmark_qubo(6, seed=0), qubo.QaoaSolver(sampler=sampler, shots=64)

    def run():
        rng = np.random.default_rng(7)
        return [np.sort(solver.solve(problem, seed=rng).energies) for _ in range(2)]

    first, second = run()
    assert not np.array_equal(first, second)
    assert np.array_equal(run(), [first, second])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sampler": StatevectorSampler(seed=1)},
        {
            "sampler": StatevectorSampler(seed=1),
            "pass_manager": generate_preset_pass_manager(
                1, basis_gates=["cx", "u"], coupling_map=CouplingMap.from_line(5), seed_transpiler=0
            ),
        },
    ],
    ids=["aer", "sampler", "routed"],
)
def test_shots_of_the_circuit_have_the_engines_mean(options):
    problem = qubo.benchmark_qubo(5, seed=3)
    result = qubo.QaoaSolver(depth=2, shots=4000, **options).solve(problem, seed=0)
    error = result.energies.std() / np.sqrt(4000)
    assert result.energies.mean() == pytest.approx(expected_energy(problem, result), abs=4 * error)


@given(st.integers(1, 8), st.integers(-1, 8), st.sampled_from([1e-200, 1.0, 1e200]))
def test_energy_spread_is_the_standard_deviation(size, ones, scale):
    matrix = np.random.default_rng(size).normal(size=(size, size))
    cardinality = ones if 0 <= ones <= size else None
    expected = qubo.feasible_energies(qubo.Qubo(matrix, cardinality=cardinality)).std()
    spread = energy_spread(qubo.Qubo(scale * matrix, cardinality=cardinality), cardinality)
    assert spread / scale == pytest.approx(expected, abs=1e-12)


def test_depth_one_reaches_the_minimum_of_a_grid():
    problem = qubo.benchmark_qubo(8, seed=2)
    objective = qubo.QaoaObjective(problem)
    best = brute(lambda angles: objective.energy(*angles), [(0, 3), (-1.5, 1.5)], Ns=25)
    found = on_engine(depth=1).solve(problem, seed=0)
    assert expected_energy(problem, found) == pytest.approx(objective.energy(*best), abs=1e-3)


@pytest.mark.parametrize("mixer", ["ring", "complete"])
def test_depth_helps_and_optimising_beats_the_ramp(mixer):
    problem = qubo.benchmark_qubo(10, seed=5)

    def energies(angles):
        solvers = [on_engine(depth=depth, mixer=mixer, angles=angles) for depth in (0, 1, 3, 6)]
        return np.array([expected_energy(problem, solver.solve(problem)) for solver in solvers])

    optimised, fixed = energies("optimize"), energies("fixed")
    assert (np.diff(optimised) < 0).all()
    assert (np.diff(fixed) < 0).all()
    assert (optimised[1:] < fixed[1:]).all()


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_angles_follow_the_units_of_the_problem(scale):
    problem = qubo.benchmark_qubo(8, seed=0)
    scaled = qubo.Qubo(problem.matrix * scale, offset=1e12, cardinality=4)
    plain, other = (on_engine().solve(each, seed=0).info for each in (problem, scaled))
    np.testing.assert_allclose(np.array(other["gammas"]) * scale, plain["gammas"], rtol=1e-6)
    np.testing.assert_allclose(other["betas"], plain["betas"], rtol=1e-6)


def test_the_x_mixer_reports_its_penalty_and_repairs():
    result = on_engine(mixer="x", penalty=0.5).solve(qubo.benchmark_qubo(8, seed=0), seed=0)
    assert result.info["penalty"] == 0.5
    assert result.repaired == (result.raw_samples.sum(axis=1) != 4).sum() > 0
    assert (result.samples.sum(axis=1) == 4).all()


def test_given_angles_are_used_as_they_are():
    problem, solver = qubo.benchmark_qubo(5, seed=0), on_engine(angles=np.array([[0.4], [0.2]]))
    info = solver.solve(problem).info
    assert (info["gammas"], info["betas"], info["depth"], info["evaluations"]) == (
        [0.4],
        [0.2],
        1,
        0,
    )
    assert solver.circuit(problem) == qubo.QaoaObjective(problem).circuit([0.4], [0.2])


def test_spsa_improves_on_its_start():
    gains = []
    for seed in range(6):
        problem = qubo.benchmark_qubo(8, seed=seed)
        fixed, trained, best = (
            expected_energy(problem, on_engine(angles=angles).solve(problem, seed=seed))
            for angles in ("fixed", "spsa", "optimize")
        )
        gains.append([fixed - trained, fixed - best])
    achieved, possible = np.sum(gains, axis=0)
    assert achieved > 0.6 * possible


def test_noise_reaches_the_shots_and_the_training():
    noise = simulate.Noise(two_qubit=0.02)
    solver = qubo.QaoaSolver(depth=1, noise=noise, angles="spsa", iterations=3, shots=200)
    result = solver.solve(qubo.benchmark_qubo(4, seed=0), seed=0)
    assert result.repaired > 20
    assert (result.info["evaluations"], result.info["angle_shots"]) == (6, 1200)


def test_fifty_of_a_hundred_go_by_sub_problems_and_beat_uniform_shots():
    solver, gaps = on_engine(), []
    for seed in range(12):
        problem = qubo.benchmark_qubo(100, seed=seed)
        result, control = (s.solve(problem, seed=0) for s in (solver, solver.uniform_control()))
        assert result.info["decomposed"]
        assert result.raw_samples.sum() == 50
        assert result.info["shots"] == control.info["shots"] == 32 * result.info["sub_problems"]
        gaps.append(control.energy - result.energy)
    assert np.mean(gaps) > 0


@pytest.mark.parametrize("cardinality", [None, 0, 1, 7, 13, 14])
def test_sub_problems_reach_the_optimum_of_a_small_problem(cardinality):
    matrix = np.random.default_rng(1).normal(size=(14, 14))
    problem = qubo.Qubo(matrix, offset=3, cardinality=cardinality)
    result = on_engine(max_qubits=10, rounds=60).solve(problem, seed=0)
    assert result.energy == pytest.approx(qubo.ExactSolver().solve(problem).energy)


def test_qaoa_drives_a_strategy_of_a_hundred_offspring():
    found = es.minimize(
        lambda points: (points**2).sum(axis=1),
        [(-5, 5)] * 5,
        strategy="qa-es-plus",
        selection=es.QuboSelection(on_engine()),
        budget=1000,
        vectorized=True,
        seed=0,
    )
    assert found.fun < found.history.best[0] / 3


def test_the_engine_needs_no_qiskit():
    script = (
        "import sys; from qsift import qubo;"
        "qubo.QaoaSolver(sampler='engine').solve(qubo.benchmark_qubo(4));"
        "sys.exit('qiskit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": -1}, "depth"),
        ({"mixer": "xy"}, "mixer"),
        ({"shots": 0}, "shots"),
        ({"angles": "optimise"}, "Did you mean 'optimize'"),
        ({"angles": [0.1, 0.2, 0.3]}, "pair"),
        ({"angles": ([1], [1]), "depth": 2}, "depth is 2"),
        ({"sampler": "ibm"}, "sampler"),
        ({"sampler": StatevectorSampler}, "sampler"),
        ({"noise": 0.01}, "simulate.Noise"),
        ({"noise": simulate.Noise(0.01), "sampler": "engine"}, "aer"),
        ({"pass_manager": object()}, "SamplerV2"),
        ({"max_qubits": 1}, "max_qubits"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        qubo.QaoaSolver(**options)


def test_what_cannot_be_done_is_refused():
    large = qubo.benchmark_qubo(30, seed=0)
    with pytest.raises(LimitError, match="max_qubits=30"):
        qubo.QaoaSolver().circuit(large)
    for sampler in ("aer", "engine"):
        with pytest.raises(LimitError, match="30 qubits"):
            qubo.QaoaSolver(max_qubits=30, sampler=sampler).solve(large)
    with pytest.raises(InputError, match="needs a cardinality"):
        qubo.QaoaSolver(mixer="ring").solve(qubo.Qubo(large.matrix))
    with pytest.raises(InputError, match=r"qubo\.Qubo"):
        qubo.QaoaSolver().solve(large.matrix)


def test_a_circuit_for_hardware_needs_no_state():
    solver = qubo.QaoaSolver(max_qubits=60, depth=1, angles="fixed", mixer="ring")
    assert solver.circuit(qubo.benchmark_qubo(60, seed=0)).num_qubits == 60
