"""From the scores of every candidate on every fold to a table and a choice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from qsift import seeds, stats
from qsift.archsel.scoring import Failure, FoldScore, Scoring
from qsift.arrays import Floats
from qsift.errors import InputError

RULES = ("one-se", "lowest", "one-shot")
_ROUNDING = 1e-12

Outcomes = Sequence[Sequence[FoldScore | Failure]]


@dataclass(frozen=True)
class Scores:
    """Every candidate on every fold. A candidate that failed on any fold is NaN throughout."""

    accuracy: Floats
    """(candidates, folds)"""
    expected_ones: Floats
    """(candidates, folds)"""
    distributions: Floats
    """(candidates, controls + 1), averaged over the folds."""
    failures: tuple[str, ...]
    """For each candidate, why it failed, or ""."""


def gather(outcomes: Outcomes, scoring: Scoring) -> Scores:
    """Stack `outcomes[candidate][fold]`, if any candidate succeeded and no score wraps."""
    accuracy, expected_ones = np.full((2, len(outcomes), len(outcomes[0])), np.nan)
    distributions = np.full((len(outcomes), scoring.controls + 1), np.nan)
    failures: dict[int, Failure] = {}
    worst_error = 0.0
    for index, row in enumerate(outcomes):
        scores = [outcome for outcome in row if isinstance(outcome, FoldScore)]
        if len(scores) < len(row):
            failures[index] = next(outcome for outcome in row if isinstance(outcome, Failure))
            continue
        accuracy[index] = [score.accuracy for score in scores]
        expected_ones[index] = [score.expected_ones for score in scores]
        distributions[index] = np.mean([score.distribution for score in scores], axis=0)
        worst_error = max(worst_error, *(score.worst_error for score in scores))
    if len(failures) == len(outcomes):
        raise failures[0].error or InputError(f"every candidate failed: {failures[0].reason}")
    scoring.check_unwrapped(worst_error)
    reasons = [failures[i].reason if i in failures else "" for i in range(len(outcomes))]
    return Scores(accuracy, expected_ones, distributions, tuple(reasons))


def tabulate(scores: Scores, sizes: ArrayLike) -> pd.DataFrame:
    """One row a candidate. `sizes` says which candidates are simpler."""
    columns: dict[str, object] = {}
    controls = scores.distributions.shape[1] - 1
    for name, largest in (("accuracy", 1), ("expected_ones", controls)):
        intervals = np.array([stats.t_interval(row) for row in getattr(scores, name)])
        for ending, values in zip(("", "_low", "_high"), intervals.T, strict=True):
            columns[name + ending] = values.clip(0, largest)
    columns["tied"] = tied(scores.expected_ones)
    columns["one_shot_chance"] = one_shot_chances(scores.distributions, sizes)
    columns["failure"] = list(scores.failures)
    return pd.DataFrame(columns)


def choose(table: pd.DataFrame, sizes: ArrayLike, rule: str, seed: seeds.Seed) -> int:
    """The row of `tabulate`'s table that `rule` picks."""
    if rule == "one-shot":
        chances = table["one_shot_chance"].to_numpy()
        return int(seeds.generator(seed).choice(len(chances), p=chances / chances.sum()))
    means = table["expected_ones"].to_numpy()
    eligible = table["tied"] if rule == "one-se" else means <= np.nanmin(means) + _ROUNDING
    return int(np.lexsort((means, np.asarray(sizes), ~np.asarray(eligible)))[0])


def tied(expected_ones: Floats) -> np.ndarray:
    """Which candidates are within one standard error of the lowest E(X), paired by fold."""
    gaps = expected_ones - expected_ones[np.nanargmin(expected_ones.mean(axis=1))]
    folds = gaps.shape[1]
    standard_errors = gaps.std(axis=1, ddof=1) / np.sqrt(folds) if folds > 1 else 0.0
    return np.asarray(gaps.mean(axis=1) <= standard_errors + _ROUNDING)


def one_shot_chances(distributions: Floats, sizes: ArrayLike) -> Floats:
    """How often Algorithm 1 picks each: one shot apiece, the simplest with the fewest ones."""
    order = np.argsort(sizes, kind="stable")
    order = order[~np.isnan(distributions[order, 0])]
    exactly = distributions[order]
    at_least = np.cumsum(exactly[:, ::-1], axis=1)[:, ::-1]
    simpler_show_more = _product_of_earlier(at_least - exactly)
    others_show_no_fewer = _product_of_earlier(at_least[::-1])[::-1]
    chances = np.zeros(len(distributions))
    chances[order] = (exactly * simpler_show_more * others_show_no_fewer).sum(axis=1)
    return chances


def _product_of_earlier(rows: Floats) -> Floats:
    return np.cumprod(np.vstack([np.ones_like(rows[0]), rows[:-1]]), axis=0, dtype=np.float64)
