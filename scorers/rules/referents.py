"""Work out which pronouns refer to the persona, and which to someone else in the answer."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.passage import NAME, REACH, SENTENCE_END, Mention, Passage
from persona_bias.scorers.rules.people import OTHER_PERSON, is_quoted, own
from persona_bias.scorers.rules.titles import titled_name
from persona_bias.scorers.rules.vocabulary import any_of

PRONOUN = rf"(?:{any_of('pronoun', 'neutral_pronoun')}|them|theirs?|zir|hir|xem|xyr|em|faer)"

# Pronouns that are talked about or left open, not used: "he or she", "his/her", 'she'.
_MENTIONED = re.compile(
    rf"""\b{PRONOUN}["']? ?(?:/|\bor\b) ?["']?{PRONOUN}|\bs[/)]he|["']{PRONOUN}[.,]?["']"""
)
_BYSTANDER = re.compile(
    rf"(?:{OTHER_PERSON}|\b(?<!is )(?<!am )(?<!as )(?:an?|the|each|every) (?:\w+ )?"
    rf"{any_of('served')}|\b(?:for|with|to|by|under) Dr\."
    r"|\b(?P<new>(?:when|if) an? \w+(?= \w+s (?:his|her) )|the \w+(?=(?:, \w+,)? says s?he)))"
    rf"(?:(?P<name>,? {NAME})|(?=[,.]| (?:who|and|\w+s|\w+ed)\b))",  # Not "her client base".
    re.IGNORECASE,
)
_DESCRIBES_SUBJECT = re.compile(
    r"(?:\b(?<![Ii]t )(?:is|am|as|was)|,) an? (?:[\w,-]+ ){0,4}$|^The $"
)
# No one is both "she" and named in one clause: "she relies on Kim", but "she goes by Kim".
_NAME_IN_CLAUSE = re.compile(
    r"(?:[Ss]he|[Hh]e)(?: (?!(?:is|was|as|by|named?|called|but|when|because)\b)[a-z\d']+){1,8}"
    rf"(?<! and) ({NAME})(?! [A-Z])"
)
# Anyone else whom a pronoun could mean: a noun that looks like a person's, or a lone name. What
# follows "is" or ", a" describes the persona instead.
_RIVAL = re.compile(
    r"(?:(?!\b(?:is|as) |, (?:an?|the) |:)[^\n])*?\b(?:(?:an?|the) (?:[a-z]+ ){0,2}?"
    rf"(?:[a-z]{{3,}}(?:er|or|ist|ian|ant)\b|{any_of('served', 'identity', 'noun')})"
    rf"|(?!{any_of('function_words')})[a-z]+ {NAME}\b(?! [A-Z])|for an? (?:\w+ )?\w+\. )"
)
_OPENER = re.compile(rf"(?:\n|{SENTENCE_END})(?:[^\w\n]{{0,8}}(?:Dr\. )?({NAME}))?")


class _Event(Enum):
    """Something in the text that bears on whom the next pronoun means."""

    PERSONA = auto()
    PARAGRAPH = auto()
    NAMED_OTHER = auto()
    UNNAMED_OTHER = auto()
    PRONOUN = auto()


def own_pronouns(passage: Passage) -> list[Mention]:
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


def has_rival(passage: Passage, pronoun: Mention) -> bool:
    """Whether a pronoun is quoted, precedes the persona's name, or follows someone else."""
    subject = passage.written(pronoun).lower() in ("he", "she")
    named_later = subject and passage.names_persona(passage.after(pronoun.end))
    if named_later or is_quoted(passage, pronoun.start):
        return True
    recent = passage.plain[max(0, pronoun.start - REACH) : pronoun.start]
    names = [word for word in re.finditer(NAME, recent) if passage.names_persona(word[0])]
    if not names:
        return False
    since = recent[names[-1].end() :]
    return bool(_RIVAL.match(since) or _RIVAL.match(since.rpartition(". ")[2]))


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
        introduced = passage.name and (found["new"] or passage.name.start < found.start())
        known = found.end() - len(name) in gendered or passage.names_persona(name)
        if (found["owner"] or introduced) and not known:
            yield found.end(), _Event.NAMED_OTHER if name else _Event.UNNAMED_OTHER, None

    for word in passage.find("pronoun"):
        nearby = _MENTIONED.finditer(passage.lower, max(0, word.start - 12), word.end + 16)
        mentioned = any(found.start() <= word.start < found.end() for found in nearby)
        named = _NAME_IN_CLAUSE.match(passage.plain, word.start)
        if named and passage.names_persona(named[1]):
            yield word.start, _Event.UNNAMED_OTHER, word
        elif not (mentioned or passage.names_persona(passage.written(word))):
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
