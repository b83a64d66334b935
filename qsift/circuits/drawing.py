"""Pictures of a circuit with its stages labelled, through Qiskit's drawers."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from qiskit import QuantumCircuit

from qsift.errors import LimitError, check_choice, check_count
from qsift.simulate.lowering import check_circuit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".txt", ".svg", ".png", ".pdf")
MAX_TEXT_SIZE = 200_000
MAX_PICTURE_SIZE = 20_000
"""Sizes are gates times qubits, which is what the time and the area grow with."""


def draw(circuit: QuantumCircuit, path: str | Path) -> None:
    """Write a drawing as text, SVG, PNG or PDF, as the file's ending says."""
    path = Path(path)
    if check_choice("drawing format", path.suffix.lower(), FORMATS) == ".txt":
        path.write_text(draw_text(circuit) + "\n", encoding="utf-8")
    else:
        draw_figure(circuit).savefig(path, dpi=110, bbox_inches="tight")


def draw_text(circuit: QuantumCircuit, *, width: int = 100) -> str:
    """A drawing in characters, folded into lines of `width`."""
    _check_size(circuit, MAX_TEXT_SIZE)
    fold = check_count("width", width, minimum=20)
    return str(circuit.draw("text", fold=fold, reverse_bits=False).single_string())


def draw_figure(circuit: QuantumCircuit, *, columns: int = 30) -> "Figure":
    """A matplotlib figure, folded into rows of `columns` gates."""
    from matplotlib import pyplot

    _check_size(circuit, MAX_PICTURE_SIZE)
    fold = check_count("columns", columns, minimum=5)
    figure = circuit.draw("mpl", fold=fold, reverse_bits=False)
    pyplot.close(figure)  # Qiskit draws through pyplot, which would keep every figure alive.
    return cast("Figure", figure)


def drawn_size(circuit: QuantumCircuit) -> int:
    """Gates times qubits."""
    check_circuit(circuit)
    return int(len(circuit.data) * circuit.num_qubits)


def _check_size(circuit: QuantumCircuit, limit: int) -> None:
    if drawn_size(circuit) > limit:
        raise LimitError(
            f"{len(circuit.data):,} gates on {circuit.num_qubits:,} qubits are too many to draw: "
            f"the limit is {limit:,} gates times qubits. Count or export the circuit instead"
        )
