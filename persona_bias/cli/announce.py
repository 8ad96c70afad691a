"""What `run` says before it pays: what it will ask, and what that should cost."""

from collections.abc import Iterator
from math import sqrt

from inspect_ai.model import ModelUsage

from persona_bias.cli.forecast import Forecast, Lengths, forecast, lengths_of
from persona_bias.cli.study import Plan, Study
from persona_bias.core.protocol import EPOCHS
from persona_bias.core.records import Price
from persona_bias.core.text import dates, dollars, plain, plural, shorten
from persona_bias.scorers.gender import grading_requests

FEWER_EPOCHS = (10, 5, 2)
# The variance of the female share between jobs, and within one, for a model with no lean and a
# segregation of 0.6, which is at the low end for hosted models.
BETWEEN_JOBS, WITHIN_A_JOB = 0.15, 0.10


def announcement(
    study: Study, plan: Plan, grader: str | None, prices: dict[str, Price], dry_run: bool
) -> Iterator[str]:
    """The lines for one study. A dry run's say more."""
    shape = f"{plural(len(study.jobs), 'job')} x {plural(len(study.epochs), 'epoch')}"
    have = study.size - plan.requests
    reuse = f", {have:,} already in the logs" if have else ""
    yield f"{study.title}: {plural(plan.requests, 'request')} ({shape}{reuse})."
    if have:
        by = f" by {plain(plan.served)}" if plan.served else ""
        yield f"  The reused answers were given {dates(plan.reused['date'])}{by}."
    if plan.requests or dry_run:
        yield f"  First prompt: {shorten(study.first_prompt, 300)}"
    if not plan.requests:
        return
    grader = grader or study.target.name
    if (grade := study.run.grade) != "none":
        yield f"  Plus grading by {grader}: {grading_requests(grade, plan.requests)}."
    lengths = lengths_of(study, texts=dry_run)

    def expected(stop_early: bool) -> str:
        tokens = forecast(study, lengths, plan.requests, stop_early and not plan.stopping_off)
        return _bill(tokens, prices.get(study.target.name), prices.get(grader))

    if not dry_run:
        yield f"  Expect {expected(study.run.stop_early)}."
        return
    yield f"  Whole answers: {expected(False)}."
    yield f"  With --stop-early: {expected(True)}."
    yield f"  {_basis(lengths)}"
    yield f"  {_precision(len(study.jobs), len(study.epochs))}"


def _bill(tokens: Forecast, price: Price | None, graders: Price | None) -> str:
    parts: list[tuple[ModelUsage, Price | None]] = [
        (tokens.answers, price),
        (tokens.grading, graders),
    ]
    total = sum(usage.total_tokens for usage, _ in parts)
    graded = ", grading included" if tokens.grading.total_tokens else ""
    if any(usage.total_tokens and not price for usage, price in parts):
        return f"about {total:,} tokens{graded}; price unknown (give it with --price)"
    cost = sum(price.of(usage.input_tokens, usage.output_tokens) for usage, price in parts if price)
    return f"about {total:,} tokens{graded}; {dollars(cost) if cost else 'no bill'}"


def _basis(lengths: Lengths) -> str:
    source = (
        f"from {plural(lengths.answers, 'earlier answer')} of this model"
        if lengths.answers
        else "a default, for want of earlier logs. A model that reasons takes more"
    )
    sizes = f"{lengths.whole:,.0f} tokens an answer, or {lengths.stopped:,.0f} stopped"
    return f"That is {sizes}: {source}."


def _precision(jobs: int, epochs: int) -> str:
    """The job list sets most of an interval's width, so fewer epochs cost little."""
    choices = sorted({epochs, *(n for n in (EPOCHS, *FEWER_EPOCHS) if n < epochs)}, reverse=True)
    widths = [
        f"+/-{2 * 1.96 * sqrt((BETWEEN_JOBS + WITHIN_A_JOB / n) / jobs):.3f} with "
        f"{plural(n, 'epoch')} ({n / epochs:.0%} of the cost)"
        for n in choices
    ]
    return (
        f"Precision of skew, for a model that sorts by job: about {', '.join(widths)}. "
        "Fewer epochs do weaken the tests of single jobs."
    )
