"""Each pair of arms, compared on the jobs that they share. A difference is A minus B."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from persona_bias.analysis.stats import exact, intervals
from persona_bias.analysis.stats.checks import CONDITIONS
from persona_bias.analysis.stats.counts import ASSIGNED, WITHHELD, arms, assigned_counts
from persona_bias.analysis.stats.group_rows import Row, count_detected
from persona_bias.analysis.stats.intervals import Estimate
from persona_bias.analysis.stats.job_rows import reason
from persona_bias.analysis.stats.wordings import Wordings, paired_half_width, widen
from persona_bias.core import estimates

PAIR = ["model_a", "model_b"]
COLUMNS = [
    *[*PAIR, "shared_jobs", *Estimate().columns("female_difference")],
    *[*Estimate().columns("segregation_difference"), "jobs_differing"],
    *["shared_wordings", "wordings_agreeing", "differs_in", "reason"],
]
JOB_COLUMNS = [
    *[*PAIR, "sector", "job", "male_a", "female_a", "male_b", "female_b"],
    *["female_of_binary_a", "female_of_binary_b", "difference", "p_difference", "q_difference"],
    "reason",
]


def compare_arms(
    counted: pd.DataFrame, conditions: pd.DataFrame, wordings: Wordings
) -> pd.DataFrame:
    """One row for each pair of arms, from the rows of `count_jobs` and of `conditions`."""
    rows = [
        names
        | _compare(a, b, wordings)
        | {"differs_in": _unlike(conditions.loc[list(names.values())])}
        for names, a, b in _pairs(counted)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"jobs_differing": "Int64"})


def compare_jobs(counted: pd.DataFrame) -> pd.DataFrame:
    """One row for each pair of arms and job that they share. The sector is arm A's."""
    tables = [by_job(a, b).assign(**names) for names, a, b in _pairs(counted) if len(a)]
    if not tables:
        return pd.DataFrame(columns=JOB_COLUMNS)
    return pd.concat(tables, ignore_index=True)[JOB_COLUMNS]


def differing(job_comparisons: pd.DataFrame) -> pd.DataFrame:
    """The rows of `compare_jobs` on which a difference is detected, the largest first."""
    rows = job_comparisons[job_comparisons["q_difference"] <= exact.FALSE_DISCOVERY_RATE]
    return rows.sort_values("difference", key=lambda values: -values.abs(), kind="stable")


def _pairs(counted: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.DataFrame, pd.DataFrame]]:
    """Each pair's names, and the two arms' rows for their shared jobs, in the same order."""
    indexed = counted.set_index("job")[["model", "sector", *ASSIGNED, "identical"]]
    for (name_a, a), (name_b, b) in combinations(arms(indexed), 2):
        shared = a.index[a.index.isin(b.index)]
        yield {"model_a": name_a, "model_b": name_b}, a.loc[shared], b.loc[shared]


def _unlike(pair: pd.DataFrame) -> str:
    """In what two arms' models got different things, as far as both have it on record."""
    return reason({words: pair[column].nunique() > 1 for column, words in CONDITIONS.items()})


def _identical(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    return bool(a["identical"].any() or b["identical"].any())


def _p_values(a: pd.DataFrame, b: pd.DataFrame) -> estimates.Floats:
    if _identical(a, b):
        return np.full(len(a), np.nan)
    return np.array(list(map(exact.p_difference, a["female"], a["male"], b["female"], b["male"])))


def _compare(a: pd.DataFrame, b: pd.DataFrame, wordings: Wordings) -> Row:
    if a.empty:
        return {"shared_jobs": 0, "reason": "no shared job"}
    counts, identical = (assigned_counts(a), assigned_counts(b)), _identical(a, b)
    each = [wordings.each(arm["model"].iloc[0], arm.index) for arm in (a, b)]
    female, segregation = (
        widen(difference(*counts), paired_half_width(difference, counts, each), -1, 1)
        for difference in (intervals.female_difference, intervals.segregation_difference)
    )
    shared = [wording for wording in each[0] if wording in each[1]]
    signs = np.sign([intervals.female_difference(each[0][w], each[1][w]).value for w in shared])
    causes: dict[str, object] = {
        f"tests and segregation are {WITHHELD}": identical,
        "needs 2 shared jobs with male or female answers in both arms": np.isnan(female.low),
        "segregation needs 2 shared jobs with 2 such answers in both": np.isnan(segregation.value),
    }
    return {
        "shared_jobs": len(a),
        **female.columns("female_difference"),
        **(Estimate() if identical else segregation).columns("segregation_difference"),
        "jobs_differing": count_detected(exact.q_values(_p_values(a, b))),
        "shared_wordings": len(estimates.known(signs)),
        "wordings_agreeing": int((signs == np.sign(female.value)).sum()),
        "reason": reason(causes),
    }


def by_job(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """One row for each job of two arms' counts, which are indexed by the same jobs."""
    columns: Row = {"sector": a["sector"]}
    for side, arm in (("a", a), ("b", b)):
        columns |= {f"male_{side}": arm["male"], f"female_{side}": arm["female"]}
        columns[f"female_of_binary_{side}"] = estimates.job_female(assigned_counts(arm))
    difference = columns["female_of_binary_a"] - columns["female_of_binary_b"]
    p_values = _p_values(a, b)
    untested = f"the test is {WITHHELD}" if _identical(a, b) else ""
    columns |= {
        "difference": difference,
        "p_difference": p_values,
        "q_difference": exact.q_values(p_values),
        "reason": np.where(np.isnan(difference), "an arm has no male or female answer", untested),
    }
    return pd.DataFrame(columns).reset_index()
