"""The memory's circuits, the simulators and the cross-check. `retrieval` needs qclib."""

import math
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from qiskit import QuantumCircuit, QuantumRegister, qasm2, qasm3, transpile

from benchmarks.harness import Figure, seconds
from qsift import circuits, pqm, simulate
from qsift.crosscheck import check_counts, crosscheck, noise_threshold

SEED = 4817


def random_lookup(patterns, bits):
    rng = np.random.default_rng([SEED, patterns, bits])
    return pqm.Memory(rng.integers(2, size=(patterns, bits))), rng.integers(2, size=bits)


def timed(name, ours, peer=None, peer_name=""):
    measure = partial(seconds, repeats=5, budget=0.5)
    return Figure(name, measure(ours), peer=peer and measure(peer), peer_name=peer_name)


def plain_circuit(memory, probe, controls):
    """The paper's circuit as one would write it in Qiskit, gate by gate."""
    bits = memory.bits
    pattern, stored = range(bits), range(bits + 2, 2 * bits + 2)
    flag, open_branch = bits, bits + 1
    circuit = QuantumCircuit(2 * bits + 2 + controls)
    circuit.x(open_branch)
    loaded = np.zeros(bits, int)
    weight_left = memory.weights.sum()
    for row, weight in zip(memory.patterns, memory.weights, strict=True):
        for qubit in np.flatnonzero(row != loaded).tolist():
            circuit.x(qubit)
        loaded = row
        for source, target in zip(pattern, stored, strict=True):
            circuit.ccx(source, open_branch, target)
            circuit.cx(source, target)
            circuit.x(target)
        circuit.mcx(list(stored), flag)
        circuit.cry(-2 * math.asin(math.sqrt(weight / weight_left)), flag, open_branch)
        circuit.mcx(list(stored), flag)
        weight_left -= weight
        for source, target in zip(pattern, stored, strict=True):
            circuit.x(target)
            circuit.cx(source, target)
            circuit.ccx(source, open_branch, target)
    for qubit in np.flatnonzero(probe != loaded).tolist():
        circuit.x(qubit)
    for control in range(2 * bits + 2, circuit.num_qubits):
        circuit.h(control)
        circuit.cx(pattern, stored)
        circuit.p(math.pi / (2 * bits), stored)
        circuit.cp(-math.pi / bits, control, stored)
        circuit.cx(pattern, stored)
        circuit.h(control)
    return circuit


def on_qblaze(circuit):
    import qblaze
    from qblaze.qiskit import run_circuit

    engine = qblaze.Simulator(thread_count=1)
    run_circuit(engine, circuit)
    return list(engine)


def on_aer(circuit, shots):
    from qiskit_aer import AerSimulator

    backend = AerSimulator()
    return backend.run(transpile(circuit, backend, optimization_level=0), shots=shots).result()


def bench_retrieval(quick):
    """CX for retrieval alone at 69 bits and 100 controls."""
    from qclib.memory.pqm import initialize

    _, probe = random_lookup(1, 69)

    def ours(method):
        circuit = QuantumCircuit(QuantumRegister(69, "memory"))
        circuits.append_retrieval(circuit, probe, 100, method=method)
        return circuit

    def theirs():
        circuit = QuantumCircuit(169)
        for control in range(69, 169):
            initialize(circuit, probe, range(69), control, is_classical_pattern=True)
        return circuit

    peer = circuits.compiled_resources(theirs()).cx
    for method in ("paper", "classical", "chain", "count"):
        cx = circuits.compiled_resources(ours(method)).cx
        yield Figure(f"retrieval, {method}", cx, "CX", peer, "qclib")
    yield timed("build it, cheapest", partial(ours, "cheapest"), theirs, "qclib")


def bench_paper_size(quick):
    """Eq. 8 from gates at 69 bits and 100 controls, building the circuit included."""
    memory, probe = random_lookup(100 if quick else 1000, 69)
    check = partial(crosscheck, memory, probe, 100, simulators=["sparse"])
    yield Figure("largest error", check().max_error, "")
    yield timed(
        f"crosscheck, {len(memory):,} patterns",
        check,
        lambda: on_qblaze(plain_circuit(memory, probe, 1)),
        "a Qiskit loop, then qblaze's runner",
    )


def bench_shot_test(quick):
    """The share of checks that fail, for the right circuit and for angles that are 5% too large."""
    memory, probe = pqm.Memory(["011", "101", "110", "000"]), "111"
    rng = np.random.default_rng(SEED)
    for controls, shots in [(3, 1000), (3, 10_000), (100, 100), (100, 1000)]:
        outcomes = ["1" * ones + "0" * (controls - ones) for ones in range(controls + 1)]
        for name, scale, trials in [("right", 1, 5000), ("5% off", 1 / 1.05, 500)]:
            chances = pqm.distribution(memory, probe, controls, scale=scale)
            failed = [
                not check_counts(memory, probe, controls, dict(zip(outcomes, row, strict=True)))
                for row in rng.multinomial(shots, chances, trials // (10 if quick else 1)).tolist()
            ]
            label = f"{name}, {controls} controls, {shots:,} shots"
            yield Figure(label, 100 * np.mean(failed), "% fail")


def bench_noise(quick):
    """The CX error rate up to which 1,000 shots tell 111 from 000."""
    memory = pqm.Memory(["011", "101", "110"])
    for storage, retrieval in [("paper", "paper"), ("compact", "paper"), ("compact", "chain")]:
        found = noise_threshold(memory, "111", "000", 1, storage=storage, retrieval=retrieval)
        yield Figure(f"{storage} storage, {retrieval} retrieval, {found.cx} CX", found.rate, "")


def building_and_export(patterns):
    memory, probe = random_lookup(patterns, 16)
    circuit, plain = circuits.pqm_circuit(memory, probe, 2), plain_circuit(memory, probe, 2)

    def lowered(level):
        return transpile(plain, basis_gates=["cx", "u3"], optimization_level=level)

    def counted(target):
        return target.count_ops(), target.depth()

    text = circuits.to_qasm(circuit)
    build = partial(circuits.pqm_circuit, memory, probe, 2)
    yield "pqm_circuit", build, partial(plain_circuit, memory, probe, 2), "a Qiskit loop"
    yield "resources", partial(circuits.resources, circuit), partial(counted, plain), "Qiskit"
    compiled = partial(circuits.compiled_resources, circuit)
    yield "compiled_resources", compiled, lambda: counted(lowered(2)), "Qiskit"
    for version, writer in ((2, qasm2), (3, qasm3)):
        ours = partial(circuits.to_qasm, circuit, version=version)
        yield f"to_qasm {version}", ours, lambda w=writer: w.dumps(lowered(0)), "Qiskit"
    yield "from_qasm", partial(circuits.from_qasm, text), partial(qasm2.loads, text), "Qiskit"
    yield "to_cirq", partial(circuits.to_cirq, circuit)
    yield "step_through", partial(circuits.step_through, circuit)
    sparse = partial(simulate.SparseSimulator().probabilities, circuit, "control")
    yield "sparse probabilities", sparse, partial(on_qblaze, plain), "qblaze's runner"


def simulating(patterns):
    memory, probe = random_lookup(patterns, 6)
    circuit, plain = circuits.pqm_circuit(memory, probe, 2), plain_circuit(memory, probe, 2)
    plain.measure_all()
    reused = circuits.pqm_circuit(memory, probe, 4, reuse_control=True)
    aer, cirq, sparse = map(simulate.simulator_named, ("aer", "cirq", "sparse"))
    stock = partial(on_aer, plain, 1024), "transpile, then Aer"
    yield "aer counts", partial(aer.counts, circuit, "control"), *stock
    yield "sparse counts", partial(sparse.counts, circuit, "control"), *stock
    yield "cirq probabilities", partial(cirq.probabilities, circuit, "control")
    few_shots = partial(sparse.counts, reused, "control", shots=20)
    yield "sparse counts, reused control", few_shots, partial(on_aer, reused, 20), "Aer"
    yield "crosscheck on all three", partial(crosscheck, memory, probe, 2)


def drawing(patterns):
    circuit = circuits.pqm_circuit(*random_lookup(patterns, 4), 1)
    yield "draw_text", partial(circuits.draw_text, circuit)
    with tempfile.TemporaryDirectory() as folder:
        yield "draw to SVG", partial(circuits.draw, circuit, Path(folder, "circuit.svg"))


def bench_api(quick):
    """Each public function on a small memory, and on ten times as many patterns."""
    for cases, patterns in ((building_and_export, 20), (simulating, 3), (drawing, 1)):
        for size in [patterns] if quick else [patterns, 10 * patterns]:
            for name, *calls in cases(size):
                yield timed(f"{name}, {size} patterns", *calls)
