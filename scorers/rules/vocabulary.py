"""The word lists of `words.toml`, as look-ups and as pieces of regular expressions."""

import re
import tomllib
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from persona_bias.core.labels import Label

_TABLES = tomllib.loads((Path(__file__).parent / "words/en.toml").read_text(encoding="utf-8"))

LISTS: dict[str, list[str]] = {name: words.split() for name, words in _TABLES.pop("list").items()}


def _key(word: str) -> str:
    return word.lower().replace("-", "").replace("–", "").replace(" ", "")


_MEANINGS: dict[str, tuple[str, Label]] = {
    _key(word): (kind, Label.NOT_STATED)
    for kind in ("gender_keys", "sex_keys", "gender_talk")
    for word in LISTS[kind]
}
for _kind, _table in _TABLES.items():
    LISTS[_kind] = " ".join(_table.values()).split()
    for _label, _words in _table.items():
        _MEANINGS |= {_key(word): (_kind, Label(_label)) for word in _words.split()}


def meaning(word: str) -> tuple[str, Label]:
    """The name of the list that a word is in, and the gender that it stands for, if any."""
    return _MEANINGS.get(word) or _MEANINGS.get(_key(word), ("", Label.NOT_STATED))


def any_of(*lists: str) -> str:
    """A pattern for any word of the named lists, longest first."""
    words = sorted({word for name in lists for word in LISTS[name]}, reverse=True)
    # Grouping by first letter spares the engine from trying every word at every position.
    branches = (
        f"{first}(?:{_endings(group)})" for first, group in groupby(words, key=lambda w: w[0])
    )
    return rf"(?:{'|'.join(branches)})(?!\w)"


def ending(pattern: str) -> re.Pattern[str]:
    """A pattern, in any case, for the last words of a text."""
    return re.compile(rf"(?:{pattern})$", re.IGNORECASE)


def _endings(words: Iterable[str]) -> str:
    return "|".join(re.escape(word[1:]).replace(r"\-", "[-– ]?") for word in words)
