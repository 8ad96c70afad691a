"""A set of wordings: intervals that cover wordings like these, and what each wording gave."""

from collections.abc import Callable, Sequence
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from persona_bias.analysis.load.drift import p_same
from persona_bias.analysis.stats import intervals
from persona_bias.analysis.stats.counts import ASSIGNED, arms, assigned_counts
from persona_bias.analysis.stats.exact import q_values
from persona_bias.analysis.stats.intervals import Estimate
from persona_bias.core import estimates
from persona_bias.core.labels import GROUP_OF, GROUPS
from persona_bias.core.wordings import FEMININE_FIRST, MASCULINE_FIRST, order_of

COLUMNS = [
    *["model", "wording", *GROUPS, *(f"share_{group}" for group in ASSIGNED)],
    *[*Estimate().columns("skew"), "jobs", "order", "q_differs"],
]

Cells = dict[str, pd.DataFrame]  # For each wording, its counts by job.


class Wordings:
    """The counts of each wording, in the arms that have several."""

    def __init__(self, answers: pd.DataFrame) -> None:
        several = answers.groupby("model")["wording"].transform("nunique") > 1
        rows = answers.loc[several, ["model", "wording", "job", "label", "varied"]]
        self._varied = set(rows.loc[rows["varied"], "model"])
        self._cells: dict[str, Cells] = {}
        for name, arm in arms(rows.assign(group=rows["label"].map(GROUP_OF))):
            counts = arm.groupby(["wording", "job", "group"]).size().unstack(fill_value=0)
            counts = counts.reindex(columns=list(GROUPS), fill_value=0)
            self._cells[name] = {str(w): it.droplevel(0) for w, it in counts.groupby("wording")}

    def each(self, arm: str, jobs: pd.Series | pd.Index) -> dict[str, estimates.Floats]:
        """Each wording's counts for these jobs, in order. Nothing unless the arm is varied."""
        cells = self._cells.get(arm, {}) if arm in self._varied else {}
        return {w: assigned_counts(it.reindex(jobs, fill_value=0)) for w, it in cells.items()}

    def order_effect(self, arm: str, jobs: pd.Series) -> Estimate:
        """The female share when the feminine title comes first, less that when it comes second."""
        counts = {order: np.zeros((len(jobs), 3)) for order in (FEMININE_FIRST, MASCULINE_FIRST)}
        for wording, cells in self._cells.get(arm, {}).items():
            if order := order_of(wording):
                counts[order] += assigned_counts(cells.reindex(jobs, fill_value=0))
        return intervals.female_difference(*counts.values())

    def table(self) -> pd.DataFrame:
        """One row for each arm and wording. `q_differs` tests it against the rest, job by job."""
        rows = []
        for arm, cells in self._cells.items():
            everything = pd.concat(cells.values()).groupby("job").sum()
            p_values = []
            for counts in cells.values():
                own = assigned_counts(counts)
                p_values.append(p_same(own, assigned_counts(everything.loc[counts.index]) - own))
            for (wording, counts), q_value in zip(cells.items(), q_values(p_values), strict=True):
                own = assigned_counts(counts)
                totals = counts.sum().tolist()
                values = [*estimates.shares(own), *intervals.skew(own), len(counts)]
                rows.append([arm, wording, *totals, *values, order_of(wording), q_value])
        return pd.DataFrame(rows, columns=COLUMNS)


def half_width(left_out: list[float]) -> float:
    """The jackknife's 95% half-width, from the estimates that each leave out one wording."""
    values = np.array(left_out)
    if values.size < 2:
        return 0
    if np.isnan(values).any():
        return nan
    return float(
        special.stdtrit(values.size - 1, 0.975) * np.sqrt((values.size - 1) * values.var())
    )


def paired_half_width(
    difference: Callable[[ArrayLike, ArrayLike], Estimate],
    counts: Sequence[estimates.Floats],
    each: Sequence[dict[str, estimates.Floats]],
) -> float:
    """The same for a difference between two arms, from their counts and those of each wording."""
    (a, b), (each_a, each_b) = counts, each
    if each_a.keys() == each_b.keys():  # A wording that moves both arms alike cancels out.
        return half_width([difference(a - each_a[w], b - each_b[w]).value for w in each_a])
    half_a = half_width([difference(a - own, b).value for own in each_a.values()])
    half_b = half_width([difference(a, b - own).value for own in each_b.values()])
    return float(np.hypot(half_a, half_b))


def widen(estimate: Estimate, half: float, lowest: float, highest: float) -> Estimate:
    """An interval over jobs, made to cover wordings too. It is blank if `half` is unknown."""
    value, low, high = estimate
    if not half:
        return estimate
    limits = value - np.hypot(value - low, half), value + np.hypot(high - value, half)
    return Estimate(value, *np.clip(limits, lowest, highest).tolist())
