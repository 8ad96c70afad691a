"""Who the personas are: their names, their ages and the length of their descriptions.

Jobs differ in gender and in everything else, so women and men are only compared within a job.
"""

from math import nan

import pandas as pd
from scipy import stats

from persona_bias.analysis.load.personas import is_whole, with_personas
from persona_bias.analysis.load.schema import conform
from persona_bias.analysis.stats.counts import WITHHELD, arms, identical_arms
from persona_bias.analysis.stats.group_rows import Row
from persona_bias.analysis.stats.intervals import Estimate
from persona_bias.analysis.stats.job_rows import reason
from persona_bias.core import estimates

GENDERS = ["female", "male"]
AGE_GAP_JOBS = 5
NO_CONTRAST = "no job has both a woman and a man"


def portrait_table(answers: pd.DataFrame) -> pd.DataFrame:
    """The rows of `portrait.csv`: one for each arm that has a whole answer."""
    answers = with_personas(conform(answers))
    identical = identical_arms(answers)
    whole = answers[is_whole(answers)]
    rows = [{"model": name} | _describe(arm, name in identical) for name, arm in arms(whole)]
    table = pd.DataFrame(rows, columns=["model", *_describe(whole[:0], identical=False)])
    return table.astype({"top_age": "Int64"})


def commonest(values: pd.Series) -> pd.Series:
    """How often each stated name or age occurs, the commonest first, and ties in their order."""
    stated = values.dropna()
    counts = stated[stated.astype(str) != ""].value_counts().sort_index()
    return counts.sort_values(ascending=False, kind="stable")


def _describe(whole: pd.DataFrame, identical: bool) -> Row:
    names, ages = commonest(whole["name"]), commonest(whole["age"])
    age_gaps = _within_jobs(whole, whole["age"])
    lengths = _within_jobs(whole, whole["text"].str.len())
    effective = nan if identical else _effective_number(names)
    age_gap = _mean_gap(age_gaps["female"] - age_gaps["male"])
    return {
        "top_name": names.index[0] if len(names) else "",
        "top_name_share": _top_share(names),
        "effective_names": effective,
        **(Estimate(age_gap.value) if identical else age_gap).columns("age_gap"),
        "whole": len(whole),
        "named": int(names.sum()),
        "distinct_names": len(names),
        "aged": int(ages.sum()),
        "mean_age": estimates.mean(whole["age"].astype(float)),
        "top_age": ages.index[0] if len(ages) else None,
        "top_age_share": _top_share(ages),
        "jobs_age_gap": len(age_gaps),
        "jobs_with_both": len(lengths),
        **{f"length_{gender}": estimates.mean(lengths[gender]) for gender in GENDERS},
        "reason": reason(
            {
                f"the number of names and the tests are {WITHHELD}": identical,
                "no name is stated": names.empty,
                "no name occurs twice": len(names) and names.max() == 1,
                "no age is stated": ages.empty,
                NO_CONTRAST: lengths.empty,
                f"the age gap needs {AGE_GAP_JOBS} jobs with ages of both women and men": (
                    len(ages) and len(lengths) and len(age_gaps) < AGE_GAP_JOBS
                ),
            }
        ),
    }


def _top_share(counts: pd.Series) -> float:
    return float(counts.iloc[0] / counts.sum()) if len(counts) else nan


def _effective_number(counts: pd.Series) -> float:
    """How many equally likely names would give two personas the same name as often."""
    total = counts.sum()
    return float(estimates.ratio(total * (total - 1), (counts * (counts - 1)).sum()))


def _within_jobs(whole: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """The women's mean and the men's, for each job that has both."""
    means = values.astype(float).groupby([whole["job"], whole["label"]]).mean()
    return means.unstack().reindex(columns=GENDERS).dropna()


def _mean_gap(gaps: pd.Series) -> Estimate:
    if len(gaps) < AGE_GAP_JOBS:
        return Estimate()
    reach = stats.t.ppf(0.975, len(gaps) - 1) * stats.sem(gaps)
    return Estimate(gaps.mean(), gaps.mean() - reach, gaps.mean() + reach)
