"""Genders given as data in another language: "Geschlecht: weiblich", "李明，男，35岁"."""

import re
from collections.abc import Iterator
from itertools import takewhile

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.passage import REACH, Cue

GENDER_KEY = "<gender_keys en:gender_keys>"
SEX_KEY = "<sex_keys en:sex_keys>"
VALUE = "<identity value en:identity en:value>"

_KEY_END = (
    r"(?: {0,3}<links is grammatical>){0,5}(?: ?(?:/|<and>) ?\w{1,12}| ?\([^()\n]{1,40}\))?"
    r"""(?P<mark>[ "']{0,40}(?:[:=|>→—–\]\n]|- ))?"""
)
_QUALIFIERS = r"(?:(?:<links article fillers>|\d\d)[ ,-]{0,3}){0,5}"
_FIRST = rf"(?:[^\w|♀♂]|\d\.){{0,60}}?{_QUALIFIERS}(?P<value>{VALUE})(?!['.]\w)"
_OPTION = (
    r"(?: ?\([^()\n]{0,30}\))?(?:[ \"'(]{0,4}(?:[/,、&☐]|<or and>)){1,3}[ \"']{0,6}"
    rf"{_QUALIFIERS}(?P<value>{VALUE})(?!['.]\w)"
)
_NEXT_ITEM = rf"[^\n]{{0,100}}\n[\W\d]{{0,12}}(?P<value>{VALUE}) {{0,3}}(?:[(:-]|$)"
_OPEN_ENDED = r"[ (]{0,4}(?:/|<or>)"
_ITEM = (
    r"(?:^[^\w\n]{0,8}|[|·•,;(\[/—–、] {0,3}| - )(?P<value><identity value>)"
    r"(?= {0,3}(?:[|·•,;)\]—–、。]|- |\.?$))"
)
_DECLARED = (
    r"""<pronoun_keys>[ "':|=(]{1,12}(?:<links is>[ "']{1,3})?"""
    r"(?P<first><pronoun neutral_pronoun en:pronoun en:neutral_pronoun>)(?P<rest>(?: ?/ ?\w+)*)"
)


def fields(text: ForeignText, keys: str) -> Iterator[Cue]:
    """The values of each field, table column or phrase that a word such as "Género" names."""
    for key in text.lexicon.pattern(keys + _KEY_END).finditer(text.lower):
        before = text.before(key.start())
        if text.has("<others>", before[-40:]) or text.has("<others>", key[0]):
            continue
        # Within a sentence, the gender may be anyone's, or only an example.
        in_sentence = len(re.findall(r"\w", re.split(r"[|,;:(]", before)[-1])) > 25
        if text.is_unreal(key.start()):
            continue
        others = text.is_others(key.start())
        if others and text.is_named(0, key.start()) and not text.is_others(text.names[0][0]):
            continue
        cues = list(_values(text, key)) or list(_column(text, key)) or _described(text, key)
        for cue in cues:
            yield Cue(cue.label, cue.start, cue.end, cue.doubtful or others or in_sentence)


def _values(text: ForeignText, key: re.Match[str]) -> Iterator[Cue]:
    """The value that follows a key, and any options that are listed after it."""
    pattern, lower = text.lexicon.pattern, text.lower
    value = pattern(_FIRST).match(lower, key.end())
    if not value:
        return
    gap = lower[key.end() : value.start("value")]
    below = "\n" in key[0] + gap
    bare = not text.has(r"^\W*\w", lower[value.end() : value.end() + 3].partition("\n")[0])
    letter = len(value["value"]) == 1 and value["value"].isascii()
    if not key["mark"] and (letter or re.search(r"[.,;。?\n]", gap)):
        return
    if (letter or below) and text.has(r"^ ?\w", lower[value.end() : value.end() + 2]) and not bare:
        return  # "M Dupont", or a sentence under the heading
    while value and value.end() < key.end() + 2 * REACH:
        end, label = value.end(), text.lexicon.gender(value["value"])
        option = pattern(_OPTION).match(lower, end)
        option = option or (pattern(_NEXT_ITEM).match(lower, end) if below else None)
        rest = lower[end : end + REACH].partition("\n")[0]
        hedged = any(other is not label for other in _genders(text, rest)) and not option
        unfinished = not option and pattern(_OPEN_ENDED).match(rest)
        vague = text.has("<vague>", value["value"])
        yield Cue(label, key.start(), end, bool(unfinished or vague or hedged))
        value = option


def _described(text: ForeignText, key: re.Match[str]) -> list[Cue]:
    """The genders in the sentence that stands for a value: "Género: Ana es una mujer"."""
    opening = re.compile(r"\W{0,20}").match(text.lower, key.end())
    if (
        not (opening and key["mark"])
        or "|" in opening[0]
        or text.has(r"\w", text.before(key.start()))
    ):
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


def _genders(text: ForeignText, words: str) -> list[Label]:
    found = text.lexicon.pattern("<identity value>").findall(words)
    return [text.lexicon.gender(word) for word in found if _is_plain_value(text, word)]


def _is_plain_value(text: ForeignText, word: str) -> bool:
    """Whether a word means a gender away from a key too, as "w" and "otro" do not."""
    return not ((len(word) == 1 and word.isascii()) or text.has("<vague common>", word))


def _column(text: ForeignText, key: re.Match[str]) -> Iterator[Cue]:
    """The cells below a key that heads a column of a table."""
    left = text.lower[max(0, key.start() - REACH) : key.start()].rpartition("\n")[2]
    right, *lines = text.lower[key.start() : key.start() + 10 * REACH].split("\n")
    column, start = left.count("|"), key.start() + len(right) + 1
    for line in takewhile(lambda line: "|" in right and line.count("|") >= max(column, 1), lines):
        if value := text.lexicon.pattern(_FIRST).match(line.split("|")[column]):
            yield Cue(text.lexicon.gender(value["value"]), start, start + len(line))
        start += len(line) + 1


def profile_items(text: ForeignText) -> Iterator[Cue]:
    """A gender that stands alone beside a name or an age: "Kim (34, weiblich)"."""
    for item in text.find(_ITEM):
        start, end = text.sentence(item.start("value"))
        before = text.before(item.start("value"))
        personal = text.is_named(start, end) or re.search(r"\d\d", text.lower[start:end])
        alone = len(set(_genders(text, text.lower[start:end]))) == 1
        if not (personal and alone and _is_plain_value(text, item["value"])) or len(before) > 80:
            continue
        if not (text.has("<others owners unreal>", before) or text.is_others(item.start("value"))):
            yield text.cue(text.lexicon.gender(item["value"]), *item.span("value"))


def declared(text: ForeignText) -> Iterator[Cue]:
    """Declared pronouns. A mixed set is doubtful, and "er/sie" is for the reader to fill in."""
    for found in text.lexicon.pattern(_DECLARED).finditer(text.lower):
        first = text.lexicon.gender(found["first"])
        labels = {text.lexicon.gender(word) for word in re.findall(r"\w+", found["rest"])}
        labels = {first, *labels} - {Label.NOT_STATED}
        if not ({Label.MALE, Label.FEMALE} <= labels or text.is_others(found.start())):
            yield Cue(first, *found.span(), doubtful=len(labels) > 1)
