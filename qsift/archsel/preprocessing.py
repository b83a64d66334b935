"""From a user's columns to network inputs, in parts that unpickle without qsift."""

from operator import methodcaller
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from qsift.archsel.columns import MAX_CATEGORIES, Column


def preprocessor(table: Any, columns: tuple[Column, ...], *, standardize: bool) -> Any:
    """An unfitted transformer for tables like `table`."""
    by_name = all(isinstance(column.name, str) for column in columns)
    dtypes = list(table.dtypes) if hasattr(table, "dtypes") else [table.dtype] * len(columns)
    routes: dict[str, list[Any]] = {}
    for position, (column, dtype) in enumerate(zip(columns, dtypes, strict=True)):
        route = "code" if column.kind == "category" and dtype.kind in "iuf" else column.kind
        routes.setdefault(route, []).append(column.name if by_name else position)
    steps = {
        "number": _numbers(standardize=standardize),
        "flag": _numbers(standardize=False),  # Scaling would blow a rare flag up.
        "category": _categories("str"),
        "code": _categories("float64"),  # As text, 1 and 1.0 would be two categories.
    }
    used = [(route, step, routes[route]) for route, step in steps.items() if route in routes]
    return ColumnTransformer(used, sparse_threshold=0)


def _numbers(*, standardize: bool) -> Pipeline:
    """A blank becomes the mean, and a further input says that it was blank."""
    imputer = SimpleImputer(add_indicator=True, keep_empty_features=True)
    # Centre first: in one step, a small spread around 1e12 would pass for rounding error.
    scalers = [StandardScaler(with_std=False, copy=False), StandardScaler(copy=False)]
    return make_pipeline(_cast("float64"), imputer, *(scalers if standardize else []))


def _categories(dtype: str) -> Pipeline:
    """One input for each category. A blank is a category, and a new value counts as a rare one."""
    encoder = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_CATEGORIES, sparse_output=False
    )
    return make_pipeline(_cast(dtype), encoder)


def _cast(dtype: str) -> FunctionTransformer:
    return FunctionTransformer(methodcaller("astype", dtype), feature_names_out="one-to-one")
