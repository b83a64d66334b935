"""An Optuna sampler that breeds each trial from parents selected by a QUBO."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from qsift import seeds
from qsift.arrays import Floats
from qsift.errors import InputError, import_extra
from qsift.es.evolution import Evolution
from qsift.es.parameters import Categorical, Integer, Parameter, Real
from qsift.es.presets import configure
from qsift.es.run import Population, Run
from qsift.es.selection import Selection
from qsift.es.space import Space

if TYPE_CHECKING:
    import optuna
    from optuna.trial import FrozenTrial
else:
    optuna = import_extra("optuna", "optuna")

Distributions = dict[str, optuna.distributions.BaseDistribution]

_STEP = "qsift:step"
_FEWEST_OFFSPRING, _MOST_OFFSPRING = 10, 100
_LOCK = threading.Lock()  # Kept outside the sampler, which has to pickle.


@dataclass
class _Lineage:
    """What the sampler remembers of one study. All of it can be rebuilt from the trials."""

    study_name: str
    distributions: Distributions = field(default_factory=dict)
    parents: list["FrozenTrial"] = field(default_factory=list)
    considered: set[int] = field(default_factory=set)
    brood: list[tuple[dict[str, Any], float]] = field(default_factory=list)
    """The parameters and mutation step of each child that no trial has taken yet."""


class OptunaSampler(optuna.samplers.BaseSampler):
    """The self-adaptive evolution strategy as `optuna.create_study(sampler=...)`.

    A generation is bred whenever the last one has been handed out, from the previous parents and
    the trials finished since, so parallel workers never wait. By default generations grow with
    the study, from 10 trials to 100. The options are those of `es.minimize`.
    """

    def __init__(
        self,
        *,
        selection: Selection | None = None,
        parents: int | None = None,
        offspring: int | None = None,
        seed: seeds.Seed = None,
    ) -> None:
        strategy = configure(Evolution(), selection=selection, parents=parents, offspring=offspring)
        assert isinstance(strategy, Evolution)
        self._strategy = strategy
        self._seed = seeds.sequence(seed)
        self._lineage = _Lineage("")

    def infer_relative_search_space(
        self, study: optuna.Study, trial: "FrozenTrial"
    ) -> Distributions:
        """Every parameter that a finished trial has used, conditional ones included."""
        with _LOCK:
            lineage = self._lineage_of(study)
            if lineage.brood:
                return lineage.distributions
        used = (item for each in _completed(study) for item in each.distributions.items())
        return {name: kind for name, kind in dict(used).items() if not kind.single()}

    def sample_relative(
        self, study: optuna.Study, trial: "FrozenTrial", search_space: Distributions
    ) -> dict[str, Any]:
        with _LOCK:
            lineage = self._lineage_of(study)
            if not search_space:
                return {}
            if not lineage.brood or search_space != lineage.distributions:
                lineage.distributions = search_space
                self._breed(study, lineage, seeds.child(self._seed, trial.number))
            parameters, step = lineage.brood.pop()
        study._storage.set_trial_system_attr(trial._trial_id, _STEP, step)
        return parameters

    def sample_independent(
        self,
        study: optuna.Study,
        trial: "FrozenTrial",
        param_name: str,
        param_distribution: optuna.distributions.BaseDistribution,
    ) -> Any:
        """A uniform value, for a parameter that no finished trial has used in this range."""
        _check_one_objective(study)
        random = seeds.generator(seeds.child(self._seed, trial.number, *param_name.encode()))
        space = Space([_as_parameter(param_distribution)])
        ((number,),) = space.decode(random.random((1, space.dimensions)))
        return _as_value(param_distribution, number)

    def _lineage_of(self, study: optuna.Study) -> _Lineage:
        _check_one_objective(study)
        if self._lineage.study_name != study.study_name:
            self._lineage = _Lineage(study.study_name)
        return self._lineage

    def _breed(self, study: optuna.Study, lineage: _Lineage, seed: np.random.SeedSequence) -> None:
        trials, kinds = _completed(study), lineage.distributions
        usual = min(max(math.isqrt(len(trials)), _FEWEST_OFFSPRING), _MOST_OFFSPRING)
        size, offspring = self._strategy.sizes(usual)
        run = Run(Space(map(_as_parameter, kinds.values())), offspring, seed, None)
        missing = offspring - len(trials)
        if missing > 0:
            points = run.rng.random((missing, run.space.dimensions))
            steps = np.full(missing, self._strategy.mutation.step)
        else:
            new = [trial for trial in trials if trial.number not in lineage.considered]
            lineage.considered.update(trial.number for trial in new)
            pool = _best_first(new + lineage.parents, study)[: size + offspring]
            parents = run.select(self._strategy.selection, self._population(pool, kinds, run), size)
            lineage.parents = [pool[int(rank)] for rank in parents.fitness]
            points, steps = self._strategy.children(run, parents, offspring)
        lineage.brood = [
            (dict(zip(kinds, map(_as_value, kinds.values(), numbers), strict=True)), step)
            for numbers, step in zip(run.space.decode(points), steps.tolist(), strict=True)
        ]

    def _population(self, pool: list["FrozenTrial"], kinds: Distributions, run: Run) -> Population:
        """Fitness is the place in `pool`, which also ranks infinite values and constraints."""
        points = np.array([_encode(trial.params, kinds, run) for trial in pool])
        steps = [trial.system_attrs.get(_STEP, self._strategy.mutation.step) for trial in pool]
        return Population(points, np.arange(len(pool), dtype=float), np.array(steps))


def _check_one_objective(study: optuna.Study) -> None:
    if len(study.directions) > 1:
        raise InputError("OptunaSampler takes one objective; for several, use NSGAIISampler")


def _completed(study: optuna.Study) -> list["FrozenTrial"]:
    return study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.COMPLETE])


def _best_first(trials: Sequence["FrozenTrial"], study: optuna.Study) -> list["FrozenTrial"]:
    sign = -1 if study.direction == optuna.study.StudyDirection.MAXIMIZE else 1

    def badness(trial: "FrozenTrial") -> tuple[float, float]:
        constraints = getattr(trial, "constraints", {})  # New in Optuna 5.
        return sum(max(excess, 0) for excess in constraints.values()), sign * trial.values[0]

    return sorted(trials, key=badness)


def _encode(parameters: Mapping[str, Any], kinds: Distributions, run: Run) -> Floats:
    """A trial's row of the unit box. A parameter that it did not use gets a random place."""
    (numbers,) = run.space.decode(run.rng.random((1, run.space.dimensions)))
    for column, (name, kind) in enumerate(kinds.items()):
        if name in parameters:
            numbers[column] = _as_number(kind, parameters[name])
    return run.space.encode(numbers)


def _as_parameter(kind: Any) -> Parameter:
    """Choices and stepped ranges are searched by their position."""
    if isinstance(kind, optuna.distributions.CategoricalDistribution):
        return Categorical(range(len(kind.choices)))
    if kind.step is None:
        return Real(kind.low, kind.high, log=kind.log)
    if kind.log:
        return Integer(kind.low, kind.high, log=True)
    return Integer(0, round((kind.high - kind.low) / kind.step))


def _as_value(kind: Any, number: Any) -> Any:
    if isinstance(kind, optuna.distributions.CategoricalDistribution):
        return kind.choices[int(number)]
    if kind.step is None:
        return float(number)
    return number if kind.log else min(kind.low + number * kind.step, kind.high)


def _as_number(kind: Any, value: Any) -> float:
    """The inverse of `_as_value`. A value from an earlier, other range moves to the nearest end."""
    if isinstance(kind, optuna.distributions.CategoricalDistribution):
        return int(kind.to_internal_repr(value))
    inside: float = min(max(value, kind.low), kind.high)
    return inside if kind.step is None or kind.log else round((inside - kind.low) / kind.step)
