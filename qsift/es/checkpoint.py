"""The checkpoint file: JSON lines, only ever appended to.

The first line describes the run, and each later line is one event. Resuming replays the events,
so the file holds no strategy's state and nothing that could run.
"""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from qsift.errors import InputError

FORMAT = "qsift-es-checkpoint"
VERSION = 1

Event: TypeAlias = dict[str, Any]
"""An evaluation {"slot", "unit", "value"}, a new {"budget"}, or {"restart": true}."""

_SECONDS_BETWEEN_SYNCS = 1.0


class Checkpoint:
    """Opens the file at `path`, or starts it with `header`."""

    def __init__(self, path: str | os.PathLike[str], header: dict[str, Any]) -> None:
        self.path = Path(path).absolute()  # The objective may change directory.
        self._synced = -np.inf
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lines = self._read()
        except OSError as error:
            raise InputError(f"checkpoint {self.path} cannot be used: {error.strerror}") from error
        self._size = sum(map(len, self._lines))
        torn = self._lines and not self._lines[-1].endswith(b"\n")
        self._torn_bytes = len(self._lines.pop()) if torn else 0  # A process died while writing.
        self.header = self._parse(1) if self._lines else header
        if not self._lines:
            self.append([{"format": FORMAT, "version": VERSION, **header}])
        elif self.header["version"] != VERSION:
            raise InputError(f"{self.path} is from a later release of qsift; upgrade to open it")

    def check(self, header: dict[str, Any], *, any_seed: bool) -> np.random.SeedSequence:
        """Refuse a run that is not the stored one, and return the stored seed."""
        old, new = self.header["space"], header["space"]
        changed = [name for name in {**old, **new} if old.get(name) != new.get(name)]
        if list(old.items()) != list(new.items()):
            where = f"parameter {changed[0]!r}" if changed else "the order of parameters"
            difference = f"another space ({where} differs)"
        elif self.header["name"] != header["name"] and self.header["name"] and header["name"]:
            difference = f"another objective (name={self.header['name']!r})"
        elif self.header["maximize"] != header["maximize"]:
            difference = f"maximize={self.header['maximize']}"
        elif not any_seed and self.header["seed"] != header["seed"]:
            difference = "another seed"
        else:
            entropy, spawn_key = self.header["seed"]
            return np.random.SeedSequence(entropy, spawn_key=spawn_key)
        raise InputError(f"{self.path} is a run with {difference}; restore it or name a new file")

    def events(self) -> Iterable[Event]:
        """What happened before this run opened the file."""
        yield from map(self._parse, range(2, len(self._lines) + 1))
        self._lines = []

    def append(self, events: Iterable[Event]) -> None:
        """Write events so that they outlive the process, and within a second a power cut too."""
        text = "".join(json.dumps(event) + "\n" for event in events).encode()
        with self.path.open("ab") as file:
            if file.tell() != self._size:
                raise InputError(f"something else changed {self.path}; give each run its own file")
            if self._torn_bytes:
                self._size, self._torn_bytes = file.truncate(self._size - self._torn_bytes), 0
            self._size += file.write(text)
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                file.flush()
                os.fsync(file.fileno())
                self._synced = time.monotonic()

    def _read(self) -> list[bytes]:
        opening = json.dumps({"format": FORMAT, "version": 0}).encode().removesuffix(b"0}")
        with self.path.open("a+b") as file:
            file.seek(0)
            if not opening.startswith(file.read(len(opening))):
                raise InputError(f"{self.path} exists and is not a checkpoint; name another file")
            file.seek(0)
            return file.readlines()

    def _parse(self, number: int) -> Event:
        try:
            event = json.loads(self._lines[number - 1])
            valid = _is_header(event) if number == 1 else _is_event(event)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            valid = False
        if not valid:
            raise InputError(f"line {number} of {self.path} is damaged; mend or delete that line")
        return dict(event)


def _is_header(header: Any) -> bool:
    if header["version"] != VERSION:
        return True
    np.random.SeedSequence(header["seed"][0], spawn_key=header["seed"][1])
    kinds = {"name": str, "space": dict, "maximize": bool, "seed": list, "budget": int}
    return all(isinstance(header[key], kind) for key, kind in kinds.items())


def _is_event(event: Any) -> bool:
    if event.keys() == {"slot", "unit", "value"}:
        inside = all(0 <= coordinate <= 1 for coordinate in event["unit"])
        value_fits = event["value"] is None or np.isfinite(event["value"] + 0.0)
        return bool(inside and value_fits and isinstance(event["slot"], int | None))
    return event == {"restart": True} or (len(event) == 1 and isinstance(event["budget"], int))
