"""From single runs to a table with intervals, and to the caveats that go with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from qsift.stats import Interval, bootstrap_interval, share_interval

_SHARES = ("feasible_share", "p_optimum_raw", "p_optimum")
_MEANS = ("ratio_raw", "ratio", "best_ratio", "evaluations", "angle_shots", "cx", "seconds")
_CONFIDENCE = 0.99
_WORTH_A_NOTE = 0.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` measured. "raw" means before repair; the rest is after it."""

    trials: pd.DataFrame
    """One row for each run of a solver on an instance."""

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each size and solver. Each measurement is an `Interval` over instances.

        - feasible_share, p_optimum_raw, p_optimum: shares of the samples. Ties count.
        - ratio_raw, ratio: (E_random - E) / (E_random - E_opt) of the mean sample; before repair,
          of the feasible samples. best_ratio is that of the best sample of a run.
        - samples_to_solution, seconds_to_solution: the median cost of meeting the optimum with
          99% certainty, angles included. It is infinite if most runs never met it.
        - evaluations, angle_shots: spent on angles. cx: of one circuit, on fully connected qubits.
        - seconds: of one run. Where `clock` is "simulator", no time is a quantum computer's.
        """
        groups = self.trials.groupby(["size", "solver"], sort=False)
        rows = [{"size": size, "solver": name} | _summarise(runs) for (size, name), runs in groups]
        return pd.DataFrame(rows).sort_values("size", kind="stable", ignore_index=True)

    @cached_property
    def fittest_share(self) -> float:
        """The share of instances on which taking the fittest is already optimal."""
        return float(self.trials.groupby("instance")["fittest_is_optimal"].first().mean())

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know before drawing a conclusion."""
        notes = [f"Taking the fittest is optimal on {self.fittest_share:.0%} of the instances."]
        for size, runs in self.trials.groupby("size"):
            notes += [f"At {size} variables {note}" for note in _caveats(runs)]
        if (self.trials["clock"] == "simulator").any():
            notes.append("QAOA's times are a simulator's. They say nothing about quantum hardware.")
        return notes


def _summarise(runs: pd.DataFrame) -> dict[str, Any]:
    needed = runs["p_optimum"].map(_samples_needed)
    runs = runs.assign(sample_rate=1 / needed, solution_rate=1 / _seconds_needed(runs, needed))
    units = runs[[*_SHARES, *_MEANS, "sample_rate", "solution_rate"]]
    if runs["instance"].nunique() > 1:  # Runs on one instance are not independent.
        units = units.groupby(runs["instance"]).mean()
    return {
        "control": bool(runs["control"].iloc[0]),
        "decomposed": bool(runs["decomposed"].any()),
        "instances": runs["instance"].nunique(),
        "samples": int(runs["samples"].sum()),
        **{name: _share(units[name], int(runs["samples"].sum())) for name in _SHARES},
        **{name: bootstrap_interval(units[name].dropna()) for name in _MEANS},
        "samples_to_solution": _median_cost(units["sample_rate"]),
        "seconds_to_solution": _median_cost(units["solution_rate"]),
        "clock": runs["clock"].iloc[0],
    }


def _samples_needed(chance: float) -> float:
    if chance >= _CONFIDENCE:
        return 1.0
    return math.log1p(-_CONFIDENCE) / math.log1p(-chance) if chance else math.inf


def _seconds_needed(runs: pd.DataFrame, samples: pd.Series) -> pd.Series:
    share_of_run = samples / runs["samples"]
    # A simulator computes the whole state however few shots are wanted.
    share_of_run = share_of_run.where(runs["clock"] != "simulator", share_of_run.clip(lower=1))
    # Angles are found once for a problem, but anew in every search by sub-problems.
    once = runs["angle_seconds"].where(~runs["decomposed"], 0.0)
    return once + share_of_run * (runs["seconds"] - once)


def _share(shares: pd.Series, samples: int) -> Interval:
    """Never narrower than the count allows: the bootstrap of all zeros has no width."""
    across = bootstrap_interval(shares)
    counted = share_interval(round(across.estimate * samples), samples)
    low, high = np.fmin(across.low, counted.low), np.fmax(across.high, counted.high)
    return Interval(across.estimate, float(low), float(high))


def _median_cost(rates: pd.Series) -> Interval:
    """Costs may be infinite, so it is their reciprocals that are resampled."""
    rate = bootstrap_interval(rates, median=True)
    return Interval(*(1 / end if end else math.inf for end in (rate.estimate, rate.high, rate.low)))


def _caveats(runs: pd.DataFrame) -> Iterator[str]:
    easy = runs.groupby("instance")["fittest_is_optimal"].first().mean()
    if easy >= _WORTH_A_NOTE:
        yield f"the instances are too easy: taking the fittest solves {easy:.0%} of them."
    coverage = runs.loc[~runs["control"], "coverage"].max()
    if coverage >= _WORTH_A_NOTE:
        yield (
            f"the shots nearly enumerate the states: as many uniform shots visit {coverage:.0%} "
            "of them, so judge by single samples and not by the best one."
        )
    if not runs["exact"].all():
        yield "the optimum is not proven: the lowest energy found stands in for it."
    if runs["decomposed"].any():
        yield "QAOA solves sub-problems, and one sample is the end of a whole such search."
