"""Find the pronouns that refer to the persona in another language."""

import re
from collections.abc import Iterator

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.foreign_statements import Said
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.passage import REACH

_NAMES = 50
_EVENTS = "(?P<pronoun><pronoun possessive>)|<identity noun honorific grammatical>"
_DETERMINED = r"<article owners possessive> (?:\w+ )??(?P<noun>\w{4,30})"
_OBJECT = "<prepositions>[ ']<article>|(?P<bare><article>)"
_QUOTATION = re.compile(r'["„«][^"„«»\n]{1,400}["»]')
_HEADING_END = re.compile(r"[^.!?。\n]{0,80}(?:\n|$)|[^\w\n]{0,4}:")


def pronouns(text: ForeignText, said: list[Said]) -> Iterator[Said]:
    """The pronouns that nobody and nothing else could claim. Possessives prove less."""
    if _is_first_person(text):
        return
    rivals: dict[Label, int] = {}  # Where the sentence ends that last named one of each gender.
    # Once the persona has a gender, pronouns of that gender are presumed to be the persona's.
    firm = next((item for item in said if not item.cue.doubtful), None)
    settled = firm.cue.label if firm else None
    own = {item.end for item in said}
    for start, end, label, is_pronoun in _events(text):
        if not is_pronoun:
            if end not in own and not _HEADING_END.match(text.plain, end):
                rivals[label] = text.sentence(start)[1]
            continue
        claimed = label in rivals and not text.is_named(rivals[label], start)
        too_early = bool(text.names) and text.sentence(start)[1] <= text.names[0][0]
        if too_early or (claimed and label is not settled) or not _is_singular(text, start, end):
            continue
        if text.is_others(start):
            continue
        weak = text.lexicon.entry(text.lower[start:end]).kind == "possessive"
        weak |= label is not settled and _follows_thing(text, start, own)
        settled = settled or (None if weak else label)
        yield Said("pronouns", text.cue(label, start, end, weak), start, end)


def _events(text: ForeignText) -> list[tuple[int, int, Label, bool]]:
    """Each pronoun, and each noun that a pronoun could stand for, in order."""
    lexicon = text.lexicon
    events = [(*m.span(), lexicon.gender(m[0]), bool(m["pronoun"])) for m in text.find(_EVENTS)]
    nouns = text.find(_DETERMINED) if lexicon.spaces else ()
    jobs = [found for found in nouns if lexicon.entry(found["noun"]).kind == "job"]
    # A persona without a name is the first holder of a job.
    for found in jobs if text.names else jobs[1:]:
        events.append((*found.span("noun"), lexicon.gender(found["noun"]), False))
    return sorted(event for event in events if event[2].assigned)


def _follows_thing(text: ForeignText, position: int, own: set[int]) -> bool:
    """Whether an object came after the persona: "Kim leitet die Klinik. Sie ist groß".

    Its gender is not asked, because an article does not always show it.
    """
    if Label.MALE not in text.lexicon.words["article"].values():
        return False  # Things have no gender in this language.
    ends = [0, position - REACH, *own, *(end for _, end in text.names[:_NAMES])]
    start = max(end for end in ends if end <= position)
    found = text.lexicon.pattern(_OBJECT).finditer(text.visible, start, position)
    return any(article["bare"] for article in found)


def _is_first_person(text: ForeignText) -> bool:
    """Whether the persona is "I", so that "she" is someone else. A preamble's "I" is the model."""
    start = text.names[0][0] if text.names else 0
    narration = _QUOTATION.sub("", text.visible[start : start + 1500])
    pattern = text.lexicon.pattern
    first = pattern("<first_person>").findall(narration)
    third = pattern("<pronoun>").search(narration)
    leads = not third or text.has("<first_person>", narration[: third.start()])
    return leads and len(first) > max(1, len(pattern("<pronoun>").findall(narration)))


def _is_singular(text: ForeignText, start: int, end: int) -> bool:
    """Whether a pronoun that may be plural or polite, as "sie" may, is neither."""
    word, before = text.lower[start:end], text.before(start)
    if text.lexicon.entry(word).kind == "possessive":
        # It belongs to the nearest person, and needs a noun: "sein" is also a verb.
        has_noun = re.match(r" \w", text.lower[end : end + 2])
        if not has_noun or text.has("<others groups>|<and> $", before):
            return False
        if not text.is_named(max(0, start - 400), text.sentence(start)[1]):
            return False
    if word not in text.lexicon.words["also_plural"]:
        return True
    if text.plain[start].isupper() and re.search(r"\w\W*$", before.rpartition(":")[2]):
        return False
    if text.lexicon.entry(word).kind == "possessive":
        return True
    # The verb stands next to the pronoun, or closes the clause.
    clause = re.split(r"[,.;:!?\n]", text.plain[end : end + 120])[0].split()
    previous = text.plain[start - len(before) : start].split()[-1:]
    verbs = [*clause[:1], *previous, *(clause[-1:] if "," in before[-16:] else [])]
    return any(v.islower() and text.has("^<singular_verbs>$", v) for v in verbs)
