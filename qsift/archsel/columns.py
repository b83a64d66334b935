"""What each column of a table is. Labels are never looked at, so nothing leaks from them."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from qsift.arrays import Floats
from qsift.errors import InputError, check_choice, check_count

MAX_CATEGORIES = 50
MAX_CELLS = 100_000_000
"""Rows times network inputs."""

_LARGEST_VALUE = 1e150  # A variance is a sum of squares, and must stay finite.
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|uuid|index)$|[a-z](Id|ID)$|^(?i:id[\W_]|unnamed: 0$)")

_OVERRIDE = (
    "Say what a column is with --number, --text or --ignore "
    '(in Python: columns={name: "number", "category" or "ignore"})'
)


@dataclass(frozen=True)
class Column:
    """One column, as it was understood."""

    name: Hashable
    kind: str
    """One of number, flag (only 0 and 1), category and ignore."""
    inputs: int
    """The network inputs that it becomes."""
    blanks: int
    detail: str = ""
    """Its number of categories, or why it is left out."""


def as_table(X: Any) -> Any:
    """`X` as a DataFrame or a 2-D array, the two forms that the preprocessing takes."""
    if sparse.issparse(X):
        _check_size(X.shape[0], X.shape[-1])
        X = X.toarray()
    elif not isinstance(X, pd.DataFrame):
        try:
            X = np.asarray(X)
        except ValueError as error:
            raise InputError(f"X must have rows of one length: {error}") from error
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"X must be a table with one row an example, but has shape {X.shape}")
    return X


def describe_columns(table: Any, kinds: Mapping[Any, str] | None = None) -> tuple[Column, ...]:
    """Understand each column. `kinds` overrides that by name, or for an array by position."""
    frame = pd.DataFrame(table, copy=False)
    if frame.columns.has_duplicates:
        raise InputError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]!r}")
    kinds = kinds or {}
    for name, kind in kinds.items():
        if name not in frame.columns:
            check_choice("column", name, map(repr, frame.columns))
        check_choice("kind of column", kind, ["number", "category", "ignore"])
    columns = tuple(_describe(values, kinds.get(name)) for name, values in frame.items())
    if not input_count(columns):
        reasons = "; ".join(f"{column.name!r}: {column.detail}" for column in columns[:5])
        raise InputError(f"no column is left to learn from ({reasons}). {_OVERRIDE}")
    _check_size(len(frame), input_count(columns))
    return columns


def input_count(columns: tuple[Column, ...]) -> int:
    """The inputs of a network that is trained on all rows."""
    return sum(column.inputs for column in columns)


def _check_size(rows: int, inputs: int) -> None:
    check_count("rows x inputs", rows * inputs, minimum=0, limit=MAX_CELLS)


def _describe(values: pd.Series, kind: str | None) -> Column:
    name, present = values.name, values.dropna()
    blanks = len(values) - len(present)
    if kind == "ignore" or present.empty:
        return Column(name, "ignore", 0, blanks, "on request" if kind == "ignore" else "all blank")
    if values.dtype.kind in "mM" and kind != "category":
        return Column(name, "ignore", 0, blanks, "dates or times")
    if kind is None and isinstance(values.dtype, pd.CategoricalDtype):
        kind = "category"
    numbers = None if kind == "category" else _as_numbers(present, required=kind == "number")
    if kind is None and _is_identifier(present, numbers):
        reason = "an ID or free text" if numbers is None else "an ID or a row counter"
        if _ID_NAME.search(str(name)) and not present.is_unique:
            reason = "an ID that repeats; as the groups, it would keep such rows in one fold"
        return Column(name, "ignore", 0, blanks, reason)
    if numbers is None:
        levels = present.nunique()
        inputs = min(levels + bool(blanks), MAX_CATEGORIES)
        merged = ", the rarest merged" if levels + bool(blanks) > MAX_CATEGORIES else ""
        return Column(name, "category", inputs, blanks, f"{levels} values{merged}")
    is_flag = ((numbers == 0) | (numbers == 1)).all()
    return Column(name, "flag" if is_flag else "number", 1 + bool(blanks), blanks)


def _as_numbers(present: pd.Series, *, required: bool) -> Floats | None:
    """The values as numbers, or None for text. Numbers with a few words among them are refused."""
    if present.dtype.kind == "c":
        raise InputError(f"column {present.name!r} holds complex numbers")
    try:
        numbers: Floats = present.astype(float).to_numpy()
    except (TypeError, ValueError):
        distinct = pd.Series(present.astype(str).unique())
        words = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
        if len(words) and (required or len(words) <= 0.2 * len(distinct)):
            raise InputError(
                f"column {present.name!r} should hold numbers, but has {words.iloc[0]!r}. "
                f"Correct that cell or leave it blank. {_OVERRIDE}"
            ) from None
        return None
    huge = numbers[np.abs(numbers) > _LARGEST_VALUE]
    if huge.size:
        raise InputError(f"column {present.name!r} holds {huge[0]:g}; make that cell blank")
    return numbers


def _is_identifier(present: pd.Series, numbers: Floats | None) -> bool:
    """Whether the column names its rows. In a file sorted by class, it gives the class away."""
    if numbers is not None and (numbers != np.floor(numbers)).any():
        return False
    count, distinct = len(present), present.nunique()
    mostly_distinct = distinct > max(2, count / 2)
    if _ID_NAME.search(str(present.name)):
        return bool(mostly_distinct)
    if numbers is None:
        return bool(mostly_distinct and distinct > 10)
    if distinct < count or count < 15:
        return False
    # Measurements in so narrow a range would repeat, but for a chance of about exp(-repeats).
    expected_repeats = count * (count - 1) / (2 * (np.ptp(numbers) + 1))
    return bool(expected_repeats >= 7 or (np.diff(numbers) > 0).all())
