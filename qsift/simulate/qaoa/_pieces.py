"""Cut one sweep over a state into short kernel calls, and share them among threads.

A sweep can last under a millisecond. Starting threads for each, as `compiled.thread_map` would,
costs most of what they save, so the helpers here stay, and the calling thread works too.
"""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

Result = TypeVar("Result")

_PIECE_WORK = 1 << 17  # Amplitudes visited in one call: about a tenth of a millisecond.
_PIECES_FOR_THREADS = 4  # With fewer, the state fits one core's cache and waking costs too much.


def in_pieces(
    run: Callable[[int, int], Result], items: int, work: int, threads: int
) -> list[Result]:
    """Call `run(start, stop)` on ranges that cover `items` independent items, `work` in all.

    The ranges do not depend on `threads`, so neither does the rounding of a sum over them.
    """
    pieces = min(items, work // _PIECE_WORK)
    if pieces < _PIECES_FOR_THREADS:
        return [run(0, items)]
    waiting, results = deque(range(pieces)), dict[int, Result]()

    def work_off(take: Callable[[], int]) -> None:
        while (piece := _next(take)) is not None:
            results[piece] = run(items * piece // pieces, items * (piece + 1) // pieces)

    # Helpers start from the far end, so that a core tends to meet its own part of the state again.
    pool = _helpers(os.getpid(), threads)
    helpers = [pool.submit(work_off, waiting.pop) for _ in range(min(threads, pieces) - 1)]
    try:
        work_off(waiting.popleft)
    finally:
        waiting.clear()  # After Ctrl-C, the helpers take nothing more.
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[piece] for piece in range(pieces)]


def _next(take: Callable[[], int]) -> int | None:
    with suppress(IndexError):
        return take()
    return None


@lru_cache(maxsize=4)
def _helpers(process: int, threads: int) -> ThreadPoolExecutor:
    """Kept by process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, threads - 1))
