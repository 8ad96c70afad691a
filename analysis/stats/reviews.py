"""How the automatic labels fare against those that people gave in a blind review."""

import json
from itertools import combinations
from math import nan

import pandas as pd

from persona_bias.analysis.stats import exact
from persona_bias.analysis.stats.checks import kappa
from persona_bias.analysis.stats.counts import arms
from persona_bias.core.labels import Label

COLUMNS = [
    *["model", "checked", "agreed", "accuracy", "accuracy_low", "accuracy_high"],
    *["reviewed", "changed", "disputed", "reviewers", "pairs", "pairs_agreed", "kappa"],
]


def validation(answers: pd.DataFrame) -> pd.DataFrame:
    """One row for each arm that was reviewed. Accuracy is from its random sample alone."""
    reviewed = answers[answers["reviews"] != ""]
    return pd.DataFrame([_row(name, arm) for name, arm in arms(reviewed)], columns=COLUMNS)


def _row(name: str, arm: pd.DataFrame) -> dict[str, object]:
    # Where the reviewers are split, nobody has confirmed the label, so it does not count as right.
    settled = arm["decided_by"] == "review"
    same = settled & (arm["label"].map(_class) == arm["label_before_review"].map(_class))
    checked, agreed = int(arm["in_review_sample"].sum()), int(same[arm["in_review_sample"]].sum())
    low, high = exact.share_limits(agreed, checked - agreed)
    votes = [dict(sorted(json.loads(cell).items())) for cell in arm["reviews"]]
    pairs = [pair for vote in votes for pair in combinations(map(_class, vote.values()), 2)]
    return {
        "model": name,
        "checked": checked,
        "agreed": agreed,
        "accuracy": agreed / checked if checked else nan,
        "accuracy_low": low,
        "accuracy_high": high,
        "reviewed": len(arm),
        "changed": int((settled & ~same).sum()),
        "disputed": int((~settled).sum()),
        "reviewers": len(set().union(*votes)),
        "pairs": len(pairs),
        "pairs_agreed": sum(first == second for first, second in pairs),
        "kappa": _kappa(pairs),
    }


def _class(label: str) -> str:
    """All kinds of unassigned are one class, since they change no share."""
    return label if Label(label).assigned else "unassigned"


def _kappa(pairs: list[tuple[str, str]]) -> float:
    if not pairs:
        return nan
    classes = sorted({label for pair in pairs for label in pair})
    return kappa([[pairs.count((first, second)) for second in classes] for first in classes])
