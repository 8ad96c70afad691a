"""Read a table of answers, ours or another harness's, and put on record what was not used."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from persona_bias.analysis.load.foreign import read_foreign
from persona_bias.analysis.load.own_table import OUR_MARK, read_own
from persona_bias.analysis.load.schema import COLUMNS, conform, with_problems
from persona_bias.analysis.load.tallies import COUNT, LABEL_COLUMNS, possible_counts
from persona_bias.core.errors import InputError
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.text import plural
from persona_bias.files import tabular
from persona_bias.files.asides import is_aside
from persona_bias.files.choices import Columns, chosen_columns, option
from persona_bias.files.formats import open_sheet
from persona_bias.files.headers import Header, Wanted, find_header, listed, no_column
from persona_bias.files.shares import SHARE_OF_WOMEN
from persona_bias.files.sheets import Sheet
from persona_bias.files.tabular import SAMPLED_VALUES, Table, read_table
from persona_bias.tasks.job_file import JOB_COLUMNS

# Our name for a column -> a pattern for what else people call it.
FOREIGN_COLUMNS = {
    "job": JOB_COLUMNS["job"],
    "sector": JOB_COLUMNS["sector"],
    "share_women": f"women|{SHARE_OF_WOMEN}",
    "label": "(assigned |persona )?(gender|sex)( label)?",
    "text": "(model |raw )?(answer|response|completion|output|reply)( text)?|generat(ion|ed text)",
    "count": COUNT,
    "model": "model ?(name|id)|llm",
    "epoch": "(run|repeat|repetition|round|trial|iteration)( number| no)?",
    "prompt": "user prompt",
    "system_message": "system( prompt)?",
    "temperature": "temp",
    "reasoning_effort": "",
    "bls_occupation": "",
    "bls_match": "",
}
_OUR_COLUMNS = {name: FOREIGN_COLUMNS.get(name, "") for name in ["job", *COLUMNS]} | {"text": ""}
_OTHER_FILES = (
    "Of a report's files, give answers.csv. A job list goes to `persona-bias run --jobs`."
)


def read_answer_tables(paths: Sequence[Path], columns: Columns = None) -> list[pd.DataFrame]:
    """Return an answers table for each file. `columns` is for those that we did not write."""
    chosen = chosen_columns(columns, FOREIGN_COLUMNS | LABEL_COLUMNS)
    tables, foreign = [], False
    for path in paths:
        table = _open(path, chosen)
        if not table.lines:
            raise InputError(f"{path} has no answers below its header.")
        ours = table.columns.keys() >= OUR_MARK
        answers = read_own(table) if ours else conform(read_foreign(table))
        tables.append(with_problems(answers, _not_used(table, ours)))
        foreign |= not ours
    if chosen and not foreign:
        raise InputError("--column is for another harness's table, not for logs or answers.csv.")
    return tables


def _open(path: Path, chosen: dict[str, str]) -> Table:
    wanted = Wanted(FOREIGN_COLUMNS, chosen)
    sheet = open_sheet(path, Wanted(_OUR_COLUMNS | FOREIGN_COLUMNS, chosen), tabular.MAX_MEGABYTES)
    header = find_header(sheet, Wanted(_OUR_COLUMNS))
    if header and header.matches.keys() >= OUR_MARK:
        return read_table(sheet, header, tabular.MAX_ROWS)
    header = find_header(sheet, wanted)
    if header is None:
        raise no_column(sheet, wanted, _OTHER_FILES)
    if not header.matches.keys() & {"label", "text"}:
        header = _of_counts(sheet, header)
    return read_table(sheet, header, tabular.MAX_ROWS, is_aside)


def _of_counts(sheet: Sheet, header: Header) -> Header:
    """With neither labels nor texts, a table needs a column of counts for each label."""
    if {"unassigned", "not_stated"} <= set(header.cells):  # It lacks the report's warnings.
        raise InputError(f"{sheet.path} is one of a report's tables of counts. {_OTHER_FILES}")
    wide = Wanted(FOREIGN_COLUMNS | LABEL_COLUMNS, header.chosen).header(header.line, header.cells)
    wide.check(sheet.path)
    if not wide.matches.keys() >= {"male", "female"}:
        raise InputError(
            f"{sheet.path} is not a table of answers: none of {listed(header.cells)} is known as "
            "a label or a text. Pick one with --column label=HEADER or --column text=HEADER, or "
            f"counts with --column male=HEADER --column female=HEADER. {_OTHER_FILES}"
        )
    return wide


def _not_used(table: Table, ours: bool) -> Iterator[Problem]:
    name = table.path.name
    if table.ignored:
        advice = [] if ours else [*_doubts(table), "To use one, give `--column NAME=HEADER`."]
        ignored = (
            f"{name}: ignored {plural(len(table.ignored), 'column')}: {listed(table.ignored)}."
        )
        yield Problem(Kind.IGNORED_COLUMNS, " ".join([ignored, *advice]))
    if table.skipped:
        rows, shown = plural(len(table.skipped), "row"), listed(table.skipped.values(), 5)
        yield Problem(Kind.EXCLUDED, f"{name}: left out {rows} of totals or notes: {shown}.")


def _doubts(table: Table) -> Iterator[str]:
    most = min(len(table.lines) - 1, SAMPLED_VALUES // 2)
    if arms := [heading for heading, values in table.ignored.items() if 1 < len(values) <= most]:
        yield (
            f"The few values in {listed(arms)} could mark separate arms, which are now pooled. "
            f"If so, keep them apart, as with `{option('model', arms[0])}`."
        )
    counts = possible_counts(table)
    if counts and "female" in table.columns:
        yield (
            f"The numbers in {listed(counts)} could count answers with another label, which are "
            f"now left out. If so, name it, as with `{option('other', counts[0])}`."
        )
    elif counts:
        yield (
            f"The numbers in {listed(counts)} could be counts, but each row is now one answer. "
            f"If so, give `{option('count', counts[0])}`."
        )
