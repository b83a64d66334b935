"""What a kind of study provides to the runner and the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import pandas as pd

    from qsift.studies.page import Section

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Kind(Generic[Settings]):
    """One sort of task, which a study runs at every point of its grid with every seed."""

    settings: type[Settings]
    """A dataclass of str, int, float and bool fields: the keys that a grid may have.

    Its `__post_init__` should raise `InputError`, so that a bad grid stops before any task runs.
    """
    run: Callable[[Settings, int], Mapping[str, Any]]
    """Run one task from its settings and seed, and name what was measured.

    Numbers and text become columns of results.csv; lists (curves, say) reach only the report.
    Apart from timings, whose names end in "seconds", the result depends on the arguments alone.
    """
    sections: "Callable[[pd.DataFrame], Sequence[Section]] | None" = None
    """The report, from one row for each finished task: its settings, seed and measurements.

    Any part of the grid may be missing. Without it, the report gives means with intervals.
    """
    files: Callable[[Settings], Sequence[Path]] | None = None
    """The data files that a task reads. Their content is part of its identity."""
