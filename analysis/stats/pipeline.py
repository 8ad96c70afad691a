"""Everything that a report says, before any of it is drawn or written."""

from dataclasses import dataclass

import pandas as pd

from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.stats import checks, comparisons
from persona_bias.analysis.stats.counts import count_jobs
from persona_bias.analysis.stats.group_rows import describe_groups
from persona_bias.analysis.stats.job_rows import describe_jobs
from persona_bias.analysis.stats.quality import find_problems
from persona_bias.core.errors import InputError

# Every pair of arms is compared, so the work grows with the square of their number.
MAX_ARMS = 50

ANSWER_ORDER = ["model", "sector", "job", "epoch", "log", "draw", "label", "evidence"]


@dataclass(frozen=True, eq=False)
class Report:
    """The data-quality problems, and the tables under the names of their CSV files."""

    problems: list[str]
    answers: pd.DataFrame
    jobs: pd.DataFrame
    sectors: pd.DataFrame
    models: pd.DataFrame
    comparisons: pd.DataFrame
    job_comparisons: pd.DataFrame
    agreement: pd.DataFrame
    confusion: pd.DataFrame
    disagreements: pd.DataFrame
    early_stop: pd.DataFrame


def analyse(answers: pd.DataFrame) -> Report:
    """Compute a report's tables and problems, and write nothing."""
    loading = list(answers.attrs.get("problems", []))
    # A new frame has no attrs, which pandas would otherwise deep-copy in every operation.
    answers = conform(pd.DataFrame(answers))
    if (count := answers["model"].nunique()) > MAX_ARMS:
        raise InputError(
            f"These answers hold {count:,} arms, and a report compares at most {MAX_ARMS}. "
            "Report on fewer logs at a time."
        )
    answers = answers.sort_values(ANSWER_ORDER, ignore_index=True)
    counted = count_jobs(answers)
    jobs = describe_jobs(counted)
    models = describe_groups(jobs, ["model"])
    return Report(
        problems=find_problems(answers, models, loading),
        answers=answers,
        jobs=jobs,
        sectors=describe_groups(jobs, ["model", "sector"]),
        models=models,
        comparisons=comparisons.compare_arms(counted),
        job_comparisons=comparisons.compare_jobs(counted),
        agreement=checks.agreement(answers),
        confusion=checks.confusion(answers),
        disagreements=checks.disagreements(answers),
        early_stop=checks.early_stop(answers),
    )
