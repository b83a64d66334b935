"""What a user should know before trusting a choice, as sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from qsift import stats
from qsift.archsel.choice import architecture_name
from qsift.archsel.columns import Column
from qsift.arrays import Floats, Indices

_LISTED = 10


def about_data(
    columns: tuple[Column, ...], classes: np.ndarray, codes: Indices, folds: int
) -> Iterator[str]:
    """Columns that were left out unasked, and rare classes."""
    unasked = [c for c in columns if c.kind == "ignore" and c.detail != "on request"]
    if unasked:
        yield f"Columns left out: {_listing([f'{c.name!r} ({c.detail})' for c in unasked])}."
    if rare := classes[np.bincount(codes) < folds].tolist():
        listed = _listing(list(map(repr, rare)))
        yield f"Classes with fewer rows than folds are missing from some test folds: {listed}."


def about_result(
    table: pd.DataFrame, accuracy: Floats, majority: Floats, max_iter: int
) -> Iterator[str]:
    """Failures, and signs that the choice means little. The arrays are by fold."""
    for row in table[table["failure"] != ""].itertuples():
        yield f"Architecture {architecture_name(row.hidden)} cannot be chosen: {row.failure}."
    best = accuracy[table["accuracy"].idxmax()]
    gain = stats.t_interval(best - majority)
    # Measured against the majority's errors, so that 99.5% against 99% counts as a real gain.
    if gain.low <= 0 or gain.estimate <= 0.1 * (1 - majority.mean()):
        yield (
            f"The best accuracy, {best.mean():.1%}, "
            f"{'barely beats' if gain.estimate > 0 else 'does not beat'} "
            f"always answering the majority class ({majority.mean():.1%})."
        )
    if table.loc[table["chosen"], "epochs"].item() >= 0.95 * max_iter:
        yield (
            f"The chosen architecture was still learning at max_iter={max_iter}; "
            "longer training may change the choice."
        )


def _listing(items: list[str]) -> str:
    return ", ".join(items[:_LISTED]) + (", ..." if len(items) > _LISTED else "")
