"""One task: its identity, and running it wherever the worker is."""

import functools
import hashlib
import json
import platform
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from qsift.studies.spec import Study, find_kind

_PACKAGES = ["qsift", "numpy", "scipy", "numba", "scikit-learn", "qiskit", "qiskit-aer"]


@dataclass(frozen=True)
class Task:
    identity: str
    """A hash of the kind, the settings, the content of the data files and the seed."""
    kind: str
    settings: Mapping[str, Any]
    seed: int


@dataclass(frozen=True)
class Outcome:
    """Either `measured` (as JSON) or `error` is set."""

    identity: str
    measured: str | None = None
    error: str | None = None
    seconds: float = 0.0
    versions: str = ""


def plan(study: Study) -> list[Task]:
    """Every task of a study, in the order of its results."""
    kind = find_kind(study.kind)
    digest = functools.cache(_file_digest)
    tasks = []
    for point in study.points:
        files = kind.files(kind.settings(**point)) if kind.files else []
        content = json.dumps([study.kind, point, [digest(path) for path in files]], sort_keys=True)
        for seed in study.seeds:
            identity = hashlib.sha256(f"{content} {seed}".encode()).hexdigest()[:32]
            tasks.append(Task(identity, study.kind, point, seed))
    return tasks


def execute(task: Task) -> Outcome:
    """Run a task. A failure is an outcome too, so that the other tasks go on."""
    try:
        kind = find_kind(task.kind)
        start = time.perf_counter()
        measured = dict(kind.run(kind.settings(**task.settings), task.seed))
        seconds = time.perf_counter() - start
        if taken := sorted(measured.keys() & {*task.settings, "seed", "task_seconds"}):
            raise ValueError(f"the name {taken[0]!r} is taken, so a measurement cannot have it")
        encoded = json.dumps(measured, default=lambda array: array.tolist())
    except Exception as error:
        return failure(task.identity, error)
    return Outcome(task.identity, measured=encoded, seconds=seconds, versions=_versions())


def failure(identity: str, error: BaseException) -> Outcome:
    return Outcome(identity, error=f"{type(error).__name__}: {error}")


def _file_digest(path: Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def _versions() -> str:
    packages = (f"{package} {version(package)}" for package in _PACKAGES)
    return ", ".join([*packages, f"Python {platform.python_version()}"])
