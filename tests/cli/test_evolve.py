import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qsift import es, qubo
from qsift.cli import objectives
from qsift.cli.spaces import read_point, read_space
from qsift.errors import InputError
from qsift.es import problems

OWN_CODE = """
import math
from qsift.es import problems
print("importing")
calls = []

def loss(p):
    print("working")
    calls.append(p)
    return math.log10(p["rate"] / 0.01) ** 2 + (p["layers"] - 3) ** 2 + (p["kind"] != "tanh")

def peak(x):
    return -((x - 1) ** 2).sum(axis=-1)

def fails_once(x):
    calls.append(x)
    if len(calls) == 37:
        raise RuntimeError("[bold]boom")
    return -peak(x)

def interrupted(x):
    calls.append(x)
    if len(calls) == 37:
        raise KeyboardInterrupt
    return -peak(x)

def two_arguments(a, b):
    return 0

hill = problems.Problem("hill", [(-2, 2)] * 2, peak, "height", higher_is_better=True)
"""
NAMED = ["--param=rate=log:1e-4..0.1", "--param=layers=int:1..5", "--param=kind=relu,tanh"]
BOX = ["--bounds", "-5..5", "--dim", 2]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    (tmp_path / "own_code.py").write_text(OWN_CODE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("own_code", None)
    objectives._load.cache_clear()


def test_a_built_in_problem_gives_the_librarys_result_and_a_plot(cli, tmp_path):
    options = ["--dim", 4, "--shift", 2, "--budget", 500, "--seed", 3, "--plot", "new/plot.svg"]
    document = cli("evolve", "rastrigin", *options, "--json").json
    problem = problems.function("rastrigin", 4, shift=2)
    found = es.minimize(problem, problem.space, vectorized=True, budget=500, seed=3)
    assert (document["best"], document["point"]) == (found.fun, found.x.tolist())
    assert document["history"]["evaluations"][-1] == document["evaluations"] == 500
    assert "best fitness" in (tmp_path / "new/plot.svg").read_text()


@pytest.mark.parametrize(
    ("options", "changes"),
    [
        (["--selection", "rank"], {"selection": es.RankSelection()}),
        (["--solver", "exact"], {"selection": es.QuboSelection(qubo.ExactSolver())}),
    ],
)
def test_selection_options_replace_the_presets(cli, options, changes):
    sizes = ["--preset", "qa-es-comma", "--parents", 4, "--offspring", 10, "--budget", 200]
    document = cli("evolve", "ackley", *sizes, *options, "--json").json
    strategy = es.preset("qa-es-comma", parents=4, offspring=10, **changes)
    problem = problems.function("ackley", 10)
    found = es.minimize(problem, problem.space, strategy=strategy, budget=200, seed=0)
    assert document["point"] == found.x.tolist()


def test_named_parameters_and_a_start_with_only_json_on_stdout(cli):
    outcome = cli("evolve", "own_code:loss", *NAMED, "--budget=300", "--start=0.1,1,relu", "--json")
    expected = {"rate": pytest.approx(0.01, rel=0.2), "layers": 3, "kind": "tanh"}
    assert outcome.json["point"] == expected
    assert sys.modules["own_code"].calls[0] == pytest.approx(
        {"rate": 0.1, "layers": 1, "kind": "relu"}
    )
    assert outcome.stderr.startswith("importing\nworking\n")


def test_workers_print_nothing_on_stdout_and_change_nothing(cli):
    arguments = ["evolve", "own_code:loss", *NAMED, "--budget=40", "--json"]
    command = [sys.executable, "-m", "qsift", *arguments, "--jobs=2"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == cli(*arguments).json


@pytest.mark.parametrize(
    "arguments", [["own_code:peak", *BOX, "--maximize", "--vectorized"], ["own_code.py:hill"]]
)
def test_maximising_up_to_a_target(cli, arguments):
    document = cli("evolve", *arguments, "--target", -1e-4, "--json").json
    assert document["stop"] == "target"
    assert document["point"] == pytest.approx([1, 1], abs=0.01)


def test_an_error_shows_what_was_found_and_the_checkpoint_resumes(cli):
    arguments = ["evolve", "own_code:fails_once", *BOX, "--budget", 100]
    stopped = cli(*arguments, "--checkpoint", "run.jsonl")
    assert stopped.code == 2
    assert "Evaluations: 36" in stopped.stdout
    assert "RuntimeError: [bold]boom (own_code.py, line 18)" in stopped.stderr
    resumed = cli(*arguments, "--checkpoint", "run.jsonl", "--json").json
    assert len(sys.modules["own_code"].calls) == 101
    assert resumed == cli(*arguments, "--json").json


def test_a_checkpoint_of_another_problem_is_refused(cli):
    assert cli("evolve", "ackley", "--budget", 20, "--checkpoint", "run.jsonl").code == 0
    refused = cli("evolve", "rastrigin", "--budget", 20, "--checkpoint", "run.jsonl")
    assert refused.code == 2
    assert "ackley" in refused.stderr


def test_errors_can_be_skipped(cli):
    outcome = cli("evolve", "own_code:fails_once", *BOX, "--budget=60", "--skip-errors", "--json")
    assert (outcome.code, outcome.json["failures"]) == (0, 1)


def test_ctrl_c_shows_the_best_so_far(cli):
    outcome = cli("evolve", "own_code:interrupted", *BOX, "--json")
    assert outcome.code == 130
    assert outcome.json["best"] == min(
        ((x - 1) ** 2).sum() for x in sys.modules["own_code"].calls[:36]
    )


def test_a_policy_is_saved_and_scored_on_fresh_episodes(cli):
    document = cli("evolve", "cartpole", "--budget", 30, "--policy", "policy.json", "--json").json
    policy = problems.Policy.load("policy.json")
    assert document["best"] == -problems.control()(policy.weights)
    assert document["fresh_return"] == policy.returns(100, seed=0).mean()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rastrign"], "Did you mean 'rastrigin'"),
        (["missing:f"], "cannot load"),
        (["own_code:peak"], "--bounds LOW..HIGH with --dim"),
        (["own_code:two_arguments", *BOX], "one argument"),
        (["own_code:calls", *BOX], "one argument"),
        (["own_code:peak", *BOX, "--shift", 1], "leave out --shift"),
        (["own_code:peak", "--bounds", "5..1", "--dim", 2], "swap them"),
        (["own_code:loss", "--param", "a=1..5"], "int:1..5"),
        (["own_code:loss", "--param", "a=1-5"], "LOW..HIGH"),
        (["own_code:loss", "--param", "a=log:0.1,1"], "LOW..HIGH"),
        (["own_code:loss", "--param", "a=0,1..0,5"], "decimal mark"),
        (["own_code:loss", "--param", "a=real:0...5"], "decimal mark"),
        (["own_code:loss", "--param", "a=log:0..1"], "positive low"),
        (["own_code:loss", "--param", "a=x,y", "--param", "a=u,v"], "twice"),
        (["ackley", "--maximize"], "own space and direction"),
        (["ackley", "--plot", "plot.bmp"], "picture format"),
        (["ackley", "--plot", "a.png", "--checkpoint", "a.png"], "a file of their own"),
        (["ackley", "--policy", "policy.json"], "--policy is for"),
        (["ackley", "--preset", "es-plus", "--solver", "tabu"], "--selection qubo"),
        (["ackley", "--dim", 2, "--start", "9,9"], "not in"),
    ],
)
def test_bad_input_is_refused_before_any_evaluation(cli, arguments, message):
    outcome = cli("evolve", *arguments)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_every_form_of_parameter():
    space = read_space(
        ["a = -1.0..1", "b=LogInt:16..512", "c=16, 0.5,none,true,007,Adam", "d=3"], None, None
    )
    assert space == {
        "a": es.Real(-1, 1),
        "b": es.Integer(16, 512, log=True),
        "c": es.Categorical([16, 0.5, None, True, "007", "Adam"]),
        "d": es.Categorical([3]),
    }
    assert read_point("b=32, a=0.5", space) == {"a": 0.5, "b": 32}


@given(st.lists(st.sampled_from([*"a=:.,-e019( \0", "..", "log:", "int:", "inf", "nan"])))
def test_any_text_is_a_space_or_a_clear_error(pieces):
    try:
        space = es.Space(read_space(["a=" + "".join(pieces)], None, None))
    except InputError as error:
        message = str(error)
    else:
        message = "--param"
        assert space.decode(np.zeros((1, space.dimensions)))[0].keys() == {"a"}
    assert "--param" in message
