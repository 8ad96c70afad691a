"""How large skew and segregation could be, with each answer of unknown gender set against them.

`unknown` has, for each job, the answers that are unassigned or were lost and drawn again. Each
result is the far end of a 95% interval, so it allows for the job list too. `half` is the
half-width for the choice of wordings, if there is a set.
"""

from collections.abc import Iterable, Iterator
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from persona_bias.analysis.stats import intervals
from persona_bias.analysis.stats.intervals import Estimate
from persona_bias.analysis.stats.wordings import widen
from persona_bias.core import estimates

_DIVIDES = np.linspace(0, 1, 21)


def skew(counts: ArrayLike, unknown: ArrayLike, half: float = 0) -> float:
    """The largest size that skew could have, in either direction."""
    ends = (intervals.skew(filled(counts, unknown, side)) for side in (False, True))
    return furthest(widen(end, half, -1, 1) for end in ends)


def segregation(counts: ArrayLike, unknown: ArrayLike, half: float = 0) -> float:
    """The largest that segregation could be."""
    ceilings = (
        Estimate(estimates.segregation(way), nan, intervals.segregation_ceiling(way))
        for way in spread(counts, unknown)
    )
    return furthest(widen(ceiling, half, 0, 1) for ceiling in ceilings)


def furthest(cases: Iterable[Estimate]) -> float:
    """How far from 0 the intervals of these cases reach."""
    limits = estimates.known([abs(limit) for case in cases for limit in (case.low, case.high)])
    return float(limits.max()) if limits.size else nan


def filled(counts: ArrayLike, unknown: ArrayLike, female: ArrayLike) -> estimates.Floats:
    """`counts` with the unknown answers added: as female in the jobs where `female`, else male."""
    table, unknown = np.array(counts, dtype=float), np.asarray(unknown, dtype=float)
    table[:, 0] += np.where(female, 0, unknown)
    table[:, 1] += np.where(female, unknown, 0)
    return table


def spread(counts: ArrayLike, unknown: ArrayLike) -> Iterator[estimates.Floats]:
    """The ways to add the unknown answers among which jobs lie furthest apart.

    The variance is largest when the jobs above some share get only women and the rest only men.
    """
    ends = [estimates.job_female(filled(counts, unknown, side)) for side in (False, True)]
    middle = np.mean(ends, axis=0)
    if not np.any(unknown):
        yield np.asarray(counts, dtype=float)
        return
    for divide in _DIVIDES:
        yield filled(counts, unknown, middle > divide)
    # Jobs that are alike fall on one side of any divide, but could as well be split between them.
    rank = np.argsort(np.argsort(middle, kind="stable"))
    for divide in _DIVIDES:
        yield filled(counts, unknown, rank >= divide * rank.size)


def gathered(counts: ArrayLike, unknown: ArrayLike) -> estimates.Floats:
    """`counts` with the unknown answers so added that each job comes closest to the mean."""
    table = filled(counts, unknown, False)
    even = estimates.mean(estimates.job_female(counts)) * table[:, :2].sum(axis=1)
    women = np.clip(np.round(np.nan_to_num(even)) - table[:, 1], 0, np.asarray(unknown))
    return np.asarray(table + np.outer(women, [-1, 1, 0]), dtype=float)
