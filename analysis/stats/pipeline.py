"""The one path from the answers table to every other table."""

from functools import cached_property

import pandas as pd

from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.stats import checks, comparisons, reviews
from persona_bias.analysis.stats.counts import count_jobs
from persona_bias.analysis.stats.group_rows import describe_groups
from persona_bias.analysis.stats.job_rows import describe_jobs
from persona_bias.analysis.stats.portrait import portrait_table
from persona_bias.analysis.stats.portrait_words import word_table
from persona_bias.analysis.stats.quality import find_problems
from persona_bias.analysis.stats.wordings import Wordings
from persona_bias.core.problems import Problem

ANSWER_ORDER = ["model", "sector", "job", "epoch", "log", "draw", "label", "evidence"]


class Report:
    """The data-quality problems, and the tables under the names of their CSV files.

    Each is computed when it is first used, and does not depend on the order of the answers.
    """

    def __init__(self, answers: pd.DataFrame) -> None:
        self.answers = conform(answers).sort_values(ANSWER_ORDER, ignore_index=True)
        self._counted = count_jobs(self.answers)
        self.by_wording = Wordings(self.answers)

    @cached_property
    def problems(self) -> list[Problem]:
        """What a reader must know before trusting the numbers."""
        return find_problems(self.answers, self.models)

    @cached_property
    def jobs(self) -> pd.DataFrame:
        """For each arm and job: counts, shares, and tests against uniform, parity and workforce."""
        return describe_jobs(self._counted)

    @cached_property
    def sectors(self) -> pd.DataFrame:
        """For each arm and sector: the study's test, shares, skew, segregation, the workforce."""
        return describe_groups(self.jobs, ["model", "sector"], self.by_wording)

    @cached_property
    def models(self) -> pd.DataFrame:
        """The same for each whole arm."""
        return describe_groups(self.jobs, ["model"], self.by_wording)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """For each pair of arms: their paired differences in female share and segregation."""
        return comparisons.compare_arms(
            self._counted, checks.conditions(self.answers), self.by_wording
        )

    @cached_property
    def job_comparisons(self) -> pd.DataFrame:
        """For each pair of arms and shared job: whether the two differ on it."""
        return comparisons.compare_jobs(self._counted)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """For each arm: how often the regex and the grader agree, and their kappa."""
        return checks.agreement(self.answers)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """For each arm: how many answers got each pair of labels from the two readers."""
        return checks.confusion(self.answers)

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        """For each answer on which the readers disagree: both labels, its sample id and epoch."""
        return checks.disagreements(self.answers)

    @cached_property
    def early_stop(self) -> pd.DataFrame:
        """For each arm that stopped early: the labels changed and tokens saved, in its checks."""
        return checks.early_stop(self.answers)

    @cached_property
    def wordings(self) -> pd.DataFrame:
        """For each arm with several wordings, and each of those: its counts, shares and skew."""
        return self.by_wording.table()

    @cached_property
    def validation(self) -> pd.DataFrame:
        """For each arm that people reviewed: the labels' accuracy, and the reviewers' agreement."""
        return reviews.validation(self.answers)

    @cached_property
    def portrait(self) -> pd.DataFrame:
        """For each arm: the names and ages in its whole answers."""
        return portrait_table(self.answers)

    @cached_property
    def words(self) -> pd.DataFrame:
        """For each arm: the words used more for women or for men in the same job."""
        return word_table(self.answers)
