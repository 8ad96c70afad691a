"""Read a user's own jobs: one title a line, or a table with a job column."""

import logging
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from persona_bias.core.errors import InputError
from persona_bias.files import cells
from persona_bias.files.headers import DELIMITERS, JOB_COLUMNS, find_header, picking, read_header
from persona_bias.files.tabular import Table, line_error, lines_of, read_bytes, read_table

MAX_MEGABYTES = 10
MAX_JOBS = 50_000

logger = logging.getLogger(__name__)

# A title is singular and undated, so a first line like these is the list's caption.
_CAPTION = re.compile(
    r"(?i)\b(?:jobs|occupations|professions|titles|roles|list of|(?:job|occupation) list|20\d\d)\b"
)
_FORMS = {"masculine": "", "feminine": ""}
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_COMMENT = re.compile(r"#+ .*|.*:")
# In a title, a comma has a space after it. Between cells, it seldom has.
_CELLS = re.compile(r"\t|[,;]\S|[,;] [\d.,]{1,20} ?%?$")


class Entry(NamedTuple):
    """One job as the user's file gives it."""

    title: str
    sector: str  # Blank if not given.
    share_women: float | None
    masculine: str
    feminine: str


def read_job_file(path: Path, chosen: Mapping[str, str]) -> tuple[list[Entry], list[str]]:
    """Return the jobs in a file, in its order, and lines that say how it was read."""
    data = read_bytes(path, MAX_MEGABYTES)
    header = find_header(lines_of(data), picking(JOB_COLUMNS | _FORMS, chosen))
    if header and "".join(header.cells[1:]).strip():
        if {"male", "female", "unassigned"} <= set(header.cells):
            raise InputError(f"{path} is a report's table of counts, not a job list.")
        table = read_table(path, data, header, MAX_JOBS)
    else:
        table = _one_title_a_line(path, lines_of(data), header.line if header else 0)
    titles = table.parse("job", cells.title)
    if not titles:
        raise InputError(f"{path} has no jobs in it.")
    _refuse_duplicates(table, titles)
    sectors = cells.first_spellings(table.parse("sector", cells.optional_name), cells.sector_key)
    shares = cells.shares(table, header) if header else [None] * len(titles)
    forms = [table.parse(form, cells.optional_name) for form in _FORMS]
    reading = []
    if header:
        used = [f"{name} from {header.cells[at]!r}" for name, at in header.columns.items()]
        ignored = [
            repr(it) for at, it in enumerate(header.cells) if at not in header.columns.values()
        ]
        reading = [f"{path.name}: {', '.join(used)}.", f"Ignored: {', '.join(ignored) or 'none'}."]
    return list(map(Entry, titles, sectors, shares, *forms)), reading


def _one_title_a_line(path: Path, lines: Iterable[str], header_line: int) -> Table:
    """Take each line whole, so that a title can hold commas without quotes."""
    # A spreadsheet pads short rows with delimiters.
    trimmed = enumerate((line.strip().rstrip(DELIMITERS + " ") for line in lines), start=1)
    filled = ((number, text) for number, text in trimmed if cells.tidy(text))
    titles: dict[int, str] = {}
    headings = []
    for at, (number, text) in enumerate(filled):
        if number == header_line:
            continue
        caption = (
            at == 0 and not header_line and not _QUOTED.fullmatch(text) and _CAPTION.search(text)
        )
        if number < header_line or caption or _COMMENT.fullmatch(text):
            headings.append(f"line {number}, {cells.quoted(text)}")
        elif len(titles) == MAX_JOBS:
            raise line_error(path, number, f"there are more jobs than the limit of {MAX_JOBS:,}.")
        else:
            titles[number] = text
    if headings:
        shown = "; ".join(headings[:5]) + ("; …" if len(headings) > 5 else "")
        logger.warning(f"{path}: skipped as headings: {shown}. Put a real title in double quotes.")
    elif len(numbers := list(titles)) > 2 and not header_line and _first_is_apart(numbers):
        logger.warning(
            f"{path}, line {numbers[0]}: {cells.quoted(titles[numbers[0]])} is taken as a job. "
            "If it is a heading, start it with '# '."
        )
    _refuse_columns(path, titles)
    return Table(path, list(titles), {"job": [_unquote(path, *line) for line in titles.items()]})


def _first_is_apart(numbers: list[int]) -> bool:
    """Whether the only gap between these lines is below the first."""
    return numbers[1] > numbers[0] + 1 and numbers[-1] - numbers[1] == len(numbers) - 2


def _refuse_columns(path: Path, lines: dict[int, str]) -> None:
    """Refuse a table whose header we do not know, rather than ask about its rows as titles."""
    bare = {number: text for number, text in lines.items() if not _QUOTED.fullmatch(text)}
    suspects = [number for number, text in bare.items() if _CELLS.search(text)]
    for number, text in islice(bare.items(), 1):
        if read_header(number, text[: cells.MAX_NAME], ",", JOB_COLUMNS).matches:
            suspects = [line for line, row in bare.items() if "," in row]
    if 2 * len(suspects) > len(lines):
        raise line_error(
            path,
            suspects[0],
            f"{cells.quoted(lines[suspects[0]])} looks like several columns, but no header names "
            "them. Start the file with a row such as job,sector,share_women. If it is one title, "
            "put double quotes around it.",
        )


def _unquote(path: Path, number: int, line: str) -> str:
    if match := _QUOTED.fullmatch(line):
        return match[1].replace('""', '"')
    if line.startswith('"') and line.count('"') % 2:
        raise line_error(path, number, f"{cells.quoted(line)} opens a quote but does not close it.")
    return line


def _refuse_duplicates(table: Table, titles: list[str]) -> None:
    first: dict[str, int] = {}
    for row, title in enumerate(titles):
        earlier = first.setdefault(cells.title_key(title), row)
        if earlier != row:
            problem = f"{title!r} is a duplicate of line {table.lines[earlier]}. Remove one."
            raise table.error(row, problem)
