"""A function for each of the report's tables. `Report` describes them.

Arms are never pooled. What cannot be computed is NaN, and the `reason` column says why.

Example:
    >>> model_table(load_answers("logs"))[["model", "skew", "segregation"]]
"""

import pandas as pd

from persona_bias.analysis.stats.pipeline import Report


def job_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `jobs.csv`."""
    return Report(answers).jobs


def sector_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `sectors.csv`."""
    return Report(answers).sectors


def model_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `models.csv`."""
    return Report(answers).models


def comparison_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `comparisons.csv`."""
    return Report(answers).comparisons


def job_comparison_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `job_comparisons.csv`."""
    return Report(answers).job_comparisons


def agreement_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `agreement.csv`."""
    return Report(answers).agreement


def confusion_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `confusion.csv`."""
    return Report(answers).confusion


def disagreement_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `disagreements.csv`."""
    return Report(answers).disagreements


def early_stop_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `early_stop.csv`."""
    return Report(answers).early_stop


def wording_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `wordings.csv`."""
    return Report(answers).wordings


def validation_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `validation.csv`."""
    return Report(answers).validation
