"""Algorithm 1 of the memory paper: choose the hidden layers of a network."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from qsift import seeds
from qsift.archsel import notes, ranking
from qsift.archsel.choice import Choice
from qsift.archsel.columns import as_table, describe_columns, input_count
from qsift.archsel.folds import Fold, encode_labels, majority_accuracy, make_folds
from qsift.archsel.networks import FoldData, Job, check_models, run_jobs
from qsift.archsel.preprocessing import preprocessor
from qsift.archsel.protocols import PROTOCOLS, Protocol
from qsift.archsel.scoring import Scoring
from qsift.archsel.trainer import Training, parameter_count
from qsift.archsel.trainer.networks import MAX_MAGNITUDE, MAX_PARAMETERS
from qsift.arrays import Indices
from qsift.errors import InputError, check_choice, check_count

MAX_ARCHITECTURES = 1000


def select_architecture(
    X: Any,
    y: Any,
    *,
    hidden: Iterable[Any] = range(1, 21),
    cv: Any = 10,
    n_init: int = 100,
    groups: Any = None,
    columns: Mapping[Any, str] | None = None,
    protocol: str = "default",
    training: Mapping[str, Any] | None = None,
    rule: str = "one-se",
    method: str = "formula",
    controls: int = 100,
    scale: float = 1.0,
    shots: int = 1000,
    seed: seeds.Seed = None,
    n_jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Choice:
    """Train `n_init` networks of each architecture on each fold, and choose by E(X).

    Args:
        X: A DataFrame or array. It may have blanks, text categories and ID columns.
        y: One class label a row.
        hidden: The candidates: sizes of one hidden layer, or tuples for several layers.
        cv: A number of folds, a scikit-learn splitter, or (train, test) pairs of row numbers.
        groups: One value a row. The rows of a group stay in one fold.
        columns: Overrides what a column is taken for: {name: "number", "category" or "ignore"}.
        protocol: "default", or "paper" for the paper's folds and training on unscaled inputs.
        training: Changes to the protocol's training, by `MLPClassifier`'s parameter names.
        rule: "one-se" picks the fewest parameters within one paired standard error of the lowest
            E(X), "lowest" the lowest E(X), and "one-shot" by one measurement each (the paper).
        method: How a fold's memory is read: "formula" (Eq. 8), "shots" (`shots` samples a fold)
            or "circuit" (its gate circuit on the sparse simulator).
        controls: The number of control qubits, and so the largest E(X).
        scale: The t of the parametric memory. Refused if a network's error rate exceeds it.
        n_jobs: Threads; all cores by default. The result does not depend on it.
        progress: Called with (done, total) after each architecture on each fold.
    """
    candidates, layers = _read_hidden(hidden)
    settings = _read_protocol(protocol, training or {})
    scoring = Scoring(method, controls, scale, shots)
    check_choice("rule", rule, ranking.RULES)
    table = as_table(X)
    classes, codes = encode_labels(y, len(table))
    fold_seed, network_seed, rule_seed = seeds.children(seed, 3)
    folds = make_folds(
        cv, table, codes, groups=groups, contiguous=settings.contiguous_folds, seed=fold_seed
    )
    networks = check_models(n_init, max(len(fold.test) for fold in folds), scoring)
    understood = describe_columns(table, columns)
    sizes = [parameter_count(input_count(understood), shape, len(classes)) for shape in layers]
    check_count("the number of weights in a network", max(sizes), limit=MAX_PARAMETERS)
    unfitted = preprocessor(table, understood, standardize=settings.standardize)
    prepare = partial(_prepare_fold, unfitted, table, codes, folds)
    # Seeded by architecture, so that its scores do not depend on what it is compared with.
    jobs = [
        Job(fold, shape, settings.training, seeds.child(network_seed, fold, *shape))
        for fold, shape in product(range(len(folds)), layers)
    ]
    results = run_jobs(
        jobs, prepare, networks=networks, scoring=scoring, n_jobs=n_jobs, progress=progress
    )

    by_candidate = [results[index :: len(layers)] for index in range(len(layers))]
    scores = ranking.gather([[run.outcome for run in runs] for runs in by_candidate], scoring)
    rows = ranking.tabulate(scores, sizes)
    chosen = ranking.choose(rows, sizes, rule, rule_seed)
    rows.insert(0, "hidden", candidates)
    rows.insert(1, "parameters", sizes)
    rows["epochs"] = [np.mean([run.epochs for run in runs]) for runs in by_candidate]
    rows["chosen"] = rows.index == chosen
    majority = majority_accuracy(codes, folds)
    remarks = (
        *notes.about_data(understood, classes, codes, len(folds)),
        *notes.about_result(rows, scores.accuracy, majority, settings.training.max_iter),
    )
    return Choice(
        candidates[chosen], rows, remarks, float(majority.mean()), scores, understood, settings
    )


def _prepare_fold(
    unfitted: Any, table: Any, codes: Indices, folds: list[Fold], index: int
) -> FoldData:
    (train, test), transformer = folds[index], clone(unfitted)
    train_inputs = transformer.fit_transform(_safe_indexing(table, train))
    test_inputs = transformer.transform(_safe_indexing(table, test))
    # A lone outlier is not tamed by a scaler that has not seen it.
    test_inputs = test_inputs.clip(-MAX_MAGNITUDE / 2, MAX_MAGNITUDE / 2)
    return FoldData.of(train_inputs, codes[train], test_inputs, codes[test])


def _read_hidden(hidden: Iterable[Any]) -> tuple[list[Any], list[tuple[int, ...]]]:
    """The candidates as given, and each as a tuple of layer sizes."""
    if isinstance(hidden, str) or not isinstance(hidden, Iterable):
        raise InputError(f"hidden must be a list such as [5, 10, (10, 5)], not {hidden!r}")
    candidates = list(islice(hidden, MAX_ARCHITECTURES + 1))
    check_count("the number of architectures in hidden", len(candidates), limit=MAX_ARCHITECTURES)
    layers: list[tuple[int, ...]] = []
    for candidate in candidates:
        widths = candidate if isinstance(candidate, Iterable) else [candidate]
        shape = tuple(check_count("a size in hidden", width) for width in widths)
        if not shape or shape in layers:
            raise InputError(f"hidden has {candidate!r} {'twice' if shape else 'with no layer'}")
        layers.append(shape)
    return candidates, layers


def _read_protocol(name: str, changes: Mapping[str, Any]) -> Protocol:
    protocol = PROTOCOLS[check_choice("protocol", name, PROTOCOLS)]
    if not isinstance(changes, Mapping):
        raise InputError(f'training must be a dict such as {{"max_iter": 500}}, not {changes!r}')
    for key in changes:
        check_choice("training setting", key, [field.name for field in fields(Training)])
    return replace(protocol, training=replace(protocol.training, **changes))
