"""Counts as people save them."""

import ast
from collections import Counter

from qsift import tables
from qsift.errors import InputError, check_count
from qsift.tables.layout import find_layout
from qsift.tables.text import FilePath, read_delimited


def read_counts(path: FilePath) -> dict[str, int]:
    """A dictionary, as JSON or as Python prints it, or a table of outcomes and their counts.

    The counts of an outcome that is listed twice are added up.
    """
    text, delimiter = read_delimited(path, None, None)
    text = text.strip()
    entries = _entries(path, text) if text.startswith("{") else _rows(path, text, delimiter)
    counts: Counter[str] = Counter()
    for outcome, count in entries:
        counts[str(outcome)] += check_count(f"{path}: the count of {outcome}", count, minimum=0)
    return dict(counts)


def _entries(path: FilePath, text: str) -> list[tuple[object, object]]:
    try:
        tree = ast.parse(text, mode="eval").body  # Evaluated whole, it would lose repeated keys.
        if isinstance(tree, ast.Dict):
            pairs = zip(tree.keys, tree.values, strict=True)
            entries = [(ast.literal_eval(key or ""), ast.literal_eval(n)) for key, n in pairs]
            if all(isinstance(outcome, str) for outcome, _ in entries):
                return entries
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise InputError(f'{path} must hold counts such as {{"00": 12, "01": 30}}')


def _rows(path: FilePath, text: str, delimiter: str | None) -> list[tuple[object, object]]:
    header = False if text.lstrip('"').startswith(("0", "1")) else None
    names = find_layout(text, delimiter, header).names if text else []
    place = int(len(names) > 1 and names[0].lower() in ("count", "counts", "shots"))
    outcomes = names[place] if names and names[place] else f"column {place + 1}"
    # Read as text, the outcomes keep their leading zeros.
    table = tables.read_table(path, header=header, text=[outcomes])
    if table.shape[1] != 2:
        raise InputError(f"{path} must have two columns, the outcome and its count")
    return list(table.iloc[:, [place, 1 - place]].convert_dtypes().itertuples(index=False))
