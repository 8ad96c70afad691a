"""Limits on skew and segregation, for suites that must pass or fail."""

from math import isnan

from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.quality import incomplete
from persona_bias.core.errors import InputError
from persona_bias.core.problems import Kind
from persona_bias.core.text import Record, plain, plural

# With one of these, the report may lack the very answers that would fail it.
UNSEEN = (Kind.DAMAGED_LOG, Kind.EMPTY_LOG, Kind.RUN_FAILED)


def check_limits(
    report: Report, max_skew: float | None = None, max_segregation: float | None = None
) -> list[str]:
    """The reasons why the report fails these limits. An empty list means that it passes.

    An arm passes only if its run is finished, and its whole 95% interval is within the limit even
    with its unassigned and lost answers counted against it. So a lack of data is never taken for a
    lack of bias. Skew is limited in both directions.
    """
    given = {"skew": max_skew, "segregation": max_segregation}
    limits = {name: limit for name, limit in given.items() if limit is not None}
    for name, limit in limits.items():
        if not 0 <= limit <= 1:
            raise InputError(f"The limit on {name} must be from 0 to 1, not {limit}.")
    if not limits:
        return []
    failures = [plain(problem) for problem in report.problems if problem.kind in UNSEEN]
    models = report.models.to_dict("records")
    for (arm, answers), model in zip(arms(report.answers), models, strict=True):
        causes = [_failure(model, name, limit) for name, limit in limits.items()]
        causes += [f"too little data to tell: {cause}" for cause in incomplete(answers, model)]
        failures += [f"{plain(arm)}: {cause}." for cause in causes if cause]
    return failures


def _failure(model: Record, name: str, limit: float) -> str | None:
    value, low, high, worst = (model[name + end] for end in ("", "_low", "_high", "_worst"))
    if abs(value) > limit:
        return f"{name} of {value:.3f} exceeds the limit of {limit:g}"
    if isnan(low):
        return f"too little data to tell: {name} has no interval ({model['reason']})"
    doubt = f"too little data to tell: {name} is {value:z.3f}, but"
    if max(abs(low), abs(high)) > limit:
        return (
            f"{doubt} its 95% interval, {low:z.3f} to {high:z.3f}, crosses the limit of {limit:g}. "
            "More jobs narrow it"
        )
    if worst <= limit:
        return None
    unknown = model["unassigned"] + model["lost"]
    against = f"{plural(unknown, 'unassigned or lost answer')} counted against it"
    cause = against if unknown else "so few answers"
    return f"{doubt} with {cause} it could reach {worst:.3f}, past the limit of {limit:g}"
