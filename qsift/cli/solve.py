"""`qsift solve`: a QUBO file, or the parents of a population table."""

import textwrap
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qsift.cli import options, output
from qsift.cli.circuit import write_circuit
from qsift.errors import InputError

if TYPE_CHECKING:
    from qsift.qubo import QuboFile, QuboResult, QuboSolver

_TEXT_WIDTH = 100


def solve(
    file: Annotated[
        Path,
        typer.Argument(help="An OR-Library, MDPLIB, dimod or matrix file, or a population table."),
    ],
    solver: Annotated[
        list[str] | None,
        typer.Option(
            help="tabu, anneal, exact, greedy, random, neal, qaoa or stock. May be repeated. "
            "[default: tabu]"
        ),
    ] = None,
    maximize: Annotated[
        bool, typer.Option("--maximize", help="Higher values, or higher fitness, are better.")
    ] = False,
    cardinality: Annotated[int | None, typer.Option(help="How many variables must be 1.")] = None,
    format: Annotated[str | None, typer.Option(help="orlib, mdplib, dimod or matrix.")] = None,
    instance: Annotated[int | None, typer.Option(help="Which of an OR-Library file's.")] = None,
    parents: Annotated[
        int | None, typer.Option(help="Read a population table, and select this many rows.")
    ] = None,
    fitness: Annotated[
        str | None, typer.Option(help="The population's fitness column. [default: fitness]")
    ] = None,
    label: Annotated[str | None, typer.Option(help="The column that names the rows.")] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(help="A column that is no coordinate. May be repeated.")
    ] = None,
    similarity: Annotated[
        str | None, typer.Option(help="crowding, correlation or distance. [default: crowding]")
    ] = None,
    weight: Annotated[
        float | None, typer.Option(help="Of diversity; 0 takes the fittest. [default: 0.2]")
    ] = None,
    reads: Annotated[int | None, typer.Option(help="Runs of tabu, anneal, neal or random.")] = None,
    moves: Annotated[int | None, typer.Option(help="The budget of each run of tabu.")] = None,
    sweeps: Annotated[int | None, typer.Option(help="The budget of each run of anneal.")] = None,
    depth: Annotated[int | None, typer.Option(help="QAOA's layers.")] = None,
    mixer: Annotated[str | None, typer.Option(help="QAOA's mixer: x, ring or complete.")] = None,
    sampler: Annotated[str | None, typer.Option(help="QAOA's shots: aer or engine.")] = None,
    shots: Annotated[int | None, typer.Option(help="QAOA's shots for each circuit.")] = None,
    circuit: Annotated[
        Path | None, typer.Option(help="Write QAOA's circuit: .qasm, .qasm3, .txt, .svg or .png.")
    ] = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Solve a QUBO file, or select good and distinct parents from a population table."""
    layout = _given(delimiter=delimiter, decimal=decimal, sheet=sheet)
    for_file = _given(cardinality=cardinality, format=format, instance=instance)
    for_table = _given(fitness=fitness, label=label, ignore=ignore, header=header)
    for_selection = _given(similarity=similarity, weight=weight)
    if parents is None:
        _refuse(for_table | for_selection, "is for a population table; add --parents")
        source, facts = _read_problem(file, maximize, **for_file, **layout)
    else:
        _refuse(for_file, "is for a QUBO file; leave it out, or --parents")
        source, facts = _read_population(file, parents, maximize, for_table | layout, for_selection)
    settings = _given(reads=reads, moves=moves, sweeps=sweeps)
    settings |= _given(depth=depth, mixer=mixer, sampler=sampler, shots=shots)
    solvers = _make_solvers(solver or ["tabu"], settings, source.problem.size)
    if circuit is not None:
        _write_qaoa_circuit(solvers, source, circuit, seed)
    results: list[dict[str, Any]] = []
    with output.progress("Solving") as progress:
        for name, chosen in solvers.items():
            progress(len(results), len(solvers))
            results.append(_summary(name, chosen.solve(source.problem, seed=seed), source))
    document = _description(file, source) | facts | {"seed": seed, "results": results}
    if json:
        output.document(document)
    else:
        _show(document)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _refuse(given: dict[str, Any], reason: str) -> None:
    if given:
        raise InputError(f"--{next(iter(given))} {reason}")


def _read_problem(
    file: Path, maximize: bool, cardinality: int | None = None, **reading: Any
) -> tuple["QuboFile", dict[str, Any]]:
    from qsift.qubo import read_qubo

    try:
        source = read_qubo(file, **reading)
    except InputError as error:
        if "matrix" not in str(error).replace(str(file), ""):
            raise
        hint = "For a population table add --parents; for another kind of file, --format"
        raise type(error)(f"{error}. {hint}") from error
    if cardinality is not None:
        source = source.choosing(cardinality)
    return source.maximized() if maximize else source, {}


def _read_population(
    file: Path, parents: int, maximize: bool, reading: dict[str, Any], selection: dict[str, Any]
) -> tuple["QuboFile", dict[str, Any]]:
    import numpy as np

    from qsift import qubo

    population = qubo.read_population(file, **reading)
    fitness = -population.fitness if maximize else population.fitness
    problem = qubo.selection_qubo(population.points, fitness, parents, **selection)
    fittest = np.sort(problem.linear.argsort(kind="stable")[:parents])
    facts = {
        "coordinates": population.coordinates,
        "fittest": [population.labels[row] for row in fittest],
        "without_fitness": int((~np.isfinite(fitness)).sum()),
    }
    return qubo.QuboFile(problem, population.labels, "population"), facts


def _make_solvers(names: list[str], settings: dict[str, Any], size: int) -> dict[str, "QuboSolver"]:
    """Each solver gets the settings that it knows, and each setting must reach some solver."""
    from qsift.qubo.registry import make_solver, solver_options

    solvers, unused = {}, dict(settings)
    for name in names:
        known = {key: value for key, value in settings.items() if key in solver_options(name)}
        unused = {key: value for key, value in unused.items() if key not in known}
        if name in ("tabu", "anneal"):
            # One read suits a strategy's inner loop. A single problem can afford many.
            known.setdefault("reads", max(2, min(64, 32_000 // max(1, size))))
        solvers[name] = make_solver(name, **known)
    _refuse(unused, f"is no option of {' or '.join(solvers)}; see --solver")
    return solvers


def _write_qaoa_circuit(
    solvers: dict[str, "QuboSolver"], source: "QuboFile", path: Path, seed: int
) -> None:
    from qsift.qubo import QaoaSolver

    qaoa = solvers.get("qaoa")
    if not isinstance(qaoa, QaoaSolver):
        raise InputError("--circuit needs --solver qaoa")
    write_circuit(qaoa.circuit(source.problem, seed=seed), path)


def _description(file: Path, source: "QuboFile") -> dict[str, Any]:
    return {
        "file": file,
        "format": source.format,
        "variables": source.problem.size,
        "cardinality": source.problem.cardinality,
        "maximize": source.maximize,
        "spin": source.spin,
    }


def _summary(name: str, result: "QuboResult", source: "QuboFile") -> dict[str, Any]:
    import numpy as np

    return {
        "solver": name,
        "value": source.value(result.energy),
        "energy": result.energy,
        "best": result.best,
        "selected": source.selected(result.best),
        "samples": len(result.samples),
        "at_best": int(np.isclose(result.energies, result.energy, rtol=1e-12, atol=0).sum()),
        "repaired": result.repaired,
        "info": result.info,
    }


def _show(document: dict[str, Any]) -> None:
    results = document["results"]
    _paragraph(_heading(document))
    output.say()
    output.table(
        ["solver", "value", "samples", "at this value", "repaired"],
        [
            [row["solver"], f"{row['value']:.12g}", row["samples"], row["at_best"], row["repaired"]]
            for row in results
        ],
        numeric=[False, True, True, True, True],
    )
    output.say()
    for row in results:
        if row["info"].get("decomposed"):
            _paragraph(f"{row['solver']} solved sub-problems: the whole has too many qubits.")
    best = min(results, key=lambda row: row["energy"])
    meaning = "Spins at +1" if document["spin"] else "Selected"
    _paragraph(f"{meaning} ({best['solver']}): {_listed(best['selected'])}")
    if "fittest" in document:
        fittest = set(document["fittest"])
        others = [name for name in best["selected"] if name not in fittest]
        _paragraph(f"Of these, not among the {document['cardinality']} fittest: {_listed(others)}")


def _heading(document: dict[str, Any]) -> str:
    file, size, ones = document["file"], document["variables"], document["cardinality"]
    if "coordinates" in document:
        failed = document["without_fitness"]
        return (
            f"{file}: selecting {ones} of {size} rows; a lower value is better. "
            f"Coordinates: {_listed(document['coordinates'])}."
            + (f" Rows without a finite fitness, ranked last: {failed}." if failed else "")
        )
    aim = "maximising" if document["maximize"] else "minimising"
    constraint = "" if ones is None else f", exactly {ones} selected"
    return f"{file} ({document['format']}): {aim} over {size} variables{constraint}."


def _listed(labels: list[Hashable]) -> str:
    return ", ".join(map(str, labels)) or "none"


def _paragraph(text: str) -> None:
    output.say(
        textwrap.fill(
            text,
            _TEXT_WIDTH,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
    )
