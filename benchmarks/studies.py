"""The study runner, the report, the file reader and Eq. 8."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binom

from benchmarks.harness import Figure, seconds, seconds_once
from qsift import pqm, studies, tables


@dataclass(frozen=True)
class Settings:
    size: int


EMPTY_KIND = studies.Kind(Settings, lambda settings, seed: {"value": settings.size + seed})


def bench_runner(quick):
    """Tasks that do nothing, so that all the time is the runner's."""
    for count in (100, 1000) if quick else (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "empty.toml")
            grid = f"[grid]\nsize = {list(range(10))}"
            path.write_text(f'kind = "{__name__}:EMPTY_KIND"\nseeds = {count // 10}\n{grid}')
            study = studies.load_study(path)
            for jobs in (1, 2):
                run = partial(studies.run_study, study, Path(folder, f"{jobs}"), jobs=jobs)
                each = seconds_once(run) / count * 1000
                yield Figure(f"run_study, {count:,} tasks, {jobs} job(s)", each, "ms a task")
            yield Figure(f"resume, {count:,} tasks done", seconds(run))
            report = partial(studies.write_report, Path(folder, "1"))
            yield Figure(f"write_report, {count:,} tasks", seconds(report))


def bench_files(quick):
    """pandas is told the format; we work the format out."""
    rng = np.random.default_rng(11)
    for rows in (1000, 10_000) if quick else (10_000, 100_000):
        frame = pd.DataFrame(rng.normal(size=(rows, 50))).add_prefix("x")
        frame["label"] = rng.choice(["cat", "dog"], rows)
        for name, form in {"CSV": {}, "decimal commas": {"sep": ";", "decimal": ","}}.items():
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "table.csv")
                frame.to_csv(path, index=False, **form)
                ours = seconds(partial(tables.read_table, path))
                peer = seconds(partial(pd.read_csv, path, **form))
            yield Figure(f"read_table, {name}, {rows:,} x 51", ours, "s", peer, "pandas")


def bench_formula(quick):
    rng = np.random.default_rng(12)
    for count in (1000, 10_000):
        patterns = rng.integers(2, size=(count, 69))

        def ours(patterns=patterns):
            return pqm.distribution(pqm.Memory(patterns), "1" * 69, 100)

        def peer(patterns=patterns):
            chances = np.sin(np.pi * (patterns == 0).mean(axis=1) / 2) ** 2
            return binom.pmf(np.arange(101)[:, None], 100, chances).mean(axis=1)

        name = f"Memory and Eq. 8, {count:,} x 69 bits"
        yield Figure(name, seconds(ours), "s", seconds(peer), "scipy.stats")
