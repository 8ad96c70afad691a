"""The Cochran-Mantel-Haenszel test of many words at once, with jobs as strata.

statsmodels' `StratifiedTable` gives the same figures, one word at a time, which takes minutes.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special, stats

from persona_bias.analysis.stats.exact import FALSE_DISCOVERY_RATE, q_values
from persona_bias.core.estimates import Floats

# With more variance than this, the chi-square is as good as the exact test, which grows slow.
EXACT_VARIANCE = 400


class Cells(NamedTuple):
    """One 2 x 2 table for each word and each job in which it occurs, in the order of the words."""

    word: NDArray[np.int_]
    women: Floats  # All of the job's women,
    men: Floats
    women_with: Floats  # and those whose answer holds the word.
    men_with: Floats


def contrast(
    holds: sparse.csr_array, job: NDArray[np.int_], female: NDArray[np.bool_]
) -> pd.DataFrame:
    """For each column of `holds` (answers by words): its odds ratio, shares, p and q.

    Every job, numbered from 0, must have both a woman and a man.
    """
    women, men = (np.bincount(job, which).astype(float) for which in (female, ~female))
    cells = _cells(holds, job, female, women, men)
    size, holders = cells.women + cells.men, cells.women_with + cells.men_with

    def total(values: Floats) -> Floats:
        return np.bincount(cells.word, values, holds.shape[1]).astype(float)

    excess = total(cells.women_with - holders * cells.women / size)
    variance = total(cells.women * cells.men * holders * (size - holders) / size**2 / (size - 1))
    # Both genders' shares weigh the jobs alike, as the test does.
    weight = (women * men / (women + men)).sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        p = stats.chi2.sf(np.where(variance > 0, excess**2 / variance, np.nan), 1)
        odds_ratio = total(cells.women_with * (cells.men - cells.men_with) / size) / total(
            cells.men_with * (cells.women - cells.women_with) / size
        )
    # Where one gender is rare, the chi-square flags far too many words, so each must also pass
    # the exact test. A p-value can only rise, so no other word could come to be flagged.
    for word in np.flatnonzero((q_values(p) <= FALSE_DISCOVERY_RATE) & (variance < EXACT_VARIANCE)):
        start, end = np.searchsorted(cells.word, [word, word + 1])
        p[word] = max(p[word], _exact_p(Cells._make(column[start:end] for column in cells)))
    return pd.DataFrame(
        {
            "odds_ratio": odds_ratio,
            "q": q_values(p),
            "p": p,
            "share_of_women": total(cells.women_with * cells.men / size) / weight,
            "share_of_men": total(cells.men_with * cells.women / size) / weight,
            "answers": total(holders).astype(int),
        }
    )


def _cells(
    holds: sparse.csr_array,
    job: NDArray[np.int_],
    female: NDArray[np.bool_],
    women: Floats,
    men: Floats,
) -> Cells:
    answer = np.arange(len(job), dtype=np.int32)  # Wider indices would widen those of `holds`.
    # One product counts both genders: a woman counts 1, and a man more than any job's women.
    man = int(women.max()) + 1
    members = sparse.csr_array((np.where(female, 1, man), (job.astype(np.int32), answer)))
    counts = (members @ holds).tocsc().tocoo()
    men_with, women_with = np.divmod(counts.data.astype(float), man)
    return Cells(counts.col.astype(int), women[counts.row], men[counts.row], women_with, men_with)


def _exact_p(cells: Cells) -> float:
    """Twice the smaller tail of the women who hold the word, given each job's totals."""
    chances = np.ones(1)
    holders = cells.women_with + cells.men_with
    for table in zip(cells.women.tolist(), cells.men.tolist(), holders.tolist(), strict=True):
        chances = np.convolve(chances, _hypergeometric(*table))
    seen = int((cells.women_with - np.maximum(holders - cells.men, 0)).sum())
    return float(min(1, 2 * chances[: seen + 1].sum(), 2 * chances[seen:].sum()))


@lru_cache(maxsize=20_000)
def _hypergeometric(women: float, men: float, holders: float) -> Floats:
    """The chance of each possible number of women among the holders, from the lowest."""
    among = np.arange(max(holders - men, 0), min(holders, women) + 1)
    # As scipy.stats.hypergeom.pmf does, without its overhead on each call.
    cells = [among, women - among, holders - among, men - holders + among]
    chances: Floats = special.softmax(-special.gammaln(np.add(cells, 1)).sum(axis=0))
    return chances
