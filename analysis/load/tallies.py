"""Tables of counts: with a label and a count in each row, or with a column for each label."""

import re

import numpy as np
import pandas as pd

from persona_bias.core.errors import InputError
from persona_bias.core.labels import SPELLINGS, Label
from persona_bias.files import cells, tabular
from persona_bias.files.choices import option
from persona_bias.files.headers import listed
from persona_bias.files.tabular import Table

_HOW_MANY = "(n|num|number|counts?|total)"
_ANSWERS = "(answers|responses|samples|personas)"
COUNT = f"{_HOW_MANY}(( of)? {_ANSWERS})?|(answer|response|sample) count|freq(uency)?|tally"


def _headings(label: Label) -> str:
    # "Men" and "women" head a workforce's numbers.
    names = {label.replace("_", " "), *SPELLINGS[label].split(", ")} - {"men", "women"}
    return f"({_HOW_MANY} )?({'|'.join(sorted(names))})s?( {_HOW_MANY})?"


LABEL_COLUMNS = {label.value: _headings(label) for label in Label}
_NUMBER = re.compile(r"[\d.,]+ ?%?")


def one_row_an_answer(table: Table, rows: pd.DataFrame, arm: list[str]) -> pd.DataFrame:
    """Repeat each of `rows` for as many answers as it counts. Most tables count none."""
    if "female" in table.columns:
        counts = _by_label(table)
        labelled = [rows.assign(label=label, labelled=True) for label in counts]
        rows, sizes = pd.concat(labelled), [size for column in counts.values() for size in column]
    elif "count" in table.columns:
        sizes = table.parse("count", _required_count)
        if set(sizes) == {1}:
            return rows
        if "count" not in table.header.chosen:
            _refuse_doubtful_counts(table, rows, arm)
    else:
        _refuse_hidden_counts(table, rows, arm)
        return rows
    if not 0 < (total := sum(sizes)) <= tabular.MAX_ROWS:
        limit = f", which is over the limit of {tabular.MAX_ROWS:,}" if total else ""
        raise InputError(f"{table.path} counts {total:,} answers{limit}.")
    answers = rows.iloc[np.repeat(np.arange(len(rows)), sizes)].reset_index(drop=True)
    return answers.assign(epoch=pd.Series(index=answers.index, dtype="Int64"))


def possible_counts(table: Table) -> list[str]:
    """The ignored columns that could be counts of answers."""
    if table.columns.keys() & {"count", "text"} or "count" in table.header.chosen:
        return []
    return [
        heading
        for heading, values in table.ignored.items()
        if values and all(map(_NUMBER.fullmatch, values)) and not _numbers_rows(values, table)
    ]


def _numbers_rows(values: set[str], table: Table) -> bool:
    size = min(len(table.lines), tabular.SAMPLED_VALUES)
    return any(values == set(map(str, range(first, first + size))) for first in (0, 1))


def _by_label(table: Table) -> dict[str, list[int]]:
    counts = {
        name: table.parse(name, cells.count) for name in LABEL_COLUMNS if name in table.columns
    }
    sums = [sum(row) for row in zip(*counts.values(), strict=True)]
    if "count" in table.columns:
        for row, stated in enumerate(table.parse("count", _required_count)):
            if stated != sums[row]:
                raise table.error(
                    row,
                    f"the counts add up to {sums[row]:,}, but {table.header.heading('count')!r} is "
                    f"{stated:,}. Give counts, not percents, with a column for every label.",
                )
    elif all(99 <= size <= 101 for size in sums) and "female" not in table.header.chosen:
        raise InputError(
            f"{table.path}: every row adds up to 100, so these could be percents, which do not say "
            "how many answers there were. If they are counts, say so with "
            f"{option('female', table.header.heading('female'))}."
        )
    return counts


def _required_count(cell: str) -> int:
    if not cell.strip():
        raise InputError("is blank. If the column does not count answers, give --column count=")
    return cells.count(cell)


def _refuse_doubtful_counts(table: Table, rows: pd.DataFrame, arm: list[str]) -> None:
    """A column called "n" can also number the answers, or count their words."""
    spelled = rows[[*arm, "job"]].assign(label=table.parse("label", cells.title_key))
    if table.columns.keys() & {"text", "epoch"} or spelled.duplicated().any():
        heading = table.header.heading("count")
        ignored = "\nIf one of these sets arms apart, pick it with --column model=HEADER: "
        raise InputError(
            f"{table.path}: {heading!r} could count answers, but the rows have texts or epochs, or "
            f"repeat a job and label. If it does, say so with {option('count', heading)}. If each "
            "row is one answer, give --column count="
            + (ignored + listed(table.ignored) if table.ignored else "")
        )


def _refuse_hidden_counts(table: Table, rows: pd.DataFrame, arm: list[str]) -> None:
    """Read as answers, a row for each job and label would make any model look even-handed."""
    numbers = possible_counts(table)
    if not numbers or "epoch" in table.columns or rows.duplicated([*arm, "job", "label"]).any():
        return
    jobs = len(rows.drop_duplicates([*arm, "job"]))
    if jobs > 1 and len(rows) >= 1.5 * jobs:
        raise InputError(
            f"{table.path} has one row for each job and label, as a table of counts does. Pick the "
            f"counts, as with {option('count', numbers[0])}. Shares cannot stand in for them. If "
            "each row is one answer, give --column count="
        )
