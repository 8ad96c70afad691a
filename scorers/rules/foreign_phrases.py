"""Read the gender of a phrase for a person: "eine erfahrene Ärztin", "un dentista", "casada"."""

import re
from enum import IntEnum
from typing import NamedTuple

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.lexicon import Entry

_NEXT_WORD = re.compile(r"""[ "']{0,6}(\w+(?:-\w+)*)""")
_ADJECTIVE_LINK = r",|-? ?<and>"
_PEOPLE = ("identity", "noun", "job", "ending")
_STOPS = (
    "prepositions",
    "common",
    "grammatical",
    "things",
    "owners",
    "possessive",
    "unreal",
    "as",
    "pronoun",
)
_MAX_WORDS = 8


class Risk(IntEnum):
    """How easily a phrase could be something else. A firmer frame can bear more."""

    NOUN = 0
    ADJECTIVE = 1  # It may agree with a word such as "personne".
    IMPERSONAL = 2  # An adjective known by its ending: "es complicado"
    NAME = 3  # A capitalised word known by its ending: "ich bin Peter"


class Phrase(NamedTuple):
    """A gendered phrase. `kind` is the table of the word that decided."""

    label: Label
    kind: str
    end: int
    has_article: bool
    risk: Risk = Risk.NOUN


def phrase_at(text: ForeignText, position: int) -> Phrase | None:
    """The phrase that starts at a position, if it is for a person and shows a gender."""
    lexicon = text.lexicon
    article: Entry | None = None
    for _ in range(_MAX_WORDS):
        word = _NEXT_WORD.match(text.visible, position)
        if not word:
            break
        # A stated identity may be several words long: "no binaria".
        if identity := lexicon.pattern("<identity>(?!-)").match(text.visible, word.start(1)):
            return _headed(text, lexicon.entry(identity[0]), identity.end(), article)
        entry, position = lexicon.entry(word[1]), word.end()
        capital = any(part[0].isupper() for part in text.plain[slice(*word.span(1))].split("-"))
        is_half = text.visible.startswith("- ", position)  # "Luft- und Raumfahrtingenieur"
        is_noun = (capital and not is_half) or not lexicon.capitalised_nouns
        if entry.kind == "article" and not article:
            article = entry
        elif text.is_named(*word.span(1)):
            break
        elif entry.kind in _PEOPLE and is_noun:
            may_be_name = capital and not article and entry.kind == "ending"
            return _headed(text, entry, position, article, Risk.NAME if may_be_name else Risk.NOUN)
        elif entry.kind == "trait" and not entry.label.assigned and article:
            break  # It may be a thing: "une pratique professionnelle".
        elif entry.kind == "trait" and entry.label.assigned and not article:
            risk = (
                (Risk.NAME if capital else Risk.IMPERSONAL) if entry.by_ending else Risk.ADJECTIVE
            )
            return Phrase(entry.label, "trait", position, False, risk)
        elif entry.kind == "trait" and _stands_for_noun(text, entry, position):
            return _headed(text, entry, position, article)
        elif entry.kind in ("trait", "fillers") or (not is_noun and entry.kind not in _STOPS):
            link = lexicon.pattern(_ADJECTIVE_LINK).match(text.visible, position)
            position = link.end() if link else position
        else:
            break
    return _identity_of_person(text, position)


def _stands_for_noun(text: ForeignText, trait: Entry, end: int) -> bool:
    """Whether a known adjective has no noun after it: "un apasionado de los coches"."""
    ends = text.lexicon.pattern(" <prepositions>").match(text.visible, end)
    return bool(ends) and trait.label.assigned and not trait.by_ending


def _headed(
    text: ForeignText, head: Entry, end: int, article: Entry | None, risk: Risk = Risk.NOUN
) -> Phrase | None:
    """The phrase whose noun ends at `end`. Its article must agree, and decides if it alone can."""
    if head.label.group == "others":
        return Phrase(head.label, "identity", end, bool(article))
    if stated := _identity_of_person(text, end):  # "un homme non binaire"
        return stated
    shown = article.label if article else Label.NOT_STATED
    # "Die Lehrer" are several, but "ein Mädchen" is a girl.
    if head.kind != "identity" and {head.label, shown} == {Label.MALE, Label.FEMALE}:
        return None
    label = head.label if head.label.assigned else shown
    following = _NEXT_WORD.match(text.visible, end)
    if not label.assigned and following and not text.lexicon.capitalised_nouns:
        adjective = text.lexicon.entry(following[1])  # "Pilote expérimentée"
        if adjective.kind in ("trait", "job", "ending") and not text.is_named(*following.span(1)):
            label, end = adjective.label, following.end()
    return Phrase(label, head.kind, end, bool(article), risk) if label.assigned else None


def _identity_of_person(text: ForeignText, end: int) -> Phrase | None:
    """An identity outside the binary that follows its noun: "una persona no binaria"."""
    found = text.lexicon.pattern(" <identity>").match(text.visible, end)
    if found and (label := text.lexicon.gender(found[0])).group == "others":
        return Phrase(label, "identity", found.end(), True)
    return None
