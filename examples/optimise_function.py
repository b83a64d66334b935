"""Minimise a function of an array, tune named parameters, and list a function's optima."""

import numpy as np

from qsift import es


def rosenbrock(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


found = es.minimize(rosenbrock, [(-5, 5)] * 10, budget=10_000, target=1e-8, seed=0)
print(f"Rosenbrock: {found.fun:.1e} after {found.nfev} evaluations, at {found.x.round(3)}")


def accuracy(settings):
    """Stands in for training a model."""
    loss = (np.log10(settings["rate"]) + 2.5) ** 2 + abs(settings["layers"] - 3)
    return 1 / (1 + loss + (settings["activation"] != "relu"))


space = {
    "rate": es.Real(1e-5, 1, log=True),
    "layers": es.Integer(1, 8),
    "activation": es.Categorical(["relu", "tanh"]),
}
found = es.minimize(accuracy, space, budget=200, maximize=True, seed=0)
print(f"Accuracy {found.fun:.3f} with {found.x}")


def himmelblau(points):
    x, y = points.T
    return (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2


found = es.minimize(
    himmelblau, [(-5, 5)] * 2, budget=2000, strategy="many-optima", vectorized=True, seed=0
)
print("Himmelblau's minima:", found.optima.round(3).tolist())
