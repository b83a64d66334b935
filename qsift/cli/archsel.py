"""`qsift archsel`: from a table to a chosen architecture and a fitted model."""

import contextlib
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from qsift.cli import _archsel_data, _archsel_output, options, output
from qsift.errors import InputError

# The options that only one of the two ways to train reads.
_CLASSICAL_ONLY = "groups hidden n_init protocol training rule method shots scale jobs plot save"
_CIRCUIT_ONLY = "architectures epochs weight_bits export"


def archsel(
    context: typer.Context,
    data: Annotated[
        str, typer.Argument(help="A CSV, TSV, Excel or PROBEN1 .dt file, or a PROBEN1 name.")
    ],
    target: Annotated[str | None, typer.Option(help="The column of class labels.")] = None,
    hidden: Annotated[
        str, typer.Option(help="The candidates, such as 1..20 or 5,10,10x5 (two layers).")
    ] = "1..20",
    cv: Annotated[
        int | None, typer.Option(help="The number of folds.  [default: 10; 2 with --circuit]")
    ] = None,
    n_init: Annotated[int, typer.Option(help="Networks for each candidate and fold.")] = 100,
    groups: Annotated[
        str | None, typer.Option(help="Rows with the same value in this column share a fold.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(help="Leave this column out. May be repeated.")
    ] = None,
    number: Annotated[
        list[str] | None, typer.Option(help="Use this column as numbers. May be repeated.")
    ] = None,
    text: options.Text = None,
    protocol: Annotated[
        str, typer.Option(help="Folds and training: default or paper.")
    ] = "default",
    training: Annotated[
        list[str] | None,
        typer.Option(help="An MLPClassifier setting, such as max_iter=500. May be repeated."),
    ] = None,
    rule: Annotated[str, typer.Option(help="one-se, lowest or one-shot.")] = "one-se",
    method: Annotated[
        str, typer.Option(help="How the memory is read: formula, shots or circuit.")
    ] = "formula",
    shots: Annotated[int, typer.Option(help="Shots a fold, with --method shots.")] = 1000,
    controls: Annotated[int, typer.Option(help="Control qubits: the largest E(X).")] = 100,
    scale: Annotated[float, typer.Option(help="The t of the parametric memory.")] = 1.0,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the paper's Fig. 3 and 4 to a .png, .svg or .pdf.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(help="Pickle the fitted scikit-learn pipeline to this file.")
    ] = None,
    circuit: Annotated[
        bool, typer.Option("--circuit", help="Train in superposition, in gates: tiny 0/1 tables.")
    ] = False,
    architectures: Annotated[
        str, typer.Option(help="With --circuit: perceptron, product, hidden1, hidden2, ...")
    ] = "perceptron,product",
    epochs: Annotated[int, typer.Option(help="With --circuit: passes over the rows.")] = 10,
    weight_bits: Annotated[int, typer.Option(help="With --circuit: H qubits a weight.")] = 2,
    export: Annotated[
        Path | None, typer.Option(help="With --circuit: write the chosen circuit to a .qasm file.")
    ] = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    sheet: options.Sheet = None,
    jobs: Annotated[int | None, typer.Option(help="Threads.  [default: all cores]")] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Choose a network architecture for a table, scored by the quantum memory."""
    from qsift import archsel as library

    _refuse_unread_options(context, circuit)
    candidates, changes = _read_hidden(hidden), _read_training(training or [])
    _archsel_output.check_files(data, plot=plot, save=save, export=export)
    kinds = {"category": text or [], "number": number or [], "ignore": ignore or []}
    reading = {"delimiter": delimiter, "decimal": decimal, "header": header, "sheet": sheet}
    given = _archsel_data.load(data, target, groups, kinds, reading)
    if not as_json:
        _archsel_output.show_data(given)
    if circuit:
        with output.progress("Simulating") as progress:
            simulated = library.select_in_superposition(
                given.X[[column.name for column in given.columns if column.inputs]],
                given.y,
                architectures.replace(",", " ").split(),
                cv=2 if cv is None else cv,
                epochs=epochs,
                weight_bits=weight_bits,
                controls=controls,
                progress=progress,
            )
        _archsel_output.finish_circuit(simulated, given, export, as_json=as_json)
        return
    with output.progress("Training") as progress:
        choice = library.select_architecture(
            given.X,
            given.y,
            hidden=candidates,
            cv=10 if cv is None else cv,
            n_init=n_init,
            groups=given.groups,
            columns=given.kinds,
            protocol=protocol,
            training=changes,
            rule=rule,
            method=method,
            controls=controls,
            scale=scale,
            shots=shots,
            seed=seed,
            n_jobs=jobs,
            progress=progress,
        )
    _archsel_output.finish(choice, given, plot=plot, save=save, seed=seed, as_json=as_json)


def _refuse_unread_options(context: typer.Context, circuit: bool) -> None:
    for name in (_CLASSICAL_ONLY if circuit else _CIRCUIT_ONLY).split():
        source = context.get_parameter_source(name)
        if source is not None and source.name != "DEFAULT":
            relation = "does not apply to" if circuit else "needs"
            raise InputError(f"--{name.replace('_', '-')} {relation} --circuit")


def _read_hidden(text: str) -> list[Any]:
    """Read "1..20" or "5,10,10x5". A range in a layer gives one candidate for each size."""
    from itertools import islice, product

    from qsift.archsel.selection import MAX_ARCHITECTURES

    candidates: dict[Any, None] = {}
    for part in text.lower().split(","):
        layers = [options.whole_numbers(layer, "--hidden") for layer in part.split("x")]
        shapes = islice(product(*layers), MAX_ARCHITECTURES + 1)
        candidates |= dict.fromkeys(shape if len(shape) > 1 else shape[0] for shape in shapes)
    return list(candidates)


def _read_training(settings: list[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.lower().partition("="))
        if not equals:
            raise InputError(f"--training takes name=value, such as max_iter=500, not {setting!r}")
        changes[name] = value
        with contextlib.suppress(ValueError):
            changes[name] = json.loads(value)
    return changes
