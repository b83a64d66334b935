"""Try several ways to prepare a memory, and keep the one with the fewest CX."""

import math

import numpy as np
from qiskit import QuantumCircuit, QuantumRegister

from qsift.arrays import Bits, Floats
from qsift.circuits.compact.copying import core_columns, plan_copies
from qsift.circuits.compact.factors import factors
from qsift.circuits.compact.merging import plan_by_merges
from qsift.circuits.compact.schmidt import schmidt_circuit
from qsift.circuits.compact.steps import Plan, plan_by_columns, realise
from qsift.circuits.storing import check_memory, flip
from qsift.errors import check_count, check_number
from qsift.pqm.memory import Memory

MAX_PATTERNS = 4096
MAX_BITS = 2048
MAX_SIZE = 500_000
"""Patterns times bits."""
MAX_EFFORT = 20

_CORE = 20
"""Past about this many random columns, copying one more is cheaper than merging with it."""
_SEARCH_GAIN = 0.5
"""The full search seldom gets below this share of the quick plan's CX."""
_FEWEST_TRIES = 8
_SMALL = 5_000
"""Up to this many patterns times bits, one more plan costs no time to speak of."""
# Budgets count operations, not seconds, so that the circuit does not depend on the machine's speed.
_BEAM_WORK = 40_000_000
_GREEDY_WORK = 13_000_000
_COPY_WORK = 200_000_000
_SMALLEST_AMPLITUDE = 1e-100
"""A chance can underflow to 0, and then its pattern would have no angle."""


def compact_storage(memory: Memory, *, effort: float = 1.0) -> QuantumCircuit:
    """CX and one-qubit gates on one register, `memory`, that take all zeros to the stored state.

    The amplitudes are right to 1e-10, global phase included, and the same memory always gives the
    same circuit. `effort` scales the time that the search takes: ten times as much saves a few
    per cent of the CX.
    """
    check_memory(memory)
    check_count("the number of patterns in compact storage", len(memory), limit=MAX_PATTERNS)
    check_count("the number of bits in compact storage", memory.bits, limit=MAX_BITS)
    check_count("patterns x bits in compact storage", memory.patterns.size, limit=MAX_SIZE)
    check_count("effort", math.ceil(check_number("effort", effort, above=0)), limit=MAX_EFFORT)
    register = QuantumRegister(memory.bits, "memory")
    circuit = QuantumCircuit(register)
    flip(circuit, register, memory.patterns.min(axis=0))  # The columns of ones.
    state = np.maximum(np.sqrt(memory.probabilities), _SMALLEST_AMPLITUDE)
    for qubits, bits, amplitudes in factors(memory.patterns, state):
        circuit.compose(_cheapest(bits, amplitudes, effort), qubits.tolist(), inplace=True)
    return circuit


def _cheapest(bits: Bits, amplitudes: Floats, effort: float) -> QuantumCircuit:
    """A quick plan of merges shows which methods are worth their time."""
    columns = bits.shape[1]
    quick = plan_by_merges(bits, _FEWEST_TRIES)
    found = []
    if dense := schmidt_circuit(bits, amplitudes, to_beat=quick.cost):
        found.append(dense)
    # Equal weights can make this plan far cheaper than it says.
    if plan := plan_by_columns(bits, to_beat=3 * quick.cost // 2):
        found.append(realise(plan, bits, amplitudes))
    best = min(map(_count_cx, found), default=math.inf)
    # To entangle all qubits takes a tree of CX, so columns - 1 cannot be beaten.
    if best >= columns and best > _SEARCH_GAIN * quick.cost:
        plan = quick if quick.cost < columns else _search(bits, quick, effort)
        if plan.cost < best:
            found.append(realise(plan, bits, amplitudes))
    return min(found, key=_count_cx)


def _count_cx(circuit: QuantumCircuit) -> int:
    return int(circuit.count_ops().get("cx", 0))


def _search(bits: Bits, quick: Plan, effort: float) -> Plan:
    plans, core = [quick], core_columns(bits, _CORE)
    wide = bits.shape[1] > max(1.25 * len(core), len(bits) / 8)
    if wide and _with_copies(bits, core, effort=0).cost < 1.2 * quick.cost:
        plans.append(_with_copies(bits, core, effort))
    else:
        plans.append(plan_by_merges(bits, _tries(bits, effort)))
    if bits.size <= _SMALL:
        # Nested patterns, such as 100, 110, 111, have a high entropy yet merge for one CX each.
        plans.append(plan_by_merges(bits, 4 * len(bits), foresight=0.02))
    return min(plans, key=lambda plan: plan.cost)


def _tries(bits: Bits, effort: float) -> int:
    """Children for each merge: a beam of a few seconds at most, or for a large table greedy."""
    rows, columns = bits.shape
    beam = _BEAM_WORK / (rows * (columns + rows / 8) * math.sqrt(math.ceil(rows / 64)))
    tries = min(max(beam, _GREEDY_WORK / bits.size), 30_000 + 60 * bits.size)
    return max(_FEWEST_TRIES, int(effort * tries))


def _with_copies(bits: Bits, core: list[int], effort: float) -> Plan:
    plan = plan_by_merges(bits[:, core], _tries(bits[:, core], effort), single=True)
    work = min(_COPY_WORK / bits.shape[1], 5 * len(bits) ** 4)  # Few rows need little.
    return plan_copies(bits, core, plan, int(effort * work))
