"""The moves of the merge search. A table is its columns as bit sets, then the set of live rows.

A row that has been merged away is no longer counted, but goes on following its partner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.arrays import Bits, Floats, Indices
from qsift.circuits.compact.bitsets import ONE, ZERO, Words, bit, count_ones, uniform
from qsift.compiled import kernel

WINDOW = 40
"""Pairs of columns are looked for among this many at a time."""
SPARE_MOVES = 32
"""Room for the CX gates that do not bring the two rows together."""


class Children(NamedTuple):
    """Tables one merge on from their parents, and the moves that led to each."""

    tables: Words
    costs: Indices
    """The CX spent on this merge."""
    disorder: Floats
    """An estimate of the CX still to spend."""
    rows: Indices
    digests: Words
    cx: NDArray[np.int16]
    """[child, move] is a control and a target. The list ends with a target of -1."""
    targets: Indices
    controls: Bits


class Work(NamedTuple):
    """Buffers, so that the inner loops allocate nothing."""

    stream: Words
    prices: Floats
    """The estimate for a column with each number of ones."""
    column_prices: Floats
    columns: Indices
    """The columns that vary, in random order."""
    differing: Indices
    cells: Words
    knobs: Floats


@kernel(_nrt=False)
def expand(parents: Words, pairs: Indices, children: Children, work: Work) -> None:
    """Fill `children`: child i merges the rows pairs[i, 1:] of the table parents[pairs[i, 0]]."""
    for child in range(len(pairs)):
        table, cx, controls = children.tables[child], children.cx[child], children.controls[child]
        parent, first, second = pairs[child, 0], pairs[child, 1], pairs[child, 2]
        for column in range(len(table)):
            for word in range(table.shape[1]):
                table[column, word] = parents[parent, column, word]
        count = _survey(table, work)
        target, moves = _align(table, first, second, count, cx, work)
        moves = _tidy(table, target, count, cx, moves, work)
        moves = _isolate(table, first, second, target, count, controls, cx, moves, work)
        cx[moves, 1] = -1
        children.targets[child] = target
        children.costs[child] = (
            moves + merge(table, target, controls, work, -1 if work.knobs[0] else first) - 1
        )
        _describe(table, children, child, work)


@kernel(_nrt=False)
def merge(table: Words, target: int, controls: Bits, work: Work, row: int) -> int:
    """One walk on `target`. Returns the number of cells: sets of rows equal on `controls`.

    A cell of two rows that differ only in the target becomes one row. Any other cell is flipped
    if that clears more ones than it sets, which costs nothing more.
    """
    live, words = len(table) - 1, table.shape[1]
    cells = work.cells
    count = _split_into_cells(table, controls, cells)
    for cell in range(count):
        size = ones = 0
        for word in range(words):
            size += count_ones(cells[cell, word] & table[live, word])
            ones += count_ones(cells[cell, word] & table[live, word] & table[target, word])
        merging = (
            size == 2
            and ones == 1
            and (
                _only_target_varies(table, target, cells, cell)
                if row < 0
                else bit(cells, cell, row) == ONE
            )
        )
        flip = (-1 if merging else 2 * ones - size) + work.knobs[7] * (
            2 * uniform(work.stream) - 1
        ) > 0
        for word in range(words):
            if merging:
                table[live, word] &= ~(cells[cell, word] & table[target, word])
                table[target, word] &= ~cells[cell, word]
            if flip:
                table[target, word] ^= cells[cell, word]
    return count


@kernel(_nrt=False)
def _split_into_cells(table: Words, controls: Bits, cells: Words) -> int:
    live, words = len(table) - 1, table.shape[1]
    for word in range(words):
        cells[0, word] = ~ZERO
    count = 1
    for control in range(live):
        for cell in range(count if controls[control] else 0):
            if _varies(table, control, cells, cell):
                for word in range(words):
                    cells[count, word] = cells[cell, word] & table[control, word]
                    cells[cell, word] &= ~table[control, word]
                count += 1
    return count


@kernel(_nrt=False)
def _varies(table: Words, column: int, cells: Words, cell: int) -> bool:
    ones = zeros = ZERO
    for word in range(table.shape[1]):
        members = cells[cell, word] & table[len(table) - 1, word]
        ones |= members & table[column, word]
        zeros |= members & ~table[column, word]
    return bool(ones != ZERO and zeros != ZERO)


@kernel(_nrt=False)
def _only_target_varies(table: Words, target: int, cells: Words, cell: int) -> bool:
    column = 0
    while column < len(table) - 1 and (column == target or not _varies(table, column, cells, cell)):
        column += 1
    return column == len(table) - 1


@kernel(_nrt=False)
def _ones(table: Words, column: int) -> int:
    total = 0
    for word in range(table.shape[1]):
        total += count_ones(table[column, word] & table[len(table) - 1, word])
    return total


@kernel(_nrt=False)
def _survey(table: Words, work: Work) -> int:
    """Price each column, and list those that vary. Returns how many do."""
    count, rows = 0, _ones(table, len(table) - 1)
    for column in range(len(table) - 1):
        ones = _ones(table, column)
        work.column_prices[column] = work.prices[rows, ones]
        if 0 < ones < rows:
            place = int(uniform(work.stream) * (count + 1))
            work.columns[count] = work.columns[place]
            work.columns[place] = column
            count += 1
    return count


@kernel(_nrt=False)
def _best_cx(
    table: Words, columns: Indices, count: int, barred: int, work: Work
) -> tuple[int, int, float]:
    """The places in `columns` of the CX that lowers the price most, give or take some noise."""
    live = len(table) - 1
    rows = _ones(table, live)
    best_control, best_target, best = 0, 0, np.inf
    for one in range(max(0, count - WINDOW), count):
        for other in range(one + 1, count):
            ones = 0
            for word in range(table.shape[1]):
                differ = table[columns[one], word] ^ table[columns[other], word]
                ones += count_ones(differ & table[live, word])
            for control, target in ((one, other), (other, one)):
                change = work.prices[rows, ones] - work.column_prices[columns[target]]
                if change < best and columns[control] != barred:
                    change += work.knobs[1] * uniform(work.stream)
                    if change < best:
                        best_control, best_target, best = control, target, change
    return best_control, best_target, best


@kernel(_nrt=False)
def _apply_cx(table: Words, control: int, target: int, cx: Indices, move: int, work: Work) -> None:
    for word in range(table.shape[1]):
        table[target, word] ^= table[control, word]
    work.column_prices[target] = work.prices[_ones(table, len(table) - 1), _ones(table, target)]
    cx[move, 0], cx[move, 1] = control, target


@kernel(_nrt=False)
def _align(
    table: Words, first: int, second: int, count: int, cx: Indices, work: Work
) -> tuple[int, int]:
    """CX gates that leave the two rows differing in one column. Returns it, and their number."""
    distance, differing = 0, work.differing
    for column in work.columns[:count]:
        if bit(table, column, first) != bit(table, column, second):
            differing[distance] = column
            distance += 1
    for move in range(distance - 1):
        control, target, _ = _best_cx(table, differing, distance - move, -1, work)
        _apply_cx(table, differing[control], differing[target], cx, move, work)
        differing[target] = differing[distance - move - 1]
    return differing[0], distance - 1


@kernel(_nrt=False)
def _tidy(table: Words, target: int, count: int, cx: Indices, moves: int, work: Work) -> int:
    """CX gates that pay for themselves. With `target` as control they would part the two rows."""
    for move in range(moves, moves + SPARE_MOVES // 2):
        control, changed, change = _best_cx(table, work.columns, count, target, work)
        if change > -work.knobs[2]:
            return move
        _apply_cx(table, work.columns[control], work.columns[changed], cx, move, work)
    return moves + SPARE_MOVES // 2


@kernel(_nrt=False)
def _isolate(
    table: Words,
    first: int,
    second: int,
    target: int,
    count: int,
    controls: Bits,
    cx: Indices,
    moves: int,
    work: Work,
) -> int:
    """Choose controls on which no other row agrees with the two. Returns the CX so far."""
    rivals, live = work.cells[0], len(table) - 1
    for word in range(len(rivals)):
        rivals[word] = table[live, word]
    for row in (first, second):
        rivals[row >> 6] &= ~(ONE << np.uint64(row & 63))
    left = _ones(table, live) - 2
    while left:
        control, left = _best_control(table, first, target, count, rivals, work)
        if left and moves + 1 < len(cx):
            added, changed, fewer = _best_parity(table, first, target, count, controls, work)
            if (
                fewer
                < left * work.knobs[3] * uniform(work.stream)
                + (uniform(work.stream) < work.knobs[4])
                and fewer < left
            ):
                _apply_cx(table, added, changed, cx, moves, work)
                control, left, moves = changed, fewer, moves + 1
        controls[control] = 1
        own = ZERO - bit(table, control, first)
        for word in range(len(rivals)):
            rivals[word] &= ~(table[control, word] ^ own)
    return moves


@kernel(_nrt=False)
def _best_control(
    table: Words, row: int, target: int, count: int, rivals: Words, work: Work
) -> tuple[int, int]:
    """A column on which few rivals agree with `row`, and how many do."""
    best_column, best_left, best = 0, 0, np.inf
    for column in work.columns[:count]:
        own, left, ruled_out = ZERO - bit(table, column, row), 0, ZERO
        for word in range(len(rivals)):
            left += count_ones(rivals[word] & ~(table[column, word] ^ own))
            ruled_out |= rivals[word] & (table[column, word] ^ own)
        score = left * (1 + work.knobs[5] * uniform(work.stream))
        if column != target and ruled_out and score < best:
            best_column, best_left, best = column, left, score
    return best_column, best_left


@kernel(_nrt=False)
def _best_parity(
    table: Words, row: int, target: int, count: int, controls: Bits, work: Work
) -> tuple[int, int, int]:
    """As `_best_control`, for a column that one CX makes. Returns its control and target too."""
    rivals, columns = work.cells[0], work.columns
    best_added, best_changed, best = 0, 0, 1 << 30
    for one in range(min(count, WINDOW)):
        for other in range(one):
            added, changed = columns[one], columns[other]
            own, left = ZERO - (bit(table, added, row) ^ bit(table, changed, row)), 0
            for word in range(len(rivals)):
                left += count_ones(
                    rivals[word] & ~(table[added, word] ^ table[changed, word] ^ own)
                )
            if (
                left < best
                and target not in (added, changed)
                and not controls[added] | controls[changed]
            ):
                best_added, best_changed, best = added, changed, left
    if work.column_prices[best_added] > work.column_prices[best_changed]:
        return best_changed, best_added, best
    return best_added, best_changed, best


@kernel(_nrt=False)
def _describe(table: Words, children: Children, child: int, work: Work) -> None:
    """The digest is the same for tables that differ only in the order and polarity of columns."""
    live = len(table) - 1
    rows, disorder, digest = _ones(table, live), 0.0, ZERO
    for column in range(live):
        ones = _ones(table, column)
        disorder += work.prices[rows, ones]
        polarity, mixed = ZERO - bit(table, column, 0), ZERO
        for word in range(table.shape[1]):
            mixed = (mixed + (table[column, word] ^ polarity)) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(29)
        digest += mixed * mixed
    children.rows[child], children.disorder[child], children.digests[child] = rows, disorder, digest


@kernel()
def near_pairs(parents: Words, rows: int, each: int, stream: Words, spread: float) -> Indices:
    """For each table, `each` times its number and two live rows, drawn so that most are near."""
    live = parents.shape[1] - 1
    pairs = np.empty((len(parents) * each, 3), np.int64)
    patterns = np.empty((rows, (live + 63) // 64), np.uint64)
    members = np.empty(rows, np.int64)
    anchors = min(rows, 64)
    found = np.empty((anchors * rows, 3), np.int64)
    chances = np.empty(anchors * rows)
    for parent in range(len(parents)):
        _transpose(parents[parent], patterns, members)
        count, nearest, start = 0, live, int(uniform(stream) * rows)
        for anchor in range(anchors):
            first = (start + anchor) % rows
            for step in range(anchor + 1, rows):
                second, distance = (start + step) % rows, 0
                for word in range(patterns.shape[1]):
                    distance += count_ones(patterns[first, word] ^ patterns[second, word])
                if distance <= nearest + 3:
                    nearest = min(nearest, distance)
                    found[count, 0], found[count, 1], found[count, 2] = distance, first, second
                    count += 1
        total = 0.0
        for index in range(count):
            total += spread ** (found[index, 0] - nearest)
            chances[index] = total
        index, offset = 0, uniform(stream)
        for child in range(each):
            while index < count - 1 and chances[index] < total * (child + offset) / each:
                index += 1
            pairs[parent * each + child, 0] = parent
            pairs[parent * each + child, 1] = members[found[index, 1]]
            pairs[parent * each + child, 2] = members[found[index, 2]]
    return pairs


@kernel(_nrt=False)
def _transpose(table: Words, patterns: Words, members: Indices) -> None:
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
