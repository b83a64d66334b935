"""From a file to text."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path
from typing import TypeAlias

import chardet

from qsift.errors import InputError, LimitError, check_choice

MAX_FILE_BYTES = 512 * 2**20

FilePath: TypeAlias = str | Path

# Offered more code pages than this, the detector takes short Western files for Cyrillic.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def read_text(path: FilePath) -> str:
    """The text of a Unicode or Windows-1252 file, gzipped or not, with plain line ends."""
    data = _read_bytes(Path(path))
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    try:
        if found["encoding"]:
            return io.TextIOWrapper(io.BytesIO(data), found["encoding"]).read()
    except UnicodeError:
        pass
    raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")


def read_delimited(
    path: FilePath, delimiter: str | None, sheet: str | None
) -> tuple[str, str | None]:
    """A file's text and its separator, if known. A workbook's sheet comes as CSV."""
    if Path(path).suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        return _read_sheet(path, sheet), ","
    return read_text(path), delimiter


def _read_sheet(path: FilePath, sheet: str | None) -> str:
    import pandas as pd

    _check_exists(Path(path))
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(entry.file_size for entry in archive.infolist()))
        sheets = pd.read_excel(
            path, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except LimitError:
        raise
    except Exception as error:  # A damaged workbook can fail in any layer of zip and XML.
        raise InputError(
            f"{path} is not a readable .xlsx file; save it as one ({error})"
        ) from error
    filled = {name: cells for name, cells in sheets.items() if not cells.empty}
    if sheet is None and len(filled) > 1:
        raise InputError(f"{path} has the sheets {', '.join(filled)}; pick one with --sheet")
    if not filled:
        raise InputError(f"{path} is empty")
    chosen = next(iter(filled)) if sheet is None else check_choice("sheet", sheet, filled)
    return str(filled[chosen].to_csv(header=False, index=False, lineterminator="\n"))


def _read_bytes(path: Path) -> bytes:
    _check_exists(path)
    _check_size(path, path.stat().st_size)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    _check_size(path, len(data))
    return data


def _check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError(f"there is no file {path}")


def _check_size(path: FilePath, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"{path} holds more than the limit of {MAX_FILE_BYTES >> 20} MiB")
