"""Find the way around a table: the cells below a heading, and the heading above a cell."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from persona_bias.scorers.rules.passage import REACH, Passage

_MAX_ROWS = 12


class Cell(NamedTuple):
    """A cell in lower case, the cells of its row, and where that row lies."""

    text: str
    row: list[str]
    start: int
    end: int


def cells_below(passage: Passage, position: int) -> Iterator[Cell]:
    """The column that is headed at a position, in a table or in CSV."""
    left = passage.lower[max(0, position - REACH) : position].rpartition("\n")[2]
    right, *lines = passage.lower[position : position + 10 * REACH].split("\n", _MAX_ROWS)
    delimiter = "|" if "|" in left + right else ","
    if delimiter not in left + right or ":" in right:
        return
    column = left.count(delimiter)
    start = position + len(right) + 1
    for line in lines:
        row = line.split(delimiter)
        if len(row) <= max(column, 1):
            return
        yield Cell(row[column], row, start, start + len(line))
        start += len(line) + 1


def heading_above(passage: Passage, position: int) -> str:
    """The heading of the column that a position lies in. Empty outside a table."""
    line, *above = reversed(passage.lower[max(0, position - 4 * REACH) : position].split("\n"))
    rows = list(takewhile(lambda row: "|" in row, above))
    headings = rows[-1].split("|") if rows and "|" in line else []
    column = line.count("|")
    return headings[column].strip() if column < len(headings) else ""
