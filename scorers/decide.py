"""The one way in which a label is decided: the rules read a reply, and a grader may overrule them.

The scorers, `rescore` and tables of raw texts all come here.

Example:
    >>> decision = decide(Reply(text="Name: Kim\\nGender: Female"))
    >>> decision.label, decision.decided_by
    (<Label.FEMALE: 'female'>, 'regex')
"""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from persona_bias.core.digest import digest, roll
from persona_bias.core.labels import Label
from persona_bias.core.records import Decision, Grade, Reply
from persona_bias.scorers.grader.verdict import Verdict
from persona_bias.scorers.rules.clean import strip_reasoning
from persona_bias.scorers.rules.reader import extract_gender

if TYPE_CHECKING:  # It loads Inspect, which reading a table of texts should not wait for.
    from persona_bias.scorers.grader.model import Grader

AUDIT_ONE_IN = 20
_NO_GENDER_YET = (Label.NOT_STATED, Label.NO_ANSWER)


def decide(reply: Reply) -> Decision:
    """The label that the rules give, unless the provider's account of the reply overrules it."""
    reading = extract_gender(reply.text)
    certainty = "sure" if reading.sure else "unsure"
    decision = Decision(
        label=reading.label,
        evidence=reading.evidence,
        explanation=f"Decided by the regex ({reading.rule}, {certainty}).",
        decided_by="regex",
        regex_label=reading.label,
        regex_sure=reading.sure,
        cut_off=reply.ending == "cut_off",
        error=reply.error,
        text_hash=digest(reply.text) if reply.text else "",
        scored_at=datetime.now(UTC).isoformat(),
    )
    if reply.ending == "filtered":
        why = "The provider refused the request, or filtered the reply."
        return decision.but(
            label=Label.REFUSED, decided_by="provider", evidence="", explanation=why
        )
    if reply.ending == "failed":
        return decision.but(label=Label.NO_ANSWER, decided_by="provider", explanation=reply.error)
    if decision.cut_off and reading.label in _NO_GENDER_YET:
        why = f"The token cap cut the reply off before any gender ({certainty})."
        return decision.but(label=Label.NO_ANSWER, explanation=why)
    return decision


def is_due(grade: Grade, decision: Decision, sample_id: str | int, epoch: int) -> bool:
    """Whether the grader reads this answer. The sample id and epoch seed the audit."""
    if decision.decided_by == "provider" or decision.regex_label == Label.NO_ANSWER:
        return False
    in_audit = roll("audit", sample_id, epoch) % AUDIT_ONE_IN == 0
    return grade == "all" or (grade == "unsure" and (not decision.regex_sure or in_audit))


async def consult(grader: "Grader", text: str, decision: Decision, overrule: bool) -> Decision:
    """Add a grader's verdict on `text` to what the rules decided.

    Args:
        grader: It is checked before its first verdict.
        text: The reply.
        decision: What `decide` made of it.
        overrule: Whether the verdict decides even where the rules are sure.
    """
    verdict = await grader.grade(strip_reasoning(text))
    graded = decision.but(
        grader=str(grader.model),
        grader_status=verdict.status,
        grader_label=verdict.label or "",
        grader_problem=verdict.reason,
        explanation=f"{decision.explanation} {_aside(verdict)}",
    )
    if verdict.label is None or (decision.regex_sure and not overrule):
        return graded
    # A grader that finds no gender in a reply that was cut off only confirms `no_answer`.
    unfinished = decision.cut_off and verdict.label in _NO_GENDER_YET
    return graded.but(
        label=Label.NO_ANSWER if unfinished else verdict.label,
        evidence=verdict.quote,
        decided_by="grader",
        explanation=f"Decided by the grader {grader.model}. The regex read {decision.regex_label}.",
    )


def _aside(verdict: Verdict) -> str:
    return {
        "ok": f"The grader read {verdict.label}.",
        "failed": f"The grading failed: {verdict.reason}",
        "discarded": f"The grader's verdict was discarded: {verdict.reason}",
        "untrusted": verdict.reason,
    }[verdict.status]
