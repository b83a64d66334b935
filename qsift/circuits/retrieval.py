"""Retrieval: each control reads 1 with chance sin^2(pi * distance / (2 * bits * scale))."""

import math

from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister

from qsift.circuits import rounds, storing
from qsift.circuits.stages import end_stage
from qsift.errors import InputError, LimitError, check_choice, check_number
from qsift.pqm.memory import Memory, Pattern, as_bits, check_controls
from qsift.simulate.registers import find_register, register_names

RETRIEVAL_METHODS = ("paper", "classical", "chain", "count", "cheapest")
MAX_CONTROL_QUBITS = 1_000
MIN_SCALE = 1e-4  # Smaller ones wrap round so often that the angles lose their last digits.


def pqm_circuit(
    memory: Memory,
    probe: Pattern,
    controls: int,
    *,
    storage: str = "paper",
    retrieval: str = "paper",
    reuse_control: bool = False,
    scale: float = 1.0,
) -> QuantumCircuit:
    """Storage, then retrieval. The number of ones in the register `control` follows Eq. 8.

    `storage` is a method of `circuits.storage`, and `retrieval` one of `append_retrieval`.
    The defaults give the paper's circuit, unmeasured, on 2k + 2 + d qubits.
    """
    storing.check_memory(memory)
    memory.check_probe(probe)
    _check_options(memory.bits, controls, retrieval, reuse_control, scale)
    circuit = storing.storage(memory, method=storage)
    append_retrieval(
        circuit,
        probe,
        controls,
        method=retrieval,
        reuse_control=reuse_control,
        scale=scale,
        probe_register="pattern" if storage == "paper" else "probe",
    )
    return circuit


def append_retrieval(
    circuit: QuantumCircuit,
    probe: Pattern,
    controls: int,
    *,
    register: str = "memory",
    method: str = "paper",
    reuse_control: bool = False,
    scale: float = 1.0,
    probe_register: str = "probe",
) -> None:
    """Compare `register` with `probe`, in place. The answer is in a new register, `control`.

    For k bits and d controls, `method` is:

    - `paper`: Eq. 5-7, in 4kd CX. The probe is loaded into `probe_register`, which is added
      unless the circuit has it, in which case it must be all zeros.
    - `classical`: the same with X gates in place of that register, in 2kd CX.
    - `chain`: kd + k - 1 CX. It keeps the distribution of the controls, but not the memory.
    - `count`: as `chain`, after counting the distance into log k qubits, which takes about
      7k CX and k more qubits (the register `counter`).
    - `cheapest`: whichever of `chain` and `count` has fewer CX.

    With `reuse_control`, one qubit (`reused`) is measured and reset d times, and `control` is a
    classical register. `scale` is the t of the parametric memory.
    """
    bits = as_bits(probe, "the probe")
    memory = _qubits_for_probe(circuit, register, len(bits))
    method = _check_options(len(bits), controls, method, reuse_control, scale)
    if taken := register_names(circuit) & {"control", "reused", "counter"}:
        raise InputError(f"the circuit already has a register named {min(taken)}")
    angle = math.pi / (2 * len(bits) * scale)
    if method == "paper":
        if probe_register == register:
            raise InputError("probe_register must not be the register that holds the memory")
        if probe_register not in register_names(circuit):
            circuit.add_register(QuantumRegister(len(bits), probe_register))
        holder = _qubits_for_probe(circuit, probe_register, len(bits))
        one_round = rounds.paper_round(circuit, memory, bits, angle, holder)
    elif method == "classical":
        one_round = rounds.classical_round(memory, bits, angle)
    elif method == "chain":
        one_round = rounds.chain_round(circuit, memory, bits, angle)
    else:
        one_round = rounds.count_round(circuit, memory, bits, angle)
    if reuse_control:
        circuit.add_register(QuantumRegister(1, "reused"), ClassicalRegister(controls, "control"))
    else:
        circuit.add_register(QuantumRegister(controls, "control"))
    if method != "classical":
        end_stage(circuit, "probe" if method == "paper" else "distance")
    _repeat(circuit, one_round, controls, reuse_control)


def _repeat(circuit: QuantumCircuit, one_round: rounds.Round, controls: int, reuse: bool) -> None:
    for index in range(controls):
        control = circuit.qregs[-1][0 if reuse else index]
        for label, gates in one_round.stages:
            circuit.compose(gates, [*one_round.qubits, control], inplace=True, copy=False)
            end_stage(circuit, label.format(index + 1))
        if reuse:
            circuit.measure(control, circuit.cregs[-1][index])
            if index + 1 < controls:
                circuit.reset(control)


def _qubits_for_probe(circuit: QuantumCircuit, name: str, bits: int) -> QuantumRegister:
    register = find_register(circuit, name)
    if not isinstance(register, QuantumRegister) or len(register) != bits:
        raise InputError(f"the probe has {bits} bits, so the register {name} needs {bits} qubits")
    return register


def _check_options(bits: int, controls: int, method: str, reuse: bool, scale: float) -> str:
    """Return the method, with `cheapest` settled."""
    check_number("scale", scale, minimum=MIN_SCALE)
    if check_controls(controls) > MAX_CONTROL_QUBITS and not reuse:
        raise LimitError(
            f"controls is {controls:,}, past the limit of {MAX_CONTROL_QUBITS:,} qubits; "
            "reuse one control instead"
        )
    if check_choice("retrieval method", method, RETRIEVAL_METHODS) == "cheapest":
        method = "count" if rounds.counting_pays(bits, controls) else "chain"
    gates = {"paper": 6 * bits, "classical": 4 * bits, "chain": 2 * bits}
    storing.check_gates(controls * gates.get(method, 2 * bits.bit_length()))
    return method
