"""A study's SQLite file. One process writes it, and any number may read it meanwhile."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import filelock

from qsift.errors import InputError
from qsift.studies.spec import Study
from qsift.studies.tasks import Outcome, Task

FORMAT_VERSION = 1
FILE_NAME = "study.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE study (kind TEXT, title TEXT, source TEXT, quick INTEGER);
CREATE TABLE tasks (
    identity TEXT PRIMARY KEY,
    position INTEGER,  -- NULL for a task that the latest grid leaves out
    settings TEXT NOT NULL,
    seed INTEGER NOT NULL,
    measured TEXT,
    error TEXT,
    seconds REAL,
    versions TEXT
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class StoreError(OSError):
    """The study's file cannot be read or written."""


@dataclass(frozen=True)
class Contents:
    """What is stored for the study's latest grid and seeds."""

    kind: str
    title: str
    source: str
    quick: bool
    results: list[dict[str, Any]]
    """For each finished task: its settings, seed, measurements and task_seconds."""
    errors: list[str]
    planned: int
    outside_grid: int
    versions: list[str]


class Writer:
    """The open file of a running study."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def start(self, study: Study, tasks: Sequence[Task]) -> list[Task]:
        """Make `tasks` the current plan, and return those that have no result yet."""
        with self._connection as database:
            for (kind,) in database.execute("SELECT kind FROM study").fetchall():
                if kind != study.kind:
                    raise InputError(f"this folder holds a study of kind {kind}; choose another")
            database.execute("DELETE FROM study")
            database.execute(
                "INSERT INTO study VALUES (?, ?, ?, ?)",
                (study.kind, study.title, study.source, study.quick),
            )
            database.execute("UPDATE tasks SET position = NULL")
            database.executemany(
                "INSERT INTO tasks (identity, position, settings, seed) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (identity) DO UPDATE SET position = excluded.position",
                ((t.identity, at, json.dumps(t.settings), t.seed) for at, t in enumerate(tasks)),
            )
            missing = database.execute(
                "SELECT position FROM tasks WHERE measured IS NULL AND position IS NOT NULL "
                "ORDER BY position"
            )
            return [tasks[position] for (position,) in missing]

    def record(self, outcome: Outcome) -> None:
        """Commit one task's result or failure."""
        with self._connection as database:
            database.execute(
                "UPDATE tasks SET measured = :measured, error = :error, seconds = :seconds, "
                "versions = :versions WHERE identity = :identity",
                asdict(outcome),
            )


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """Open or create the file, unless another run has it."""
    folder.mkdir(parents=True, exist_ok=True)
    try:  # The operating system releases this lock even if the process is killed.
        lock = filelock.FileLock(folder / "study.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another run is using {folder}; wait for it, or stop it") from None
    with lock, _connect(folder / FILE_NAME) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
            connection.executescript(_SCHEMA)
        _check_version(connection, folder)
        # With a write-ahead log a commit survives a kill without waiting for the disk.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        try:
            yield Writer(connection)
        finally:
            # Back to one file, which opens read-only too. If that fails, the log stays valid.
            with suppress(sqlite3.Error):
                connection.execute("PRAGMA journal_mode = DELETE")


def read(folder: Path) -> Contents:
    """Everything that a report needs."""
    absent = InputError(f"{folder} holds no study; make one with qsift run STUDY --out {folder}")
    if not (folder / FILE_NAME).is_file():
        raise absent
    with _connect(folder / FILE_NAME) as connection:
        _check_version(connection, folder)
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN")  # One snapshot, in case a run is writing.
        study = connection.execute("SELECT * FROM study").fetchone()
        rows = connection.execute("SELECT * FROM tasks ORDER BY position").fetchall()
    if study is None:
        raise absent
    planned = [row for row in rows if row["position"] is not None]
    finished = [row for row in planned if row["measured"] is not None]
    return Contents(
        **dict(study),
        results=[_result(row) for row in finished],
        errors=[row["error"] for row in planned if row["error"]],
        planned=len(planned),
        outside_grid=sum(row["measured"] is not None for row in rows) - len(finished),
        versions=sorted({row["versions"] for row in finished}),
    )


def _result(row: sqlite3.Row) -> dict[str, Any]:
    settings, measured = json.loads(row["settings"]), json.loads(row["measured"])
    return {**settings, "seed": row["seed"], **measured, "task_seconds": row["seconds"]}


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            yield connection
    except sqlite3.Error as error:
        advice = ""
        if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            advice = ". The disk may be full. Stored results are safe: free space and run again"
        raise StoreError(f"cannot use {path}: {error}{advice}") from error


def _check_version(connection: sqlite3.Connection, folder: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer qsift (format {version}); upgrade")
    if version < 1:
        raise InputError(f"{folder / FILE_NAME} holds no qsift study")
