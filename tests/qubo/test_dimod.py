import unittest

import dimod
import dimod.testing
import numpy as np
import pytest

from qsift import qubo
from qsift.errors import InputError


@dimod.testing.load_sampler_bqm_tests(lambda: qubo.DimodSampler(qubo.TabuSolver(moves=50)))
class TestDimodsOwnSuite(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(qubo.DimodSampler(qubo.TabuSolver()))


@pytest.fixture(params=["SPIN", "BINARY"])
def vartype(request):
    return request.param


@pytest.fixture(
    params=[[f"x{i}" for i in range(1, 13)], [(1, 0), (0, 1), "z", (0, 0)], [2, 0, 3, 1]]
)
def model(request, vartype):
    rng, labels = np.random.default_rng(0), request.param
    model = dimod.BQM(vartype)
    model.add_linear_from({label: rng.normal() for label in labels})
    model.add_quadratic_from((u, v, rng.normal()) for u in labels for v in labels if u != v)
    model.offset = 1.5
    return model


def test_a_model_comes_back_with_its_labels_order_and_type(model):
    problem = qubo.from_bqm(model)
    back = qubo.to_bqm(problem, labels=model.variables, vartype=model.vartype)
    assert list(back.variables) == list(model.variables)
    dimod.testing.assert_bqm_almost_equal(back, model)
    bits = np.random.default_rng(1).integers(2, size=(20, problem.size))
    values = 2 * bits - 1 if model.vartype is dimod.SPIN else bits
    assert problem.energies(bits) == pytest.approx(model.energies((values, model.variables)))


def test_our_solver_answers_in_the_models_own_terms(model):
    found = qubo.DimodSampler(qubo.AnnealingSolver()).sample(model, seed=0, num_reads=3)
    assert (list(found.variables), found.vartype) == (list(model.variables), model.vartype)
    assert len(found) == 3
    assert found.first.sample == dimod.ExactSolver().sample(model).first.sample


def test_our_solver_works_inside_a_composite_and_keeps_a_cardinality():
    sampler = dimod.TruncateComposite(qubo.DimodSampler(qubo.TabuSolver(reads=5)), 2)
    found = sampler.sample_ising({"a": 1, "b": 2, "c": 3}, {}, cardinality=2, seed=0)
    assert (len(found), found.first.sample) == (2, {"a": 1, "b": 1, "c": -1})


def test_a_cardinality_survives_export():
    problem = qubo.benchmark_qubo(10, seed=0)
    first = dimod.ExactSolver().sample(qubo.to_bqm(problem)).first
    assert [first.sample[i] for i in range(10)] == qubo.ExactSolver().solve(problem).best.tolist()


def test_columns_and_counts_are_read_as_the_sampler_gives_them():
    class Reversed(dimod.RandomSampler):
        def sample(self, bqm, **_):
            row = ([[0, 1, 1]], [2, 1, 0])
            return dimod.SampleSet.from_samples_bqm(
                row, bqm, num_occurrences=[2], sort_labels=False
            )

    result = qubo.DimodSolver(Reversed()).solve(qubo.Qubo(np.eye(3)))
    assert result.samples.tolist() == [[1, 1, 0]] * 2


def test_the_small_penalty_beats_the_safe_one_and_repairs_are_reported():
    problem = qubo.benchmark_qubo(60, seed=0)
    small, safe, none = (
        qubo.DimodSolver(penalty=penalty, num_sweeps=200).solve(problem, seed=0)
        for penalty in ("small", "safe", 0)
    )
    assert small.energy < safe.energy
    assert 0 < small.info["penalty"] < safe.info["penalty"]
    assert none.repaired == np.count_nonzero(none.raw_samples.sum(axis=1) != 30) > 0
    assert (none.samples.sum(axis=1) == 30).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qubo.DimodSolver(num_sweps=3), "Did you mean 'num_sweeps'"),
        (lambda: qubo.DimodSolver(seed=3), "give the seed to solve"),
        (lambda: qubo.DimodSolver(dimod.ExactSolver), "an instance"),
        (lambda: qubo.from_bqm({}), "must be a dimod"),
        (lambda: qubo.to_bqm(qubo.Qubo(np.eye(2)), labels="aa"), "each of the 2 variables once"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
