"""Numbers as people write them. A column of numbers never silently becomes text."""

import re
import unicodedata
from collections.abc import Callable

import pandas as pd

from qsift.errors import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"})
TOO_MANY_DIGITS = "a number has too many digits; read its column with --text"

_MOST_DIGITS = 308  # More would turn into infinity.
_GROUP_MARK = {".": ",", ",": "."}
_NUMBER = {
    point: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+)(?:[{point}]\d*)?|[{point}]\d+)"
        r"(?:e[-+]?\d{1,4})?|[-+]?inf(?:inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for point, group in _GROUP_MARK.items()
}
# Also "12 kg", "$5", "(3)" and "3-", but not "2nd", a date or a time.
_DRESSED = re.compile(r"[-+(<>~$€£¥ ]*\d[\d.,;' ]*(?!st$|nd$|rd$|th$)[^\d]{0,6}\d?(?<![-/:]\d)")


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    plain = _plain(cell)
    return any(pattern.fullmatch(plain) for pattern in _NUMBER.values())


def decimal_mark(text_columns: pd.DataFrame, *, points_seen: bool) -> str | None:
    """The decimal mark, if the columns that did not parse with a point show it."""
    doubtful = None
    for _, column in text_columns.items():
        cells = _filled_cells(column)
        if not _mostly(cells, looks_numeric):
            continue
        for cell in (_plain(cell) for cell in cells if "," in cell):
            with_point, with_comma = (bool(_NUMBER[mark].fullmatch(cell)) for mark in ".,")
            if with_point != with_comma:
                return "." if with_point else ","
            if with_point:
                doubtful = cell
    if doubtful and not points_seen:
        raise InputError(
            f"the comma in {doubtful!r} could mark decimals or thousands; "
            "say which with --decimal , or --decimal ."
        )
    return None


def as_numbers(column: pd.Series, decimal: str) -> pd.Series | None:
    """A text column as numbers, or None if it holds words. A mixture is an error."""
    cells = _filled_cells(column)
    wrong = next((cell for cell in cells if not _NUMBER[decimal].fullmatch(_plain(cell))), None)
    if wrong is None:
        if max(map(len, cells), default=0) > _MOST_DIGITS:
            raise InputError(TOO_MANY_DIGITS)
        python_form = str.maketrans(decimal, ".", _GROUP_MARK[decimal] + "' ")
        numbers = {cell: float(_plain(cell).translate(python_form)) for cell in cells}
        return column.astype("str").map(numbers).astype(float)
    if not _mostly(cells, lambda cell: looks_numeric(cell) or _DRESSED.fullmatch(_plain(cell))):
        return None
    row = (column.astype("str") == wrong).argmax() + 1
    raise InputError(
        f"column {column.name!r} holds numbers, but data row {row} has {wrong!r}. "
        f"Correct that cell or set --decimal (now {decimal!r}). "
        "In a table of examples, --text reads a column as categories"
    )


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip()


def _filled_cells(column: pd.Series) -> dict[str, int]:
    """How often each value occurs, apart from the marks for a missing one."""
    counts = column.value_counts(sort=False)
    pairs = zip(map(str, counts.index.tolist()), counts.tolist(), strict=True)
    return {cell: count for cell, count in pairs if cell.strip().lower() not in MISSING}


def _mostly(cells: dict[str, int], test: Callable[[str], object]) -> bool:
    return 2 * sum(count for cell, count in cells.items() if test(cell)) >= sum(cells.values())
