"""The strategies that have a name."""

import dataclasses
from collections.abc import Callable
from typing import Any

from qsift.errors import InputError, check_choice
from qsift.es.evolution import Evolution, RandomSearch
from qsift.es.hybrid import Hybrid
from qsift.es.niching import ManyOptima
from qsift.es.run import Strategy
from qsift.es.selection import PaperSelection, QuboSelection, RankSelection, Selection
from qsift.es.variation import GaussianMutation, IntermediateRecombination


def _algorithm_2(selection: Selection, survival: str) -> Evolution:
    """The chapter gives no sigma; 0.9 in a box 10 wide comes closest to its tables."""
    return Evolution(
        selection=selection,
        recombination=IntermediateRecombination(),
        mutation=GaussianMutation(0.09),
        offspring=100,
        survival=survival,
    )


_PRESETS: dict[str, Callable[[], Strategy]] = {
    "default": Hybrid,
    "self-adaptive": Evolution,
    "many-optima": ManyOptima,
    "qa-es-plus": lambda: _algorithm_2(QuboSelection(), "best"),
    "qa-es-comma": lambda: _algorithm_2(QuboSelection(), "comma"),
    "es-plus": lambda: _algorithm_2(RankSelection(), "best"),
    "es-comma": lambda: _algorithm_2(RankSelection(), "comma"),
    "paper": lambda: _algorithm_2(PaperSelection(), "best"),
    "random-search": RandomSearch,
}
PRESETS = tuple(_PRESETS)
"""The names that `strategy` takes."""


def preset(name: str, **changes: Any) -> Strategy:
    """A named strategy, with `changes` to its parts and sizes."""
    return configure(_PRESETS[check_choice("strategy", name, PRESETS)](), **changes)


def configure(strategy: str | Strategy, **changes: Any) -> Strategy:
    """The strategy with each of `changes` that is not None."""
    if isinstance(strategy, str):
        return preset(strategy, **changes)
    if isinstance(strategy, type) or not isinstance(strategy, Strategy):
        raise InputError(
            f"strategy must be one of {PRESETS} or a strategy object, not {strategy!r}"
        )
    given = {name: value for name, value in changes.items() if value is not None}
    unknown = given.keys() - getattr(strategy, "__dataclass_fields__", {}).keys()
    if unknown:
        raise InputError(f"{type(strategy).__name__} has no {min(unknown)}; leave that option out")
    return dataclasses.replace(strategy, **given) if given else strategy  # type: ignore[type-var]
