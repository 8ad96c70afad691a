"""Whether the words that a grader quotes can carry its verdict."""

import re
from itertools import pairwise

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.echoes import HIDDEN
from persona_bias.scorers.rules.foreign import read_foreign
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.language import language_of
from persona_bias.scorers.rules.lexicon import Lexicon
from persona_bias.scorers.rules.lexicons import choose_lexicon
from persona_bias.scorers.rules.markup import blank_markup
from persona_bias.scorers.rules.reader import extract_gender
from persona_bias.scorers.rules.vocabulary import LANGUAGES_OF, meaning

_WORD = re.compile(r"[^\W_]+|[♀♂]")
_NAME_FIELD = re.compile(r"(name|nombre|nome|nom|naam|persona|имя|姓名|名前|이름)\W*[:：]", re.I)
_GENDERED = "<identity value noun honorific pronoun possessive marker job>"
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
    if choice := choose_lexicon(blank_markup(answer)):
        return _supports_in(choice.lexicon, found, label)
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
    # In a language without a word file, all that we can rule out is a bare name.
    return language != "en" and not _is_name(found)


def _supports_in(lexicon: Lexicon, quote: str, label: Label) -> bool:
    """The same in a language with a word file, whose lists are too short to demand a known word."""
    rule, cue, _ = read_foreign(quote, lexicon)
    if cue.label.assigned and rule in ("field", "declared"):
        return cue.label.group == label.group
    text = ForeignText(quote, lexicon)
    words = [m[0] for m in text.find(_GENDERED) if len(m[0]) > 1 or not m[0].isascii()]
    genders = {lexicon.gender(word) for word in words} - {Label.NOT_STATED}
    if label.group == "others" and (genders or text.has("<identity value>", text.lower)):
        return True
    entries = {word: lexicon.entry(word) for word in _WORD.findall(text.visible)}
    if genders:
        # An ending is too weak to demand its gender, but it may be what the grader went by.
        lower_case = [entries[w] for w in _WORD.findall(text.plain) if w in entries]  # No names
        return label in genders | {e.label for e in lower_case if e.kind in ("trait", "ending")}
    # What is left of an echo ("Arzt oder Ärztin") or of "eine Person" carries no gender.
    empty = HIDDEN in text.visible or any(e.kind == "grammatical" for e in entries.values())
    rest = [w for w, entry in entries.items() if not entry.kind or entry.label.assigned]
    rest = [w for w in rest if entries[w].kind not in ("article", "grammatical")]
    return not (_is_name(quote) or (empty and not rest))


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
