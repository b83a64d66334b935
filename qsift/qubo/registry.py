"""Solvers by name, for the command line and for studies."""

import importlib
import inspect
from typing import Any

from qsift.errors import check_choice
from qsift.qubo.solver import QuboSolver

# Each module is imported only when its solver is asked for.
_SOLVERS = {
    "anneal": ("annealing", "AnnealingSolver"),
    "tabu": ("tabu", "TabuSolver"),
    "exact": ("exact", "ExactSolver"),
    "greedy": ("controls", "GreedySolver"),
    "random": ("controls", "RandomSolver"),
    "neal": ("dimod", "DimodSolver"),
    "qaoa": ("qaoa.solver", "QaoaSolver"),
    "stock": ("stock", "StockQaoaSolver"),
}
SOLVER_NAMES = tuple(_SOLVERS)


def make_solver(name: str, **options: Any) -> QuboSolver:
    """The solver called `name`, one of `SOLVER_NAMES`, built with these options."""
    for option in options:
        check_choice(f"option of the {name} solver", option, solver_options(name))
    solver: QuboSolver = _solver_class(name)(**options)
    return solver


def solver_options(name: str) -> list[str]:
    """The options that `make_solver` takes for this solver."""
    parameters = inspect.signature(_solver_class(name)).parameters.values()
    return [option.name for option in parameters if option.kind is not option.VAR_KEYWORD]


def _solver_class(name: str) -> Any:
    module, attribute = _SOLVERS[check_choice("solver", name, SOLVER_NAMES)]
    return getattr(importlib.import_module(f"qsift.qubo.{module}"), attribute)
