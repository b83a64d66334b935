"""The classical QUBO solvers beside dwave-samplers, and the best-known values of public sets.

The expected time to the best-known energy is the mean time of a call over the share of calls
that reach it. Each side gets its own model ready-made and runs on one thread: qsift with its
defaults, and the peer with the best of several tuned settings, on the centred problem.
"""

import csv
import functools
import itertools
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import dimod
import numpy as np
from dimod.serialization import coo
from dwave.samplers import (
    RandomSampler,
    SimulatedAnnealingSampler,
    SteepestDescentSolver,
    TabuSampler,
)

from benchmarks.harness import Figure, seconds, seconds_once
from qsift import qubo
from qsift.qubo.penalty import centred, small_penalty

FIRST_SEED = 7000  # Both sides were tuned on seeds below 100.


class Peer(NamedTuple):
    sampler: dimod.Sampler
    penalty: float
    """As a multiple of qsift's small penalty."""
    options: dict[str, Any]

    def runner(self, problem: qubo.Qubo) -> Callable[[int], np.recarray]:
        model = qubo.to_bqm(problem, penalty=self.penalty * small_penalty(centred(problem)))
        return lambda seed: self.sampler.sample(model, seed=seed, **self.options).record


def short_tabu(penalty: float, tenure: int, flips: int) -> Peer:
    """One search of so many flips with no clock and no restarts: the peer at its fastest."""
    options = {"timeout": None, "num_restarts": 0, "lower_bound_z": 0, "coefficient_z_first": flips}
    return Peer(TabuSampler(), penalty, options | {"tenure": tenure})


def timed_tabu(penalty: float, tenure: int, milliseconds: int) -> Peer:
    return Peer(TabuSampler(), penalty, {"tenure": tenure, "timeout": milliseconds})


def neal(penalty: float, sweeps: int, reads: int, betas: tuple[float, float]) -> Peer:
    options = {"num_sweeps": sweeps, "num_reads": reads, "beta_range": betas}
    return Peer(SimulatedAnnealingSampler(), penalty, options)


@functools.cache
def instances(size: int, count: int) -> list[tuple[qubo.Qubo, float]]:
    """Fresh problems, each with the best energy of two searches many times the default length."""
    problems = [qubo.benchmark_qubo(size, seed=FIRST_SEED + index) for index in range(count)]
    searches = qubo.TabuSolver(moves=400 * size), qubo.AnnealingSolver(sweeps=500)
    return [(p, min(search.solve(p, seed=1).energy for search in searches)) for p in problems]


def lowest_energy(problem: qubo.Qubo, found: qubo.QuboResult | np.recarray) -> float:
    """The peer's samples are repaired, and the repair is not timed."""
    if not isinstance(found, qubo.QuboResult):
        found = qubo.QuboResult.from_samples(problem, found.sample)
    return found.energy


def race(solver: qubo.QuboSolver | Peer, size: int, count: int, runs: int) -> tuple[float, float]:
    """The expected time to the best-known energy, and the share of runs that reach it."""
    elapsed, hits = 0.0, 0
    for problem, best in instances(size, count):
        run = solver.runner(problem) if isinstance(solver, Peer) else _runner(solver, problem)
        run(0)
        found: list[Any] = []
        elapsed += seconds_once(functools.partial(found.extend, map(run, range(100, 100 + runs))))
        hits += sum(lowest_energy(problem, one) <= best + 1e-9 * abs(best) for one in found)
    return elapsed / hits if hits else np.inf, hits / (count * runs)


def _runner(solver: qubo.QuboSolver, problem: qubo.Qubo) -> Callable[[int], qubo.QuboResult]:
    return lambda seed: solver.solve(problem, seed=seed)


def figures(
    name: str, size: int, count: int, runs: int, peers: dict[str, list[Peer]]
) -> Iterator[Figure]:
    solver = qubo.make_solver(name, n_jobs=1)
    race(solver, size, count, 4 * runs)  # Compiles the kernels that only some runs need.
    ours, share = race(solver, size, count, 4 * runs)
    yield Figure(f"{name}, n={size}: runs that reach the best", share, "share")
    for peer_name, settings in peers.items():
        peer = min(race(setting, size, count, runs)[0] for setting in settings)
        yield Figure(f"{name}, n={size}: expected time to the best", ours, "s", peer, peer_name)


def bench_tabu(quick: bool) -> Iterator[Figure]:
    peers = {
        "dwave tabu, tuned timeout": [timed_tabu(0.6, 6, 1), timed_tabu(0.6, 8, 2)],
        "dwave tabu, tuned run length": [short_tabu(0.8, 5, 300), short_tabu(0.7, 6, 500)],
    }
    yield from figures("tabu", 100, 5 if quick else 30, 10, peers)
    peers = {
        "dwave tabu, tuned timeout": [timed_tabu(0.5, 11, ms) for ms in (5, 10, 25)],
        "dwave tabu, tuned run length": [short_tabu(0.5, 11, 3000), short_tabu(0.5, 11, 7000)],
    }
    yield from figures("tabu", 500, 3 if quick else 20, 5, peers)


def bench_anneal(quick: bool) -> Iterator[Figure]:
    settings = [neal(0.2, 30, 10, (5, 30)), neal(0.25, 50, 5, (4, 20)), neal(0.2, 20, 5, (5, 30))]
    yield from figures("anneal", 100, 5 if quick else 30, 10, {"neal, tuned": settings})


def bench_large(quick: bool) -> Iterator[Figure]:
    """At n=2,000 nobody knows the optimum, so energies are compared, as gains over random."""
    solver = qubo.TabuSolver(n_jobs=1)
    peers = {"dwave tabu": timed_tabu(0.4, 20, 1000), "neal": neal(0.1, 2000, 1, (4, 40))}
    for seed in range(FIRST_SEED, FIRST_SEED + (1 if quick else 3)):
        problem = qubo.benchmark_qubo(2000, seed=seed)
        mean = centred(problem).offset
        ours = seconds(functools.partial(solver.solve, problem, seed=0), repeats=2)
        gain = mean - solver.solve(problem, seed=0).energy
        for name, peer in peers.items():
            found: list[Any] = []
            theirs = seconds_once(functools.partial(found.extend, map(peer.runner(problem), [0])))
            peer_gain = mean - lowest_energy(problem, found[0])
            yield Figure(f"n=2,000, seed {seed}: time", ours, "s", theirs, name)
            yield Figure(f"n=2,000, seed {seed}: gain beyond {name}'s", gain - peer_gain, "energy")


def bench_best_known(quick: bool) -> Iterator[Figure]:
    """Needs QSIFT_DATA with qubo/best_known.csv, qubo/orlib and qubo/mdplib."""
    if "QSIFT_DATA" not in os.environ:
        print("Skipped: set QSIFT_DATA to the folder that holds the public QUBO sets.")
        return
    folder = Path(os.environ["QSIFT_DATA"]) / "qubo"
    with (folder / "best_known.csv").open() as file:
        best_known = {row["instance"]: float(row["best_known"]) for row in csv.DictReader(file)}
    solver = qubo.TabuSolver(moves=500_000)
    for family, names in itertools.groupby(best_known, key=lambda name: name[:3]):
        reached, elapsed, chosen = 0, 0.0, list(names)[: 2 if quick else None]
        for name in chosen:
            source, found = _public_instance(folder, name), []
            run = _runner(solver, source.problem)
            elapsed += seconds_once(functools.partial(found.extend, map(run, [FIRST_SEED])))
            reached += source.value(found[0].energy) >= best_known[name] * (1 - 1e-6)
        yield Figure(f"{family}: best-known values reached", reached, f"of {len(chosen)}")
        yield Figure(f"{family}: time for each", elapsed / len(chosen))


def _public_instance(folder: Path, name: str) -> qubo.QuboFile:
    if name.startswith("bqp"):
        stem, number = name.split("-")
        return qubo.read_qubo(next(folder.glob(f"orlib/{stem}.txt*")), instance=int(number))
    return qubo.read_qubo(next(folder.glob(f"mdplib/{name}.txt*")))


def bench_diversity(quick: bool) -> Iterator[Figure]:
    """How often the default QUBO picks other parents than the fittest, on Rastrigin."""
    rng, solver = np.random.default_rng(FIRST_SEED), qubo.TabuSolver()
    for size, dimensions in itertools.product((12, 100), (3, 50)):
        others = []
        for _ in range(50 if quick else 500):
            points = rng.uniform(-5, 5, (size, dimensions))
            fitness = ((points - 1) ** 2 - 10 * np.cos(2 * np.pi * points)).sum(axis=1)
            best = solver.solve(qubo.selection_qubo(points, fitness, size // 2), seed=rng).best
            others.append(int(best[fitness.argsort()[size // 2 :]].sum()))
        name = f"{size // 2} of {size}, d={dimensions}"
        yield Figure(f"{name}: populations with other parents", np.mean(np.sign(others)), "share")
        yield Figure(f"{name}: other parents", np.mean(others), "on average")


def bench_api(quick: bool) -> Iterator[Figure]:
    for size in (60,) if quick else (60, 600):
        with tempfile.TemporaryDirectory() as folder:
            calls = _problem_calls(size) | _solver_calls(size) | _file_calls(size, Path(folder))
            yield from (_timed(f"{name}, n={size}", *call) for name, call in calls.items())
    for size in (14, 18):
        problem = _spin_glass(size)
        peer = functools.partial(dimod.ExactSolver().sample, qubo.to_bqm(problem))
        ours = functools.partial(qubo.ExactSolver().solve, problem)
        yield _timed(f"ExactSolver, n={size}", ours, peer, "dimod")
        listing = functools.partial(qubo.feasible_energies, problem)
        yield _timed(f"feasible_energies, n={size}", listing, peer, "dimod")
    yield _timed("check_solver", lambda: qubo.check_solver(qubo.TabuSolver()))


def _timed(name: str, ours: Callable, peer: Callable | None = None, peer_name: str = "") -> Figure:
    theirs = peer and seconds(peer, budget=0.3)
    return Figure(name, seconds(ours, budget=0.3), "s", theirs, peer_name)


def _spin_glass(size: int) -> qubo.Qubo:
    return qubo.Qubo(np.random.default_rng(FIRST_SEED).normal(size=(size, size)))


def _problem_calls(size: int) -> dict[str, tuple]:
    rng = np.random.default_rng(FIRST_SEED)
    population = rng.random((size, 30)), rng.random(size), size // 2
    selection, problem = qubo.selection_qubo(*population), _spin_glass(size)
    model, bits = qubo.to_bqm(problem), rng.integers(2, size=(100, size), dtype=np.int8)
    return {
        **{
            f"selection_qubo, {name}": (
                functools.partial(qubo.selection_qubo, *population, similarity=name),
            )
            for name in ("crowding", "correlation", "distance")
        },
        "paper_qubo": (lambda: qubo.paper_qubo(*population),),
        "benchmark_qubo": (lambda: qubo.benchmark_qubo(size, seed=0),),
        "Qubo": (
            lambda: qubo.Qubo(problem.matrix),
            lambda: dimod.BQM(problem.matrix, "BINARY"),
            "dimod",
        ),
        "100 energies": (lambda: problem.energies(bits), lambda: model.energies(bits), "dimod"),
        "100 repairs": (lambda: qubo.QuboResult.from_samples(selection, bits),),
        "penalised": (lambda: qubo.penalised(selection),),
        "to_bqm": (lambda: qubo.to_bqm(problem),),
        "from_bqm": (lambda: qubo.from_bqm(model),),
    }


def _solver_calls(size: int) -> dict[str, tuple]:
    """Defaults on both sides, without a cardinality."""
    problem = _spin_glass(size)
    model = qubo.to_bqm(problem)
    peers = {
        "tabu": (lambda: TabuSampler().sample(model), "dwave tabu"),
        "anneal": (lambda: SimulatedAnnealingSampler().sample(model), "neal"),
        "greedy": (lambda: SteepestDescentSolver().sample(model), "dwave descent"),
        "random": (lambda: RandomSampler().sample(model, num_reads=100), "dwave random"),
        "neal": (),
    }
    sampler = qubo.DimodSampler(qubo.TabuSolver())
    return {
        name: (functools.partial(qubo.make_solver(name).solve, problem, seed=0), *peer)
        for name, peer in peers.items()
    } | {"DimodSampler of tabu": (lambda: sampler.sample(model, seed=0), *peers["tabu"])}


def _file_calls(size: int, folder: Path) -> dict[str, tuple]:
    matrix = _spin_glass(size).matrix
    lines = [f"{i} {j} {matrix[i, j]:f}" for i, j in itertools.combinations(range(size), 2)]
    (folder / "pairs.txt").write_text("\n".join([f"{size} 5", *lines]))
    (folder / "model.coo").write_text("\n".join(["# vartype=BINARY", *lines]))
    np.savetxt(folder / "matrix.csv", matrix, delimiter=",")
    np.savetxt(folder / "rows.csv", matrix[:, :3], delimiter=",", header="a,b,fitness", comments="")
    return {
        "read_qubo, MDPLIB": (lambda: qubo.read_qubo(folder / "pairs.txt"),),
        "read_qubo, COO": (
            lambda: qubo.read_qubo(folder / "model.coo"),
            lambda: coo.loads((folder / "model.coo").read_text()),
            "dimod",
        ),
        "read_qubo, matrix": (lambda: qubo.read_qubo(folder / "matrix.csv"),),
        "read_population": (lambda: qubo.read_population(folder / "rows.csv"),),
    }
