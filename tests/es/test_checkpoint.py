import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from qsift import es
from qsift.errors import InputError

BOX = [(-5, 5)] * 3
VERSION_1 = """\
{"format": "qsift-es-checkpoint", "version": 1, "name": "", "space": {"n": {"type": "Integer", \
"low": 1, "high": 4, "log": false}, "x": {"type": "Real", "low": 0.0, "high": 8.0, "log": false}}, \
"maximize": false, "seed": [[7], []], "budget": 2}
{"slot": 1, "unit": [0.6, 0.25], "value": 1.5}
{"budget": 3}
{"slot": 0, "unit": [0.1, 0.5], "value": null}
"""


def rugged(point):
    return float(np.abs(point - 1).max() + np.sin(5 * point).sum())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


class Counted:
    def __init__(self, objective=rugged, most=np.inf):
        self.objective, self.most, self.calls = objective, most, 0

    def __call__(self, point):
        if self.calls >= self.most:
            raise KeyboardInterrupt
        self.calls += 1
        return self.objective(point)


def test_four_generations_and_six_more_equal_ten(path):
    options = {"seed": 0, "strategy": "qa-es-plus", "offspring": 10}
    es.minimize(rugged, BOX, budget=40, checkpoint=path, **options)
    objective = Counted()
    resumed = es.minimize(objective, BOX, budget=100, checkpoint=path, **options)
    whole = es.minimize(rugged, BOX, budget=100, **options)
    assert objective.calls == 60
    assert resumed.history.to_frame().equals(whole.history.to_frame())
    assert np.array_equal(resumed.parents, whole.parents)


@pytest.mark.parametrize("strategy", ["default", "many-optima"])
@pytest.mark.parametrize("space", [BOX, [(-5, 5), (-5, 5), es.Integer(-5, 5)]])
def test_a_run_that_is_interrupted_again_and_again_loses_and_repeats_nothing(path, space, strategy):
    def objective(point):
        return np.nan if point[0] > 4 else rugged(np.array(point))

    options = {"budget": 900, "seed": 5, "strategy": strategy}
    for calls in (1, 36, 300, 411):
        with pytest.raises(KeyboardInterrupt):
            es.minimize(Counted(objective, calls), space, checkpoint=path, **options)
    resumed = es.minimize(Counted(objective, 152), space, checkpoint=path, **options)
    assert np.array_equal(
        resumed.history.unit, es.minimize(objective, space, **options).history.unit
    )


def test_a_killed_process_leaves_every_finished_evaluation(path):
    script = f"""
import itertools, os, signal
from qsift import es
calls = itertools.count(1)
def objective(x):
    return os.kill(os.getpid(), signal.SIGKILL) if next(calls) == 37 else x[0]
es.minimize(objective, {BOX}, strategy="random-search", checkpoint={str(path)!r})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    found = es.Optimizer(BOX, strategy="random-search", checkpoint=path).result
    assert found.history.values.tolist() == [point[0] for point in found.history.points]
    assert found.nfev == 36


def test_a_half_written_line_is_evaluated_again(path):
    whole = es.minimize(rugged, BOX, budget=30, checkpoint=path)
    complete = path.read_bytes()
    path.write_bytes(complete[:-20])
    assert es.minimize(rugged, BOX, budget=30, checkpoint=path).fun == whole.fun
    assert path.read_bytes() == complete


def test_a_raised_budget_and_added_points_replay_too(path):
    es.minimize(rugged, BOX, budget=300, checkpoint=path)
    optimizer = es.Optimizer(BOX, budget=700, checkpoint=path)
    optimizer.add([[1, 1, 1]], [rugged(np.ones(3))])
    longer = es.minimize(rugged, BOX, budget=700, checkpoint=path)
    again = es.minimize(Counted(most=0), BOX, budget=700, checkpoint=path)
    assert np.array_equal(again.history.unit, longer.history.unit)
    assert np.array_equal(again.history.points[300], [1, 1, 1])


def test_another_strategy_keeps_the_evaluations_and_warns_once(path):
    first = es.minimize(rugged, BOX, budget=150, strategy="es-comma", checkpoint=path)
    with pytest.warns(UserWarning, match="evaluations are kept"):
        second = es.minimize(rugged, BOX, budget=400, checkpoint=path)
    assert np.array_equal(second.history.values[:150], first.history.values)
    third = es.minimize(Counted(most=0), BOX, budget=400, checkpoint=path)
    assert np.array_equal(third.history.values, second.history.values)


@pytest.mark.filterwarnings("ignore:.*evaluations are kept")
def test_version_1_still_opens(path):
    path.write_text(VERSION_1)
    found = es.Optimizer({"n": es.Integer(1, 4), "x": (0, 8)}, checkpoint=path).result
    assert (found.x, found.fun, found.nfev, found.failures) == ({"n": 3, "x": 2.0}, 1.5, 2, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"space": {"a": (0, 1), "b": (0, 2)}}, "parameter 'b' differs"),
        ({"space": {"a": (0, 1), "b": es.Integer(0, 1)}}, "parameter 'b' differs"),
        ({"space": {"a": (0, 1)}}, "parameter 'b' differs"),
        ({"space": {"b": (0, 1), "a": (0, 1)}}, "order"),
        ({"maximize": True}, "maximize=False"),
        ({"seed": 2}, "another seed"),
        ({"name": "other"}, "another objective"),
    ],
)
def test_another_run_is_refused_and_the_file_is_kept(path, changes, message):
    options = {"space": {"a": (0, 1), "b": (0, 1)}, "seed": 1, "budget": 5, "checkpoint": path}
    es.minimize(lambda point: point["a"], **options)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        es.minimize(lambda point: point["a"], **options | changes)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"my notes", "not a checkpoint"),
        (b"\x80\x04K\x01.", "not a checkpoint"),
        (b'{"format": "qsift-es-checkpoint", "version": 2}\n{"new', "later release"),
        (b'{"format": "qsift-es-checkpoint", "version": 1}\n', "line 1"),
    ],
)
def test_another_file_is_refused_and_kept(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        es.Optimizer(BOX, checkpoint=path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "event",
    [
        [],
        {},
        "unit",
        {"budget": "many"},
        {"slot": 0, "unit": [0, 0], "value": 1},
        {"slot": 0, "unit": [0, 0, 7], "value": 1},
        {"slot": 0, "unit": [0, 0, 0], "value": "1"},
        {"slot": 0.5, "unit": [0, 0, 0], "value": 1},
        {"slot": 0, "unit": {}, "value": 10**400},
    ],
)
def test_a_damaged_line_is_named(path, event):
    es.minimize(rugged, BOX, budget=3, checkpoint=path)
    path.write_text(path.read_text() + json.dumps(event) + "\n")
    with pytest.raises(InputError, match=r"line 5|wrong length"):
        es.Optimizer(BOX, checkpoint=path)


def test_two_runs_cannot_share_a_file(path):
    first, second = (es.Optimizer(BOX, checkpoint=path) for _ in range(2))
    first.tell(first.ask()[:1], [1.0])
    with pytest.raises(InputError, match="its own file"):
        second.tell(second.ask()[:1], [2.0])
