"""Read a table as people save it, and write one that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from persona_bias.core.errors import InputError
from persona_bias.files.headers import Header

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

# An apostrophe in front keeps a spreadsheet from running a cell. Text that already has such
# apostrophes gets one more, so that taking one off always gives back the original.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


@dataclass(frozen=True)
class Table:
    """The cells of a file as text, by column, with the line on which each row starts."""

    path: Path
    lines: list[int]
    columns: Mapping[str, list[str]]

    def parse(self, column: str, read: Callable[[str], T]) -> list[T]:
        """Return `read` of each cell, adding the line to its errors. No column reads as blanks."""
        cells = self.columns.get(column) or [""] * len(self.lines)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = read(_unescape(cell))
            except InputError as error:
                raise self.error(cells.index(cell), f"{column} {error}") from None
        return [values[cell] for cell in cells]

    def error(self, row: int, problem: str) -> InputError:
        """Return an error that names the line of the row with this index."""
        return line_error(self.path, self.lines[row], problem)


def line_error(path: Path, line: int, problem: str) -> InputError:
    """Return an error that names a line of a file."""
    return InputError(f"{path}, line {line}: {problem}")


def read_bytes(path: Path, max_megabytes: int) -> bytes:
    """Return a file's content, once it is known to be UTF-8 text within the limit."""
    limit = max_megabytes * 1_000_000
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {max_megabytes} MB.")
    try:
        data.decode("utf-8")
        fault = data.find(b"\0", 0, 4)  # UTF-16 can be valid UTF-8, but no text starts so.
    except UnicodeDecodeError as error:
        fault = error.start
    if fault >= 0:
        line = len(data[: fault + 1].splitlines())
        raise line_error(path, line, 'this is not UTF-8 text. Save the file as "CSV UTF-8".')
    return data


def lines_of(data: bytes) -> Iterator[str]:
    """Return the lines of a file, with their endings and without a byte-order mark."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")


def read_table(path: Path, data: bytes, header: Header, max_rows: int) -> Table:
    """Return the cells below `header`, in the columns that it has recognised."""
    for name, found in header.matches.items():
        if len(found) > 1:
            both = " and ".join(repr(header.cells[index]) for index in found[:2])
            problem = f"{both} could each be the {name} column. Give the name {name} to only one."
            raise line_error(path, header.line, problem)
    wanted = header.columns.values()
    lines: list[int] = []
    cells: list[str] = []
    shared: dict[str, str] = {}  # Most cells repeat, and are kept in memory once.
    for line, row in _rows(path, islice(lines_of(data), header.line, None), header):
        if len(lines) == max_rows:
            raise line_error(path, line, f"there are more rows than the limit of {max_rows:,}.")
        if "".join(row[len(header.cells) :]).strip():
            raise line_error(
                path,
                line,
                f"there are more cells than the header's {len(header.cells)}. "
                f"Put double quotes around a value that holds {header.delimiter!r}.",
            )
        size = len(row)
        picked = [row[index] if index < size else "" for index in wanted]
        cells += map(shared.setdefault, picked, picked)
        lines.append(line)
    columns = {name: cells[at :: len(wanted)] for at, name in enumerate(header.columns)}
    return Table(path, lines, columns)


def write_csv(table: "pd.DataFrame", path: str | Path) -> None:
    """Write `table` as UTF-8, with floats at full precision and no cell that runs as a formula."""
    import pandas as pd  # Here, so that the task loads without it.

    safe = table.rename(columns=_escape)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = pd.Series(map(_escape, safe[name].tolist()), safe.index, dtype=object)
    # With any other line ending, a lone carriage return in a cell is left unquoted.
    safe.to_csv(path, index=False, lineterminator="\r\n", errors="backslashreplace")


def _rows(path: Path, lines: Iterable[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with its line. Empty rows, and the headers of joined files, are left out."""
    csv.field_size_limit(2**31 - 1)  # A model's answer can be longer than the default allows.
    # Strict, because a quote left open would otherwise swallow the rows below it.
    reader = csv.reader(
        lines, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True
    )
    line = header.line + 1
    try:
        for row in reader:
            if any(map(str.strip, row)) and not header.repeats(row):
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error:
        problem = 'a quoted value is not closed where its cell ends. Write a " inside one as "".'
        raise line_error(path, line, problem) from None


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
