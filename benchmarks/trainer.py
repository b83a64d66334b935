"""The many-network trainer beside scikit-learn's MLPClassifier, in CPU time on one thread.

scikit-learn's side of a search is sampled: one fit for each architecture, scaled up. `paper_full`
trains all 160,000 networks and takes several minutes. The PROBEN1 cases need the data (QSIFT_DATA,
or a download). For AVX2 on a CPU with AVX-512, set NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES="".
"""

import itertools
import os
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
import warnings
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

import numpy as np
from sklearn.datasets import load_digits, load_wine, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.harness import Figure, seconds_once
from qsift import archsel
from qsift.archsel import trainer
from qsift.archsel.protocols import PROTOCOLS

warnings.simplefilter("ignore", ConvergenceWarning)

FOLDS = 10
DEFAULT = PROTOCOLS["default"].training


def cpu_seconds(call):
    with threadpool_limits(1):
        start = time.process_time()
        call()
        return time.process_time() - start


def sklearn_fit(X, y, X_test, hidden, training, seed=0):
    return MLPClassifier(hidden, random_state=seed, **asdict(training)).fit(X, y).predict(X_test)


def race(X, y, hidden, protocol, n_init):
    """The seconds that a whole search takes here, and would take scikit-learn."""
    search = partial(archsel.select_architecture, X, y, protocol=protocol, seed=41, n_jobs=1)
    search(hidden=[1], n_init=1, training={"max_iter": 1})  # Loads the kernels.
    ours = cpu_seconds(partial(search, hidden=hidden, n_init=n_init))
    settings = PROTOCOLS[protocol]
    shuffled = StratifiedKFold(FOLDS, shuffle=True, random_state=41)
    cv = KFold(FOLDS) if settings.contiguous_folds else shuffled
    folds, sampled = list(cv.split(X, y)), 0
    X = StandardScaler().fit_transform(X) if settings.standardize else X
    for index, layers in enumerate(hidden):
        train, test = folds[index % FOLDS]
        fit = partial(sklearn_fit, X[train], y[train], X[test], layers, settings.training, index)
        sampled += cpu_seconds(fit)
    return ours, sampled * FOLDS * n_init


def bench_agreement(quick):
    """From one random_state: how far the two sides part, on each PROBEN1 set at 3 and 15 units."""
    for protocol, settings in PROTOCOLS.items():
        gaps, same_epochs, same_predictions = [], [], []
        for name, units in itertools.product(archsel.PROBEN1[: 3 if quick else None], (3, 15)):
            X, y = archsel.load_proben1(name)
            X = StandardScaler().fit_transform(X) if settings.standardize else X
            options = {"classes": y.max() + 1, "hidden": (units,), "training": settings.training}
            ours = trainer.train_like_sklearn(X, y, X, random_state=40, **options)
            peer = MLPClassifier((units,), random_state=40, **asdict(settings.training)).fit(X, y)
            shared = min(ours.epochs[0], peer.n_iter_)
            gaps.append(np.abs(ours.loss_curves[0, :shared] - peer.loss_curve_[:shared]).max())
            same_epochs.append(ours.epochs[0] == peer.n_iter_)
            same_predictions.extend(ours.predictions[0] == peer.predict(X))
        yield Figure(f"{protocol}: largest gap in a loss curve, median", np.median(gaps), "")
        yield Figure(f"{protocol}: largest gap in a loss curve, worst", max(gaps), "")
        yield Figure(f"{protocol}: equal epoch counts", sum(same_epochs), f"of {len(gaps)}")
        yield Figure(f"{protocol}: equal predictions", 100 * np.mean(same_predictions), "%")


def _paper(hidden, n_init):
    times = []
    for name in archsel.PROBEN1:
        times.append(race(*archsel.load_proben1(name), hidden, "paper", n_init))
        yield Figure(name, times[-1][0], "s", times[-1][1], "scikit-learn")
    ours, peer = np.sum(times, axis=0)
    networks = len(times) * len(hidden) * FOLDS * n_init
    yield Figure(f"all {networks:,} networks", ours, "s", peer, "scikit-learn")


def bench_paper(quick):
    """A sample of the paper's experiment, with the same mean hidden size."""
    yield from _paper([3, 11, 17], 8 if quick else 32)


def bench_two_cores(quick):
    """Wall time on two threads against one, for a small and a large data set of the paper."""
    for name, hidden, n_init in (("glass", range(1, 21), 100), ("gene", [3, 8, 13, 18], 32)):
        search = partial(archsel.select_architecture, *archsel.load_proben1(name), protocol="paper")
        search(hidden=[1], n_init=1)
        search = partial(search, hidden=hidden, n_init=n_init // 4 if quick else n_init, seed=42)
        one, two = (seconds_once(partial(search, n_jobs=threads)) for threads in (1, 2))
        yield Figure(f"{name}, two threads", two, "s", one, "one thread")


def _other_data():
    yield "wine", load_wine(return_X_y=True)
    yield "digits", load_digits(return_X_y=True)
    yield "1,000 x 25", make_classification(1000, 25, n_informative=8, random_state=43)
    yield (
        "3,000 x 60",
        make_classification(3000, 60, n_informative=12, n_classes=3, random_state=43),
    )


def bench_default(quick):
    """The default protocol, with one hidden layer and with two."""
    for name, (X, y) in _other_data():
        for hidden in ([3, 11, 17], [(8, 4), (12, 12), (20, 10)]):
            ours, peer = race(X, y, hidden, "default", 4 if quick else 16)
            yield Figure(f"{name}, hidden {hidden}", ours, "s", peer, "scikit-learn")


def _many(X, y, hidden, networks, training, stop=None):
    options = {"hidden": hidden, "networks": networks, "training": training, "stop": stop}
    return partial(trainer.train_networks, X, y, X[: len(X) // 10], classes=2, seed=44, **options)


def bench_large(quick):
    """100 columns, 16 networks of 10 units, 10 epochs."""
    training = replace(DEFAULT, max_iter=10)
    for rows in (1_000, 10_000) if quick else (10_000, 100_000):
        X, y = make_classification(rows, 100, n_informative=20, random_state=45)
        _many(X[:50], y[:50], (10,), 1, training)()
        ours = cpu_seconds(_many(X, y, (10,), 16, training))
        peer = 16 * cpu_seconds(partial(sklearn_fit, X, y, X[: rows // 10], (10,), training))
        yield Figure(f"{rows:,} rows", ours, "s", peer, "scikit-learn")
        tracemalloc.start()
        _many(X, y, (10,), 16, training)()
        yield Figure(f"{rows:,} rows, peak memory", tracemalloc.get_traced_memory()[1] / 1e6, "MB")
        tracemalloc.stop()


def bench_api(quick):
    """Each way in, for narrow and wide networks, over 20 epochs."""
    training = trainer.Training(max_iter=20, n_iter_no_change=20)
    for rows in (300,) if quick else (300, 3000):
        X, y = make_classification(rows, 30, n_informative=8, random_state=46)
        X_test, orders = X[: rows // 10], np.tile(np.arange(rows), (20, 1))
        for hidden in ((10,), (100,), (200, 200)):
            size = trainer.parameter_count(30, hidden, 2)
            weights = np.random.default_rng(46).uniform(-0.1, 0.1, (1, size))
            data, options = (X, y, X_test), {"classes": 2, "hidden": hidden, "training": training}
            calls = {
                "train_like_sklearn": (1, {"random_state": 0}),
                "train_from": (1, {"weights": weights, "orders": orders}),
                "train_networks": (8, {"networks": 8, "seed": 46}),
            }
            peer = cpu_seconds(partial(sklearn_fit, *data, hidden, training))
            for name, (networks, extra) in calls.items():
                call = partial(getattr(trainer, name), *data, **options, **extra)
                ours = min(cpu_seconds(call) for _ in range(2))
                label = f"{name}, {networks} x {hidden}, {rows:,} rows"
                yield Figure(label, ours, "s", networks * peer, "scikit-learn")


def bench_stop(quick):
    """The wall time from setting `stop` until training has ended."""
    X, y = make_classification(20_000, 100, random_state=47)
    _many(X[:50], y[:50], (1,), 1, DEFAULT)()
    cases = [((10,), 1000, 200), ((10,), 1000, 1), ((3000, 3000), 1, 20_000)]
    for hidden, networks, batch_size in cases:
        stop, due = threading.Event(), time.perf_counter() + 1
        threading.Timer(1, stop.set).start()
        with suppress(trainer.TrainingStopped):
            _many(X, y, hidden, networks, replace(DEFAULT, batch_size=batch_size), stop)()
        yield Figure(f"{networks} x {hidden}, batches of {batch_size:,}", time.perf_counter() - due)


FIRST_CALL = """
import time, numpy as np
from qsift.archsel.trainer import Training, train_networks
X, y, start = np.eye(50), np.arange(50) % 2, time.process_time()
train_networks(X, y, X, classes=2, hidden=(2,), networks=1, training=Training(), seed=0)
print(time.process_time() - start)
"""


def bench_first_call(quick):
    """The first call of a process, with an empty cache of kernels and then a full one."""
    with tempfile.TemporaryDirectory() as folder:
        for cache in ("cold", "warm"):
            environment = os.environ | {"NUMBA_CACHE_DIR": folder}
            output = subprocess.check_output([sys.executable, "-c", FIRST_CALL], env=environment)
            yield Figure(f"first call, {cache} cache", float(output))


def bench_paper_full(quick):
    """The paper's whole experiment."""
    yield from _paper(range(1, 21), 4 if quick else 100)
