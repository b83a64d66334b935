"""How kernels are compiled, and how their work is spread over cores.

Kernels release the GIL and run on plain threads. numba's own parallel layer is not used: it
compiles slowly, and depending on the machine it is unsafe under threads or after a fork.
Python sees Ctrl-C only between kernel calls, so callers keep each call well under a second.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

from qsift.errors import check_count

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk and without the GIL. `options` go to numba."""

    def compile_lazily(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        # With no writable folder anywhere, compile in every process instead of failing.
        with contextlib.suppress(RuntimeError):
            dispatcher.enable_caching()
        return cast(Function, dispatcher)

    return compile_lazily


def thread_count(n_jobs: int | None = None) -> int:
    """The threads to use: `n_jobs`, or for None and -1 as many as this process is allowed.

    joblib and Dask set OMP_NUM_THREADS in their workers, which keeps those from oversubscribing.
    """
    if n_jobs is not None and n_jobs != -1:
        return check_count("n_jobs", n_jobs, limit=1024)
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    cores = int(numba.config.NUMBA_NUM_THREADS)
    return max(1, min(cores, int(allowed))) if allowed.isdecimal() else cores


def thread_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None = None,
    *,
    stop: threading.Event | None = None,
) -> Generator[Result, None, None]:
    """`map` on threads, in order. An error or Ctrl-C drops the items not yet started.

    Calls that are running are waited for, so long ones should watch `stop`, which is set then.
    """
    threads = thread_count(n_jobs)
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(function, items)
    except BaseException:
        if stop:
            stop.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
