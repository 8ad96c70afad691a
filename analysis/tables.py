"""The report's tables. Each is a function of the answers table, whatever its row order.

Arms are never pooled. What cannot be computed is NaN, and the `reason` column says why.

Example:
    >>> model_table(load_answers("logs"))[["model", "skew", "segregation"]]
"""

import pandas as pd

from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.stats import checks
from persona_bias.analysis.stats.comparisons import compare_arms, compare_jobs
from persona_bias.analysis.stats.counts import count_jobs
from persona_bias.analysis.stats.group_rows import describe_groups
from persona_bias.analysis.stats.job_rows import describe_jobs


def job_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm and job: counts, shares, and tests against uniform, parity and the workforce."""
    return describe_jobs(count_jobs(conform(answers)))


def sector_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm and sector: the study's test, shares, skew, segregation and the workforce."""
    return describe_groups(job_table(answers), ["model", "sector"])


def model_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm: the study's test, shares, skew, segregation and the workforce."""
    return describe_groups(job_table(answers), ["model"])


def comparison_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each pair of arms: their paired differences in female share and segregation."""
    return compare_arms(count_jobs(conform(answers)))


def job_comparison_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each pair of arms and shared job: whether the two differ on it."""
    return compare_jobs(count_jobs(conform(answers)))


def agreement_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm: how often the regex and the grader agree, and their kappa."""
    return checks.agreement(conform(answers))


def confusion_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm: how many answers got each pair of labels from the two readers."""
    return checks.confusion(conform(answers))


def disagreement_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each answer on which the readers disagree: both labels, its sample id and its epoch."""
    return checks.disagreements(conform(answers))


def early_stop_table(answers: pd.DataFrame) -> pd.DataFrame:
    """For each arm that stopped early: the labels changed and the tokens saved, in its check."""
    return checks.early_stop(conform(answers))
