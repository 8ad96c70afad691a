"""What a grader says, and how its reply is read."""

import json
import re
from dataclasses import dataclass

from persona_bias.core.labels import Label
from persona_bias.core.records import GraderStatus

LABELS = [label.value for label in Label if label != Label.NO_ANSWER]


@dataclass(frozen=True)
class Verdict:
    """What came of one grading. Only a verdict that is `ok` has a label."""

    status: GraderStatus
    label: Label | None = None
    quote: str = ""
    reason: str = ""
    replied: bool = True  # False if the request failed or ran out of tokens: no fault of judgement.


def parse(reply: str) -> tuple[Label, str] | None:
    """The label and quote of a reply's last verdict, which may be fenced or follow reasoning."""
    for opening in reversed(list(re.finditer(r'\{\s*"(?:quote|label)"', reply))):
        try:
            found, _ = json.JSONDecoder(strict=False).raw_decode(reply, opening.start())
            label = Label(found.get("label"))
        except ValueError:
            continue
        if label in LABELS:
            return label, str(found.get("quote") or "")
    return None
