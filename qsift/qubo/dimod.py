"""dimod both ways: its models and samplers for us, and our solvers as its samplers."""

from collections.abc import Hashable, Iterable
from typing import Any

import dimod
import numpy as np

from qsift import seeds
from qsift.errors import InputError, check_choice, check_count
from qsift.qubo.penalty import check_penalty, penalised
from qsift.qubo.problem import MAX_VARIABLES, Qubo
from qsift.qubo.solver import QuboResult, QuboSolver, check_is_solver, check_reads

_NEAL_READS = 10


def from_bqm(model: dimod.BinaryQuadraticModel, *, cardinality: int | None = None) -> Qubo:
    """The model as a `Qubo`. Variable i is `model.variables[i]`, and a spin of +1 is a 1."""
    if not isinstance(model, dimod.BinaryQuadraticModel):
        raise InputError(f"model must be a dimod BinaryQuadraticModel, not {type(model).__name__}")
    check_count("the number of variables", model.num_variables, minimum=0, limit=MAX_VARIABLES)
    binary = model
    if model.vartype is dimod.SPIN:
        # A single-precision model would round the sums that the change of type needs.
        binary = dimod.BinaryQuadraticModel(model, dtype=np.float64).change_vartype(dimod.BINARY)
    linear, (rows, columns, biases), offset = binary.to_numpy_vectors(list(model.variables))
    matrix = np.diag(linear.astype(float))
    matrix[np.minimum(rows, columns), np.maximum(rows, columns)] = biases
    return Qubo(matrix, offset=float(offset), cardinality=cardinality)


def to_bqm(
    problem: Qubo,
    *,
    labels: Iterable[Hashable] | None = None,
    vartype: str | dimod.Vartype = "BINARY",
    penalty: float | str = "safe",
) -> dimod.BinaryQuadraticModel:
    """The problem as a dimod model, whose variables are `labels` in order, or 0, 1, 2...

    A cardinality becomes a `penalty`: "safe", "small" or a strength. Feasible states keep their
    energies.
    """
    kind = check_choice("vartype", getattr(vartype, "name", vartype), ("BINARY", "SPIN"))
    free, _ = penalised(problem, penalty)
    model = dimod.BinaryQuadraticModel(free.linear, np.triu(free.couplings), free.offset, "BINARY")
    if labels is not None:
        names = list(labels)
        if not len(names) == len(set(names)) == problem.size:
            raise InputError(f"labels must name each of the {problem.size} variables once")
        model.relabel_variables(dict(enumerate(names)))
    return model.change_vartype(kind)


class DimodSolver:
    """Solves with any dimod sampler; by default neal, D-Wave's annealer, with 10 reads.

    A cardinality becomes a `penalty` on the centred problem: "small", "safe" or a strength.
    Samples that still break it are repaired, and `result.repaired` counts them. `reads` and
    `options` go to the sampler, and so does the seed if the sampler lists it as a parameter.
    """

    def __init__(
        self,
        sampler: dimod.Sampler | None = None,
        *,
        reads: int | None = None,
        penalty: float | str = "small",
        **options: Any,
    ) -> None:
        if reads is not None:
            options["num_reads"] = check_reads(reads)
        if sampler is None:
            from dwave.samplers import SimulatedAnnealingSampler

            sampler = SimulatedAnnealingSampler()
            options.setdefault("num_reads", _NEAL_READS)
        if not isinstance(sampler, dimod.Sampler):
            raise InputError(f"sampler must be an instance of a dimod sampler, not {sampler!r}")
        if "seed" in options:
            raise InputError("give the seed to solve(problem, seed=...), not to DimodSolver")
        for option in options:  # dimod itself only warns of a misspelt option.
            check_choice(f"option of {type(sampler).__name__}", option, sampler.parameters)
        self.sampler, self.penalty, self.options = sampler, check_penalty(penalty), options

    def solve(self, problem: Qubo, *, seed: seeds.Seed = None) -> QuboResult:
        """One sample for each of the sampler's reads."""
        free, strength = penalised(problem, self.penalty)
        info = {"sampler": type(self.sampler).__name__, "penalty": strength}
        largest = max(np.abs(free.linear).max(initial=0), np.abs(free.couplings).max(initial=0))
        if largest == 0:  # All states tie, and samplers warn or return nothing.
            return QuboResult.from_samples(problem, np.zeros((1, problem.size)), **info)
        options = dict(self.options)
        if "seed" in self.sampler.parameters:
            options["seed"] = seeds.integer(seed)
        found = self.sampler.sample(to_bqm(free), **options)
        columns = [found.variables.index(variable) for variable in range(problem.size)]
        samples = found.record.sample[:, columns].repeat(found.record.num_occurrences, axis=0)
        return QuboResult.from_samples(problem, samples > 0, **info)

    def __repr__(self) -> str:
        return f"<DimodSolver of {type(self.sampler).__name__}, penalty={self.penalty!r}>"


class DimodSampler(dimod.Sampler):  # type: ignore[misc]
    """Any `QuboSolver` as a dimod sampler, for dimod's composites and other code."""

    def __init__(self, solver: QuboSolver) -> None:
        check_is_solver(solver)
        self.solver = solver

    @property
    def parameters(self) -> dict[str, list[str]]:
        """The options of `sample`."""
        return {"seed": [], "num_reads": [], "cardinality": []}

    @property
    def properties(self) -> dict[str, Any]:
        """The solver's name."""
        return {"solver": type(self.solver).__name__}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        *,
        seed: seeds.Seed = None,
        num_reads: int | None = None,
        cardinality: int | None = None,
    ) -> dimod.SampleSet:
        """Samples with the model's own labels, order and variable type.

        There are as many as the solver gives, or with `num_reads` the best of each of that many
        runs. `cardinality` fixes how many variables are 1 (or +1).
        """
        problem = from_bqm(bqm, cardinality=cardinality)
        if num_reads is None:
            bits = self.solver.solve(problem, seed=seed).samples
        else:
            streams = seeds.children(seed, check_reads(num_reads, problem.size))
            bits = np.array([self.solver.solve(problem, seed=stream).best for stream in streams])
        values = bits.astype(np.int8)
        if bqm.vartype is dimod.SPIN:
            values = 2 * values - 1
        return dimod.SampleSet.from_samples_bqm(
            (values, list(bqm.variables)), bqm, sort_labels=False
        )
