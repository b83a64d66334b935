"""`qsift run`: run or resume a study."""

from pathlib import Path
from typing import Annotated

import typer

from qsift.cli import options, output

_ERRORS_SHOWN = 5


def run(
    study: Annotated[
        str,
        typer.Argument(
            help="A TOML file, or qaoa-vs-annealing, es-functions, es-lcbench, es-neuro "
            "or pqm-proben1."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The study's folder. Use it again to resume.")],
    quick: Annotated[bool, typer.Option("--quick", help="Run the study's small size.")] = False,
    jobs: Annotated[
        int | None, typer.Option(help="Worker processes; one for each core by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="Run on the Dask scheduler at this address.")
    ] = None,
    report: Annotated[bool, typer.Option(help="Write the report afterwards.")] = True,
    as_json: options.Json = False,
) -> None:
    """Run what a study's folder does not hold yet, then write its report."""
    from qsift import studies

    loaded = studies.load_study(study, quick=quick)
    with output.progress("Running tasks") as progress:
        summary = studies.run_study(loaded, out, jobs=jobs, scheduler=scheduler, progress=progress)
    page = studies.write_report(out) if report else None
    counts = {"ran": summary.ran, "reused": summary.reused, "failed": summary.failed}
    if as_json:
        output.document({**counts, "errors": summary.errors, "report": page})
    else:
        output.say("Tasks: " + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
        for error, count in list(summary.errors.items())[:_ERRORS_SHOWN]:
            output.note(f"{count:,} failed with {error}")
        if page:
            output.say(f"Report: {page}")
    if summary.failed:
        raise typer.Exit(1)
