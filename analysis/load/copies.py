"""How far a label is trusted: the one rule for which copy of an answer wins, and for doubt."""

import pandas as pd

BY_A_PERSON = ["review", "edit"]  # Values of `decided_by`.


def best_first(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows`, so ordered that of any copies of one answer, the one to keep comes first."""
    # A copy loses by the first of these in which it is greater.
    flaws = {
        "not a person's": ~rows["decided_by"].isin(BY_A_PERSON),
        "failed": rows["error"] != "",
        "unfinished": rows["missing"],
        "ungraded": rows["grader_status"] != "ok",
        "stopped": rows["stopped_early"],
        "scored earlier": rows["scored_at"].rank(ascending=False),
        "asked earlier": rows["date"].rank(ascending=False),
    }
    return rows.loc[pd.DataFrame(flaws).sort_values(list(flaws), kind="stable").index]


def is_doubtful(answers: pd.DataFrame) -> pd.Series:
    """Which labels rest on an unsure regex verdict, that neither a grader nor a person settled."""
    return (answers["decided_by"] == "regex") & ~answers["regex_sure"].fillna(True)
