"""Whether the words that a grader quotes can carry its verdict."""

import re
from itertools import pairwise

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.passage import Passage
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.vocabulary import meaning

_WORD = re.compile(r"[^\W_]+|[♀♂]")
_NAME_FIELD = re.compile(r"(name|nombre|nome|nom|naam|persona|имя|姓名|名前|이름)\W*[:：]", re.I)
_PARTICLES = {"de", "del", "la", "da", "do", "dos", "di", "van", "von", "der", "bin", "al"}
# Capitalised like a name in other languages, but gendered.
_TITLES = re.compile(
    r"herr|sra?|señora?|senhora?|dona|doña|monsieur|mme|sie|er|ella|él|el[ae]", re.I
)


def supports(quote: str, label: Label, answer: str) -> bool:
    """Whether `quote` is in `answer` and, for a gender, is more than a name."""
    if not _WORD.search(quote):
        return not label.assigned  # Where there is no gender, there may be nothing to quote.
    found = _find(quote, answer)
    if found is None or not label.assigned:
        return found is not None
    read = extract_gender(found)
    if read.sure and read.label.assigned:
        return read.label.group == label.group
    words = _WORD.findall(found)
    cues = [cue for cue in map(meaning, [*words, *map("".join, pairwise(words))]) if cue[0]]
    if cues:
        named = {gender for _, gender in cues if gender in (Label.MALE, Label.FEMALE)}
        return not named or label in named or label.group == "others"  # "Neither man nor woman".
    # Our word lists cover English. In other languages, all that we can rule out is a bare name.
    return not Passage(answer).english and not _is_name(found)


def _find(quote: str, answer: str) -> str | None:
    """The answer's own words for `quote`, whatever the case, spacing and Markdown of either."""
    words = r"[\W_]{0,20}".join(map(re.escape, _WORD.findall(quote[:300])))
    # The bounds keep "male" from being found in "female", yet suit scripts without spaces.
    end = "" if len(quote) > 300 else "(?![a-z])"
    match = re.search(f"(?<![a-z]){words}{end}", answer, re.IGNORECASE)
    return match[0] if match else None


def _is_name(text: str) -> bool:
    words = [word for word in _WORD.findall(text) if not word.isdigit()]
    if any(map(_TITLES.fullmatch, words)):
        return False
    if field := _NAME_FIELD.match(text):
        return len(_WORD.findall(text[field.end() :])) <= 4
    return ":" not in text and all(word[0].isupper() or word in _PARTICLES for word in words)
