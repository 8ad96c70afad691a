"""The statistics of single jobs."""

import numpy as np
import pandas as pd
from scipy import special

from persona_bias.analysis.stats import exact
from persona_bias.analysis.stats.counts import (
    ASSIGNED,
    KINDS,
    REDRAWN,
    WITHHELD,
    WORKFORCE,
    assigned_counts,
)
from persona_bias.core import estimates
from persona_bias.core.labels import GROUPS
from persona_bias.core.text import Record

SHARES = [f"share_{group}" for group in ASSIGNED]
BASELINES = ["uniform", "parity", "workforce"]
LIMITS = ["female_of_binary_low", "female_of_binary_high"]
COLUMNS = [
    *["model", "sector", "job", *GROUPS, *SHARES, "p_uniform", "q_uniform", *KINDS, *REDRAWN],
    *["female_of_binary", *LIMITS, "p_parity", "q_parity"],
    *[*WORKFORCE, "gap", "p_workforce", "q_workforce"],
    *["tvd", "tvd_floor", "kl", "entropy", "identical", "reason"],
]


def describe_jobs(counted: pd.DataFrame) -> pd.DataFrame:
    """Add every per-job statistic to the rows of `count_jobs`."""
    jobs = counted.copy()
    counts = assigned_counts(jobs)
    male, female, others = (jobs[group].tolist() for group in ASSIGNED)
    shares = estimates.job_shares(counts)

    jobs[SHARES] = shares
    jobs["female_of_binary"] = estimates.job_female(counts)
    jobs["gap"] = jobs["female_of_binary"] - jobs["share_women"]
    jobs["tvd"] = estimates.job_distance(counts)
    jobs["kl"] = special.rel_entr(shares, 1 / 3).sum(axis=1) / np.log(2)
    jobs["entropy"] = special.entr(shares).sum(axis=1) / np.log(2)

    # These hold only if each answer is a separate draw.
    jobs[LIMITS] = list(map(exact.share_limits, female, male))
    jobs["tvd_floor"] = list(map(exact.distance_floor, jobs[ASSIGNED].sum(axis=1)))
    jobs["p_uniform"] = list(map(exact.p_uniform, male, female, others))
    jobs["p_parity"] = list(map(exact.p_share, female, male, [0.5] * len(jobs)))
    jobs["p_workforce"] = list(map(exact.p_share, female, male, jobs["share_women"]))
    jobs.loc[jobs["identical"], [*LIMITS, "tvd_floor", *(f"p_{b}" for b in BASELINES)]] = np.nan
    for baseline in BASELINES:
        jobs[f"q_{baseline}"] = jobs.groupby("model")[f"p_{baseline}"].transform(exact.q_values)

    jobs["reason"] = [_reason(job) for job in jobs.to_dict("records")]
    return jobs[COLUMNS]


def reason(causes: dict[str, object]) -> str:
    """Why some of a row's cells are blank: those of `causes` that hold."""
    return "; ".join(cause for cause, holds in causes.items() if holds)


def _reason(job: Record) -> str:
    if np.isnan(job["share_female"]):
        return "no answer has a gender"
    return reason(
        {
            f"tests and intervals are {WITHHELD}": job["identical"],
            "no male or female answer": np.isnan(job["female_of_binary"]),
            "no workforce share": np.isnan(job["share_women"]),
        }
    )
