"""The map between a user's parameters and the unit box in which every strategy works."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, TypeAlias

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.errors import InputError, check_count, check_number
from qsift.es.parameters import Categorical, Integer, Parameter, Real

MAX_PARAMETERS = 10_000

Point: TypeAlias = Any
"""What the objective gets: an array, a dict, or a list if unnamed parameters are not all real."""
SpaceLike: TypeAlias = "Space | Mapping[str, Any] | Iterable[Any]"


class Space:
    """A list or a dict of `Real`, `Integer`, `Categorical` or `(low, high)` pairs.

    Each parameter that can vary is one coordinate of the unit box, whatever its range and scale.
    """

    def __init__(self, parameters: SpaceLike) -> None:
        self.names: tuple[str, ...] | None
        self.parameters: tuple[Parameter, ...]
        if isinstance(parameters, Space):
            self.names, self.parameters = parameters.names, parameters.parameters
        else:
            self.names, self.parameters = _parse(parameters)
        self._low, self._high = np.array([_bounds(each) for each in self.parameters]).T
        self._whole = np.array([not isinstance(each, Real) for each in self.parameters])
        self._log = np.array([getattr(each, "log", False) for each in self.parameters], dtype=bool)
        self._free = np.flatnonzero(self._low < self._high)
        # Half a step more on each side gives an integer's ends as much room as its other values.
        margin = self._whole / 2
        self._origin = self._to_scale(self._low - margin)
        self._width = self._to_scale(self._high + margin) - self._origin
        self._is_array = self.names is None and not self._whole.any()

        self.dimensions = len(self._free)
        """How many parameters can vary."""
        self.levels: Floats = np.where(self._whole, self._high - self._low + 1, np.inf)[self._free]
        """How many values each coordinate has: infinitely many if it is real."""
        self.discrete: Indices = np.flatnonzero(np.isfinite(self.levels))
        """The integer and categorical coordinates."""
        self.size: float = math.prod(self.levels.tolist())
        """How many different points there are."""
        self.has_repeats = bool(self.discrete.size) or not self.dimensions
        """Whether different rows of the unit box can be the same point."""

    def decode(self, unit: Floats) -> list[Point]:
        """The point for each row of the unit box."""
        if self._is_array:
            return list(self._numbers(unit))
        rows = zip(*self._columns(unit), strict=True)
        if self.names is None:
            return [list(row) for row in rows]
        return [dict(zip(self.names, row, strict=True)) for row in rows]

    def decode_batch(self, unit: Floats) -> Any:
        """All rows at once: an array with a row for each point, or a dict of columns."""
        if self._is_array:
            return self._numbers(unit)
        if self.names is None:
            return self.decode(unit)
        columns = zip(self.names, self.parameters, self._columns(unit), strict=True)
        return {
            name: np.fromiter(column, object) if isinstance(kind, Categorical) else np.array(column)
            for name, kind, column in columns
        }

    def encode(self, point: Point) -> Floats:
        """The row of the unit box for one point. Raises if the point is not in the space."""
        labels = self.names or range(len(self.parameters))
        numbers = []
        for label, kind, value in zip(labels, self.parameters, self._listed(point), strict=True):
            numbers.append(_as_number(f"parameter {label!r}", kind, value))
        return self._unit(np.array([numbers]))[0]  # type: ignore[no-any-return]

    def snap(self, unit: Floats) -> Floats:
        """Move discrete coordinates to their value's own place, so equal points get equal rows."""
        snapped = unit.copy()
        if self.discrete.size:
            snapped[:, self.discrete] = self._unit(self._numbers(unit))[:, self.discrete]
        return snapped

    def jump(self, unit: Floats, rng: np.random.Generator) -> Floats:
        """Now and then, move an integer by one and draw a category afresh.

        Otherwise a discrete parameter would freeze once mutation steps are smaller than its own.
        """
        if not self.discrete.size:
            return unit
        unordered = np.array([isinstance(each, Categorical) for each in self.parameters])
        numbers = self._numbers(unit)
        stepped = numbers + rng.choice([-1, 1], numbers.shape)
        drawn = np.floor(rng.random(numbers.shape) * (self._high + 1))
        moved = self._unit(np.where(unordered, drawn, stepped).clip(self._low, self._high))
        chance = np.isfinite(self.levels) / (self.dimensions + 2)
        return np.where(rng.random(unit.shape) < chance, moved, unit)

    def describe(self) -> dict[str, Any]:
        """The space as plain values, which are the same in every process."""
        labels = self.names or map(str, range(len(self.parameters)))
        return dict(zip(labels, map(_describe, self.parameters), strict=True))

    def _numbers(self, unit: Floats) -> Floats:
        """Every parameter's value, a category's being its position among the choices."""
        numbers = np.zeros((len(unit), len(self.parameters)))
        numbers[:, self._free] = unit
        numbers = self._origin + numbers * self._width
        np.exp(numbers, out=numbers, where=self._log)
        np.rint(numbers, out=numbers, where=self._whole)
        return np.minimum(np.maximum(numbers, self._low), self._high)

    def _unit(self, numbers: Floats) -> Floats:
        return (self._to_scale(numbers) - self._origin)[:, self._free] / self._width[self._free]

    def _to_scale(self, numbers: Floats) -> Floats:
        scaled: Floats = np.log(numbers, out=numbers.copy(), where=self._log)
        return scaled

    def _columns(self, unit: Floats) -> list[list[Any]]:
        columns = self._numbers(unit).T.tolist()
        return [_as_values(*pair) for pair in zip(self.parameters, columns, strict=True)]

    def _listed(self, point: Point) -> list[Any]:
        if self.names is not None:
            if not isinstance(point, Mapping) or set(point) != set(self.names):
                raise InputError(f"a point is a dict with the keys {self.names}, not {point!r}")
            return [point[name] for name in self.names]
        values = list(point) if isinstance(point, Iterable) else [point]
        if isinstance(point, Mapping) or len(values) != len(self.parameters):
            raise InputError(f"a point is a list of {len(self.parameters)} values, not {point!r}")
        return values

    def __repr__(self) -> str:
        named = self.names and dict(zip(self.names, self.parameters, strict=True))
        return f"Space({named or list(self.parameters)})"


def _parse(entries: object) -> tuple[tuple[str, ...] | None, tuple[Parameter, ...]]:
    if isinstance(entries, str) or not isinstance(entries, Iterable):
        raise InputError(f"space must be a list of (low, high) pairs or a dict, not {entries!r}")
    names = tuple(entries) if isinstance(entries, Mapping) else None
    labelled = list(entries.items() if isinstance(entries, Mapping) else enumerate(entries))
    if not labelled:
        raise InputError("space has no parameters; give at least one, such as [(0, 1)]")
    check_count("the number of parameters", len(labelled), limit=MAX_PARAMETERS)
    if names and not all(isinstance(name, str) for name in names):
        raise InputError(f"parameter names must be strings, not {names}")
    return names, tuple(_as_parameter(label, entry) for label, entry in labelled)


def _as_parameter(label: str | int, entry: Any) -> Parameter:
    if isinstance(entry, Parameter):
        return entry
    # Beside a name, other tools read [16, 32] as two choices; guessing could search the wrong set.
    pair_types = tuple if isinstance(label, str) else (tuple, list, np.ndarray)
    if not isinstance(entry, pair_types) or len(entry) != 2:
        raise InputError(
            f"parameter {label!r} is {entry!r}; write a (low, high) tuple, Real(low, high), "
            "Integer(low, high) or Categorical(choices)"
        )
    try:
        return Real(entry[0], entry[1])
    except InputError as error:
        raise InputError(f"parameter {label!r}: {error}") from None


def _bounds(kind: Parameter) -> tuple[float, float]:
    if isinstance(kind, Categorical):
        return 0.0, len(kind.choices) - 1.0
    return float(kind.low), float(kind.high)


def _as_values(kind: Parameter, numbers: list[float]) -> list[Any]:
    if isinstance(kind, Categorical):
        return [kind.choices[int(number)] for number in numbers]
    return list(map(int, numbers)) if isinstance(kind, Integer) else numbers


def _as_number(name: str, kind: Parameter, value: Any) -> float:
    if isinstance(kind, Categorical):
        # Identity goes first, since True == 1 and both may be choices.
        matches = [index for index, choice in enumerate(kind.choices) if choice is value] or [
            index for index, choice in enumerate(kind.choices) if np.all(choice == value)
        ]
        if matches:
            return float(matches[0])
    else:
        number = check_number(name, value)
        if kind.low <= number <= kind.high and (isinstance(kind, Real) or number.is_integer()):
            return number
    raise InputError(f"{name} is {value!r}, which is not in {kind}")


def _describe(kind: Parameter) -> dict[str, Any]:
    if isinstance(kind, Categorical):
        choices = [re.sub(r" at 0x[0-9a-fA-F]+", "", repr(choice)) for choice in kind.choices]
        return {"type": "Categorical", "choices": choices}
    return {"type": type(kind).__name__, **asdict(kind), "log": bool(kind.log)}
