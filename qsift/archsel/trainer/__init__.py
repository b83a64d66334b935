"""scikit-learn's `MLPClassifier` mathematics with Adam, compiled for many networks at once."""

from qsift.archsel.trainer._cohort import TrainingStopped
from qsift.archsel.trainer.networks import (
    TrainedNetworks,
    parameter_count,
    train_from,
    train_like_sklearn,
    train_networks,
)
from qsift.archsel.trainer.training import Training

__all__ = [
    "TrainedNetworks",
    "Training",
    "TrainingStopped",
    "parameter_count",
    "train_from",
    "train_like_sklearn",
    "train_networks",
]
