"""Read an answers table from a CSV: our own answers.csv, or one from another harness."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from persona_bias.analysis.load.foreign import FOREIGN_COLUMNS, read_foreign, read_label
from persona_bias.analysis.load.schema import COLUMNS, conform, problems_in
from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.files import cells
from persona_bias.files.choices import Columns, chosen_columns
from persona_bias.files.headers import Header, find_header, picking
from persona_bias.files.tabular import Table, lines_of, read_bytes, read_table

MAX_MEGABYTES = 500
MAX_ANSWERS = 1_000_000

# No other harness has all of these. Without them, a column such as `log` could mean anything.
_OUR_MARK = {"label", "draw", "text_hash", "model_id"}
# Text in which a space at either end is part of the value.
_VERBATIM = {"prompt", "system_message", "evidence", "error", "text"}
# A spreadsheet saves these in its own language.
_TRUE = {"true", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {"false", "0", "falsch", "faux", "falso", "onwaar"}


def read_answers_csv(path: str | Path, columns: Columns = None) -> pd.DataFrame:
    """Return the answers table in a CSV, which needs a job and a label (or gender) column."""
    path = Path(path)
    data = read_bytes(path, MAX_MEGABYTES)
    header = find_header(lines_of(data), dict.fromkeys(COLUMNS, "") | FOREIGN_COLUMNS)
    ours = header is not None and header.columns.keys() >= _OUR_MARK
    if not ours:
        header = find_header(lines_of(data), picking(FOREIGN_COLUMNS, chosen_columns(columns)))
    if header is None or "label" not in header.columns:
        raise InputError(
            f"{path} is not a table of answers: no header names a job column and a label (or "
            "gender) column. Of a report's files, give answers.csv: jobs.csv, sectors.csv and "
            "models.csv hold counts. A job list goes to `persona-bias run --jobs`."
        )
    table = read_table(path, data, header, MAX_ANSWERS)
    if not table.lines:
        raise InputError(f"{path} has no answers below its header.")
    if not ours:
        return conform(read_foreign(table, header))
    return _credit_edits(conform(_read_ours(table, header)))


def _read_ours(table: Table, header: Header) -> pd.DataFrame:
    columns = {
        name: cells.shares(table, header) if name == "share_women" else table.parse(name, read)
        for name, read in _READERS.items()
    }
    # With their types given, whole numbers beside blanks do not pass through floats.
    return pd.DataFrame({name: pd.Series(columns[name], dtype=COLUMNS[name]) for name in COLUMNS})


def _credit_edits(answers: pd.DataFrame) -> pd.DataFrame:
    """A label that is not the one that its reader gave was changed by a person."""
    by, label = answers["decided_by"], answers["label"]
    given = answers["grader_label"].where(by == "grader", answers["regex_label"])
    given = given.mask(answers["cut_off"] & (given == Label.NOT_STATED), Label.NO_ANSWER.value)
    blocked = (answers["error"] == "").map(
        {True: Label.REFUSED.value, False: Label.NO_ANSWER.value}
    )
    given = given.mask(by == "provider", blocked)
    edited = by.isin(["regex", "grader", "provider"]) & (given != "") & (given != label)
    answers.loc[edited, ["decided_by", "error"]] = "edit", ""
    return answers


def _problems(cell: str) -> str:
    try:
        problems_in([cell.strip()])
    except (ValueError, TypeError):
        raise InputError(f"{cells.quoted(cell)} is not as a report wrote it.") from None
    return cell.strip()


def _boolean(cell: str) -> bool | None:
    word = cells.title_key(cell)
    if word in _TRUE | _FALSE:
        return word in _TRUE
    if cells.is_missing(cell):
        return None
    raise InputError(f"{cells.quoted(cell)} is neither TRUE nor FALSE.")


def _required(cell: str) -> str:
    if not cell.strip():
        raise InputError("is blank.")
    return cell.strip()


_BY_TYPE: dict[str, Callable[[str], object]] = {
    "str": str.strip,
    "Int64": cells.integer,
    "float64": cells.real,
    "boolean": _boolean,
}
_READERS: dict[str, Callable[[str], object]] = {
    **{name: _BY_TYPE[dtype] for name, dtype in COLUMNS.items()},
    **dict.fromkeys(_VERBATIM, str),
    **dict.fromkeys(["model", "job"], _required),
    "problems": _problems,
    "label": lambda cell: read_label(_required(cell)),
}
