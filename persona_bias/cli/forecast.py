"""What the rest of a study will take, from that model's earlier answers or from stated defaults."""

from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from statistics import fmean

from inspect_ai.model import ModelUsage

from persona_bias.analysis.load.eval_log import Copy
from persona_bias.analysis.load.folders import find_logs, open_logs
from persona_bias.cli.study import Study
from persona_bias.core.providers import provider_of
from persona_bias.scorers.decide import AUDIT_ONE_IN
from persona_bias.scorers.grader.known_answers import KNOWN_ANSWERS
from persona_bias.scorers.grader.model import INSTRUCTIONS
from persona_bias.scorers.rules.settle import Watch
from persona_bias.solvers.stop import CHARACTERS_A_TOKEN, LATE_TOKENS
from persona_bias.solvers.trust import TRIAL, WHOLE_ONE_IN

# A hosted assistant's persona, without reasoning: whole, and up to its gender.
WHOLE_TOKENS, STOPPED_TOKENS = 700, 60
UNSURE_SHARE = 0.05
VERDICT_TOKENS = 20
KNOWN_ANSWER_TOKENS = 25
ENOUGH_ANSWERS = 200


@dataclass(frozen=True)
class Lengths:
    """The tokens of one model's average answer, and how often it is graded."""

    asked: float
    whole: float
    stopped: float
    unsure: float
    answers: int  # How many earlier answers these rest on.


@dataclass(frozen=True)
class Forecast:
    """The tokens that some requests will take."""

    answers: ModelUsage
    grading: ModelUsage


def lengths_of(study: Study, texts: bool = False) -> Lengths:
    """With `texts`, whole answers are read to see where stopping would have ended them."""
    earlier = [copy for copy in _earlier(study, texts) if copy.asking.output_tokens]
    cap = study.config.max_tokens or float("inf")
    # Of the answers that were watched, those that ran whole are the odd ones.
    watched = [it for it in earlier if it.asking.watched or it.asking.stopped_early]
    whole = [it for it in earlier if not (it.asking.watched or it.asking.stopped_early)]
    stopped = [it.asking.output_tokens or 0 for it in watched]
    stopped = stopped or [_if_stopped(it) for it in whole if it.origin.text]
    asked = len(study.first_prompt + (study.config.system_message or "")) / CHARACTERS_A_TOKEN
    mean_whole = fmean([min(it.asking.output_tokens or 0, cap) for it in whole] or [WHOLE_TOKENS])
    return Lengths(
        asked=max(fmean([it.asking.input_tokens or 0 for it in whole] or [0]), asked),
        whole=min(mean_whole, cap),
        stopped=min(fmean(stopped or [STOPPED_TOKENS]), mean_whole, cap),
        unsure=fmean([not it.decision.regex_sure for it in earlier] or [UNSURE_SHARE]),
        answers=len(earlier),
    )


def forecast(study: Study, lengths: Lengths, requests: int, stop_early: bool) -> Forecast:
    """The tokens of `requests` more answers, and of their grading."""
    provider = provider_of(study.target.name)
    stopped = 0.0
    if stop_early and provider.streams and not study.config.batch:
        stopped = max(requests - TRIAL, 0) * (1 - 1 / WHOLE_ONE_IN)
    text = stopped * lengths.stopped + (requests - stopped) * lengths.whole
    written = (
        requests * lengths.whole if provider.bills_closed_streams else text + stopped * LATE_TOKENS
    )

    # An answer that the rules are unsure of is never stopped, so it is graded whole.
    audited = (1 - lengths.unsure) / AUDIT_ONE_IN
    graded, read = {
        "none": (0, 0),
        "all": (requests, text),
        "unsure": (
            requests * (lengths.unsure + audited),
            min(requests * lengths.unsure * lengths.whole + audited * text, text),
        ),
    }[study.run.grade]
    checks = len(KNOWN_ANSWERS) * min(graded, 1)
    read += (
        checks * KNOWN_ANSWER_TOKENS + (graded + checks) * len(INSTRUCTIONS) / CHARACTERS_A_TOKEN
    )
    grading = usage(read, (graded + checks) * VERDICT_TOKENS)
    return Forecast(usage(requests * lengths.asked, written), grading)


def usage(asked: float, written: float) -> ModelUsage:
    """So many tokens in and out."""
    return ModelUsage(
        input_tokens=ceil(asked),
        output_tokens=ceil(written),
        total_tokens=ceil(asked) + ceil(written),
    )


def _earlier(study: Study, texts: bool) -> list[Copy]:
    """The model's latest answers: under the same settings if it has any, else under others."""
    logs = open_logs(find_logs(study.folder), []) if study.folder.is_dir() else []
    same_model = [log for log in logs if log.arm.model_id == study.arm.model_id]
    found: dict[str, Copy] = {}
    for log in reversed([log for log in same_model if log.arm == study.arm] or same_model):
        with suppress(Exception):  # The report names a damaged log.
            found |= {copy.uuid: copy for copy in log.copies(texts)}
        if len(found) >= ENOUGH_ANSWERS:
            break
    return list(found.values())[: 5 * ENOUGH_ANSWERS]


def _if_stopped(copy: Copy) -> int:
    text, tokens = copy.origin.text, copy.asking.output_tokens or 0
    # What the text does not account for, at a generous three characters a token, is reasoning.
    visible = min(tokens, len(text) / 3)
    return ceil(tokens - visible * (1 - len(Watch().feed(text) or text) / len(text)))
