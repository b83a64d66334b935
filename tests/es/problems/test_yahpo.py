import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from qsift import downloads, es
from qsift.errors import InputError
from qsift.es import problems


@pytest.fixture
def reference(data_folder):
    return pd.read_csv(data_folder / "yahpo/lcbench_reference.csv")


def test_the_surrogate_gives_yahpo_gyms_outputs(reference):
    for task, rows in reference.groupby("OpenML_task_id"):
        problem = problems.lcbench(task)
        records = rows.to_dict("records")
        for fitness in (
            problem(records),
            problem(rows.to_dict("list")),
            np.array([problem(record) for record in records]),
        ):
            np.testing.assert_allclose(problem.score(fitness), rows.val_accuracy, rtol=0, atol=1e-3)


def test_a_batch_larger_than_one_call_of_the_model(reference):
    rows = reference.sample(1200, replace=True, random_state=0).to_dict("records")
    problem = problems.lcbench(3945)
    np.testing.assert_allclose(problem(rows)[-3:], [problem(row) for row in rows[-3:]], atol=1e-3)


def test_tasks_and_ranges_are_yahpos(data_folder):
    described = json.loads((data_folder / "yahpo/lcbench/config_space.json").read_text())
    tasks, *parameters = described["hyperparameters"]
    assert [str(task) for task in problems.LCBENCH_TASKS] == tasks["choices"]
    space = problems.lcbench(3945).space
    assert len(space) == len(parameters)
    for theirs in parameters:
        ours = space[theirs["name"]]
        assert (ours.low, ours.high) == pytest.approx((theirs["lower"], theirs["upper"]))
        assert ours.log == theirs["log"]
        assert isinstance(ours, es.Integer) == (theirs["type"] == "uniform_int")


def test_the_checksums_are_those_of_the_files(data_folder, monkeypatch):
    asked = {}

    def fetch(path, *, url, sha256):
        asked[path] = sha256
        return data_folder / path

    monkeypatch.setattr(downloads, "fetch", fetch)
    problems.lcbench(3945)
    assert len(asked) == 2
    for path, checksum in asked.items():
        assert hashlib.sha256((data_folder / path).read_bytes()).hexdigest() == checksum


def test_telemetry_is_off_before_onnxruntime_loads(data_folder):
    script = """
import os, sys
class Watch:
    def find_spec(self, name, *rest):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"))
            sys.exit()
sys.meta_path.insert(0, Watch())
from qsift.es import problems
problems.lcbench(3945)
"""
    environment = {key: value for key, value in os.environ.items() if "TELEMETRY" not in key}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed == "1\n"


def test_a_missing_parameter_is_named(data_folder):
    with pytest.raises(InputError, match="batch_size"):
        problems.lcbench("3945")({"epoch": 3})
