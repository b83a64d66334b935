"""Compact storage beside qclib (`pip install qclib`), and training in superposition."""

import itertools
import statistics
import time
from functools import partial

import numpy as np
from qiskit import transpile

from benchmarks.harness import Figure, seconds
from qsift import archsel, circuits, pqm, simulate

SIZES = [(8, 8), (8, 32), (16, 16), (16, 64), (32, 32)]
"""Bits and patterns."""
SEED = 2718
TRUTH_TABLE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def random_memory(bits, count, number=0):
    rng = np.random.default_rng([SEED, bits, count, number])
    return pqm.Memory(pqm.Memory(rng.integers(2, size=(20 * count, bits))).patterns[:count])


def compiled(circuit):
    return transpile(circuit, basis_gates=["cx", "u"], optimization_level=2, seed_transpiler=0)


def compiled_cx(circuit):
    return compiled(circuit).count_ops().get("cx", 0)


def qclib_methods(memory):
    """Builders by name. Those that take a dense vector are left out above ten bits."""
    from qclib import state_preparation as qclib

    amplitudes = np.sqrt(memory.probabilities)
    sparse = dict(zip(memory.strings, amplitudes, strict=True))
    methods = {
        "CVO-QRAM": lambda: qclib.CvoqramInitialize(sparse).definition,
        "merge": lambda: qclib.MergeInitialize(sparse).definition,
    }
    if memory.bits <= 10:
        dense = np.zeros(2**memory.bits)
        dense[[int(pattern, 2) for pattern in memory.strings]] = amplitudes
        methods["low-rank"] = lambda: qclib.LowRankInitialize(dense).definition
    return methods


def qclib_best(memory):
    return min((compiled_cx(build()), name) for name, build in qclib_methods(memory).items())


def amplitude_error(circuit, memory):
    found = simulate.SparseSimulator().amplitudes(circuit)
    wanted = dict(zip(memory.strings, np.sqrt(memory.probabilities), strict=True))
    return max(abs(found.get(ket, 0) - wanted.get(ket, 0)) for ket in {*found, *wanted})


def bench_cx(quick):
    """Does not depend on the clock. The peer is qclib's best method for each memory."""
    shares, worst_share, worst_error = [], 0, 0
    for bits, count in SIZES:
        memories = [random_memory(bits, count, number) for number in range(1 if quick else 10)]
        built = [circuits.compact_storage(memory) for memory in memories]
        ours = np.array([compiled_cx(circuit) for circuit in built])
        theirs, names = zip(*map(qclib_best, memories), strict=True)
        shares.append(ours.mean() / np.mean(theirs))
        worst_share = max(worst_share, *(ours / theirs))
        worst_error = max(worst_error, *map(amplitude_error, built, memories))
        peer = f"qclib {statistics.mode(names)}"
        yield Figure(f"{count} patterns of {bits} bits", ours.mean(), "CX", np.mean(theirs), peer)
    yield Figure("share of qclib's CX, geometric mean", statistics.geometric_mean(shares), "")
    yield Figure("share of qclib's CX, worst memory", worst_share, "")
    yield Figure("largest error in an amplitude", worst_error, "")


def bench_structured(quick):
    """Does not depend on the clock."""
    rng = np.random.default_rng(SEED)
    cube = np.array(list(itertools.product((0, 1), repeat=8)))
    memories = {
        "full 8-bit cube": pqm.Memory(cube),
        "8-bit cube less one pattern": pqm.Memory(cube[1:]),
        "8-bit cube, random weights": pqm.Memory(cube, rng.random(len(cube))),
        "one-hot, 32 bits": pqm.Memory(np.eye(32)),
        "two ones in 8 bits": pqm.Memory(cube[cube.sum(axis=1) == 2]),
        "100 vectors of 69 bits, 95% ones": pqm.Memory(rng.random((100, 69)) < 0.95),
    }
    for name, memory in memories.items():
        theirs, method = qclib_best(memory)
        ours = compiled_cx(circuits.compact_storage(memory))
        yield Figure(name, ours, "CX", theirs, f"qclib {method}")


def bench_large(quick):
    for bits, count in [(32, 64)] if quick else [(32, 64), (69, 1000)]:
        memory = random_memory(bits, count)
        circuits.compact_storage(random_memory(bits, 4))  # Loads the kernels.
        name = f"{count:,} patterns of {bits} bits"
        start = time.perf_counter()
        circuit = circuits.compact_storage(memory)
        yield Figure(name, time.perf_counter() - start)
        theirs, method = qclib_best(memory)
        yield Figure(name, compiled_cx(circuit), "CX", theirs, f"qclib {method}")
        yield Figure(f"{name}, largest error", amplitude_error(circuit, memory), "")


def bench_api(quick):
    """Storage is timed up to CX and one-qubit gates, which qclib reaches only by compiling."""
    for bits, count in [(8, 8), (16, 40)]:
        memory = random_memory(bits, count)
        merge = qclib_methods(memory)["merge"]
        theirs = seconds(lambda merge=merge: compiled(merge()))
        for effort in (1, 0.01):
            ours = seconds(partial(circuits.compact_storage, memory, effort=effort))
            name = f"compact_storage, {count} x {bits} bits, effort {effort}"
            yield Figure(name, ours, peer=theirs, peer_name="qclib merge")
    network = circuits.Network.named("product", 2)
    for copies in (1, 10):
        patterns = np.tile(TRUTH_TABLE, (2, copies, 1))
        labels = patterns[..., 0] ^ patterns[..., 1]
        build = partial(circuits.training_circuit, network, patterns, labels)
        yield Figure(f"training_circuit, {labels.size} rows", seconds(build))
        select = partial(archsel.select_in_superposition, patterns.reshape(-1, 2), labels.ravel())
        yield Figure(f"select_in_superposition, {labels.size} rows", seconds(select))
    X = np.tile(TRUTH_TABLE, (2, 1))
    select = partial(archsel.select_in_superposition, X, X[:, 0] ^ X[:, 1], ["hidden2"])
    yield Figure("select_in_superposition, 524,288 branches", seconds(select))
