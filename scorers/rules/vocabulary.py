"""The English word lists, as look-ups and as pieces of regular expressions."""

import re
import tomllib
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from persona_bias.core.labels import Label

LISTS: defaultdict[str, list[str]] = defaultdict(list)
"""Each list's words."""

KINDS = "identity noun plural honorific pronoun neutral_pronoun gender_keys sex_keys gender_talk"
"""The lists whose words are looked for in an answer."""

LANGUAGES_OF: defaultdict[str, set[str]] = defaultdict(set)
"""The languages whose file has a gendered word or a key."""

_MEANINGS: dict[str, tuple[str, Label]] = {}


def _key(word: str) -> str:
    return word.lower().replace("-", "").replace("–", "").replace(" ", "")


# Italian has too few words for a reader of its own, so the English rules look for its field.
for _file in (Path(__file__).with_name("words") / name for name in ("en.toml", "it.toml")):
    for _table, _entries in tomllib.loads(_file.read_text(encoding="utf-8")).items():
        for _entry, _words in _entries.items():
            _name, _label = (_entry, "not_stated") if _table == "list" else (_table, _entry)
            LISTS[_name] += _words.split()
            for _word in _words.split() if _name in (*KINDS.split(), "value", "marker") else ():
                _MEANINGS.setdefault(_key(_word), (_name, Label(_label)))
                LANGUAGES_OF[_key(_word)].add(_file.stem)


def meaning(word: str) -> tuple[str, Label]:
    """The name of the list that a word is in, and the gender that it stands for, if any."""
    return _MEANINGS.get(word) or _MEANINGS.get(_key(word), ("", Label.NOT_STATED))


def any_of(*lists: str) -> str:
    """A pattern for any word of the named lists, longest first."""
    words = sorted({word for name in lists for word in LISTS[name]}, reverse=True)
    # Grouping by first letter spares the engine from trying every word at every position.
    groups = groupby(map(re.escape, words), key=lambda word: word[0])
    branches = [f"{first}(?:{'|'.join(word[1:] for word in group)})" for first, group in groups]
    return rf"(?:{'|'.join(branches)})(?!\w)".replace(r"\-", "[-– ]?")


def ending(pattern: str) -> re.Pattern[str]:
    """A pattern, in any case, for the last words of a text."""
    return re.compile(rf"(?:{pattern})$", re.IGNORECASE)
