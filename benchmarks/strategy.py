"""The default strategy beside pycma, Optuna's TPE and the chapter's tables.

It was tuned on BBOB instances 1 to 30 and on seeds below 4,000, which nothing here uses.
Only `api` and the overhead in `lcbench` depend on the clock.
"""

import itertools
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Figure, seconds
from qsift import es, qubo, stats
from qsift.es import problems

FIRST_SEED = 50_000
FIRST_INSTANCE = 101
PRECISION = 1e-8
TARGETS = np.logspace(2, -8, 51)
BEST_CELLS = {  # Tables 5.2 to 5.4 as errors, in the order of problems.FUNCTIONS.
    3: (0.353, 1.418, 0.008, 0.003, 1.041, 1.0),
    20: (4.2, 150.5, 0.5, 0.3, 142.8, 25.8),
    50: (5.94, 524.62, 0.86, 0.52, 586.08, 77.8),
}


def seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def solve(problem, seed: int, **options) -> es.Result:
    return es.minimize(problem, problem.space, seed=seed, vectorized=True, **options)


def error(problem, seed: int, **options) -> float:
    found = solve(problem, seed, target=problem.optimum + PRECISION, **options)
    return max(found.fun - problem.optimum, PRECISION)


def bench_tables(quick: bool) -> Iterator[Figure]:
    """The mean error at 10,000 evaluations. A run stops at 1e-8."""
    for (dimension, cells), shifted in itertools.product(BEST_CELLS.items(), (False, True)):
        for name, cell in zip(problems.FUNCTIONS, cells, strict=True):
            errors = [
                error(problems.function(name, dimension, shift=seed if shifted else None), seed)
                for seed in seeds(2 if quick else 10)
            ]
            label = f"{name}, d={dimension}{', shifted' if shifted else ''}"
            yield Figure(label, np.mean(errors), "error", cell, "best cell")


def ipop_error(problem, seed: int, budget: int) -> float:
    import cma

    values, rng = [], np.random.default_rng(seed)

    def evaluate(points):
        values.extend(problem(np.array(points)).tolist())
        return values[-len(points) :]

    options = {"bounds": [-5, 5], "maxfevals": budget, "seed": seed, "verbose": -9}
    options["ftarget"] = problem.optimum + PRECISION
    start = partial(rng.uniform, -4, 4, len(problem.space))
    with warnings.catch_warnings(action="ignore"):
        cma.fmin2(None, start, 2, options, restarts=9, parallel_objective=evaluate)
    return min(values[:budget]) - problem.optimum


def bench_bbob(quick: bool) -> Iterator[Figure]:
    """The share of 51 targets from 1e2 to 1e-8, over 24 functions and 5 or 10 instances."""
    for budget, dimension, count in [(200, 5, 10), (10_000, 5, 10), (10_000, 20, 5)]:
        instances = range(FIRST_INSTANCE, FIRST_INSTANCE + (1 if quick else count))
        ours, peer = [], []
        for number, instance in itertools.product(range(1, 25), instances):
            problem = problems.bbob(number, dimension, instance=instance)
            seed = FIRST_SEED + 100 * instance + number
            ours.append(np.mean(error(problem, seed, budget=budget) <= TARGETS))
            peer.append(np.mean(ipop_error(problem, seed, budget) <= TARGETS))
        label = f"BBOB, d={dimension}, {budget:,} evaluations"
        yield Figure(label, np.mean(ours), "of targets", np.mean(peer), "pycma IPOP", True)


class Timed:
    """An objective that keeps count of the processor time spent inside it."""

    def __init__(self, objective):
        self.objective, self.seconds = objective, 0.0

    def __call__(self, point):
        start = time.process_time()
        value = self.objective(point)
        self.seconds += time.process_time() - start
        return value


def tpe_best(objective, space, seed: int) -> float:
    import optuna

    def trial_value(trial):
        point = {}
        for name, kind in space.items():
            suggest = trial.suggest_int if isinstance(kind, es.Integer) else trial.suggest_float
            point[name] = suggest(name, kind.low, kind.high, log=kind.log)
        return objective(point)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(trial_value, n_trials=200)
    return study.best_value


def default_best(objective, space, seed: int) -> float:
    return es.minimize(objective, space, budget=200, seed=seed).fun


def bench_lcbench(quick: bool) -> Iterator[Figure]:
    """The mean best accuracy at 200 evaluations, and the time spent outside the objective."""
    tasks = [problems.lcbench(task) for task in problems.LCBENCH_TASKS[:: 8 if quick else 1]]
    runs = list(zip(tasks * (1 if quick else 3), seeds(1000), strict=False))
    accuracy, overhead = [], []
    for search in (default_best, tpe_best):
        search(tasks[0], tasks[0].space, 0)  # Imports and kernels load outside the timing.
        timed = [Timed(task) for task, _ in runs]
        start = time.process_time()
        best = [search(f, task.space, seed) for f, (task, seed) in zip(timed, runs, strict=True)]
        outside = time.process_time() - start - sum(f.seconds for f in timed)
        accuracy.append(-np.mean(best))
        overhead.append(1e3 * outside / (200 * len(runs)))
    yield Figure("lcbench accuracy", accuracy[0], "%", accuracy[1], "Optuna TPE", True)
    yield Figure("overhead an evaluation", overhead[0], "ms", overhead[1], "Optuna TPE")


def vincent_basins(found: es.Result) -> int:
    """Basins with a returned optimum whose value is within 1e-3 of the lowest."""
    good = found.optima[found.optimum_values <= -1 + 1e-3]
    return len(np.unique(np.rint(10 * np.log(good) / (2 * np.pi) - 0.25) + 0.0, axis=0))


def bench_optima(quick: bool) -> Iterator[Figure]:
    """How many of the 216 global optima of 3-D Vincent a run returns."""
    vincent = problems.function("vincent", 3)
    for strategy in ("many-optima", "default", "self-adaptive"):
        ours, ranked = (
            [
                vincent_basins(solve(vincent, seed, strategy=strategy, selection=selection))
                for seed in seeds(2 if quick else 20)
            ]
            for selection in (None, es.RankSelection())
        )
        for label, summary in [("mean", np.mean), ("fewest", np.min)]:
            yield Figure(
                f"{strategy}, {label}", summary(ours), "basins", summary(ranked), "rank", True
            )


def rows_unlike_rank(strategy: str, weight: float | None, count: int) -> tuple[int, int]:
    """In how many rows QUBO selection is significantly worse, and in how many better."""
    tests = []
    for dimension, name in itertools.product(BEST_CELLS, problems.FUNCTIONS):
        runs = [(problems.function(name, dimension, shift=seed), seed) for seed in seeds(count)]
        ours, ranked = (
            [error(*run, strategy=strategy, selection=part) for run in runs]
            for part in (es.QuboSelection(weight=weight), es.RankSelection())
        )
        tests.append(stats.paired_test(ours, ranked))
    significant = stats.holm([test.p_value for test in tests]) < stats.SIGNIFICANCE
    signs = np.sign([test.effect_size for test in tests]) * significant
    return (signs > 0).sum(), (signs < 0).sum()


def bench_selection(quick: bool) -> Iterator[Figure]:
    """QUBO against rank selection on the shifted functions: Wilcoxon's test, Holm-corrected."""
    for strategy, weight in [("default", None), ("self-adaptive", None), ("self-adaptive", 0.02)]:
        worse, better = rows_unlike_rank(strategy, weight, 3 if quick else 12)
        label = f"{strategy}, weight {weight or 'as by default'}"
        yield Figure(f"{label}: worse than rank", worse, "of 18 rows")
        yield Figure(f"{label}: better than rank", better, "of 18 rows")


def bench_differing(quick: bool) -> Iterator[Figure]:
    """How often the QUBO selects other parents than the fittest, over the six functions."""
    for strategy, size, dimension in itertools.product(
        ("qa-es-comma", "default"), (12, 100), (3, 50)
    ):
        options = {"strategy": strategy, "offspring": size, "budget": 50 * size}
        if strategy == "default":  # Its parents are candidates too.
            options |= {"parents": size // 2, "offspring": size // 2}
        shares = [
            solve(problems.function(name, dimension, shift=seed), seed, **options)
            for name, seed in itertools.product(problems.FUNCTIONS, seeds(1 if quick else 5))
        ]
        records = [each for run in shares for each in run.history.selections]
        share = np.mean([each.differs for each in records if each.candidates == size])
        yield Figure(f"{strategy}, {size // 2} of {size}, d={dimension}", share, "of selections")


def rastrigin(points):
    return (points * points - 10 * np.cos(2 * np.pi * points)).sum(axis=-1)


def ask_and_tell(optimizer, budget: int) -> None:
    while budget > 0:
        points = optimizer.ask()
        optimizer.tell(points, rastrigin(np.array(points)).tolist())
        budget -= len(points)


def pycma_ask_and_tell(dimension: int, budget: int) -> None:
    import cma

    options = {"bounds": [-5, 5], "seed": 1, "verbose": -9}
    with warnings.catch_warnings(action="ignore"):
        ask_and_tell(cma.CMAEvolutionStrategy(np.ones(dimension), 2, options), budget)


def time_interfaces(dimension: int, budget: int) -> Iterator[Figure]:
    box = [(-5, 5)] * dimension
    named = {
        f"x{index}": es.Integer(-50, 50) if index % 2 else (-5, 5) for index in range(dimension)
    }
    run = partial(es.minimize, budget=budget, seed=FIRST_SEED)
    timing = partial(seconds, repeats=2, budget=1)
    peer, size = timing(lambda: pycma_ask_and_tell(dimension, budget)), f"d={dimension}, {budget:,}"
    with tempfile.TemporaryDirectory() as folder:
        files = (Path(folder, f"{index}.jsonl") for index in itertools.count())
        calls = {
            "minimize": lambda: run(rastrigin, box),
            "minimize, vectorized": lambda: run(rastrigin, box, vectorized=True),
            "minimize, named": lambda: run(lambda p: rastrigin(np.array([*p.values()])), named),
            "minimize, checkpoint": lambda: run(rastrigin, box, checkpoint=next(files)),
            "resuming": lambda: run(rastrigin, box, checkpoint=Path(folder, "0.jsonl")),
            "ask and tell": lambda: ask_and_tell(es.Optimizer(box, budget=budget, seed=1), budget),
        }
        for name in ("self-adaptive", "many-optima", "qa-es-plus"):
            calls[name] = partial(run, rastrigin, box, vectorized=True, strategy=name)
        for name, call in calls.items():
            yield Figure(f"{name}, {size}", timing(call), peer=peer, peer_name="pycma")


def bench_api(quick: bool) -> Iterator[Figure]:
    """A cheap objective through each interface, so that the time is nearly all overhead."""
    for dimension, budget in [(10, 2000)] if quick else [(10, 2000), (10, 20_000), (100, 2000)]:
        yield from time_interfaces(dimension, budget)
    for sampler, generations in [("engine", 100), ("aer", 2)]:
        selection = es.QuboSelection(qubo.QaoaSolver(sampler=sampler))
        options = {"strategy": "qa-es-plus", "selection": selection, "budget": 100 * generations}
        run = partial(solve, problems.function("rastrigin", 20), FIRST_SEED, **options)
        yield Figure(
            f"{generations} generations of 100, QAOA on {sampler}", seconds(run, repeats=1)
        )
