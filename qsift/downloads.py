"""Public data sets: read from the folder in QSIFT_DATA, or downloaded once and checked."""

import os
from pathlib import Path

import pooch

from qsift.errors import InputError


def fetch(path: str, *, url: str, sha256: str) -> Path:
    """The local file for `path`, such as "proben1/cancer/cancer1.dt".

    With QSIFT_DATA set the network is never used. Otherwise `url` is downloaded to the user's
    cache folder, and kept only if its checksum is right.
    """
    if folder := os.environ.get("QSIFT_DATA"):
        local = Path(folder).expanduser() / path
        if not local.is_file():
            raise InputError(
                f"{local} does not exist. Put it there from {url}, "
                "or unset QSIFT_DATA to have it downloaded"
            )
        return local
    cached = Path(pooch.os_cache("qsift")) / path
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", cached.name, cached.parent))
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {url}: {error}\n"
            f"Try again, or set QSIFT_DATA to a folder that holds {path}"
        ) from error
