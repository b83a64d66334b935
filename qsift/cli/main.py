"""The `qsift` command. Commands import the library inside their function, to keep --help quick."""

import sys
from typing import Annotated

import typer

from qsift import __version__
from qsift.cli import (
    archsel,
    check,
    circuit,
    compare,
    evolve,
    interrupts,
    output,
    report,
    run,
    solve,
    tour,
)
from qsift.errors import InputError, MissingExtraError

BAD_INPUT = 2

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    tour.tour,
    circuit.circuit,
    check.check,
    solve.solve,
    compare.compare,
    evolve.evolve,
    archsel.archsel,
    run.run,
    report.report,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        output.say(f"qsift {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Probabilistic quantum memories and QUBO-selected evolution strategies, all simulated."""


def execute(arguments: list[str]) -> None:
    """Run one command. Exit codes: 0 done, 1 a check failed, 2 bad input, 130 Ctrl-C."""
    try:
        app(arguments, prog_name="qsift")
    except (InputError, MissingExtraError, OSError) as error:
        output.note(f"error: {error}")
        sys.exit(BAD_INPUT)
    except MemoryError:
        output.note("error: out of memory; try a smaller input or fewer --jobs")
        sys.exit(BAD_INPUT)


def main() -> None:
    """The entry point of the process."""
    pressed = interrupts.watch()
    try:
        execute(sys.argv[1:])
    except Exception:
        if not pressed.is_set():  # Ctrl-C during an import comes out as an ImportError.
            raise
        sys.exit(interrupts.INTERRUPTED)
