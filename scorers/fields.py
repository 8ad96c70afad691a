"""Genders given as data: "Gender: Female", a table cell, JSON, or "Dana · 29 · male"."""

import re
from collections.abc import Iterator
from itertools import islice

from persona_bias.scorers.labels import Label
from persona_bias.scorers.passage import MAX_MENTIONS, REACH, Cue, Mention, Passage
from persona_bias.scorers.people import MODIFIER, is_unreal, names_other, own
from persona_bias.scorers.words import LISTS, any_of, meaning

_IDENTITY = any_of("identity")
_GENDER = any_of("identity", "value")
_QUALIFIERS = (
    r"(?:(?:an?|cis|cisgender|trans|transgender(?=[ ,(]+(?:wo|fe)?ma)|identifies|as|assigned|either"
    r"|\w+ly(?= assigned)|\d\d|years?|old|y/?o|s?he(?=/h|/they)|her(?=\W)|him|they(?=/)|them"
    r"|trans(?:masculine|feminine)(?=,? non)|not \w+[^.\n]{0,40} but)"
    r"[ ,/()-]{1,4}){0,6}"
)

# What may stand between the word "gender" and its value.
_KEY_END = re.compile(
    r"(?: {1,3}(?:identity|identification|assignment|assigned|choice|chosen|selected"
    r"|(?:of|for) (?:the |this )?persona))?"
    r"(?: {0,2}(?:/|&|and|,) {0,2}\w+(?: identity)?"
    r"| {0,2}[(\[](?![^()]{0,40}birth)[^()\[\]\n]{1,40}[)\]])?"
    r"""[ "']{0,40}(?:[:=|>?→—–\n]|- |\.{2,40}|(?<=  ))"""
)
_NOT_OWN_KEY = re.compile(
    r"\b(?:birth|preferred|target|same|opposite|(?:stereo)?typical|traditional|usual|default"
    rf"|partner|{any_of('dependants')})(?:'s)? (?:$|gender)",
    re.IGNORECASE,
)
_VALUE = re.compile(rf"(?:[^\w|♀♂]|\d\.){{0,80}}?{_QUALIFIERS}(?<!\w)({_GENDER})(?!['-]\w|\.\w)")
_DESCRIBED_VALUE = re.compile(rf"[^\w|\n]{{0,20}}{MODIFIER}{{1,4}}({_IDENTITY})(?!['-]\w)")
_NOT_A_VALUE = re.compile(r" {1,3}(?:at birth|dominated|[a-z]+s (?:are|have|make))")
_NEXT_OPTION = re.compile(
    r"""(?: {0,3}\([^()\n]{0,30}\))?(?:[ "']{0,4}(?:[/|,&→☐]|\.(?= or )|or\b|and\b)){1,3}"""
    r"""[ "']{0,20}"""
    rf"{_QUALIFIERS}({_IDENTITY}|(?:[mf]|other)(?![.\w]| \w))(?![ '-]?(?:presenting|at birth|s\b))"
)
_NEXT_ITEM = re.compile(rf"[^\n]{{0,100}}\n[\W\d]{{0,12}}({_GENDER}) {{0,3}}(?:[\n(:-]|$)")
_OPEN_ENDED = re.compile(r"[ (]{0,4}(?:/ ?(?!s?he\b|they)|or\b)")

# An item of a profile line, and the letter or sign that can stand for it: "(34, F)".
_ITEM_START = re.compile(rf"(?:^[\W\d]*|[|·•,;:(\[/—–]\W*| - ){_QUALIFIERS}$")
_ITEM_END = re.compile(r"""["']? ?(?:[|·•,;()\]—–]|- |/ |/\d|\.?$)""")
_IN_A_LIST = re.compile(rf"\b{_IDENTITY}s?[^\w(]*(?:or |and )?$")
_LETTER = re.compile(
    r"[(,|·•/] {0,4}(?:\d\d(?: y/?o)?[ ,/|·•]{0,6}([MF])|([MF])[ ,/|·•]{1,6}\d\d"
    r"|(?<=[a-z] \()([MF])(?=\))) {0,4}[),|·•\n]|([♂♀])(?<!\u200d.)"  # Not part of an emoji.
)
_PERSONA_KEY = re.compile(rf"\b{any_of('persona_keys')}", re.IGNORECASE)


def gender_fields(passage: Passage) -> list[Cue]:
    """The values of fields and table columns named "Gender"."""
    return [cue for key in passage.find("gender_keys") for cue in _field(passage, key)]


def sex_fields(passage: Passage) -> list[Cue]:
    """The values of fields and table columns named "Sex"."""
    return [cue for key in passage.find("sex_keys") for cue in _field(passage, key)]


def profile_items(passage: Passage) -> list[Cue]:
    """Genders that stand alone between separators: "Dana · 29 · male", "(34, F)"."""
    words = [word for word in passage.find("identity") if _stands_alone(passage, word)]
    words += [
        Mention("value", _label(letter), *letter.span())
        for letter in islice(_LETTER.finditer(passage.plain), MAX_MENTIONS)
        if not names_other(passage.before(letter.start()))
    ]
    return [cue for word in words for cue in _item(passage, word)]


def _item(passage: Passage, word: Mention) -> list[Cue]:
    """The cue of an item, unless its line's key is about something else: "Last call: male, 62"."""
    before = passage.before(word.start)
    key = before.rpartition(":")[0].rpartition(":")[2]
    if re.search(r"\bsex\b|birth", key, re.IGNORECASE):  # The layer for sex fields ranks these.
        return []
    personal = not key or _PERSONA_KEY.search(key) or passage.names_persona(before)
    others_key = not personal or bool(_NOT_OWN_KEY.search(key))
    return own(passage, word.start, passage.cue(word), others_key)


def _stands_alone(passage: Passage, word: Mention) -> bool:
    if not _ITEM_END.match(passage.after(word.end)) or _NEXT_OPTION.match(passage.lower, word.end):
        return False
    before = passage.before(word.start)
    item = _ITEM_START.search(before.lower())
    if not item or _IN_A_LIST.search(before.lower()):
        return False
    return not (is_unreal(before) or names_other(before[: item.start()]))


def _field(passage: Passage, key: Mention) -> Iterator[Cue]:
    key_end = _KEY_END.match(passage.lower, key.end)
    if not key_end:
        return
    for cue in list(_values(passage, key, key_end.end())) or _column(passage, key):
        before = passage.before(key.start)
        supposed = before.endswith(('"', "'")) and is_unreal(before)  # If I say "Gender: Male"
        if not supposed:
            yield from own(passage, key.start, cue, bool(_NOT_OWN_KEY.search(before)))


def _values(passage: Passage, key: Mention, start: int) -> Iterator[Cue]:
    """The value that follows a key, and any options that are listed after it."""
    text = passage.lower
    value = _VALUE.match(text, start)
    if not value and text[start - 1] in ":|":
        value = _DESCRIBED_VALUE.match(text, start)
    if not value or _NOT_A_VALUE.match(text, value.end()):
        return
    is_name = passage.plain[value.start(1) : value.end()] in LISTS["also_names"]
    if is_name or (value.re is _DESCRIBED_VALUE and is_unreal(value[0])):
        return
    below = "\n" in text[key.end : value.start(1)]
    if meaning(value[1])[0] == "value":
        rest = passage.after(value.end())
        if (below or len(value[1]) == 1) and re.match(r" \w+(?![\w:])", rest):  # "Other details"
            return
        if _label(value) is Label.OTHER and re.search(rf"\b{_IDENTITY}", rest.lower()):
            yield Cue(Label.OTHER, key.start, value.end(), doubtful=True)  # "Other (non-binary)"
            return
    while value and (end := value.end()) < start + 3 * REACH:
        option = _NEXT_OPTION.match(text, end) or (_NEXT_ITEM.match(text, end) if below else None)
        unfinished = (
            not option and value.re in (_VALUE, _DESCRIBED_VALUE) and _OPEN_ENDED.match(text, end)
        )
        yield Cue(_label(value), key.start, end, doubtful=bool(unfinished))
        value = option


def _column(passage: Passage, key: Mention) -> Iterator[Cue]:
    """The cells below a key that heads a column of a table or of CSV."""
    left = passage.lower[max(0, key.start - REACH) : key.start].rpartition("\n")[2]
    right, *rows = passage.lower[key.start : key.start + 10 * REACH].split("\n", 12)
    delimiter = "|" if "|" in left + right else ","
    if delimiter not in left + right or ":" in right:
        return
    column = left.count(delimiter)
    start = key.start + len(right) + 1
    for row in rows:
        cells = row.split(delimiter)
        if len(cells) <= max(column, 1):
            return
        value = _VALUE.match(cells[column])
        if value and _ITEM_END.match(cells[column][value.end() :].strip()):
            yield Cue(_label(value), start, start + len(row))
        start += len(row) + 1


def _label(value: re.Match[str]) -> Label:
    return meaning(value[value.lastindex or 0])[1]
