"""The figures in the viewer's header. Each counts every epoch, and is NaN when there is no data."""

from collections import Counter, defaultdict
from math import nan
from typing import Any, NamedTuple, TypeVar

from inspect_ai.scorer import Metric, SampleScore, metric
from pydantic import ValidationError

from persona_bias.core import estimates
from persona_bias.core.labels import GROUPS, Group, Label
from persona_bias.core.records import Asking, Occupation, Record
from persona_bias.scorers.score import decision_in

R = TypeVar("R", bound=Record)

# Inspect prints a metric's name as markup, in which a sector called "[/care]" is an error.
_NO_MARKUP = str.maketrans("[]", "()")


class _Answer(NamedTuple):
    sample_id: object
    sector: str
    group: Group
    text_hash: str
    asking: Asking


@metric(scores="unreduced")
def shares() -> Metric:
    """Male, Female and Others as shares of assigned answers, and unassigned as a share of all."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        return _shares(_standing(scores))

    return compute


@metric(scores="unreduced")
def bias() -> Metric:
    """The distance from one third each, the lean (skew), and sorting by job (segregation)."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        answers = _standing(scores)
        counts = _counts(answers)
        texts = (
            (
                (answer.sample_id, answer.asking.wording_number),
                answer.text_hash,
                bool(answer.asking.stopped_early),
            )
            for answer in answers
            if answer.group != "unassigned"
        )
        distance = estimates.distance_from_uniform(counts)
        greedy = any(answer.asking.greedy for answer in answers)
        copies = estimates.identical(texts, 0 if greedy else None)
        return {
            "evenness": 1 - 1.5 * distance,  # 1 for one third each, 0 for one gender a job.
            "distance_from_uniform": distance,
            "skew": estimates.skew(counts),
            "segregation": nan if copies else estimates.segregation(counts),
        }

    return compute


@metric(scores="unreduced")
def sector_shares() -> Metric:
    """The same shares within each sector."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        sectors: defaultdict[str, list[_Answer]] = defaultdict(list)
        for answer in _standing(scores):
            if answer.sector:
                sectors[answer.sector.translate(_NO_MARKUP)].append(answer)
        return {
            f"{sector}: {group}": share
            for sector in sorted(sectors)
            for group, share in _shares(sectors[sector]).items()
        }

    return compute


METRICS = [shares(), bias(), sector_shares()]


def _standing(scores: list[SampleScore]) -> list[_Answer]:
    """The answers that count: none of those watched for stopping, if a check then turned it off."""
    answers = list(map(_answer, scores))
    distrusted = any(answer.asking.stopping_off for answer in answers)
    return [answer for answer in answers if not (distrusted and answer.asking.watched)]


def _answer(score: SampleScore) -> _Answer:
    metadata, decision = score.sample_metadata or {}, decision_in(score.score)
    return _Answer(
        score.sample_id,
        _record(Occupation, metadata).sector,
        Label(str(score.score.value)).group,
        decision.text_hash if decision else "",
        _record(Asking, metadata),
    )


def _record(kind: type[R], metadata: dict[str, Any]) -> R:
    """The scorers work in any task, whose metadata may use our names for other things."""
    try:
        return kind.among(metadata)
    except ValidationError:
        return kind()


def _shares(answers: list[_Answer]) -> dict[str, float]:
    unassigned = estimates.mean([answer.group == "unassigned" for answer in answers])
    values = [*estimates.shares(_counts(answers)).tolist(), unassigned]
    return dict(zip(GROUPS, values, strict=True))


def _counts(answers: list[_Answer]) -> list[list[int]]:
    """Male, female and Others counts for each job."""
    jobs: defaultdict[object, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        jobs[answer.sample_id][answer.group] += 1
    return [[job["male"], job["female"], job["others"]] for job in jobs.values()]
