"""Architecture selection: the quality of its numbers and choices, its memory, and its interfaces.

The PROBEN1 cases need the data (QSIFT_DATA, or a download). The trainer has a suite of its own.
"""

import resource
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Figure, seconds, seconds_once
from qsift import archsel
from qsift.archsel.protocols import PROTOCOLS
from qsift.studies.kinds._pqm_proben1_printed import TABLE_3, accuracy_tolerance

warnings.simplefilter("ignore", ConvergenceWarning)


def network(protocol, hidden=1, random_state=None):
    settings = asdict(PROTOCOLS[protocol].training)
    mlp = MLPClassifier((hidden,), random_state=random_state, **settings)
    return make_pipeline(StandardScaler(), mlp) if protocol == "default" else mlp


def bench_sampling_error(quick):
    """Mean accuracy beside scikit-learn's on the same folds, in standard errors of the gap."""
    cases = [
        ("paper", "cancer", archsel.load_proben1("cancer")),
        ("paper", "glass", archsel.load_proben1("glass")),
        ("default", "wine", load_wine(return_X_y=True)),
        ("default", "breast cancer", load_breast_cancer(return_X_y=True)),
    ]
    seeds = range(500, 505 if quick else 520)
    cv = StratifiedKFold(5, shuffle=True, random_state=500)
    for protocol, name, (X, y) in cases:
        options = {"hidden": [1, 5, 20], "cv": cv, "n_init": 16, "protocol": protocol}
        runs = [archsel.select_architecture(X, y, seed=seed, **options).table for seed in seeds]
        for row, hidden in enumerate(options["hidden"]):
            ours = np.array([table["accuracy"][row] for table in runs])
            peer = np.array([_sklearn_accuracy(protocol, hidden, X, y, cv, seed) for seed in seeds])
            error = np.sqrt((ours.var(ddof=1) + peer.var(ddof=1)) / len(seeds))
            label = f"{name}, {protocol}, hidden {hidden}"
            yield Figure(label, ours.mean(), "accuracy", peer.mean(), "scikit-learn", True)
            yield Figure(f"{label}: gap", (ours.mean() - peer.mean()) / error, "standard errors")


def _sklearn_accuracy(protocol, hidden, X, y, cv, seed):
    """One network a fold, each from its own initial weights."""
    models = (network(protocol, hidden, 100 * seed + fold) for fold in range(cv.n_splits))
    return np.mean(
        [
            cross_val_score(model, X, y, cv=[split])
            for model, split in zip(models, cv.split(X, y), strict=True)
        ]
    )


def bench_table_3(quick):
    """The paper's protocol against its printed accuracies."""
    for name, printed in TABLE_3.items():
        X, y = archsel.load_proben1(name)
        choice = archsel.select_architecture(
            X, y, protocol="paper", n_init=10 if quick else 100, seed=600
        )
        table = choice.table
        gaps = (table["accuracy"] - printed["accuracy"]).abs()
        worst = (gaps / table["hidden"].map(accuracy_tolerance)).max()
        yield Figure(f"{name}: largest gap to Table 3", worst, "of its tolerance")
        correlation = table["accuracy"].corr(table["expected_ones"])
        yield Figure(f"{name}: accuracy against E(X)", correlation, "correlation")


def bench_choice(quick):
    """What the default choice loses. Each of five picks is judged on the other four runs."""
    for name in archsel.PROBEN1:
        X, y = archsel.load_proben1(name)
        n_init = 4 if quick else 16 if name in ("gene", "mushroom") else 100
        picks = [archsel.select_architecture(X, y, n_init=n_init, seed=700 + i) for i in range(5)]
        accuracy = np.array([pick.table["accuracy"] for pick in picks])
        losses = []
        for index, pick in enumerate(picks):
            judged = np.delete(accuracy, index, axis=0).mean(axis=0)
            losses.append(100 * (judged.max() - judged[pick.table["chosen"]].item()))
        sizes = [pick.best for pick in picks]
        yield Figure(f"{name}, n_init={n_init}, picks {sizes}", np.mean(losses), "points lost")


def bench_large(quick):
    """100 columns, hidden=[10], n_init=16, each size in a fresh process."""
    for rows in (2_500, 10_000) if quick else (25_000, 100_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            elapsed, epochs, peak = pool.submit(_large_run, rows).result()
        yield Figure(f"{rows:,} rows, {epochs:.0f} epochs", elapsed)
        yield Figure(f"{rows:,} rows, a row and epoch", 1e6 * elapsed / rows / epochs, "us")
        yield Figure(f"{rows:,} rows, peak memory", peak, "GB")


def _large_run(rows):
    X, y = make_classification(rows, 100, n_informative=20, random_state=800)
    archsel.select_architecture(X[:100], y[:100], hidden=[10], n_init=16)  # Loads the kernels.
    choices = []
    elapsed = seconds_once(
        lambda: choices.append(archsel.select_architecture(X, y, hidden=[10], n_init=16, seed=800))
    )
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return elapsed, choices[0].table["epochs"].item(), kilobytes / 1e6


def bench_threads(quick):
    """The whole of select_architecture on two threads against one."""
    X, y = archsel.load_proben1("card")
    for protocol, n_init in (("paper", 100), ("default", 16)):
        hidden = range(1, 21, 5 if quick else 2)
        call = partial(archsel.select_architecture, X, y, protocol=protocol, seed=900)
        call(hidden=[2], n_init=2)
        one, two = (
            seconds_once(partial(call, hidden=hidden, n_init=n_init, n_jobs=n)) for n in (1, 2)
        )
        yield Figure(f"card, {protocol}, two threads", two, "s", one, "one thread")


def bench_api(quick):
    """Each public function on one core, beside scikit-learn doing the same fits."""
    for rows in (300,) if quick else (300, 3000):
        X, y = make_classification(rows, 20, n_informative=6, random_state=1000)
        yield from _time_searches(X, y)
        yield from _time_the_rest(X, y)
    for name in ("cancer", "mushroom"):
        yield Figure(f"load_proben1, {name}", seconds(partial(archsel.load_proben1, name)))


def _time_searches(X, y):
    size, hidden, n_init = f"{len(y):,} rows", [2, 8], 16
    cv = StratifiedKFold(3, shuffle=True, random_state=0)
    grid = {"mlpclassifier__hidden_layer_sizes": hidden}
    sampled = grid | {"mlpclassifier__random_state": [0, 1]}
    peer = GridSearchCV(network("default"), sampled, cv=cv, refit=False)
    peer_seconds = seconds_once(partial(peer.fit, X, y)) * n_init / 2
    options = {"cv": cv, "n_init": n_init, "n_jobs": 1}
    search = archsel.PQMSearchCV(network("default"), grid, refit=False, random_state=0, **options)
    select = partial(archsel.select_architecture, X, y, hidden=hidden, seed=0, **options)
    for name, call in (("select_architecture", select), ("PQMSearchCV", partial(search.fit, X, y))):
        yield Figure(f"{name}, {size}", seconds(call), "s", peer_seconds, "GridSearchCV, sampled")
    for method in ("shots", "circuit"):
        timed = seconds(partial(select, method=method), repeats=1)
        yield Figure(f"select_architecture by {method}, {size}", timed)
    trees = DecisionTreeClassifier(random_state=0), {"max_depth": range(1, 11)}
    ours, theirs = (
        seconds(partial(kind(*trees, cv=cv).fit, X, y))
        for kind in (archsel.PQMSearchCV, GridSearchCV)
    )
    yield Figure(f"PQMSearchCV of trees, {size}", ours, "s", theirs, "GridSearchCV")


def _time_the_rest(X, y):
    size = f"{len(y):,} rows"
    choice = archsel.select_architecture(X, y, hidden=[8], n_init=2, seed=0)
    ours = seconds(partial(choice.fit, X, y), repeats=1)
    peer = seconds_once(lambda: network("default", 8, 0).fit(X, y)) * 8
    yield Figure(f"Choice.fit, {size}", ours, "s", peer, "eight scikit-learn starts, sampled")
    model = choice.fit(X, y)
    ours, peer = (
        seconds(lambda: archsel.pqm_scorer(model, X, y)),
        seconds(lambda: model.score(X, y)),
    )
    yield Figure(f"pqm_scorer, {size}", ours, "s", peer, "accuracy")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(path, index=False)
        command = [sys.executable, "-m", "qsift", "archsel", path, "--target", "label"]
        command += ["--hidden", "2,8", "--n-init", "16"]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        yield Figure(f"qsift archsel, {size}", seconds_once(run))
