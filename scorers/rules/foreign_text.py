"""An answer in a language other than English, prepared for reading."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.echoes import hide_echoes
from persona_bias.scorers.rules.foreign_names import find_name
from persona_bias.scorers.rules.lexicon import Lexicon
from persona_bias.scorers.rules.markup import blank_markup
from persona_bias.scorers.rules.passage import REACH, Cue

MAX_LENGTH = 20_000
"""Characters that are read. Only a model stuck in a loop writes more."""

# A dot after an initial or a short title ("Dr.", "Dra.", "Prof.") ends no sentence.
_BREAK = re.compile(
    r"\n|。|[!?]|\.(?<!\b\w\.)(?<!\b[DSM]r\.)(?<!\b[DS]ra\.)(?<!Prof\.)(?<!med\.)[\"')»]?(?= )"
)
_CLAUSE_BREAK = re.compile(r"[,;:(—]")
_OTHERS_KEY = r"<others groups>[^:|\n]{0,12}[:|][^|]*$"
_OTHERS_HEADING = r"^\W*(?:\w+ ){0,3}\w{0,4}?<others groups>(?: \w{1,12}|<grammatical>)?[\W\d]*$"


class ForeignText:
    """An answer without reasoning, or one persona's part of it."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.text = text[:MAX_LENGTH]
        self.plain = blank_markup(self.text)
        self.lower = self.plain.lower()
        self._starts = [0, *(found.end() for found in _BREAK.finditer(self.plain))]

    @cached_property
    def visible(self) -> str:
        """The lower-case text, less the words that only look gendered."""
        return hide_echoes(self.lexicon, self.text, self.lower)

    @cached_property
    def names(self) -> list[tuple[int, int]]:
        """Each place where the persona is named. The name never suggests a gender."""
        return find_name(self.lexicon, self.plain, self.visible)

    def find(self, template: str) -> Iterator[re.Match[str]]:
        """The matches of a `Lexicon.pattern` in the visible text."""
        return self.lexicon.pattern(template).finditer(self.visible)

    def has(self, template: str, words: str) -> bool:
        """Whether some lower-case words hold a `Lexicon.pattern`."""
        return bool(self.lexicon.pattern(template).search(words))

    def sentence(self, position: int) -> tuple[int, int]:
        """Where the sentence or line around a position begins and ends, within reach."""
        index = bisect_right(self._starts, position)
        end = self._starts[index] if index < len(self._starts) else len(self.plain)
        return max(self._starts[index - 1], position - REACH), min(end, position + REACH)

    def before(self, position: int) -> str:
        """The sentence up to a position, in lower case."""
        return self.lower[self.sentence(position)[0] : position]

    def is_named(self, start: int, end: int) -> bool:
        """Whether the persona's name begins in a stretch."""
        index = bisect_right(self.names, (start, 0))
        return index < len(self.names) and self.names[index][0] < end

    def without_name(self, start: int, end: int) -> str:
        """A stretch in lower case, less the persona's name, in which 男 means nothing."""
        words = self.lower[start:end]
        return words.replace(self.lower[slice(*self.names[0])], " ") if self.names else words

    def is_unreal(self, position: int) -> bool:
        """Whether the clause so far denies or supposes what comes next."""
        return self.has("<unreal>", _CLAUSE_BREAK.split(self.before(position))[-1])

    def is_others(self, position: int) -> bool:
        """Whether a position lies under a key or heading for someone else: "Ehepartner:"."""
        start = max(0, position - 2 * REACH)
        start = max(start, self.lower.rfind("}", start, position) + 1)  # A nested record's end
        *above, line = self.lower[start:position].split("\n")
        if self.has(_OTHERS_KEY, line[-REACH:]):
            return True
        for row in islice(filter(str.strip, reversed(above)), 4):
            if not re.search(r"[:|]\W*\w", row):  # The nearest line that is no field
                return len(row) < 60 and self.has(_OTHERS_HEADING, row)
        return False

    def cue(self, label: Label, start: int, end: int, doubtful: bool = False) -> Cue:
        """A cue that quotes some words with the nearby part of their sentence."""
        first, last = self.sentence(start)[0], self.sentence(end - 1)[1]
        if first < start - 80:
            first = self.plain.find(" ", start - 80, start) + 1 or start
        if last > end + 40:
            last = max(end, self.plain.rfind(" ", end, end + 40))
        return Cue(label, first, last, doubtful)
