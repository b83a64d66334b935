"""QAOA behind the `QuboSolver` interface."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from qsift import seeds
from qsift.arrays import Bits
from qsift.compiled import thread_count
from qsift.errors import InputError, LimitError, check_choice, check_count
from qsift.qubo.penalty import check_penalty, penalised
from qsift.qubo.problem import Qubo
from qsift.qubo.qaoa.angles import Angles, AngleSearch
from qsift.qubo.qaoa.decomposition import improve_in_parts
from qsift.qubo.qaoa.objective import MIXER_CHOICES, Ansatz, check_shots, choose_mixer
from qsift.qubo.qaoa.shots import ShotSource
from qsift.qubo.solver import QuboResult
from qsift.qubo.states import count_feasible
from qsift.simulate.qaoa.mixers import MAX_DEPTH, check_angles

if TYPE_CHECKING:
    from qiskit import QuantumCircuit
    from qiskit.primitives import BaseSamplerV2
    from qiskit.transpiler import PassManager

    from qsift.simulate.noise import Noise

ANGLE_METHODS = ("auto", "optimize", "fixed", "spsa")
DEFAULT_DEPTH = 3
DEFAULT_SHOTS = 1024
PART_SHOTS = 32  # With many more, uniform shots would enumerate a sub-problem.
MAX_CIRCUIT_QUBITS = 200
MAX_STEPS = 1_000_000

_ROUNDS_PER_PASS = 6
# How the `info` of the sub-problems becomes that of the whole.
_ALIKE = ("qubits", "mixer", "depth", "sampler")
_LARGEST = ("cx", "penalty")
_SUMMED = ("evaluations", "angle_shots", "shots", "angle_seconds", "shot_seconds")


@dataclass(frozen=True, kw_only=True)
class QaoaSolver:
    """Finds angles, then measures the QAOA circuit. Every shot is one sample.

    A problem with more than `max_qubits` variables is solved by sub-problems. The result then has
    one sample, and `info["decomposed"]` is true.
    """

    depth: int = DEFAULT_DEPTH
    """Layers. 0 measures the start state, so its shots are uniform."""
    mixer: str = "auto"
    """"x", "ring" or "complete", as in `QaoaObjective`. "x" makes a cardinality a penalty."""
    angles: str | tuple[Sequence[float], Sequence[float]] = "auto"
    """"optimize" on the engine, a "fixed" ramp, "spsa" on shots, or your own (gammas, betas).

    "auto" optimises for a whole problem, and takes the ramp for sub-problems.
    """
    iterations: int = 50
    """The most L-BFGS steps at each depth, or the number of SPSA steps."""
    shots: int | None = None
    """For each circuit. By default 1,024, or 32 for a sub-problem."""
    sampler: "str | BaseSamplerV2" = "aer"
    """"aer" or a `SamplerV2` run the gate circuit; "engine" draws from the same distribution."""
    noise: "Noise | None" = None
    """Error rates for Aer."""
    pass_manager: "PassManager | None" = None
    """Compiles the circuit for a `SamplerV2`'s device."""
    penalty: float | str = "small"
    """For the X mixer: "small", "safe" or a strength."""
    max_qubits: int = 20
    """The most variables that are solved as a whole."""
    part_qubits: int = 12
    """The variables of each sub-problem, if `max_qubits` allows as many."""
    rounds: int | None = None
    """How many sub-problems are solved. By default six for each `part_qubits` variables."""
    n_jobs: int | None = None
    """The engine's threads; by default one for each core."""

    def __post_init__(self) -> None:
        check_count("depth", self.depth, minimum=0, limit=MAX_DEPTH)
        check_choice("mixer", self.mixer, MIXER_CHOICES)
        check_count("iterations", self.iterations, limit=MAX_STEPS)
        check_penalty(self.penalty)
        check_count("max_qubits", self.max_qubits, minimum=2, limit=MAX_CIRCUIT_QUBITS)
        check_count("part_qubits", self.part_qubits, minimum=2)
        thread_count(self.n_jobs)
        if self.shots is not None:
            check_shots(self.shots)
        if self.rounds is not None:
            check_count("rounds", self.rounds, limit=MAX_STEPS)
        self._shot_source()
        if isinstance(self.angles, str):
            check_choice("angles", self.angles, ANGLE_METHODS)
        else:
            self._adopt_given_angles()

    def solve(self, problem: Qubo, *, seed: seeds.Seed = None) -> QuboResult:
        """`info` holds the angles and all that they and the shots cost."""
        rng = seeds.generator(seed)
        choose_mixer(self.mixer, problem)  # Refuses a bad problem before any work.
        if self.decomposes(problem):
            return self._solve_in_parts(problem, rng)
        return self._solve_whole(problem, rng)

    def circuit(self, problem: Qubo, *, seed: seeds.Seed = None) -> "QuantumCircuit":
        """The circuit that `solve` measures, angles included, to draw, count or export."""
        if self.decomposes(problem):
            raise LimitError(
                f"{problem.size} variables are solved by sub-problems, so there is no one circuit; "
                f"set max_qubits={problem.size}"
            )
        ansatz, strength = self._ansatz(problem)
        gammas, betas, _ = self._find_angles(ansatz, strength, seeds.generator(seed))
        return ansatz.circuit(gammas, betas)

    def decomposes(self, problem: Qubo) -> bool:
        """Whether this problem is solved by sub-problems."""
        return problem.size > self.max_qubits

    def uniform_control(self) -> Self:
        """The same solver at depth 0: what its shots, repair and sub-problems find without QAOA."""
        return replace(
            self, depth=0, angles="fixed", sampler="engine", noise=None, pass_manager=None
        )

    def _solve_whole(self, problem: Qubo, rng: np.random.Generator) -> QuboResult:
        shots = check_shots(self.shots or DEFAULT_SHOTS, problem.size)
        ansatz, strength = self._ansatz(problem)
        source = self._shot_source()
        source.check_width(ansatz)
        started = time.perf_counter()
        angles = self._find_angles(ansatz, strength, rng)
        trained = time.perf_counter()
        samples = source.draw(ansatz, angles, shots, rng)
        return QuboResult.from_samples(
            problem,
            samples,
            decomposed=False,
            qubits=problem.size,
            mixer=ansatz.mixer,
            depth=self.depth,
            sampler=source.name,
            cx=ansatz.cx_count(self.depth),
            penalty=strength,
            gammas=angles.gammas.tolist(),
            betas=angles.betas.tolist(),
            evaluations=angles.evaluations,
            angle_shots=angles.evaluations * shots if self.angles == "spsa" else 0,
            shots=shots,
            angle_seconds=trained - started,
            shot_seconds=time.perf_counter() - trained,
        )

    def _solve_in_parts(self, problem: Qubo, rng: np.random.Generator) -> QuboResult:
        qubits = min(self.part_qubits, self.max_qubits)
        rounds = self.rounds or _ROUNDS_PER_PASS * -(-problem.size // qubits)
        angles = "fixed" if self.angles == "auto" else self.angles
        inner = replace(self, angles=angles, shots=self.shots or PART_SHOTS)
        costs: Counter[str] = Counter()
        info: dict[str, Any] = {"decomposed": True, "sub_problems": rounds}

        def sample(part: Qubo) -> Bits:
            result = inner._solve_whole(part, rng)
            costs.update({name: result.info[name] for name in _SUMMED})
            info.update(
                {name: result.info[name] for name in _ALIKE}, part_states=count_feasible(part)
            )
            info.update({name: max(info.get(name, 0), result.info[name]) for name in _LARGEST})
            return result.best

        best = improve_in_parts(problem, sample, variables=qubits, rounds=rounds, rng=rng)
        return QuboResult.from_samples(problem, best[None], **info, **costs)

    def _ansatz(self, problem: Qubo) -> tuple[Ansatz, float]:
        mixer = choose_mixer(self.mixer, problem)
        problem, strength = penalised(problem, self.penalty) if mixer == "x" else (problem, 0.0)
        return Ansatz(problem, mixer=mixer, n_jobs=self.n_jobs), strength

    def _find_angles(self, ansatz: Ansatz, strength: float, rng: np.random.Generator) -> Angles:
        if not isinstance(self.angles, str):
            return Angles(*check_angles(*self.angles))
        search = AngleSearch(ansatz, penalised=strength > 0)
        if self.angles == "fixed":
            return search.fixed(self.depth)
        if self.angles != "spsa":
            return search.optimized(self.depth, self.iterations)
        # Noise breaks the cardinality under any mixer, and such shots must not look cheap.
        judge, _ = penalised(ansatz.problem, self.penalty)
        source, shots = self._shot_source(), self.shots or DEFAULT_SHOTS

        def estimate(angles: Angles) -> float:
            return float(judge.energies(source.draw(ansatz, angles, shots, rng)).mean())

        return search.trained_on_shots(self.depth, self.iterations, estimate, rng)

    def _adopt_given_angles(self) -> None:
        """Keep a copy that cannot change, and take the depth from it."""
        if not hasattr(self.angles, "__len__") or len(self.angles) != 2:
            raise InputError(
                f"angles must be a pair (gammas, betas) or one of {', '.join(ANGLE_METHODS)}"
            )
        gammas, betas = check_angles(*self.angles)
        if self.depth not in (DEFAULT_DEPTH, len(gammas)):
            raise InputError(f"depth is {self.depth}, but the angles are for {len(gammas)} layers")
        object.__setattr__(self, "angles", (tuple(gammas.tolist()), tuple(betas.tolist())))
        object.__setattr__(self, "depth", len(gammas))

    def _shot_source(self) -> ShotSource:
        return ShotSource(self.sampler, self.noise, self.pass_manager)
