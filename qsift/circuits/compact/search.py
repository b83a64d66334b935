"""Try several ways to prepare a memory, and keep the one with the fewest CX."""

from collections.abc import Sequence

import numpy as np
from qiskit import QuantumCircuit

from qsift.arrays import Bits, Floats
from qsift.circuits.compact.bitsets import group_rows, varying
from qsift.circuits.compact.copying import Copy, copy_columns
from qsift.circuits.compact.gates import to_circuit
from qsift.circuits.compact.merging import plan_merges
from qsift.circuits.compact.steps import Plan, plan_by_columns, realise
from qsift.circuits.compact.walks import Walk
from qsift.pqm.memory import Memory


def compact_storage(memory: Memory) -> QuantumCircuit:
    """A circuit of Ry and CX on one register, `memory`, that prepares the stored state."""
    bits, amplitudes = memory.patterns, np.sqrt(memory.probabilities)
    core = list(range(memory.bits))
    plan = plan_merges(bits, max(1, 1000 // len(bits)), 30)
    return to_circuit(_assemble(bits, amplitudes, core, plan, []), memory.bits)


def rank_columns(bits: Bits) -> tuple[list[int], int]:
    """The columns that vary, in the order that tells rows apart soonest, and how many do that."""
    left, order = varying(bits).tolist(), []
    group = np.zeros(len(bits), int)
    while group.max() < len(bits) - 1:
        sizes = np.bincount(group)[:, None]
        ones = np.zeros((len(sizes), len(left)), int)
        np.add.at(ones, group, bits[:, left])
        order.append(left.pop(int(np.argmax((ones * (sizes - ones)).sum(axis=0)))))
        group = np.unique(2 * group + bits[:, order[-1]], return_inverse=True)[1]
    return order + left, len(order)


def _assemble(
    bits: Bits, amplitudes: Floats, core: Sequence[int], plan: Plan, copies: list[Copy]
) -> list[Walk]:
    walks = [
        Walk(core[target], [core[control] for control in controls], angles)
        for target, controls, angles in realise(plan, bits[:, core], amplitudes)
    ]
    timed = [Copy((number,), walk) for number, walk in enumerate(walks, start=1 - len(walks))]
    return [walk for _, walk in sorted(timed + copies, key=lambda gate: gate.moment)]
