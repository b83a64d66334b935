"""`qsift report`: write a study's report again."""

from pathlib import Path
from typing import Annotated

import typer

from qsift.cli import options, output


def report(
    folder: Annotated[Path, typer.Argument(help="The folder given to qsift run --out.")],
    as_json: options.Json = False,
) -> None:
    """Write a study's page, results.csv, LaTeX tables and figures."""
    from qsift import studies

    page = studies.write_report(folder)
    if as_json:
        output.document({"report": page, "results": folder / "results.csv"})
    else:
        output.say(f"Report: {page}\nResults: {folder / 'results.csv'}")
