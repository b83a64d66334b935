import math
import pickle

import numpy as np
import optuna
import pytest
from optuna.testing import pytest_samplers

from qsift import es

optuna.logging.set_verbosity(optuna.logging.ERROR)


class TestConformance(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.SingleOnlySamplerTestCase,
):
    # With two offspring, even the suite's shortest studies reach selection and breeding.
    @pytest.fixture(params=[None, 2])
    def sampler(self, request):
        return lambda: es.OptunaSampler(offspring=request.param, seed=0)


def mixed(trial):
    rate = trial.suggest_float("rate", 1e-5, 1, log=True)
    width = trial.suggest_int("width", 10, 100, step=10)
    share = trial.suggest_float("share", 0, 1, step=0.1)
    kind = trial.suggest_categorical("kind", [None, "b", 3])
    return math.log10(rate / 1e-3) ** 2 + abs(width - 70) / 20 + abs(share - 0.3) + (kind != "b")


def study_of(objective, trials, direction="minimize", n_jobs=1, **options):
    study = optuna.create_study(
        sampler=es.OptunaSampler(**{"seed": 0} | options), direction=direction
    )
    study.optimize(objective, n_trials=trials, n_jobs=n_jobs, catch=RuntimeError)
    return study


def parameters(study):
    return [trial.params for trial in study.trials]


@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_it_finds_the_optimum_of_a_mixed_space(direction, sign):
    best = study_of(lambda trial: sign * mixed(trial), 300, direction).best_params
    rate, share = pytest.approx(1e-3, rel=0.2), pytest.approx(0.3)
    assert best == {"rate": rate, "width": 70, "share": share, "kind": "b"}


def test_the_seed_fixes_the_trials_and_a_pickled_study_goes_on_unchanged():
    halfway = pickle.loads(pickle.dumps(study_of(mixed, 25)))
    halfway.optimize(mixed, n_trials=15)
    assert parameters(halfway) == parameters(study_of(mixed, 40))
    assert parameters(halfway) != parameters(study_of(mixed, 40, seed=1))


def test_the_selection_is_the_callers():
    sizes = []

    class Noting:
        def select(self, points, fitness, parents, *, seed=None):
            sizes.append((len(points), parents))
            return np.argsort(fitness)[:parents]

    study_of(mixed, 30, selection=Noting(), parents=3, offspring=10)
    assert sizes == [(10, 3), (13, 3)]


def test_conditional_parameters_are_evolved_too():
    def objective(trial):
        if trial.suggest_categorical("branch", ["x", "y"]) == "y":
            return 1 + trial.suggest_float("y", 0, 1)
        return abs(trial.suggest_float("x", -10, 10) - 4)

    assert np.median([trial.value for trial in study_of(objective, 150).trials[-30:]]) < 0.5


def test_a_new_sampler_breeds_from_the_trials_that_a_study_holds():
    def objective(trial):
        return abs(trial.suggest_float("x", -100, 100) - 40)

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, n_trials=100)
    study.sampler = es.OptunaSampler(seed=0)
    study.optimize(objective, n_trials=10)
    assert np.median([trial.value for trial in study.trials[100:]]) < 20


def test_failed_pruned_and_infinite_trials_do_not_stop_threads():
    def objective(trial):
        x = trial.suggest_float("x", -10, 10)
        if x < -6:
            raise RuntimeError
        if x < -2:
            raise optuna.TrialPruned
        return math.inf if x > 6 else abs(x - 2)

    study = study_of(objective, 200, n_jobs=2)
    assert len({trial.params["x"] for trial in study.trials}) == 200
    assert study.best_value < 0.1


@pytest.mark.skipif(not hasattr(optuna.Trial, "set_constraint"), reason="needs Optuna 5")
def test_feasible_trials_are_preferred():
    def objective(trial):
        x = trial.suggest_float("x", -10, 10)
        trial.set_constraint("at least 3", 3 - x)
        return x

    late = [trial.value for trial in study_of(objective, 150).trials[-30:]]
    assert np.median(late) == pytest.approx(3, abs=1)
