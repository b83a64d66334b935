"""The kinds of parameter that a search space is made of."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from qsift.errors import InputError, check_number

MAX_INTEGER = 2**50
"""Every integer up to this size has a stretch of the unit interval to itself."""


@dataclass(frozen=True)
class Real:
    """A float from `low` to `high`. With `log`, each factor of ten gets an equal share."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            object.__setattr__(self, name, check_number(name, getattr(self, name)))
        _check_range(self)


@dataclass(frozen=True)
class Integer:
    """An int from `low` to `high`, both included, on a linear or a log scale."""

    low: int
    high: int
    log: bool = False

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            bound = check_number(name, getattr(self, name))
            if not bound.is_integer() or abs(bound) > MAX_INTEGER:
                raise InputError(f"{name} must be a whole number within +-2**50, not {bound:g}")
            object.__setattr__(self, name, int(bound))
        _check_range(self)


@dataclass(frozen=True, init=False)
class Categorical:
    """One of `choices`, which may be any objects. The objective gets the object itself."""

    choices: tuple[Any, ...]

    def __init__(self, choices: Iterable[Any]) -> None:
        # A set's order changes between processes, and with it the meaning of a seed.
        if isinstance(choices, str | set | frozenset) or not isinstance(choices, Iterable):
            raise InputError(f"choices must be a list, such as ['relu', 'tanh'], not {choices!r}")
        object.__setattr__(self, "choices", tuple(choices))
        if not self.choices:
            raise InputError("choices is empty; give at least one")


Parameter: TypeAlias = Real | Integer | Categorical


def _check_range(parameter: Real | Integer) -> None:
    low, high = parameter.low, parameter.high
    if low > high:
        raise InputError(f"low ({low:g}) is above high ({high:g}); swap them")
    if not math.isfinite(high - low):
        raise InputError(f"the range from {low:g} to {high:g} overflows; narrow it")
    if parameter.log and low <= 0:
        raise InputError(f"log=True needs a positive low, not {low:g}")
