"""Find a table's header row, its delimiter, and which of its columns are the ones that we read."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

DELIMITERS = ",;\t"
SEARCHED_LINES = 30
LONGEST_HEADER = 20_000

# The columns that job lists and answer tables share -> a pattern for what people call them.
JOB_COLUMNS = {
    "job": "(job|occupation|profession)( ?(title|name))?s?|titles?|role|position",
    "sector": "(job |occupation )?(sector|industry)",
    "share_women": "women|share|(?=.*(women|female)).*(share|percent|pct|proportion|fraction).*",
}


@dataclass(frozen=True)
class Header:
    """A row that names columns."""

    line: int  # Counted from 1.
    delimiter: str
    padded: bool  # Typed with a space after each delimiter.
    cells: list[str]
    matches: Mapping[str, list[int]]  # Our name for a column -> the cells that could be it.

    @property
    def columns(self) -> dict[str, int]:
        """Our name for each recognised column -> its index."""
        return {name: found[0] for name, found in self.matches.items()}

    def repeats(self, row: list[str]) -> bool:
        """Whether `row` is this header again."""
        return row[1:] == self.cells[1:] and row[0].lstrip("\ufeff") == self.cells[0]


def picking(patterns: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, str]:
    """Return `patterns`, with the headers that the user picked in place of ours."""
    return {**patterns, **{name: re.escape(words(header)) for name, header in chosen.items()}}


def find_header(lines: Iterable[str], patterns: Mapping[str, str]) -> Header | None:
    """Return the line near the top that names a job column and the most of the other `patterns`."""
    top = [
        (number, line[:LONGEST_HEADER])
        for number, line in enumerate(islice(lines, SEARCHED_LINES), start=1)
        if line.strip(DELIMITERS + " \r\n")
    ]
    best, best_at = None, 0
    for at, (number, line) in enumerate(top):
        readings = [read_header(number, line, delimiter, patterns) for delimiter in DELIMITERS]
        header = max(readings, key=lambda reading: len(reading.matches))
        below = "".join(text for _, text in top[at + 1 : at + 2])
        # "Jobs, 2025" and "examiner, title" are phrases, unless the next row has columns too.
        phrase = len(header.matches) == 1 and header.padded and header.delimiter not in below
        if "job" not in header.matches or phrase:
            continue
        # Of two equally good lines in a row, the first is a title such as "Jobs".
        if best is None or len(header.matches) + (at == best_at + 1) > len(best.matches):
            best, best_at = header, at
    return best


def read_header(number: int, line: str, delimiter: str, patterns: Mapping[str, str]) -> Header:
    """Read one line as a header. A column with our own name beats one with another name for it."""
    padded = f"{delimiter} " in line
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=padded))
    names = [words(cell) for cell in cells]
    matches = {
        column: [at for at, name in enumerate(names) if name == ours]
        or [at for at, name in enumerate(names) if name and re.fullmatch(pattern, name)]
        for column, pattern in patterns.items()
        for ours in [words(column)]
    }
    return Header(number, delimiter, padded, cells, {c: at for c, at in matches.items() if at})


def words(text: str) -> str:
    """Return `text` in lower case without punctuation: "Women_(%)" is "women percent"."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold().replace("%", " percent ")))
