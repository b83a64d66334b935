"""`qsift check`: the memory's formula against simulators, counts or noise."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qsift.cli import memory_options, options, output
from qsift.errors import InputError

if TYPE_CHECKING:
    from qsift.crosscheck.result import CrossCheck
    from qsift.crosscheck.threshold import NoiseThreshold

CHECK_FAILED = 1
_SHOWN_ROWS = 21


def check(
    patterns: memory_options.Patterns,
    probe: Annotated[str, typer.Option(help=memory_options.PROBE_HELP)],
    controls: memory_options.Controls = 1,
    simulator: Annotated[
        list[str] | None,
        typer.Option(help="aer, cirq or sparse. May be repeated.  [default: those that are quick]"),
    ] = None,
    shots: Annotated[
        int | None, typer.Option(help="Test this many shots in place of exact probabilities.")
    ] = None,
    storage: Annotated[str | None, typer.Option(help=memory_options.STORAGE_HELP)] = None,
    retrieval: Annotated[str | None, typer.Option(help=memory_options.RETRIEVAL_HELP)] = None,
    reuse_control: memory_options.ReuseControl = False,
    scale: memory_options.Scale = 1.0,
    noise: Annotated[float | None, typer.Option(help="The error rate of each CX.")] = None,
    circuit: Annotated[
        Path | None, typer.Option(help="Check this OpenQASM 2 file, which has a register control.")
    ] = None,
    counts: Annotated[
        Path | None,
        typer.Option(help='Test these counts: JSON such as {"01": 30}, or a table of two columns.'),
    ] = None,
    far: Annotated[
        str | None,
        typer.Option(help="Find the error rate at which this probe looks as near as --probe."),
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Write a .png, .svg or .pdf figure.")] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Check the memory's formula (Eq. 8) against its circuit. Exits with 1 if it does not fit."""
    from qsift import circuits, crosscheck, simulate, tables

    memory = memory_options.read_memory(patterns)
    if plot:
        from qsift.studies.plots.style import check_format

        check_format(plot)
    given = {"storage": storage, "retrieval": retrieval, "reuse_control": reuse_control}
    form: dict[str, Any] = {name: value for name, value in given.items() if value}
    if far is not None:
        _refuse("--far", simulator=simulator, noise=noise, circuit=circuit, counts=counts)
        _refuse("--far", reuse_control=form.get("reuse_control"))
        with output.progress("Simulating noise") as progress:
            form |= {} if shots is None else {"shots": shots}
            threshold = crosscheck.noise_threshold(
                memory, probe, far, controls, scale=scale, progress=progress, **form
            )
        _report_threshold(threshold, plot, as_json)
        return
    if counts:
        _refuse("--counts", simulator=simulator, shots=shots, noise=noise, circuit=circuit, **form)
        found = crosscheck.check_counts(
            memory, probe, controls, crosscheck.read_counts(counts), scale=scale
        )
    else:
        found = crosscheck.crosscheck(
            memory,
            probe,
            controls,
            simulators=simulator and ",".join(simulator).replace(",", " ").split(),
            shots=shots,
            seed=seed,
            noise=None if noise is None else simulate.Noise(noise),
            circuit=circuit and circuits.from_qasm(tables.read_text(circuit)),
            scale=scale,
            **form,
        )
    _report_check(found, plot, as_json)
    if not found.passed:
        raise typer.Exit(CHECK_FAILED)


def _refuse(mode: str, **others: object) -> None:
    """An option that would be ignored is an error, or a pass could be taken to cover it."""
    for name, value in others.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} does not go with {mode}")


def _report_check(found: "CrossCheck", plot: Path | None, as_json: bool) -> None:
    if plot:
        from qsift.studies.plots import memory, style

        style.save(memory.formula_plot(found), plot)
    if as_json:
        verdict = {"passed": found.passed, "max_error": found.max_error, "errors": found.errors}
        output.document(verdict | asdict(found))
        return
    columns = [found.expected, *found.distributions.values()]
    largest = [max(row) for row in zip(*columns, strict=True)]
    shown = sorted(sorted(range(len(largest)), key=lambda y: -largest[y])[:_SHOWN_ROWS])
    rows = [[y, *(round(float(column[y]), 12) for column in columns)] for y in shown]
    output.table(["ones", "Eq. 8", *found.distributions], rows)
    if len(shown) < len(largest):
        output.say(
            f"These are the likeliest {len(shown)} of {len(largest):,} values; all were checked."
        )
    output.say(f"\n{found}")


def _report_threshold(threshold: "NoiseThreshold", plot: Path | None, as_json: bool) -> None:
    if plot:
        from qsift.studies.plots import memory, style

        style.save(memory.noise_plot(threshold), plot)
    if as_json:
        points = [point._asdict() | {"confidence": point.confidence} for point in threshold.points]
        output.document(asdict(threshold) | {"points": points})
        return
    rows = [[point.rate, point.near, point.far, point.confidence] for point in threshold.points]
    output.table(["CX error rate", "ones, near", "ones, far", "confidence"], rows)
    output.say(f"\n{threshold}")
