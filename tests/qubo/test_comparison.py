import math
from dataclasses import dataclass

import numpy as np
import pytest

from qsift import qubo
from qsift.errors import InputError

# Choose 2 of 4. The six energies are 6, 2, 3, 2, 3, 5: the mean is 3.5, and two tie at 2.
TIED = qubo.Qubo(
    [[0, 6, 0, 0], [0, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 3]], offset=0.1, cardinality=2
)


@dataclass
class Scripted:
    rows: list

    def solve(self, problem, *, seed=None):
        return qubo.QuboResult.from_samples(problem, self.rows)


def row_of(comparison, solver):
    return comparison.summary.set_index("solver").loc[solver]


def on_engine(**options):
    return qubo.QaoaSolver(sampler="engine", **options)


def test_measures_match_a_worked_example():
    # Two tied optima, the worst state, and one that repair turns into an optimum.
    scripted = Scripted([[1, 0, 1, 0], [0, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]])
    row = row_of(qubo.compare(TIED, {"scripted": scripted}, seed=0), "scripted")
    assert row["feasible_share"].estimate == 0.75
    assert row["p_optimum_raw"].estimate == 0.5
    assert row["p_optimum"].estimate == 0.75
    assert row["ratio_raw"].estimate == pytest.approx((3.5 - 10 / 3) / 1.5)
    assert row["ratio"].estimate == pytest.approx((3.5 - 3) / 1.5)
    assert row["best_ratio"].estimate == 1
    assert row["samples_to_solution"].estimate == pytest.approx(math.log(0.01) / math.log(0.25))
    assert (row["samples"], row["clock"]) == (20, "classical")


def test_a_solver_that_never_succeeds_has_an_honest_interval():
    row = row_of(qubo.compare(TIED, {"bad": Scripted([[1, 1, 0, 0]])}, seed=0), "bad")
    assert row["p_optimum"].estimate == 0 < 0.3 < row["p_optimum"].high
    assert row["seconds_to_solution"].estimate == math.inf


def test_controls_are_always_there_and_are_uniform():
    comparison = qubo.compare([TIED], {"exact": qubo.ExactSolver()}, seed=0)
    controls = comparison.summary[comparison.summary["control"]]
    assert list(controls["solver"]) == ["random subsets", "depth 0"]
    for _, row in controls.iterrows():
        assert row["p_optimum"].estimate == pytest.approx(2 / 6, abs=0.03)
        assert row["ratio"].estimate == pytest.approx(0, abs=0.06)


def test_each_start_state_gets_one_control():
    solvers = {mixer: on_engine(mixer=mixer) for mixer in ("ring", "complete", "x")}
    comparison = qubo.compare(TIED, solvers, repeats=3, seed=0)
    assert list(comparison.summary["solver"])[4:] == ["depth 0 (ring)", "depth 0 (x)"]
    assert row_of(comparison, "depth 0 (x)")["feasible_share"].estimate == pytest.approx(
        6 / 16, 0.1
    )


def test_default_comparison_on_aer():
    problems = [qubo.benchmark_qubo(8, seed=seed) for seed in range(3)]
    calls = []
    comparison = qubo.compare(problems, seed=0, progress=lambda *step: calls.append(step))
    qaoa, anneal, random = (row_of(comparison, n) for n in ("qaoa", "anneal", "random subsets"))
    assert random["ratio"].high < qaoa["ratio"].low < qaoa["ratio"].high < anneal["ratio"].low
    assert (qaoa["clock"], qaoa["cx"].estimate) == ("simulator", 82 + 3 * 4 * 28)
    assert qaoa["evaluations"].low > 0
    assert calls[-1] == (3, 3)
    assert "nearly enumerate" in " ".join(comparison.notes)
    assert "too easy" not in " ".join(comparison.notes)


def test_easy_instances_are_called_so():
    easy = qubo.Qubo(np.diag(np.arange(16.0)), cardinality=8)
    comparison = qubo.compare([easy], {"qaoa": on_engine(angles="fixed")}, repeats=1, seed=0)
    assert comparison.fittest_share == 1
    assert "too easy" in " ".join(comparison.notes)
    assert "nearly enumerate" not in " ".join(comparison.notes)


def test_large_instances_get_uniform_shots_and_an_unproven_optimum():
    comparison = qubo.compare(qubo.benchmark_qubo(60, seed=0), {"qaoa": on_engine()}, seed=0)
    assert row_of(comparison, "uniform shots")["decomposed"]
    assert (comparison.trials["best_ratio"] <= 1).all()
    assert "not proven" in " ".join(comparison.notes)
    assert "sub-problems" in " ".join(comparison.notes)


@pytest.mark.parametrize(
    "problem", [qubo.Qubo(np.zeros((3, 3))), qubo.Qubo([[1.0]], cardinality=1)]
)
def test_where_every_state_is_optimal(problem):
    summary = qubo.compare(problem, {"qaoa": on_engine()}, seed=0).summary
    assert [(row.p_optimum.estimate, row.ratio.estimate) for row in summary.itertuples()] == [
        (1, 1)
    ] * 3


def test_the_same_seed_gives_the_same_trials():
    first, again, other = (
        qubo.compare(TIED, {"qaoa": on_engine()}, seed=seed).trials.filter(regex="^(?!.*seconds)")
        for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("instances", "solvers", "message"),
    [
        ([], None, "instances"),
        (np.eye(3), None, "instances"),
        ([TIED], [qubo.TabuSolver()], "dict by name"),
        ([TIED], {"tabu": qubo.TabuSolver}, "must be an object"),
        ([TIED], {"random subsets": qubo.TabuSolver()}, "name of a control"),
    ],
)
def test_bad_input_is_named(instances, solvers, message):
    with pytest.raises(InputError, match=message):
        qubo.compare(instances, solvers)


def test_time_to_solution_counts_angles_once_and_a_whole_simulation():
    trials = qubo.compare(TIED, {"exact": qubo.ExactSolver()}, repeats=1, seed=0).trials[:1]
    trials = trials.assign(p_optimum=0.9, seconds=10.0, angle_seconds=6.0)  # Two samples reach 99%.

    def seconds(**columns):
        summary = qubo.Comparison(trials.assign(**columns)).summary
        return summary["seconds_to_solution"][0].estimate

    assert seconds(samples=8, clock="SamplerV2") == pytest.approx(6 + 4 * 2 / 8)
    assert seconds(samples=8, clock="simulator") == pytest.approx(10)
    assert seconds(samples=1, clock="simulator", decomposed=True) == pytest.approx(20)
