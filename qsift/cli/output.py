"""Everything that reaches the terminal. Users' text is never read as markup."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Number

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table


def _console(*, stderr: bool = False) -> Console:
    # A pipe has no width, so nothing sent to one is folded.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "") -> None:
    """Print a result on stdout."""
    _console().print(text, soft_wrap=True)


def note(text: str) -> None:
    """Print a warning or an error on stderr."""
    _console(stderr=True).print(text, soft_wrap=True)


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, numeric: Sequence[bool] = ()
) -> None:
    """Print a table, with floats to six digits. Numbers and `numeric` columns align right."""
    body = [list(row) for row in rows]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(columns):
        right = numeric[index] if numeric else any(isinstance(row[index], Number) for row in body)
        grid.add_column(name, justify="right" if right else "left", overflow="fold")
    for row in body:
        grid.add_row(*map(_cell, row))
    _console().print(grid)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.6g}"
    return "-" if value is None else str(value)


def document(content: Mapping[str, object]) -> None:
    """Print the one JSON document of a command. NaN and infinity become null."""
    sys.stdout.write(json.dumps(_plain(content), allow_nan=False) + "\n")


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):  # NumPy arrays and scalars
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a `progress(done, total)` callback that draws a bar if stderr is a terminal."""
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=_console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
