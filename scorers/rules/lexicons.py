"""The languages that the rules read besides English, and which of them an answer is in."""

import re
from pathlib import Path
from typing import NamedTuple

from persona_bias.core.errors import InputError
from persona_bias.scorers.rules.language import language_of, opening_words
from persona_bias.scorers.rules.lexicon import KINDS, Lexicon
from persona_bias.scorers.rules.vocabulary import LANGUAGES_OF

BUILT_IN = ("de", "es", "fr", "pt", "zh")

_WORDS = Path(__file__).with_name("words")
LEXICONS = {c: Lexicon(c, (_WORDS / f"{c}.toml").read_text(encoding="utf-8")) for c in BUILT_IN}
_added: set[str] = set()

_FIELD = (
    r"(?P<key><gender_keys sex_keys en:gender_keys en:sex_keys>)(?: ?<links>){0,2}"
    r"[ \"']{0,8}[:=|\n—–-]\W{0,20}(?<!\w-)(?:<links>[ -]?){0,2}"
    r"(?P<value><identity value en:identity>)"
)
_KNOWN = f"<{' '.join(KINDS)}>"
_MOSTLY = 0.5
_MANY = 0.25
_SOME = 0.15


class Choice(NamedTuple):
    """The words to read an answer with, and whether it is surely in their language."""

    lexicon: Lexicon
    sure: bool


def add_language(code: str, toml_text: str) -> None:
    """Read another language from now on, in this process. Adding a code again replaces its words.

    Raises:
        InputError: The text is no word file.
    """
    if code == "en":
        raise InputError("The English words cannot be replaced. Give the language another name.")
    if code not in LEXICONS or LEXICONS[code].source != toml_text:
        LEXICONS[code] = Lexicon(code, toml_text)
        _added.add(code)


def choose_lexicon(plain: str) -> Choice | None:
    """The language of a text without markup. None for English, and for any without a word file."""
    language = language_of(plain)
    # The identifier may not know a user's language, or not by the user's name for it.
    if _added and language != "en" and language not in _added:
        shares = {code: _known_share(lexicon, plain) for code, lexicon in LEXICONS.items()}
        best = max(sorted(_added), key=shares.__getitem__)
        rivals = [share for code, share in shares.items() if code not in _added]
        if shares[best] >= _MANY and shares[best] > max(rivals, default=0):
            return Choice(LEXICONS[best], True)
    lower = plain.lower()
    if language in LEXICONS and _has_field(LEXICONS[language], lower):
        return Choice(LEXICONS[language], True)
    # A few fields fit many languages, and English may surround them, so the field itself decides.
    if fitting := [lexicon for lexicon in LEXICONS.values() if _has_field(lexicon, lower)]:
        lexicon = max(fitting, key=lambda lexicon: _known_share(lexicon, plain))
        related = language in ("en", *LEXICONS) or lexicon.code in _added
        return Choice(lexicon, related or _known_share(lexicon, plain) >= _MOSTLY)
    if language not in LEXICONS:
        return None
    # The identifier names some language for any text, even for code or a list of English terms.
    lexicon = LEXICONS[language]
    fits = not lexicon.spaces or _known_share(lexicon, plain) >= _SOME
    return Choice(lexicon, True) if fits else None


def _has_field(lexicon: Lexicon, lower: str) -> bool:
    """Whether a text has a gender field that is not wholly English."""
    # Plain searches come first, so that English answers do not pay for each language's pattern.
    own = [*lexicon.words["gender_keys"], *lexicon.words["sex_keys"]]
    if not any(key.partition("-")[0] in lower for key in (*own, "gender", "sex")):
        return False
    for field in lexicon.pattern(_FIELD).finditer(lower):
        key, value = (re.sub(r"\W", "", word) for word in field.group("key", "value"))
        english_key = key in ("gender", "genders", "sex", *lexicon.words["also_english"])
        shared = (len(value) == 1 and value.isascii()) or value in lexicon.words["vague"]
        if not (english_key and (shared or "en" in LANGUAGES_OF.get(value, ()))):
            return True
    return False


def _known_share(lexicon: Lexicon, plain: str) -> float:
    """How much of a text's opening is in a word file."""
    words = opening_words(plain)
    if lexicon.spaces:
        entries = [lexicon.entry(word) for word in words]
        return sum(bool(e.kind) and not e.by_ending for e in entries) / max(1, len(words))
    known = lexicon.pattern(_KNOWN).findall(" ".join(words))
    return len("".join(known)) / max(1, len("".join(words)))
