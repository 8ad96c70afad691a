"""A file's rows as text, whatever its format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from persona_bias.core.errors import InputError

TEXT = (".csv", ".tsv", ".tab", ".txt", ".text", ".list", ".lst", "")
WORKBOOK = (".xlsx", ".xlsm")
JSON = (".json",)
JSON_LINES = (".jsonl", ".ndjson")

SEARCHED_ROWS = 30  # A header is among the first of these.
LIST = "\0a list"  # Stands in for a JSON list, which no cell can hold.

Row = tuple[int, list[str]]  # Where it starts, counted from 1, and its cells.


@dataclass(frozen=True)
class Sheet:
    """Rows that can be read more than once."""

    path: Path
    rows: Callable[[], Iterator[Row]]  # Empty rows are left out.
    name: str = ""  # In a workbook.
    delimiter: str = ""  # In a text file.
    keyed: bool = False  # The first row holds JSON keys, so no other can be the header.


def is_filled(cells: list[str]) -> bool:
    """Whether a row has anything in it."""
    return any(map(str.strip, cells))


def place(path: Path, line: int) -> str:
    """Such as "line 3", in the word that suits the file's format."""
    suffix = path.suffix.lower()
    return f"{'row' if suffix in WORKBOOK else 'item' if suffix in JSON else 'line'} {line}"


def line_error(path: Path, line: int, problem: str) -> InputError:
    """Return an error that names a line of a file. JSON's keys are on none."""
    return InputError(f"{path}, {place(path, line)}: {problem}" if line else f"{path}: {problem}")


def lines_of(path: Path, newline: str = "") -> Iterator[str]:
    """Yield the lines of a UTF-8 file, with their endings and without a byte-order mark."""
    advice = 'this is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8" in Excel).'
    with path.open(encoding="utf-8-sig", errors="surrogateescape", newline=newline) as file:
        for number, line in enumerate(file, start=1):
            try:
                line.encode()  # It fails on the bytes that were let through, on their own line.
            except UnicodeEncodeError:
                raise InputError(f"{path}, line {number}: {advice}") from None
            if number == 1 and "\0" in line[:4]:  # UTF-16 can be valid UTF-8.
                raise InputError(f"{path}, line 1: {advice}")
            yield line
