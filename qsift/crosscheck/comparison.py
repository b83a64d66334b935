"""Run the circuit, or take its counts, and compare with Eq. 8."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from qiskit import QuantumCircuit
from qiskit.primitives import BaseSamplerV2
from qiskit.transpiler import PassManager

from qsift import pqm, seeds
from qsift.arrays import Floats
from qsift.circuits.retrieval import pqm_circuit
from qsift.circuits.storing import check_memory
from qsift.crosscheck.from_gates import by_ones, circuit_distribution, extended_distribution
from qsift.crosscheck.result import SIGNIFICANCE, CrossCheck, fit_p_value
from qsift.errors import InputError, check_count, check_number
from qsift.pqm.memory import Memory, Pattern, as_bits
from qsift.simulate.choice import SIMULATORS, simulator_named
from qsift.simulate.noise import Noise
from qsift.simulate.registers import find_register
from qsift.simulate.samplers import sample
from qsift.simulate.simulator import MAX_SHOTS, Simulator

WHOLE_CONTROLS = 8
"""With more controls than this, exact checks extend one control and shots reuse one."""
WHOLE_KETS = 2**16
"""Exact checks also extend one control where the whole state would have more kets than this."""
QUICK_QUBITS = 18
"""Up to this width, the dense simulators run without being asked for by name."""
MAX_COUNT = 2**53


def crosscheck(
    memory: Memory,
    probe: Pattern,
    controls: int,
    *,
    simulators: Sequence[str] | None = None,
    shots: int | None = None,
    seed: seeds.Seed = None,
    noise: Noise | None = None,
    sampler: BaseSamplerV2 | None = None,
    pass_manager: PassManager | None = None,
    circuit: QuantumCircuit | None = None,
    storage: str = "paper",
    retrieval: str = "paper",
    reuse_control: bool | None = None,
    scale: float = 1.0,
    extend: bool | None = None,
    significance: float = SIGNIFICANCE,
) -> CrossCheck:
    """Compare Eq. 8 with the memory's circuit: exactly, or with a test on `shots` shots.

    `simulators` are from `aer`, `cirq` and `sparse`; by default, those that are quick for the
    circuit. With a `sampler` (and `pass_manager`, as in `simulate.sample`) the default is none.
    `circuit` is your own, with a register `control`; otherwise `storage`, `retrieval` and
    `reuse_control` choose one as in `pqm_circuit`. `extend` simulates one control and gets the rest
    by independence. Past eight controls, an exact check extends and shots reuse one by default.
    """
    check_memory(memory)
    expected = pqm.distribution(memory, probe, controls, scale=scale)
    _check_sampling(shots, sampler, pass_manager, significance)
    if circuit is not None and (reuse_control or (storage, retrieval) != ("paper", "paper")):
        raise InputError("storage, retrieval and reuse_control do not apply to your own circuit")
    exact = shots is None
    can_extend = exact and not (noise or reuse_control) and circuit is None
    extend = _extends(extend, memory, controls, possible=can_extend)
    if reuse_control is None:
        reuse_control = not exact and controls > WHOLE_CONTROLS
    build = partial(
        pqm_circuit,
        probe=probe,
        controls=1 if extend else controls,
        storage=storage,
        retrieval=retrieval,
        reuse_control=reuse_control,
        scale=scale,
    )
    # One pattern gives the width, so that a refusal need not wait for the whole circuit.
    sized = build(Memory(memory.patterns[:1])) if circuit is None else _own(circuit, controls)
    chosen = _choose(simulators, sized, noise, exact=exact, sampler=sampler is not None)
    circuit = build(memory) if circuit is None else circuit
    if shots is None:
        run = partial(extended_distribution, controls=controls) if extend else circuit_distribution
        check = CrossCheck(expected, {each.name: run(circuit, simulator=each) for each in chosen})
    else:
        counts = _shots(circuit, chosen, shots, seed)
        if sampler is not None:
            taken = sample(sampler, circuit, "control", shots=shots, pass_manager=pass_manager)
            counts["sampler"] = by_ones(taken)
        check = _judge(expected, counts, significance)
    by_default = simulators is None and sampler is None
    skipped = tuple(name for name in SIMULATORS if by_default and name not in check.distributions)
    return replace(check, extended=extend, qubits=circuit.num_qubits, skipped=skipped)


def check_counts(
    memory: Memory,
    probe: Pattern,
    controls: int,
    counts: Mapping[str, int],
    *,
    scale: float = 1.0,
    significance: float = SIGNIFICANCE,
) -> CrossCheck:
    """Test counts of the control register, such as {"00": 12, "01": 30}, against Eq. 8.

    Only the number of ones in an outcome matters, so either bit order will do.
    """
    check_memory(memory)
    expected = pqm.distribution(memory, probe, controls, scale=scale)
    _check_significance(significance)
    if not isinstance(counts, Mapping):
        raise InputError('counts must map outcomes to numbers of shots, such as {"01": 30}')
    for outcome, count in counts.items():
        if not isinstance(outcome, str) or len(outcome) != controls:
            raise InputError(
                f"the outcome {outcome!r} is not a string of {controls} bits, one for each control"
            )
        as_bits(outcome, f"the outcome {outcome!r}")
        check_count(f"the count of {outcome}", count, minimum=0, limit=MAX_COUNT)
    if not any(counts.values()):
        raise InputError("the counts hold no shots")
    return _judge(expected, {"counts": by_ones(counts)}, significance)


def _judge(expected: Floats, counts: Mapping[str, Floats], significance: float) -> CrossCheck:
    return CrossCheck(
        expected,
        {name: found / found.sum() for name, found in counts.items()},
        shots=int(min(found.sum() for found in counts.values())),
        p_values={name: fit_p_value(found, expected) for name, found in counts.items()},
        significance=significance,
    )


def _shots(
    circuit: QuantumCircuit, simulators: list[Simulator], shots: int, seed: seeds.Seed
) -> dict[str, Floats]:
    streams = dict(zip(SIMULATORS, seeds.children(seed, len(SIMULATORS)), strict=True))
    return {
        each.name: by_ones(each.counts(circuit, "control", shots=shots, seed=streams[each.name]))
        for each in simulators
    }


def _choose(
    names: Sequence[str] | None,
    circuit: QuantumCircuit,
    noise: Noise | None,
    *,
    exact: bool,
    sampler: bool,
) -> list[Simulator]:
    """The simulators to run, once each is known to have room for the circuit."""
    resets = circuit.count_ops().get("reset", 0)
    qubits = circuit.num_qubits + (resets if exact else 0)
    if sampler and not names:
        if noise:
            raise InputError("noise acts on the simulators alone; give the sampler its own model")
        return []
    if names is None:
        narrow = qubits <= QUICK_QUBITS
        if noise:
            names = ["aer" if exact or narrow else "sparse"]
        else:  # Shots with resets run the circuit again for each, which is slow on a dense state.
            names = list(SIMULATORS) if narrow and (exact or not resets) else ["sparse"]
    if not names:
        raise InputError(f"simulators must name at least one of {', '.join(SIMULATORS)}")
    unique = [names] if isinstance(names, str) else dict.fromkeys(names)
    chosen = [simulator_named(name, noise=noise) for name in unique]
    for simulator in chosen:
        simulator.check_width(qubits, exact=exact)
    return chosen


def _extends(asked: bool | None, memory: Memory, controls: int, *, possible: bool) -> bool:
    if asked and not possible:
        raise InputError("extend does not go with shots, noise, reuse_control or your own circuit")
    if asked is None:
        asked = possible and (controls > WHOLE_CONTROLS or len(memory) << controls > WHOLE_KETS)
    return asked and controls > 1


def _own(circuit: QuantumCircuit, controls: int) -> QuantumCircuit:
    if (size := len(find_register(circuit, "control"))) != controls:
        raise InputError(f"controls is {controls}, but the circuit's control register has {size}")
    return circuit


def _check_sampling(
    shots: int | None, sampler: object, pass_manager: object, significance: float
) -> None:
    _check_significance(significance)
    if shots is not None:
        check_count("shots", shots, limit=MAX_SHOTS)
    elif sampler is not None:
        raise InputError("a sampler needs a number of shots, such as shots=1000")
    if pass_manager is not None and sampler is None:
        raise InputError("pass_manager compiles for a sampler, and there is none")


def _check_significance(significance: float) -> None:
    if check_number("significance", significance, above=0) >= 1:
        raise InputError(f"significance must be less than 1, not {significance:g}")
