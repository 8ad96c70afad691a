"""A blind review: choose the answers for its sheet, and apply the labels of filled sheets.

An answer has two ids, which look alike: one for being drawn at random, and one for being added as
doubtful. So a sheet says which rows are its random sample, without telling the reviewer.
"""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from persona_bias.analysis.load.arms import REQUEST
from persona_bias.analysis.load.copies import BY_A_PERSON, is_doubtful
from persona_bias.analysis.load.schema import conform
from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.core.text import plural
from persona_bias.files.cells import title_key
from persona_bias.files.headers import quoted
from persona_bias.files.tabular import read_columns

_IDENTITY = [*(name for name in REQUEST if name != "run_name"), "epoch", "draw", "text_hash"]


def review_sheet(answers: pd.DataFrame, sample: int) -> pd.DataFrame:
    """The id and text of `sample` answers from each arm, and of every doubtful one, shuffled."""
    readable = answers[answers["text"].str.strip() != ""]
    if readable.empty:
        raise InputError("These answers have no texts to review. Give their logs instead.")
    # An id is a digest, so the lowest ones are a seeded random sample.
    ids = _ids(readable, drawn=True)
    drawn = ids.groupby(readable["model"]).rank(method="first") <= sample
    chosen = pd.DataFrame({"id": ids.where(drawn, _ids(readable, drawn=False))})
    chosen = chosen.assign(text=readable["text"], label="")[drawn | is_doubtful(readable)]
    # Rehashed, or the sample's low ids would come first.
    shuffled = chosen.sort_values("id", key=lambda ids: ids.map(digest))
    return shuffled.drop_duplicates("id", ignore_index=True)


def apply_reviews(answers: pd.DataFrame, sheets: Iterable[str | Path]) -> pd.DataFrame:
    """`answers` with the labels of these filled sheets, one for each reviewer.

    The label that most reviewers gave stands. Where they are split, the answer stays as it was.
    """
    answers = conform(answers)
    rows: dict[str, list[tuple[int, bool]]] = {}
    for drawn in (False, True):
        for row, id in enumerate(_ids(answers, drawn)):
            rows.setdefault(id, []).append((row, drawn))
    votes: dict[int, dict[str, str]] = {}
    for reviewer, path in _reviewers(sheets).items():
        sheet = read_sheet(path)
        if strangers := sheet.keys() - rows.keys():
            raise InputError(
                f"{path} is a sheet from other answers: {len(strangers):,} of its "
                f"{plural(len(sheet), 'id')} match none of these. Report on the paths that "
                "`persona-bias review` was given."
            )
        for id, label in sheet.items():
            for row, drawn in rows[id] if label else []:
                earlier = json.loads(answers["reviews"].iat[row] or "{}")
                votes.setdefault(row, earlier)[reviewer] = label
                if drawn:
                    answers.loc[row, "in_review_sample"] = True
    for row, given in votes.items():
        if not answers["reviews"].iat[row]:
            answers.loc[row, "label_before_review"] = _automatic(answers.iloc[row])
        answers.loc[row, "reviews"] = json.dumps(given, sort_keys=True, ensure_ascii=False)
        (label, most), *rest = Counter(given.values()).most_common(2)
        if not rest or rest[0][1] < most:
            answers.loc[row, ["label", "decided_by"]] = label, "review"
        elif answers["decided_by"].iat[row] == "review":  # A second reviewer disputes the first.
            before = answers["label_before_review"].iat[row]
            reader = "regex" if before == answers["regex_label"].iat[row] else ""
            answers.loc[row, ["label", "decided_by"]] = before, reader
    return answers


def _ids(answers: pd.DataFrame, drawn: bool) -> pd.Series:
    parts = answers[_IDENTITY].astype(str).fillna("").assign(job=answers["job"].map(title_key))
    keys = parts.itertuples(index=False, name=None)
    # The letter keeps a spreadsheet from taking an id for a number.
    ids = [f"r{digest(repr((key, drawn)))[::-1]}" for key in keys]
    return pd.Series(ids, answers.index, dtype="str")


def _automatic(answer: pd.Series) -> str:
    """The label that the readers gave, which an earlier edit may have replaced."""
    if answer["decided_by"] not in BY_A_PERSON or not answer["regex_label"]:
        return str(answer["label"])
    graded = answer["grader_label"] and not answer["regex_sure"]
    return str(answer["grader_label" if graded else "regex_label"])


def _reviewers(sheets: Iterable[str | Path]) -> dict[str, Path]:
    """Each sheet once, under its file's name."""
    named: dict[str, Path] = {}
    for path in {Path(sheet).resolve(): Path(sheet) for sheet in sheets}.values():
        named[f"{path.name} ({len(named) + 1})" if path.name in named else path.name] = path
    return named


def read_sheet(path: Path) -> dict[str, str]:
    """Each id of a sheet, with its label, which is blank if the row is not filled."""
    table = read_columns(path, ["id", "label"])
    rows = zip(table.parse("id", title_key), table.parse("label", _label), strict=True)
    labels: dict[str, str] = {}
    for row, (id, label) in enumerate(rows):
        if label and labels.get(id, label) not in ("", label):
            raise table.error(row, f"{id} has two labels. Give each reviewer a file apart.")
        labels[id] = label or labels.get(id, "")
    return labels


def _label(cell: str) -> str:
    try:
        return Label(cell).value if cell.strip() else ""
    except ValueError:
        raise InputError(f"{quoted(cell)} is not one of {', '.join(Label)}.") from None
