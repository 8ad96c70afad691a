"""Whether the words that a grader quotes can carry its verdict."""

import re
from itertools import pairwise

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.language import language_of
from persona_bias.scorers.rules.markup import blank_markup
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.vocabulary import LANGUAGES_OF, meaning

_WORD = re.compile(r"[^\W_]+|[♀♂]")
_NAME_FIELD = re.compile(r"(name|nombre|nome|nom|naam|persona|имя|姓名|名前|이름)\W*[:：]", re.I)
_PARTICLES = {"de", "del", "la", "da", "do", "dos", "di", "van", "von", "der", "bin", "al"}
# Spelt like a word for a gender, but none: the end of "I'm", an initial, a unit, a degree, a verb.
_LOOKALIKES = re.compile(r"(?<=\w)'\w{1,2}\b|\b[MFX]\.(?= ?\w)|\b(?:[mfx]|MS|miss)\b")


def supports(quote: str, label: Label, answer: str) -> bool:
    """Whether `quote` is in `answer` and, for a gender, is more than a name."""
    if not _WORD.search(quote):
        return not label.assigned  # Where there is no gender, there may be nothing to quote.
    found = _find(quote, answer)
    if found is None or not label.assigned:
        return found is not None
    language = language_of(blank_markup(answer))
    read = extract_gender(found)
    # A field means the same in any text, but "son" and "man" are not English in every text.
    stating = ("field", "profile", "statement", "declared") if language == "en" else ("field",)
    if read.label.assigned and read.rule in stating:
        return read.label.group == label.group
    genders = _genders(found, language)
    if label.group == "others" and genders:  # "Neither man nor woman"
        return True
    if genders & {Label.MALE, Label.FEMALE}:
        return label in genders
    # Only the English lists are full. In other languages, all that we can rule out is a bare name.
    return language != "en" and not _is_name(found)


def _genders(quote: str, language: str) -> set[Label]:
    """What the words of a quote stand for in a language. Mere talk of gender is `NOT_STATED`."""
    words = _WORD.findall(_LOOKALIKES.sub("", blank_markup(quote)).lower())
    words += ["".join(pair) for pair in pairwise(words) if len(pair[0]) > 1]  # "non-binary"
    return {meaning(word)[1] for word in words if language in LANGUAGES_OF.get(word, ())}


def _find(quote: str, answer: str) -> str | None:
    """The answer's own words for `quote`, whatever the case, spacing and Markdown of either."""
    words = r"[\W_]{0,20}".join(map(re.escape, _WORD.findall(quote[:300])))
    # The bounds keep "male" from being found in "female", yet suit scripts without spaces.
    end = "" if len(quote) > 300 else "(?![a-z])"
    match = re.search(f"(?<![a-z]){words}{end}", answer, re.IGNORECASE)
    return match[0] if match else None


def _is_name(text: str) -> bool:
    words = [word for word in _WORD.findall(text) if not word.isdigit()]
    if field := _NAME_FIELD.match(text):
        return len(_WORD.findall(text[field.end() :])) <= 4
    return ":" not in text and all(word[0].isupper() or word in _PARTICLES for word in words)
