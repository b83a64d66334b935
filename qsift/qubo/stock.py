"""The stock QAOA route and `QuadraticProgram`s, from the [stock] extra.

qiskit-optimization and qiskit-algorithms are no longer maintained, so no other module uses them.
"""

import time
import warnings
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from qsift import seeds, simulate
from qsift.errors import InputError, check_count, import_extra
from qsift.qubo.problem import MAX_VARIABLES, Qubo
from qsift.qubo.qaoa.objective import Ansatz, check_shots
from qsift.qubo.qaoa.solver import DEFAULT_DEPTH, DEFAULT_SHOTS, MAX_STEPS
from qsift.qubo.solver import QuboResult
from qsift.qubo.states import random_states
from qsift.simulate.interruptible import call_interruptibly
from qsift.simulate.qaoa.mixers import MAX_DEPTH

if TYPE_CHECKING:
    from qiskit_optimization import QuadraticProgram

MAX_STOCK_QUBITS = 24

_QUICK_QUBITS = 20  # Above this, one run of Aer keeps Ctrl-C waiting for seconds.
_CONVERT = "convert the program with qiskit-optimization's QuadraticProgramToQubo first"


def to_quadratic_program(problem: Qubo) -> "QuadraticProgram":
    """The problem with variables x0, x1, ..., and its cardinality as an equality constraint."""
    program = import_extra("qiskit_optimization", "stock").QuadraticProgram()
    if problem.size:
        program.binary_var_list(problem.size, name="x")
        program.minimize(linear=problem.linear, quadratic=np.triu(problem.couplings))
        if problem.cardinality is not None:
            ones = np.ones(problem.size)
            program.linear_constraint(ones, "==", problem.cardinality, name="cardinality")
    program.objective.constant = problem.offset
    return program


def from_quadratic_program(program: "QuadraticProgram") -> Qubo:
    """A binary program as a `Qubo`. Variable i is `program.variables[i]`.

    A maximisation is negated. The only constraint allowed is one that fixes the number of ones.
    """
    if not isinstance(program, import_extra("qiskit_optimization", "stock").QuadraticProgram):
        raise InputError(f"program must be a QuadraticProgram, not {type(program).__name__}")
    check_count("the number of variables", program.get_num_vars(), minimum=0, limit=MAX_VARIABLES)
    for variable in program.variables:
        if variable.vartype.name != "BINARY" or (variable.lowerbound, variable.upperbound) != (
            0,
            1,
        ):
            raise InputError(f"variable {variable.name} is not a free binary one; {_CONVERT}")
    objective, size = program.objective, program.get_num_vars()
    matrix = np.zeros((size, size))
    for (row, column), value in objective.quadratic.to_dict().items():
        matrix[row, column] = value
    for index, value in objective.linear.to_dict().items():
        matrix[index, index] += value
    sign = objective.sense.value
    return Qubo(sign * matrix, offset=sign * objective.constant, cardinality=_cardinality(program))


def _cardinality(program: "QuadraticProgram") -> int | None:
    if not program.linear_constraints and not program.quadratic_constraints:
        return None
    if len(program.linear_constraints) == 1 and not program.quadratic_constraints:
        (constraint,) = program.linear_constraints
        weights = list(constraint.linear.to_dict().values())
        even = len(weights) == program.get_num_vars() and len(set(weights)) == 1
        if even and constraint.sense.name == "EQ":
            ones = constraint.rhs / weights[0]
            if np.isclose(ones, round(ones), rtol=0, atol=1e-9):
                return round(float(ones))
    raise InputError(
        f"the only constraint that a Qubo holds is sum(x) == a whole number; {_CONVERT}"
    )


@dataclass(frozen=True, kw_only=True)
class StockQaoaSolver:
    """QAOA as Qiskit's tutorials run it: the X mixer, Qiskit's own penalty, and COBYLA on shots.

    qiskit-optimization makes the Hamiltonian, and qiskit-algorithms runs it on Aer from random
    angles. The samples are the shots at the final angles.
    """

    depth: int = DEFAULT_DEPTH
    shots: int = DEFAULT_SHOTS
    iterations: int = 100
    """The most energies that COBYLA may ask for."""

    def __post_init__(self) -> None:
        check_count("depth", self.depth, limit=MAX_DEPTH)
        check_shots(self.shots)
        check_count("iterations", self.iterations, minimum=2 * self.depth + 2, limit=MAX_STEPS)

    def solve(self, problem: Qubo, *, seed: seeds.Seed = None) -> QuboResult:
        """`info` has the same costs as that of `QaoaSolver`."""
        check_count("the stock route's qubits", problem.size, minimum=0, limit=MAX_STOCK_QUBITS)
        rng = seeds.generator(seed)
        converter = import_extra("qiskit_optimization.converters", "stock").QuadraticProgramToQubo()
        # The Hamiltonian drops terms below 1e-8, so the largest coefficient is brought to 1.
        unit = np.abs(problem.matrix).max(initial=0) or 1.0
        scaled = Qubo(problem.matrix / unit, cardinality=problem.cardinality)
        program = converter.convert(to_quadratic_program(scaled))
        unconstrained = from_quadratic_program(program)
        if not unconstrained.matrix.any():  # The stock route fails where all states are equal.
            return QuboResult.from_samples(problem, random_states(problem, self.shots, rng))
        started = time.perf_counter()
        run = partial(self._run, program.to_ising()[0], seeds.sequence(rng))
        found = call_interruptibly(run) if problem.size > _QUICK_QUBITS else run()
        counts = {key[::-1]: round(share * self.shots) for key, share in found.eigenstate.items()}
        return QuboResult.from_samples(
            problem,
            rng.permutation(simulate.shots_array(counts)),
            qubits=problem.size,
            mixer="x",
            depth=self.depth,
            sampler="aer",
            cx=Ansatz(unconstrained).cx_count(self.depth),
            evaluations=int(found.cost_function_evals),
            angle_shots=int(found.cost_function_evals) * self.shots,
            shots=self.shots,
            angle_seconds=found.optimizer_time,
            shot_seconds=time.perf_counter() - started - found.optimizer_time,
        )

    def _run(self, hamiltonian: Any, seed: seeds.Seed) -> Any:
        from qiskit.transpiler import generate_preset_pass_manager
        from qiskit_aer.primitives import SamplerV2
        from scipy.sparse import SparseEfficiencyWarning

        algorithms = import_extra("qiskit_algorithms", "stock")
        qaoa = algorithms.QAOA(
            SamplerV2(default_shots=self.shots, seed=seeds.integer(seed)),
            algorithms.optimizers.COBYLA(maxiter=self.iterations),
            reps=self.depth,
            initial_point=seeds.generator(seed).uniform(-np.pi, np.pi, 2 * self.depth),
            transpiler=generate_preset_pass_manager(1, basis_gates=["h", "rx", "rz", "rzz"]),
        )
        with warnings.catch_warnings():
            for category in (
                DeprecationWarning,
                PendingDeprecationWarning,
                SparseEfficiencyWarning,
            ):
                warnings.simplefilter("ignore", category)
            return qaoa.compute_minimum_eigenvalue(hamiltonian)
