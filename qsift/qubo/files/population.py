"""A population from a table with one individual a row."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from qsift import tables
from qsift.arrays import Floats
from qsift.errors import InputError

_LABEL_NAME = re.compile(r"(.*[ _])?id|index|name|label|individual", re.IGNORECASE)


@dataclass(frozen=True)
class Population:
    """The arguments of `selection_qubo`, with the names that the table gave them."""

    points: Floats
    fitness: Floats
    """NaN where the cell is empty."""
    labels: Sequence[Hashable]
    """Each row's entry in the label column, or else its number, counting from 1."""
    coordinates: Sequence[str]
    """The columns that make up `points`."""


def read_population(
    path: str | Path,
    *,
    fitness: str = "fitness",
    label: str | None = None,
    ignore: Sequence[str] = (),
    **layout: Any,
) -> Population:
    """Read a table whose columns are coordinates, apart from `fitness`, `label` and `ignore`.

    The default `label` is a column of distinct entries that are text, or that is called id,
    index, name, label or individual. `layout` goes to `tables.read_table`.
    """
    table = tables.read_table(path, text=[*ignore, *filter(None, [label])], **layout)
    table = table.drop(columns=[tables.find_column(table, name, "--ignore") for name in ignore])
    values = table.pop(tables.find_column(table, fitness, "--fitness"))
    if not is_numeric_dtype(values):
        raise InputError(f"{path}: the fitness column {values.name!r} holds text, not numbers")
    if label is None and (label := _label_column(table)) is not None:
        # Read again with the labels as text, so that 007 stays 007.
        return read_population(path, fitness=fitness, label=label, ignore=ignore, **layout)
    labels: Sequence[Hashable] = range(1, len(table) + 1)
    if label is not None:
        labels = table.pop(tables.find_column(table, label, "--label")).fillna("").tolist()
    _check_coordinates(table, path)
    return Population(table.to_numpy(float), values.to_numpy(float), labels, list(table.columns))


def _label_column(table: pd.DataFrame) -> str | None:
    distinct = [str(name) for name, column in table.items() if column.is_unique]
    named = [name for name in distinct if _LABEL_NAME.fullmatch(name)]
    words = [name for name in distinct if not is_numeric_dtype(table[name])]
    return next(iter(named + words), None)


def _check_coordinates(table: pd.DataFrame, path: str | Path) -> None:
    if table.columns.empty:
        raise InputError(f"{path} has no columns of coordinates beside the fitness")
    for name, column in table.items():
        if not is_numeric_dtype(column):
            raise InputError(f"{path}: {name!r} holds text; leave it out with --ignore {name!r}")
        if (rows := np.flatnonzero(~np.isfinite(column.to_numpy(float)))).size:
            raise InputError(f"{path}: {name!r} is empty or infinite in data row {rows[0] + 1}")
