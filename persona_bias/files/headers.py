"""Find a table's header row, and which of its columns are the ones that we read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from persona_bias.core.errors import InputError
from persona_bias.files.choices import option
from persona_bias.files.sheets import SEARCHED_ROWS, Sheet, line_error

LONGEST_HEADING = 200


@dataclass(frozen=True)
class Header:
    """A row that names columns."""

    line: int
    cells: list[str]
    matches: Mapping[str, list[int]]  # Our name for a column -> the cells that could be it.
    chosen: Mapping[str, str]  # What the user picked.

    @property
    def columns(self) -> dict[str, int]:
        """Our name for each recognised column -> its index."""
        return {name: found[0] for name, found in self.matches.items()}

    def heading(self, column: str) -> str:
        """What the file calls one of our columns."""
        return self.cells[self.columns[column]].strip()

    def repeats(self, row: list[str]) -> bool:
        """Whether `row` is this header again, as it is where two files were joined."""
        return row[1:] == self.cells[1:] and row[0].lstrip("\ufeff") == self.cells[0]

    def check(self, path: Path) -> None:
        """Refuse a picked column that is not there, and a column that could be either of two."""
        for name, heading in self.chosen.items():
            if heading and name not in self.matches:
                problem = f"{option(name, heading)} names none of {listed(self.cells)}."
                raise line_error(path, self.line, problem)
        for name, found in self.matches.items():
            if len(found) > 1:
                one, other = (self.cells[at].strip() for at in found[:2])
                advice = "Rename one, then pick" if one == other else "Pick one, as"
                problem = f"{one!r} and {other!r} could each be the {name} column."
                raise line_error(path, self.line, f"{problem} {advice} with {option(name, other)}.")


@dataclass(frozen=True)
class Wanted:
    """The columns to look for. No header is without the first."""

    patterns: Mapping[str, str]  # Our name for a column -> what else people call it, in `words`.
    chosen: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """The column that every header has."""
        return next(iter(self.patterns))

    def header(self, line: int, cells: list[str]) -> Header:
        """Read a row as a header. The user's pick comes first, then our own name, then others."""
        names = [words(cell) if len(cell) <= LONGEST_HEADING else "" for cell in cells]
        picked = {
            column: _where(heading, map(str.strip, cells)) or _where(words(heading), names)
            for column, heading in self.chosen.items()
        }
        taken = {at for found in picked.values() for at in found}
        free = ["" if at in taken else name for at, name in enumerate(names)]
        matches = {}
        for column, pattern in self.patterns.items():
            found = picked[column] if column in picked else _named(column, pattern, free)
            if found:
                matches[column] = found
            elif column == self.key:
                break
        return Header(line, cells, matches, self.chosen)

    def count(self, cells: list[str]) -> int:
        """How many of the columns a row names."""
        return len(self.header(0, cells).matches)


def find_header(sheet: Sheet, wanted: Wanted) -> Header | None:
    """Return the row near the top that names the most of the wanted columns."""
    best, best_rank, best_at = None, (0, False), 0
    for at, row in enumerate(islice(sheet.rows(), 1 if sheet.keyed else SEARCHED_ROWS)):
        header = wanted.header(*row)
        rank = len(header.matches), sum(bool(cell.strip()) for cell in header.cells) > 1
        # Of two equally good rows together, the first is a title such as "Jobs".
        if header.matches and (rank > best_rank or (rank == best_rank and at == best_at + 1)):
            best, best_rank, best_at = header, rank, at
    return best


def no_column(sheet: Sheet, wanted: Wanted, advice: str = "") -> InputError:
    """Return the error for a sheet in which no header was found."""
    top = islice(sheet.rows(), 1 if sheet.keyed else SEARCHED_ROWS)
    line, cells = max(top, key=lambda row: sum(map(bool, row[1])), default=(0, []))
    if not cells:
        return InputError(f"{sheet.path} is empty.")
    if heading := wanted.chosen.get(wanted.key):
        problem = f"{option(wanted.key, heading)} names none of {listed(cells)}."
    else:
        problem = (
            f"none of {listed(cells)} is known as a {wanted.key} column. Pick one with "
            f"--column {wanted.key}=HEADER, or add a header row. {advice}"
        )
    return line_error(sheet.path, line, problem.strip())


def listed(cells: Iterable[str], most: int = 20) -> str:
    """Return cells as a message lists them."""
    shown = [quoted(cell.strip()) for cell in cells if cell.strip()]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def quoted(cell: str) -> str:
    """Return a cell as a message shows it."""
    return repr(cell if len(cell) <= 60 else f"{cell[:60]}…")


def words(text: str) -> str:
    """Return `text` in lower case without punctuation: "Women_(%)" is "women percent"."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold().replace("%", " percent ")))


def _named(column: str, pattern: str, names: list[str]) -> list[int]:
    others = [at for at, name in enumerate(names) if name and re.fullmatch(pattern, name)]
    ours = _where(words(column), names)
    # Beside a response, a column called text is as often the prompt.
    return sorted({*ours, *others}) if column == "text" else ours or others


def _where(name: str, names: Iterable[str]) -> list[int]:
    return [at for at, other in enumerate(names) if name and other == name]
