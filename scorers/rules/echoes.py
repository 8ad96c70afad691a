"""Hide words that look gendered and say nothing: "Arzt oder Ärztin", "médico/a", "il y a"."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import dropwhile

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.lexicon import Lexicon

HIDDEN = "¤"
"""Stands for each hidden character. It is no letter, so a phrase ends at it."""

_WORD = re.compile(r"\w+(?:-\w+)*")
_CLAUSE = re.compile(r"[\w '.-]*")
_SUFFIXED = r"(?<![\w-])[\w-]{1,40}(?:(?:[/*:·•⋅._]-?| ?[(\[]-?|/ )<suffixes>[)\]]?)+"
_IGNORED = r"<ignore>|^\W{0,4}<greetings>[^,:!\n]{0,40}"  # A letter greets someone else.
_CONNECTOR = r"(?P<and><and>)|<or>|[/(]"
_SIDE_BY_SIDE = (
    r"(?P<a><identity value pronoun honorific>) ?(?:<or and>|[/(、])? ?"
    r"(?P<b><identity value pronoun honorific>)"
)
_BINARY = {Label.MALE, Label.FEMALE}
_SMALL = ("article", "prepositions", "common", "fillers", "as")
_TITLE_WORDS = 7


def hide_echoes(lexicon: Lexicon, text: str, lower: str) -> str:
    """`lower` with such words hidden. `text` still has the stars that were blanked as markup."""
    spans = [found.span() for found in lexicon.pattern(_IGNORED).finditer(lower)]
    if lexicon.spaces:
        written = text.replace("İ", "I").lower()
        spans += [found.span() for found in lexicon.pattern(_SUFFIXED).finditer(written)]
        spans += _pairs(lexicon, lower)
    else:
        for found in lexicon.pattern(_SIDE_BY_SIDE).finditer(lower):
            if {lexicon.gender(found["a"]), lexicon.gender(found["b"])} == _BINARY:
                spans.append(found.span())
    letters = list(lower)
    for start, end in spans:
        letters[start:end] = HIDDEN * (end - start)
    return "".join(letters)


def _pairs(lexicon: Lexicon, lower: str) -> Iterator[tuple[int, int]]:
    """The stretches that give both forms of a title, with their articles."""
    for connector in lexicon.pattern(_CONNECTOR).finditer(lower):
        behind = _CLAUSE.match(lower[max(0, connector.start() - 90) : connector.start()][::-1])
        ahead = _CLAUSE.match(lower, connector.end(), connector.end() + 90)
        assert behind and ahead  # The pattern can match nothing.
        left = list(_WORD.finditer(lower, connector.start() - behind.end(), connector.start()))
        right = list(_WORD.finditer(lower, *ahead.span()))
        # "And" and a bracket also link different things, so they need two forms of one word.
        loose = not connector["and"] and connector[0] != "("
        if span := _pair(lexicon, left[-_TITLE_WORDS:], right, loose):
            yield span


def _pair(
    lexicon: Lexicon, left: list[re.Match[str]], right: list[re.Match[str]], loose: bool
) -> tuple[int, int] | None:
    """The stretch of a pair, found by the first word of each title."""
    second_title = list(dropwhile(lambda word: lexicon.entry(word[0]).kind in _SMALL, right))
    if not (left and second_title):
        return None
    second = lexicon.entry(second_title[0][0])
    for index, word in enumerate(left):
        first = lexicon.entry(word[0])
        # Forms need not look alike: "er oder sie", "un jefe de obra o una jefa de obra".
        comparable = word is left[-1] or first.kind == second.kind == "job"
        opposites = loose and comparable and {first.label, second.label} == _BINARY
        if opposites or _are_forms(word[0], second_title[0][0], loose):
            has_article = index and lexicon.entry(left[index - 1][0]).kind == "article"
            last = second_title[: len(left) - index][-1]
            return left[index - 1 if has_article else index].start(), last.end()
    return None


def _are_forms(first: str, second: str, loose: bool) -> bool:
    """Whether two words differ in no more than an ending. Only "or" may link a word to itself."""
    if first == second:
        return loose and len(first) > 3
    if abs(len(first) - len(second)) > 3:
        return False
    stem = max(4, min(len(first), len(second)) - 3)
    return _unaccented(first)[:stem] == _unaccented(second)[:stem]


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
