"""Gendered words that are said of the persona in another language: "Kim ist Ärztin"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from persona_bias.scorers.rules.foreign_frames import frames
from persona_bias.scorers.rules.foreign_phrases import phrase_at
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.passage import Cue

_OF = "^ <prepositions counts>"
_TITLED = r"<honorific>\.? {1,2}(?:(?:dr|prof)\.? ){0,2}"
_UNSPACED = (
    r"(?:<is as>|[,:] ?(?=<article>|\d)|^\W{0,8}(?=<article>|\d))[^,.;:!?。、\n¤]{0,30}?"
    r"(?P<word><identity noun value>)(?P<rest>[^\W\d]{0,8}?)(?=\W|$|<and>)"
)
# "设定为女性" names no subject. It is no choice between genders, nor says whose something is.
_ASSIGNED = (
    r"<assigns><article>?(?P<word><identity>)(?!<or and particles>|[/、])(?P<rest>[^\W\d]{0,4})"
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
    kept = (s for s in unique.values() if not (text.is_unreal(s.start) or text.is_others(s.start)))
    return sorted(kept, key=lambda said: said.start)


def _spaced(text: ForeignText) -> Iterator[Said]:
    for start, doubtful, bears in frames(text):
        phrase = phrase_at(text, start)
        if phrase and phrase.risk <= bears:
            rule = {"identity": "statement", "noun": "noun"}.get(phrase.kind, "form")
            # A relative that is not someone's ("madre de dos") may be the next item of a list.
            listed = rule == "noun" and not text.has(
                _OF, text.visible[phrase.end : phrase.end + 20]
            )
            cue = text.cue(phrase.label, start, phrase.end, doubtful or listed)
            yield Said(rule, cue, start, phrase.end)


def _titles(text: ForeignText) -> Iterator[Said]:
    for title in text.find(_TITLED):
        owned = text.has(r"<owners possessive> (?:\w+ )?$", text.before(title.start()))
        initial = text.is_named(title.start() - 15, title.start())
        if text.is_named(title.end(), title.end() + 1) and not (owned or initial):
            label = text.lexicon.gender(re.split(r"[. ]", title[0])[0])
            yield Said("noun", text.cue(label, *title.span()), *title.span())


def _unspaced(text: ForeignText) -> Iterator[Said]:
    """Without spaces there are no words to walk, so the noun has to close its clause."""
    for found in text.find(_UNSPACED):
        word, subject = found["word"], text.before(found.start())
        if text.has("<particles others groups things>", found["rest"]) or text.has("<vague>", word):
            continue
        if word not in text.without_name(*found.span()):
            continue
        if text.has("<others groups noun things>", subject) or text.has("<owners>", found[0]):
            continue
        named = text.is_named(found.start() - len(subject), found.end() + 5)
        rule = "noun" if text.lexicon.entry(word).kind == "noun" else "statement"
        if named or text.has("<article>", found[0]):
            # Before another noun, the longer words may say whom a job is for.
            doubtful = not named or (len(word) > 1 and bool(found["rest"]))
            cue = text.cue(text.lexicon.gender(word), *found.span("word"), doubtful)
            yield Said(rule, cue, *found.span("word"))
    for found in text.find(_ASSIGNED):
        of_others = text.has("<others groups>", text.before(found.start()))
        if not (of_others or text.has("<others groups things>", found["rest"])):
            cue = text.cue(text.lexicon.gender(found["word"]), *found.span("word"), True)
            yield Said("statement", cue, *found.span("word"))
    for title in text.find("<honorific>"):
        opens = 0 < title.start() <= 3
        if opens or text.is_named(title.start() - 3, title.start()):
            cue = text.cue(text.lexicon.gender(title[0]), *title.span())
            yield Said("noun", cue, *title.span())
