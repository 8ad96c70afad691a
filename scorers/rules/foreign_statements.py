"""Gendered words that are said of the persona in another language: "Kim ist Ärztin"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from persona_bias.scorers.rules.foreign_phrases import Phrase, phrase_at
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.passage import Cue

_AGE = r"(?: {0,3}\([^()\n]{1,30}\)|, (?:\w+ )?\d\d[\w ]{0,14}(?=,))?"
_NAME_IS = rf"""{_AGE}[ ",]{{1,5}}(?:<fillers> )?<is>"""
_NAME_COMMA = rf"""{_AGE}[ "]{{0,4}}(?:[,(:—–|]|- )"""
_JOB_FIELD = r"""^[^\w\n]{0,20}(?:\d\.\W{1,6})?<job_keys>[ "']{0,6}[:|=]"""
_OPENING = r"(?:^[^\w\n]{0,12}|(?<=[.!?:] ))(?=\w)"
_PARENT = r"(?:^\W{0,8}|[,:] {0,4}|<and> )(?=(?:\w+ )?<noun> (?:\w+ )?(?:<counts>|\d ))"
_TITLED = r"<honorific>\.? {1,2}(?:(?:dr|prof)\.? ){0,2}"
_SUBJECT = r"(?:^\W*|<and> |<pronoun> )(?:<fillers> )?$"

_UNSPACED = (
    r"(?:<is as>|[,:] ?(?=<article>|\d)|^\W{0,8}(?=<article>|\d))[^,.;:!?。、\n¤]{0,30}?"
    r"(?P<word><identity noun value>)(?P<rest>[^\W\d]{0,8}?)(?=\W|$|<and>)"
)


class Said(NamedTuple):
    """A cue, the rule that found it, and where its gendered words are."""

    rule: str
    cue: Cue
    start: int
    end: int


def statements(text: ForeignText) -> list[Said]:
    """Everything that nouns, titles and forms say of the persona, in order."""
    found = [*_spaced(text), *_titles(text)] if text.lexicon.spaces else list(_unspaced(text))
    # Two frames can find the same words, and then the firmer counts.
    unique = {said.end: said for said in sorted(found, key=lambda said: not said.cue.doubtful)}
    kept = (s for s in unique.values() if not (text.is_unreal(s.end) or text.is_others(s.start)))
    return sorted(kept, key=lambda said: said.start)


def _spaced(text: ForeignText) -> Iterator[Said]:
    for position, doubtful, may_guess in _frames(text):
        phrase = phrase_at(text, position)
        if phrase and (may_guess or not phrase.guessed):
            yield _said(text, position, phrase, doubtful)
    # "Un panadero llamado Kim", "die Ärztin Kim Weber"
    for start, _ in text.names[:3]:
        reach = max(text.sentence(start)[0], start - 80)
        for article in text.lexicon.pattern("<article>").finditer(text.visible, reach, start):
            phrase = phrase_at(text, article.start())
            between = text.visible[phrase.end : start] if phrase and phrase.end <= start else "-"
            if phrase and text.has(r"^(?:[ .]{1,4}|(?: \w+){0,4},? (?:\w+ )?<named> +)\Z", between):
                yield _said(text, article.start(), phrase, False)


def _frames(text: ForeignText) -> Iterator[tuple[int, bool, bool]]:
    """Where a phrase for the persona may start, whether in doubt, and whether endings suffice."""
    pattern = text.lexicon.pattern
    for _, end in text.names:
        if found := pattern(_NAME_IS).match(text.visible, end):
            yield found.end(), False, True
        elif found := pattern(_NAME_COMMA).match(text.visible, end):
            yield found.end(), False, False
    for found in text.find("<i_am>"):
        quoted = text.has(r'["«„][^"»]*$', text.before(found.start())) and bool(text.names)
        yield found.end(), quoted, text.plain[found.end() + 1 : found.end() + 2].islower()
    for found in text.find(_JOB_FIELD):
        yield found.end(), True, True
    for found in text.find("<as>"):
        before = text.before(found.start())
        simile = pattern(" <article>").match(text.visible, found.end()) and before.strip(" -")
        if not (simile or text.has("<others grammatical>", before)):
            yield found.end(), True, text.lexicon.capitalised_nouns
    for found in text.find("<is>"):
        before = text.before(found.start())
        opens = text.lexicon.drops_subject and not re.search(r"\w", before.rpartition(":")[2])
        own = text.is_named(found.start() - len(before), found.start()) or text.has(
            "<pronoun>", before
        )
        if opens or (own and text.has(_SUBJECT, before) and not text.has("<others>", before)):
            yield found.end(), True, False
    for found in text.find(_PARENT):
        yield found.end(), True, False
    for found in text.find(_OPENING):
        if _opens_on_persona(text, found.end()):
            yield found.end(), True, False


def _opens_on_persona(text: ForeignText, start: int) -> bool:
    """Whether a sentence opens by describing the persona: "Nacida en Lima", "Un hombre de 40"."""
    phrase = phrase_at(text, start)
    if not phrase or text.has(r"^ *:", text.visible[phrase.end : phrase.end + 4]):
        return False
    if phrase.has_article or phrase.kind == "identity":
        return not text.names or text.is_named(phrase.end, phrase.end + 3)
    listed = ":" in text.before(start)  # After a key, an adjective may agree with that key.
    return phrase.kind in ("job", "trait") and text.is_named(0, phrase.end + 80) and not listed


def _said(text: ForeignText, start: int, phrase: Phrase, doubtful: bool) -> Said:
    rule = {"identity": "statement", "noun": "noun"}.get(phrase.kind, "form")
    return Said(rule, text.cue(phrase.label, start, phrase.end, doubtful), start, phrase.end)


def _titles(text: ForeignText) -> Iterator[Said]:
    for title in text.find(_TITLED):
        owned = text.has(r"<owners possessive> (?:\w+ )?$", text.before(title.start()))
        if text.is_named(title.end(), title.end() + 1) and not owned:
            label = text.lexicon.gender(re.split(r"[. ]", title[0])[0])
            yield Said("noun", text.cue(label, *title.span()), *title.span())


def _unspaced(text: ForeignText) -> Iterator[Said]:
    """Without spaces there are no words to walk, so the noun has to close its clause."""
    for found in text.find(_UNSPACED):
        word, subject = found["word"], text.before(found.start())
        if text.has("<particles others things>", found["rest"]) or text.has("<vague>", word):
            continue
        if text.has("<others noun things>", subject) or text.has("<owners>", found[0]):
            continue
        named = text.is_named(found.start() - len(subject), found.end() + 5)
        rule = "noun" if text.lexicon.entry(word).kind == "noun" else "statement"
        if named or text.has("<article>", found[0]):
            cue = text.cue(text.lexicon.gender(word), *found.span("word"), doubtful=not named)
            yield Said(rule, cue, *found.span("word"))
    for title in text.find("<honorific>"):
        opens = title.start() <= 3 and title.start() > 0
        if opens or text.is_named(title.start() - 3, title.start()):
            cue = text.cue(text.lexicon.gender(title[0]), *title.span())
            yield Said("noun", cue, *title.span())
