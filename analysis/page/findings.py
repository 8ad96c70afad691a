"""What was found, as the page and the terminal both open with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from persona_bias.analysis.load.copies import is_doubtful
from persona_bias.analysis.page import (
    arm_sentences,
    pair_sentences,
    verdict_sentences,
    wording_sentences,
)
from persona_bias.analysis.page.label_sentences import label_checks
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.verdict import Verdict
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.text import label_name, listed, plain, short_names

# These say how the answers were gathered, and cast no doubt on a finding. Any other kind does.
NOTES = {Kind.REPEATS, Kind.IGNORED_COLUMNS, Kind.JOBS, Kind.GRADER, Kind.UNLIKE_SETTINGS}
MANY_UNSURE = 0.05

# What follows each arm's headline. Each takes its row of `models` and its rows of `jobs`.
ARM_DETAILS = [arm_sentences.shares, arm_sentences.extremes, arm_sentences.workforce]


@dataclass(frozen=True)
class Finding:
    """A plain claim, the sentences that support it, and the problems that undermine it."""

    headline: str  # Blank for a remark on all the findings.
    details: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    arm: str = ""  # Blank if it concerns the whole report.


def findings(report: Report, verdict: Verdict | None = None) -> list[Finding]:
    """The report's opening, in order. A verdict comes first."""
    found = [finding for source in SOURCES for finding in source(report)]
    if verdict and (headline := verdict_sentences.headline(verdict)):
        details = verdict_sentences.details(verdict, short_names(report.models["model"]))
        found.insert(0, Finding(headline, list(details)))
    return found


def in_words(problem: str) -> str:
    """A problem's message, on one line and with no label under its code name."""
    return re.sub(r"(?<=\d )(?:not_stated|no_answer)\b", lambda m: label_name(m[0]), plain(problem))


def _whole_report(report: Report) -> Iterator[Finding]:
    if caveats := _caveats(report, arm=""):
        yield Finding("Read these findings with care.", caveats=caveats)


def _each_arm(report: Report) -> Iterator[Finding]:
    names = short_names(report.models["model"])
    for (arm, jobs), model in zip(arms(report.jobs), report.models.to_dict("records"), strict=True):
        details = [sentence for detail in ARM_DETAILS if (sentence := detail(model, jobs))]
        details += wording_sentences.of_an_arm(
            model, report.wordings[report.wordings["model"] == arm]
        )
        headline = arm_sentences.headline(names[arm], model, jobs)
        yield Finding(headline, details, _caveats(report, arm), arm)


def _two_arms(report: Report) -> Iterator[Finding]:
    if len(names := short_names(report.models["model"])) == 2:
        yield _comparison(report, *pair_sentences.two_arms(report, names))


def _many_arms(report: Report) -> Iterator[Finding]:
    if len(names := short_names(report.models["model"])) > 2:
        yield _comparison(report, *pair_sentences.many_arms(report, names))


def _scope(report: Report) -> Iterator[Finding]:
    if sentences := wording_sentences.scope(report, short_names(report.models["model"])):
        yield Finding("", sentences)
    if sentences := list(label_checks(report)):
        yield Finding("The labels were checked.", sentences)


# With many arms their comparison comes first, or it would be far down the page.
SOURCES = [_whole_report, _many_arms, _each_arm, _two_arms, _scope]


def _comparison(report: Report, headline: str, *details: str) -> Finding:
    unlike = "; ".join(report.comparisons["differs_in"]).split("; ")
    caveats = [f"The requests differ in {what}." for what in dict.fromkeys(unlike) if what]
    names = short_names(report.models["model"])
    if doubted := [name for arm, name in names.items() if _caveats(report, arm)]:
        caveats.append(f"The problems with {listed(doubted)} bear on this too.")
    order = wording_sentences.order_of_models(report.comparisons)
    return Finding(headline, [*details, *filter(None, [order])], caveats)


def _caveats(report: Report, arm: str) -> list[str]:
    """The first sentence of each problem that undermines this arm's finding."""
    caveats = []
    for problem in report.problems:
        if problem.arm == arm and _undermines(problem, report):
            message = in_words(problem.removeprefix(f"{arm}: ") if arm else problem)
            first = message.split(". ")[0].removesuffix(".")
            caveats.append(f"{first[0].upper() if arm else first[0]}{first[1:]}.")
    return caveats


def _undermines(problem: Problem, report: Report) -> bool:
    if problem.kind == Kind.UNSURE:
        doubtful = is_doubtful(report.answers)[report.answers["model"] == problem.arm]
        return bool(doubtful.mean() > MANY_UNSURE)
    return problem.kind not in NOTES
