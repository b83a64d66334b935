"""Shots from any Qiskit `SamplerV2`, which is how hardware is reached."""

from qiskit import ClassicalRegister, QuantumCircuit
from qiskit.exceptions import QiskitError
from qiskit.primitives import BaseSamplerV2
from qiskit.transpiler import PassManager

from qsift.errors import InputError, check_count
from qsift.simulate.lowering import lower
from qsift.simulate.registers import bits_to_read, register_names, unused_name
from qsift.simulate.simulator import MAX_SHOTS


def sample(
    sampler: BaseSamplerV2,
    circuit: QuantumCircuit,
    register: str | None = None,
    *,
    shots: int = 1024,
    pass_manager: PassManager | None = None,
) -> dict[str, int]:
    """Counts of `register`, as `Simulator.counts` gives them.

    `pass_manager` compiles the circuit for the sampler's device. Without one it is lowered to `cx`
    and `u`, so that a noise model on those gates acts. The seed is the sampler's own affair:
    a seeded one returns the same shots on every call.
    """
    if not isinstance(sampler, BaseSamplerV2):
        raise InputError(f"sampler must be a Qiskit SamplerV2, not {type(sampler).__name__}")
    shots = check_count("shots", shots, limit=MAX_SHOTS)
    circuit, outcome = _measured(circuit, register)
    try:
        compiled = lower(circuit) if pass_manager is None else pass_manager.run(circuit)
        counts = sampler.run([compiled], shots=shots).result()[0].data[outcome.name].get_counts()
    except QiskitError as error:
        raise InputError(f"the sampler cannot run the circuit: {error.message}") from error
    return dict(sorted((key[::-1], count) for key, count in counts.items()))


def _measured(
    circuit: QuantumCircuit, name: str | None
) -> tuple[QuantumCircuit, ClassicalRegister]:
    """A circuit that measures the register, and where the bits go."""
    bits = bits_to_read(circuit, name)
    if isinstance(bits, ClassicalRegister):
        return circuit, bits
    outcome = ClassicalRegister(len(bits), unused_name("outcome", register_names(circuit)))
    copy = circuit.copy()
    copy.add_register(outcome)
    copy.measure(bits, outcome)
    return copy, outcome
