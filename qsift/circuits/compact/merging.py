"""Plan how to merge all patterns into one, by a beam search. The weights play no part."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from qsift.arrays import Bits, Floats, Indices
from qsift.circuits.compact._distances import loneliness, near_pairs
from qsift.circuits.compact._moves import MAX_PARITIES, Children, Work, expand
from qsift.circuits.compact.bitsets import Words, pack
from qsift.circuits.compact.steps import Plan, Step

# The CX still to come are estimated from the columns' entropy and the rows' loneliness.
_CX_PER_BIT = 0.18
_CX_PER_DISTANCE = 0.3
_LONELY_ROWS = 128
"""Loneliness takes all pairs of rows, so larger tables go without."""
_SHORTLIST = 30
"""And it is found only for this many times as many children as the beam keeps."""
_BRANCHING = 128


class _Merge(NamedTuple):
    """The moves from a table to its child, linked to those before."""

    earlier: "_Merge | None"
    cx: np.ndarray
    target: int
    controls: Bits
    column: Words


class _Node(NamedTuple):
    score: float
    cost: int
    table: Words
    last: _Merge | None


def plan_by_merges(bits: Bits, tries: int, *, single: bool = False, foresight: float = 1.0) -> Plan:
    """Of the tables with equally many rows keep the best, and give them `tries` children in all.

    With `single`, no step merges more than one pair of rows. `foresight` weighs the estimate
    of the CX still to come against those spent.
    """
    rows, columns = bits.shape
    start = pack(np.vstack([bits.T, np.ones(rows, np.uint8)]))
    counts = np.arange(rows + 1)
    work = Work(
        single,
        stream=np.ones(1, np.uint64),
        entropy=_CX_PER_BIT * xlogy(counts, counts) / np.log(2),
        prices=np.zeros(columns),
        columns=np.zeros(columns, np.int64),
        differing=np.zeros(columns, np.int64),
        cells=np.zeros((rows, start.shape[1]), np.uint64),
    )
    width = max(1, tries // _BRANCHING)
    levels = defaultdict(list, {rows: [_Node(0, 0, start, None)]})
    for left in range(rows, 1, -1):
        if nodes := levels.pop(left, []):
            beam = [nodes[index] for index in _best([node.score for node in nodes], width)]
            each = min(tries // len(beam), 8 * _BRANCHING, 4 * left * columns)
            for level, node in _children(beam, left, each, width, foresight, work):
                levels[level].append(node)
    best = min(levels[1], key=lambda node: node.cost)
    return Plan(best.cost, _steps(best.last, start))


def _best(scores: Floats | list[float], count: int) -> Indices:
    """Tables with equal scores are nearly always alike, so only one of them is kept."""
    return np.unique(np.round(scores, 7), return_index=True)[1][:count]


def _children(
    beam: list[_Node], rows: int, each: int, width: int, foresight: float, work: Work
) -> Iterator[tuple[int, _Node]]:
    """The best children with each number of rows, and that number."""
    parents = np.array([node.table for node in beam])
    pairs = near_pairs(parents, rows, each, work.stream)
    children = _allocate(len(pairs), parents[0])
    expand(parents, pairs, children, work)
    costs = children.costs + np.array([node.cost for node in beam])[pairs[:, 0]]
    scores = costs + foresight * children.disorder
    for level in np.unique(children.rows).tolist():
        listed = np.flatnonzero(children.rows == level)
        listed = listed[
            np.argsort(scores[listed], kind="stable")[: _SHORTLIST * width + _BRANCHING]
        ]
        if level <= _LONELY_ROWS:
            distances = loneliness(children.tables[listed], level)
            scores[listed] += foresight * _CX_PER_DISTANCE * distances
        for child in listed[_best(scores[listed], width)].tolist():
            table, target = children.tables[child].copy(), int(children.targets[child])
            cx, controls = children.cx[child].copy(), children.controls[child].copy()
            last = _Merge(beam[pairs[child, 0]].last, cx, target, controls, table[target].copy())
            yield level, _Node(float(scores[child]), int(costs[child]), table, last)


def _allocate(count: int, table: Words) -> Children:
    columns = len(table) - 1
    return Children(
        tables=np.empty((count, *table.shape), np.uint64),
        costs=np.empty(count, np.int64),
        disorder=np.empty(count),
        rows=np.empty(count, np.int64),
        cx=np.empty((count, columns + MAX_PARITIES, 2), np.int16),
        targets=np.empty(count, np.int64),
        controls=np.zeros((count, columns), np.uint8),
    )


def _steps(last: _Merge | None, table: Words) -> list[Step]:
    """Replay the merges that end with `last` on the first table."""
    merges = []
    while last is not None:
        merges.append(last)
        last = last.earlier
    steps = []
    for merge in reversed(merges):
        for control, target in merge.cx.tolist():
            if target < 0:
                break
            table[target] ^= table[control]
            steps.append(Step(target, [control], table[target].copy()))
        table[merge.target] = merge.column
        steps.append(Step(merge.target, np.flatnonzero(merge.controls).tolist(), merge.column))
    return steps
