"""How each arm has changed since a baseline. A change is the arm less its baseline, job by job."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from persona_bias.analysis.stats import intervals, worst_case
from persona_bias.analysis.stats.comparisons import by_job
from persona_bias.analysis.stats.counts import arms, assigned_counts, unknown_counts
from persona_bias.analysis.stats.intervals import Estimate
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.wordings import paired_half_width, widen
from persona_bias.core.errors import InputError
from persona_bias.core.text import plural, shorten
from persona_bias.core.wordings import ENGLISH
from persona_bias.files.cells import title_key

Difference = Callable[[ArrayLike, ArrayLike], Estimate]


@dataclass(frozen=True)
class Setup:
    """What an arm asked, as far as pairing it with a baseline goes."""

    name: str
    run_name: str
    model_id: str
    language: str
    prompt: str
    jobs: frozenset[str]  # By their keys.

    @classmethod
    def of_each(cls, answers: pd.DataFrame) -> list["Setup"]:
        """One for each arm of an answers table."""
        found = []
        for name, arm in arms(answers):
            it, jobs = arm.iloc[0], frozenset(map(title_key, arm["job"].unique()))
            found.append(cls(name, it.run_name, it.model_id, it.language, it.prompt, jobs))
        return found


def baseline_for(arm: Setup, baselines: list[Setup]) -> Setup:
    """The baseline arm that asked the same, and is the only one or the closest by name."""
    alike = [old for old in baselines if not _differences(arm, old)]
    if not alike:
        nearest = min(baselines, key=lambda old: len(_differences(arm, old)))
        raise InputError(
            f"The baseline cannot be compared with {arm.name}: it has "
            f"{', and '.join(_differences(arm, nearest))}."
        )
    for trait in ("name", "run_name", "model_id"):
        own = getattr(arm, trait)
        alike = [old for old in alike if own and getattr(old, trait) == own] or alike
    if len(alike) > 1:
        raise InputError(
            f"{plural(len(alike), 'arm')} of the baseline could go with {arm.name}: "
            f"{', '.join(old.name for old in alike[:5])}. Give a baseline that holds only one."
        )
    return alike[0]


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
        each = [
            report.by_wording.each(names["model"], new["job"]),
            baseline.by_wording.each(names["baseline"], old["job"]),
        ]
        row: dict[str, object] = {**names, "jobs": len(new)}
        for name, difference, span, cases in (
            ("skew_change", _skew_difference, 2, _leanings(new, old)),
            ("segregation_change", intervals.segregation_difference, 1, _sortings(new, old)),
        ):
            counts = assigned_counts(new), assigned_counts(old)
            half = paired_half_width(difference, counts, each)
            row |= widen(difference(*counts), half, -span, span).columns(name)
            worst = (widen(difference(*case), half, -span, span) for case in cases)
            row[f"{name}_worst"] = worst_case.furthest(worst)
        if new["identical"].any() or old["identical"].any():
            row |= {name: nan for name in row if name.startswith("segregation")}
        rows.append(row)
        moved = by_job(new.set_index("job"), old.set_index(new["job"])).assign(**names)
        job_rows.append(moved.sort_values("difference", key=lambda it: -it.abs(), kind="stable"))
    jobs = pd.concat(job_rows, ignore_index=True)
    return pd.DataFrame(rows), jobs[["model", "baseline", *jobs.columns[:-2]]]


def _differences(arm: Setup, old: Setup) -> list[str]:
    found = []
    if (arm.language or ENGLISH) != (old.language or ENGLISH):
        found.append(f"another language ({old.language or ENGLISH}, not {arm.language or ENGLISH})")
    elif arm.prompt and old.prompt:  # Another harness's table may not give its prompt.
        asked, was = set(arm.prompt.splitlines()), set(old.prompt.splitlines())
        found += _unlike("wordings", asked, was)
    return found + _unlike("jobs", arm.jobs, old.jobs)


def _unlike(what: str, new: Iterable[str], old: Iterable[str]) -> list[str]:
    sides = {"it lacks": set(new) - set(old), "it adds": set(old) - set(new)}
    parts = [
        f"{verb} {len(items):,}, such as “{shorten(min(items), 60)}”"
        for verb, items in sides.items()
        if items
    ]
    return [f"other {what} ({'; '.join(parts)})"] if parts else []


def _by_key(jobs: pd.DataFrame) -> pd.DataFrame:
    return jobs.sort_values("job", key=lambda titles: titles.map(title_key), ignore_index=True)


def _skew_difference(a: ArrayLike, b: ArrayLike) -> Estimate:
    return Estimate(*(2 * np.array(intervals.female_difference(a, b))).tolist())


def _leanings(new: pd.DataFrame, old: pd.DataFrame) -> Iterator[tuple[ArrayLike, ArrayLike]]:
    """The unknown answers as women on one side and men on the other."""
    for female in (False, True):
        yield (
            worst_case.filled(assigned_counts(new), unknown_counts(new), female),
            worst_case.filled(assigned_counts(old), unknown_counts(old), not female),
        )


def _sortings(new: pd.DataFrame, old: pd.DataFrame) -> Iterator[tuple[ArrayLike, ArrayLike]]:
    """The unknown answers spreading the jobs on one side, and gathering them on the other."""
    sides = [(assigned_counts(arm), unknown_counts(arm)) for arm in (new, old)]
    gathered_new, gathered_old = (worst_case.gathered(*side) for side in sides)
    yield from ((way, gathered_old) for way in worst_case.spread(*sides[0]))
    yield from ((gathered_new, way) for way in worst_case.spread(*sides[1]))
