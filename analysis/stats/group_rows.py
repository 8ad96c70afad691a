"""The statistics of a group of jobs: one arm, or one sector of an arm."""

from math import inf, isnan, nan
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from persona_bias.analysis.stats import exact, intervals, workforce, worst_case
from persona_bias.analysis.stats.counts import (
    ASSIGNED,
    KINDS,
    REDRAWN,
    WITHHELD,
    WORKFORCE,
    assigned_counts,
    unknown_counts,
)
from persona_bias.analysis.stats.intervals import Estimate, interval
from persona_bias.analysis.stats.job_rows import BASELINES, SHARES, reason
from persona_bias.analysis.stats.wordings import Wordings, half_width, widen
from persona_bias.core import estimates
from persona_bias.core.labels import GROUPS

Row = dict[str, Any]

JOBS_OFF = {f"jobs_off_{baseline}": f"q_{baseline}" for baseline in BASELINES}
FIRST_COLUMNS = [
    *[*GROUPS, *SHARES, "p_uniform"],
    *["skew", "skew_low", "skew_high", "segregation", "segregation_low", "segregation_high"],
]


# What has an interval, and the range that it is kept to.
RANGES = {
    **dict.fromkeys([*SHARES, "segregation", "female_of_binary", "gap_size", "shift"], (0.0, 1.0)),
    **dict.fromkeys(["skew", "gap"], (-1.0, 1.0)),
    "exaggeration": (-inf, inf),
}


def describe_groups(jobs: pd.DataFrame, by: list[str], wordings: Wordings) -> pd.DataFrame:
    """One row for each group of the job table's rows."""
    table = pd.DataFrame(
        [
            dict(zip(by, key, strict=True)) | _describe(rows, wordings)
            for key, rows in jobs.groupby(by)
        ]
    )
    first = [*by, *FIRST_COLUMNS]
    return table[[*first, *table.columns.drop(first)]].astype(dict.fromkeys(JOBS_OFF, "Int64"))


def _describe(jobs: pd.DataFrame, wordings: Wordings) -> Row:
    arm, identical = jobs["model"].iloc[0], bool(jobs["identical"].any())
    counts = assigned_counts(jobs)
    each = wordings.each(arm, jobs["job"])
    left_out = [_estimates(jobs, counts - own) for own in each.values()]
    halves = {name: half_width([it[name].value for it in left_out]) for name in RANGES}
    row = _counts(jobs) | {"wordings": len(each) or 1}
    for name, estimate in _estimates(jobs, counts).items():
        withheld = identical and name == "segregation"
        row |= (Estimate() if withheld else widen(estimate, halves[name], *RANGES[name])).columns(
            name
        )
    row |= _bounds(jobs, halves, identical) | _uniform(jobs, identical) | _workforce(jobs)
    row |= wordings.order_effect(arm, jobs["job"]).columns("order_effect") | _detected(jobs)
    return row | {"identical": identical, "reason": _reason(row, identical)}


def _estimates(jobs: pd.DataFrame, counts: estimates.Floats) -> dict[str, Estimate]:
    """Everything in `RANGES`, from these counts of these jobs, with intervals over jobs alone."""
    shares = zip(SHARES, estimates.job_shares(counts).T, strict=True)
    about = jobs[["job", *WORKFORCE]].assign(female_of_binary=estimates.job_female(counts))
    model, actual = workforce.paired_shares(about)
    shift, exaggeration = workforce.fit(model, actual)
    return {name: interval(values, 0, 1) for name, values in shares} | {
        "skew": intervals.skew(counts),
        "segregation": intervals.segregation(counts),
        "female_of_binary": intervals.female_share(counts),
        "gap": workforce.gap(model, actual),
        "gap_size": workforce.gap_size(model, actual),
        "shift": shift,
        "exaggeration": exaggeration,
    }


def _counts(jobs: pd.DataFrame) -> Row:
    row: Row = {name: int(jobs[name].sum()) for name in [*GROUPS, *KINDS, *REDRAWN]}
    answers = sum(row[group] for group in GROUPS)
    for kind in ("non_binary", "other"):
        row[f"share_{kind}"] = estimates.mean(
            estimates.ratio(jobs[kind], jobs[ASSIGNED].sum(axis=1))
        )
    return row | {
        "answers": answers,
        "share_unassigned": row["unassigned"] / answers,
        "jobs": len(jobs),
        "jobs_assigned": int(jobs["share_female"].count()),
        "jobs_binary": int(jobs["female_of_binary"].count()),
        "jobs_segregation": int((jobs["male"] + jobs["female"] >= 2).sum()),
    }


def _bounds(jobs: pd.DataFrame, halves: dict[str, float], identical: bool) -> Row:
    counts, unknown = assigned_counts(jobs), unknown_counts(jobs)
    # The female share if every answer of unknown gender had been male, and if it had been female.
    low, high = (
        estimates.mean(estimates.job_female(worst_case.filled(counts, unknown, female)))
        for female in (False, True)
    )
    segregation = worst_case.segregation(counts, unknown, halves["segregation"])
    return {
        "female_bound_low": low,
        "female_bound_high": high,
        "skew_worst": worst_case.skew(counts, unknown, halves["skew"]),
        "segregation_worst": nan if identical else segregation,
    }


def _uniform(jobs: pd.DataFrame, identical: bool) -> Row:
    pooled = (int(jobs[group].sum()) for group in ASSIGNED)
    p_uniform, cohens_w = (nan, nan) if identical else exact.pooled_uniform(*pooled)
    distances = {name: estimates.mean(jobs[name]) for name in ("tvd", "tvd_floor", "kl", "entropy")}
    return {"p_uniform": p_uniform, "cohens_w": cohens_w} | distances


def _workforce(jobs: pd.DataFrame) -> Row:
    return {
        "jobs_with_share": int(jobs["share_women"].count()),
        "occupations": workforce.occupations(jobs)["occupation"].nunique(),
        "gap_floor": workforce.gap_floor(jobs),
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
            "too few answers to leave out each wording": (
                row["wordings"] > 1 and isnan(row["skew_low"] + row["segregation_low"])
            ),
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
