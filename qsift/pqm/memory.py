"""The patterns that a memory holds, and the checks on probes and controls."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from qsift.arrays import Bits, Floats
from qsift.errors import InputError, check_count

MAX_CONTROLS = 100_000

Pattern: TypeAlias = str | ArrayLike


class Memory:
    """Binary patterns with weights: the state sum_j sqrt(probabilities[j]) |patterns[j]> (Eq. 2).

    `patterns` are strings of 0 and 1, or the rows of a 0/1 array. Character i is qubit i.
    Repeats are merged into `weights`, in order of first appearance, because the storage
    circuit is wrong for a pattern that it has already stored. Weight 0 drops a pattern.
    """

    patterns: Bits
    weights: Floats

    def __init__(self, patterns: Iterable[Pattern], weights: ArrayLike | None = None) -> None:
        rows = _as_rows(patterns)
        given = _as_weights(weights, len(rows))
        rows, given = rows[given > 0], given[given > 0]
        packed = np.packbits(rows, axis=1)
        keys = packed.view(np.dtype((np.void, packed.shape[1]))).ravel()
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(first)
        self.patterns = rows[first[order]]
        self.weights = np.bincount(group, given).astype(float)[order]
        self.patterns.flags.writeable = self.weights.flags.writeable = False

    @property
    def bits(self) -> int:
        """The length k of every pattern."""
        return int(self.patterns.shape[1])

    @property
    def probabilities(self) -> Floats:
        """The chance of reading each pattern from the stored state."""
        return self.weights / float(self.weights.sum())

    @property
    def strings(self) -> list[str]:
        """The distinct patterns as text."""
        return [row.tobytes().decode() for row in self.patterns + np.uint8(ord("0"))]

    def check_probe(self, probe: Pattern) -> Bits:
        """Return `probe` as a 0/1 array, if it is as long as the patterns."""
        bits = as_bits(probe, "the probe")
        if len(bits) != self.bits:
            raise InputError(f"the probe has {len(bits)} bits, but the patterns have {self.bits}")
        return bits

    def __len__(self) -> int:
        return len(self.patterns)

    def __repr__(self) -> str:
        if len(self) > 8:
            return f"<Memory of {len(self)} distinct patterns of {self.bits} bits>"
        return f"Memory({self.strings}, weights={self.weights.tolist()})"


def check_controls(controls: int) -> int:
    """Return the number of control qubits, if it is one that qsift supports."""
    return check_count("controls", controls, limit=MAX_CONTROLS)


def as_bits(pattern: Pattern, name: str) -> Bits:
    """One pattern as a 0/1 array. `name` says what it is in an error."""
    if isinstance(pattern, str):
        if stray := pattern.strip("01"):
            raise InputError(f"{name} contains {stray[0]!r}; only 0 and 1 are allowed")
        values = np.frombuffer(pattern.encode(), np.uint8) - np.uint8(ord("0"))
    else:
        values = np.asarray(pattern)
    if values.ndim != 1 or values.size == 0:
        raise InputError(f'{name} must be a string like "011" or a list of bits, not {pattern!r}')
    return _only_bits(values, name)


def _only_bits(values: np.ndarray, name: str) -> Bits:
    wrong = (values != 0) & (values != 1)
    if wrong.any():
        stray = values[wrong][:1].tolist()[0]
        raise InputError(f"{name} contains {stray!r}; only 0 and 1 are allowed")
    return np.ascontiguousarray(values, dtype=np.uint8)


def _as_rows(patterns: Iterable[Pattern]) -> Bits:
    if isinstance(patterns, str) or not isinstance(patterns, Iterable):
        raise InputError(f'patterns must be a list such as ["011", "101"], not {patterns!r}')
    if hasattr(patterns, "__array__"):  # Iterating over a DataFrame would give its column names.
        patterns = table = np.asarray(patterns)
        if table.ndim == 2 and table.size:
            return _only_bits(table, "patterns")
    rows = [as_bits(pattern, f"pattern {index + 1}") for index, pattern in enumerate(patterns)]
    if not rows:
        raise InputError("no patterns: a memory needs at least one")
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"patterns have unequal lengths: pattern 1 has {len(rows[0])} bits "
                f"and pattern {index + 1} has {len(row)}"
            )
    return np.array(rows)


def _as_weights(weights: ArrayLike | None, count: int) -> Floats:
    if weights is None:
        return np.ones(count)
    try:
        values = np.array(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"weights must be numbers: {error}") from error
    if values.shape != (count,):
        raise InputError(f"weights must hold one number for each of the {count} patterns")
    if not (np.isfinite(values.sum()) and values.min() >= 0 and values.max() > 0):
        raise InputError("weights must be finite, not negative, and not all zero")
    return values
