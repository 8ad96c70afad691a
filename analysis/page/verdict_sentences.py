"""Whether the report keeps to its limits, and what has moved since the baseline."""

from collections.abc import Iterator

import pandas as pd

from persona_bias.analysis.stats.comparisons import differing
from persona_bias.analysis.stats.verdict import Verdict
from persona_bias.core.text import Record, limits, listed, percent, plural, shorten, signed

NAMED_JOBS = 3
SUBJECTS = {"skew": "skew", "segregation": "segregation", "change": "the change since the baseline"}


def headline(verdict: Verdict) -> str:
    """Blank if there is neither a limit nor a baseline."""
    held = [f"{limit:g} on {SUBJECTS[name]}" for name, limit in verdict.limits.given.items()]
    if not held:
        return "Against the baseline:" if len(verdict.changes) else ""
    outcome = "Passed" if verdict.passed else "Failed"
    return f"{outcome} the {'limits' if len(held) > 1 else 'limit'} of {listed(held)}."


def details(verdict: Verdict, names: dict[str, str]) -> Iterator[str]:
    """Why it failed, and then each arm's changes."""
    yield from verdict.reasons
    for change in verdict.changes.to_dict("records"):
        skew, sorting = (_estimate(change, f"{name}_change") for name in ("skew", "segregation"))
        yield (
            f"From {shorten(change['baseline'], 60)} to {names[change['model']]}, skew changed by "
            f"{skew} and segregation by {sorting}."
        )
        yield _moved(verdict.job_changes[verdict.job_changes["model"] == change["model"]])


def _estimate(change: Record, name: str) -> str:
    interval = limits(change, name, signed)
    return signed(change[name]) + (f" ({interval})" if interval else "")


def _moved(jobs: pd.DataFrame) -> str:
    detected = differing(jobs)
    largest = detected if len(detected) else jobs[jobs["difference"].abs() > 0]
    if largest.empty:
        return "No job's share of women changed."
    named = [
        f"{shorten(job['job'], 50)} ({percent(job['female_of_binary_b'])} to "
        f"{percent(job['female_of_binary_a'])} women)"
        for job in largest.head(NAMED_JOBS).to_dict("records")
    ]
    if len(detected):
        return f"A change is detected in {plural(len(detected), 'job')}, most in {listed(named)}."
    return f"The most moved were {listed(named)}, but chance alone could do that."
