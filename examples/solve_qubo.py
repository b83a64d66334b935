"""Select 10 good and distinct parents from 24 points, with each classical solver."""

import numpy as np

from qsift import qubo

rng = np.random.default_rng(0)
points = rng.uniform(-5, 5, size=(24, 3))
fitness = (points**2).sum(axis=1)

problem = qubo.selection_qubo(points, fitness, parents=10, weight=0.5)
print(f"{'fittest':8}{'':8}", np.sort(fitness.argsort()[:10]))
for name in ("exact", "tabu", "anneal", "neal", "greedy", "random"):
    result = qubo.make_solver(name).solve(problem, seed=0)
    print(f"{name:8}{result.energy:<8.4f}", np.flatnonzero(result.best))
