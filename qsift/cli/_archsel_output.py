"""What `qsift archsel` prints and writes."""

import os
import pickle
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qsift.cli import circuit, output
from qsift.cli._archsel_data import Data
from qsift.errors import InputError, check_choice

if TYPE_CHECKING:
    from qsift.archsel.choice import Choice
    from qsift.archsel.superposition import CircuitChoice

_LISTED = 20


def check_files(data: str, *, plot: Path | None, save: Path | None, export: Path | None) -> None:
    """Refuse now what could not be written after the training."""
    if plot:
        from qsift.studies.plots.style import FORMATS

        check_choice("--plot ending", plot.suffix.lower(), FORMATS)
    if export:
        check_choice("--export ending", export.suffix.lower(), [".qasm", ".qasm3"])
    taken = [Path(data).resolve()]
    for path in filter(None, (plot, save, export)):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten")
        taken.append(path.resolve())
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{path} cannot be written")


def show_data(data: Data) -> None:
    """Print the rows, the classes and the columns as they were understood."""
    classes = Counter(data.y.tolist()).most_common()
    counts = [f"{label} ({count:,})" for label, count in classes]
    output.say(f"{len(data.y):,} rows. Classes: {_listing(counts)}")
    for kind, title in (
        ("number", "Numbers"),
        ("flag", "0/1 flags"),
        ("category", "Categories"),
        ("ignore", "Left out"),
    ):
        columns = [column for column in data.columns if column.kind == kind]
        names = []
        for column in columns:
            blanks = f"{column.blanks:,} blank" if column.blanks and column.inputs else ""
            remarks = ", ".join(filter(None, [column.detail, blanks]))
            names.append(f"{column.name} ({remarks})" if remarks else str(column.name))
        if columns:
            shown = f": {_listing(names)}" if hasattr(data.X, "columns") else ""
            output.say(f"{title}, {len(columns):,} column(s){shown}")
    for note in data.notes:
        output.say(note)
    output.say()


def finish(
    choice: "Choice", data: Data, *, plot: Path | None, save: Path | None, seed: int, as_json: bool
) -> None:
    """Print the choice and write the files."""
    if not as_json:
        _show_choice(choice)
    if plot:
        from qsift.studies.plots import archsel, style

        style.save(archsel.choice_figure(choice), plot)
    if save:
        save.write_bytes(pickle.dumps(choice.fit(data.X, data.y, seed=seed)))
    extra = {"tied": choice.tied, "majority_accuracy": choice.majority_accuracy}
    _conclude(choice, data, [plot, save], extra if as_json else None)


def finish_circuit(
    choice: "CircuitChoice", data: Data, export: Path | None, *, as_json: bool
) -> None:
    """Print the choice made in superposition, and write its circuit."""
    if not as_json:
        table = choice.table.drop(columns="chosen").rename(columns={"expected_ones": "E(X)"})
        output.table(list(table.columns), table.itertuples(index=False))
        output.say(f"\nChosen: {choice.best}")
    if export:
        circuit.write_circuit(choice.circuit, export)
    _conclude(choice, data, [export], {} if as_json else None)


def _conclude(
    choice: "Choice | CircuitChoice",
    data: Data,
    paths: list[Path | None],
    document: dict[str, Any] | None,
) -> None:
    files = list(filter(None, paths))
    if document is None:
        for line in (*choice.notes, *(f"Wrote {path}" for path in files)):
            output.say(line)
        return
    output.document(
        {
            "best": choice.best,
            "table": choice.table.to_dict("records"),
            **document,
            "rows": len(data.y),
            "columns": [asdict(column) for column in data.columns],
            "notes": [*data.notes, *choice.notes],
            "files": files,
        }
    )


def _show_choice(choice: "Choice") -> None:
    from qsift.archsel.choice import architecture_name

    rows = [
        [architecture_name(row.hidden), row.parameters, *_score_cells(row)]
        for row in choice.table.itertuples()
    ]
    output.table(["hidden", "weights", "accuracy %", "E(X)", "1 shot", ""], rows)
    accuracy = choice.table.loc[choice.table["chosen"], "accuracy"].item()
    output.say(
        "[ ]: 95% interval over the folds. 1 shot: how often the paper's rule picks it.\n"
        f"\nChosen: hidden {architecture_name(choice.best)}, with {accuracy:.1%} accuracy "
        f"(the majority class gives {choice.majority_accuracy:.1%})."
    )
    output.say(f"Tied for the lowest E(X): {_listing(list(map(architecture_name, choice.tied)))}")


def _score_cells(row: Any) -> list[str]:
    if row.failure:
        return ["-", "-", "-", "failed"]
    accuracy = (100 * row.accuracy, 100 * row.accuracy_low, 100 * row.accuracy_high)
    ones = (row.expected_ones, row.expected_ones_low, row.expected_ones_high)
    return [
        "{:5.1f} [{:.1f}, {:.1f}]".format(*accuracy),
        "{:6.3f} [{:.2f}, {:.2f}]".format(*ones),
        f"{row.one_shot_chance:6.1%}",
        "chosen" if row.chosen else "tied" if row.tied else "",
    ]


def _listing(items: list[str]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(items[:_LISTED]) + more
