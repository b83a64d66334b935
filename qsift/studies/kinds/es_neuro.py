"""Tables 5.7-5.8 of the evolution-strategy chapter: network weights for XOR and CartPole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qsift.errors import check_choice
from qsift.es.problems.catalogue import environment_of
from qsift.es.problems.networks import xor
from qsift.es.problems.policies import Policy, control
from qsift.studies.kind import Kind
from qsift.studies.kinds._es_methods import CHAPTER_BUDGET, check_run, measurements, search

if TYPE_CHECKING:
    import pandas as pd

    from qsift.studies.page import Section


@dataclass(frozen=True)
class Settings:
    problem: str
    """"xor", "cartpole", or "gym/" and the name of a Gymnasium environment."""
    method: str = "default"
    budget: int = CHAPTER_BUDGET

    def __post_init__(self) -> None:
        check_run(self.method, self.budget)
        if environment := environment_of(self.problem):
            control(environment)
        else:
            check_choice("problem", self.problem, ["xor", "cartpole", "gym/ENVIRONMENT"])


def run(settings: Settings, seed: int) -> dict[str, Any]:
    environment = environment_of(settings.problem)
    problem = control(environment, seed=seed) if environment else xor()
    found = search(
        problem,
        settings.method,
        experiment="neuroevolution",
        budget=settings.budget,
        seed=seed,
        target=problem.optimum,
    )
    measured = measurements(problem, found, settings.budget)
    if environment:
        measured["fresh_return"] = Policy(found.x, environment).returns(seed=seed).mean()
    return measured


def sections(results: "pd.DataFrame") -> Sequence["Section"]:
    from qsift.studies.kinds._es_neuro_report import report

    return report(results)


KIND = Kind(Settings, run, sections)
