"""The look that all figures share. pyplot is never used, so no global setting changes."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qsift.errors import check_choice

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"]
FORMATS = [".png", ".svg", ".pdf"]


def panels(count: int = 1, *, columns: int = 3) -> tuple[Figure, list[Axes]]:
    """A figure with `count` plots, `columns` of them in each row."""
    columns = min(columns, count)
    rows = -(-count // columns)
    width = 6.4 if columns == 1 else 10.0
    figure = Figure(figsize=(width, rows * (3.8 if columns < 3 else 2.9)), layout="constrained")
    plots = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    for axes in plots:
        axes.set_prop_cycle(color=COLORS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.set_axisbelow(True)
    return figure, plots


def literal(text: object) -> str:
    """A user's name as a label: matplotlib would read `$` as the start of a formula."""
    return str(text).replace("$", r"\$")


def check_format(path: Path) -> None:
    """Refuse a file ending that `save` cannot write."""
    check_choice("picture format", path.suffix.lower(), FORMATS)


def save(figure: Figure, path: Path) -> None:
    """Write a PNG, SVG or PDF, as the file's ending says."""
    check_format(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=150)
