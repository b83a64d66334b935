"""Compare two QAOA mixers with annealing on selection QUBOs from a running strategy."""

from qsift import circuits, qubo
from qsift.studies import live_instances

instances = live_instances([10], count=6, seed=0)
solvers = {
    "qaoa, XY mixer": qubo.QaoaSolver(mixer="complete"),
    "qaoa, X mixer": qubo.QaoaSolver(mixer="x"),
    "annealing": qubo.AnnealingSolver(reads=64),
}
comparison = qubo.compare(instances, solvers, seed=0)

print("The chance that one sample is optimal, after repair:")
for row in comparison.summary.itertuples():
    chance = row.p_optimum
    print(f"  {row.solver:26} {chance.estimate:.3f} [{chance.low:.3f}, {chance.high:.3f}]")
print(*comparison.notes, sep="\n")

circuit = solvers["qaoa, XY mixer"].circuit(next(iter(instances.values())))
print(f"The XY circuit has {circuits.compiled_resources(circuit).cx} CX gates.")
