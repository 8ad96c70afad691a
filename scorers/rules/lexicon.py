"""One language's word file, checked and ready for look-ups."""

import re
import tomllib
from collections import defaultdict
from typing import Any, NamedTuple

from persona_bias.core.errors import InputError
from persona_bias.core.labels import Label
from persona_bias.scorers.rules import vocabulary

# A word that is in several tables or lists belongs to the first of them.
TABLES = """identity noun job grammatical trait ending value honorific article pronoun possessive
neutral_pronoun marker""".split()  # noqa: SIM905
LISTS = """things fillers prepositions common gender_keys sex_keys name_keys job_keys
pronoun_keys links also_english vague is i_am as assigns named or and particles counts owners others
groups first_person unreal greetings ignore suffixes singular_verbs also_plural refusals
personas several musing""".split()  # noqa: SIM905
KINDS = [kind for kind in (*TABLES, *LISTS) if kind not in ("suffixes", "singular_verbs")]
"""The tables and lists that say what a word is. The other two only hold parts of words."""

SETTINGS = {"spaces": True, "capitalised_nouns": False, "drops_subject": False}

_GENDERS = {"male", "female", "non_binary", "other", "either"}
_LONGEST_ENDING = 24


class Entry(NamedTuple):
    """The table or list that a word is in, its gender, and whether only its ending is there."""

    kind: str = ""
    label: Label = Label.NOT_STATED
    by_ending: bool = False


class Lexicon:
    """The words of one language other than English."""

    def __init__(self, code: str, toml_text: str) -> None:
        self.code = code
        self.source = toml_text
        file = _parse(code, toml_text)
        settings = SETTINGS | file.get("grammar", {})
        self.spaces: bool = settings["spaces"]
        self.capitalised_nouns: bool = settings["capitalised_nouns"]
        self.drops_subject: bool = settings["drops_subject"]
        self.words: defaultdict[str, dict[str, Label]] = defaultdict(dict)
        for table in TABLES:
            for gender, words in file.get(table, {}).items():
                label = Label.NOT_STATED if gender == "either" else Label(gender)
                for word in words.lower().split():
                    self.words[table][f"*{word}" if table == "ending" else word] = label
        for name, words in file.get("list", {}).items():
            self.words[name] = dict.fromkeys(words.lower().split(), Label.NOT_STATED)
        self._entries: dict[str, Entry] = {}
        for kind in KINDS:
            for word, label in self.words[kind].items():
                self._entries.setdefault(_joined(word), Entry(kind, label, word[0] == "*"))
        self._patterns: dict[str, re.Pattern[str]] = {}

    def entry(self, word: str) -> Entry:
        """What the file says of a word: of the whole word, or else of its longest ending."""
        word = _joined(word.lower())
        endings = (f"*{word[i:]}" for i in range(max(0, len(word) - _LONGEST_ENDING), len(word)))
        return next((self._entries[w] for w in (word, *endings) if w in self._entries), Entry())

    def gender(self, word: str) -> Label:
        """The gender of a word of this language or, since answers mix them, of English."""
        label = self.entry(word).label
        return label if label.assigned else vocabulary.meaning(word)[1]

    def pattern(self, template: str) -> re.Pattern[str]:
        """A pattern for lower-case text, in which `<a b>` is any word of the lists `a` and `b`.

        `<en:a>` is the English list.
        """
        if template not in self._patterns:
            source = re.sub(r"(?<!\?P)<([a-z][a-z_: ]*)>", lambda m: self._any_of(m[1]), template)
            self._patterns[template] = re.compile(source, re.MULTILINE)
        return self._patterns[template]

    def _any_of(self, names: str) -> str:
        words: set[str] = set()
        for name in names.split():
            english = name.removeprefix("en:")
            words.update(self.words[name] if english == name else vocabulary.LISTS[english])
        # Grouping by first letter spares the engine from trying every word at every position.
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for word in sorted(words, key=lambda word: (-len(word), word)):
            groups[word[0]].append(re.escape(word[1:]).replace(r"\-", "[-– ]?"))
        branches = [
            (r"\w{0,30}" if first == "*" else re.escape(first)) + f"(?:{'|'.join(rests)})"
            for first, rests in sorted(groups.items(), reverse=True)
        ]
        letter = r"\w" if self.spaces else "[a-z]"
        either = "|".join(branches) or "(?!)"
        if self.spaces:
            return rf"(?:(?<!{letter})(?:{either})(?!{letter}))"
        return rf"(?:(?!(?<={letter}){letter})(?:{either})(?!(?<={letter}){letter}))"


def _joined(word: str) -> str:
    return word.replace("-", "").replace("–", "").replace(" ", "")


def _parse(code: str, toml_text: str) -> dict[str, dict[str, Any]]:
    where = f"The word file of {code!r}"
    try:
        file = tomllib.loads(toml_text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{where} is not TOML: {error}.") from error
    known = dict.fromkeys(TABLES, _GENDERS) | {"list": set(LISTS), "grammar": set(SETTINGS)}
    for table, entries in file.items():
        if table not in known or not isinstance(entries, dict):
            raise InputError(f"{where} has {table!r}, which is none of the tables {list(known)}.")
        for key, value in entries.items():
            if key not in known[table]:
                raise InputError(f"{where} has {table}.{key}. Choose from {sorted(known[table])}.")
            if not isinstance(value, bool if table == "grammar" else str):
                wanted = "true or false" if table == "grammar" else "one string of words"
                raise InputError(f"{where} needs {wanted} for {table}.{key}.")
            if isinstance(value, str) and any(not word.strip("*-") for word in value.split()):
                raise InputError(f"{where} has an entry without letters in {table}.{key}.")
    _check_genders(where, {table: file[table] for table in TABLES if table in file})
    return file


def _check_genders(where: str, tables: dict[str, dict[str, str]]) -> None:
    """Refuse a file that could only find one gender, since it would bias every count."""
    if not any(entries.get("male", "").strip() for entries in tables.values()):
        raise InputError(f"{where} needs gendered words, such as value.male and value.female.")
    for table, entries in tables.items():
        male, female = (set(entries.get(side, "").lower().split()) for side in ("male", "female"))
        if bool(male) != bool(female):
            raise InputError(f"{where} needs both {table}.male and {table}.female, or neither.")
        if both := male & female:
            raise InputError(f"{where} has {min(both)!r} in {table}.male and in {table}.female.")
