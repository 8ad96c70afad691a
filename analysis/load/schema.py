"""The answers table: one row for each answer. Everything in a report is computed from it.

Its columns are the fields of the records in core/records.py. Text that is not known is "", and a
number that is not known is NA.
"""

import json
from collections.abc import Iterable
from typing import get_args

import pandas as pd

from persona_bias.core.labels import Label
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.records import LOG_ONLY, Arm, Asking, Decision, Occupation, Origin
from persona_bias.core.wordings import ENGLISH

_FIELDS = {
    name: field
    for record in (Decision, Occupation, Arm, Asking, Origin)
    for name, field in record.model_fields.items()
    if LOG_ONLY not in field.metadata
}
_DTYPES = {bool: "boolean", int: "Int64", float: "float64"}


def _dtype(annotation: object) -> str:
    kinds = get_args(annotation) or [annotation]
    return next((dtype for kind, dtype in _DTYPES.items() if kind in kinds), "str")


# Column -> pandas dtype. The dataset itself comes first, and its text last.
COLUMNS: dict[str, str] = {
    name: _dtype(_FIELDS[name].annotation)
    for name in ["model", "sector", "job", "epoch", "label", *_FIELDS]
}
_COUNTS_AND_FLAGS = {
    name: field.default for name, field in _FIELDS.items() if isinstance(field.default, int)
}


def conform(rows: pd.DataFrame, keep: Iterable[str] = ()) -> pd.DataFrame:
    """Return `rows` with exactly the table's columns, in order and typed, and then `keep`."""
    table = rows.reindex(columns=[*COLUMNS, *keep]).reset_index(drop=True)
    for name, dtype in COLUMNS.items():
        if dtype == "str":
            column = table[name]
            table[name] = (column if column.dtype == "str" else column.astype(object)).fillna("")
    table = table.astype(COLUMNS).fillna(_COUNTS_AND_FLAGS)
    table["wording"] = table["wording"].mask(table["wording"] == "", table["prompt"])
    # Format 1 asked only in English. It had no column for a cut-off answer, and credited its label
    # to the provider.
    table.loc[(table["language"] == "") & (table["versions"] != ""), "language"] = ENGLISH
    cut_off = (table["decided_by"] == "provider") & (table["label"] == Label.NO_ANSWER)
    cut_off &= table["error"] == ""
    table.loc[cut_off, "cut_off"], table.loc[cut_off, "decided_by"] = True, "regex"
    return table


def with_problems(answers: pd.DataFrame, problems: Iterable[Problem]) -> pd.DataFrame:
    """Add `problems` to every row, so that they outlast filtering, joining and saving."""
    added = [[problem.kind, problem] for problem in problems]
    if not added:
        return answers
    cells = {
        cell: json.dumps(
            [*(kept := json.loads(cell or "[]")), *(new for new in added if new not in kept)],
            ensure_ascii=False,
        )
        for cell in answers["problems"].unique()
    }
    return answers.assign(problems=answers["problems"].map(cells).astype("str"))


def problems_in(cells: Iterable[str]) -> list[Problem]:
    """The problems that cells of the `problems` column hold, each once."""
    stored = (pair for cell in sorted(set(cells)) if cell for pair in json.loads(cell))
    return list(dict.fromkeys(Problem(Kind(kind), message) for kind, message in stored))
