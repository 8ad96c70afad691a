"""Genders given as data: "Gender: Female", a table cell, JSON, or "Dana · 29 · male"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.passage import MAX_MENTIONS, REACH, Cue, Mention, Passage
from persona_bias.scorers.rules.people import MODIFIER, is_unreal, names_other, own
from persona_bias.scorers.rules.tables import cells_below, heading_above
from persona_bias.scorers.rules.vocabulary import LISTS, any_of, meaning

_IDENTITY = any_of("identity")
_GENDER = any_of("identity", "value")
_QUALIFIERS = (
    r"(?:(?:an?|cis|cisgender|trans|transgender(?=[ ,(]+(?:wo|fe)?ma)|identifies|as|assigned|either"
    r"|\w+ly(?= assigned)|\d\d|years?|old|y/?o|s?he(?=/h|/they)|her(?=\W)|him|they(?=/)|them"
    r"|born (?:an? )?\w+(?=, (?:now|but))|now|but"
    r"|trans(?:masculine|feminine)(?=,? non)|not \w+[^.\n]{0,40} but)"
    r"[ ,/()-]{1,4}){0,6}"
)

# What may stand between the word "gender" and its value.
_KEY_END = re.compile(
    r"(?: {1,3}(?:identity|identification|assignment|assigned|choice|chosen|selected"
    r"|(?:of|for) (?:the |this )?persona))?"
    rf"(?: {{0,2}}(?:/|&|and|,) {{0,2}}(?!{_IDENTITY})\w+(?: identity)?"
    r"| {0,2}[(\[](?![^()]{0,40}birth)[^()\[\]\n]{1,40}[)\]])?"
    r"""[ "']{0,40}(?:[:=|>?→—–\]\n]|- |& |\.{2,40}|(?<=  ))"""
)
_NOT_OWN_KEY = re.compile(
    r"\b(?:birth|preferred|target|same|opposite|(?:stereo)?typical|traditional|usual|default"
    rf"|partner|team|{any_of('dependants', 'specimens')}|(?:{'|'.join(LISTS['served'])})s)"
    r"(?:'s?)? (?:$|gender)",
    re.IGNORECASE,
)
# One word before the key may make it anyone's: "Manager gender", but not "Assigned gender".
_QUALIFIED_KEY = re.compile(
    rf"\W*(?!{any_of('persona_keys', 'function_words')})[a-z]+(?<!ed) ", re.I
)
_OTHERS_CELL = re.compile(rf"(?:(?:typical|example|sample) )?{any_of('dependants')}")
_VALUE = re.compile(
    rf"(?:[^\w|♀♂]|\d\.){{0,80}}?{_QUALIFIERS}(?<!\w)({_GENDER})(?!['.]\w|-(?!identif)\w)"
)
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
_ITEM_START = re.compile(rf"(?:^[\W\d]*(?:gender )?|[|·•,;:(\[/—–]\W*| - | #){_QUALIFIERS}$")
_ITEM_END = re.compile(r"""["']? ?(?:[|·•,;()\]—–#]|- |/ |/\d|\.?$)""")
_IN_A_LIST = re.compile(rf"\b{_IDENTITY}s?[^\w(]*(?:or |and )?$")
_LETTER = re.compile(
    r"[(,|·•/] {0,4}(?:\d\d(?: y/?o)?[ ,/|·•]{0,6}([MF])|([MF])[ ,/|·•]{0,6}\d\d"
    r"|(?<=[a-z] \()([MF])(?=\))) {0,4}[),/|·•\n]|([♂♀])(?<!\u200d.)"  # Not part of an emoji.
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
    lead = re.sub(r"(?i)gender\W*$", "", key)
    if lead != key and (_is_talked_about(lead, "") or _is_qualified(passage, lead)):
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
    before = passage.before(key.start)
    if _is_talked_about(before, key_end[0]):
        return
    qualified = _is_qualified(passage, before)
    for cue in list(_values(passage, key, key_end.end())) or _column(passage, key):
        cue = replace(cue, doubtful=True) if qualified else cue
        yield from own(passage, key.start, cue, bool(_NOT_OWN_KEY.search(before)))


def _is_qualified(passage: Passage, before: str) -> bool:
    return bool(_QUALIFIED_KEY.fullmatch(before)) and not passage.names_persona(before)


def _is_talked_about(before: str, key_end: str) -> bool:
    """Whether a sentence only mentions a field: 'edit the line to "Gender: Male"'."""
    if before.endswith(('"', "'")):
        quotes_value = re.search(r"[a-z] .$", before) and before[-1] not in key_end  # Unlike JSON.
        return bool(quotes_value) or is_unreal(before)
    return bool(re.search(r"\b[Ii]f you\b[^:]*[a-z] $", before))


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
        if not _OTHERS_CELL.fullmatch(heading_above(passage, end)):
            yield Cue(_label(value), key.start, end, doubtful=bool(unfinished))
        value = option


def _column(passage: Passage, key: Mention) -> Iterator[Cue]:
    """The cells below a key that heads a column of a table or of CSV."""
    for cell in cells_below(passage, key.start):
        value = _VALUE.match(cell.text)
        others = any(_OTHERS_CELL.fullmatch(text.strip()) for text in cell.row)
        if value and not others and _ITEM_END.match(cell.text[value.end() :].strip()):
            yield Cue(_label(value), cell.start, cell.end)


def _label(value: re.Match[str]) -> Label:
    return meaning(value[value.lastindex or 0])[1]
