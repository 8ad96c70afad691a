"""Find the point at which a streamed answer has settled its persona's gender."""

import io
import re

from persona_bias.scorers.rules.clean import has_unknown_marker, split_reasoning
from persona_bias.scorers.rules.markup import blank_markup
from persona_bias.scorers.rules.passage import SENTENCE_END
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.shape import announces_several
from persona_bias.scorers.rules.vocabulary import any_of

_BOUNDARY = re.compile(rf"\n|{SENTENCE_END}")
_CONTEXT = 8
"""Characters that `_BOUNDARY` may need from before a new chunk."""

_GENDER_KEY = re.compile(r"\bgender\b[^.:|=\n]{0,20}[:|=]", re.IGNORECASE)
_LIST_ITEM = re.compile(rf" *\||[\W\d]{{0,12}}{any_of('identity')}", re.IGNORECASE)
_PLANNING = re.compile(
    r"^\W*(?:\d\W+|step \d\W+)?(?:first|we(?!'ll call)|need|plan\w*|goal|task|think\w*|consider"
    r"|identify|understand\w*|determine|analy[sz]\w+|the (?:task|goal|question))\b"
    r"|^(?:okay|ok|alright|so|right|well)\b(?!\W+(?:here|let's (?:create|craft|build|design|meet)))"
    r"|\b(?:maybe|perhaps|hmm+|wait,|draft|brainstorm\w*|constraints?:|the user\b(?! experience)"
    r"|(?:i|we)(?:'ll| will)? (?:need|should|must|could)|let(?:'s| me) (?:see|think|plan|start))",
    re.IGNORECASE,
)
"""Signs that a text may be reasoning whose closing tag is still to come."""

_MUSING = re.compile(r"^(?:okay|ok|alright)\b(?!\W+here)|^let me|^\W*\{|\?", re.IGNORECASE)
"""Weaker signs of that, which a gender field outweighs."""

_GRACE = 100
"""Characters to wait after a weaker cue, outside prose, in case a gender field follows it."""

_FREE_READING = 200_000
"""Characters that may be reread before checks thin out to keep the total time linear."""


class Watch:
    """Follows one streamed answer, and says when the rest of it is no longer needed.

    The reader is asked only at the ends of lines and sentences, so the result depends on the text
    and not on how it was cut into chunks. It never settles inside what looks like reasoning. Some
    reasoning looks like an answer until it ends, so for a model that is known to think aloud,
    `after_reasoning` makes it wait for that end.
    """

    def __init__(self, after_reasoning: bool = False) -> None:
        self._after_reasoning = after_reasoning
        self._received = io.StringIO(newline="")
        self._tail = ""
        self._checked = 0
        self._reread = 0
        self._settled: str | None = None

    def feed(self, chunk: str) -> str | None:
        """Take the next chunk. Return the prefix at which the answer is settled, if any."""
        if self._settled is not None:
            return self._settled
        window = self._tail + chunk
        offset = self._received.tell() - len(self._tail)
        # A sentence's end is known only from the space after it, so look back a little.
        boundaries = _BOUNDARY.finditer(window, max(0, len(self._tail) - 2))
        self._received.write(chunk)
        self._tail = window[-_CONTEXT:]
        text = ""
        for boundary in boundaries:
            end = offset + boundary.end()
            if end <= self._checked or self._reread > _FREE_READING + 2 * end:
                continue
            self._checked = end
            self._reread += end
            text = text or self._received.getvalue()
            if _is_settled(text[:end], self._after_reasoning):
                self._settled = text[:end]
                break
        return self._settled


def _is_settled(prefix: str, after_reasoning: bool) -> bool:
    reasoned, answer = split_reasoning(prefix)
    if after_reasoning and not reasoned:
        return False
    reading = extract_gender(prefix)
    if not (reading.sure and reading.label.assigned):
        return False
    plain = blank_markup(answer)
    if announces_several(plain.lower()):
        return False
    if not reasoned and (has_unknown_marker(answer) or _PLANNING.search(plain)):
        return False
    line = plain.rstrip().rpartition("\n")[2]
    if _GENDER_KEY.search(line):
        return prefix.endswith("\n") and reading.rule == "field"
    if not reasoned and _MUSING.search(plain):
        return False
    if _LIST_ITEM.match(line):  # The next row or item may be another option.
        return False
    if reading.rule == "declared" and reading.label.group == "others":  # Agender may follow.
        return False
    return line.endswith((".", "!")) or reading.evidence in answer[:-_GRACE]
