"""The data of `qsift archsel`: a table, a PROBEN1 file or a PROBEN1 name."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qsift.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from qsift.archsel.columns import Column


@dataclass(frozen=True)
class Data:
    """What the library is given, and how it will understand the columns."""

    X: Any
    y: Any
    groups: Any
    kinds: dict[str, str]
    columns: "tuple[Column, ...]"
    notes: list[str]


def load(
    source: str,
    target: str | None,
    groups: str | None,
    named: dict[str, list[str]],
    reading: dict[str, Any],
) -> Data:
    """`named` lists the columns of each kind, and `reading` holds `read_table`'s options."""
    from qsift.archsel.columns import describe_columns

    path = Path(source)
    if path.exists() and ".dt" not in map(str.lower, path.suffixes):
        return _load_table(path, target, groups, named, reading)
    X, y = _read_proben1(path)
    if target or groups or any(named.values()):
        raise InputError("a PROBEN1 set has no named columns: drop --target and the like")
    return Data(X, y, None, {}, describe_columns(X), [])


def _read_proben1(path: Path) -> tuple[Any, Any]:
    from qsift.archsel.proben1 import PROBEN1, load_proben1, read_proben1

    if path.is_file():
        return read_proben1(path)
    if str(path).lower() not in PROBEN1:
        raise InputError(f"{path} is neither a file nor a PROBEN1 set ({', '.join(PROBEN1)})")
    return load_proben1(str(path).lower())


def _load_table(
    path: Path,
    target: str | None,
    groups: str | None,
    named: dict[str, list[str]],
    reading: dict[str, Any],
) -> Data:
    from qsift.archsel.columns import describe_columns
    from qsift.tables.frames import find_column, read_table

    as_text = [*named["category"], *named["ignore"], *filter(None, [groups])]
    table = read_table(path, text=as_text, **reading)
    if target is None:
        names = ", ".join(map(repr, table.columns[-20:]))
        raise InputError(f"name the column of class labels with --target; the last are {names}")
    target = find_column(table, target, "--target")
    groups = groups and find_column(table, groups, "--groups")
    if groups == target:
        raise InputError("--groups and --target must be different columns")
    kinds = {find_column(table, name, f"--{kind}"): kind for kind in named for name in named[kind]}
    table, notes = _labelled_rows(table, target)
    X = table.drop(columns=[target, *filter(None, [groups])])
    if X.empty:
        raise InputError(f"{path} has no column to learn from, beside {target!r}")
    kinds = {name: kind for name, kind in kinds.items() if name in X}
    shared = table[groups] if groups else None
    return Data(X, table[target], shared, kinds, describe_columns(X, kinds), notes)


def _labelled_rows(table: "pd.DataFrame", target: str) -> "tuple[pd.DataFrame, list[str]]":
    blank = int(table[target].isna().sum())
    if blank == len(table):
        raise InputError(f"the --target column {target!r} is empty")
    if not blank:
        return table, []
    table = table.dropna(subset=target)
    if table[target].dtype.kind == "f" and (table[target] % 1 == 0).all():
        table = table.astype({target: int})  # The blanks had made floats of them.
    return table, [f"{blank:,} row(s) were left out because {target!r} is blank."]
