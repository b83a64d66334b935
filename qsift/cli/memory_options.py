"""What `qsift circuit` and `qsift check` both take: a memory, a probe and a form of circuit."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from qsift.errors import InputError

if TYPE_CHECKING:
    from qsift.pqm.memory import Memory

Patterns = Annotated[
    list[str],
    typer.Argument(
        help="The patterns to store, such as 011 101 110, or files with one on each line.",
    ),
]
PROBE_HELP = "The pattern to look for."
Controls = Annotated[int, typer.Option(help="The number d of control qubits.")]
STORAGE_HELP = "paper, or compact: no extra qubits and far fewer CX."
RETRIEVAL_HELP = "paper, classical (no probe qubits), or with few CX: chain, count or cheapest."
ReuseControl = Annotated[
    bool, typer.Option("--reuse-control", help="Measure and reset one control qubit d times.")
]
Scale = Annotated[float, typer.Option(help="The t of the parametric memory.")]


def read_memory(arguments: list[str]) -> "Memory":
    """The memory of these patterns, and of those in the files among them."""
    from qsift.pqm.memory import Memory
    from qsift.tables.patterns import read_patterns

    patterns: list[str] = []
    for argument in arguments:
        parts = argument.replace(",", " ").split()
        if "".join(parts).isdecimal():
            patterns += parts
        elif os.path.isfile(argument):  # noqa: PTH113 (Path's raises on a very long name)
            patterns += read_patterns(argument)
        else:
            raise InputError(f"{argument!r} is neither a pattern of 0 and 1 nor a file")
    return Memory(patterns)
