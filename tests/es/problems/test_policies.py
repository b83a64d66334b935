import json
import pickle
import sys

import gymnasium
import numpy as np
import pytest

from qsift import es
from qsift.errors import InputError
from qsift.es import problems

# The same CartPole under a name that has no vector form, so it is played one step at a time.
gymnasium.register(
    "PlainCartPole-v0", "gymnasium.envs.classic_control:CartPoleEnv", max_episode_steps=500
)


class Recorder(gymnasium.Env):
    """Pays 1 a step for ever, and notes the seed of each episode."""

    observation_space = gymnasium.spaces.Discrete(3)
    action_space = gymnasium.spaces.Discrete(2, start=5)
    starts = []  # noqa: RUF012

    def reset(self, *, seed=None, options=None):
        self.starts.append(seed)
        return 0, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return 1, 1.0, False, False, {}


gymnasium.register("Recorder-v0", Recorder)


def random_weights(count, size=58):
    return np.random.default_rng(1).uniform(-5, 5, (count, size))


def test_a_policy_is_the_4_8_2_relu_network():
    (weights,) = random_weights(1)
    first, first_bias, second, second_bias = np.split(weights, [32, 40, 56])
    observations = np.random.default_rng(0).normal(size=(50, 4)).astype(np.float32)
    hidden = np.maximum(observations @ first.reshape(4, 8) + first_bias, 0)
    expected = (hidden @ second.reshape(8, 2) + second_bias).argmax(axis=1)
    policy = problems.Policy(weights)
    assert [policy.act(observation) for observation in observations] == expected.tolist()
    assert set(expected) == {0, 1}


def test_cartpoles_stepped_together_score_as_they_do_alone():
    weights = random_weights(60)
    together = problems.control(episodes=3)(weights)
    np.testing.assert_array_equal(
        together, problems.control("PlainCartPole-v0", episodes=3)(weights)
    )
    assert together.min() < -30


def test_a_score_does_not_depend_on_the_batch_or_the_process():
    problem, weights = problems.control(episodes=1500), random_weights(5)
    alone = [pickle.loads(pickle.dumps(problem))(point) for point in weights]
    np.testing.assert_array_equal(problem(weights), alone)


def test_the_saved_policy_balances_the_pole_on_fresh_episodes(tmp_path):
    problem = problems.control()
    found = es.minimize(problem, problem.space, vectorized=True, target=problem.optimum, seed=0)
    problems.Policy(found.x).save(tmp_path / "policy.json")
    loaded = problems.Policy.load(tmp_path / "policy.json")
    np.testing.assert_array_equal(loaded.weights, found.x)
    assert loaded.returns(100, seed=0).mean() >= 475


def test_fresh_episodes_share_no_start_with_the_search_and_endless_ones_end():
    problem = problems.control("Recorder-v0", hidden=1, episodes=3, seed=4)
    weights = np.zeros(len(problem.space))
    Recorder.starts.clear()
    assert problem.score(problem(weights)) == 1000
    problems.Policy(weights, "Recorder-v0", hidden=1).returns(3, seed=4)
    assert len(set(Recorder.starts)) == 6


def test_continuous_actions_cover_their_box_and_stay_in_it():
    env = gymnasium.make("Pendulum-v1")
    size = len(problems.control("Pendulum-v1").space)
    policies = [problems.Policy(weights, "Pendulum-v1") for weights in random_weights(20, size)]
    actions = [policy.act(env.reset(seed=0)[0]) for policy in policies]
    assert all(env.action_space.contains(action) for action in actions)
    assert (np.min(actions), np.max(actions)) == pytest.approx((-2, 2), abs=0.01)
    assert -3300 < policies[0].returns(1, seed=0)[0] < 0


def test_loading_a_policy_imports_no_module(tmp_path, monkeypatch):
    (tmp_path / "named_in_a_policy.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    content = {"format": 1, "environment": "named_in_a_policy:CartPole-v1", "hidden": 8}
    (tmp_path / "policy.json").write_text(json.dumps(content | {"weights": [0] * 58}))
    problems.Policy.load(tmp_path / "policy.json")
    assert "named_in_a_policy" not in sys.modules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("not json", "cannot load"),
        ("[1]", "cannot load"),
        ("{}", "lacks 'format'"),
        ('{"format": 2}', "update qsift"),
        ('{"format": 1, "environment": "CartPole-v1", "hidden": 8, "weights": [1]}', "58 finite"),
    ],
)
def test_a_damaged_policy_is_refused(tmp_path, text, message):
    (tmp_path / "policy.json").write_text(text)
    with pytest.raises(InputError, match=message):
        problems.Policy.load(tmp_path / "policy.json")
