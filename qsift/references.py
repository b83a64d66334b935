"""A user's own code, named as "module:name"."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from qsift.errors import InputError


def resolve(reference: str) -> Any:
    """Import "module:name" from an installed package or the current folder."""
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        return pkgutil.resolve_name(reference.replace(".py:", ":"))
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        raise InputError(
            f"cannot load {reference!r} ({type(error).__name__}: {error}). "
            "Write module:name, for a module.py in the current folder or an installed one"
        ) from error
