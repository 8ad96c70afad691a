"""Gather logs, folders of logs and answer tables into one answers table."""

import warnings
from pathlib import Path

import pandas as pd

from persona_bias.analysis.load.answers_csv import read_answers_csv
from persona_bias.analysis.load.arms import arm_names
from persona_bias.core.errors import DataWarning, InputError
from persona_bias.core.text import plural
from persona_bias.files.cells import first_spellings, title_key

LOG_SUFFIXES = (".eval", ".json")


def load_answers(*paths: str | Path) -> pd.DataFrame:
    """One row for each answer, in named arms, and with each answer once.

    Args:
        paths: Inspect logs, folders of logs, and answer tables (CSV). Other tasks are skipped.

    Returns:
        The answers table. What was left out of it is raised as a `DataWarning`, and listed in
        `attrs["problems"]` for the report.

    Example:
        >>> answers = load_answers("logs", "other-harness.csv")
    """
    given = list({Path(path).resolve(): Path(path) for path in paths}.values())
    for path in given:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
    logs = [path for path in given if path.is_dir() or path.suffix.lower() in LOG_SUFFIXES]
    problems: list[str] = []
    tables = [_from_logs(logs, problems)] if logs else []
    tables += [read_answers_csv(path) for path in given if path not in logs]
    if not any(len(table) for table in tables):
        hint = "Give a log of the persona task, a folder of such logs, or an answers CSV."
        where = ", ".join(map(str, given))
        raise InputError(" ".join([f"There are no answers in {where}.", *(problems or [hint])]))
    answers = combine(tables, problems)
    for problem in answers.attrs["problems"]:
        warnings.warn(problem, DataWarning, stacklevel=2)
    return answers


def combine(tables: list[pd.DataFrame], problems: list[str]) -> pd.DataFrame:
    """Name the arms, drop answers that repeat a draw, and sort."""
    answers = pd.concat(tables, ignore_index=True)
    answers["model"] = arm_names(answers)
    answers["job"] = first_spellings(answers["job"], title_key)
    # Of one draw's copies, keep the one that comes first by these tests, in this order.
    tests = {
        "unedited": answers["decided_by"] != "edit",
        "failed": answers["error"] != "",
        "missing": answers["missing"],
        "ungraded": answers["grader_status"] != "ok",
        "stopped": answers["stopped_early"],
        "age": answers["date"].rank(ascending=False),
    }
    ranked = answers.loc[pd.DataFrame(tests).sort_values(list(tests), kind="stable").index]
    repeats = ranked[ranked.duplicated(["model", "job", "draw"]) & (ranked["draw"] != "")]
    dropped = [
        f"{name}: left out {plural(count, 'repeat')} of answers already counted "
        "(the same seed, a cached reply, or a copy)."
        for name, count in sorted(repeats["model"].value_counts().items())
    ]
    order = ["model", "sector", "job", "epoch", "date", "draw"]
    answers = answers.drop(repeats.index).sort_values(order, ignore_index=True)
    answers.attrs["problems"] = [*problems, *dropped]
    return answers


def _from_logs(paths: list[Path], problems: list[str]) -> pd.DataFrame:
    from persona_bias.analysis.load import series as runs

    return runs.read_runs(runs.open_logs(runs.find_logs(*paths), problems), problems)
