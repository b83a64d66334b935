"""Tell the formats of QUBO files apart."""

import re
from pathlib import Path

from qsift import tables
from qsift.errors import InputError, check_choice, check_count, naming
from qsift.qubo.files.contents import QuboFile
from qsift.qubo.files.triplets import parse_mdplib, parse_orlib
from qsift.qubo.problem import Qubo

FORMATS = ("orlib", "mdplib", "dimod", "matrix")

_MATRIX_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_BINARY_MAGIC = b"DIMOD"
_TWO_COUNTS, _NEXT_LINE = r"\d+[ \t]+\d+", r"[ \t]*\n\s*"
_OPENINGS = {
    "orlib": re.compile(rf"\s*\d+{_NEXT_LINE}{_TWO_COUNTS}[ \t]*(\n|$)"),
    "mdplib": re.compile(rf"\s*{_TWO_COUNTS}{_NEXT_LINE}{_TWO_COUNTS}[ \t]+\S"),
    "dimod": re.compile(r"\s*(\{|#.*vartype)", re.IGNORECASE),
}


def read_qubo(
    path: str | Path,
    *,
    format: str | None = None,
    instance: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> QuboFile:
    """Read an OR-Library, MDPLIB, dimod or matrix file.

    The `format` is worked out from the file unless it is given. `instance` picks from an
    OR-Library file, counting from 1. The other options are for matrices.
    """
    path = Path(path)
    if format is not None:
        check_choice("format", format, FORMATS)
    if instance is not None:
        check_count("instance", instance)
    if format is None and path.suffix.lower() in _MATRIX_SUFFIXES:
        format = "matrix"
    binary = format in (None, "dimod") and _is_binary_model(path)
    text = "" if binary or format == "matrix" else tables.read_text(path)
    format = format or ("dimod" if binary or path.suffix == ".coo" else _format_of(text))
    if instance not in (None, 1) and format != "orlib":
        raise InputError(f"there is no instance {instance}: {path} holds one {format} problem")
    if format == "matrix":
        matrix = tables.read_matrix(path, delimiter=delimiter, decimal=decimal, sheet=sheet)
        return QuboFile(Qubo(matrix), range(len(matrix)), format)
    with naming(f"{path}, read as {format}"):
        if format == "dimod":
            return _read_model(path, None if binary else text)
        lines = _lines(text)
        return parse_orlib(lines, instance) if format == "orlib" else parse_mdplib(lines)


def _is_binary_model(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_BINARY_MAGIC)) == _BINARY_MAGIC


def _format_of(text: str) -> str:
    return next((name for name, opening in _OPENINGS.items() if opening.match(text)), "matrix")


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))


def _read_model(path: Path, text: str | None) -> QuboFile:
    from qsift.qubo.files import models  # dimod is slow to import.

    if text is None:
        return models.read_binary(path)
    if text.lstrip().startswith("{"):
        return models.parse_json(text)
    return models.parse_coo(_lines(text))
