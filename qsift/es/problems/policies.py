"""Control policies for Gymnasium environments: the search problem, and the policy it finds."""

import json
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from qsift import seeds
from qsift.arrays import Floats
from qsift.errors import InputError, check_count
from qsift.es.problems.episodes import Arena
from qsift.es.problems.problem import Problem

CARTPOLE = "CartPole-v1"
HIDDEN = 8
MAX_EPISODES = 10_000
_BOUNDS = (-5.0, 5.0)
_FORMAT = 1


def control(
    environment: str = CARTPOLE, *, hidden: int = HIDDEN, episodes: int | None = None, seed: int = 0
) -> Problem:
    """Find the weights of a `Policy` with the highest mean return. The default is 4-8-2 CartPole.

    All points play the same starts, which `seed` picks: 32 for CartPole, where they are cheap,
    and otherwise 5. The best score is therefore optimistic, and `Policy.returns` plays others.
    """
    arena = Arena(environment, hidden)
    if episodes is None:
        episodes = 32 if arena.is_cartpole else 5
    return Problem(
        environment,
        [_BOUNDS] * arena.size,
        partial(_mean_returns, arena, _starts(episodes, seed, fresh=False)),
        measure="mean return",
        higher_is_better=True,
        optimum=-float(arena.steps) if arena.is_cartpole else None,
    )


def _mean_returns(arena: Arena, starts: list[int], weights: Floats) -> Floats:
    means: Floats = arena.returns(weights, starts).mean(axis=1)
    return means


def _starts(episodes: int, seed: seeds.Seed, *, fresh: bool) -> list[int]:
    """Seeds for episodes: even in a search and odd afterwards, so the two never share one."""
    first = seeds.integer(seed) // 2
    count = check_count("episodes", episodes, limit=MAX_EPISODES)
    return [2 * (first + episode) + fresh for episode in range(count)]


class Policy:
    """A network with one hidden ReLU layer that acts in a Gymnasium environment.

    `weights` is a point of the `control` problem with the same `environment` and `hidden`.
    """

    def __init__(
        self, weights: ArrayLike, environment: str = CARTPOLE, *, hidden: int = HIDDEN
    ) -> None:
        self._arena = Arena(environment, hidden)
        self.weights: Floats = np.array(weights, dtype=float)
        if self.weights.shape != (self._arena.size,) or not np.isfinite(self.weights).all():
            raise InputError(
                f"{environment} with {hidden} hidden units needs {self._arena.size} finite "
                f"weights; these have the shape {self.weights.shape}"
            )

    def act(self, observation: Any) -> Any:
        """The action for one observation."""
        return self._arena.actions(self._arena.layers(self.weights[None]), [observation])[0]

    def returns(self, episodes: int = 100, *, seed: seeds.Seed = None) -> Floats:
        """The total reward of each of `episodes` starts that no search has played."""
        starts = _starts(episodes, seed, fresh=True)
        returns: Floats = self._arena.returns(self.weights[None], starts)[0]
        return returns

    def save(self, path: str | Path) -> None:
        """Write the policy as JSON."""
        content = {
            "format": _FORMAT,
            "environment": self._arena.environment,
            "hidden": self._arena.hidden,
            "weights": self.weights.tolist(),
        }
        Path(path).write_text(json.dumps(content) + "\n")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a saved policy. No code runs, so register an environment of your own first."""
        try:
            content = json.loads(Path(path).read_bytes())
            if content["format"] != _FORMAT:
                raise ValueError(f"its format is {content['format']!r}; update qsift")
            # Gymnasium would import whatever module is named before a colon.
            environment = str(content["environment"]).rpartition(":")[2]
            return cls(content["weights"], environment, hidden=content["hidden"])
        except KeyError as missing:
            raise InputError(f"{path} is not a saved policy: it lacks {missing}") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot load the policy in {path}: {error}") from error
