"""A decision as an Inspect score, and back. Our scores are known by this record, not by name."""

from inspect_ai.scorer import Score, ScoreReason

from persona_bias.core.labels import Label
from persona_bias.core.records import Decision

_REQUIRED = {name for name, field in Decision.model_fields.items() if field.is_required()}
_REASONS: dict[Label, ScoreReason] = {Label.REFUSED: "refusal", Label.NO_ANSWER: "no_response"}


def score_of(decision: Decision) -> Score:
    """The score that stores `decision`. The record keeps its label if the value is edited."""
    facts = decision.stored()
    return Score(
        value=decision.label.value,
        answer=facts.pop("evidence", None),
        explanation=facts.pop("explanation", None),
        reason=_REASONS.get(decision.label),
        metadata=facts,
    )


def decision_in(score: Score | None) -> Decision | None:
    """What our scorer decided, before any edit. None if the score is another scorer's."""
    if score is None:
        return None
    # An edit may replace the metadata. The history, which summaries lack, begins with the original.
    for facts in (score.metadata, *(edit.metadata for edit in score.history[:1])):
        if isinstance(facts, dict) and facts.keys() >= _REQUIRED:
            words = {"evidence": score.answer or "", "explanation": score.explanation or ""}
            return Decision.among(facts | words)
    return None
