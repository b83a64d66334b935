"""Playing many small networks in a Gymnasium environment."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import numpy as np

from qsift.arrays import Floats
from qsift.errors import InputError, check_count, import_extra
from qsift.es.problems.problem import MAX_DIMENSION

STEPS_WITHOUT_A_TIME_LIMIT = 1000
_CARTPOLE = "gymnasium.envs.classic_control.cartpole:CartPoleVectorEnv"
_ENVIRONMENTS_AT_ONCE = 20
_CARTPOLES_AT_ONCE = 4096
_FIRST_STRETCH = 16


class Arena:
    """An environment, and the shape of the one-hidden-layer ReLU networks that act in it.

    A network's weights are its hidden matrix (inputs x hidden, row by row), the hidden biases,
    the output matrix and the output biases.
    """

    def __init__(self, environment: str, hidden: int) -> None:
        self.environment = environment
        self.hidden = check_count("hidden", hidden)
        self.inputs = int(self._spaces.flatdim(self._env.observation_space))
        self.outputs = int(self._spaces.flatdim(self._env.action_space))
        self.size = (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs
        check_count(f"the number of weights for {environment}", self.size, limit=MAX_DIMENSION)

    def __reduce__(self) -> tuple[Any, ...]:
        return Arena, (self.environment, self.hidden)  # A worker makes its own environment.

    @cached_property
    def _spaces(self) -> Any:
        return import_extra("gymnasium.spaces", "problems")

    @cached_property
    def _env(self) -> Any:
        """For its description only: episodes get their own copy, so threads can share us."""
        with self._make() as env:
            if not isinstance(env.action_space, self._spaces.Discrete | self._spaces.Box):
                raise InputError(f"{self.environment}'s actions must be Discrete or a Box")
            if not env.observation_space.is_np_flattenable:
                raise InputError(f"{self.environment}'s observations must have a fixed size")
            return env

    def _make(self) -> Any:
        gymnasium = import_extra("gymnasium", "problems")
        try:
            return gymnasium.make(self.environment, disable_env_checker=True)
        except (gymnasium.error.Error, ImportError) as error:
            raise InputError(f"cannot make the environment {self.environment!r}: {error}") from None

    @property
    def steps(self) -> int:
        """The longest episode."""
        return int(self._env.spec.max_episode_steps or STEPS_WITHOUT_A_TIME_LIMIT)

    @property
    def is_cartpole(self) -> bool:
        """CartPole pays 1 a step, and Gymnasium can step thousands of them as one array."""
        return bool(self._env.spec.vector_entry_point == _CARTPOLE and not self._env.spec.kwargs)

    def layers(self, weights: Floats) -> list[Floats]:
        """Rows of weights as two stacks of matrices, whose last columns are the biases."""
        split = (self.inputs + 1) * self.hidden
        first = weights[:, :split].reshape(len(weights), self.inputs + 1, self.hidden)
        second = weights[:, split:].reshape(len(weights), self.hidden + 1, self.outputs)
        return [np.ascontiguousarray(layer.swapaxes(1, 2)) for layer in (first, second)]

    def actions(self, layers: list[Floats], observations: Sequence[Any]) -> Sequence[Any]:
        """What each network does: its largest output, or its outputs squashed into the Box."""
        seen, allowed = self._env.observation_space, self._env.action_space
        if not isinstance(seen, self._spaces.Box):
            observations = [self._spaces.flatten(seen, each) for each in observations]
        outputs = _forward(layers, np.reshape(observations, (-1, self.inputs, 1)))[..., 0]
        if isinstance(allowed, self._spaces.Discrete):
            return list(map(int, allowed.start + outputs.argmax(axis=1)))
        outputs = outputs.reshape(-1, *allowed.shape)
        if allowed.is_bounded():
            outputs = allowed.low + (allowed.high - allowed.low) * (1 + np.tanh(outputs)) / 2
        return list(outputs.astype(allowed.dtype).clip(allowed.low, allowed.high))

    def returns(self, weights: Floats, starts: Sequence[int]) -> Floats:
        """The total reward of each network (a row) from each seeded start (a column)."""
        if self.is_cartpole:
            return self._cartpole_returns(weights, starts)
        rows, seeds = np.arange(len(weights)).repeat(len(starts)), list(starts) * len(weights)
        returns = np.empty(len(rows))
        with ExitStack() as stack:
            envs = [stack.enter_context(self._make()) for _ in rows[:_ENVIRONMENTS_AT_ONCE]]
            for first in range(0, len(rows), _ENVIRONMENTS_AT_ONCE):
                share = slice(first, first + _ENVIRONMENTS_AT_ONCE)
                returns[share] = self._play(envs, self.layers(weights[rows[share]]), seeds[share])
        return returns.reshape(len(weights), len(starts))

    def _play(self, envs: list[Any], layers: list[Floats], seeds: list[int]) -> list[float]:
        """One episode for each network, in step, so that they share each array operation."""
        observations = [envs[lane].reset(seed=seed)[0] for lane, seed in enumerate(seeds)]
        totals, playing = [0.0] * len(seeds), set(range(len(seeds)))
        for _ in range(self.steps):
            actions = self.actions(layers, observations)
            for lane in sorted(playing):
                observations[lane], reward, ended, cut_short, _ = envs[lane].step(actions[lane])
                totals[lane] += float(reward)
                if ended or cut_short:
                    playing.remove(lane)
            if not playing:
                break
        return totals

    def _cartpole_returns(self, weights: Floats, starts: Sequence[int]) -> Floats:
        with self._make() as env:
            states = np.transpose([_cartpole_state(env, start) for start in starts])
        returns = np.empty((len(weights), len(starts)))
        batch = max(1, _CARTPOLES_AT_ONCE // len(starts))
        for first in range(0, len(weights), batch):
            rows = slice(first, first + batch)
            returns[rows] = self._play_cartpoles(weights[rows], states)
        return returns

    def _play_cartpoles(self, weights: Floats, starts: Floats) -> Floats:
        """Most networks soon lose every episode, so after each stretch those are dropped."""
        states = np.repeat(starts[:, None], len(weights), axis=1)
        totals, playing = np.zeros(states.shape[1:]), np.ones(states.shape[1:], bool)
        played = 0
        while played < self.steps and (rows := playing.any(axis=1)).any():
            stretch = min(max(2 * played, _FIRST_STRETCH), self.steps - played)
            gained, playing[rows], states[:, rows] = self._stretch(
                self.layers(weights[rows]), states[:, rows], playing[rows], stretch
            )
            totals[rows] += gained
            played += stretch
        return totals

    def _stretch(
        self, layers: list[Floats], states: Floats, playing: Any, steps: int
    ) -> tuple[Floats, Any, Floats]:
        """Step networks x episodes cartpoles: what each gained, whether it stands, and where."""
        envs = import_extra("gymnasium", "problems").make_vec(self.environment, playing.size)
        envs.reset(seed=0)
        # Every network meets the same starts, so its return does not depend on its batch.
        envs.unwrapped.state = states.reshape(len(states), -1)
        observations = envs.unwrapped.state.T.astype(np.float32)
        gained = np.zeros(playing.shape)
        for _ in range(steps):
            outputs = _forward(layers, observations.T.reshape(states.shape).swapaxes(0, 1))
            push_right = (outputs[:, 1] > outputs[:, 0]).ravel().astype(np.int64)
            observations, rewards, fell, _, _ = envs.step(push_right)
            gained += rewards.reshape(playing.shape) * playing
            playing = playing & ~fell.reshape(playing.shape)
            if not playing.any():
                break
        return gained, playing, envs.unwrapped.state.reshape(states.shape)


def _cartpole_state(env: Any, start: int) -> Any:
    env.reset(seed=start)
    return env.unwrapped.state


def _forward(layers: list[Floats], observations: Any) -> Floats:
    """From networks x inputs x episodes to networks x outputs x episodes."""
    first, second = layers
    hidden = first[..., :-1] @ observations
    hidden += first[..., -1:]
    outputs: Floats = second[..., :-1] @ np.maximum(hidden, 0, out=hidden) + second[..., -1:]
    return outputs
