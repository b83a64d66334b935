"""The ways to fold, scale and train."""

from dataclasses import dataclass

from qsift.archsel.trainer import Training


@dataclass(frozen=True)
class Protocol:
    """Everything that differs between the default and the paper's experiment."""

    training: Training
    standardize: bool
    contiguous_folds: bool


PROTOCOLS = {
    # At scikit-learn's learning rate, small sets need thousands of epochs to settle.
    "default": Protocol(
        Training(learning_rate_init=0.01, alpha=0.1, max_iter=1000),
        standardize=True,
        contiguous_folds=False,
    ),
    # Table 2, with the stopping rule of scikit-learn 0.19, which the paper ran.
    "paper": Protocol(
        Training(max_iter=100, n_iter_no_change=2), standardize=False, contiguous_folds=True
    ),
}
