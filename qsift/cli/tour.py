"""`qsift tour`: the whole toolkit on one page."""

from pathlib import Path
from typing import Annotated

import typer

from qsift.cli import options, output


def tour(
    out: Annotated[Path, typer.Option(help="The folder for report.html.")] = Path("qsift-tour"),
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Check the memory formula, race QAOA against annealing, and pick a network."""
    with output.progress("Touring (the first run also compiles)") as progress:
        from qsift import studies

        finished = studies.run_tour(out, seed=seed, progress=progress)
    stops = finished.stops
    if as_json:
        output.document({name: stops[name].figures for name in stops} | {"report": finished.page})
    else:
        for number, stop in enumerate(stops.values(), start=1):
            output.say(f"{number}. {stop.section.title}\n   {stop.summary}")
        output.say(f"\nOpen {finished.page} for the circuit, the plots and the explanations.")
    if not stops["memory"].figures["passed"]:
        raise typer.Exit(1)
