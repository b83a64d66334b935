"""The errors that qsift raises, and the argument checks that every part shares."""

import difflib
import importlib
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from types import ModuleType


class InputError(ValueError):
    """Bad input. The message names the argument and the way out."""


class LimitError(InputError):
    """Input past a stated limit, refused before any work is done."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put `source`, such as a file's path, in front of the input errors raised inside."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}") from error


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'{module} comes with the [{extra}] extra: run pip install ".[{extra}]" '
            f"in qsift's source folder ({error})"
        ) from error


def check_count(name: str, value: object, *, minimum: int = 1, limit: int | None = None) -> int:
    """Return `value` as an int if it is a whole number from `minimum` to `limit`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}")
    if limit is not None and int(value) > limit:
        raise LimitError(f"{name} is {int(value):,}, past the limit of {limit:,}")
    return int(value)


def check_number(
    name: str, value: object, *, minimum: float = -math.inf, above: float = -math.inf
) -> float:
    """Return `value` as a float if it is finite, at least `minimum` and more than `above`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    number = float(value)
    if number < minimum:
        raise InputError(f"{name} must be at least {minimum:g}, not {number:g}")
    if number <= above:
        raise InputError(f"{name} must be more than {above:g}, not {number:g}")
    return number


def check_choice(name: str, value: object, choices: Iterable[str]) -> str:
    """Return `value` if it is one of `choices`; otherwise suggest the nearest."""
    known = list(choices)
    if isinstance(value, str) and value in known:
        return value
    nearest = difflib.get_close_matches(str(value).lower(), known, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    shown = ", ".join(known[:40]) + (", ..." if len(known) > 40 else "")
    raise InputError(f"unknown {name} {value!r}. {hint}Choose from: {shown}")
