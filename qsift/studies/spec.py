"""A study as its TOML file describes it: a kind, a grid and seeds."""

import dataclasses
import importlib
import itertools
import math
import tomllib
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from qsift import references
from qsift.errors import InputError, check_choice, check_count, check_number, naming
from qsift.studies.kind import Kind
from qsift.tables.text import FilePath, read_text

MAX_TASKS = 1_000_000

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("builtin").glob("*.toml"))}

_TYPE_NAMES = {str: "text in quotes", int: "a whole number", bool: "true or false"}


@dataclasses.dataclass(frozen=True)
class Study:
    """What to run. `load_study` makes one and checks it."""

    kind: str
    title: str
    points: tuple[Mapping[str, Any], ...]
    """The distinct points of the grid, each with every setting filled in."""
    seeds: tuple[int, ...]
    source: str
    quick: bool


def load_study(study: FilePath, *, quick: bool = False) -> Study:
    """Read a TOML file, or a built-in study by name. `quick` applies its [quick] table."""
    path = Path(study)
    if not path.is_file() and not path.suffix:
        path = BUILT_IN[check_choice("built-in study", str(study), BUILT_IN)]
    source = read_text(path)
    with naming(study):
        try:
            return _parse(source, path.stem, quick)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"not valid TOML: {error}") from error


def find_kind(name: str) -> Kind[Any]:
    """A built-in kind, or a user's own as "module:name"."""
    if ":" in name:
        kind = references.resolve(name)
    else:
        module = check_choice("kind", name, BUILT_IN).replace("-", "_")
        kind = importlib.import_module(f"qsift.studies.kinds.{module}").KIND
    if not isinstance(kind, Kind):
        raise InputError(f"{name} is not a studies.Kind")
    return kind


def _parse(source: str, default_title: str, quick: bool) -> Study:
    top = _table(tomllib.loads(source), "the file", ["kind", "title", "seeds", "grid", "quick"])
    if "kind" not in top:
        raise InputError(f'it needs a line kind = "...", with one of: {", ".join(BUILT_IN)}')
    name = _typed("kind", top["kind"], str)
    name = name if ":" in name else name.lower()
    settings = find_kind(name).settings
    seeds, grids = _seeds(top.get("seeds", 1)), _grids(top.get("grid", {}), settings)
    small = _table(top.get("quick", {}), "[quick]", ["seeds", "grid"])
    small_grids = _grids(small.get("grid", {}), settings)
    if quick:
        if not small:
            raise InputError("it has no [quick] table to say what --quick runs")
        seeds = _seeds(small["seeds"]) if "seeds" in small else seeds
        replaces = isinstance(small.get("grid"), list)
        grids = small_grids if replaces else [grid | small_grids[0] for grid in grids]
    size = sum(math.prod(map(len, grid.values())) for grid in grids)
    check_count("the number of tasks", size * len(seeds), limit=MAX_TASKS)
    title = _typed("title", top.get("title", default_title), str)
    return Study(name, title, _points(grids, settings), seeds, source, quick)


def _table(value: object, where: str, keys: Iterable[str]) -> dict[str, Any]:
    """A TOML table with its keys checked, whatever their letter case."""
    if not isinstance(value, dict):
        raise InputError(f"{where} must be a table of keys, not {value!r}")
    spelling = {key.lower(): key for key in keys}
    table = {}
    for written, item in value.items():
        key = written.strip().lower().replace("-", "_")
        key = spelling[check_choice(f"key in {where}:", key, spelling)]
        if key in table:
            raise InputError(f"{where} sets {key} twice")
        table[key] = item
    return table


def _seeds(value: object) -> tuple[int, ...]:
    if not isinstance(value, list):
        return tuple(range(check_count("seeds", value, limit=MAX_TASKS)))
    return tuple(
        dict.fromkeys(check_count("a seed", seed, minimum=0, limit=2**63 - 1) for seed in value)
    )


def _grids(value: object, settings: type) -> list[dict[str, list[Any]]]:
    types = typing.get_type_hints(settings)
    names = [field.name for field in dataclasses.fields(settings)]
    return [
        {
            key: [_typed(key, item, types[key]) for item in _listed(key, items)]
            for key, items in _table(grid, "[grid]", names).items()
        }
        for grid in _listed("grid", value)
    ]


def _listed(key: str, value: object) -> list[Any]:
    if value == []:
        raise InputError(f"{key} is an empty list, so there would be nothing to run")
    return value if isinstance(value, list) else [value]


def _typed(key: str, value: object, wanted: type) -> Any:
    """The value in its one canonical form, so that 1 and 1.0 name the same task."""
    if wanted is float:
        return check_number(key, value)
    if wanted is int and isinstance(value, float) and value.is_integer():
        return int(value)
    if wanted in _TYPE_NAMES and type(value) is not wanted:
        raise InputError(f"{key} must be {_TYPE_NAMES[wanted]}, not {value!r}")
    return value.strip() if isinstance(value, str) else value


def _points(grids: list[dict[str, list[Any]]], settings: type) -> tuple[dict[str, Any], ...]:
    fields = dataclasses.fields(settings)
    required = [field.name for field in fields if field.default is dataclasses.MISSING]
    points = {}
    for grid in grids:
        if missing := [name for name in required if name not in grid]:
            raise InputError(f"[grid] needs {' and '.join(missing)}")
        for values in itertools.product(*grid.values()):
            checked = settings(**dict(zip(grid, values, strict=True)))
            point = {field.name: getattr(checked, field.name) for field in fields}
            points[tuple(point.values())] = point
    return tuple(points.values())
