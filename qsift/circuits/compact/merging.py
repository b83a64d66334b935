"""Plan, backwards, how to merge all patterns into one, by a beam search. Weights play no part."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from qsift.arrays import Bits, Floats
from qsift.circuits.compact import _merge
from qsift.circuits.compact.bitsets import Words, pack, unpack
from qsift.circuits.compact.steps import Plan, Step

KNOBS = dict(
    clear=1.0,
    noise=0.3,
    tidy=0.8,
    parity=0.7,
    finish=0.7,
    control=0.5,
    spread=0.3,
    flip=0.0,
    lam=0.22,
    power=1.0,
    base=0.0,
    slope=0.0,
)


class _Node(NamedTuple):
    score: float
    cost: int
    digest: int
    table: Words
    parent: "_Node | None"
    cx: np.ndarray
    target: int
    controls: Bits
    row: int = -1


def plan_merges(bits: Bits, width: int, branching: int) -> Plan:
    """The CX that the plan should need, and its steps.

    Of the tables with the same number of rows, the `width` best each get `branching` children.
    """
    rows, columns = bits.shape
    start = pack(np.vstack([bits.T, np.ones(rows, np.uint8)]))
    work = _merge.Work(
        np.ones(1, np.uint64),
        _prices(rows),
        np.zeros(columns),
        np.zeros(columns, int),
        np.zeros(columns, int),
        np.zeros((rows, start.shape[1]), np.uint64),
        np.array(list(KNOBS.values())),
    )
    levels = defaultdict(list, {rows: [_Node(0, 0, 0, start, None, start, 0, bits[0])]})
    for left in range(rows, 1, -1):
        if beam := _best(levels.pop(left, []), width):
            each = min(branching * width // len(beam), 8 * branching)
            for level, node in _children(beam, left, each, width, work):
                levels[level].append(node)
    last = _best(levels[1], 1)[0]
    return Plan(last.cost, _replay(last, start, rows, work.cells))


def _prices(rows: int) -> Floats:
    total, ones = np.ogrid[: rows + 1, : rows + 1]
    share = np.minimum(ones / np.maximum(total, 1), 1)
    return (
        KNOBS["base"] * ((ones > 0) & (ones < total))
        + KNOBS["lam"]
        * (np.maximum(total, 1) / 16) ** KNOBS["slope"]
        * total
        * ((entr(share) + entr(1 - share)) / np.log(2)) ** KNOBS["power"]
    )
    return KNOBS["lam"] * total * ((entr(share) + entr(1 - share)) / np.log(2)) ** KNOBS["power"]


def _best(nodes: list[_Node], width: int) -> list[_Node]:
    distinct: dict[int, _Node] = {}
    for node in sorted(nodes, key=lambda node: node.score):
        distinct.setdefault(node.digest, node)
    return list(distinct.values())[:width]


def _children(beam, rows, each, width, work):
    parents = np.array([node.table for node in beam])
    pairs = _merge.near_pairs(parents, rows, each, work.stream, KNOBS["spread"])
    count, columns = len(pairs), parents.shape[1] - 1
    children = _merge.Children(
        np.empty((count, *parents.shape[1:]), np.uint64),
        np.empty(count, int),
        np.empty(count),
        np.empty(count, int),
        np.empty(count, np.uint64),
        np.empty((count, columns + _merge.SPARE_MOVES, 2), np.int16),
        np.empty(count, int),
        np.zeros((count, columns), np.uint8),
    )
    _merge.expand(parents, pairs, children, work)
    costs = children.costs + np.array([node.cost for node in beam])[pairs[:, 0]]
    scores = costs + children.disorder
    order = np.argsort(scores, kind="stable")
    order = order[np.sort(np.unique(children.digests[order], return_index=True)[1])]
    for level in np.unique(children.rows).tolist():
        for child in order[children.rows[order] == level][:width].tolist():
            yield (
                level,
                _Node(
                    float(scores[child]),
                    int(costs[child]),
                    int(children.digests[child]),
                    children.tables[child].copy(),
                    beam[pairs[child, 0]],
                    children.cx[child].copy(),
                    int(children.targets[child]),
                    children.controls[child].copy(),
                    int(pairs[child, 1]) if not KNOBS["clear"] else -1,
                ),
            )


def _replay(node: _Node, table: Words, rows: int, cells: Words) -> list[Step]:
    nodes = []
    while node.parent is not None:
        nodes.append(node)
        node = node.parent
    steps = []
    for node in reversed(nodes):
        for control, target in node.cx.tolist():
            if target < 0:
                break
            table[target] ^= table[control]
            steps.append(Step(target, [control], unpack(table[target], rows)))
        table = node.table.copy()
        controls = np.flatnonzero(node.controls).tolist()
        steps.append(Step(node.target, controls, unpack(table[node.target], rows)))
    return steps
