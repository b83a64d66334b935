"""Where the table lies in delimited text: its separator, its header and its first row."""

import csv
import io
import itertools
import re
from dataclasses import dataclass
from statistics import multimode

import clevercsv

from qsift.errors import InputError, check_count
from qsift.tables.numbers import MISSING, looks_numeric

MAX_COLUMNS = 25_000
SPACES = " "

_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": SPACES}
_SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 5_000_000
_SNIFFED_CHARACTERS = 10_000


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int
    header: bool
    first_row: list[str]
    first_row_lines: range

    @property
    def names(self) -> list[str]:
        return self.first_row if self.header else []

    def body(self, text: str) -> str:
        """The text from the first row of data on."""
        above = self.first_row_lines.stop if self.header else self.first_row_lines.start
        return "".join(text.split("\n", above)[above:])


@dataclass(frozen=True)
class _Row:
    cells: list[str]
    """Without the empty cells at the end."""
    length: int
    first_line: int
    next_line: int

    @property
    def has_numbers(self) -> bool:
        return any(map(looks_numeric, self.cells))


def find_layout(text: str, delimiter: str | None, header: bool | None) -> Layout:
    """Work out from the first rows whatever `delimiter` and `header` leave open."""
    if "\0" in text:
        raise InputError("the file holds NUL characters, so it is damaged or not text")
    sample = text[:_SAMPLE_CHARACTERS]
    if not sample.strip():
        raise InputError("the file is empty")
    if len(text) > len(sample):
        sample = sample.rpartition("\n")[0] or sample
    delimiter = _sniff(sample) if delimiter is None else _as_delimiter(delimiter)
    rows = _below_titles(_first_rows(sample, delimiter))
    width = check_count("the number of columns", max(row.length for row in rows), limit=MAX_COLUMNS)
    header = _is_header(rows) if header is None else header
    first = rows[0]
    return Layout(delimiter, width, header, first.cells, range(first.first_line, first.next_line))


def _as_delimiter(name: str) -> str:
    delimiter = _NAMED_DELIMITERS.get(name.lower(), name)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"--delimiter must be one character, 'tab' or 'space', not {name!r}")
    return delimiter


def _sniff(sample: str) -> str:
    if declared := re.match(r'"?sep=([,;|\t])', sample):  # Excel's own hint
        return declared[1]
    lines = [line for line in sample.split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS] if line.strip()]
    # Sniffing costs time for every cell, so a wide table shows fewer of its rows.
    shown = max(5, _SNIFFED_CHARACTERS // max(map(len, lines), default=1))
    try:
        dialect = clevercsv.Detector().detect("\n".join(lines[:shown]), delimiters=list(",;\t| "))
    except clevercsv.Error:
        dialect = None
    if dialect is None:
        raise InputError("cannot tell what separates the columns; name it with --delimiter")
    return str(dialect.delimiter or SPACES)


def _first_rows(sample: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
    rows: list[_Row] = []
    line = 0
    try:
        for fields in reader:
            cells = [field.strip() for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            length = len(cells) if delimiter == SPACES else len(fields)
            if cells:
                rows.append(_Row(cells, length, line, reader.line_num))
            if len(rows) == _SAMPLE_ROWS:
                break
            line = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line + 1}: {error}. Is a quotation mark left open?") from error
    if not rows:
        raise InputError("the file is empty")
    return rows


def _below_titles(rows: list[_Row]) -> list[_Row]:
    """Drop the titles and export notes above the table, and never a row that could be data."""
    filled = max(multimode(len(row.cells) for row in rows))
    length = max(multimode(row.length for row in rows))
    start = None
    for index, row in enumerate(rows):
        if not filled <= len(row.cells) <= length:
            continue
        if row.has_numbers:
            return rows[_first_of_data(rows, index) if start is None else start :]
        # Of two rows that could be the header, an empty line marks the first as a title.
        if start is None or (
            index <= 5 and row.first_line > rows[index - 1].next_line and rows[-1].has_numbers
        ):
            start = index
    return rows[start:]


def _first_of_data(rows: list[_Row], index: int) -> int:
    """With no header in sight, shorter rows just above may be data with empty cells."""
    while index and len(rows[index - 1].cells) > 1 and rows[index - 1].length <= rows[index].length:
        if rows[index].first_line > rows[index - 1].next_line and not looks_numeric(
            rows[index - 1].cells[0]
        ):
            break
        index -= 1
    return index - 1 if index and looks_numeric(rows[index - 1].cells[0]) else index


def _is_header(rows: list[_Row]) -> bool:
    first = rows[0].cells
    numbers = [cell for cell in first if looks_numeric(cell)]
    if not numbers:
        return True
    if not all(cell.isdecimal() for cell in numbers):
        return False
    columns = itertools.zip_longest(*(row.cells for row in rows[1:]), fillvalue="")
    for name, column in zip(first, columns, strict=False):
        is_word = name.lower() not in MISSING and not looks_numeric(name)
        if is_word and sum(map(looks_numeric, column)) * 2 > len(column):
            return True
    if len(numbers) > 2 and all(int(b) - int(a) == 1 for a, b in itertools.pairwise(numbers)):
        raise InputError(
            f"the first row ({', '.join(first[:4])} ...) could be data or numbered column names; "
            "say which with --header or --no-header"
        )
    return False
