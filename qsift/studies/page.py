"""One self-contained HTML page from paragraphs, tables and plots. All text is escaped."""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from pathlib import Path
from typing import TypeAlias

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from qsift.stats import Interval


@dataclass(frozen=True, eq=False)
class Table:
    """A frame without its index. A cell may hold an `Interval`. `name` is its file's name."""

    name: str
    frame: pd.DataFrame
    caption: str

    @property
    def header(self) -> list[str]:
        return [str(column) for column in self.frame.columns]

    @property
    def rows(self) -> list[list[str]]:
        return [list(map(cell_text, row)) for row in self.frame.itertuples(index=False)]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it is aligned on the right."""
        return [
            any(isinstance(value, Number | Interval) and not pd.isna(value) for value in column)
            for _, column in self.frame.items()
        ]


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure. `name` is its file's name."""

    name: str
    figure: Figure
    caption: str

    @cached_property
    def svg(self) -> bytes:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="svg", bbox_inches="tight", metadata={"Date": None})
        return buffer.getvalue()

    @property
    def data_url(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


@dataclass(frozen=True)
class Code:
    """Text shown in a fixed-width font, line by line."""

    text: str


Block: TypeAlias = str | Table | Plot | Code


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. A plain string is a paragraph."""

    title: str
    blocks: Sequence[Block]


def cell_text(value: object) -> str:
    """A table cell as it is shown: four digits, and a dash where there is no value."""
    if isinstance(value, Interval):
        return _interval_text(value)
    if isinstance(value, float):
        if math.isnan(value):
            return "-"
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return "-" if value is None else str(value)


def _interval_text(interval: Interval) -> str:
    """Rounded to the second digit of the interval's width, since further digits are noise."""
    width = interval.high - interval.low
    if not width > 0 or math.isclose(interval.low, interval.high):
        return cell_text(interval.estimate)
    form = ".4g" if math.isinf(width) else ".3g"
    if 1e-3 <= max(abs(interval.low), abs(interval.high)) < 1e6:
        form = f"z.{max(0, 1 - math.floor(math.log10(width)))}f"
    return "{} [{}, {}]".format(*(format(number, form) for number in interval))


def write_page(path: Path, title: str, introduction: str, sections: Sequence[Section]) -> None:
    """Write a page that needs no other file, no script and no network."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("qsift.studies"), autoescape=True, trim_blocks=True
    )
    environment.tests["instance"] = isinstance
    html = environment.get_template("page.html").render(
        title=title, introduction=introduction, sections=sections, Table=Table, Plot=Plot, Code=Code
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(html, encoding="utf-8")
