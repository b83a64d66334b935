"""A plan takes the patterns to a single one, bits only. Here it gets angles, for given weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from qiskit import QuantumCircuit

from qsift.arrays import Bits, Floats
from qsift.circuits.compact.bitsets import Words, group_rows, pack, unpack
from qsift.circuits.compact.gates import append_walks
from qsift.circuits.compact.walks import Walk, fit_walk
from qsift.circuits.storing import flip

_MAX_COLUMNS = 48
_MAX_FITTING_WORK = 3e10
"""Fitting a walk of m gates takes m**3 operations."""


class Step(NamedTuple):
    """A walk, run backwards, after which the target holds `column` in the original rows."""

    target: int
    controls: Sequence[int]
    column: Words


class Plan(NamedTuple):
    """`cost` is the number of CX if no two angles happen to be equal."""

    cost: int
    steps: list[Step]


def plan_by_columns(bits: Bits, to_beat: int) -> Plan | None:
    """Clear one whole column after another, always the one that leaves the fewest rows.

    None if that takes `to_beat` CX or more, or if finding the angles would take too long.
    """
    rows, columns = bits.shape
    # Random rows stay distinct until about 2 log2(rows) columns are left.
    if columns > _MAX_COLUMNS or rows * (columns - 2 * rows.bit_length()) > to_beat:
        return None
    cleared = pack(np.zeros(rows, np.uint8))
    left = list(range(columns))
    steps, costs = [], []
    while left:
        options = [[column for column in left if column != target] for target in left]
        distinct = [group_rows(bits[:, controls])[0] for controls in options]
        best = min(range(len(left)), key=lambda index: len(distinct[index]))
        steps.append(Step(left[best], options[best], cleared))
        bits, left = bits[distinct[best]], options[best]
        costs.append(len(bits) - 1)
    worthwhile = sum(costs) < to_beat and sum(cost**3 for cost in costs) < _MAX_FITTING_WORK
    return Plan(sum(costs), steps) if worthwhile else None


def realise(plan: Plan, bits: Bits, amplitudes: Floats) -> QuantumCircuit:
    """Follow the plan with these amplitudes down to one row. The circuit is the way back."""
    count = len(bits)
    bits, rows = bits.copy(), np.arange(count)
    walks = []
    for target, controls, column in plan.steps:
        after = unpack(column, count)[rows]
        if len(controls) == 1 and np.array_equal(after, bits[:, target] ^ bits[:, controls[0]]):
            bits[:, target] = after
            walks.append(Walk.cx(controls[0], target))
            continue
        before = bits[:, target].copy()
        bits[:, target] = after
        kept, group = group_rows(bits)
        pairs = np.zeros((len(kept), 2))
        pairs[group, before] = amplitudes
        bits, rows = bits[kept], rows[kept]
        walk, amplitudes = _gather(target, controls, bits, pairs)
        walks.append(walk.inverse())
    circuit = QuantumCircuit(bits.shape[1], global_phase=np.pi * (amplitudes[0] < 0))
    flip(circuit, circuit.qregs[0], bits[0])
    append_walks(circuit, reversed(walks))
    return circuit


def _gather(target: int, controls: Sequence[int], bits: Bits, pairs: Floats) -> tuple[Walk, Floats]:
    """Turn each row's pair of amplitudes, for target 0 and 1, onto the value that `bits` has.

    Returns the walk and the new amplitudes. Signs are left as they fall, for later steps to undo.
    """
    start, goal = np.arctan2(pairs[:, 1], pairs[:, 0]), np.pi / 2 * bits[:, target]
    wanted = (2 * (goal - start) + 1) % (2 * np.pi) - 1  # The seam at -1 is far from 0 and pi.
    walk = fit_walk(target, bits, controls, wanted)
    return walk, np.hypot(*pairs.T) * np.sign(np.cos(walk.turn(bits, start) - goal))
