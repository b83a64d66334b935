"""QAOA beside Aer and the stock Qiskit route, each on as many threads as qsift uses."""

import itertools
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit.library import DiagonalGate, qaoa_ansatz
from qiskit_aer import AerSimulator

from benchmarks.harness import Figure, seconds, seconds_once
from qsift import circuits, qubo
from qsift.compiled import thread_count
from qsift.qubo.states import random_energy
from qsift.simulate.lowering import lower
from qsift.studies.instances import live_instances, selection_run

SEED = 4100
GAMMAS, BETAS = [0.3, 0.6, 0.9], [-0.5, -0.35, -0.2]


def _penalised(size: int) -> qubo.Qubo:
    return qubo.penalised(qubo.benchmark_qubo(size, seed=SEED + size))[0]


def _aer_energy(circuit: QuantumCircuit, problem: qubo.Qubo) -> Callable[[], float]:
    """Only running is timed: the circuit and the table of energies are ready beforehand."""
    circuit = circuit.copy()
    circuit.save_probabilities()
    energies = qubo.feasible_energies(qubo.Qubo(problem.matrix, offset=problem.offset))
    simulator = AerSimulator(method="statevector", max_parallel_threads=thread_count())
    return lambda: simulator.run(circuit, shots=1).result().data()["probabilities"] @ energies


def _block_circuit(problem: qubo.Qubo) -> QuantumCircuit:
    """Aer at its best: each cost layer is a diagonal gate on every pair of blocks of qubits."""
    blocks = np.array_split(np.arange(problem.size), -(-problem.size // 7))
    inside = np.zeros(problem.matrix.shape, bool)
    for block in blocks:
        inside[np.ix_(block, block)] = True
    shares = np.where(inside, problem.matrix / (len(blocks) - 1), problem.matrix)
    circuit = QuantumCircuit(problem.size)
    circuit.h(circuit.qubits)
    for gamma, beta in zip(GAMMAS, BETAS, strict=True):
        for pair in itertools.combinations(blocks, 2):
            qubits = np.concatenate(pair)
            energies = qubo.feasible_energies(qubo.Qubo(shares[np.ix_(qubits, qubits)]))
            circuit.append(DiagonalGate(np.exp(-1j * gamma * energies).tolist()), qubits.tolist())
        circuit.rx(2 * beta, circuit.qubits)
    return circuit


def _race(name: str, objective: qubo.QaoaObjective, peers: dict) -> Iterator[Figure]:
    energy = partial(objective.energy, GAMMAS, BETAS)
    ours = seconds(energy, repeats=15, budget=1)
    for peer_name, circuit in peers.items():
        peer = _aer_energy(circuit, objective.problem)
        time, answer = _timed(peer)
        if time < 0.5:
            time = seconds(peer, budget=1)
        np.testing.assert_allclose(answer, energy(), rtol=1e-9)
        yield Figure(name, ours * 1e3, "ms", time * 1e3, peer_name)


def _timed(call: Callable[[], Any]) -> tuple[float, Any]:
    results = []
    return seconds_once(lambda: results.append(call())), results[0]


def bench_energy(quick: bool) -> Iterator[Figure]:
    """One energy at depth 3, in double precision."""
    for size in (16,) if quick else (16, 18, 20, 22):
        objective = qubo.QaoaObjective(_penalised(size), mixer="x")
        peers = {
            "Aer, gate circuit": objective.circuit(GAMMAS, BETAS),
            "Aer at its best": _block_circuit(objective.problem),
        }
        yield from _race(f"X mixer, {size} qubits", objective, peers)
    for mixer, size in itertools.product(("ring", "complete"), (16,) if quick else (16, 20)):
        objective = qubo.QaoaObjective(qubo.benchmark_qubo(size, seed=SEED), mixer=mixer)
        basis = ["x", "ry", "rz", "cx", "cry", "rxx", "ryy", "rzz"]
        gates = lower(objective.circuit(GAMMAS, BETAS), basis=basis)
        yield from _race(f"XY {mixer}, {size} qubits", objective, {"Aer, gate circuit": gates})


def bench_optimisation(quick: bool) -> Iterator[Figure]:
    """A whole solve at depth 3, final shots included, and where it ends."""
    solvers = {
        "defaults": qubo.QaoaSolver(),
        "shots from the engine": qubo.QaoaSolver(sampler="engine"),
        "X mixer, as the stock route has": qubo.QaoaSolver(mixer="x"),
    }
    stock = qubo.StockQaoaSolver()
    for solver in (stock, *solvers.values()):
        solver.solve(qubo.benchmark_qubo(4, seed=0), seed=0)
    for size in (12,) if quick else (16, 18):
        problem = qubo.benchmark_qubo(size, seed=SEED)
        peer_time, peer = _timed(partial(stock.solve, problem, seed=SEED))
        for name, solver in solvers.items():
            time, found = _timed(partial(solver.solve, problem, seed=SEED))
            label = f"{name}, {size} qubits"
            yield Figure(f"Solve, {label}", time, "s", peer_time, "stock")
            means = found.energies.mean(), peer.energies.mean()
            yield Figure(f"Mean energy after repair, {label}", means[0], "", means[1], "stock")
            yield Figure(f"Best energy, {label}", found.energy, "", peer.energy, "stock")


def bench_threads(quick: bool) -> Iterator[Figure]:
    """All cores against one, on large states."""
    for mixer, size in [("x", 22), ("ring", 24), ("complete", 22)][: 1 if quick else None]:
        problem = qubo.benchmark_qubo(size, seed=SEED)
        every, one = (
            seconds(
                partial(qubo.QaoaObjective(problem, mixer=mixer, n_jobs=jobs).energy, GAMMAS, BETAS)
            )
            for jobs in (None, 1)
        )
        name = f"{mixer}, {size} qubits, {thread_count()} threads"
        yield Figure(name, every * 1e3, "ms", one * 1e3, "one thread")


_MEMORY_SCRIPT = """
import resource, sys
from qsift import qubo
objective = qubo.QaoaObjective(qubo.benchmark_qubo(int(sys.argv[1]), seed=0), mixer=sys.argv[2])
objective.gradient([0.3], [-0.4])
objective.sample([0.3], [-0.4])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9)
"""


def bench_memory(quick: bool) -> Iterator[Figure]:
    """The peak of a whole process that takes a gradient and shots (Linux)."""
    size = 22 if quick else 26
    for mixer in ("x", "complete"):
        command = [sys.executable, "-c", _MEMORY_SCRIPT, str(size), mixer]
        yield Figure(f"{mixer}, {size} qubits", float(subprocess.check_output(command)), "GB")


def bench_optimum(quick: bool) -> Iterator[Figure]:
    """The median exact probability of the optimum, choosing 8 of 16 at depth 6."""
    problems = [qubo.benchmark_qubo(16, seed=SEED + index) for index in range(10 if quick else 200)]
    for mixer, angles in itertools.product(("complete", "ring", "x"), ("optimize", "fixed")):
        solver = qubo.QaoaSolver(depth=6, mixer=mixer, angles=angles, sampler="engine", shots=1)
        chances = [_chance_of_optimum(solver, problem) for problem in problems]
        yield Figure(f"{mixer}, {angles}, {len(problems)} instances", np.median(chances), "")


def _chance_of_optimum(solver: qubo.QaoaSolver, problem: qubo.Qubo) -> float:
    info, best = solver.solve(problem).info, qubo.ExactSolver().solve(problem).best
    phased = qubo.penalised(problem)[0] if solver.mixer == "x" else problem
    objective = qubo.QaoaObjective(phased, mixer=solver.mixer)
    chances = objective.probabilities(info["gammas"], info["betas"])
    return chances[(objective.strings() == best).all(axis=1)].sum()


def bench_sub_problems(quick: bool) -> Iterator[Figure]:
    """Choosing 50 of 100: how far the result is from tabu search's, on the way from random."""
    problems = [qubo.benchmark_qubo(100, seed=SEED + index) for index in range(5 if quick else 50)]
    solver = qubo.QaoaSolver(sampler="engine")

    def shortfall(solver: qubo.QaoaSolver, problem: qubo.Qubo) -> float:
        best = qubo.TabuSolver(reads=16).solve(problem, seed=0).energy
        return 100 * (solver.solve(problem, seed=0).energy - best) / (random_energy(problem) - best)

    ours, uniform = (
        np.mean([shortfall(entrant, problem) for problem in problems])
        for entrant in (solver, solver.uniform_control())
    )
    yield Figure("Mean shortfall", ours, "%", uniform, "uniform shots")
    time = seconds(partial(selection_run, solver, 100, generations=100, seed=SEED), repeats=1)
    yield Figure("A strategy of 100 generations with 100 offspring", time)


def bench_api(quick: bool) -> Iterator[Figure]:
    """Each public function, small and with about ten times the work."""
    for size in (12,) if quick else (12, 16):
        problem = qubo.benchmark_qubo(size, seed=SEED)
        objective = qubo.QaoaObjective(problem)
        calls = {
            "QaoaObjective and its first energy": lambda problem=problem: qubo.QaoaObjective(
                problem
            ).energy(GAMMAS, BETAS),
            "gradient": partial(objective.gradient, GAMMAS, BETAS),
            "sample": partial(objective.sample, GAMMAS, BETAS),
            "QaoaSolver, engine": partial(qubo.QaoaSolver(sampler="engine").solve, problem),
            "QaoaSolver, Aer": partial(qubo.QaoaSolver().solve, problem),
        }
        for name, call in calls.items():
            yield Figure(f"{name}, {size} qubits", seconds(call) * 1e3, "ms")
    for size in (30,) if quick else (30, 100):
        yield from _conversions(size)
    for count in (3,) if quick else (3, 30):
        make = partial(live_instances, [12], count, seed=SEED)
        yield Figure(f"live_instances, {count}", seconds(make) * 1e3, "ms")
        run = partial(qubo.compare, make(), {"qaoa": qubo.QaoaSolver(sampler="engine")})
        time = seconds(lambda run=run: run().summary)
        yield Figure(f"compare and its summary, {count} instances", time * 1e3, "ms")


def _conversions(size: int) -> Iterator[Figure]:
    problem = _penalised(size)
    program = qubo.to_quadratic_program(problem)
    hamiltonian = program.to_ising()[0]
    ours = seconds(
        partial(circuits.qaoa_circuit, problem.matrix, GAMMAS, BETAS, mixer="x", cardinality=None)
    )
    peer = seconds(lambda: qaoa_ansatz(hamiltonian, reps=3).assign_parameters(BETAS + GAMMAS))
    yield Figure(f"qaoa_circuit, {size} qubits", ours * 1e3, "ms", peer * 1e3, "qaoa_ansatz")
    calls = {
        "dicke_state": partial(circuits.dicke_state, size, size // 2),
        "to_quadratic_program": partial(qubo.to_quadratic_program, problem),
        "from_quadratic_program": partial(qubo.from_quadratic_program, program),
    }
    for name, call in calls.items():
        yield Figure(f"{name}, {size} variables", seconds(call) * 1e3, "ms")
