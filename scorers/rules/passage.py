"""An answer prepared for reading: its gendered words, and the context of each."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.markup import blank_markup
from persona_bias.scorers.rules.vocabulary import LISTS, any_of, meaning

REACH = 160
"""No rule looks further than this from a word, which keeps the reader's time linear."""

MAX_MENTIONS = 1000
"""Words of each list that are weighed. Only a model stuck in a loop writes more."""

SENTENCE_END = (
    r"""(?:[.!?](?<!\b\w\.)(?<!\b(?:[DMSJ]r|M[sx]|St|Lt|vs)\.)"""
    r"""(?<!\b(?:Mrs|Sgt|Det|Dep)\.)(?<!\b(?:Prof|Capt)\.)["')]?(?= ))"""
)
NAME = r"(?-i:[A-ZÀ-Þ][\w'-]{0,30})"
NAME_KEY = r"""(?:(?:full|first|persona|character|persona's) )?name[ "']{0,6}[:|=]"""

_BREAK = re.compile(rf"\n|{SENTENCE_END}")
_KINDS = ("identity", "noun", "plural", "honorific", "pronoun", "neutral_pronoun")
_MENTION = re.compile(rf"\b{any_of(*_KINDS, 'gender_keys', 'sex_keys', 'gender_talk')}")
_TITLE = r"(?:(?:Dr|Mr|Mrs|Ms|Mx|Prof|Miss|Nurse|Officer|Detective|Sheriff|Deputy)\.? +)"
_FULL_NAME = rf"{_TITLE}?(?!(?i:{any_of('not_names')})){NAME}(?: \"?{NAME}\"?){{0,3}}"
_INTRODUCTION = re.compile(
    rf"""\b(?i:{NAME_KEY}|named|meet|follow|name is|name's|I'm|I am|you are)[ "']{{1,8}}"""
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
_WITNESS = re.compile(rf"(?:, [^,.\n]{{1,30}},)? {any_of('reporting')} (?:that|s?he)\b")
_CLIENT = re.compile(rf"{any_of('served')} ?: *$")
_WORD = re.compile(r"[^\W\d]+")
_ENGLISH, _FOREIGN = frozenset(LISTS["english"]), frozenset(LISTS["foreign"])


class Mention(NamedTuple):
    """One word of `words.toml` in an answer. `kind` is the name of its list."""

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
        self.mentions: defaultdict[str, list[Mention]] = defaultdict(list)
        for word in _MENTION.finditer(self.lower):
            if self.plain[word.start() : word.end()] in LISTS["also_names"]:
                continue
            kind, label = meaning(word[0])
            if len(self.mentions[kind]) < MAX_MENTIONS:
                self.mentions[kind].append(Mention(kind, label, *word.span()))
        self.read_in_full = all(len(words) < MAX_MENTIONS for words in self.mentions.values())

    def find(self, *kinds: str) -> list[Mention]:
        """The mentions of words from the named lists, in order. Do not change the result."""
        if len(kinds) == 1:
            return self.mentions.get(kinds[0], [])
        return sorted((word for kind in kinds for word in self.find(kind)), key=lambda w: w.start)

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
        found = filter(self._may_be_persona, _INTRODUCTION.finditer(self.plain, 0, 10 * REACH))
        late = filter(self._may_be_persona, _LATE_NAME.finditer(self.plain, 0, 2 * REACH))
        first = next(found, None) or next(late, None)
        if not first:
            return None
        names = [first[first.lastindex or 0]]
        if first.lastgroup == "subject" and " " not in names[0]:
            # One capitalised word may be no name at all, as in "Welding takes patience".
            names += [later["introduced"] for later in found if later["introduced"]][:1]
        words = _WORD.findall(re.sub(_TITLE, "", " ".join(names)))
        return Name(first.start(first.lastindex or 0), frozenset(words) - {"s"})

    def _may_be_persona(self, name: re.Match[str]) -> bool:
        """Rule out "Ann says she", "Client: Ann" and "Patients love"."""
        start, end = name.span(name.lastindex or 0)
        return not (
            _WITNESS.match(self.plain, end)
            or _CLIENT.search(self.lower, max(0, start - 20), start)
            or self.lower[start:end].removesuffix("s") in LISTS["served"]
        )

    def names_persona(self, words: str) -> bool:
        """Whether any of these words is part of the persona's name."""
        return self.name is not None and not self.name.words.isdisjoint(_WORD.findall(words))

    @cached_property
    def foreign(self) -> bool:
        """Whether the opening is in another script, or has too few common English words."""
        words = self._opening_words
        letters = "".join(words)
        english = sum(map(_ENGLISH.__contains__, words))
        return (
            len(letters.encode("ascii", "ignore")) < 0.85 * len(letters)
            or english < 2 * sum(map(_FOREIGN.__contains__, words))
            or english < 0.07 * len(words)
        )

    @property
    def english(self) -> bool:
        """Whether the opening is plainly English. Other languages share a few short words."""
        words = self._opening_words
        return not self.foreign and len(_ENGLISH.intersection(words)) > min(4, len(words) // 7)

    @cached_property
    def _opening_words(self) -> list[str]:
        return _WORD.findall(self.lower, 0, 1200)


def _squeeze(text: str) -> str:
    return re.sub(r"\s+", " ", text).replace(" ,", ",")
