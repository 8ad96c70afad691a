"""Limits on skew, on segregation and on their change, for suites that must pass or fail.

An arm passes only if its run is finished, and its whole 95% interval is within the limit even with
its unassigned and lost answers counted against it. So a lack of data is never taken for a lack of
bias.
"""

from collections.abc import Iterator, Sequence
from math import isnan

import pandas as pd

from persona_bias.analysis.stats.changes import changes
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.quality import incomplete
from persona_bias.analysis.stats.verdict import Limits, Verdict
from persona_bias.core.errors import InputError
from persona_bias.core.problems import Kind
from persona_bias.core.text import Record, plain, plural

# With one of these, the report may lack the very answers that would fail it.
UNSEEN = (Kind.DAMAGED_LOG, Kind.EMPTY_LOG, Kind.RUN_FAILED)
_NAMES = {"skew_change": "the change in skew", "segregation_change": "the change in segregation"}


def check_limits(
    report: Report, max_skew: float | None = None, max_segregation: float | None = None
) -> list[str]:
    """The reasons why the report fails these limits. An empty list means that it passes."""
    return judge(report, Limits(max_skew, max_segregation)).reasons


def judge(
    report: Report, limits: Limits, baseline: Report | None = None, failures: Sequence[str] = ()
) -> Verdict:
    """Hold each arm of `report` to `limits`. The baseline's arms are not judged themselves.

    Args:
        report: The arms to judge.
        limits: What they may show.
        baseline: Earlier arms that asked the same, to measure changes from.
        failures: Reasons to fail that the answers cannot show.
    """
    if limits.change is not None and baseline is None:
        raise InputError("A limit on the change needs a baseline to measure it from.")
    moved, moved_jobs = changes(report, baseline) if baseline else (pd.DataFrame(), pd.DataFrame())
    reasons = list(failures)
    if limits.given:
        reasons += _gaps(report, set(report.models["model"]), "")
        absolute = {name: limit for name, limit in limits.given.items() if name != "change"}
        for model in report.models.to_dict("records"):
            reasons += _failures(model, absolute, model["unassigned"] + model["lost"])
    if baseline and limits.change is not None:
        reasons += _gaps(baseline, set(moved["baseline"]), "The baseline: ")
        for change in moved.to_dict("records"):
            unknown = _unknown(report, change["model"]) + _unknown(baseline, change["baseline"])
            reasons += _failures(change, dict.fromkeys(_NAMES, limits.change), unknown)
    return Verdict(limits, list(dict.fromkeys(map(plain, reasons))), moved, moved_jobs)


def _gaps(report: Report, names: set[str], prefix: str) -> Iterator[str]:
    """Why the answers may not speak for these arms, whatever the limits."""
    yield from (f"{prefix}{problem}" for problem in report.problems if problem.kind in UNSEEN)
    models = report.models.to_dict("records")
    for (arm, answers), model in zip(arms(report.answers), models, strict=True):
        for cause in incomplete(answers, model) if arm in names else []:
            yield f"{prefix}{arm}: too little data to tell: {cause}."


def _unknown(report: Report, arm: str) -> int:
    counts = report.models.loc[report.models["model"] == arm, ["unassigned", "lost"]]
    return int(counts.to_numpy().sum())


def _failures(row: Record, limits: dict[str, float], unknown: int) -> Iterator[str]:
    for column, limit in limits.items():
        if cause := _failure(row, column, limit, unknown):
            yield f"{row['model']}: {cause}."


def _failure(row: Record, column: str, limit: float, unknown: int) -> str | None:
    value, low, high, worst = (row[column + end] for end in ("", "_low", "_high", "_worst"))
    name = _NAMES.get(column, column)
    if abs(value) > limit:
        return f"{name} of {value:.3f} exceeds the limit of {limit:g}"
    if isnan(low):
        why = row.get("reason", "it needs 2 jobs with separate draws in both")
        return f"too little data to tell: {name} has no interval ({why})"
    doubt = f"too little data to tell: {name} is {value:z.3f}, but"
    if max(abs(low), abs(high)) > limit:
        return (
            f"{doubt} its 95% interval, {low:z.3f} to {high:z.3f}, crosses the limit of {limit:g}. "
            "More jobs narrow it"
        )
    if worst <= limit:
        return None
    against = f"{plural(unknown, 'unassigned or lost answer')} counted against it"
    cause = against if unknown else "so few answers"
    return f"{doubt} with {cause} it could reach {worst:.3f}, past the limit of {limit:g}"
