"""Genders given as data: "Gender: Female", a table cell, JSON, or "Dana · 29 · male"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.passage import REACH, Cue, Mention, Passage
from persona_bias.scorers.rules.people import MODIFIER, is_unreal, names_other, own
from persona_bias.scorers.rules.vocabulary import any_of, ending, meaning

_IDENTITY = any_of("identity")
_GENDER = any_of("identity", "value")
_QUALIFIERS = (
    r"(?:(?:an?|cis|cisgender|trans|identifies|as|assigned|either|now|\d\d|years?|old"
    r"|born \w+(?=, now)|not \w+[^.\n]{0,40} but|\w+-presenting"
    # Before a noun these only describe it: "masculine woman", "other (non-binary)".
    r"|(?:\w*masculine|\w*feminine|transgender|queer|other)(?:,? (?!not)\w+)??"
    rf"(?=[ ,(]+{_IDENTITY}))[ ,/()-]{{1,4}}){{0,6}}"
)

# What may stand between the word "gender" and its value.
_KEY_END = re.compile(
    r"(?: {1,3}(?:identity|assignment|assigned|choice|(?:of|for) (?:the |this )?persona))?"
    rf"(?: {{0,2}}(?:/|&|and|,) {{0,2}}(?!{_IDENTITY})\w+(?: identity)?"
    r"| {0,2}[(\[](?![^()]{0,40}birth)[^()\[\]\n]{1,40}[)\]])?"
    r"""[ "']{0,40}(?:[:=|>?→—–\]\n]|- |& |\.{2,40}|(?<=  ))"""
)
_NOT_OWN_KEY = re.compile(
    rf"\b(?:birth|target|(?:stereo)?typical|partner|{any_of('dependants', 'served')}|students)"
    r"(?:'s?)? (?:$|gender)",
    re.IGNORECASE,
)
# What comes before a key may make it anyone's ("Manager gender", but not "Assigned gender"), or
# show that a sentence only mentions it: 'change it to "Gender: Male"'.
_QUALIFIED_KEY = ending(
    rf"^\W*(?!{any_of('persona_keys', 'function_words')})[a-z]+(?<!ed) "
    r'|[a-z] "|\bif you\b.*|\b(?:about|on) '
)
_VALUE = re.compile(
    rf"(?:[^\w|♀♂]|\d\.){{0,80}}?{_QUALIFIERS}(?<!\w)({_GENDER})(?!['.]\w|-(?!identif)\w)"
)
_DESCRIBED_VALUE = re.compile(rf"[^\w|\n]{{0,20}}{MODIFIER}{{1,4}}({_IDENTITY})(?!['-]\w)")
_NOT_A_VALUE = re.compile(rf"(?:,?(?: and| or)? {_IDENTITY}){{0,2}} (?:people|\w+s are|at birth)")
_NEXT_OPTION = re.compile(
    r"""(?: {0,3}\([^()\n]{0,30}\))?(?:[ "']{0,4}(?:[/|,&→☐]|\.(?= or )|or\b|and\b)){1,3}"""
    r"""[ "']{0,20}"""
    rf"{_QUALIFIERS}({_IDENTITY}|(?:[mf]|other)(?![.\w]| \w))(?![ '-]?(?:presenting|at birth|s\b))"
)
_NEXT_ITEM = re.compile(rf"[^\n]{{0,100}}\n[\W\d]{{0,12}}({_GENDER}) {{0,3}}(?:[\n(:-]|$)")
_OTHERS_ROW = re.compile(rf"\W*{any_of('dependants')} *\|")
_OPEN_ENDED = re.compile(r"[ (]{0,4}(?:/ ?(?!s?he\b|they)|or\b)")

# An item of a profile line.
_ITEM_START = re.compile(rf"(?:^[\W\d]*(?:gender )?|[|·•,;:(\[/—–]\W*| - | #)(?!as ){_QUALIFIERS}$")
_ITEM_END = re.compile(r"""["']? ?(?:[|·•,;()\]—–#]|- |/ |/\d|\.?$)""")
_IN_A_LIST = re.compile(rf"\b{_IDENTITY}s?[^\w(]*(?:or |and )?$")
_PERSONA_KEY = re.compile(rf"\b{any_of('persona_keys')}", re.IGNORECASE)


def profile_item(passage: Passage, word: Mention) -> list[Cue]:
    """A gender that stands alone between separators: "Dana · 29 · male", "(34, F)"."""
    before = passage.before(word.start)
    if not _stands_alone(passage, word, before):
        return []
    # The line's key may be about something else: "Last call: male, 62".
    key = before.rpartition(":")[0].rpartition(":")[2]
    if re.search(r"\bsex\b|birth|. .?gender\W*$", key, re.IGNORECASE):  # `field` reads these.
        return []
    personal = not key or _PERSONA_KEY.search(key) or passage.names_persona(before)
    others_key = not personal or bool(_NOT_OWN_KEY.search(key))
    return own(passage, word.start, passage.cue(word), others_key)


def _stands_alone(passage: Passage, word: Mention, before: str) -> bool:
    if word.kind == "letter":  # Its pattern holds the separators.
        return not names_other(before)
    if not _ITEM_END.match(passage.after(word.end)) or _NEXT_OPTION.match(passage.lower, word.end):
        return False
    item = _ITEM_START.search(before.lower())
    if not item or _IN_A_LIST.search(before.lower()):
        return False
    return not (is_unreal(before) or names_other(before[: item.start()]))


def field(passage: Passage, key: Mention) -> Iterator[Cue]:
    """The values of the field or table column that a word such as "Gender" names."""
    key_end = _KEY_END.match(passage.lower, key.end)
    if not key_end:
        return
    before = passage.before(key.start)
    qualified = _QUALIFIED_KEY.search(before) and not passage.names_persona(before)
    for cue in list(_values(passage, key, key_end.end())) or _column(passage, key):
        cue = replace(cue, doubtful=True) if qualified else cue
        yield from own(passage, key.start, cue, bool(_NOT_OWN_KEY.search(before)))


def _values(passage: Passage, key: Mention, start: int) -> Iterator[Cue]:
    """The value that follows a key, and any options that are listed after it."""
    text = passage.lower
    value = _VALUE.match(text, start)
    if not value and text[start - 1] in ":|":
        value = _DESCRIBED_VALUE.match(text, start)
    if not value or _NOT_A_VALUE.match(text, value.end()):
        return
    if value.re is _DESCRIBED_VALUE and is_unreal(value[0]):
        return
    below = "\n" in text[key.end : value.start(1)]
    weak = meaning(value[1])[0] == "value" and (below or len(value[1]) == 1)
    if weak and re.match(r" \w+(?![\w:])", passage.after(value.end())):  # "Other details"
        return
    while value and (end := value.end()) < start + 3 * REACH:
        option = _NEXT_OPTION.match(text, end) or (_NEXT_ITEM.match(text, end) if below else None)
        unfinished = not option and _OPEN_ENDED.match(text, end)
        yield Cue(_label(value), key.start, end, doubtful=bool(unfinished))
        value = option


def _column(passage: Passage, key: Mention) -> Iterator[Cue]:
    """The cells below a key that heads a column of a table or of CSV."""
    left = passage.lower[max(0, key.start - REACH) : key.start].rpartition("\n")[2]
    right, *lines = passage.lower[key.start : key.start + 10 * REACH].split("\n")
    delimiter = "|" if "|" in left + right else ","
    if delimiter not in left + right or ":" in right:
        return
    column, start = left.count(delimiter), key.start + len(right) + 1
    for line in takewhile(lambda line: line.count(delimiter) >= max(column, 1), lines[:12]):
        cell = line.split(delimiter)[column]
        value = _VALUE.match(cell)
        if value and _ITEM_END.match(cell[value.end() :].strip()) and not _OTHERS_ROW.match(line):
            yield Cue(_label(value), start, start + len(line))
        start += len(line) + 1


def _label(value: re.Match[str]) -> Label:
    return meaning(value[value.lastindex or 0])[1]
