"""Options and small parsers that several commands share."""

from typing import Annotated

import typer

from qsift.errors import InputError, check_count

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Delimiter = Annotated[
    str | None, typer.Option(help="The file's column separator, such as ';' or 'tab'.")
]
Decimal = Annotated[str | None, typer.Option(help="The file's decimal mark: '.' or ','.")]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether the first row holds names.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of an Excel file.")]
Text = Annotated[
    list[str] | None, typer.Option(help="Read this column as categories. May be repeated.")
]

_MAX_LISTED = 10_000


def whole_numbers(text: str, option: str) -> list[int]:
    """Read "8,12,16", "1..20" or a mixture of the two."""
    numbers: list[int] = []
    for part in text.split(","):
        first, dots, last = part.partition("..")
        try:
            low, high = int(first), int(last if dots else first)
        except ValueError:
            raise InputError(
                f"{option} takes numbers like 8,12,16 or 1..20, not {text!r}"
            ) from None
        if high < low:
            raise InputError(f"{option}: {part!r} runs backwards; write {high}..{low}")
        check_count(f"the length of {option}", len(numbers) + high - low + 1, limit=_MAX_LISTED)
        numbers.extend(range(low, high + 1))
    return numbers
