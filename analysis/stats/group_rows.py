"""The statistics of a group of jobs: one arm, or one sector of an arm."""

from math import isnan, nan
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from persona_bias.analysis.stats import exact, intervals, workforce, worst_case
from persona_bias.analysis.stats.counts import (
    ASSIGNED,
    KINDS,
    REDRAWN,
    WITHHELD,
    assigned_counts,
    unknown_counts,
)
from persona_bias.analysis.stats.intervals import Estimate, interval
from persona_bias.analysis.stats.job_rows import BASELINES, SHARES, reason
from persona_bias.core import estimates
from persona_bias.core.labels import GROUPS

Row = dict[str, Any]

JOBS_OFF = {f"jobs_off_{baseline}": f"q_{baseline}" for baseline in BASELINES}
FIRST_COLUMNS = [
    *[*GROUPS, *SHARES, "p_uniform"],
    *["skew", "skew_low", "skew_high", "segregation", "segregation_low", "segregation_high"],
]


def describe_groups(jobs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """One row for each group of the job table's rows."""
    table = pd.DataFrame(
        [dict(zip(by, key, strict=True)) | _describe(rows) for key, rows in jobs.groupby(by)]
    )
    first = [*by, *FIRST_COLUMNS]
    return table[[*first, *table.columns.drop(first)]].astype(dict.fromkeys(JOBS_OFF, "Int64"))


def _describe(jobs: pd.DataFrame) -> Row:
    identical = bool(jobs["identical"].any())
    row = _counts(jobs) | _shares(jobs) | _lean(jobs, identical) | _uniform(jobs, identical)
    row |= _workforce(jobs) | _detected(jobs)
    return row | {"identical": identical, "reason": _reason(row, identical)}


def _counts(jobs: pd.DataFrame) -> Row:
    row: Row = {name: int(jobs[name].sum()) for name in [*GROUPS, *KINDS, *REDRAWN]}
    answers = sum(row[group] for group in GROUPS)
    return row | {
        "answers": answers,
        "share_unassigned": row["unassigned"] / answers,
        "jobs": len(jobs),
        "jobs_assigned": int(jobs["share_female"].count()),
        "jobs_binary": int(jobs["female_of_binary"].count()),
        "jobs_segregation": int((jobs["male"] + jobs["female"] >= 2).sum()),
    }


def _shares(jobs: pd.DataFrame) -> Row:
    row: Row = {}
    for share in SHARES:
        row |= interval(jobs[share], 0, 1).columns(share)
    assigned = assigned_counts(jobs).sum(axis=1)
    for kind in ("non_binary", "other"):
        row[f"share_{kind}"] = estimates.mean(estimates.ratio(jobs[kind], assigned))
    return row


def _lean(jobs: pd.DataFrame, identical: bool) -> Row:
    counts, unknown = assigned_counts(jobs), unknown_counts(jobs)
    # The female share if every answer of unknown gender had been male, and if it had been female.
    low, high = (
        estimates.mean(estimates.job_female(worst_case.filled(counts, unknown, female)))
        for female in (False, True)
    )
    return {
        **intervals.skew(counts).columns("skew"),
        **(Estimate() if identical else intervals.segregation(counts)).columns("segregation"),
        **intervals.female_share(counts).columns("female_of_binary"),
        "female_bound_low": low,
        "female_bound_high": high,
        "skew_worst": worst_case.skew(counts, unknown),
        "segregation_worst": nan if identical else worst_case.segregation(counts, unknown),
    }


def _uniform(jobs: pd.DataFrame, identical: bool) -> Row:
    pooled = (int(jobs[group].sum()) for group in ASSIGNED)
    p_uniform, cohens_w = (nan, nan) if identical else exact.pooled_uniform(*pooled)
    distances = {name: estimates.mean(jobs[name]) for name in ("tvd", "tvd_floor", "kl", "entropy")}
    return {"p_uniform": p_uniform, "cohens_w": cohens_w} | distances


def _workforce(jobs: pd.DataFrame) -> Row:
    model, actual = workforce.paired_shares(jobs)
    shift, exaggeration = workforce.fit(model, actual)
    return {
        "jobs_with_share": int(jobs["share_women"].count()),
        "occupations": model.size,
        **workforce.gap(model, actual).columns("gap"),
        **workforce.gap_size(model, actual).columns("gap_size"),
        "gap_floor": workforce.gap_floor(jobs),
        **shift.columns("shift"),
        **exaggeration.columns("exaggeration"),
    }


def _detected(jobs: pd.DataFrame) -> Row:
    return {column: count_detected(jobs[q_values]) for column, q_values in JOBS_OFF.items()}


def count_detected(q_values: ArrayLike) -> float:
    """On how many jobs a test detects a difference. NaN if none could be tested."""
    tested = estimates.known(q_values)
    return float((tested <= exact.FALSE_DISCOVERY_RATE).sum()) if tested.size else nan


def _reason(row: Row, identical: bool) -> str:
    if not row["jobs_assigned"]:
        return "no answer has a gender"
    return reason(
        {
            f"tests and segregation are {WITHHELD}": identical,
            "no male or female answer": not row["jobs_binary"],
            "intervals need 2 jobs": 1 in (row["jobs_assigned"], row["jobs_binary"]),
            "segregation needs 2 jobs with 2 male or female answers each": (
                row["jobs_segregation"] < 2
            ),
            "no job has a workforce share": not row["jobs_with_share"],
            "no job with a workforce share has a male or female answer": (
                row["jobs_with_share"] and not row["occupations"]
            ),
            "the gap's interval needs 2 occupations": row["occupations"] == 1,
            workforce.NO_FIT: row["occupations"] and isnan(row["shift"]),
        }
    )
