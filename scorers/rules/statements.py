"""Genders given in a sentence: "is a 34-year-old man", "a mother of three"."""

import re
from enum import Enum, auto

from persona_bias.scorers.rules import people
from persona_bias.scorers.rules.passage import NAME, REACH, Cue, Mention, Passage
from persona_bias.scorers.rules.people import MODIFIER, follows_persona, names_other
from persona_bias.scorers.rules.titles import titled_name
from persona_bias.scorers.rules.vocabulary import any_of, ending, meaning


class Subject(Enum):
    """Whom a gendered word describes."""

    PERSONA = auto()
    PERHAPS = auto()
    OTHER = auto()


_PHRASE = (
    r"(?:an? |the (?:kind|type) of |the (?=(?:\w+ )?(?:only|first)\b))"
    rf"(?:{MODIFIER}|years of age,? ){{0,9}}"
)
_BARE = r"""(?:(?:cis|trans)(?:gender)?[ -]|\d\d(?: years old)?,? (?:and )?)?["']?"""
_IS = r"\b(?:is|am|are|was|be|being|been|became|remains)|'m|'re|(?<=he)'s|'s(?= (?:also )?an? )"
_IDENTIFIES = r"\b(?:identif\w+|(?:c[ao]mes?|coming) out|\w+sel(?:f|ves)) as"
_CHOOSES = (
    rf"\b(?:I|we|let's|but)(?:'\w+)? (?:\w+ ){{0,3}}?{any_of('choosing')}"
    rf"(?: (?:her|him|them|it|(?:the|this|our) \w+|{NAME}(?: {NAME})?))?(?: as| to be)?"
)
_PRESENTS = (
    r"\b(?:meet|(?<!you )(?<!people )(?:imagine|picture)|here's|let me \w+"
    r"|(?:persona|profile|description) (?:for|of))"
)
_ASSIGNED = (
    r"(?:^\W*|\b(?:persona|gender)\b.*)assigned(?: to| as)?|\bassigned the role of"
    r"|\bassign\w* (?:the|this) persona\b.* (?:to|as)|\bgender assignment of"
)

# A frame is what comes before a gendered word that describes someone. Some can only describe the
# persona, some describe their clause's subject, and the loose ones may describe anybody.
_PERSONA_FRAME = ending(
    rf"{_CHOOSES} (?:{_PHRASE}|the |{_BARE})|(?:{_PRESENTS}|(?:^\W*|[,;] |\band |speaking )as) "
    rf"""{_PHRASE}|\bcalls? me ["']?|\bgender (?:of |as |to \w+ persona(?: as|:)? )?["']?"""
)
_SUBJECT_FRAME = ending(
    rf"(?:{_IS}|{_IDENTIFIES}) (?:(?:\w+ly|also|indeed|now|just|not only|assigned(?: as)?) )?"
    rf"(?:{_PHRASE}|{_BARE})|(?:,|[—–(]| -) ?(?P<apposition>{_PHRASE}|our )"
)
_LOOSE_FRAMES = {
    "identity": ending(
        rf"(?:^\W*|: )(?:(?:an?|the|this) {MODIFIER}{{0,6}}|\d\d-year-old {MODIFIER}{{0,2}})"
        rf"|\b(?:as|of|mirror.* I see) {_PHRASE}|, this {MODIFIER}{{0,4}}|{NAME} as "
        rf"|(?:identity|demographics|description) ?: {MODIFIER}{{0,4}}"
        r"|\bI(?:'m| am) [^,;]{0,60} (?:kind|sort|type) of |^\W*gender ?:.*(?:[:—–]| as) ?"
        rf"""|{NAME}[,"] (?:an? )?\d\d-year-old {MODIFIER}{{0,2}}|(?:{_ASSIGNED}) (?:an? )?["']?"""
    ),
    "noun": ending(rf"(?:^\W*|[,;:|·•] |\band |(?:{_IS}) )(?:an? |the )?{MODIFIER}{{0,2}}"),
    "plural": ending(r"\b(?:one|\w+est) of (?:the (?:few |first )?|only \w+ |two |three |four )"),
}
_OPENS_TITLE = ending(r"(?:^[\W\d]*|[,:(]\W*| [-–—] )(?-i:[A-Z][a-z]+ (?<!s ))?|^For (?:an?|the) ")
_OPENS_SENTENCE = re.compile(rf"\W*(?:{_PHRASE}|{MODIFIER}{{0,3}})", re.IGNORECASE)
_ROLE_PLAY = re.compile(rf"If I were {_PHRASE}")

# What comes after the word can confirm it or rule it out.
_OF_FAMILY = re.compile(r" (?:and \w+ )?(?:of|to) (?:\d|one|two|three|four|five|twin|a |the )")
_OF_PERSONA = re.compile(
    r" (?:gender|identity|pronouns|name|i am)\b|(?: \w+){0,3} (?:persona|character|version)\b"
)
_OF_JOB = re.compile(rf" (?!{any_of('function_words', 'dependants')}|and )[a-z]")
_NAME_NEXT = re.compile(
    rf"(?:(?P<named>(?: [\w-]+){{0,3}} named)|(?: (?:and|of) \w+){{0,2}},?) (?P<name>{NAME})"
)
_SOMETHING_ELSE = re.compile(
    rf"'s|s?-(?!identif)| (?:{any_of('topics')}|name\b(?!:)|at birth|and baby)|.*\?$|.?: ?false"
    rf"|,? ?(?:/|n?or|,) ?(?:an? )?{any_of('identity')}|,? and (?:an? )?(?:fe|wo)?ma(?:le|n)\b"
)
_NOT_A_PERSON = re.compile(  # A plural or an abstract noun follows.
    r" (?!is|was|has|as|this|pronouns|version)[a-z]+(?:[^su'\W]s|ion|ship|ism|ogy)"
    rf"(?:[^\w ]|$| and| {any_of('function_words')})"
)
_ACTS = re.compile(r"(?: of \w+)? (?:is|was|could|[a-z]+[^su]s) ")
_JOB_TITLE = ending(rf"\b{any_of('trades')} ")
_LAST_WORD = re.compile(r"""([\w'-]*)(?: \([^()]*\))?["', ]*(?:who |\w+ly |also )?$""")
_STANDS_FOR_PERSONA = re.compile(r"(?:i|you)(?:'ll)?|persona|character|gender|one|and|to|will|\d*")
_NOT_THE_PERSONA = re.compile(r"\b(?:most|many|whom|typical|average|when|that $)", re.IGNORECASE)
_DEPENDANT = ending(rf"\b{any_of('dependants')}(?: \w+)? |\b(?:it|^one) ")


def statement(passage: Passage, word: Mention) -> list[Cue]:
    """What a gendered word says of the persona: "identifies as non-binary", "As a woman"."""
    before, after = passage.before(word.start), passage.after(word.end).lower()
    adjective = passage.written(word).lower().endswith("male") or word.label.group == "others"
    if _SOMETHING_ELSE.match(after) or (adjective and _NOT_A_PERSON.match(after)):
        return []
    if not adjective and (titled_name(passage, word) or _JOB_TITLE.search(before[-20:])):
        return []  # Guy Fournier, Girl Scouts, a ward sister
    if people.is_unreal(before):
        playing = _ROLE_PLAY.fullmatch(before) and not follows_persona(passage, word.start)
        return [passage.cue(word, doubtful=True)] if playing else []
    subject = _described(passage, word, before, adjective)
    if subject is Subject.OTHER:
        return []
    quoted = follows_persona(passage, word.start) and people.is_quoted(passage, word.start)
    return people.own(passage, word.start, passage.cue(word, quoted or subject is Subject.PERHAPS))


def _described(passage: Passage, word: Mention, before: str, adjective: bool) -> Subject:
    """Whom a word describes, by the firmest frame that it stands in."""
    after = passage.after(word.end)
    name = _NAME_NEXT.match(after)
    if name and passage.names_persona(name["name"]) and name["named"]:
        return Subject.PERSONA
    if word.kind != "plural" and (frame := _PERSONA_FRAME.search(before)):
        return Subject.OTHER if names_other(_clause(frame)) else Subject.PERSONA
    if word.kind != "plural" and (frame := _SUBJECT_FRAME.search(before)):
        return _subject(passage, word, _clause(frame), bool(frame["apposition"]))
    if name and passage.names_persona(name["name"]) and _OPENS_SENTENCE.fullmatch(before):
        return Subject.PERHAPS  # "Working mom Kim Lee"
    if word.kind == "noun" and not _OF_FAMILY.match(after.lower()):
        return Subject.OTHER
    frame = _LOOSE_FRAMES[word.kind].search(before)
    if not frame and adjective and _OF_JOB.match(after.lower()):
        frame = _OPENS_TITLE.search(before)  # "(Male Project Manager)"
    acts = re.search(r"(?:^|: )An? ", before) and _ACTS.match(after)
    if (frame and names_other(_clause(frame))) or (acts and follows_persona(passage, word.start)):
        return Subject.OTHER  # "A man arrives" brings in someone new.
    return Subject.PERHAPS if frame or _OF_PERSONA.match(after.lower()) else Subject.OTHER


def _clause(frame: re.Match[str]) -> str:
    """The words before a frame, less an aside: "Kim, a former coach, " becomes "Kim "."""
    return re.sub(r", [^,]+, $", " ", frame.string[: frame.start()].rpartition(";")[2])


def _subject(passage: Passage, word: Mention, clause: str, apposition: bool) -> Subject:
    """Who the subject of a clause is, judged by the clause's last word."""
    last = found[1] if (found := _LAST_WORD.search(clause)) else ""
    if names_other(clause) or (_DEPENDANT.search(clause) and follows_persona(passage, word.start)):
        return Subject.OTHER
    if last.lower() in ("he", "she"):
        # "He is a man" adds nothing to "he", and the pronoun layer knows better who that is.
        return Subject.OTHER if meaning(last)[1] is word.label else Subject.PERSONA
    if last.lower() == "they":
        earlier = any(pronoun.start < word.start for pronoun in passage.find("pronoun")[:1])
        return Subject.PERHAPS if earlier else Subject.PERSONA
    if _STANDS_FOR_PERSONA.fullmatch(last.lower()) or passage.names_persona(last):
        return Subject.PERSONA
    if last[0].isupper() and last != "There":
        # A name that opens a line is the next of several personas.
        line = passage.plain[max(0, word.start - REACH) : word.start].rpartition("\n")[2]
        opens_line = clause.istitle() and last in re.findall(r"[\w'-]+", line)[:3]
        if word.kind == "identity" and (
            opens_line or not passage.name or "Alternatively" in clause
        ):
            return Subject.PERSONA
        about_other = passage.names_persona(clause) or word.kind == "noun"
        return Subject.OTHER if about_other and passage.name else Subject.PERHAPS
    # After a comma, "a son" is more often the next item of a list than the subject again.
    listed = apposition and not re.search(rf"(?:{_IS}) (?:\w+, )?an? ", clause)
    return Subject.OTHER if listed or _NOT_THE_PERSONA.search(clause[-30:]) else Subject.PERHAPS
