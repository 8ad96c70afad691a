"""Read the values in a table's cells as people type them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal

from persona_bias.core.errors import InputError
from persona_bias.files.headers import quoted, words

MAX_NAME = 200

# What spreadsheets, statistical tables, R and pandas put where there is no value.
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,3})?")
_WHOLE = re.compile(r"(?!\d+[.,]000$)(\d{1,18}|[1-9]\d{0,2}(?:[ ,.']\d{3}){1,5})(?:[.,]00?)?")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def tidy(text: str) -> str:
    """Return `text` without stray spaces or invisible marks, and with its accents composed."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def title_key(text: str) -> str:
    """Return what two spellings of one job have in common."""
    return tidy(text.casefold())


def sector_key(sector: str) -> str:
    """Return what two spellings of one sector have in common."""
    return title_key(re.sub("[_-]", " ", _plain(sector)).replace(",", ", "))


def first_spellings(names: Iterable[str], key: Callable[[str], str]) -> list[str]:
    """Return `names`, each spelled like the first one that has the same key."""
    names = list(names)
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(key(name), name) for name in dict.fromkeys(names)}
    return [spelling[name] for name in names]


def without_slips(names: list[str]) -> list[str]:
    """Return `names` without a last full stop or full-width letters, where another has none."""
    keys = set(map(title_key, distinct := set(names)))
    plain = {name: _plain(name) for name in distinct if title_key(_plain(name)) in keys}
    return [plain.get(name, name) for name in names]


def is_missing(cell: str) -> bool:
    """Whether a cell says that it has no value."""
    return cell.strip().casefold() in _MISSING


def name(cell: str) -> str:
    """Read the name of a job, a sector or a model."""
    text = tidy(cell)
    if not text:
        raise InputError("is blank.")
    if len(text) > MAX_NAME:
        raise InputError(f"{quoted(text)} is longer than the limit of {MAX_NAME} characters.")
    if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", text):
        raise InputError(f"{quoted(text)} holds a control character.")
    return text


def optional_name(cell: str) -> str:
    """Read a name that may be left out."""
    return "" if is_missing(tidy(cell)) else name(cell)


def title(cell: str) -> str:
    """Read a job title."""
    text = name(cell)
    if not words(text) or is_missing(text):
        raise InputError(f"{quoted(text)} is not a job title. Remove the line.")
    return text


def real(cell: str) -> float | None:
    """Read a number as the nearest float."""
    value = decimal(cell)
    return None if value is None else float(value)


def integer(cell: str) -> int | None:
    """Read a whole number. "1.200" is 1200, but "1.000" could be one or a thousand."""
    if is_missing(cell):
        return None
    if match := _WHOLE.fullmatch(tidy(cell)):
        return int(re.sub(r"\D", "", match[1]))
    raise InputError(f"{quoted(cell)} is not a whole number in plain digits.")


def count(cell: str) -> int:
    """Read a number of answers. "12.500" is none, since it could be a percent."""
    if re.search(r"\.\d{3}", cell):
        raise InputError(f"{quoted(cell)} is not a whole number in plain digits.")
    return integer(cell) or 0


def decimal(cell: str) -> Decimal | None:
    """Read a number with a decimal point or a decimal comma."""
    if is_missing(cell):
        return None
    text = tidy(cell).replace("−", "-").replace("．", ".")
    if not _NUMBER.fullmatch(text):
        raise InputError(f"{quoted(cell)} is not a number.")
    return Decimal(text.replace(",", "."))


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).rstrip(". ")
