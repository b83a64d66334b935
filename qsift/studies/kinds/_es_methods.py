"""The methods that the three studies of the evolution-strategy chapter compare."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from qsift import es
from qsift.arrays import Floats
from qsift.errors import check_choice, check_count
from qsift.es.problems.problem import Problem
from qsift.qubo.paper import PAPER_SETTINGS

CHAPTER_BUDGET = 10_000
"""100 generations of 100."""
MAX_BUDGET = 10_000_000
_CURVE_POINTS = 100


@dataclass(frozen=True)
class _CrossoverFromTheWorst:
    """One-point crossover in which the first parent is always the least fit."""

    def recombine(self, first: Floats, parents: Floats, rng: np.random.Generator) -> Floats:
        worst = np.broadcast_to(parents[-1], first.shape)
        return es.OnePointCrossover().recombine(worst, parents, rng)


# With these in place of Algorithm 2's parts, runs give the numbers of Tables 5.2-5.4.
_MATCHING = {
    "selection": es.RandomSelection(),
    "recombination": es.OnePointCrossover(),
    "boundary": "redraw",
}

# Each is a preset and the changes to it. The printed QUBO is added for each experiment.
_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "printed-qa-es-plus": ("qa-es-plus", {}),
    "printed-qa-es-comma": ("qa-es-comma", {}),
    "random-selection": ("es-plus", {"selection": es.RandomSelection()}),
    "matching-plus": ("es-plus", _MATCHING | {"mating": "best"}),
    "matching-comma": ("es-comma", _MATCHING | {"mating": "each"}),
    "matching-worst": ("es-comma", _MATCHING | {"recombination": _CrossoverFromTheWorst()}),
}
METHODS = (*es.PRESETS, *_VARIANTS)


def check_run(method: str, budget: int) -> None:
    """Refuse the settings that all three studies share, before any task runs."""
    check_choice("method", method, METHODS)
    check_count("budget", budget, limit=MAX_BUDGET)


def search(
    problem: Problem, method: str, *, experiment: str, budget: int, seed: int, **options: Any
) -> es.Result:
    """Run one of `METHODS`. `experiment` picks the chapter's weights for its printed QUBO."""
    preset, changes = _VARIANTS.get(method, (method, {}))
    if method.startswith("printed-"):
        changes = {"selection": _printed_selection(problem, experiment)}
    strategy = es.preset(preset, **changes)
    options |= {"budget": budget, "seed": seed, "strategy": strategy}
    return es.minimize(problem, problem.space, vectorized=True, **options)


def _printed_selection(problem: Problem, experiment: str) -> es.PaperSelection:
    settings = dict(PAPER_SETTINGS[experiment])
    if settings["measure"] == "distance":
        # Selection sees the unit box, but the chapter measures distances between raw weights.
        settings["beta"] *= float(np.ptp(np.array(problem.space)))
    return es.PaperSelection(**settings)


def measurements(problem: Problem, found: es.Result, budget: int) -> dict[str, Any]:
    """The best score, its course, and how many individuals the selections took."""
    best_so_far = np.fmin.accumulate(found.history.values)
    # A run that stopped at the optimum keeps its value to the end of the budget.
    positions = np.minimum(curve_evaluations(budget), found.nfev) - 1
    choices = [(len(each.ranks), each.candidates) for each in found.history.selections]
    return {
        "best": problem.score(found.fun),
        "evaluations": found.nfev,
        "selections": len(choices),
        "selected_everybody": sum(taken == offered for taken, offered in choices),
        "selected_nobody": sum(taken == 0 for taken, _ in choices),
        "selected_half": sum(taken == offered // 2 for taken, offered in choices),
        "curve": problem.score(best_so_far[positions]),
    }


def curve_evaluations(budget: int) -> Any:
    """The counts of evaluations at which a curve holds the best score."""
    return np.unique(np.ceil(np.arange(1, _CURVE_POINTS + 1) * budget / _CURVE_POINTS).astype(int))
