"""Read our own answers.csv back, as it was written or as a spreadsheet has saved it."""

import re
from collections.abc import Callable

import pandas as pd

from persona_bias.analysis.load.foreign import read_label
from persona_bias.analysis.load.schema import COLUMNS, conform, problems_in
from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.files import cells
from persona_bias.files.headers import quoted
from persona_bias.files.shares import read_shares
from persona_bias.files.tabular import Table

# No other harness has all of these. Without them, a column such as `log` could mean anything.
OUR_MARK = {"label", "draw", "text_hash", "model_id"}
# Text in which a space at either end is part of the value.
_VERBATIM = {"prompt", "wording", "system_message", "evidence", "error", "text"}
# A spreadsheet saves these in its own language.
_TRUE = {"true", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {"false", "0", "falsch", "faux", "falso", "onwaar"}
_HALF_A_PAIR = re.compile(r"\\u(d[89a-f][0-9a-f]{2})")


def read_own(table: Table) -> pd.DataFrame:
    """Return the answers table that `table` was written from, with any labels changed since."""
    columns: dict[str, pd.Series] = {}
    for name, dtype in COLUMNS.items():
        values = read_shares(table) if name == "share_women" else table.parse(name, _READERS[name])
        # With their types given, whole numbers beside blanks do not pass through floats.
        columns[name] = pd.Series(values, dtype=dtype)
    columns["text"] = pd.Series(map(_as_given, columns["text"], columns["text_hash"]), dtype="str")
    return _credit_edits(conform(pd.DataFrame(columns, copy=False)))


def _as_given(text: str, text_hash: str) -> str:
    """UTF-8 cannot hold half a surrogate pair. The hash tells its escape from the same letters."""
    restored = _HALF_A_PAIR.sub(lambda escape: chr(int(escape[1], 16)), text)
    return restored if restored != text and digest(restored) == text_hash else text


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
        raise InputError(f"{quoted(cell)} is not as a report wrote it.") from None
    return cell.strip()


def _boolean(cell: str) -> bool | None:
    word = cells.title_key(cell)
    if word in _TRUE | _FALSE:
        return word in _TRUE
    if cells.is_missing(cell):
        return None
    raise InputError(f"{quoted(cell)} is neither TRUE nor FALSE.")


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
