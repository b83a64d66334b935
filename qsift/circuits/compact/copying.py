"""Add columns to a circuit that already tells the patterns apart, with CX gates alone.

Every value that a qubit holds on the way is a function of the final pattern, and a CX placed at
that moment adds it to an idle qubit. Merging one pair at a time leaves enough such values to span
all functions, and among so many a short sum exists. Its partial sums are values in turn.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qsift.arrays import Bits
from qsift.circuits.compact._decode import shortest_sum
from qsift.circuits.compact.bitsets import Words, pack
from qsift.circuits.compact.steps import Plan
from qsift.circuits.compact.walks import Walk

_GOALS = 4
"""Columns tried at once, of which the cheapest is added."""
_MAX_TERMS = 8192


class Event(NamedTuple):
    """A moment at which `qubit` takes a new value. Moments sort into the order of the circuit."""

    moment: tuple[int, ...]
    qubit: int
    value: Words


class Copy(NamedTuple):
    """One gate of an added column."""

    moment: tuple[int, ...]
    walk: Walk


def copy_columns(bits: Bits, core: Sequence[int], plan: Plan, effort: int) -> list[Copy]:
    """The gates for all columns outside `core`, given the plan for bits[:, core].

    Step i of the plan is the moment (-i,). `effort` is the words of work for each column.
    """
    events = _history(bits, core, plan)
    goals = _relative(pack(bits.T), len(bits))
    others = sorted(set(range(bits.shape[1])) - set(core))
    start = (-len(plan.steps),)
    copies = [
        Copy(start, Walk(q, [], [np.pi])) for q in others if bits[0, q] and not goals[q].any()
    ]
    waiting = [qubit for qubit in others if goals[qubit].any()]
    stream = np.ones(1, np.uint64)
    while waiting:
        terms = events[: len(plan.steps)] + events[len(plan.steps) :][-_MAX_TERMS:]
        values = _relative(np.array([event.value for event in terms]), len(bits))
        table = np.ascontiguousarray(np.vstack([values, goals[waiting[:_GOALS]]]).T)
        count = table.shape[1] - len(terms)
        goal, chosen = shortest_sum(table, count, max(count, effort // table.size), stream)
        qubit, value = waiting.pop(goal), np.zeros_like(goals[0])
        taps = sorted(((*terms[term].moment, len(events)), term) for term in chosen)
        if (sum(int(terms[term].value[0]) for term in chosen) + int(bits[0, qubit])) % 2:
            copies.append(Copy(start, Walk(qubit, [], [np.pi])))
            value = ~value
        for moment, term in taps:
            value = value ^ terms[term].value
            copies.append(Copy(moment, Walk.cx(terms[term].qubit, qubit)))
            events.append(Event(moment, qubit, value))
    return copies


def _relative(values: Words, rows: int) -> Words:
    """Each value as it differs from its first row. What that leaves over is only an X gate."""
    return (values ^ -(values[:, :1] & 1)) & pack(np.ones(rows, np.uint8))


def _history(bits: Bits, core: Sequence[int], plan: Plan) -> list[Event]:
    """Run forwards, each step gives its target the value that the plan found there."""
    columns = list(bits[:, core].T)
    events = []
    for number, (target, _, column) in enumerate(plan.steps):
        events.append(Event((-number,), core[target], pack(columns[target])))
        columns[target] = column
    return events
