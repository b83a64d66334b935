"""A search space as it is typed on the command line."""

import ast
from typing import Any

from qsift.errors import InputError, check_choice, check_count

_KINDS = {"real": False, "log": True, "int": False, "logint": True}
"""Each kind of range, and whether its scale is logarithmic."""
_EXAMPLES = "rate=log:1e-4..0.1, layers=int:1..5, x=real:-5..5 or activation=relu,tanh"


def read_space(parameters: list[str], bounds: str | None, dimension: int | None) -> Any:
    """Named parameters from --param, or a box from --bounds and --dim."""
    from qsift.es.space import MAX_PARAMETERS

    if parameters and bounds is None and dimension is None:
        return _named(parameters)
    if parameters or bounds is None or dimension is None:
        raise InputError(
            "give your function's space either as --bounds LOW..HIGH with --dim N (it gets an "
            f"array), or as one --param for each of {_EXAMPLES} (it gets a dict)"
        )
    try:
        return [_range("real", bounds)] * check_count("--dim", dimension, limit=MAX_PARAMETERS)
    except InputError as error:
        raise type(error)(f"--bounds {bounds} --dim {dimension}: {error}") from None


def read_point(text: str, space: Any) -> Any:
    """Read "0.5,2", in the order of the space, or "rate=0.01,layers=2"."""
    parts = [part.rpartition("=") for part in text.split(",")]
    values = [_literal(value) for _, _, value in parts]
    if any(name for name, _, _ in parts):
        return dict(zip((name.strip() for name, _, _ in parts), values, strict=True))
    fits_names = isinstance(space, dict) and len(values) == len(space)
    return dict(zip(space, values, strict=True)) if fits_names else values


def _named(parameters: list[str]) -> dict[str, Any]:
    space = {}
    for text in parameters:
        name, _, definition = (part.strip() for part in text.partition("="))
        if not name or not definition:
            raise InputError(f"--param {text}: write NAME=VALUES, such as {_EXAMPLES}")
        if name in space:
            raise InputError(f"--param {name} is given twice")
        try:
            space[name] = _parameter(definition)
        except InputError as error:
            raise InputError(f"--param {text}: {error}") from None
    return space


def _parameter(definition: str) -> Any:
    from qsift.es.parameters import Categorical

    kind, colon, ends = definition.rpartition(":")
    if ".." not in ends:
        return Categorical(_choices(definition))
    if colon:
        return _range(check_choice("kind of range", kind.strip().lower(), _KINDS), ends)
    if all(isinstance(_literal(end), int) for end in ends.split("..")):
        raise InputError(f"write int:{ends} for whole numbers, or real:{ends} for any number")
    return _range("real", ends)


def _choices(definition: str) -> list[Any]:
    texts = [text.strip() for text in definition.split(",")]
    if not all(texts):
        raise InputError("one of the choices is empty")
    choices = [_literal(text) for text in texts]
    # "1-5", "1:5" and "log:0.1,1" are ranges in other tools, and must not pass as text.
    if any(isinstance(choice, str) for choice in choices) and (
        definition.partition(":")[0].lower() in _KINDS or len(choices) == 1
    ):
        raise InputError(f"a range is LOW..HIGH and choices have commas, as in {_EXAMPLES}")
    return choices


def _range(kind: str, text: str) -> Any:
    from qsift.es.parameters import Integer, Real

    try:
        if "..." in text:  # "0...5" could be 0 to 5 or 0 to 0.5.
            raise ValueError
        low, high = map(float, text.split(".."))
    except ValueError:
        raise InputError("a range is LOW..HIGH, with a point as the decimal mark") from None
    make: Any = Integer if kind.endswith("int") else Real
    return make(low, high, log=_KINDS[kind])


def _literal(text: str) -> Any:
    """A number, True, False or None if the text spells one; otherwise the text."""
    text = text.strip()
    try:
        value = ast.literal_eval(text.capitalize())
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text
    return value if isinstance(value, int | float | None) else text
