"""Tables 5.2-5.4 of the evolution-strategy chapter: six functions in 3, 20 and 50 dimensions."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qsift import references
from qsift.errors import InputError
from qsift.es.problems.catalogue import by_name
from qsift.es.problems.problem import Problem
from qsift.studies.kind import Kind
from qsift.studies.kinds._es_methods import CHAPTER_BUDGET, check_run, measurements, search

if TYPE_CHECKING:
    import pandas as pd

    from qsift.studies.page import Section


@dataclass(frozen=True)
class Settings:
    function: str
    """One of the six, "bbob/1" to "bbob/24", or "module:name" for a `Problem` of your own."""
    dimension: int
    method: str = "default"
    shifted: bool = False
    """Move the optimum, to another place for each seed."""
    budget: int = CHAPTER_BUDGET

    def __post_init__(self) -> None:
        check_run(self.method, self.budget)
        self.problem(0)

    def problem(self, seed: int) -> Problem:
        if ":" not in self.function:
            shift = seed if self.shifted else None
            return by_name(self.function, dimension=self.dimension, shift=shift)
        own = references.resolve(self.function)
        if not isinstance(own, Problem) or len(own.space) != self.dimension or self.shifted:
            raise InputError(
                f"{self.function} must be an es.problems.Problem of dimension {self.dimension}, "
                "and cannot be shifted"
            )
        return own


def run(settings: Settings, seed: int) -> dict[str, Any]:
    problem, budget = settings.problem(seed), settings.budget
    found = search(problem, settings.method, experiment="functions", budget=budget, seed=seed)
    measured = measurements(problem, found, budget)
    # With no known optimum, the error is the fitness itself.
    floor = problem.optimum or 0.0
    errors = problem.score(measured["curve"]) - floor
    return measured | {"error": found.fun - floor, "curve": errors}


def files(settings: Settings) -> list[Path]:
    """The user's own module, so that editing it runs the tasks again."""
    module, colon, _ = settings.function.replace(".py:", ":").partition(":")
    return [Path(inspect.getfile(references.resolve(module)))] if colon else []


def sections(results: "pd.DataFrame") -> Sequence["Section"]:
    from qsift.studies.kinds._es_functions_report import report

    return report(results)


KIND = Kind(Settings, run, sections, files)
