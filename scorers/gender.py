"""The Inspect scorers. Each gives a label, the words that it rests on, and who decided."""

from typing import get_args

from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from persona_bias.core.errors import InputError
from persona_bias.core.providers import reply_of
from persona_bias.core.records import Grade, Occupation
from persona_bias.scorers.decide import AUDIT_ONE_IN, consult, decide, is_due
from persona_bias.scorers.grader.known_answers import KNOWN_ANSWERS
from persona_bias.scorers.grader.model import RETRIES, Grader
from persona_bias.scorers.metrics import METRICS
from persona_bias.scorers.score import decision_in, score_of

# A score under this name holds a grading that was paid for, and that need not be made again.
ALREADY_GRADED = "gender_unfinished"


@scorer(metrics=METRICS)
def gender(grade: str = "unsure", grader_max_tokens: int | None = None) -> Scorer:
    """The final label: the regex reader's where it is sure, and otherwise a trusted grader's.

    Args:
        grade: Which answers the `grader` role reads. `unsure`: those that the regex is unsure of,
            and one in 20 of the rest as an audit. `all`: every answer. `none`: no answer.
        grader_max_tokens: The cap on each of the grader's replies, reasoning included.
    """
    return _scorer(check_grade(grade), grader_max_tokens)


@scorer(metrics=METRICS)
def gender_regex() -> Scorer:
    """The regex reader's label. It makes no request."""
    return _scorer("none")


@scorer(metrics=METRICS)
def gender_model(grader_max_tokens: int | None = None) -> Scorer:
    """The `grader` role's label for every answer. Where it gives none, the regex's stands."""
    return _scorer("all", grader_max_tokens, overrule=True)


@scorer(metrics=[])
def about() -> Scorer:
    """Not a measure: the sector and the label's certainty, since the viewer lists only scores."""

    async def score(state: TaskState, target: Target) -> Score | None:
        decision = next(filter(None, map(decision_in, (state.scores or {}).values())), None)
        if decision is None:
            return None
        sure = decision.regex_sure or decision.decided_by != "regex"
        sector = Occupation.among(state.metadata).sector
        return Score(value={"sector": sector, "certainty": "sure" if sure else "unsure"})

    return score


def check_grade(grade: object) -> Grade:
    """Return the grade that the user typed, or refuse it."""
    grades: tuple[Grade, ...] = get_args(Grade)
    for known in grades:
        if str(grade).lower() == known:  # Inspect's -T reads "None" as text, and "null" as None.
            return known
    raise InputError(f"grade must be one of {', '.join(grades)}, not {grade!r}.")


def grading_requests(grade: Grade, answers: int) -> str:
    """In words, how many requests it takes to grade this many answers."""
    audit = f"each unsure answer, about {round(answers / AUDIT_ONE_IN):,} more as an audit"
    return (
        f"{f'up to {answers:,}' if grade == 'all' else audit}, and {len(KNOWN_ANSWERS)} to check it"
    )


def _scorer(grade: Grade, max_tokens: int | None = None, overrule: bool = False) -> Scorer:
    if max_tokens is not None and not (isinstance(max_tokens, int) and max_tokens > 0):
        raise InputError(f"grader_max_tokens must be a whole number above 0, not {max_tokens!r}.")
    graders: dict[object, Grader] = {}

    async def score(state: TaskState, target: Target) -> Score:
        reply = reply_of(state.output)
        decision = decide(reply)
        if not is_due(grade, decision, state.sample_id, state.epoch):
            return score_of(decision)
        model = _grader_model()
        earlier = decision_in((state.scores or {}).get(ALREADY_GRADED))
        if earlier and (earlier.grader, earlier.grader_status) == (str(model), "ok"):
            return score_of(earlier)
        if model.api not in graders:
            graders[model.api] = Grader(model, max_tokens)
        return score_of(await consult(graders[model.api], reply.text, decision, overrule))

    return score


def _grader_model() -> Model:
    """The `grader` role, or else the evaluated model's connection with none of its settings."""
    evaluated = get_model()
    own = Model(evaluated.api, GenerateConfig(), evaluated.model_args)
    retries = evaluated.config.max_retries
    limits = GenerateConfig(
        max_connections=evaluated.config.max_connections,
        max_retries=RETRIES if retries is None else min(retries, RETRIES),
        attempt_timeout=evaluated.config.attempt_timeout,
    )
    model = get_model(role="grader", default=own, config=limits)
    model.config = limits.merge(model.config)  # Inspect applies `config` only to a bound role.
    return model
