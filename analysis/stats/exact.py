"""Tests on counts. Jobs often have the same counts, so each result is cached."""

from functools import lru_cache
from math import nan

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from persona_bias.core.estimates import Floats

FALSE_DISCOVERY_RATE = 0.05

_cached = lru_cache(maxsize=2**16)


@_cached
def p_uniform(male: int, female: int, others: int) -> float:
    """The exact multinomial test against one third each.

    It is the probability of all tables no likelier than the observed one. Listing them takes
    quadratic time. But given the first count, the second is binomial and those tables are its two
    tails, so it is enough to find where each tail ends.
    """
    total = male + female + others
    if not total:
        return nan
    first = np.arange(total + 1)
    rest = total - first
    log_factorial = special.gammaln(first + 1)
    # The larger the product of a table's factorials, the less likely the table.
    observed = log_factorial[[male, female, others]].sum() - 1e-9
    tail = np.zeros_like(first)  # How many values of the second count lie in the lower tail.
    for bit in reversed(range(total.bit_length())):
        second = np.minimum(tail + 2**bit - 1, rest // 2)
        rare = log_factorial + log_factorial[second] + log_factorial[rest - second] >= observed
        tail = np.where(rare, second + 1, tail)
    tails = np.minimum(2 * stats.binom.cdf(tail - 1, rest, 0.5), 1)
    return min(float(stats.binom.pmf(first, total, 1 / 3) @ tails), 1.0)


def pooled_uniform(male: int, female: int, others: int) -> tuple[float, float]:
    """The study's test on pooled counts: its p-value and Cohen's w."""
    total = male + female + others
    if not total:
        return nan, nan
    result = stats.chisquare([male, female, others])
    p_value = result.pvalue if total / 3 >= 5 else p_uniform(male, female, others)
    return float(p_value), float(np.sqrt(result.statistic / total))


@_cached
def p_share(female: int, male: int, share: float) -> float:
    """The exact binomial test of the female share against `share`."""
    if not female + male or np.isnan(share):
        return nan
    return float(stats.binomtest(female, female + male, share).pvalue)


@_cached
def share_limits(female: int, male: int) -> tuple[float, float]:
    """The 95% Clopper-Pearson limits of one job's female share."""
    if not female + male:
        return nan, nan
    low, high = stats.binomtest(female, female + male).proportion_ci()
    return float(low), float(high)


@_cached
def p_difference(female_a: int, male_a: int, female_b: int, male_b: int) -> float:
    """Fisher's exact test of whether two arms give one job the same female share."""
    if not (female_a + male_a and female_b + male_b):
        return nan
    return float(stats.fisher_exact([[female_a, male_a], [female_b, male_b]]).pvalue)


def distance_floor(total: int) -> float:
    """The distance from uniform that chance alone gives `total` draws of one third each."""
    return 1.5 * distance_floor_at(total, 1 / 3)


@_cached
def distance_floor_at(total: int, share: float) -> float:
    """How far, on average, the observed share of `total` draws lies from the true `share`."""
    if not total:
        return nan
    count = np.arange(total + 1)
    return float(stats.binom.pmf(count, total, share) @ np.abs(count / total - share))


def q_values(p_values: ArrayLike) -> Floats:
    """Benjamini-Hochberg q-values, over the jobs that could be tested."""
    values = np.array(p_values, dtype=float)
    tested = ~np.isnan(values)
    if tested.any():
        values[tested] = stats.false_discovery_control(values[tested])
    return values
