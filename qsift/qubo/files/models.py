"""dimod's three formats: binary (`to_file`), JSON (`to_serializable`) and COO text."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import dimod
import numpy as np
from dimod.serialization.fileview import read_header

from qsift.errors import InputError, check_count
from qsift.qubo.dimod import from_bqm
from qsift.qubo.files.contents import QuboFile
from qsift.qubo.files.triplets import parse_triplets
from qsift.qubo.problem import MAX_VARIABLES

_VARTYPE = re.compile(r"#.*vartype\s*[:=]\s*(BINARY|SPIN)\b", re.IGNORECASE)


def read_binary(path: Path) -> QuboFile:
    """A model saved with `to_file`."""
    with _reading(), path.open("rb") as file:
        _check_neighbours(file)
        file.seek(0)
        return _contents(dimod.BinaryQuadraticModel.from_file(file))


def _check_neighbours(file: BinaryIO) -> None:
    """dimod's loader crashes the process on a negative index, so look at them first."""
    header = read_header(file, b"DIMODBQM").data
    size, interactions = header["shape"]
    check_count("the number of variables", size, minimum=0, limit=MAX_VARIABLES)
    bias, start, index = (np.dtype(header[key]) for key in ("dtype", "ntype", "itype"))
    file.seek(bias.itemsize + size * (start.itemsize + bias.itemsize), os.SEEK_CUR)
    neighbours = np.fromfile(file, [("index", index), ("bias", bias)], 2 * interactions)["index"]
    if not ((neighbours >= 0) & (neighbours < size)).all():
        raise ValueError("an interaction names a variable that does not exist")


def parse_json(text: str) -> QuboFile:
    """A model saved with `to_serializable`."""
    with _reading():
        saved = json.loads(text)
        size = len(saved["variable_labels"])
        # dimod trusts these, and would allocate for any index.
        indices = np.array([saved["quadratic_head"], saved["quadratic_tail"]])
        if len(saved["linear_biases"]) != size or not np.isin(indices, range(size)).all():
            raise ValueError("its biases do not match its variables")
        return _contents(dimod.BinaryQuadraticModel.from_serializable(saved))


def parse_coo(lines: list[str]) -> QuboFile:
    """Lines "i j bias" under "# vartype=...". dimod's reader would skip one like "0 1 1e-3"."""
    comments = (line for line in lines if line.startswith("#"))
    vartypes = {match[1].upper() for match in map(_VARTYPE.match, comments) if match}
    if len(vartypes) != 1:
        raise InputError("a COO file needs one line '# vartype=BINARY' or '# vartype=SPIN'")
    pairs, biases = parse_triplets([line for line in lines if not line.startswith("#")])
    labels, indices = np.unique(pairs, return_inverse=True)
    check_count("the number of variables", len(labels), minimum=0, limit=MAX_VARIABLES)
    rows, columns = indices.T
    alone = rows == columns
    linear = np.bincount(rows[alone], biases[alone], minlength=len(labels))
    quadratic = rows[~alone], columns[~alone], biases[~alone]
    return _contents(
        dimod.BinaryQuadraticModel.from_numpy_vectors(
            linear, quadratic, 0.0, vartypes.pop(), variable_order=labels.tolist()
        )
    )


def _contents(model: dimod.BinaryQuadraticModel) -> QuboFile:
    spin = model.vartype is dimod.SPIN
    return QuboFile(from_bqm(model), list(model.variables), "dimod", spin=spin)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # dimod checks little, so damage can surface as anything.
        raise InputError(f"not a readable dimod binary quadratic model ({error!r})") from error
