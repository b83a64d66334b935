"""One merge, chosen greedily with noise: bring two rows together, single them out, join them.

A table is its columns as bit sets, followed by the set of live rows. A row that has been merged
away is no longer counted, but goes on following its partner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.arrays import Bits, Floats, Indices
from qsift.circuits.compact.bitsets import ONE, ZERO, Words, bit, count_ones, uniform
from qsift.compiled import kernel

MAX_PARITIES = 16
"""The CX gates that one merge may spend on making its controls."""
_WINDOW = 40
"""Pairs of columns are looked for among this many at a time."""
_CX_NOISE, _CONTROL_NOISE, _FLIP_NOISE = 1.0, 0.5, 1.5
_PARITY_GAIN, _PARITY_FINISH = 0.9, 0.7


class Children(NamedTuple):
    """Tables one merge on from their parents, and the moves that led to each."""

    tables: Words
    costs: Indices
    """The CX spent on this merge."""
    disorder: Floats
    """The sum of the columns' prices."""
    rows: Indices
    cx: NDArray[np.int16]
    """[child, move] is a control and a target. The list ends with a target of -1."""
    targets: Indices
    controls: Bits


class Work(NamedTuple):
    """What all merges of one search share. With these buffers the loops allocate nothing."""

    single: bool
    """Join only the chosen rows, even where others could be joined for nothing."""
    stream: Words
    entropy: Floats
    """n log n, scaled so that a column's entropy estimates the CX that it will take."""
    prices: Floats
    columns: Indices
    """The columns that vary, in random order."""
    differing: Indices
    cells: Words


@kernel(_nrt=False)
def expand(parents: Words, pairs: Indices, children: Children, work: Work) -> None:
    """Fill `children`: child i merges the rows pairs[i, 1:] of the table parents[pairs[i, 0]]."""
    for child in range(len(pairs)):
        table, cx, controls = children.tables[child], children.cx[child], children.controls[child]
        parent, first, second = pairs[child, 0], pairs[child, 1], pairs[child, 2]
        for column in range(len(table)):
            for word in range(table.shape[1]):
                table[column, word] = parents[parent, column, word]
        columns = work.columns[: _survey(table, work)]
        target, moves = _align(table, columns, first, second, cx, work)
        moves += _isolate(table, columns, first, second, target, controls, cx[moves:], work)
        cx[moves, 1] = -1
        children.targets[child] = target
        children.costs[child] = moves + _join(table, first, target, controls, work) - 1
        rows = children.rows[child] = _ones(table, len(table) - 1)
        children.disorder[child] = 0.0
        for column in columns:
            children.disorder[child] += _price(_ones(table, column), rows, work)


@kernel(_nrt=False)
def _ones(table: Words, column: int) -> int:
    total = 0
    for word in range(table.shape[1]):
        total += count_ones(table[column, word] & table[len(table) - 1, word])
    return total


@kernel(_nrt=False)
def _price(ones: int, rows: int, work: Work) -> float:
    return float(work.entropy[rows] - work.entropy[ones] - work.entropy[rows - ones])


@kernel(_nrt=False)
def _survey(table: Words, work: Work) -> int:
    """Price each column, and list those that vary. Returns how many do."""
    count, rows = 0, _ones(table, len(table) - 1)
    for column in range(len(table) - 1):
        ones = _ones(table, column)
        work.prices[column] = _price(ones, rows, work)
        if 0 < ones < rows:
            place = int(uniform(work.stream) * (count + 1))
            work.columns[count] = work.columns[place]
            work.columns[place] = column
            count += 1
    return count


@kernel(_nrt=False)
def _apply_cx(table: Words, control: int, target: int, log: Indices, work: Work) -> None:
    for word in range(table.shape[1]):
        table[target, word] ^= table[control, word]
    work.prices[target] = _price(_ones(table, target), _ones(table, len(table) - 1), work)
    log[0], log[1] = control, target


@kernel(_nrt=False)
def _align(
    table: Words, columns: Indices, first: int, second: int, cx: Indices, work: Work
) -> tuple[int, int]:
    """CX gates that leave the two rows differing in one column. Returns it, and their number."""
    distance, differing = 0, work.differing
    for column in columns:
        if bit(table, column, first) != bit(table, column, second):
            differing[distance] = column
            distance += 1
    for move in range(distance - 1):
        window = differing[max(0, distance - move - _WINDOW) : distance - move]
        control, target = _best_cx(table, window, work)
        _apply_cx(table, window[control], window[target], cx[move], work)
        window[target] = window[-1]
    return differing[0], distance - 1


@kernel(_nrt=False)
def _best_cx(table: Words, columns: Indices, work: Work) -> tuple[int, int]:
    """The places in `columns` of the CX that lowers the price most, give or take some noise."""
    live = len(table) - 1
    rows = _ones(table, live)
    best_control, best_target, best = 0, 0, np.inf
    for one in range(len(columns)):
        for other in range(one):
            ones = 0
            for word in range(table.shape[1]):
                differ = table[columns[one], word] ^ table[columns[other], word]
                ones += count_ones(differ & table[live, word])
            for control, target in ((one, other), (other, one)):
                change = _price(ones, rows, work) - work.prices[columns[target]]
                if change < best:
                    change += _CX_NOISE * uniform(work.stream)
                    if change < best:
                        best_control, best_target, best = control, target, change
    return best_control, best_target


@kernel(_nrt=False)
def _isolate(
    table: Words,
    columns: Indices,
    first: int,
    second: int,
    target: int,
    controls: Bits,
    cx: Indices,
    work: Work,
) -> int:
    """Choose controls on which no other row agrees with the two. Returns the CX that this took.

    Each control can double the cells, so one CX that makes a sharper control is often worth it.
    """
    rivals, live = work.cells[0], len(table) - 1
    for word in range(len(rivals)):
        rivals[word] = table[live, word]
    for row in (first, second):
        rivals[row >> 6] &= ~(ONE << np.uint64(row & 63))
    left, moves = _ones(table, live) - 2, 0
    free = columns[: _move_last(columns, target)]
    while left:
        control, left = _best_control(table, free, first, rivals, left, work)
        if left and moves < MAX_PARITIES:
            enough = left * _PARITY_GAIN * uniform(work.stream)
            enough += uniform(work.stream) < _PARITY_FINISH
            added, changed, fewer = _best_parity(table, free[:_WINDOW], first, rivals, work)
            if fewer < min(left, enough):
                _apply_cx(table, added, changed, cx[moves], work)
                control, left, moves = changed, fewer, moves + 1
        controls[control] = 1
        free = free[: _move_last(free, control)]
        own = ZERO - bit(table, control, first)
        for word in range(len(rivals)):
            rivals[word] &= ~(table[control, word] ^ own)
    return moves


@kernel(_nrt=False)
def _move_last(columns: Indices, column: int) -> int:
    """Returns the place that `column` then has."""
    for place in range(len(columns)):
        if columns[place] == column:
            columns[place], columns[-1] = columns[-1], column
    return len(columns) - 1


@kernel(_nrt=False)
def _best_control(
    table: Words, columns: Indices, row: int, rivals: Words, count: int, work: Work
) -> tuple[int, int]:
    """A column on which few of the `count` rivals agree with `row`, and how many do."""
    best_column, best_left, best = 0, 0, np.inf
    for column in columns:
        own, left = ZERO - bit(table, column, row), 0
        for word in range(len(rivals)):
            left += count_ones(rivals[word] & ~(table[column, word] ^ own))
        score = left * (1 + _CONTROL_NOISE * uniform(work.stream))
        if left < count and score < best:
            best_column, best_left, best = column, left, score
    return best_column, best_left


@kernel(_nrt=False)
def _best_parity(
    table: Words, columns: Indices, row: int, rivals: Words, work: Work
) -> tuple[int, int, int]:
    """The control and target of the CX that makes the sharpest column, and the rivals it leaves."""
    best_added, best_changed, best = 0, 0, 1 << 30
    for place in range(len(columns)):
        added = columns[place]
        for changed in columns[:place]:
            own, left = ZERO - (bit(table, added, row) ^ bit(table, changed, row)), 0
            for word in range(len(rivals)):
                parity = table[added, word] ^ table[changed, word]
                left += count_ones(rivals[word] & ~(parity ^ own))
            if left < best:
                best_added, best_changed, best = added, changed, left
    if work.prices[best_added] > work.prices[best_changed]:
        return best_changed, best_added, best
    return best_added, best_changed, best


@kernel(_nrt=False)
def _join(table: Words, row: int, target: int, controls: Bits, work: Work) -> int:
    """One walk on `target`. Returns the number of cells: sets of rows equal on `controls`.

    A cell of two rows that differ only in the target becomes one row. The same walk can flip the
    target in any cell for nothing, and mostly does where that clears more ones than it sets.
    """
    live, words, cells = len(table) - 1, table.shape[1], work.cells
    count = _split_into_cells(table, controls, cells)
    for cell in range(count):
        members, size, ones = cells[cell], 0, 0
        for word in range(words):
            size += count_ones(members[word] & table[live, word])
            ones += count_ones(members[word] & table[live, word] & table[target, word])
        lucky = size == 2 and not work.single and _only_target_varies(table, target, members)
        if lucky or bit(cells, cell, row):
            size, ones = 1, 0
            for word in range(words):
                table[live, word] &= ~(members[word] & table[target, word])
                table[target, word] &= ~members[word]
        if 2 * ones - size > _FLIP_NOISE * (2 * uniform(work.stream) - 1):
            for word in range(words):
                table[target, word] ^= members[word]
    return count


@kernel(_nrt=False)
def _split_into_cells(table: Words, controls: Bits, cells: Words) -> int:
    for word in range(table.shape[1]):
        cells[0, word] = ~ZERO
    count = 1
    for control in range(len(controls)):
        for cell in range(count if controls[control] else 0):
            if _varies(table, control, cells[cell]):
                for word in range(table.shape[1]):
                    cells[count, word] = cells[cell, word] & table[control, word]
                    cells[cell, word] &= ~table[control, word]
                count += 1
    return count


@kernel(_nrt=False)
def _varies(table: Words, column: int, members: Words) -> bool:
    ones = zeros = ZERO
    for word in range(len(members)):
        counted = members[word] & table[len(table) - 1, word]
        ones |= counted & table[column, word]
        zeros |= counted & ~table[column, word]
    return bool(ones != ZERO and zeros != ZERO)


@kernel(_nrt=False)
def _only_target_varies(table: Words, target: int, members: Words) -> bool:
    column = 0
    while column < len(table) - 1 and (column == target or not _varies(table, column, members)):
        column += 1
    return column == len(table) - 1
