"""YAHPO Gym's lcbench: a surrogate of small networks trained on 34 OpenML tasks.

The surrogate's ONNX file is run directly, because the yahpo-gym package needs NumPy 1.
"""

import json
import os
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from qsift.arrays import Floats
from qsift.errors import check_choice, import_extra
from qsift.es.parameters import Integer, Real
from qsift.es.problems.problem import Problem

_SOURCE = (
    "https://raw.githubusercontent.com/slds-lmu/yahpo_data/"
    "efdab9072f63bd680396cd4b78b927c4a0caaad3/lcbench"
)
_CHECKSUMS = {
    "encoding.json": "d8af928f412bbeb07e58ecd69877fcab35fbc595333d1c1c3f76120d2f2508da",
    "model.onnx": "b45c0d85ae39abf8820c8bea5ac82f415763afcbaf3b725e36af452b09cb6dcd",
}
_ACCURACY_COLUMN = 1
_ROWS_AT_ONCE = 512  # Larger batches leave the processor's cache and cost twice as much a row.

LCBENCH_TASKS = (
    *(3945, 7593, 34539, 126025, 126026, 126029, 146212, 167104, 167149, 167152, 167161, 167168),
    *(167181, 167184, 167185, 167190, 167200, 167201, 168329, 168330, 168331, 168335, 168868),
    *(168908, 168910, 189354, 189862, 189865, 189866, 189873, 189905, 189906, 189908, 189909),
)
"""The OpenML task numbers that `lcbench` takes."""

# In the order of the model's input columns.
_SPACE = {
    "epoch": Integer(1, 52),
    "batch_size": Integer(16, 512, log=True),
    "learning_rate": Real(1e-4, 0.1, log=True),
    "momentum": Real(0.1, 0.99),
    "weight_decay": Real(1e-5, 0.1),
    "num_layers": Integer(1, 5),
    "max_units": Integer(64, 1024, log=True),
    "max_dropout": Real(0.0, 1.0),
}


def lcbench(task: int | str) -> Problem:
    """Tune eight hyperparameters for the best validation accuracy, in percent, on one task.

    The first call downloads the 2 MB model, unless the folder in QSIFT_DATA holds it.
    """
    name = check_task(task)
    encoding, model = surrogate_files()
    _session(model)  # A missing extra shows now, not in the middle of a search.
    code = json.loads(encoding.read_bytes())["OpenML_task_id"][name]
    return Problem(
        f"lcbench {name}",
        dict(_SPACE),
        partial(_accuracy, model, code),
        measure="validation accuracy",
        higher_is_better=True,
    )


def check_task(task: int | str) -> str:
    """The task's number as text, if lcbench has it."""
    return check_choice("lcbench task", str(task), map(str, LCBENCH_TASKS))


def surrogate_files() -> list[Path]:
    """The table of task codes, and the model."""
    from qsift.downloads import fetch

    return [
        fetch(f"yahpo/lcbench/{name}", url=f"{_SOURCE}/{name}", sha256=checksum)
        for name, checksum in _CHECKSUMS.items()
    ]


@cache
def _session(model: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import; without it, telemetry is on.
    runtime = import_extra("onnxruntime", "problems")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # The model is too small to gain from more.
    return runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _accuracy(model: Path, code: int, points: Floats) -> Floats:
    accuracy = np.empty(len(points))
    for start in range(0, len(points), _ROWS_AT_ONCE):
        rows = points[start : start + _ROWS_AT_ONCE].astype(np.float32, order="C")
        inputs = {"x_cat": np.full((len(rows), 1), code, np.int32), "x_cont": rows}
        outputs = _session(model).run(None, inputs)[0]
        accuracy[start : start + len(rows)] = outputs[:, _ACCURACY_COLUMN]
    return accuracy
