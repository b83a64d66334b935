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
    from qsift.tables.frames import find_column, read_table

    path = Path(source)
    if ".dt" in [suffix.lower() for suffix in path.suffixes] or not (path.suffix or path.is_file()):
        if target or groups or any(named.values()):
            raise InputError("a PROBEN1 set has no named columns: drop --target and the like")
        return _load_proben1(path)
    as_text = [*named["category"], *named["ignore"], *filter(None, [groups])]
    table = read_table(path, text=as_text, **reading)
    if target is None:
        names = ", ".join(map(repr, table.columns[-20:]))
        raise InputError(f"name the column of class labels with --target; the last are {names}")
    target = find_column(table, target, "--target")
    groups = groups and find_column(table, groups, "--groups")
    kinds = {find_column(table, name, f"--{kind}"): kind for kind in named for name in named[kind]}
    table, notes = _labelled_rows(table, target)
    X = table.drop(columns=[target, *filter(None, [groups])])
    kinds = {name: kind for name, kind in kinds.items() if name in X}
    shared = table[groups] if groups else None
    return Data(X, table[target], shared, kinds, describe_columns(X, kinds), notes)


def _load_proben1(path: Path) -> Data:
    from qsift.archsel.columns import describe_columns
    from qsift.archsel.proben1 import PROBEN1, load_proben1, read_proben1

    name = str(path).lower()
    if not path.suffix and name not in PROBEN1:
        raise InputError(f"{path} is neither a file nor a PROBEN1 set ({', '.join(PROBEN1)})")
    X, y = read_proben1(path) if path.suffix else load_proben1(name)
    return Data(X, y, None, {}, describe_columns(X), [])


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
