"""The PROBEN1 classification sets (Prechelt, 1994) that the paper uses, and their file format."""

from pathlib import Path

import numpy as np

from qsift.arrays import Floats, Indices
from qsift.errors import InputError, check_choice

_SOURCE = (
    "https://raw.githubusercontent.com/jeffheaton/proben1/1c63a400c5811fdd924510e08ccdba631d118c96"
)
_SHA256 = {
    "cancer": "5b52fa97d1db5af5f4b31563ae19c536abb500f36012623b61ec1ec149d634c9",
    "card": "8f40ae157636053793e5ff0b4534ef177a8e46facbb23f6671a5ca0a4911dfb3",
    "diabetes": "861ce702681972348e0b9337485fb5c08f66616ed8eb50423498f817dd32ea1e",
    "gene": "02fd78c25ece0908b93246e4292ef18d13b7f11bd5f35e358a33da3be2a46273",
    "glass": "9d6181819d162c766e2924012c9654d154b45af97690286635e25d3cb75ccc88",
    "heart": "99d1d2069241709ca3371a341539f920086f0c8ae55683153c5d71714e802c62",
    "horse": "7d81df6dac069f50f1458b04e441c58d15702e545111e55e9b782296600e3470",
    "mushroom": "f7d44860f2cf7dd0b6cfda8e044b5286006274fc70dd47cbcd9ad2a211b2e1f5",
}
_HEADER = [
    "bool_in",
    "real_in",
    "bool_out",
    "real_out",
    "training_examples",
    "validation_examples",
    "test_examples",
]

PROBEN1 = tuple(_SHA256)
"""The names that `load_proben1` takes."""


def load_proben1(name: str) -> tuple[Floats, Indices]:
    """The features and classes of a named set, from QSIFT_DATA or downloaded once."""
    return read_proben1(proben1_path(name))


def proben1_path(name: str) -> Path:
    """The local file of a named set."""
    from qsift.downloads import fetch

    path = f"{check_choice('PROBEN1 set', name, PROBEN1)}/{name}1.dt"
    return fetch(f"proben1/{path}", url=f"{_SOURCE}/{path}", sha256=_SHA256[name])


def read_proben1(path: str | Path) -> tuple[Floats, Indices]:
    """The features and classes (0, 1, ...) of a `.dt` file, in the file's order."""
    from qsift.tables import read_text

    lines = [line for line in read_text(path).splitlines() if line.strip()]
    header = _read_header(lines[: len(_HEADER)], path)
    inputs, outputs = header["bool_in"] + header["real_in"], header["bool_out"]
    if header["real_out"] or not outputs or not inputs:
        raise InputError(f"{path} is no classification set: it needs inputs and only bool_out")
    body = lines[len(_HEADER) :]
    promised = sum(count for key, count in header.items() if key.endswith("_examples"))
    if len(body) != promised or not body:
        raise InputError(f"{path} has {len(body)} examples, but its header promises {promised}")
    values = _read_examples(body, inputs + outputs, path)
    features, flags = values[:, :inputs], values[:, inputs:] > 0
    if outputs == 1:
        return features, flags[:, 0].astype(np.int64)
    unclear = np.flatnonzero(flags.sum(axis=1) != 1)
    if unclear.size:
        raise InputError(f"{path}: example {unclear[0] + 1} does not have exactly one output set")
    return features, flags.argmax(axis=1)


def _read_header(lines: list[str], path: str | Path) -> dict[str, int]:
    pairs = [line.partition("=") for line in lines]
    header = {key.strip().lower(): value.strip() for key, _, value in pairs}
    for key in _HEADER:
        if not header.get(key, "").isdecimal() or len(header[key]) > 12:
            raise InputError(f"{path} is not a PROBEN1 file: it has no line like {key}=9 on top")
    return {key: int(header[key]) for key in _HEADER}


def _read_examples(lines: list[str], width: int, path: str | Path) -> Floats:
    try:
        values = np.loadtxt(lines, ndmin=2, comments=None)
    except ValueError as error:
        cause = str(error).partition(";")[0]  # The rest advises on NumPy's own arguments.
        raise InputError(f"{path}: the examples cannot be read: {cause}") from error
    if values.shape[1] != width:
        raise InputError(
            f"{path} has {values.shape[1]} values an example, but its header promises {width}"
        )
    return values
