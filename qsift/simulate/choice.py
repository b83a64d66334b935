"""Simulators by name."""

from qsift import simulate
from qsift.errors import check_choice
from qsift.simulate.noise import Noise
from qsift.simulate.simulator import Simulator

SIMULATORS = {"aer": "AerSimulator", "cirq": "CirqSimulator", "sparse": "SparseSimulator"}


def simulator_named(name: str, *, noise: Noise | None = None) -> Simulator:
    """The simulator called `aer`, `cirq` or `sparse`. Only its own library is imported."""
    check_choice("simulator", name, SIMULATORS)
    kind: type[Simulator] = getattr(simulate, SIMULATORS[name])
    return kind(noise=noise)
