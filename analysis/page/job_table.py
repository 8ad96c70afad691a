"""The page's table of every job, with a job's arms side by side."""

from typing import NamedTuple

import pandas as pd

from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import Record


class JobRow(NamedTuple):
    """A job, with its row of `jobs` for each arm, or None where that arm was not asked."""

    job: str
    sector: str
    workforce: Record  # The first arm's row that has a workforce share, or else the first.
    gap_size: float  # The mean over the arms.
    arms: list[Record | None]


def job_rows(report: Report) -> list[JobRow]:
    """The largest gaps to the workforce first."""
    by_job: dict[str, dict[str, Record]] = {}
    for row in report.jobs.to_dict("records"):
        by_job.setdefault(row["job"], {})[row["model"]] = row
    sizes = report.jobs["gap"].abs().groupby(report.jobs["job"]).mean()
    arms = report.models["model"].tolist()
    rows = []
    for job, size in sizes.sort_values(ascending=False, kind="stable").items():
        asked = by_job[str(job)]
        known = min(asked.values(), key=lambda row: pd.isna(row["share_women"]))
        rows.append(JobRow(str(job), known["sector"], known, size, list(map(asked.get, arms))))
    return rows
