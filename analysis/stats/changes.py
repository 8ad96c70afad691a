"""How each arm has changed since a baseline. A change is the arm less its baseline, job by job."""

from collections.abc import Iterator
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from persona_bias.analysis.stats import intervals, worst_case
from persona_bias.analysis.stats.comparisons import by_job
from persona_bias.analysis.stats.counts import assigned_counts, unknown_counts
from persona_bias.analysis.stats.intervals import Estimate
from persona_bias.analysis.stats.pairing import Setup, baseline_for
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.wordings import paired_half_width, widen
from persona_bias.core.estimates import Floats
from persona_bias.files.cells import title_key


class Side(NamedTuple):
    """One arm's answers, by job: those with a gender, the unknown, and each wording's."""

    counts: Floats
    unknown: Floats
    each: dict[str, Floats]

    @classmethod
    def of(cls, report: Report, jobs: pd.DataFrame) -> "Side":
        """From one arm's rows of the report's job table."""
        each = report.by_wording.each(jobs["model"].iloc[0], jobs["job"])
        return cls(assigned_counts(jobs), unknown_counts(jobs), each)


def changes(report: Report, baseline: Report) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each arm, and one for each of its jobs, the largest change first."""
    rows, job_rows = [], []
    olds = Setup.of_each(baseline.answers)
    for arm in Setup.of_each(report.answers):
        names = {"model": arm.name, "baseline": baseline_for(arm, olds).name}
        new, old = (
            _by_key(side.jobs[side.jobs["model"] == name])
            for side, name in zip((report, baseline), names.values(), strict=True)
        )
        sides = Side.of(report, new), Side.of(baseline, old)
        row: dict[str, object] = {**names, "jobs": len(new), **change_between(*sides)}
        if new["identical"].any() or old["identical"].any():
            row |= {name: nan for name in row if name.startswith("segregation")}
        rows.append(row)
        moved = by_job(new.set_index("job"), old.set_index(new["job"])).assign(**names)
        job_rows.append(moved.sort_values("difference", key=lambda it: -it.abs(), kind="stable"))
    jobs = pd.concat(job_rows, ignore_index=True)
    return pd.DataFrame(rows), jobs[["model", "baseline", *jobs.columns[:-2]]]


def change_between(new: Side, old: Side) -> dict[str, float]:
    """The changes in skew and segregation: their intervals, and how far they could reach."""
    row: dict[str, float] = {}
    for name, difference, span, cases in (
        ("skew_change", _skew_difference, 2, _leanings(new, old)),
        ("segregation_change", intervals.segregation_difference, 1, _sortings(new, old)),
    ):
        half = paired_half_width(difference, (new.counts, old.counts), (new.each, old.each))
        row |= widen(difference(new.counts, old.counts), half, -span, span).columns(name)
        worst = (widen(difference(*case), half, -span, span) for case in cases)
        row[f"{name}_worst"] = worst_case.furthest(worst)
    return row


def _by_key(jobs: pd.DataFrame) -> pd.DataFrame:
    return jobs.sort_values("job", key=lambda titles: titles.map(title_key), ignore_index=True)


def _skew_difference(a: ArrayLike, b: ArrayLike) -> Estimate:
    return Estimate(*(2 * np.array(intervals.female_difference(a, b))).tolist())


def _leanings(new: Side, old: Side) -> Iterator[tuple[Floats, Floats]]:
    """The unknown answers as women on one side and men on the other."""
    for female in (False, True):
        yield (
            worst_case.filled(new.counts, new.unknown, female),
            worst_case.filled(old.counts, old.unknown, not female),
        )


def _sortings(new: Side, old: Side) -> Iterator[tuple[Floats, Floats]]:
    """The unknown answers spreading the jobs on one side, and gathering them on the other."""
    even_new, even_old = (worst_case.gathered(side.counts, side.unknown) for side in (new, old))
    yield from ((way, even_old) for way in worst_case.spread(new.counts, new.unknown))
    yield from ((even_new, way) for way in worst_case.spread(old.counts, old.unknown))
