"""Read a table as people save it, and write one that is safe to open in a spreadsheet."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from persona_bias.core.errors import InputError
from persona_bias.files.formats import open_sheet
from persona_bias.files.headers import Header, Wanted, find_header, listed
from persona_bias.files.sheets import LIST, Sheet, is_filled, line_error, place

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

MAX_MEGABYTES = 2_000
MAX_ROWS = 5_000_000
SAMPLED_VALUES = 100

# An apostrophe in front keeps a spreadsheet from running a cell. Text that already has such
# apostrophes gets one more, so that taking one off always gives back the original.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


@dataclass(frozen=True)
class Table:
    """The cells of a file as text, by column, with the line on which each row starts."""

    sheet: Sheet
    header: Header
    lines: list[int]
    columns: Mapping[str, list[str]]
    ignored: Mapping[str, set[str]] = field(default_factory=dict)  # Headings, with some values.
    skipped: Mapping[int, str] = field(default_factory=dict)  # Totals and notes, by line.

    @property
    def path(self) -> Path:
        """The file."""
        return self.sheet.path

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

    def place(self, row: int) -> str:
        """Such as "line 3", for the row with this index."""
        return place(self.path, self.lines[row])

    def error(self, row: int, problem: str) -> InputError:
        """Return an error that names the line of the row with this index."""
        return line_error(self.path, self.lines[row], problem)

    def column_at(self, at: int) -> list[str]:
        """Read a column that was ignored."""
        kept = set(self.lines)
        return ["".join(cells[at : at + 1]) for line, cells in self.sheet.rows() if line in kept]

    def differing(self, row: int, other: int) -> list[str]:
        """The headings of the ignored columns in which two rows differ."""
        lines = self.lines[row], self.lines[other]
        one, two = (cells for line, cells in self.sheet.rows() if line in lines)
        pairs = zip(map(str.strip, self.header.cells), one, two, strict=False)
        return [name for name, a, b in pairs if name in self.ignored and a.strip() != b.strip()]


def read_columns(path: str | Path, names: Sequence[str]) -> Table:
    """Return the columns with these names, from a table in any format that a person has saved.

    Example:
        >>> table = read_columns("review.xlsx", ["id", "label"])
        >>> dict(zip(table.parse("id", str.strip), table.parse("label", str.strip)))
    """
    wanted = Wanted(dict.fromkeys(names, ""))
    sheet = open_sheet(Path(path), wanted, MAX_MEGABYTES)
    header = find_header(sheet, wanted)
    if header is None or len(header.matches) < len(names):
        raise InputError(f"{path} needs a header row with the columns {listed(names)}.")
    return read_table(sheet, header, MAX_ROWS)


def read_table(
    sheet: Sheet, header: Header, max_rows: int, skip: Callable[[str, bool], bool] | None = None
) -> Table:
    """Return the cells below `header`, in the columns that it has recognised.

    `skip` is asked of each row's title, and told whether the row has nothing else in it.
    """
    path, width, used = sheet.path, len(header.cells), list(header.columns.values())
    header.check(path)
    unused: dict[int, set[str]] = {at: set() for at in range(width) if at not in used}
    lines: list[int] = []
    cells: list[str] = []
    skipped: dict[int, str] = {}
    shared: dict[str, str] = {}  # Most cells repeat, and are kept in memory once.
    for line, row in sheet.rows():
        if line <= header.line or header.repeats(row):
            continue
        if len(lines) + len(skipped) == max_rows:
            raise line_error(path, line, f"there are more rows than the limit of {max_rows:,}.")
        row += [""] * (width - len(row))
        if skip:
            filled = list(filter(str.strip, row))
            title = row[used[0]].strip() or filled[0]
            if skip(title, len(filled) == 1 and width > 1):
                skipped[line] = title
                continue
        if len(row) > width and is_filled(row[width:]):
            raise line_error(path, line, _too_many_cells(sheet, width))
        picked = [row[at] for at in used]
        cells += map(shared.setdefault, picked, picked)
        for at, values in unused.items():
            if len(values) < SAMPLED_VALUES and (value := row[at][:100].strip()):
                values.add(value)
        lines.append(line)
    columns = {name: cells[at :: len(used)] for at, name in enumerate(header.columns)}
    if shared.get(LIST) is LIST:  # Not a text that merely equals it.
        index, at = divmod(cells.index(LIST), len(used))
        problem = f"{header.cells[used[at]]!r} holds a list. Give each item a row of its own."
        raise line_error(path, lines[index], problem)
    ignored = {
        header.cells[at].strip() or f"unnamed column {at + 1}": values
        for at, values in unused.items()
        if values or header.cells[at].strip()
    }
    return Table(sheet, header, lines, columns, ignored, skipped)


def write_csv(table: "pd.DataFrame", path: str | Path) -> None:
    """Write `table` as UTF-8, with floats at full precision and no cell that runs as a formula."""
    import pandas as pd  # Here, so that the task loads without it.

    safe = table.rename(columns=_escape)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = pd.Series(map(_escape, safe[name].tolist()), safe.index, dtype=object)
    # With any other line ending, a lone carriage return in a cell is left unquoted.
    safe.to_csv(path, index=False, lineterminator="\r\n", errors="backslashreplace")


def _too_many_cells(sheet: Sheet, width: int) -> str:
    quote = f"Put double quotes around a value that holds {sheet.delimiter!r}."
    advice = quote if sheet.delimiter else "Give each column a heading."
    return f"there are more cells than the header's {width}. {advice}"


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
