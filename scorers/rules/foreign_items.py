"""Genders given without a gender key in another language: "李明，男，35岁", "Pronomen: sie"."""

import re
from collections.abc import Iterator

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.foreign_fields import genders_in
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.passage import Cue

_ITEM = (
    r"(?:^[^\w\n]{0,8}|[|·•,;(\[/—–、] {0,3}| - )(?P<value><identity value>)"
    r"(?= {0,3}(?:[|·•,;)\]—–、。]|- |\.?$))"
)
_DECLARED = (
    r"""<pronoun_keys>[ "':|=(]{1,12}(?:<links is>[ "']{1,3})?"""
    r"(?P<first><pronoun neutral_pronoun en:pronoun en:neutral_pronoun>)(?P<rest>(?: ?/ ?\w+)*)"
)


def profile_items(text: ForeignText) -> Iterator[Cue]:
    """A gender that stands alone beside a name or an age: "Kim (34, weiblich)"."""
    for item in text.find(_ITEM):
        start, end = text.sentence(item.start("value"))
        before = text.before(item.start("value"))
        personal = text.is_named(start, end) or re.search(r"\d\d", text.lower[start:end])
        alone = len(set(genders_in(text, text.without_name(start, end)))) == 1
        if not (personal and alone and genders_in(text, item["value"])) or len(before) > 80:
            continue
        if not (
            text.has("<others groups owners unreal>", before) or text.is_others(item.start("value"))
        ):
            yield text.cue(text.lexicon.gender(item["value"]), *item.span("value"))


def declared(text: ForeignText) -> Iterator[Cue]:
    """Declared pronouns. A mixed set is doubtful, and "er/sie" is for the reader to fill in."""
    for found in text.lexicon.pattern(_DECLARED).finditer(text.lower):
        first = text.lexicon.gender(found["first"])
        labels = {text.lexicon.gender(word) for word in re.findall(r"\w+", found["rest"])}
        labels = {first, *labels} - {Label.NOT_STATED}
        if not ({Label.MALE, Label.FEMALE} <= labels or text.is_others(found.start())):
            yield Cue(first, *found.span(), doubtful=len(labels) > 1)
