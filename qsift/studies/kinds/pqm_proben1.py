"""The memory paper's experiment. One task trains one hidden size on every fold of one set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qsift.archsel.networks import MAX_INIT
from qsift.archsel.proben1 import PROBEN1, proben1_path, read_proben1
from qsift.archsel.protocols import PROTOCOLS
from qsift.archsel.selection import select_architecture
from qsift.errors import check_choice, check_count
from qsift.studies.kind import Kind

if TYPE_CHECKING:
    import pandas as pd

    from qsift.studies.page import Section


@dataclass(frozen=True)
class Settings:
    dataset: str
    """A PROBEN1 name, or the path of a `.dt` file."""
    hidden: int
    protocol: str = "paper"
    n_init: int = 100

    def __post_init__(self) -> None:
        if not Path(self.dataset).suffix:
            check_choice("dataset", self.dataset, PROBEN1)
        check_count("hidden", self.hidden)
        check_choice("protocol", self.protocol, PROTOCOLS)
        check_count("n_init", self.n_init, limit=MAX_INIT)


def run(settings: Settings, seed: int) -> dict[str, Any]:
    # With one seed, all sizes get the same folds, so the report can pair them.
    choice = select_architecture(
        *read_proben1(files(settings)[0]),
        hidden=[settings.hidden],
        n_init=settings.n_init,
        protocol=settings.protocol,
        seed=seed,
    )
    (row,) = choice.table.to_dict("records")
    return {
        **{name: row[name] for name in ("parameters", "accuracy", "expected_ones", "epochs")},
        "majority_accuracy": choice.majority_accuracy,
        "fold_accuracy": choice.scores.accuracy[0].tolist(),
        "fold_expected_ones": choice.scores.expected_ones[0].tolist(),
        "distribution": choice.scores.distributions[0].tolist(),
    }


def files(settings: Settings) -> list[Path]:
    name = settings.dataset
    return [proben1_path(name) if name in PROBEN1 else Path(name)]


def sections(results: "pd.DataFrame") -> "Sequence[Section]":
    from qsift.studies.kinds._pqm_proben1_report import report

    return report(results)


KIND = Kind(Settings, run, sections, files)
