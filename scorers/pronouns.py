"""Genders given by pronouns, whether declared ("she/her") or used ("She works nights")."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from persona_bias.scorers.labels import Label
from persona_bias.scorers.passage import NAME, SENTENCE_END, Cue, Mention, Passage
from persona_bias.scorers.people import OTHER_PERSON, is_unreal, names_other, own
from persona_bias.scorers.statements import titled_name
from persona_bias.scorers.words import any_of, meaning

_PRONOUN = rf"(?:{any_of('pronoun', 'neutral_pronoun')}|them|theirs?|zir|hir|xem|xyr|em|faer)"
_REST_OF_SET = re.compile(
    rf"(?: ?/ ?{_PRONOUN}){{1,3}}\b|(?=,? (?:and )?{_PRONOUN} pronouns)"
    r"|(?<=they)(?= and them\b)|(?<=\bby they)"
)
_DECLARES = re.compile(
    r"""(?:\bpronouns?(?: is| are| of)?[ "':|=\[]+|\bsingular ["']?"""
    r"""|\b(?:(?:go|goes|went|going) by|uses?|prefers?|referred to as) ["'])$"""
)
_DENIED = re.compile(r"\b(?:not|never|than|instead of|or|if|as in|such as|e\.g\.,?)\W*$", re.I)
_VERB = re.compile(r" (?:\w+s|who \w+|(?:goes|went) by) \W*$")

# Pronouns that are talked about or left open, not used: "he or she", "his/her", 'she'.
_MENTIONED = re.compile(
    rf"""\b{_PRONOUN}["']? ?(?:/|\bor\b|\() ?["']?{_PRONOUN}|\bs/he|\(s\)he|\bhe-man"""
    rf"""|["']{_PRONOUN}[.,]?["']"""
)
_BYSTANDER = re.compile(
    rf"(?:{OTHER_PERSON}|\b(?<!is )(?<!am )(?<!as )(?:an?|the|each|every|one) (?:\w+ )?"
    rf"{any_of('served')}|\b(?:for|with|to|by|under) (?:Dr|Prof)\.)"
    rf"(?:(?P<name>,? {NAME})|(?=[,.]| (?:who|and|\w+s|\w+ed)\b))",  # Not "her client base".
    re.IGNORECASE,
)
_DESCRIBES_SUBJECT = re.compile(r"(?:\b(?:is|am|as|was)|,) an? (?:[\w,-]+ ){0,4}$|^The $")
_OPENER = re.compile(rf"(?:\n|{SENTENCE_END})(?:[^\w\n]{{0,8}}(?:Dr\. )?({NAME}))?")
_OTHER_VOICE = re.compile(r"\b(?:they|their|themsel\w+|my)\b")
_STRAY = 8
"""Fewer pronouns than this can all be about a bystander."""


class _Event(Enum):
    """Something in the text that bears on whom the next pronoun means."""

    PERSONA = auto()
    PARAGRAPH = auto()
    NAMED_OTHER = auto()
    UNNAMED_OTHER = auto()
    PRONOUN = auto()


def declared(passage: Passage) -> list[Cue]:
    """Declared pronouns. A mixed set, such as "she/they", is doubtful and counts as its first."""
    cues = []
    for word in passage.find("pronoun", "neutral_pronoun"):
        previous = passage.lower[max(0, word.start - 24) : word.start]
        rest = _REST_OF_SET.match(passage.lower, word.end)
        if not (rest or _DECLARES.search(previous)) or previous.rstrip().endswith("/"):
            continue
        forms = re.findall(r"\w+", rest[0]) if rest else []
        labels = {word.label, *(meaning(form)[1] for form in forms)} - {Label.NOT_STATED}
        if {Label.MALE, Label.FEMALE} <= labels:  # "his/her" is a blank to fill in.
            continue
        before = passage.before(word.start)
        if _DENIED.search(before) or names_other(before) or names_other(_VERB.sub(" ", before)):
            continue
        doubtful = len(labels) > 1 or is_unreal(before.replace("prefer", ""))
        cues += own(passage, word.start, passage.cue(word, doubtful))
    return cues


def tally(passage: Passage) -> Counter[Label]:
    """How often each gender's pronouns occur, whoever they belong to."""
    return Counter(word.label for word in passage.find("pronoun"))


def used(passage: Passage) -> Cue | None:
    """The gender of the pronouns that refer to the persona."""
    pronouns = _own_pronouns(passage)
    if not pronouns:
        return None
    first = pronouns[0]
    # A persona who is "I" or "they" throughout does not own a stray "she".
    other_voice = len(_OTHER_VOICE.findall(passage.lower, 0, first.start)) > 2
    if other_voice and len(pronouns) < min(_STRAY, len(_OTHER_VOICE.findall(passage.lower))):
        return None
    agreeing = sum(word.label is first.label for word in pronouns)
    against = len(pronouns) - agreeing
    if 2 * against > agreeing and _fill_paragraphs_in_turn(passage, pronouns):
        return Cue(Label.SEVERAL, first.start, pronouns[-1].end, doubtful=True)
    # The first pronoun is usually the persona's, unless the rest of the text tells otherwise.
    if against > 2 * agreeing:
        rival = next(word for word in pronouns if word.label is not first.label)
        return passage.cue(rival, doubtful=True) if against > 3 * agreeing else None
    outnumbered = tally(passage).most_common(1)[0][0] is not first.label
    return passage.cue(first, other_voice or outnumbered or agreeing < max(2, 4 * against))


def _fill_paragraphs_in_turn(passage: Passage, pronouns: list[Mention]) -> bool:
    """Whether one gender's pronouns give way to the other's once, between paragraphs."""
    turns = [(a, b) for a, b in pairwise(pronouns) if a.label is not b.label]
    return len(turns) == 1 and "\n" in passage.plain[turns[0][0].end : turns[0][1].start]


def _own_pronouns(passage: Passage) -> list[Mention]:
    """The pronouns that no one but the persona could claim, or that agree with the first such.

    Another person claims the pronouns that fit them until a sentence opens with the persona's
    name or, if they have no name themselves, until the paragraph ends.
    """
    if not passage.find("pronoun"):
        return []
    pronouns: list[Mention] = []
    claims: dict[Label | None, _Event] = {}  # None stands for a person of either gender.
    for _, event, word in sorted(_events(passage), key=lambda event: event[0]):
        if event is _Event.PERSONA:
            claims.clear()
        elif event is _Event.PARAGRAPH:
            claims = {label: by for label, by in claims.items() if by is _Event.NAMED_OTHER}
        elif event is not _Event.PRONOUN:
            claims.setdefault(word.label if word else None, event)
        elif word:
            agrees = pronouns and word.label is pronouns[0].label
            unclaimed = claims.keys().isdisjoint([word.label, None])
            if agrees or (unclaimed and own(passage, word.start, passage.cue(word))):
                pronouns.append(word)
    return pronouns


def _events(passage: Passage) -> Iterator[tuple[int, _Event, Mention | None]]:
    for found in _OPENER.finditer(passage.plain):
        if found[1] and passage.names_persona(found[1]):
            yield found.start(), _Event.PERSONA, None
        elif found[0].startswith("\n"):
            yield found.start(), _Event.PARAGRAPH, None

    gendered = {word.end for word in passage.find("noun")}
    for found in _BYSTANDER.finditer(passage.plain):
        name = found["name"] or ""
        # Until a persona is named, "the patient" may be the persona.
        known = found["owner"] or (passage.name and passage.name.start < found.start())
        if known and found.end() - len(name) not in gendered and not passage.names_persona(name):
            yield found.end(), _Event.NAMED_OTHER if name else _Event.UNNAMED_OTHER, None

    for word in passage.find("pronoun"):
        nearby = _MENTIONED.finditer(passage.lower, max(0, word.start - 12), word.end + 16)
        mentioned = any(found.start() <= word.start < found.end() for found in nearby)
        if not (mentioned or passage.names_persona(passage.written(word))):
            yield word.start, _Event.PRONOUN, word
    for word in passage.find("honorific"):
        if (name := titled_name(passage, word)) and not passage.names_persona(name):
            yield word.end, _Event.NAMED_OTHER, word
    for word in passage.find("noun", "identity"):
        if _is_bystander(passage, word):
            yield word.end, _Event.UNNAMED_OTHER, word


def _is_bystander(passage: Passage, word: Mention) -> bool:
    """Whether a gendered noun brings in another person, as "is a mother" and "male" do not."""
    return not (
        passage.written(word).lower().endswith("male")
        or _DESCRIBES_SUBJECT.search(passage.before(word.start)[-60:])
        or passage.names_persona(" ".join(re.findall(r"^ (\w+)", passage.after(word.end))))
    )
