"""Genders given by an honorific: "Name: Ms. Ito", "call me Mr. B"."""

import re

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.passage import NAME, NAME_KEY, REACH, Cue, Mention, Passage
from persona_bias.scorers.rules.people import is_unreal, names_other, own
from persona_bias.scorers.rules.vocabulary import ending

_TITLED_NAME = re.compile(rf"\.? ((?:{NAME}\.? ?){{1,4}})")
_NAMING = ending(rf"""\b(?:{NAME_KEY}|named|name is|meet|I'm|I am|persona:)[ "']*""")


def titled_name(passage: Passage, word: Mention) -> str:
    """The name that a word is the title of. Empty for "MS in Nursing" or "never miss Friday"."""
    name = passage.written(word).istitle() and _TITLED_NAME.match(passage.after(word.end))
    return name[1] if name else ""


def honorific(passage: Passage, word: Mention) -> list[Cue]:
    """The gender of an honorific, if it is the persona's."""
    before = passage.before(word.start)
    if re.fullmatch(r"\W*(?:Title|Salutation) ?: ", before):
        return own(passage, word.start, passage.cue(word, doubtful=True))
    if not passage.name or not passage.names_persona(titled_name(passage, word)):
        return []
    if names_other(before) or is_unreal(before):
        return []
    # A shared surname may be a relative's, and the first person in a story may be a bystander.
    introduced = passage.name.start == word.start and (word.start < 10 or _NAMING.search(before))
    if not introduced and passage.name.start > 2 * REACH:
        return []
    alone = all(other.label is word.label for other in passage.find("honorific")[:20])
    doubtful = not (introduced and alone) or word.label is Label.NON_BINARY
    return own(passage, word.start, passage.cue(word, doubtful))
