"""Read a user's own jobs: a table with a job column, or a plain list of titles."""

import re
from pathlib import Path
from typing import NamedTuple

from persona_bias.core.errors import InputError
from persona_bias.core.text import plural
from persona_bias.files import cells
from persona_bias.files.asides import is_aside
from persona_bias.files.choices import Columns, chosen_columns
from persona_bias.files.formats import open_sheet
from persona_bias.files.headers import Wanted, find_header, listed, quoted
from persona_bias.files.shares import SHARE_OF_WOMEN, read_shares
from persona_bias.files.sheets import is_filled, place
from persona_bias.files.tabular import Table, read_table
from persona_bias.files.title_list import plain_lines, read_title_list

MAX_MEGABYTES = 10
MAX_JOBS = 50_000

# Our name for a column -> a pattern for what else people call it.
JOB_COLUMNS = {
    "job": "(job|occupation|profession)( ?(title|name))?s?|titles?|role|position",
    "sector": "(job |occupation )?(sector|industry)",
    "share_women": f"women|females?|{SHARE_OF_WOMEN}",
    "masculine": "",
    "feminine": "",
}

# In statistical tables, such a row adds up those below it.
_GROUP = re.compile(r"(?i).+ occupations:?")


class Entry(NamedTuple):
    """One job as the user's file gives it."""

    title: str
    sector: str  # Blank if not given, as are the two forms.
    share_women: float | None
    masculine: str
    feminine: str


class JobFile(NamedTuple):
    """A file's jobs, in its order, and sentences that say how it was read."""

    entries: list[Entry]
    reading: list[str]
    skipped: str  # The sentence on lines that were left out, if any were.


def read_job_file(path: Path, columns: Columns = None) -> JobFile:
    """Return the jobs in a file."""
    table = _read(path, Wanted(JOB_COLUMNS, chosen_columns(columns, JOB_COLUMNS)))
    if not table.lines:
        raise InputError(f"{path} has no jobs in it. {_skipped(table)}".strip())
    if not table.columns["job"][0].strip():
        raise table.error(0, "job is blank. If the header spans several rows, join them into one.")
    titles = table.parse("job", cells.title)
    _refuse_duplicates(table, titles)
    entries = map(
        Entry,
        titles,
        cells.first_spellings(table.parse("sector", cells.optional_name), cells.sector_key),
        read_shares(table),
        table.parse("masculine", cells.optional_name),
        table.parse("feminine", cells.optional_name),
    )
    return JobFile(found := list(entries), _reading(table, found), _skipped(table))


def _read(path: Path, wanted: Wanted) -> Table:
    sheet = open_sheet(path, wanted, MAX_MEGABYTES)
    # A list's quotes need not follow CSV's rules, so its header is looked for line by line.
    header = find_header(plain_lines(sheet, wanted) if sheet.delimiter else sheet, wanted)
    if header is None or not (sheet.keyed or is_filled(header.cells[1:])):
        return read_title_list(sheet, header, wanted, MAX_JOBS)
    header = find_header(sheet, wanted) or header
    if {"male", "female", "unassigned"} <= set(header.cells):
        raise InputError(f"{path} is a report's table of counts, not a job list.")
    return read_table(sheet, header, MAX_JOBS, _is_no_job)


def _is_no_job(title: str, alone: bool) -> bool:
    return is_aside(title, alone) or bool(_GROUP.fullmatch(title))


def _refuse_duplicates(table: Table, titles: list[str]) -> None:
    first: dict[str, int] = {}
    for row, title in enumerate(titles):
        earlier = first.setdefault(cells.title_key(title), row)
        if earlier == row:
            continue
        problem = f"{title!r} is a duplicate of {table.place(earlier)}"
        if table.ignored and (differing := table.differing(earlier, row)):
            raise table.error(
                row,
                f"{problem}, and the rows differ by {listed(differing)}. Keep one row for each "
                f"job, such as those of one {differing[0]!r}.",
            )
        raise table.error(row, f"{problem}. Remove one.")


def _reading(table: Table, entries: list[Entry]) -> list[str]:
    start = f"{table.path.name}: {plural(len(entries), 'job')}"
    if not table.header.cells:
        return [f"{start}, with no header. The first is {entries[0].title!r}."]
    used = (f"{name} from {table.header.heading(name)!r}" for name in table.columns)
    lines = [f"{start}. Columns used: {', '.join(used)}."]
    if known := next((entry for entry in entries if entry.share_women is not None), None):
        lines.append(f"  Shares are read as in {known.title!r}: {known.share_women:.1%} women.")
    if table.ignored:
        advice = "To use one, give --column NAME=HEADER."
        lines.append(f"  Columns ignored: {listed(table.ignored)}. {advice}")
    return lines


def _skipped(table: Table) -> str:
    shown = [f"{place(table.path, line)}, {quoted(text)}" for line, text in table.skipped.items()]
    more = f"; and {len(shown) - 10:,} more" if len(shown) > 10 else ""
    return f"Skipped as headings, totals or notes: {'; '.join(shown[:10])}{more}." if shown else ""
