"""Algorithm 1 in gates: every small network trained on every fold at once."""

from qsift.circuits.training.algorithm import training_circuit
from qsift.circuits.training.network import Network

__all__ = ["Network", "training_circuit"]
