"""Tables 5.5-5.6 of the evolution-strategy chapter: hyperparameter search on lcbench."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qsift.es.problems import yahpo
from qsift.studies.kind import Kind
from qsift.studies.kinds._es_methods import CHAPTER_BUDGET, check_run, measurements, search

if TYPE_CHECKING:
    import pandas as pd

    from qsift.studies.page import Section


@dataclass(frozen=True)
class Settings:
    task: int
    method: str = "default"
    budget: int = CHAPTER_BUDGET

    def __post_init__(self) -> None:
        check_run(self.method, self.budget)
        yahpo.check_task(self.task)


def run(settings: Settings, seed: int) -> dict[str, Any]:
    problem, budget = yahpo.lcbench(settings.task), settings.budget
    found = search(problem, settings.method, experiment="hyperparameters", budget=budget, seed=seed)
    return measurements(problem, found, budget)


def files(settings: Settings) -> list[Path]:
    return yahpo.surrogate_files()


def sections(results: "pd.DataFrame") -> Sequence["Section"]:
    from qsift.studies.kinds._es_lcbench_report import report

    return report(results)


KIND = Kind(Settings, run, sections, files)
