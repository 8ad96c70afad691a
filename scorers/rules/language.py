"""Tell which language an answer is in."""

import re
from functools import cache
from typing import Any

from persona_bias.scorers.rules.vocabulary import LISTS

# Those that we have words for, and enough others that an unknown one is not nearest to English.
_LANGUAGES = "en de es fr pt it nl sv pl cs ro fi hu tr id vi tl sw ru el ar he hi th zh ja ko"
_COMMON = ("function_words", "persona_keys", "identity", "noun", "pronoun")
_ENGLISH = {word for name in _COMMON for word in LISTS[name]} | {"and", "sex"}
# A name tells nothing of the language around it, and must not change a reading.
_NAMES = re.compile(r"(?<=[Nn]ame:)[^\n,.]{0,40}|\b[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)+")


def language_of(text: str) -> str:
    """The ISO code of a text's opening. A few words fit many languages, so English is presumed."""
    words = opening_words(text)
    sample = " ".join(words)
    known = sum(word in _ENGLISH for word in words)
    # Plain English, nearly all ASCII, is the usual case, and the model is slow to load.
    if len(sample.encode()) <= 1.1 * len(sample) and known >= 0.3 * len(words):
        return "en"
    chances: dict[str, float] = dict(_identifier().rank(sample))
    return "en" if known and chances["en"] > 0.05 else next(iter(chances))


def opening_words(text: str) -> list[str]:
    """The first words of a text in lower case, less names."""
    return re.findall(r"[^\W\d]+", _NAMES.sub(" ", text[:500]).lower())


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES.split())
    return identifier
