"""Cut one sweep over a state into short kernel calls, and share them among threads."""

import itertools
from collections.abc import Callable
from typing import TypeVar

from qsift.compiled import thread_map

Result = TypeVar("Result")

_PIECE_WORK = 1 << 18  # Amplitudes visited in one call: a few tenths of a millisecond.
_PIECES_FOR_THREADS = 4  # With fewer, starting the threads costs what they save.


def in_pieces(
    run: Callable[[int, int], Result], items: int, work: int, n_jobs: int | None
) -> list[Result]:
    """Call `run(start, stop)` on ranges that cover `items` independent items, `work` in all.

    The ranges do not depend on `n_jobs`, so neither does the rounding of a sum over them.
    """
    pieces = min(items, work // _PIECE_WORK)
    if pieces <= 1:
        return [run(0, items)]
    ranges = itertools.pairwise(items * piece // pieces for piece in range(pieces + 1))
    threads = n_jobs if pieces >= _PIECES_FOR_THREADS else 1
    return list(thread_map(lambda ends: run(*ends), ranges, threads))
