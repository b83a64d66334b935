"""Tables for spreadsheets and for LaTeX, in which users' text stays text."""

from pathlib import Path

import pandas as pd
from pylatexenc.latexencode import UnicodeToLatexEncoder

from qsift.studies.page import Table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = UnicodeToLatexEncoder(unknown_char_warning=False)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.rename(columns=_inert)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(_inert)
    safe.to_csv(path, index=False, lineterminator="\n")


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def to_latex(table: Table) -> str:
    """A booktabs table."""
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_LATEX.unicode_to_latex(table.caption)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _latex_row(table.header),
        r"\midrule",
        *map(_latex_row, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(cells: list[str]) -> str:
    # The empty group keeps a leading [ or * from being read as part of the line above.
    return "{}" + " & ".join(map(_LATEX.unicode_to_latex, cells)) + r" \\"
