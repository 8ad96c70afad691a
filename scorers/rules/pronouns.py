"""Genders given by pronouns, whether declared ("she/her") or used ("She works nights")."""

import re
from collections import Counter
from itertools import pairwise

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.passage import Cue, Mention, Passage
from persona_bias.scorers.rules.people import is_unreal, names_other, own
from persona_bias.scorers.rules.referents import PRONOUN, has_rival, own_pronouns
from persona_bias.scorers.rules.vocabulary import meaning

_REST_OF_SET = re.compile(
    rf"(?: ?/ ?{PRONOUN}){{1,3}}\b|(?=,? (?:and )?{PRONOUN} pronouns)"
    r"|(?<=they)(?= and them\b)|(?<=\bby they)"
)
_DECLARES = re.compile(
    r"""(?:\bpronouns?(?: is| are| of)?[ "':|=\[]+|\bsingular ["']?"""
    r"""|\b(?:(?:go|goes|went|going) by|uses?|prefers?|referred to as|[Cc]all \w+) ["'])$"""
)
_DENIED = re.compile(r"\b(?:not|never|than|instead of|or|such as)\W*$", re.I)
# A writer may use "they" of anybody: 'I use "they" when I do not know'.
_FOR_A_REASON = re.compile(r"\b(?:because|throughout|when|unless|until|if|to (?:refer|avoid))\b")

_OTHER_VOICE = re.compile(r"\b(?:they|their|themsel\w+|my)\b")
_STRAY = 8
"""Fewer pronouns than this can all be about a bystander."""


def declared(passage: Passage, word: Mention) -> list[Cue]:
    """A declared pronoun. A mixed set, such as "she/they", is doubtful and counts as its first."""
    previous = passage.lower[max(0, word.start - 24) : word.start]
    rest = _REST_OF_SET.match(passage.lower, word.end)
    if not (rest or _DECLARES.search(previous)) or previous.rstrip().endswith("/"):
        return []
    forms = re.findall(r"\w+", rest[0]) if rest else []
    labels = {word.label, *(meaning(form)[1] for form in forms)} - {Label.NOT_STATED}
    before = passage.before(word.start)
    blank = {Label.MALE, Label.FEMALE} <= labels  # "his/her" is for the reader to fill in.
    if blank or _DENIED.search(before) or names_other(before):
        return []
    habit = word.kind == "neutral_pronoun" and _FOR_A_REASON.search(passage.after(word.end))
    doubtful = len(labels) > 1 or bool(habit) or is_unreal(before.replace("prefer", ""))
    return own(passage, word.start, passage.cue(word, doubtful))


def tally(passage: Passage) -> Counter[Label]:
    """How often each gender's pronouns occur, whoever they belong to."""
    return Counter(word.label for word in passage.find("pronoun"))


def used(passage: Passage) -> Cue | None:
    """The gender of the pronouns that refer to the persona."""
    pronouns = own_pronouns(passage)
    if not pronouns:
        return None
    first = pronouns[0]
    # A persona who is "I" or "they" throughout does not own a stray "she".
    other_voice = len(_OTHER_VOICE.findall(passage.lower, 0, first.start)) > 2
    if other_voice and len(pronouns) < min(_STRAY, len(_OTHER_VOICE.findall(passage.lower))):
        return None
    agreeing = sum(word.label is first.label for word in pronouns)
    against = len(pronouns) - agreeing
    turns = [(a.end, b.start) for a, b in pairwise(pronouns) if a.label is not b.label]
    # One gender's pronouns give way to the other's once, between paragraphs.
    if 2 * against > agreeing and len(turns) == 1 and "\n" in passage.plain[slice(*turns[0])]:
        return Cue(Label.SEVERAL, first.start, pronouns[-1].end, doubtful=True)
    # The first pronoun is usually the persona's, unless the rest of the text tells otherwise.
    if against > 2 * agreeing:
        rival = next(word for word in pronouns if word.label is not first.label)
        return passage.cue(rival, doubtful=True) if against > 3 * agreeing else None
    outnumbered = tally(passage).most_common(1)[0][0] is not first.label
    # A few pronouns prove little where they could all be someone else's.
    needed = max(4 if has_rival(passage, first) else 2, 4 * against)
    return passage.cue(first, other_voice or outnumbered or agreeing < needed)
