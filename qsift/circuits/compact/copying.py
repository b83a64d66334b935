"""Add columns to a circuit that already tells the patterns apart, with CX gates alone.

Every value that a qubit holds on the way is a function of the final pattern, and a CX placed at
that moment adds it to an idle qubit. Merging one pair at a time leaves enough such values to span
all functions, and among so many a short sum exists. Its partial sums are such values in turn.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from qsift.arrays import Bits
from qsift.circuits.compact._decode import shortest_sum
from qsift.circuits.compact.bitsets import Words, pack, varying
from qsift.circuits.compact.steps import Plan, Step

_GOALS = 12
"""Columns tried at once, of which the cheapest is added."""
_MAX_PARTIAL_SUMS = 2048

Moment: TypeAlias = tuple[int, ...]
"""Sorts into the order of the circuit. A longer one comes just after the one that it extends."""


class _Event(NamedTuple):
    """Run forwards, `step` gives its target `value`."""

    moment: Moment
    value: Words
    step: Step


def core_columns(bits: Bits, size: int) -> list[int]:
    """At least `size` columns, and as many more as it takes to tell all rows apart."""
    left: list[int] = varying(bits).tolist()
    chosen: list[int] = []
    group = np.zeros(len(bits), np.int64)
    while len(rows := np.flatnonzero(np.bincount(group)[group] > 1)):
        rows = rows[np.argsort(group[rows], kind="stable")]
        _, starts, sizes = np.unique(group[rows], return_index=True, return_counts=True)
        ones = np.add.reduceat(bits[rows][:, left], starts, dtype=np.int64)
        parted = (ones * (sizes[:, None] - ones)).sum(axis=0)
        chosen.append(left.pop(int(np.argmax(parted))))
        group = np.unique(2 * group + bits[:, chosen[-1]], return_inverse=True)[1]
    left.sort(key=lambda column: -abs(bits[:, column].mean() - 0.5))  # Lopsided ones merge cheaply.
    return chosen + left[: max(0, size - len(chosen))]


def plan_copies(bits: Bits, core: Sequence[int], plan: Plan, work: int) -> Plan:
    """Extend a plan for bits[:, core] to all columns, with `work` word operations for each."""
    events = _history(bits, core, plan)
    columns = pack(bits.T)
    waiting = sorted(set(range(bits.shape[1])) - set(core))
    stream = np.ones(1, np.uint64)
    while waiting:
        terms = events[: len(plan.steps) + _MAX_PARTIAL_SUMS]
        goals = columns[waiting[:_GOALS]]
        table = _relative(np.array([*(term.value for term in terms), *goals]), len(bits)).T.copy()
        goal, chosen = shortest_sum(table, len(goals), max(_GOALS, work // table.size), stream)
        qubit = waiting.pop(goal)
        # The mark orders the gates that hang on one moment: those of later columns come later.
        taps = sorted(((*terms[term].moment, -len(waiting)), term) for term in chosen)
        value = columns[qubit]
        for moment, term in reversed(taps):
            before = value ^ terms[term].value
            events.append(_Event(moment, value, Step(qubit, [terms[term].step.target], before)))
            value = before
    copies = len(events) - len(plan.steps)
    events.sort(key=lambda event: event.moment, reverse=True)
    return Plan(plan.cost + copies, [event.step for event in events])


def _relative(values: Words, rows: int) -> Words:
    """Each value as it differs from its first row. What that leaves over is only an X gate."""
    return np.where(values[:, :1] & 1, ~values, values) & pack(np.ones(rows, np.uint8))


def _history(bits: Bits, core: Sequence[int], plan: Plan) -> list[_Event]:
    """The plan's steps on the numbers of the whole table. Step i is the moment (-i,)."""
    columns = list(pack(bits[:, core].T))
    events = []
    for number, (target, controls, column) in enumerate(plan.steps):
        step = Step(core[target], [core[control] for control in controls], column)
        events.append(_Event((-number,), columns[target], step))
        columns[target] = column
    return events
