"""The settings of training."""

from dataclasses import dataclass
from typing import Literal

from qsift.errors import InputError, check_choice, check_count, check_number

ACTIVATIONS = ("identity", "logistic", "tanh", "relu")
MAX_EPOCHS = 1_000_000_000


@dataclass(frozen=True, kw_only=True)
class Training:
    """The parameters of scikit-learn's `MLPClassifier(solver="adam")`, with its defaults."""

    activation: str = "relu"
    alpha: float = 1e-4
    batch_size: int | Literal["auto"] = "auto"
    learning_rate_init: float = 1e-3
    max_iter: int = 200
    shuffle: bool = True
    tol: float = 1e-4
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: int = 10

    def __post_init__(self) -> None:
        check_choice("activation", self.activation, ACTIVATIONS)
        check_count("max_iter", self.max_iter, limit=MAX_EPOCHS)
        check_count("n_iter_no_change", self.n_iter_no_change)
        if self.batch_size != "auto":
            check_count("batch_size", self.batch_size)
        if self.shuffle not in (True, False):
            raise InputError(f"shuffle must be True or False, not {self.shuffle!r}")
        for name in ("alpha", "tol"):
            check_number(name, getattr(self, name), minimum=0)
        for name in ("learning_rate_init", "epsilon"):
            check_number(name, getattr(self, name), above=0)
        for name in ("beta_1", "beta_2"):
            if check_number(name, getattr(self, name), minimum=0) >= 1:
                raise InputError(f"{name} must be less than 1, not {getattr(self, name):g}")

    def batch_rows(self, rows: int) -> int:
        """The size of a full batch, given this many training rows."""
        return min(200 if self.batch_size == "auto" else int(self.batch_size), rows)
