"""`qsift circuit`: draw, count, step through and export a memory's circuit."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qsift.cli import memory_options, options, output
from qsift.errors import InputError, check_choice

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

    from qsift.circuits.counting import Resources
    from qsift.circuits.stepping import Steps

_QASM_VERSIONS = {".qasm": 2, ".qasm2": 2, ".qasm3": 3}
_DRAWN_UNASKED = 6_000  # Gates times qubits: a few screens.
_COMPILED_UNASKED = 20_000  # Gates: a few seconds.


def circuit(
    patterns: memory_options.Patterns,
    probe: Annotated[
        str | None, typer.Option(help=f"{memory_options.PROBE_HELP} Without it, storage alone.")
    ] = None,
    controls: memory_options.Controls = 1,
    storage: Annotated[str, typer.Option(help=memory_options.STORAGE_HELP)] = "paper",
    retrieval: Annotated[str, typer.Option(help=memory_options.RETRIEVAL_HELP)] = "paper",
    reuse_control: memory_options.ReuseControl = False,
    scale: memory_options.Scale = 1.0,
    draw: Annotated[
        bool | None, typer.Option("--draw/--no-draw", help="By default, drawn if it is small.")
    ] = None,
    steps: Annotated[
        bool, typer.Option("--steps", help="Show the state after each stage.")
    ] = False,
    stage: Annotated[
        list[str] | None, typer.Option(help="Show the state after this stage. May be repeated.")
    ] = None,
    basis: Annotated[
        str | None, typer.Option(help="The gates to compile to and count.  [default: cx,u]")
    ] = None,
    coupling: Annotated[
        str | None, typer.Option(help="The device: line, ring, grid, heavy-hex or 0-1,1-2,...")
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(help="Write a .txt, .svg, .png, .pdf, .qasm or .qasm3 file. May be repeated."),
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Draw, count, step through and export the circuit of a quantum memory."""
    from qsift import circuits

    memory = memory_options.read_memory(patterns)
    for path in out or []:
        _check_ending(path)
    if probe is not None:
        built = circuits.pqm_circuit(
            memory,
            probe,
            controls,
            storage=storage,
            retrieval=retrieval,
            reuse_control=reuse_control,
            scale=scale,
        )
    elif (controls, retrieval, reuse_control, scale) == (1, "paper", False, 1.0):
        built = circuits.storage(memory, method=storage)
    else:
        raise InputError("--controls, --retrieval, --reuse-control and --scale need a --probe")
    costs = count_circuit(built, basis, coupling)
    states = circuits.step_through(built, only=stage, seed=seed) if steps or stage else None
    drawing = _drawing(built, draw) if draw or not as_json else None
    for path in out or []:
        write_circuit(built, path)
    if as_json:
        output.document(_document(built, costs, states, drawing) | {"files": out or []})
        return
    for part in filter(None, (drawing, states)):
        output.say(f"{part}\n")
    output.say("Registers: " + ", ".join(f"{each.name} ({len(each)})" for each in built.qregs))
    show_resources(costs)
    for path in out or []:
        output.say(f"Wrote {path}")


def count_circuit(
    built: "QuantumCircuit", basis: str | None = None, coupling: str | None = None
) -> dict[str, "Resources"]:
    """The circuit's size as `written`, and `compiled` if that is quick or was asked for."""
    from qsift.circuits.counting import compiled_resources, resources

    costs = {"written": resources(built)}
    if basis or coupling or len(built.data) <= _COMPILED_UNASKED:
        gates = (basis or "cx,u").lower().replace(",", " ").split()
        costs["compiled"] = compiled_resources(built, basis=gates, coupling=_device(coupling))
    return costs


def show_resources(costs: dict[str, "Resources"]) -> None:
    """Print what `count_circuit` gives."""
    rows = []
    for name, cost in costs.items():
        gates = ", ".join(f"{count:,} {gate}" for gate, count in cost.gates.items())
        rows.append([name, cost.qubits, cost.depth, cost.cx, gates])
    output.table(["circuit", "qubits", "depth", "CX", "gates"], rows)
    if "compiled" not in costs:
        output.say("A circuit this large is compiled only on request: add --basis cx,u.")


def write_circuit(built: "QuantumCircuit", path: Path) -> None:
    """Write OpenQASM or a drawing, as the file's ending says."""
    from qsift import circuits

    ending = _check_ending(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if ending in _QASM_VERSIONS:
        path.write_text(circuits.to_qasm(built, version=_QASM_VERSIONS[ending]), encoding="utf-8")
    else:
        circuits.draw(built, path)


def _check_ending(path: Path) -> str:
    from qsift.circuits.drawing import FORMATS

    return check_choice("file ending", path.suffix.lower(), [*FORMATS, *_QASM_VERSIONS])


def _device(coupling: str | None) -> str | list[list[int]] | None:
    if not coupling or not coupling[0].isdecimal():
        return coupling
    try:
        return [[int(qubit) for qubit in pair.split("-")] for pair in coupling.split(",")]
    except ValueError:
        raise InputError(f"--coupling takes pairs like 0-1,1-2, not {coupling!r}") from None


def _drawing(built: "QuantumCircuit", wanted: bool | None) -> str | None:
    from qsift.circuits.drawing import draw_text, drawn_size

    if wanted is None and drawn_size(built) > _DRAWN_UNASKED:
        return "The circuit is large, so it is drawn only with --draw or --out."
    width = max(shutil.get_terminal_size((100, 24)).columns, 60)
    return None if wanted is False else draw_text(built, width=width)


def _document(
    built: "QuantumCircuit",
    costs: dict[str, "Resources"],
    states: "Steps | None",
    drawing: str | None,
) -> dict[str, object]:
    stages = [
        {
            "label": stage.label,
            "kets": [
                {
                    "bits": dict(zip(stage.registers, ket, strict=True)),
                    "amplitude": [z.real, z.imag],
                }
                for ket, z in stage.amplitudes.items()
            ],
        }
        for stage in states or ()
    ]
    return {
        "registers": {register.name: len(register) for register in built.qregs},
        **{name: asdict(cost) | {"cx": cost.cx} for name, cost in costs.items()},
        "stages": stages,
        "drawing": drawing,
    }
