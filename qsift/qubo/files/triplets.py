"""The formats made of lines "i j value": OR-Library's and MDPLIB's."""

import warnings

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.errors import InputError, check_count
from qsift.qubo.files.contents import QuboFile
from qsift.qubo.problem import MAX_VARIABLES, Qubo

_TRIPLET = np.dtype([("pair", np.int64, 2), ("value", float)])


def parse_orlib(lines: list[str], instance: int | None) -> QuboFile:
    """One instance of "count", then for each "n entries" and "i j q": maximise x @ Q @ x."""
    (count,) = _header(lines, 0, "instances")
    if instance is None and count > 1:
        raise InputError(f"it holds {count} instances; pick one with --instance 1..{count}")
    if (instance or 1) > count:
        raise InputError(f"there is no instance {instance or 1}, only {count}")
    blocks, start = [], 1
    for _ in range(count):
        size, entries = _header(lines, start, "variables", "entries")
        blocks.append((size, lines[start + 1 : start + 1 + entries]))
        start += 1 + entries
    if start != len(lines):
        raise InputError(f"its headers announce {start:,} lines, but it has {len(lines):,}")
    size, block = blocks[(instance or 1) - 1]
    matrix = _symmetric(size, *parse_triplets(block), first=1)
    return QuboFile(Qubo(-matrix), range(1, size + 1), "orlib", maximize=True)


def parse_mdplib(lines: list[str]) -> QuboFile:
    """From "n m", then "i j d" for every pair: choose the m whose distances sum highest."""
    size, chosen = _header(lines, 0, "items", "items to choose")
    if len(lines) - 1 != size * (size - 1) // 2:
        raise InputError(
            f"an MDPLIB file has a line for each of its {size * (size - 1) // 2:,} pairs, but this "
            f"has {len(lines) - 1:,}. An OR-Library file starts with its number of instances"
        )
    pairs, values = parse_triplets(lines[1:])
    if (same := pairs[pairs[:, 0] == pairs[:, 1], 0]).size:
        raise InputError(f"item {same[0]} is paired with itself")
    matrix = _symmetric(size, pairs, values, first=0)
    return QuboFile(Qubo(matrix / -2, cardinality=chosen), range(size), "mdplib", maximize=True)


def parse_triplets(lines: list[str]) -> tuple[Indices, Floats]:
    """The pairs of indices, one a row, and their values."""
    table = _load(lines)
    if table is None:
        while len(lines) > 1:  # Halve towards the first bad line.
            head, tail = lines[: len(lines) // 2], lines[len(lines) // 2 :]
            lines = head if _load(head) is None else tail
        raise InputError(f"expected two indices and a finite number, not {lines[0][:60]!r}")
    return table["pair"], table["value"]


def _load(lines: list[str]) -> np.ndarray | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # No lines at all is no fault.
            table = np.loadtxt(lines, dtype=_TRIPLET, comments=None, ndmin=1)
    except ValueError:
        return None
    return table if np.isfinite(table["value"]).all() else None


def _header(lines: list[str], index: int, *counted: str) -> list[int]:
    meaning = " and ".join(f"the number of {things}" for things in counted)
    if index >= len(lines):
        raise InputError(f"it ends where {meaning} should follow")
    words = lines[index].split()
    if len(words) != len(counted) or not all(word.isdecimal() and len(word) < 19 for word in words):
        raise InputError(f"expected {meaning}, not {lines[index][:60]!r}")
    return [int(word) for word in words]


def _symmetric(size: int, pairs: Indices, values: Floats, *, first: int) -> Floats:
    """The matrix with each value at both (i, j) and (j, i), indices counting from `first`."""
    check_count("the number of variables", size, limit=MAX_VARIABLES)
    if (outside := pairs[(pairs < first) | (pairs >= first + size)]).size:
        raise InputError(f"index {outside[0]} is outside {first}..{first + size - 1}")
    rows, columns = pairs.T - first
    places = np.sort(np.minimum(rows, columns) * size + np.maximum(rows, columns))
    if (repeated := places[1:][places[1:] == places[:-1]]).size:
        row, column = divmod(int(repeated[0]), size)
        raise InputError(f"the pair {row + first} {column + first} is listed twice")
    matrix = np.zeros((size, size))
    matrix[rows, columns] = matrix[columns, rows] = values
    return matrix
