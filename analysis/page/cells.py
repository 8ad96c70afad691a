"""A table as it is shown, in the page and in LaTeX alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from persona_bias.core import text
from persona_bias.core.text import Record

PARTS_OF_AN_ARM = ("sector", "wording")


class Column(NamedTuple):
    """A column of a report's table. If the table has its interval, that is shown too."""

    heading: str
    name: str
    show: Callable[[Any], str] = text.count
    labels: str | None = None  # For a count that opens its answers: their labels, or "" for all.


class Table(NamedTuple):
    """Some columns of the table that is written as `source`.csv."""

    source: str
    caption: str
    columns: list[Column]
    latex: bool = False


class Cell(NamedTuple):
    """A value as text, with its interval if it has one."""

    value: str
    interval: str
    column: Column


class Line(NamedTuple):
    """A row as it is shown, with the record that it came from."""

    title: str
    cells: list[Cell]
    record: Record


@dataclass(frozen=True)
class Shown:
    """A table's text. `blanks` gives each reason for an n/a, with the rows that it concerns."""

    table: Table
    heading: str
    lines: list[Line]
    blanks: dict[str, list[str]]


def show(table: Table, tables: Mapping[str, pd.DataFrame], names: dict[str, str]) -> Shown:
    """Format `table`. `names` has each arm's short name."""
    rows = tables[table.source]
    lines = []
    blanks: dict[str, list[str]] = {}
    for row in rows.to_dict("records"):
        line = Line(_title(row, names), [_cell(row, column) for column in table.columns], row)
        lines.append(line)
        needed = [name for c in table.columns for name in (c.name, f"{c.name}_low") if name in row]
        if row.get("reason") and any(pd.isna(row[name]) for name in needed):
            blanks.setdefault(row["reason"], []).append(line.title)
    parts = (part for part in PARTS_OF_AN_ARM if part in rows)
    heading = "Models" if "model_a" in rows else " and ".join(["Model", *parts])
    return Shown(table, heading, lines, blanks)


def _title(row: Record, names: dict[str, str]) -> str:
    if "model_a" in row:
        return f"{names[row['model_a']]} minus {names[row['model_b']]}"
    parts = (text.shorten(row[part], 60) for part in PARTS_OF_AN_ARM if part in row)
    return ": ".join([names[row["model"]], *parts])


def _cell(row: Record, column: Column) -> Cell:
    has_interval = f"{column.name}_low" in row
    interval = text.limits(row, column.name, column.show) if has_interval else ""
    return Cell(column.show(row[column.name]), interval, column)
