"""`qsift compare`: QAOA against classical solvers, with controls."""

import itertools
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qsift.cli import options, output
from qsift.errors import InputError, check_choice

if TYPE_CHECKING:
    from qsift.qubo import Comparison, Qubo, QuboSolver

_READS_PER_RUN = ("anneal", "tabu", "neal", "random")
_TEXT_WIDTH = 100


def compare(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Your own QUBO files. Without any, a strategy is run to make some."),
    ] = None,
    sizes: Annotated[
        str | None, typer.Option(help="Population sizes; half are selected. [default: 8,12,16]")
    ] = None,
    instances: Annotated[int, typer.Option(help="How many instances of each size.")] = 12,
    cardinality: Annotated[
        int | None, typer.Option(help="How many variables of each file must be 1.")
    ] = None,
    solver: Annotated[
        list[str] | None,
        typer.Option(
            help="qaoa, anneal, tabu, exact, greedy, neal or stock. May be repeated. "
            "[default: qaoa and anneal]"
        ),
    ] = None,
    depth: Annotated[str, typer.Option(help="QAOA's layers, such as 3 or 1,3,6.")] = "3",
    mixer: Annotated[str, typer.Option(help="x, ring, complete, or several: x,ring.")] = "auto",
    angles: Annotated[str, typer.Option(help="optimize, fixed or spsa.")] = "auto",
    sampler: Annotated[str, typer.Option(help="aer runs the gates; engine is faster.")] = "aer",
    shots: Annotated[int | None, typer.Option(help="For each circuit. [default: 1024]")] = None,
    noise: Annotated[float, typer.Option(help="The error rate of each CX gate on Aer.")] = 0.0,
    max_qubits: Annotated[int, typer.Option(help="Larger problems go by sub-problems.")] = 20,
    out: Annotated[
        Path | None, typer.Option(help="Write a page: FILE.html, or report.html in a folder.")
    ] = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Compare QAOA with annealing on the same instances, beside three controls."""
    from qsift import qubo, simulate

    qaoa = {"angles": angles, "sampler": sampler, "shots": shots, "max_qubits": max_qubits}
    shared: dict[str, Any] = qaoa | {"noise": simulate.Noise(two_qubit=noise) if noise else None}
    solvers = _solvers(solver or ["qaoa", "anneal"], _qaoa_variants(depth, mixer, shared))
    page = out and _prepare_page(out)
    if files:
        problems = _read(files, sizes, cardinality)
    else:
        problems = _generate(sizes or "8,12,16", instances, cardinality, seed)
    with output.progress("Comparing") as progress:
        comparison = qubo.compare(problems, solvers, seed=seed, progress=progress)
    if page:
        _write(comparison, page, seed)
    if json:
        output.document(_document(comparison) | {"seed": seed, "page": page})
    else:
        _show(comparison, page)


def _qaoa_variants(depths: str, mixers: str, shared: dict[str, Any]) -> dict[str, "QuboSolver"]:
    """One solver for each mixer and depth, named by whatever varies."""
    from qsift.qubo import QaoaSolver

    layers = options.whole_numbers(depths, "--depth")
    kinds = [name.strip().lower() for name in mixers.split(",")]
    variants: dict[str, QuboSolver] = {}
    for mixer, depth in itertools.product(kinds, layers):
        name = "qaoa" + f" {mixer}" * (len(kinds) > 1) + f" p={depth}" * (len(layers) > 1)
        variants[name] = QaoaSolver(mixer=mixer, depth=depth, **shared)
    return variants


def _solvers(names: list[str], qaoa: dict[str, "QuboSolver"]) -> dict[str, "QuboSolver"]:
    from qsift.qubo import SOLVER_NAMES, make_solver
    from qsift.qubo.comparison.trial import CLASSICAL_READS

    solvers: dict[str, QuboSolver] = {}
    for name in names:
        if check_choice("solver", name, SOLVER_NAMES) == "qaoa":
            solvers |= qaoa
        elif name in _READS_PER_RUN:
            solvers[name] = make_solver(name, reads=CLASSICAL_READS)
        else:
            solvers[name] = make_solver(name)
    return solvers


def _read(files: list[Path], sizes: str | None, cardinality: int | None) -> dict[str, "Qubo"]:
    from qsift.qubo import read_qubo

    if sizes is not None:
        raise InputError("--sizes is for generated instances; leave it out when you give files")
    contents = {str(path): read_qubo(path) for path in files}
    if cardinality is not None:
        contents = {name: file.choosing(cardinality) for name, file in contents.items()}
    return {name: file.problem for name, file in contents.items()}


def _generate(sizes: str, count: int, cardinality: int | None, seed: int) -> dict[str, "Qubo"]:
    from qsift.studies.instances import live_instances

    if cardinality is not None:
        raise InputError("--cardinality is for files; generated instances select half")
    return live_instances(options.whole_numbers(sizes, "--sizes"), count, seed=seed)


def _prepare_page(out: Path) -> Path:
    """Make the folder now, so that a bad path does not cost a whole comparison."""
    page = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    page.parent.mkdir(parents=True, exist_ok=True)
    return page


def _write(comparison: "Comparison", page: Path, seed: int) -> None:
    from qsift import __version__
    from qsift.studies.comparison import comparison_blocks
    from qsift.studies.page import Section, write_page

    count = comparison.trials["instance"].nunique()
    introduction = (
        f"Every solver had the same instances, {count} in all. "
        f"Made by qsift {__version__} with seed {seed}."
    )
    results = Section("Results", comparison_blocks(comparison))
    write_page(page, "QUBO solvers compared", introduction, [results])


def _document(comparison: "Comparison") -> dict[str, object]:
    from qsift.stats import Interval

    summary = [
        {
            name: value._asdict() if isinstance(value, Interval) else value
            for name, value in row.items()
        }
        for row in comparison.summary.to_dict("records")
    ]
    return {
        "summary": summary,
        "fittest_share": comparison.fittest_share,
        "notes": comparison.notes,
        "trials": comparison.trials.to_dict("records"),
    }


def _show(comparison: "Comparison", page: Path | None) -> None:
    from qsift.studies.comparison import comparison_tables

    for table in comparison_tables(comparison.summary):
        output.say(textwrap.fill(table.caption, _TEXT_WIDTH))
        output.table(table.header, table.rows, numeric=table.numeric)
        output.say()
    for note in comparison.notes:
        output.say(textwrap.fill(note, _TEXT_WIDTH, subsequent_indent="  "))
    if page:
        output.say(f"Wrote {page}")
