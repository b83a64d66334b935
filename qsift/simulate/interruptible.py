"""Long calls into a library that never lets Python see Ctrl-C."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")


def call_interruptibly(function: Callable[[], Result]) -> Result:
    """Call a function in a helper process, which Ctrl-C kills."""
    if multiprocessing.parent_process() or threading.current_thread() != threading.main_thread():
        return function()  # Ctrl-C does not arrive here, and some workers may have no children.
    try:
        result: Result = _helper().submit(function).result()
    except BaseException:
        _helper().shutdown(kill_workers=True)
        _helper.cache_clear()
        raise
    return result


@cache
def _helper() -> Any:
    """It stays for a while, because each new one takes a second to import Qiskit."""
    from joblib.externals.loky import ProcessPoolExecutor

    ignore_ctrl_c = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    return ProcessPoolExecutor(1, timeout=10, **ignore_ctrl_c)
