"""Three ways to angles: a fixed ramp, L-BFGS on the engine, and SPSA on shots.

All three work in standard units, in which good angles hardly depend on the problem or its size.
A point is the gammas followed by the betas.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qsift.arrays import Floats
from qsift.qubo.penalty import centred
from qsift.qubo.problem import Qubo
from qsift.qubo.qaoa.objective import Ansatz

# (first, last) gamma and (first, last) beta, fitted to the mean energy at depths 1 to 6.
_RAMPS = {
    "x": ((0.15, 0.70), (-0.85, -0.12)),
    "x with a penalty": ((0.11, 0.72), (-0.58, -0.14)),
    "ring": ((0.11, 0.53), (-0.63, -0.16)),
    "complete": ((0.12, 0.58), (-0.80, -0.30)),
}
_ROUNDING = 1e-12
_TOLERANCE = 1e-5
_ROUGH_TOLERANCE = 1e-2  # Lower depths only give the next one its start.
_FIRST_STEP = 0.1  # L-BFGS first moves by 1, so it counts in steps of this size.


class Angles(NamedTuple):
    """Angles in the problem's own units, and how many energies it took to find them."""

    gammas: Floats
    betas: Floats
    evaluations: int = 0


def energy_spread(problem: Qubo, weight: int | None) -> float:
    """The standard deviation of the energy over all strings, or over those of one weight."""
    unit = float(np.abs(problem.matrix).max(initial=0)) or 1.0  # Squares must not overflow.
    size = problem.size
    if weight is None:  # As spins, all terms are uncorrelated.
        linear = problem.linear + problem.couplings.sum(axis=1) / 2
        couplings, single, pair = problem.couplings, 1 / 4, 1 / 16
    else:  # Once centred, so are the linear part and the quadratic part.
        base, zeros = centred(problem), size - weight
        linear, couplings = base.linear, base.couplings
        single = weight * zeros / max(1, math.perm(size, 2))
        pair = math.perm(weight, 2) * math.perm(zeros, 2) / max(1, math.perm(size, 4))
    variance = single * ((linear / unit) ** 2).sum() + pair * ((couplings / unit) ** 2).sum() / 2
    return unit * math.sqrt(variance) if variance > _ROUNDING**2 else 0.0


class AngleSearch:
    """Finds angles for one ansatz."""

    def __init__(self, ansatz: Ansatz, *, penalised: bool) -> None:
        self._ansatz = ansatz
        self._ramps = _RAMPS["x with a penalty" if penalised else ansatz.mixer]
        qubits = max(1, ansatz.problem.size)
        spread = energy_spread(ansatz.problem, ansatz.weight)
        # The spread grows as sqrt(qubits) times the field on one qubit, which is what gamma feels.
        self._gamma_unit = math.sqrt(qubits) / spread if spread else 0.0
        self._beta_unit = 2 / qubits if ansatz.mixer == "complete" else 1.0

    def fixed(self, depth: int) -> Angles:
        """A linear ramp, like a short anneal. It costs no evaluation."""
        return self._angles(self._ramp(depth))

    def optimized(self, depth: int, iterations: int) -> Angles:
        """Minimise <E> at depth 1, stretch those angles over one more layer, and so on."""
        from scipy.optimize import minimize

        if depth == 0 or not self._gamma_unit:
            return self.fixed(depth)
        start_energy = self._ansatz.engine.energy([], [])
        point, evaluations = self._ramp(1), 0
        for layers in range(1, depth + 1):
            tolerance = _TOLERANCE if layers == depth else _ROUGH_TOLERANCE
            found = minimize(
                self._energy_and_slope,
                _stretched(point, layers) / _FIRST_STEP,
                args=(start_energy,),
                jac=True,
                method="L-BFGS-B",
                options={"maxiter": iterations, "ftol": tolerance},
            )
            point, evaluations = found.x * _FIRST_STEP, evaluations + int(found.nfev)
        return self._angles(point, evaluations)

    def trained_on_shots(
        self,
        depth: int,
        iterations: int,
        estimate: Callable[[Angles], float],
        rng: np.random.Generator,
    ) -> Angles:
        """SPSA from the ramp: two estimates of <E> a step, however many angles there are.

        The gains fall with Spall's exponents. The SPSA of qiskit-algorithms is not used, because
        it draws from a global generator.
        """
        if depth == 0 or not self._gamma_unit:
            return self.fixed(depth)
        point = self._ramp(depth)
        unit = self._gamma_unit / self._ansatz.problem.size
        for step in range(1, iterations + 1):
            gain, reach = 0.3 / depth / (step + iterations / 10) ** 0.602, 0.1 / step**0.101
            direction = rng.choice([-1.0, 1.0], len(point))
            above = estimate(self._angles(point + reach * direction))
            below = estimate(self._angles(point - reach * direction))
            point = point - gain * unit * (above - below) / (2 * reach) * direction
        return self._angles(point, 2 * iterations)

    def _ramp(self, depth: int) -> Floats:
        times = (np.arange(depth) + 0.5) / max(1, depth)
        return np.concatenate([first + (last - first) * times for first, last in self._ramps])

    def _angles(self, point: Floats, evaluations: int = 0) -> Angles:
        gammas, betas = point.reshape(2, -1)
        return Angles(gammas * self._gamma_unit, betas * self._beta_unit, evaluations)

    def _energy_and_slope(self, steps: Floats, start_energy: float) -> tuple[float, Floats]:
        """In standard units and from the start state's energy, so that the tolerance is too."""
        gammas, betas, _ = self._angles(steps * _FIRST_STEP)
        energy, by_gamma, by_beta = self._ansatz.engine.gradient(gammas, betas)
        slope = np.concatenate([by_gamma * self._gamma_unit, by_beta * self._beta_unit])
        return (energy - start_energy) * self._gamma_unit, slope * self._gamma_unit * _FIRST_STEP


def _stretched(point: Floats, depth: int) -> Floats:
    """The same two curves, sampled at `depth` layers."""
    curves = point.reshape(2, -1)
    old, new = np.linspace(0, 1, curves.shape[1]), np.linspace(0, 1, depth)
    return np.concatenate([np.interp(new, old, curve) for curve in curves])
