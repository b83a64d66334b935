"""Every command as a user starts it: a new process, with the kernel cache warm and cold."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.harness import Figure, seconds, seconds_once

# Each command at a small size, and at one with ten times the input.
COMMANDS = [
    "circuit patterns{size}.txt --probe 0110100101 --controls 2 --no-draw",
    "check patterns{size}.txt --probe 0110100101 --controls 2",
    "solve matrix{size}.csv",
    "solve table{size}.csv --fitness x0 --ignore label --parents 20",
    "compare --sizes 8 --instances {size}",
    "evolve rastrigin --budget {size}00",
    "archsel table{size}.csv --target label --hidden 1..5",
    "run study{size}.toml --out study{size} --no-report",
    "report study{size}",
]
SIZES = (10, 100)


def _write_inputs(folder):
    rng = np.random.default_rng(21)
    for size in SIZES:
        patterns = [f"{code:010b}" for code in rng.choice(1024, size, replace=False)]
        (folder / f"patterns{size}.txt").write_text("\n".join(patterns))
        np.savetxt(folder / f"matrix{size}.csv", rng.normal(size=(5 * size,) * 2), delimiter=",")
        X, y = make_classification(20 * size, random_state=21)
        table = pd.DataFrame(X).add_prefix("x").assign(label=y)
        table.to_csv(folder / f"table{size}.csv", index=False)
        grid = 'function = "ackley"\ndimension = 3\nmethod = "es-plus"'
        study = f'kind = "es-functions"\nseeds = {size}\n[grid]\n{grid}'
        (folder / f"study{size}.toml").write_text(study)


def _python(arguments, folder=None, **variables):
    environment = os.environ | variables
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)


def _qsift(line, folder, **variables):
    _python(["-m", "qsift", *line.split()], folder, **variables)


def bench_start(quick):
    yield Figure("import qsift", seconds(partial(_python, ["-c", "import qsift"])))
    yield Figure("qsift --help", seconds(partial(_qsift, "--help", None)))


def bench_warm(quick):
    with tempfile.TemporaryDirectory() as name:
        _write_inputs(Path(name))
        _qsift("tour", name)  # Compiles nearly every kernel.
        for template in COMMANDS:
            for size in SIZES[:1] if quick else SIZES:
                line = template.format(size=size)
                yield Figure(f"qsift {line}", seconds_once(partial(_qsift, line, name)))
        yield Figure("qsift tour", seconds_once(partial(_qsift, "tour", name)))


def bench_cold(quick):
    """The first use after installing, when the kernels are compiled."""
    lines = [template.format(size=SIZES[0]) for template in COMMANDS[:-2]]
    with tempfile.TemporaryDirectory() as name:
        _write_inputs(Path(name))
        for line in lines if quick else [*lines, "tour"]:
            with tempfile.TemporaryDirectory() as cache:
                cold = partial(_qsift, line, name, NUMBA_CACHE_DIR=cache)
                yield Figure(f"qsift {line}, cold", seconds_once(cold))
