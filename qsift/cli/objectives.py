"""What `qsift evolve` optimises: a built-in problem, or the user's own function."""

import contextlib
import inspect
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from qsift import references
from qsift.cli.spaces import read_space
from qsift.errors import InputError


class ObjectiveError(InputError):
    """The user's function raised an exception."""


@dataclass(frozen=True)
class Objective:
    """A function whose values are in the user's own terms, such as an accuracy."""

    name: str
    function: Callable[[Any], Any]
    space: Any
    maximize: bool
    vectorized: bool
    measure: str = "value"
    best_possible: float | None = None


def find_objective(
    name: str,
    *,
    dimension: int | None,
    shift: int | None,
    parameters: list[str],
    bounds: str | None,
    maximize: bool,
    vectorized: bool,
) -> Objective:
    """The problem called `name`, or "module:name" for a function or a `Problem`."""
    from qsift.es.problems.catalogue import by_name
    from qsift.es.problems.problem import Problem

    if ":" not in name or name.lower().startswith("gym/"):
        found: Any = by_name(name, dimension=dimension, shift=shift)
        function = found
    else:
        found, function = _load(name), partial(_call_own, name)
        if shift is not None or (isinstance(found, Problem) and dimension is not None):
            raise InputError(f"{name} is not a built-in problem: leave out --shift and --dim")
    if not isinstance(found, Problem):
        _check_takes_one_point(name, found)
        space = read_space(parameters, bounds, dimension)
        return Objective(name.replace(".py:", ":"), function, space, maximize, vectorized)
    if parameters or bounds is not None or maximize:
        raise InputError(
            f"{name} has its own space and direction: leave out --param, --bounds and --maximize"
        )
    return Objective(
        found.name,
        partial(_score, function, found.higher_is_better),
        found.space,
        maximize=found.higher_is_better,
        vectorized=True,
        measure=found.measure,
        best_possible=None if found.optimum is None else found.score(found.optimum),
    )


def _check_takes_one_point(name: str, function: Any) -> None:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        raise InputError(
            f"{name} must be a function of one argument: a dict of the --param values, "
            "or an array with --bounds"
        ) from None
    except ValueError:  # A compiled function may have no signature to check.
        return


def _score(fitness: Callable[[Any], Any], higher_is_better: bool, points: Any) -> Any:
    return -fitness(points) if higher_is_better else fitness(points)


@cache
def _load(name: str) -> Any:
    """What the user's code prints goes to stderr, since stdout holds only the result."""
    with contextlib.redirect_stdout(sys.stderr):
        return references.resolve(name)


def _call_own(name: str, point: Any) -> Any:
    """Takes the name, so that a worker process imports the function through `_load` too."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return _load(name)(point)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent == Path.cwd()]
        place = (own or frames)[-1]
        raise ObjectiveError(
            f"{name} raised {type(error).__name__}: {error} "
            f"({Path(place.filename).name}, line {place.lineno})"
        ) from error
