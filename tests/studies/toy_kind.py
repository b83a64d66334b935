"""A kind of study whose results the tests can work out for themselves."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from qsift import studies


@dataclass(frozen=True)
class Settings:
    size: int
    rate: float = 1.0
    name: str = "plain"
    pause: float = 0.0
    data: str = ""


def run(settings, seed):
    if settings.pause:
        Path(f"paused-{seed}").touch()
        time.sleep(settings.pause)
    if settings.size == 2 and Path("broken").exists():
        raise RuntimeError("size 2 is broken")
    if settings.size == 3 and Path("fatal").exists():
        Path("fatal").unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    value = settings.size * 1000 + seed + settings.rate
    return {"value": value, "curve": [value] * 50}


KIND = studies.Kind(Settings, run, files=lambda s: [Path(s.data)] if s.data else [])
