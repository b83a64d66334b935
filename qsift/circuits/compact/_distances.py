"""Hamming distances between the live rows of the tables in `_moves`."""

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.circuits.compact.bitsets import ZERO, Words, bit, count_ones, uniform
from qsift.compiled import kernel

_ANCHORS = 64
"""In a larger table, only pairs with one of this many rows are looked at."""
_FARTHER = 0.25
"""What a pair counts for, beside one that is a bit nearer."""


@kernel()
def near_pairs(tables: Words, rows: int, each: int, stream: Words) -> Indices:
    """For each table, `each` times its number and two of its `rows` live rows, mostly near ones."""
    pairs = np.empty((len(tables) * each, 3), np.int64)
    patterns, members = _buffers(tables, rows)
    found = np.empty((min(rows, _ANCHORS) * rows, 3), np.int64)
    chances = np.empty(len(found))
    for table in range(len(tables)):
        _transpose(tables[table], patterns, members)
        count, nearest = _list_near(patterns, int(uniform(stream) * rows), found)
        total = 0.0
        for index in range(count):
            total += _FARTHER ** (found[index, 0] - nearest)
            chances[index] = total
        index, offset = 0, uniform(stream)
        for child in range(each):  # Evenly spaced draws, so that no likely pair is missed.
            while index < count - 1 and chances[index] < total * (child + offset) / each:
                index += 1
            pair = pairs[table * each + child]
            pair[0], pair[1], pair[2] = table, members[found[index, 1]], members[found[index, 2]]
    return pairs


@kernel()
def loneliness(tables: Words, rows: int) -> Floats:
    """For each table of at most `rows` rows, the sum of their soft distances to the nearest row."""
    sums = np.zeros(len(tables))
    patterns, members = _buffers(tables, rows)
    nearness, weights = np.empty(rows), np.ones(256)
    for distance in range(1, len(weights)):
        weights[distance] = weights[distance - 1] * _FARTHER
    for table in range(len(tables)):
        count = _transpose(tables[table], patterns, members)
        for first in range(count):
            nearness[first] = 0.0
            for second in range(first):
                weight = weights[min(_distance(patterns, first, second), len(weights) - 1)]
                nearness[first] += weight
                nearness[second] += weight
        for row in range(count if count > 1 else 0):
            sums[table] += np.log(nearness[row]) / np.log(_FARTHER)
    return sums


@kernel()
def _buffers(tables: Words, rows: int) -> tuple[Words, Indices]:
    return np.empty((rows, (tables.shape[1] + 62) // 64), np.uint64), np.empty(rows, np.int64)


@kernel(_nrt=False)
def _list_near(patterns: Words, start: int, found: Indices) -> tuple[int, int]:
    """Write distances and rows into `found`. Returns their number and the least distance."""
    rows, count, nearest = len(patterns), 0, 64 * patterns.shape[1]
    for anchor in range(min(rows, _ANCHORS)):
        first = second = (start + anchor) % rows
        for _ in range(anchor + 1, rows):
            second = second + 1 if second + 1 < rows else 0
            distance = _distance(patterns, first, second)
            if distance <= nearest + 3:
                nearest = min(nearest, distance)
                found[count, 0], found[count, 1], found[count, 2] = distance, first, second
                count += 1
    return count, nearest


@kernel(_nrt=False)
def _distance(patterns: Words, first: int, second: int) -> int:
    distance = 0
    for word in range(patterns.shape[1]):
        distance += count_ones(patterns[first, word] ^ patterns[second, word])
    return distance


@kernel(_nrt=False)
def _transpose(table: Words, patterns: Words, members: Indices) -> int:
    """Write the live rows as bit sets, and their numbers. Returns how many there are."""
    live, count = len(table) - 1, 0
    for row in range(64 * table.shape[1]):
        if bit(table, live, row):
            members[count] = row
            for word in range(patterns.shape[1]):
                value = ZERO
                for column in range(64 * word, min(live, 64 * word + 64)):
                    value |= bit(table, column, row) << np.uint64(column & 63)
                patterns[count, word] = value
            count += 1
    return count
