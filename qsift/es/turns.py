"""Share a budget among searches by the progress that each makes."""

from collections.abc import Callable
from dataclasses import dataclass

from qsift.arrays import Floats
from qsift.es.run import Run, Search

_LONGEST_TURN = 0.1  # Of the budget. A search that needs more is paused, and goes on later.
_COST_OF_SUCCESS = 0.1


@dataclass
class Player:
    """A kind of search, which starts anew each time that it has ended."""

    start: Callable[[], Search[None]]
    share: float
    spent: float = 0.0
    """Evaluations, of which those in a successful turn count for less."""
    _search: Search[None] | None = None
    _fitness: Floats | None = None

    def play(self, allowance: float) -> Search[None]:
        """Go on until the search ends or has used `allowance` evaluations."""
        if self._search is None:
            self._search, self._fitness = self.start(), None
        while allowance > 0:
            try:
                points = self._search.send(self._fitness)  # type: ignore[arg-type]
            except StopIteration:
                self._search = None
                return
            self._fitness = yield points
            allowance -= len(points)


def take_turns(run: Run, *players: Player) -> Search[None]:
    """Always give the turn to whoever is furthest behind its share.

    A turn that improves the best point counts for less, so success earns more turns.
    """
    while True:
        player = min(players, key=lambda each: each.spent / each.share)
        evaluations, best = run.archive.size, run.archive.best_fitness
        yield from player.play(_LONGEST_TURN * run.budget)
        improved = best - run.archive.best_fitness > 1e-9 * abs(best)
        player.spent += max(run.archive.size - evaluations, 1) * (
            _COST_OF_SUCCESS if improved else 1
        )
