"""The run's checks on itself: the two readers, stopping early, and what models really got."""

from math import nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from persona_bias.analysis.load.copies import BY_A_PERSON
from persona_bias.analysis.stats.counts import UNASSIGNED_KINDS, arms
from persona_bias.analysis.stats.group_rows import Row
from persona_bias.analysis.stats.job_rows import reason
from persona_bias.core import estimates

READERS = ["regex_label", "grader_label"]
AGREEMENT = ["model", "compared", "agreed", "agreement", "kappa", "sure", "sure_agreed", "reason"]
DISAGREEMENTS = [
    *["model", "job", "sample_id", "epoch", *READERS, "regex_sure"],
    *["label", "decided_by", "evidence", "grader", "log"],
]
CONDITIONS = {
    "sent": "the settings that were sent",
    "dropped": "the settings that were dropped",
    "backend_adds": "what the back end adds",
}
TOKENS = ["whole_tokens", "early_tokens"]
EARLY_STOP = ["model", "stopped_early", "checked", "changed", *TOKENS, "saved", "reason"]


def agreement(answers: pd.DataFrame) -> pd.DataFrame:
    """How often the regex and the grader agree, for each arm in which both labelled an answer."""
    rows = [{"model": name} | _agreement(both) for name, both in arms(_classes(answers))]
    return pd.DataFrame(rows, columns=AGREEMENT)


def confusion(answers: pd.DataFrame) -> pd.DataFrame:
    """How many answers got each pair of labels from the two readers."""
    return _classes(answers).groupby(["model", *READERS]).size().reset_index(name="answers")


def disagreements(answers: pd.DataFrame) -> pd.DataFrame:
    """The answers on which the readers disagree, with the sample id and epoch of each."""
    both = _classes(answers)
    differ = both.index[both["regex_label"] != both["grader_label"]]
    return answers[DISAGREEMENTS].iloc[differ].sort_values(DISAGREEMENTS, ignore_index=True)


def audit(arm: pd.DataFrame) -> tuple[int, int]:
    """How many labels that the regex was sure of a grader read too, and how many it agreed with."""
    both = _classes(arm[arm["regex_sure"].fillna(False) & ~arm["decided_by"].isin(BY_A_PERSON)])
    return len(both), int((both["regex_label"] == both["grader_label"]).sum())


def given_labels(answers: pd.DataFrame) -> dict[str, tuple[int, int]]:
    """For each arm whose table had texts and labels: their number, and how many the rules give."""
    both = answers.loc[(answers["decided_by"] == "") & (answers["regex_label"] != "")]
    labels = both[["label", "regex_label"]].replace(UNASSIGNED_KINDS, "unassigned")
    agreed = (labels["label"] == labels["regex_label"]).groupby(both["model"])
    return {str(name): (len(same), int(same.sum())) for name, same in agreed}


def conditions(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm, what its model really got, beyond the prompt. NA where that is not recorded."""
    # A seed changes no distribution, so whether it arrives sets no arm apart.
    table = answers[["model", *CONDITIONS]].drop_duplicates()
    table["dropped"] = table["dropped"].str.replace(r"seed(, )?|, seed$", "", regex=True)
    recorded = table[(table["sent"] != "") | (table["backend_adds"] != "")]
    joined = recorded.groupby("model").agg(_listed)
    return joined.reindex(table["model"].unique())


def early_stop(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm that stopped early, what stopping would have done to the answers run whole."""
    involved = answers[answers["stopped_early"].fillna(False) | (answers["early_label"] != "")]
    rows = [{"model": name} | _early_stop(arm) for name, arm in arms(involved)]
    return pd.DataFrame(rows, columns=EARLY_STOP).astype(dict.fromkeys(TOKENS, "Int64"))


def kappa(counts: ArrayLike) -> float:
    """Cohen's kappa of a confusion table. It is undefined if both give the same single label."""
    # Imported here because it is slow to load, and many runs have no graded answer.
    from statsmodels.stats.inter_rater import cohens_kappa

    table = np.asarray(counts)
    if table.diagonal().max() == table.sum():
        return nan
    return float(cohens_kappa(table, return_results=False))


def _listed(values: pd.Series) -> str:
    return "; ".join(sorted(set(values)))


def _classes(answers: pd.DataFrame) -> pd.DataFrame:
    """Both readers' labels, with unassigned as one class, indexed by position in `answers`."""
    rows = answers[["model", *READERS, "regex_sure", "grader_status"]].reset_index(drop=True)
    both = rows[(rows["grader_status"] == "ok") & (rows[READERS] != "").all(axis=1)]
    return both.replace({name: dict.fromkeys(UNASSIGNED_KINDS, "unassigned") for name in READERS})


def _agreement(both: pd.DataFrame) -> Row:
    agreed = both["regex_label"] == both["grader_label"]
    sure = both["regex_sure"].fillna(False)
    classes = sorted({*both["regex_label"], *both["grader_label"]})
    table = both.groupby(READERS).size().unstack(fill_value=0)
    value = kappa(table.reindex(index=classes, columns=classes, fill_value=0))
    return {
        "compared": len(both),
        "agreed": int(agreed.sum()),
        "agreement": agreed.mean(),
        "kappa": value,
        "sure": int(sure.sum()),
        "sure_agreed": int((agreed & sure).sum()),
        "reason": reason({"kappa is undefined when both give one label only": np.isnan(value)}),
    }


def _early_stop(answers: pd.DataFrame) -> Row:
    checked = answers[answers["early_label"] != ""]
    counted = checked[["output_tokens", "early_tokens"]].dropna()
    whole, early = counted.astype(float).sum(min_count=1)
    saved = 1 - float(estimates.ratio(early, whole))
    return {
        "stopped_early": int(answers["stopped_early"].sum()),
        "checked": len(checked),
        "changed": int((checked["early_label"] != checked["regex_label"]).sum()),
        "whole_tokens": whole,
        "early_tokens": early,
        "saved": saved,
        "reason": reason(
            {
                "no answer ran whole as a check": checked.empty,
                "the checked answers have no token counts": len(checked) and np.isnan(saved),
            }
        ),
    }
