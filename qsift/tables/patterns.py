"""Lists of binary patterns. They are read as text, so leading zeros stay."""

import re

from qsift.errors import InputError
from qsift.tables.text import FilePath, read_delimited

_CELL = re.compile(r"""[^\s,;|"']+""")


def read_patterns(path: FilePath) -> list[str]:
    """The patterns in a file: one a line (its bits may be in columns), or all on one line."""
    text, _ = read_delimited(path, None, None)
    patterns: list[str] = []
    lines = [
        (number, cells)
        for number, line in enumerate(text.split("\n"), start=1)
        if (cells := _CELL.findall(line.partition("#")[0]))
    ]
    while lines and _is_title(lines[0][1]):
        del lines[0]
    for number, cells in lines:
        if stray := "".join(cells).strip("01"):
            raise InputError(f"{path}, line {number}: {stray[0]!r} is neither 0 nor 1")
        if all(len(cell) == 1 for cell in cells):
            patterns.append("".join(cells))
        elif len(cells) == 1 or len(lines) == 1:
            patterns += cells
        else:
            raise InputError(f"{path}, line {number}: keep one pattern a line, and no other column")
        if len(patterns[-1]) != len(patterns[0]):
            raise InputError(
                f"{path}, line {number}: {len(patterns[-1])} bits, but the first pattern has "
                f"{len(patterns[0])}. A spreadsheet drops leading zeros unless its cells are text"
            )
    if not patterns:
        raise InputError(f"{path} holds no patterns; write one a line, such as 0110")
    return patterns


def _is_title(cells: list[str]) -> bool:
    """Words or numbered columns. A pattern with a typing slip in it is neither."""
    characters = "".join(cells)
    numbered = len(cells) > 2 and cells == [str(index) for index in range(len(cells))]
    named = all(cell[0].isalpha() for cell in cells) and len(cells) > 1
    return (
        numbered
        or named
        or sum(map(str.isalpha, characters)) * 2 > len(characters)
        or "=" in characters
    )
