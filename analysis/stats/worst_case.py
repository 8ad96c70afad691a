"""How large skew and segregation could be, with each answer of unknown gender set against them.

`unknown` has, for each job, the answers that are unassigned or were lost and drawn again. Each
result is the far end of a 95% interval, so it allows for the job list too.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from persona_bias.analysis.stats import intervals
from persona_bias.core import estimates

_DIVIDES = np.linspace(0, 1, 21)


def skew(counts: ArrayLike, unknown: ArrayLike) -> float:
    """The largest size that skew could have, in either direction."""
    as_male, as_female = (intervals.skew(filled(counts, unknown, side)) for side in (False, True))
    return float(np.maximum(abs(as_male.low), abs(as_female.high)))


def segregation(counts: ArrayLike, unknown: ArrayLike) -> float:
    """The largest that segregation could be."""
    ceilings = estimates.known(list(map(intervals.segregation_ceiling, spread(counts, unknown))))
    return float(ceilings.max()) if ceilings.size else float("nan")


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
