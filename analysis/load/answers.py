"""Gather logs, folders of logs and answer tables into one answers table."""

import warnings
from pathlib import Path

import pandas as pd

from persona_bias.analysis.load.answer_table import read_answer_tables
from persona_bias.analysis.load.arms import name_arms
from persona_bias.analysis.load.copies import BY_A_PERSON, best_first
from persona_bias.analysis.load.places import logs_and_tables
from persona_bias.analysis.load.schema import problems_in, with_problems
from persona_bias.core.errors import DataWarning, InputError
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.text import plural
from persona_bias.files.cells import first_spellings, title_key
from persona_bias.files.choices import Columns

DRAW = ["model", "job", "draw"]


def load_answers(*paths: str | Path, texts: bool = False, columns: Columns = None) -> pd.DataFrame:
    """One row for each answer, in named arms, and with each answer once.

    Args:
        paths: Inspect logs, folders of logs, and answer tables. Other tasks are skipped.
        texts: Whether to fill the `text` column from logs, which takes longer. A table's texts
            are always kept.
        columns: Which columns of the tables to read, such as `{"model": "engine"}`.

    Returns:
        The answers table. What was left out is raised as a `DataWarning`, and stays on record in
        the `problems` and `repeats` columns.

    Example:
        >>> answers = load_answers("logs", "other-harness.csv")
    """
    logs, files = logs_and_tables(paths)
    problems: list[Problem] = []
    tables = read_answer_tables(files, columns)
    if logs:
        tables.insert(0, _from_logs(logs, problems, texts))
    if not any(len(table) for table in tables):
        hint = "Give a log of the persona task, a folder of such logs, or a table of answers."
        where = ", ".join(map(str, paths))
        raise InputError(f"There are no answers in {where}. {' '.join(problems) or hint}")
    answers = combine(tables, problems)
    for problem in left_out(answers):
        warnings.warn(problem, DataWarning, stacklevel=2)
    return answers


def combine(tables: list[pd.DataFrame], problems: list[Problem]) -> pd.DataFrame:
    """Name the arms, drop answers that repeat a draw, record `problems`, and sort."""
    answers = pd.concat([table for table in tables if len(table)], ignore_index=True)
    # The rows that hold a problem may all be repeats, and it must outlast them.
    problems = [*problems_in(answers["problems"].unique()), *problems]
    answers["job"] = first_spellings(answers["job"], title_key)
    answers = name_arms(answers)
    repeated = answers[answers.duplicated(DRAW, keep=False) & (answers["draw"] != "")]
    if len(repeated):
        ranked = best_first(repeated)
        problems += _conflicts(ranked)
        draws = ranked.groupby(DRAW)
        answers.loc[ranked.index, "repeats"] = draws["repeats"].transform("max") + (
            draws["draw"].transform("size") - 1
        )
        # A copy that lost may have the text that the winner lacks.
        texts = ranked["text"].mask(ranked["text"] == "")
        same = texts.groupby([ranked[name] for name in [*DRAW, "text_hash"]]).transform("first")
        answers.loc[ranked.index, "text"] = texts.fillna(same).fillna("")
        answers = answers.drop(ranked.index[ranked.duplicated(DRAW)])
    order = ["model", "sector", "job", "epoch", "date", "draw"]
    return with_problems(answers.sort_values(order, ignore_index=True), problems)


def left_out(answers: pd.DataFrame) -> list[Problem]:
    """What loading these answers left out."""
    causes = "answers already counted (the same seed, a cached reply, or a copy)"
    return problems_in(answers["problems"].unique()) + [
        Problem(Kind.REPEATS, f"left out {plural(count, 'repeat')} of {causes}.", str(arm))
        for arm, count in answers.groupby("model")["repeats"].sum().items()
        if count
    ]


def _conflicts(ranked: pd.DataFrame) -> list[Problem]:
    """A person's label is dropped only for another person's, and never silently."""
    edits = ranked[ranked["decided_by"].isin(BY_A_PERSON)].drop_duplicates([*DRAW, "label"])
    overruled = edits[edits.duplicated(DRAW)]
    if overruled.empty:
        return []
    first = overruled.iloc[0]
    message = (
        f"Copies of {plural(len(overruled), 'answer')} were edited to different labels, such as "
        f"{first['job']!r}, epoch {first['epoch']}, where {first['label']} was left out. Report "
        "on only the copy that is right."
    )
    return [Problem(Kind.CONFLICTING_EDITS, message)]


def _from_logs(places: list[str], problems: list[Problem], texts: bool) -> pd.DataFrame:
    # Inspect is slow to import, and a table needs none of it.
    from persona_bias.analysis.load.folders import find_logs, open_logs
    from persona_bias.analysis.load.series import read_logs

    return read_logs(open_logs(find_logs(*places), problems), problems, texts)
