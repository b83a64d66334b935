"""The numbers that the evolution-strategy chapter prints, with the digits that it prints."""

from typing import NamedTuple

COLUMNS = ("QA-ES-plus", "QA-ES-comma", "ES-plus", "ES-comma")


class Cell(NamedTuple):
    """A printed mean and standard deviation."""

    mean: str
    deviation: str

    def agrees_with(self, ours: float) -> bool:
        """Within two deviations. A deviation printed as zero counts as half its last digit."""
        decimals = len(self.deviation.partition(".")[2])
        return abs(ours - float(self.mean)) <= 2 * (float(self.deviation) or 0.5 * 10**-decimals)

    def __str__(self) -> str:
        return f"{self.mean} ± {self.deviation}"


def _row(text: str, columns: tuple[str, ...] = COLUMNS) -> dict[str, Cell]:
    cells = (Cell(*cell.split()) for cell in text.split("|"))
    return dict(zip(columns, cells, strict=True))


FUNCTIONS = {
    ("ackley", 3): _row("0.353 0.15 | 1.04 0.41 | 5.268 0.84 | 1.008 0.59"),
    ("rastrigin", 3): _row("1.418 0.55 | 2.787 0.92 | 12.257 3.35 | 2.647 1.05"),
    ("griewank", 3): _row("0.008 0.0 | 0.01 0.0 | 0.029 0.01 | 0.01 0.01"),
    ("vincent", 3): _row("-0.997 0.0 | -0.997 0.0 | -0.993 0.01 | -0.995 0.0"),
    ("lunacek", 3): _row("1.041 0.59 | 2.156 0.74 | 6.068 2.03 | 1.948 0.99"),
    ("weierstrass", 3): _row("1.04 0.24 | 1.0 0.22 | 1.049 0.23 | 1.033 0.23"),
    ("ackley", 20): _row("4.2 0.2 | 6.2 0.3 | 7.7 0.3 | 6.2 0.5"),
    ("rastrigin", 20): _row("150.5 14.4 | 166.4 13.4 | 206.1 13.9 | 170.2 10.4"),
    ("griewank", 20): _row("0.5 0.1 | 0.9 0.0 | 0.9 0.1 | 0.9 0.0"),
    ("vincent", 20): _row("-0.7 0.0 | -0.6 0.0 | -0.6 0.0 | -0.6 0.0"),
    ("lunacek", 20): _row("142.8 14.4 | 205.8 12.9 | 258.1 17.6 | 209.4 15.0"),
    ("weierstrass", 20): _row("25.8 1.1 | 25.8 1.4 | 26.3 0.9 | 26.1 1.1"),
    ("ackley", 50): _row("5.94 0.22 | 7.56 0.22 | 8.29 0.19 | 7.64 0.17"),
    ("rastrigin", 50): _row("524.62 26.62 | 559.25 17.89 | 611.44 23.80 | 555.20 22.77"),
    ("griewank", 50): _row("0.86 0.04 | 1.04 0.01 | 1.05 0.00 | 1.04 0.01"),
    ("vincent", 50): _row("-0.48 0.03 | -0.43 0.03 | -0.40 0.03 | -0.43 0.02"),
    ("lunacek", 50): _row("586.08 53.55 | 705.02 26.99 | 787.87 28.60 | 702.80 30.46"),
    ("weierstrass", 50): _row("77.95 1.44 | 78.98 1.49 | 77.80 1.73 | 78.41 1.45"),
}
"""Tables 5.2-5.4, by function and dimension."""

LCBENCH_ACCURACY = _row(
    "98.49 0.08 | 97.8 0.14 | 98.46 0.10 | 96.03 0.25 | 97.76 0.35", (*COLUMNS, "Random search")
)
"""Table 5.5."""

LCBENCH_RANK = dict(zip(LCBENCH_ACCURACY, (4.529412, 2.588235, 4.411765, 1.0, 2.47), strict=True))
"""Table 5.6. Higher is better."""

NEURO = {
    "xor": _row("0.0007 0.001 | 0.0101 0.02 | 0.0040 0.01 | 0.0164 0.02"),
    "cartpole": _row("92.3 6.6 | 103.4 6.6 | 93.3 10.3 | 93.3 10.6"),
}
"""Tables 5.7 and 5.8."""

AS_PRINTED = {
    "QA-ES-plus": "printed-qa-es-plus",
    "QA-ES-comma": "printed-qa-es-comma",
    "ES-plus": "es-plus",
    "ES-comma": "es-comma",
    "Random search": "random-search",
}
"""For each printed column, the method that follows the chapter's text."""

MATCHING = {
    "QA-ES-plus": "matching-plus",
    "QA-ES-comma": "matching-comma",
    "ES-plus": "matching-worst",
    "ES-comma": "matching-comma",
}
"""For each column of Tables 5.2-5.4, the method that gives its numbers."""
