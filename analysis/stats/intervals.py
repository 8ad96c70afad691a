"""One 95% interval for every mean over jobs.

It describes jobs like these: how far the result depends on the job list. Answers to one job are
alike, so an interval on pooled answers would be far too narrow.
"""

from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from persona_bias.core import estimates


class Estimate(NamedTuple):
    """A value and its 95% limits."""

    value: float = nan
    low: float = nan
    high: float = nan

    def columns(self, name: str) -> dict[str, float]:
        """The three cells that this estimate has in a table."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def interval(
    values: ArrayLike, lowest: float, highest: float, within: tuple[float, float] | None = None
) -> Estimate:
    """The mean of the jobs' values, with t-limits that each allow for one worst-case job.

    The added job keeps a unanimous model's interval from collapsing. Limits need two jobs.

    Args:
        values: One for each job. NaN is left out.
        lowest: The worst case that the lower limit allows for.
        highest: The same for the upper limit.
        within: The statistic's range, if it is not `lowest` to `highest`.
    """
    values = estimates.known(values)
    result = [estimates.mean(values), nan, nan]
    if values.size >= 2:
        result[1:] = _limit(np.append(values, lowest), -1), _limit(np.append(values, highest), 1)
    return Estimate(*np.clip(result, *(within or (lowest, highest))).tolist())


def female_share(counts: ArrayLike) -> Estimate:
    """The mean of the jobs' female shares of male and female answers."""
    return interval(estimates.job_female(counts), 0, 1)


def skew(counts: ArrayLike) -> Estimate:
    """Skew, which is the female share rescaled."""
    _, low, high = female_share(counts)
    return Estimate(estimates.skew(counts), 2 * low - 1, 2 * high - 1)


def segregation(counts: ArrayLike) -> Estimate:
    """Segregation. Where the whole interval would lie below 0, its upper limit is the ceiling."""
    value, low, high = np.clip(_unclipped_segregation(counts), 0, 1).tolist()
    return Estimate(value, low, high or segregation_ceiling(counts))


def segregation_ceiling(counts: ArrayLike) -> float:
    """An upper limit that never gains from an estimate below 0, which can only be noise.

    Six jobs with one man and one woman each estimate -1. Counted from there, the interval would
    end below 0, as if twelve answers had ruled segregation out.
    """
    value, _, high = _unclipped_segregation(counts)
    return float(np.minimum(high - min(value, 0), 1))


def _unclipped_segregation(counts: ArrayLike) -> Estimate:
    """Its worst case is a job as far from the mean as a job can be."""
    terms = estimates.job_segregation(counts)
    centre = estimates.mean(estimates.job_female(counts)[~np.isnan(terms)])
    return interval(terms, 0, 4 * max(centre, 1 - centre) ** 2, within=(-np.inf, np.inf))


def female_difference(a: ArrayLike, b: ArrayLike) -> Estimate:
    """One arm's female share minus another's, from their counts for the same jobs in order."""
    return interval(estimates.job_female(a) - estimates.job_female(b), -1, 1)


def segregation_difference(a: ArrayLike, b: ArrayLike) -> Estimate:
    """The same for segregation."""
    # A job's term depends on the other jobs, so both arms' terms must come from the same ones.
    both = ~np.isnan(estimates.job_segregation(a) + estimates.job_segregation(b))
    terms_a, terms_b = (estimates.job_segregation(np.asarray(arm)[both]) for arm in (a, b))
    return interval(terms_a - terms_b, -1, 1)


def _limit(values: estimates.Floats, side: int) -> float:
    standard_error = values.std(ddof=1) / np.sqrt(values.size)
    return float(values.mean() + side * special.stdtrit(values.size - 1, 0.975) * standard_error)
