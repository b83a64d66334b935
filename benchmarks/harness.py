"""What all suites share.

A suite is a module of this package with generator functions named `bench_*`. Each takes
`quick: bool` and yields `Figure`s.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measurement, beside the peer's where there is one."""

    name: str
    ours: float
    unit: str = "s"
    peer: float | None = None
    peer_name: str = ""
    higher_is_better: bool = False

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer we are."""
        if self.peer is None:
            return None
        better, worse = (self.ours, self.peer) if self.higher_is_better else (self.peer, self.ours)
        return better / worse if worse else float("inf")


def seconds(call: Callable[[], object], *, repeats: int = 5, budget: float = 2.0) -> float:
    """The shortest wall time of up to `repeats` calls after a first one that warms caches."""
    call()
    times = []
    while len(times) < repeats and sum(times) < budget:
        times.append(seconds_once(call))
    return min(times)


def seconds_once(call: Callable[[], object]) -> float:
    """The wall time of one call."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
