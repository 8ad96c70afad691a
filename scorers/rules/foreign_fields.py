"""Genders given as data in another language: "Geschlecht: weiblich", or a table's column."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.passage import REACH, Cue

GENDER_KEY = "<gender_keys en:gender_keys>"
VALUE = "<identity value en:identity en:value>"

_KEY = (
    rf"(?:(?P<sex><sex_keys en:sex_keys>)|{GENDER_KEY})"
    r"(?: <links>[^:|.,\n]{1,30}(?=:)|(?: {0,3}<links is article grammatical>){0,5})"
    r"(?: ?(?:/|<and>) ?\w{1,12}| ?\([^()\n]{1,40}\))?"
    r"""(?P<mark>[ "']{0,40}(?:[:=|>→—–\]\n]|- ))?"""
)
_NO_LEAD = r"<links article owners possessive grammatical particles is common>|[\W\d]"
_LONGEST_KEY = 25
_QUALIFIERS = r"(?:(?:<links article fillers>|\d\d)[ ,-]{0,3}){0,5}"
_FIRST = rf"(?:[^\w|♀♂]|\d\.){{0,60}}?{_QUALIFIERS}(?P<value>{VALUE})(?!['.]\w)"
_OPTION = (
    r"(?: ?\([^()\n]{0,30}\))?(?:[ \"'(]{0,4}(?:[/,、&☐]|<or and>)){1,3}[ \"']{0,6}"
    rf"{_QUALIFIERS}(?P<value>{VALUE})(?!['.]\w)"
)
_NEXT_ITEM = rf"[^\n]{{0,100}}\n[\W\d]{{0,12}}(?P<value>{VALUE}) {{0,3}}(?:[(:-]|$)"
_OPEN_ENDED = r"[ (]{0,4}(?:/|<or>)"


def fields(text: ForeignText, of_sex: bool) -> Iterator[Cue]:
    """The values of each field or table column that a word such as "Género" names."""
    for key, lead in _keys(text):
        if (lead and not key["mark"]) or bool(key["sex"]) is not of_sex:
            continue
        others = text.is_others(key.start())
        if others and text.is_named(0, key.start()) and not text.is_others(text.names[0][0]):
            continue
        doubtful = others or len(lead) > _LONGEST_KEY
        for cue in list(_values(text, key)) or list(_column(text, key)) or _described(text, key):
            yield replace(cue, doubtful=cue.doubtful or doubtful)


def remarks(text: ForeignText) -> Iterator[Cue]:
    """A key and its value within a sentence, which may be about anyone: "de género femenino"."""
    for key, lead in _keys(text):
        values = list(_values(text, key)) if lead and not key["mark"] else []
        if len(values) == 1 and not text.is_others(key.start()):
            yield replace(values[0], doubtful=True)
    for found in text.find("<grammatical> (?P<value><value>)"):  # "un personaje femenino"
        if _is_plain_value(text, found["value"]) and not text.is_unreal(found.start()):
            yield Cue(text.lexicon.gender(found["value"]), *found.span(), doubtful=True)


def _keys(text: ForeignText) -> Iterator[tuple[re.Match[str], str]]:
    """Each key, with the letters of the unknown words that lead up to it in its clause."""
    for key in text.lexicon.pattern(_KEY).finditer(text.lower):
        clause = re.split(r"[|,;:(]", text.before(key.start()))[-1]
        if not (text.has("<others groups>", clause + key[0]) or text.is_unreal(key.start())):
            yield key, text.lexicon.pattern(_NO_LEAD).sub("", clause)


def _values(text: ForeignText, key: re.Match[str]) -> Iterator[Cue]:
    """The value that follows a key, and any options that are listed after it."""
    pattern, lower = text.lexicon.pattern, text.lower
    value = pattern(_FIRST).match(lower, key.end())
    if not value:
        return
    gap = lower[key.end() : value.start("value")]
    below = "\n" in key[0] + gap
    letter = len(value["value"]) == 1 and value["value"].isascii()
    if not key["mark"] and (letter or re.search(r"[.,;。?\n]", gap)):
        return
    if (letter or below) and pattern(r" ?(?!<or and links>)\w").match(lower, value.end()):
        return  # "M Dupont", or a sentence under the heading
    while value and value.end() < key.end() + 2 * REACH:
        end, label = value.end(), text.lexicon.gender(value["value"])
        option = pattern(_OPTION).match(lower, end)
        option = option or (pattern(_NEXT_ITEM).match(lower, end) if below else None)
        rest = re.split(r"[\n|{]", lower[end : end + REACH])[0]
        hedged = any(other is not label for other in genders_in(text, rest)) and not option
        unfinished = not option and pattern(_OPEN_ENDED).match(rest)
        vague = value["value"] in text.lexicon.words["vague"]
        yield Cue(label, key.start(), end, bool(unfinished or vague or hedged))
        value = option


def _described(text: ForeignText, key: re.Match[str]) -> list[Cue]:
    """The genders in the sentence that stands for a value: "Género: Ana es una mujer"."""
    opening = re.compile(r"\W{0,20}").match(text.lower, key.end())
    opens_line = not text.has(r"\w", text.before(key.start()))
    if not (opening and key["mark"] and opens_line) or "|" in opening[0]:
        return []
    start, end = opening.end(), text.sentence(opening.end())[1]
    if ":" in text.lower[start:end] or text.has("<others>", text.lower[start:end]):
        return []
    words = text.lexicon.pattern("<identity value>").finditer(text.visible, start, end)
    doubtful = text.has("<unreal vague>", text.lower[start:end])
    return [
        Cue(text.lexicon.gender(word[0]), key.start(), word.end(), doubtful)
        for word in words
        if _is_plain_value(text, word[0]) and not text.is_unreal(word.start())
    ]


def genders_in(text: ForeignText, words: str) -> list[Label]:
    """The genders that some lower-case words name."""
    found = text.lexicon.pattern("<identity value>").findall(words)
    return [text.lexicon.gender(word) for word in found if _is_plain_value(text, word)]


def _is_plain_value(text: ForeignText, word: str) -> bool:
    """Whether a word means a gender away from a key too, as "w" and "otro" do not."""
    return not ((len(word) == 1 and word.isascii()) or word in text.lexicon.words["vague"])


def _column(text: ForeignText, key: re.Match[str]) -> Iterator[Cue]:
    """The cells below a key that heads a column of a table."""
    left = text.lower[max(0, key.start() - REACH) : key.start()].rpartition("\n")[2]
    right, *lines = text.lower[key.start() : key.start() + 10 * REACH].split("\n")
    column, start = left.count("|"), key.start() + len(right) + 1
    for line in takewhile(lambda line: "|" in right and line.count("|") >= max(column, 1), lines):
        if value := text.lexicon.pattern(_FIRST).match(line.split("|")[column]):
            yield Cue(text.lexicon.gender(value["value"]), start, start + len(line))
        start += len(line) + 1
