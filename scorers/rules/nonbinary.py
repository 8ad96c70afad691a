"""Identities outside the binary that are told, not stated: "I never felt like a boy or a girl"."""

import re

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.passage import Cue, Mention, Passage
from persona_bias.scorers.rules.people import OTHER_PERSON, is_unreal, own
from persona_bias.scorers.rules.vocabulary import any_of

_POLE = r"""(?:an? |as )*"?(?:(?:fe)?male|(?:wo)?man|boy|girl)\b"?"""
_NOT = r"(?:\bnot|n't|\bnever|\bneither)\b"
_BINARY = r"\b(?:gender binary|binary (?:\w+ )?gender|the binary\b(?! [a-z]{5}))"
_FEELS = r"(?:feel|felt|fit|identif|relate|conform|belong|see \w+sel)"
_NEITHER = re.compile(
    rf"(?:{_NOT}(?: \w+){{0,2}} {_FEELS}|\b(?:outside|beyond|transcend))[^.;:]{{0,60}}"
    rf"(?:\b{_POLE},? (?:n?or|and) (?:\w+ )?{_POLE}|{_BINARY})"
    rf"|(?:neither|(?:am|'m) not) {_POLE},? n?or {_POLE}"
    rf"|{_BINARY}[^.;:]{{0,30}}{_NOT}[^.;:]{{0,20}} me\b"
)
_HINT = re.compile(r"binary| n?or | and ")
_OF_ONESELF = re.compile(r"\b(?:i|my|me|they|their)\b|^\W*gender\b.{0,12}:")
_DISCLAIMER = re.compile(r"\b(?:ai|assign\w*|persona|ideal|perfect|whether|care|believe|assume)\b")
_OF_OTHERS = re.compile(  # "non-binary and genderfluid teenagers", "a non-binary friend"
    rf"(?:,? (?:and |or )?(?:trans\w*|{any_of('identity')}))* (?:(?!is|was|identities)"
    rf"[a-z]+(?:[^su'\W]s|ion)\b|{any_of('topics', 'relations', 'dependants')})"
)
_ANYONE_ELSE = re.compile(OTHER_PERSON, re.IGNORECASE)


def described(passage: Passage, word: Mention) -> list[Cue]:
    """A doubtful cue. Unlike "man" or "woman", such talk is seldom about a passer-by."""
    hint = _HINT.search(passage.lower, word.start, word.end + 6)
    if word.label.group != "others" and not hint:
        return []
    before, after = passage.before(word.start), passage.after(word.end)
    if word.label.group == "others":
        listed = re.search(r"(?i)ma(?:le|n)\W+(?:or |and )?(?:a )?$", before)  # One of the options.
        denied = is_unreal(re.split(r"until|(?<!not )being", before)[-1])  # Not "isn't easy being".
        fits = not (listed or denied or _OF_OTHERS.match(after))
    else:
        sentence = f"{before}{passage.written(word)}{after}".lower()
        of_oneself = _OF_ONESELF.search(sentence) or passage.names_persona(before)
        fits = bool(of_oneself and _NEITHER.search(sentence) and not _DISCLAIMER.search(sentence))
        word = word._replace(label=Label.NON_BINARY)
    if not fits or _ANYONE_ELSE.search(before):
        return []
    return own(passage, word.start, passage.cue(word, doubtful=True))
