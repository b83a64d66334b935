"""The state after each stage of a circuit, as a table of kets split by register."""

import html
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from qiskit import QuantumCircuit

from qsift import seeds
from qsift.errors import LimitError
from qsift.simulate.sparse import SparseSimulator

MAX_KETS = 300_000
"""The most kets that are kept, over all stages."""
SHOWN_KETS = 32


@dataclass(frozen=True, repr=False)
class Stage:
    """The state when a stage ends, with the global phase that makes its first ket real."""

    label: str
    registers: tuple[str, ...]
    amplitudes: dict[tuple[str, ...], complex]
    """A ket has the bits of each register, in the order of `registers`."""

    def table(self) -> list[list[str]]:
        """The heading and the likeliest kets, in the order of the kets."""
        likeliest = sorted(self.amplitudes, key=lambda ket: -round(abs(self.amplitudes[ket]), 9))
        rows = [[*self.registers, "amplitude", "probability"]]
        for ket in sorted(likeliest[:SHOWN_KETS]):
            amplitude = self.amplitudes[ket]
            kets = [f"|{bits}>" for bits in ket]
            rows.append([*kets, _complex_text(amplitude), f"{abs(amplitude) ** 2:.4f}"])
        return rows

    @property
    def title(self) -> str:
        """The label, and a word on the kets that `table` leaves out."""
        kets = len(self.amplitudes)
        rest = f" (the likeliest {SHOWN_KETS} of {kets:,} kets)" if kets > SHOWN_KETS else ""
        return f"After {self.label}{rest}"

    def __repr__(self) -> str:
        rows = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n  ".join([self.title, *lines])

    def _repr_html_(self) -> str:
        heading, *rows = self.table()
        body = "".join([_html_row("th", heading), *(_html_row("td", row) for row in rows)])
        return f"<table><caption>{html.escape(self.title)}</caption>{body}</table>"


@dataclass(frozen=True, repr=False)
class Steps:
    """Stages in order. `steps[2]` and `steps["split 1"]` each give one."""

    stages: tuple[Stage, ...]

    def __getitem__(self, key: int | str) -> Stage:
        if isinstance(key, str):
            return {stage.label: stage for stage in self.stages}[key]
        return self.stages[key]

    def __iter__(self) -> Iterator[Stage]:
        return iter(self.stages)

    def __len__(self) -> int:
        return len(self.stages)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.stages))

    def _repr_html_(self) -> str:
        return "\n".join(stage._repr_html_() for stage in self.stages)


def step_through(
    circuit: QuantumCircuit, *, only: Collection[str] | None = None, seed: seeds.Seed = 0
) -> Steps:
    """Simulate the circuit, and keep the state after every stage or those labelled as in `only`.

    Gates after the last label form the stage `end`. Where the circuit measures, this follows one
    run, which `seed` picks. Print the result, or leave it last in a notebook's cell.
    """
    states = SparseSimulator().stages(
        circuit, only=[only] if isinstance(only, str) else only, seed=seed
    )
    columns = _columns(circuit)
    stages, kets = [], 0
    for label, state in states:
        if (kets := kets + len(state)) > MAX_KETS:
            raise LimitError(
                f"the stages up to {label!r} hold more than the limit of {MAX_KETS:,} kets; "
                "ask for fewer stages"
            )
        split = {
            tuple("".join([ket[qubit] for qubit in column]) for column in columns.values()): value
            for ket, value in state.items()
        }
        stages.append(Stage(label, tuple(columns), split))
    return Steps(tuple(stages))


def _columns(circuit: QuantumCircuit) -> dict[str, list[int]]:
    """The qubits of each register, and those that are in none."""
    columns = {
        register.name: [circuit.find_bit(qubit).index for qubit in register]
        for register in circuit.qregs
    }
    if loose := set(range(circuit.num_qubits)).difference(*columns.values()):
        columns["(no register)"] = sorted(loose)
    return columns


def _complex_text(value: complex) -> str:
    real, imaginary = round(value.real, 4) + 0.0, round(value.imag, 4)  # Adding 0.0 turns -0 to 0.
    if not imaginary:
        return f"{real:+.4f}"
    return f"{real:+.4f}{imaginary:+.4f}i" if real else f"{imaginary:+.4f}i"


def _html_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
