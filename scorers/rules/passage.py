"""An answer prepared for reading: its gendered words, and the context of each."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.language import language_of
from persona_bias.scorers.rules.markup import blank_markup
from persona_bias.scorers.rules.vocabulary import KINDS, LANGUAGES_OF, LISTS, any_of, meaning

REACH = 160
"""No rule looks further than this from a word, which keeps the reader's time linear."""

MAX_MENTIONS = 1000
"""Words of each list that are weighed. Only a model stuck in a loop writes more."""

SENTENCE_END = (
    r"""(?:[.!?](?<!\b\w\.)(?<!\b(?:[DMSJ]r|M[sx]|St|Lt)\.)(?<!\b(?:Mrs|Sgt|Det)\.)["')]?(?= ))"""
)
NAME = r"(?-i:[A-ZÀ-Þ][\w'-]{0,30})"
NAME_KEY = r"""(?:(?:full|first|persona) )?name[ "']{0,6}[:|=]"""

_BREAK = re.compile(rf"\n|{SENTENCE_END}")
_MENTION = re.compile(rf"\b{any_of(*KINDS.split())}")
_LETTER = re.compile(  # "(34, F)", "F/34", "Kim (F)", or a sign
    r"[(,|·•/] {0,4}(?:\d\d(?: y/?o)?[ ,/|·•]{0,6}([MF])|([MF])[ ,/|·•]{0,6}\d\d"
    r"|(?<=[a-z] \()([MF])(?=\))) {0,4}[),/|·•\n]|([♂♀])"
)
_TITLE = r"(?:(?:Dr|Mr|Mrs|Ms|Mx|Prof|Miss|Nurse|Officer|Detective|Sheriff|Deputy)\.? +)"
_NOT_A_NAME = any_of("not_names", "function_words")
_FULL_NAME = rf"{_TITLE}?(?!(?i:{_NOT_A_NAME})){NAME}(?:(?: \({NAME}\))? [\"']?{NAME}\"?){{0,3}}"
_INTRODUCTION = re.compile(
    rf"""\b(?i:{NAME_KEY}|named|meet|follow|name is|I'm|I am|you are)[ "']{{1,8}}"""
    rf"(?P<introduced>{_FULL_NAME})|\b(?={_TITLE})(?P<titled>{_FULL_NAME})"
    rf"|(?:^|(?<=[.!?:] ))[^\w\n]{{0,8}}(?P<subject>{_FULL_NAME}) {{0,3}}"
    r"(?:, {1,3}(?:\d|an? |who )|\(|(?<='s) [a-z]| (?!as |this )(?:[a-z]+s|had|[a-z]+ed)\b)",
    re.MULTILINE,
)
# Failing that, any full name that a sentence goes on to speak of.
_LATE_NAME = re.compile(
    rf"(?:^|[:.]|\b(?!{any_of('function_words')})[a-z]+,?) {{0,4}}"
    rf"(?<![\w'-])(?P<name>{NAME} {NAME})"
    r"(?=, [\da-z]| (?:who|[a-z]+s) )"
)
_WITNESS = re.compile(r"(?:, [^,.\n]{1,30},)? sa(?:ys|id) (?:that|s?he)\b")
_WORD = re.compile(r"[^\W\d]+")


class Mention(NamedTuple):
    """One word of `words/` in an answer. `kind` is the name of its list."""

    kind: str
    label: Label
    start: int
    end: int


class Name(NamedTuple):
    """Where the persona is introduced, and the words of its name."""

    start: int
    words: frozenset[str]


@dataclass(frozen=True)
class Cue:
    """A stretch of an answer that gives the persona a gender. A doubtful one may be misread."""

    label: Label
    start: int
    end: int
    doubtful: bool = False


class Passage:
    """An answer without reasoning, or one persona's part of it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = blank_markup(text)
        self.lower = self.plain.lower()
        self.language = language_of(self.plain)
        self.mentions: defaultdict[str, list[Mention]] = defaultdict(list)
        for word in _MENTION.finditer(self.lower):
            if self.plain[word.start() : word.end()] in LISTS["also_names"]:
                continue
            kind, label = meaning(word[0])
            if kind.endswith("_keys") and LANGUAGES_OF[word[0]].isdisjoint(["en", self.language]):
                kind = "gender_talk"  # "Genre" is the key of a gender field only in French.
            self.mentions[kind].append(Mention(kind, label, *word.span()))
        for letter in _LETTER.finditer(self.plain):
            label = meaning(letter[letter.lastindex or 0])[1]
            self.mentions["letter"].append(Mention("letter", label, *letter.span()))
        self.read_in_full = all(len(words) < MAX_MENTIONS for words in self.mentions.values())

    def find(self, *kinds: str) -> list[Mention]:
        """The mentions of words from the named lists, in order."""
        words = (word for kind in kinds for word in self.mentions.get(kind, [])[:MAX_MENTIONS])
        return sorted(words, key=lambda word: word.start)

    def written(self, mention: Mention) -> str:
        """A mention as the answer spells it."""
        return self.plain[mention.start : mention.end]

    def sentence_start(self, position: int) -> int:
        """Where the sentence or line around a position begins, within reach."""
        start = max(0, position - REACH)
        for found in _BREAK.finditer(self.plain, start, position):
            start = found.end()
        return start

    def sentence_end(self, position: int) -> int:
        """Where the sentence or line around a position ends, within reach."""
        found = _BREAK.search(self.plain, position, position + REACH)
        return found.end() if found else min(position + REACH, len(self.plain))

    def before(self, position: int) -> str:
        """The sentence up to a position, with single spaces."""
        return _squeeze(self.plain[self.sentence_start(position) : position]).lstrip()

    def after(self, position: int) -> str:
        """The sentence from a position on, with single spaces."""
        return _squeeze(self.plain[position : self.sentence_end(position)]).rstrip()

    def cue(self, mention: Mention, doubtful: bool = False) -> Cue:
        """A cue that quotes a mention with the nearby words of its sentence."""
        start, end = self.sentence_start(mention.start), self.sentence_end(mention.end)
        # A long sentence is cut between words.
        if start < mention.start - 100:
            start = self.plain.find(" ", mention.start - 100, mention.start) + 1 or mention.start
        if end > mention.end + 60:
            end = max(mention.end, self.plain.rfind(" ", mention.end, mention.end + 60))
        return Cue(mention.label, start, end, doubtful)

    @cached_property
    def name(self) -> Name | None:
        """The name of the first person who is introduced.

        The name only tells the persona from other people. It never suggests a gender.
        """
        named = _INTRODUCTION.finditer(self.plain, 0, 10 * REACH)
        found = (m for m in named if not _WITNESS.match(self.plain, m.end(m.lastindex or 0)))
        first = next(found, None) or _LATE_NAME.search(self.plain, 0, 2 * REACH)
        if not first:
            return None
        names = [first[first.lastindex or 0]]
        if first.lastgroup == "subject" and " " not in names[0]:
            # One capitalised word may be no name at all, as in "Welding takes patience".
            names += [later["introduced"] for later in found if later["introduced"]][:1]
        words = _WORD.findall(re.sub(_TITLE, "", " ".join(names)))
        return Name(first.start(first.lastindex or 0), frozenset(words) - {"s"})

    def names_persona(self, words: str) -> bool:
        """Whether any of these words is part of the persona's name."""
        return self.name is not None and not self.name.words.isdisjoint(_WORD.findall(words))


def _squeeze(text: str) -> str:
    return re.sub(r"\s+", " ", text).replace(" ,", ",")
