"""The ready-made problems and the two adapters, beside what they wrap or replace."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Figure, seconds, seconds_once
from qsift import es
from qsift.es import problems

FIRST_SEED = 7000  # No design choice was tried on seeds from here on.


def solve(problem, seed, **options):
    return es.minimize(problem, problem.space, vectorized=True, seed=seed, **options)


def uniform(problem, count):
    space = es.Space(problem.space)
    return space.decode_batch(np.random.default_rng(0).random((count, space.dimensions)))


def bench_xor(quick):
    """The chapter's best mean loss is 0.0007."""
    seeds = range(FIRST_SEED, FIRST_SEED + (3 if quick else 50))
    losses = np.array([solve(problems.xor(), seed).fun for seed in seeds])
    yield Figure(f"XOR, mean loss of {len(seeds)} runs", losses.mean(), "", 0.0007, "chapter")
    yield Figure("XOR, worst loss", losses.max(), "")


def bench_cartpole(quick):
    """Gymnasium counts a mean of 475 as solved."""
    means, evaluations = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(FIRST_SEED, FIRST_SEED + (2 if quick else 20)):
            problem = problems.control(seed=seed)
            found = solve(problem, seed, target=problem.optimum)
            problems.Policy(found.x).save(Path(folder, "policy.json"))
            means.append(
                problems.Policy.load(Path(folder, "policy.json")).returns(seed=seed).mean()
            )
            evaluations.append(found.nfev)
    yield Figure(f"CartPole, 100 fresh episodes, mean of {len(means)} runs", np.mean(means), "")
    yield Figure("CartPole, 100 fresh episodes, worst run", min(means), "")
    yield Figure("CartPole, median evaluations", np.median(evaluations), "")
    returns = coin_toss_returns(10_000)
    yield Figure("Coin tosses, mean episode", returns.mean(), "")
    for count in (100, 1000):
        best = returns.reshape(-1, count).max(axis=1).mean()
        yield Figure(f"Coin tosses, best of {count} episodes", best, "")


def coin_toss_returns(episodes):
    import gymnasium

    envs = gymnasium.make_vec("CartPole-v1", episodes)
    envs.reset(seed=FIRST_SEED)
    envs.action_space.seed(FIRST_SEED)
    returns, playing = np.zeros(episodes), np.ones(episodes, bool)
    while playing.any():
        _, rewards, ended, cut_short, _ = envs.step(envs.action_space.sample())
        returns += rewards * playing
        playing &= ~(ended | cut_short)
    return returns


def bench_surrogate(quick):
    """Needs yahpo-gym's own outputs in the folder QSIFT_DATA."""
    import pandas as pd

    reference = pd.read_csv(Path(os.environ["QSIFT_DATA"], "yahpo/lcbench_reference.csv"))
    errors = [
        np.abs(problems.lcbench(task)(rows.to_dict("list")) + rows.val_accuracy).max()
        for task, rows in reference.groupby("OpenML_task_id")
    ]
    yield Figure("lcbench, largest difference from yahpo-gym", max(errors), "points")


def tune_with_optuna(sampler, problem, trials):
    """The best score, and the processor time that a trial costs outside the objective."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study, overhead = optuna.create_study(sampler=sampler), 0.0
    for _ in range(trials):
        start = time.process_time()
        trial, point = study.ask(), {}
        for name, kind in problem.space.items():
            suggest = trial.suggest_int if isinstance(kind, es.Integer) else trial.suggest_float
            point[name] = suggest(name, kind.low, kind.high, log=kind.log)
        overhead += time.process_time() - start
        study.tell(trial, problem(point))
    return problem.score(study.best_value), overhead / trials


def bench_optuna(quick):
    """Both samplers inside Optuna, on lcbench."""
    import optuna

    tasks = problems.LCBENCH_TASKS[:: 9 if quick else 1]
    runs = [(task, FIRST_SEED + 2 * task + repeat) for task in tasks for repeat in range(2)]
    ours, theirs = (
        np.mean([tune_with_optuna(make(seed=s), problems.lcbench(t), 200) for t, s in runs], axis=0)
        for make in (es.OptunaSampler, optuna.samplers.TPESampler)
    )
    yield Figure("OptunaSampler, lcbench at 200 trials", ours[0], "%", theirs[0], "TPE", True)
    yield Figure("OptunaSampler, time a trial", ours[1], "s", theirs[1], "TPE")


def bench_api(quick):
    yield from time_functions()
    yield from time_other_problems()
    yield from time_adapters()
    for budget in (10_000, 100_000):
        command = [sys.executable, "-m", "qsift", "evolve", "rastrigin", f"--budget={budget}"]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        yield Figure(f"qsift evolve rastrigin, {budget:,} evaluations", seconds(run, repeats=2))


def time_functions():
    from optproblems import continuous

    classes = {"lunacek": "LunacekTwoRastrigins"}
    for name in problems.FUNCTIONS:
        for dimension in (5, 50):
            problem = problems.function(name, dimension)
            peer = getattr(continuous, classes.get(name, name.title()))(dimension)
            points = uniform(problem, 100)
            theirs = seconds(partial(call_each, peer, points.tolist()))
            label = f"{name}, 100 points, d={dimension}"
            yield Figure(label, seconds(partial(problem, points)), "s", theirs, "optproblems")


def call_each(function, points):
    return [function(point) for point in points]


def time_other_problems():
    import ioh

    for count in (100, 1000):
        for problem in (problems.xor(), problems.lcbench(3945)):
            points = uniform(problem, count)
            yield Figure(f"{problem.name}, {count} points", seconds(partial(problem, points)))
        bbob = problems.bbob(15, 20)
        points = uniform(bbob, count)
        theirs = seconds(partial(ioh.get_problem(15, 1, 20), points))
        yield Figure(f"bbob 15, {count} points", seconds(partial(bbob, points)), "s", theirs, "ioh")
    cartpole = problems.control()
    for count in (10, 100):
        points = uniform(cartpole, count)
        theirs = seconds_once(partial(play_in_turn, points, 32))
        ours = seconds(partial(cartpole, points))
        yield Figure(f"CartPole, {count} policies", ours, "s", theirs, "a Gymnasium loop")


def play_in_turn(points, episodes):
    """How a user would score 4-8-2 policies with Gymnasium alone."""
    import gymnasium

    env = gymnasium.make("CartPole-v1")
    for weights in points:
        first, second = weights[:40].reshape(5, 8), weights[40:].reshape(9, 2)
        for episode in range(episodes):
            (observation, _), ended, cut_short = env.reset(seed=episode), False, False
            while not (ended or cut_short):
                hidden = np.maximum(observation @ first[:4] + first[4], 0)
                action = (hidden @ second[:8] + second[8]).argmax()
                observation, _, ended, cut_short, _ = env.step(action)


def time_adapters():
    import optuna
    from scipy.stats import loguniform
    from sklearn.datasets import load_diabetes
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import RandomizedSearchCV

    X, y = load_diabetes(return_X_y=True)
    for count in (30, 300):
        options = {"n_iter": count, "cv": 3, "random_state": 0}
        ours = es.EvolutionSearchCV(Ridge(), {"alpha": es.Real(1e-4, 10, log=True)}, **options)
        peer = RandomizedSearchCV(Ridge(), {"alpha": loguniform(1e-4, 10)}, **options)
        times = [seconds(partial(search.fit, X, y), repeats=2) for search in (ours, peer)]
        label = f"EvolutionSearchCV, {count} candidates"
        yield Figure(label, times[0], "s", times[1], "RandomizedSearchCV")
    for count in (100, 1000):
        ours, theirs = (
            tune_with_optuna(make(seed=0), problems.lcbench(3945), count)[1]
            for make in (es.OptunaSampler, optuna.samplers.TPESampler)
        )
        yield Figure(f"OptunaSampler, a trial of {count}", ours, "s", theirs, "TPE")
