"""The architectures that fit in a circuit: threshold units with whole-number weights."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from qsift.arrays import Bits
from qsift.errors import InputError, check_count

MAX_INPUTS = 32
MAX_HIDDEN = 8


@dataclass(frozen=True)
class Network:
    """One output unit, which answers 1 where bias + weights . signals >= 0.

    The signals are the `inputs` (column numbers) and the `products`, each the AND of some columns.
    With `hidden` units, those read the signals and the output unit reads them. Every weight starts
    in superposition; the perceptron rule trains those of the output unit.
    """

    inputs: Sequence[int]
    products: Sequence[Sequence[int]] = ()
    hidden: int = 0

    def __post_init__(self) -> None:
        products = _as_tuple("products", self.products, "[(0, 1)]")
        object.__setattr__(self, "inputs", _columns("inputs", self.inputs))
        object.__setattr__(self, "products", tuple(_columns("a product", p) for p in products))
        check_count("hidden", self.hidden, minimum=0, limit=MAX_HIDDEN)
        check_count("the number of inputs and products", len(self._terms), limit=MAX_INPUTS)

    @classmethod
    def named(cls, name: str, columns: int) -> "Network":
        """A network on all columns: `perceptron`, `product` (with every pair), or `hidden2` etc."""
        inputs = range(check_count("the number of columns", columns, limit=MAX_INPUTS))
        if name == "perceptron":
            return cls(inputs)
        if name == "product":
            return cls(inputs, list(combinations(inputs, 2)))
        if units := re.fullmatch(r"hidden([1-9][0-9]{0,3})", str(name)):
            return cls(inputs, hidden=int(units[1]))
        raise InputError(
            f"unknown architecture {name!r}. Choose from: perceptron, product, hidden1, hidden2 ..."
        )

    @property
    def fan_in(self) -> int:
        """The number of weights of the output unit, with its bias."""
        return 1 + (self.hidden or len(self._terms))

    @property
    def parameters(self) -> int:
        """The number of weights and biases."""
        return self.fan_in + self.hidden * (1 + len(self._terms))

    def signals(self, rows: Bits) -> Bits:
        """The inputs and then the products, along the last axis."""
        last = max(max(term) for term in self._terms)
        if last >= rows.shape[-1]:
            raise InputError(
                f"the network reads column {last}, but the columns are 0 to {rows.shape[-1] - 1}"
            )
        return np.stack([rows[..., list(term)].min(axis=-1) for term in self._terms], axis=-1)

    @property
    def _terms(self) -> list[Sequence[int]]:
        return [*((column,) for column in self.inputs), *self.products]

    def __str__(self) -> str:
        terms = ", ".join("*".join(f"x{column}" for column in term) for term in self._terms)
        return f"{self.hidden} hidden ({terms})" if self.hidden else f"perceptron ({terms})"


def _as_tuple(name: str, values: object, example: str) -> tuple[object, ...]:
    if not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list such as {example}, not {values!r}")
    return tuple(values)


def _columns(name: str, values: object) -> tuple[int, ...]:
    columns = _as_tuple(name, values, "(0, 1)")
    if not columns and name != "inputs":
        raise InputError(f"{name} needs at least one column")
    return tuple(check_count(f"a column of {name}", column, minimum=0) for column in columns)
