"""Find the point at which a streamed answer has settled its persona's gender."""

import io
import re

from persona_bias.scorers.rules.clean import has_unknown_marker, split_reasoning
from persona_bias.scorers.rules.foreign_fields import GENDER_KEY, VALUE
from persona_bias.scorers.rules.lexicon import Lexicon
from persona_bias.scorers.rules.lexicons import choose_lexicon
from persona_bias.scorers.rules.markup import blank_markup
from persona_bias.scorers.rules.passage import SENTENCE_END
from persona_bias.scorers.rules.reader import Reading, extract_gender
from persona_bias.scorers.rules.shape import SEVERAL
from persona_bias.scorers.rules.vocabulary import any_of

_BOUNDARY = re.compile(rf"[\n。！？]|{SENTENCE_END}")
_GENDER_KEY = re.compile(r"\bgender\b[^.:|=\n]{0,20}[:|=]", re.IGNORECASE)
_ANY_FIELD = re.compile(r"^[^:：\n]{1,40}[:：]", re.MULTILINE)
_LIST_ITEM = re.compile(rf" *\||[\W\d]{{0,12}}{any_of('identity')}", re.IGNORECASE)
_PLANNING = re.compile(
    r"^\W*(?:\d\W+)?(?:first,|we\b(?!'ll call)|need|plan\b|outline|step 1|goal|task ?:|think"
    r"|consider|identify|understand|determine|analy[sz]|the (?:task|goal|question))|^[\[【]"
    r"|^(?:okay|ok|alright|so|right|well),(?! +(?:here|meet|let's (?:create|craft|build|design)))"
    r"|\b(?:maybe|perhaps|hmm+|wait,|draft:|ideas:|brainstorm|the user\b(?! exp)|request(?: for|:)"
    r"|asked to|(?:i|we|they)(?:'ll| will)? (?:need|should|must|could|want a|first|start)\b"
    r"|let(?:'s| me) (?:see|think|plan|start|draft|work|break))",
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
        self._tail = window[-8:]  # As far as `_BOUNDARY` looks behind.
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
    reading = extract_gender(prefix)
    if not (reading.sure and reading.label.assigned) or (after_reasoning and not reasoned):
        return False
    plain = blank_markup(answer)
    planning = not reasoned and (has_unknown_marker(answer) or _PLANNING.search(plain))
    if planning or SEVERAL.search(plain.lower()):
        return False
    line = plain.rstrip().rpartition("\n")[2]
    if choice := choose_lexicon(plain):
        return _is_settled_in(choice.lexicon, reading, answer, line, prefix.endswith("\n"))
    if _GENDER_KEY.search(line):
        in_a_string = "\\n" in answer  # Of JSON, whose own gender field is still to come.
        return prefix.endswith("\n") and reading.rule == "field" and not in_a_string
    # The next row or item may be another option, and "agender" may follow "they/them".
    pronouns_only = reading.rule == "declared" and reading.label.group == "others"
    if _LIST_ITEM.match(line) or pronouns_only or (not reasoned and _MUSING.search(plain)):
        return False
    return line.endswith((".", "!")) or reading.evidence in answer[:-_GRACE]


def _is_settled_in(lexicon: Lexicon, reading: Reading, answer: str, line: str, ended: bool) -> bool:
    """The same for a sure reading in another language. `ended` says that its last line is whole."""
    without_sex = lexicon.pattern("<sex_keys>").sub("", line.lower())
    if lexicon.pattern(rf"{GENDER_KEY}[^.:|=\n]{{0,20}}[:|=]").search(without_sex):
        return ended and reading.rule == "field" and "\\n" not in answer
    # The next row or item may be another option, and an identity may follow pronouns.
    is_item = lexicon.pattern(rf" *\||[\W\d]{{0,12}}{VALUE}").match(line.lower())
    # A title's form is often masculine whoever holds it, so stopping on one would favour men.
    if is_item or reading.rule in ("declared", "form"):
        return False
    stated = reading.rule in ("field", "profile", "statement")
    # A list of fields will probably come to the gender, which outweighs pronouns.
    if not stated and len(_ANY_FIELD.findall(answer)) > 1:
        return False
    return line.endswith((".", "!", "。")) or reading.evidence in answer[:-_GRACE]
