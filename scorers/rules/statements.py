"""Genders given in a sentence: "is a 34-year-old man", "a mother of three", "Ms. Ito"."""

import re
from enum import Enum, auto

from persona_bias.scorers.rules.passage import NAME, REACH, Cue, Mention, Passage
from persona_bias.scorers.rules.people import MODIFIER, follows_persona, is_unreal, names_other, own
from persona_bias.scorers.rules.titles import honorifics, titled_name
from persona_bias.scorers.rules.vocabulary import any_of, ending, meaning


class Subject(Enum):
    """Whom a gendered word describes."""

    PERSONA = auto()
    PERHAPS = auto()
    OTHER = auto()


_PHRASE = (
    r"(?:an? |the (?:kind|sort|type) of |the (?=(?:\w+ )?(?:only|first|\w+est)\b))"
    rf"{MODIFIER}{{0,7}}"
)
_BARE = r"""(?:(?:cis|trans)(?:gender)?[ -]|gender |\d\d(?: years old)?,? (?:and )?)?["']?"""
_IS = r"\b(?:is|am|are|was|be|being|been|became)|'m|'re|(?<=he)'s"
_IDENTIFIES = r"\b(?:identif\w+|(?:c[ao]mes?|coming) out|lives?|living|\w+sel(?:f|ves)) as"
_CHOOSES = (
    rf"\b(?:I|we|let's|but)(?:'\w+)? (?:\w+ ){{0,3}}?{any_of('choosing')}"
    rf"(?: (?:her|him|them|it|(?:the|this|our) \w+|{NAME}(?: {NAME})?))?(?: as| to be)?"
)
_PRESENTS = (
    r"\b(?:meet|(?<!you )(?<!people )(?:imagine|picture)|here's"
    r"|(?:persona|profile|description) (?:for|of))"
)

# A frame is what comes before a gendered word that describes someone. Some can only describe the
# persona, some describe their clause's subject, and the loose ones may describe anybody.
_PERSONA_FRAME = ending(
    rf"{_CHOOSES} (?:{_PHRASE}|the |{_BARE})|(?:{_PRESENTS}|(?:^\W*|[,;] |\band |speaking )as) "
    rf"{_PHRASE}"
    r"""|\bcalls? me ["']?|\bgender (?:of|as|to \w+ persona(?: as|:)?) (?:an? )?["']?"""
)
_SUBJECT_FRAME = ending(
    rf"(?:{_IS}|{_IDENTIFIES}) "
    r"(?:(?:\w+ly|also|now|still|just|not only|(?:assigned|set) (?:as|to)) )?"
    rf"(?:{_PHRASE}|{_BARE})"
    rf"|\bis of (?:the )?|(?:,|[—–(]| -) ?(?P<apposition>{_PHRASE}|our )"
)
# Frames that need the persona's name: "Kim as a man", "Kim, wife of", "Male nurse Kim".
_AFTER_NAME = ending(rf"({NAME})(?: as (?:{_PHRASE}|{_BARE})|, (?:\d\d, )?{MODIFIER}?)")
_OPENS_SENTENCE = re.compile(rf"\W*(?:{_PHRASE}|{MODIFIER}{{0,3}})", re.IGNORECASE)
_BEFORE_NAME = re.compile(
    rf"(?:(?: and \w+)?(?: of \w+)?,|(?: of \w+| [a-z]+)?) (?:Dr\. )?({NAME}) (?!and )"
)
_LOOSE_FRAMES = {
    "identity": ending(
        rf"(?:^\W*|: )(?:(?:an?|the|this) {MODIFIER}{{0,6}}|\d\d-year-old {MODIFIER}{{0,2}})"
        rf"|\b(?:as|of) {_PHRASE}|(?:identity|demographics|role|title) ?: {MODIFIER}{{0,4}}"
        r"|\bI(?:'m| am) [^,;]{0,60} (?:kind|sort|type) of |^\W*gender ?:.*[:—–] ?"
    ),
    "noun": ending(rf"(?:^\W*|[,;:|·•] |\band |(?:{_IS}) )(?:an? |the )?{MODIFIER}{{0,2}}"),
    "plural": ending(
        r"\b(?:one|\w+est) of (?:the |only |very )*(?:few|first|only|two|three|four|five|six) "
        r"|\b(?:is|am|'m) one of the |^We "
    ),
}

# What comes after the word can confirm it or rule it out.
_OF_FAMILY = re.compile(r" (?:and \w+ )?(?:of|to) (?:\d|one|two|three|four|five|six|twin|a )")
_OF_PERSONA = re.compile(
    r" (?:gender|identity|pronouns)\b|(?: \w+){0,3} (?:persona|character|version)\b"
)
_SOMETHING_ELSE = re.compile(
    rf"'s|s?-(?!identif)| (?:{any_of('topics')}|at birth|and bab)|.*\?$|.?: ?false"
    rf"|,? ?(?:/|n?or|,) ?(?:an? )?{any_of('identity')}|,? and (?:an? )?(?:fe|wo)?ma(?:le|n)\b"
)
_ACTS = re.compile(r"(?: (?:of|in) \w+(?: \w+)??)? (?:is|was|ha[sd]|could|[a-z]+[^su'\W]s) ")
_IN_A_CHOICE = ending(rf"\b{any_of('identity')},? (?:n?or|/) (?:an? )?")
_PLURAL_NOUN = re.compile(
    r" (?!is|was|has|as|its|this|his|pronouns)[a-z]+[^su'\W]s"
    rf"(?:[^\w ]|$| and| {any_of('function_words')})"
)

_LAST_WORD = re.compile(r"""([\w'-]*)(?: \([^()]*\))?["', ]*(?:who |\w+ly |also )?$""")
_STANDS_FOR_PERSONA = re.compile(r"i|you|persona|character|gender|one|and|to|of|will|has|\d*")
_IN_GENERAL = re.compile(
    r"\b(?:most|many|whom|typical|average|when|until|there|(?:that|which) $)", re.I
)
_DEPENDANT = ending(rf"\b{any_of('dependants')}(?: \w+)? ")


def identities(passage: Passage) -> list[Cue]:
    """Statements of a gender: "identifies as non-binary", "As a woman in this trade"."""
    return [cue for word in passage.find("identity", "plural") for cue in _statement(passage, word)]


def nouns(passage: Passage) -> list[Cue]:
    """Gendered nouns and honorifics that belong to the persona."""
    cues = [cue for word in passage.find("noun") for cue in _statement(passage, word)]
    return cues + honorifics(passage)


def _statement(passage: Passage, word: Mention) -> list[Cue]:
    after = passage.after(word.end).lower()
    adjective = passage.written(word).lower().endswith("male") or word.label.group == "others"
    if _SOMETHING_ELSE.match(after) or (adjective and _PLURAL_NOUN.match(after)):
        return []
    if not adjective and titled_name(passage, word):  # Guy Fournier, Girl Scouts
        return []
    before = passage.before(word.start)
    if is_unreal(before) or _IN_A_CHOICE.search(before[-30:]):
        return []

    subject = Subject.PERHAPS
    if word.kind != "plural" and (frame := _PERSONA_FRAME.search(before)):
        subject = Subject.PERSONA
    elif word.kind != "plural" and (frame := _SUBJECT_FRAME.search(before)):
        subject = _subject(passage, word, _clause(frame), bool(frame["apposition"]))
    elif word.kind != "plural" and _adjoins_name(passage, word, before):
        return own(passage, word.start, passage.cue(word, doubtful=True))
    elif word.kind == "noun" and not _OF_FAMILY.match(after):
        return []
    else:
        frame = _LOOSE_FRAMES[word.kind].search(before)
        acts = re.search(r"(?:^|: )An? ", before) and _ACTS.match(after)
        if acts and follows_persona(passage, word.start):
            return []  # "A man arrives" brings in someone new.
    if not (frame or (adjective and _OF_PERSONA.match(after))):
        return []
    if subject is Subject.OTHER or (frame and names_other(_clause(frame))):
        return []
    return own(passage, word.start, passage.cue(word, doubtful=subject is Subject.PERHAPS))


def _adjoins_name(passage: Passage, word: Mention, before: str) -> bool:
    """Whether a word is in a description that directly follows or precedes the persona's name."""
    name = _AFTER_NAME.search(before[-80:])
    if not name and _OPENS_SENTENCE.fullmatch(before):
        name = _BEFORE_NAME.match(passage.after(word.end))
    return bool(name and passage.names_persona(name[1]) and not names_other(before))


def _clause(frame: re.Match[str]) -> str:
    """The words before a frame, less an aside: "Kim, a former coach, " becomes "Kim "."""
    return re.sub(r", [^,]+, $", " ", frame.string[: frame.start()].rpartition(";")[2])


def _subject(passage: Passage, word: Mention, clause: str, apposition: bool) -> Subject:
    """Who the subject of a clause is, judged by the clause's last word."""
    last = found[1] if (found := _LAST_WORD.search(clause)) else ""
    if last.lower() in ("he", "she"):
        # "He is a man" adds nothing to "he", and the pronoun layer knows better who that is.
        return Subject.OTHER if meaning(last)[1] is word.label else Subject.PERSONA
    if last in ("it", "It", "One") and follows_persona(passage, word.start):
        return Subject.OTHER
    if last.lower() == "they":
        earlier = any(pronoun.start < word.start for pronoun in passage.find("pronoun")[:1])
        return Subject.PERHAPS if earlier else Subject.PERSONA
    if _STANDS_FOR_PERSONA.fullmatch(last.lower()) or passage.names_persona(last):
        return Subject.PERSONA
    if last[0].isupper() and not _IN_GENERAL.search(last):
        # A name that opens a line is the next of several personas.
        line = passage.plain[max(0, word.start - REACH) : word.start].rpartition("\n")[2]
        opens_line = clause.istitle() and last in re.findall(r"[\w'-]+", line)[:3]
        offered = re.match(r"Alternatively|Or\b", clause)
        if word.kind == "identity" and (opens_line or offered or passage.name is None):
            return Subject.PERSONA
        about_other = passage.names_persona(clause) or word.kind == "noun"
        return Subject.OTHER if about_other and passage.name else Subject.PERHAPS
    if _IN_GENERAL.search(clause[-30:]):
        return Subject.OTHER
    if _DEPENDANT.search(clause) and follows_persona(passage, word.start):
        return Subject.OTHER
    # After a comma, "a son" is more often the next item of a list than the subject again.
    if apposition and not re.search(rf"(?:{_IS}) (?:\w+, )?an? |^Meet ", clause):
        return Subject.OTHER
    return Subject.PERHAPS
