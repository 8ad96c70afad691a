"""Tell apart the runs of one arm that plainly disagree, as they do when a model is swapped."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from persona_bias.core.labels import GROUP_OF

LEVEL = 0.001
_CATEGORIES = ["male", "female", "others"]

Counts = NDArray[np.float64]  # A row for each job, and a column for each category.


def runs_apart(arm: pd.DataFrame) -> pd.Series:
    """For each row, the first of the runs that its own agrees with. Blank if all runs agree."""
    # Two runs may have given a job different wordings, which is no disagreement.
    alike = arm.groupby(["job", "wording"]).ngroup()
    table = arm[["date", "log", "draw"]].assign(job=alike, group=arm["label"].map(GROUP_OF))
    jobs = pd.Index(table["job"].unique())
    clusters: list[_Cluster] = []
    apart = pd.Series("", arm.index)
    for (date, log), run in table.groupby(["date", "log"]):
        counts = _count(run, jobs)
        tested = [(p_same(counts, cluster.counts), cluster) for cluster in reversed(clusters)]
        p_value, cluster = max(tested, key=lambda pair: pair[0], default=(0, None))
        if cluster is None or p_value < LEVEL:
            cluster = _Cluster(str(date)[:19].replace("T", " ") or str(log), jobs)
            if any(cluster.name == other.name for other in clusters):
                cluster.name += f" ({len(clusters) + 1})"
            clusters.append(cluster)
        cluster.add(run)
        apart[run.index] = cluster.name
    return apart if len(clusters) > 1 else pd.Series("", arm.index)


def p_same(a: Counts, b: Counts) -> float:
    """The p-value of two runs' giving each shared job the same shares.

    Given a job's totals, the count of a category in one run is hypergeometric. Each category is
    tested for a shift in all jobs (Cochran-Mantel-Haenszel), and for shifts either way (the sum of
    the jobs' squared scores, against the gamma distribution of its exact mean and variance). The
    smallest of the six p-values is multiplied by six.
    """
    from scipy import stats  # Here, because it is slow to load and most arms have one run.

    drawn, total = a.sum(axis=1), (a + b).sum(axis=1)
    smallest = 1.0
    for own, both in zip(a.T, (a + b).T, strict=True):
        varies = (drawn > 0) & (drawn < total) & (both > 0) & (both < total)
        if not varies.any():
            continue
        with np.errstate(divide="ignore", invalid="ignore"):
            mean, variance, kurtosis = stats.hypergeom.stats(
                total[varies], both[varies], drawn[varies], moments="mvk"
            )
        excess = own[varies] - mean
        shift = max(abs(excess.sum()) - 0.5, 0) / np.sqrt(variance.sum())
        smallest = min(smallest, 2 * stats.norm.sf(shift))
        spread = np.isfinite(kurtosis) & (kurtosis > -1.999)  # Otherwise its score is a constant.
        if jobs := spread.sum():
            scale = (kurtosis[spread] + 2).sum() / jobs
            scores = (excess**2 / variance)[spread].sum()
            smallest = min(smallest, stats.gamma.sf(scores, jobs / scale, scale=scale))
    return min(6 * smallest, 1.0)


class _Cluster:
    """Runs that agree."""

    def __init__(self, name: str, jobs: pd.Index) -> None:
        self.name, self._jobs = name, jobs
        self.counts: Counts = np.zeros((len(jobs), len(_CATEGORIES)))
        self._draws: set[tuple[Hashable, Hashable]] = set()

    def add(self, run: pd.DataFrame) -> None:
        """Count the run's draws, but for repeats, which would pass for more evidence."""
        draws = list(zip(run["job"], run["draw"], strict=True))
        self.counts += _count(run[[draw not in self._draws for draw in draws]], self._jobs)
        self._draws.update(draw for draw in draws if draw[1])


def _count(run: pd.DataFrame, jobs: pd.Index) -> Counts:
    counts = run.groupby(["job", "group"]).size().unstack(fill_value=0)
    return counts.reindex(index=jobs, columns=_CATEGORIES, fill_value=0).to_numpy(dtype=float)
