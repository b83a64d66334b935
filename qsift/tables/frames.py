"""Tables and matrices from CSV, TSV and Excel files."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from qsift.arrays import Floats
from qsift.errors import InputError, check_choice, naming
from qsift.tables.layout import SPACES, Layout, find_layout
from qsift.tables.numbers import TOO_MANY_DIGITS, as_numbers, decimal_mark, looks_numeric
from qsift.tables.text import FilePath, read_delimited

_HEAD_ROWS = 100
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def read_table(
    path: FilePath,
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    text: Sequence[str] = (),
) -> pd.DataFrame:
    """A table whose columns hold numbers or text, with NaN in empty cells.

    Options left as None are worked out from the file, and are asked for where it is ambiguous.
    The columns named in `text` stay text whatever they hold. Columns without a header are
    called "column 1", "column 2" and so on.
    """
    content, delimiter = read_delimited(path, delimiter, sheet)
    with naming(path):
        return _typed_table(content, find_layout(content, delimiter, header), decimal, text)


def read_matrix(
    path: FilePath,
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Floats:
    """A square matrix. Its shape shows whether it has names above it or on its left."""
    content, delimiter = read_delimited(path, delimiter, sheet)
    with naming(path):
        layout = find_layout(content, delimiter, header=False)
        corner, *names = layout.first_row
        numbered = not corner and all(name.isdecimal() for name in names)
        if numbered or not any(map(looks_numeric, layout.first_row)):
            layout = replace(layout, header=True)
        table = _typed_table(content, layout, decimal, ())
        if not is_numeric_dtype(table.iloc[:, 0]):
            table = table.iloc[:, 1:]
        if words := _unparsed(table, ()):
            raise InputError(f"{words[0]!r} holds text, but a matrix holds only numbers")
        values: Floats = table.to_numpy(float)
        return _square(values)


def _square(values: Floats) -> Floats:
    rows, columns = values.shape
    if rows == columns + 1 > 2 and values[0, 0] in (0, 1) and (np.diff(values[0]) == 1).all():
        return _square(values[1:])  # The columns are numbered.
    if rows != columns:
        raise InputError(f"a matrix must be square, but this has {rows} rows and {columns} columns")
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0] + 1
        raise InputError(f"row {row}, column {column} of the matrix is empty or not finite")
    return values


def find_column(frame: pd.DataFrame, name: str, option: str) -> str:
    """The column that a user means by `name`, whatever its letter case and spacing."""
    return _find_name([str(column) for column in frame.columns], name, option)


def _find_name(names: Sequence[str], name: str, option: str) -> str:
    matches = [known for known in names if _name_key(known) == _name_key(name)]
    return matches[0] if len(matches) == 1 else check_choice(f"{option} column", name, names)


def _name_key(name: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name)).casefold()


def _typed_table(
    content: str, layout: Layout, decimal: str | None, text: Sequence[str]
) -> pd.DataFrame:
    body = layout.body(content).encode()
    names = _column_names(layout)
    as_text = [_find_name(names, name, "--text") for name in text]
    mark = check_choice("--decimal", decimal, ".,") if decimal else None
    if mark is None:  # The first rows usually tell, which saves parsing everything twice.
        with suppress(InputError):
            mark = _decimal_mark(_parse(body, layout, names, ".", as_text, _HEAD_ROWS), as_text)
    table = _parse(body, layout, names, mark or ".", as_text)
    if mark is None and (mark := _decimal_mark(table, as_text)) == ",":
        table = _parse(body, layout, names, mark, as_text)
    for name in _unparsed(table, ()):
        _refuse_totals(table[name])
        numbers = None if name in as_text else as_numbers(table[name], mark or ".")
        table[name] = _as_words(table[name]) if numbers is None else numbers
    table = _without_filler(table, layout)
    _refuse_notes(table)
    return table


def _decimal_mark(table: pd.DataFrame, as_text: list[str]) -> str | None:
    words = _unparsed(table, as_text)
    points_seen = bool(words) and bool(
        (table.head(1000).select_dtypes(float).to_numpy() % 1 > 0).any()
    )
    return decimal_mark(table[words], points_seen=points_seen)


def _column_names(layout: Layout) -> list[str]:
    given = [unicodedata.normalize("NFC", name) for name in layout.names]
    given += [""] * (layout.width - len(given))
    names = [name or f"column {index + 1}" for index, name in enumerate(given)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are called {name!r}. Rename them, or pass --no-header")
    return names


def _parse(
    body: bytes,
    layout: Layout,
    names: list[str],
    decimal: str,
    as_text: list[str],
    rows: int | None = None,
) -> pd.DataFrame:
    try:
        table = pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if layout.delimiter == SPACES else layout.delimiter,
            names=names,
            nrows=rows,
            dtype=dict.fromkeys(as_text, str),
            decimal=decimal,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except OverflowError as error:
        raise InputError(TOO_MANY_DIGITS) from error
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(
            f"below the header: {cause}. Look for a stray separator or quotation mark, "
            f"or set --delimiter (now {layout.delimiter!r})"
        ) from error
    if table.iloc[:, 0].hasnans:
        table = table.dropna(how="all").reset_index(drop=True)
    if table.empty:
        raise InputError("there are no rows of data")
    return table


def _unparsed(table: pd.DataFrame, but: Sequence[str]) -> list[str]:
    return [
        name
        for name, kind in table.dtypes.items()
        if not is_numeric_dtype(kind) and name not in but
    ]


def _as_words(column: pd.Series) -> pd.Series:
    tidy = {
        word: " ".join(unicodedata.normalize("NFC", str(word)).split()) or np.nan
        for word in column.dropna().unique()
    }
    return column.map(tidy).astype("str")


def _refuse_totals(column: pd.Series) -> None:
    last = column.iloc[-1]
    if _TOTAL.fullmatch(str(last).strip()) and (column == last).sum() == 1:
        raise InputError(f"the last row ({last!r}) looks like totals, not data; delete it")


def _refuse_notes(table: pd.DataFrame) -> None:
    """Units under the header, or a footnote, would otherwise pass for a row of blanks."""
    for place, index in (("first", 0), ("last", -1)):
        numbers = table.iloc[[index]].select_dtypes("number")
        if 1 < numbers.size < table.shape[1] and numbers.isna().all(axis=None):
            raise InputError(
                f"the {place} row holds no numbers, so it looks like a note; delete it"
            )


def _without_filler(table: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Drop nameless columns that are empty, or that only number the rows as pandas does."""
    named = layout.names
    nameless = [name for index, name in enumerate(table) if index >= len(named) or not named[index]]
    filler = [name for name in nameless if table[name].isna().all()]
    if named and (extra := [name for name in table.columns[len(named) :] if name not in filler]):
        raise InputError(
            f"the header has {len(named)} names, but there is data in {extra[0]}. "
            "Name every column, and quote values that contain the separator"
        )
    first = table.iloc[:, 0]
    if named and not named[0] and first.dtype.kind == "i" and first.is_unique:
        filler.append(first.name)
    return table.drop(columns=filler)
